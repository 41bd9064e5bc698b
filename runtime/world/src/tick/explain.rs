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

use super::archetype::Archetype;
use super::batch::BatchJob;
use crate::code::{Backend, Code, Loader};
use crate::queries::{FindKernel, FindNotes, FindReport};
use crate::senses::SightReport;
use crate::society::mail::Received;
use crate::storage::columns::{Columns, Lanes};
use crate::values::Entity;

/// What one NPC sensed and decided on one tick, and why. See [`crate::World::watch`].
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
    /// Each of its finds, with the candidates.
    #[serde(skip)]
    pub finds: Vec<FindReport>,
    /// The messages that came to it, of those that its type reads.
    #[serde(skip)]
    pub messages: Vec<Received>,
}

pub(crate) struct Watch {
    pub npc: Entity,
    /// Only the thread that has the NPC's batch ever locks it.
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    /// The rest is of one tick, but this is kept, since it is slow to make.
    probed: Option<Probed>,
    sight: SightReport,
    messages: Vec<Received>,
    decided: Option<Decided>,
    finds: Vec<FindNotes>,
}

/// What the kernel with probes left.
struct Decided {
    tick: u64,
    records: Records,
    /// The NPC's lane in the records.
    lane: usize,
    target: Option<Point>,
}

struct Probed {
    archetype: Arc<Archetype>,
    explainer: Explainer,
    code: Code,
    /// By query.
    finds: Vec<Option<FindKernel>>,
}

impl Watch {
    /// It takes over the code with probes that `previous` had made, in case the NPC is of the same type.
    pub fn new(npc: Entity, previous: Option<Self>) -> Self {
        let probed = previous.and_then(|watch| watch.notes().probed.take());
        Self { npc, notes: Mutex::new(Notes { probed, ..Notes::default() }) }
    }

    /// None unless the NPC was awake on the tick before `next_tick`. `name` gives the name for a reference.
    pub fn explanation(&self, next_tick: u64, name: &dyn Fn(i32) -> String) -> Option<Explanation> {
        let notes = self.notes();
        let &Decided { tick, ref records, lane, target } =
            notes.decided.as_ref().filter(|it| it.tick + 1 == next_tick)?;
        let Probed { archetype, explainer, .. } = notes.probed.as_ref()?;
        let thinking = explainer.explain(archetype.model(), records, lane, name);
        let finds = notes.finds.iter().map(|find| find.report(archetype.model(), name)).collect();
        Some(Explanation {
            tick,
            thinking,
            sight: notes.sight.clone(),
            target,
            finds,
            messages: notes.messages.clone(),
        })
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The watched NPC's lane, if it is awake in this batch.
    fn lane_in(&self, job: &BatchJob<'_>) -> Option<usize> {
        let batch = &job.batch;
        let location = job.globals.directory.locate_facts(self.npc).ok().filter(|location| location.ty == batch.ty)?;
        location.row.checked_sub(batch.first_row).filter(|&lane| lane < batch.lanes && batch.is_awake(lane))
    }

    /// Drops the last tick's notes, since this tick may write only some of them, or none.
    pub(super) fn before_tick(&self) {
        let mut notes = self.notes();
        *notes = Notes { probed: notes.probed.take(), ..Notes::default() };
    }

    pub(super) fn before_sensing(&self, job: &mut BatchJob<'_>) {
        if let Some(lane) = self.lane_in(job) {
            let (archetype, mut notes) = (job.archetype, self.notes());
            notes.messages = archetype.mailboxes.received(&job.batch, lane, &job.mail_context());
            if !archetype.model().is_thing {
                let (settings, players) = (&archetype.model().senses, &job.globals.state.roster.players);
                notes.sight = archetype.senses.explain(&job.batch, &job.sense_context(), lane, settings, players);
            }
        }
    }

    /// `weigh` is given the kernels that explain the type's finds.
    pub(super) fn after_serving(&self, weigh: impl FnOnce(&[Option<FindKernel>]) -> Vec<FindNotes>) {
        if let Notes { probed: Some(probed), decided: Some(_), finds, .. } = &mut *self.notes() {
            *finds = weigh(&probed.finds);
        }
    }

    pub(super) fn before_deciding(&self, job: &mut BatchJob<'_>) {
        let Some(lane) = self.lane_in(job) else { return };
        let Notes { probed, decided, .. } = &mut *self.notes();
        probed.take_if(|probed| !Arc::ptr_eq(&probed.archetype, &job.entry.archetype));
        let probed = probed.get_or_insert_with(|| Probed::new(&job.entry.archetype));

        let scratch_columns = probed.explainer.program().kernel.scratch_columns as usize;
        let (mut state, mut scratch) =
            (Columns::zeroed(job.batch.state.len()), Columns::zeroed(job.batch.scratch.len().max(scratch_columns)));
        state.copy_from_slice(job.batch.state);
        scratch[..job.batch.scratch.len()].copy_from_slice(job.batch.scratch);
        let mut records = Records::default();
        probed.code.run(Call { state: &mut state, scratch: &mut scratch, ..job.call(&mut records) });

        let mode = scratch.word(intent::MODE, lane) & intent::MODE_BITS;
        let has_target = !job.archetype.model().is_thing && mode != Mode::Stand as u32 && mode != Mode::Drive as u32;
        let target = has_target.then(|| scratch.point(intent::TARGET, lane));
        *decided = Some(Decided { tick: job.batch.tick, records, lane, target });
    }
}

impl Probed {
    fn new(archetype: &Arc<Archetype>) -> Self {
        let cadence = if archetype.think.is_some() { Cadence::Staggered } else { Cadence::EveryTick };
        let explainer = Explainer::new(archetype.model(), cadence);
        let loader = Loader::default().backend(Backend::Interpreter);
        let finds = (0..archetype.model().queries.len()).map(|query| {
            let program = explainer.find(archetype.model(), query)?;
            Some(FindKernel { code: loader.code(&program.kernel), program })
        });
        Self {
            archetype: archetype.clone(),
            finds: finds.collect(),
            code: loader.code(&explainer.program().kernel),
            explainer,
        }
    }
}
