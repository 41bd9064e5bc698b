//! Why a goal cannot be reached.
//!
//! Each limit on the walker is lifted in turn. If that opens a way, the limit is bisected to the value at which the
//! way closes, and the place is where the route of a walker that just passes leaves the reach of one that just fails.

use std::sync::Arc;

use npcc_nav::{Level, LevelSpec, Point, Route, RouteStatus, Search, Terrain, Walkable};

use super::walker::Walker;

/// The smallest body that is tried. Anything narrower than this is a seam and not a way.
const LEAST_RADIUS: f32 = 0.05;
/// A body is mapped with this much less radius, so that it fits a gap of exactly its width.
const SQUEEZE: f32 = 0.004;
/// A ceiling lower than this over a floor is a gap under furniture.
const LEAST_HEIGHT: f32 = 0.5;
const TALLEST_STEP: f32 = 20.0;
const STEEPEST: f32 = 80.0;
/// A limit that misses by more than this factor, as a step over a whole wall does, is not the way that was meant.
const WIDE_MISS: f32 = 4.0;
/// Metres between the places along a route that are looked at.
const STRIDE: f32 = 0.05;
const MOST_STRIDES: f32 = 20_000.0;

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
struct Trial(Level, Walker);

pub fn find(level: &Level, spec: &LevelSpec, walker: &Walker, from: Point, to: Point) -> Cause {
    let question = Question { level, spec, walker, from, to };
    let cause = question.bad_goal().or_else(|| question.forbidden()).or_else(|| match question.nearest_miss() {
        Some((factor, cause)) if factor <= WIDE_MISS => Some(cause),
        miss => question.first_of_several().or(miss.map(|(_, cause)| cause)),
    });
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
        strides(level, &route).into_iter().find_map(|(point, link_end)| {
            let cause = |kind, message| Some(Cause { kind, message, place: Some(point) });
            if let Some(end) = link_end {
                let misses = |a: Point, b: Point| {
                    (distance(a, point) + distance(b, end)).min(distance(a, end) + distance(b, point))
                };
                let links =
                    level.links().map(|(id, link)| (misses(link.from, link.to), id)).filter(|(miss, _)| *miss < 4.0);
                let kind = level
                    .link_kind(links.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
                    .filter(|kind| !self.walker.may_cross(kind))?;
                return cause("link", format!("the way is by a link of the kind {kind:?}; allow it with --crossing"));
            }
            let radius = self.walker.agent.body.radius;
            let holds = |min: Point, max: Point| {
                let reach = [radius, self.walker.agent.body.height, radius];
                (0..3).all(|axis| {
                    min[axis] - reach[axis] < point[axis]
                        && point[axis] < max[axis] + reach[axis] * f32::from(axis != 1)
                })
            };
            let mut shut =
                level.doors().map(|(_, door)| door).filter(|door| !door.open && !self.walker.may_cross(&door.kind));
            if let Some(door) = shut
                .find(|door| holds(door.bounds.min.map(|edge| edge + 0.01), door.bounds.max.map(|edge| edge - 0.01)))
            {
                let place = [0, 1, 2].map(|axis| point[axis].clamp(door.bounds.min[axis], door.bounds.max[axis]));
                let message =
                    format!("the door {:?} is shut; allow its kind, {:?}, with --crossing", door.name, door.kind);
                return Some(Cause { kind: "door", message, place: Some(place) });
            }
            let kind = level.area_at(point).filter(|kind| self.walker.avoids(kind))?;
            cause("area", format!("the way is over {kind:?}, which it keeps out of"))
        })
    }

    /// The walker, allowed everything that its size allows.
    fn unhindered(self) -> Walker {
        let mut free = self.walker.crossing_all(self.level);
        let dear = |(kind, cost): &(Arc<str>, Option<f32>)| (kind.clone(), cost.or(Some(100.0)));
        free.agent.areas = free.agent.areas.iter().map(dear).collect();
        free
    }

    /// Of the limits that would each open a way, the one that needs to change least.
    fn nearest_miss(self) -> Option<(f32, Cause)> {
        let limits = [Limit::Radius, Limit::Height, Limit::Slope, Limit::Step];
        limits.into_iter().filter_map(|limit| self.bisect(limit)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// When no one change is enough, one of those that are needed.
    fn first_of_several(self) -> Option<Cause> {
        let free = self.unhindered();
        let small = |walker: &Walker, radius: bool, height: bool, step: bool| {
            walker.with_body(|body| {
                body.radius = if radius { body.radius.min(LEAST_RADIUS) } else { body.radius };
                body.height = if height { body.height.min(LEAST_HEIGHT) } else { body.height };
                body.fly = if step { body.fly.max(self.walker.agent.body.height) } else { body.fly };
            })
        };
        let all = Trial(self.level.clone(), small(&free, true, true, true));
        self.route(&all.walkable())?;
        let bisected =
            |limit, walker: Walker| Question { walker: &walker, ..self }.bisect(limit).map(|(_, cause)| cause);
        let cause = bisected(Limit::Radius, small(&free, false, true, true))
            .or_else(|| bisected(Limit::Height, small(&free, false, false, true)))
            .or_else(|| bisected(Limit::Step, small(&free, true, true, false)))?;
        Some(Cause { message: format!("{}; something else is in the way too", cause.message), ..cause })
    }

    /// The cause, if lifting a limit opens a way, and the factor by which the limit misses.
    fn bisect(self, limit: Limit) -> Option<(f32, Cause)> {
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
        let [before, after] = self.parting(&route, &failing)?;
        let (kind, message) = match limit {
            Limit::Radius => {
                let [gap, width] = [value - SQUEEZE, own].map(|radius| (radius * 200.0).round() / 100.0);
                let lack = (width - gap).max(0.01);
                (
                    "gap",
                    format!(
                        "the widest way has a gap of {:.2} m, which is {lack:.2} m too narrow for a body {width:.2} m wide",
                        width - lack
                    ),
                )
            }
            Limit::Height => ("ceiling", format!("the ceiling is {value:.2} m up, and the body is {own:.2} m tall")),
            Limit::Slope => ("slope", format!("the floor slopes at {value:.0} degrees, and maxSlope is {own}")),
            Limit::Step if after[1] < before[1] => {
                ("drop", format!("there is a drop of {value:.2} m, and dropHeight is {}", spec.drop_height))
            }
            Limit::Step => {
                ("step", format!("there is a step of {value:.2} m, and the tallest that it takes is {own:.2} m"))
            }
        };
        let place = [(before[0] + after[0]) / 2.0, before[1], (before[2] + after[2]) / 2.0];
        Some(((value / own).max(own / value), Cause { kind, message, place: Some(place) }))
    }

    fn trial(self, limit: Limit, value: f32) -> Option<Trial> {
        let walker = match limit {
            Limit::Radius => self.walker.with_body(|body| body.radius = value),
            Limit::Height => self.walker.with_body(|body| body.height = value),
            Limit::Step => self.walker.with_body(|body| body.fly = value),
            Limit::Slope => {
                let mut spec = self.spec.clone();
                spec.max_slope = value;
                return Some(Trial(Level::new(spec).ok()?, self.walker.clone()));
            }
        };
        Some(Trial(self.level.clone(), walker))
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
        let last = strides.iter().rposition(|&(point, _)| is_reached(point)).unwrap_or(0);
        let (before, _) = *strides.get(last)?;
        // A step is a radius beyond the last place where the body can stand.
        let ahead = &strides[last..strides.len().min(last + 2 + (other.1.agent.body.radius / STRIDE) as usize)];
        let farthest = ahead
            .iter()
            .map(|&(point, _)| point[1])
            .max_by(|a, b| (a - before[1]).abs().total_cmp(&(b - before[1]).abs()))?;
        let next = ahead[ahead.len().min(2) - 1].0;
        Some([before, [next[0], farthest, next[2]]])
    }
}

impl Trial {
    fn walkable(&self) -> Walkable<'_> {
        self.1.on(&self.0)
    }
}

/// Places on the floor along a route. One that starts a link or a drop comes with its other end.
fn strides(level: &Level, route: &Route) -> Vec<(Point, Option<Point>)> {
    let (stride, mut places) = (STRIDE.max(route.length / MOST_STRIDES), Vec::new());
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
        places.extend((0..count as u32).map(|index| (place(index), to.by_link.then_some(to.position))));
    }
    places.extend(route.waypoints.last().map(|end| (end.position, None)));
    places
}

fn distance(a: Point, b: Point) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt()
}
