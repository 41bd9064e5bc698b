//! What an NPC in the queue for routes wants, and handing it the route that is found.

use npcc_core::lane::Cells;
use npcc_core::math::{ground_distance, mix};
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode};
use npcc_nav::{Body, Leg, Level, Passage, Permits, RouteStatus, Trip, Walkable, Way};
use serde::{Deserialize, Serialize};

use super::columns::{
    CARRIED, DOUBTED, ON_LINK, OUTDATED, PURPOSE, PURSUING, QUEUED, RouteColumns, SHORT, WALLED_OFF, WANTS_ROUTE,
};
use super::waypoints::WaypointPool;
use super::{Navigation, crossings, is_walled_off};
use crate::movement::modes::is_mode;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Directory, Location};
use crate::values::Entity;

/// A route that ends farther than this from its goal, in metres, falls short. It leaves a margin inside [`ARRIVAL`].
const SHORT_FROM: f32 = 0.9 * ARRIVAL;
/// A flight that cannot get this many metres is cornered.
const CORNERED_WITHIN: f32 = 0.5;

/// A place in the queue. What the NPC wants is read when its turn comes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct QueuedRequest {
    pub(super) npc: Entity,
    /// A hash of the goal, for spotting crowds.
    pub(super) goal: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Request {
    npc: Entity,
    purpose: u32,
    pub body: Body,
    #[serde(default)]
    pub terms: Terms,
    pub from: Point,
    pub goal: Point,
    /// How far a flight is to go, in metres.
    pub range: f32,
    #[serde(default)]
    pub pursues: bool,
}

/// All that a search depends on, besides the body and the level.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Terms {
    /// A hash of the costs of the type's areas and crossings.
    costs: u64,
    permits: Permits,
}

/// The world's NPCs, as those who may ask for routes.
#[derive(Clone, Copy)]
pub(crate) struct Askers<'a> {
    pub level: &'a Level,
    pub directory: &'a Directory,
    pub navigation_of: &'a (dyn Fn(usize) -> &'a Navigation + Sync),
}

/// An NPC that takes routes.
#[derive(Clone, Copy)]
pub(super) struct Asker<'a> {
    npc: Entity,
    pub location: Location,
    level: &'a Level,
    navigation: &'a Navigation,
    route: &'a RouteColumns,
}

/// The last asker's view of the level, by its type and stealth. Reusing it for the next saves taking a lock.
#[derive(Default)]
pub(super) struct LastWalkable<'a>(Option<((usize, bool), Walkable<'a>)>);

impl QueuedRequest {
    pub fn new(npc: Entity, goal: Point) -> Self {
        Self { npc, goal: mix(&goal.map(|part| u64::from(part.to_bits()))) as u32 }
    }
}

impl<'a> Askers<'a> {
    /// None for one that has gone, or no longer takes routes.
    pub(super) fn get(self, npc: Entity) -> Option<Asker<'a>> {
        let location = self.directory.locate(npc).ok()?;
        let navigation = (self.navigation_of)(location.ty);
        Some(Asker { npc, location, level: self.level, navigation, route: navigation.route.as_ref()? })
    }
}

impl<'a> Asker<'a> {
    /// None if it wants no route after all.
    pub fn request(self, columns: &[Cells], lane: usize) -> Option<Request> {
        let (route, mobility) = (self.route, &self.navigation.mobility);
        let flags = Some(columns.word(route.flags, lane))
            .filter(|flags| flags & (WANTS_ROUTE | ON_LINK | CARRIED) == WANTS_ROUTE)?;
        let permits = match flags & intent::ON_FOOT {
            0 => mobility.permits(columns, lane),
            _ => Permits { walks_only: true, ..Permits::default() },
        };
        // A host action may be carrying it over, so one that waits at a crossing is routed from the near end.
        let waiting = self.navigation.crossings.as_ref().and_then(|it| it.waiting_at(columns, lane));
        Some(Request {
            npc: self.npc,
            purpose: flags & PURPOSE,
            body: mobility.agent(flags & intent::STEALTH != 0).body,
            terms: Terms { costs: mobility.terms, permits },
            from: waiting.map_or(columns.point(body::POS, lane), |(_, from)| from),
            goal: columns.point(route.goal, lane),
            range: route.range.map_or(0.0, |column| columns.number(column, lane)),
            pursues: flags & PURSUING != 0,
        })
    }

