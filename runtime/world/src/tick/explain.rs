//! Why an NPC decided as it did.
//!
//! Just before the real kernel runs on the watched NPC's batch, a variant with probes is interpreted
//! on a copy of that batch. So an explanation is exact, and the native path carries no probes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use npcc_core::lane::{Call, Records};
use npcc_core::lower::Explainer;
use npcc_core::lower::explain::Thinking;
use npcc_core::model::Point;
use npcc_core::program::Cadence;
use npcc_core::program::intent::{self, Mode};
use serde::Serialize;

use super::Work;
use crate::blueprint::Blueprint;
use crate::code::{Backend, Code, Loader};
use crate::columns::{Columns, Lanes};
use crate::entities::Entity;
use crate::error::Result;
use crate::senses::SightReport;
use crate::world::World;

/// What one NPC sensed and decided on one tick, and why. See [`World::watch`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The tick.
    pub tick: u64,
    /// Each rule's verdict, and the state of its task.
    pub thinking: Thinking,
    /// Why each target was or was not seen.
    pub sight: SightReport,
    /// The point that its move slot's action was aimed at.
    pub target: Option<Point>,
}

pub(crate) struct Watch {
    npc: Entity,
    /// Only the thread that has the NPC's batch ever locks it.
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    probed: Option<Probed>,
    sight: SightReport,
    records: Records,
    /// The tick of the records, the NPC's lane in them, and its target.
    taken: Option<(u64, usize, Option<Point>)>,
}

struct Probed {
    blueprint: Arc<Blueprint>,
    explainer: Explainer,
    code: Code,
}

impl World {
    /// Has every tick explain this NPC's decision, until called with none. It changes no result, and
    /// costs about what interpreting one batch does. For a past tick, roll back and run it again.
    pub fn watch(&mut self, npc: Option<Entity>) -> Result<()> {
        npc.map(|npc| self.common.directory.place(npc)).transpose()?;
        let probed = self.common.watch.take().and_then(|watch| watch.notes().probed.take());
        self.common.watch = npc.map(|npc| Watch { npc, notes: Mutex::new(Notes { probed, ..Notes::default() }) });
        Ok(())
    }

    /// The watched NPC's explanation, if it was awake on the last tick. Its text names entities by id.
    pub fn explanation(&self) -> Option<Explanation> {
        self.explanation_with(|entity| format!("entity {}", entity.id()))
    }

    /// As [`World::explanation`], with the host's own names for entities.
    pub fn explanation_with(&self, name: impl Fn(Entity) -> String) -> Option<Explanation> {
        let notes = self.common.watch.as_ref()?.notes();
        let (tick, lane, target) = notes.taken.filter(|&(tick, ..)| tick + 1 == self.next_tick())?;
        let Probed { blueprint, explainer, .. } = notes.probed.as_ref()?;
        let name = |reference: i32| self.common.directory.entity(reference as u32).map_or_else(|| "none".into(), &name);
        let thinking = explainer.explain(blueprint.model(), &notes.records, lane, &name);
        Some(Explanation { tick, thinking, sight: notes.sight.clone(), target })
    }
}

impl Watch {
    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The watched NPC's lane, if it is awake in this batch.
    fn lane_in(&self, work: &Work<'_>) -> Option<usize> {
        let place = work.common.directory.place(self.npc).ok().filter(|place| place.ty == work.ty)?;
        place.row.checked_sub(work.first_row).filter(|&lane| lane < work.lanes && work.is_awake(lane))
    }

    pub(super) fn before_sensing(&self, work: &mut Work<'_>) {
        if let Some(lane) = self.lane_in(work) {
            self.notes().sight = work.blueprint.senses.explain(work, lane);
        }
    }

    pub(super) fn before_deciding(&self, work: &mut Work<'_>) {
        let Some(lane) = self.lane_in(work) else { return };
        let Notes { probed, records, taken, .. } = &mut *self.notes();
        probed.take_if(|probed| !Arc::ptr_eq(&probed.blueprint, &work.entry.blueprint));
        let probed = probed.get_or_insert_with(|| Probed::new(&work.entry.blueprint));

        let scratch_columns = probed.explainer.program().kernel.scratch_columns as usize;
        let (mut state, mut scratch) =
            (Columns::zeroed(work.state.len()), Columns::zeroed(work.scratch.len().max(scratch_columns)));
        state.copy_from_slice(work.state);
        scratch[..work.scratch.len()].copy_from_slice(work.scratch);
        probed.code.run(Call { state: &mut state, scratch: &mut scratch, ..work.call(records) });

        let mode = scratch.word(intent::MODE, lane) & intent::MODE_BITS;
        let has_target = mode != Mode::Stand as u32 && mode != Mode::Drive as u32;
        *taken = Some((work.common.state.tick, lane, has_target.then(|| scratch.point(intent::TARGET, lane))));
    }
}

impl Probed {
    fn new(blueprint: &Arc<Blueprint>) -> Self {
        let cadence = if blueprint.think.is_some() { Cadence::Staggered } else { Cadence::EveryTick };
        let explainer = Explainer::new(blueprint.model(), cadence);
        let code = Loader::default().backend(Backend::Interpreter).code(&explainer.program().kernel);
        Self { blueprint: blueprint.clone(), explainer, code }
    }
}
