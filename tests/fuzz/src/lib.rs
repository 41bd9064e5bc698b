//! What the fuzz targets and the soak share.

pub mod mutate;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_runtime::{Loader, World};
use npcc_scene::Scene;

/// A file of the latest release's fixtures.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/release-0.2").join(name)
}

/// Their scene, whose types and level between them use every feature.
pub fn scene(loader: &Loader) -> Arc<Scene> {
    Scene::open(fixture("scene.json"), loader).unwrap()
}

/// Reads all that a host can read of a world.
pub fn inspect(world: &World) {
    for npc in world.npcs() {
        let ty = npc.npc_type();
        for (_, field) in world.facts(ty).unwrap().chain(world.props(ty).unwrap()) {
            npc.get(field).unwrap();
        }
        let (queries, route) = (world.query_reports(npc.entity()).unwrap(), world.route(npc.entity()));
        std::hint::black_box((npc.path(), npc.log(), npc.anim(), npc.pose().yaw(), queries, route));
        std::hint::black_box((npc.crossing(), npc.barred().count()));
    }
    std::hint::black_box((world.claims().count(), world.open_actions()));
}

/// Whatever a world has come to, it can be saved, and restoring that changes nothing.
pub fn assert_saves(world: &mut World) {
    let (hash, snapshot) = (world.hash(), world.snapshot());
    assert_eq!(world.restore(&snapshot).unwrap().losses, []);
    assert_eq!(world.hash(), hash, "{:?}", snapshot.first_difference(&world.snapshot()));
}
