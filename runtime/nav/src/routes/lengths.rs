//! How far it is to walk, for choosing among places and things.

use super::Walkable;
use super::search::{Aim, Search};
use crate::graph::Spot;
use crate::math::{Flat, Point, distance, flat, flat_distance};

/// A search overestimates, by as much as going round two sides of a square, and more when far from its goal.
const OVERESTIMATE: f32 = 1.75;
/// Routes to goals that lie together are taken to be one until this near to them, in metres, if they pass the same regions.
const PARTING: f32 = 24.0;

/// A search from one place toward some goals.
struct Measure {
    start: Spot,
    aim: Flat,
    /// The last corner of an earlier route that is farther than `parting` from the aim, and the length up to it.
    shared: Option<(Spot, f32)>,
    parting: f32,
}

impl Walkable<'_> {
    /// Replaces `lengths` with the length of a route from `from` to each of `goals`, all from one search. A goal has
    /// none if the body cannot stand there or its route is longer than `most`.
    #[doc(hidden)]
    pub fn path_lengths(
        &self,
        from: Point,
        goals: &[Point],
        most: f32,
        search: &mut Search,
        lengths: &mut Vec<Option<f32>>,
    ) {
        lengths.clear();
        let Some((start, _)) = self.settle(from, &mut 0) else { return lengths.resize(goals.len(), None) };
        search.reach.spread(&self.graph, start.region, None, |gate| self.toll(gate).is_some());
        // The goals lie close together, so a search that heads for one has little left to do for the others.
        let middle = [0, 2].map(|axis| goals.iter().map(|goal| goal[axis]).sum::<f32>() / goals.len() as f32);
        search.begin(self, start, Aim::Toward(start.region, middle));
        let spread = goals.iter().map(|&goal| flat_distance(flat(goal), middle)).fold(0.0, f32::max);
        let measure = &mut Measure { start, aim: middle, shared: None, parting: spread + PARTING };
        lengths.extend(goals.iter().map(|&goal| {
            let end = self
                .standing_spot(self.grounded(goal))
                .filter(|end| search.reach.has(self.graph.island(end.region)))?;
            self.length(measure, end, most, search)
        }));
    }

    /// The length of a route, at most `most`, that ends within `reach` of `to` along the ground with no wall between.
    #[doc(hidden)]
    pub fn approach_length(&self, from: Point, to: Point, reach: f32, most: f32, search: &mut Search) -> Option<f32> {
        let (graph, (start, _), to) = (&*self.graph, self.settle(from, &mut 0)?, self.grounded(to));
        let is_near = |spot: Spot| {
            let is_level = || graph.agent.body.fly > 0.0 || (self.point(spot)[1] - to[1]).abs() <= graph.size.height;
            flat_distance(spot.at, flat(to)) <= reach && is_level() && !self.is_walled_off(spot, to)
        };
        if is_near(start) {
            return Some(0.0);
        }
        let end = match self.standing_spot(to) {
            Some(end) if graph.island(end.region) == graph.island(start.region) => end,
            _ => {
                search.reach.spread(graph, start.region, None, |gate| self.toll(gate).is_some());
                let farthest = reach + graph.size.height + graph.size.step;
                self.nearest(to, Some(&search.reach), farthest, &mut 0, is_near)?.0
            }
        };
        let spared = reach - flat_distance(end.at, flat(to));
        search.begin(self, start, Aim::Toward(end.region, end.at));
        let measure = &mut Measure { start, aim: end.at, shared: None, parting: f32::MAX };
        self.length(measure, end, most + spared, search).map(|length| (length - spared).max(0.0))
    }

    /// Goes on with a search until it can measure the route to `end`.
    fn length(&self, measure: &mut Measure, end: Spot, most: f32, search: &mut Search) -> Option<f32> {
        let Measure { start, aim, shared, parting } = *measure;
        let straight = distance(self.point(start), self.point(end));
        if straight > most || self.straight_cost(start, end).is_some() {
            return (straight <= most).then_some(straight);
        }
        let [least, dearest] = self.graph.weights;
        while search.settled(&self.graph, end.region).is_none() {
            let (_, visit) = search.step(self)?;
            let at_least = visit.cost + (flat_distance(visit.entry, aim) - flat_distance(end.at, aim)) * least;
            if at_least > most * OVERESTIMATE * dearest {
                return None;
            }
        }
        let mut funnel = std::mem::take(&mut search.funnel);
        let joins =
            search.retrace(&self.graph, end.region, shared.map(|(corner, _)| corner.region), &mut funnel.crossings);
        let (from, mut length) = shared.filter(|_| joins).unwrap_or((start, 0.0));
        let (mut last, mut far_corner) = (self.point(from), None);
        self.pull(&mut funnel, from, end, |leg| {
            length += distance(std::mem::replace(&mut last, leg.end), leg.end);
            if flat_distance(flat(last), aim) > parting {
                far_corner = Some((last, length));
            }
        });
        search.funnel = funnel;
        measure.shared =
            shared.or_else(|| far_corner.and_then(|(corner, length)| Some((self.locate(corner)?, length))));
        (length <= most).then_some(length)
    }
}
