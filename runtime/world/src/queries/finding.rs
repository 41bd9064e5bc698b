//! Answering one find. Candidates are copied from the index into columns, and the find's kernel weighs a batch of them
//! at a time. The best few that have a free place are then tried against the filters.

use npcc_core::lane::{BATCH, Call, Cells, Column, Records, TABLES, Table};
use npcc_core::math::ground_distance;
use npcc_core::model::{Find, FindFilter, Point};
use npcc_core::program::body;
use npcc_core::program::find::{self, FindProgram, Source};
use npcc_nav::{Level, Search};

use super::claims::{Applicant, Ledger};
use super::sites::{REFERENCE, SiteGrid, Sites, Y};
use crate::code::Code;
use crate::storage::columns::{Columns, Lanes};
use crate::storage::mobility::Mobility;
use crate::storage::poses::Poses;
use crate::storage::prefetch;
use crate::storage::simd::*;
use crate::storage::spatial::{Area, ID, X, Z, greater};
use crate::values::Entity;

/// A search for the nearest starts with the ground that should hold about this many.
const FIRST_RING_HOLDS: f32 = 8.0;

/// A bound on squared distances that every candidate is above.
pub(super) const NO_INNER_BOUND: f32 = -1.0;

/// Whether the NPC in a lane would see an entity at a position.
pub(crate) type Sees<'a> = &'a dyn Fn(&[Cells], usize, Entity, Point) -> bool;

/// What finds read of the world and of their type.
#[derive(Clone, Copy)]
pub(crate) struct FindContext<'a> {
    pub simd: SimdLevel,
    pub sites: &'a Sites,
    pub uniforms: &'a [u32],
    /// The tables of the type's kernels, less the table of entities, which each granted claim changes.
    pub tables: [&'a [u32]; TABLES],
    pub sees: Sees<'a>,
}

/// The kernel that weighs a find's candidates.
pub(crate) struct FindKernel {
    pub program: FindProgram,
    pub code: Code,
}

/// One NPC's request, with all that answering it reads.
pub(super) struct FindRequest<'a> {
    pub context: FindContext<'a>,
    pub level: Option<&'a Level>,
    pub poses: &'a Poses,
    pub ledger: &'a Ledger,
    pub find: &'a Find,
    pub sought: &'a str,
    pub kernel: Option<&'a FindKernel>,
    pub mobility: &'a Mobility,
    pub state: &'a [Cells],
    pub lane: usize,
    pub center: Point,
    /// With a claim.
    pub applicant: Option<Applicant>,
    /// The reference of the answer that it has, or 0.
    pub current: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Weighed {
    pub entity: Entity,
    /// Without a `score`, minus the square of the distance.
    pub score: f32,
}

/// Room that is reused from one request to the next.
#[derive(Default)]
pub(super) struct Finder {
    scratch: Columns,
    uniforms: Vec<u32>,
    records: Records,
    shortlist: Vec<Weighed>,
    search: Search,
}

impl Weighed {
    #[inline(always)]
    pub fn in_lane(scratch: &[Cells], lane: usize) -> Self {
        let entity = Entity { id: scratch.word(find::ID, lane), reference: scratch.word(find::REFERENCE, lane) as i32 };
        Self { entity, score: scratch.number(find::SCORE, lane) }
    }

    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        other.score.total_cmp(&self.score).then(self.entity.id.cmp(&other.entity.id))
    }
}

impl FindRequest<'_> {
    pub fn is_asker(&self, entity: Entity) -> bool {
        entity.reference as u32 == self.state.word(body::REFERENCE, self.lane)
    }

    /// Whether a claim with `both` cannot be granted, because the asker is taken.
    pub fn is_taken(&self) -> bool {
        let applicant = self.applicant.filter(|_| self.find.claim.is_some_and(|claim| claim.both));
        applicant.is_some_and(|it| self.ledger.rivals(it, it.holder.reference as u32, self.poses).next().is_some())
    }

    /// Whether the candidate in a lane has a place for the asker. A lowered capacity evicts nobody.
    #[inline]
    pub fn has_room(&self, scratch: &[Cells], lane: usize) -> bool {
        let Some((applicant, claim)) = self.applicant.zip(self.find.claim) else { return true };
        let reference = scratch.word(find::REFERENCE, lane);
        let capacity = if claim.capacity.is_some() { scratch.number(find::CAPACITY, lane) } else { 1.0 };
        reference == self.current || self.ledger.has_room(applicant, reference, capacity, self.poses)
    }
}

