//! The nearest NPCs of the same type, as they stood before this tick.
//!
//! They are shortlisted before the batches run, in the grid's order, in which the search is quickest.
//! Eight NPCs' lists are then transposed, so that steering takes everyone's nearest neighbour
//! in one vector, then everyone's second, and so on.

use npcc_core::lane::{BATCH, Column};
use npcc_core::math::sin_cos;
use npcc_core::model;
use npcc_core::program::body;

use super::{Flat, MAX_SETTING};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::population::{Population, flags};
use crate::storage::simd::*;
use crate::storage::spatial::Grid;
use crate::storage::spatial::shortlists::{NOBODY, Nearness, SHORTLIST, Shortlist, UNSURE};
use crate::storage::threads::Threads;

pub(super) const MAX_NEIGHBOURS: usize = SHORTLIST;
/// How many columns of its own an NPC shows its neighbours, besides its place and id.
pub(super) const SHOWN: usize = 5;
/// NPCs nearer than this, in metres, are in the same place.
const COINCIDENT: f32 = 1e-4;
const GOLDEN_ANGLE: f32 = 2.399_963;

/// One type's NPCs.
#[derive(Default)]
pub(crate) struct NeighbourIndex {
    grid: Grid<4, Details>,
    /// By row, the NPC's index in the grid.
    indexes: Vec<u32>,
    /// By index.
    awake: Vec<bool>,
    shortlists: Vec<Shortlist>,
}

/// The x, z and id, and what is shown, within one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Details([u32; WIDE]);

impl NeighbourIndex {
    pub(super) fn rebuild(&mut self, population: &Population, shows: [Column; SHOWN]) {
        self.grid.clear();
        for (index, batch) in population.batches.iter().enumerate() {
            let [flags, x, y, z, id] = [body::FLAGS, body::POS, body::POS + 1, body::POS + 2, body::ID]
                .map(|column| batch.state.words(column));
            let [a, b, c, d, e] = shows.map(|column| batch.state.words(column));
            for lane in (0..population.lanes(index)).filter(|&lane| flags[lane] & flags::LIVE != 0) {
                let (x, z, id) = (x[lane], z[lane], id[lane]);
                self.grid.push([x, z, id, y[lane]], Details([x, z, id, a[lane], b[lane], c[lane], d[lane], e[lane]]));
            }
        }
        self.grid.sort();
        self.indexes.resize(population.rows, 0);
        self.awake.resize(self.grid.len(), false);
        let mut sorted = self.grid.indexes().iter();
        for (batch, indexes) in population.batches.iter().zip(self.indexes.chunks_mut(BATCH)) {
            let live =
                indexes.iter_mut().zip(batch.state.words(body::FLAGS)).filter(|(_, word)| *word & flags::LIVE != 0);
            for ((slot, word), &index) in live.zip(&mut sorted) {
                *slot = index;
                self.awake[index as usize] = word & flags::AWAKE != 0;
            }
        }
    }

    pub(super) fn shortlist(&mut self, neighbourhood: &Neighbourhood, level: SimdLevel, threads: &mut Threads) {
        let (grid, awake, near) = (&self.grid, &self.awake, neighbourhood.nearness);
        self.shortlists.resize(grid.len(), UNSURE);
        if near.most == 0 {
            return self.shortlists.fill([NOBODY; SHORTLIST]);
        }
        threads.fill(&mut self.shortlists, |first, lists| {
            dispatch!(level, simd => grid.shortlist(simd, near, first, lists, |index| awake[index]));
        });
    }

