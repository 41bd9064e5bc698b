//! All that a world holds, in two parts: what every worker may read, and what only one thread touches at a time.

use std::sync::Arc;

use npcc_core::lane::{Cells, TABLES};
use npcc_core::model;
use npcc_nav::Level;

use super::archetype::Archetype;
use super::doors::DoorRequest;
use super::explain::Watch;
use super::outbox::Outbox;
use super::publish::Publisher;
use super::ranking::Ranking;
use super::state::{State, TypeState};
use super::uniforms::Uniforms;
use super::workers::Workers;
use crate::code::Behavior;
use crate::host::fields::{self, FieldEntry};
use crate::host::incoming::IncomingEvents;
use crate::movement::avoidance::Layers;
use crate::movement::navigation::{LevelEditor, NavigationCache};
use crate::movement::neighbours::NeighbourIndex;
use crate::queries::{Headings, Ledger, QueryCache, QueryContext, Sites};
use crate::senses::{Ray, SenseIndex};
use crate::society::groups::GroupBuffers;
use crate::society::mailboxes::MailIndex;
use crate::society::shapes;
use crate::society::shared::SharedFacts;
use crate::storage::entities::{Directory, Location};
use crate::storage::factions::FactionTable;
use crate::storage::population::Population;
use crate::storage::poses::Poses;
use crate::storage::route_props::RouteProps;
use crate::storage::simd::SimdLevel;
use crate::values::{Error, Event, Ignored, NpcType, Result};

pub(crate) struct Simulation {
    pub globals: Globals,
    /// By type. They are apart from `globals`, so that workers can write batches while all of them read the rest.
    pub populations: Vec<Population>,
    /// By type and then by batch.
    pub(super) outboxes: Vec<Vec<Outbox>>,
    pub(super) caches: Caches,
    pub workers: Workers,
    pub events: Vec<Event>,
    pub ignored: Vec<Ignored>,
    pub ignored_total: u64,
}

/// What every worker may read during a tick. Features never see it: each is handed the parts that it needs.
pub(crate) struct Globals {
    pub state: State,
    pub types: Vec<TypeEntry>,
    pub level: Option<Level>,
    pub routes: RouteProps,
    pub simd: SimdLevel,

    // The rest is derived or lasts one tick, and never changes a result.
    pub directory: Directory,
    pub watch: Option<Watch>,
    pub(super) poses: Poses,
    pub(super) headings: Headings,
    pub(super) senses: SenseIndex,
    pub(super) layers: Layers,
    pub(super) incoming: IncomingEvents,
    pub(super) mail: MailIndex,
    /// Whether the host answers this tick's sight rays, and if so, which of them are clear.
    pub(super) has_host_rays: bool,
    pub(super) clear_rays: Vec<bool>,
}

/// Memory that the serial phases reuse from tick to tick. It never changes a result.
#[derive(Default)]
pub(super) struct Caches {
    /// Whether each type's table of relations is up to date.
    pub has_relations: bool,
    /// The shared facts that the host asked about on this tick, each with its faction.
    pub shared_reads: Vec<(Arc<str>, Option<Arc<str>>)>,
    /// Whether each NPC's columns say which of its custom events are waiting.
    pub knows_waiting_events: bool,
    pub groups: GroupBuffers,
    pub ranking: Ranking,
    pub rays: Vec<Ray>,
    pub publisher: Publisher,
    pub ledger: Ledger,
    pub sites: Sites,
    pub queries: QueryCache,
    pub navigation: NavigationCache,
    pub door_requests: Vec<DoorRequest>,
}

/// A type, tied to one world.
pub(crate) struct TypeEntry {
    pub archetype: Arc<Archetype>,
    /// What the host's field handles index.
    pub fields: Vec<FieldEntry>,
    pub factions: FactionTable,
    /// By fact, a shared one's index in the world's store.
    pub shared: Vec<Option<usize>>,
    pub(super) uniforms: Uniforms,
    /// Empty unless it flocks.
    pub(super) flock: NeighbourIndex,
    /// Whether any of its entities has come or been written since the last tick.
    pub(super) is_touched: bool,
    /// Whether this tick passes it over.
    pub(super) rests: bool,
}

impl Simulation {
    pub fn new(seed: u64) -> Self {
        let globals = Globals {
            state: State { seed, ..State::default() },
            types: Vec::new(),
            level: None,
            routes: RouteProps::default(),
            simd: SimdLevel::new(),
            directory: Directory::default(),
            watch: None,
            poses: Poses::default(),
            headings: Headings::default(),
            senses: SenseIndex::default(),
            layers: Layers::default(),
            incoming: IncomingEvents::default(),
            mail: MailIndex::default(),
            has_host_rays: false,
            clear_rays: Vec::new(),
        };
        Self {
            globals,
            populations: Vec::new(),
            outboxes: Vec::new(),
            caches: Caches::default(),
            workers: Workers::default(),
            events: Vec::new(),
            ignored: Vec::new(),
            ignored_total: 0,
        }
    }

