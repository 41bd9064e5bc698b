//! A level, and the questions that do not depend on who is asking.

mod edits;
mod fingerprint;

use std::sync::{Arc, PoisonError, RwLock};

pub use edits::Edits;

use crate::error::LevelError;
use crate::float_mode::FloatMode;
use crate::geometry::floors::floors;
use crate::geometry::mesh::ON_ITS_SIDE;
use crate::geometry::rays::Obstruction;
use crate::geometry::{Fixtures, Geometry};
use crate::graph::Graph;
use crate::limits;
use crate::math::{Point, Rect, flat, unsigned_zero};
use crate::routes::Walkable;
use crate::spec::{
    Agent, Area, AreaId, Blocks, Body, BoxId, Door, DoorId, LevelSpec, Light, LightId, Link, LinkId, Solid,
};

/// Graphs kept for bodies that no world has asked to keep. Past this, the oldest is built again when next needed.
const SPARE_GRAPHS: usize = 32;

/// Walls, floors, links and lights. Any number of threads may ask it questions at once.
pub struct Level {
    geometry: Geometry,
    original: Arc<Fixtures>,
    edits: Edits,
    ambient: Option<f32>,
    fingerprint: u64,
    spec: Arc<LevelSpec>,
    graphs: RwLock<Vec<Arc<Graph>>>,
    kept: Vec<Agent>,
}

impl Level {
    /// Builds a level. Its boxes, links, lights, areas and doors get ids that count from 1 in the order given.
    pub fn new(spec: LevelSpec) -> Result<Self, LevelError> {
        let _mode = FloatMode::set();
        spec.validate()?;
        let (fingerprint, ambient) = (fingerprint::of(&spec), spec.ambient);
        let geometry = Geometry::new(spec.clone())?;
        check_floor(&geometry)?;
        let original = Arc::new(geometry.fixtures.clone());
        Ok(Self {
            geometry,
            original,
            edits: Edits::default(),
            ambient,
            fingerprint,
            spec: Arc::new(spec),
            graphs: RwLock::default(),
            kept: Vec::new(),
        })
    }

