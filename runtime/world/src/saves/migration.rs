//! Carrying a table's words over to a type's columns by name, and saying what could not be kept.

use std::collections::{BTreeMap, HashMap, HashSet};

use npcc_core::lane::Column;
use npcc_core::lower::rule_with_progress;
use npcc_core::model::{FactKind, MAX_INT, PropKind};
use npcc_core::program::{Kind, body};

use super::loss::Loss;
use super::npc_table::NpcTable;
use super::schema::{Declared, Holds, Schema};
use crate::storage::columns::Lanes;
use crate::storage::population::Population;
use crate::storage::route_props::RouteProps;
use crate::tick::archetype::Archetype;
use crate::values::bounded;

/// How much of an NPC comes along.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Everything,
    /// Its body, facts and props. Rules of one name in two types have nothing to do with each other.
    FactsAndProps,
    /// Its body and props.
    Props,
}

/// A column's word for each NPC, or none where it takes the default.
type Carried = Vec<Option<u32>>;

pub(super) struct Migration<'a> {
    table: &'a NpcTable,
    archetype: &'a Archetype,
    schema: &'a Schema,
    keep: Keep,
    /// By name, the table's columns that may be carried over.
    sources: HashMap<&'a str, usize>,
    /// By column, the NPCs whose prop was at a default that has since changed, and so follows it.
    following: HashMap<String, Vec<bool>>,
    /// By the first column of each, the facts of the new type, and the props that are kept as facts are.
    facts: HashMap<Column, &'a FactKind>,
    /// By rule and then by NPC, the tasks that lost their place, each with the state that is gone, if one is.
    interrupted: BTreeMap<String, BTreeMap<usize, Option<&'a str>>>,
    losses: Vec<Loss>,
}

impl<'a> Migration<'a> {
    pub fn new(table: &'a NpcTable, archetype: &'a Archetype, schema: &'a Schema, keep: Keep) -> Self {
        let (model, program) = (archetype.model(), archetype.program());
        let facts = program.facts.iter().zip(&model.facts).filter_map(|(&column, fact)| Some((column?, &fact.kind)));
        let props = program.props.iter().zip(&model.props).filter_map(|(&column, prop)| match &prop.kind {
            PropKind::LikeFact(kind) => Some((column, kind)),
            _ => None,
        });
        let mut migration = Self {
            table,
            archetype,
            schema,
            keep,
            sources: table.schema.columns.iter().map(|column| &*column.name).zip(0..).collect(),
            following: HashMap::new(),
            facts: facts.chain(props).collect(),
            interrupted: BTreeMap::new(),
            losses: Vec::new(),
        };
        let fields: HashMap<&str, &Declared> = schema.fields.iter().map(|field| (&*field.name, field)).collect();
        for old in &table.schema.fields {
            migration.compare(old, fields.get(&*old.name).copied());
        }
        migration
    }

    /// Writes what can be kept over the defaults in the rows from `first_row` on.
    pub fn fill(mut self, population: &mut Population, first_row: usize, routes: &mut RouteProps) -> Vec<Loss> {
        let specs = &self.archetype.layout.columns;
        let parents: HashSet<Column> = specs.iter().filter_map(|spec| spec.depends_on).collect();
        let mut kept: HashMap<Column, Carried> = HashMap::new();
        for (column, spec) in (0..).zip(specs) {
            // A column that depends on another is kept only for the NPCs that kept that one.
            let parent = spec.depends_on.map(|parent| kept.get(&parent));
            if matches!(parent, Some(None)) {
                continue;
            }
            let Some(mut values) = self.carry(column, routes) else { continue };
            for (value, parent) in values.iter_mut().zip(parent.flatten().into_iter().flatten()) {
                *value = parent.and(*value);
            }
            let mut rest = &values[..];
            for (state, lanes) in population.rows_from(first_row) {
                let own = rest.split_off(..lanes.len()).expect("there is a value for each row");
                for (cell, value) in state.words_mut(column)[lanes].iter_mut().zip(own) {
                    *cell = value.unwrap_or(*cell);
                }
            }
            if parents.contains(&column) {
                kept.insert(column, values);
            }
        }
        self.report_tasks();
        self.losses
    }

