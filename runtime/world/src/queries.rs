//! Position queries and finds: requests from kernels, answered within a budget.
//!
//! There is no queue and no table of reservations. A waiting request is its NPC's `pending` column
//! with the tick it was made on, and a reservation is an answer younger than its `ttl`. So both are
//! hashed, saved and migrated with the NPC, and go when it does.

mod answering;
mod claims;
mod find_report;
mod finding;
mod finds;
mod patterns;
mod report;
mod reservations;
mod sites;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use npcc_core::lane::{BATCH, Cells, Column, Record};
use npcc_core::model::{Anchor, Filter, Generator, Point, PositionQuery, QueryId, QueryKind, Score, Targets};
use npcc_core::program::{Kind, QueryColumns, body};
use npcc_nav::Level;

use crate::code::Compiled;
use crate::storage::batch::Batch;
use crate::storage::columns::{Columns, Lanes, mask};
use crate::storage::entities::{Directory, Roster};
use crate::storage::layout::LayoutBuilder;
use crate::storage::mobility::Mobility;
use crate::storage::population::{Population, flags};
use crate::values::Value;
use answering::{QuerySolver, Request};
pub use claims::Claim;
pub(crate) use claims::{ClaimPlanes, GivenUp, Ledger};
pub(crate) use find_report::FindNotes;
pub use find_report::{FindCandidate, FindReport, FindVerdict};
pub(crate) use finding::FindContext;
use finding::Finder;
pub(crate) use finds::Claims;
use finds::PreparedFind;
pub use report::{QueryCandidate, QueryReport};
use reservations::Reservations;
pub(crate) use sites::Sites;

/// Never changes a result.
#[derive(Default)]
pub(crate) struct QueryCache {
    /// For each batch and query, its oldest waiting request: the greatest is served first.
    turns: BinaryHeap<(u32, Reverse<QueryId>, Reverse<usize>)>,
    reservations: Reservations,
    solver: QuerySolver,
    finder: Finder,
}

/// What a batch with waiting requests leaves for [`Queries::serve`].
#[derive(Default)]
pub(crate) struct QueryOutbox {
    /// Each query that has any, with how long the oldest has waited.
    waiting: Vec<(QueryId, u32)>,
    /// Where its NPCs stood before they moved.
    positions: Columns,
}

impl QueryOutbox {
    /// The queries that have requests waiting.
    pub fn waiting(&self) -> impl Iterator<Item = QueryId> {
        self.waiting.iter().map(|&(query, _)| query)
    }
}

/// One type's queries.
pub(crate) struct Queries {
    queries: Vec<Prepared>,
    budget: u32,
    mobility: Mobility,
    /// Whom the type can target, if any of its arcs starts from the target's heading.
    follows_heading_of: Option<Targets>,
}

struct Prepared {
    name: String,
    retry: u32,
    columns: QueryColumns,
    asked_at: Column,
    center: Column,
    kind: PreparedKind,
}

enum PreparedKind {
    Position(PreparedPosition),
    Find(Box<PreparedFind>),
}

struct PreparedPosition {
    model: PositionQuery,
    /// Kept only if something measures from it.
    from: Option<Column>,
    /// For an arc, the x and z of the unit vector that its angles start from.
    facing: Option<Column>,
    /// The x and z of each candidate from the centre, facing +Z.
    offsets: Vec<[f32; 2]>,
}

