//! A coarse picture of the ground that some discs cover, which rules most NPCs out with one look-up each.

use super::Area;
use crate::storage::simd::*;

/// Cells along a side of the picture: at least a word of bits, and few enough to stay in the nearest caches.
const MIN_SIDE: usize = 64;
const MAX_SIDE: usize = 512;
/// Keeps the arithmetic finite.
const LONGEST_REACH: f32 = 1e30;

pub(crate) struct Coverage {
    area: Area,
    cells_per_metre: [f32; 2],
    side: usize,
    /// A bit for each cell, row by row.
    words: Vec<u64>,
}

impl Default for Coverage {
    fn default() -> Self {
        Self { area: Area::EMPTY, cells_per_metre: [0.0; 2], side: MIN_SIDE, words: Vec::new() }
    }
}

impl Coverage {
    /// Each disc is its centre's x and z, and its radius.
    pub fn draw(&mut self, discs: impl Iterator<Item = ([f32; 2], f32)> + Clone) {
        let squares = discs.map(|(centre, radius)| Area::around(centre, radius.clamp(0.0, LONGEST_REACH)));
        let widths = squares.clone().map(|square| square.max[0] - square.min[0]);
        let (count, widths) = widths.fold((0.0, 0.0), |(count, sum), width| (count + 1.0, sum + width));
        self.area = squares.clone().fold(Area::EMPTY, Area::union);
        let extent = [0, 1].map(|axis| self.area.max[axis] - self.area.min[axis] + 1.0);
        // Cells much smaller than a disc would take longer to fill than they save.
        let wanted = (2.0 * extent[0].max(extent[1]) * count / widths) as usize;
        self.side = wanted.clamp(MIN_SIDE, MAX_SIDE).next_power_of_two();
        self.cells_per_metre = extent.map(|metres| self.side as f32 / metres);
        self.words.clear();
        self.words.reserve(MAX_SIDE * MAX_SIDE / 64);
        self.words.resize(self.side * self.side / 64, 0);
        for Area { min, max } in squares {
            let ([left, top], [right, bottom]) = (self.cell(min), self.cell(max));
            for word in left / 64..=right / 64 {
                let (first, last) = (left.saturating_sub(64 * word), (right - 64 * word).min(63));
                let bits = (u64::MAX << first) & (u64::MAX >> (63 - last));
                (top..=bottom).for_each(|row| self.words[row * self.side / 64 + word] |= bits);
            }
        }
    }

    #[inline(always)]
    fn cell(&self, place: [f32; 2]) -> [usize; 2] {
        [0, 1].map(|axis| {
            (((place[axis] - self.area.min[axis]) * self.cells_per_metre[axis]) as usize).min(self.side - 1)
        })
    }

    /// The lanes that may be in a disc.
    #[inline(always)]
    pub fn covers<S: Simd>(&self, simd: S, x: S::f32s, z: S::f32s) -> S::mask32s {
        let Area { min, max } = self.area;
        let inside = x.simd_ge(min[0]) & x.simd_le(max[0]) & z.simd_ge(min[1]) & z.simd_le(max[1]);
        if !inside.any_true() {
            return inside;
        }
        let last = (self.side - 1) as f32;
        let columns: S::i32s = ((x - min[0]) * self.cells_per_metre[0]).min(last).to_int();
        let rows: S::i32s = ((z - min[1]) * self.cells_per_metre[1]).min(last).to_int();
        let cells = inside.select(rows * self.side as i32 + columns, S::i32s::splat(simd, 0));
        let mut bits = 0;
        for (lane, cell) in cells.to_array().into_iter().enumerate() {
            bits |= (self.words[cell as usize / 64] >> (cell as u32 % 64) & 1) << lane;
        }
        inside & S::mask32s::from_bitmask(simd, bits)
    }
}
