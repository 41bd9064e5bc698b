//! The geometry of sight. Every path through sight asks here, so they all agree to the bit.

use npcc_core::lane::Cells;
use npcc_core::math::sin_cos_degrees;
use npcc_core::model::{MAX_CONES, Point};
use npcc_core::program::body;
use serde::Serialize;

use super::circles::REACH_SLACK;
use crate::storage::columns::Lanes;
use crate::storage::simd::*;
use crate::storage::spatial::{greater, lesser};

/// How far above its position a target is looked at.
pub(super) const CHEST: f32 = 1.0;
/// Keeps a target on the very edge of the cone inside it, whatever the rounding of a heading.
const EDGE_SLACK: f32 = 1e-6;
/// Widens the outline of a view, in units of its range, for the same reason.
const OUTLINE_SLACK: f32 = 0.01;

/// One cone of an NPC's sight. See [`crate::Npc::cones`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ViewCone {
    /// In metres, from the eye to a target's chest.
    pub range: f32,
    /// Degrees across the whole cone, centred on the heading.
    pub fov: f32,
    /// Multiplies the awareness that it gives.
    pub gain: f32,
    /// Degrees above the level.
    pub pitch: f32,
    /// Degrees from its bottom to its top, centred on `pitch`.
    pub vertical_fov: f32,
}

/// What one NPC can see on one tick.
#[derive(Clone, Default)]
pub(super) struct View {
    cones: [Cone; MAX_CONES],
    count: usize,
    pub close_range: f32,
    pub min_light: f32,
    /// The greatest of its ranges.
    pub reach: f32,
    /// The index of the cone with the greatest field of view.
    widest: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cone {
    pub settings: ViewCone,
    /// The sine and cosine of half the field of view.
    sin: f32,
    cos: f32,
    /// The sines of the lowest and the highest elevation in it, unless it takes in all.
    tilt: Option<[f32; 2]>,
    /// `cos * cos.abs()`, less some slack. A target is inside if `ahead * ahead.abs() >= edge * ground_distance^2`.
    edge: f32,
    /// The greatest number whose root is within its range.
    squared_range: f32,
}

/// Where an NPC looks from: of one, with `f32`, or of a vector of them.
#[derive(Clone, Copy)]
pub(super) struct Eye<T> {
    pub pos: [T; 3],
    pub heading: [T; 2],
}

impl Eye<f32> {
    #[inline(always)]
    pub fn in_lane(state: &[Cells], lane: usize, height: f32) -> Self {
        let [x, y, z] = state.point(body::POS, lane);
        let heading = [state.number(body::HEADING_X, lane), state.number(body::HEADING_Z, lane)];
        Self { pos: [x, y + height, z], heading }
    }

    /// The distance to the chest of a target at this position.
    #[inline(always)]
    pub fn distance_to(&self, [x, y, z]: Point) -> f32 {
        let (dx, dy, dz) = (x - self.pos[0], y + CHEST - self.pos[1], z - self.pos[2]);
        (dx * dx + dz * dz + dy * dy).sqrt()
    }

    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S) -> Eye<S::f32s> {
        let ([x, y, z], [ahead_x, ahead_z]) = (self.pos, self.heading);
        Eye {
            pos: [S::f32s::splat(simd, x), S::f32s::splat(simd, y), S::f32s::splat(simd, z)],
            heading: [S::f32s::splat(simd, ahead_x), S::f32s::splat(simd, ahead_z)],
        }
    }
}

impl<T> Eye<T> {
    #[inline(always)]
    pub fn lane<S: Simd>(&self, at: usize) -> Eye<f32>
    where
        T: SimdBase<S, Element = f32>,
    {
        let ([x, y, z], [ahead_x, ahead_z]) = (&self.pos, &self.heading);
        Eye { pos: [x[at], y[at], z[at]], heading: [ahead_x[at], ahead_z[at]] }
    }
}

/// What a target in view means to an NPC. Gain and salience each come from the cone that gives most.
#[derive(Clone, Copy)]
pub(super) struct Impression {
    pub distance: f32,
    /// What seeing it for a tick adds to awareness.
    pub gain: f32,
    /// From 0 to 1, the greater for being near and central.
    pub salience: f32,
}

impl ViewCone {
    /// The lowest and the highest elevation in it, in degrees.
    pub(super) fn elevations(&self) -> [f32; 2] {
        [-0.5, 0.5].map(|side| (self.pitch + side * self.vertical_fov).clamp(-90.0, 90.0))
    }
}

impl Cone {
    fn new(settings: ViewCone) -> Self {
        let ([sin, cos], [low, high]) = (sin_cos_degrees(settings.fov / 2.0), settings.elevations());
        let tilt =
            (high - low < 180.0).then(|| [sin_cos_degrees(low)[0] - EDGE_SLACK, sin_cos_degrees(high)[0] + EDGE_SLACK]);
        let (range, edge) = (settings.range, (cos - EDGE_SLACK) * (cos - EDGE_SLACK).abs());
        // Only the few numbers next to the range's square can have the range as their rounded root.
        let squares = std::iter::successors(Some((range * range).next_down()), |square| Some(square.next_up()));
        let squared_range = squares.take(5).filter(|square| square.sqrt() <= range).last().unwrap_or(-1.0);
        Self { settings, sin, cos, tilt, edge, squared_range }
    }
}

