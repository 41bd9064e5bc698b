//! Copies what may be read of each entity to the table of poses, since a worker cannot read another's batch.
//!
//! Only what some type reads is copied. A thing is copied when it changes. NPCs are copied on every tick, unless so few can
//! be referred to that it is quicker to look those up.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{Behavior, DOOR_OPEN, DOOR_TRAIT, FactKind, Targets};
use npcc_core::program::{Plane, Uniform, body};
use npcc_nav::Level;

use super::archetype::Archetype;
use super::simulation::{Globals, Simulation, TypeEntry};
use crate::queries::ClaimPlanes;
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::Directory;
use crate::storage::factions::PLAYER_ALLEGIANCE;
use crate::storage::population::{Population, flags};
use crate::storage::poses::{Pose, Poses};
use crate::storage::simd::*;
use crate::values::Entity;

/// Looking an NPC up costs about as much as copying this many in a row.
const LOOK_UP_COST: usize = 8;

/// All of it is derived from the world's types.
#[derive(Default)]
pub(super) struct Publisher {
    /// False once the types or the state have been replaced, after which everything is copied again.
    pub is_current: bool,
    pub has_new_light: bool,
    /// Whether any kernel can look up an entity that is not a player.
    covers_npcs: bool,
    planes: Vec<PlaneSpec>,
    types: Vec<TypePlan>,
    /// What a player without facts has in each plane.
    bare: Vec<(usize, Source)>,
    /// The types and references of the entities that have come or gone, and of the things that have changed.
    changed: Vec<(usize, u32)>,
    held: Vec<u32>,
}

/// A plane, by the names that types agree on.
#[derive(PartialEq)]
enum PlaneSpec {
    Has(String),
    Fact {
        owner: String,
        name: String,
        axis: u8,
        kind: FactKind,
    },
    Heading(u8),
    Light,
    /// One of the three that the ledger of claims keeps for a name.
    Ledger(String, u8),
}

#[derive(Clone, Copy)]
enum Source {
    Constant(u32),
    Column(Column),
    /// A column whose entity may have been removed since the last tick.
    Entity(Column),
    Light,
}

struct TypePlan {
    /// By plane. Those that are constant come last, from `varying` on.
    sources: Vec<(usize, Source)>,
    varying: usize,
    upkeep: Upkeep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Upkeep {
    OnChange,
    /// Only those that a reader may be holding need be copied.
    WhenHeld,
    Always,
}

/// What copying an entity reads besides its columns.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    entry: &'a TypeEntry,
    directory: &'a Directory,
    level: Option<&'a Level>,
    simd: SimdLevel,
}

impl Simulation {
    /// Call when an entity joins or leaves a type.
    pub fn note_change(&mut self, ty: usize, entity: Entity) {
        self.globals.types[ty].is_touched = true;
        let publisher = &mut self.caches.publisher;
        if publisher.is_current && publisher.covers_npcs {
            publisher.changed.push((ty, entity.reference as u32));
            publisher.is_current = publisher.changed.len() <= 2 * self.globals.poses.capacity();
        }
    }

    /// Call when the host writes an entity's columns.
    pub fn note_thing_changed(&mut self, ty: usize, entity: Entity) {
        if self.archetype(ty).model().is_thing {
            self.note_change(ty, entity);
        }
    }

    pub(super) fn publish(&mut self) {
        self.caches.ledger.clear(&mut self.globals.poses);
        self.follow_players();
        let (roster, publisher) = (&self.globals.state.roster, &self.caches.publisher);
        let npcs = if publisher.covers_npcs { roster.npc_references.highest as usize } else { 0 };
        if !publisher.is_current || !self.globals.poses.has_room_for(roster.player_references.highest as usize, npcs) {
            self.plan_publishing();
        }
        if self.caches.publisher.covers_npcs {
            self.publish_changes();
            self.publish_doors();
            self.enter_claims();
            self.publish_npcs();
        }
        self.publish_players();
    }

