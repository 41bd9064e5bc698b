//! Levels, sight rays and routes.
//!
//! A [`Level`] is tiles or a mesh, with boxes, doors, links, areas and lights. It may have many storeys. Sight and
//! light are asked of the level itself. Walking depends on who walks, and is asked of [`Level::walkable`].
//!
//! ```
//! use npcc_nav::{Body, Level, LevelSpec, RouteStatus, Solid};
//!
//! let mut spec = LevelSpec::flat([-10.0, -10.0, 10.0, 10.0]);
//! spec.boxes.push(Solid { min: [-3.0, 0.0, 0.0], max: [3.0, 3.0, 1.0] });
//! let level = Level::new(spec)?;
//! assert!(!level.line_of_sight([0.0, 1.6, -5.0], [0.0, 1.6, 5.0]));
//!
//! let route = level.walkable(Body::new(0.35, 1.8)).route([0.0, 0.0, -5.0], [0.0, 0.0, 5.0]);
//! assert_eq!(route.status, RouteStatus::Found);
//! assert_eq!(route.waypoints.len(), 4);
//! # Ok::<(), npcc_nav::LevelError>(())
//! ```
//!
//! Lengths are metres and Y is up. Every answer depends only on what the level holds, never on the order of its
//! edits, on what was asked before, or on the platform.

// Each layer may use only those above it. `tests/layers` holds them to that.
mod error;
mod float_mode;
pub mod limits;
mod math;

mod spec;

mod geometry;

mod graph;

mod routes;

mod level;

#[cfg(feature = "formats")]
pub mod formats;

pub use error::LevelError;
pub use level::Level;
pub use math::Point;
pub use routes::{Route, RouteStatus, Slide, Walkable, Waypoint};
pub use spec::{
    Area, AreaId, Axes, Blocks, Body, BoxId, Door, DoorId, LevelSpec, Light, LightId, Link, LinkId, Mask, Mesh, Solid,
    Terrain,
};
// For the runtime, which saves edits, spreads a search over ticks, and needs the same arithmetic.
#[doc(hidden)]
pub use {
    float_mode::FloatMode,
    level::Edits,
    routes::{Leg, Search, Trip, Way},
    spec::{Agent, Passage, Permits},
};