    #[cold]
    fn search(&self, level: SimdLevel, near: Nearness, index: usize) -> Shortlist {
        dispatch!(level, simd => self.grid.sure_shortlist(simd, near, index))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Neighbourhood {
    /// In a level it has a height, since one on another floor is no neighbour.
    pub nearness: Nearness,
    pub separation_radius: f32,
}

/// For each of eight NPCs, its neighbour of one rank. Lanes that have none hold finite leftovers.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<S: Simd> {
    pub present: mask32x8<S>,
    pub id: u32x8<S>,
    /// From the NPC to it: never 0, because those in the same place are parted by id.
    pub offset: Flat<S>,
    pub distance: f32x8<S>,
    pub shown: [f32x8<S>; SHOWN],
}

/// What eight NPCs found.
pub(super) struct Found {
    /// By rank and then by lane, indexes into the grid.
    indexes: [[u32; WIDE]; MAX_NEIGHBOURS],
    /// The most that any has.
    pub ranks: usize,
}

impl Neighbourhood {
    pub fn new(layout: &LayoutBuilder<'_>, settings: model::Neighbours) -> Self {
        let nearness = Nearness {
            most: (settings.max as usize).min(MAX_NEIGHBOURS),
            radius: settings.radius.min(MAX_SETTING),
            height: layout.has_level.then_some(layout.model.movement.height),
        };
        Self { nearness, separation_radius: settings.separation_radius.min(MAX_SETTING) }
    }

    #[inline(always)]
    pub fn find<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &Batch<'_>,
        neighbours: &NeighbourIndex,
        lanes: mask32x8<S>,
    ) -> Found {
        let mut lists = [v.splat_word(NOBODY); WIDE];
        for lane in v.lanes(lanes) {
            let index = neighbours.indexes[batch.first_row + lane] as usize;
            let mut list = neighbours.shortlists[index];
            if list[0] == UNSURE[0] {
                list = neighbours.search(batch.simd, self.nearness, index);
            }
            lists[lane % WIDE] = u32x8::from_slice(v.simd, &list);
        }
        let mut found = Found { indexes: [[0; WIDE]; MAX_NEIGHBOURS], ranks: 0 };
        for (indexes, rank) in found.indexes.iter_mut().zip(transpose(lists)) {
            rank.store_slice(indexes);
            found.ranks += usize::from(rank.simd_ne(NOBODY).any_true());
        }
        found
    }
}

impl Found {
    #[inline(always)]
    pub fn neighbour<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &Batch<'_>,
        neighbours: &NeighbourIndex,
        rank: usize,
    ) -> Neighbour<S> {
        let grid = &neighbours.grid;
        let indexes = u32x8::from_slice(v.simd, &self.indexes[rank]);
        let present = indexes.simd_ne(NOBODY);
        let mut rows = [v.splat_word(0); WIDE];
        for (row, index) in rows.iter_mut().zip(present.select(indexes, v.splat_word(0)).to_array()) {
            *row = u32x8::from_slice(v.simd, &grid.details(index as usize).0);
        }
        let [x, z, id, a, b, c, d, e] = transpose(rows);
        let (x, z) = (x.bitcast(), z.bitcast());
        let shown = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast(), e.bitcast()];
        let mut offset = Flat { x, z } - Flat::read(v, batch.state, body::POS, body::POS + 2);
        let mut distance = offset.length();
        let coincident = distance.simd_lt(COINCIDENT);
        if coincident.any_true() {
            let (mut xs, mut zs) = ([1.0; WIDE], [0.0; WIDE]);
            for lane in v.lanes(coincident & present) {
                [xs[lane % WIDE], zs[lane % WIDE]] = parting(batch.state.word(body::ID, lane));
            }
            let parting = Flat { x: f32x8::from_slice(v.simd, &xs), z: f32x8::from_slice(v.simd, &zs) };
            offset = (parting * v.splat(COINCIDENT)).or(coincident, offset);
            distance = distance.max(COINCIDENT);
        }
        Neighbour { present, id, offset, distance, shown }
    }
}

/// A direction of an NPC's own, so that any number in one place fan out.
#[cold]
fn parting(id: u32) -> [f32; 2] {
    sin_cos(1.0 + (id % 4096) as f32 * GOLDEN_ANGLE)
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
