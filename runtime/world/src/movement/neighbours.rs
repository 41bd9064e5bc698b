//! The bodies nearest to each NPC, as they stood before this tick, for flocking and for avoidance.
//!
//! They are shortlisted before the batches run, in the grid's order, in which the search is quickest.
//! A vector of NPCs' lists are then transposed, so that steering takes everyone's nearest neighbour
//! in one vector, then everyone's second, and so on.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use npcc_core::lane::{BATCH, Cells};
use npcc_core::math::sin_cos;
use npcc_core::model::Point;
use npcc_core::program::body;

use super::flat::{Flat, MAX_SETTING};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::{Population, flags};
use crate::storage::prefetch::hint;
use crate::storage::simd::*;
use crate::storage::spatial::shortlists::{NOBODY, Nearness, SHORTLIST, Shortlist, UNSURE, WORDS};
use crate::storage::spatial::{Grid, ID, gather};
use crate::storage::threads::Crew;

pub(super) const MAX_NEIGHBOURS: usize = SHORTLIST;
/// The words that a body shows its neighbours, besides its place.
pub(super) type Shown<T> = [T; ROW - 2];
/// NPCs nearer than this, in metres, are in the same place.
const COINCIDENT: f32 = 1e-4;
/// How many shortlists a thread takes at a time.
const SHARED_RUN: usize = 512;
const GOLDEN_ANGLE: f32 = 2.399_963;

/// The room that a body takes. Those whose heights do not overlap are not neighbours, and of two that are equally far,
/// the wider counts as nearer.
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

/// What the bodies of one type tell an index.
pub(super) trait Bodies {
    fn bulk(&self) -> Bulk;
    fn show<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> Shown<S::u32s>;
    /// Which are likely to ask for their neighbours on this tick. Any other that asks is answered more slowly.
    fn will_ask<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> S::mask32s;
}

/// Bodies that mind each other: one type's, or one layer's.
#[derive(Default)]
pub(crate) struct NeighbourIndex {
    grid: Grid<WORDS>,
    /// For each type, where its rows start in `entries`.
    firsts: Vec<usize>,
    /// For each row of each type, the index at which its body was pushed to the grid.
    entries: Vec<u32>,
    /// In the order pushed: each body's x and z and what it shows, and whether it will ask for its neighbours. Both
    /// have room for a vector more.
    rows: Vec<Row>,
    asks: Vec<u32>,
    /// The rows in the grid's order, in which neighbours share cache lines.
    sorted_rows: Vec<AlignedRow>,
    nearness: Nearness,
    shortlists: Vec<Shortlist>,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
struct AlignedRow(Row);

impl NeighbourIndex {
    pub(super) fn clear(&mut self) {
        self.grid.clear();
        self.entries.clear();
    }

    pub(super) fn add_type(&mut self, ty: usize, population: &Population, bodies: &impl Bodies, level: SimdLevel) {
        self.firsts.resize(self.firsts.len().max(ty + 1), 0);
        self.firsts[ty] = self.entries.len();
        self.entries.resize(self.firsts[ty] + population.rows.next_multiple_of(WIDEST), 0);
        self.make_room(population.live);
        dispatch!(level, simd => for (index, batch) in population.batches.iter().enumerate() {
            for v in vectors(simd, population.lanes(index)) {
                self.add_lanes(v, &batch.state, self.firsts[ty] + index * BATCH + v.first_lane, bodies);
            }
        });
    }

    #[inline(always)]
    fn add_lanes<S: Simd>(&mut self, v: Vector<S>, state: &[Cells], entry: usize, bodies: &impl Bodies) {
        let (live, first, bulk) = (v.any_of(state, body::FLAGS, flags::LIVE), self.grid.len(), bodies.bulk());
        let (x, y, z) = (v.words(state, body::POS), v.numbers(state, body::POS + 1), v.words(state, body::POS + 2));
        let (top, radius) = (y + bulk.height, v.splat(bulk.radius));
        self.grid.push_lanes::<S>(live, [x, z, v.words(state, body::ID), y.bitcast(), top.bitcast(), radius.bitcast()]);
        let [a, b, c, d, e, f] = bodies.show(v, state);
        let mut row = [x, z, a, b, c, d, e, f];
        let mut asks: S::u32s = (v.awake(state) & bodies.will_ask(v, state)).to_vector().bitcast();
        let mut entries: S::u32s = (counting(v.simd) + first as i32).bitcast();
        if !live.all_true() {
            for words in &mut row {
                *words = words.compress(live);
            }
            (asks, entries) = (asks.compress(live), entries.expand(live));
        }
        to_rows::<S>(row, &mut self.rows[first..]);
        store(asks, &mut self.asks[first..]);
        store(entries, &mut self.entries[entry..]);
    }

    /// Adds a body that has no neighbours of its own.
    pub(super) fn add_obstacle(&mut self, id: u32, [x, y, z]: Point, bulk: Bulk, [a, b, c, d, e, f]: Shown<u32>) {
        self.make_room(1);
        let [x, y, z, top, radius] = [x, y, z, y + bulk.height, bulk.radius].map(f32::to_bits);
        (self.rows[self.grid.len()], self.asks[self.grid.len()]) = ([x, z, a, b, c, d, e, f], 0);
        self.grid.push([x, z, id, y, top, radius]);
    }

    fn make_room(&mut self, more: usize) {
        let len = self.rows.len().max(self.grid.len() + more + WIDEST);
        self.rows.resize(len, Row::default());
        self.asks.resize(len, 0);
    }

