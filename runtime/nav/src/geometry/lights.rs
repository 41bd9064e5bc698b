//! How much light falls where.

use std::collections::BTreeMap;

use crate::geometry::grid::{Area, Grid};
use crate::math::{Point, distance};
use crate::spec::{Light, LightId};

#[derive(Clone, Copy, Debug)]
struct Glow {
    position: Point,
    radius: f32,
    strength: f32,
}

/// For each cluster, the lit lights that reach it. Those at the edge also serve all that lies beyond.
#[derive(Clone, Debug)]
pub(crate) struct Lights {
    grid: Grid,
    clusters: Vec<BTreeMap<LightId, Glow>>,
}

impl Lights {
    pub fn new(grid: Grid) -> Self {
        Self { grid, clusters: vec![BTreeMap::new(); grid.cluster_count()] }
    }

    pub fn footprint(&self, light: &Light) -> Area {
        let [x, _, z] = light.position;
        let area = self.grid.covered([x - light.radius, z - light.radius], [x + light.radius, z + light.radius]);
        Area { min: self.grid.nearest_cell(area.min), max: self.grid.nearest_cell(area.max) }
    }

    pub fn insert(&mut self, id: LightId, light: &Light) {
        let [red, green, blue] = light.color;
        let strength = light.intensity * ((red + green + blue) / 3.0);
        for cluster in self.grid.clusters_in(self.footprint(light)).filter(|_| light.lit) {
            self.clusters[cluster].insert(id, Glow { position: light.position, radius: light.radius, strength });
        }
    }

    pub fn remove(&mut self, id: LightId, light: &Light) {
        for cluster in self.grid.clusters_in(self.footprint(light)) {
            self.clusters[cluster].remove(&id);
        }
    }

    /// The light at a point, ambient light aside.
    pub fn at(&self, point: Point) -> f32 {
        let cell = self.grid.nearest_cell(self.grid.cell_at([point[0], point[2]]));
        self.clusters[self.grid.address(cell).0]
            .values()
            .fold(0.0, |sum, glow| sum + glow.strength * (1.0 - distance(point, glow.position) / glow.radius).max(0.0))
    }
}
