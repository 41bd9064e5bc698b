//! Every entry's own nearest few, worked out for a vector of entries at a time.
//!
//! Entries that follow each other in a grid stand close together, so a *huddle* of them can share one list of
//! candidates. Each candidate is then passed down a chain of `min` and `max` that keeps all their
//! shortlists sorted, with no branch. A key packs the top of a squared distance over the candidate's
//! place in the list, so where two distances are too close to call, the shortlist is left unsure and
//! [`Grid::sure_shortlist`] must be asked. A sure one is exactly what that would give.

use std::f32::consts::PI;

use super::{Area, Grid, Nearest, Search, X, Z, lesser};
use crate::storage::simd::*;

pub(crate) const SHORTLIST: usize = ROW;
/// Indexes of entries, nearest first, and then [`NOBODY`].
pub(crate) type Shortlist = [u32; SHORTLIST];
pub(crate) const NOBODY: u32 = i32::MAX as u32;
/// Stands for a shortlist that [`Grid::sure_shortlist`] must work out.
pub(crate) const UNSURE: Shortlist = [u32::MAX; SHORTLIST];

/// The further words of an entry: the heights of its bottom and top, and its radius.
const BOTTOM: usize = 3;
const TOP: usize = 4;
const RADIUS: usize = 5;
pub(crate) const WORDS: usize = 6;

/// The most that a huddle can rank.
const CANDIDATES: usize = 256;
/// Ground that holds more entries than this is taken to have too many candidates, without a scan.
const SCANNED: usize = 4 * CANDIDATES;
/// The low bits of a key, which hold the candidate's place in the list.
const PLACE_BITS: i32 = CANDIDATES as i32 - 1;
/// A place in the list that always holds [`NOBODY`].
const EMPTY_PLACE: usize = CANDIDATES + WIDEST;
/// Candidates are first taken from the ground that should hold this many times what is wanted.
const SURPLUS: f32 = 2.2;
/// Later huddles take candidates from this many times as far as the last few needed.
const MARGIN: f32 = 1.2;
/// A huddle tries this many reaches, shrinking one that takes in too many candidates and growing one with too few.
const ATTEMPTS: usize = 4;
const SHRINK: f32 = 0.3;
const GROW: f32 = 1.6;
/// How many cells apart along a row, for each lane of a vector, entries may be and still share candidates.
const SPREAD: f32 = 0.6;

/// Who counts as near. Entries are ranked by their squared distance on the ground plus a [`handicap`], and only if
/// their heights overlap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nearness {
    /// From 1 to [`SHORTLIST`].
    most: usize,
    radius: f32,
    minds_height: bool,
    /// The greatest radius of an entry, unless all are alike.
    widest: Option<f32>,
}

/// What is added to the squared distance of a narrower entry, so that all who touch come before any who do not. Without
/// it a small body in a crowd of its own kind would never notice the giant beside it.
#[inline(always)]
fn handicap<S: Simd>(own: S::f32s, other: S::f32s, widest: f32) -> S::f32s {
    (own + widest) * (own + widest) - (own + other) * (own + other)
}

/// The entries near a huddle. Each array has room to store a vector past the last of them.
struct Candidates {
    x: [f32; CANDIDATES + WIDEST],
    z: [f32; CANDIDATES + WIDEST],
    indexes: [i32; EMPTY_PLACE + 1],
    len: usize,
}