    /// The row that holds a player's facts has its pose too, for its kernel and for finds.
    fn follow_players(&mut self) {
        for index in 0..self.globals.state.roster.players.len() {
            let player = self.globals.state.roster.players[index];
            let Some(location) = self.globals.directory.location(player.entity.reference as u32) else { continue };
            let (state, lane) = self.populations[location.ty].row_mut(location.row);
            state.set_point(body::POS, lane, player.pos);
            let numbers = [player.vel[0], player.vel[2], player.heading[0], player.heading[1]];
            for (column, number) in
                [body::VEL_X, body::VEL_Z, body::HEADING_X, body::HEADING_Z].into_iter().zip(numbers)
            {
                state.set_number(column, lane, number);
            }
            self.note_change(location.ty, player.entity);
        }
    }

    /// Works out who reads what, lays the table out for that, and copies everyone.
    fn plan_publishing(&mut self) {
        let Globals { types, state, poses, directory, level, simd, .. } = &mut self.globals;
        let (publisher, ledger) = (&mut self.caches.publisher, &mut self.caches.ledger);
        let mut planes = Vec::new();
        let mut plane = |spec: PlaneSpec| {
            planes.iter().position(|known| *known == spec).unwrap_or_else(|| {
                planes.push(spec);
                planes.len() - 1
            })
        };
        ledger.names.clear();
        for entry in types.iter_mut() {
            let (model, program) = (entry.archetype.model(), entry.archetype.program());
            let of_uniform =
                |uniform: &Uniform| if let Uniform::Plane(it) = *uniform { plane(PlaneSpec::of(it, model)) } else { 0 };
            entry.uniforms.planes = program.uniforms.iter().map(of_uniform).collect();
            for name in &model.claims {
                let [count, claimed_by, latest] = [0, 1, 2].map(|part| plane(PlaneSpec::Ledger(name.clone(), part)));
                if ledger.names.iter().all(|known| known.latest != latest) {
                    ledger.names.push(ClaimPlanes { name: name.as_str().into(), latest, count, claimed_by });
                }
            }
        }

        let models = || types.iter().map(|entry| entry.archetype.model());
        let mut sought: Vec<&String> =
            models().flat_map(|it| it.finds().map(|(_, find)| &it.traits[find.sought].name)).collect();
        sought.sort_unstable();
        sought.dedup();
        let bearers = |name: &str| {
            models().enumerate().filter(|(_, it)| it.own_trait(name).is_some()).map(|(ty, _)| ty).collect()
        };
        let bearers: Vec<(String, Vec<usize>)> = sought.iter().map(|&name| (name.clone(), bearers(name))).collect();
        // Through the entities in traits' facts, a reader can come to anyone.
        let reaches_all = planes.iter().any(PlaneSpec::holds_entities);
        let plans = types.iter().enumerate().map(|(ty, entry)| {
            TypePlan::new(
                &entry.archetype,
                &planes,
                reaches_all || bearers.iter().any(|(_, types)| types.contains(&ty)),
            )
        });
        publisher.types = plans.collect();
        publisher.covers_npcs = !planes.is_empty() || types.iter().any(looks_up_npcs);
        publisher.bare =
            planes.iter().enumerate().filter_map(|(index, plane)| Some((index, plane.source(None)?))).collect();

        let npcs = if publisher.covers_npcs { state.roster.npc_references.highest as usize } else { 0 };
        poses.lay_out(
            state.roster.player_references.highest as usize,
            npcs,
            planes.iter().map(PlaneSpec::default_word),
        );
        if let Some(level) = level.as_ref().filter(|_| publisher.covers_npcs) {
            state.roster.doors.iter().for_each(|&door| publish_door(door, level, &planes, poses));
        }
        self.caches.sites.reset(bearers, types.len(), &state.roster.doors, poses);
        let all = types.iter().zip(&publisher.types).zip(&self.populations).filter(|_| publisher.covers_npcs);
        for ((entry, plan), population) in all {
            Surroundings { entry, directory, level: level.as_ref(), simd: *simd }.copy_all(
                population,
                &plan.sources,
                poses,
            );
        }
        publisher.changed.clear();
        (publisher.planes, publisher.is_current, publisher.has_new_light) = (planes, true, false);
    }

