//! The queue behind `act.custom`, from which the host gets a limited number of events on each tick.
//!
//! While an NPC's event waits, its repeats are written to the NPC's own columns, so that a backlog costs the serial end of
//! the tick nothing.

use std::collections::{HashMap, VecDeque};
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
    pub fn note(&self, state: &mut [Cells], lane: usize, arg: f32, target: u32) -> bool {
        state.set_number(self.arg, lane, arg);
        state.set_word(self.target, lane, target);
        std::mem::replace(&mut state.words_mut(self.is_waiting)[lane], 1) == 0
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

/// Finds an NPC's waiting event. It is only ever looked up, so its order never shows.
#[derive(Default)]
pub(crate) struct CustomEventIndex {
    /// Each event's place, counted from the first that the index ever saw.
    places: HashMap<(Entity, u64), usize>,
    delivered: usize,
}

impl CustomEventIndex {
    /// Call when the queue has been replaced. It is indexed again when next needed.
    pub fn clear(&mut self) {
        self.places.clear();
    }
}

impl CustomEventQueue {
    /// A repeat keeps its place in the queue and takes the newer data.
    pub fn push(
        &mut self,
        index: &mut CustomEventIndex,
        by: Entity,
        source: &CustomEventSource,
        arg: f32,
        target: Option<Entity>,
    ) {
        if index.places.is_empty() {
            index.places.extend(self.waiting.iter().map(|waiting| (waiting.by, waiting.source)).zip(index.delivered..));
        }
        let place = *index.places.entry((by, source.key)).or_insert(index.delivered + self.waiting.len());
        let event = Waiting { by, source: source.key, name: source.name.clone(), arg, target };
        match self.waiting.get_mut(place - index.delivered) {
            Some(waiting) => *waiting = event,
            None => self.waiting.push_back(event),
        }
    }

    /// Moves the oldest events to `events`, less those of NPCs that have been removed.
    pub fn deliver<'s>(
        &mut self,
        index: &mut CustomEventIndex,
        (directory, populations): (&Directory, &mut [Population]),
        sources_of: impl Fn(usize) -> &'s [CustomEventSource],
        events: &mut Vec<Event>,
    ) {
        let mut room = MAX_PER_TICK;
        while room > 0
            && let Some(Waiting { by, source, name, arg, target }) = self.waiting.pop_front()
        {
            index.places.remove(&(by, source));
            index.delivered += 1;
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
