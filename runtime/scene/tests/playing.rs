//! The crate as a game uses it, with no compiler at hand.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_runtime::{Loader, Message};
use npcc_scene::{Error, Playback, Scene, level_from_json};
use serde_json::{Value, json};

fn released_scene() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/release-0.1/scene.json")
}

/// A scene beside a copy of the released `worker` behaviour, and any other files.
fn scene_with(scene: Value, files: &[(&str, &[u8])]) -> Arc<Scene> {
    let folder = tempfile::tempdir().unwrap();
    let worker = "worker.npc.json";
    std::fs::copy(released_scene().with_file_name(worker), folder.path().join(worker)).unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    std::fs::write(folder.path().join("scene.json"), scene.to_string()).unwrap();
    Scene::open(folder.path().join("scene.json"), &Loader::default()).unwrap()
}

fn worker(id: &str) -> Value {
    json!({ "id": id, "components": [{ "type": "script", "module": "worker" }] })
}

#[test]
fn a_scene_plays_and_goes_on_from_a_snapshot() {
    let scene = Scene::open(released_scene(), &Loader::default()).unwrap();
    let [mut whole, mut resumed] = [(); 2].map(|()| Playback::start(&scene, 1).unwrap());
    let blue = whole.entity("blue").unwrap();
    let start = whole.world.pose(blue).unwrap();
    whole.run_to(40).unwrap();
    assert_eq!(resumed.restore(&whole.snapshot()).unwrap().losses, []);
    whole.run_to(80).unwrap();
    resumed.run_to(80).unwrap();
    assert_eq!(whole.world.hash(), resumed.world.hash());
    assert_ne!(resumed.world.pose(resumed.entity("blue").unwrap()).unwrap(), start);
}

#[test]
fn the_timeline_goes_on_after_the_host_has_removed_an_entity() {
    let timeline = json!([{ "tick": 0, "move": "ann", "to": [1, 0, 1] }, { "tick": 1, "spawn": worker("bob") }]);
    let scene = scene_with(json!({ "entities": [worker("ann"), worker("bob")], "timeline": timeline }), &[]);
    let mut playback = Playback::start(&scene, 1).unwrap();
    for id in ["ann", "bob"] {
        playback.world.remove(playback.entity(id).unwrap()).unwrap();
        assert_eq!(playback.entity(id), None);
    }
    playback.run_to(2).unwrap();
    assert!(playback.warnings().to_string().ends_with("ann is not there"), "{}", playback.warnings());
    assert!(playback.entity("bob").is_some());
}

#[test]
fn a_message_that_the_host_sent_is_not_blamed_on_the_timeline() {
    let timeline = json!([{ "tick": 0, "emit": "npc.clock", "data": { "hour": 9 } }]);
    let mut playback = Playback::start(&scene_with(json!({ "timeline": timeline }), &[]), 1).unwrap();
    playback.world.send(Message::Relation { a: "nobody".into(), b: "else".into(), value: 1.0 });
    playback.step().unwrap();
    assert!(playback.warnings().to_string().contains("a message was ignored"), "{}", playback.warnings());
}

#[test]
fn a_troop_is_scattered_over_all_of_a_gltf_slope() {
    let corners: [[f32; 3]; 6] =
        [[0.0, 0.0, 0.0], [0.0, 0.0, 40.0], [40.0, 8.0, 0.0], [40.0, 8.0, 0.0], [0.0, 0.0, 40.0], [40.0, 8.0, 40.0]];
    let buffer: Vec<u8> = corners.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [0, 0, 0], "max": [40, 8, 40] }],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "byteLength": buffer.len(), "uri": "hill.bin" }],
    });
    let mut troop = worker("mob");
    (troop["count"], troop["scatter"]) = (json!(50), json!([0, 0, 40, 40]));
    let scene = json!({ "level": { "file": "hill.gltf" }, "entities": [troop] });
    let scene = scene_with(scene, &[("hill.gltf", gltf.to_string().as_bytes()), ("hill.bin", &buffer)]);
    let playback = Playback::start(&scene, 1).unwrap();
    assert!(playback.world.npcs().any(|npc| npc.pose().pos[1] > 6.0));
}

#[test]
fn a_mistake_in_a_level_is_returned_with_its_place() {
    let error = level_from_json("{\n  \"bounds\": [0, 0, 9, 9],\n  \"boxs\": []\n}", "yard.json").unwrap_err();
    assert!(matches!(error, Error::Invalid(_)));
    assert!(error.to_string().starts_with("yard.json:3:3: error:") && error.to_string().contains("boxs"), "{error}");
}

#[test]
fn a_typescript_module_is_refused_with_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let scene = r#"{ "entities": [{ "id": "a", "components": [{ "type": "script", "module": "guard" }] }] }"#;
    std::fs::write(folder.path().join("guard.ts"), "").unwrap();
    std::fs::write(folder.path().join("scene.json"), scene).unwrap();
    let error = Scene::open(folder.path().join("scene.json"), &Loader::default()).err().unwrap();
    assert!(error.to_string().contains("compile it with `npcc build`"), "{error}");
}
