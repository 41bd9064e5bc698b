//! Whether an edit of the level concerns one NPC's route.

use npcc_core::math::ground_distance;
use npcc_core::model::Point;

use super::Walker;
use crate::movement::navigation::Change;
use crate::movement::navigation::columns::{RELIT, SHORT};

/// A new route is sought if the edit could cut some stretch of the old one to this share of its length.
const WORTH_A_SEARCH: f32 = 0.75;
/// A light that changes this near, in metres, is acted on at once, and any other within `LIGHTS_EVERY` ticks, which
/// spreads the searches out.
const NEAR_LIGHT: f32 = 8.0;
const LIGHTS_EVERY: u32 = 64;

impl Walker<'_, '_> {
    /// Whether an edit could have blocked the route to `end`, which is `left` metres long, or opened a better one.
    pub(super) fn is_upset(&mut self, end: Point, left: f32) -> bool {
        let navigation = self.navigation;
        let mut is_upset = self.has(RELIT) && self.has_turn(LIGHTS_EVERY);
        for change in &self.context.state.changes {
            let distance = |point| change.distance(point, navigation.body.radius);
            if change.is_light {
                let (is_near, is_by_route) =
                    (distance(self.pos) <= NEAR_LIGHT, distance(self.pos) + distance(end) <= left);
                if self.stealth && is_by_route && (is_near || !self.has(RELIT)) && self.is_touched_by(change, end) {
                    is_upset |= is_near;
                    self.set(RELIT, true);
                }
            } else if self.stealth || self.has(SHORT) {
                is_upset = true;
            } else if distance(self.pos) + distance(end) <= left {
                // Where metres differ in cost, a way that is no shorter may still be better.
                is_upset |= navigation.mobility.terms != 0 || self.is_touched_by(change, end);
            }
        }
        is_upset
    }

    /// Whether the route passes the changed place, or a way through there could cut a stretch of it short.
    fn is_touched_by(&self, change: &Change, end: Point) -> bool {
        let (radius, stops) = (self.navigation.body.radius, &self.context.state.stops);
        let onward = self.stop().into_iter().flat_map(|stop| stops.onward(stop).map(|stop| stop.position));
        // `walked` is the route's length so far, and `leaving` the shortest way from the start to the change that turns
        // off at an earlier stop. Both count the route's metres at a discount, so that a small saving is not worth a
        // search.
        let (mut from, mut walked, mut leaving) = (self.pos, 0.0, change.distance(self.pos, radius));
        onward.chain([end]).any(|to| {
            let (leg, gap) = ([std::mem::replace(&mut from, to), to], change.distance(to, radius));
            walked += WORTH_A_SEARCH * ground_distance(leg[0], leg[1]);
            let is_cut_short = leaving + gap < walked;
            leaving = leaving.min(walked + gap);
            is_cut_short || change.is_on(leg, radius)
        })
    }
}
