//! Why a goal cannot be reached.
//!
//! Each limit on the walker is lifted in turn. If that opens a way, the limit is bisected to the value at which the
//! way closes, and the place is where the route of a walker that just passes leaves the reach of one that just fails.

use std::sync::Arc;

use npcc_nav::{Body, Level, LevelSpec, Point, Route, RouteStatus, Search, Solid, Terrain, Walkable};

use super::walker::Walker;

/// The smallest body that is tried. Anything narrower than this is a seam and not a way.
const LEAST_RADIUS: f32 = 0.05;
/// A body is mapped with this much less radius, so that it fits a gap of exactly its width.
const SQUEEZE: f32 = 0.004;
/// A ceiling lower than this over a floor is a gap under furniture.
const LEAST_HEIGHT: f32 = 0.5;
const TALLEST_STEP: f32 = 20.0;
/// In degrees.
const STEEPEST: f32 = 80.0;
/// A limit that misses by more than this factor, as a step over a whole wall does, is not the way that was meant.
const WIDE_MISS: f32 = 4.0;
/// Metres between the places along a route that are looked at.
const STRIDE: f32 = 0.05;
const MAX_STRIDES: f32 = 20_000.0;
/// A jump is taken to be by a link if its two ends together lie within this many metres of the link's.
const LINK_TOLERANCE: f32 = 4.0;
/// Metres by which a body must overlap a door to be going through it, and not along it.
const DOOR_OVERLAP: f32 = 0.01;
/// The cost of a metre of a forbidden area: high, so that a route crosses as little of it as it can.
const FORBIDDEN_COST: f32 = 100.0;

pub struct Cause {
    /// One word, for programs.
    pub kind: &'static str,
    pub message: String,
    pub place: Option<Point>,
}

#[derive(Clone, Copy)]
enum Limit {
    Radius,
    Height,
    Step,
    Slope,
}

#[derive(Clone, Copy)]
struct Question<'a> {
    level: &'a Level,
    spec: &'a LevelSpec,
    walker: &'a Walker,
    from: Point,
    to: Point,
}

/// A walker in a level of its own, which takes its maps of the level with it when it is dropped.
struct Trial {
    level: Level,
    walker: Walker,
}

/// A limit that closes a way.
struct Miss {
    cause: Cause,
    /// How many times larger or smaller the limit would have to be.
    factor: f32,
}

/// A place on the floor along a route.
struct Stride {
    point: Point,
    /// Where the link or the drop that starts here ends.
    jump_to: Option<Point>,
}

pub fn find(level: &Level, spec: &LevelSpec, walker: &Walker, from: Point, to: Point) -> Cause {
    let question = Question { level, spec, walker, from, to };
    let cause = question.bad_goal().or_else(|| question.forbidden()).or_else(|| question.limit_of_body());
    cause.unwrap_or_else(|| Cause {
        kind: "apart",
        message: "walls or empty space part the goal from the start, for a body of any size".into(),
        place: None,
    })
}

