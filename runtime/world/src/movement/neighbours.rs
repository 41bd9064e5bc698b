//! The bodies nearest to each NPC, as they stood before this tick, for flocking and for avoidance.
//!
//! They are shortlisted before the batches run, in the grid's order, in which the search is quickest.
//! Eight NPCs' lists are then transposed, so that steering takes everyone's nearest neighbour
//! in one vector, then everyone's second, and so on.

use npcc_core::lane::{BATCH, Cells};
use npcc_core::math::sin_cos;
use npcc_core::model::Point;
use npcc_core::program::body;

use super::flat::{Flat, MAX_SETTING};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::{Population, flags};
use crate::storage::simd::*;
use crate::storage::spatial::shortlists::{NOBODY, Nearness, SHORTLIST, Shortlist, Spread, UNSURE, WORDS};
use crate::storage::spatial::{Grid, ID};
use crate::storage::threads::Threads;

pub(super) const MAX_NEIGHBOURS: usize = SHORTLIST;
/// The words that a body shows its neighbours, besides its place.
pub(super) type Shown = [u32; 6];
/// NPCs nearer than this, in metres, are in the same place.
const COINCIDENT: f32 = 1e-4;
const GOLDEN_ANGLE: f32 = 2.399_963;

/// The room that a body takes. Those whose heights do not overlap are not neighbours, and of two that are equally far, the
/// wider counts as nearer.
#[derive(Clone, Copy)]
pub(super) struct Bulk {
    pub radius: f32,
    pub height: f32,
}

impl Bulk {
    /// For a type whose neighbours are all of that type. On open ground their heights do not matter.
    pub fn among_its_own(layout: &LayoutBuilder<'_>) -> Self {
        Self { radius: 0.0, height: if layout.has_level { layout.model.movement.height } else { f32::INFINITY } }
    }
}

/// Bodies that mind each other: one type's, or one layer's.
#[derive(Default)]
pub(crate) struct NeighbourIndex {
    grid: Grid<WORDS, Details>,
    /// By type, where its rows start in `entries`, which has the order in which each was added to the grid.
    firsts: Vec<usize>,
    entries: Vec<u32>,
    /// Whether each will ask for its neighbours: in the order that they were added, and in the grid's.
    asks: Vec<bool>,
    sorted_asks: Vec<bool>,
    spread: Spread,
    nearness: Nearness,
    shortlists: Vec<Shortlist>,
}

/// The x and z, and what is shown, within one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Details([u32; WIDE]);

impl NeighbourIndex {
    pub(super) fn clear(&mut self) {
        self.grid.clear();
        self.entries.clear();
        self.asks.clear();
        self.spread = Spread::default();
    }

    #[inline]
    pub(super) fn add_type(
        &mut self,
        ty: usize,
        population: &Population,
        bulk: Bulk,
        shows: impl Fn(&[Cells], usize) -> Shown,
    ) {
        self.firsts.resize(self.firsts.len().max(ty + 1), 0);
        self.firsts[ty] = self.entries.len();
        for (index, batch) in population.batches.iter().enumerate() {
            let state = &*batch.state;
            for lane in 0..population.lanes(index).min(BATCH) {
                self.entries.push(self.grid.len() as u32);
                let flags = state.word(body::FLAGS, lane);
                if flags & flags::LIVE != 0 {
                    self.push(state.word(body::ID, lane), state.point(body::POS, lane), bulk, shows(state, lane));
                    self.asks.push(flags & flags::AWAKE != 0);
                }
            }
        }
    }

    /// Adds a body that has no neighbours of its own.
    pub(super) fn add_obstacle(&mut self, id: u32, pos: Point, bulk: Bulk, shown: Shown) {
        self.push(id, pos, bulk, shown);
        self.asks.push(false);
    }

    #[inline(always)]
    fn push(&mut self, id: u32, [x, y, z]: Point, bulk: Bulk, [a, b, c, d, e, f]: Shown) {
        self.spread.include(y, y + bulk.height, bulk.radius);
        let [x, y, z, top, radius] = [x, y, z, y + bulk.height, bulk.radius].map(f32::to_bits);
        self.grid.push([x, z, id, y, top, radius], Details([x, z, a, b, c, d, e, f]));
    }

    /// Lists for each NPC the `most` nearest within `radius`. Call once all have been added, and before any batch runs.
    pub(super) fn shortlist(&mut self, most: usize, radius: f32, level: SimdLevel, threads: &mut Threads) {
        // One of the nearest is the asker itself.
        self.grid.sort_for_nearest(SHORTLIST + 1, &[]);
        self.sorted_asks.resize(self.grid.len(), false);
        self.grid.indexes().iter().zip(&self.asks).for_each(|(&index, &asks)| self.sorted_asks[index as usize] = asks);
        self.nearness = Nearness::new(most, radius.min(MAX_SETTING), self.spread);
        let (grid, asks, near) = (&self.grid, &self.sorted_asks, self.nearness);
        self.shortlists.resize(grid.len(), UNSURE);
        threads.fill(&mut self.shortlists, |first, lists| {
            dispatch!(level, simd => grid.shortlist(simd, near, first, lists, |index| asks[index]));
        });
    }

