//! Copies what may be read of each entity to the table of poses, since a worker cannot read another's batch.
//!
//! Only what some type reads is copied. A thing is copied when it changes. NPCs are copied on every tick, unless so few
//! can be referred to that it is quicker to look those up.

mod copying;
mod planes;

use std::collections::BTreeSet;

use npcc_core::model::Targets;
use npcc_core::program::body;

use super::simulation::{Globals, Simulation, TypeEntry};
use crate::storage::columns::Lanes;
use crate::storage::factions::PLAYER_ALLEGIANCE;
use crate::storage::poses::Pose;
use crate::values::Entity;
use copying::{Copier, copy_door};
use planes::{PlaneSpec, Source, TypePlan, Upkeep};

/// Looking an NPC up costs about as much as copying this many in a row.
const LOOK_UP_COST: usize = 8;

/// What the table holds and what in it is out of date. None of it changes a result.
#[derive(Default)]
pub(super) struct Publisher {
    /// False once the types or the state have been replaced, after which everything is copied again.
    pub is_current: bool,
    /// Whether an edit to the level may have changed the light since the last tick.
    pub has_new_light: bool,
    /// Whether any kernel can look up an entity that is not a player.
    covers_npcs: bool,
    planes: Vec<PlaneSpec>,
    types: Vec<TypePlan>,
    /// What a player without facts has in each plane.
    bare: Vec<(usize, Source)>,
    /// The types and references of the entities that have come or gone, and of the things that have changed.
    changed: Vec<(usize, u32)>,
    /// Every reference that a kernel could look up on this tick, or nothing if there are many.
    held: Vec<u32>,
}

impl Simulation {
    /// Call when an entity joins or leaves a type.
    pub fn note_change(&mut self, ty: usize, entity: Entity) {
        self.globals.types[ty].is_touched = true;
        let publisher = &mut self.caches.publisher;
        if publisher.is_current && publisher.covers_npcs {
            publisher.changed.push((ty, entity.reference as u32));
            // The list must not grow without end between ticks, and copying everyone is cheaper by now.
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
        let publisher = &mut self.caches.publisher;
        let (planes, bearers) = (planes::assign(types, &mut self.caches.ledger), bearers_of_sought_traits(types));
        // Through the entities in traits' facts, a reader can come to anyone.
        let reaches_all = planes.iter().any(PlaneSpec::holds_entities);
        let plans = types.iter().enumerate().map(|(ty, entry)| {
            let is_sought = bearers.iter().any(|(_, types)| types.contains(&ty));
            TypePlan::new(&entry.archetype, &planes, reaches_all || is_sought)
        });
        publisher.types = plans.collect();
        publisher.covers_npcs = !planes.is_empty() || types.iter().any(looks_up_npcs);
        publisher.bare = planes::sources(&planes, None);

        let npcs = if publisher.covers_npcs { state.roster.npc_references.highest as usize } else { 0 };
        let players = state.roster.player_references.highest as usize;
        poses.lay_out(players, npcs, planes.iter().map(PlaneSpec::default_word));
        if let Some(level) = level.as_ref().filter(|_| publisher.covers_npcs) {
            state.roster.doors.iter().for_each(|&door| copy_door(door, level, &planes, poses));
        }
        self.caches.sites.reset(bearers, types.len(), &state.roster.doors, poses);
        let all = types.iter().zip(&publisher.types).zip(&self.populations).filter(|_| publisher.covers_npcs);
        for ((entry, plan), population) in all {
            let copier = Copier { entry, directory, level: level.as_ref(), simd: *simd };
            copier.copy_all(population, &plan.sources, poses);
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
                let copier = Copier { entry: &types[ty], directory, level, simd: *simd };
                copier.copy(row, &publisher.types[ty].sources, poses);
            }
            if types[ty].archetype.model().is_thing {
                self.caches.sites.note(ty, reference, row.map(|(state, lane)| state.word(body::ID, lane)), poses);
            }
        }
        if state.roster.any_retiring() {
            for (plane, _) in publisher.planes.iter().enumerate().filter(|(_, it)| it.holds_entities()) {
                poses.plane_mut(plane).iter_mut().for_each(|word| *word = directory.if_present(*word));
            }
        }
    }

    fn publish_doors(&mut self) {
        let Globals { state, poses, level: Some(level), .. } = &mut self.globals else { return };
        let publisher = &self.caches.publisher;
        let is_relit = publisher.has_new_light && publisher.planes.contains(&PlaneSpec::Light);
        let relit = state.roster.doors.iter().copied().take_while(|_| is_relit);
        let switched = state.navigation.switched_doors.iter().filter_map(|&door| state.roster.door(door));
        relit.chain(switched).for_each(|door| copy_door(door, level, &publisher.planes, poses));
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
                let copier = Copier { entry, directory, level, simd: *simd };
                copier.copy_all(&self.populations[ty], plan.varying_sources(), poses);
            }
            if !entry.archetype.model().is_thing {
                self.caches.sites.forget(ty);
            }
        }
        for at in publisher.held.iter().filter_map(|&reference| directory.location(reference)) {
            let (entry, plan) = (&types[at.ty], &publisher.types[at.ty]);
            if plan.upkeep == Upkeep::WhenHeld {
                let copier = Copier { entry, directory, level, simd: *simd };
                copier.copy(self.populations[at.ty].row(at.row), plan.varying_sources(), poses);
            }
        }
    }

    /// Lists every reference that a kernel could look up on this tick. Returns false if there are too many.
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
            // The planes of a player with facts are copied from its row.
            if directory.location(reference).is_some() {
                continue;
            }
            for &(plane, source) in &self.caches.publisher.bare {
                let word = match source {
                    Source::Constant(word) => word,
                    // Without facts, the only columns are those of the heading.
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

/// For each trait that any find seeks, the types that have it.
fn bearers_of_sought_traits(types: &[TypeEntry]) -> Vec<(String, Vec<usize>)> {
    let models = || types.iter().map(|entry| entry.archetype.model());
    let sought: BTreeSet<&String> =
        models().flat_map(|model| model.finds().map(|(_, find)| &model.traits[find.sought].name)).collect();
    let bearers =
        |name: &str| models().enumerate().filter(|(_, it)| it.own_trait(name).is_some()).map(|(ty, _)| ty).collect();
    sought.into_iter().map(|name| (name.clone(), bearers(name))).collect()
}
