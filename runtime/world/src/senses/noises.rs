//! This tick's noises, arranged so that an NPC meets only those that might reach it.

use super::Noise;
use crate::storage::spatial::{Coverage, Grid};

/// The further words of a noise in a grid, whose id is its index in the order of making.
pub(super) const Y: usize = 3;
pub(super) const LOUDNESS: usize = 4;
pub(super) const KIND: usize = 5;
pub(super) const MAKER: usize = 6;

/// With up to this many noises, every NPC tests them all.
const FEW: usize = 12;
/// Each band takes noises up to four times as loud as the last, and the last takes the rest.
const BANDS: usize = 8;

#[derive(Default)]
pub(super) struct Noises {
    /// False with only a few noises, or nobody to hear them. The other fields then hold an earlier tick's.
    pub are_indexed: bool,
    /// Where anything can be heard.
    pub earshot: Coverage,
    /// By loudness, so that one explosion does not widen the search for every footstep.
    pub bands: [Band; BANDS],
}

#[derive(Default)]
pub(super) struct Band {
    pub grid: Grid<7>,
    pub loudest: f32,
}

impl Noise {
    /// For a noise without a maker, it is `u32::MAX`, the last id that a world could give out.
    #[inline(always)]
    pub(super) fn maker_id(&self) -> u32 {
        self.maker.map_or(u32::MAX, |maker| maker.id)
    }
}

impl Noises {
    /// `keenest` is the most that any type multiplies a loudness by.
    pub fn rebuild(&mut self, noises: &[Noise], keenest: f32) {
        self.are_indexed = noises.len() > FEW && keenest > 0.0;
        if !self.are_indexed {
            return;
        }
        self.earshot.draw(noises.iter().map(|noise| ([noise.pos[0], noise.pos[2]], noise.loudness * keenest)));
        for band in &mut self.bands {
            band.grid.clear();
            band.loudest = 0.0;
        }
        for (index, noise) in (0..).zip(noises) {
            let band = &mut self.bands[((noise.loudness as u32).max(1).ilog(4) as usize).min(BANDS - 1)];
            let [x, y, z] = noise.pos.map(f32::to_bits);
            band.grid.push([x, z, index, y, noise.loudness.to_bits(), noise.kind as u32, noise.maker_id()]);
            band.loudest = band.loudest.max(noise.loudness);
        }
        self.bands.iter_mut().for_each(|band| band.grid.sort());
    }
}
