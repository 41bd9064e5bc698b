//! The parts of a level that stand on its terrain: boxes, links, lights, areas and doors.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{coordinates, within};
use crate::error::LevelError;
use crate::limits;
use crate::math::{Point, Rect, flat};

/// Names a box of a level. No id is 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BoxId(pub u32);

/// Names a link of a level. No id is 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub u32);

/// Names a light of a level. No id is 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LightId(pub u32);

/// Names an area of a level. No id is 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AreaId(pub u32);

/// Names a door of a level. They count from 1 in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DoorId(pub u32);

/// A box that blocks movement and sight, and whose top can be walked on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solid {
    pub min: Point,
    pub max: Point,
}

/// A ladder, jump or drop between two floors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: Point,
    pub to: Point,
    pub both_ways: bool,
}

/// A light that fades to nothing at its radius. It casts no shadows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Light {
    pub name: Option<String>,
    pub position: Point,
    pub radius: f32,
    pub intensity: f32,
    pub color: [f32; 3],
    pub lit: bool,
}

/// What a box stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Blocks {
    #[default]
    All,
    /// Glass.
    Movement,
    /// Smoke.
    Sight,
}

/// Ground of some kind, such as mud or a road: every floor inside a box. Where two overlap, the later one counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Area {
    pub kind: Arc<str>,
    pub bounds: Solid,
}

/// A wall while it is shut, and nothing while it is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Door {
    pub name: Arc<str>,
    /// What a type must list among its crossings to go through it while it is shut.
    pub kind: Arc<str>,
    pub bounds: Solid,
    pub open: bool,
}

/// A box as a level keeps and saves it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "SavedBox", into = "SavedBox")]
pub(crate) struct PlacedBox {
    pub solid: Solid,
    pub blocks: Blocks,
}

#[derive(Serialize, Deserialize)]
struct SavedBox {
    min: Point,
    max: Point,
    #[serde(default)]
    blocks: Blocks,
}

impl From<SavedBox> for PlacedBox {
    fn from(SavedBox { min, max, blocks }: SavedBox) -> Self {
        Self { solid: Solid { min, max }, blocks }
    }
}

impl From<PlacedBox> for SavedBox {
    fn from(PlacedBox { solid: Solid { min, max }, blocks }: PlacedBox) -> Self {
        Self { min, max, blocks }
    }
}

/// A link as a level keeps and saves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "SavedLink", into = "SavedLink")]
pub(crate) struct PlacedLink {
    pub link: Link,
    pub kind: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
struct SavedLink {
    from: Point,
    to: Point,
    both_ways: bool,
    #[serde(default)]
    kind: Option<Arc<str>>,
}

impl From<SavedLink> for PlacedLink {
    fn from(SavedLink { from, to, both_ways, kind }: SavedLink) -> Self {
        Self { link: Link { from, to, both_ways }, kind }
    }
}

impl From<PlacedLink> for SavedLink {
    fn from(PlacedLink { link: Link { from, to, both_ways }, kind }: PlacedLink) -> Self {
        Self { from, to, both_ways, kind }
    }
}

impl Area {
    pub fn new(kind: &str, bounds: Solid) -> Self {
        Self { kind: kind.into(), bounds }
    }

    pub(crate) fn validate(&self) -> Result<(), LevelError> {
        self.bounds.validate().and(validate_kind(&self.kind))
    }
}

impl Door {
    /// A shut door of the kind `door`.
    pub fn new(name: &str, bounds: Solid) -> Self {
        Self { name: name.into(), kind: "door".into(), bounds, open: false }
    }

    /// The middle of its base.
    pub fn position(&self) -> Point {
        let Solid { min, max } = self.bounds;
        [(min[0] + max[0]) * 0.5, min[1], (min[2] + max[2]) * 0.5]
    }

    pub(crate) fn validate(&self) -> Result<(), LevelError> {
        self.bounds.validate().and(validate_kind(&self.kind))
    }
}

impl PlacedLink {
    pub fn validate(&self) -> Result<(), LevelError> {
        self.link.validate().and(self.kind.as_deref().map_or(Ok(()), validate_kind))
    }
}

pub(super) fn validate_kind(kind: &str) -> Result<(), LevelError> {
    if (1..=limits::KIND_BYTES).contains(&kind.len()) {
        return Ok(());
    }
    Err(LevelError::new(format!("a kind must be a name of 1 to {} bytes", limits::KIND_BYTES)))
}

impl Solid {
    pub(crate) fn footprint(&self) -> Rect {
        Rect { min: flat(self.min), max: flat(self.max) }
    }

    /// Whether a point is inside it, or within `slack` of a face.
    #[inline]
    pub(crate) fn holds(&self, point: Point, slack: f32) -> bool {
        (0..3).all(|axis| self.min[axis] - slack <= point[axis] && point[axis] <= self.max[axis] + slack)
    }

    pub(crate) fn validate(&self) -> Result<(), LevelError> {
        coordinates(&self.min)?;
        coordinates(&self.max)?;
        match (0..3).find(|&axis| self.min[axis] > self.max[axis]) {
            Some(axis) => Err(LevelError::new(format!(
                "min is past max in {} ({} > {})",
                ["x", "y", "z"][axis],
                self.min[axis],
                self.max[axis]
            ))),
            None => Ok(()),
        }
    }
}

impl Link {
    pub(crate) fn validate(&self) -> Result<(), LevelError> {
        coordinates(&self.from).and(coordinates(&self.to))
    }
}

impl Light {
    /// A white light of intensity 1, lit.
    pub fn new(position: Point, radius: f32) -> Self {
        Self { name: None, position, radius, intensity: 1.0, color: [1.0; 3], lit: true }
    }

    pub(crate) fn validate(&self) -> Result<(), LevelError> {
        coordinates(&self.position)?;
        within(self.radius, 0.001, limits::COORDINATE, "the radius")?;
        within(self.intensity, 0.0, 1.0e6, "the intensity")?;
        self.color.iter().try_for_each(|&part| within(part, 0.0, 1.0e6, "each part of the color"))
    }
}
