//! Scanning an area for each lane of a vector.
//!
//! The vectors to visit are listed first, and then visited in one loop. So no branch among the visits depends on what a cell
//! holds, and the processor can work on several at once.

use super::{Area, Grid};
use crate::storage::simd::*;

const ROOM: usize = 256;

/// At most a vector of entries, to be visited for one lane.
#[derive(Clone, Copy, Default)]
struct Run {
    index: u32,
    len: u16,
    lane: u16,
}

impl<const N: usize> Grid<N> {
    /// Gives `visit` a lane, and then what [`Grid::scan`] would for that lane's area: its least x and z, and its greatest.
    /// Returns the lanes that it has scanned, which are fewer if the areas are crowded.
    #[inline(always)]
    pub fn scan_each<S: Simd>(
        &self,
        simd: S,
        mut lanes: S::mask32s,
        [left, top, right, bottom]: [S::f32s; 4],
        mut visit: impl FnMut(usize, usize, S::mask32s),
    ) -> S::mask32s {
        let (mut runs, mut len, step) = ([Run::default(); ROOM + 1], 0, width::<S>() as u32);
        for lane in (Vector { simd, first_lane: 0 }).lanes(lanes) {
            let before = len;
            self.for_each_row(
                Area { min: [left[lane], top[lane]], max: [right[lane], bottom[lane]] },
                #[inline(always)]
                |mut index, end| loop {
                    for index in [index, index + step] {
                        let run = Run { index, len: end.wrapping_sub(index).min(step) as u16, lane: lane as u16 };
                        runs[len.min(ROOM)] = run;
                        len += usize::from(index < end);
                    }
                    index += 2 * step;
                    if index >= end || len > ROOM {
                        break;
                    }
                },
            );
            if len > ROOM {
                len = before;
                lanes.set(lane, false);
            }
        }
        for &Run { index, len, lane } in &runs[..len] {
            visit(usize::from(lane) % width::<S>(), index as usize, counting(simd).simd_lt(i32::from(len)));
        }
        lanes
    }
}