    fn publish_changes(&mut self) {
        let Globals { types, state, poses, directory, level, simd, .. } = &mut self.globals;
        let (publisher, level) = (&mut self.caches.publisher, level.as_ref());
        for (ty, reference) in publisher.changed.drain(..) {
            let row = directory.location(reference).filter(|at| at.ty == ty).map(|at| self.populations[ty].row(at.row));
            if let Some(row) = row {
                Surroundings { entry: &types[ty], directory, level, simd: *simd }.copy(
                    row,
                    &publisher.types[ty].sources,
                    poses,
                );
            }
            if types[ty].archetype.model().is_thing {
                self.caches.sites.note(ty, reference, row.map(|(state, lane)| state.word(body::ID, lane)), poses);
            }
        }
        for (plane, _) in
            publisher.planes.iter().enumerate().filter(|(_, it)| state.roster.any_retiring() && it.holds_entities())
        {
            poses.plane_mut(plane).iter_mut().for_each(|word| *word = directory.if_present(*word));
        }
    }

    fn publish_doors(&mut self) {
        let Globals { state, poses, level: Some(level), .. } = &mut self.globals else { return };
        let publisher = &self.caches.publisher;
        let is_relit = publisher.has_new_light && publisher.planes.contains(&PlaneSpec::Light);
        let relit = state.roster.doors.iter().copied().take_while(|_| is_relit);
        let switched = state.navigation.switched_doors.iter().filter_map(|&door| state.roster.door(door));
        relit.chain(switched).for_each(|door| publish_door(door, level, &publisher.planes, poses));
    }

    fn enter_claims(&mut self) {
        let (Globals { types, state, poses, directory, .. }, ledger) = (&mut self.globals, &mut self.caches.ledger);
        for (entry, population) in types.iter().zip(&self.populations) {
            entry.archetype.queries.enter_claims(population, directory, ledger, poses);
        }
        ledger.close(&mut state.given_up, state.tick, directory, poses);
    }

    fn publish_npcs(&mut self) {
        let knows_who_is_held = self.list_held();
        let Globals { types, poses, directory, level, simd, .. } = &mut self.globals;
        let (publisher, level) = (&mut self.caches.publisher, level.as_ref());
        let is_relit = std::mem::take(&mut publisher.has_new_light) && publisher.planes.contains(&PlaneSpec::Light);
        for (ty, (entry, plan)) in types.iter().zip(&publisher.types).enumerate() {
            let copies_all = match plan.upkeep {
                Upkeep::OnChange => is_relit,
                Upkeep::WhenHeld => !knows_who_is_held,
                Upkeep::Always => true,
            };
            if copies_all {
                Surroundings { entry, directory, level, simd: *simd }.copy_all(
                    &self.populations[ty],
                    &plan.sources[..plan.varying],
                    poses,
                );
            }
            if !entry.archetype.model().is_thing {
                self.caches.sites.forget(ty);
            }
        }
        for at in publisher.held.iter().filter_map(|&reference| directory.location(reference)) {
            let (entry, plan) = (&types[at.ty], &publisher.types[at.ty]);
            if plan.upkeep == Upkeep::WhenHeld {
                Surroundings { entry, directory, level, simd: *simd }.copy(
                    self.populations[at.ty].row(at.row),
                    &plan.sources[..plan.varying],
                    poses,
                );
            }
        }
    }

    /// Lists every reference that a kernel could look up on this tick, unless there are too many for that to pay.
    fn list_held(&mut self) -> bool {
        let (globals, publisher) = (&self.globals, &mut self.caches.publisher);
        let optional =
            publisher.types.iter().zip(&self.populations).filter(|(plan, _)| plan.upkeep == Upkeep::WhenHeld);
        let most = optional.map(|(_, population)| population.live).sum::<usize>() / LOOK_UP_COST;
        let readers = globals.types.iter().zip(&self.populations).filter(|(entry, _)| looks_up_npcs(entry));
        let in_columns = readers.flat_map(|(entry, population)| {
            let columns = entry.archetype.entity_columns.iter().chain(&[body::REFERENCE]);
            let batches = population.batches.iter().enumerate();
            columns.flat_map(move |&column| {
                batches.clone().flat_map(move |(index, it)| &it.state.words(column)[..population.lanes(index)])
            })
        });
        let handed =
            globals.incoming.references().chain(globals.state.mail.references()).chain(self.caches.ledger.holders());
        publisher.held.clear();
        publisher.held.extend(in_columns.copied().chain(handed).chain(globals.senses.npc_references()).take(most + 1));
        let is_whole = publisher.held.len() <= most;
        publisher.held.truncate(if is_whole { most } else { 0 });
        is_whole
    }

