//! Maps from the Tiled editor. Its XML and JSON forms are read into the same few types, and walls come from those.

mod data;
mod json;
mod shapes;
mod xml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{quoted, read_text};
use crate::error::LevelError;
use crate::limits;
use crate::spec::{Mask, check_grid_size};

/// The bits of a tile id that are not flips and turns.
const ID_BITS: u32 = 0x0fff_ffff;

/// What blocks in a Tiled map.
///
/// With neither list: layers with "collision" or "collider" in their name, and tiles whose `collides` or `solid`
/// property is true; failing those, every tile of the map's only tile layer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blocking {
    /// Layers, or groups of layers, whose every tile and object blocks.
    pub layers: Option<Vec<String>>,
    /// Tiles that block on any layer, by their ids in the map's data.
    pub tiles: Option<Vec<u32>>,
}

struct Map {
    orientation: String,
    size: [u32; 2],
    /// In pixels.
    tile_size: [f64; 2],
    is_infinite: bool,
    /// Each with the id of its first tile.
    tilesets: Vec<(u32, Tileset)>,
    layers: Vec<Layer>,
}

enum Tileset {
    /// The tiles that are marked as solid, counted from 0.
    Marked(Vec<u32>),
    File(String),
}

#[derive(Clone, Default)]
struct Nesting {
    /// The names of the groups that a layer is in, then its own.
    names: Vec<String>,
    /// In pixels.
    offset: [f64; 2],
}

struct Layer {
    nesting: Nesting,
    content: Content,
}

enum Content {
    Tiles(Vec<Chunk>),
    Objects(Vec<Object>),
}

struct Chunk {
    first: [i32; 2],
    size: [u32; 2],
    ids: Vec<u32>,
}

/// In pixels and degrees. What it leaves out comes from its template.
#[derive(Clone, Default)]
struct Object {
    position: [f64; 2],
    size: [Option<f64>; 2],
    rotation: Option<f64>,
    tile: Option<u32>,
    outline: Option<Outline>,
    template: Option<String>,
}

#[derive(Clone)]
enum Outline {
    Ellipse,
    Polygon(Vec<[f64; 2]>),
    Line(Vec<[f64; 2]>),
    /// A point or a text.
    Nothing,
}

/// Which layers block whole, and which tiles block anywhere.
struct Walls {
    layers: Vec<bool>,
    tiles: BTreeSet<u32>,
}

pub(super) fn read(path: &Path, blocking: &Blocking) -> Result<Mask, LevelError> {
    let map = read_either(path, xml::map, json::map)?;
    if !matches!(&*map.orientation, "orthogonal" | "isometric") {
        let message = format!(
            "the map is {}, and only orthogonal and isometric maps have square tiles",
            quoted(&map.orientation)
        );
        return Err(LevelError::new(message));
    }
    let walls = map.walls(path, blocking)?;
    let mut mask = map.empty_mask()?;
    let mut templates = BTreeMap::new();
    let mut work = 0;
    for (layer, &is_wall) in map.layers.iter().zip(&walls.layers) {
        let is_wall_tile = |id: u32| id & ID_BITS != 0 && (is_wall || walls.tiles.contains(&(id & ID_BITS)));
        match &layer.content {
            Content::Tiles(chunks) => {
                for chunk in chunks {
                    let [x, y] = map.first_tile(layer, chunk).map(|first| first as i32);
                    let width = chunk.size[0] as i32;
                    for (index, _) in (0..).zip(&chunk.ids).filter(|(_, id)| is_wall_tile(**id)) {
                        shapes::block(&mut mask, [x.saturating_add(index % width), y.saturating_add(index / width)]);
                    }
                }
            }
            Content::Objects(objects) => {
                for object in objects.iter().filter(|object| is_wall || object.tile.is_some_and(is_wall_tile)) {
                    let object = object.completed(path, &mut templates)?;
                    work += shapes::draw(&mut mask, &object, layer.nesting.offset, &map);
                    if work > limits::COVERED_CELLS {
                        let limit = limits::COVERED_CELLS;
                        return Err(LevelError::new(format!("objects cover more than the limit of {limit} cells")));
                    }
                }
            }
        }
    }
    Ok(mask)
}

type Parser<T> = fn(&str) -> Result<T, LevelError>;

/// Tiled writes either form under several extensions, so the text decides.
fn read_either<T>(path: &Path, xml: Parser<T>, json: Parser<T>) -> Result<T, LevelError> {
    let text = read_text(path)?;
    let parse = if text.trim_start().starts_with('<') { xml } else { json };
    parse(&text).map_err(|error| error.in_file(path))
}

fn beside(map: &Path, name: &str) -> PathBuf {
    map.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}

fn marks_solid(property: &str, value: &str) -> bool {
    ["collides", "solid"].iter().any(|name| property.eq_ignore_ascii_case(name)) && value.eq_ignore_ascii_case("true")
}

