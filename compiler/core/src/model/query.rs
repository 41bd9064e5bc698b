//! Queries: those whose answer is a position, and finds, whose answer is an entity.

use super::{NodeId, TraitId};

/// An index into [`super::Behavior::queries`].
pub type QueryId = usize;

/// An index into [`super::Behavior::claims`].
pub type ClaimId = usize;

/// The most candidates that one query generates.
pub const MAX_QUERY_POINTS: usize = 256;

/// Its expressions never read a query's answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub name: String,
    /// A point; the NPC's position without one.
    pub center: Option<NodeId>,
    /// A boolean: the query is also asked while this holds.
    pub ask: Option<NodeId>,
    /// The ticks until an answer is asked for again; [`u32::MAX`] for never.
    pub max_age: u32,
    /// The ticks until a failure is asked again.
    pub retry: u32,
    pub kind: QueryKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum QueryKind {
    Position(PositionQuery),
    Find(Find),
}

impl Query {
    pub fn find(&self) -> Option<&Find> {
        if let QueryKind::Find(find) = &self.kind { Some(find) } else { None }
    }

    /// The expressions that are worked out when it is asked.
    pub fn inputs(&self) -> impl Iterator<Item = NodeId> {
        let own = if let QueryKind::Position(it) = &self.kind { [it.from, it.facing] } else { [None; 2] };
        own.into_iter().chain([self.center, self.ask]).flatten()
    }
}

/// Its functions of the candidate read no [`super::Input`], since they run after the tick's senses are gone.
#[derive(Clone, Debug, PartialEq)]
pub struct Find {
    pub sought: TraitId,
    /// Metres along the ground; the largest number for anywhere.
    pub within: f32,
    /// `where`, a boolean.
    pub condition: Option<NodeId>,
    /// The nearest wins without one.
    pub score: Option<NodeId>,
    pub filters: Vec<FindFilter>,
    /// The most candidates that the filters are tried on, at least 1.
    pub tries: u32,
    /// How near to a candidate a route must end, in metres.
    pub reach: f32,
    pub claim: Option<Claim>,
}

impl Find {
    /// Its functions of the candidate.
    pub fn functions(&self) -> impl Iterator<Item = NodeId> {
        [self.condition, self.score, self.claim.and_then(|claim| claim.capacity)].into_iter().flatten()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FindFilter {
    Reachable(f32),
    /// The type has sight.
    Seen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub name: ClaimId,
    /// A number; 1 without one.
    pub capacity: Option<NodeId>,
    /// The asker must have no place held on it either, and is taken with its answer, which makes pairs.
    pub both: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PositionQuery {
    /// A point; `sensed.targetPos` without one.
    pub from: Option<NodeId>,
    /// A yaw in radians.
    pub facing: Option<NodeId>,
    pub generator: Generator,
    pub filters: Vec<Filter>,
    pub scores: Vec<Score>,
    pub reserve: Option<Reserve>,
    /// The most rays for one answer.
    pub rays: u32,
    /// A ray runs from `eye_height` metres above its anchor to `height` metres above the candidate.
    pub eye_height: f32,
    pub height: f32,
}

/// Counts are at least 1 and may exceed [`MAX_QUERY_POINTS`]; `step` is above 0.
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
