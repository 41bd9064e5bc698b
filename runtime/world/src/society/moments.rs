//! What the host told single NPCs before this tick, which they read as `event.*` for this tick only.

use npcc_core::lane::Column;
use npcc_core::math::storable;
use npcc_core::model::{Input, Point};
use npcc_core::program::body;

use crate::blueprint::Draft;
use crate::columns::{Lanes, mask};
use crate::entities::Place;
use crate::tick::Work;

/// Entities are references, since this lasts less than a tick.
#[derive(Clone, Copy)]
pub(crate) enum Happening {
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

/// Each with the order it came in.
#[derive(Default)]
pub(crate) struct Moments(Vec<(Place, usize, Happening)>);

impl Moments {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn push(&mut self, place: Place, happening: Happening) {
        self.0.push((place, self.0.len(), happening));
    }

    /// After this each batch finds its own in one run.
    pub fn sort(&mut self) {
        self.0.sort_unstable_by_key(|&(place, order, _)| (place, order));
    }
}

pub(crate) struct MomentColumns {
    damaged: Option<Column>,
    damage: Option<Column>,
    damaged_by: Option<Column>,
    talked: Option<Column>,
    talked_by: Option<Column>,
    witnessed: Option<Column>,
    witnessed_who: Option<Column>,
    witnessed_pos: Option<Column>,
}

impl MomentColumns {
    pub fn new(draft: &Draft<'_>) -> Self {
        Self {
            damaged: draft.input(Input::Damaged),
            damage: draft.input(Input::Damage),
            damaged_by: draft.input(Input::DamagedBy),
            talked: draft.input(Input::Talked),
            talked_by: draft.input(Input::TalkedBy),
            witnessed: draft.input(Input::Witnessed),
            witnessed_who: draft.input(Input::WitnessedWho),
            witnessed_pos: draft.input(Input::WitnessedPos),
        }
    }

    pub fn fill(&self, work: &mut Work<'_>) {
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
            work.scratch.fill_column(column, work.lanes, 0);
        }
        if let Some(column) = self.witnessed_pos {
            work.scratch.copy_points(column, work.lanes, work.state, body::POS);
        }
        let moments = &work.common.moments.0;
        let [first, end] = [0, work.lanes].map(|lane| Place { ty: work.ty, row: work.first_row + lane });
        let ours =
            moments[moments.partition_point(|moment| moment.0 < first)..].iter().take_while(|moment| moment.0 < end);
        for &(place, _, happening) in ours {
            let lane = place.row - work.first_row;
            if work.is_awake(lane) {
                work.wake(lane);
                self.write(work, lane, happening);
            }
        }
    }

    fn write(&self, work: &mut Work<'_>, lane: usize, happening: Happening) {
        let (flag, source, entity) = match happening {
            Happening::Woken => return,
            Happening::Talked { by } => (self.talked, self.talked_by, by),
            Happening::Damaged { by, amount } => {
                if let Some(column) = self.damage {
                    work.scratch.set_number(column, lane, storable(work.scratch.number(column, lane) + amount));
                }
                (self.damaged, self.damaged_by, by)
            }
            Happening::Witnessed { who, pos } => {
                if let Some(column) = self.witnessed_pos {
                    work.scratch.set_point(column, lane, pos);
                }
                (self.witnessed, self.witnessed_who, who)
            }
        };
        for (column, word) in [(flag, mask(true)), (source, entity)] {
            if let Some(column) = column {
                work.scratch.set_word(column, lane, word);
            }
        }
    }
}
