//! Handles, points and values as C sees them.

use npcc_runtime::{Entity, Error, Point, Value};

use crate::call::{Failure, Outcome, Text, slice};
use crate::loans::Loan;

/// An NPC, a thing, a player or a door, or 0 for none. It stays valid across snapshots, and is never
/// mistaken for a later entity.
pub type NpccEntity = u64;

/// A behaviour that has been added to a world. Types count from 1 in the order they were added.
pub type NpccType = u32;

/// A fact or a prop of one type. It stays good across reloads and restores for as long as the type has
/// something of that name.
pub type NpccField = u64;

/// Names one start of a host action.
pub type NpccToken = u64;

/// A point or a direction, in metres with Y up.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct NpccVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl From<Point> for NpccVec3 {
    fn from([x, y, z]: Point) -> Self {
        Self { x, y, z }
    }
}

impl From<NpccVec3> for Point {
    fn from(point: NpccVec3) -> Self {
        [point.x, point.y, point.z]
    }
}

pub(crate) fn entity(bits: NpccEntity) -> Outcome<Entity> {
    Ok(Entity::from_bits(bits).ok_or(Error::StaleEntity)?)
}

pub(crate) fn optional_entity(bits: NpccEntity) -> Outcome<Option<Entity>> {
    (bits != 0).then(|| entity(bits)).transpose()
}

pub(crate) fn entity_bits(entity: Option<Entity>) -> NpccEntity {
    entity.map_or(0, Entity::to_bits)
}

/// Which field of an `NpccValue` holds it.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum NpccValueKind {
    Number = 1,
    Boolean = 2,
    Name = 3,
    Entity = 4,
    Point = 5,
    Route = 6,
}

/// What a fact, a prop or a host action's argument holds.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NpccValue {
    /// An `NpccValueKind`.
    pub kind: u32,
    /// A number or an int.
    pub number: f32,
    pub boolean: bool,
    /// A point or a place.
    pub point: NpccVec3,
    /// An enum's value, or a faction.
    pub name: Text,
    pub entity: NpccEntity,
    pub route: *const NpccVec3,
    pub route_count: usize,
}

impl NpccValue {
    fn blank(kind: u32) -> Self {
        let (point, route) = (NpccVec3::default(), std::ptr::null());
        Self { kind, number: 0.0, boolean: false, point, name: Text::NULL, entity: 0, route, route_count: 0 }
    }

    pub(crate) fn lend(loan: &mut Loan<'_>, value: &Value) -> Self {
        let of = |kind: NpccValueKind| Self::blank(kind as u32);
        match *value {
            Value::Number(number) => Self { number, ..of(NpccValueKind::Number) },
            Value::Bool(boolean) => Self { boolean, ..of(NpccValueKind::Boolean) },
            Value::Enum(ref name) => Self { name: loan.name(name), ..of(NpccValueKind::Name) },
            Value::Entity(entity) => Self { entity: entity_bits(entity), ..of(NpccValueKind::Entity) },
            Value::Point(point) => Self { point: point.into(), ..of(NpccValueKind::Point) },
            Value::Route(ref points) => {
                let (route, route_count) = loan.list(points, |_, &point| point.into());
                Self { route, route_count, ..of(NpccValueKind::Route) }
            }
            _ => Self::blank(0),
        }
    }

    pub(crate) fn read(&self) -> Outcome<Value> {
        use NpccValueKind::*;
        let kind = [Number, Boolean, Name, Entity, Point, Route].into_iter().find(|&kind| kind as u32 == self.kind);
        Ok(match kind.ok_or_else(|| Failure::invalid(format!("{} is not an NpccValueKind", self.kind)))? {
            Number => Value::Number(self.number),
            Boolean => Value::Bool(self.boolean),
            Name => Value::Enum(self.name.read("the value's name")?.into()),
            Entity => Value::Entity(optional_entity(self.entity)?),
            Point => Value::Point(self.point.into()),
            Route => {
                // SAFETY: the header asks that a pointer with a count has that many items.
                let points = unsafe { slice(self.route, self.route_count, "the value's route") }?;
                Value::Route(points.iter().map(|&point| point.into()).collect())
            }
        })
    }
}
