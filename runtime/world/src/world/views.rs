//! Looking at NPCs, one at a time or a batch at a time.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Slot;
use npcc_core::program::body;

use super::World;
use super::bodies::Pose;
use super::fields::{self, Field, Storage};
use crate::code::Behavior;
use crate::host::log::LogEntry;
use crate::queries::Claim;
use crate::senses::ViewCone;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Location, entity_in, sparse_get};
use crate::storage::population::flags;
use crate::tick::archetype::Archetype;
use crate::tick::simulation::Globals;
use crate::values::{Entity, Error, NpcType, Result, Value};

impl World {
    /// The type of an NPC, a thing or a player. A door and a player without facts have none.
    pub fn type_of(&self, entity: Entity) -> Result<Option<NpcType>> {
        match self.simulation.globals.directory.locate_facts(entity) {
            Err(Error::StaleEntity) => Err(Error::StaleEntity),
            location => Ok(location.ok().map(|location| NpcType(location.ty as u32))),
        }
    }

    /// One NPC or thing.
    pub fn npc(&self, npc: Entity) -> Result<Npc<'_>> {
        Ok(self.npc_at(self.simulation.globals.directory.locate(npc)?))
    }

    fn npc_at(&self, location: Location) -> Npc<'_> {
        let (state, lane) = self.simulation.populations[location.ty].row(location.row);
        Npc { globals: &self.simulation.globals, ty: location.ty, state, lane }
    }

    /// Every NPC and thing: by type, and then in spawn order.
    pub fn npcs(&self) -> impl Iterator<Item = Npc<'_>> {
        (0..self.simulation.populations.len()).flat_map(|ty| self.npcs_of(ty))
    }

    pub(super) fn npcs_of(&self, ty: usize) -> impl Iterator<Item = Npc<'_>> {
        let rows = self.simulation.populations[ty].rows_with(flags::LIVE);
        rows.map(move |row| self.npc_at(Location { ty, row })).filter(|npc| !npc.entity().is_player())
    }

    /// Every player, in spawn order.
    pub fn players(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.simulation.globals.state.roster.players.iter().map(|player| player.entity)
    }

    /// A type's NPCs as columns, for reading in bulk without copying. A type of thing also has a lane for each player
    /// that was spawned as one.
    pub fn batches(&self, ty: NpcType) -> Result<impl ExactSizeIterator<Item = NpcBatch<'_>>> {
        self.simulation.entry(ty)?;
        let population = &self.simulation.populations[ty.index()];
        Ok((0..population.batches.len()).map(move |index| NpcBatch {
            globals: &self.simulation.globals,
            ty: ty.index(),
            state: &population.batches[index].state,
            lanes: population.lanes(index),
        }))
    }
}

/// One NPC or thing, as the last tick left it.
#[derive(Clone, Copy)]
pub struct Npc<'w> {
    pub(super) globals: &'w Globals,
    ty: usize,
    pub(super) state: &'w [Cells],
    pub(super) lane: usize,
}

impl<'w> Npc<'w> {
    /// Its handle.
    pub fn entity(&self) -> Entity {
        entity_in(self.state, self.lane)
    }

    /// Its type.
    pub fn npc_type(&self) -> NpcType {
        NpcType(self.ty as u32)
    }

