//! The hour of the day. Each type's schedule gives its own start and pace until the host sets them.
//! The hour is always worked out from a count of ticks, so it never drifts.

use npcc_core::model::Schedule;
use serde::{Deserialize, Serialize};

use crate::values::{Error, Result, finite};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// The tick on which the host last set the hour, and that hour.
    anchor: Option<(u64, f32)>,
    pace: Option<Pace>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Pace {
    /// From the anchor to this tick, each type kept its own pace.
    own_until: u64,
    /// The hours that passed from then to `since`.
    hours: f64,
    since: u64,
    day_ticks: u32,
}

impl Clock {
    pub fn set(&mut self, tick: u64, hour: Option<f32>, day_ticks: Option<u32>) -> Result<()> {
        let hour = hour.map(|hour| finite("hour", hour)).transpose()?;
        if let Some(ticks) = day_ticks.filter(|&ticks| ticks < 24) {
            return Err(Error::OutOfRange(format!("dayTicks must be at least 24, not {ticks}")));
        }
        if let Some(day_ticks) = day_ticks {
            let (own_until, hours) = self.pace.map_or((tick, 0.0), |pace| (pace.own_until, pace.hours_at(tick) % 24.0));
            self.pace = Some(Pace { own_until, hours, since: tick, day_ticks });
        }
        if let Some(hour) = hour {
            self.anchor = Some((tick, hour));
            self.pace = self.pace.map(|pace| Pace { own_until: tick, hours: 0.0, since: tick, ..pace });
        }
        Ok(())
    }

    pub fn hour(&self, schedule: &Schedule, tick: u64) -> f32 {
        let (start, start_hour) = self.anchor.unwrap_or((0, schedule.start_hour));
        let own = hours_between(start, self.pace.map_or(tick, |pace| pace.own_until), schedule.day_ticks);
        let hour = (f64::from(start_hour) + own + self.pace.map_or(0.0, |pace| pace.hours_at(tick))).rem_euclid(24.0);
        (hour as f32).min(24f32.next_down()) + 0.0
    }
}

impl Pace {
    fn hours_at(self, tick: u64) -> f64 {
        self.hours + hours_between(self.since, tick, self.day_ticks)
    }
}

/// The hours that pass between two ticks, less whole days.
fn hours_between(from: u64, to: u64, day_ticks: u32) -> f64 {
    let day_ticks = day_ticks.max(1);
    24.0 * (to.wrapping_sub(from) % u64::from(day_ticks)) as f64 / f64::from(day_ticks)
}