    /// Takes out of the queue one that has no request. If that is only because it is on a link, it forgets its purpose
    /// too, so that it plans again on landing.
    pub fn dismiss(self, columns: &mut [Cells], lane: usize) {
        let flags = columns.word(self.route.flags, lane);
        let forgotten = if flags & WANTS_ROUTE != 0 { PURPOSE | WANTS_ROUTE } else { 0 };
        columns.set_word(self.route.flags, lane, flags & !(QUEUED | forgotten));
    }

    pub fn walkable<'w>(self, request: &Request, last: &'w mut LastWalkable<'a>) -> &'w Walkable<'a> {
        let (mobility, walker) = (&self.navigation.mobility, (self.location.ty, request.body.stealth));
        last.0.take_if(|(known, _)| *known != walker);
        let (_, walkable) = last.0.get_or_insert_with(|| (walker, mobility.walkable(self.level, walker.1)));
        mobility.permit(walkable, request.terms.permits);
        walkable
    }

    /// Sets it on the route that was found. `is_late` if it has walked on while a long search ran.
    pub fn deliver(
        self,
        (columns, lane): (&mut [Cells], usize),
        (request, is_late): (&Request, bool),
        trip: Option<Trip>,
        legs: &mut Vec<Leg>,
        stops: &mut WaypointPool,
    ) {
        let Self { level, route, .. } = self;
        let shortfall = request.shortfall(trip, level);
        let is_short = shortfall > SHORT_FROM;
        if let Some(trip) = trip.filter(|_| shortfall > 0.0 && !is_short) {
            // The goal is just too near a wall to stand on, but leaning toward it is near enough to arrive.
            legs.push(walk_to([request.goal[0], trip.end()[1], request.goal[2]]));
        }
        let start = trip.map_or(request.from, |trip| trip.start());
        let is_walled = |trip: Trip| route.shortfall.is_some() && is_walled_off(level, trip.end(), request.goal);
        let short = if is_short { SHORT | if trip.is_some_and(is_walled) { WALLED_OFF } else { 0 } } else { 0 };
        columns.set_point(route.goal, lane, request.goal);
        if let Some(column) = route.shortfall {
            columns.set_number(column, lane, shortfall.max(ARRIVAL.next_up()));
        }
        let waiting = self.navigation.crossings.as_ref().and_then(|it| Some((it, it.waiting_at(columns, lane)?)));
        if let Some((crossings, (passage, _))) = waiting {
            if crossings::is_on_route(passage, level, start, legs) {
                let flags = columns.word(route.flags, lane) & !(QUEUED | WANTS_ROUTE | SHORT | WALLED_OFF);
                return columns.set_word(route.flags, lane, flags | OUTDATED | short);
            }
            crossings.end(columns, lane);
        }
        crossings::unmark_plain_links(level, legs);
        let first = stops.store(self.npc.reference as u32, start, legs);
        let doubted = if is_late || waiting.is_some() { DOUBTED } else { 0 };
        columns.set_word(route.flags, lane, request.purpose | doubted | short);
        route.aim_at(columns, lane, start);
        if let Some((index, stop)) = first {
            route.head_for(columns, lane, index, &stop);
        }
    }
}

impl Request {
    pub fn is_flight(&self) -> bool {
        is_mode(self.purpose, Mode::FleeRouted)
    }

    /// Whether a flow field that others use would do for it.
    pub fn may_share(&self) -> bool {
        self.purpose & intent::ON_FOOT == 0 && self.terms.permits.barred[0] == Passage::NONE
    }

    /// Whether a search begun for one may go on for the other, although the NPC and its goal may have moved.
    pub fn matches(&self, other: &Self) -> bool {
        (self.npc, self.purpose, self.body, self.terms) == (other.npc, other.purpose, other.body, other.terms)
    }

    /// How far from its goal the route ends; the largest number if on another storey, or if a flight is cornered.
    fn shortfall(&self, trip: Option<Trip>, level: &Level) -> f32 {
        let Some(trip) = trip else { return f32::MAX };
        if self.is_flight() {
            let is_stuck =
                trip.status() != RouteStatus::Found && ground_distance(trip.start(), trip.end()) < CORNERED_WITHIN;
            return if is_stuck { f32::MAX } else { 0.0 };
        }
        let floor = level.floor_at(self.goal).unwrap_or(self.goal[1]);
        if self.body.fly == 0.0 && (floor - trip.end()[1]).abs() > self.body.height {
            f32::MAX
        } else {
            ground_distance(trip.end(), self.goal).min(f32::MAX)
        }
    }
}

pub(super) fn walk_to(end: Point) -> Leg {
    Leg { end, way: Way::Walk }
}
