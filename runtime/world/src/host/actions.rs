//! Host actions: each start gets a token, and ends exactly once, by the host's answer or by a cancellation.
//!
//! A token is the NPC's reference and a serial number. The serial of an open action is kept in a
//! column beside its leaf, so there is no table of open actions to keep in step.

use std::sync::Arc;

use npcc_core::lane::{Cells, Column, Record};
use npcc_core::model::FactKind;
use npcc_core::program::{HostLeaf, Kind};
use serde::{Deserialize, Serialize};

use crate::storage::columns::Lanes;
use crate::storage::entities::{Directory, entity_in};
use crate::storage::layout::LayoutBuilder;
use crate::storage::reuse::clone_in_place;
use crate::values::{Entity, Event, Token, Value};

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

impl HostActionState {
    /// Cancellations go before all other events, so that a host frees what they held before it sees any start.
    pub fn deliver_cancellations(&mut self, events: &mut Vec<Event>) {
        let count = self.cancelled.len();
        let cancelled = self.cancelled.drain(..);
        events.extend(cancelled.map(|OpenAction { npc, name, token }| Event::ActionCancel { by: npc, name, token }));
        events.rotate_right(count);
    }
}

/// The NPC that a token was given to, if it is still there.
pub(crate) fn owner_of(token: Token, directory: &Directory) -> Option<Entity> {
    directory.entity(token.0 as u32 & ((1 << REFERENCE_BITS) - 1))
}

/// The leaves of one type's tasks that are host actions.
pub(crate) struct HostLeaves(Vec<Leaf>);

struct Leaf {
    /// Shared with events, so that emitting one copies no text.
    name: Arc<str>,
    params: Vec<(Arc<str>, FactKind)>,
    status: Column,
    /// The column of its open action's serial, which is 0 when there is none.
    serial: Column,
}

impl HostLeaves {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Self {
        let leaf = |&HostLeaf { action, status }| {
            let serial = layout.state.add(format!("{} serial", layout.state[status].name), Kind::Word, 0);
            layout.state.columns[serial as usize].depends_on = Some(status);
            let action = &layout.model.host_actions[action];
            let params = action.params.iter().map(|(name, kind)| (name.as_str().into(), kind.clone())).collect();
            Leaf { name: action.name.as_str().into(), params, status, serial }
        };
        Self(layout.program.host_leaves.iter().map(leaf).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An NPC's open actions.
    pub fn open<'a>(&'a self, state: &'a [Cells], lane: usize) -> impl Iterator<Item = OpenAction> + 'a {
        self.0.iter().filter_map(move |leaf| leaf.open(state, lane))
    }

    /// The arguments in the record of a leaf's start.
    pub fn arguments(&self, leaf: usize, record: Record<'_>, directory: &Directory) -> Vec<(Arc<str>, Value)> {
        let mut next = 0;
        let arguments = self.0[leaf].params.iter().map(|(name, kind)| {
            let first = next;
            next += kind.width();
            (name.clone(), directory.decode(kind, |offset| record.word(first + offset)))
        });
        arguments.collect()
    }

    /// Opens a leaf's action. Cancel any that it has open first.
    pub fn start(
        &self,
        leaf: usize,
        state: &mut [Cells],
        lane: usize,
        args: Vec<(Arc<str>, Value)>,
        actions: &mut HostActionState,
    ) -> Event {
        let leaf = &self.0[leaf];
        actions.last_serial = actions.last_serial % MAX_SERIAL + 1;
        state.set_word(leaf.serial, lane, actions.last_serial);
        let OpenAction { npc, name, token } = leaf.action(entity_in(state, lane), actions.last_serial);
        Event::ActionStart { by: npc, name, token, args }
    }

    /// The kernel has aborted a leaf, which may have an action open.
    pub fn cancel(
        &self,
        leaf: usize,
        state: &mut [Cells],
        lane: usize,
        actions: &mut HostActionState,
        events: &mut Vec<Event>,
    ) {
        let Some(action) = self.0[leaf].open(state, lane) else { return };
        state.set_word(self.0[leaf].serial, lane, 0);
        // One that starts and is aborted in the same think emits neither. Its start is among this NPC's
        // events, which are the latest.
        let mut own = events.iter().rev().take_while(|event| event.by() == Some(action.npc));
        match own.position(|event| matches!(event, Event::ActionStart { token, .. } if *token == action.token)) {
            Some(back) => drop(events.remove(events.len() - 1 - back)),
            None => actions.cancelled.push(action),
        }
    }

    /// Cancels an NPC's open actions from outside its kernel. Leaves that are still running start anew.
    pub fn cancel_all(&self, state: &mut [Cells], lane: usize, actions: &mut HostActionState) {
        for leaf in &self.0 {
            if let Some(action) = leaf.open(state, lane) {
                leaf.close(state, lane, HostLeaf::IDLE);
                actions.cancelled.push(action);
            }
        }
    }

    /// Gives the host's answer to an NPC's first open action that `matches`, and says whether there was one.
    pub fn finish(&self, state: &mut [Cells], lane: usize, ok: bool, matches: impl Fn(&OpenAction) -> bool) -> bool {
        let leaf = self.0.iter().find(|leaf| leaf.open(state, lane).is_some_and(|action| matches(&action)));
        leaf.inspect(|leaf| leaf.close(state, lane, if ok { HostLeaf::SUCCEEDED } else { HostLeaf::FAILED })).is_some()
    }
}

impl Leaf {
    fn open(&self, state: &[Cells], lane: usize) -> Option<OpenAction> {
        let serial = state.word(self.serial, lane);
        (serial != 0).then(|| self.action(entity_in(state, lane), serial))
    }

    fn action(&self, npc: Entity, serial: u32) -> OpenAction {
        OpenAction {
            npc,
            name: self.name.clone(),
            token: Token(u64::from(serial) << REFERENCE_BITS | npc.reference as u64),
        }
    }

    fn close(&self, state: &mut [Cells], lane: usize, status: u32) {
        state.set_word(self.serial, lane, 0);
        state.set_word(self.status, lane, status);
    }
}
