//! Reading and writing facts and props through handles that are resolved once.

mod assignment;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{FactId, FactKind, PropId, PropKind};

use super::{Common, NpcType, TypeEntry, World};
use crate::columns::Lanes;
use crate::entities::Entity;
use crate::error::{Error, Result};
use crate::value::Value;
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

pub(crate) struct FieldEntry {
    name: String,
    is_prop: bool,
    /// None once a reload has dropped it.
    binding: Option<Binding>,
}

#[derive(Clone, Copy)]
enum Binding {
    Fact(FactId),
    Prop(PropId),
    Faction(Column),
    Group(Column),
    Role(Column),
}

pub(super) fn bind(entry: &mut TypeEntry) {
    let (model, program) = (entry.blueprint.model(), entry.blueprint.program());
    let facts = model.facts.iter().enumerate().map(|(id, fact)| (&*fact.name, false, Binding::Fact(id)));
    let props = model.props.iter().enumerate().map(|(id, prop)| (&*prop.name, true, Binding::Prop(id)));
    let reserved = [
        program.faction.map(|column| ("faction", true, Binding::Faction(column))),
        entry.blueprint.grouping.as_ref().map(|grouping| ("group", true, Binding::Group(grouping.group))),
        program.role.map(|column| ("role", true, Binding::Role(column))),
    ];
    entry.fields.iter_mut().for_each(|field| field.binding = None);
    let known = entry.fields.len();
    for (name, is_prop, binding) in facts.chain(props).chain(reserved.into_iter().flatten()) {
        match entry.fields[..known].iter_mut().find(|field| field.is_prop == is_prop && field.name == name) {
            Some(field) => field.binding = Some(binding),
            None => entry.fields.push(FieldEntry { name: name.into(), is_prop, binding: Some(binding) }),
        }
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
        let fields = (0..).zip(&self.entry(ty)?.fields);
        let bound = fields.filter(move |(_, field)| field.is_prop == props && field.binding.is_some());
        Ok(bound.map(move |(index, field)| (&*field.name, Field { ty, index })))
    }

    fn field(&self, ty: NpcType, name: &str, is_prop: bool) -> Result<Field> {
        match self.fields(ty, is_prop)?.find(|&(candidate, _)| candidate == name) {
            Some((_, field)) => Ok(field),
            None => Err(Error::unknown(noun(is_prop), name, self.fields(ty, is_prop)?.map(|(name, _)| name))),
        }
    }

    /// An NPC's value of a field. For a shared fact, that is the one it will next read.
    pub fn get(&self, npc: Entity, field: Field) -> Result<Value> {
        self.npc(npc)?.get(field)
    }

    /// Writes an NPC's fact or prop. A number is floored and bounded as the fact's declaration says.
    /// Writing a shared fact writes it for all who share it.
    pub fn set(&mut self, npc: Entity, field: Field, value: impl Into<Value>) -> Result<()> {
        let place = self.common.directory.place(npc)?;
        let (state, lane) = self.populations[place.ty].row_mut(place.row);
        let Common { types, state: world, directory, routes, .. } = &mut self.common;
        let entry = &types[place.ty];
        let (field, binding) = resolve(entry, place.ty, field)?;
        let mut assignment = Assignment { entry, field, value: &value.into(), state, lane };
        match binding {
            Binding::Fact(id) => assignment.write_fact(id, directory, &mut world.shared),
            Binding::Prop(id) => assignment.write_prop(id, routes),
            Binding::Faction(column) => assignment.write_faction(column),
            Binding::Group(column) | Binding::Role(column) => assignment.write_whole_number(column),
        }
    }
}

pub(super) fn read(common: &Common, ty: usize, state: &[Cells], lane: usize, field: Field) -> Result<Value> {
    let entry = &common.types[ty];
    let (model, program) = (entry.blueprint.model(), entry.blueprint.program());
    Ok(match resolve(entry, ty, field)?.1 {
        Binding::Fact(id) => match (&model.facts[id].kind, program.facts[id]) {
            (kind, Some(column)) => Value::read(kind, state, column, lane, &common.directory),
            (kind, None) => {
                let number =
                    entry.shared[id].map_or(0.0, |fact| common.state.shared.get((fact, entry.allegiance(state, lane))));
                let word = if matches!(kind, FactKind::Number { .. }) { number.to_bits() } else { number as u32 };
                Value::decode(kind, |_| word, &common.directory)
            }
        },
        Binding::Prop(id) => match (&model.props[id].kind, program.props[id]) {
            (PropKind::Number(_), column) => Value::Number(state.number(column, lane)),
            (PropKind::Place(_), column) => Value::Point(state.point(column, lane)),
            (PropKind::Route(_), column) => Value::Route(common.routes.points(state.word(column, lane)).collect()),
        },
        Binding::Faction(_) => faction_names(entry)[entry.faction(state, lane)].as_str().into(),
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
    let (model, program) = (entry.blueprint.model(), entry.blueprint.program());
    Ok(match resolve(entry, ty, field)?.1 {
        Binding::Fact(id) => match (&model.facts[id].kind, program.facts[id]) {
            (FactKind::Number { .. }, Some(column)) => Storage::Number(column),
            (FactKind::Bool(_) | FactKind::Enum { .. }, Some(column)) => Storage::Word(column),
            (FactKind::Point(_), Some(column)) => Storage::Point(column),
            _ => Storage::Indirect,
        },
        Binding::Prop(id) => match model.props[id].kind {
            PropKind::Number(_) => Storage::Number(program.props[id]),
            PropKind::Place(_) => Storage::Point(program.props[id]),
            PropKind::Route(_) => Storage::Indirect,
        },
        Binding::Faction(column) => Storage::Word(column),
        Binding::Group(column) | Binding::Role(column) => Storage::Number(column),
    })
}

fn resolve(entry: &TypeEntry, ty: usize, field: Field) -> Result<(&FieldEntry, Binding)> {
    let name = entry.blueprint.behavior.name();
    let found = entry.fields.get(field.index as usize).filter(|_| field.ty.index() == ty);
    let found = found.ok_or_else(|| Error::WrongType(format!("the field is not one of type {name}")))?;
    let gone = || Error::Unknown(format!("type {name} no longer has the {} {}", noun(found.is_prop), found.name));
    Ok((found, found.binding.ok_or_else(gone)?))
}

fn faction_names(entry: &TypeEntry) -> &[String] {
    entry.blueprint.model().factions.as_ref().map_or(&[], |factions| &factions.names)
}

fn noun(is_prop: bool) -> &'static str {
    if is_prop { "prop" } else { "fact" }
}
