//! Where a tick's time goes. The clock is read only while profiling, and never feeds the simulation.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::simulation::Simulation;
use crate::values::NpcType;

/// A part of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// The host's messages, removals and spatial indexes.
    Prepare,
    /// Sight, hearing, memory, signals and messages between entities.
    Sense,
    /// Group rules.
    Groups,
    /// The compiled rules and tasks.
    Decide,
    /// Steering, controllers, movement and animation.
    Move,
    /// Events and shared facts.
    Events,
    /// Position queries and finds.
    Queries,
    /// Route searches.
    Routes,
}

impl Phase {
    const ALL: [Self; 8] =
        [Self::Prepare, Self::Sense, Self::Groups, Self::Decide, Self::Move, Self::Events, Self::Queries, Self::Routes];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        ["prepare", "sense", "groups", "decide", "move", "events", "queries", "routes"][self as usize]
    }
}

/// The time that one phase has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The phase.
    pub phase: Phase,
    /// The type that it was spent on, or none for work on the whole world.
    pub npc_type: Option<NpcType>,
    /// Summed over all threads.
    pub time: Duration,
}

/// By phase: first the whole world's, then each type's.
#[derive(Default)]
pub(super) struct Totals(Vec<[Duration; Phase::ALL.len()]>);

impl Totals {
    fn row(&mut self, index: usize) -> &mut [Duration; Phase::ALL.len()] {
        if self.0.len() <= index {
            self.0.resize(index + 1, Default::default());
        }
        &mut self.0[index]
    }
}

pub(super) struct Stopwatch<'a>(Option<(Instant, &'a mut [Duration; Phase::ALL.len()])>);

impl<'a> Stopwatch<'a> {
    pub(super) fn start(totals: Option<&'a mut Totals>, ty: Option<usize>) -> Self {
        Self(totals.map(|totals| (Instant::now(), totals.row(ty.map_or(0, |ty| ty + 1)))))
    }

    /// Charges the time since the last lap to `phase`.
    pub(super) fn lap(&mut self, phase: Phase) {
        if let Some((since, times)) = &mut self.0 {
            let now = Instant::now();
            times[phase as usize] += now - std::mem::replace(since, now);
        }
    }
}

impl Simulation {
    pub fn set_profiling(&mut self, on: bool) {
        self.workers.profiling = on;
        for local in &mut self.workers.locals {
            local.get_mut().unwrap_or_else(PoisonError::into_inner).totals.0.clear();
        }
    }

    pub fn profile(&self) -> Vec<Timing> {
        let mut sum = Totals::default();
        for local in &self.workers.locals {
            for (index, times) in local.lock().unwrap_or_else(PoisonError::into_inner).totals.0.iter().enumerate() {
                sum.row(index).iter_mut().zip(times).for_each(|(sum, time)| *sum += *time);
            }
        }
        let timings = Phase::ALL.into_iter().flat_map(|phase| {
            (0u32..).zip(&sum.0).map(move |(index, times)| Timing {
                phase,
                npc_type: index.checked_sub(1).map(NpcType),
                time: times[phase as usize],
            })
        });
        timings.filter(|timing| !timing.time.is_zero()).collect()
    }

    pub(super) fn timed(&mut self, phase: Phase, step: impl FnOnce(&mut Self)) {
        let start = self.workers.profiling.then(Instant::now);
        step(self);
        if let Some(start) = start {
            self.workers.first().totals.row(0)[phase as usize] += start.elapsed();
        }
    }
}
