//! Tiled's JSON form: `.tmj`, `.tsj`, `.tj` and `.json`.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::data::{Data, Decoder};
use super::{Content, Layer, Map, Nesting, Object, Outline, Tileset, marks_solid};
use crate::error::LevelError;
use crate::formats::quoted;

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
    point: bool,
    text: Option<IgnoredAny>,
    polygon: Option<Vec<PointJson>>,
    polyline: Option<Vec<PointJson>>,
    template: Option<String>,
}

#[derive(Deserialize)]
struct PointJson {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
struct TemplateJson {
    object: ObjectJson,
}

/// A whole number, which may be written as `1.0`.
#[derive(Clone, Copy, Default)]
struct Whole<T>(T);

pub(super) fn map(text: &str) -> Result<Map, LevelError> {
    let json: MapJson = parse(text, "map")?;
    let tileset = |mut json: TilesetJson| {
        (json.firstgid.0, json.source.take().map_or_else(|| Tileset::Marked(json.marked_tiles()), Tileset::File))
    };
    let mut map = Map {
        orientation: json.orientation.unwrap_or_else(|| "orthogonal".into()),
        size: [json.width.0, json.height.0],
        tile_size: [json.tilewidth, json.tileheight],
        is_infinite: json.infinite,
        tilesets: json.tilesets.into_iter().map(tileset).collect(),
        layers: Vec::new(),
    };
    add_layers(json.layers, &Nesting::default(), &mut Decoder::default(), &mut map)?;
    Ok(map)
}

pub(super) fn tileset(text: &str) -> Result<Vec<u32>, LevelError> {
    parse::<TilesetJson>(text, "tileset").map(|tileset| tileset.marked_tiles())
}

pub(super) fn template(text: &str) -> Result<Object, LevelError> {
    parse::<TemplateJson>(text, "template").map(|template| template.object.into())
}

fn parse<T: DeserializeOwned>(text: &str, what: &str) -> Result<T, LevelError> {
    serde_json::from_str(text).map_err(|error| {
        let sentence = error.to_string();
        let cause = sentence.rsplit_once(" at line ").map_or(&*sentence, |(cause, _)| cause).replace("f64", "a number");
        LevelError::new(format!("not a Tiled {what}: {cause}")).at(error.line() as u32, error.column().max(1) as u32)
    })
}

fn add_layers(layers: Vec<LayerJson>, outer: &Nesting, decoder: &mut Decoder, map: &mut Map) -> Result<(), LevelError> {
    for layer in layers {
        let nesting = outer.inside(&layer.name, [layer.offsetx, layer.offsety]);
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
    fn marked_tiles(&self) -> Vec<u32> {
        let marks = |name: &str, value: &Value| marks_solid(name, value.to_string().trim_matches('"'));
        let listed = self.tiles.as_array().into_iter().flatten().filter_map(|tile| {
            let mut properties = tile["properties"].as_array()?.iter();
            let is_marked = properties.any(|p| marks(p["name"].as_str().unwrap_or(""), &p["value"]));
            tile["id"].as_f64().filter(|_| is_marked).map(|id| id as u32)
        });
        let keyed = self.tileproperties.as_object().into_iter().flatten().filter_map(|(id, properties)| {
            let is_marked = properties.as_object()?.iter().any(|(name, value)| marks(name, value));
            id.parse::<u32>().ok().filter(|_| is_marked)
        });
        listed.chain(keyed).collect()
    }
}

impl From<ObjectJson> for Object {
    fn from(json: ObjectJson) -> Self {
        let points = |points: Vec<PointJson>| points.into_iter().map(|point| [point.x, point.y]).collect();
        let outline = (json.polygon.map(points).map(Outline::Polygon))
            .or(json.polyline.map(points).map(Outline::Line))
            .or(json.ellipse.then_some(Outline::Ellipse))
            .or((json.point || json.text.is_some()).then_some(Outline::Nothing));
        Self {
            position: [json.x, json.y],
            size: [json.width, json.height],
            rotation: json.rotation,
            tile: json.gid.map(|id| id.0),
            outline,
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