impl Question<'_> {
    fn bad_goal(self) -> Option<Cause> {
        let ([min_x, min_z, max_x, max_z], [x, _, z]) = (self.level.bounds(), self.to);
        let message = match (self.level.floor_at(self.to), self.level.floor_at([x, f32::MAX, z])) {
            (Some(_), _) => return None,
            _ if !(min_x..=max_x).contains(&x) || !(min_z..=max_z).contains(&z) => {
                "the goal is outside the level".into()
            }
            (None, Some(top)) if top.is_finite() => {
                format!("the goal is inside or under something whose top is at y {top:.2}")
            }
            _ if matches!(self.spec.terrain, Some(Terrain::Mask(_))) => "the goal is inside a wall".into(),
            _ => "the goal has no floor under it".into(),
        };
        Some(Cause { kind: "goal", message, place: Some(self.to) })
    }

    /// A door, a link or an area that the walker may not use.
    fn forbidden(self) -> Option<Cause> {
        let (level, free) = (self.level, self.unhindered());
        if free.crossings.len() == self.walker.crossings.len() && free.agent == self.walker.agent {
            return None;
        }
        let route = self.route(&free.on(level))?;
        strides(level, &route).into_iter().find_map(|Stride { point, jump_to }| match jump_to {
            Some(end) => self.forbidden_link(point, end),
            None => self.shut_door(point).or_else(|| self.forbidden_area(point)),
        })
    }

    fn forbidden_link(self, start: Point, end: Point) -> Option<Cause> {
        let offset = |a: Point, b: Point| distance(a, start) + distance(b, end);
        let links =
            self.level.links().map(|(id, link)| (id, offset(link.from, link.to).min(offset(link.to, link.from))));
        let (nearest, _) = links.filter(|&(_, offset)| offset < LINK_TOLERANCE).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let kind = self.level.link_kind(nearest).filter(|kind| !self.walker.may_cross(kind))?;
        let message = format!("the way is by a link of the kind {kind:?}; allow it with --crossing");
        Some(Cause { kind: "link", message, place: Some(start) })
    }

    fn shut_door(self, feet: Point) -> Option<Cause> {
        let Body { radius, height, .. } = self.walker.agent.body;
        let ([x, y, z], doors) = (feet, self.level.doors().map(|(_, door)| door));
        let (low, high) = ([x - radius, y, z - radius], [x + radius, y + height, z + radius]);
        let overlaps = |Solid { min, max }: &Solid| {
            (0..3).all(|axis| min[axis] + DOOR_OVERLAP < high[axis] && low[axis] < max[axis] - DOOR_OVERLAP)
        };
        let door = doors
            .filter(|door| !door.open && !self.walker.may_cross(&door.kind))
            .find(|door| overlaps(&door.bounds))?;
        let place = [0, 1, 2].map(|axis| feet[axis].clamp(door.bounds.min[axis], door.bounds.max[axis]));
        let message = format!("the door {:?} is shut; allow its kind, {:?}, with --crossing", door.name, door.kind);
        Some(Cause { kind: "door", message, place: Some(place) })
    }

    fn forbidden_area(self, feet: Point) -> Option<Cause> {
        let kind = self.level.area_at(feet).filter(|kind| self.walker.avoids(kind))?;
        let message = format!("the way is over {kind:?}, which it keeps out of");
        Some(Cause { kind: "area", message, place: Some(feet) })
    }

    /// The walker, allowed everything that its size allows.
    fn unhindered(self) -> Walker {
        let mut free = self.walker.crossing_all(self.level);
        let dear = |(kind, cost): &(Arc<str>, Option<f32>)| (kind.clone(), cost.or(Some(FORBIDDEN_COST)));
        free.agent.areas = free.agent.areas.iter().map(dear).collect();
        free
    }

    /// The limit that needs to change least to open a way, or else one of several that must all change.
    fn limit_of_body(self) -> Option<Cause> {
        let limits = [Limit::Radius, Limit::Height, Limit::Slope, Limit::Step];
        let mut misses: Vec<Miss> = limits.into_iter().filter_map(|limit| self.bisect(limit)).collect();
        misses.sort_by(|a, b| a.factor.total_cmp(&b.factor));
        let is_near = misses.first().is_some_and(|nearest| nearest.factor <= WIDE_MISS);
        let first = if is_near { None } else { self.first_of_several() };
        let Some(mut first) = first else { return misses.into_iter().next().map(|nearest| nearest.cause) };
        if misses.iter().all(|miss| miss.cause.message != first.message) {
            first.message += "; something else is in the way too";
        }
        Some(first)
    }

    /// A limit that still closes the way when the others are lifted.
    fn first_of_several(self) -> Option<Cause> {
        let free = self.unhindered();
        let lifting = |limits: &[Limit]| {
            free.with_body(|body| {
                for limit in limits {
                    match limit {
                        Limit::Radius => body.radius = body.radius.min(LEAST_RADIUS),
                        Limit::Height => body.height = body.height.min(LEAST_HEIGHT),
                        Limit::Step => body.fly = body.fly.max(self.walker.agent.body.height),
                        Limit::Slope => {}
                    }
                }
            })
        };
        let all = Trial { level: self.level.clone(), walker: lifting(&[Limit::Radius, Limit::Height, Limit::Step]) };
        self.route(&all.walkable())?;
        let bisected = |limit, lifted: &[Limit]| Question { walker: &lifting(lifted), ..self }.bisect(limit);
        let miss = bisected(Limit::Radius, &[Limit::Height, Limit::Step])
            .or_else(|| bisected(Limit::Height, &[Limit::Step]))
            .or_else(|| bisected(Limit::Step, &[Limit::Radius, Limit::Height]))?;
        Some(miss.cause)
    }

    /// Finds the value of a limit at which the way closes, if lifting that limit opens one.
    fn bisect(self, limit: Limit) -> Option<Miss> {
        let (body, spec) = (self.walker.agent.body, self.spec);
        let (own, lifted, precision) = match (limit, &spec.terrain) {
            (Limit::Radius, _) => (body.radius, body.radius.min(LEAST_RADIUS), 0.002),
            (Limit::Height | Limit::Step, Some(Terrain::Mask(_))) if spec.boxes.is_empty() => return None,
            (Limit::Height, _) => (body.height, body.height.min(LEAST_HEIGHT), 0.004),
            (Limit::Step, _) => (body.fly.max(spec.step_height), TALLEST_STEP, 0.004),
            (Limit::Slope, Some(Terrain::Mesh(_))) => (spec.max_slope, spec.max_slope.max(STEEPEST), 0.4),
            (Limit::Slope, _) => return None,
        };
        let attempt = |value: f32| {
            let trial = self.trial(limit, value)?;
            Some((self.route(&trial.walkable()), trial))
        };
        let (mut passes, mut route) = (lifted, attempt(lifted)?.0?);
        let (mut fails, mut failing) =
            attempt(own).filter(|(route, _)| route.is_none()).map(|(_, trial)| (own, trial))?;
        while (passes - fails).abs() > precision {
            let middle = (passes + fails) / 2.0;
            if middle == passes || middle == fails {
                break;
            }
            match attempt(middle)? {
                (Some(found), _) => (passes, route) = (middle, found),
                (None, trial) => (fails, failing) = (middle, trial),
            }
        }
        let value = (passes + fails) / 2.0;
        let cause = self.describe(limit, own, value, self.parting(&route, &failing)?);
        Some(Miss { cause, factor: (value / own).max(own / value) })
    }

    /// The walker's limit is `own`, and it takes `value` to get from `before` to `after`.
    fn describe(self, limit: Limit, own: f32, value: f32, [before, after]: [Point; 2]) -> Cause {
        let (kind, message) = match limit {
            Limit::Radius => {
                let [gap, width] = [value - SQUEEZE, own].map(|radius| (radius * 200.0).round() / 100.0);
                // Rounding must not make the gap look wide enough.
                let gap = gap.min(width - 0.01);
                let lack = format!("{:.2} m too narrow for a body {width:.2} m wide", width - gap);
                ("gap", format!("the widest way has a gap of {gap:.2} m, which is {lack}"))
            }
            Limit::Height => ("ceiling", format!("the ceiling is {value:.2} m up, and the body is {own:.2} m tall")),
            Limit::Slope => ("slope", format!("the floor slopes at {value:.0} degrees, and maxSlope is {own}")),
            Limit::Step if after[1] < before[1] => {
                ("drop", format!("there is a drop of {value:.2} m, and dropHeight is {}", self.spec.drop_height))
            }
            Limit::Step => {
                ("step", format!("there is a step of {value:.2} m, and the tallest that it takes is {own:.2} m"))
            }
        };
        let place = [(before[0] + after[0]) / 2.0, before[1], (before[2] + after[2]) / 2.0];
        Cause { kind, message, place: Some(place) }
    }

    fn trial(self, limit: Limit, value: f32) -> Option<Trial> {
        let walker = match limit {
            Limit::Radius => self.walker.with_body(|body| body.radius = value),
            Limit::Height => self.walker.with_body(|body| body.height = value),
            Limit::Step => self.walker.with_body(|body| body.fly = value),
            Limit::Slope => {
                let mut spec = self.spec.clone();
                spec.max_slope = value;
                return Some(Trial { level: Level::new(spec).ok()?, walker: self.walker.clone() });
            }
        };
        Some(Trial { level: self.level.clone(), walker })
    }

    fn route(self, walkable: &Walkable) -> Option<Route> {
        Some(walkable.route(self.from, self.to)).filter(|route| route.status == RouteStatus::Found)
    }

    /// The last place along a route that another walker reaches, and the next.
    fn parting(self, route: &Route, other: &Trial) -> Option<[Point; 2]> {
        let (walkable, mut search) = (other.walkable(), Search::default());
        let strides = strides(self.level, route);
        // The route hugs corners more closely than a wider body can.
        let mut is_reached = |point: Point| {
            let end = walkable.trip(self.from, point, &mut search).map(|trip| trip.end());
            end.is_some_and(|end| {
                (end[1] - point[1]).abs() < self.level.step_height() + STRIDE
                    && distance(end, [point[0], end[1], point[2]]) < 3.0 * STRIDE
            })
        };
        let last = strides.iter().rposition(|stride| is_reached(stride.point)).unwrap_or(0);
        let before = strides.get(last)?.point;
        // A step is a radius beyond the last place where the body can stand.
        let reach = ((other.walker.agent.body.radius / STRIDE) as usize).saturating_add(2);
        let heights = strides[last..].iter().take(reach).map(|stride| stride.point[1]);
        let farthest = heights.max_by(|a, b| (a - before[1]).abs().total_cmp(&(b - before[1]).abs()))?;
        let [x, _, z] = strides.get(last + 1).map_or(before, |next| next.point);
        Some([before, [x, farthest, z]])
    }
}