impl Finder {
    pub fn answer(&mut self, request: &FindRequest<'_>) -> Option<Entity> {
        if request.is_taken() {
            return None;
        }
        let find = request.find;
        let mut tries = if find.filters.is_empty() { 1 } else { find.tries as usize };
        let (mut outer, farthest) = first_ring(request);
        let (mut inner, mut shortlist) = (NO_INNER_BOUND, std::mem::take(&mut self.shortlist));
        let answer = loop {
            shortlist.clear();
            self.weigh(request, [inner, outer], &mut |scratch, lanes| {
                keep_best(request, scratch, lanes, tries, &mut shortlist)
            });
            let passing = shortlist.iter().find(|it| self.objection(request, it.entity).is_none());
            tries -= shortlist.len();
            if passing.is_some() || tries == 0 || outer >= farthest {
                break passing.map(|it| it.entity);
            }
            (inner, outer) = (outer, greater(outer * 4.0, 1.0).min(farthest));
        };
        self.shortlist = shortlist;
        answer
    }

    /// The first filter that refuses an entity, the cheaper being tried first.
    pub fn objection(&mut self, request: &FindRequest<'_>, entity: Entity) -> Option<FindFilter> {
        let &FindRequest { find, state, lane, level, .. } = request;
        if find.filters.is_empty() {
            return None;
        }
        let (from, to) = (state.point(body::POS, lane), request.poses.pose(entity.reference as u32).pos);
        if find.filters.contains(&FindFilter::Seen) && !(request.context.sees)(state, lane, entity, to) {
            return Some(FindFilter::Seen);
        }
        find.filters.iter().copied().find(|&filter| match (filter, level) {
            (FindFilter::Seen, _) => false,
            (FindFilter::Reachable(most), _) if ground_distance(from, to) - find.reach > most => true,
            (FindFilter::Reachable(_), None) => false,
            (FindFilter::Reachable(most), Some(level)) => {
                let walkable = request.mobility.walkable_for(level, state, lane);
                walkable.approach_length(from, to, find.reach, most, &mut self.search).is_none()
            }
        })
    }

    /// Hands `visit` the columns of the candidates whose squared distance is above the first bound of `ring` and at
    /// most the second, with how many lanes they fill. The asker may be among them.
    pub fn weigh(&mut self, request: &FindRequest<'_>, ring: [f32; 2], visit: &mut dyn FnMut(&[Cells], usize)) {
        let (context, state, lane) = (&request.context, request.state, request.lane);
        let Self { scratch, uniforms, records, .. } = self;
        scratch.grow_to(request.kernel.map_or(find::COLUMNS, |it| it.program.kernel.scratch_columns) as usize);
        uniforms.clear();
        uniforms.extend(request.kernel.iter().flat_map(|it| &it.program.uniforms).map(|source| match *source {
            Source::Uniform(index) => context.uniforms[index as usize],
            Source::Asker(column) => state.word(column, lane),
        }));
        let mut tables = context.tables;
        tables[Table::Entities as usize] = request.poses.table();
        let mut flush = |scratch: &mut [Cells], lanes: usize| {
            if let Some(FindKernel { code, .. }) = request.kernel {
                code.run(Call { state: &mut [], scratch, uniforms, tables, walls: None, lanes, records });
            }
            visit(scratch, lanes);
        };
        let mut lanes = 0;
        for grid in context.sites.grids(request.sought) {
            lanes =
                dispatch!(context.simd, simd => gather(simd, grid, request.center, ring, scratch, lanes, &mut flush));
        }
        if lanes > 0 {
            flush(scratch, lanes);
        }
    }
}

