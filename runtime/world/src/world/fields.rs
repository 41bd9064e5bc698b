//! Reading and writing facts and props through handles that are resolved once.

mod assignment;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{FactKind, PropKind};

use super::World;
use crate::host::fields::{Binding, FieldEntry};
use crate::saves::recording::{Argument, Input, Recorder};
use crate::storage::columns::Lanes;
use crate::tick::simulation::{Globals, Simulation, TypeEntry};
use crate::values::{Entity, Error, NpcType, Result, Value};
use assignment::Assignment;

/// A fact or a prop of one type. It stays good across reloads and restores for as long as the type
/// has something of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    ty: NpcType,
    index: u32,
}

impl Field {
    /// The handle as a number that is never 0, for other languages.
    pub fn to_bits(self) -> u64 {
        u64::from(self.ty.0) << 32 | u64::from(self.index.wrapping_add(1))
    }

    /// The reverse of [`Field::to_bits`]. A world refuses a handle made from any other number.
    pub fn from_bits(bits: u64) -> Self {
        Self { ty: NpcType((bits >> 32) as u32), index: (bits as u32).wrapping_sub(1) }
    }
}

/// A field is recorded by its name, since its index depends on the reloads that its type has been through.
impl Argument<'_> for Field {
    fn write(&self, recorder: &mut Recorder, simulation: &Simulation) {
        let entry = simulation.entry(self.ty).ok().and_then(|entry| entry.fields.get(self.index as usize));
        recorder.compact(&(self.ty.0, entry.map(|entry| (entry.is_prop, &entry.name))));
    }

    fn read(input: &mut Input<'_>, simulation: &Simulation) -> Result<Self> {
        let (ty, key): (u32, Option<(bool, &str)>) = input.compact()?;
        let fields = simulation.entry(NpcType(ty)).map_or(&[][..], |entry| &entry.fields);
        let index = fields.iter().position(|entry| Some((entry.is_prop, &*entry.name)) == key);
        Ok(Self { ty: NpcType(ty), index: index.map_or(u32::MAX, |index| index as u32) })
    }
}

impl World {
    /// The handle of a fact, own or shared.
    pub fn fact(&self, ty: NpcType, name: &str) -> Result<Field> {
        self.field(ty, name, false)
    }

    /// The handle of a prop. `faction`, `group` and `role` are props of the types that have them.
    pub fn prop(&self, ty: NpcType, name: &str) -> Result<Field> {
        self.field(ty, name, true)
    }

    /// The names and handles of a type's facts.
    pub fn facts(&self, ty: NpcType) -> Result<impl Iterator<Item = (&str, Field)>> {
        self.fields(ty, false)
    }

    /// The names and handles of a type's props.
    pub fn props(&self, ty: NpcType) -> Result<impl Iterator<Item = (&str, Field)>> {
        self.fields(ty, true)
    }

    fn fields(&self, ty: NpcType, props: bool) -> Result<impl Iterator<Item = (&str, Field)>> {
        let fields = (0..).zip(&self.simulation.entry(ty)?.fields);
        let bound = fields.filter(move |(_, field)| field.is_prop == props && field.binding.is_some());
        Ok(bound.map(move |(index, field)| (&*field.name, Field { ty, index })))
    }

    fn field(&self, ty: NpcType, name: &str, is_prop: bool) -> Result<Field> {
        match self.fields(ty, is_prop)?.find(|&(candidate, _)| candidate == name) {
            Some((_, field)) => Ok(field),
            None => Err(Error::unknown(noun(is_prop), name, self.fields(ty, is_prop)?.map(|(name, _)| name))),
        }
    }

    /// The value of a field of an NPC, a thing or a player with facts. For a shared fact, that is the one it will next
    /// read.
    pub fn get(&self, npc: Entity, field: Field) -> Result<Value> {
        let location = self.simulation.globals.directory.locate_facts(npc)?;
        let (state, lane) = self.simulation.row(location);
        read(&self.simulation.globals, location.ty, state, lane, field)
    }

    /// Writes an NPC's fact or prop. A number is floored and bounded as the fact's declaration says.
    /// Writing a shared fact writes it for all who share it.
    pub fn set(&mut self, npc: Entity, field: Field, value: impl Into<Value>) -> Result<()> {
        self.simulation.set(npc, field, value.into())
    }
}

