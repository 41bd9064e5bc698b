//! Every entry's own nearest few, worked out for eight entries at a time.
//!
//! Entries that follow each other in a grid stand close together, so they can share one list of
//! candidates. Each candidate is then passed down a chain of `min` and `max` that keeps all eight
//! shortlists sorted, with no branch. A key packs the top of a squared distance over the candidate's
//! place in the list, so where two distances are too close to call, the shortlist is left unsure and
//! [`Grid::sure_shortlist`] must be asked. A sure one is exactly what that would give.

use std::f32::consts::PI;

use super::{Area, Grid, Nearest, Search, X, Z, counting, greater, lesser};
use crate::storage::simd::*;

pub(crate) const SHORTLIST: usize = 8;
/// Indexes of entries, nearest first, and then [`NOBODY`].
pub(crate) type Shortlist = [u32; SHORTLIST];
pub(crate) const NOBODY: u32 = i32::MAX as u32;
pub(crate) const UNSURE: Shortlist = [u32::MAX; SHORTLIST];

/// The further words of an entry: the heights of its bottom and top, and its radius.
const BOTTOM: usize = 3;
const TOP: usize = 4;
const RADIUS: usize = 5;
pub(crate) const WORDS: usize = 6;

const CANDIDATES: usize = 256;
const PLACE_BITS: i32 = CANDIDATES as i32 - 1;
/// A place in the list that always holds [`NOBODY`].
const EMPTY_PLACE: usize = CANDIDATES + WIDE;
/// Candidates are first taken from the ground that should hold this many times what is wanted.
const SURPLUS: f32 = 2.2;
/// How many cells apart, along a row, entries may be and still share candidates.
const SPREAD: f32 = 5.0;

/// How far the entries differ in height and in size.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    highest_bottom: f32,
    lowest_top: f32,
    radii: [f32; 2],
}

impl Default for Spread {
    fn default() -> Self {
        Self { highest_bottom: f32::MIN, lowest_top: f32::INFINITY, radii: [f32::MAX, 0.0] }
    }
}

impl Spread {
    #[inline(always)]
    pub fn include(&mut self, bottom: f32, top: f32, radius: f32) {
        self.highest_bottom = greater(self.highest_bottom, bottom);
        self.lowest_top = lesser(self.lowest_top, top);
        self.radii = [lesser(self.radii[0], radius), greater(self.radii[1], radius)];
    }
}

/// Who counts as near. Entries are ranked by their squared distance on the ground plus a [`handicap`], and only if their
/// heights overlap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nearness {
    /// From 1 to [`SHORTLIST`].
    most: usize,
    radius: f32,
    minds_height: bool,
    /// The greatest radius of an entry, unless all are alike.
    widest: Option<f32>,
}

impl Nearness {
    /// `radius` is the room between two entries, if the second is of the greatest size.
    pub fn new(most: usize, radius: f32, spread: Spread) -> Self {
        let [narrowest, widest] = spread.radii;
        Self {
            most: most.clamp(1, SHORTLIST),
            radius: radius + 2.0 * widest,
            minds_height: spread.highest_bottom > spread.lowest_top,
            widest: (narrowest < widest).then_some(widest),
        }
    }
}

/// What is added to the squared distance of a narrower entry, so that all who touch come before any who do not. Without it a
/// small body in a crowd of its own kind would never notice the giant beside it.
#[inline(always)]
fn handicap<S: Simd>(own: f32x8<S>, other: f32x8<S>, widest: f32) -> f32x8<S> {
    (own + widest) * (own + widest) - (own + other) * (own + other)
}

/// With room to store a vector past the last.
struct Candidates {
    x: [f32; CANDIDATES + WIDE],
    z: [f32; CANDIDATES + WIDE],
    indexes: [i32; EMPTY_PLACE + 1],
    len: usize,
}