    #[inline(always)]
    pub(super) fn find<S: Simd>(&self, v: Vector<S>, batch: &Batch<'_>, lanes: mask32x8<S>) -> Found<'_> {
        let (mut lists, first) = ([v.splat_word(NOBODY); WIDE], self.firsts[batch.ty] + batch.first_row);
        for lane in v.lanes(lanes) {
            let index = self.grid.indexes()[self.entries[first + lane] as usize] as usize;
            let mut list = self.shortlists[index];
            if list[0] == UNSURE[0] {
                list = self.search(batch.simd, index);
            }
            lists[lane % WIDE] = u32x8::from_slice(v.simd, &list);
        }
        let mut found = Found { grid: &self.grid, indexes: [[0; WIDE]; MAX_NEIGHBOURS], ranks: 0 };
        for (indexes, rank) in found.indexes.iter_mut().zip(transpose(lists)) {
            rank.store_slice(indexes);
            found.ranks += usize::from(rank.simd_ne(NOBODY).any_true());
        }
        found
    }

    #[cold]
    fn search(&self, level: SimdLevel, index: usize) -> Shortlist {
        dispatch!(level, simd => self.grid.sure_shortlist(simd, self.nearness, index))
    }
}

/// For each of eight NPCs, its neighbour of one rank. Lanes that have none hold another body's values.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<S: Simd> {
    pub present: mask32x8<S>,
    pub pos: Flat<S>,
    /// From the NPC to it: never 0, because those in the same place are parted by id.
    pub offset: Flat<S>,
    pub distance: f32x8<S>,
    pub shown: [u32x8<S>; 6],
}

/// What eight NPCs found.
pub(super) struct Found<'a> {
    grid: &'a Grid<WORDS, Details>,
    /// By rank and then by lane, indexes into the grid.
    indexes: [[u32; WIDE]; MAX_NEIGHBOURS],
    /// The most that any has.
    pub ranks: usize,
}

impl Found<'_> {
    #[inline(always)]
    pub fn neighbour<S: Simd>(&self, v: Vector<S>, batch: &Batch<'_>, rank: usize) -> Neighbour<S> {
        let indexes = u32x8::from_slice(v.simd, &self.indexes[rank]);
        let present = indexes.simd_ne(NOBODY);
        let mut rows = [v.splat_word(0); WIDE];
        for (row, index) in rows.iter_mut().zip(present.select(indexes, v.splat_word(0)).to_array()) {
            *row = u32x8::from_slice(v.simd, &self.grid.details(index as usize).0);
        }
        let [x, z, shown @ ..] = transpose(rows);
        let pos = Flat { x: x.bitcast(), z: z.bitcast() };
        let mut offset = pos - Flat::read(v, batch.state, body::POS, body::POS + 2);
        let mut distance = offset.length();
        let coincident = distance.simd_lt(COINCIDENT);
        if coincident.any_true() {
            let (mut xs, mut zs) = ([1.0; WIDE], [0.0; WIDE]);
            for lane in v.lanes(coincident & present) {
                let other = self.grid.word(ID, self.indexes[rank][lane % WIDE] as usize);
                [xs[lane % WIDE], zs[lane % WIDE]] = parting(batch.state.word(body::ID, lane), other);
            }
            let parting = Flat { x: f32x8::from_slice(v.simd, &xs), z: f32x8::from_slice(v.simd, &zs) };
            offset = (parting * v.splat(COINCIDENT)).or(coincident, offset);
            distance = distance.max(COINCIDENT);
        }
        Neighbour { present, pos, offset, distance, shown }
    }
}

/// The direction in which one body sees another in the same place. It is opposite to that in which it is seen, and leans to a
/// direction of its own, so that any number fan out.
#[cold]
fn parting(own: u32, other: u32) -> [f32; 2] {
    let [a, b] = [own, other].map(|id| sin_cos(1.0 + (id % 4096) as f32 * GOLDEN_ANGLE));
    let (x, z) = (a[0] - b[0] + if own < other { 1e-3 } else { -1e-3 }, a[1] - b[1]);
    [x, z].map(|part| part / (x * x + z * z).sqrt())
}

/// Three perfect shuffles of eight vectors swap their rows and columns.
#[inline(always)]
fn transpose<S: Simd>(mut rows: [u32x8<S>; WIDE]) -> [u32x8<S>; WIDE] {
    for _ in 0..3 {
        let before = rows;
        for pair in 0..WIDE / 2 {
            (rows[2 * pair], rows[2 * pair + 1]) = before[pair].interleave(before[pair + WIDE / 2]);
        }
    }
    rows
}
