//! From frame times to ticks.

use std::mem::MaybeUninit;
use std::time::Duration;

use npcc_runtime::{Error, FixedStep};

use crate::call::{NpccStatus, give, guard, required};

/// Turns frame times into a number of ticks to run, and a factor for drawing between two of them.
pub struct NpccFixedStep(FixedStep);

/// What one frame owes.
#[repr(C)]
pub struct NpccFrame {
    /// How many ticks to run now.
    pub ticks: u32,
    /// How far the present is from the pose before the last tick (0) to the pose after it (1).
    pub alpha: f32,
}

/// Makes a helper that runs at most `max_ticks` in a frame (8 suits most games) and drops the rest, so
/// that one slow frame does not cause a slower one.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_fixed_step_new(max_ticks: u32, out: Option<&mut MaybeUninit<Box<NpccFixedStep>>>) -> NpccStatus {
    guard(|| give(out, || Ok(Box::new(NpccFixedStep(FixedStep::new(max_ticks))))))
}

/// Adds a frame's time.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_fixed_step_advance(
    step: Option<&mut NpccFixedStep>,
    seconds: f64,
    out: Option<&mut MaybeUninit<NpccFrame>>,
) -> NpccStatus {
    guard(|| {
        let NpccFixedStep(step) = required(step, "step")?;
        let refuse = |_| Error::OutOfRange(format!("a frame cannot last {seconds} seconds"));
        let frame = Duration::try_from_secs_f64(seconds).map_err(refuse)?;
        give(out, || Ok(NpccFrame { ticks: step.advance(frame), alpha: step.alpha() }))
    })
}

/// Frees the helper.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_fixed_step_free(step: Option<Box<NpccFixedStep>>) {
    drop(step);
}
