//! Everyone who can be seen on this tick, where they stood before it.

use npcc_core::model::{self, Point};
use npcc_core::program::body;
use npcc_nav::Level;

use super::SensedType;
use crate::storage::columns::Lanes;
use crate::storage::entities::{Player, entity_in, sparse_get};
use crate::storage::factions::PLAYER_ALLEGIANCE;
use crate::storage::population::flags;
use crate::storage::spatial::{Grid, ID, X, Z};
use crate::values::Entity;

/// The further words of a target in a grid.
pub(super) const Y: usize = 3;
pub(super) const REFERENCE: usize = 4;
pub(super) const VISIBILITY: usize = 5;
pub(super) const LIGHT: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub entity: Entity,
    pub pos: Point,
    pub visibility: f32,
    /// Measured only if some type has a `minLight`.
    pub light: f32,
}

/// Targets that every watcher treats alike: the players, or one faction of one type. Keeping them
/// apart means that a soldier never searches through its own army for the enemy.
#[derive(Default)]
pub(super) struct Layer {
    /// None for players.
    pub ty: Option<usize>,
    pub allegiance: u32,
    pub grid: Grid<7>,
    /// The greatest of any in it.
    pub visibility: f32,
    /// Whether every visibility in it is 1, so that none need be read.
    pub all_plain: bool,
    /// How many targets earlier layers hold.
    pub first_index: usize,
}

#[derive(Default)]
pub(super) struct Targets {
    /// By rising id.
    pub players: Vec<Target>,
    /// The players, and then NPCs if any type looks at them.
    pub layers: Vec<Layer>,
}

impl Targets {
    pub fn rebuild<'a>(
        &mut self,
        types: impl Iterator<Item = SensedType<'a>> + Clone,
        players: &[Player],
        visibility: &[(Entity, f32)],
        level: Option<&Level>,
    ) {
        let watchers = || {
            let inhabited = types.clone().enumerate().filter(|(_, entry)| entry.population.live > 0);
            inhabited.filter_map(|(ty, entry)| Some((ty, entry.senses.sight.as_ref()?)))
        };
        let level = level.filter(|_| watchers().any(|(_, sight)| sight.vision.minds_light()));
        let target = |entity, pos, visibility| {
            let light = level.map_or(1.0, |level| level.light_at(pos));
            (visibility > 0.0).then_some(Target { entity, pos, visibility, light })
        };

        self.players.clear();
        self.players.extend(players.iter().filter_map(|player| target(player.entity, player.pos, player.visibility)));
        let mut used = self.open_layers(0, None, &[PLAYER_ALLEGIANCE]);
        self.players.iter().for_each(|&player| self.layers[0].push(player));

        let any_watched = watchers().any(|(_, sight)| sight.targets != model::Targets::Players);
        for (ty, SensedType { factions, population, is_thing, .. }) in types.clone().enumerate().filter(|_| any_watched)
        {
            if is_thing || !watchers().any(|(watcher, sight)| sight.watches(watcher, Some(ty))) {
                continue;
            }
            let first = used;
            used = self.open_layers(
                first,
                Some(ty),
                if factions.allegiances.is_empty() { &[0] } else { &factions.allegiances },
            );
            for (index, batch) in population.batches.iter().enumerate() {
                let columns = &*batch.state;
                for lane in
                    (0..population.lanes(index)).filter(|&lane| columns.word(body::FLAGS, lane) & flags::LIVE != 0)
                {
                    let entity = entity_in(columns, lane);
                    let visibility = sparse_get(visibility, entity).copied().unwrap_or(1.0);
                    if let Some(target) = target(entity, columns.point(body::POS, lane), visibility) {
                        self.layers[(first + factions.faction(columns, lane)).min(used - 1)].push(target);
                    }
                }
            }
        }
        self.layers.truncate(used);
        let mut total = 0;
        for layer in &mut self.layers {
            layer.grid.sort();
            layer.first_index = total;
            total += layer.grid.len();
        }
    }

    /// Empties a layer for each allegiance, from `first` on, and returns where they end.
    fn open_layers(&mut self, first: usize, ty: Option<usize>, allegiances: &[u32]) -> usize {
        let end = first + allegiances.len();
        self.layers.resize_with(self.layers.len().max(end), Layer::default);
        for (layer, &allegiance) in self.layers[first..].iter_mut().zip(allegiances) {
            (layer.ty, layer.allegiance, layer.visibility, layer.all_plain) = (ty, allegiance, 0.0, true);
            layer.grid.clear();
        }
        end
    }

    /// A target by its index among all layers.
    #[inline(always)]
    pub fn get(&self, index: u32) -> Target {
        let layer = &self.layers[self.layers.partition_point(|layer| layer.first_index <= index as usize) - 1];
        layer.get(index as usize - layer.first_index)
    }
}

impl Layer {
    #[inline(always)]
    fn push(&mut self, Target { entity, pos, visibility, light }: Target) {
        let [x, y, z] = pos.map(f32::to_bits);
        self.grid.push([x, z, entity.id, y, entity.reference as u32, visibility.to_bits(), light.to_bits()], ());
        self.visibility = crate::storage::spatial::greater(self.visibility, visibility);
        self.all_plain &= visibility == 1.0;
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Target {
        let grid = &self.grid;
        Target {
            entity: Entity { id: grid.word(ID, index), reference: grid.word(REFERENCE, index) as i32 },
            pos: [grid.number(X, index), grid.number(Y, index), grid.number(Z, index)],
            visibility: grid.number(VISIBILITY, index),
            light: grid.number(LIGHT, index),
        }
    }
}
