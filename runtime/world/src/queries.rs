//! Position queries: requests from kernels, answered within a budget.
//!
//! There is no queue and no table of reservations. A waiting request is its NPC's `pending` column
//! with the tick it was made on, and a reservation is an answer younger than its `ttl`. So both are
//! hashed, saved and migrated with the NPC, and go when it does.

mod answering;
mod patterns;
mod report;
mod reservations;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use npcc_core::lane::{BATCH, Cells, Column, Record};
use npcc_core::model::{Anchor, Filter, Generator, Point, Query, QueryId, Score, Targets};
use npcc_core::program::{Kind, QueryColumns, body};

use crate::blueprint::{Blueprint, Draft};
use crate::columns::{Columns, Lanes, mask};
use crate::entities::Place;
use crate::population::{Population, flags};
use crate::tick::Work;
use crate::world::{Common, World};
use answering::{Request, Workbench};
pub use report::{QueryCandidate, QueryReport};
use reservations::Reservations;

/// Never changes a result.
#[derive(Default)]
pub(crate) struct QueryCache {
    /// By reference, the headings that NPCs had before this tick, if any arc may start from one.
    headings: Vec<[f32; 2]>,
    /// For each batch and query, its oldest waiting request: the greatest is served first.
    turns: BinaryHeap<(u32, Reverse<QueryId>, Reverse<usize>)>,
    reservations: Reservations,
    workbench: Workbench,
}

/// What a batch with waiting requests leaves for [`serve`].
#[derive(Default)]
pub(crate) struct QueryOutbox {
    /// Each query that has any, with the seniority of the oldest.
    waiting: Vec<(QueryId, u32)>,
    /// Where its NPCs stood before they moved.
    positions: Columns,
}

/// One type's queries.
pub(crate) struct Queries(Vec<Prepared>);

struct Prepared {
    columns: QueryColumns,
    asked_at: Column,
    center: Column,
    /// Kept only if something measures from it.
    from: Option<Column>,
    /// For an arc, the x and z of the unit vector that its angles start from.
    facing: Option<Column>,
    /// The x and z of each candidate from the centre, facing +Z.
    offsets: Vec<[f32; 2]>,
}

impl Queries {
    pub fn new(draft: &mut Draft<'_>) -> Self {
        let queries = draft.model.queries.iter().zip(&draft.program.queries);
        let prepare = |(query, &columns): (&Query, &QueryColumns)| {
            let (state, name) = (&mut draft.state, format!("query.{}.request", query.name));
            let is_arc = matches!(query.generator, Generator::Arc { .. });
            Prepared {
                columns,
                asked_at: state.add(format!("{name}.tick"), Kind::Since, 0),
                center: state.add_point(&format!("{name}.center"), [0.0; 3]),
                from: measures_from_target(query).then(|| state.add_point(&format!("{name}.from"), [0.0; 3])),
                facing: is_arc.then(|| {
                    state.add(format!("{name}.facing.x"), Kind::Number, 0);
                    state.add(format!("{name}.facing.z"), Kind::Number, 1f32.to_bits()) - 1
                }),
                offsets: patterns::offsets(query.generator),
            }
        };
        Self(queries.map(prepare).collect())
    }

    /// `Site::QueryAsk`. The NPC has not moved yet on this tick.
    pub fn ask(&self, work: &mut Work<'_>, query: QueryId, record: Record<'_>) {
        let (prepared, lane) = (&self.0[query], record.lane);
        let [from, center] = [0, 3].map(|first| [0, 1, 2].map(|axis| record.number(first + axis)));
        work.state.set_word(prepared.asked_at, lane, work.common.state.tick as u32);
        work.state.set_point(prepared.center, lane, center);
        if let Some(column) = prepared.from {
            work.state.set_point(column, lane, from);
        }
        if let Some(column) = prepared.facing {
            let [x, z] = match work.blueprint.model().queries[query].facing {
                Some(_) => npcc_core::math::sin_cos(record.number(6)),
                None => heading_of(work.common, record.word(7))
                    .unwrap_or_else(|| bearing(center, work.state.point(body::POS, lane))),
            };
            work.state.set_number(column, lane, x);
            work.state.set_number(column + 1, lane, z);
        }
    }

    /// Between the kernel and movement: notes what is waiting, so that [`serve`] reads no idle batch.
    pub fn survey(&self, work: &mut Work<'_>) {
        let (outbox, tick) = (&mut work.outbox.queries, work.common.state.tick as u32);
        let oldest = |(query, prepared): (_, &Prepared)| Some((query, prepared.oldest(work.state, work.lanes, tick)?));
        outbox.waiting.extend(self.0.iter().enumerate().filter_map(oldest));
        if !outbox.waiting.is_empty() {
            outbox.positions.grow_to(3);
            outbox.positions.copy_points(0, work.lanes, work.state, body::POS);
        }
    }
}

impl Prepared {
    /// One more than the age of a lane's waiting request, or 0 with none.
    #[inline(always)]
    fn seniority(&self, state: &[Cells], lane: usize, tick: u32) -> u32 {
        let is_waiting = state.word(self.columns.pending, lane) & state.word(body::FLAGS, lane) & flags::AWAKE != 0;
        mask(is_waiting) & (tick.wrapping_sub(state.word(self.asked_at, lane)).min(u32::MAX - 1) + 1)
    }

    fn oldest(&self, state: &[Cells], lanes: usize, tick: u32) -> Option<u32> {
        (0..lanes.min(BATCH)).map(|lane| self.seniority(state, lane, tick)).max().filter(|&seniority| seniority > 0)
    }