/// Appends a grid's entries in a ring to the `lanes` in `scratch`, and returns how many that then holds.
#[inline(always)]
fn gather<S: Simd>(
    simd: S,
    grid: &SiteGrid,
    [x, _, z]: Point,
    [inner, outer]: [f32; 2],
    scratch: &mut [Cells],
    mut lanes: usize,
    flush: &mut dyn FnMut(&mut [Cells], usize),
) -> usize {
    // The margin takes in distances so small that their squares round to 0.
    let area = Area::around([x, z], outer.sqrt() + 1e-18);
    if grid.len() >= prefetch::FROM_NPCS {
        grid.prefetch(area);
    }
    grid.scan(
        simd,
        area,
        #[inline(always)]
        |index, present| {
            let (dx, dz) = (grid.numbers(simd, X, index) - x, grid.numbers(simd, Z, index) - z);
            let squared = dx * dx + dz * dz;
            let taken = present & squared.simd_gt(inner) & squared.simd_le(outer);
            let words =
                [(REFERENCE, find::REFERENCE), (ID, find::ID), (X, find::POS), (Y, find::POS + 1), (Z, find::POS + 2)];
            for (word, column) in words {
                append::<S>(scratch, column, lanes, grid.words(simd, word, index), taken);
            }
            append::<S>(scratch, find::SCORE, lanes, (S::f32s::splat(simd, 0.0) - squared).bitcast(), taken);
            lanes += count(taken);
            if lanes > BATCH - WIDEST {
                flush(scratch, std::mem::take(&mut lanes));
            }
        },
    );
    lanes
}

#[inline(always)]
fn append<S: Simd>(scratch: &mut [Cells], column: Column, at: usize, words: S::u32s, taken: S::mask32s) {
    store(words.compress(taken), &mut scratch.words_mut(column)[at..]);
}

/// Keeps the `most` best candidates that have a free place, in order.
fn keep_best(request: &FindRequest<'_>, scratch: &[Cells], lanes: usize, most: usize, shortlist: &mut Vec<Weighed>) {
    let scores = &scratch.numbers(find::SCORE)[..lanes];
    let least_of =
        |shortlist: &[Weighed], floor| shortlist.get(most - 1).map_or(floor, |last| greater(last.score, floor));
    // Where one is wanted, the highest score nearly always serves, and trying it first spares a branch on each new
    // best.
    let highest = (most == 1).then(|| highest(scores));
    for floor in highest.into_iter().chain([f32::MIN]) {
        let mut least = least_of(shortlist, floor);
        for (lane, &score) in scores.iter().enumerate() {
            if score >= least {
                let weighed = Weighed::in_lane(scratch, lane);
                let rank = shortlist.partition_point(|other| other.order(&weighed).is_lt());
                if rank < most && !request.is_asker(weighed.entity) && request.has_room(scratch, lane) {
                    shortlist.truncate(most - 1);
                    shortlist.insert(rank, weighed);
                    least = least_of(shortlist, floor);
                }
            }
        }
        if floor == f32::MIN || least_of(shortlist, f32::MIN) >= floor {
            return;
        }
    }
}

/// It is `f32::MIN` if all were refused.
fn highest(scores: &[f32]) -> f32 {
    let (vectors, rest) = scores.as_chunks::<8>();
    let tops = vectors.iter().fold([f32::MIN; 8], |tops, it| std::array::from_fn(|lane| greater(it[lane], tops[lane])));
    tops.iter().chain(rest).fold(f32::MIN, |top, &score| greater(score, top))
}

/// The squared radius to search first, and that beyond which there is no candidate. Only the nearest can be found ring
/// by ring: any candidate might have the best `score`.
fn first_ring(request: &FindRequest<'_>) -> (f32, f32) {
    let (within, [x, _, z]) = (request.find.within * request.find.within, request.center);
    if request.find.score.is_some() {
        return (within, within);
    }
    let grids = request.context.sites.grids(request.sought);
    let Area { min, max } = grids.clone().fold(Area::EMPTY, |bounds, grid| bounds.union(grid.bounds()));
    let [across, along] = [greater(x - min[0], max[0] - x), greater(z - min[1], max[1] - z)];
    // The margin keeps rounding from losing a candidate in the farthest corner.
    let farthest = within.min((across * across + along * along) * 1.001);
    let [across, along] = [greater(min[0] - x, x - max[0]).max(0.0), greater(min[1] - z, z - max[1]).max(0.0)];
    let room = grids.map(SiteGrid::room).filter(|&room| room > 0.0).fold(f32::INFINITY, f32::min);
    let radius = (across * across + along * along).sqrt() + (room * FIRST_RING_HOLDS / std::f32::consts::PI).sqrt();
    (farthest.min(radius * radius), farthest)
}
