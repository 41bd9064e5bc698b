//! Host actions: each start gets a token, and ends exactly once, by the host's answer or by a cancellation.
//!
//! A token is the NPC's reference and a serial number. The serial of an open action is kept in a
//! column beside its leaf, so there is no table of open actions to keep in step.

use std::sync::Arc;

use npcc_core::lane::{Cells, Column};
use npcc_core::program::{HostLeaf, Kind};
use serde::{Deserialize, Serialize};

use crate::blueprint::{Blueprint, Draft};
use crate::columns::Lanes;
use crate::entities::{Entity, Place};
use crate::error::{Error, Result};
use crate::event::{Event, Token};
use crate::reuse::clone_in_place;
use crate::society::moments::Happening;
use crate::value::Value;
use crate::world::World;
use crate::world::views::entity_in;

const REFERENCE_BITS: u32 = 24;
/// With the reference, this fills the 53 bits that a double holds exactly.
const MAX_SERIAL: u32 = (1 << 29) - 1;

/// A host action that has started and not ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OpenAction {
    /// The NPC that waits for it.
    pub npc: Entity,
    /// Its name in `hostActions`.
    pub name: Arc<str>,
    /// What to answer with.
    pub token: Token,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct HostActionState {
    last_serial: u32,
    /// For the next tick's events.
    pub cancelled: Vec<OpenAction>,
}
clone_in_place!(HostActionState { last_serial, cancelled });

/// By leaf, the column of its open action's serial, which is 0 when there is none.
pub(crate) struct HostLeaves(Vec<Column>);

impl HostLeaves {
    pub fn new(draft: &mut Draft<'_>) -> Self {
        let serial = |leaf: &HostLeaf| {
            let column = draft.state.add(format!("{} serial", draft.state[leaf.status].name), Kind::Word, 0);
            draft.state.columns[column as usize].depends_on = Some(leaf.status);
            column
        };
        Self(draft.program.host_leaves.iter().map(serial).collect())
    }
}

fn open_action(blueprint: &Blueprint, state: &[Cells], lane: usize, leaf: usize) -> Option<OpenAction> {
    let (npc, serial) = (entity_in(state, lane), state.word(blueprint.host_leaves.0[leaf], lane));
    (serial != 0).then(|| OpenAction {
        npc,
        name: blueprint.names.host_actions[blueprint.program().host_leaves[leaf].action].0.clone(),
        token: Token(u64::from(serial) << REFERENCE_BITS | npc.reference as u64),
    })
}

/// An NPC's open actions, each with its leaf.
fn open_at(world: &World, place: Place) -> impl Iterator<Item = (usize, OpenAction)> + '_ {
    let blueprint = &world.common.types[place.ty].blueprint;
    let (state, lane) = world.populations[place.ty].row(place.row);
    (0..blueprint.host_leaves.0.len()).filter_map(move |leaf| Some((leaf, open_action(blueprint, state, lane, leaf)?)))
}

impl World {
    /// Every host action that waits for an answer, in the order of NPCs.
    pub fn open_actions(&self) -> Vec<OpenAction> {
        let types = self
            .populations
            .iter()
            .enumerate()
            .filter(|(ty, _)| !self.common.types[*ty].blueprint.host_leaves.0.is_empty());
        let places = types.flat_map(|(ty, population)| {
            population.rows_with(crate::population::flags::LIVE).map(move |row| Place { ty, row })
        });
        places.flat_map(|place| open_at(self, place)).map(|(_, action)| action).collect()
    }
}

pub(crate) fn start(world: &mut World, place: Place, leaf: usize, args: Vec<(Arc<str>, Value)>) {
    cancel(world, place, leaf);
    let (blueprint, serial) =
        (&world.common.types[place.ty].blueprint, &mut world.common.state.host_actions.last_serial);
    *serial = *serial % MAX_SERIAL + 1;
    let (state, lane) = world.populations[place.ty].row_mut(place.row);
    state.set_word(blueprint.host_leaves.0[leaf], lane, *serial);
    let started = open_action(blueprint, state, lane, leaf);
    world.events.extend(started.map(|OpenAction { npc, name, token }| Event::ActionStart {
        by: npc,
        name,
        token,
        args,
    }));
}

pub(crate) fn cancel(world: &mut World, place: Place, leaf: usize) {
    let blueprint = &world.common.types[place.ty].blueprint;
    let (state, lane) = world.populations[place.ty].row_mut(place.row);
    let Some(action) = open_action(blueprint, state, lane, leaf) else { return };
    state.set_word(blueprint.host_leaves.0[leaf], lane, 0);
    // One that starts and is aborted in the same think emits neither. Its start is among this NPC's
    // events, which are the latest.
    let mut own = world.events.iter().rev().take_while(|event| event.by() == Some(action.npc));
    match own.position(|event| matches!(event, Event::ActionStart { token, .. } if *token == action.token)) {
        Some(back) => drop(world.events.remove(world.events.len() - 1 - back)),
        None => world.common.state.host_actions.cancelled.push(action),
    }
}

/// Cancels an NPC's open actions from outside its kernel. Leaves that are still running start anew.
pub(crate) fn cancel_all(world: &mut World, place: Place) {
    loop {
        let Some((leaf, action)) = open_at(world, place).next() else { return };
        close(world, place, leaf, HostLeaf::IDLE);
        world.common.state.host_actions.cancelled.push(action);
    }
}

/// Cancellations go first, so that a host frees what they held before it sees any start.
pub(crate) fn deliver_cancellations(world: &mut World) {
    let cancelled = world.common.state.host_actions.cancelled.drain(..);
    let count = cancelled.len();
    world.events.extend(cancelled.map(|OpenAction { npc, name, token }| Event::ActionCancel { by: npc, name, token }));
    world.events.rotate_right(count);
}

pub(crate) fn finish(world: &mut World, token: Token, ok: bool) -> Result<()> {
    let late = || Error::Unknown(format!("no open host action has the token {}", token.0));
    let npc = world.common.directory.entity(token.0 as u32 & ((1 << REFERENCE_BITS) - 1)).ok_or_else(late)?;
    answer(world, npc, ok, |action| action.token == token)?.then_some(()).ok_or_else(late)
}

pub(crate) fn finish_named(world: &mut World, npc: Entity, name: &str, ok: bool) -> Result<()> {
    let late = || Error::Unknown(format!("the NPC has no open host action {name}"));
    answer(world, npc, ok, |action| &*action.name == name)?.then_some(()).ok_or_else(late)
}

fn answer(world: &mut World, npc: Entity, ok: bool, matches: impl Fn(&OpenAction) -> bool) -> Result<bool> {
    let place = world.common.directory.place(npc)?;
    let Some((leaf, _)) = open_at(world, place).find(|(_, action)| matches(action)) else { return Ok(false) };
    close(world, place, leaf, if ok { HostLeaf::SUCCEEDED } else { HostLeaf::FAILED });
    world.common.moments.push(place, Happening::Woken);
    Ok(true)
}

fn close(world: &mut World, place: Place, leaf: usize, status: u32) {
    let blueprint = &world.common.types[place.ty].blueprint;
    let (state, lane) = world.populations[place.ty].row_mut(place.row);
    state.set_word(blueprint.host_leaves.0[leaf], lane, 0);
    state.set_word(blueprint.program().host_leaves[leaf].status, lane, status);
}
