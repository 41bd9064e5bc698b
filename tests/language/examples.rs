//! The manual's examples compile, and the manual and the SDK's types have every word that the checker knows.

use npcc_core::check::{self, Options};
use npcc_core::vocabulary::{ACTIONS, OPERATIONS, READS};

use crate::support::{ir, module};

const LANGUAGE: &str = include_str!("../../docs/language.md");
const PAGES: [&str; 6] = [
    LANGUAGE,
    include_str!("../../docs/terrain.md"),
    include_str!("../../docs/bodies.md"),
    include_str!("../../docs/things.md"),
    include_str!("../../docs/tasks.md"),
    include_str!("../../ts-sdk/README.md"),
];

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn every_example_compiles_without_a_warning() {
    let examples: Vec<&str> = PAGES.iter().flat_map(|page| blocks(page, "ts")).collect();
    assert!(examples.len() >= 20);
    for example in examples {
        let source = if example.starts_with("import") { example.to_owned() } else { module(example) };
        let checked = check::check_with("npc.ts", &ir(&source), &Options { warnings: true, ..Options::default() });
        let sentences: Vec<String> = checked.diagnostics.iter().map(|diagnostic| diagnostic.sentence()).collect();
        assert!(sentences.is_empty(), "{sentences:#?}\nin\n{example}");
    }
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
    for (mention, name) in actions.chain(reads).chain(operations) {
        assert!(LANGUAGE.contains(&mention), "the manual lacks {mention}`");
        let name = name.rsplit('.').next().unwrap();
        let is_declared = |text: &str| ["(", ":", "<"].iter().any(|after| text.contains(&format!(" {name}{after}")));
        assert!(npcc_sdk::TYPES.iter().any(|file| is_declared(file.text)), "the types lack {name}");
    }
}
