//! Timing contenders in turns.

use std::time::{Duration, Instant};

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The times of one contender, in rising order.
pub struct Samples(Vec<Duration>);

impl Samples {
    pub fn new(mut times: Vec<Duration>) -> Self {
        times.sort();
        Self(times)
    }

    /// In nanoseconds; `share` is from 0 for the best to 1 for the worst.
    pub fn percentile(&self, share: f64) -> f64 {
        self.0[((self.0.len() - 1) as f64 * share).round() as usize].as_nanos() as f64
    }

    /// In nanoseconds.
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<Duration>().as_nanos() as f64 / self.0.len() as f64
    }

    /// The median, in nanoseconds for each of `count` things.
    pub fn per(&self, count: usize) -> f64 {
        self.percentile(0.5) / count as f64
    }
}

/// Gives each contender `run` calls in a row, `rounds` times over. A contender returns the time of the
/// part that counts. Runs let each work from its own warm cache, as it would in a game.
pub fn in_turns<const N: usize>(
    rounds: usize,
    run: usize,
    mut contenders: [&mut dyn FnMut() -> Duration; N],
) -> [Samples; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            times.extend((0..run).map(|_| contender()));
        }
    }
    times.map(Samples::new)
}