    fn lose(&mut self, message: String, npcs: usize) {
        if npcs > 0 {
            self.losses.push(Loss::of_type(&self.schema.name, message, npcs));
        }
    }

    fn compare(&mut self, old: &Declared, new: Option<&Declared>) {
        let label = old.label();
        match new {
            Some(new) if new.form == old.form => {
                if new.default != old.default {
                    let at_default = self.at_default(old);
                    self.following.extend(old.columns().into_iter().map(|column| (column, at_default.clone())));
                }
            }
            Some(new) => {
                for column in new.columns() {
                    self.sources.remove(&*column);
                }
                self.lose(
                    format!("{label} changed from {} to {}, so it takes its default", old.form, new.form),
                    self.table.len,
                );
            }
            // A shared fact is the world's, so an NPC that moves on has lost nothing of it.
            None if self.keep != Keep::Everything && old.is_shared() => {}
            None => self.lose(format!("{label} is gone"), self.table.len),
        }
    }

    fn at_default(&self, prop: &Declared) -> Vec<bool> {
        let table = self.table;
        let mut at_default = vec![true; table.len];
        for (axis, name) in prop.columns().iter().enumerate() {
            let Some(&column) = self.sources.get(&**name) else { continue };
            for (same, &word) in at_default.iter_mut().zip(table.column(column)) {
                *same &= match table.schema.columns[column].holds {
                    Holds::Route => table.routes[word as usize] == prop.default_route(),
                    Holds::Mask => prop.default.first() == Some(&f32::from(word != 0)),
                    Holds::Named(_) => prop.default.first() == Some(&(word as f32)),
                    _ => prop.default.get(axis) == Some(&f32::from_bits(word)),
                };
            }
        }
        at_default
    }

    fn is_wanted(&self, column: Column) -> bool {
        let (program, name) = (self.archetype.program(), &self.schema.columns[column as usize].name);
        let is_body = column < body::HOME + 3 || name.starts_with("anim.missing.");
        let is_prop = name.starts_with("prop.") || [program.faction, program.role].contains(&Some(column));
        // An NPC that becomes a thing stops.
        let stops = self.archetype.model().is_thing
            && self.keep != Keep::Everything
            && [body::VEL_X, body::VEL_Z].contains(&column);
        match self.keep {
            _ if stops => false,
            Keep::Everything => true,
            Keep::FactsAndProps => is_body || is_prop || name.starts_with("fact."),
            Keep::Props => is_body || is_prop,
        }
    }

    /// None where the whole column takes its default.
    fn carry(&mut self, column: Column, routes: &mut RouteProps) -> Option<Carried> {
        let (table, described) = (self.table, &self.schema.columns[column as usize]);
        let source = self.sources.get(&*described.name).copied().filter(|_| self.is_wanted(column));
        let mut values = source.and_then(|source| {
            let words = table.column(source);
            match (table.schema.columns[source].holds, &self.archetype.layout[column].kind) {
                (Holds::Named(list), Kind::Named(names)) => {
                    Some(self.rename(column, words, &table.schema.names[list], names))
                }
                (holds, _) if holds != described.holds => None,
                (Holds::Number, _) => Some(self.bound(column, words)),
                (Holds::Route, _) => {
                    let mut starts = vec![None; table.routes.len()];
                    let mut start =
                        |index: usize| *starts[index].get_or_insert_with(|| routes.intern(&table.routes[index]));
                    Some(words.iter().map(|&index| Some(start(index as usize))).collect())
                }
                _ => Some(words.iter().copied().map(Some).collect()),
            }
        });
        if let (Some(values), Some(following)) = (&mut values, self.following.get(&described.name)) {
            values.iter_mut().zip(following).for_each(|(value, &follows)| *value = value.filter(|_| !follows));
        }
        values
    }

