//! Changing what NPCs run while they stay in their world.

use std::collections::HashSet;
use std::sync::Arc;

use npcc_core::model::Scope;

use super::cohort::Cohort;
use super::loss::Loss;
use super::migration::Keep;
use crate::behavior::Behavior;
use crate::blueprint::Blueprint;
use crate::entities::{Entity, Place};
use crate::error::Result;
use crate::host_actions::{self, OpenAction};
use crate::navigation;
use crate::population::{Population, flags};
use crate::world::{NpcType, World};

impl World {
    /// Gives a type an edited behaviour, between ticks, and returns what could not be kept.
    ///
    /// Facts, props, enum values, rules and states are matched by name. A rule keeps its hold, and an
    /// unchanged task its progress. Open host actions are cancelled with the next tick's events, and
    /// start anew. The old code is freed once nothing else holds its [`Behavior`].
    ///
    /// # Errors
    /// If it declares a shared fact differently from another type. Then nothing changes.
    pub fn reload(&mut self, ty: NpcType, behavior: &Behavior) -> Result<Vec<Loss>> {
        self.entry(ty)?;
        let ty = ty.index();
        self.check_shared_facts(behavior, Some(ty))?;
        // A route that was found for one body may not fit another.
        let has_new_body = self.common.types[ty].blueprint.model().movement != behavior.model().movement;
        for row in self.populations[ty].rows_with(flags::LIVE).collect::<Vec<_>>() {
            host_actions::cancel_all(self, Place { ty, row });
            if has_new_body {
                navigation::release(self, Place { ty, row });
            }
        }
        let losses = self.refit(ty, behavior);
        self.drop_undeclared_shared_facts();
        Ok(losses)
    }

    /// Makes an NPC one of another type, last in that type's order, and returns what could not be kept.
    ///
    /// It keeps its handle, its pose, its home, and the facts and props that both types have. It gives
    /// up its reservations and host actions, and decides afresh.
    pub fn change_type(&mut self, npc: Entity, ty: NpcType) -> Result<Vec<Loss>> {
        self.entry(ty)?;
        let place = self.common.directory.place(npc)?;
        if place.ty == ty.index() {
            return Ok(Vec::new());
        }
        self.release(place);
        let cohort = self.cohort_of_one(place);
        self.populations[place.ty].vacate(place.row);
        Ok(self.admit(ty.index(), &cohort, Keep::Belongings))
    }

    /// Gives a type a new blueprint for `behavior`, its `think_every` and the presence of a level, and
    /// migrates its NPCs to it by name.
    pub(crate) fn refit(&mut self, ty: usize, behavior: &Behavior) -> Vec<Loss> {
        let (cohort, open) = (Cohort::of_type(self, ty), self.open_actions());
        let mut losses = self.replace_type(ty, behavior);
        losses.extend(self.admit(ty, &cohort, Keep::Everything));
        self.cancel_lost_actions(open);
        losses
    }

    /// Leaves a type with no NPCs and a blueprint that suits the world's state. Returns what that costs shared facts.
    pub(super) fn replace_type(&mut self, ty: usize, behavior: &Behavior) -> Vec<Loss> {
        let spoiled = behavior.model().facts.iter().filter(|fact| self.common.state.shared.is_spoiled_by(fact));
        let message = |name| format!("the shared fact {name} no longer allows a value that it had, which was replaced");
        let losses = spoiled.map(|fact| Loss::of_world(message(&fact.name))).collect();
        let think_every = self.common.state.types[ty].think_every;
        self.common.types[ty].blueprint = Arc::new(Blueprint::new(behavior, think_every, self.common.level.is_some()));
        self.populations[ty] = Population::default();
        self.bind(ty);
        losses
    }

    /// Call once every type has its new blueprint, since until then a fact may only be moving between them.
    pub(super) fn drop_undeclared_shared_facts(&mut self) {
        let facts = self.common.types.iter().flat_map(|entry| &entry.blueprint.model().facts);
        let declared: HashSet<&str> = facts.filter(|fact| fact.scope != Scope::Own).map(|fact| &*fact.name).collect();
        self.common.state.shared.retain(|name| declared.contains(name));
        (0..self.populations.len()).for_each(|ty| self.bind(ty));
    }

    /// Every start ends exactly once, so an action whose leaf did not survive a migration is cancelled.
    pub(super) fn cancel_lost_actions(&mut self, before: Vec<OpenAction>) {
        let lost = without(before, &self.open_actions());
        self.common.state.host_actions.cancelled.extend(lost);
    }

    pub(super) fn cohort_of_one(&self, place: Place) -> Cohort {
        let blueprint = &self.common.types[place.ty].blueprint;
        Cohort::of_rows(blueprint, &self.populations[place.ty], &self.common.routes, &[place.row])
    }
}

pub(super) fn without(mut actions: Vec<OpenAction>, others: &[OpenAction]) -> Vec<OpenAction> {
    let others: HashSet<_> = others.iter().map(|action| (action.token, action.npc, &action.name)).collect();
    actions.retain(|action| !others.contains(&(action.token, action.npc, &action.name)));
    actions
}
