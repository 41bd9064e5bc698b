//! Which layers are walls: the rule that Tiled maps and LDtk projects share.

use super::LevelFile;
use super::text::{listed, quoted};
use crate::error::LevelError;
use crate::limits;
use crate::spec::{Mask, Terrain};

/// What blocks in a Tiled map or an LDtk project.
///
/// With neither list: layers with "collision" or "collide" in their name, tiles whose `collides` or `solid` property is
/// true, and the collision shapes of tiles; failing those, every tile of the only tile layer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blocking {
    /// Layers, or groups of layers, whose every tile and object blocks.
    pub layers: Option<Vec<String>>,
    /// Tiles that block on any layer, by their ids in the map's data. In LDtk, IntGrid values.
    pub tiles: Option<Vec<u32>>,
}

pub(super) struct LayerName<'a> {
    /// The names of the groups that it is in, then its own.
    pub path: &'a [String],
    pub has_tiles: bool,
}

pub(super) struct Walls<'a> {
    layers: Vec<LayerName<'a>>,
    /// By layer, whether all that is on it blocks.
    pub whole: Vec<bool>,
    /// What else blocks, in words.
    others: Vec<String>,
}

pub(super) fn check_layer_count(count: usize) -> Result<(), LevelError> {
    if count > limits::LAYERS {
        return Err(LevelError::new(format!("there are more than the limit of {} layers", limits::LAYERS)));
    }
    Ok(())
}

impl Blocking {
    pub(super) fn is_given(&self) -> bool {
        *self != Self::default()
    }
}

impl<'a> Walls<'a> {
    /// `marked` says in words which tiles the file itself marks as walls.
    pub fn choose(layers: Vec<LayerName<'a>>, blocking: &Blocking, marked: Vec<String>) -> Result<Self, LevelError> {
        let mut walls = Self { layers, whole: Vec::new(), others: marked };
        if blocking.is_given() {
            let names = blocking.layers.as_deref().unwrap_or_default();
            if let Some(unknown) = names.iter().find(|&name| !walls.names().any(|known| known == name)) {
                let message = format!("the map has no layer {} (layers: {})", quoted(unknown), listed(walls.names()));
                return Err(LevelError::new(message).of("blockedLayers"));
            }
            let ids: Vec<_> = blocking.tiles.iter().flatten().map(u32::to_string).collect();
            walls.others = Vec::from_iter((!ids.is_empty()).then(|| format!("tiles {}", ids.join(", "))));
            walls.whole = walls.named(|name| names.contains(name));
            return Ok(walls);
        }
        walls.whole =
            walls.named(|name| ["collision", "collide"].iter().any(|word| name.to_lowercase().contains(word)));
        if walls.whole.contains(&true) || !walls.others.is_empty() {
            return Ok(walls);
        }
        walls.whole = walls.layers.iter().map(|layer| layer.has_tiles).collect();
        if walls.whole.iter().filter(|&&has_tiles| has_tiles).count() == 1 {
            return Ok(walls);
        }
        let names = listed(walls.names());
        Err(LevelError::new(format!("nothing says what blocks; name the walls in blockedLayers (layers: {names})")))
    }

    /// Records in a file what was taken as walls, and refuses it if that is everything.
    pub fn report(&self, mut file: LevelFile) -> Result<LevelFile, LevelError> {
        let own_names = |wanted: bool| {
            let layers = self.layers.iter().zip(&self.whole).filter(move |(_, is_wall)| **is_wall == wanted);
            layers.filter_map(|(layer, _)| layer.path.last())
        };
        file.wall_layers = own_names(true).cloned().collect();
        let noun = if file.wall_layers.len() == 1 { "layer" } else { "layers" };
        let layers = (!file.wall_layers.is_empty()).then(|| format!("{noun} {}", listed(&file.wall_layers)));
        let walls = Vec::from_iter(layers.into_iter().chain(self.others.iter().cloned())).join("; ");
        let has_floor = |mask: &Mask| mask.finer.as_deref().unwrap_or(mask).blocked.contains(&false);
        if matches!(&file.spec.terrain, Some(Terrain::Mask(mask)) if !has_floor(mask)) {
            return Err(LevelError::new(format!(
                "the level has no floor: every tile is a wall ({walls}); say what blocks with blockedLayers or blockedTiles (layers: {})",
                listed(self.names())
            )));
        }
        file.summary.push(format!("walls: {}", if walls.is_empty() { "none" } else { &walls }));
        file.summary.extend(own_names(false).next().map(|_| format!("other layers: {}", listed(own_names(false)))));
        Ok(file)
    }

    fn names(&self) -> impl Iterator<Item = &'a String> {
        self.layers.iter().flat_map(|layer| layer.path)
    }

    fn named(&self, test: impl Fn(&String) -> bool) -> Vec<bool> {
        self.layers.iter().map(|layer| layer.path.iter().any(&test)).collect()
    }
}
