//! Rationing rays: each NPC casts at most `maxRays` on a tick, so its candidates take turns, by rank.

use npcc_core::model::Point;
use npcc_nav::Level;

use super::SenseContext;

/// What answers a batch's rays.
pub(super) enum Rays<'a> {
    /// With no level, every ray is clear.
    Open,
    Level(&'a Level),
    /// The answers not yet used.
    Host(&'a [bool]),
}

/// Which of an NPC's candidates get a ray on this tick.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// The rank that gets the first ray. The rest go to the next ranks, wrapping round.
    first: usize,
    rays: usize,
    candidates: usize,
}

impl<'a> Rays<'a> {
    pub fn of(context: &SenseContext<'a>) -> Self {
        context.host_rays.map(Self::Host).or(context.level.map(Self::Level)).unwrap_or(Self::Open)
    }

    /// The answer to an NPC's `ray`-th ray.
    #[inline(always)]
    pub fn is_clear(&self, ray: usize, from: Point, to: Point) -> bool {
        match self {
            Self::Open => true,
            Self::Level(level) => level.line_of_sight(from, to),
            Self::Host(answers) => answers.get(ray) == Some(&true),
        }
    }

    /// Moves past the answers for one NPC's turn.
    #[inline(always)]
    pub fn pass(&mut self, turn: Turn) {
        if let Self::Host(answers) = self {
            *answers = answers.get(turn.rays..).unwrap_or_default();
        }
    }
}

impl Turn {
    /// It starts again from the nearest if no candidate has the rank `first`.
    #[inline(always)]
    pub fn new(first: usize, max_rays: usize, candidates: usize) -> Self {
        Self { first: if first < candidates { first } else { 0 }, rays: max_rays.min(candidates), candidates }
    }

    /// The ranks that get a ray, in the order of the rays.
    pub fn ranks(self) -> impl Iterator<Item = usize> {
        (self.first..self.first + self.rays).map(move |rank| rank % self.candidates)
    }

    /// A bit for each rank that gets a ray.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        let bits = ((1 << self.rays) - 1) << self.first;
        (bits | bits >> self.candidates) & ((1 << self.candidates) - 1)
    }

    /// Which of this tick's rays a rank gets, if any.
    #[inline(always)]
    pub fn ray(self, rank: usize) -> Option<usize> {
        let ray = if rank >= self.first { rank - self.first } else { rank + self.candidates - self.first };
        (ray < self.rays).then_some(ray)
    }

    /// The rank that gets the next tick's first ray.
    #[inline(always)]
    pub fn next(self) -> usize {
        match self.first + self.rays {
            _ if self.rays == self.candidates => 0,
            end if end >= self.candidates => end - self.candidates,
            end => end,
        }
    }
}
