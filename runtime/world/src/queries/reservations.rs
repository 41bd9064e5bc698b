//! One type's reservations, in a hashed grid that is filled from the columns on each tick that needs it.

use npcc_core::lane::BATCH;
use npcc_core::math::{ground_distance, mix};
use npcc_core::model::{Filter, Point, PositionQuery, QueryId};
use npcc_core::program::body;

use super::{Prepared, Queries};
use crate::storage::columns::Lanes;
use crate::storage::population::Population;

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Reservations {
    /// The greatest radius, or none if no query both reserves and heeds reservations.
    reach: Option<f32>,
    /// By bucket, the latest reservation in it. The length is a power of two.
    buckets: Vec<u32>,
    reservations: Vec<Reservation>,
}

struct Reservation {
    point: Point,
    /// Negative once it has been replaced.
    radius: f32,
    row: usize,
    query: QueryId,
    /// The one before it in its bucket.
    next: u32,
}

impl Reservations {
    pub fn gather(&mut self, of_type: &Queries, population: &Population, tick: u32) {
        let queries = &of_type.queries;
        let positions = || queries.iter().filter_map(Prepared::position);
        let is_heeded = positions().any(|query| query.model.filters.contains(&Filter::Unreserved));
        self.reach =
            positions().filter_map(|query| Some(query.model.reserve?.radius)).reduce(f32::max).filter(|_| is_heeded);
        self.reservations.clear();
        if self.reach.is_none() {
            return;
        }
        for (query, prepared) in queries.iter().enumerate() {
            let (Some(reserve), columns) = (prepared.position().and_then(|it| it.model.reserve), prepared.columns)
            else {
                continue;
            };
            for (index, batch) in population.batches.iter().enumerate() {
                let state = &*batch.state;
                let lanes =
                    state.words(columns.found)[..population.lanes(index)].iter().zip(state.words(columns.served_at));
                for (lane, (&found, &served_at)) in lanes.enumerate() {
                    if found != 0 && tick.wrapping_sub(served_at) < reserve.ttl && state.word(body::FLAGS, lane) != 0 {
                        let (point, row) = (state.point(columns.answer, lane), index * BATCH + lane);
                        self.reservations.push(Reservation { point, radius: reserve.radius, row, query, next: NONE });
                    }
                }
            }
        }
        let grants = (of_type.budget as usize).min(population.rows * queries.len());
        self.buckets.clear();
        self.buckets.resize((2 * (self.reservations.len() + grants)).next_power_of_two(), NONE);
        (0..self.reservations.len()).for_each(|reservation| self.link(reservation));
    }

    /// An NPC's new answer, or its failure, takes the place of its last one.
    pub fn replace(
        &mut self,
        model: &PositionQuery,
        query: QueryId,
        row: usize,
        old: Option<Point>,
        new: Option<Point>,
    ) {
        let Some(reserve) = model.reserve.filter(|_| self.reach.is_some()) else { return };
        let is_own = |&reservation: &usize| {
            (self.reservations[reservation].row, self.reservations[reservation].query) == (row, query)
        };
        if let Some(reservation) = old.and_then(|old| self.chain(self.cell(old, 0.0)).find(is_own)) {
            self.reservations[reservation].radius = -1.0;
        }
        if let Some(point) = new {
            self.reservations.push(Reservation { point, radius: reserve.radius, row, query, next: NONE });
            self.link(self.reservations.len() - 1);
        }
    }

    /// Whether an NPC other than the one in `row` holds a point.
    pub fn blocks(&self, point: Point, row: usize) -> bool {
        let Some(reach) = self.reach else { return false };
        let [low, high] = [-reach, reach].map(|shift| self.cell(point, shift));
        let cells = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |z| [x, z]));
        let mut reservations =
            cells.flat_map(|cell| self.chain(cell)).map(|reservation| &self.reservations[reservation]);
        reservations.any(|reservation| {
            reservation.row != row && ground_distance(reservation.point, point) <= reservation.radius
        })
    }

    /// A cell is wider than a reservation, so the reservations that may hold a point lie in four at most.
    fn cell(&self, point: Point, shift: f32) -> [i32; 2] {
        let width = 2.0 * f64::from(self.reach.unwrap_or(0.0)) + 0.25;
        [point[0], point[2]].map(|along| ((f64::from(along) + 1.001 * f64::from(shift)) / width).floor() as i32)
    }

    fn bucket(&self, [x, z]: [i32; 2]) -> usize {
        let key = u64::from(x as u32) << 32 | u64::from(z as u32);
        mix(&[key]) as usize & (self.buckets.len() - 1)
    }

    fn link(&mut self, reservation: usize) {
        let bucket = self.bucket(self.cell(self.reservations[reservation].point, 0.0));
        self.reservations[reservation].next = std::mem::replace(&mut self.buckets[bucket], reservation as u32);
    }

    fn chain(&self, cell: [i32; 2]) -> impl Iterator<Item = usize> {
        let present = |reservation: u32| (reservation != NONE).then_some(reservation as usize);
        std::iter::successors(present(self.buckets[self.bucket(cell)]), move |&reservation| {
            present(self.reservations[reservation].next)
        })
    }
}
