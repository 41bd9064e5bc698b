//! The points of route props, kept once however many NPCs walk them.

use std::collections::HashMap;

use npcc_core::lane::Column;
use npcc_core::model::Point;
use npcc_core::program::{Kind, Layout};
use xxhash_rust::xxh3::xxh3_64;

use super::columns::Lanes;
use super::population::{Population, flags};
use super::reuse::clone_in_place;

/// A table with fewer rows than this is never swept.
const SWEPT_FROM: usize = 4096;

/// The route table. A route is a head row (its length and a hash of its points) and then a row for
/// each point; columns hold the row after the head. Row 0 is the head of the empty route, which
/// columns may also give as 0. Where a route lies depends on history, so hashes and snapshots go by
/// its content.
pub(crate) struct RouteProps {
    rows: Vec<[u32; 4]>,
    /// Where each route starts, by the hash of its points. It may lack some, and is never iterated.
    starts: Index,
    /// The size of the table after unused routes were last dropped.
    swept_rows: usize,
}
clone_in_place!(RouteProps { rows, starts, swept_rows });

#[derive(Default)]
struct Index(HashMap<u64, u32>);

/// A copy starts empty, which costs only some sharing and keeps checkpoints from allocating.
impl Clone for Index {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.0.clear();
    }
}

impl Default for RouteProps {
    fn default() -> Self {
        Self { rows: vec![[0; 4]], starts: Index::default(), swept_rows: 0 }
    }
}

impl RouteProps {
    pub fn table(&self) -> &[u32] {
        self.rows.as_flattened()
    }

    /// The word for a route's first column.
    pub fn intern(&mut self, points: &[Point]) -> u32 {
        if points.is_empty() {
            return 0;
        }
        let hash = xxh3_64(&points.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>());
        if let Some(&start) = self.starts.0.get(&hash).filter(|&&start| self.points(start).eq(points.iter().copied())) {
            return start;
        }
        self.rows.push([points.len() as u32, hash as u32, (hash >> 32) as u32, 0]);
        let start = self.rows.len() as u32;
        self.rows.extend(points.iter().map(|&[x, y, z]| [x.to_bits(), y.to_bits(), z.to_bits(), 0]));
        self.starts.0.insert(hash, start);
        start
    }

    fn head(&self, start: u32) -> [u32; 4] {
        self.rows[start.saturating_sub(1) as usize]
    }

    /// The route's points, each as x, y, z and a spare number.
    pub fn rows(&self, start: u32) -> &[[f32; 4]] {
        bytemuck::cast_slice(&self.rows[start as usize..][..self.head(start)[0] as usize])
    }

    pub fn points(&self, start: u32) -> impl ExactSizeIterator<Item = Point> + '_ {
        self.rows(start).iter().map(|&[x, y, z, _]| [x, y, z])
    }

    pub fn content_hash(&self, start: u32) -> u64 {
        let [_, low, high, _] = self.head(start);
        u64::from(high) << 32 | u64::from(low)
    }

    /// Drops the routes that none of `npcs` NPCs uses, once the table has grown by enough to pay for the pass.
    pub fn sweep<'a>(&mut self, npcs: usize, types: impl Iterator<Item = (&'a Layout, &'a mut Population)>) {
        if self.rows.len() < 2 * self.swept_rows + npcs + SWEPT_FROM {
            return;
        }
        let old = std::mem::take(self);
        let mut moved = HashMap::new();
        for (layout, population) in types {
            for (column, _) in (0 as Column..).zip(&layout.columns).filter(|(_, spec)| spec.kind == Kind::Route) {
                for row in population.rows_with(flags::LIVE).collect::<Vec<_>>() {
                    let (state, lane) = population.row_mut(row);
                    let start = state.word(column, lane);
                    let start =
                        *moved.entry(start).or_insert_with(|| self.intern(&old.points(start).collect::<Vec<_>>()));
                    state.set_word(column, lane, start);
                }
            }
        }
        self.swept_rows = self.rows.len();
    }
}
