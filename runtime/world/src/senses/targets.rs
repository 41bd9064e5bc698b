//! Everyone who can be seen on this tick, where they stood before it.

use npcc_core::lane::Cells;
use npcc_core::model::{self, Point};
use npcc_core::program::body;
use npcc_nav::Level;

use super::cone::CHEST;
use super::sight::{MAX_CANDIDATES, Sight};
use super::{SensedType, Stimuli};
use crate::storage::columns::Lanes;
use crate::storage::entities::{entity_in, sparse_get};
use crate::storage::factions::PLAYER_ALLEGIANCE;
use crate::storage::population::flags;
use crate::storage::simd::*;
use crate::storage::spatial::{Coverage, Grid, ID, X, Z, greater};
use crate::values::Entity;

/// The further words of a target in a grid.
pub(super) const Y: usize = 3;
pub(super) const REFERENCE: usize = 4;
pub(super) const VISIBILITY: usize = 5;
pub(super) const LIGHT: usize = 6;
pub(super) const TYPE: usize = 7;

/// A type with less than one in this many of all NPCs shares its layers with other small types.
const SMALL: usize = 5;
/// With this many NPCs for each that watches them, only those near a watcher are indexed.
const FEW_WATCHERS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub entity: Entity,
    pub pos: Point,
    pub visibility: f32,
    /// Measured only if some type has a `minLight`.
    pub light: f32,
}

/// Whose targets a layer holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Members {
    #[default]
    Players,
    OneType(usize),
    SmallTypes,
}

/// Targets of one allegiance. Keeping factions and large types apart means that a soldier never searches through its
/// own army for the enemy.
#[derive(Default)]
pub(super) struct Layer {
    pub members: Members,
    pub allegiance: u32,
    pub grid: Grid<8>,
    /// The greatest visibility of any target in it.
    pub visibility: f32,
    /// Whether every visibility in it is 1, so that none need be read.
    pub has_unit_visibility: bool,
    /// The least y in it, and the greatest.
    pub heights: [f32; 2],
}

#[derive(Default)]
pub(super) struct Targets {
    /// By rising id.
    pub players: Vec<Target>,
    /// The players, and then NPCs if any type looks at them.
    pub layers: Vec<Layer>,
    /// While rebuilding, how many layers are this tick's. The rest are kept only for their memory.
    used: usize,
    /// The layer for each faction of the type that is being added.
    faction_layers: Vec<usize>,
    /// The ground that watchers can see, when they are few.
    in_range: Coverage,
}

impl Targets {
    pub fn rebuild<'a>(&mut self, types: impl Iterator<Item = SensedType<'a>> + Clone, stimuli: &Stimuli<'_>) {
        let inhabited = types.enumerate().filter(|(_, entry)| entry.population.live > 0 && !entry.is_thing);
        let watchers = inhabited.clone().filter_map(|(ty, entry)| Some((ty, entry, entry.senses.sight.as_ref()?)));
        let level = stimuli.level.filter(|_| watchers.clone().any(|(.., sight)| sight.vision.minds_light()));

        self.players.clear();
        let visible = stimuli.players.iter().filter(|player| player.visibility > 0.0);
        self.players.extend(visible.map(|player| Target::new(player.entity, player.pos, player.visibility, level)));
        self.used = 0;
        self.layer_of(Members::Players, PLAYER_ALLEGIANCE);
        for &Target { entity, pos, visibility, light } in &self.players {
            let [x, y, z, visibility, light] = [pos[0], pos[1], pos[2], visibility, light].map(f32::to_bits);
            self.layers[0].grid.push([x, z, entity.id, y, entity.reference as u32, visibility, light, 0]);
        }

        let watchers = watchers.filter(|(.., sight)| sight.targets != model::Targets::Players);
        let watched = inhabited.filter(|&(ty, _)| watchers.clone().any(|(own, _, sight)| sight.watches(own, ty)));
        let npcs: usize = watched.clone().map(|(_, entry)| entry.population.live).sum();
        let is_partial = npcs > 0 && !stimuli.is_explained && self.mark_ranges(watchers.clone(), npcs, stimuli);
        for (ty, entry) in watched {
            let members = if entry.population.live * SMALL < npcs { Members::SmallTypes } else { Members::OneType(ty) };
            self.faction_layers.clear();
            let allegiances = &entry.factions.allegiances[..];
            for &allegiance in if allegiances.is_empty() { &[0] } else { allegiances } {
                let layer = self.layer_of(members, allegiance);
                self.faction_layers.push(layer);
            }
            dispatch!(stimuli.simd, simd => for (index, batch) in entry.population.batches.iter().enumerate() {
                for v in vectors(simd, entry.population.lanes(index)) {
                    self.add_lanes(v, &batch.state, (ty, entry), is_partial, stimuli, level);
                }
            });
        }

