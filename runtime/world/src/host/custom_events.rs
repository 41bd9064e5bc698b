//! The queue behind `act.custom`, from which the host gets a limited number of events on each tick.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use npcc_core::program::CustomSource;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::storage::entities::Directory;
use crate::storage::reuse::clone_in_place;
use crate::values::{Entity, Event};

const MAX_PER_TICK: usize = 64;

pub(crate) struct CustomEventName {
    name: Arc<str>,
    key: u64,
}

impl CustomEventName {
    pub fn new(source: &CustomSource) -> Self {
        Self { name: source.name.as_str().into(), key: xxh3_64(source.key.as_bytes()) }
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
        source: &CustomEventName,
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
    pub fn deliver(&mut self, index: &mut CustomEventIndex, directory: &Directory, events: &mut Vec<Event>) {
        let mut room = MAX_PER_TICK;
        while room > 0
            && let Some(Waiting { by, source, name, arg, target }) = self.waiting.pop_front()
        {
            index.places.remove(&(by, source));
            index.delivered += 1;
            if directory.contains(by) {
                let target = target.filter(|&target| directory.contains(target));
                events.push(Event::Custom { by, name, arg, target });
                room -= 1;
            }
        }
    }
}
