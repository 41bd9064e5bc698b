//! What `tests/web` replays in WebAssembly.

use npcc_runtime::Backend;

use crate::generated;
use crate::saves::busy;

/// Writes recordings to the folder that `NPCC_RECORDINGS` names. Each has the hash that it ends with in its name.
#[test]
#[ignore = "tests/web/run runs it"]
fn native_games_are_recorded() {
    let folder = std::path::PathBuf::from(std::env::var_os("NPCC_RECORDINGS").unwrap());
    let save = |name: &str, (bytes, hash): (Vec<u8>, u64)| {
        std::fs::write(folder.join(format!("{name}.{hash:016x}.npcrec")), bytes).unwrap();
    };
    generated::seeds(24).for_each(|seed| save(&format!("generated-{seed}"), generated::recording(seed)));

    let mut world = busy::populated(Backend::Native, 1, 15, 3700);
    world.record_recent(60).unwrap();
    busy::play(&mut world, 90);
    assert_eq!(format!("{:016x}", world.hash()), busy::fixture("hash.txt").trim());
    save("busy", (world.recent_recording().unwrap(), world.hash()));
}
