//! What a door has to do with each NPC: whether switching it concerns a route, and who is in its way.

use npcc_core::lane::Cells;
use npcc_core::math::ground_distance;
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::Mode;
use npcc_nav::{Body, Door, DoorId, Level, Passage};

use super::columns::{ANY_CROSSING, AT_CROSSING, CORNER, PURPOSE, RouteColumns, SHORT, STALE, WANTS_ROUTE};
use super::crossings::Crossings;
use super::{Navigation, NavigationState};
use crate::movement::modes::is_mode;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::population::{Population, flags};

/// Only a body that comes this near to a door, in metres, is given the level's slower test of being in it.
const MARGIN: f32 = 0.05;

impl Navigation {
    /// Before steering: flags the routes that a door has shut on, or that one which has opened could shorten.
    pub(super) fn note_doors(
        &self,
        route: &RouteColumns,
        level: &Level,
        batch: &mut Batch<'_>,
        world: &NavigationState,
    ) {
        for (id, door) in world.switched_doors.iter().filter_map(|&id| Some((id, level.door(id)?))) {
            let (passage, middle) = (Passage::of_door(id), door.position());
            let reach = ground_distance(middle, door.bounds.min) + 2.0 * self.body.radius;
            for lane in 0..batch.lanes {
                let (state, flags) = (&*batch.state, batch.state.word(route.flags, lane));
                let is_at_it = |crossings: &Crossings| crossings.passage(state, lane) == passage;
                if flags & PURPOSE == 0
                    || flags & WANTS_ROUTE != 0
                    || flags & ANY_CROSSING != 0 && self.crossings.as_ref().is_some_and(is_at_it)
                {
                    continue;
                }
                let pos = state.point(body::POS, lane);
                let (to_door, left) = (ground_distance(pos, middle) - reach, route.way_left(state, lane, pos));
                let is_concerned = if door.open {
                    // Any way through the door is at least as long as the way to it and on from it.
                    let by_door = to_door + ground_distance(middle, state.point(route.goal, lane)) - reach;
                    flags & SHORT != 0 || flags & CORNER != 0 && !is_mode(flags, Mode::FleeRouted) && by_door < left
                } else {
                    to_door <= left && self.walks_through(door, route, (state, lane), world)
                };
                batch.state.words_mut(route.flags)[lane] |= if is_concerned { STALE } else { 0 };
            }
        }
    }

    /// Whether what is left of a route walks through a doorway, as if the door were open.
    fn walks_through(
        &self,
        door: &Door,
        route: &RouteColumns,
        (state, lane): (&[Cells], usize),
        world: &NavigationState,
    ) -> bool {
        let mut from = state.point(body::POS, lane);
        let Some(stop) = route.stop(state, lane, &world.stops) else {
            return door.meets(from, state.point(route.goal, lane), self.body);
        };
        if state.word(route.flags, lane) & AT_CROSSING != 0 {
            from = stop.position;
        }
        world.stops.onward(stop).any(|stop| {
            let from = std::mem::replace(&mut from, stop.position);
            !stop.by_link && door.meets(from, stop.position, self.body)
        })
    }

    /// Whether any NPC of the type is in a door, or crossing it.
    pub fn blocks_door(&self, population: &Population, level: &Level, id: DoorId) -> bool {
        let Some(door) = level.door(id) else { return false };
        let is_in = |pos: Point| {
            let meets = |radius| door.meets(pos, pos, Body::new(radius, self.body.height));
            let by_level =
                || (!self.is_fixed).then(|| self.mobility.walkable(level, false).is_in_door(pos, id)).flatten();
            meets(self.body.radius + MARGIN) && by_level().unwrap_or_else(|| meets(self.body.radius))
        };
        let crossings = self.crossings.as_ref().zip(self.route.as_ref());
        population.rows_with(flags::LIVE).map(|row| population.row(row)).any(|(state, lane)| {
            is_in(state.point(body::POS, lane))
                || crossings.is_some_and(|(it, route)| it.is_using(Passage::of_door(id), route, state, lane))
        })
    }
}