impl<T: Copy + Default> Grid<WORDS, T> {
    /// Fills the shortlists of the entries from `first` on. Those of entries that are not `wanted` may be unsure.
    #[inline(always)]
    pub fn shortlist<S: Simd>(
        &self,
        simd: S,
        near: Nearness,
        first: usize,
        lists: &mut [Shortlist],
        wanted: impl Fn(usize) -> bool,
    ) {
        let room = [0.0; CANDIDATES + WIDE];
        let mut candidates = Candidates { x: room, z: room, indexes: [NOBODY as i32; EMPTY_PLACE + 1], len: 0 };
        let usual = (self.room * near.most as f32 * (SURPLUS / PI)).sqrt();
        let usual = if usual > 0.0 { lesser(usual, near.radius) } else { near.radius };
        lists.fill(UNSURE);
        let mut done = 0;
        while done < lists.len() {
            let start = first + done;
            let (count, area) = self.huddle(simd, start, lists.len() - done);
            let lists = &mut lists[done..done + count];
            done += count;
            if !(start..start + count).any(&wanted) {
                continue;
            }
            let mut reach = near.widest.map_or(usual, |widest| {
                let radii = self.numbers(simd, RADIUS, start);
                let among = counting(simd).simd_lt(count as i32);
                let most = among.select(handicap(radii, radii, widest), f32x8::splat(simd, 0.0)).reduce_max();
                lesser((usual * usual + most).sqrt(), near.radius)
            });
            for _ in 0..4 {
                if !self.collect(simd, area, reach, &mut candidates) {
                    reach *= 0.45;
                } else if self.rank(simd, near, reach, start, &candidates, lists) {
                    break;
                } else {
                    reach = lesser(reach * 1.6, near.radius);
                }
            }
        }
    }

    /// One entry's shortlist, by a search of its own.
    #[inline(always)]
    pub fn sure_shortlist<S: Simd>(&self, simd: S, near: Nearness, own: usize) -> Shortlist {
        let [x, z, bottom, top, radius] = [X, Z, BOTTOM, TOP, RADIUS].map(|word| self.number(word, own));
        let mut nearest = Nearest::default();
        nearest.start(near.most);
        nearest.gather(
            simd,
            self,
            &Search::all_round([x, z]),
            near.radius * near.radius,
            #[inline(always)]
            |index| {
                let (dx, dz) = (self.numbers(simd, X, index) - x, self.numbers(simd, Z, index) - z);
                let level =
                    self.numbers(simd, BOTTOM, index).simd_le(top) & self.numbers(simd, TOP, index).simd_ge(bottom);
                let mut squared = dx * dx + dz * dz;
                if let Some(widest) = near.widest {
                    squared += handicap(f32x8::splat(simd, radius), self.numbers(simd, RADIUS, index), widest);
                }
                (squared, level & (counting(simd) + index as i32).simd_ne(own as i32))
            },
        );
        let mut list = [NOBODY; SHORTLIST];
        list.iter_mut().zip(nearest.in_order(simd)).for_each(|(slot, &index)| *slot = index);
        list
    }

    /// How many entries from `start`, up to eight, stand together, and the ground that they cover.
    #[inline(always)]
    fn huddle<S: Simd>(&self, simd: S, start: usize, most: usize) -> (usize, Area) {
        let (x, z) = (self.numbers(simd, X, start), self.numbers(simd, Z, start));
        let (first_x, first_z) = (f32x8::splat(simd, self.number(X, start)), f32x8::splat(simd, self.number(Z, start)));
        let cells = ((x - first_x).abs() * (1.0 / SPREAD)).max((z - first_z).abs() * 0.5) * self.cells_per_metre;
        let count = (cells.simd_le(1.0).to_bitmask().trailing_ones() as usize).min(most).max(1);
        let among = counting(simd).simd_lt(count as i32);
        let (x, z) = (among.select(x, first_x), among.select(z, first_z));
        (count, Area { min: [x.reduce_min(), z.reduce_min()], max: [x.reduce_max(), z.reduce_max()] })
    }

