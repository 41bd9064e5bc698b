//! Looking at NPCs, one at a time or a batch at a time.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Slot;
use npcc_core::program::body;

use super::bodies::Pose;
use super::fields::{self, Field, Storage};
use super::{Common, NpcType, World};
use crate::blueprint::Blueprint;
use crate::columns::Lanes;
use crate::entities::{Entity, Place};
use crate::error::{Error, Result};
use crate::log::LogEntry;
use crate::population::flags;
use crate::state::sparse_get;
use crate::value::Value;

/// The entity in a live lane.
pub(crate) fn entity_in(state: &[Cells], lane: usize) -> Entity {
    Entity { id: state.word(body::ID, lane), reference: state.word(body::REFERENCE, lane) as i32 }
}

impl World {
    /// One NPC.
    pub fn npc(&self, npc: Entity) -> Result<Npc<'_>> {
        Ok(self.npc_at(self.common.directory.place(npc)?))
    }

    pub(crate) fn npc_at(&self, place: Place) -> Npc<'_> {
        let (state, lane) = self.populations[place.ty].row(place.row);
        Npc { common: &self.common, ty: place.ty, state, lane }
    }

    /// Every NPC: by type, and then in spawn order.
    pub fn npcs(&self) -> impl Iterator<Item = Npc<'_>> {
        let populations = self.populations.iter().enumerate();
        populations.flat_map(move |(ty, population)| {
            population.rows_with(flags::LIVE).map(move |row| self.npc_at(Place { ty, row }))
        })
    }

    /// Every player, in spawn order.
    pub fn players(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.common.state.roster.players.iter().map(|player| player.entity)
    }

    /// A type's NPCs as columns, for reading in bulk without copying.
    pub fn batches(&self, ty: NpcType) -> Result<impl ExactSizeIterator<Item = NpcBatch<'_>>> {
        self.entry(ty)?;
        let population = &self.populations[ty.index()];
        Ok((0..population.batches.len()).map(move |index| NpcBatch {
            common: &self.common,
            ty: ty.index(),
            state: &population.batches[index].state,
            lanes: population.lanes(index),
        }))
    }
}

/// One NPC, as the last tick left it.
#[derive(Clone, Copy)]
pub struct Npc<'w> {
    common: &'w Common,
    ty: usize,
    state: &'w [Cells],
    lane: usize,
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
    pub fn behavior(&self) -> &'w crate::Behavior {
        &self.blueprint().behavior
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
        fields::read(self.common, self.ty, self.state, self.lane, field)
    }

    /// The current rule of a slot. With no rule, that is `"otherwise"` in the move slot and none in
    /// the others. It is none in all of them before the NPC has thought.
    pub fn rule(&self, slot: Slot) -> Option<&'w str> {
        let column = self.blueprint().program().decisions[slot as usize]?;
        self.blueprint().rule_name(slot, self.state.word(column, self.lane))
    }

    /// The move slot's rule, and then the labels of its task down to the running leaf.
    pub fn path(&self) -> Vec<&'w str> {
        let blueprint = self.blueprint();
        let labels =
            blueprint.program().path.map_or(&[][..], |column| blueprint.labels(self.state.word(column, self.lane)));
        self.rule(Slot::Move).into_iter().chain(labels.iter().map(String::as_str)).collect()
    }

    /// The animator state that it should be in, if it has picked one.
    pub fn anim(&self) -> Option<&'w str> {
        match sparse_get(&self.common.state.anim_overrides, self.entity()) {
            Some(state) => Some(state),
            None => self.blueprint().animation.as_ref()?.current(self.state, self.lane),
        }
    }

    /// Its last 16 changes of rule or task path, oldest first.
    pub fn log(&self) -> Vec<LogEntry<'w>> {
        let blueprint = self.blueprint();
        blueprint.log.entries(blueprint, self.state, self.lane, self.common.state.tick)
    }

    fn blueprint(&self) -> &'w Blueprint {
        &self.common.types[self.ty].blueprint
    }
}

/// Up to 256 NPCs of one type, in spawn order. Each slice has one element for each lane, and a lane
/// whose NPC was removed holds leftovers until the gap is closed: see [`NpcBatch::entity`].
#[derive(Clone, Copy)]
pub struct NpcBatch<'w> {
    common: &'w Common,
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
        fields::storage(&self.common.types[self.ty], self.ty, field)
    }

    fn columns<const N: usize>(&self, first: Column) -> [&'w [f32]; N] {
        std::array::from_fn(|offset| &self.state.numbers(first + offset as Column)[..self.lanes])
    }
}

fn not_stored_as(what: &str) -> Error {
    Error::WrongType(format!("the field is not {what} that each NPC has of its own"))
}
