//! Whether an edit of the level concerns one NPC's route.

use npcc_core::model::Point;
use npcc_core::program::body;

use super::super::columns::{RELIT, SHORT};
use super::super::{Change, ground_distance};
use super::Walker;
use crate::storage::columns::Lanes;

/// A new route is sought if the edit could cut some stretch of the old one to this share of its length.
const WORTH_A_SEARCH: f32 = 0.75;
/// A light that changes this near, in metres, is acted on at once, and any other within so many ticks. That spreads the
/// searches out.
const NEAR_LIGHT: f32 = 8.0;
const LIGHTS_EVERY: u32 = 64;

impl Walker<'_, '_> {
    /// Whether an edit could have blocked the route to `end`, which is `left` metres long, or opened a better one.
    pub(super) fn is_upset(&mut self, end: Point, left: f32) -> bool {
        let navigation = self.fast_path.navigation;
        let id = self.batch.state.word(body::ID, self.lane);
        let mut is_upset = self.has(RELIT) && id.wrapping_add(self.fast_path.tick).is_multiple_of(LIGHTS_EVERY);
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
        let (radius, stops) = (self.fast_path.navigation.body.radius, &self.context.state.stops);
        let onward = self.stop().into_iter().flat_map(|stop| stops.onward(stop).map(|stop| stop.position));
        // Counted from the start: the worth of the way so far, and the best place at which to have left it for the change.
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