impl Queries {
    pub fn new(layout: &mut LayoutBuilder<'_>, compiled: &Compiled, mobility: &Mobility) -> Self {
        let (model, program, mut queries) = (layout.model, layout.program, Vec::new());
        for (id, (query, &columns)) in model.queries.iter().zip(&program.queries).enumerate() {
            let (state, name) = (&mut layout.state, format!("query.{}.request", query.name));
            let asked_at = state.add(format!("{name}.tick"), Kind::Since, 0);
            let center = state.add_point(&format!("{name}.center"), [0.0; 3]);
            let kind = match &query.kind {
                QueryKind::Position(query) => PreparedKind::Position(PreparedPosition {
                    model: query.clone(),
                    from: measures_from_target(query).then(|| state.add_point(&format!("{name}.from"), [0.0; 3])),
                    facing: matches!(query.generator, Generator::Arc { .. }).then(|| {
                        state.add(format!("{name}.facing.x"), Kind::Number, 0);
                        state.add(format!("{name}.facing.z"), Kind::Number, 1f32.to_bits()) - 1
                    }),
                    offsets: patterns::offsets(query.generator),
                }),
                QueryKind::Find(find) => {
                    let kernel = program.finds[id].clone().zip(compiled.find_codes[id].clone());
                    PreparedKind::Find(Box::new(PreparedFind::new(model, find, columns.place, kernel)))
                }
            };
            queries.push(Prepared { name: query.name.clone(), retry: query.retry, columns, asked_at, center, kind });
        }
        let follows_heading = |query: &PreparedPosition| query.facing.is_some() && query.model.facing.is_none();
        Self {
            follows_heading_of: queries
                .iter()
                .filter_map(Prepared::position)
                .any(follows_heading)
                .then_some(model.senses.targets),
            queries,
            budget: model.query_budget,
            mobility: mobility.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.queries.is_empty()
    }

    /// `Site::QueryAsk`. The NPC has not moved yet on this tick.
    pub fn ask(&self, batch: &mut Batch<'_>, headings: &Headings, query: QueryId, record: Record<'_>) {
        let (prepared, lane) = (&self.queries[query], record.lane);
        batch.state.set_word(prepared.asked_at, lane, batch.tick as u32);
        let Some(position) = prepared.position() else {
            return batch.state.set_point(prepared.center, lane, record.point(0));
        };
        let [from, center] = [record.point(0), record.point(3)];
        batch.state.set_point(prepared.center, lane, center);
        if let Some(column) = position.from {
            batch.state.set_point(column, lane, from);
        }
        if let Some(column) = position.facing {
            let [x, z] = match position.model.facing {
                Some(_) => npcc_core::math::sin_cos(record.number(6)),
                None => {
                    headings.of(record.word(7)).unwrap_or_else(|| bearing(center, batch.state.point(body::POS, lane)))
                }
            };
            batch.state.set_number(column, lane, x);
            batch.state.set_number(column + 1, lane, z);
        }
    }

    /// Between the kernel and movement: notes what is waiting, so that [`Queries::serve`] reads no idle batch.
    pub fn note_waiting(&self, batch: &Batch<'_>, outbox: &mut QueryOutbox) {
        let tick = batch.tick as u32;
        let oldest =
            |(query, prepared): (_, &Prepared)| Some((query, prepared.oldest(batch.state, batch.lanes, tick)?));
        outbox.waiting.extend(self.queries.iter().enumerate().filter_map(oldest));
        if !outbox.waiting.is_empty() {
            outbox.positions.grow_to(3);
            outbox.positions.copy_points(0, batch.lanes, batch.state, body::POS);
        }
    }
}

impl Prepared {
    fn position(&self) -> Option<&PreparedPosition> {
        if let PreparedKind::Position(position) = &self.kind { Some(position) } else { None }
    }

    fn find(&self) -> Option<&PreparedFind> {
        if let PreparedKind::Find(find) = &self.kind { Some(find) } else { None }
    }

    fn mark_served(&self, state: &mut [Cells], lane: usize, tick: u32, is_found: bool) {
        state.set_word(self.columns.pending, lane, 0);
        state.set_word(self.columns.served, lane, mask(true));
        state.set_word(self.columns.served_at, lane, tick);
        state.set_word(self.columns.found, lane, mask(is_found));
    }

    /// One more than the age of a lane's waiting request, or 0 with none.
    #[inline(always)]
    fn waited(&self, state: &[Cells], lane: usize, tick: u32) -> u32 {
        let looking = self.columns.look.map_or(self.columns.pending, |look| look.pending);
        let is_waiting = (state.word(self.columns.pending, lane) | state.word(looking, lane))
            & state.word(body::FLAGS, lane)
            & flags::AWAKE
            != 0;
        mask(is_waiting) & (tick.wrapping_sub(state.word(self.asked_at, lane)).min(u32::MAX - 1) + 1)
    }

    fn oldest(&self, state: &[Cells], lanes: usize, tick: u32) -> Option<u32> {
        (0..lanes.min(BATCH)).map(|lane| self.waited(state, lane, tick)).max().filter(|&waited| waited > 0)
    }

    fn answer(&self, state: &[Cells], lane: usize) -> Option<Point> {
        (state.word(self.columns.found, lane) != 0).then(|| state.point(self.columns.answer, lane))
    }

    /// What a lane asked for, to be answered on `tick` for an NPC that stands at `me`.
    fn request(&self, position: &PreparedPosition, state: &[Cells], row: usize, me: Point, tick: u32) -> Request {
        let (lane, center) = (row % BATCH, state.point(self.center, row % BATCH));
        Request {
            row,
            id: state.word(body::ID, lane),
            tick,
            me,
            center,
            from: position.from.map_or(center, |column| state.point(column, lane)),
            facing: position.facing.map(|column| [state.number(column, lane), state.number(column + 1, lane)]),
        }
    }
}

fn measures_from_target(query: &PositionQuery) -> bool {
    use Anchor::Target;
    let filter = |filter: &Filter| {
        matches!(filter, Filter::Hidden(Target) | Filter::Visible(Target) | Filter::Range { of: Target, .. })
    };
    let score = |score: &Score| matches!(score, Score::Near(Target) | Score::Far(Target) | Score::Dist(Target, _));
    query.filters.iter().any(filter) || query.scores.iter().any(score)
}

/// The unit vector from one point to another, or +Z if they coincide.
fn bearing(from: Point, to: Point) -> [f32; 2] {
    let [x, z] = [0, 2].map(|axis| f64::from(to[axis]) - f64::from(from[axis]));
    let length = (x * x + z * z).sqrt();
    if length > 0.0 { [(x / length) as f32, (z / length) as f32] } else { [0.0, 1.0] }
}

/// Where every entity faced before this tick, for the arcs that start from a target's heading.
#[derive(Default)]
pub(crate) struct Headings {
    /// By reference.
    players: Vec<[f32; 2]>,
    npcs: Vec<[f32; 2]>,
}

impl Headings {
    /// Call before any batch runs, since a worker cannot read another's batch. Each type comes with whether it
    /// is a thing, which is never a target.
    pub fn rebuild<'a>(
        &mut self,
        types: impl Iterator<Item = (&'a Queries, bool)> + Clone,
        roster: &Roster,
        populations: &[Population],
    ) {
        let Some(targets) = types
            .clone()
            .filter_map(|(queries, _)| queries.follows_heading_of)
            .max_by_key(|&targets| targets != Targets::Players)
        else {
            return;
        };
        self.players.resize(roster.player_references.highest as usize + 1, [0.0; 2]);
        for player in &roster.players {
            self.players[player.entity.reference.unsigned_abs() as usize] = player.heading;
        }
        if targets == Targets::Players {
            return;
        }
        self.npcs.resize(roster.npc_references.highest as usize + 1, [0.0; 2]);
        for (_, population) in types.zip(populations).filter(|&((_, is_thing), _)| !is_thing) {
            for (state, lane) in population.rows_with(flags::LIVE).map(|row| population.row(row)) {
                self.npcs[state.word(body::REFERENCE, lane) as usize] =
                    [body::HEADING_X, body::HEADING_Z].map(|axis| state.number(axis, lane));
            }
        }
    }

