//! Who holds which place on whom.
//!
//! A claim is its holder's answer and place columns, so it is saved and migrated with the NPC and cannot outlive it.
//! The [`Ledger`] is read from those columns before each tick. Only places that have just been given up are state of
//! their own.

use std::sync::Arc;

use npcc_core::model::QueryId;
use serde::{Deserialize, Serialize};

use crate::storage::entities::Directory;
use crate::storage::poses::Poses;
use crate::values::Entity;

/// How many ticks after it is given up a place is free to others. By then its holder's last message has had its effect.
const HANDOVER_TICKS: u64 = 2;

/// The place that a claim with `both` takes on the asker. It leaves no other free.
pub(super) const WHOLE: u32 = u32::MAX;

/// A place that an NPC holds on an entity. See [`crate::World::claims`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claim {
    /// The claim's name.
    pub name: Arc<str>,
    /// The NPC whose find took it.
    pub holder: Entity,
    /// The find's answer.
    pub entity: Entity,
    /// The place's number, from 0.
    pub place: u32,
    /// Whether the holder is taken under that name too.
    pub both: bool,
}

/// A place that is not yet free to others.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GivenUp {
    name: Arc<str>,
    holder: Entity,
    target: Entity,
    place: u32,
    tick: u64,
}

impl Claim {
    /// Notes that it ends on `tick`.
    pub(super) fn give_up(&self, tick: u64, given_up: &mut Vec<GivenUp>) {
        let on = |(target, place)| GivenUp { name: self.name.clone(), holder: self.holder, target, place, tick };
        given_up.extend(self.places().map(on));
    }

    fn places(&self) -> impl Iterator<Item = (Entity, u32)> + use<> {
        [(self.entity, self.place), (self.holder, WHOLE)].into_iter().take(1 + usize::from(self.both))
    }
}

/// The planes that the ledger keeps for one name.
#[derive(Clone)]
pub(crate) struct ClaimPlanes {
    pub name: Arc<str>,
    /// The head of an entity's list of holds: an index that counts from 1, or 0.
    pub latest: usize,
    /// How many hold a place on it.
    pub count: usize,
    /// The holder of its lowest place.
    pub claimed_by: usize,
}

/// Every place that is held or not yet free, as a list for each entity and name. It is derived.
#[derive(Default)]
pub(crate) struct Ledger {
    pub names: Vec<ClaimPlanes>,
    holds: Vec<Hold>,
    taken: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Hold {
    name: usize,
    target: u32,
    pub holder: Entity,
    pub place: u32,
    pub status: Status,
    /// The one before it on the same entity, counting from 1.
    next: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Held(QueryId),
    GivenUp,
    /// Its holder gave it up, and has taken a place on the same entity again.
    Void,
}

/// A find that wants a place. What it holds, and what its NPC has given up, is not in its way.
#[derive(Clone, Copy)]
pub(super) struct Applicant {
    pub name: usize,
    pub holder: Entity,
    pub query: QueryId,
}

impl Ledger {
    pub fn name(&self, name: &str) -> usize {
        self.names.iter().position(|known| *known.name == *name).expect("every claim's name has its planes")
    }

    /// Call before the table is laid out anew.
    pub fn clear(&mut self, poses: &mut Poses) {
        for Hold { name, target, .. } in self.holds.drain(..) {
            let ClaimPlanes { latest, count, claimed_by, .. } = self.names[name];
            [latest, count, claimed_by].into_iter().for_each(|plane| poses.set_word(plane, target, 0));
        }
    }

    /// Enters a claim that was read from the columns. Call [`Ledger::close`] after the last.
    pub(super) fn enter(&mut self, applicant: Applicant, target: u32, place: u32, both: bool, poses: &mut Poses) {
        let status = Status::Held(applicant.query);
        self.link(applicant.name, target, applicant.holder, place, status, poses);
        if both {
            self.link(applicant.name, applicant.holder.reference as u32, applicant.holder, WHOLE, status, poses);
        }
    }

    /// Adds the places that are not yet free, forgets those that are, and fills the planes that kernels read.
    pub fn close(&mut self, given_up: &mut Vec<GivenUp>, tick: u64, directory: &Directory, poses: &mut Poses) {
        given_up.retain(|it| tick.wrapping_sub(it.tick) < HANDOVER_TICKS && directory.contains(it.target));
        for it in given_up {
            if let Some(name) = self.names.iter().position(|known| known.name == it.name) {
                self.link(name, it.target.reference as u32, it.holder, it.place, Status::GivenUp, poses);
            }
        }
        for (hold, number) in self.holds.iter().zip(1..) {
            if poses.word(self.names[hold.name].latest, hold.target) == number {
                self.publish(hold.name, hold.target, poses);
            }
        }
    }

    /// Those whom `me.claimedBy` can give.
    pub fn holders(&self) -> impl Iterator<Item = u32> {
        self.holds.iter().map(|hold| hold.holder.reference as u32)
    }

