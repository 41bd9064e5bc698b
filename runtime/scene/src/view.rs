//! A world with names for its entities and the sources of its types: all that it takes to describe it to a person.

use npcc_runtime::World;

use crate::modules::SceneType;
use crate::names::EntityNames;

#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    pub world: &'a World,
    pub names: &'a EntityNames,
    /// In the order of the world's.
    pub types: &'a [SceneType],
    /// The world's own, except in a recording whose game has gone back in time: its ticks count on.
    pub next_tick: u64,
}

impl WorldView<'_> {
    /// The tick that has just run.
    pub fn tick(&self) -> u64 {
        self.next_tick.saturating_sub(1)
    }

    /// What the world calls that tick, if it is something else.
    pub fn game_tick(&self) -> Option<u64> {
        self.world.next_tick().checked_sub(1).filter(|&tick| tick != self.tick())
    }
}