    fn answer(&self, state: &[Cells], lane: usize) -> Option<Point> {
        (state.word(self.columns.found, lane) != 0).then(|| state.point(self.columns.point, lane))
    }

    /// What a lane asked for, to be answered on `tick` for an NPC that stands at `me`.
    fn request(&self, state: &[Cells], row: usize, me: Point, tick: u32) -> Request {
        let (lane, center) = (row % BATCH, state.point(self.center, row % BATCH));
        Request {
            row,
            id: state.word(body::ID, lane),
            tick,
            me,
            center,
            from: self.from.map_or(center, |column| state.point(column, lane)),
            facing: self.facing.map(|column| [state.number(column, lane), state.number(column + 1, lane)]),
        }
    }
}

fn measures_from_target(query: &Query) -> bool {
    use Anchor::Target;
    let filter = |filter: &Filter| {
        matches!(filter, Filter::Hidden(Target) | Filter::Visible(Target) | Filter::Range { of: Target, .. })
    };
    let score = |score: &Score| matches!(score, Score::Near(Target) | Score::Far(Target) | Score::Dist(Target, _));
    query.filters.iter().any(filter) || query.scores.iter().any(score)
}

fn heading_of(common: &Common, reference: u32) -> Option<[f32; 2]> {
    let entity = common.directory.entity(reference)?;
    if entity.is_player() {
        return Some(common.state.roster.players[common.directory.player_index(entity).ok()?].heading);
    }
    common.queries.headings.get(reference as usize).copied()
}

/// The unit vector from one point to another, or +Z if they coincide.
fn bearing(from: Point, to: Point) -> [f32; 2] {
    let [x, z] = [0, 2].map(|axis| f64::from(to[axis]) - f64::from(from[axis]));
    let length = (x * x + z * z).sqrt();
    if length > 0.0 { [(x / length) as f32, (z / length) as f32] } else { [0.0, 1.0] }
}

/// Serial, before any batch runs, since a worker cannot read another's batch.
pub(crate) fn prepare(world: &mut World) {
    let follows_a_heading = |query: &Query| matches!(query.generator, Generator::Arc { .. }) && query.facing.is_none();
    let mut models = world.common.types.iter().map(|entry| entry.blueprint.model());
    if !models.any(|model| model.senses.targets != Targets::Players && model.queries.iter().any(follows_a_heading)) {
        return;
    }
    let headings = &mut world.common.queries.headings;
    headings.resize(world.common.state.roster.npc_references.highest as usize + 1, [0.0; 2]);
    for population in &world.populations {
        for (state, lane) in population.rows_with(flags::LIVE).map(|row| population.row(row)) {
            headings[state.word(body::REFERENCE, lane) as usize] =
                [body::HEADING_X, body::HEADING_Z].map(|axis| state.number(axis, lane));
        }
    }
}

/// Serial, after all batches.
pub(crate) fn serve(world: &mut World) {
    let mut cache = std::mem::take(&mut world.common.queries);
    for (entry, population) in world.common.types.iter().zip(&mut world.populations) {
        if !entry.blueprint.queries.0.is_empty() {
            serve_type(&world.common, &entry.blueprint, population, &mut cache);
        }
    }
    world.common.queries = cache;
}

/// By the tick of the request, then by query, then in character order.
fn serve_type(common: &Common, blueprint: &Blueprint, population: &mut Population, cache: &mut QueryCache) {
    let QueryCache { turns, reservations, workbench, .. } = cache;
    let (tick, mut budget) = (common.state.tick as u32, blueprint.model().query_budget);
    turns.clear();
    for (index, batch) in population.batches.iter_mut().enumerate() {
        turns.extend(
            batch
                .outbox
                .queries
                .waiting
                .drain(..)
                .map(|(query, seniority)| (seniority, Reverse(query), Reverse(index))),
        );
    }
    if !turns.is_empty() {
        reservations.gather(blueprint, population, tick);
    }
    while let Some((seniority, Reverse(query), Reverse(index))) = turns.pop() {
        let (prepared, lanes) = (&blueprint.queries.0[query], population.lanes(index));
        for lane in 0..lanes {
            let (batch, row) = (&population.batches[index], index * BATCH + lane);
            if prepared.seniority(&batch.state, lane, tick) != seniority {
                continue;
            }
            let Some(left) = budget.checked_sub(1) else { return };
            budget = left;
            let request = prepared.request(&batch.state, row, batch.outbox.queries.positions.point(0, lane), tick);
            let answer = workbench.answer(common, blueprint, query, &request, reservations);
            let (state, columns) = (population.row_mut(row).0, prepared.columns);
            reservations.replace(blueprint, query, row, prepared.answer(state, lane), answer);
            state.set_word(columns.pending, lane, 0);
            state.set_word(columns.served, lane, mask(true));
            state.set_word(columns.served_at, lane, tick);
            state.set_word(columns.found, lane, mask(answer.is_some()));
            state.set_point(columns.point, lane, answer.unwrap_or_default());
        }
        let next = prepared.oldest(&population.batches[index].state, lanes, tick);
        turns.extend(next.map(|seniority| (seniority, Reverse(query), Reverse(index))));
    }
}

/// The NPC is leaving, falling asleep or changing type. If it still wants an answer later, it asks anew.
pub(crate) fn release(world: &mut World, place: Place) {
    let (state, lane) = world.populations[place.ty].row_mut(place.row);
    for Prepared { columns, .. } in &world.common.types[place.ty].blueprint.queries.0 {
        for column in [columns.pending, columns.found, columns.served] {
            state.set_word(column, lane, 0);
        }
    }
}
