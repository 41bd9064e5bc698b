//! `act.signal`: sent on one tick and read on the next. Of several that reach it, an NPC reads the nearest.

use std::sync::Arc;

use npcc_core::lane::{Cells, Column};
use npcc_core::math::distance;
use npcc_core::model::{Audience, Input, Point};
use npcc_core::program::body;
use serde::{Deserialize, Serialize};

use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::entity_in;
use crate::storage::factions::FactionTable;
use crate::storage::layout::LayoutBuilder;
use crate::values::Entity;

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

/// Puts the signals of one name for the same addressees in a run along x, for [`nearest`] to sweep.
pub(crate) fn sort(signals: &mut [Signal]) {
    signals.sort_unstable_by(|a, b| {
        let place = (&a.name, a.to).cmp(&(&b.name, b.to)).then(a.pos[0].total_cmp(&b.pos[0]));
        place.then(a.from.cmp(&b.from)).then(a.radius.total_cmp(&b.radius))
    });
}

/// The signals that one type sends and reads.
pub(crate) struct Signals {
    sent: Vec<(Arc<str>, Audience)>,
    read: Vec<SignalColumns>,
    /// The state column of each NPC's group.
    group: Option<Column>,
}

/// An NPC, with what says which audiences it is in.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub ty: usize,
    pub factions: &'a FactionTable,
    pub state: &'a [Cells],
    pub lane: usize,
}

/// The inputs for one name.
struct SignalColumns {
    name: String,
    received: Option<Column>,
    pos: Option<Column>,
}

impl SignalColumns {
    fn all(layout: &LayoutBuilder<'_>) -> Vec<Self> {
        let inputs = layout.program.inputs.iter();
        let mut names: Vec<&String> = inputs
            .filter_map(
                |(input, _)| if let Input::Signal(name) | Input::SignalPos(name) = input { Some(name) } else { None },
            )
            .collect();
        names.sort();
        names.dedup();
        let columns = |name: &String| Self {
            name: name.clone(),
            received: layout.input(Input::Signal(name.clone())),
            pos: layout.input(Input::SignalPos(name.clone())),
        };
        names.into_iter().map(columns).collect()
    }
}

impl Signals {
    pub fn new(layout: &LayoutBuilder<'_>, group: Option<Column>) -> Self {
        let sent = layout.program.signals.iter().map(|(name, audience)| (name.as_str().into(), *audience));
        Self { sent: sent.collect(), read: SignalColumns::all(layout), group }
    }

    /// The signal with this index in the program, as an NPC sends it from `pos`.
    pub fn send(&self, index: usize, from: Member<'_>, pos: Point, radius: f32) -> Signal {
        let (name, audience) = &self.sent[index];
        Signal {
            name: name.clone(),
            to: self.addressees(*audience, from),
            from: entity_in(from.state, from.lane),
            pos,
            radius,
        }
    }

    /// Those whom an NPC means by `audience`, and is one of.
    pub fn addressees(&self, audience: Audience, Member { ty, factions, state, lane }: Member<'_>) -> Addressees {
        match audience {
            Audience::All => Addressees::All,
            Audience::Faction => Addressees::Allegiance(factions.allegiance(state, lane)),
            Audience::Group => Addressees::Group {
                ty: ty as u32,
                group: self.group.map_or(0, |column| state.number(column, lane) as i32),
            },
        }
    }

    /// Fills the inputs from the last tick's signals, which have been through [`sort`].
    pub fn fill(&self, batch: &mut Batch<'_>, signals: &[Signal], factions: &FactionTable) {
        for columns in &self.read {
            if let Some(column) = columns.received {
                batch.scratch.fill_column(column, batch.lanes, 0);
            }
            if let Some(column) = columns.pos {
                batch.scratch.copy_points(column, batch.lanes, batch.state, body::POS);
            }
            let signals = run_of(signals, |signal| (*signal.name).cmp(&columns.name));
            if signals.is_empty() {
                continue;
            }
            let reach = signals.iter().map(|signal| signal.radius).fold(0.0, f32::max);
            for lane in 0..batch.lanes {
                let reader = Member { ty: batch.ty, factions, state: batch.state, lane };
                let Some(signal) = batch.is_awake(lane).then(|| self.nearest(reader, signals, reach)).flatten() else {
                    continue;
                };
                batch.wake(lane);
                if let Some(column) = columns.received {
                    batch.scratch.set_word(column, lane, mask(true));
                }
                if let Some(column) = columns.pos {
                    batch.scratch.set_point(column, lane, signal.pos);
                }
            }
        }
    }

    /// Sweeps outward along x from the NPC, and stops once nothing farther can be nearer or in reach.
    fn nearest<'s>(&self, reader: Member<'_>, signals: &'s [Signal], mut reach: f32) -> Option<&'s Signal> {
        let (me, pos) = (entity_in(reader.state, reader.lane), reader.state.point(body::POS, reader.lane));
        let mut best: Option<(f32, &Signal)> = None;
        for audience in [Audience::All, Audience::Faction, Audience::Group] {
            let to = self.addressees(audience, reader);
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
}

fn run_of(signals: &[Signal], compare: impl Fn(&Signal) -> std::cmp::Ordering) -> &[Signal] {
    let rest = &signals[signals.partition_point(|signal| compare(signal).is_lt())..];
    &rest[..rest.partition_point(|signal| compare(signal).is_eq())]
}
