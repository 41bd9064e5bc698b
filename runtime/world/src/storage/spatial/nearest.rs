//! The few nearest entries of one grid or several, in order of distance and then of id.

use std::f32::consts::PI;

use super::{Area, Grid, ID, X, Z, counting, greater, lesser};
use crate::storage::simd::*;

/// The most that may be asked for.
const MAX_WANTED: usize = 16;
/// When more than this many have been gathered, the farthest are dropped.
const GATHERED: usize = 48;
const ROOM: usize = 64;
/// A search first covers the ground that should hold this many times what it wants.
const SURPLUS: f32 = 1.7;

/// Where to look in one grid.
pub(crate) struct Search {
    pub from: [f32; 2],
    /// What part of a unit disc can hold anything wanted, and what share of its area that is.
    pub shape: Area,
    pub share: f32,
    /// The least by which any squared distance exceeds that on the ground.
    pub rise_squared: f32,
    /// Added to each index, to tell this grid's entries from another's.
    pub first_index: usize,
}

impl Search {
    #[inline(always)]
    pub fn all_round(from: [f32; 2]) -> Self {
        Self { from, shape: Area { min: [-1.001; 2], max: [1.001; 2] }, share: 1.0, rise_squared: 0.0, first_index: 0 }
    }
}

/// Squared distances are kept as their bits, which sort as they do and make a tie cheap to break.
pub(crate) struct Nearest {
    squared: [i32; ROOM],
    ids: [i32; ROOM],
    indexes: [i32; ROOM],
    len: usize,
    sorted: usize,
    wanted: usize,
    /// The squared distance and id that an entry must come before.
    limit: (i32, i32),
}

impl Default for Nearest {
    fn default() -> Self {
        Self { squared: [0; ROOM], ids: [0; ROOM], indexes: [0; ROOM], len: 0, sorted: 0, wanted: 0, limit: (0, 0) }
    }
}

impl Nearest {
    /// Begins a search for the `wanted` nearest, from 1 to 16.
    #[inline(always)]
    pub fn start(&mut self, wanted: usize) {
        (self.len, self.sorted, self.wanted) = (0, 0, wanted.clamp(1, MAX_WANTED));
        self.limit = (f32::MAX.to_bits() as i32, i32::MAX);
    }

    /// Adds what a grid holds within reach, in ever wider rings until nothing farther could matter. For the eight
    /// entries at an index, `measure` gives squared distances, none below that on the ground, and which
    /// are wanted at all.
    #[inline(always)]
    pub fn gather<S: Simd, const N: usize, T: Copy + Default>(
        &mut self,
        simd: S,
        grid: &Grid<N, T>,
        search: &Search,
        reach_squared: f32,
        measure: impl Fn(usize) -> (f32x8<S>, mask32x8<S>),
    ) {
        let Search { from: [x, z], shape, .. } = *search;
        let gap_x = greater(greater(grid.bounds.min[X] - x, x - grid.bounds.max[X]), 0.0);
        let gap_z = greater(greater(grid.bounds.min[Z] - z, z - grid.bounds.max[Z]), 0.0);
        let gap = gap_x * gap_x + gap_z * gap_z;
        if gap > lesser(reach_squared, self.farthest()) {
            return;
        }
        let (gap, [width, depth]) = (gap.sqrt(), grid.extent());
        let mut step = (grid.room * self.wanted as f32 * (SURPLUS / PI) / search.share).sqrt();
        let (mut inner, alone) = (-1, self.len == 0);
        loop {
            let ring = if step > 0.0 && step < width + depth {
                (gap + step) * (gap + step) + search.rise_squared
            } else {
                f32::MAX
            };
            let squared = lesser(lesser(ring, reach_squared), self.farthest());
            // Adding the rise may have rounded a squared distance down.
            let on_the_ground = greater(squared - search.rise_squared * (1.0 - 4.0 * f32::EPSILON), 0.0);
            let (radius, outer) = (on_the_ground.sqrt() + 1e-18, squared.to_bits() as i32);
            let area = Area {
                min: [x + shape.min[X] * radius, z + shape.min[Z] * radius],
                max: [x + shape.max[X] * radius, z + shape.max[Z] * radius],
            };
            grid.scan(
                simd,
                area,
                #[inline(always)]
                |index, present| {
                    let (squared, wanted) = measure(index);
                    let squared: i32x8<S> = squared.bitcast();
                    let ids = grid.words(simd, ID, index).bitcast();
                    let in_ring = squared.simd_gt(inner) & squared.simd_le(outer);
                    let indexes = counting(simd) + (search.first_index + index) as i32;
                    self.offer(simd, present & wanted & in_ring, [squared, ids, indexes]);
                },
            );
            if self.len >= self.wanted && alone {
                // All that were found lie within this ring, so sorting can wait until the order is wanted.
                self.limit = self.limit.min((outer, i32::MAX));
            } else if self.len >= self.wanted {
                self.sort(simd);
            }
            if self.limit.0 <= outer || reach_squared <= squared {
                return;
            }
            (inner, step) = (outer, step * 1.6);
        }
    }

