//! What JavaScript holds by number.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use npcc_runtime::recording::Replay;
use npcc_runtime::{Behavior, Checkpoint, Entity, NpcType, World};

use crate::handles::{Handles, Lookup};
use crate::request::{Outcome, Refusal, refuse};

#[derive(Default)]
pub struct Objects {
    pub plays: Table<Play>,
    pub behaviors: Table<Behavior>,
    pub checkpoints: Table<Checkpoint>,
}

/// A number is never used twice.
pub struct Table<T> {
    items: BTreeMap<u32, Box<T>>,
    last: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), last: 0 }
    }
}

impl<T> Table<T> {
    pub fn add(&mut self, item: T) -> u32 {
        self.last += 1;
        self.items.insert(self.last, Box::new(item));
        self.last
    }

    pub fn get(&mut self, number: u32) -> Outcome<&mut T> {
        self.items.get_mut(&number).map_or_else(|| refuse("it has been disposed of"), |item| Ok(&mut **item))
    }

    pub fn remove(&mut self, number: u32) {
        self.items.remove(&number);
    }
}

/// A game's own world, or one that follows a recording.
pub struct Play {
    pub source: Source,
    pub handles: Handles,
    pub watched: Option<Entity>,
    /// The whole recording that is being made, if one is.
    pub tape: Option<Tape>,
}

pub enum Source {
    Live(Box<World>),
    Recorded(Box<Replay>),
}

impl Source {
    pub fn world(&self) -> &World {
        match self {
            Self::Live(world) => world,
            Self::Recorded(replay) => replay.world(),
        }
    }

    pub fn world_mut(&mut self) -> Outcome<&mut World> {
        match self {
            Self::Live(world) => Ok(world),
            Self::Recorded(_) => refuse("a replay cannot be changed"),
        }
    }
}

impl Play {
    pub fn new(source: Source) -> Self {
        Self { source, handles: Handles::default(), watched: None, tape: None }
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup { world: self.source.world(), handles: &self.handles }
    }
}

pub fn type_at(world: &World, index: u32) -> Outcome<NpcType> {
    world.types().nth(index as usize).ok_or_else(|| Refusal(format!("the world has no type {index}")))
}

/// The bytes of a recording that the game has yet to take.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().expect("a panic aborts"))
    }
}

impl std::io::Write for Tape {
    /// A full memory ends the recording and not the game.
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let tape = &mut self.0.lock().expect("a panic aborts");
        tape.try_reserve(bytes.len())?;
        tape.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
