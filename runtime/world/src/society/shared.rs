//! Faction and world facts: one store for the world, keyed by name, holding numbers.

use std::sync::Arc;

use npcc_core::model::{Behavior, Fact, FactKind, Merge, Scope};
use serde::{Deserialize, Serialize};

use super::factions::Factions;
use crate::storage::reuse::clone_in_place;
use crate::values::{Error, Result, bounded};

/// A fact's index in the store, and an allegiance, which a world fact ignores.
pub(crate) type Cell = (usize, u32);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SharedFacts {
    facts: Vec<SharedFact>,
}
clone_in_place!(SharedFacts { facts });

#[derive(Serialize, Deserialize)]
struct SharedFact {
    declaration: Arc<Declaration>,
    /// By allegiance. Those past the end have the default.
    values: Vec<f32>,
}
clone_in_place!(SharedFact { declaration, values });

#[derive(PartialEq, Serialize, Deserialize)]
struct Declaration {
    name: String,
    per_faction: bool,
    default: f32,
    form: Form,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum Form {
    Number { whole: bool, min: f32, max: f32 },
    Bool,
    Enum(Vec<String>),
}

impl Declaration {
    fn of(fact: &Fact) -> Option<Self> {
        let (default, form) = match &fact.kind {
            _ if fact.scope == Scope::Own => return None,
            &FactKind::Number { default, whole, min, max, .. } => (default, Form::Number { whole, min, max }),
            &FactKind::Bool(default) => (default.into(), Form::Bool),
            FactKind::Enum { members, default } => (*default as f32, Form::Enum(members.clone())),
            FactKind::Entity | FactKind::Point(_) => return None,
        };
        Some(Self { name: fact.name.clone(), per_faction: fact.scope == Scope::Faction, default, form })
    }

    /// What the fact keeps of a number.
    fn store(&self, number: f32) -> f32 {
        match &self.form {
            &Form::Number { whole, min, max } => bounded(number, whole, min, max),
            Form::Bool => (number != 0.0).into(),
            Form::Enum(members) => bounded(number, true, 0.0, members.len().saturating_sub(1) as f32),
        }
    }

    /// What becomes of a value that was kept under an older declaration.
    fn inherit(&self, old: &Self, value: f32) -> f32 {
        match (&old.form, &self.form) {
            (Form::Number { .. }, Form::Number { .. }) | (Form::Bool, Form::Bool) => self.store(value),
            (Form::Enum(before), Form::Enum(now)) => {
                let index = now.iter().position(|member| Some(member) == before.get(value as usize));
                index.map_or(self.default, |index| index as f32)
            }
            _ => self.default,
        }
    }
}

impl SharedFacts {
    /// Whether a snapshot's facts are ones that a world could have held.
    pub fn is_sound(&self) -> bool {
        self.facts.iter().all(|SharedFact { declaration, values }| {
            let has_bounds = !matches!(declaration.form, Form::Number { min, max, .. } if (min..=max).is_empty());
            has_bounds && values.iter().chain([&declaration.default]).all(|&value| declaration.store(value) == value)
        })
    }

    pub fn check_agreement(new: &Behavior, other: &Behavior) -> Result<()> {
        for ours in new.facts.iter().filter_map(Declaration::of) {
            let theirs = other.facts.iter().find(|fact| fact.name == ours.name).and_then(Declaration::of);
            let Some(theirs) = theirs.filter(|theirs| *theirs != ours) else { continue };
            let difference = if theirs.per_faction != ours.per_faction {
                "one is a faction fact and the other a world fact".to_owned()
            } else if theirs.form != ours.form {
                "their types or bounds differ".to_owned()
            } else {
                format!("their defaults are {} and {}", theirs.default, ours.default)
            };
            let (a, b, name) = (&other.name, &new.name, &ours.name);
            return Err(Error::Conflict(format!(
                "types {a} and {b} both declare the shared fact {name}, but {difference}"
            )));
        }
        Ok(())
    }

    /// Whether declaring a fact anew, with the same type and scope, would replace any value that it has.
    pub fn is_spoiled_by(&self, fact: &Fact) -> bool {
        let known = self.facts.iter().find(|known| known.declaration.name == fact.name);
        let (Some(SharedFact { declaration: old, values }), Some(new)) = (known, Declaration::of(fact)) else {
            return false;
        };
        let is_spoiled = |&value: &f32| match (&old.form, &new.form) {
            (Form::Number { .. }, Form::Number { .. }) => new.store(value) != value,
            (Form::Enum(before), Form::Enum(now)) => before.get(value as usize).is_some_and(|name| !now.contains(name)),
            _ => false,
        };
        old.per_faction == new.per_faction && values.iter().any(is_spoiled)
    }

    /// A shared fact's index. One that was declared otherwise before keeps what values it can.
    pub fn declare(&mut self, fact: &Fact) -> Option<usize> {
        let declaration = Declaration::of(fact)?;
        let Some(index) = self.facts.iter().position(|known| known.declaration.name == fact.name) else {
            self.facts.push(SharedFact { declaration: Arc::new(declaration), values: Vec::new() });
            return Some(self.facts.len() - 1);
        };
        let known = &mut self.facts[index];
        if *known.declaration != declaration {
            if known.declaration.per_faction != declaration.per_faction {
                known.values.clear();
            }
            known.values.iter_mut().for_each(|value| *value = declaration.inherit(&known.declaration, *value));
            known.declaration = Arc::new(declaration);
        }
        Some(index)
    }

    /// Drops the facts whose names fail the test, which moves the indexes of the rest.
    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.facts.retain(|fact| is_kept(&fact.declaration.name));
    }

    pub fn find(&self, factions: &Factions, fact: &str, faction: Option<&str>) -> Result<Cell> {
        let names = self.facts.iter().map(|fact| &*fact.declaration.name);
        let index =
            names.clone().position(|name| name == fact).ok_or_else(|| Error::unknown("shared fact", fact, names))?;
        match (faction, self.facts[index].declaration.per_faction) {
            (Some(faction), _) => Ok((index, factions.allegiance(faction)?)),
            (None, false) => Ok((index, 0)),
            (None, true) => Err(Error::Unknown(format!("{fact} is a faction fact, so it needs a faction"))),
        }
    }

    pub fn get(&self, (index, allegiance): Cell) -> f32 {
        let fact = &self.facts[index];
        fact.values.get(fact.slot(allegiance)).copied().unwrap_or(fact.declaration.default)
    }

    pub fn merge(&mut self, (index, allegiance): Cell, op: Merge, operand: f32) {
        let fact = &mut self.facts[index];
        let slot = fact.slot(allegiance);
        if fact.values.len() <= slot {
            fact.values.resize(slot + 1, fact.declaration.default);
        }
        let value = fact.values[slot];
        fact.values[slot] = fact.declaration.store(match op {
            Merge::Set => operand,
            Merge::Add => value + operand,
            Merge::Max => value.max(operand),
            Merge::Min => value.min(operand),
        });
    }
}

impl SharedFact {
    fn slot(&self, allegiance: u32) -> usize {
        if self.declaration.per_faction { allegiance as usize } else { 0 }
    }
}