impl Map {
    fn walls(&self, path: &Path, blocking: &Blocking) -> Result<Walls, LevelError> {
        let layers_where = |test: &dyn Fn(&String) -> bool| -> Vec<bool> {
            self.layers.iter().map(|layer| layer.nesting.names.iter().any(test)).collect()
        };
        if *blocking != Blocking::default() {
            let names = blocking.layers.as_deref().unwrap_or_default();
            if let Some(unknown) = names.iter().find(|&name| !layers_where(&|known| known == name).contains(&true)) {
                let message = format!("the map has no layer {} (layers: {})", quoted(unknown), self.layer_names());
                return Err(LevelError::new(message).of("blockedLayers"));
            }
            let tiles = blocking.tiles.iter().flatten().map(|id| id & ID_BITS).collect();
            return Ok(Walls { layers: layers_where(&|name| names.contains(name)), tiles });
        }

        let layers = layers_where(&|name| ["collision", "collider"].iter().any(|w| name.to_lowercase().contains(w)));
        let mut tiles = BTreeSet::new();
        for (first, tileset) in &self.tilesets {
            let marked = match tileset {
                Tileset::Marked(marked) => marked,
                Tileset::File(name) => &read_either(&beside(path, name), xml::tileset, json::tileset)?,
            };
            tiles.extend(marked.iter().map(|id| first.saturating_add(*id)));
        }
        if layers.contains(&true) || !tiles.is_empty() {
            return Ok(Walls { layers, tiles });
        }
        let layers: Vec<bool> = self.layers.iter().map(|layer| matches!(layer.content, Content::Tiles(_))).collect();
        if layers.iter().filter(|&&has_tiles| has_tiles).count() == 1 {
            return Ok(Walls { layers, tiles });
        }
        let names = self.layer_names();
        Err(LevelError::new(format!("nothing says what blocks; name the walls in blockedLayers (layers: {names})")))
    }

    fn layer_names(&self) -> String {
        let mut seen = BTreeSet::new();
        let names = self.layers.iter().flat_map(|layer| &layer.nesting.names).filter(|&name| seen.insert(name));
        let names: Vec<_> = names.take(100).map(|name| quoted(name)).collect();
        if names.is_empty() { "none".into() } else { names.join(", ") }
    }

    fn first_tile(&self, layer: &Layer, chunk: &Chunk) -> [f64; 2] {
        // In an isometric map an offset only lifts the picture.
        let shift = |axis: usize| match &*self.orientation {
            "orthogonal" => (layer.nesting.offset[axis] / self.tile_size[axis]).round(),
            _ => 0.0,
        };
        [0, 1].map(|axis| f64::from(chunk.first[axis]) + shift(axis))
    }

    /// An infinite map is as large as what is painted on it.
    fn empty_mask(&self) -> Result<Mask, LevelError> {
        if !self.tile_size.iter().all(|&pixels| pixels > 0.0) {
            return Err(LevelError::new("tilewidth and tileheight must be above 0"));
        }
        let mut painted = None;
        for layer in self.layers.iter().filter(|_| self.is_infinite) {
            let Content::Tiles(chunks) = &layer.content else { continue };
            for chunk in chunks {
                let first = self.first_tile(layer, chunk);
                let (low, high) = painted.get_or_insert((first, first));
                *low = [0, 1].map(|axis| low[axis].min(first[axis]));
                *high = [0, 1].map(|axis| high[axis].max(first[axis] + f64::from(chunk.size[axis])));
            }
        }
        let (low, high) = painted.unwrap_or(([0.0; 2], self.size.map(f64::from)));
        check_grid_size(high[0] - low[0], high[1] - low[1])?;
        let mask = Mask::from_fn((high[0] - low[0]) as usize, (high[1] - low[1]) as usize, |_, _| false)?;
        Ok(mask.starting_at(low[0] as i32, low[1] as i32))
    }
}

impl Nesting {
    fn inside(&self, name: &str, offset: [f64; 2]) -> Self {
        let names = self.names.iter().cloned().chain([name.to_owned()]).collect();
        Self { names, offset: [self.offset[0] + offset[0], self.offset[1] + offset[1]] }
    }
}

impl Object {
    fn completed(&self, map: &Path, templates: &mut BTreeMap<String, Self>) -> Result<Self, LevelError> {
        let Some(name) = &self.template else { return Ok(self.clone()) };
        if !templates.contains_key(name) {
            templates.insert(name.clone(), read_either(&beside(map, name), xml::template, json::template)?);
        }
        let template = &templates[name];
        Ok(Self {
            position: self.position,
            size: [0, 1].map(|axis| self.size[axis].or(template.size[axis])),
            rotation: self.rotation.or(template.rotation),
            tile: self.tile.or(template.tile),
            outline: self.outline.as_ref().or(template.outline.as_ref()).cloned(),
            template: None,
        })
    }
}
