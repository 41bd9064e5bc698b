//! How much light falls where.

use std::collections::BTreeMap;

use super::grid::Grid;
use crate::math::{Point, Rect, distance, flat};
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

pub(crate) fn footprint(light: &Light) -> Rect {
    Rect::at(flat(light.position)).grown(light.radius)
}

impl Lights {
    pub fn new(grid: Grid) -> Self {
        Self { grid, clusters: vec![BTreeMap::new(); grid.cluster_count()] }
    }

    pub fn insert(&mut self, id: LightId, light: &Light) {
        let [red, green, blue] = light.color;
        let strength = light.intensity * ((red + green + blue) / 3.0);
        for cluster in self.grid.clusters_in(footprint(light)).filter(|_| light.lit) {
            self.clusters[cluster].insert(id, Glow { position: light.position, radius: light.radius, strength });
        }
    }

    pub fn remove(&mut self, id: LightId, light: &Light) {
        for cluster in self.grid.clusters_in(footprint(light)) {
            self.clusters[cluster].remove(&id);
        }
    }

    /// The ground that each light which reaches a cluster falls on.
    pub fn footprints(&self, cluster: usize) -> impl Iterator<Item = Rect> {
        self.clusters[cluster].values().map(|glow| Rect::at(flat(glow.position)).grown(glow.radius))
    }

    /// The light at a point, ambient light aside.
    pub fn at(&self, point: Point) -> f32 {
        let glows = self
            .grid
            .cluster(self.grid.cluster_near(flat(point)))
            .into_iter()
            .flat_map(|at| self.clusters[at].values());
        glows.fold(0.0, |sum, glow| sum + glow.strength * (1.0 - distance(point, glow.position) / glow.radius).max(0.0))
    }
}
