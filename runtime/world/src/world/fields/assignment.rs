//! Checking a host's value against a field, and writing it.

use std::ops::Range;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{FactId, FactKind, MAX_INT, Merge, PropId, PropKind};

use super::{faction_names, noun};
use crate::host::fields::FieldEntry;
use crate::society::shared::SharedFacts;
use crate::storage::columns::Lanes;
use crate::storage::entities::Directory;
use crate::storage::route_props::RouteProps;
use crate::tick::simulation::TypeEntry;
use crate::values::{Error, Result, Value, finite, position};

/// One value on its way to one NPC. Each method refuses before it writes anything.
pub(super) struct Assignment<'a> {
    pub entry: &'a TypeEntry,
    pub field: &'a FieldEntry,
    pub value: &'a Value,
    pub state: &'a mut [Cells],
    pub lane: usize,
}

impl Assignment<'_> {
    pub fn write_fact(&mut self, id: FactId, directory: &Directory, shared: &mut SharedFacts) -> Result<()> {
        let kind = &self.entry.archetype.model().facts[id].kind;
        if let Some(column) = self.entry.archetype.program().facts[id] {
            return self.write_value(kind, column, directory);
        }
        // A shared fact is kept as a number, whatever its type.
        let [word, ..] = self.encode(kind, directory)?;
        let number = match kind {
            FactKind::Number { .. } => f32::from_bits(word),
            FactKind::Bool(_) => f32::from(word != 0),
            _ => word as f32,
        };
        if let Some(fact) = self.entry.shared[id] {
            shared.merge((fact, self.entry.factions.allegiance(self.state, self.lane)), Merge::Set, number);
        }
        Ok(())
    }

    fn write_value(&mut self, kind: &FactKind, first: Column, directory: &Directory) -> Result<()> {
        let words = self.encode(kind, directory)?;
        (first..).zip(&words[..kind.width()]).for_each(|(column, &word)| self.state.set_word(column, self.lane, word));
        Ok(())
    }

    fn encode(&self, kind: &FactKind, directory: &Directory) -> Result<[u32; 3]> {
        let words = self.value.encode(kind, &self.field.name, |entity| directory.contains(entity))?;
        words.ok_or_else(|| self.expected(Value::describe_kind(kind)))
    }

    pub fn write_prop(&mut self, id: PropId, directory: &Directory, routes: &mut RouteProps) -> Result<()> {
        let (archetype, lane) = (&self.entry.archetype, self.lane);
        let column = archetype.program().props[id];
        match (&archetype.model().props[id].kind, self.value) {
            (PropKind::Number(_), &Value::Number(number)) => {
                self.state.set_number(column, lane, finite(&self.field.name, number)?);
            }
            (PropKind::Place(_), &Value::Point(point)) => self.state.set_point(column, lane, position(point)?),
            (PropKind::Route(_), Value::Route(points)) => {
                let points = points.iter().map(|&point| position(point)).collect::<Result<Vec<_>>>()?;
                self.state.set_word(column, lane, routes.intern(&points));
                self.state.set_number(column + 1, lane, points.len() as f32);
                // A patrol keeps its waypoint in columns, which must now be looked up again.
                for (cells, spec) in self.state.iter_mut().zip(&archetype.layout.columns).skip(column as usize + 2) {
                    if spec.depends_on == Some(column) {
                        cells[lane] = spec.default;
                    }
                }
            }
            (PropKind::LikeFact(kind), _) => self.write_value(kind, column, directory)?,
            (PropKind::Number(_), _) => return Err(self.expected("a number")),
            (PropKind::Place(_), _) => return Err(self.expected("a point")),
            (PropKind::Route(_), _) => return Err(self.expected("a route")),
        }
        Ok(())
    }

    pub fn write_faction(&mut self, column: Column) -> Result<()> {
        let names = faction_names(self.entry);
        let index = match self.value {
            Value::Enum(name) => self.member(names, name)?,
            &Value::Number(index) => self.whole(index, 0.0..names.len() as f32)? as u32,
            _ => return Err(self.expected("a faction's name or index")),
        };
        self.state.set_word(column, self.lane, index);
        Ok(())
    }

    pub fn write_whole_number(&mut self, column: Column) -> Result<()> {
        let &Value::Number(number) = self.value else { return Err(self.expected("a whole number")) };
        let number = self.whole(number, -MAX_INT..MAX_INT)?;
        self.state.set_number(column, self.lane, number);
        Ok(())
    }

    fn expected(&self, what: &str) -> Error {
        let (noun, name) = (noun(self.field.is_prop), &self.field.name);
        Error::WrongType(format!("{noun} {name} takes {what}, not {}", self.value.describe()))
    }

    fn member(&self, names: &[String], name: &str) -> Result<u32> {
        let index = names.iter().position(|candidate| candidate == name).map(|index| index as u32);
        index.ok_or_else(|| Error::unknown(&self.field.name, name, names.iter().map(String::as_str)))
    }

    fn whole(&self, number: f32, range: Range<f32>) -> Result<f32> {
        if number.fract() == 0.0 && range.contains(&number) {
            // Adding 0 turns -0 into 0.
            return Ok(number + 0.0);
        }
        let (name, first, last) = (&self.field.name, range.start, range.end - 1.0);
        Err(Error::OutOfRange(format!("prop {name} takes a whole number from {first} to {last}, not {number}")))
    }
}
