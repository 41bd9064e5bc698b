//! The description that a level is built from.

use serde::{Deserialize, Serialize};

use crate::error::LevelError;
use crate::limits;
use crate::math::Point;

/// Names a box of a level. No id is 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BoxId(pub u32);

/// Names a link of a level. No id is 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub u32);

/// Names a light of a level. No id is 0, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LightId(pub u32);

/// Everything that makes a level. Start from [`LevelSpec::flat`] or [`LevelSpec::from_terrain`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelSpec {
    /// Least x, least z, greatest x, greatest z. Without them the level is as large as its terrain, or with no
    /// terrain reaches 50 m past the origin and everything in it.
    pub bounds: Option<[f32; 4]>,
    /// The side of a cell, above 0. Walls grow to whole cells for walking.
    pub cell_size: f32,
    /// Whether there is a floor at y = 0 everywhere.
    pub ground: bool,
    pub terrain: Option<Terrain>,
    pub boxes: Vec<Solid>,
    pub links: Vec<Link>,
    pub lights: Vec<Light>,
    /// The tallest step that is walked up or down.
    pub step_height: f32,
    /// The tallest ledge that a route may drop from.
    pub drop_height: f32,
    /// The steepest walkable face of a mesh, in degrees from 0 to 89.
    pub max_slope: f32,
    /// The light that is everywhere. Without it, 1 while the level has no lights and otherwise 0.
    pub ambient: Option<f32>,
    /// A stealthy metre costs `1 + stealth_cost * light`.
    pub stealth_cost: f32,
}

/// The part of a level that edits never change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Terrain {
    Mask(Mask),
    Mesh(Mesh),
}

/// Tiles that are either floor at y = 0, or wall of endless height.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    pub(crate) first: [i32; 2],
    pub(crate) size: [usize; 2],
    pub(crate) blocked: Vec<bool>,
}

/// Triangles. Which way they face does not matter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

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

/// Who is walking. A body keeps `radius` from walls along both axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    pub radius: f32,
    pub height: f32,
    /// Whether routes avoid light.
    pub stealth: bool,
}

impl Body {
    pub const fn new(radius: f32, height: f32) -> Self {
        Self { radius, height, stealth: false }
    }

    #[must_use]
    pub const fn with_stealth(self, stealth: bool) -> Self {
        Self { stealth, ..self }
    }
}

impl Default for Body {
    /// A person.
    fn default() -> Self {
        Self::new(0.35, 1.8)
    }
}

impl Default for LevelSpec {
    fn default() -> Self {
        Self {
            bounds: None,
            cell_size: 0.5,
            ground: true,
            terrain: None,
            boxes: Vec::new(),
            links: Vec::new(),
            lights: Vec::new(),
            step_height: 0.45,
            drop_height: 1.2,
            max_slope: 47.0,
            ambient: None,
            stealth_cost: 10.0,
        }
    }
}

impl LevelSpec {
    /// Level ground at y = 0, with cells of half a metre.
    pub fn flat(bounds: [f32; 4]) -> Self {
        Self { bounds: Some(bounds), ..Self::default() }
    }

