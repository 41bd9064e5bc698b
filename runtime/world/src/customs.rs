//! The queue behind `act.custom`, which the world delivers only so many of on each tick.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use npcc_core::program::CustomSource;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::entities::Entity;
use crate::event::Event;
use crate::reuse::clone_in_place;
use crate::world::World;

const PER_TICK: usize = 64;

pub(crate) struct CustomName {
    name: Arc<str>,
    key: u64,
}

impl CustomName {
    pub fn new(source: &CustomSource) -> Self {
        Self { name: source.name.as_str().into(), key: xxh3_64(source.key.as_bytes()) }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CustomQueue {
    waiting: VecDeque<Waiting>,
}
clone_in_place!(CustomQueue { waiting });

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
pub(crate) struct CustomIndex {
    /// Each event's place, counted from the first that the index ever saw.
    places: HashMap<(Entity, u64), usize>,
    delivered: usize,
}

impl CustomIndex {
    /// Call when the queue has been replaced. It is indexed again when next needed.
    pub fn clear(&mut self) {
        self.places.clear();
    }
}

impl CustomQueue {
    /// A repeat keeps its place in the queue and takes the newer data.
    pub fn ask(&mut self, index: &mut CustomIndex, by: Entity, source: &CustomName, arg: f32, target: Option<Entity>) {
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
}

pub(crate) fn deliver(world: &mut World) {
    let common = &mut world.common;
    let mut room = PER_TICK;
    while room > 0
        && let Some(Waiting { by, source, name, arg, target }) = common.state.customs.waiting.pop_front()
    {
        common.customs.places.remove(&(by, source));
        common.customs.delivered += 1;
        if common.directory.contains(by) {
            let target = target.filter(|&target| common.directory.contains(target));
            world.events.push(Event::Custom { by, name, arg, target });
            room -= 1;
        }
    }
}
