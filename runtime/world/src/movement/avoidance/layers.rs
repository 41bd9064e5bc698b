//! Who minds whom: an index of neighbours for each layer, and for each type that is a crowd on its own.

use super::Avoidance;
use super::bodies::{Size, show_obstacle};
use crate::movement::neighbours::{Bulk, NeighbourIndex};
use crate::storage::entities::Player;
use crate::storage::population::Population;
use crate::storage::simd::SimdLevel;
use crate::storage::threads::Threads;

const PLAYER: Bulk = Bulk { radius: 0.35, height: 1.8 };

#[derive(Default)]
pub(crate) struct Layers {
    /// By type. Only the first type of a layer uses its own.
    indexes: Vec<NeighbourIndex>,
    /// By type, the first type of its layer.
    firsts: Vec<usize>,
}

impl Layers {
    /// Call before any batch runs, so that all poses are those from before this tick.
    pub fn rebuild<'a>(
        &mut self,
        types: impl ExactSizeIterator<Item = (Option<&'a Avoidance>, &'a Population)> + Clone,
        players: &[Player],
        simd: SimdLevel,
        threads: &mut Threads,
    ) {
        self.indexes.resize_with(types.len(), NeighbourIndex::default);
        self.firsts.clear();
        self.firsts.extend(0..types.len());
        let present = types.enumerate().filter(|(_, (_, population))| population.live > 0);
        let present = present.filter_map(|(ty, (avoidance, population))| Some((ty, avoidance?, population)));
        for (first, leader, _) in present.clone() {
            if self.firsts[first] != first {
                continue;
            }
            let index = &mut self.indexes[first];
            index.clear();
            let members =
                present.clone().filter(|(ty, it, _)| *ty == first || it.layer.is_some() && it.layer == leader.layer);
            for (ty, it, population) in members {
                self.firsts[ty] = first;
                index.add_type(ty, population, it, simd);
            }
            let size = Size::new(PLAYER.radius, 1.0);
            for player in players.iter().filter(|_| leader.layer.is_some()) {
                let bulk = Bulk { radius: size.radius(), ..PLAYER };
                index.add_obstacle(player.entity.id, player.pos, bulk, show_obstacle(player.vel, size));
            }
            let near = leader.settings.neighbours;
            index.shortlist(near.max as usize, near.radius, simd, threads);
        }
    }

    pub(super) fn of(&self, ty: usize) -> &NeighbourIndex {
        &self.indexes[self.firsts[ty]]
    }
}
