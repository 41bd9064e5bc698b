//! Any scene gets diagnostics or plays.

#![no_main]

use npcc_core::diagnostic::Sources;
use npcc_core::json::Json;
use npcc_fuzz::scene::{Play, Scene, SceneFile};
use npcc_runtime::Backend;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // With no slash and no escape, a scene can name only the files in its own folder.
    let Some(text) = str::from_utf8(data).ok().filter(|text| !text.contains(['/', '\\'])) else { return };
    let Some(json) = npcc_core::json::parse("scene", text).ok().filter(is_quick) else { return };
    let sources = Sources::single("scene", text);
    let file = SceneFile { path: npcc_fuzz::fixture("scene.json"), name: "scene".into(), sources, json };
    let Ok(scene) = Scene::read(file, Backend::Interpreter, &mut npcc_fuzz::report::show) else { return };
    let Ok(mut play) = Play::start(&scene, 1) else { return };
    if (0..12).try_for_each(|_| play.step()).is_ok() {
        npcc_fuzz::inspect(&play.world);
        npcc_fuzz::assert_saves(&mut play.world);
    }
});

/// Great crowds are allowed, but would leave no time for anything else.
fn is_quick(scene: &Json) -> bool {
    let items = |key| scene.get(key).and_then(Json::as_array).unwrap_or_default().iter();
    let mut entities = items("entities").chain(items("timeline").filter_map(|cue| cue.get("spawn")));
    entities.all(|entity| entity.get("count").and_then(Json::as_f64).is_none_or(|count| !(40.0..2e7).contains(&count)))
}
