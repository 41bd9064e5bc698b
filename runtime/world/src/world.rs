//! The world, and its types. The rest of its interface is in the modules below, by subject.

mod bodies;
mod explaining;
mod fields;
mod journal;
mod level;
mod recording;
pub(crate) mod replay;
mod saving;
mod sharing;
mod spawning;
mod terrain;
mod ticking;
mod views;

use npcc_core::lane::{BATCH, Cells};

pub use bodies::Pose;
pub use fields::Field;
use journal::Journaled;
pub use terrain::{Barred, Crossing};
pub use views::{Npc, NpcBatch};

use crate::code::{Behavior, CodeOrigin};
use crate::host::actions::OpenAction;
use crate::storage::entities::Directory;
use crate::tick::simulation::Simulation;
use crate::values::{Error, Event, Ignored, Message, NpcType, Result};

/// NPCs, players and a level, advanced a sixtieth of a second at a time.
///
/// Given the same calls in the same order, a world reaches the same bits at any thread count, on
/// either back end and on any platform. Worlds share compiled [`Behavior`]s and nothing else.
pub struct World {
    simulation: Journaled,
}

impl World {
    /// An empty world on endless flat ground. `seed` decides every `random()`.
    pub fn new(seed: u64) -> Self {
        Self { simulation: Journaled::new(seed) }
    }

    /// Adds a type. NPCs act, and are listed, in the order of their types and then of their spawning.
    ///
    /// # Errors
    /// If it declares a shared fact, a trait or a message differently from a type already here.
    pub fn add_type(&mut self, behavior: &Behavior) -> Result<NpcType> {
        self.simulation.add_type(behavior.clone())
    }

    /// The types, in the order they were added.
    pub fn types(&self) -> impl ExactSizeIterator<Item = NpcType> + use<> {
        (0..self.simulation.populations.len() as u32).map(NpcType)
    }

    /// The behaviour that a type runs.
    pub fn behavior(&self, ty: NpcType) -> Result<&Behavior> {
        Ok(&self.simulation.entry(ty)?.archetype.behavior)
    }

    /// Where the code that a type runs came from, or why it is interpreted.
    pub fn code_origin(&self, ty: NpcType) -> Result<&CodeOrigin> {
        Ok(self.simulation.entry(ty)?.archetype.compiled.origin())
    }

    /// The bytes that each NPC of a type takes, its routes and its decision log aside.
    pub fn bytes_per_npc(&self, ty: NpcType) -> Result<usize> {
        Ok(bytes_for(self.simulation.entry(ty)?.archetype.log.first_column() as usize))
    }

    /// As [`World::bytes_per_npc`], with the decision log.
    #[doc(hidden)]
    pub fn stored_bytes_per_npc(&self, ty: NpcType) -> Result<usize> {
        Ok(bytes_for(self.simulation.entry(ty)?.archetype.layout.columns.len()))
    }

    /// Makes a type's NPCs think only on every `ticks`-th tick, in turns, unless something wakes them.
    /// They still sense and move on every tick. A type with a boss timeline always thinks.
    pub fn set_think_every(&mut self, ty: NpcType, ticks: u32) -> Result<()> {
        self.simulation.set_think_every(ty, ticks)
    }

    /// The number of the next tick, which is also how many have run.
    pub fn next_tick(&self) -> u64 {
        self.simulation.globals.state.tick
    }

    /// How many NPCs and things there are.
    pub fn len(&self) -> usize {
        let directory = &self.simulation.globals.directory;
        self.simulation.row_count()
            - self.players().filter(|&player| directory.location(player.reference as u32).is_some()).count()
    }

    /// Whether there are no NPCs.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Queues a message for the next tick. One that turns out to be bad is listed by [`World::ignored`].
    pub fn send(&mut self, message: Message) {
        self.simulation.send(message)
    }

    /// The messages that the next tick will read, for the npcc tools.
    #[doc(hidden)]
    pub fn inbox(&self) -> &[Message] {
        &self.simulation.globals.state.inbox
    }

    /// The last tick's events, in this order: cancelled host actions, doors that the host switched, each NPC's own,
    /// doors that NPCs switched, shared facts that the host asked for, and custom events.
    pub fn events(&self) -> &[Event] {
        &self.simulation.events
    }

    /// Takes the last tick's events, so that the world can be changed while they are handled.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.simulation.take_events()
    }

    /// Every host action that waits for an answer, in the order of NPCs.
    pub fn open_actions(&self) -> Vec<OpenAction> {
        self.simulation.open_actions()
    }

    /// The messages that the last tick ignored.
    pub fn ignored(&self) -> &[Ignored] {
        &self.simulation.ignored
    }

    /// How many messages have been ignored since the world was made.
    pub fn ignored_total(&self) -> u64 {
        self.simulation.ignored_total
    }

    /// A faction fact's value, or with no `faction` a world fact's, as a number.
    pub fn shared_fact(&self, fact: &str, faction: Option<&str>) -> Result<f32> {
        let state = &self.simulation.globals.state;
        Ok(state.shared.get(state.shared.find(&state.factions, fact, faction)?))
    }
}

impl Simulation {
    fn set_think_every(&mut self, ty: NpcType, ticks: u32) -> Result<()> {
        let behavior = self.entry(ty)?.archetype.behavior.clone();
        if ticks == 0 {
            return Err(Error::OutOfRange("thinkEvery must be at least 1".into()));
        }
        self.globals.state.types[ty.index()].think_every = ticks;
        self.rebuild_type(ty.index(), &behavior);
        Ok(())
    }

    fn send(&mut self, message: Message) {
        self.globals.state.inbox.push(message);
    }
}

fn bytes_for(columns: usize) -> usize {
    (columns * size_of::<Cells>()).div_ceil(BATCH) + Directory::BYTES_PER_ENTITY
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("next_tick", &self.next_tick()).field("npcs", &self.len()).finish_non_exhaustive()
    }
}
