//! What a type makes of a level's areas, links and doors.

use super::{NodeId, Origin, TaskId};

/// The most kinds in a type's `crossings`, each of which has a bit in one word.
pub const MAX_CROSSINGS: usize = 16;
/// The most kinds in a type's `movement.areas`.
pub const MAX_AREAS: usize = 64;

/// The name of the SDK's trait that every door has, and of its one fact.
pub const DOOR_TRAIT: &str = "Door";
pub const DOOR_OPEN: &str = "open";

/// One entry of `movement.areas`.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub kind: String,
    /// What a metre costs a route, above 0. With none, the area is a wall.
    pub cost: Option<f32>,
    /// Multiplies speed, after the cap. It is above 0.
    pub speed: f32,
}

/// One entry of `crossings`: a kind of link or door that the type's routes may use.
#[derive(Clone, Debug)]
pub struct Crossing {
    pub kind: String,
    /// A boolean.
    pub when: Option<NodeId>,
    /// In metres, from 0.
    pub cost: f32,
    /// It has no move but `cross`. Its leaves in the move slot claim nothing, since the waiting move keeps that.
    pub task: Option<TaskId>,
    pub origin: Option<Origin>,
}

/// What `crossing` has, inside a crossing's task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CrossingField {
    From,
    To,
    Door,
}