    /// The behaviour that it runs.
    pub fn behavior(&self) -> &'w Behavior {
        &self.archetype().behavior
    }

    /// Where it is and how it moves.
    pub fn pose(&self) -> Pose {
        Pose::in_lane(self.state, self.lane)
    }

    /// Whether it takes part in ticks.
    pub fn is_awake(&self) -> bool {
        self.state.word(body::FLAGS, self.lane) & flags::AWAKE != 0
    }

    /// Its value of a fact or prop.
    pub fn get(&self, field: Field) -> Result<Value> {
        fields::read(self.globals, self.ty, self.state, self.lane, field)
    }

    /// The answer that it has to a query, if any: a point, or for a find an entity.
    ///
    /// # Errors
    /// If its type has no query of that name.
    pub fn answer(&self, query: &str) -> Result<Option<Value>> {
        let mut names = self.archetype().model().queries.iter().map(|query| &*query.name);
        let known = names.clone();
        let query = names.position(|name| name == query).ok_or_else(|| Error::unknown("query", query, known))?;
        Ok(self.archetype().queries.answer(query, self.state, self.lane, &self.globals.directory))
    }

    /// The places that its finds hold.
    pub fn claims(&self) -> impl Iterator<Item = Claim> + use<'w> {
        self.archetype().queries.claims(self.state, self.lane, &self.globals.directory)
    }

    /// The current rule of a slot. With no rule, that is `"otherwise"` in the move slot and none in
    /// the others. It is none in all of them before the NPC has thought.
    pub fn rule(&self, slot: Slot) -> Option<&'w str> {
        let column = self.archetype().program().decisions[slot as usize]?;
        self.behavior().rule_name(slot, self.state.word(column, self.lane))
    }

    /// The move slot's rule, the labels of its task down to the running leaf, and the kind of any crossing that has
    /// begun.
    pub fn path(&self) -> Vec<&'w str> {
        let archetype = self.archetype();
        let labels = archetype
            .program()
            .path
            .map_or(&[][..], |column| archetype.compiled.labels(self.state.word(column, self.lane)));
        self.rule(Slot::Move)
            .into_iter()
            .chain(labels.iter().map(String::as_str))
            .chain(self.crossing().map(|it| it.kind))
            .collect()
    }

    /// The cones of its sight, for drawing. Settings that vary are as it last sensed with them, and 0 before then.
    pub fn cones(&self) -> Vec<ViewCone> {
        self.archetype().senses.cones(self.state, self.lane)
    }

    /// The metres within which it sees in any direction: its `closeRange`, read as [`Npc::cones`] are.
    pub fn close_range(&self) -> f32 {
        self.archetype().senses.close_range(self.state, self.lane)
    }

    /// The animator state that it should be in, if it has picked one.
    pub fn anim(&self) -> Option<&'w str> {
        match sparse_get(&self.globals.state.anim_overrides, self.entity()) {
            Some(state) => Some(state),
            None => self.archetype().animation.as_ref()?.current(self.state, self.lane),
        }
    }

    /// Its last 16 changes of rule or task path, oldest first.
    pub fn log(&self) -> Vec<LogEntry<'w>> {
        let archetype = self.archetype();
        archetype.log.entries(&archetype.behavior, &archetype.compiled, self.state, self.lane, self.globals.state.tick)
    }

    pub(super) fn archetype(&self) -> &'w Archetype {
        &self.globals.types[self.ty].archetype
    }
}

/// Up to 256 NPCs of one type, in spawn order. Each slice has one element for each lane, and a lane
/// whose NPC was removed holds leftovers until the gap is closed: see [`NpcBatch::entity`].
#[derive(Clone, Copy)]
pub struct NpcBatch<'w> {
    globals: &'w Globals,
    ty: usize,
    state: &'w [Cells],
    lanes: usize,
}

impl<'w> NpcBatch<'w> {
    /// The length of each slice.
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// The NPC in a lane, or none in a gap.
    pub fn entity(&self, lane: usize) -> Option<Entity> {
        (lane < self.lanes && self.state.word(body::FLAGS, lane) != 0).then(|| entity_in(self.state, lane))
    }

    /// The x, y and z of positions.
    pub fn positions(&self) -> [&'w [f32]; 3] {
        self.columns(body::POS)
    }

    /// The x and z of velocities.
    pub fn velocities(&self) -> [&'w [f32]; 2] {
        self.columns(body::VEL_X)
    }

    /// The x and z of the unit vectors that they face along.
    pub fn headings(&self) -> [&'w [f32]; 2] {
        self.columns(body::HEADING_X)
    }

    /// An own number or int fact, or a number prop.
    pub fn numbers(&self, field: Field) -> Result<&'w [f32]> {
        let Storage::Number(column) = self.storage(field)? else { return Err(not_stored_as("a number")) };
        Ok(self.columns::<1>(column)[0])
    }

    /// An own enum fact as the indexes of its values, or a bool fact as 0 for false and `u32::MAX` for true.
    pub fn words(&self, field: Field) -> Result<&'w [u32]> {
        let Storage::Word(column) = self.storage(field)? else { return Err(not_stored_as("a bool or an enum")) };
        Ok(&self.state.words(column)[..self.lanes])
    }

    /// The x, y and z of a point fact or a place prop.
    pub fn points(&self, field: Field) -> Result<[&'w [f32]; 3]> {
        let Storage::Point(column) = self.storage(field)? else { return Err(not_stored_as("a point")) };
        Ok(self.columns(column))
    }

    fn storage(&self, field: Field) -> Result<Storage> {
        fields::storage(&self.globals.types[self.ty], self.ty, field)
    }

    fn columns<const N: usize>(&self, first: Column) -> [&'w [f32]; N] {
        std::array::from_fn(|offset| &self.state.numbers(first + offset as Column)[..self.lanes])
    }
}

fn not_stored_as(what: &str) -> Error {
    Error::WrongType(format!("the field is not {what} that each NPC has of its own"))
}
