//! Any scene gets diagnostics or plays.

#![no_main]

use std::sync::Arc;

use npcc_core::json::Json;
use npcc_runtime::{Backend, Loader};
use npcc_scene::{IrOnly, Playback, Scene, SceneFile};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // With no slash and no escape, a scene can name only the files in its own folder.
    let Some(text) = str::from_utf8(data).ok().filter(|text| !text.contains(['/', '\\'])) else { return };
    let read = SceneFile::parse(&npcc_fuzz::fixture("scene.json"), text.into()).and_then(|file| {
        is_quick(&file.json)
            .then(|| Scene::read(file, &Loader::default().backend(Backend::Interpreter), &IrOnly))
            .transpose()
    });
    match read.and_then(|scene| scene.map(|scene| play(&scene)).transpose()) {
        Ok(_) => {}
        Err(error) => drop(std::hint::black_box(error.to_string())),
    }
});

fn play(scene: &Arc<Scene>) -> npcc_scene::Result<()> {
    let mut playback = Playback::start(scene, 1)?;
    playback.run_to(12)?;
    std::hint::black_box((scene.warnings().to_string(), playback.warnings().to_string()));
    npcc_fuzz::inspect(&playback.world);
    npcc_fuzz::assert_saves(&mut playback.world);
    Ok(())
}

/// Great crowds are allowed, but would leave no time for anything else.
fn is_quick(scene: &Json) -> bool {
    let items = |key| scene.get(key).and_then(Json::as_array).unwrap_or_default().iter();
    let mut entities = items("entities").chain(items("timeline").filter_map(|entry| entry.get("spawn")));
    entities.all(|entity| entity.get("count").and_then(Json::as_f64).is_none_or(|count| !(40.0..2e7).contains(&count)))
}
