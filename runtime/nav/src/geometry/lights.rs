//! How much light falls where.

use std::collections::BTreeMap;

use super::grid::Grid;
use crate::math::{Point, Rect, distance, flat};
use crate::spec::{Light, LightId};

/// For routes, each light's ground is cut into so many rings, which are finest near darkness. They are the same whether it is
/// lit or not, so switching or dimming it changes only what they cost.
const RINGS: f32 = 6.0;

/// The lights that reach a point, each with the ring that it is in, from 1 at the rim.
pub(crate) type Rings = Vec<(LightId, u8)>;

#[derive(Clone, Copy, Debug)]
struct Glow {
    position: Point,
    radius: f32,
    strength: f32,
}

/// For each cluster, the lights that reach it. Those at the edge also serve all that lies beyond.
#[derive(Clone, Debug)]
pub(crate) struct Lights {
    grid: Grid,
    clusters: Vec<BTreeMap<LightId, Glow>>,
    /// The cells under each light, summed.
    pub covered: u64,
}

pub(crate) fn footprint(light: &Light) -> Rect {
    Rect::at(flat(light.position)).grown(light.radius)
}

impl Glow {
    #[inline]
    fn falloff(&self, point: Point) -> f32 {
        (1.0 - distance(point, self.position) / self.radius).max(0.0)
    }
}

impl Lights {
    pub fn new(grid: Grid) -> Self {
        Self { grid, clusters: vec![BTreeMap::new(); grid.cluster_count()], covered: 0 }
    }

    pub fn insert(&mut self, id: LightId, light: &Light) {
        self.covered += self.grid.cells_under(footprint(light));
        let [red, green, blue] = light.color;
        let strength = if light.lit { light.intensity * ((red + green + blue) / 3.0) } else { 0.0 };
        for cluster in self.grid.clusters_in(footprint(light)) {
            self.clusters[cluster].insert(id, Glow { position: light.position, radius: light.radius, strength });
        }
    }

    pub fn remove(&mut self, id: LightId, light: &Light) {
        self.covered -= self.grid.cells_under(footprint(light));
        for cluster in self.grid.clusters_in(footprint(light)) {
            self.clusters[cluster].remove(&id);
        }
    }

    /// The ground that each light which reaches a cluster falls on.
    pub fn footprints(&self, cluster: usize) -> impl Iterator<Item = Rect> {
        self.clusters[cluster].values().map(|glow| Rect::at(flat(glow.position)).grown(glow.radius))
    }

    pub fn rings(&self, cluster: usize, point: Point) -> impl Iterator<Item = (LightId, u8)> {
        let rings = self.clusters[cluster]
            .iter()
            .map(move |(&id, glow)| (id, (glow.falloff(point).sqrt() * RINGS + 0.5) as u8));
        rings.filter(|&(_, ring)| ring > 0)
    }

    /// The light in some rings of a cluster's lights.
    pub fn in_rings(&self, cluster: usize, rings: &Rings) -> f32 {
        rings.iter().fold(0.0, |sum, (id, ring)| {
            sum + self.clusters[cluster].get(id).map_or(0.0, |glow| glow.strength) * f32::from(ring * ring)
                / (RINGS * RINGS)
        })
    }

    /// The light at a point, ambient light aside.
    pub fn at(&self, point: Point) -> f32 {
        let glows = self
            .grid
            .cluster(self.grid.cluster_near(flat(point)))
            .into_iter()
            .flat_map(|at| self.clusters[at].values());
        glows.fold(0.0, |sum, glow| sum + glow.strength * glow.falloff(point))
    }
}