impl Simulation {
    pub(super) fn set(&mut self, npc: Entity, field: Field, value: Value) -> Result<()> {
        let location = self.globals.directory.locate_facts(npc)?;
        self.note_thing_changed(location.ty, npc);
        let (state, lane) = self.populations[location.ty].row_mut(location.row);
        let Globals { types, state: world, directory, routes, .. } = &mut self.globals;
        let entry = &types[location.ty];
        let (field, binding) = resolve(entry, location.ty, field)?;
        let mut assignment = Assignment { entry, field, value: &value, state, lane };
        match binding {
            Binding::Fact(id) => assignment.write_fact(id, directory, &mut world.shared),
            Binding::Prop(id) => assignment.write_prop(id, directory, routes),
            Binding::Faction(column) => assignment.write_faction(column),
            Binding::Group(column) | Binding::Role(column) => assignment.write_whole_number(column),
        }
    }
}

pub(super) fn read(globals: &Globals, ty: usize, state: &[Cells], lane: usize, field: Field) -> Result<Value> {
    let entry = &globals.types[ty];
    let (model, program) = (entry.archetype.model(), entry.archetype.program());
    Ok(match resolve(entry, ty, field)?.1 {
        Binding::Fact(id) => match (&model.facts[id].kind, program.facts[id]) {
            (kind, Some(column)) => {
                globals.directory.decode(kind, |offset| state.word(column + offset as Column, lane))
            }
            (kind, None) => {
                let number = entry.shared[id]
                    .map_or(0.0, |fact| globals.state.shared.get((fact, entry.factions.allegiance(state, lane))));
                let word = if matches!(kind, FactKind::Number { .. }) { number.to_bits() } else { number as u32 };
                globals.directory.decode(kind, |_| word)
            }
        },
        Binding::Prop(id) => match (&model.props[id].kind, program.props[id]) {
            (PropKind::Number(_), column) => Value::Number(state.number(column, lane)),
            (PropKind::Place(_), column) => Value::Point(state.point(column, lane)),
            (PropKind::LikeFact(kind), column) => globals.directory.decode(kind, |_| state.word(column, lane)),
            (PropKind::Route(_), column) => Value::Route(globals.routes.points(state.word(column, lane)).collect()),
        },
        Binding::Faction(_) => faction_names(entry)[entry.factions.faction(state, lane)].as_str().into(),
        Binding::Group(column) | Binding::Role(column) => Value::Number(state.number(column, lane)),
    })
}

/// How a field lies in columns, for reading in bulk.
pub(super) enum Storage {
    Number(Column),
    Word(Column),
    Point(Column),
    /// Shared facts, entities and routes mean nothing without the world.
    Indirect,
}

pub(super) fn storage(entry: &TypeEntry, ty: usize, field: Field) -> Result<Storage> {
    let (model, program) = (entry.archetype.model(), entry.archetype.program());
    Ok(match resolve(entry, ty, field)?.1 {
        Binding::Fact(id) => match (&model.facts[id].kind, program.facts[id]) {
            (FactKind::Number { .. }, Some(column)) => Storage::Number(column),
            (FactKind::Bool(_) | FactKind::Enum { .. }, Some(column)) => Storage::Word(column),
            (FactKind::Point(_), Some(column)) => Storage::Point(column),
            _ => Storage::Indirect,
        },
        Binding::Prop(id) => match model.props[id].kind {
            PropKind::Number(_) | PropKind::LikeFact(FactKind::Number { .. }) => Storage::Number(program.props[id]),
            PropKind::Place(_) => Storage::Point(program.props[id]),
            PropKind::LikeFact(FactKind::Bool(_) | FactKind::Enum { .. }) => Storage::Word(program.props[id]),
            PropKind::Route(_) | PropKind::LikeFact(_) => Storage::Indirect,
        },
        Binding::Faction(column) => Storage::Word(column),
        Binding::Group(column) | Binding::Role(column) => Storage::Number(column),
    })
}

fn resolve(entry: &TypeEntry, ty: usize, field: Field) -> Result<(&FieldEntry, Binding)> {
    let name = entry.archetype.behavior.name();
    let found = entry.fields.get(field.index as usize).filter(|_| field.ty.index() == ty);
    let found = found.ok_or_else(|| Error::WrongType(format!("the field is not one of type {name}")))?;
    let gone = || Error::Unknown(format!("type {name} no longer has the {} {}", noun(found.is_prop), found.name));
    Ok((found, found.binding.ok_or_else(gone)?))
}

fn faction_names(entry: &TypeEntry) -> &[String] {
    entry.archetype.model().factions.as_ref().map_or(&[], |factions| &factions.names)
}

fn noun(is_prop: bool) -> &'static str {
    if is_prop { "prop" } else { "fact" }
}
