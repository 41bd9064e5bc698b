//! Tiled's JSON form: `.tmj`, `.tsj`, `.tj` and `.json`.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, IgnoredAny};
use serde_json::Value;

use super::data::{Data, Decoder};
use super::model::{
    Content, Layer, Map, Nesting, Object, Outline, Properties, Source, Template, Tile, Tileset, anchor, size,
};
use crate::error::LevelError;
use crate::formats::text::{parse_json, quoted};

#[derive(Deserialize)]
struct MapJson {
    orientation: Option<String>,
    width: Whole<u32>,
    height: Whole<u32>,
    tilewidth: f64,
    tileheight: f64,
    #[serde(default)]
    infinite: bool,
    #[serde(default)]
    tilesets: Vec<TilesetJson>,
    layers: Vec<LayerJson>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TilesetJson {
    firstgid: Whole<u32>,
    source: Option<String>,
    tiles: Value,
    /// Where Tiled kept properties before version 1.2.
    tileproperties: Value,
    tilewidth: Option<f64>,
    tileheight: Option<f64>,
    tileoffset: Option<PointJson>,
    objectalignment: Option<String>,
    tilerendersize: Option<String>,
    fillmode: Option<String>,
    grid: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LayerJson {
    r#type: String,
    name: String,
    offsetx: f64,
    offsety: f64,
    width: Option<Whole<u32>>,
    height: Option<Whole<u32>>,
    compression: Option<String>,
    data: Option<DataJson>,
    chunks: Vec<ChunkJson>,
    objects: Vec<ObjectJson>,
    properties: Value,
    layers: Vec<LayerJson>,
}

#[derive(Deserialize)]
struct ChunkJson {
    x: Whole<i32>,
    y: Whole<i32>,
    width: Whole<u32>,
    height: Whole<u32>,
    data: DataJson,
}

enum DataJson {
    Ids(Vec<u32>),
    Base64(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ObjectJson {
    x: f64,
    y: f64,
    width: Option<f64>,
    height: Option<f64>,
    rotation: Option<f64>,
    gid: Option<Whole<u32>>,
    ellipse: bool,
    capsule: bool,
    point: bool,
    text: Option<IgnoredAny>,
    polygon: Option<Vec<PointJson>>,
    polyline: Option<Vec<PointJson>>,
    template: Option<String>,
    properties: Value,
}

#[derive(Deserialize)]
struct PointJson {
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
}

#[derive(Deserialize)]
struct TemplateJson {
    object: ObjectJson,
    tileset: Option<TilesetJson>,
}

/// A whole number, which may be written with an exponent, as in `2.147483649E9`.
#[derive(Clone, Copy, Default)]
struct Whole<T>(T);

pub(super) fn map(text: &str) -> Result<Map, LevelError> {
    let json: MapJson = parse_json(text, "a Tiled map")?;
    let tileset = |mut json: TilesetJson| {
        let source =
            json.source.take().map_or_else(|| json.tileset().map(Source::Embedded), |name| Ok(Source::File(name)));
        Ok((json.firstgid.0, source?))
    };
    let mut map = Map {
        orientation: json.orientation.unwrap_or_else(|| "orthogonal".into()),
        size: [json.width.0, json.height.0],
        tile_size: [json.tilewidth, json.tileheight],
        is_infinite: json.infinite,
        tilesets: json.tilesets.into_iter().map(tileset).collect::<Result<_, LevelError>>()?,
        layers: Vec::new(),
    };
    add_layers(json.layers, &Nesting::default(), &mut Decoder::default(), &mut map)?;
    Ok(map)
}

pub(super) fn tileset(text: &str) -> Result<Tileset, LevelError> {
    parse_json::<TilesetJson>(text, "a Tiled tileset")?.tileset()
}

pub(super) fn template(text: &str) -> Result<Template, LevelError> {
    let json: TemplateJson = parse_json(text, "a Tiled template")?;
    let tileset = json.tileset.and_then(|tileset| Some((tileset.firstgid.0.max(1), tileset.source?)));
    Ok(Template { object: json.object.into(), tileset })
}

fn add_layers(layers: Vec<LayerJson>, outer: &Nesting, decoder: &mut Decoder, map: &mut Map) -> Result<(), LevelError> {
    for layer in layers {
        decoder.begin_layer(&layer.name)?;
        let nesting = outer.inside(&layer.name, [layer.offsetx, layer.offsety], properties(&layer.properties));
        let content = match &*layer.r#type {
            "tilelayer" => {
                let compression = layer.compression.as_deref().unwrap_or("");
                let (width, height) =
                    (layer.width.unwrap_or(Whole(map.size[0])), layer.height.unwrap_or(Whole(map.size[1])));
                let whole = layer.data.map(|data| ChunkJson { x: Whole(0), y: Whole(0), width, height, data });
                let decode = |chunk: ChunkJson| {
                    let (first, size) = ([chunk.x.0, chunk.y.0], [chunk.width.0, chunk.height.0]);
                    match chunk.data {
                        DataJson::Ids(ids) => decoder.chunk(&layer.name, first, size, Data::Ids(ids)),
                        DataJson::Base64(text) => {
                            decoder.chunk(&layer.name, first, size, Data::Base64 { text: &text, compression })
                        }
                    }
                };
                Content::Tiles(whole.into_iter().chain(layer.chunks).map(decode).collect::<Result<_, _>>()?)
            }
            "objectgroup" => Content::Objects(layer.objects.into_iter().map(Object::from).collect()),
            "group" | "imagelayer" => {
                add_layers(layer.layers, &nesting, decoder, map)?;
                continue;
            }
            other => {
                let (name, kind) = (quoted(&layer.name), quoted(other));
                return Err(LevelError::new(format!(
                    "layer {name}: unknown type {kind} (known: tilelayer, objectgroup, imagelayer, group)"
                )));
            }
        };
        map.layers.push(Layer { nesting, content });
    }
    Ok(())
}

impl TilesetJson {
    fn tileset(&self) -> Result<Tileset, LevelError> {
        let size_of = |json: &Value, width: &str, height: &str| size(json[width].as_f64(), json[height].as_f64());
        let mut tiles = BTreeMap::new();
        for (id, json) in by_id(&self.tiles) {
            let unread = |error| LevelError::new(format!("the collision shapes of tile {id}: {error}"));
            let shapes = Option::<Vec<ObjectJson>>::deserialize(&json["objectgroup"]["objects"]).map_err(unread)?;
            let Properties { is_solid, area } = properties(&json["properties"]);
            let size = size_of(json, "width", "height").or(size_of(json, "imagewidth", "imageheight"));
            tiles.insert(
                id,
                Tile { is_solid, area, size, shapes: shapes.into_iter().flatten().map(Object::from).collect() },
            );
        }
        for (id, json) in by_id(&self.tileproperties) {
            let tile: &mut Tile = tiles.entry(id).or_default();
            Properties { is_solid: tile.is_solid, area: tile.area } = properties(json);
        }
        Ok(Tileset {
            tile_size: size(self.tilewidth, self.tileheight),
            offset: self.tileoffset.as_ref().map_or([0.0; 2], |offset| [offset.x, offset.y]),
            anchor: self.objectalignment.as_deref().and_then(anchor),
            isometric_grid: size_of(&self.grid, "width", "height").filter(|_| self.grid["orientation"] == "isometric"),
            fits_grid: self.tilerendersize.as_deref() == Some("grid"),
            keeps_aspect: self.fillmode.as_deref() == Some("preserve-aspect-fit"),
            tiles,
        })
    }
}

/// The items of a list of tiles, or of an object keyed by id, which Tiled wrote before version 1.2.
fn by_id(tiles: &Value) -> impl Iterator<Item = (u32, &Value)> {
    let listed = tiles.as_array().into_iter().flatten().filter_map(|tile| Some((tile["id"].as_f64()? as u32, tile)));
    listed.chain(tiles.as_object().into_iter().flatten().filter_map(|(id, tile)| Some((id.parse().ok()?, tile))))
}

/// From a list, or from an object keyed by name, which Tiled wrote before version 1.2.
fn properties(json: &Value) -> Properties {
    let listed =
        json.as_array().into_iter().flatten().filter_map(|item| Some((item["name"].as_str()?, &item["value"])));
    let keyed = json.as_object().into_iter().flatten().map(|(name, value)| (&**name, value));
    listed.chain(keyed).fold(Properties::default(), |properties, (name, value)| match value {
        Value::String(text) => properties.with(name, text, true),
        other => properties.with(name, &other.to_string(), false),
    })
}

impl From<ObjectJson> for Object {
    fn from(json: ObjectJson) -> Self {
        let points = |points: Vec<PointJson>| points.into_iter().map(|point| [point.x, point.y]).collect();
        let outline = (json.polygon.map(points).map(Outline::Polygon))
            .or(json.polyline.map(points).map(Outline::Line))
            .or(json.ellipse.then_some(Outline::Ellipse))
            .or(json.capsule.then_some(Outline::Capsule))
            .or((json.point || json.text.is_some()).then_some(Outline::Nothing));
        Self {
            position: [json.x, json.y],
            size: [json.width, json.height],
            rotation: json.rotation,
            tile: json.gid.map(|id| id.0),
            outline,
            area: properties(&json.properties).area,
            template: json.template,
        }
    }
}

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let whole = T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0);
        whole.map(Self).ok_or_else(|| de::Error::custom(format!("{number} is not a whole number in range")))
    }
}

/// By hand, since an untagged enum would hold a large layer in memory many times over.
impl<'de> Deserialize<'de> for DataJson {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = DataJson;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list of tile ids, or base64")
            }

            fn visit_str<E>(self, text: &str) -> Result<DataJson, E> {
                Ok(DataJson::Base64(text.to_owned()))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<DataJson, A::Error> {
                let ids = std::iter::from_fn(|| list.next_element::<Whole<u32>>().transpose());
                ids.map(|id| id.map(|id| id.0)).collect::<Result<_, _>>().map(DataJson::Ids)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}
