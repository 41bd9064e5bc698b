//! Who minds whom: an index of neighbours for each layer, and for each type that is a crowd on its own.

use super::Avoidance;
use super::bodies::{Size, show_obstacle};
use crate::movement::neighbours::{Bulk, NeighbourIndex};
use crate::storage::entities::Player;
use crate::storage::population::Population;
use crate::storage::simd::SimdLevel;
use crate::storage::threads::Crew;

const PLAYER: Bulk = Bulk { radius: 0.35, height: 1.8 };

#[derive(Default)]
pub(crate) struct Layers {
    /// One for each type. The types of a layer all use that of its first.
    indexes: Vec<NeighbourIndex>,
    /// For each type, the first type of its layer.
    firsts: Vec<usize>,
}

impl Layers {
    /// Call before any batch runs, so that all poses are those from before this tick.
    pub fn rebuild<'a>(
        &mut self,
        types: impl ExactSizeIterator<Item = (Option<&'a Avoidance>, &'a Population)> + Clone + Sync,
        players: &[Player],
        simd: SimdLevel,
        crew: Crew,
    ) {
        self.indexes.resize_with(types.len(), NeighbourIndex::default);
        self.firsts.clear();
        self.firsts.extend(0..types.len());
        let present = types.enumerate().filter(|(_, (_, population))| population.live > 0);
        let present = present.filter_map(|(ty, (avoidance, population))| Some((ty, avoidance?, population)));
        for (ty, it, _) in present.clone().filter(|(_, it, _)| it.layer.is_some()) {
            self.firsts[ty] = present.clone().find(|(_, other, _)| other.layer == it.layer).map_or(ty, |first| first.0);
        }
        let firsts = &self.firsts;
        crew.share(&mut self.indexes, 1, |start, indexes| {
            for (first, index) in (start..).zip(indexes) {
                fill(index, present.clone().filter(|&(ty, ..)| firsts[ty] == first), players, simd, crew);
            }
        });
    }

    pub(super) fn of(&self, ty: usize) -> &NeighbourIndex {
        &self.indexes[self.firsts[ty]]
    }
}

/// Does nothing for a layer with no members.
fn fill<'a>(
    index: &mut NeighbourIndex,
    members: impl Iterator<Item = (usize, &'a Avoidance, &'a Population)> + Clone,
    players: &[Player],
    simd: SimdLevel,
    crew: Crew,
) {
    let Some((_, leader, _)) = members.clone().next() else { return };
    index.clear();
    members.for_each(|(ty, it, population)| index.add_type(ty, population, it, simd));
    let size = Size::new(PLAYER.radius, 1.0);
    for player in players.iter().filter(|_| leader.layer.is_some()) {
        let bulk = Bulk { radius: size.radius(), ..PLAYER };
        index.add_obstacle(player.entity.id, player.pos, bulk, show_obstacle(player.vel, size));
    }
    let near = leader.settings.neighbours;
    index.shortlist(near.max as usize, near.radius, simd, crew);
}
