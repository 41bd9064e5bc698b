//! The description that a level is built from.

mod agent;
mod axes;
mod fixtures;
mod terrain;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use agent::{Agent, Body, Passage, Permits};
pub use axes::Axes;
pub use fixtures::{Area, AreaId, Blocks, BoxId, Door, DoorId, Light, LightId, Link, LinkId, Solid};
pub(crate) use fixtures::{PlacedBox, PlacedLink};
pub(crate) use terrain::TerrainKinds;
pub use terrain::{Mask, Mesh, Terrain};

use crate::error::LevelError;
use crate::limits;
use crate::math::Rect;

/// Everything that makes a level. Start from [`LevelSpec::flat`] or [`LevelSpec::from_terrain`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LevelSpec {
    /// Least x, least z, greatest x, greatest z. Without them the level is as large as its terrain, or with no
    /// terrain reaches 50 m past the origin and everything in it.
    pub bounds: Option<[f32; 4]>,
    /// The side of a tile, above 0. Without tiles it only sets the scale at which the level is stored.
    pub cell_size: f32,
    /// Whether there is a floor at y = 0 everywhere.
    pub ground: bool,
    pub terrain: Option<Terrain>,
    pub boxes: Vec<Solid>,
    pub links: Vec<Link>,
    pub lights: Vec<Light>,
    pub areas: Vec<Area>,
    pub doors: Vec<Door>,
    /// The boxes that stop only one thing, by the ids that they will get: 1 for the first of `boxes`.
    pub box_blocks: BTreeMap<BoxId, Blocks>,
    /// Likewise, the links that have a kind.
    pub link_kinds: BTreeMap<LinkId, Arc<str>>,
    /// Whether the mesh is already where the centre of a body may go, so that no radius is kept from its edges.
    pub navmesh: bool,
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
    pub(crate) terrain_kinds: TerrainKinds,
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
            areas: Vec::new(),
            doors: Vec::new(),
            box_blocks: BTreeMap::new(),
            link_kinds: BTreeMap::new(),
            navmesh: false,
            terrain_kinds: TerrainKinds::default(),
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
        each("areas", &self.areas, Area::validate)?;
        each("doors", &self.doors, Door::validate)?;
        self.box_blocks.keys().try_for_each(|id| known("box_blocks", id.0, self.boxes.len()))?;
        for (id, kind) in &self.link_kinds {
            known("link_kinds", id.0, self.links.len())?;
            fixtures::validate_kind(kind).map_err(|error| error.of(format!("links[{}]", id.0 - 1)))?;
        }
        match &self.terrain {
            Some(Terrain::Mesh(mesh)) => mesh.validate(),
            Some(Terrain::Mask(mask)) => mask.validate(),
            None => Ok(()),
        }
    }

    /// The bounds, given or implied.
    pub(crate) fn extent(&self) -> [f32; 4] {
        const MARGIN: f32 = 50.0;
        let edges = |Rect { min, max }| [min[0], min[1], max[0], max[1]];
        match (self.bounds, &self.terrain) {
            (Some(bounds), _) => bounds,
            (None, Some(Terrain::Mask(Mask { first: [x, z], size: [columns, rows], .. }))) => {
                [*x, *z, x + *columns as i32, z + *rows as i32].map(|cells| cells as f32 * self.cell_size)
            }
            (None, Some(Terrain::Mesh(mesh))) => {
                edges(Rect::around(mesh.triangles.iter().flatten().map(|&index| mesh.vertices[index as usize])))
            }
            (None, None) => {
                let (areas, doors) =
                    (self.areas.iter().map(|area| &area.bounds), self.doors.iter().map(|door| &door.bounds));
                let corners = self.boxes.iter().chain(areas).chain(doors).flat_map(|solid| [solid.min, solid.max]);
                let ends = self.links.iter().flat_map(|link| [link.from, link.to]);
                let lamps = self.lights.iter().map(|light| light.position);
                let all = Rect::around(corners.chain(ends).chain(lamps).chain([[0.0; 3]]));
                edges(all.grown(MARGIN)).map(|x| (x / self.cell_size).round() * self.cell_size)
            }
        }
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

/// Refuses an id in the map `name` that none of `count` boxes or links will get.
fn known(name: &str, id: u32, count: usize) -> Result<(), LevelError> {
    if (1..=count).contains(&(id as usize)) {
        return Ok(());
    }
    Err(LevelError::new(format!("there is no id {id}; ids count from 1, and there are {count}")).of(name))
}

fn coordinates(values: &[f32]) -> Result<(), LevelError> {
    values.iter().try_for_each(|&value| within(value, -limits::COORDINATE, limits::COORDINATE, "a coordinate"))
}

fn within(value: f32, least: f32, most: f32, what: &str) -> Result<(), LevelError> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(LevelError::new(format!("{what} must be from {least} to {most}, not {value}")))
}
