//! Any IR gets diagnostics or lowers to lane code that passes verification.

#![no_main]

use npcc_core::check::{Options, check_with};
use npcc_core::lane::Verified;
use npcc_core::program::Cadence;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(ir) = npcc_core::text::decode(data) else { return };
    let checked = check_with("ir", &ir, &Options { warnings: true, ..Options::default() });
    assert_eq!(checked.behavior.is_none(), checked.diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
    let Some(behavior) = checked.behavior else { return };
    let cadence = if data.len().is_multiple_of(2) { Cadence::EveryTick } else { Cadence::Staggered };
    for kernel in npcc_core::lower::lower(&behavior, cadence).kernels() {
        Verified::new(kernel).unwrap();
    }
});
