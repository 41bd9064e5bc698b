//! The values of facts and props, and the checks on numbers that come from the host.

use std::sync::Arc;

use npcc_core::math::storable;
use npcc_core::model::{FactKind, Point};
use serde::{Deserialize, Serialize};

use super::{Entity, Error, Result};

/// How far from the origin a position may be, in metres along each axis.
pub const MAX_COORDINATE: f32 = npcc_core::model::MAX_COORDINATE;

/// What a fact, a prop or a host action's argument holds.
// Recordings know a variant by its place, so a new one goes last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// A number or an int.
    Number(f32),
    /// True or false.
    Bool(bool),
    /// An enum's value or a faction, by name.
    Enum(Arc<str>),
    /// An entity, or none.
    Entity(Option<Entity>),
    /// A point or a place.
    Point(Point),
    /// A route prop.
    Route(Vec<Point>),
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(f32 => Number, bool => Bool, &str => Enum, Entity => Entity, Option<Entity> => Entity, Point => Point);
value_from!(Vec<Point> => Route, &[Point] => Route);

impl Value {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f32> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn describe(&self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Bool(_) => "true or false",
            Self::Enum(_) => "a name",
            Self::Entity(_) => "an entity",
            Self::Point(_) => "a point",
            Self::Route(_) => "a route",
        }
    }

    /// As [`Value::describe`], for the values of a fact's type.
    pub(crate) fn describe_kind(kind: &FactKind) -> &'static str {
        Self::decode(kind, |_| 0, |_| None).describe()
    }

    /// The words that a column or a payload has for it, as a value of a fact's type. There are none if it is
    /// of another type. `name` is what an error calls it.
    pub(crate) fn encode(
        &self,
        kind: &FactKind,
        name: &str,
        is_present: impl Fn(Entity) -> bool,
    ) -> Result<Option<[u32; 3]>> {
        let word = match (kind, self) {
            (&FactKind::Number { whole, min, max, .. }, &Self::Number(number)) => {
                bounded(finite(name, number)?, whole, min, max).to_bits()
            }
            (FactKind::Bool(_), &Self::Bool(on)) => u32::from(on).wrapping_neg(),
            (FactKind::Enum { members, .. }, Self::Enum(member)) => {
                let index = members.iter().position(|known| **known == **member);
                index.ok_or_else(|| Error::unknown(name, member, members.iter().map(String::as_str)))? as u32
            }
            (FactKind::Entity, &Self::Entity(Some(entity))) if !is_present(entity) => return Err(Error::StaleEntity),
            (FactKind::Entity, &Self::Entity(entity)) => entity.map_or(0, |entity| entity.reference as u32),
            (FactKind::Point(_), &Self::Point(point)) => return Ok(Some(position(point)?.map(f32::to_bits))),
            _ => return Ok(None),
        };
        Ok(Some([word; 3]))
    }

    /// Reads a value of a fact's type from the words that a column or a payload has for it.
    pub(crate) fn decode(kind: &FactKind, word: impl Fn(usize) -> u32, entity: impl Fn(u32) -> Option<Entity>) -> Self {
        match kind {
            FactKind::Number { .. } => Self::Number(f32::from_bits(word(0))),
            FactKind::Bool(_) => Self::Bool(word(0) != 0),
            FactKind::Enum { members, default } => {
                Self::Enum(members.get(word(0) as usize).unwrap_or(&members[*default as usize]).as_str().into())
            }
            FactKind::Entity => Self::Entity(entity(word(0))),
            FactKind::Point(_) => Self::Point([0, 1, 2].map(|axis| f32::from_bits(word(axis)))),
        }
    }
}

/// What a number fact keeps of a number.
pub(crate) fn bounded(number: f32, whole: bool, min: f32, max: f32) -> f32 {
    let number = storable(number);
    storable(if whole { number.floor() } else { number }.clamp(min, max))
}

pub(crate) fn finite(what: &str, number: f32) -> Result<f32> {
    if !number.is_finite() {
        return Err(Error::OutOfRange(format!("{what} must be a finite number, not {number}")));
    }
    Ok(storable(number))
}

pub(crate) fn at_least_zero(what: &str, number: f32) -> Result<f32> {
    if finite(what, number)? < 0.0 {
        return Err(Error::OutOfRange(format!("{what} must not be negative, but is {number}")));
    }
    Ok(storable(number))
}

pub(crate) fn position(point: Point) -> Result<Point> {
    if !point.iter().all(|coordinate| coordinate.abs() <= MAX_COORDINATE) {
        return Err(Error::OutOfRange(format!(
            "coordinates must be numbers within {MAX_COORDINATE:e} of 0, not {point:?}"
        )));
    }
    Ok(point.map(storable))
}