impl View {
    pub fn new(cones: impl Iterator<Item = ViewCone>, close_range: f32, min_light: f32) -> Self {
        let mut view = Self { close_range, min_light, reach: close_range, ..Self::default() };
        for (index, cone) in cones.enumerate() {
            (view.cones[index], view.count, view.reach) = (Cone::new(cone), index + 1, greater(view.reach, cone.range));
            if cone.fov > view.cones[view.widest].settings.fov {
                view.widest = index;
            }
        }
        view
    }

    #[inline(always)]
    pub fn cones(&self) -> &[Cone] {
        &self.cones[..self.count]
    }

    /// The squared distance from eye to chest, and whether range, cones and light let the target be seen. A
    /// `visibility` of none stands for 1, and saves a root.
    #[inline(always)]
    pub fn admits<S: Simd>(
        &self,
        eye: &Eye<S::f32s>,
        [x, y, z]: [S::f32s; 3],
        visibility: Option<S::f32s>,
        lit: S::mask32s,
    ) -> (S::f32s, S::mask32s) {
        let (dx, dy, dz) = (x - eye.pos[0], y + CHEST - eye.pos[1], z - eye.pos[2]);
        let flat = dx * dx + dz * dz;
        let squared = flat + dy * dy;
        let ahead = dx * eye.heading[0] + dz * eye.heading[1];
        let mut admitted = S::mask32s::splat(x.token(), false);
        for cone in self.cones() {
            // Squaring while keeping the sign saves a second root.
            let mut holds = (ahead * ahead.abs()).simd_ge(flat * cone.edge);
            holds &= match visibility {
                Some(visibility) => squared.sqrt().simd_le(visibility * cone.settings.range),
                None => squared.simd_le(cone.squared_range),
            };
            if let Some([low, high]) = cone.tilt {
                let distance = squared.sqrt();
                holds &= dy.simd_ge(distance * low) & dy.simd_le(distance * high);
            }
            admitted |= holds & lit;
        }
        if self.close_range > 0.0 {
            admitted |= squared.sqrt().simd_le(visibility.unwrap_or(S::f32s::splat(x.token(), 1.0)) * self.close_range);
        }
        (squared, admitted)
    }

    #[inline(always)]
    pub fn admits_one<S: Simd>(&self, simd: S, eye: &Eye<f32>, pos: Point, visibility: f32, is_lit: bool) -> bool {
        let (pos, lit) = (pos.map(|axis| S::f32s::splat(simd, axis)), S::mask32s::splat(simd, is_lit));
        self.admits::<S>(&eye.splat(simd), pos, Some(S::f32s::splat(simd, visibility)), lit).1.any_true()
    }

    /// The target must be one that the view admits.
    #[inline(always)]
    pub fn impression(
        &self,
        eye: &Eye<f32>,
        pos: Point,
        visibility: f32,
        sight_rate: f32,
        angle_bias: f32,
    ) -> Impression {
        let (dx, dy, dz) = (pos[0] - eye.pos[0], pos[1] + CHEST - eye.pos[1], pos[2] - eye.pos[2]);
        let (flat, distance, ahead) =
            (dx * dx + dz * dz, eye.distance_to(pos), dx * eye.heading[0] + dz * eye.heading[1]);
        let cos = if flat > 0.0 { ahead / flat.sqrt() } else { 1.0 };
        let is_close = distance <= visibility * self.close_range;
        let mut best = Impression { distance, gain: 0.0, salience: 0.0 };
        for cone in self.cones() {
            let is_level = cone.tilt.is_none_or(|[low, high]| distance * low <= dy && dy <= distance * high);
            if is_close || is_level && ahead * ahead.abs() >= flat * cone.edge {
                // Each is 1 at best, and 0 at the edge of the cone.
                let near = greater(1.0 - distance / (visibility * cone.settings.range), 0.0);
                let central = greater(lesser((cos - cone.cos) / (1.0 - cone.cos), 1.0), 0.0);
                best.gain =
                    greater(sight_rate * near * (1.0 - angle_bias * (1.0 - central)) * cone.settings.gain, best.gain);
                best.salience = greater(near * (1.0 + central) / 2.0, best.salience);
            }
        }
        best
    }

    /// The share of all directions that it takes in.
    #[inline(always)]
    pub fn share(&self) -> f32 {
        greater(self.cones[self.widest].settings.fov, 1e-3) / 360.0
    }

    /// The rectangle round its cones, were they all of length 1, with a margin: the least x and z, and the greatest.
    #[inline(always)]
    pub fn outline<S: Simd>(&self, [x, z]: [S::f32s; 2]) -> [S::f32s; 4] {
        let Cone { sin, cos, .. } = self.cones[self.widest];
        let (ahead, mut sides) = (if self.close_range > 0.0 { f32::MIN } else { cos }, [-x, -z, x, z]);
        for (along, across) in sides.iter_mut().zip([z, x, z, x]) {
            let edge = (*along * cos + across.abs() * sin).max(0.0);
            *along = along.simd_ge(ahead).select(S::f32s::splat(x.token(), 1.0), edge) + OUTLINE_SLACK;
        }
        [-sides[0], -sides[1], sides[2], sides[3]]
    }
}

/// The point at which a target with this position is looked at.
#[inline(always)]
pub(super) fn chest([x, y, z]: Point) -> Point {
    [x, y + CHEST, z]
}

/// A squared distance past which a sight of this reach sees nothing of this visibility.
#[inline(always)]
pub(super) fn squared_reach(reach: f32, visibility: f32) -> f32 {
    (reach * visibility) * (reach * visibility) * REACH_SLACK
}