    /// How many were found.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.len.min(self.wanted)
    }

    /// The index of the nearest, which takes no sorting. At least one must have been found.
    #[inline(always)]
    pub fn first(&self) -> u32 {
        let mut best = (i64::MAX, 0);
        for entry in 0..self.len.min(ROOM) {
            let key = (i64::from(self.squared[entry]) << 32) + i64::from(self.ids[entry]);
            best = std::hint::select_unpredictable(key < best.0, (key, self.indexes[entry]), best);
        }
        best.1 as u32
    }

    /// The indexes found, nearest first.
    #[inline(always)]
    pub fn in_order<S: Simd>(&mut self, simd: S) -> &[u32] {
        self.sort(simd);
        bytemuck::cast_slice(&self.indexes[..self.len])
    }

    #[inline(always)]
    fn farthest(&self) -> f32 {
        f32::from_bits(self.limit.0 as u32)
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, wanted: mask32x8<S>, [squared, ids, indexes]: [i32x8<S>; 3]) {
        let taken = wanted & (squared + ids.simd_lt(self.limit.1).to_vector()).simd_lt(self.limit.0);
        let at = self.len.min(GATHERED);
        squared.compress(taken).store_slice(&mut self.squared[at..at + WIDE]);
        ids.compress(taken).store_slice(&mut self.ids[at..at + WIDE]);
        indexes.compress(taken).store_slice(&mut self.indexes[at..at + WIDE]);
        self.len += taken.to_bitmask().count_ones() as usize;
        if self.len > GATHERED {
            self.sort(simd);
        }
    }

    /// Keeps the nearest, in order. Each entry's place is the number that come before it, and counting
    /// those takes no branch that could be mispredicted.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, simd: S) {
        let len = self.len.min(GATHERED + WIDE);
        if len == self.sorted {
            return;
        }
        let mut places = [0; ROOM];
        for first in (0..len).step_by(2 * WIDE) {
            let (low, high) = (first..first + WIDE, first + WIDE..first + 2 * WIDE);
            let squared = [
                i32x8::from_slice(simd, &self.squared[low.clone()]),
                i32x8::from_slice(simd, &self.squared[high.clone()]),
            ];
            let ids =
                [i32x8::from_slice(simd, &self.ids[low.clone()]), i32x8::from_slice(simd, &self.ids[high.clone()])];
            let mut before = [i32x8::splat(simd, 0); 2];
            for other in 0..len {
                for half in 0..2 {
                    let tie = ids[half].simd_gt(self.ids[other]).to_vector();
                    before[half] -= (squared[half] - tie).simd_gt(self.squared[other]).to_vector();
                }
            }
            before[0].store_slice(&mut places[low]);
            before[1].store_slice(&mut places[high]);
        }
        let mut kept = [[0; MAX_WANTED + 1]; 3];
        for (entry, &place) in places[..len].iter().enumerate() {
            let place = (place as usize).min(MAX_WANTED);
            (kept[0][place], kept[1][place], kept[2][place]) =
                (self.squared[entry], self.ids[entry], self.indexes[entry]);
        }
        self.squared[..MAX_WANTED].copy_from_slice(&kept[0][..MAX_WANTED]);
        self.ids[..MAX_WANTED].copy_from_slice(&kept[1][..MAX_WANTED]);
        self.indexes[..MAX_WANTED].copy_from_slice(&kept[2][..MAX_WANTED]);
        self.len = len.min(self.wanted);
        self.sorted = self.len;
        if self.len == self.wanted {
            self.limit = (self.squared[self.len - 1], self.ids[self.len - 1]);
        }
    }
}