    fn publish_players(&mut self) {
        let Globals { state, poses, directory, level, .. } = &mut self.globals;
        for player in &state.roster.players {
            let (reference, level) = (player.entity.reference as u32, level.as_ref());
            let floor = level.and_then(|level| level.floor_at(player.pos)).unwrap_or(player.pos[1]);
            poses.set_pose(reference, Pose { pos: player.pos, floor, vel: player.vel, allegiance: PLAYER_ALLEGIANCE });
            for &(plane, source) in
                self.caches.publisher.bare.iter().filter(|_| directory.location(reference).is_none())
            {
                let word = match source {
                    Source::Constant(word) => word,
                    Source::Column(column) | Source::Entity(column) => {
                        player.heading[usize::from(column == body::HEADING_Z)].to_bits()
                    }
                    Source::Light => level.map_or(1.0, |level| level.light_at(player.pos)).to_bits(),
                };
                poses.set_word(plane, reference, word);
            }
        }
    }
}

fn looks_up_npcs(entry: &TypeEntry) -> bool {
    entry.archetype.program().reads_any_entity || entry.archetype.model().senses.targets != Targets::Players
}

fn publish_door(entity: Entity, level: &Level, planes: &[PlaneSpec], poses: &mut Poses) {
    let Some(door) = entity.door().and_then(|id| level.door(id)) else { return };
    let (reference, pos) = (entity.reference as u32, door.position());
    poses.set_pose(reference, Pose { pos, floor: pos[1], ..Pose::default() });
    for (index, plane) in planes.iter().enumerate() {
        let word = match plane {
            PlaneSpec::Has(name) => mask(name == DOOR_TRAIT),
            PlaneSpec::Fact { owner, name, kind: FactKind::Bool(_), .. }
                if owner == DOOR_TRAIT && name == DOOR_OPEN =>
            {
                mask(door.open)
            }
            PlaneSpec::Light => level.light_at(pos).to_bits(),
            _ => continue,
        };
        poses.set_word(index, reference, word);
    }
}

impl PlaneSpec {
    fn of(plane: Plane, model: &Behavior) -> Self {
        match plane {
            Plane::Has(id) => Self::Has(model.traits[id].name.clone()),
            Plane::Fact(id, fact, axis) => {
                let (name, kind) = model.traits[id].fields[fact].clone();
                Self::Fact { owner: model.traits[id].name.clone(), name, axis, kind }
            }
            Plane::Heading(axis) => Self::Heading(axis),
            Plane::Light => Self::Light,
            Plane::Claims(name) => Self::Ledger(model.claims[name].clone(), 0),
            Plane::ClaimedBy(name) => Self::Ledger(model.claims[name].clone(), 1),
        }
    }

    fn holds_entities(&self) -> bool {
        matches!(self, Self::Fact { kind: FactKind::Entity, .. })
    }

    /// What none has.
    fn default_word(&self) -> u32 {
        match self {
            Self::Fact { axis, kind, .. } => kind.default_word(usize::from(*axis)),
            Self::Heading(axis) => f32::from(*axis).to_bits(),
            _ => 0,
        }
    }

    /// Where the entities of a type get their word from, or with none, players without facts. The ledger fills its own.
    fn source(&self, archetype: Option<&Archetype>) -> Option<Source> {
        let bearer = |name: &str| archetype.filter(|archetype| archetype.model().own_trait(name).is_some());
        Some(match self {
            Self::Has(name) => Source::Constant(mask(bearer(name).is_some())),
            Self::Fact { owner, name, axis, .. } => {
                let column = bearer(owner)
                    .and_then(|it| it.program().facts[it.model().facts.iter().position(|fact| fact.name == *name)?]);
                match column {
                    Some(column) if self.holds_entities() => Source::Entity(column),
                    Some(column) => Source::Column(column + Column::from(*axis)),
                    None => Source::Constant(self.default_word()),
                }
            }
            Self::Heading(axis) => Source::Column(body::HEADING_X + Column::from(*axis)),
            Self::Light => Source::Light,
            Self::Ledger(..) => return None,
        })
    }
}

