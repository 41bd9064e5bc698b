//! Maps from the Tiled editor. Its XML and JSON forms are read into one model, and walls and areas come from that.

mod assets;
mod data;
mod json;
mod model;
mod shapes;
mod xml;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::assets::{Assets, Placed};
use self::model::{Chunk, Content, ID_BITS, Layer, Map, Object};
use super::LevelFile;
use super::canvas::{Canvas, Mark, Paint};
use super::text::{quoted, read_text};
use super::walls::{Blocking, LayerName, Walls};
use crate::error::LevelError;
use crate::limits;
use crate::spec::{Mask, check_grid_size};

/// In a map of up to this many tiles, shapes are followed more finely than by whole tiles.
const MAX_FINE_TILES: usize = 512 * 512;
/// How far from its own place, in tiles, the collision shapes of a tile on a tile layer may reach.
const STAMP_REACH: i32 = 256;

pub(super) fn read(path: &Path, blocking: &Blocking) -> Result<LevelFile, LevelError> {
    let mut map = read_either(path, xml::map, json::map)?;
    if !matches!(&*map.orientation, "orthogonal" | "isometric") {
        let orientation = quoted(&map.orientation);
        return Err(LevelError::new(format!(
            "the map is {orientation}, and only orthogonal and isometric maps are read"
        )));
    }
    if !map.tile_size.iter().all(|&pixels| pixels > 0.0) {
        return Err(LevelError::new("tilewidth and tileheight must be above 0"));
    }
    let assets = Assets::load(path, &mut map);
    let layers =
        map.layers.iter().map(|layer| LayerName { path: &layer.nesting.names, has_tiles: !layer.is_objects() });
    let marked = if blocking.is_given() { Vec::new() } else { marked(&map, &assets)? };
    let walls = Walls::choose(layers.collect(), blocking, marked)?;

    let listed = blocking.is_given().then(|| blocking.tiles.iter().flatten().map(|id| id & ID_BITS).collect());
    let painter = Painter { map: &map, assets: &assets, listed };
    let (first, size) = map.extent()?;
    let painted = |parts| painter.paint(Canvas::new(first, size, parts)?, &walls.whole);

    let whole = painted(1)?;
    let is_small = size[0] * size[1] <= MAX_FINE_TILES;
    let finer = (whole.has_shapes && is_small).then(|| painted(Mask::PARTS).ok()).flatten();
    let mut warnings = assets.warnings();
    if whole.has_shapes && finer.is_none() {
        let side = limits::SIDE / Mask::PARTS as usize;
        warnings.push(LevelError::new(format!(
            "objects and collision shapes fill whole tiles, since the map is too large to follow them more closely \
             (the limit is {MAX_FINE_TILES} tiles, with at most {side} on a side)"
        )));
    }
    walls.report(whole.finish(finer).with_warnings(warnings))
}

type Parser<T> = fn(&str) -> Result<T, LevelError>;

/// Tiled writes either form under several extensions, so the text decides.
fn read_either<T>(path: &Path, xml: Parser<T>, json: Parser<T>) -> Result<T, LevelError> {
    let text = read_text(path)?;
    let parse = if text.trim_start().starts_with('<') { xml } else { json };
    parse(&text).map_err(|error| error.in_file(path))
}

/// What the tilesets say blocks, in words.
fn marked(map: &Map, assets: &Assets) -> Result<Vec<String>, LevelError> {
    assets.require_tilesets()?;
    let is_shaped = |placed: Option<Placed>| placed.is_some_and(|placed| !placed.tile.shapes.is_empty());
    let uses_shapes = |layer: &Layer| match &layer.content {
        Content::Tiles(chunks) => chunks.iter().flat_map(|chunk| &chunk.ids).any(|&id| is_shaped(assets.tile(id))),
        Content::Objects(objects) => objects.iter().any(|object| is_shaped(assets.tile_of(object))),
    };
    let rules = [
        (assets.has_solid_tiles(), "tiles marked collides or solid"),
        (assets.has_shapes() && map.layers.iter().any(uses_shapes), "the collision shapes of tiles"),
    ];
    Ok(rules.into_iter().filter(|(applies, _)| *applies).map(|(_, words)| words.into()).collect())
}

struct Painter<'a> {
    map: &'a Map,
    assets: &'a Assets,
    /// The ids of the tiles that block, if the caller says what does. Otherwise the tilesets do.
    listed: Option<BTreeSet<u32>>,
}

/// What one tile id leaves wherever it is on a layer.
#[derive(Default)]
struct Stamp {
    whole: Vec<Paint>,
    walls: Vec<Mark>,
}

