//! The state columns that every type starts with. Kernels only read them, except that a thing's `at` writes `POS`.

use super::{Kind, Layout};
use crate::lane::Column;

pub const FLAGS: Column = 0;
/// A point.
pub const POS: Column = 1;
/// Movement is on the ground plane, so velocity and heading have no y.
pub const VEL_X: Column = 4;
pub const VEL_Z: Column = 5;
/// A unit vector, so that a tick needs no trigonometry. Yaw is `atan2(x, z)`.
pub const HEADING_X: Column = 6;
pub const HEADING_Z: Column = 7;
/// `me.id`, as an integer.
pub const ID: Column = 8;
/// How entity columns refer to this NPC.
pub const REFERENCE: Column = 9;
/// A point.
pub const HOME: Column = 10;

/// The flag of a lane that takes part in this tick. It is the sign bit, so one shift makes it a mask.
/// The other flags are the runtime's.
pub const AWAKE: u32 = 1 << 31;

pub fn layout() -> Layout {
    let mut layout = Layout::default();
    layout.add("flags", Kind::Word, 0);
    layout.add_point("pos", [0.0; 3]);
    layout.add("vel.x", Kind::Number, 0);
    layout.add("vel.z", Kind::Number, 0);
    layout.add("heading.x", Kind::Number, 0);
    layout.add("heading.z", Kind::Number, 1f32.to_bits());
    layout.add("id", Kind::Word, 0);
    layout.add("reference", Kind::Word, 0);
    layout.add_point("home", [0.0; 3]);
    layout
}