impl TypePlan {
    fn new(archetype: &Archetype, planes: &[PlaneSpec], is_reached: bool) -> Self {
        let sources =
            planes.iter().enumerate().filter_map(|(index, plane)| Some((index, plane.source(Some(archetype))?)));
        let mut sources: Vec<_> = sources.collect();
        sources.sort_by_key(|(_, source)| matches!(source, Source::Constant(_)));
        let model = archetype.model();
        let drifts = model.facts.iter().enumerate().any(|(id, fact)| fact.kind.has_rate() && model.is_public(id));
        let upkeep = match model.is_thing {
            true if !drifts => Upkeep::OnChange,
            false if !is_reached => Upkeep::WhenHeld,
            _ => Upkeep::Always,
        };
        Self { varying: sources.partition_point(|(_, source)| !matches!(source, Source::Constant(_))), sources, upkeep }
    }
}

impl Surroundings<'_> {
    fn copy_all(self, population: &Population, sources: &[(usize, Source)], poses: &mut Poses) {
        let mut rows = [Row::default(); WIDEST];
        dispatch!(self.simd, simd => for (index, batch) in population.batches.iter().enumerate() {
            let state = &*batch.state;
            for v in vectors(simd, population.lanes(index)) {
                self.poses(v, state, &mut rows);
                for lane in v.lanes(v.any_of(state, body::FLAGS, flags::LIVE)) {
                    poses.set_pose(state.word(body::REFERENCE, lane), bytemuck::cast(rows[lane - v.first_lane]));
                    if !sources.is_empty() {
                        self.copy_planes((state, lane), sources, poses);
                    }
                }
            }
        });
    }

    /// The words of each lane's [`Pose`].
    #[inline(always)]
    fn poses<S: Simd>(self, v: Vector<S>, state: &[Cells], rows: &mut [Row]) {
        let (factions, none) = (&self.entry.factions, v.splat_word(0));
        let (faction, mut allegiance) = (factions.column.map_or(none, |column| v.words(state, column)), none);
        for (index, &its) in (0..).zip(&factions.allegiances) {
            allegiance = faction.simd_eq(index).select(v.splat_word(its), allegiance);
        }
        let (x, y, z) = (v.words(state, body::POS), v.words(state, body::POS + 1), v.words(state, body::POS + 2));
        let floor = if self.flies() { v.splat_word(f32::NAN.to_bits()) } else { y };
        to_rows::<S>(
            [x, y, z, floor, v.words(state, body::VEL_X), none, v.words(state, body::VEL_Z), allegiance],
            rows,
        );
    }

    fn flies(self) -> bool {
        self.entry.archetype.model().movement.fly > 0.0
    }

    fn copy(self, (state, lane): (&[Cells], usize), sources: &[(usize, Source)], poses: &mut Poses) {
        let (reference, pos) = (state.word(body::REFERENCE, lane), state.point(body::POS, lane));
        let vel = [state.number(body::VEL_X, lane), 0.0, state.number(body::VEL_Z, lane)];
        let floor = if self.flies() { f32::NAN } else { pos[1] };
        poses.set_pose(reference, Pose { pos, floor, vel, allegiance: self.entry.factions.allegiance(state, lane) });
        self.copy_planes((state, lane), sources, poses);
    }

    #[inline]
    fn copy_planes(self, (state, lane): (&[Cells], usize), sources: &[(usize, Source)], poses: &mut Poses) {
        let (reference, pos) = (state.word(body::REFERENCE, lane), state.point(body::POS, lane));
        for &(plane, source) in sources {
            let word = match source {
                Source::Constant(word) => word,
                Source::Column(column) => state.word(column, lane),
                Source::Entity(column) => self.directory.if_present(state.word(column, lane)),
                Source::Light => self.level.map_or(1.0, |level| level.light_at(pos)).to_bits(),
            };
            poses.set_word(plane, reference, word);
        }
    }
}
