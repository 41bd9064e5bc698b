//! Any snapshot with a good checksum is refused and changes nothing, or gives a world that runs.

#![no_main]

use std::sync::{Arc, LazyLock};

use npcc_runtime::{Loader, Snapshot};
use npcc_scene::{Playback, Scene};

const HEADER: usize = 28;
/// About how many of the first bytes hold the state of the world.
const WORLD_STATE: usize = 5000;

static SCENE: LazyLock<Arc<Scene>> = LazyLock::new(|| {
    let scene = npcc_fuzz::scene(&Loader::default());
    // Clones of a level share what has been mapped of it, so each run need not map it again.
    Playback::start(&scene, 1).unwrap().run_to(2).unwrap();
    scene
});

// Most changes keep the length, since sections and strings state theirs. Half fall in the state of the world.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let random = &mut fastrand::Rng::with_seed(seed.into());
    if size < WORLD_STATE + 4 || random.u8(0..16) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let end = if random.bool() { WORLD_STATE } else { size - 4 };
    let at = random.usize(HEADER..end);
    let extremes =
        [0, 1, u32::MAX, 1 << 31, f32::MAX.to_bits(), f32::MIN.to_bits(), f32::NAN.to_bits(), 1e9f32.to_bits()];
    match (random.u8(0..4), random.choice(extremes).unwrap_or(0)) {
        (0, word) => data[at..at + 4].copy_from_slice(&word.to_le_bytes()),
        (1, word) => data[at..at + 4].copy_from_slice(&word.to_be_bytes()),
        (2, _) => data[at] = data[at].wrapping_add_signed(random.i8(-4..=4)),
        _ => data[at] = random.u8(..),
    }
    size
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut bytes = data.to_vec();
    if let Some(contents) = data.get(HEADER..) {
        bytes[12..20].copy_from_slice(&(data.len() as u64).to_le_bytes());
        bytes[20..HEADER].copy_from_slice(&xxhash_rust::xxh3::xxh3_64(contents).to_le_bytes());
    }
    let Ok(snapshot) = Snapshot::from_bytes(bytes) else { return };
    let mut playback = Playback::start(&SCENE, 1).unwrap();
    let before = playback.world.hash();
    if playback.restore(&snapshot).is_err() {
        return assert_eq!(playback.world.hash(), before);
    }
    // Comparing reads even the fields that a restore passes over, so it may still find damage.
    let _ = snapshot.first_difference(&playback.world.snapshot());
    npcc_fuzz::inspect(&playback.world);
    let _ = (0..24).try_for_each(|_| playback.step());
    npcc_fuzz::inspect(&playback.world);
});