    /// Where a body can go. The first call for a size of body maps the whole level for it; later ones take a lock
    /// and little else.
    pub fn walkable(&self, body: Body) -> Walkable<'_> {
        let known = self.find(|agent| agent.areas.is_empty() && is_same(agent.body, body));
        Walkable::new(&self.geometry, known.unwrap_or_else(|| self.map(&body.into())))
    }

    /// As [`Level::walkable`], for one that minds areas.
    #[doc(hidden)]
    pub fn walkable_for(&self, agent: &Agent) -> Walkable<'_> {
        let known = self.find(|known| is_same(known.body, agent.body) && known.areas == agent.areas);
        Walkable::new(&self.geometry, known.unwrap_or_else(|| self.map(agent)))
    }

    /// Maps the level for these now, and keeps it mapped for them in place of those given before.
    #[doc(hidden)]
    pub fn keep_mapped(&mut self, agents: Vec<Agent>) {
        self.kept = agents;
        self.kept.iter().for_each(|agent| drop(self.walkable_for(agent)));
    }

    fn find(&self, is_wanted: impl Fn(&Agent) -> bool) -> Option<Arc<Graph>> {
        self.graphs.read().unwrap_or_else(PoisonError::into_inner).iter().find(|graph| is_wanted(&graph.agent)).cloned()
    }

    fn map(&self, agent: &Agent) -> Arc<Graph> {
        let _mode = FloatMode::set();
        let mut graphs = self.graphs.write().unwrap_or_else(PoisonError::into_inner);
        // Another thread may have got here first.
        if let Some(graph) = graphs.iter().find(|graph| graph.agent == *agent) {
            return graph.clone();
        }
        let graph = Arc::new(Graph::new(agent, &self.geometry, &graphs));
        let is_spare = |graph: &Arc<Graph>| !self.kept.contains(&graph.agent);
        if graphs.iter().filter(|graph| is_spare(graph)).count() >= SPARE_GRAPHS
            && let Some(oldest) = graphs.iter().position(is_spare)
        {
            graphs.remove(oldest);
        }
        graphs.push(graph.clone());
        graph
    }

    /// Whether nothing that blocks sight lies between two points. Nothing outside the bounds blocks.
    #[inline]
    pub fn line_of_sight(&self, from: Point, to: Point) -> bool {
        !self.geometry.is_obstructed(from, to, Obstruction::Sight, None)
    }

    /// As [`Level::line_of_sight`], but a box or door that holds `to` does not hide it.
    #[doc(hidden)]
    pub fn sees_thing(&self, from: Point, to: Point) -> bool {
        !self.geometry.is_obstructed(from, to, Obstruction::Sight, Some(to))
    }

    /// Whether something that blocks movement lies between two points, other than a box or door that holds `to`.
    #[doc(hidden)]
    pub fn wall_between(&self, from: Point, to: Point) -> bool {
        self.geometry.is_obstructed(from, to, Obstruction::Movement, Some(to))
    }

    /// As [`Level::wall_between`], for two points on floors: whatever can be stepped over is no wall.
    #[doc(hidden)]
    pub fn wall_between_feet(&self, from: Point, to: Point) -> bool {
        self.geometry.wall_between_feet(from, to)
    }

    /// The kind of the topmost area at a point on a floor.
    #[inline]
    pub fn area_at(&self, point: Point) -> Option<&str> {
        self.geometry.area_at(point).map(|kind| &**kind)
    }

    /// The kinds of area that its terrain names.
    #[doc(hidden)]
    pub fn terrain_kinds(&self) -> impl Iterator<Item = &str> {
        self.geometry.terrain_kinds.names.iter().map(|name| &**name)
    }

    /// The ambient light plus that of every lit light in range.
    pub fn light_at(&self, point: Point) -> f32 {
        let unlit = if self.geometry.fixtures.lights.is_empty() { 1.0 } else { 0.0 };
        self.ambient.unwrap_or(unlit) + self.geometry.lights.at(point)
    }

    /// The height of the floor that a point is on or above. There is none inside a wall or over a void.
    pub fn floor_at(&self, point: Point) -> Option<f32> {
        self.geometry.floor_under(point).map(|floor| unsigned_zero(floor.high))
    }

    /// The height of the lowest floor above a point.
    #[doc(hidden)]
    pub fn floor_above(&self, point: Point) -> Option<f32> {
        floors(&self.geometry.stack_at(flat(point))).map(|(floor, _)| unsigned_zero(floor.high)).find(|&y| y > point[1])
    }

    /// Whether a wall, a ledge, or a ceiling lower than `height` lies within `reach` of the feet at `from`, toward
    /// the unit vector `direction` (x and z).
    pub fn blocked_ahead(&self, from: Point, direction: [f32; 2], reach: f32, height: f32) -> bool {
        self.geometry.blocked_ahead(from, direction, reach, height)
    }

    /// Least x, least z, greatest x and greatest z.
    pub fn bounds(&self) -> [f32; 4] {
        let Rect { min, max } = self.geometry.grid.bounds;
        [min[0], min[1], max[0], max[1]]
    }

    pub fn cell_size(&self) -> f32 {
        self.geometry.grid.cell_size
    }

    /// The tallest step that is walked up or down.
    pub fn step_height(&self) -> f32 {
        self.geometry.step_height
    }

    /// Columns (along x) and rows (along z).
    pub fn size(&self) -> [usize; 2] {
        self.geometry.grid.size.map(|cells| cells as usize)
    }

    /// The heights of a cell's floors, lowest first. Whatever reaches into the cell counts as filling it.
    pub fn floors(&self, column: usize, row: usize) -> impl Iterator<Item = f32> + '_ {
        let (grid, cell) = (self.geometry.grid, [column, row].map(|n| n.min(limits::SIDE + 1) as i32));
        let [min, max] = [0, 1].map(|offset| [0, 1].map(|axis| grid.line(axis, cell[axis] + offset)));
        (min[0] < max[0] && min[1] < max[1]).then(|| self.geometry.floors_in(Rect { min, max })).into_iter().flatten()
    }

    pub fn boxes(&self) -> impl Iterator<Item = (BoxId, &Solid)> {
        self.geometry.fixtures.boxes.iter().map(|(&id, placed)| (id, &placed.solid))
    }

    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.geometry.fixtures.links.iter().map(|(&id, placed)| (id, &placed.link))
    }

    /// What a box stops.
    pub fn box_blocks(&self, id: BoxId) -> Option<Blocks> {
        self.geometry.fixtures.boxes.get(&id).map(|placed| placed.blocks)
    }

    /// A link's kind, if it has one.
    pub fn link_kind(&self, id: LinkId) -> Option<&str> {
        self.geometry.fixtures.links.get(&id)?.kind.as_deref()
    }

    pub fn areas(&self) -> impl Iterator<Item = (AreaId, &Area)> {
        self.geometry.fixtures.areas.iter().map(|(&id, area)| (id, area))
    }

    pub fn doors(&self) -> impl ExactSizeIterator<Item = (DoorId, &Door)> {
        self.geometry.doors.iter().enumerate().map(|(index, door)| (DoorId(index as u32 + 1), door))
    }

    pub fn door(&self, id: DoorId) -> Option<&Door> {
        self.geometry.doors.get((id.0 as usize).checked_sub(1)?)
    }

    /// The first door with this name.
    pub fn door_named(&self, name: &str) -> Option<DoorId> {
        self.doors().find(|(_, door)| *door.name == *name).map(|(id, _)| id)
    }

    pub fn lights(&self) -> impl Iterator<Item = (LightId, &Light)> {
        self.geometry.fixtures.lights.iter().map(|(&id, light)| (id, light))
    }

    /// The first light with this name.
    pub fn light_named(&self, name: &str) -> Option<LightId> {
        self.lights().find(|(_, light)| light.name.as_deref() == Some(name)).map(|(id, _)| id)
    }

    /// The description that the level was built from, which a recording keeps.
    #[doc(hidden)]
    pub fn spec(&self) -> &Arc<LevelSpec> {
        &self.spec
    }

    /// Identifies the description that the level was built from. Edits do not change it. It leaves out the names of lights
    /// and doors, and what a file adds to its tiles or triangles: kinds of area, and shapes finer than a tile.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

