//! `npcc check` and `npcc explain`: what is reported, where, and in what form.

mod codes;
mod command;
mod hard_input;
mod mistakes;
mod senses;
mod terrain;
mod things;
mod warnings;

use crate::support::{Output, Project};

/// A behaviour whose `npc({...})` has these keys besides its name.
pub fn behaviour(keys: &str) -> String {
    let keys: String = keys.lines().map(|line| format!("  {line}\n")).collect();
    let more = if keys.contains("trait(") || keys.contains("message(") { ", message, trait" } else { "" };
    format!(
        "import {{ bossFacts, npc, q, step, t{more} }} from \"@npcc/sdk\"\nexport default npc({{\n  name: \"guard\",\n{keys}}})\n"
    )
}

/// The code of each diagnostic in a human report.
fn codes_in(output: &Output) -> Vec<&str> {
    let headings =
        output.stderr.lines().filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning[")));
    headings.filter_map(|rest| rest.split(']').next()).collect()
}

/// Declarations for the cases that need some, with no warning for those that a case leaves unused.
const DECLARED: &str = r#"// npcc-allow-file unused
facts: { n: t.num(), i: t.int(), a: t.bool(), b: t.bool(), p: t.point(), e: t.entity(), mode: t.enum(["calm", "afraid"]) },
props: { k: t.num(1), path: t.route() },"#;

/// A behaviour with these further keys and these rules, which may use every name that a callback is given.
fn with_rules(keys: &str, rules: &str) -> String {
    let declared =
        if keys.contains("facts:") || keys.contains("props:") { "// npcc-allow-file unused" } else { DECLARED };
    let names = "fact, prop, sensed, memory, me, event, group, schedule, query, act, task, rule, boss, merge, select, and, or, random, relation";
    behaviour(&format!("{declared}\n{keys}\nrules: ({{ {names} }}) => [{rules}],"))
}

/// Checks many behaviours in one run. Each must give exactly its diagnostics, in order, each written as a code, a
/// colon and a part of the message.
fn expect_each(cases: &[(String, &[&str])]) {
    let project = Project::new(&[]);
    for (index, (source, _)) in cases.iter().enumerate() {
        project.write(&format!("{index}.ts"), source);
    }
    let report = project.npcc(&["check", "--format", "json"]).json();
    let mut failures = String::new();
    for (index, (source, expected)) in cases.iter().enumerate() {
        let found =
            report["diagnostics"].as_array().unwrap().iter().filter(|found| found["file"] == format!("{index}.ts"));
        let found: Vec<_> =
            found.map(|found| (found["code"].as_str().unwrap(), found["message"].as_str().unwrap())).collect();
        let agrees = |(&(code, message), expected): (&(&str, &str), &&str)| {
            let (expected_code, words) = expected.split_once(": ").unwrap_or((expected, ""));
            code == expected_code && message.contains(words)
        };
        if found.len() != expected.len() || !found.iter().zip(*expected).all(agrees) {
            failures += &format!("\n{source}expected {expected:?}\nfound {found:#?}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn settings(keys: &str) -> String {
    with_rules(keys, "")
}

fn rules(rules: &str) -> String {
    with_rules("", rules)
}

fn when(condition: &str) -> String {
    rules(&format!("rule(\"r\").when({condition}).do(act.idle())"))
}

fn deed(deed: &str) -> String {
    deed_with("", deed)
}

fn deed_with(keys: &str, deed: &str) -> String {
    with_rules(keys, &format!("rule(\"r\").when(true).do({deed})"))
}