    pub fn add_type(&mut self, behavior: Behavior) -> Result<NpcType> {
        self.globals.types.iter().try_for_each(|other| check_agreement(&behavior, &other.archetype.behavior))?;
        self.globals.types.push(TypeEntry {
            archetype: Arc::new(Archetype::new(&behavior, 1, self.globals.level.is_some())),
            fields: Vec::new(),
            factions: FactionTable::default(),
            shared: Vec::new(),
            uniforms: Uniforms::default(),
            flock: NeighbourIndex::default(),
            is_touched: true,
            rests: false,
        });
        self.globals.state.types.push(TypeState::new(1));
        self.populations.push(Population::default());
        self.outboxes.push(Vec::new());
        let index = self.populations.len() - 1;
        self.bind(index);
        Ok(NpcType(index as u32))
    }

    /// How many rows are in use: NPCs, things, and players with facts.
    pub fn row_count(&self) -> usize {
        self.count_where(|_| true)
    }

    pub(super) fn count_where(&self, wanted: impl Fn(&TypeEntry) -> bool) -> usize {
        self.globals.types.iter().zip(&self.populations).filter(|(entry, _)| wanted(entry)).map(|(_, it)| it.live).sum()
    }

    pub fn entry(&self, ty: NpcType) -> Result<&TypeEntry> {
        self.globals.types.get(ty.index()).ok_or_else(|| Error::Unknown("the NPC type is not of this world".into()))
    }

    pub fn archetype(&self, ty: usize) -> &Archetype {
        &self.globals.types[ty].archetype
    }

    /// The columns that hold an NPC, and its lane in them.
    pub fn row(&self, location: Location) -> (&[Cells], usize) {
        self.populations[location.ty].row(location.row)
    }

    /// Ties a type to the world's factions and shared facts, and its field handles to its columns.
    /// Call it whenever the type's archetype or the world's state has been replaced.
    pub fn bind(&mut self, ty: usize) {
        let (state, entry) = (&mut self.globals.state, &mut self.globals.types[ty]);
        let (model, program) = (entry.archetype.model(), entry.archetype.program());
        entry.factions.column = program.faction;
        entry.factions.allegiances = state.factions.declare(model);
        entry.shared = model.facts.iter().map(|fact| state.shared.declare(fact)).collect();
        entry.uniforms.set_constants(&program.constants);
        fields::bind(&mut entry.fields, model, program, entry.archetype.groups.as_ref().map(|groups| groups.group));
        entry.is_touched = true;
        self.caches.has_relations = false;
        self.caches.publisher.is_current = false;
        self.map_level();
    }

    /// Maps the level for every type's body now, which keeps that out of the ticks.
    pub fn map_level(&mut self) {
        let Globals { level, types, .. } = &mut self.globals;
        if let Some(level) = level {
            let needs_map =
                |model: &model::Behavior| !model.is_thing && (!model.movement.is_fixed || !model.queries.is_empty());
            let npcs = types.iter().filter(|entry| needs_map(entry.archetype.model()));
            level.keep_mapped(npcs.flat_map(|entry| entry.archetype.navigation.agents()).collect());
        }
    }

    /// Drops what was derived from a state that has been replaced.
    pub fn forget_last_tick(&mut self) {
        self.events.clear();
        self.ignored.clear();
        self.caches.knows_waiting_events = false;
        self.caches.publisher.is_current = false;
        self.globals.types.iter_mut().for_each(|entry| entry.is_touched = true);
        self.caches.has_relations = false;
    }

    /// Call when NPCs have been given new columns.
    pub fn note_import(&mut self) {
        self.caches.knows_waiting_events = false;
    }

    /// The host's answers on the last tick that asked it for rays.
    pub fn clear_rays(&self) -> &[bool] {
        &self.globals.clear_rays
    }

    pub fn level_editor(&mut self) -> LevelEditor<'_> {
        self.caches.publisher.has_new_light = true;
        self.door_editor()
    }

    /// As [`Self::level_editor`], for what changes no light.
    pub(super) fn door_editor(&mut self) -> LevelEditor<'_> {
        let Globals { level, state, .. } = &mut self.globals;
        LevelEditor {
            level: level.as_mut(),
            state: &mut state.navigation,
            cache: &mut self.caches.navigation,
            tick: state.tick,
        }
    }

    /// Starts navigation afresh in whatever level the world now has.
    pub fn drop_routes(&mut self) {
        self.level_editor().reset();
        for (entry, population) in self.globals.types.iter().zip(&mut self.populations) {
            entry.archetype.navigation.drop_routes(population);
        }
    }
}

/// Refuses two behaviours that mean different things by the name of a shared fact, a trait or a message.
pub(crate) fn check_agreement(new: &Behavior, other: &Behavior) -> Result<()> {
    SharedFacts::check_agreement(new.model(), other.model())?;
    shapes::check_agreement(new.model(), other.model())
}

impl Globals {
    /// The tables that a type's kernels look things up in.
    pub(super) fn tables<'a>(&'a self, entry: &'a TypeEntry) -> [&'a [u32]; TABLES] {
        entry.uniforms.tables(&self.routes, self.poses.table(), &entry.factions)
    }

    pub fn query_context(&self) -> QueryContext<'_> {
        QueryContext { level: self.level.as_ref(), seed: self.state.seed, tick: self.state.tick }
    }
}
