//! The queue behind `act.custom`, from which the host gets a limited number of events on each tick.
//!
//! While an NPC's event waits, its repeats are written to the NPC's own columns, so that a backlog costs the serial end
//! of the tick nothing.

use std::collections::VecDeque;
use std::sync::Arc;

use npcc_core::lane::{Cells, Column};
use npcc_core::program::{CustomSource, Kind};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::storage::columns::Lanes;
use crate::storage::entities::Directory;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::Population;
use crate::storage::reuse::clone_in_place;
use crate::values::{Entity, Event};

const MAX_PER_TICK: usize = 64;

/// One place in a type that emits them.
pub(crate) struct CustomEventSource {
    name: Arc<str>,
    key: u64,
    /// State columns: whether the queue has an event of the NPC's from here, and then its latest data.
    is_waiting: Column,
    arg: Column,
    target: Column,
}

impl CustomEventSource {
    pub fn new(layout: &mut LayoutBuilder<'_>, source: &CustomSource) -> Self {
        let key = xxh3_64(source.key.as_bytes());
        let [is_waiting, arg, target] = [("waiting", Kind::Word), ("arg", Kind::Number), ("target", Kind::Entity)]
            .map(|(part, kind)| layout.state.add(format!("custom.{key:x}.{part}"), kind, 0));
        Self { name: source.name.as_str().into(), key, is_waiting, arg, target }
    }

    /// Keeps an event's data, and says whether it needs a place in the queue.
    #[inline]
    pub fn note(&self, state: &mut [Cells], lane: usize, arg: f32, target: u32) -> bool {
        let is_new = state.word(self.is_waiting, lane) == 0;
        // Most repeats change nothing, and a cache line that stays clean is never written back.
        if is_new | (state.word(self.arg, lane) != arg.to_bits()) | (state.word(self.target, lane) != target) {
            state.set_word(self.is_waiting, lane, 1);
            state.set_number(self.arg, lane, arg);
            state.set_word(self.target, lane, target);
        }
        is_new
    }

    fn take(&self, state: &mut [Cells], lane: usize) -> Option<(f32, u32)> {
        let was_waiting = std::mem::take(&mut state.words_mut(self.is_waiting)[lane]) != 0;
        was_waiting.then(|| (state.number(self.arg, lane), state.word(self.target, lane)))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CustomEventQueue {
    waiting: VecDeque<Waiting>,
}
clone_in_place!(CustomEventQueue { waiting });

#[derive(Clone, Serialize, Deserialize)]
struct Waiting {
    by: Entity,
    source: u64,
    name: Arc<str>,
    arg: f32,
    target: Option<Entity>,
}

impl CustomEventQueue {
    /// For an event that [`CustomEventSource::note`] has found to be new.
    pub fn push(&mut self, by: Entity, source: &CustomEventSource, arg: f32, target: Option<Entity>) {
        self.waiting.push_back(Waiting { by, source: source.key, name: source.name.clone(), arg, target });
    }

    /// Tells NPCs whose columns have been replaced which of their events are waiting, so that a repeat keeps its place.
    pub fn remind<'s>(
        &self,
        (directory, populations): (&Directory, &mut [Population]),
        sources_of: impl Fn(usize) -> &'s [CustomEventSource],
    ) {
        for &Waiting { by, source, arg, target, .. } in &self.waiting {
            let Ok(at) = directory.locate_facts(by) else { continue };
            let (state, lane) = populations[at.ty].row_mut(at.row);
            let forgotten = |known: &&CustomEventSource| known.key == source && state.word(known.is_waiting, lane) == 0;
            if let Some(source) = sources_of(at.ty).iter().find(forgotten) {
                let target = target.filter(|&target| directory.contains(target));
                source.note(state, lane, arg, target.map_or(0, |target| target.reference as u32));
            }
        }
    }

    /// Moves the oldest events to `events`, less those of NPCs that have been removed.
    pub fn deliver<'s>(
        &mut self,
        (directory, populations): (&Directory, &mut [Population]),
        sources_of: impl Fn(usize) -> &'s [CustomEventSource],
        events: &mut Vec<Event>,
    ) {
        let mut room = MAX_PER_TICK;
        while room > 0
            && let Some(Waiting { by, source, name, arg, target }) = self.waiting.pop_front()
        {
            if directory.contains(by) {
                let latest = directory.locate_facts(by).ok().and_then(|at| {
                    let (state, lane) = populations[at.ty].row_mut(at.row);
                    sources_of(at.ty).iter().find(|known| known.key == source)?.take(state, lane)
                });
                let (arg, target) = match latest {
                    Some((arg, target)) => (arg, directory.entity(target)),
                    None => (arg, target.filter(|&target| directory.contains(target))),
                };
                events.push(Event::Custom { by, name, arg, target });
                room -= 1;
            }
        }
    }
}
