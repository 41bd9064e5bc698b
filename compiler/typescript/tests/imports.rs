//! Imports and packages. Each result is what node or `tsc` gives.

use npcc_typescript::{Evaluation, Outcome, evaluate};

/// Evaluates a behaviour that runs `prelude` and prints `v`, among files given as `path: text`.
fn evaluation(prelude: &str, files: &[&str]) -> Evaluation {
    let folder = tempfile::tempdir().unwrap();
    let entry = format!(
        "game/a.ts: import {{ npc }} from '@npcc/sdk'\n{prelude}\nconsole.log(v)\nexport default npc({{ name: 'a' }})"
    );
    for (path, text) in files.iter().chain([&&*entry]).map(|file| file.split_once(": ").unwrap()) {
        let path = folder.path().join(path.replace("~/", "node_modules/"));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    evaluate(&folder.path().join("game/a.ts"))
}

#[track_caller]
fn gives(expected: &str, prelude: &str, files: &[&str]) {
    let evaluation = evaluation(prelude, files);
    assert!(matches!(evaluation.outcome, Outcome::Type(_)), "{:#?}", evaluation.outcome);
    assert_eq!(evaluation.printed, [expected]);
}

#[track_caller]
fn fails(file: &str, message: &str, prelude: &str, files: &[&str]) {
    let Outcome::Failed(errors) = evaluation(prelude, files).outcome else { panic!("expected: {message}") };
    assert!(errors[0].primary.span.file.ends_with(file) && errors[0].message.contains(message), "{errors:#?}");
}

const FROM_P: &str = "import { v } from 'p'";

#[test]
fn a_path_that_ends_in_a_dot_or_a_slash_names_a_folder() {
    let files = [
        "lib.ts: export const v = 'file'",
        "lib/index.ts: export const v = 'folder'",
        "lib/b.ts: export * from '.'",
        "lib/c/d.ts: export * from '..'",
    ];
    for (specifier, expected) in
        [("../lib", "file"), ("../lib/", "folder"), ("../lib/b", "folder"), ("../lib/c/d", "folder")]
    {
        gives(expected, &format!("import {{ v }} from '{specifier}'"), &files);
    }
}

#[test]
fn a_commonjs_module_runs_once_when_it_is_first_required() {
    let files = [
        "~/p/index.js: globalThis.log = ['index']; require('./z'); require('./a'); require('./z'); exports.v = log",
        "~/p/z.js: log.push('z'); exports.early = 1; require('./a'); exports.late = 2",
        "~/p/a.js: log.push('a sees ' + Object.keys(require('./z')))",
    ];
    gives(r#"["index","z","a sees early"]"#, FROM_P, &files);
}

#[test]
fn a_require_fails_only_when_it_runs_and_can_be_caught() {
    let broken = ["~/p/disk.js: require('fs')", "~/p/bad.js: let = = 1", "~/p/esm.mjs: import 'absent'"];
    let with = |index| [&broken[..], &[index]].concat();
    gives(
        "1",
        FROM_P,
        &with("~/p/index.js: exports.v = 1; () => [require('./disk'), require('./bad'), require('./esm.mjs')]"),
    );
    gives(
        "MODULE_NOT_FOUND",
        FROM_P,
        &with("~/p/index.js: try { require('absent') } catch (e) { exports.v = e.code }"),
    );
    fails("disk.js", "no access to node's modules", FROM_P, &with("~/p/index.js: require('./disk')"));
    fails("index.js", "bad.js", FROM_P, &with("~/p/index.js: require('./bad')"));
}

#[test]
fn require_gives_json_es_modules_folders_and_the_sdk() {
    let files = [
        "~/p/index.js: exports.v = [require('./data').n, require('./m.mjs').n, require('./sub'), require('@npcc/sdk').seconds(1)]",
        r#"~/p/data.json: { "n": 1 }"#,
        "~/p/m.mjs: export const n = 2",
        r#"~/p/sub/package.json: { "main": "other.js" }"#,
        "~/p/sub/other.js: module.exports = 3",
    ];
    gives("[1,2,3,60]", FROM_P, &files);
}

#[test]
fn a_namespace_has_the_names_that_commonjs_passes_on() {
    for index in [
        "module.exports = require('./impl')",
        "module.exports = { ...require('./impl') }",
        "const __exportStar = (from, to) => Object.assign(to, from); __exportStar(require('./impl'), exports)",
        "var impl = require('./impl'); Object.keys(impl).forEach((key) => exports[key] = impl[key])",
    ] {
        let files = [
            &*format!("~/p/index.js: {index}"),
            "~/p/impl.js: exports.a = 1; Object.defineProperty(exports, 'b', { value: 2, enumerable: true })",
        ];
        gives(r#"["a","b","default"]"#, "import * as p from 'p'; const v = Object.keys(p)", &files);
    }
    let hidden = ["~/p/index.js: ['a', 'b'].forEach((key) => exports[key] = key)"];
    gives("ab", "import * as p from 'p'; const { b } = p, v = p.a + b", &hidden);
}

#[test]
fn a_package_finds_what_it_expects_of_node() {
    let sloppy = "~/p/index.js: #!/usr/bin/env node\nleak = 010; with ({ k: 1 }) exports.v = [global.leak, k, (function () { return typeof this })()]; return";
    gives(r#"[8,1,"object"]"#, FROM_P, &[sloppy]);
    let strict = ["game/own.cjs: function f() { 'use strict'; return typeof this }\nexports.v = f()"];
    gives("undefined", "import { v } from './own.cjs'", &strict);
    gives("{}", FROM_P, &["~/p/index.js: export const v = process.env"]);
    gives("own", FROM_P, &["~/p/index.js: const process = 'own'; export const v = process"]);
    fails("a.ts", "process is not defined", "const v = process.env.LEVEL", &[]);
}

#[test]
fn dates_work_in_utc_and_the_clock_does_not() {
    let dates = "const d = new Date(2020, 0, 2, 3), v = [+d, d.getHours(), +new Date('2020-01-02'), String(d), d instanceof Date]";
    gives(r#"[1577934000000,3,1577923200000,"Thu, 02 Jan 2020 03:00:00 GMT",true]"#, dates, &[]);
    for reading in ["Date.now()", "new Date()", "Date()", "new (new Date(0).constructor)()"] {
        fails("a.ts", "no clock", &format!("const v = {reading}"), &[]);
    }
    fails("a.ts", "time zone", "const v = new Date('2020-01-02T03:00')", &[]);
    fails(
        "a.ts",
        "no clock",
        "import { now } from 'p'; const v = now()",
        &["~/p/index.js: exports.now = () => Date.now()"],
    );
}

#[test]
fn a_dual_package_gives_the_side_that_is_asked_for() {
    let files = [
        "~/p/index.js: exports.v = require('dual')",
        r#"~/dual/package.json: { "exports": { "require": "./c.cjs", "import": "./m.mjs" } }"#,
        "~/dual/c.cjs: module.exports = 'c'",
        "~/dual/m.mjs: export default 'm'",
        r#"~/old/package.json: { "exports": { "require": "./c.cjs" } }"#,
        "~/old/c.cjs: module.exports = 'o'",
    ];
    gives("cmo", "import { v as c } from 'p'; import m from 'dual'; import o from 'old'; const v = c + m + o", &files);
}

#[test]
fn paths_hold_outside_their_folder_and_may_only_give_types() {
    let files = [
        r#"game/tsconfig.json: { "compilerOptions": { "paths": { "@lib/*": ["../lib/*"], "p": ["./p.d.ts"] } } }"#,
        "game/p.d.ts: export declare const v: number",
        "lib/first.ts: export { v } from '@lib/second'",
        "lib/second.ts: export { v } from 'p'",
        "~/p/index.js: export const v = 7",
    ];
    gives("7", "import { v } from '@lib/first'", &files);
}

#[test]
fn a_type_is_passed_on_like_a_value_and_is_not_one() {
    let files = [
        "game/lib.ts: export { v, A, B } from './b'; export { Api } from '@npcc/sdk'; export { Options } from 'p'
            export { D } from './types'; import { C } from './b'; export { C }",
        "game/b.ts: export const v = 7; type A = number; export { A }; export * from './c'",
        "game/c.ts: export interface B {}; export type C = 1",
        "game/types.d.ts: export type D = 1",
        "~/p/index.js: export const other = 1",
    ];
    gives("7", "import { v } from './lib'", &files);
    fails("a.ts", "no export named B", "import { B } from './lib'; const v = B", &files);
}

#[test]
fn only_a_package_that_knows_the_sdk_is_held_to_its_operators() {
    let prelude = "import { first } from 'p'; npc({ rules: ({ sensed }) => [first(sensed.seen)] }); const v = 1";
    let index = "~/p/index.js: exports.first = (value) => value && [value]";
    gives("1", prelude, &[index]);
    let manifest = r#"~/p/package.json: { "peerDependencies": { "@npcc/sdk": "*" } }"#;
    fails("index.js", "`&&` on an expression", prelude, &[index, manifest]);
}