    /// The holds on an entity that are in an applicant's way.
    pub(super) fn rivals<'a>(
        &'a self,
        applicant: Applicant,
        target: u32,
        poses: &Poses,
    ) -> impl Iterator<Item = &'a Hold> + use<'a> {
        self.on(applicant.name, target, poses).filter(move |hold| match hold.status {
            Status::Held(query) => (hold.holder, query) != (applicant.holder, applicant.query),
            Status::GivenUp => hold.holder != applicant.holder,
            Status::Void => false,
        })
    }

    #[inline]
    pub(super) fn has_room(&self, applicant: Applicant, target: u32, capacity: f32, poses: &Poses) -> bool {
        let mut holders = 0.0;
        self.rivals(applicant, target, poses).all(|hold| {
            holders += 1.0;
            hold.place != WHOLE && holders < capacity
        }) && capacity > 0.0
    }

    /// Gives an applicant the lowest free place on an entity, and returns its number.
    pub(super) fn grant(
        &mut self,
        applicant: Applicant,
        target: Entity,
        both: bool,
        given_up: &mut Vec<GivenUp>,
        poses: &mut Poses,
    ) -> u32 {
        let (Applicant { name, holder, .. }, reference) = (applicant, target.reference as u32);
        let mut taken = std::mem::take(&mut self.taken);
        taken.clear();
        taken.resize(self.rivals(applicant, reference, poses).count() + 1, false);
        for hold in self.rivals(applicant, reference, poses) {
            if let Some(is_taken) = taken.get_mut(hold.place as usize) {
                *is_taken = true;
            }
        }
        let place = taken.iter().position(|&is_taken| !is_taken).unwrap_or(0) as u32;
        self.taken = taken;

        for entity in [target, holder].into_iter().take(1 + usize::from(both)) {
            if self.change(name, entity, holder, Status::GivenUp, Status::Void, poses) {
                given_up.retain(|it| (it.holder, it.target) != (holder, entity) || it.name != self.names[name].name);
            }
        }
        self.enter(applicant, reference, place, both, poses);
        [target, holder].into_iter().for_each(|entity| self.publish(name, entity.reference as u32, poses));
        place
    }

    /// Ends the claim that a find had on an entity when this tick began, or has been granted since.
    pub(super) fn release(
        &mut self,
        applicant: Applicant,
        target: Entity,
        tick: u64,
        given_up: &mut Vec<GivenUp>,
        poses: &mut Poses,
    ) {
        let (Applicant { name, holder, query }, label) = (applicant, self.names[applicant.name].name.clone());
        for target in [target, holder] {
            let is_ours = |hold: &&Hold| (hold.holder, hold.status) == (holder, Status::Held(query));
            let Some(&Hold { place, .. }) = self.on(name, target.reference as u32, poses).find(is_ours) else {
                continue;
            };
            given_up.push(GivenUp { name: label.clone(), holder, target, place, tick });
            self.change(name, target, holder, Status::Held(query), Status::GivenUp, poses);
            self.publish(name, target.reference as u32, poses);
        }
    }

    /// Gives a holder's holds on an entity another status, and returns whether there were any.
    fn change(&mut self, name: usize, target: Entity, holder: Entity, from: Status, to: Status, poses: &Poses) -> bool {
        let (mut number, mut any) = (poses.word(self.names[name].latest, target.reference as u32), false);
        while let Some(hold) = self.holds.get_mut((number as usize).wrapping_sub(1)) {
            if (hold.holder, hold.status) == (holder, from) {
                (hold.status, any) = (to, true);
            }
            number = hold.next;
        }
        any
    }

    fn link(&mut self, name: usize, target: u32, holder: Entity, place: u32, status: Status, poses: &mut Poses) {
        let latest = self.names[name].latest;
        self.holds.push(Hold { name, target, holder, place, status, next: poses.word(latest, target) });
        poses.set_word(latest, target, self.holds.len() as u32);
    }

    #[inline]
    fn on<'a>(&'a self, name: usize, target: u32, poses: &Poses) -> impl Iterator<Item = &'a Hold> + use<'a> {
        let numbered = |number: u32| self.holds.get((number as usize).wrapping_sub(1));
        std::iter::successors(numbered(poses.word(self.names[name].latest, target)), move |hold| numbered(hold.next))
    }

    fn publish(&self, name: usize, target: u32, poses: &mut Poses) {
        let (mut count, mut lowest) = (0, (WHOLE, 0));
        for hold in self.on(name, target, poses).filter(|hold| matches!(hold.status, Status::Held(_))) {
            count += 1;
            if hold.place < lowest.0 {
                lowest = (hold.place, hold.holder.reference as u32);
            }
        }
        poses.set_word(self.names[name].count, target, count);
        poses.set_word(self.names[name].claimed_by, target, lowest.1);
    }
}
