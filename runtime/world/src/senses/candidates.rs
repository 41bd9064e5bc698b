//! One NPC's candidates: the nearest targets that pass its filters, range, cone and light.

use npcc_core::model::Point;

use super::SenseContext;
use super::targets::Target;
use crate::storage::simd::Simd;
use crate::storage::spatial::Nearest;
use crate::values::Entity;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub entity: Entity,
    pub pos: Point,
    pub visibility: f32,
}

/// Ranks count from 0 for the nearest.
pub(super) trait Candidates {
    fn count(&self) -> usize;
    fn get(&mut self, rank: usize) -> Candidate;
    fn rank_of(&mut self, reference: u32) -> Option<usize>;
}

/// For an NPC that is known to have one candidate, or none.
impl Candidates for Option<&Target> {
    fn count(&self) -> usize {
        self.iter().len()
    }

    fn get(&mut self, _: usize) -> Candidate {
        let &Target { entity, pos, visibility, .. } = self.expect("a rank is below the count");
        Candidate { entity, pos, visibility }
    }

    fn rank_of(&mut self, reference: u32) -> Option<usize> {
        self.iter().position(|target| target.entity.reference as u32 == reference)
    }
}

/// What a search of the grids found, tagged with their references. They are put in order only if need be.
pub(super) struct Found<'a, S> {
    simd: S,
    context: &'a SenseContext<'a>,
    nearest: &'a mut Nearest,
    /// The last answer of `rank_of`. Its caller usually gets that candidate next, which then needs no sort.
    known: Option<(usize, Entity)>,
}

impl<'a, S> Found<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, context: &'a SenseContext<'a>, nearest: &'a mut Nearest) -> Self {
        Self { simd, context, nearest, known: None }
    }
}

impl<S: Simd> Candidates for Found<'_, S> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.nearest.count()
    }

    #[inline(always)]
    fn get(&mut self, rank: usize) -> Candidate {
        let entity = match self.known {
            Some((known, entity)) if known == rank => entity,
            _ => {
                let (id, reference) = self.nearest.get(self.simd, rank);
                Entity { id, reference: reference as i32 }
            }
        };
        let SenseContext { index, poses, visibility, .. } = self.context;
        let visibility = index.targets.visibility(entity, visibility);
        Candidate { entity, pos: poses.pose(entity.reference as u32).pos, visibility }
    }

    #[inline(always)]
    fn rank_of(&mut self, reference: u32) -> Option<usize> {
        let (rank, id) = self.nearest.find(self.simd, reference)?;
        self.known = Some((rank, Entity { id, reference: reference as i32 }));
        Some(rank)
    }
}