    /// Lists for each NPC the `most` nearest within `radius`. Call once all have been added, and before any batch runs.
    pub(super) fn shortlist(&mut self, most: usize, radius: f32, level: SimdLevel, crew: Crew) {
        dispatch!(level, simd => {
            // One of the nearest is the asker itself.
            self.grid.sort_for_nearest(simd, SHORTLIST + 1, &[]);
            self.nearness = self.grid.nearness(simd, most, radius.min(MAX_SETTING));
        });
        let (grid, asks, near) = (&self.grid, &self.asks, self.nearness);
        self.sorted_rows.resize(grid.len(), AlignedRow::default());
        gather(&self.rows, grid.order(), bytemuck::cast_slice_mut(&mut self.sorted_rows));
        self.shortlists.resize(grid.len(), UNSURE);
        crew.share(&mut self.shortlists, SHARED_RUN, |first, lists| {
            let will_ask = |index: usize| asks[grid.order()[index] as usize] != 0;
            dispatch!(level, simd => grid.shortlist(simd, near, first, lists, will_ask));
        });
    }

    /// Copies out the lists of a batch's marked lanes, each to its own lane or, if `is_packed`, to its lane after
    /// packing.
    /// Copying in a loop that does nothing else lets the cache misses overlap.
    pub(super) fn lists(&self, batch: &Batch<'_>, marked: LaneSet, is_packed: bool) -> Lists<'_> {
        let entries = &self.entries[self.firsts[batch.ty] + batch.first_row..];
        let (mut lists, index_of) =
            ([[NOBODY; SHORTLIST]; BATCH], |lane: usize| self.grid.indexes()[entries[lane] as usize] as usize);
        let places = marked.lanes().enumerate().map(|(packed, lane)| (if is_packed { packed } else { lane }, lane));
        places.clone().for_each(|(place, lane)| lists[place] = self.shortlists[index_of(lane)]);
        for (place, lane) in places {
            if lists[place][0] == UNSURE[0] {
                lists[place] = self.search(batch.simd, index_of(lane));
            }
        }
        Lists { index: self, lists }
    }

    #[cold]
    fn search(&self, level: SimdLevel, index: usize) -> Shortlist {
        dispatch!(level, simd => self.grid.sure_shortlist(simd, self.nearness, index))
    }
}

/// The shortlist of each lane of a batch.
pub(super) struct Lists<'a> {
    index: &'a NeighbourIndex,
    lists: [Shortlist; BATCH],
}

impl Lists<'_> {
    #[inline(always)]
    pub fn of<S: Simd>(&self, v: Vector<S>) -> Found<'_, S> {
        let (lists, later) = self.lists[v.first_lane..].split_at(width::<S>());
        for &index in later[..later.len().min(width::<S>())].as_flattened() {
            hint(self.index.sorted_rows.as_ptr().wrapping_add(index as usize));
        }
        let mut found = Found::<S> { index: self.index, indexes: to_columns(v.simd, |at| lists[at]), ranks: 0 };
        for indexes in found.indexes {
            found.ranks += usize::from(indexes.simd_ne(NOBODY).any_true());
        }
        found
    }
}

/// For the NPC in each lane, its neighbour of one rank. Lanes that have none hold another body's values.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<S: Simd> {
    pub present: S::mask32s,
    pub pos: Flat<S>,
    /// From the NPC to it: never 0, because those in the same place are parted by id.
    pub offset: Flat<S>,
    pub distance: S::f32s,
    pub shown: Shown<S::u32s>,
}

/// What a vector of NPCs found.
pub(super) struct Found<'a, S: Simd> {
    index: &'a NeighbourIndex,
    /// By rank, indexes into the grid.
    indexes: [S::u32s; MAX_NEIGHBOURS],
    /// The most neighbours that any lane has.
    pub ranks: usize,
}

impl<S: Simd> Found<'_, S> {
    #[inline(always)]
    pub fn neighbour(&self, v: Vector<S>, batch: &Batch<'_>, rank: usize) -> Neighbour<S> {
        let (indexes, rows) = (&self.indexes[rank], &self.index.sorted_rows[..]);
        let (present, last) = (indexes.simd_ne(NOBODY), rows.len().checked_sub(1).expect("someone was found"));
        let [x, z, shown @ ..] = to_columns(v.simd, |lane| rows[last.min(indexes[lane] as usize)].0);
        let pos = Flat::<S> { x: x.bitcast(), z: z.bitcast() };
        let mut offset = pos - Flat::read(v, batch.state, body::POS, body::POS + 2);
        let mut distance = offset.length();
        let coincident = distance.simd_lt(COINCIDENT);
        if coincident.any_true() {
            let mut parting = Flat::<S> { x: v.splat(1.0), z: v.splat(0.0) };
            for lane in v.lanes(coincident & present) {
                let at = lane - v.first_lane;
                let other = self.index.grid.word(ID, indexes[at] as usize);
                [parting.x[at], parting.z[at]] = part(batch.state.word(body::ID, lane), other);
            }
            offset = (parting * v.splat(COINCIDENT)).or(coincident, offset);
            distance = distance.max(COINCIDENT);
        }
        Neighbour { present, pos, offset, distance, shown }
    }
}

/// The direction from one body to another in the same place, made up from their ids. Swapping the two reverses it. Each
/// id leans its own way, so that any number of bodies fan out.
#[cold]
fn part(own: u32, other: u32) -> [f32; 2] {
    static LEANINGS: LazyLock<[[f32; 2]; 4096]> =
        LazyLock::new(|| std::array::from_fn(|id| sin_cos(1.0 + id as f32 * GOLDEN_ANGLE)));
    let [a, b] = [own, other].map(|id| LEANINGS[id as usize % LEANINGS.len()]);
    let (x, z) = (a[0] - b[0] + if own < other { 1e-3 } else { -1e-3 }, a[1] - b[1]);
    [x, z].map(|along| along / (x * x + z * z).sqrt())
}
