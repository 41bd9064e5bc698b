//! The manual's examples compile, and the manual and the SDK's types have every word that the checker knows.

use npcc_core::check::{self, Options};
use npcc_core::vocabulary::{ACTIONS, OPERATIONS, READS};

use crate::support::{ir, ir_with, module};

const READMES: [(&str, &str); 2] =
    [("README.md", include_str!("../../README.md")), ("ts-sdk/README.md", include_str!("../../ts-sdk/README.md"))];

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// An example that starts with a comment such as `// shared.ts` is a file that the page's other examples may import.
fn as_file(example: &str) -> Option<(&str, &str)> {
    Some((example.strip_prefix("// ")?.lines().next()?, example))
}

#[test]
fn every_example_compiles_without_a_warning() {
    let mut compiled = 0;
    // `tests/web` has the examples for web games, and `tests/tools` tries npm packages.
    for (name, page) in npcc_manual::PAGES.iter().chain(&READMES).filter(|page| page.0 != "web.md") {
        let files: Vec<_> =
            [blocks(page, "ts"), blocks(page, "jsonc")].concat().into_iter().filter_map(as_file).collect();
        for example in blocks(page, "ts").into_iter().filter(|example| !example.contains("lodash")) {
            let source = match (example.contains("import {"), example.contains("export default")) {
                (false, _) => module(example),
                (true, true) => example.to_owned(),
                (true, false) => {
                    format!("{example}\nimport {{ npc }} from '@npcc/sdk'\nexport default npc({{ name: 'a' }})")
                }
            };
            let options = Options { warnings: true, ..Options::default() };
            let checked = check::check_with("npc.ts", &ir_with(&source, &files), &options);
            let sentences: Vec<String> = checked.diagnostics.iter().map(|diagnostic| diagnostic.sentence()).collect();
            assert!(sentences.is_empty(), "{sentences:#?}\nin {name}:\n{example}");
            compiled += 1;
        }
    }
    assert!(compiled >= 50, "only {compiled} examples were found");
}

#[test]
fn the_example_of_ir_is_what_its_source_would_give() {
    let source = r#"import { npc, t } from "@npcc/sdk"
        export default npc({
          name: "lookout",
          facts: { alarms: t.int() },
          senses: { sight: { range: 12 } },
          rules: ({ fact, sensed, act, rule }) => [
            rule("shout").when(sensed.seen).do(act.emitNoise(30, "alarm"), { alarms: fact.alarms.add(1) }).hold(30),
          ],
          otherwise: ({ act }) => act.idle(),
        })"#;
    let mut built: serde_json::Value = serde_json::from_str(&ir(source)).unwrap();
    built.as_object_mut().unwrap().remove("source");
    assert_eq!(built, blocks(include_str!("../../docs/ir.md"), "json")[0].parse::<serde_json::Value>().unwrap());
}

#[test]
fn the_manual_and_the_types_have_every_word() {
    let actions = ACTIONS.iter().map(|action| (format!("`act.{}(", action.name), action.name));
    let reads = READS.iter().map(|read| (format!("`{}.{}", read.object, read.name), read.name));
    let operations = OPERATIONS.iter().map(|operation| {
        let dot = if operation.receiver.is_some() { "." } else { "" };
        (format!("`{dot}{}", operation.name), operation.name)
    });
    // The vocabulary is written from the checker's own tables, so it proves nothing.
    let explains =
        |mention: &str| npcc_manual::PAGES.iter().any(|page| page.0 != "vocabulary.md" && page.1.contains(mention));
    for (mention, name) in actions.chain(reads).chain(operations) {
        assert!(explains(&mention), "the manual lacks {mention}`");
        let name = name.rsplit('.').next().unwrap();
        let is_declared = |text: &str| ["(", ":", "<"].iter().any(|after| text.contains(&format!(" {name}{after}")));
        assert!(npcc_sdk::TYPES.iter().any(|file| is_declared(file.text)), "the types lack {name}");
    }
}