impl Grid<WORDS> {
    /// `radius` is in metres between the edges of two entries of the greatest size.
    #[inline(always)]
    pub fn nearness<S: Simd>(&self, simd: S, most: usize, radius: f32) -> Nearness {
        let [narrowest, widest] = self.span(simd, RADIUS);
        Nearness {
            most: most.clamp(1, SHORTLIST),
            radius: radius + 2.0 * widest.max(0.0),
            minds_height: self.span(simd, BOTTOM)[1] > self.span(simd, TOP)[0],
            widest: (narrowest < widest).then_some(widest),
        }
    }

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
        let room = [0.0; CANDIDATES + WIDEST];
        let mut candidates = Candidates { x: room, z: room, indexes: [NOBODY as i32; EMPTY_PLACE + 1], len: 0 };
        let usual = (self.room * near.most as f32 * (SURPLUS / PI)).sqrt();
        let mut usual = if usual > 0.0 { lesser(usual, near.radius) } else { near.radius };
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
                let most = among.select(handicap::<S>(radii, radii, widest), S::f32s::splat(simd, 0.0)).reduce_max();
                lesser((usual * usual + most).sqrt(), near.radius)
            });
            for _ in 0..ATTEMPTS {
                if !self.collect(simd, area, reach, &mut candidates) {
                    (reach, usual) = (reach * SHRINK, usual * SHRINK);
                } else if let Some(needed) = self.rank(simd, near, reach, start, &candidates, lists) {
                    // The next huddle is beside this one, and likely to be as crowded.
                    usual = lesser(0.5 * (usual + needed * MARGIN), near.radius);
                    break;
                } else {
                    reach = lesser(reach * GROW, near.radius);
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
                    squared += handicap::<S>(S::f32s::splat(simd, radius), self.numbers(simd, RADIUS, index), widest);
                }
                let indexes = counting(simd) + index as i32;
                (squared, level & indexes.simd_ne(own as i32), indexes.bitcast())
            },
        );
        let mut list = [NOBODY; SHORTLIST];
        list.iter_mut().zip(nearest.in_order(simd)).for_each(|(slot, &index)| *slot = index);
        list
    }

    /// How many entries from `start`, up to a vector of them, stand together, and the ground that they cover.
    #[inline(always)]
    fn huddle<S: Simd>(&self, simd: S, start: usize, most: usize) -> (usize, Area) {
        let (x, z) = (self.numbers(simd, X, start), self.numbers(simd, Z, start));
        let (first_x, first_z) =
            (S::f32s::splat(simd, self.number(X, start)), S::f32s::splat(simd, self.number(Z, start)));
        let cells = ((x - first_x).abs() * (1.0 / (SPREAD * width::<S>() as f32))).max((z - first_z).abs() * 0.5)
            * self.cells_per_metre;
        let count = (cells.simd_le(1.0).to_bitmask().trailing_ones() as usize).min(most).max(1);
        let among = counting(simd).simd_lt(count as i32);
        let (x, z) = (among.select(x, first_x), among.select(z, first_z));
        (count, Area { min: [x.reduce_min(), z.reduce_min()], max: [x.reduce_max(), z.reduce_max()] })
    }

    /// Lists the entries within `reach` of an area, and says whether they all fitted.
    #[inline(always)]
    fn collect<S: Simd>(&self, simd: S, area: Area, reach: f32, candidates: &mut Candidates) -> bool {
        let ([left, top], [right, bottom]) = (area.min, area.max);
        let (ground, mut to_scan) = (Area::around(area.min, reach).union(Area::around(area.max, reach)), 0);
        self.for_each_row(ground, |first, end| to_scan += (end - first) as usize);
        if to_scan > SCANNED {
            return false;
        }
        let mut len = 0;
        self.scan(
            simd,
            ground,
            #[inline(always)]
            |index, present| {
                let (x, z) = (self.numbers(simd, X, index), self.numbers(simd, Z, index));
                let (dx, dz) = (x - x.max(left).min(right), z - z.max(top).min(bottom));
                let taken = present & (dx * dx + dz * dz).simd_le(reach * reach);
                let at = len.min(CANDIDATES);
                store(x.compress(taken), &mut candidates.x[at..]);
                store(z.compress(taken), &mut candidates.z[at..]);
                store((counting(simd) + index as i32).compress(taken), &mut candidates.indexes[at..]);
                len += count(taken);
            },
        );
        candidates.len = len;
        len <= CANDIDATES
    }

    /// Writes the shortlists that it can be sure of, and returns the distance of the farthest entry in any. Returns
    /// none if some list needs candidates from beyond `reach`.
    #[inline(always)]
    fn rank<S: Simd>(
        &self,
        simd: S,
        near: Nearness,
        reach: f32,
        start: usize,
        candidates: &Candidates,
        lists: &mut [Shortlist],
    ) -> Option<f32> {
        let (x, z, radius) =
            (self.numbers(simd, X, start), self.numbers(simd, Z, start), self.numbers(simd, RADIUS, start));
        let (bottom, top) = (self.numbers(simd, BOTTOM, start), self.numbers(simd, TOP, start));
        let (own, last) = (counting(simd) + start as i32, S::i32s::splat(simd, i32::MAX));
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
                squared += handicap::<S>(radius, S::f32s::splat(simd, self.number(RADIUS, index as usize)), widest);
            }
            let squared: S::i32s = squared.bitcast();
            let mut key = passed_over.select(last, squared & !PLACE_BITS | place as i32);
            for kept in &mut keys {
                (*kept, key) = (kept.min(key), kept.max(key));
            }
        }

        let rough = |metres: f32| (metres * metres).to_bits() as i32 | PLACE_BITS;
        let in_reach = (keys[near.most - 1] | PLACE_BITS).simd_lt(rough(reach));
        let complete = if reach < near.radius { in_reach.to_bitmask() } else { u64::MAX };
        let mut doubtful = S::mask32s::splat(simd, false);
        let mut places = [last; SHORTLIST];
        for (rank, places) in places.iter_mut().enumerate() {
            let (distance, next) = (keys[rank] | PLACE_BITS, keys[rank + 1] | PLACE_BITS);
            let radius = if rank < near.most { rough(near.radius) } else { -1 };
            let inside = distance.simd_lt(radius);
            doubtful |= distance.simd_eq(radius) | inside & distance.simd_eq(next);
            *places = inside.select(keys[rank] & PLACE_BITS, S::i32s::splat(simd, EMPTY_PLACE as i32));
        }
        let sure = complete & !doubtful.to_bitmask();
        for (lane, list) in lists.iter_mut().enumerate().take(width::<S>()).filter(|(lane, _)| sure >> lane & 1 != 0) {
            for (index, places) in list.iter_mut().zip(&places) {
                *index = candidates.indexes[places[lane] as usize] as u32;
            }
        }
        let farthest = counting(simd).simd_lt(lists.len() as i32).select(keys[near.most - 1], S::i32s::splat(simd, 0));
        let farthest = f32::from_bits(farthest.reduce_max().min(rough(reach)) as u32).sqrt();
        (complete.trailing_ones() as usize >= lists.len()).then_some(farthest)
    }
}
