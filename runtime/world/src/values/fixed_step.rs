//! Fitting ticks of a fixed length into frames of any length.

use std::time::Duration;

/// Time is counted in sixtieths of a nanosecond, in which a tick is a whole number and nothing drifts.
const TICK: u128 = 1_000_000_000;

/// Turns frame times into a number of ticks to run, and a factor for drawing between two of them.
///
/// ```
/// use std::time::Duration;
///
/// let mut step = npcc_runtime::FixedStep::default();
/// assert_eq!(step.advance(Duration::from_millis(25)), 1);
/// assert_eq!(step.alpha(), 0.5);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FixedStep {
    owed: u128,
    max_ticks: u32,
}

impl FixedStep {
    /// Runs at most `max_ticks` in a frame and drops the rest, so that one slow frame does not cause
    /// a slower one. The default is 8.
    pub fn new(max_ticks: u32) -> Self {
        Self { owed: 0, max_ticks }
    }

    /// Adds a frame's time, and says how many ticks to run now.
    pub fn advance(&mut self, frame: Duration) -> u32 {
        let owed = self.owed + frame.as_nanos() * 60;
        self.owed = owed % TICK;
        (owed / TICK).min(self.max_ticks.into()) as u32
    }

    /// How far the present is from the pose before the last tick (0) to the pose after it (1).
    pub fn alpha(&self) -> f32 {
        self.owed as f32 / TICK as f32
    }
}

impl Default for FixedStep {
    fn default() -> Self {
        Self::new(8)
    }
}
