//! Tracking for a vector of NPCs at once, in a type that keeps one target and reports nothing.

use npcc_core::lane::Cells;

use super::Tracking;
use crate::senses::sight::MAX_CANDIDATES;
use crate::storage::batch::Batch;
use crate::storage::simd::*;

/// One target for the NPC in each lane.
pub(in crate::senses) struct Sighted<S: Simd> {
    pub reference: S::u32s,
    /// The squared distance from eye to chest.
    pub squared: S::f32s,
    pub visibility: S::f32s,
    pub pos: [S::f32s; 3],
}

/// A [`Turn`](crate::senses::rays::Turn) for each lane.
pub(in crate::senses) struct Turns<S: Simd> {
    /// The least rank that gets a ray.
    pub first_ray: S::u32s,
    /// The rank that gets the next tick's first ray.
    next: S::u32s,
}

impl Tracking {
    #[inline(always)]
    pub fn turns<S: Simd>(&self, v: Vector<S>, state: &[Cells], candidates: S::u32s) -> Turns<S> {
        let (count, turn, zero) = (candidates.min(MAX_CANDIDATES as u32), v.words(state, self.turn), v.splat_word(0));
        let first = turn.simd_lt(count).select(turn, zero);
        let end = first + count.min(self.max_rays as u32);
        let next = end.simd_ge(count).select(end - count, end);
        Turns {
            first_ray: end.simd_gt(count).select(zero, first),
            next: count.simd_gt(self.max_rays as u32).select(next, zero),
        }
    }

    /// Does what [`Tracking::track`] would in the lanes that have no candidate, and in those that see `target`. Returns
    /// both.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &self,
        v: Vector<S>,
        batch: &mut Batch<'_>,
        alone: S::mask32s,
        seen: S::mask32s,
        turns: &Turns<S>,
        target: &Sighted<S>,
    ) -> S::mask32s {
        let (settled, outputs) = (alone | seen, &self.target);
        v.blend_words(batch.state, self.turn, settled, turns.next);
        v.blend_words(batch.state, self.entities, settled, target.reference);
        outputs.seen.blend_words(v, batch.scratch, seen, v.splat_word(u32::MAX));
        outputs.entity.blend_words(v, batch.scratch, seen, target.reference);
        outputs.distance.blend_numbers(v, batch.scratch, seen, target.squared.sqrt());
        outputs.visibility.blend_numbers(v, batch.scratch, seen, target.visibility);
        outputs.pos.blend_points(v, batch.scratch, seen, target.pos);
        settled
    }
}
