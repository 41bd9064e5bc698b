//! Projects as people really lay them out and save them, and input that is far too large.

use serde_json::json;

use crate::scenes::{player, project, sentry};
use crate::support::Project;

const HELPER: &str = "export const speed = 2\n";

/// A behaviour that is right only if `prelude` leaves `speed` at 2.
fn behaviour(prelude: &str) -> String {
    format!(
        "import {{ npc }} from \"@npcc/sdk\"\n{prelude}\nif (speed !== 2) throw new Error(`got ${{speed}}`)\n\
         export default npc({{ name: \"a\", movement: {{ speed }} }})\n"
    )
}

fn importing(specifier: &str) -> String {
    behaviour(&format!("import {{ speed }} from \"{specifier}\""))
}

/// A scene with `module` put between quotes as it is.
fn scene(module: &str) -> String {
    format!(
        r#"{{ "ticks": 1.0, "entities": [{{ "id": "a", "components": [{{ "type": "script", "module": "{module}" }}] }}] }}"#
    )
}

#[test]
fn a_tsconfig_saved_on_windows_maps_its_paths() {
    let project = Project::new(&[("a.ts", &importing("@lib/speeds")), ("lib/speeds.ts", HELPER)]);
    let config = "\u{feff}{ \"compilerOptions\": { \"paths\": { \"@lib/*\": [\".\\\\lib\\\\*\"] } } }\r\n";
    project.write("tsconfig.json", config.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.npcc(&["check"]).succeeds();
}

#[test]
fn an_accent_matches_however_it_is_stored() {
    let map = "type octile\nheight 1\nwidth 2\nmap\n..\n";
    for (written, stored) in [("é", "e\u{301}"), ("e\u{301}", "é")] {
        let level = format!(r#"{{ "level": {{ "file": "maps\\{written}.MAP" }},"#);
        Project::new(&[
            (&format!("mes types/{stored}.TS"), &importing(&format!("../lib/{written}"))),
            (&format!("lib/{stored}.ts"), HELPER),
            (&format!("maps/{stored}.MAP"), map),
            ("s.json", &scene(&format!(r"mes types\\{written}")).replacen('{', &level, 1)),
        ])
        .npcc(&["run", "s.json"])
        .succeeds();
    }
}

#[test]
fn a_scene_can_name_whatever_check_accepts() {
    let source = behaviour("const speed = 2");
    let project = Project::new(&[("modern.mts", &source), ("plain.json", r#"{ "npcIr": 1.0, "name": "a" }"#)]);
    for module in ["modern", "plain.json"] {
        project.write("s.json", scene(module));
        project.npcc(&["run", "s.json"]).succeeds();
    }
    project.write("s.json", scene("Modern"));
    // Windows and macOS usually take the two for one name.
    if !project.path("Modern.mts").exists() {
        project.npcc(&["run", "s.json"]).exits(1).says("did you mean `modern`?");
    }
    project.npcc(&["check", "s.json"]).exits(1).says("this is a scene");
}

#[test]
fn a_slip_in_json_is_named() {
    for (text, cause) in [
        (scene(r"behaviors\guard"), r"\g is not an escape"),
        (scene(r"behaviors\town"), r"in a path, write / or \\"),
        (scene(r"behaviors\unit"), r"in a path, write / or \\"),
        ("{ “seed”: 1 }".into(), "write straight quotes"),
        ("{\n<<<<<<< HEAD\n}".into(), "finish the merge"),
        ("{ \"seed\": = 1 }".into(), "unexpected character '='"),
    ] {
        Project::new(&[("s.json", &text)]).npcc(&["run", "s.json"]).exits(1).says(cause);
    }
}

#[test]
fn a_helper_may_have_a_default_export() {
    let source = behaviour("import tuning from \"./tuning\"\nconst { speed } = tuning");
    let project = Project::new(&[("a.ts", &source), ("tuning.ts", "export default { speed: 2 }")]);
    project.npcc(&["check"]).succeeds().says("Checked 1 type");
    project.npcc(&["check", "a.ts", "tuning.ts"]).exits(1).says("not an NPC type");
    project.write("unwrapped.ts", "export default { name: \"b\" }");
    project.npcc(&["check"]).exits(1).says("unwrapped.ts:1").says("Found 1 error");
}

#[test]
fn an_index_may_pass_types_on_with_values() {
    let speeds = "export interface Gait {}\nexport type Pace = number\nexport type speed = 2\nexport const speed = 2";
    let index = "export { Gait, Pace, speed } from \"./speeds\"";
    let project = Project::new(&[("a.ts", &importing("./lib")), ("lib/index.ts", index), ("lib/speeds.ts", speeds)]);
    project.npcc(&["check"]).succeeds();
}

#[test]
fn settings_can_be_cloned() {
    let prelude = "const base = { gaits: [new Map([[1, { speed: 2 }]])] }, copy = structuredClone(base)\n\
                   base.gaits[0].get(1).speed = 3\nconst { speed } = copy.gaits[0].get(1)";
    Project::new(&[("a.ts", &behaviour(prelude))]).npcc(&["check"]).succeeds();
}

#[test]
fn a_decorator_is_refused_by_name() {
    let project = Project::new(&[("a.ts", &behaviour("@sealed class Gait {}"))]);
    project.npcc(&["check"]).exits(1).says("decorators are not supported").says("a.ts:2:1");
}

#[test]
fn imports_past_the_limit_are_refused_unread() {
    let imports: String = (0..5).map(|number| format!("import \"./part{number}\"\n")).collect();
    let project = Project::new(&[("a.ts", &behaviour(&imports))]);
    (0..5).for_each(|number| project.write(&format!("part{number}.ts"), ")".repeat(7 << 19)));
    project.npcc(&["check", "a.ts"]).exits(1).says("at most 16 MB").says("a.ts:6:8").says("Found 1 error");
}

#[test]
fn a_mistake_in_a_vast_type_is_reported_once_at_the_top_of_its_file() {
    let source = r#"import { npc } from "@npcc/sdk"
        export default npc({ name: "a", factions: { names: Array.from({ length: 33 }, (_, n) => `${n}`.repeat(40_000)) } })"#;
    let output = Project::new(&[("a.ts", source)]).npcc(&["check", "--format", "json"]).exits(1).json();
    let [error] = &output["diagnostics"].as_array().unwrap()[..] else { panic!("{output}") };
    assert_eq!([&error["code"], &error["file"], &error["line"]], [&json!("too-large"), &json!("a.ts"), &json!(1)]);
}

#[test]
fn a_scene_has_a_limit_on_all_its_entities_together() {
    let mut horde = sentry("horde");
    horde["count"] = 4_000_000.into();
    let project = project(&json!({ "entities": [player(0.0), horde] }));
    project.npcc(&["run", "scenes/s.json"]).exits(1).says("at most 4000000 entities at once");
}

#[test]
fn a_mistake_repeated_without_end_is_not_read_to_the_end() {
    let timeline = vec![json!({ "tick": 0, "remove": "palyer" }); 5000];
    let project = project(&json!({ "entities": [player(0.0)], "timeline": timeline }));
    let output = project.npcc(&["run", "scenes/s.json"]).exits(1);
    assert_eq!(output.stderr.matches("did you mean `player`?").count(), 100);
}

#[test]
#[cfg(unix)]
fn a_file_with_no_end_is_refused_by_its_start() {
    let project = project(&json!({}));
    project.npcc(&["run", "scenes/s.json", "--restore", "/dev/zero"]).exits(1).says("not an npcc snapshot");
    project.npcc(&["diff", "/dev/zero", "/dev/zero"]).exits(1).says("neither a snapshot nor a trace");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_unicode_is_not_taken_for_a_missing_file() {
    use std::os::unix::ffi::OsStrExt;

    let project = Project::new(&[]);
    std::fs::write(project.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.ts")), HELPER).unwrap();
    project.npcc(&["check"]).exits(2).says("its name is not valid Unicode");
}

#[test]
fn messages_name_files_with_forward_slashes_however_they_were_reached() {
    let project = Project::new(&[("src/a.ts", &importing("./lib/b")), ("src/lib/b.ts", "export const speed = ")]);
    project.write("s.json", scene("src/a"));
    project.npcc(&["run", project.path("s.json").to_str().unwrap()]).exits(1).says("[src/lib/b.ts:1:");
}