impl Trial {
    fn walkable(&self) -> Walkable<'_> {
        self.walker.on(&self.level)
    }
}

fn strides(level: &Level, route: &Route) -> Vec<Stride> {
    let (stride, mut places) = (STRIDE.max(route.length / MAX_STRIDES), Vec::new());
    for [from, to] in route.waypoints.array_windows() {
        let count = if to.by_link { 1.0 } else { (distance(from.position, to.position) / stride).ceil() };
        let place = |index: u32| {
            let [x, y, z] =
                [0, 1, 2].map(|i| from.position[i] + (to.position[i] - from.position[i]) * index as f32 / count);
            // A leg is straight only from above: the floor under it may be over or under the line between its ends.
            let floors =
                [y, from.position[1].max(to.position[1])].into_iter().filter_map(|y| level.floor_at([x, y, z]));
            [x, floors.min_by(|a, b| (a - y).abs().total_cmp(&(b - y).abs())).unwrap_or(y), z]
        };
        let jump_to = to.by_link.then_some(to.position);
        places.extend((0..count as u32).map(|index| Stride { point: place(index), jump_to }));
    }
    places.extend(route.waypoints.last().map(|end| Stride { point: end.position, jump_to: None }));
    places
}

fn distance(a: Point, b: Point) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt()
}
