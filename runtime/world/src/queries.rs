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
mod headings;
mod patterns;
mod report;
mod reservations;
mod serving;
mod sites;

use npcc_core::lane::{BATCH, Cells, Column, Record};
use npcc_core::model::{Anchor, Filter, Generator, Point, PositionQuery, QueryId, QueryKind, Score, Targets};
use npcc_core::program::{Kind, QueryColumns, body};
use npcc_nav::Level;

use crate::code::Compiled;
use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::Directory;
use crate::storage::layout::LayoutBuilder;
use crate::storage::mobility::Mobility;
use crate::storage::population::flags;
use crate::values::Value;
use answering::Request;
pub use claims::Claim;
pub(crate) use claims::{ClaimPlanes, GivenUp, Ledger};
pub(crate) use find_report::FindNotes;
pub use find_report::{FindCandidate, FindReport, FindVerdict};
pub(crate) use finding::{FindContext, FindKernel};
pub(crate) use finds::Claims;
use finds::PreparedFind;
pub(crate) use headings::Headings;
pub use report::{QueryCandidate, QueryReport};
pub(crate) use serving::{QueryCache, QueryOutbox};
pub(crate) use sites::Sites;

/// What answering reads of the world.
#[derive(Clone, Copy)]
pub(crate) struct QueryContext<'a> {
    pub level: Option<&'a Level>,
    pub seed: u64,
    pub tick: u64,
}

/// One type's queries.
pub(crate) struct Queries {
    queries: Vec<Prepared>,
    budget: u32,
    mobility: Mobility,
    /// Whom the type can target, if any of its arcs starts from the target's heading.
    follows_heading_of: Option<Targets>,
}

/// One query, with the columns of each NPC's request and answer.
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
                    let kernel = kernel.map(|(program, code)| FindKernel { program, code });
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

    /// Keeps the request in a record of `Site::QueryAsk`. The NPC has not moved yet on this tick.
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
            let of_any = [columns.pending, columns.found, columns.served];
            for column in of_any.into_iter().chain(of_find.into_iter().flatten()) {
                state.set_word(column, lane, 0);
            }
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
