//! Levels, sight rays and routes.
//!
//! A [`Level`] is a grid whose cells hold stacks of solid matter, so one cell may have several floors. Sight and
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

mod error;
#[cfg(feature = "formats")]
pub mod formats;
mod graph;
mod grid;
mod level;
mod lights;
pub mod limits;
mod solids;
mod spec;
mod walkable;

pub use error::LevelError;
pub use level::{BoxId, Level, LightId, LinkId};
pub use spec::{Body, LevelSpec, Light, Link, Mask, Mesh, Solid, Terrain};
pub use walkable::{Route, RouteStatus, Slide, Walkable, Waypoint};
// For the runtime, which saves edits and spreads a search over ticks.
#[doc(hidden)]
pub use {
    level::Edits,
    walkable::{Search, Trip},
};

/// A position: x, y (up) and z.
pub type Point = [f32; 3];

fn distance(a: Point, b: Point) -> f32 {
    let (x, y, z) = (b[0] - a[0], b[1] - a[1], b[2] - a[2]);
    (x * x + y * y + z * z).sqrt()
}

fn flat_distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    let (x, z) = (b[0] - a[0], b[1] - a[1]);
    (x * x + z * z).sqrt()
}

/// By its series, since the platform's differs from machine to machine.
fn cosine(degrees: f64) -> f64 {
    let angle = (degrees % 360.0) * (std::f64::consts::PI / 180.0);
    (1..=20).rev().fold(1.0, |rest, n| 1.0 - rest * angle * angle / f64::from(2 * n * (2 * n - 1)))
}
