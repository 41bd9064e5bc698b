//! The example games, beside ten copies of each side by side in one level. Both are run by the `npcc` command.

use std::path::Path;

use serde_json::{Value, json};

use crate::behaviors::{npcc, path};
use crate::report::{Report, Target, grouped};

const COPIES: usize = 10;

pub fn run(report: &mut Report) {
    for name in ["colony", "heist", "horde"] {
        let (source, folder) = (path(&format!("../../examples/games/{name}")), tempfile::tempdir().unwrap());
        let built = npcc().arg("build").arg(&source).arg("-o").arg(folder.path()).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let text = std::fs::read_to_string(source.join(format!("{name}.json"))).unwrap();
        let game = npcc_core::json::parse(name, &text).unwrap().to_serde();
        let scenes = [1, COPIES].map(|copies| {
            let scene = folder.path().join(format!("{copies}.json"));
            std::fs::write(&scene, side_by_side(&game, copies).to_string()).unwrap();
            scene
        });
        let turns = [(); 3].map(|()| scenes.each_ref().map(|scene| play(scene)));
        let [small, large] = [0, 1].map(|size| turns.iter().map(|turn| turn[size].0).fold(f64::MAX, f64::min));
        let npcs = turns[0][0].1;
        let measured = format!("{:.0} µs a tick; one copy, of {}, {:.1} µs", large * 1e3, grouped(npcs), small * 1e3);
        let work = format!("The {name} at {COPIES} times its size, for each NPC");
        report.ratio(&work, &measured, large / small / COPIES as f64, Target::AtMost(1.5));
    }
}

/// The milliseconds that a tick takes, and how many NPCs are left at the end.
fn play(scene: &Path) -> (f64, usize) {
    let output = npcc().arg("run").arg(scene).args(["--threads", "1", "--format", "json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    (result["msPerTick"].as_f64().unwrap(), result["npcs"].as_u64().unwrap() as usize)
}

fn side_by_side(game: &Value, copies: usize) -> Value {
    let mut scene =
        json!({ "seed": game["seed"], "ticks": game["ticks"], "level": { "bounds": game["level"]["bounds"] } });
    let [left, right] = [0, 2].map(|edge| game["level"]["bounds"][edge].as_f64().unwrap());
    scene["level"]["bounds"][2] = json!(left + (right - left) * copies as f64);
    let copied = |list: &Value| -> Value {
        let items = list.as_array().map_or(&[][..], Vec::as_slice);
        (0..copies).flat_map(|copy| items.iter().map(move |item| moved("", item, copy, right - left))).collect()
    };
    ["boxes", "doors", "links", "areas"].into_iter().for_each(|key| scene["level"][key] = copied(&game["level"][key]));
    ["entities", "timeline"].into_iter().for_each(|key| scene[key] = copied(&game[key]));
    scene
}

/// A part of a scene, with its places moved along x and its names made those of one copy.
fn moved(key: &str, value: &Value, copy: usize, width: f64) -> Value {
    match value {
        Value::String(name) if ["id", "move", "remove", "door"].contains(&key) => json!(format!("{name} {copy}")),
        Value::Object(fields) => fields.iter().map(|(key, it)| (key, moved(key, it, copy, width))).collect(),
        Value::Array(items) if items.iter().all(Value::is_number) => {
            let is_x = |axis| axis == 0 || axis == 2 && key == "scatter";
            let shift = |axis| if is_x(axis) { copy as f64 * width } else { 0.0 };
            items.iter().enumerate().map(|(axis, along)| along.as_f64().unwrap() + shift(axis)).collect()
        }
        Value::Array(items) => items.iter().map(|item| moved(key, item, copy, width)).collect(),
        _ => value.clone(),
    }
}
