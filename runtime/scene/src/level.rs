//! Reads the `level` of a scene.

use std::path::Path;
use std::sync::Arc;

use npcc_core::diagnostic::{Code, has_errors};
use npcc_core::json::{Json, Object, Reader};
use npcc_nav::formats::{LevelFile, ReadOptions, read_level};
use npcc_nav::{Area, Blocks, BoxId, Door, Level, LevelError, LevelSpec, Light, Link, LinkId, Solid};

use crate::error::{Report, Result};
use crate::files;
use crate::reading::items;
use crate::scene_file::SceneFile;

/// The keys that say which file has the terrain, and how to read it.
const FILE_KEYS: &[&str] = &["file", "blockedLayers", "blockedTiles", "levelName", "scale", "axes", "navmesh"];
/// The keys that [`read_settings`] reads.
pub const KEYS: &[&str] = &[
    "bounds",
    "cellSize",
    "ground",
    "boxes",
    "links",
    "lights",
    "areas",
    "doors",
    "stepHeight",
    "dropHeight",
    "maxSlope",
    "ambient",
    "stealthCost",
];

/// Builds a level from JSON: a scene, or what a scene has under `level`. The text is taken to be that of a file at
/// `path`, which names it in messages, and from which its `file` is found. Warnings come with the level.
///
/// ```
/// let text = r#"{ "bounds": [-9, -9, 9, 9], "boxes": [{ "min": [-1, 0, 0], "max": [1, 3, 1] }] }"#;
/// let (level, _warnings) = npcc_scene::level_from_json(text, "yard.json")?;
/// assert!(!level.line_of_sight([0.0, 1.0, -5.0], [0.0, 1.0, 5.0]));
/// # Ok::<(), npcc_scene::Error>(())
/// ```
pub fn level_from_json(text: &str, path: impl AsRef<Path>) -> Result<(Level, Report)> {
    let file = SceneFile::parse(path.as_ref(), text.into())?;
    let reader = &mut file.reader();
    let level = read(reader, file.json.get("level").unwrap_or(&file.json), &file.path);
    file.report(reader, Report::default()).conclude(level)
}

/// Builds the level that `json` describes, with its file relative to the file `scene`. If there is none, `reader` has been
/// told why.
pub fn read(reader: &mut Reader, json: &Json, scene: &Path) -> Option<Level> {
    let spec = read_spec(reader, json, scene, &|_| ())?.spec;
    Level::new(spec).map_err(|error| report(reader, json, &error)).ok()
}

/// As [`read`], but stops at the description. `adjust` may change how the level's file is read.
pub fn read_spec(
    reader: &mut Reader,
    json: &Json,
    scene: &Path,
    adjust: &dyn Fn(&mut ReadOptions),
) -> Option<LevelFile> {
    let earlier = reader.diagnostics.len();
    // A message lists only the first few keys, so those of files come early.
    let level = reader.object(json, "level", &[&KEYS[..3], FILE_KEYS, &KEYS[3..]].concat())?;
    let mut file = read_file(reader, &level, scene, adjust).unwrap_or_default();
    read_settings(reader, &level, &mut file.spec);
    (!has_errors(&reader.diagnostics[earlier..])).then_some(file)
}

/// Lays the settings and fixtures of a level over those that `spec` has.
pub fn read_settings(reader: &mut Reader, level: &Object, spec: &mut LevelSpec) {
    spec.bounds = reader.optional(level, "bounds", Reader::numbers).or(spec.bounds);
    spec.ground = reader.optional(level, "ground", Reader::boolean).unwrap_or(spec.ground);
    spec.ambient = reader.optional(level, "ambient", Reader::number).or(spec.ambient);
    for (key, setting) in [
        ("cellSize", &mut spec.cell_size),
        ("stepHeight", &mut spec.step_height),
        ("dropHeight", &mut spec.drop_height),
        ("maxSlope", &mut spec.max_slope),
        ("stealthCost", &mut spec.stealth_cost),
    ] {
        *setting = reader.optional(level, key, Reader::number).unwrap_or(*setting);
    }
    for (solid, blocks) in list(reader, level, "boxes", solid).unwrap_or_default() {
        spec.boxes.push(solid);
        spec.box_blocks.extend((blocks != Blocks::All).then_some((BoxId(spec.boxes.len() as u32), blocks)));
    }
    for (link, kind) in list(reader, level, "links", link).unwrap_or_default() {
        spec.links.push(link);
        spec.link_kinds.extend(kind.map(|kind| (LinkId(spec.links.len() as u32), kind)));
    }
    spec.areas.extend(list(reader, level, "areas", area).unwrap_or_default());
    spec.doors.extend(list(reader, level, "doors", door).unwrap_or_default());
    for key in ["lights", "areas", "doors"] {
        refuse_repeated_ids(reader, level, key);
    }
    spec.lights.extend(list(reader, level, "lights", light).unwrap_or_default());
}

pub fn solid(reader: &mut Reader, json: &Json, field: &str) -> Option<(Solid, Blocks)> {
    let object = reader.object(json, field, &["id", "min", "max", "blocks"])?;
    let blocks = reader.optional(&object, "blocks", |reader, json, field| {
        let index = reader.choice(json, field, "value", &["all", "movement", "sight"])?;
        Some([Blocks::All, Blocks::Movement, Blocks::Sight][index])
    });
    Some((corners(reader, &object)?, blocks.unwrap_or_default()))
}

pub fn area(reader: &mut Reader, json: &Json, field: &str) -> Option<Area> {
    let object = reader.object(json, field, &["id", "kind", "min", "max"])?;
    let (kind, bounds) = (reader.required(&object, "kind", Reader::string), corners(reader, &object));
    Some(Area::new(kind?, bounds?))
}