    /// Keeps a number fact whole and within its bounds.
    fn bound(&mut self, column: Column, words: &[u32]) -> Carried {
        let Some(&&FactKind::Number { whole, min, max, .. }) = self.facts.get(&column) else {
            return words.iter().copied().map(Some).collect();
        };
        let values: Carried =
            words.iter().map(|&word| Some(bounded(f32::from_bits(word), whole, min, max).to_bits())).collect();
        let changed = values.iter().zip(words).filter(|&(&value, &word)| value != Some(word)).count();
        let limits = match (min > f32::MIN, max < if whole { MAX_INT } else { f32::MAX }) {
            (true, true) => format!(" from {min} to {max}"),
            (true, false) => format!(" of at least {min}"),
            (false, true) => format!(" of at most {max}"),
            (false, false) => String::new(),
        };
        let (label, noun) = (self.label(column), if whole { "whole number" } else { "number" });
        self.lose(format!("{label} is now a {noun}{limits}, so it was changed to fit"), changed);
        values
    }

    fn rename(&mut self, column: Column, words: &[u32], old: &'a [String], new: &[String]) -> Carried {
        // Only the runtime's own columns have values beyond their names.
        let is_closed = self.facts.contains_key(&column) || self.archetype.program().faction == Some(column);
        if old.len() <= words.len() && old == new {
            return words.iter().map(|&word| (!is_closed || (word as usize) < new.len()).then_some(word)).collect();
        }
        let mut indexes: Option<HashMap<&String, u32>> = None;
        let mut gone: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let renamed = words.iter().enumerate().map(|(npc, &word)| match old.get(word as usize) {
            None => (!is_closed && word as usize >= new.len()).then_some(word),
            Some(name) if new.get(word as usize) == Some(name) => Some(word),
            Some(name) => {
                let indexes = indexes.get_or_insert_with(|| new.iter().zip(0..new.len() as u32).rev().collect());
                let index = indexes.get(name).copied();
                if index.is_none() {
                    gone.entry(name).or_default().push(npc);
                }
                index
            }
        });
        let values = renamed.collect();
        gone.into_iter().for_each(|(name, npcs)| self.lose_name(column, name, &npcs));
        values
    }

    fn lose_name(&mut self, column: Column, name: &'a str, npcs: &[usize]) {
        let (program, column_name) = (self.archetype.program(), &self.schema.columns[column as usize].name);
        if self.facts.contains_key(&column) {
            self.lose(
                format!("{} no longer has the value {name}, so it takes its default", self.label(column)),
                npcs.len(),
            );
        } else if program.faction == Some(column) {
            self.lose(format!("faction {name} is gone, so its members join the default one"), npcs.len());
        } else if program.decisions.contains(&Some(column)) {
            self.lose(format!("rule {name} is gone from its slot, which decides afresh"), npcs.len());
        } else if let Some(rule) = rule_with_progress(column_name, name) {
            let (causes, state) =
                (self.interrupted.entry(rule).or_default(), column_name.ends_with(".state").then_some(name));
            for &npc in npcs {
                let cause = causes.entry(npc).or_default();
                *cause = cause.or(state);
            }
        }
    }

    /// One edit may cost a task many columns, and is reported once.
    fn report_tasks(&mut self) {
        let rules: HashSet<&str> =
            self.archetype.model().rules.iter().map(|rule| &*rule.name).chain(["otherwise"]).collect();
        for (rule, causes) in
            std::mem::take(&mut self.interrupted).into_iter().filter(|(rule, _)| rules.contains(&**rule))
        {
            let mut counts: BTreeMap<Option<&str>, usize> = BTreeMap::new();
            causes.into_values().for_each(|state| *counts.entry(state).or_default() += 1);
            for (state, npcs) in counts {
                let message = match state {
                    Some(state) => format!("state {state} of rule {rule} is gone, so its machine starts afresh"),
                    None => format!("the task of rule {rule} has changed, so it starts afresh"),
                };
                self.lose(message, npcs);
            }
        }
    }

    fn label(&self, column: Column) -> String {
        self.schema.columns[column as usize].name.replacen('.', " ", 1)
    }
}
