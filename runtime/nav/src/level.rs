//! A level, and the questions that do not depend on who is asking.

mod edits;
mod fingerprint;

use std::sync::{Arc, PoisonError, RwLock};

pub use edits::Edits;

use crate::error::LevelError;
use crate::geometry::grid::Grid;
use crate::geometry::lights::Lights;
use crate::geometry::solids::{Floor, Solids};
use crate::geometry::{Fixtures, Geometry};
use crate::graph::{Graph, Shape};
use crate::limits;
use crate::math::Point;
use crate::routes::Walkable;
use crate::spec::{Body, BoxId, LevelSpec, Light, LightId, Link, LinkId, Solid};

/// Graphs kept for different sizes of body. Past this, the oldest is built again when next needed.
const KEPT_GRAPHS: usize = 32;

/// Walls, floors, links and lights. Any number of threads may ask it questions at once.
pub struct Level {
    pub(crate) geometry: Geometry,
    original: Arc<Fixtures>,
    edits: Edits,
    ambient: Option<f32>,
    fingerprint: u64,
    graphs: RwLock<Vec<Arc<Graph>>>,
}

impl Level {
    /// Builds a level. Its boxes, links and lights get ids that count from 1 in the order given.
    pub fn new(spec: LevelSpec) -> Result<Self, LevelError> {
        spec.validate()?;
        let grid = Grid::new(spec.extent(), spec.cell_size).map_err(|error| match spec.bounds {
            Some(_) => error.of("bounds"),
            None => error,
        })?;
        let fingerprint = fingerprint::of(&spec);
        let fixtures = Fixtures {
            boxes: (1..).map(BoxId).zip(spec.boxes).collect(),
            links: (1..).map(LinkId).zip(spec.links).collect(),
            lights: (1..).map(LightId).zip(spec.lights).collect(),
        };
        let mut solids = Solids::new(grid, spec.terrain, spec.ground, spec.step_height, spec.max_slope)?;
        let mut lights = Lights::new(grid);
        check_cover("boxes", fixtures.boxes.values().map(|solid| solids.footprint(solid).count()).sum())?;
        check_cover("lights", fixtures.lights.values().map(|light| lights.footprint(light).count()).sum())?;
        fixtures.boxes.iter().for_each(|(&id, solid)| solids.insert(id, solid));
        fixtures.lights.iter().for_each(|(&id, light)| lights.insert(id, light));
        (0..grid.cluster_count()).for_each(|cluster| solids.rebuild(cluster));
        if solids.places() > limits::PLACES {
            return Err(LevelError::new(format!(
                "the level's floors need {} cells, and the limit is {}; use a larger cellSize",
                solids.places(),
                limits::PLACES
            )));
        }
        Ok(Self {
            original: Arc::new(fixtures.clone()),
            geometry: Geometry {
                solids,
                lights,
                fixtures,
                drop_height: spec.drop_height,
                stealth_cost: spec.stealth_cost,
            },
            edits: Edits::default(),
            ambient: spec.ambient,
            fingerprint,
            graphs: RwLock::default(),
        })
    }

    /// Where a body can go. The first call for a size of body maps the whole level for it; later ones take a lock
    /// and little else.
    pub fn walkable(&self, body: Body) -> Walkable<'_> {
        let shape = Shape::of(body, self.cell_size());
        let find = |graphs: &[Arc<Graph>]| graphs.iter().find(|graph| graph.shape == shape).cloned();
        let known = find(&self.graphs.read().unwrap_or_else(PoisonError::into_inner));
        let graph = known.unwrap_or_else(|| {
            let mut graphs = self.graphs.write().unwrap_or_else(PoisonError::into_inner);
            find(&graphs).unwrap_or_else(|| {
                if graphs.len() == KEPT_GRAPHS {
                    graphs.remove(0);
                }
                let graph = Arc::new(Graph::new(shape, &self.geometry));
                graphs.push(Arc::clone(&graph));
                graph
            })
        });
        Walkable::new(&self.geometry, graph, body)
    }

    /// Whether nothing solid lies between two points. Nothing outside the bounds blocks.
    pub fn line_of_sight(&self, from: Point, to: Point) -> bool {
        self.geometry.solids.line_of_sight(from, to)
    }

    /// The ambient light plus that of every lit light in range.
    pub fn light_at(&self, point: Point) -> f32 {
        let unlit = if self.geometry.fixtures.lights.is_empty() { 1.0 } else { 0.0 };
        self.ambient.unwrap_or(unlit) + self.geometry.lights.at(point)
    }

    /// The height of the floor that a point is on or above. There is none inside a wall or over a void.
    pub fn floor_at(&self, point: Point) -> Option<f32> {
        let solids = &self.geometry.solids;
        solids.surface([point[0], point[2]], solids.floor_under(point)?.y())
    }

    /// Whether a wall, a ledge, or a ceiling lower than `height` lies within `reach` of the feet at `from`, toward
    /// the unit vector `direction` (x and z).
    pub fn blocked_ahead(&self, from: Point, direction: [f32; 2], reach: f32, height: f32) -> bool {
        self.geometry.solids.blocked_ahead(from, direction, reach, height)
    }

    /// Least x, least z, greatest x and greatest z of the grid.
    pub fn bounds(&self) -> [f32; 4] {
        let Grid { origin: [x, z], cell_size, size: [columns, rows], .. } = self.geometry.solids.grid;
        [x, z, x + columns as f32 * cell_size, z + rows as f32 * cell_size]
    }

    pub fn cell_size(&self) -> f32 {
        self.geometry.solids.grid.cell_size
    }

    /// Columns (along x) and rows (along z).
    pub fn size(&self) -> [usize; 2] {
        self.geometry.solids.grid.size.map(|cells| cells as usize)
    }

    /// The heights of a cell's floors, lowest first.
    pub fn floors(&self, column: usize, row: usize) -> impl Iterator<Item = f32> + '_ {
        self.geometry.solids.floors([column, row].map(|n| n.min(limits::SIDE) as i32)).map(Floor::y)
    }

    pub fn boxes(&self) -> impl Iterator<Item = (BoxId, &Solid)> {
        self.geometry.fixtures.boxes.iter().map(|(&id, solid)| (id, solid))
    }

    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.geometry.fixtures.links.iter().map(|(&id, link)| (id, link))
    }

    pub fn lights(&self) -> impl Iterator<Item = (LightId, &Light)> {
        self.geometry.fixtures.lights.iter().map(|(&id, light)| (id, light))
    }

    /// The first light with this name.
    pub fn light_named(&self, name: &str) -> Option<LightId> {
        self.lights().find(|(_, light)| light.name.as_deref() == Some(name)).map(|(id, _)| id)
    }

    /// Identifies the description that the level was built from. Edits do not change it.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

fn check_cover(name: &str, cells: usize) -> Result<(), LevelError> {
    if cells <= limits::COVERED_CELLS {
        return Ok(());
    }
    let message = format!("together they cover {cells} cells, and the limit is {}", limits::COVERED_CELLS);
    Err(LevelError::new(message).of(name))
}

impl Clone for Level {
    fn clone(&self) -> Self {
        Self {
            geometry: self.geometry.clone(),
            original: Arc::clone(&self.original),
            edits: self.edits.clone(),
            graphs: RwLock::new(self.graphs.read().unwrap_or_else(PoisonError::into_inner).clone()),
            ..*self
        }
    }
}

impl std::fmt::Debug for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Level").field("bounds", &self.bounds()).field("size", &self.size()).finish_non_exhaustive()
    }
}