fn door(reader: &mut Reader, json: &Json, field: &str) -> Option<Door> {
    let object = reader.object(json, field, &["id", "kind", "min", "max", "open"])?;
    let (name, bounds) = (reader.required(&object, "id", Reader::string), corners(reader, &object));
    let (kind, open) =
        (reader.optional(&object, "kind", Reader::string), reader.optional(&object, "open", Reader::boolean));
    let mut door = Door::new(name?, bounds?);
    (door.kind, door.open) = (kind.map_or(door.kind, Arc::from), open.unwrap_or(false));
    Some(door)
}

fn corners(reader: &mut Reader, object: &Object) -> Option<Solid> {
    let [min, max] = ["min", "max"].map(|key| reader.required(object, key, Reader::numbers));
    Some(Solid { min: min?, max: max? })
}

fn refuse_repeated_ids(reader: &mut Reader, level: &Object, key: &str) {
    let mut seen = std::collections::BTreeSet::new();
    for (index, item) in items(level.json, key).enumerate() {
        if let Some((json, id)) = item.get("id").and_then(|json| Some((json, json.as_str()?)))
            && !seen.insert(id)
        {
            let field = level.field(&format!("{key}[{index}]"));
            reader.error(Code::DuplicateName, json, &field, format!("two {key} have the id {id}"));
        }
    }
}

/// Reads a link, and its kind if it has one.
pub fn link(reader: &mut Reader, json: &Json, field: &str) -> Option<(Link, Option<Arc<str>>)> {
    let object = reader.object(json, field, &["id", "kind", "from", "to", "bothWays"])?;
    let [from, to] = ["from", "to"].map(|key| reader.required(&object, key, Reader::numbers));
    let both_ways = reader.optional(&object, "bothWays", Reader::boolean).unwrap_or(true);
    let kind = reader.optional(&object, "kind", Reader::string).map(Arc::from);
    Some((Link { from: from?, to: to?, both_ways }, kind))
}

pub fn light(reader: &mut Reader, json: &Json, field: &str) -> Option<Light> {
    let object = reader.object(json, field, &["id", "pos", "radius", "intensity", "color", "lit"])?;
    let position = reader.required(&object, "pos", Reader::numbers);
    let radius = reader.required(&object, "radius", Reader::number);
    let mut light = Light::new(position.unwrap_or_default(), radius.unwrap_or_default());
    light.name = reader.optional(&object, "id", Reader::string).map(str::to_owned);
    light.intensity = reader.optional(&object, "intensity", Reader::number).unwrap_or(light.intensity);
    light.color = reader.optional(&object, "color", Reader::numbers).unwrap_or(light.color);
    light.lit = reader.optional(&object, "lit", Reader::boolean).unwrap_or(light.lit);
    position.and(radius).map(|_| light)
}

fn read_file(
    reader: &mut Reader,
    level: &Object,
    scene: &Path,
    adjust: &dyn Fn(&mut ReadOptions),
) -> Option<LevelFile> {
    let mut options = ReadOptions::default();
    options.blocking.layers =
        list(reader, level, "blockedLayers", |reader, json, field| reader.string(json, field).map(str::to_owned));
    options.blocking.tiles = list(reader, level, "blockedTiles", |reader, json, field| {
        reader.whole(json, field, 1..=i64::from(u32::MAX)).map(|id| id as u32)
    });
    options.level_name = reader.optional(level, "levelName", Reader::string).map(str::to_owned);
    options.scale = reader.optional(level, "scale", Reader::number).unwrap_or(options.scale);
    options.navmesh = reader.optional(level, "navmesh", Reader::boolean).unwrap_or(options.navmesh);
    if let Some(axes) = reader.optional(level, "axes", Reader::string) {
        options.axes = axes.parse().map_err(|error| report(reader, level.json, &error)).ok()?;
    }
    adjust(&mut options);
    let Some(name) = reader.optional(level, "file", Reader::string) else {
        options.ignored("").for_each(|warning| report_as(Code::IgnoredData, reader, level.json, &warning));
        return None;
    };
    let file =
        read_level(&files::beside(scene, name), &options).map_err(|error| report(reader, level.json, &error)).ok()?;
    file.warnings.iter().for_each(|warning| report_as(Code::IgnoredData, reader, level.json, warning));
    Some(file)
}

/// The items that could be read, if the key is there.
fn list<T>(
    reader: &mut Reader,
    level: &Object,
    key: &str,
    mut read: impl FnMut(&mut Reader, &Json, &str) -> Option<T>,
) -> Option<Vec<T>> {
    let items = reader.optional(level, key, Reader::array)?.iter().enumerate();
    Some(items.filter_map(|(index, item)| read(reader, item, &level.field(&format!("{key}[{index}]")))).collect())
}

/// Points at the setting that the error is about, as nearly as the scene spells it out.
pub fn report(reader: &mut Reader, level: &Json, error: &LevelError) {
    report_as(Code::InvalidLevel, reader, level, error);
}

fn report_as(code: Code, reader: &mut Reader, level: &Json, error: &LevelError) {
    let mut error = error.clone();
    let setting = error.setting.take().or_else(|| level.get("file").map(|_| "file".into())).unwrap_or_default();
    let (key, index) = setting.trim_end_matches(']').split_once('[').unwrap_or((&setting, ""));
    let value = level.get(key).unwrap_or(level);
    let item = index.parse::<usize>().ok().and_then(|index| value.as_array()?.get(index));
    let field = format!("level.{setting}");
    reader.error(code, item.unwrap_or(value), field.trim_end_matches('.'), error.to_string());
}
