//! The nearest NPCs of the same type, as they stood before this tick.
//!
//! Each of eight NPCs searches on its own. What they find is then turned on its side, so that steering
//! takes everyone's nearest neighbour in one vector, then everyone's second, and so on.

use npcc_core::lane::Column;
use npcc_core::math::sin_cos;
use npcc_core::model;
use npcc_core::program::body;

use super::{Flat, GREATEST_SETTING};
use crate::blueprint::Draft;
use crate::columns::Lanes;
use crate::population::{Population, flags};
use crate::simd::*;
use crate::spatial::{Grid, ID, Search, X, Z};
use crate::tick::Work;

pub(super) const MOST_NEIGHBOURS: usize = 8;
/// How many columns of its own an NPC shows its neighbours, besides its place and id.
pub(super) const SHOWN: usize = 5;
/// The grid's further word.
const Y: usize = 3;
/// NPCs nearer than this, in metres, are in the same place.
const COINCIDENT: f32 = 1e-4;
const GOLDEN_ANGLE: f32 = 2.399_963;

/// The details are x, z, the id, and what is shown.
pub(super) type NeighbourGrid = Grid<4, [u32; WIDE]>;

pub(super) fn rebuild(grid: &mut NeighbourGrid, population: &Population, shows: [Column; SHOWN]) {
    grid.clear();
    for (index, batch) in population.batches.iter().enumerate() {
        let [flags, x, y, z, id] =
            [body::FLAGS, body::POS, body::POS + 1, body::POS + 2, body::ID].map(|column| batch.state.words(column));
        let [a, b, c, d, e] = shows.map(|column| batch.state.words(column));
        for lane in (0..population.lanes(index)).filter(|&lane| flags[lane] & flags::LIVE != 0) {
            let (x, z, id) = (x[lane], z[lane], id[lane]);
            grid.push([x, z, id, y[lane]], [x, z, id, a[lane], b[lane], c[lane], d[lane], e[lane]]);
        }
    }
    grid.sort();
}

#[derive(Clone, Copy)]
pub(super) struct Neighbourhood {
    pub radius: f32,
    pub separation_radius: f32,
    most: usize,
    /// In a level, how far above or below a neighbour may be: one on another floor is none.
    height: Option<f32>,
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
    indexes: [[u32; WIDE]; MOST_NEIGHBOURS],
    counts: [u32; WIDE],
    /// The most that any has.
    pub ranks: usize,
}

impl Neighbourhood {
    pub fn new(draft: &Draft<'_>, settings: model::Neighbours) -> Self {
        Self {
            radius: settings.radius.min(GREATEST_SETTING),
            separation_radius: settings.separation_radius.min(GREATEST_SETTING),
            most: (settings.max as usize).min(MOST_NEIGHBOURS),
            height: draft.has_level.then_some(draft.model.movement.height),
        }
    }

    #[inline(always)]
    pub fn find<S: Simd>(&self, v: Vector<S>, work: &mut Work<'_>, lanes: mask32x8<S>) -> Found {
        let (grid, nearest, simd) =
            (&work.common.controllers.grids[work.ty], &mut work.buffers.controllers.nearest, v.simd);
        let mut found = Found { indexes: [[0; WIDE]; MOST_NEIGHBOURS], counts: [0; WIDE], ranks: 0 };
        if self.most == 0 {
            return found;
        }
        for lane in v.lanes(lanes) {
            let ([x, y, z], own) = (work.state.point(body::POS, lane), work.state.word(body::ID, lane));
            nearest.start(self.most);
            nearest.gather(
                simd,
                grid,
                &Search::all_round([x, z]),
                self.radius * self.radius,
                #[inline(always)]
                |index| {
                    let (dx, dz) = (grid.numbers(simd, X, index) - x, grid.numbers(simd, Z, index) - z);
                    let mut wanted = grid.words(simd, ID, index).simd_ne(own);
                    if let Some(height) = self.height {
                        wanted &= (grid.numbers(simd, Y, index) - y).abs().simd_le(height);
                    }
                    (dx * dx + dz * dz, wanted)
                },
            );
            let indexes = nearest.finish(simd);
            found.indexes.iter_mut().zip(indexes).for_each(|(rank, &index)| rank[lane % WIDE] = index);
            found.counts[lane % WIDE] = indexes.len() as u32;
            found.ranks = found.ranks.max(indexes.len());
        }
        found
    }
}

impl Found {
    #[inline(always)]
    pub fn neighbour<S: Simd>(&self, v: Vector<S>, work: &Work<'_>, rank: usize) -> Neighbour<S> {
        let grid = &work.common.controllers.grids[work.ty];
        let mut rows = [v.splat(0.0); WIDE];
        for (row, &index) in rows.iter_mut().zip(&self.indexes[rank]) {
            *row = u32x8::from_slice(v.simd, grid.details(index as usize)).bitcast();
        }
        let [x, z, id, shown @ ..] = transpose(rows);
        let present = u32x8::from_slice(v.simd, &self.counts).simd_gt(rank as u32);
        let mut offset = Flat { x, z } - Flat::read(v, work.state, body::POS, body::POS + 2);
        let mut distance = offset.length();
        let coincident = distance.simd_lt(COINCIDENT);
        if coincident.any_true() {
            let (mut xs, mut zs) = ([1.0; WIDE], [0.0; WIDE]);
            for lane in v.lanes(coincident & present) {
                [xs[lane % WIDE], zs[lane % WIDE]] = parting(work.state.word(body::ID, lane));
            }
            let parting = Flat { x: f32x8::from_slice(v.simd, &xs), z: f32x8::from_slice(v.simd, &zs) };
            offset = (parting * v.splat(COINCIDENT)).or(coincident, offset);
            distance = distance.max(COINCIDENT);
        }
        Neighbour { present, id: id.bitcast(), offset, distance, shown }
    }
}

/// A direction of an NPC's own, so that any number in one place fan out.
#[cold]
fn parting(id: u32) -> [f32; 2] {
    sin_cos(1.0 + (id % 4096) as f32 * GOLDEN_ANGLE)
}

/// Three perfect shuffles of eight vectors swap their rows and columns.
#[inline(always)]
fn transpose<S: Simd>(mut rows: [f32x8<S>; WIDE]) -> [f32x8<S>; WIDE] {
    for _ in 0..3 {
        let before = rows;
        for pair in 0..WIDE / 2 {
            (rows[2 * pair], rows[2 * pair + 1]) = before[pair].interleave(before[pair + WIDE / 2]);
        }
    }
    rows
}
