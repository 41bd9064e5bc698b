//! The crate as a game uses it, with no compiler at hand.

use std::path::{Path, PathBuf};

use npcc_runtime::Loader;
use npcc_scene::{Error, Playback, Scene, level_from_json};

fn released_scene() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/release-0.1/scene.json")
}

#[test]
fn a_scene_plays_and_goes_on_from_a_snapshot() {
    let scene = Scene::open(released_scene(), &Loader::default()).unwrap();
    let [mut whole, mut resumed] = [(); 2].map(|()| Playback::start(&scene, 1).unwrap());
    let blue = whole.entity("blue").unwrap();
    let start = whole.world.pose(blue).unwrap();
    whole.run_to(40).unwrap();
    assert_eq!(resumed.restore(&whole.snapshot()).unwrap(), [""; 0]);
    whole.run_to(80).unwrap();
    resumed.run_to(80).unwrap();
    assert_eq!(whole.world.hash(), resumed.world.hash());
    assert_ne!(resumed.world.pose(resumed.entity("blue").unwrap()).unwrap(), start);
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