impl Painter<'_> {
    /// `walls` says by layer whether all that is on it blocks.
    fn paint(&self, mut canvas: Canvas, walls: &[bool]) -> Result<Canvas, LevelError> {
        for (layer, &is_wall) in self.map.layers.iter().zip(walls) {
            match &layer.content {
                Content::Tiles(chunks) => self.paint_tiles(&mut canvas, layer, chunks, is_wall)?,
                Content::Objects(objects) => {
                    objects.iter().try_for_each(|object| self.paint_object(&mut canvas, layer, object, is_wall))?;
                }
            }
        }
        Ok(canvas)
    }

    fn is_solid(&self, placed: &Placed) -> bool {
        self.listed.as_ref().map_or(placed.tile.is_solid, |ids| placed.id.is_some_and(|id| ids.contains(&id)))
    }

    fn paint_tiles(
        &self,
        canvas: &mut Canvas,
        layer: &Layer,
        chunks: &[Chunk],
        is_wall: bool,
    ) -> Result<(), LevelError> {
        let mut stamps = BTreeMap::new();
        for chunk in chunks {
            let ([x, y], width) = (self.map.first_tile(layer, chunk).map(|first| first as i32), chunk.size[0] as i32);
            for (index, &id) in (0..).zip(&chunk.ids).filter(|(_, id)| **id != 0) {
                let stamp = match stamps.entry(id) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.stamp(canvas, layer, id, is_wall)?),
                };
                let tile = [x.saturating_add(index % width), y.saturating_add(index / width)];
                stamp.whole.iter().try_for_each(|&paint| canvas.paint_tile(tile, paint))?;
                canvas.paint(&stamp.walls, tile, Paint::Wall)?;
            }
        }
        Ok(())
    }

    fn stamp(&self, canvas: &mut Canvas, layer: &Layer, id: u32, is_wall: bool) -> Result<Stamp, LevelError> {
        let mut stamp = Stamp::default();
        let Some(placed) = self.assets.tile(id) else { return Ok(stamp) };
        let area = placed.tile.area.as_ref().or(layer.nesting.area.as_ref());
        stamp.whole.extend(area.map(|name| Paint::Area(canvas.kinds.number(name))));
        if is_wall || self.is_solid(&placed) {
            stamp.whole.push(Paint::Wall);
        } else if self.listed.is_none() {
            let reach = STAMP_REACH * Mask::PARTS;
            for shape in shapes::collisions_on_layer(self.map, &placed) {
                stamp.walls.extend(canvas.marks(&shape, [[-reach; 2], [reach; 2]])?);
            }
        }
        Ok(stamp)
    }

    fn paint_object(
        &self,
        canvas: &mut Canvas,
        layer: &Layer,
        object: &Object,
        is_wall: bool,
    ) -> Result<(), LevelError> {
        let (placed, offset) = (self.assets.tile_of(object), layer.nesting.offset);
        let is_wall = is_wall || placed.as_ref().is_some_and(|placed| self.is_solid(placed));
        let object = match self.assets.completed(object) {
            Ok(object) => object,
            Err(error) => return if is_wall { Err(error) } else { Ok(()) },
        };
        let area = object.area.as_ref().or(placed.as_ref().and_then(|placed| placed.tile.area.as_ref()));
        let area = area.or(layer.nesting.area.as_ref()).map(|name| Paint::Area(canvas.kinds.number(name)));
        let mut draw = |shape, paint| {
            let marks = canvas.marks(&shape, canvas.window())?;
            canvas.paint(&marks, [0, 0], paint)
        };
        for paint in area.into_iter().chain(is_wall.then_some(Paint::Wall)) {
            draw(shapes::footprint(self.map, &object, placed.as_ref(), offset), paint)?;
        }
        match placed.filter(|_| !is_wall && self.listed.is_none()) {
            Some(placed) => shapes::collisions_of_object(self.map, &object, &placed, offset)
                .try_for_each(|shape| draw(shape, Paint::Wall)),
            None => Ok(()),
        }
    }
}

impl Map {
    fn first_tile(&self, layer: &Layer, chunk: &Chunk) -> [f64; 2] {
        // In an isometric map an offset only lifts the picture.
        let shift = |axis: usize| match self.is_isometric() {
            true => 0.0,
            false => (layer.nesting.offset[axis] / self.tile_size[axis]).round(),
        };
        [0, 1].map(|axis| f64::from(chunk.first[axis]) + shift(axis))
    }

    /// The first tile, and the columns and rows. An infinite map is as large as what is painted on it.
    fn extent(&self) -> Result<([i32; 2], [usize; 2]), LevelError> {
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
        Ok((low.map(|tiles| tiles as i32), [0, 1].map(|axis| (high[axis] - low[axis]) as usize)))
    }
}
