//! Projects from the LDtk editor. Walls and areas come from the IntGrid layers of one level.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;

use super::canvas::{Canvas, Mark, Paint};
use super::text::{beside, check_name, listed, parse_json, quoted, read_text};
use super::walls::{LayerName, Walls, check_layer_count};
use super::{LevelFile, ReadOptions};
use crate::error::LevelError;
use crate::spec::check_grid_size;

const LAYER_TYPES: [&str; 4] = ["IntGrid", "Entities", "Tiles", "AutoLayer"];

#[derive(Deserialize)]
struct Project {
    defs: Definitions,
    #[serde(default)]
    levels: Vec<Level>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
struct Definitions {
    layers: Vec<LayerDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerDefinition {
    uid: i64,
    #[serde(default)]
    int_grid_values: Vec<ValueDefinition>,
}

#[derive(Deserialize)]
struct ValueDefinition {
    value: Option<u32>,
    identifier: Option<String>,
}

#[derive(Deserialize)]
struct World {
    identifier: String,
    levels: Vec<Level>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level {
    identifier: String,
    px_wid: u32,
    px_hei: u32,
    /// The top one first. There are none when the level is in a file of its own.
    layer_instances: Option<Vec<Layer>>,
    external_rel_path: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    columns: u32,
    #[serde(rename = "__cHei")]
    rows: u32,
    /// The side of a cell, in pixels.
    #[serde(rename = "__gridSize")]
    side: u32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: f64,
    layer_def_uid: i64,
    int_grid_csv: Option<Vec<u32>>,
}

pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<LevelFile, LevelError> {
    let Project { defs, levels, worlds } = parse_json(&read_text(path)?, "an LDtk project")?;
    worlds.iter().try_for_each(|world| check_name(&world.identifier))?;
    let (mut level, warning) = choose(levels, worlds, options.level_name.as_deref())?;
    if let Some(name) = level.external_rel_path.as_ref().filter(|_| level.layer_instances.is_none()) {
        let path = beside(path, name);
        level = parse_json(&read_text(&path)?, "an LDtk level").map_err(|error| error.in_file(&path))?;
    }
    let all = level.layer_instances.as_deref().unwrap_or_default();
    check_layer_count(all.len())?;
    if let Some(layer) = all.iter().find(|layer| !LAYER_TYPES.contains(&&*layer.kind)) {
        let (name, kind, known) = (quoted(&layer.name), quoted(&layer.kind), LAYER_TYPES.join(", "));
        return Err(LevelError::new(format!("layer {name}: unknown type {kind} (known: {known})")));
    }
    let layers: Vec<_> = all.iter().filter(|layer| layer.kind == "IntGrid").collect();
    if layers.is_empty() {
        let (name, others) = (quoted(&level.identifier), listed(all.iter().map(|layer| &layer.name)));
        return Err(LevelError::new(format!(
            "level {name} has no IntGrid layer to take walls from (layers: {others})"
        )));
    }
    let names = layers.iter().map(|layer| LayerName { path: std::slice::from_ref(&layer.name), has_tiles: true });
    let walls = Walls::choose(names.collect(), &options.blocking, Vec::new())?;

    // Layers may have grids of different sizes. A tile is a cell of the finest layer of walls.
    let sides = layers.iter().zip(&walls.whole).map(|(layer, is_wall)| (!is_wall, layer.side));
    let tile = sides.min().map_or(1, |(_, side)| side.max(1));
    let size = [level.px_wid, level.px_hei].map(|pixels| pixels.div_ceil(tile));
    check_grid_size(f64::from(size[0]), f64::from(size[1]))?;
    let mut canvas = Canvas::new([0, 0], size.map(|tiles| tiles as usize), 1)?;
    let blocked_values = options.blocking.tiles.as_deref().unwrap_or_default();
    for (layer, &is_wall) in layers.iter().zip(&walls.whole).rev() {
        let names = defs.value_names(layer);
        for (index, &value) in (0..).zip(layer.cells()?).filter(|(_, value)| **value != 0) {
            let paint = match names.get(&value) {
                _ if is_wall || blocked_values.contains(&value) => Paint::Wall,
                Some(name) => Paint::Area(canvas.kinds.number(name)),
                None => continue,
            };
            let [columns, rows] = layer.tiles_under(index, tile, size);
            rows.into_iter()
                .try_for_each(|row| canvas.paint(&[Mark::Squares { columns: columns.clone(), row }], [0, 0], paint))?;
        }
    }
    let summary = vec![format!("level: {}", quoted(&level.identifier))];
    walls.report(LevelFile { summary, ..canvas.finish(None).with_warnings(warning) })
}

/// The level with a name, or else the first, with a warning if there are others. Where there are several worlds, a
/// level is `World/Level`, or just `Level` if no other world has one of that name.
fn choose(
    levels: Vec<Level>,
    worlds: Vec<World>,
    wanted: Option<&str>,
) -> Result<(Level, Option<LevelError>), LevelError> {
    let in_world = |World { identifier, levels }| {
        levels.into_iter().map(move |level| (format!("{identifier}/{}", level.identifier), level))
    };
    let levels = levels.into_iter().map(|level| (level.identifier.clone(), level));
    let mut levels: Vec<_> = levels.chain(worlds.into_iter().flat_map(in_world)).collect();
    let names = listed(levels.iter().map(|(name, _)| name));
    levels.retain(|(name, level)| wanted.is_none_or(|wanted| wanted == name || wanted == level.identifier));
    let refused = |message: String| Err(LevelError::new(format!("{message} (levels: {names})")).of("levelName"));
    match (wanted, levels.len()) {
        (None, 0) => Err(LevelError::new("the project has no levels")),
        (Some(wanted), 0) => refused(format!("the project has no level {}", quoted(wanted))),
        (Some(wanted), 2..) => refused(format!("several worlds have a level {}", quoted(wanted))),
        (_, count) => {
            let message =
                || format!("the first of {count} levels was read; choose one with levelName (levels: {names})");
            Ok((levels.swap_remove(0).1, (count > 1).then(|| LevelError::new(message()))))
        }
    }
}

impl Definitions {
    fn value_names(&self, layer: &Layer) -> BTreeMap<u32, &str> {
        let definition = self.layers.iter().find(|definition| definition.uid == layer.layer_def_uid);
        let values = (1..).zip(definition.into_iter().flat_map(|definition| &definition.int_grid_values));
        values.filter_map(|(place, value)| Some((value.value.unwrap_or(place), value.identifier.as_deref()?))).collect()
    }
}

impl Layer {
    fn cells(&self) -> Result<&[u32], LevelError> {
        let (columns, rows, count) = (self.columns, self.rows, u64::from(self.columns) * u64::from(self.rows));
        let fault = match &self.int_grid_csv {
            None => "it has no intGridCsv; save the project with LDtk 0.8 or later".into(),
            Some(cells) if cells.len() as u64 != count => {
                format!("{columns} by {rows} needs {count} cells, but there are {}", cells.len())
            }
            Some(_) if self.side == 0 => "__gridSize must be above 0".into(),
            Some(cells) => return Ok(cells),
        };
        Err(LevelError::new(format!("layer {}: {fault}", quoted(&self.name))))
    }

    /// The columns and rows of the tiles whose centres are in a cell, in a level of `size` tiles of `tile` pixels.
    fn tiles_under(&self, index: u32, tile: u32, size: [u32; 2]) -> [Range<i32>; 2] {
        [(index % self.columns, self.offset_x, size[0]), (index / self.columns, self.offset_y, size[1])].map(
            |(cell, offset, end)| {
                let border =
                    |cell: u32| ((f64::from(cell) * f64::from(self.side) + offset) / f64::from(tile) - 0.5).ceil();
                let [first, end] = [cell, cell + 1].map(|cell| border(cell).clamp(0.0, f64::from(end)) as i32);
                first..end
            },
        )
    }
}