    /// `reference` is of an entity that is present, or 0.
    fn of(&self, reference: u32) -> Option<[f32; 2]> {
        let headings = if (reference as i32) < 0 { &self.players } else { &self.npcs };
        headings.get((reference as i32).unsigned_abs() as usize).copied().filter(|_| reference != 0)
    }
}

/// What answering reads of the world.
#[derive(Clone, Copy)]
pub(crate) struct QueryContext<'a> {
    pub level: Option<&'a Level>,
    pub seed: u64,
    pub tick: u64,
}

impl Queries {
    /// Answers requests until the type's budget is spent: the oldest first, then by query, then in spawn order. Call after
    /// all batches have run.
    pub fn serve(
        &self,
        (context, finds): (QueryContext<'_>, FindContext<'_>),
        population: &mut Population,
        outboxes: &mut [impl AsMut<QueryOutbox>],
        claims: &mut Claims<'_>,
        cache: &mut QueryCache,
    ) {
        let QueryCache { turns, reservations, solver, finder } = cache;
        let (tick, mut budget) = (context.tick as u32, self.budget);
        turns.clear();
        for (index, outbox) in outboxes.iter_mut().enumerate() {
            turns.extend(
                outbox.as_mut().waiting.drain(..).map(|(query, waited)| (waited, Reverse(query), Reverse(index))),
            );
        }
        if !turns.is_empty() {
            reservations.gather(self, population, tick);
        }
        while let Some((waited, Reverse(query), Reverse(index))) = turns.pop() {
            let (prepared, lanes) = (&self.queries[query], population.lanes(index));
            for lane in 0..lanes {
                let (batch, row) = (&population.batches[index], index * BATCH + lane);
                if prepared.waited(&batch.state, lane, tick) != waited {
                    continue;
                }
                let Some(left) = budget.checked_sub(1) else { return };
                budget = left;
                let Some(position) = prepared.position() else {
                    self.serve_find((context, finds), query, population.row_mut(row), claims, finder);
                    continue;
                };
                let request = prepared.request(
                    position,
                    &batch.state,
                    row,
                    outboxes[index].as_mut().positions.point(0, lane),
                    tick,
                );
                let walkable = context.level.map(|level| self.mobility.walkable_for(level, &batch.state, lane));
                let answer = solver.answer(context, walkable, (query, position), &request, reservations);
                let state = population.row_mut(row).0;
                reservations.replace(&position.model, query, row, prepared.answer(state, lane), answer);
                prepared.mark_served(state, lane, tick, answer.is_some());
                state.set_point(prepared.columns.answer, lane, answer.unwrap_or_default());
            }
            let next = prepared.oldest(&population.batches[index].state, lanes, tick);
            turns.extend(next.map(|waited| (waited, Reverse(query), Reverse(index))));
        }
    }

    /// The answer that an NPC has to a query.
    pub fn answer(&self, query: QueryId, state: &[Cells], lane: usize, directory: &Directory) -> Option<Value> {
        match self.queries[query].kind {
            PreparedKind::Position(_) => self.queries[query].answer(state, lane).map(Value::Point),
            PreparedKind::Find(_) => {
                directory.entity(state.word(self.queries[query].columns.answer, lane)).map(Value::from)
            }
        }
    }

    /// The NPC is leaving, falling asleep or changing type. If it still wants an answer later, it asks anew.
    pub fn release(&self, state: &mut [Cells], lane: usize) {
        for prepared @ Prepared { columns, .. } in &self.queries {
            let of_find =
                [prepared.find().map(|_| columns.answer), columns.place, columns.look.map(|look| look.pending)];
            for column in
                [columns.pending, columns.found, columns.served].into_iter().chain(of_find.into_iter().flatten())
            {
                state.set_word(column, lane, 0);
            }
        }
    }
}
