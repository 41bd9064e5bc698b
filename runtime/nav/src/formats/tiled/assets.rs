//! The tilesets and templates that a map refers to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::model::{Content, ID_BITS, Map, Object, Source, Template, Tile, Tileset};
use super::{json, read_either, xml};
use crate::error::LevelError;
use crate::formats::text::beside;

static PLAIN_TILE: Tile = Tile { is_solid: false, area: None, size: None, shapes: Vec::new() };

/// A file that cannot be read is an error only where the walls are known to depend on it, and otherwise a warning.
pub(super) struct Assets {
    /// The first stands in for any that is missing.
    tilesets: Vec<Tileset>,
    /// The map's own, in rising order: the id of its first tile, and its place in `tilesets`.
    ranges: Vec<(u32, usize)>,
    /// The place in `tilesets` of each file, so that a map and a template that name one file share it.
    files: BTreeMap<PathBuf, usize>,
    /// By the name that the map uses.
    templates: BTreeMap<String, Result<LoadedTemplate, LevelError>>,
    /// The first of the map's own tilesets that could not be read.
    missing_tileset: Option<LevelError>,
    unread: Vec<LevelError>,
}

struct LoadedTemplate {
    object: Object,
    /// As an entry of [`Assets::ranges`].
    range: (u32, usize),
}

/// A tile as a layer or an object uses it.
pub(super) struct Placed<'a> {
    pub tileset: &'a Tileset,
    pub tile: &'a Tile,
    /// Its id in the map's data. A template's tileset need not be among the map's.
    pub id: Option<u32>,
    /// Whether it is flipped from left to right, from top to bottom, and, before those, over its diagonal.
    pub flips: [bool; 3],
}

impl Assets {
    /// Takes the map's tilesets out of it.
    pub fn load(path: &Path, map: &mut Map) -> Self {
        let (files, templates) = Default::default();
        let mut assets = Self {
            tilesets: vec![Tileset::default()],
            ranges: Vec::new(),
            files,
            templates,
            missing_tileset: None,
            unread: Vec::new(),
        };
        for (first, source) in std::mem::take(&mut map.tilesets) {
            let index = match source {
                Source::Embedded(tileset) => assets.add(tileset, path),
                Source::File(name) => assets.open(&beside(path, &name)).unwrap_or_else(|error| {
                    assets.missing_tileset.get_or_insert(error);
                    0
                }),
            };
            assets.ranges.push((first, index));
        }
        assets.ranges.sort_by_key(|&(first, _)| first);
        for layer in &map.layers {
            let Content::Objects(objects) = &layer.content else { continue };
            for name in objects.iter().filter_map(|object| object.template.as_ref()) {
                if !assets.templates.contains_key(name) {
                    let template = assets.open_template(&beside(path, name));
                    assets.templates.insert(name.clone(), template);
                }
            }
        }
        assets
    }

    fn open(&mut self, path: &Path) -> Result<usize, LevelError> {
        let key = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(&index) = self.files.get(&key) {
            return Ok(index);
        }
        let tileset = read_either(path, xml::tileset, json::tileset);
        let index = tileset.map(|tileset| self.add(tileset, path)).inspect_err(|error| self.unread.push(error.clone()));
        self.files.insert(key, *index.as_ref().unwrap_or(&0));
        index
    }

    /// `path` is the file that the tileset is in.
    fn add(&mut self, mut tileset: Tileset, path: &Path) -> usize {
        let mut templates = BTreeMap::new();
        for tile in tileset.tiles.values_mut() {
            for shape in &mut tile.shapes {
                let Some(name) = shape.template.take() else { continue };
                if let Some(template) =
                    templates.entry(name).or_insert_with_key(|name| self.read_template(&beside(path, name)).ok())
                {
                    *shape = shape.over(&template.object);
                }
            }
            tile.shapes.retain(Object::has_extent);
        }
        self.tilesets.push(tileset);
        self.tilesets.len() - 1
    }

    fn read_template(&mut self, path: &Path) -> Result<Template, LevelError> {
        read_either(path, xml::template, json::template).inspect_err(|error| self.unread.push(error.clone()))
    }

    fn open_template(&mut self, path: &Path) -> Result<LoadedTemplate, LevelError> {
        let Template { object, tileset } = self.read_template(path)?;
        let range = tileset.map_or((1, 0), |(first, name)| (first, self.open(&beside(path, &name)).unwrap_or(0)));
        Ok(LoadedTemplate { object, range })
    }

    pub fn require_tilesets(&self) -> Result<(), LevelError> {
        self.missing_tileset.clone().map_or(Ok(()), Err)
    }

    pub fn warnings(&self) -> Vec<LevelError> {
        let warning = |error: &LevelError| LevelError {
            message: format!("{}; the level was read without this file", error.message),
            ..error.clone()
        };
        self.unread.iter().take(20).map(warning).collect()
    }

    pub fn has_solid_tiles(&self) -> bool {
        self.tilesets.iter().flat_map(|tileset| tileset.tiles.values()).any(|tile| tile.is_solid)
    }

    pub fn has_shapes(&self) -> bool {
        self.tilesets.iter().flat_map(|tileset| tileset.tiles.values()).any(|tile| !tile.shapes.is_empty())
    }

    /// The tile that an id in the map's data means.
    pub fn tile(&self, id: u32) -> Option<Placed<'_>> {
        let after = self.ranges.partition_point(|&(first, _)| first <= id & ID_BITS);
        self.placed(id, after.checked_sub(1).map_or((1, 0), |index| self.ranges[index]))
    }

    /// An object's own tile, or else its template's.
    pub fn tile_of(&self, object: &Object) -> Option<Placed<'_>> {
        if let Some(id) = object.tile {
            return self.tile(id);
        }
        let LoadedTemplate { object, range } = self.templates.get(object.template.as_ref()?)?.as_ref().ok()?;
        let placed = self.placed(object.tile?, *range)?;
        let in_map = self.ranges.iter().find(|&&(_, index)| index == range.1 && index != 0);
        let id = in_map.zip(placed.id).map(|(&(first, _), id)| first.saturating_add(id - range.0));
        Some(Placed { id, ..placed })
    }

    fn placed(&self, id: u32, (first, index): (u32, usize)) -> Option<Placed<'_>> {
        let (tileset, local) =
            (&self.tilesets[index], (id & ID_BITS).checked_sub(first).filter(|_| id & ID_BITS != 0)?);
        let tile = tileset.tiles.get(&local).unwrap_or(&PLAIN_TILE);
        Some(Placed { tileset, tile, id: Some(id & ID_BITS), flips: [31, 30, 29].map(|bit| id >> bit & 1 != 0) })
    }

    /// An object with what it takes from its template.
    pub fn completed(&self, object: &Object) -> Result<Object, LevelError> {
        match object.template.as_ref().and_then(|name| self.templates.get(name)) {
            Some(template) => Ok(object.over(&template.as_ref().map_err(Clone::clone)?.object)),
            None => Ok(object.clone()),
        }
    }
}