/// Bit for bit, so that even a body of NaN is mapped only once.
#[inline]
fn is_same(a: Body, b: Body) -> bool {
    [a.radius, a.height, a.fly].map(f32::to_bits) == [b.radius, b.height, b.fly].map(f32::to_bits)
        && a.stealth == b.stealth
}

/// Refuses terrain that gives nothing to stand on. A level of boxes alone may get its floors later.
fn check_floor(geometry: &Geometry) -> Result<(), LevelError> {
    if geometry.ground || !geometry.fixtures.boxes.is_empty() {
        return Ok(());
    }
    let cause = match (&geometry.tiles, &geometry.mesh) {
        (Some(tiles), _) if !tiles.mask.blocked.contains(&false) => "every tile is a wall",
        (_, Some(mesh)) if !mesh.has_floor() => {
            &format!("every face of the mesh is steeper than maxSlope; {ON_ITS_SIDE}")
        }
        (_, Some(mesh)) if !mesh.footprint().meets(geometry.grid.bounds) => "the mesh lies outside the bounds",
        _ => return Ok(()),
    };
    Err(LevelError::new(format!("the level has no floor: {cause}")))
}

impl Clone for Level {
    fn clone(&self) -> Self {
        Self {
            geometry: self.geometry.clone(),
            original: Arc::clone(&self.original),
            spec: Arc::clone(&self.spec),
            edits: self.edits.clone(),
            graphs: RwLock::new(self.graphs.read().unwrap_or_else(PoisonError::into_inner).clone()),
            kept: self.kept.clone(),
            ..*self
        }
    }
}

impl std::fmt::Debug for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Level").field("bounds", &self.bounds()).field("size", &self.size()).finish_non_exhaustive()
    }
}
