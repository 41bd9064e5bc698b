//! The few nearest entries of one grid or several, in order of distance and then of id.

use std::f32::consts::PI;

use super::{Area, Grid, ID, LEAST_RADIUS, RADIUS_SLACK, X, Z, greater, lesser};
use crate::storage::simd::*;

/// The most that may be asked for.
const MAX_WANTED: usize = 16;
/// When more than this many have been gathered, the farthest are dropped.
const GATHERED: usize = 48;
const ROOM: usize = GATHERED + WIDEST;
/// A search first covers the ground that should hold this many times what it wants.
const SURPLUS: f32 = 1.7;
/// How much wider each ring is than the last: after one that found nothing, and after one that found too few.
const GROWTH_IF_EMPTY: f32 = 4.0;
const GROWTH: f32 = 1.6;
/// The share of a squared difference in height that is sure to be in a squared distance, since adding it may have
/// rounded down.
pub(crate) const LEAST_RISE: f32 = 1.0 - 4.0 * f32::EPSILON;

/// Where to look in one grid.
pub(crate) struct Search {
    pub from: [f32; 2],
    /// The rectangle round the part of a unit disc that can hold anything wanted, such as a cone of sight.
    pub shape: Area,
    /// That part's share of the disc's area.
    pub share: f32,
    /// The square of the least difference in height between the searcher and any entry.
    pub rise_squared: f32,
}

impl Search {
    #[inline(always)]
    pub fn all_round(from: [f32; 2]) -> Self {
        Self { from, shape: Area { min: [-RADIUS_SLACK; 2], max: [RADIUS_SLACK; 2] }, share: 1.0, rise_squared: 0.0 }
    }
}

/// Squared distances are kept as their bits, which sort as they do and make a tie cheap to break.
#[repr(align(64))]
pub(crate) struct Nearest {
    squared: [i32; ROOM],
    ids: [i32; ROOM],
    /// What the caller knows each entry by.
    tags: [u32; ROOM],
    len: usize,
    /// What `len` was after the last sort.
    sorted: usize,
    wanted: usize,
    /// The squared distance and id that an entry must come before.
    limit: (i32, i32),
}

impl Default for Nearest {
    fn default() -> Self {
        Self { squared: [0; ROOM], ids: [0; ROOM], tags: [0; ROOM], len: 0, sorted: 0, wanted: 0, limit: (0, 0) }
    }
}

impl Nearest {
    /// Begins a search for the `wanted` nearest, from 1 to 16.
    #[inline(always)]
    pub fn start(&mut self, wanted: usize) {
        (self.len, self.sorted, self.wanted) = (0, 0, wanted.clamp(1, MAX_WANTED));
        self.limit = (f32::MAX.to_bits() as i32, i32::MAX);
    }

