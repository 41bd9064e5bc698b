//! `act.signal`: sent on one tick and read on the next. Of several that reach it, an NPC reads the nearest.

use std::sync::Arc;

use npcc_core::lane::{Cells, Column};
use npcc_core::math::distance;
use npcc_core::model::{Audience, Input, Point};
use npcc_core::program::body;
use serde::{Deserialize, Serialize};

use crate::blueprint::Draft;
use crate::columns::{Lanes, mask};
use crate::entities::Entity;
use crate::tick::Work;
use crate::world::views::entity_in;
use crate::world::{Common, TypeEntry};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Signal {
    name: Arc<str>,
    pub to: Addressees,
    from: Entity,
    pos: Point,
    radius: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Addressees {
    All,
    Allegiance(u32),
    Group { ty: u32, group: i32 },
}

impl Addressees {
    /// Those whom the NPC in this lane means by `audience`, and is one of.
    fn of(audience: Audience, entry: &TypeEntry, ty: usize, state: &[Cells], lane: usize) -> Self {
        match audience {
            Audience::All => Self::All,
            Audience::Faction => Self::Allegiance(entry.allegiance(state, lane)),
            Audience::Group => {
                let group = entry.blueprint.grouping.as_ref().map_or(0, |grouping| grouping.group_of(state, lane));
                Self::Group { ty: ty as u32, group }
            }
        }
    }
}

impl Signal {
    pub fn new(
        common: &Common,
        ty: usize,
        state: &[Cells],
        lane: usize,
        signal: usize,
        pos: Point,
        radius: f32,
    ) -> Self {
        let entry = &common.types[ty];
        let to = Addressees::of(entry.blueprint.program().signals[signal].1, entry, ty, state, lane);
        Self { name: entry.blueprint.names.signals[signal].clone(), to, from: entity_in(state, lane), pos, radius }
    }
}

/// Puts the signals of one name for the same addressees in a run along x, for [`nearest`] to sweep.
pub(crate) fn sort(signals: &mut [Signal]) {
    signals.sort_unstable_by(|a, b| {
        let place = (&a.name, a.to).cmp(&(&b.name, b.to)).then(a.pos[0].total_cmp(&b.pos[0]));
        place.then(a.from.cmp(&b.from)).then(a.radius.total_cmp(&b.radius))
    });
}

/// The inputs for one name.
pub(crate) struct SignalColumns {
    name: String,
    received: Option<Column>,
    pos: Option<Column>,
}

impl SignalColumns {
    pub fn all(draft: &Draft<'_>) -> Vec<Self> {
        let inputs = draft.program.inputs.iter();
        let mut names: Vec<&String> = inputs
            .filter_map(
                |(input, _)| if let Input::Signal(name) | Input::SignalPos(name) = input { Some(name) } else { None },
            )
            .collect();
        names.sort();
        names.dedup();
        let columns = |name: &String| Self {
            name: name.clone(),
            received: draft.input(Input::Signal(name.clone())),
            pos: draft.input(Input::SignalPos(name.clone())),
        };
        names.into_iter().map(columns).collect()
    }
}

pub(crate) fn fill(work: &mut Work<'_>) {
    for columns in &work.blueprint.signals {
        if let Some(column) = columns.received {
            work.scratch.fill_column(column, work.lanes, 0);
        }
        if let Some(column) = columns.pos {
            work.scratch.copy_points(column, work.lanes, work.state, body::POS);
        }
        let signals = run_of(&work.common.state.signals, |signal| (*signal.name).cmp(&columns.name));
        if signals.is_empty() {
            continue;
        }
        let reach = signals.iter().map(|signal| signal.radius).fold(0.0, f32::max);
        for lane in 0..work.lanes {
            let Some(signal) = work.is_awake(lane).then(|| nearest(work, lane, signals, reach)).flatten() else {
                continue;
            };
            work.wake(lane);
            if let Some(column) = columns.received {
                work.scratch.set_word(column, lane, mask(true));
            }
            if let Some(column) = columns.pos {
                work.scratch.set_point(column, lane, signal.pos);
            }
        }
    }
}

/// Sweeps outward along x from the NPC, and stops once nothing farther can be nearer or in reach.
fn nearest<'s>(work: &Work<'_>, lane: usize, signals: &'s [Signal], mut reach: f32) -> Option<&'s Signal> {
    let (me, pos) = (entity_in(work.state, lane), work.state.point(body::POS, lane));
    let mut best: Option<(f32, &Signal)> = None;
    for audience in [Audience::All, Audience::Faction, Audience::Group] {
        let to = Addressees::of(audience, work.entry, work.ty, work.state, lane);
        let signals = run_of(signals, |signal| signal.to.cmp(&to));
        let (west, east) = signals.split_at(signals.partition_point(|signal| signal.pos[0] < pos[0]));
        let sides: [&mut dyn Iterator<Item = &Signal>; 2] = [&mut west.iter().rev(), &mut east.iter()];
        for side in sides {
            for signal in side {
                if (signal.pos[0] - pos[0]).abs() > reach {
                    break;
                }
                let distance = distance(pos, signal.pos);
                let nearer = best.is_none_or(|(least, other)| (distance, signal.from) < (least, other.from));
                if signal.from != me && distance <= signal.radius && nearer {
                    (best, reach) = (Some((distance, signal)), distance);
                }
            }
        }
    }
    best.map(|(_, signal)| signal)
}

fn run_of(signals: &[Signal], compare: impl Fn(&Signal) -> std::cmp::Ordering) -> &[Signal] {
    let rest = &signals[signals.partition_point(|signal| compare(signal).is_lt())..];
    &rest[..rest.partition_point(|signal| compare(signal).is_eq())]
}
