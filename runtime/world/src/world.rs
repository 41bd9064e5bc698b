//! The world, and its types. The rest of its interface is in the modules below, by subject.

mod awake;
pub(crate) mod bodies;
pub(crate) mod fields;
mod hash;
mod spawning;
pub(crate) mod views;

use std::sync::Arc;

use npcc_core::lane::{BATCH, Cells};
use npcc_nav::Level;

use crate::behavior::Behavior;
use crate::blueprint::Blueprint;
use crate::code::CodeOrigin;
use crate::columns::Lanes;
use crate::controllers::ControllerCache;
use crate::customs::CustomIndex;
use crate::entities::Directory;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::message::{Ignored, Message};
use crate::navigation::NavigationCache;
use crate::population::Population;
use crate::poses::Poses;
use crate::queries::QueryCache;
use crate::route_props::RouteProps;
use crate::senses::{Ray, SenseCache};
use crate::simd::SimdLevel;
use crate::society::groups::{GroupBuffers, Groups};
use crate::society::moments::Moments;
use crate::society::shared::SharedFacts;
use crate::state::{State, TypeState};
use crate::tick::explain::Watch;
use crate::tick::feed::Feed;
use crate::tick::workers::Workers;
use fields::FieldEntry;

/// NPCs, players and a level, advanced a sixtieth of a second at a time.
///
/// Given the same calls in the same order, a world reaches the same bits at any thread count, on
/// either back end and on any platform. Worlds share compiled [`Behavior`]s and nothing else.
pub struct World {
    pub(crate) common: Common,
    /// By type. Apart from `common`, so that workers can write batches while all of them read the rest.
    pub(crate) populations: Vec<Population>,
    pub(crate) workers: Workers,
    pub(crate) events: Vec<Event>,
    pub(crate) ignored: Vec<Ignored>,
    pub(crate) ignored_total: u64,
}

/// What every worker may read during a tick.
pub(crate) struct Common {
    pub state: State,
    pub types: Vec<TypeEntry>,
    pub level: Option<Level>,
    pub routes: RouteProps,
    pub simd: SimdLevel,

    // The rest is derived or lasts one tick, and never changes a result.
    pub directory: Directory,
    pub poses: Poses,
    pub moments: Moments,
    /// The shared facts asked about on this tick, each with its faction.
    pub questions: Vec<(Arc<str>, Option<Arc<str>>)>,
    pub relations_stale: bool,
    pub customs: CustomIndex,
    pub group_buffers: GroupBuffers,
    pub distances: Vec<(u32, u32)>,
    /// Whether the host has answered this tick's sight rays, which are these.
    pub host_rays: bool,
    pub rays: Vec<Ray>,
    pub clear_rays: Vec<bool>,
    pub watch: Option<Watch>,
    pub senses: SenseCache,
    pub controllers: ControllerCache,
    pub queries: QueryCache,
    pub navigation: NavigationCache,
}

pub(crate) struct TypeEntry {
    pub blueprint: Arc<Blueprint>,
    /// What [`fields::Field`] handles index. It only grows, so that handles outlive reloads.
    pub fields: Vec<FieldEntry>,
    /// By the type's faction, the number that the whole world knows it by.
    pub allegiances: Vec<u32>,
    /// By fact, a shared one's index in the world's store.
    pub shared: Vec<Option<usize>>,
    pub feed: Feed,
}

impl TypeEntry {
    pub fn new(blueprint: Arc<Blueprint>) -> Self {
        Self { blueprint, fields: Vec::new(), allegiances: Vec::new(), shared: Vec::new(), feed: Feed::default() }
    }

    /// An NPC's index in its type's faction names; 0 in a type with none.
    pub fn faction(&self, state: &[Cells], lane: usize) -> usize {
        self.blueprint.program().faction.map_or(0, |column| state.word(column, lane) as usize)
    }

    /// An NPC's faction as the whole world numbers it; 0 for none.
    pub fn allegiance(&self, state: &[Cells], lane: usize) -> u32 {
        self.allegiances.get(self.faction(state, lane)).copied().unwrap_or(0)
    }
}

/// A [`Behavior`] that has been added to a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NpcType(pub(crate) u32);

impl NpcType {
    /// Its place in the order that types were added, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl World {
    /// An empty world on endless flat ground. `seed` decides every `random()`.
    pub fn new(seed: u64) -> Self {
        let common = Common {
            state: State { seed, ..State::default() },
            types: Vec::new(),
            level: None,
            routes: RouteProps::default(),
            simd: SimdLevel::new(),
            directory: Directory::default(),
            poses: Poses::default(),
            moments: Moments::default(),
            questions: Vec::new(),
            relations_stale: true,
            customs: CustomIndex::default(),
            group_buffers: GroupBuffers::default(),
            distances: Vec::new(),
            host_rays: false,
            rays: Vec::new(),
            clear_rays: Vec::new(),
            watch: None,
            senses: SenseCache::default(),
            controllers: ControllerCache::default(),
            queries: QueryCache::default(),
            navigation: NavigationCache::default(),
        };
        let workers = Workers::default();
        Self { common, populations: Vec::new(), workers, events: Vec::new(), ignored: Vec::new(), ignored_total: 0 }
    }

