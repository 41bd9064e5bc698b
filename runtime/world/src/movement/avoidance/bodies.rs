//! What a body shows its neighbours. It is packed into six words, so that with its place it is read in one load.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Point;
use npcc_core::program::{Kind, body};

use crate::movement::flat::{Flat, MAX_SETTING, TINY};
use crate::movement::neighbours::{Neighbour, Shown};
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

// The low byte of a stance. One with none of the first three is standing idle.
pub(super) const WALKING: u32 = 1 << 0;
/// It is as near to its goal as it can get, and still bound there.
pub(crate) const PARKED: u32 = 1 << 1;
/// It got to its goal, and has stood there since.
pub(super) const DONE: u32 = 1 << 2;
/// Nothing moves it.
pub(super) const FIXED: u32 = 1 << 3;
/// Its move may arrive by touching its target, or by parking.
pub(super) const BY_TOUCH: u32 = 1 << 4;
/// It has done either.
pub(super) const TOUCHING: u32 = 1 << 5;
/// It goes round what blocks it toward lesser yaw.
pub(super) const LEFTWARD: u32 = 1 << 6;

/// The upper half of a float keeps its sign, its exponent and two significant digits.
const UPPER_HALF: u32 = 0xffff_0000;
/// The bits of a rank that come from the id, and settle ties.
const ID_BITS: u32 = 0x3f;

/// The state columns of a type that minds others.
#[derive(Clone, Copy)]
pub(crate) struct StanceColumns {
    /// Two columns: the x and z of its goal.
    pub(super) goal: Column,
    /// How far it had left to go.
    pub(super) remaining: Column,
    /// The bits above; then a byte each for how far it is squeezing, and for the x and z of the way that it is bound.
    pub stance: Column,
    /// The count of [`super::stuck`].
    pub(super) stuck: Column,
}

impl StanceColumns {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Self {
        let numbers = ["crowd.aim.x", "crowd.aim.z", "crowd.remaining", "crowd.stuck"];
        let [goal, _, remaining, stuck] = numbers.map(|name| layout.state.add(name, Kind::Number, 0));
        Self { goal, remaining, stuck, stance: layout.state.add("crowd.stance", Kind::Word, 0) }
    }

    /// `always` is added to the stance.
    #[inline(always)]
    pub(super) fn show<S: Simd>(self, v: Vector<S>, state: &[Cells], size: Size, always: u32) -> Shown<S::u32s> {
        [
            v.words(state, body::VEL_X) & UPPER_HALF | v.words(state, body::VEL_Z) >> 16,
            v.splat_word(size.0),
            v.awake(state).select(v.words(state, self.stance), v.splat_word(0)) | always,
            v.words(state, self.goal),
            v.words(state, self.goal + 1),
            v.words(state, self.remaining) & !ID_BITS | v.words(state, body::ID) & ID_BITS,
        ]
    }
}

/// What a player shows.
pub(super) fn show_obstacle(vel: Point, size: Size) -> Shown<u32> {
    [halves(vel[0].to_bits(), vel[2].to_bits()), size.0, FIXED, 0, 0, 0]
}

/// A radius and a mass, each rounded to the upper half of a float.
#[derive(Clone, Copy)]
pub(super) struct Size(u32);

impl Size {
    pub fn new(radius: f32, mass: f32) -> Self {
        let rounded = |number: f32| number.clamp(TINY, MAX_SETTING).to_bits() + (!UPPER_HALF >> 1);
        Self(halves(rounded(radius), rounded(mass)))
    }

    pub fn radius(self) -> f32 {
        f32::from_bits(self.0 & UPPER_HALF)
    }
}

#[inline(always)]
fn halves(first: u32, second: u32) -> u32 {
    first & UPPER_HALF | second >> 16
}

/// The word of [`StanceColumns::stance`]. `squeeze` is from 0 to 1, and `direction` at most 1 long.
#[inline(always)]
pub(super) fn pack<S: Simd>(v: Vector<S>, stance: S::u32s, squeeze: S::f32s, direction: Flat<S>) -> S::u32s {
    let (scale, offset) = (v.splat(127.0), v.splat(WHOLE + 128.0));
    let squeeze: S::u32s = (squeeze * 255.0 + WHOLE).bitcast();
    let (x, z): (S::u32s, S::u32s) =
        ((direction.x * scale + offset).bitcast(), (direction.z * scale + offset).bitcast());
    stance | (squeeze & 0xff) << 8 | (x & 0xff) << 16 | z << 24
}

#[inline(always)]
fn byte<S: Simd>(word: S::u32s, shift: u32) -> S::f32s {
    (word >> shift & 0xff | WHOLE.to_bits()).bitcast::<S::f32s>() - WHOLE
}

/// The body in each lane, as it ended the last tick.
#[derive(Clone, Copy)]
pub(super) struct Body<S: Simd> {
    pub pos: Flat<S>,
    pub vel: Flat<S>,
    pub radius: S::f32s,
    pub mass: S::f32s,
    pub stance: S::u32s,
    pub squeeze: S::f32s,
    /// The way that it is bound, if it is walking.
    pub direction: Flat<S>,
    pub goal: Flat<S>,
    /// How far it has left to go, changed by a hair so that no two are level.
    pub rank: S::f32s,
}

impl<S: Simd> Body<S> {
    #[inline(always)]
    pub fn own(v: Vector<S>, state: &[Cells], columns: StanceColumns, size: Size) -> Self {
        let shown = columns.show(v, state, size, 0);
        let pos = Flat::read(v, state, body::POS, body::POS + 2);
        Self { vel: Flat::read(v, state, body::VEL_X, body::VEL_Z), ..Self::unpack(pos, shown) }
    }

    #[inline(always)]
    pub fn of(neighbour: &Neighbour<S>) -> Self {
        Self::unpack(neighbour.pos, neighbour.shown)
    }

    #[inline(always)]
    fn unpack(pos: Flat<S>, [vel, size, stance, goal_x, goal_z, rank]: Shown<S::u32s>) -> Self {
        Self {
            pos,
            vel: Flat { x: (vel & UPPER_HALF).bitcast(), z: (vel << 16).bitcast() },
            radius: (size & UPPER_HALF).bitcast(),
            mass: (size << 16).bitcast(),
            stance: stance & 0xff,
            squeeze: byte::<S>(stance, 8) * (1.0 / 255.0),
            direction: Flat {
                x: (byte::<S>(stance, 16) - 128.0) * (1.0 / 127.0),
                z: (byte::<S>(stance, 24) - 128.0) * (1.0 / 127.0),
            },
            goal: Flat { x: goal_x.bitcast(), z: goal_z.bitcast() },
            rank: rank.bitcast(),
        }
    }

    #[inline(always)]
    pub fn has(&self, bits: u32) -> S::mask32s {
        (self.stance & bits).simd_ne(0)
    }
}
