//! The scratch columns in which a kernel says what each body should do on this tick.
//!
//! They are written on every tick, held or not. Entities are already resolved to points, a patrol to
//! its waypoint, and a target of none to [`Mode::Stand`]. A column that the lane's mode does not use
//! may hold anything; the others hold finite numbers, and no negative speed or range.

use crate::lane::Column;
use crate::saved_names::debug_as_saved;

/// A [`Mode`] in the bits of [`MODE_BITS`], with the flags below.
pub const MODE: Column = 0;
/// A point.
pub const TARGET: Column = 1;
/// As asked for, before the type's cap.
pub const SPEED: Column = 4;
/// A flight's distance, or a wander's radius.
pub const RANGE: Column = 5;
/// One of [`look`], and the ground position to look at.
pub const LOOK: Column = 6;
pub const LOOK_X: Column = 7;
pub const LOOK_Z: Column = 8;
/// 0, or 1 plus the index in `Program::anims` of what `playAnim` asks for, `upper` before `move`.
pub const ANIM: Column = 9;
/// How many scratch columns the above take.
pub const COLUMNS: Column = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Mode {
    Stand,
    /// Stand, and turn to the target.
    Face,
    /// Walk to the target.
    Go,
    /// Run straight away from the target while it is nearer than the range.
    Flee,
    FleeRouted,
    /// Stroll between points within the range of the target.
    Wander,
    /// Leave it to the controller, without and with the target as its goal.
    Drive,
    DriveTo,
}

debug_as_saved!(Mode {
    Stand = "Stand",
    Face = "Face",
    Go = "Go",
    Flee = "Flee",
    FleeRouted = "FleeRouted",
    Wander = "Wander",
    Drive = "Drive",
    DriveTo = "DriveTo",
});

pub const MODE_BITS: u32 = 0xf;
/// The route is to be stealthy, by the action's choice or else the type's.
pub const STEALTH: u32 = 1 << 4;
/// The action is `playAnim` or `custom`, so movement picks no animation.
pub const KEEPS_ANIM: u32 = 1 << 5;
/// The target is an entity, so it may move on every tick.
pub const TRACKS: u32 = 1 << 6;
/// A follow-path `drive` won this tick, so the controller writes its index fact.
pub const WRITES_INDEX: u32 = 1 << 7;
/// The same bit of a `Go`, which only the runtime sets: the route takes no drop, link or shut door.
pub const ON_FOOT: u32 = WRITES_INDEX;
/// The bits from here on index `Program::drives`.
pub const DRIVE_SHIFT: u32 = 8;
/// The first of those bits in a `Go`: a body that avoids others may arrive by touching.
pub const BY_TOUCH: u32 = 1 << DRIVE_SHIFT;

pub mod look {
    pub const NONE: u32 = 0;
    /// The aim slot's `face`, which comes before all else.
    pub const AIM: u32 = 1;
    /// The upper slot's `attack`, which turns a body only when nothing else does.
    pub const UPPER: u32 = 2;
}

/// How the last tick's intent turned out.
pub mod status {
    /// It ended the tick within [`super::ARRIVAL`] of the target of a `Go` or a `DriveTo`, on that target's floor, or has
    /// arrived by touching.
    pub const ARRIVED: u32 = 1 << 0;
    /// Routing knows that the target cannot be reached. Never set with `ARRIVED`.
    pub const UNREACHABLE: u32 = 1 << 1;
    /// The floor under the target is within reach of the NPC's, even if the target itself is not.
    pub const SAME_FLOOR: u32 = 1 << 2;
    /// A flight can get no farther away.
    pub const CORNERED: u32 = 1 << 3;
    /// With `UNREACHABLE`: a wall lies between the target and the nearest place that can be reached.
    pub const WALLED_OFF: u32 = 1 << 4;
}

/// How near to its target, in metres on the ground, a walker has arrived.
pub const ARRIVAL: f32 = 0.1;