        self.layers.truncate(self.used);
        dispatch!(stimuli.simd, simd => for layer in &mut self.layers {
            let [least, most] = layer.grid.span(simd, VISIBILITY);
            (layer.visibility, layer.has_unit_visibility) = (most, [least, most] == [1.0; 2]);
            layer.heights = layer.grid.span(simd, Y);
            // One of the nearest may be the watcher itself.
            layer.grid.sort_for_nearest(simd, MAX_CANDIDATES + 1, &[REFERENCE]);
        });
    }

    /// Draws where the watchers could see anyone, and says whether they are few enough for that to pay.
    fn mark_ranges<'a>(
        &mut self,
        watchers: impl Iterator<Item = (usize, SensedType<'a>, &'a Sight)> + Clone,
        npcs: usize,
        stimuli: &Stimuli<'_>,
    ) -> bool {
        if watchers.clone().map(|(_, entry, _)| entry.population.live).sum::<usize>() * FEW_WATCHERS > npcs {
            return false;
        }
        let visibility = stimuli.visibility.iter().map(|&(_, visibility)| visibility).fold(1.0, greater);
        self.in_range.draw(watchers.flat_map(|(_, SensedType { population, .. }, sight)| {
            let rows = (0..population.rows).map(|row| population.row(row));
            rows.filter(|(state, lane)| state.word(body::FLAGS, *lane) & flags::LIVE != 0).map(move |(state, lane)| {
                ([0, 2].map(|axis| state.number(body::POS + axis, lane)), sight.vision.farthest * visibility)
            })
        }));
        true
    }

    #[inline(always)]
    fn add_lanes<S: Simd>(
        &mut self,
        v: Vector<S>,
        state: &[Cells],
        (ty, entry): (usize, SensedType<'_>),
        is_partial: bool,
        stimuli: &Stimuli<'_>,
        level: Option<&Level>,
    ) {
        let ([x, y, z], mut wanted) = (v.points(state, body::POS), v.any_of(state, body::FLAGS, flags::LIVE));
        if is_partial {
            wanted &= self.in_range.covers(v.simd, x, z);
        }
        let (mut visibility, mut light) = (v.splat(1.0), v.splat(1.0));
        if !stimuli.visibility.is_empty() || level.is_some() {
            for lane in v.lanes(wanted) {
                let at = lane - v.first_lane;
                visibility[at] = sparse_get(stimuli.visibility, entity_in(state, lane)).copied().unwrap_or(1.0);
                light[at] = level.map_or(1.0, |level| level.light_at(state.point(body::POS, lane)));
            }
            wanted &= visibility.simd_gt(0.0);
        }
        let factions = entry.factions.column.map_or(v.splat_word(0), |column| v.words(state, column));
        while let Some(at) = set_lanes::<S>(wanted).next() {
            let faction = factions[at];
            let (alike, layer) =
                (factions.simd_eq(faction), self.faction_layers[(faction as usize).min(self.faction_layers.len() - 1)]);
            let (ids, references) = (v.words(state, body::ID), v.words(state, body::REFERENCE));
            let (visibility, ty) = (visibility.bitcast(), v.splat_word(ty as u32));
            let words = [x.bitcast(), z.bitcast(), ids, y.bitcast(), references, visibility, light.bitcast(), ty];
            self.layers[layer].grid.push_lanes::<S>(wanted & alike, words);
            wanted &= !alike;
        }
    }

    /// The index of this tick's layer for these targets, which starts empty.
    fn layer_of(&mut self, members: Members, allegiance: u32) -> usize {
        let is_it = |layer: &Layer| (layer.members, layer.allegiance) == (members, allegiance);
        self.layers[..self.used].iter().position(is_it).unwrap_or_else(|| {
            self.used += 1;
            self.layers.resize_with(self.layers.len().max(self.used), Layer::default);
            let layer = &mut self.layers[self.used - 1];
            (layer.members, layer.allegiance) = (members, allegiance);
            layer.grid.clear();
            self.used - 1
        })
    }

    /// The visibility of a target. `others` are the NPCs for which it is not 1.
    #[inline(always)]
    pub fn visibility(&self, entity: Entity, others: &[(Entity, f32)]) -> f32 {
        if !entity.is_player() {
            return sparse_get(others, entity).copied().unwrap_or(1.0);
        }
        let index = self.players.binary_search_by_key(&entity.id, |player| player.entity.id);
        index.map_or(1.0, |index| self.players[index].visibility)
    }

    pub fn npc_references(&self) -> impl Iterator<Item = u32> {
        let grids = self.layers.iter().skip(1).map(|layer| &layer.grid);
        grids.flat_map(|grid| grid.pushed(REFERENCE)).copied()
    }
}

impl Target {
    #[inline(always)]
    pub fn new(entity: Entity, pos: Point, visibility: f32, level: Option<&Level>) -> Self {
        Self { entity, pos, visibility, light: level.map_or(1.0, |level| level.light_at(pos)) }
    }
}

impl Layer {
    #[inline(always)]
    pub fn is_flat(&self) -> bool {
        self.heights[0] == self.heights[1]
    }

    /// The least that any chest in it is above or below an eye, squared.
    #[inline(always)]
    pub fn rises_squared<S: Simd>(&self, eye: S::f32s) -> S::f32s {
        let rise = (-eye + (self.heights[0] + CHEST)).max(eye - (self.heights[1] + CHEST)).max(0.0);
        rise * rise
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
