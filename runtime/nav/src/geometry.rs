//! What a level is made of, whoever walks in it. It is kept exactly as it was given.

pub(crate) mod buckets;
pub(crate) mod floors;
pub(crate) mod grid;
pub(crate) mod lights;
pub(crate) mod mesh;
pub(crate) mod polygon;
pub(crate) mod rays;
pub(crate) mod tiles;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::buckets::Buckets;
use self::grid::Grid;
use self::lights::Lights;
use self::mesh::IndexedMesh;
use self::tiles::Tiles;
use crate::error::LevelError;
use crate::limits;
use crate::math::{HAIR, Point, flat};
use crate::spec::{
    Area, AreaId, BoxId, Door, DoorId, LevelSpec, Light, LightId, LinkId, PlacedBox, PlacedLink, Terrain, TerrainKinds,
};

/// All that a graph is built from.
#[derive(Clone)]
pub(crate) struct Geometry {
    pub grid: Grid,
    /// Whether there is a floor at y = 0 wherever there is no tile.
    pub ground: bool,
    pub tiles: Option<Arc<Tiles>>,
    pub mesh: Option<Arc<IndexedMesh>>,
    pub terrain_kinds: Arc<TerrainKinds>,
    pub navmesh: bool,
    pub fixtures: Fixtures,
    pub doors: Vec<Door>,
    pub step_height: f32,
    pub drop_height: f32,
    pub stealth_cost: f32,
    // The fixtures and doors again, by place.
    pub boxes_near: Buckets<BoxId, PlacedBox>,
    pub areas_near: Buckets<AreaId, Area>,
    pub doors_near: Buckets<DoorId, ()>,
    pub lights: Lights,
}

/// What can be added and removed.
#[derive(Clone)]
pub(crate) struct Fixtures {
    pub boxes: BTreeMap<BoxId, PlacedBox>,
    pub links: BTreeMap<LinkId, PlacedLink>,
    pub lights: BTreeMap<LightId, Light>,
    pub areas: BTreeMap<AreaId, Area>,
}

impl Geometry {
    /// `spec` has been validated.
    pub fn new(mut spec: LevelSpec) -> Result<Self, LevelError> {
        let grid = Grid::new(spec.extent(), spec.cell_size).map_err(|error| match (spec.bounds, &spec.terrain) {
            (Some(_), _) => error.of("bounds"),
            (None, Some(Terrain::Mesh(mesh))) => mesh::explain_size(mesh, error),
            (None, _) => error,
        })?;
        let boxes = (1..).map(BoxId).zip(spec.boxes);
        let boxes =
            boxes.map(|(id, solid)| (id, PlacedBox { solid, blocks: spec.box_blocks.remove(&id).unwrap_or_default() }));
        let links = (1..).map(LinkId).zip(spec.links);
        let fixtures = Fixtures {
            boxes: boxes.collect(),
            links: links.map(|(id, link)| (id, PlacedLink { link, kind: spec.link_kinds.remove(&id) })).collect(),
            lights: (1..).map(LightId).zip(spec.lights).collect(),
            areas: (1..).map(AreaId).zip(spec.areas).collect(),
        };
        check_cover("boxes", fixtures.boxes.values().map(|placed| grid.cells_under(placed.solid.footprint())).sum())?;
        check_cover("lights", fixtures.lights.values().map(|light| grid.cells_under(lights::footprint(light))).sum())?;
        check_cover("areas", fixtures.areas.values().map(|area| grid.cells_under(area.bounds.footprint())).sum())?;
        check_cover("doors", spec.doors.iter().map(|door| grid.cells_under(door.bounds.footprint())).sum())?;
        let (tiles, mesh) = match spec.terrain {
            None => (None, None),
            Some(Terrain::Mask(mask)) => (Some(Arc::new(Tiles::new(mask, spec.cell_size))), None),
            Some(Terrain::Mesh(mesh)) => {
                let max_slope = if spec.navmesh { 89.0 } else { spec.max_slope };
                (None, Some(Arc::new(IndexedMesh::new(mesh, &grid, max_slope)?)))
            }
        };
        let (mut boxes_near, mut areas_near, mut doors_near) =
            (Buckets::new(grid), Buckets::new(grid), Buckets::new(grid));
        let mut lights = Lights::new(grid);
        fixtures.boxes.iter().for_each(|(&id, placed)| boxes_near.insert(placed.solid.footprint(), id, placed));
        fixtures.areas.iter().for_each(|(&id, area)| areas_near.insert(area.bounds.footprint(), id, area));
        fixtures.lights.iter().for_each(|(&id, light)| lights.insert(id, light));
        (1..).zip(&spec.doors).for_each(|(id, door)| doors_near.insert(door.bounds.footprint(), DoorId(id), &()));
        Ok(Self {
            grid,
            ground: spec.ground,
            navmesh: spec.navmesh && mesh.is_some(),
            tiles,
            mesh,
            terrain_kinds: Arc::new(spec.terrain_kinds),
            fixtures,
            doors: spec.doors,
            step_height: spec.step_height,
            drop_height: spec.drop_height,
            stealth_cost: spec.stealth_cost,
            boxes_near,
            areas_near,
            doors_near,
            lights,
        })
    }

    /// A height above the feet that just clears whatever can be stepped over.
    #[inline]
    pub fn knee(&self) -> f32 {
        self.step_height + 2.0 * HAIR
    }

    /// A door that is known to exist.
    #[inline]
    pub fn door(&self, id: DoorId) -> &Door {
        &self.doors[id.0 as usize - 1]
    }

    /// The kind of the last area that holds a point, those of the terrain aside.
    #[inline]
    pub fn placed_area_at(&self, point: Point) -> Option<&Arc<str>> {
        let mut areas = self.areas_near.at(flat(point)).iter().map(|(_, area)| area);
        areas
            .rfind(|area| area.bounds.footprint().contains(flat(point)) && area.bounds.holds(point, HAIR))
            .map(|area| &area.kind)
    }
}

/// `name` is the list that covers so many cells, as a scene spells it.
pub(crate) fn check_cover(name: &str, cells: u64) -> Result<(), LevelError> {
    if cells <= limits::COVERED_CELLS as u64 {
        return Ok(());
    }
    let message = format!("together they cover {cells} cells, and the limit is {}", limits::COVERED_CELLS);
    Err(LevelError::new(message).of(name))
}
