//! Answering one request. The tests run from cheapest to dearest, whatever order they were written in:
//! distances and room, then one search for all the paths, then rays, best score first.

use npcc_core::math::{draw, ground_distance, storable};
use npcc_core::model::{Anchor, Filter, Point, PositionQuery, QueryId, Score};
use npcc_nav::{Level, Search, Walkable};

use super::reservations::Reservations;
use super::{PreparedPosition, QueryContext};

/// Keeps jitter apart from other draws for the same NPC and tick.
const JITTER: u64 = u64::from_le_bytes(*b"q.jitter");

pub(super) struct Request {
    pub row: usize,
    pub id: u32,
    /// The tick of the answer.
    pub tick: u32,
    pub me: Point,
    pub center: Point,
    pub from: Point,
    pub facing: Option<[f32; 2]>,
}

impl Request {
    fn anchor(&self, anchor: Anchor) -> Point {
        match anchor {
            Anchor::Me => self.me,
            Anchor::Target => self.from,
            Anchor::Center => self.center,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    /// Nothing has refused it, but it was not chosen.
    Open,
    Chosen,
    Refused(Filter),
    /// `q.path()` has no length to score.
    NoPath,
    OutOfRays,
}

pub(super) struct Candidate {
    pub pos: Point,
    pub verdict: Verdict,
    pub score: Option<f32>,
    path: f32,
}

/// Room that is reused from one request to the next.
#[derive(Default)]
pub(super) struct QuerySolver {
    /// Those of the last request.
    pub candidates: Vec<Candidate>,
    ranking: Vec<usize>,
    goals: Vec<Point>,
    lengths: Vec<Option<f32>>,
    search: Search,
}

impl QuerySolver {
    pub fn answer(
        &mut self,
        context: QueryContext<'_>,
        walkable: Option<Walkable<'_>>,
        (id, prepared): (QueryId, &PreparedPosition),
        request: &Request,
        held: &Reservations,
    ) -> Option<Point> {
        let (query, level) = (&prepared.model, context.level);
        self.generate(&prepared.offsets, request, level.zip(walkable.as_ref()));
        for &filter in &query.filters {
            self.refuse(filter, |candidate| match filter {
                Filter::Range { min, max, of } => {
                    !(min..=max).contains(&ground_distance(candidate.pos, request.anchor(of)))
                }
                Filter::Clear => walkable.as_ref().is_some_and(|walkable| walkable.place(candidate.pos).is_none()),
                Filter::Unreserved => held.blocks(candidate.pos, request.row),
                Filter::Reachable(_) | Filter::Hidden(_) | Filter::Visible(_) => false,
            });
        }
        self.measure_paths(query, request.me, walkable.as_ref());
        self.rank(query, request, [context.seed, JITTER, request.id.into(), request.tick.into(), id as u64]);
        self.look(query, request, level)
    }

    fn generate(&mut self, offsets: &[[f32; 2]], request: &Request, ground: Option<(&Level, &Walkable<'_>)>) {
        let center = request.center;
        self.candidates.clear();
        self.candidates.extend(offsets.iter().map(|&[x, z]| {
            let [x, z] = request.facing.map_or([x, z], |[sin, cos]| [x * cos + z * sin, z * cos - x * sin]);
            let mut pos = [storable(center[0] + x), center[1], storable(center[2] + z)];
            pos[1] = ground.and_then(|(level, walkable)| floor(level, walkable, center, pos)).map_or(pos[1], storable);
            Candidate { pos, verdict: Verdict::Open, score: None, path: 0.0 }
        }));
    }

    fn refuse(&mut self, filter: Filter, fails: impl Fn(&Candidate) -> bool) {
        for candidate in open(&mut self.candidates).filter(|candidate| fails(candidate)) {
            candidate.verdict = Verdict::Refused(filter);
        }
    }

    fn measure_paths(&mut self, query: &PositionQuery, me: Point, walkable: Option<&Walkable<'_>>) {
        let limits = query
            .filters
            .iter()
            .filter_map(|filter| if let Filter::Reachable(most) = filter { Some(*most) } else { None });
        let limit = limits.reduce(f32::min);
        if limit.is_none() && !query.scores.contains(&Score::Path) {
            return;
        }
        let most = limit.unwrap_or(f32::MAX);
        self.goals.clear();
        self.goals.extend(open(&mut self.candidates).map(|candidate| candidate.pos));
        self.lengths.clear();
        match walkable {
            Some(walkable) => walkable.path_lengths(me, &self.goals, most, &mut self.search, &mut self.lengths),
            None => self.lengths.extend(
                self.goals.iter().map(|&goal| Some(ground_distance(me, goal)).filter(|&length| length <= most)),
            ),
        }
        for (candidate, length) in open(&mut self.candidates).zip(&self.lengths) {
            match *length {
                Some(length) => candidate.path = length,
                None => {
                    candidate.verdict = limit.map_or(Verdict::NoPath, |most| Verdict::Refused(Filter::Reachable(most)))
                }
            }
        }
    }

    /// Scores the open candidates and lists them, the best first and ties to the earlier.
    fn rank(&mut self, query: &PositionQuery, request: &Request, key: [u64; 5]) {
        let key = npcc_core::math::mix(&key);
        self.ranking.clear();
        for (index, candidate) in
            self.candidates.iter_mut().enumerate().filter(|(_, candidate)| candidate.verdict == Verdict::Open)
        {
            let distance = |anchor| ground_distance(candidate.pos, request.anchor(anchor));
            let terms = query.scores.iter().zip(0..).map(|(&score, term)| match score {
                Score::Near(of) => -distance(of),
                Score::Far(of) => distance(of),
                Score::Dist(of, metres) => -(distance(of) - metres).abs(),
                Score::Path => -candidate.path,
                Score::Jitter => draw(&[key, index as u64, term]),
            });
            candidate.score = Some(storable(terms.sum()));
            self.ranking.push(index);
        }
        let score = |index: usize| self.candidates[index].score.unwrap_or(f32::MIN);
        self.ranking.sort_unstable_by(|&a, &b| score(b).total_cmp(&score(a)).then(a.cmp(&b)));
    }

    fn look(&mut self, query: &PositionQuery, request: &Request, level: Option<&Level>) -> Option<Point> {
        let mut rays = query.rays;
        for &index in &self.ranking {
            let candidate = &mut self.candidates[index];
            let mut objections = query.filters.iter().filter_map(|&filter| {
                let (Filter::Hidden(of) | Filter::Visible(of)) = filter else { return None };
                let Some(left) = rays.checked_sub(1) else { return Some(Verdict::OutOfRays) };
                rays = left;
                let (eye, point) = (raised(request.anchor(of), query.eye_height), raised(candidate.pos, query.height));
                let is_visible = level.is_none_or(|level| level.line_of_sight(eye, point));
                (is_visible != matches!(filter, Filter::Visible(_))).then_some(Verdict::Refused(filter))
            });
            candidate.verdict = objections.next().unwrap_or(Verdict::Chosen);
            if candidate.verdict == Verdict::Chosen {
                return Some(candidate.pos);
            }
        }
        None
    }
}

fn open(candidates: &mut [Candidate]) -> impl Iterator<Item = &mut Candidate> {
    candidates.iter_mut().filter(|candidate| candidate.verdict == Verdict::Open)
}

/// The floor under a candidate at the centre's height. One that is inside the ground rises to the
/// surface if that is a slope or a stair up from the centre, but never onto the top of a wall.
fn floor(level: &Level, walkable: &Walkable<'_>, center: Point, pos: Point) -> Option<f32> {
    level.floor_at(pos).or_else(|| {
        let surface = level.floor_above(pos)?;
        walkable.is_clear(walkable.place(center)?, [pos[0], surface, pos[2]]).then_some(surface)
    })
}

fn raised([x, y, z]: Point, height: f32) -> Point {
    [x, y + height, z]
}
