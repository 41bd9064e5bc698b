//! What the host told single NPCs before this tick, which they read as `event.*` for this tick only.

use npcc_core::lane::Column;
use npcc_core::math::storable;
use npcc_core::model::{Input, Point};
use npcc_core::program::body;

use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::Location;
use crate::storage::layout::LayoutBuilder;

/// Entities are references, since this lasts less than a tick.
#[derive(Clone, Copy)]
pub(crate) enum Incoming {
    Damaged {
        by: u32,
        amount: f32,
    },
    Talked {
        by: u32,
    },
    Witnessed {
        who: u32,
        pos: Point,
    },
    /// Something else that earns an extra think.
    Woken,
}

/// Each with its NPC, and its place in the order that they came in.
#[derive(Default)]
pub(crate) struct IncomingEvents(Vec<(Location, usize, Incoming)>);

impl IncomingEvents {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn push(&mut self, location: Location, event: Incoming) {
        self.0.push((location, self.0.len(), event));
    }

    /// The references that they hand to NPCs.
    pub fn references(&self) -> impl Iterator<Item = u32> {
        self.0.iter().filter_map(|&(.., event)| match event {
            Incoming::Damaged { by, .. } | Incoming::Talked { by } | Incoming::Witnessed { who: by, .. } => Some(by),
            Incoming::Woken => None,
        })
    }

    /// After this each batch finds its own in one run.
    pub fn sort(&mut self) {
        self.0.sort_unstable_by_key(|&(location, order, _)| (location, order));
    }
}

pub(crate) struct IncomingColumns {
    damaged: Option<Column>,
    damage: Option<Column>,
    damaged_by: Option<Column>,
    talked: Option<Column>,
    talked_by: Option<Column>,
    witnessed: Option<Column>,
    witnessed_who: Option<Column>,
    witnessed_pos: Option<Column>,
}

impl IncomingColumns {
    pub fn new(layout: &LayoutBuilder<'_>) -> Self {
        Self {
            damaged: layout.input(Input::Damaged),
            damage: layout.input(Input::Damage),
            damaged_by: layout.input(Input::DamagedBy),
            talked: layout.input(Input::Talked),
            talked_by: layout.input(Input::TalkedBy),
            witnessed: layout.input(Input::Witnessed),
            witnessed_who: layout.input(Input::WitnessedWho),
            witnessed_pos: layout.input(Input::WitnessedPos),
        }
    }

    pub fn fill(&self, batch: &mut Batch<'_>, incoming: &IncomingEvents) {
        let zeroed = [
            self.damaged,
            self.damage,
            self.damaged_by,
            self.talked,
            self.talked_by,
            self.witnessed,
            self.witnessed_who,
        ];
        for column in zeroed.into_iter().flatten() {
            batch.scratch.fill_column(column, batch.lanes, 0);
        }
        if let Some(column) = self.witnessed_pos {
            batch.scratch.copy_points(column, batch.lanes, batch.state, body::POS);
        }
        let events = &incoming.0;
        let [first, end] = [0, batch.lanes].map(|lane| Location { ty: batch.ty, row: batch.first_row + lane });
        let ours = events[events.partition_point(|event| event.0 < first)..].iter().take_while(|event| event.0 < end);
        for &(location, _, event) in ours {
            let lane = location.row - batch.first_row;
            if batch.is_awake(lane) {
                batch.wake(lane);
                self.write(batch, lane, event);
            }
        }
    }

    fn write(&self, batch: &mut Batch<'_>, lane: usize, event: Incoming) {
        let (flag, source, entity) = match event {
            Incoming::Woken => return,
            Incoming::Talked { by } => (self.talked, self.talked_by, by),
            Incoming::Damaged { by, amount } => {
                if let Some(column) = self.damage {
                    batch.scratch.set_number(column, lane, storable(batch.scratch.number(column, lane) + amount));
                }
                (self.damaged, self.damaged_by, by)
            }
            Incoming::Witnessed { who, pos } => {
                if let Some(column) = self.witnessed_pos {
                    batch.scratch.set_point(column, lane, pos);
                }
                (self.witnessed, self.witnessed_who, who)
            }
        };
        for (column, word) in [(flag, mask(true)), (source, entity)] {
            if let Some(column) = column {
                batch.scratch.set_word(column, lane, word);
            }
        }
    }
}
