//! All that can affect a later tick and is not in a column.
//!
//! The hash, snapshots and checkpoints take this struct whole, so a new field is in all three. Nothing
//! here may hold a row, which compaction changes, or a bare reference; hold an `Entity`.
//!
//! Snapshots save the names of fields, here and in all that these hold. So never rename one, and give a
//! new one a `#[serde(default)]`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::doors::HostDoors;
use crate::host::actions::HostActionState;
use crate::host::custom_events::CustomEventQueue;
use crate::movement::navigation::NavigationState;
use crate::movement::shoves::Shove;
use crate::queries::GivenUp;
use crate::senses::Noise;
use crate::society::clock::Clock;
use crate::society::factions::Factions;
use crate::society::groups::Groups;
use crate::society::mail::Mail;
use crate::society::shared::SharedFacts;
use crate::society::signals::Signal;
use crate::storage::entities::Roster;
use crate::storage::names::Names;
use crate::storage::reuse::clone_in_place;
use crate::values::{Entity, Message};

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
    #[serde(rename = "customs")]
    pub custom_events: CustomEventQueue,
    pub host_actions: HostActionState,
    pub factions: Factions,
    pub shared: SharedFacts,
    pub clock: Clock,
    pub awake_limit: Option<u32>,
    /// For the few NPCs that have one, in order of entity.
    pub visibility: Vec<(Entity, f32)>,
    pub anim_overrides: Vec<(Entity, Arc<str>)>,
    pub navigation: NavigationState,
    /// They affect nothing, so they stay out of the hash, and a snapshot has them in a section apart.
    #[serde(skip)]
    pub names: Names,
    pub mail: Mail,
    /// The places that are not yet free to others.
    pub given_up: Vec<GivenUp>,
    /// Those whose `gone` held on the last tick, which this one removes.
    pub departing: Vec<Entity>,
    pub doors: HostDoors,
    /// In order of entity.
    pub shoves: Vec<(Entity, Shove)>,
}
clone_in_place!(State {
    seed,
    tick,
    roster,
    types,
    inbox,
    noises,
    signals,
    custom_events,
    host_actions,
    factions,
    shared,
    clock,
    awake_limit,
    visibility,
    anim_overrides,
    navigation,
    names,
    mail,
    given_up,
    departing,
    doors,
    shoves,
});

#[derive(Serialize, Deserialize)]
pub(crate) struct TypeState {
    pub think_every: u32,
    pub groups: Groups,
}
clone_in_place!(TypeState { think_every, groups });

impl TypeState {
    /// That of a type with no NPCs.
    pub fn new(think_every: u32) -> Self {
        Self { think_every, groups: Groups::default() }
    }
}