    /// A level with no ground but the terrain's own. A mask gets cells of one metre, one for each tile.
    pub fn from_terrain(terrain: Terrain) -> Self {
        let cell_size = if matches!(terrain, Terrain::Mask(_)) { 1.0 } else { 0.5 };
        Self { cell_size, ground: false, terrain: Some(terrain), ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result<(), LevelError> {
        let settings = [
            ("cellSize", self.cell_size, 0.001, 10_000.0),
            ("stepHeight", self.step_height, 0.0, limits::COORDINATE),
            ("dropHeight", self.drop_height, 0.0, limits::COORDINATE),
            ("maxSlope", self.max_slope, 0.0, 89.0),
            ("ambient", self.ambient.unwrap_or(0.0), 0.0, 1.0e6),
            ("stealthCost", self.stealth_cost, 0.0, 1.0e6),
        ];
        for (name, value, least, most) in settings {
            within(value, least, most, "it").map_err(|error| error.of(name))?;
        }
        if let Some([min_x, min_z, max_x, max_z]) = self.bounds {
            coordinates(&[min_x, min_z, max_x, max_z]).map_err(|error| error.of("bounds"))?;
            if min_x >= max_x || min_z >= max_z {
                let message = "they enclose nothing; the order is least x, least z, greatest x, greatest z";
                return Err(LevelError::new(message).of("bounds"));
            }
        }
        each("boxes", &self.boxes, Solid::validate)?;
        each("links", &self.links, Link::validate)?;
        each("lights", &self.lights, Light::validate)?;
        match &self.terrain {
            Some(Terrain::Mesh(mesh)) => mesh.validate(),
            _ => Ok(()),
        }
    }

    /// The bounds, given or implied.
    pub(crate) fn extent(&self) -> [f32; 4] {
        const MARGIN: f32 = 50.0;
        let around = |points: &mut dyn Iterator<Item = Point>| {
            points.fold([f32::MAX, f32::MAX, f32::MIN, f32::MIN], |[a, b, c, d], [x, _, z]| {
                [a.min(x), b.min(z), c.max(x), d.max(z)]
            })
        };
        match (self.bounds, &self.terrain) {
            (Some(bounds), _) => bounds,
            (None, Some(Terrain::Mask(Mask { first: [x, z], size: [columns, rows], .. }))) => {
                [*x, *z, x + *columns as i32, z + *rows as i32].map(|cells| cells as f32 * self.cell_size)
            }
            (None, Some(Terrain::Mesh(mesh))) => {
                around(&mut mesh.triangles.iter().flatten().map(|&index| mesh.vertices[index as usize]))
            }
            (None, None) => {
                let corners = self.boxes.iter().flat_map(|solid| [solid.min, solid.max]);
                let ends = self.links.iter().flat_map(|link| [link.from, link.to]);
                let lamps = self.lights.iter().map(|light| light.position);
                let [a, b, c, d] = around(&mut corners.chain(ends).chain(lamps).chain([[0.0; 3]]));
                [a - MARGIN, b - MARGIN, c + MARGIN, d + MARGIN].map(|x| (x / self.cell_size).round() * self.cell_size)
            }
        }
    }
}

impl Mask {
    /// Asks `is_blocked(column, row)` about every tile. Tile (0, 0) has its least corner at the origin.
    pub fn from_fn(
        columns: usize,
        rows: usize,
        mut is_blocked: impl FnMut(usize, usize) -> bool,
    ) -> Result<Self, LevelError> {
        check_grid_size(columns as f64, rows as f64)?;
        let blocked = (0..rows * columns).map(|index| is_blocked(index % columns, index / columns)).collect();
        Ok(Self { first: [0, 0], size: [columns, rows], blocked })
    }

    /// Moves the mask so that its first tile lies in this column and row of the world.
    #[must_use]
    pub fn starting_at(self, column: i32, row: i32) -> Self {
        Self { first: [column, row].map(|cells| cells.clamp(-(1 << 24), 1 << 24)), ..self }
    }

    /// Columns and rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Whether the tile in this column and row of the world is a wall; `None` outside the mask.
    pub fn is_blocked(&self, column: i32, row: i32) -> Option<bool> {
        let column = usize::try_from(column.checked_sub(self.first[0])?).ok()?;
        let row = usize::try_from(row.checked_sub(self.first[1])?).ok()?;
        (column < self.size[0] && row < self.size[1]).then(|| self.blocked[row * self.size[0] + column])
    }
}

impl Mesh {
    fn validate(&self) -> Result<(), LevelError> {
        let count = self.triangles.len();
        if count == 0 {
            return Err(LevelError::new("the mesh has no faces"));
        }
        if count > limits::TRIANGLES {
            let limit = limits::TRIANGLES;
            return Err(LevelError::new(format!("the mesh has {count} triangles, and the limit is {limit}")));
        }
        for (number, triangle) in self.triangles.iter().enumerate() {
            for &index in triangle {
                let missing = || LevelError::new(format!("triangle {number} uses vertex {index}, which is missing"));
                coordinates(self.vertices.get(index as usize).ok_or_else(missing)?)?;
            }
        }
        Ok(())
    }
}

impl Solid {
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

pub(crate) fn check_grid_size(columns: f64, rows: f64) -> Result<(), LevelError> {
    if columns < 1.0 || rows < 1.0 {
        return Err(LevelError::new(format!("the level is {columns} by {rows} cells, so there is nothing in it")));
    }
    if columns.max(rows) > limits::SIDE as f64 || columns * rows > limits::CELLS as f64 {
        return Err(LevelError::new(format!(
            "the level is {columns} by {rows} cells, and the limit is {} cells with at most {} on a side",
            limits::CELLS,
            limits::SIDE
        )));
    }
    Ok(())
}

fn each<T>(name: &str, items: &[T], validate: fn(&T) -> Result<(), LevelError>) -> Result<(), LevelError> {
    if items.len() > limits::FIXTURES {
        let message = format!("there are {}, and the limit is {}", items.len(), limits::FIXTURES);
        return Err(LevelError::new(message).of(name));
    }
    items.iter().enumerate().try_for_each(|(i, item)| validate(item).map_err(|error| error.of(format!("{name}[{i}]"))))
}

pub(crate) fn coordinates(values: &[f32]) -> Result<(), LevelError> {
    values.iter().try_for_each(|&value| within(value, -limits::COORDINATE, limits::COORDINATE, "a coordinate"))
}

fn within(value: f32, least: f32, most: f32, what: &str) -> Result<(), LevelError> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(LevelError::new(format!("{what} must be from {least} to {most}, not {value}")))
}
