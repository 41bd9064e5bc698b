//! Lights that keep changing. Routes hear of a light's first few changes at once, and of its later ones only now and
//! then, or else one that flickers would keep everyone who passes it searching.

use serde::{Deserialize, Serialize};

use super::Change;

/// A light flickers once it has changed more than `FREE_CHANGES` times in `PERIOD` ticks. Routes then hear of it once
/// in each period.
const FREE_CHANGES: u8 = 3;
const PERIOD: u64 = 120;
/// Past this many lights, every change is heard of.
pub(super) const MAX_FLICKERS: usize = 1024;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Flicker {
    ground: Change,
    since: u64,
    changes: u8,
}

/// Notes that the light on some ground has changed, and says whether routes should hear of it now.
pub(super) fn is_news(flickers: &mut Vec<Flicker>, ground: Change, tick: u64) -> bool {
    if let Some(known) = flickers.iter_mut().find(|known| known.ground == ground) {
        known.changes = known.changes.saturating_add(1);
        return known.changes <= FREE_CHANGES;
    }
    flickers.extend((flickers.len() < MAX_FLICKERS).then_some(Flicker { ground, since: tick, changes: 1 }));
    true
}

/// Hands `announce` the lights whose period is over, and that have changes which routes have not heard of.
pub(super) fn catch_up(flickers: &mut Vec<Flicker>, tick: u64, mut announce: impl FnMut(Change)) {
    flickers.retain_mut(|flicker| {
        if tick.wrapping_sub(flicker.since) < PERIOD {
            return true;
        }
        let flickers_on = flicker.changes > FREE_CHANGES;
        if flickers_on {
            announce(flicker.ground);
            (flicker.since, flicker.changes) = (tick, FREE_CHANGES);
        }
        flickers_on
    });
}