    /// Lists the entries within `reach` of an area, and says whether they all fitted.
    #[inline(always)]
    fn collect<S: Simd>(&self, simd: S, area: Area, reach: f32, candidates: &mut Candidates) -> bool {
        let ([left, top], [right, bottom]) = (area.min, area.max);
        let mut len = 0;
        self.scan(
            simd,
            Area::around(area.min, reach).union(Area::around(area.max, reach)),
            #[inline(always)]
            |index, present| {
                let (x, z) = (self.numbers(simd, X, index), self.numbers(simd, Z, index));
                let (dx, dz) = (x - x.max(left).min(right), z - z.max(top).min(bottom));
                let taken = present & (dx * dx + dz * dz).simd_le(reach * reach);
                let at = len.min(CANDIDATES);
                x.compress(taken).store_slice(&mut candidates.x[at..at + WIDE]);
                z.compress(taken).store_slice(&mut candidates.z[at..at + WIDE]);
                (counting(simd) + index as i32).compress(taken).store_slice(&mut candidates.indexes[at..at + WIDE]);
                len += taken.to_bitmask().count_ones() as usize;
            },
        );
        candidates.len = len;
        len <= CANDIDATES
    }

    /// Writes the shortlists that it can be sure of. It returns false if a longer reach would make more sure.
    #[inline(always)]
    fn rank<S: Simd>(
        &self,
        simd: S,
        near: Nearness,
        reach: f32,
        start: usize,
        candidates: &Candidates,
        lists: &mut [Shortlist],
    ) -> bool {
        let (x, z, radius) =
            (self.numbers(simd, X, start), self.numbers(simd, Z, start), self.numbers(simd, RADIUS, start));
        let (bottom, top) = (self.numbers(simd, BOTTOM, start), self.numbers(simd, TOP, start));
        let (own, last) = (counting(simd) + start as i32, i32x8::splat(simd, i32::MAX));
        // One more than is wanted shows whether the last place is tied.
        let mut keys = [last; SHORTLIST + 1];
        for place in 0..candidates.len.min(CANDIDATES) {
            let (dx, dz, index) = (x - candidates.x[place], z - candidates.z[place], candidates.indexes[place]);
            let mut passed_over = own.simd_eq(index);
            if near.minds_height {
                passed_over |=
                    top.simd_lt(self.number(BOTTOM, index as usize)) | bottom.simd_gt(self.number(TOP, index as usize));
            }
            let mut squared = dx * dx + dz * dz;
            if let Some(widest) = near.widest {
                squared += handicap(radius, f32x8::splat(simd, self.number(RADIUS, index as usize)), widest);
            }
            let squared: i32x8<S> = squared.bitcast();
            let mut key = passed_over.select(last, squared & !PLACE_BITS | place as i32);
            for kept in &mut keys {
                (*kept, key) = (kept.min(key), kept.max(key));
            }
        }

        let rough = |metres: f32| (metres * metres).to_bits() as i32 | PLACE_BITS;
        let in_reach = (keys[near.most - 1] | PLACE_BITS).simd_lt(rough(reach));
        let complete = if reach < near.radius { in_reach.to_bitmask() } else { u64::MAX };
        let mut doubtful = mask32x8::splat(simd, false);
        let mut places = [[0; WIDE]; SHORTLIST];
        for (rank, places) in places.iter_mut().enumerate() {
            let (distance, next) = (keys[rank] | PLACE_BITS, keys[rank + 1] | PLACE_BITS);
            let radius = if rank < near.most { rough(near.radius) } else { -1 };
            let inside = distance.simd_lt(radius);
            doubtful |= distance.simd_eq(radius) | inside & distance.simd_eq(next);
            inside.select(keys[rank] & PLACE_BITS, i32x8::splat(simd, EMPTY_PLACE as i32)).store_slice(places);
        }
        let sure = complete & !doubtful.to_bitmask();
        for (lane, list) in lists.iter_mut().enumerate().take(WIDE).filter(|(lane, _)| sure >> lane & 1 != 0) {
            for (index, places) in list.iter_mut().zip(&places) {
                *index = candidates.indexes[places[lane] as usize] as u32;
            }
        }
        complete.trailing_ones() as usize >= lists.len()
    }
}
