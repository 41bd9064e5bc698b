//! TypeScript in, IR or placed errors out.

use npcc_typescript::{Evaluation, Outcome, evaluate, evaluate_in_memory, evaluate_unplaced};
use serde_json::{Value, json};

fn behavior(prelude: &str, rules: &str) -> String {
    format!(
        "import {{ npc, t }} from \"@npcc/sdk\"\n{prelude}\nexport default npc({{\n  name: \"a\",\n  \
         facts: {{ a: t.num(), b: t.bool() }},\n  rules: ({{ fact, sensed, act, task, rule, random }}) => [{rules}],\n  \
         otherwise: ({{ act }}) => act.idle(),\n}})\n"
    )
}

fn when(condition: &str) -> String {
    behavior("", &format!("rule(\"r\").when({condition}).do(act.idle())"))
}

fn alone(source: &str) -> Evaluation {
    evaluate_in_memory("a.ts", &[("a.ts", source)])
}

fn ir(evaluation: &Evaluation) -> Value {
    match &evaluation.outcome {
        Outcome::Type(ir) => serde_json::from_str(ir).unwrap(),
        other => panic!("expected a type, got {other:#?}"),
    }
}

/// The texts that a pointer's span covers: its own, then its helper's call.
fn placed(evaluation: &Evaluation, table: &str, pointer: &str) -> Vec<String> {
    let span: Vec<usize> = serde_json::from_value(ir(evaluation)["source"][table][pointer].clone()).unwrap();
    span.chunks(3).map(|range| evaluation.sources[range[0]].text[range[1]..range[2]].to_owned()).collect()
}

