//! This tick's noises, arranged so that an NPC meets only those that might reach it.

use super::Noise;
use crate::storage::simd::*;
use crate::storage::spatial::{Area, Grid};

/// The further words of a noise in a grid, whose id is its index in the order of making.
pub(super) const Y: usize = 3;
pub(super) const LOUDNESS: usize = 4;
pub(super) const KIND: usize = 5;
pub(super) const MAKER: usize = 6;

/// With up to this many noises, every NPC tests them all.
pub(super) const FEW: usize = 12;
/// Each band takes noises up to four times as loud as the last, and the last takes the rest.
const BANDS: usize = 8;
const SIDE: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct Noises {
    /// None with only a few noises, and then `bands` is not filled either.
    pub earshot: Option<Earshot>,
    /// By loudness, so that one explosion does not widen the search for every footstep.
    pub bands: [Band; BANDS],
}

#[derive(Default)]
pub(super) struct Band {
    pub grid: Grid<7>,
    pub loudest: f32,
}

/// A coarse picture of where anything can be heard.
pub(super) struct Earshot {
    area: Area,
    cells_per_metre: [f32; 2],
    rows: [u64; SIDE],
}

impl Noise {
    /// For a noise that the host raised, this is the last id that a world could reach.
    #[inline(always)]
    pub(super) fn maker_id(&self) -> u32 {
        self.maker.map_or(u32::MAX, |maker| maker.id)
    }
}

impl Noises {
    /// `keenest` is the most that any type multiplies a loudness by.
    pub fn rebuild(&mut self, noises: &[Noise], keenest: f32) {
        self.earshot = (noises.len() > FEW && keenest > 0.0).then(|| Earshot::new(noises, keenest));
        if self.earshot.is_none() {
            return;
        }
        for band in &mut self.bands {
            band.grid.clear();
            band.loudest = 0.0;
        }
        for (index, noise) in (0..).zip(noises) {
            let band = &mut self.bands[((noise.loudness as u32).max(1).ilog(4) as usize).min(BANDS - 1)];
            let [x, y, z] = noise.pos.map(f32::to_bits);
            band.grid.push([x, z, index, y, noise.loudness.to_bits(), noise.kind as u32, noise.maker_id()], ());
            band.loudest = band.loudest.max(noise.loudness);
        }
        self.bands.iter_mut().for_each(|band| band.grid.sort());
    }
}

impl Earshot {
    fn new(noises: &[Noise], keenest: f32) -> Self {
        let reach =
            |noise: &Noise| Area::around([noise.pos[0], noise.pos[2]], (noise.loudness * keenest).clamp(0.0, 1e30));
        let area = noises.iter().map(reach).fold(Area::EMPTY, Area::union);
        let cells_per_metre = [0, 1].map(|axis| SIDE as f32 / (area.max[axis] - area.min[axis] + 1.0));
        let mut earshot = Self { area, cells_per_metre, rows: [0; SIDE] };
        for Area { min, max } in noises.iter().map(reach) {
            let ([left, top], [right, bottom]) = (earshot.cell(min), earshot.cell(max));
            let columns = (u64::MAX << left) & (u64::MAX >> (SIDE - 1 - right));
            earshot.rows[top..=bottom].iter_mut().for_each(|row| *row |= columns);
        }
        earshot
    }

    #[inline(always)]
    fn cell(&self, place: [f32; 2]) -> [usize; 2] {
        [0, 1].map(|axis| {
            (((place[axis] - self.area.min[axis]) * self.cells_per_metre[axis]) as u32).min(SIDE as u32 - 1) as usize
        })
    }

    /// The lanes that might hear something.
    #[inline(always)]
    pub fn covers<S: Simd>(&self, x: f32x8<S>, z: f32x8<S>) -> mask32x8<S> {
        let Area { min, max } = self.area;
        let inside = x.simd_ge(min[0]) & x.simd_le(max[0]) & z.simd_ge(min[1]) & z.simd_le(max[1]);
        let last = (SIDE - 1) as f32;
        let columns: i32x8<S> = ((x - min[0]) * self.cells_per_metre[0]).min(last).to_int();
        let rows: i32x8<S> = ((z - min[1]) * self.cells_per_metre[1]).min(last).to_int();
        let mut bits = 0;
        for lane in 0..WIDE {
            bits |= (self.rows[rows[lane] as usize % SIDE].wrapping_shr(columns[lane] as u32) & 1) << lane;
        }
        inside & mask32x8::from_bitmask(x.simd, bits)
    }
}