    /// Adds a type. NPCs act, and are listed, in the order of their types and then of their spawning.
    ///
    /// # Errors
    /// If it declares a shared fact differently from a type already here.
    pub fn add_type(&mut self, behavior: &Behavior) -> Result<NpcType> {
        self.check_shared_facts(behavior, None)?;
        let blueprint = Arc::new(Blueprint::new(behavior, 1, self.common.level.is_some()));
        self.common.types.push(TypeEntry::new(blueprint));
        self.common.state.types.push(TypeState { think_every: 1, groups: Groups::default() });
        self.populations.push(Population::default());
        let index = self.populations.len() - 1;
        self.bind(index);
        Ok(NpcType(index as u32))
    }

    /// The types, in the order they were added.
    pub fn types(&self) -> impl ExactSizeIterator<Item = NpcType> + use<> {
        (0..self.populations.len() as u32).map(NpcType)
    }

    /// The behaviour that a type runs.
    pub fn behavior(&self, ty: NpcType) -> Result<&Behavior> {
        Ok(&self.entry(ty)?.blueprint.behavior)
    }

    /// Where the code that a type runs came from, or why it is interpreted.
    pub fn code_origin(&self, ty: NpcType) -> Result<&CodeOrigin> {
        Ok(self.entry(ty)?.blueprint.compiled.origin())
    }

    /// The memory that each NPC of a type takes, its routes and its decision log aside.
    pub fn bytes_per_npc(&self, ty: NpcType) -> Result<usize> {
        let columns = self.entry(ty)?.blueprint.log.first_column() as usize;
        Ok((columns * size_of::<Cells>()).div_ceil(BATCH) + Directory::BYTES_PER_ENTITY)
    }

    /// Makes a type's NPCs think only on every `ticks`-th tick, in turns, unless something wakes them.
    /// They still sense and move on every tick. A type with a boss timeline always thinks.
    pub fn set_think_every(&mut self, ty: NpcType, ticks: u32) -> Result<()> {
        let behavior = self.behavior(ty)?.clone();
        if ticks == 0 {
            return Err(Error::OutOfRange("thinkEvery must be at least 1".into()));
        }
        self.common.state.types[ty.index()].think_every = ticks;
        self.refit(ty.index(), &behavior);
        Ok(())
    }

    /// The number of the next tick, which is also how many have run.
    pub fn next_tick(&self) -> u64 {
        self.common.state.tick
    }

    /// How many NPCs there are.
    pub fn len(&self) -> usize {
        self.populations.iter().map(|population| population.live).sum()
    }

    /// Whether there are no NPCs.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Queues a message for the next tick. One that turns out to be bad is listed by [`World::ignored`].
    pub fn send(&mut self, message: Message) {
        self.common.state.inbox.push(message);
    }

    /// The last tick's events: cancelled host actions, then each NPC's in order, then custom events.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Takes the last tick's events, so that the world can be changed while they are handled.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// The messages that the last tick ignored.
    pub fn ignored(&self) -> &[Ignored] {
        &self.ignored
    }

    /// How many messages have been ignored since the world was made.
    pub fn ignored_total(&self) -> u64 {
        self.ignored_total
    }

    /// A faction fact's value, or with no `faction` a world fact's, as a number.
    pub fn shared_fact(&self, fact: &str, faction: Option<&str>) -> Result<f32> {
        let state = &self.common.state;
        Ok(state.shared.get(state.shared.find(&state.factions, fact, faction)?))
    }

    pub(crate) fn entry(&self, ty: NpcType) -> Result<&TypeEntry> {
        self.common.types.get(ty.index()).ok_or_else(|| Error::Unknown("the NPC type is not of this world".into()))
    }

    /// Refuses a behaviour whose shared facts disagree with those of any type but `replacing`.
    pub(crate) fn check_shared_facts(&self, behavior: &Behavior, replacing: Option<usize>) -> Result<()> {
        let mut others = self.common.types.iter().enumerate().filter(|&(index, _)| Some(index) != replacing);
        others.try_for_each(|(_, other)| SharedFacts::check_agreement(behavior.model(), other.blueprint.model()))
    }

    /// Ties a type to the world's factions and shared facts, and its field handles to its columns.
    /// Call it whenever the type's blueprint or the world's state has been replaced.
    pub(crate) fn bind(&mut self, ty: usize) {
        let (state, entry) = (&mut self.common.state, &mut self.common.types[ty]);
        let model = entry.blueprint.model();
        entry.allegiances = state.factions.declare(model);
        entry.shared = model.facts.iter().map(|fact| state.shared.declare(fact)).collect();
        fields::bind(entry);
        self.common.relations_stale = true;
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("next_tick", &self.next_tick()).field("npcs", &self.len()).finish_non_exhaustive()
    }
}