/// Each error as `code file:line `text`: message (help)`.
fn errors(evaluation: &Evaluation) -> String {
    let Outcome::Failed(errors) = &evaluation.outcome else { panic!("expected errors, got {:?}", evaluation.outcome) };
    let lines = errors.iter().map(|error| {
        let span = &error.primary.span;
        let source = evaluation.sources.iter().find(|source| source.path.to_string_lossy() == *span.file);
        let text = source.map_or("", |source| &source.text);
        let line = text[..span.start as usize].matches('\n').count() + 1;
        let (covered, help) = (&text[span.start as usize..span.end as usize], error.help.as_deref().unwrap_or(""));
        format!("{} {}:{line} `{covered}`: {} ({help})", error.code, span.file, error.message)
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn fails(evaluation: &Evaluation, parts: &[&str]) {
    let errors = errors(evaluation);
    assert!(parts.iter().all(|part| errors.contains(part)), "expected {parts:?} in:\n{errors}");
}

#[test]
fn the_ir_is_what_was_written() {
    let mut ir =
        ir(&alone(&behavior("", "rule(\"r\").when(fact.a.gt(1)).do(act.fly(2).for(3), { z: [1,,2] }).hodl(4)")));
    ir.as_object_mut().unwrap().remove("source");
    let expected = json!({
        "npcIr": 1,
        "name": "a",
        "facts": { "a": { "type": "num" }, "b": { "type": "bool" } },
        "rules": [{ "name": "r", "when": { "$expr": 1 }, "do": { "$task": 0 }, "sets": { "z": [1, null, 2] }, "hodl": 4 }],
        "otherwise": { "do": { "$task": 1 } },
        "exprs": [{ "op": "fact", "name": "a" }, { "op": "method", "name": "gt", "of": { "$expr": 0 }, "args": [1] }],
        "tasks": [{ "op": "act", "name": "fly", "args": [2], "for": 3 }, { "op": "act", "name": "idle", "args": [] }],
    });
    assert_eq!(ir, expected);
}

#[test]
fn a_shared_expression_is_one_entry_however_long_the_chain() {
    let doubled = ir(&alone(&when("Array.from({ length: 20000 }).reduce((e) => e.add(e), random())")));
    assert_eq!(doubled["exprs"].as_array().unwrap().len(), 20001);
}

#[test]
fn spans_reach_arguments_keys_and_helpers() {
    let prelude = "import { hurt, extra } from \"./lib/é x\"\nconst key = \"b\"";
    let main = behavior(prelude, "rule(\"r\").when(hurt(fact)).do(act.wait(7), { ...extra, [key]: true }).hold(30)");
    let helper = "// héllo\r\nexport const extra = { a: 2.5 }\r\nexport const hurt = ({ hp }) => hp.lt(10)";
    let evaluation = evaluate_in_memory("game/a.ts", &[("game/a.ts", &main), ("game/lib/é x.ts", helper)]);
    assert_eq!(ir(&evaluation)["source"]["files"], json!(["a.ts", "lib/é x.ts"]));
    let expected: [(&str, &str, &[&str]); 10] = [
        ("spans", "", &["npc"]),
        ("spans", "/rules/0", &["rule(\"r\")"]),
        ("spans", "/rules/0/hold", &["30"]),
        ("keys", "/rules/0/hold", &["hold"]),
        ("spans", "/rules/0/sets/a", &["2.5"]),
        ("keys", "/rules/0/sets/b", &["[key]"]),
        ("spans", "/facts/b", &["t.bool()"]),
        ("spans", "/exprs/0", &["hp"]),
        ("spans", "/exprs/1", &["hp.lt(10)", "hurt(fact)"]),
        ("spans", "/tasks/0/args/0", &["7"]),
    ];
    for (table, pointer, texts) in expected {
        assert_eq!(placed(&evaluation, table, pointer), texts, "{table} {pointer}");
    }
}

#[test]
fn marking_keeps_the_meaning_of_ordinary_code() {
    let prelude = r#"
        enum Rank { Low, High = 5 }
        namespace Tuning { export const k = 2 }
        class Base { #n = 1; constructor(readonly m: number) {} get n() { return this.#n } f(...all: number[]) { return all.length } has(o: object) { return #n in o } }
        class Elite extends Base { f() { return super.f(1, 2) + this.m } }
        const o: any = { p: 1, q() { return this.p }, get r() { return 3 } }
        const { p = 9, missing = 4, ...rest } = o
        delete o.p
        function* count() { yield 1; yield 2 }
        const later = await import("./later")
        const values = [Rank.High, Tuning.k, new Elite(4).f(), o?.z?.y(), o.q?.(), p, missing, Object.keys(rest), [...count()],
          null == undefined, 1 != ("1" as any), (-2) ** 2, /[/(]/.test("("), `${`${1}`}}`, later.k, new Base(0).has({})]"#;
    let source = behavior(prelude, "rule(JSON.stringify(values))");
    let evaluation = evaluate_in_memory("a.ts", &[("a.ts", &source), ("later.ts", "export const k = 7")]);
    let expected = r#"[5,2,6,null,null,1,4,["q","r"],[1,2],true,false,4,true,"1}",7,false]"#;
    assert_eq!(ir(&evaluation)["rules"][0]["name"], expected);
}

#[test]
fn operators_on_expressions_are_refused_with_the_rewrite() {
    for (condition, rewrite) in [
        ("fact.b && sensed.seen && fact.b", "`fact.b.and(sensed.seen).and(fact.b)`"),
        ("fact.b || sensed.seen", "`fact.b.or(sensed.seen)`"),
        ("!fact.b", "`fact.b.not()`"),
        ("fact.a < 5", "`fact.a.lt(5)`"),
        ("5 <= fact.a", "`fact.a.ge(5)`"),
        ("(2 * fact.a).gt(1)", "`fact.a.mul(2)`"),
        ("fact.a !== \"calm\"", "`fact.a.isNot(\"calm\")`"),
        ("fact.b ? true : false", "select("),
        ("(() => { while (fact.b) {} })()", "!== undefined"),
        ("`${fact.a}`", "methods"),
        ("Boolean(fact.b)", "always true (write `fact.b`)"),
        ("(() => { let all = fact.b; all &&= sensed.seen; return all })()", "`all.and(sensed.seen)`"),
        ("[1, 2].includes(fact.a)", "never finds"),
    ] {
        let evaluation = alone(&when(condition));
        fails(&evaluation, &["js-operator a.ts:6", rewrite]);
        assert_eq!(errors(&evaluation).lines().count(), 1, "{condition}");
    }
    assert!(alone(&when("!fact.nope")).salvaged.unwrap().contains("otherwise"));
    ir(&alone(&when("fact.b !== undefined && fact.b != null && (fact.b ?? true)")));
    ir(&alone(&when(
        "(() => { let b; b ||= fact.b; return Boolean(1) && [b].includes(b) && [b].filter(Boolean)[0] })()",
    )));
}

#[test]
fn mistakes_that_only_the_builder_sees_are_left_in_the_ir() {
    let kept = "let kept\nnpc({ name: \"b\", rules: ({ fact }) => [kept = fact.a] })";
    let ir = ir(&alone(&behavior(kept, "rule(\"r\").when(kept).do(act.wait(0 / 0)), rule(\"s\").when(1).when(2)")));
    assert_eq!(ir["rules"][0]["when"]["$mistake"], "foreign-expression");
    assert_eq!(ir["tasks"][0]["args"][0]["$mistake"], "not-finite");
    assert_eq!(ir["rules"][1]["when"]["$mistake"], "repeated-call");
}

#[test]
fn failures_name_their_cause_and_place() {
    for (prelude, expected) in [
        ("const x = = 1", &["syntax a.ts:2 `=`"][..]),
        ("import { k } from \"./nowhere\"; k", &["import a.ts:2 `\"./nowhere\"`"]),
        ("import fs from \"node:fs\"; fs", &["import a.ts:2", "no access"]),
        ("import { act } from \"@npcc/sdk\"; act", &["import a.ts:2 `act`", "callbacks"]),
        ("\nthrow new Error(\"no such loadout\")", &["exception a.ts:3", "no such loadout"]),
        ("throw 7", &["exception a.ts:2 `throw 7`", "threw 7"]),
        ("const o: any = {}\no.a.b", &["exception a.ts:3", "undefined"]),
        ("const o: any = {}\no.walk(1)", &["a.ts:3 `o.walk`: o.walk is not a function"]),
        ("Date.now()", &["a.ts:2", "no clock"]),
        ("Math.random()", &["a.ts:2", "random()"]),
        ("npc({ rules: ({ facts }) => [] })", &["a.ts:2 `facts`", "did you mean `fact`?"]),
        ("await new Promise(() => {})", &["endless-module", "never settles"]),
        ("const down = (n) => down(n + 1) + 1\ndown(0)", &["endless-module a.ts:2", "recurses"]),
        ("let n = 0\nwhile (true) try { n++ } catch {}", &["endless-module a.ts:3", "steps"]),
        ("const all = []\nfor (;;) all.push(new ArrayBuffer(2 ** 26))", &["endless-module a.ts:3", "MB"]),
    ] {
        fails(&alone(&behavior(prelude, "")), expected);
    }
    fails(&alone("export default { name: \"a\" }"), &["no-npc-type", "plain object"]);
}

#[test]
fn helpers_are_told_from_types() {
    for source in ["export const k = 1", "", "export default function hurt() {}", "export default interface A {}"] {
        assert!(matches!(alone(source).outcome, Outcome::Helper), "{source}");
    }
}

#[test]
fn deep_syntax_is_refused_past_the_limits_and_works_within_them() {
    let shapes = [
        ("(", "1", ")", 250),
        ("[", "1", "]", 250),
        ("`${", "1", "}`", 250),
        ("", "1", "+1", 4900),
        ("", "Object", ".call.bind(Object)", 1600),
        ("!", "1", "", 4900),
        ("a=>", "1", "", 2400),
        ("0?0:", "1", "", 2400),
        ("", "1", " as 1", 4900),
        ("1<", "1", "", 250),
    ];
    for (open, middle, close, within) in shapes {
        let nested =
            |count: usize| behavior(&format!("const x = {}{middle}{}", open.repeat(count), close.repeat(count)), "");
        // QuickJS has a limit of its own, so all that is promised here is an answer.
        if let Outcome::Failed(errors) = alone(&nested(within)).outcome {
            assert!(errors[0].message.contains("recurses"), "{open}{close}: {errors:?}");
        }
        fails(&alone(&nested(100_000)), &["too-large a.ts:2"]);
    }
    for branch in ["if(0);else\n", "if(0)try{}catch{}else\n"] {
        fails(&alone(&branch.repeat(100_000)), &["too-large"]);
    }
    fails(&alone(&" ".repeat(5 << 20)), &["too-large", "4 MB"]);
    ir(&alone(&behavior(&"if (2 < 1) t.num(1)\n".repeat(6000), "")));
}

#[test]
fn a_graph_becomes_ordinary_tasks() {
    let graph = r#"{ "initial": "calm", /* from the editor */ "states": [
        { "name": "calm", "onUpdate": { "name": "pause", "arg": 5 },
          "transitions": [{ "to": "calm", "trigger": "poke", "guard": [{ "key": "a", "op": ">=", "value": -2 }] }] },
        { "name": "odd", "onEnter": "absent" } ] }"#;
    let rules = "rule(\"r\").do(task.load(graph, { actions: { pause: (ticks) => act.wait(ticks) } }))";
    let source = behavior("import graph from \"./g.ESFSM\"", rules);
    let ir = ir(&evaluate_in_memory("a.ts", &[("a.ts", &source), ("g.ESFSM", graph)]));
    assert_eq!(ir["tasks"][0]["args"], json!([5]));
    let states = &ir["tasks"][3]["args"][0]["states"];
    assert_eq!(
        states["calm"],
        json!({ "do": { "$task": 2 }, "to": [{ "state": "calm", "on": "poke", "when": { "$expr": 1 } }] })
    );
    assert_eq!(ir["exprs"][1], json!({ "op": "method", "name": "ge", "of": { "$expr": 0 }, "args": [-2] }));
    assert_eq!(states["odd"]["enter"]["$mistake"], "missing-leaf");

    fails(
        &evaluate_in_memory("a.ts", &[("a.ts", &source), ("g.ESFSM", "{ \"a\": run() }")]),
        &["syntax g.ESFSM:1 `run()`"],
    );
}

#[test]
fn packages_paths_and_encodings_resolve_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, bytes: &[u8]| {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    let utf16: Vec<u8> = "\u{feff}export const one = 1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    write("common/ONE.TS", &utf16);
    write("common/two.ts", "\u{feff}export const two: number = 2".as_bytes());
    write("tsconfig.json", br#"{ /* ours */ "compilerOptions": { "paths": { "@common/*": ["./common/*"] } }, }"#);
    write("node_modules/modern/package.json", br#"{ "exports": { "import": "./main.mjs" } }"#);
    write("node_modules/modern/main.mjs", b"export const three = 3");
    write("node_modules/legacy/index.js", b"module.exports = Object.assign({}, require('./inner'))");
    write("node_modules/legacy/inner.js", b"'use strict'\nexports.four = require('./data.json').n");
    write("node_modules/legacy/data.json", br#"{ "n": 4 }"#);
    let prelude = r#"import { one } from "../common/ONE"; import { two } from "@common/two.js"
        import { three } from "modern"; import { four } from "legacy"; console.log("sum", { one })"#;
    write("behaviors/a.ts", behavior(prelude, "rule(`${one}${two}${three}${four}`)").as_bytes());

    let evaluation = evaluate(&folder.path().join("behaviors/a.ts"));
    assert_eq!(ir(&evaluation)["rules"][0]["name"], "1234");
    assert_eq!(ir(&evaluation)["source"]["files"][1], "../common/ONE.TS");
    assert_eq!(evaluation.sources[1].path, folder.path().join("common/ONE.TS"));
    assert_eq!(evaluation.printed, [r#"sum {"one":1}"#]);

    let mut unplaced = ir(&evaluation);
    unplaced.as_object_mut().unwrap().remove("source");
    assert_eq!(ir(&evaluate_unplaced(&folder.path().join("behaviors/a.ts"))), unplaced);
    write("b.ts", when("!fact.b").as_bytes());
    fails(&evaluate_unplaced(&folder.path().join("b.ts")), &["js-operator", "`!fact.b`"]);
}
