//! Position queries.

use super::NodeId;

/// An index into [`super::Behavior::queries`].
pub type QueryId = usize;

/// The most candidates that one query generates.
pub const QUERY_CAP: usize = 256;

/// Its expressions never read a query's point.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub name: String,
    /// A point; `sensed.targetPos` without one.
    pub from: Option<NodeId>,
    /// A point; the NPC's position without one.
    pub center: Option<NodeId>,
    /// A yaw in radians.
    pub facing: Option<NodeId>,
    pub generator: Generator,
    pub filters: Vec<Filter>,
    pub scores: Vec<Score>,
    pub reserve: Option<Reserve>,
    pub max_age: u32,
    pub retry: u32,
    pub rays: u32,
    pub eye_height: f32,
    pub height: f32,
}

/// Counts are at least 1 and may exceed [`QUERY_CAP`]; `step` is above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generator {
    Ring { radius: f32, count: u32 },
    Around { inner: f32, outer: f32, count: u32 },
    Grid { half: f32, step: f32 },
    Arc { from: f32, to: f32, inner: f32, outer: f32, count: u32, mirror: bool },
}

impl Generator {
    /// The points along one side of a grid. A step that does not divide the side leaves a shorter one before the far
    /// edge.
    pub fn grid_side(half: f32, step: f32) -> u32 {
        ((2.0 * f64::from(half) / f64::from(step) - 1e-3).ceil() as u32).saturating_add(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    Clear,
    Reachable(f32),
    Hidden(Anchor),
    Visible(Anchor),
    Range { min: f32, max: f32, of: Anchor },
    Unreserved,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    Near(Anchor),
    Far(Anchor),
    Dist(Anchor, f32),
    Path,
    Jitter,
}

/// What a filter or score measures from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Me,
    Target,
    Center,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reserve {
    pub radius: f32,
    pub ttl: u32,
}
