//! All that can affect a later tick and is not in a column.
//!
//! The hash, snapshots and checkpoints take this struct whole, so a new field is in all three. Nothing
//! here may hold a row, which compaction changes, or a bare reference; hold an `Entity`.
//!
//! Snapshots save the names of fields, here and in all that these hold. So never rename one, and give a
//! new one a `#[serde(default)]`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::customs::CustomQueue;
use crate::entities::{Entity, Roster};
use crate::host_actions::HostActionState;
use crate::message::Message;
use crate::navigation::NavigationState;
use crate::reuse::clone_in_place;
use crate::senses::Noise;
use crate::society::clock::Clock;
use crate::society::factions::Factions;
use crate::society::groups::Groups;
use crate::society::shared::SharedFacts;
use crate::society::signals::Signal;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub seed: u64,
    /// The number of the tick that runs next, or is running.
    pub tick: u64,
    pub roster: Roster,
    /// By type.
    pub types: Vec<TypeState>,
    pub inbox: Vec<Message>,
    /// Made on the last tick or sent since, in order, to be heard on this one.
    pub noises: Vec<Noise>,
    pub signals: Vec<Signal>,
    pub customs: CustomQueue,
    pub host_actions: HostActionState,
    pub factions: Factions,
    pub shared: SharedFacts,
    pub clock: Clock,
    pub awake_limit: Option<u32>,
    /// For the few NPCs that have one, in order of entity.
    pub visibility: Vec<(Entity, f32)>,
    pub anim_overrides: Vec<(Entity, Arc<str>)>,
    pub navigation: NavigationState,
}
clone_in_place!(State {
    seed,
    tick,
    roster,
    types,
    inbox,
    noises,
    signals,
    customs,
    host_actions,
    factions,
    shared,
    clock,
    awake_limit,
    visibility,
    anim_overrides,
    navigation,
});

#[derive(Serialize, Deserialize)]
pub(crate) struct TypeState {
    pub think_every: u32,
    pub groups: Groups,
}
clone_in_place!(TypeState { think_every, groups });

/// An entity's entry in a list that is kept in order of entity.
pub(crate) fn sparse_get<T>(entries: &[(Entity, T)], entity: Entity) -> Option<&T> {
    entries.binary_search_by_key(&entity, |entry| entry.0).ok().map(|index| &entries[index].1)
}

pub(crate) fn sparse_set<T>(entries: &mut Vec<(Entity, T)>, entity: Entity, value: Option<T>) {
    match (entries.binary_search_by_key(&entity, |entry| entry.0), value) {
        (Ok(index), Some(value)) => entries[index].1 = value,
        (Ok(index), None) => drop(entries.remove(index)),
        (Err(index), Some(value)) => entries.insert(index, (entity, value)),
        (Err(_), None) => {}
    }
}