    /// Adds what a grid holds within reach, in ever wider rings until nothing farther could matter.
    ///
    /// For the vector of entries at an index, `measure` returns their squared distances, which of them are wanted at
    /// all, and their tags. No distance may be less than that on the ground.
    #[inline(always)]
    pub fn gather<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        grid: &Grid<N>,
        search: &Search,
        reach_squared: f32,
        measure: impl Fn(usize) -> (S::f32s, S::mask32s, S::u32s),
    ) {
        let Search { from: [x, z], shape, .. } = *search;
        let gap_x = greater(greater(grid.bounds.min[X] - x, x - grid.bounds.max[X]), 0.0);
        let gap_z = greater(greater(grid.bounds.min[Z] - z, z - grid.bounds.max[Z]), 0.0);
        let gap = gap_x * gap_x + gap_z * gap_z;
        if gap > lesser(reach_squared, self.farthest()) {
            return;
        }
        // Past this, a ring would scan much of the grid, so the next may as well be the last.
        let (gap, widest_step) = (gap.sqrt(), 0.25 * grid.table_side());
        let mut step = (grid.room * self.wanted as f32 * (SURPLUS / PI) / search.share).sqrt();
        let (mut inner, started_empty) = (-1, self.len == 0);
        loop {
            let before = self.len;
            let ring = if step > 0.0 && step < widest_step {
                (gap + step) * (gap + step) + search.rise_squared
            } else {
                f32::MAX
            };
            let squared = lesser(lesser(ring, reach_squared), self.farthest());
            let on_the_ground = greater(squared - search.rise_squared * LEAST_RISE, 0.0);
            let (radius, outer) = (on_the_ground.sqrt() + LEAST_RADIUS, squared.to_bits() as i32);
            let area = Area {
                min: [x + shape.min[X] * radius, z + shape.min[Z] * radius],
                max: [x + shape.max[X] * radius, z + shape.max[Z] * radius],
            };
            grid.scan(
                simd,
                area,
                #[inline(always)]
                |index, present| {
                    let (squared, wanted, tags) = measure(index);
                    let squared: S::i32s = squared.bitcast();
                    let ids = grid.words(simd, ID, index).bitcast();
                    let in_ring = squared.simd_gt(inner) & squared.simd_le(outer);
                    self.offer(simd, present & wanted & in_ring, [squared, ids], tags);
                },
            );
            if self.len >= self.wanted && started_empty {
                // All that were found lie within this ring, so sorting can wait until the order is wanted.
                self.limit = self.limit.min((outer, i32::MAX));
            } else if self.len >= self.wanted {
                self.sort(simd);
            }
            if self.limit.0 <= outer || reach_squared <= squared {
                return;
            }
            (inner, step) = (outer, step * if self.len == before { GROWTH_IF_EMPTY } else { GROWTH });
        }
    }

    /// How many were found.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.len.min(self.wanted)
    }

    /// The id and the tag of the entry with a rank below [`Nearest::count`], from the nearest.
    #[inline(always)]
    pub fn get<S: Simd>(&mut self, simd: S, rank: usize) -> (u32, u32) {
        self.sort(simd);
        (self.ids[rank] as u32, self.tags[rank])
    }

    /// The rank and the id of the entry with this tag, which takes no sorting.
    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, tag: u32) -> Option<(usize, u32)> {
        let (len, mut tagged, mut before) = (self.len.min(ROOM), 0, 0);
        for first in (0..len).step_by(width::<S>()) {
            tagged |= load::<S, S::u32s>(simd, &self.tags[first..]).simd_eq(tag).to_bitmask() << first;
        }
        let entry = Some(tagged.trailing_zeros() as usize).filter(|&entry| entry < len)?;
        for first in (0..len).step_by(width::<S>()) {
            let (squared, ids) = self.keys(simd, first);
            let tie = ids.simd_lt(self.ids[entry]).to_vector();
            before |= (squared + tie).simd_lt(self.squared[entry]).to_bitmask() << first;
        }
        let rank = (before << (64 - len)).count_ones() as usize;
        (rank < self.wanted).then_some((rank, self.ids[entry] as u32))
    }

    /// The tags of those found, nearest first.
    #[inline(always)]
    pub fn in_order<S: Simd>(&mut self, simd: S) -> &[u32] {
        self.sort(simd);
        &self.tags[..self.len]
    }

    #[inline(always)]
    fn farthest(&self) -> f32 {
        f32::from_bits(self.limit.0 as u32)
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, first: usize) -> (S::i32s, S::i32s) {
        (load(simd, &self.squared[first..]), load(simd, &self.ids[first..]))
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, wanted: S::mask32s, [squared, ids]: [S::i32s; 2], tags: S::u32s) {
        // A true mask is -1, so adding it makes the comparison "less or equal" for the lanes with lower ids.
        let taken = wanted & (squared + ids.simd_lt(self.limit.1).to_vector()).simd_lt(self.limit.0);
        let at = self.len.min(GATHERED);
        store(squared.compress(taken), &mut self.squared[at..]);
        store(ids.compress(taken), &mut self.ids[at..]);
        store(tags.compress(taken), &mut self.tags[at..]);
        self.len += count(taken);
        if self.len > GATHERED {
            self.sort(simd);
        }
    }

    /// Keeps the nearest, in order. Each entry's place is the number that come before it, and counting
    /// those takes no branch that could be mispredicted.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, simd: S) {
        let len = self.len.min(ROOM);
        if len == self.sorted {
            return;
        }
        let mut places = [0; ROOM];
        for first in (0..len).step_by(2 * width::<S>()) {
            let keys = [self.keys(simd, first), self.keys(simd, first + width::<S>())];
            let mut before = [S::i32s::splat(simd, 0); 2];
            for other in 0..len {
                for (before, (squared, ids)) in before.iter_mut().zip(keys) {
                    let tie = ids.simd_gt(self.ids[other]).to_vector();
                    *before -= (squared - tie).simd_gt(self.squared[other]).to_vector();
                }
            }
            store(before[0], &mut places[first..]);
            store(before[1], &mut places[first + width::<S>()..]);
        }
        let (squared, ids, tags) = (self.squared, self.ids, self.tags);
        for (entry, &place) in places[..len].iter().enumerate() {
            let place = place as usize % ROOM;
            (self.squared[place], self.ids[place], self.tags[place]) = (squared[entry], ids[entry], tags[entry]);
        }
        self.len = len.min(self.wanted);
        self.sorted = self.len;
        if self.len == self.wanted {
            self.limit = (self.squared[self.len - 1], self.ids[self.len - 1]);
        }
    }
}
