//! Tiled's XML form: `.tmx`, `.tsx` and `.tx`.

use std::str::FromStr;
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use super::data::{Data, Decoder};
use super::model::{
    Chunk, Content, Layer, Map, Nesting, Object, Outline, Properties, Source, Template, Tile, Tileset, anchor, size,
};
use crate::error::LevelError;
use crate::formats::text::quoted;

const MAX_NESTING: usize = 64;
const MAX_NODES: u32 = 8_000_000;

type Parsed<T> = Result<T, LevelError>;

pub(super) fn map(text: &str) -> Parsed<Map> {
    let document = parse(text, "map")?;
    let root = document.root_element();
    let tileset = |node: Node| {
        let tileset = match node.attribute("source") {
            Some(source) => Source::File(source.to_owned()),
            None => Source::Embedded(tileset_at(node)?),
        };
        Ok((required(node, "firstgid")?, tileset))
    };
    let mut map = Map {
        orientation: root.attribute("orientation").unwrap_or("orthogonal").to_owned(),
        size: [required(root, "width")?, required(root, "height")?],
        tile_size: [required(root, "tilewidth")?, required(root, "tileheight")?],
        is_infinite: matches!(root.attribute("infinite"), Some("1" | "true")),
        tilesets: children(root, "tileset").map(tileset).collect::<Parsed<_>>()?,
        layers: Vec::new(),
    };
    add_layers(root, &Nesting::default(), &mut Decoder::default(), &mut map)?;
    Ok(map)
}

pub(super) fn tileset(text: &str) -> Parsed<Tileset> {
    tileset_at(parse(text, "tileset")?.root_element())
}

pub(super) fn template(text: &str) -> Parsed<Template> {
    let document = parse(text, "template")?;
    let root = document.root_element();
    let object = object(children(root, "object").next().ok_or_else(|| error(root, "the template has no <object>"))?)?;
    let source = |node: Node| {
        Some((node.attribute("firstgid").and_then(number).unwrap_or(1), node.attribute("source")?.to_owned()))
    };
    Ok(Template { object, tileset: children(root, "tileset").find_map(source) })
}

fn parse<'a>(text: &'a str, root: &str) -> Parsed<Document<'a>> {
    check_nesting(text)?;
    // XML allows nothing before its declaration, but editors and version control leave blank lines there.
    let text = if text.trim_start().starts_with("<?xml") { text.trim_start() } else { text };
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|fault| match fault {
        roxmltree::Error::NodesLimitReached => {
            LevelError::new(format!("there are more than the limit of {MAX_NODES} XML nodes; save tiles as CSV"))
        }
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            LevelError::new("the XML is cut short").at(text.lines().count() as u32, 1)
        }
        _ => LevelError::new(format!("bad XML: {fault}")).at(fault.pos().row, fault.pos().col),
    })?;
    let found = document.root_element();
    if !found.has_tag_name(root) {
        return Err(error(found, format!("expected a Tiled <{root}>, got <{}>", found.tag_name().name())));
    }
    Ok(document)
}

/// The parser recurses, and expands entities, which Tiled never writes.
fn check_nesting(text: &str) -> Parsed<()> {
    let mut depth = 0usize;
    let mut rest = text;
    while let Some(start) = rest.find('<') {
        let tag = &rest[start + 1..];
        let mut quote = None;
        let mut ends_tag = |c: char| {
            quote = if quote == Some(c) { None } else { quote.or(Some(c).filter(|c| matches!(c, '"' | '\''))) };
            c == '>' && quote.is_none()
        };
        let end = match tag.as_bytes() {
            [b'!', b'-', b'-', ..] => tag[3..].find("-->").map(|end| end + 3),
            [b'!', b'[', ..] => tag.find("]]>"),
            [b'?', ..] => tag.find("?>"),
            [b'!', ..] => Some(0),
            _ => tag.find(&mut ends_tag),
        };
        let (tag, after) = tag.split_at(end.unwrap_or(tag.len()));
        match tag.as_bytes() {
            [b'/', ..] => depth = depth.saturating_sub(1),
            [] | [b'!' | b'?', ..] | [.., b'/'] => {}
            _ => depth += 1,
        }
        let line = || text[..text.len() - after.len()].lines().count() as u32;
        if depth > MAX_NESTING {
            return Err(LevelError::new(format!("elements nest deeper than the limit of {MAX_NESTING}")).at(line(), 1));
        }
        if after.starts_with("!ENTITY") {
            return Err(LevelError::new("a level may not declare XML entities").at(line(), 1));
        }
        rest = after;
    }
    Ok(())
}

fn tileset_at(node: Node) -> Parsed<Tileset> {
    let size_of = |node: Node| Ok::<_, LevelError>(size(optional(node, "width")?, optional(node, "height")?));
    let tile = |node: Node| {
        let Properties { is_solid, area } = properties(node);
        let shapes = children(node, "objectgroup").flat_map(|group| children(group, "object")).map(object);
        let size = size_of(node)?.or(children(node, "image").next().map_or(Ok(None), size_of)?);
        Ok((required(node, "id")?, Tile { is_solid, area, size, shapes: shapes.collect::<Parsed<_>>()? }))
    };
    let offset = |axis| children(node, "tileoffset").next().map_or(Ok(None), |offset| optional(offset, axis));
    let isometric_grid = children(node, "grid").find(|grid| grid.attribute("orientation") == Some("isometric"));
    Ok(Tileset {
        tile_size: size(optional(node, "tilewidth")?, optional(node, "tileheight")?),
        offset: [offset("x")?.unwrap_or(0.0), offset("y")?.unwrap_or(0.0)],
        anchor: node.attribute("objectalignment").and_then(anchor),
        isometric_grid: isometric_grid.map_or(Ok(None), size_of)?,
        fits_grid: node.attribute("tilerendersize") == Some("grid"),
        keeps_aspect: node.attribute("fillmode") == Some("preserve-aspect-fit"),
        tiles: children(node, "tile").map(tile).collect::<Parsed<_>>()?,
    })
}

fn properties(owner: Node) -> Properties {
    let list = children(owner, "properties").flat_map(|list| children(list, "property"));
    list.fold(Properties::default(), |properties, node| {
        let (name, value) =
            (node.attribute("name").unwrap_or(""), node.attribute("value").or(node.text()).unwrap_or(""));
        properties.with(name, value, matches!(node.attribute("type"), None | Some("string")))
    })
}

fn add_layers(parent: Node, outer: &Nesting, decoder: &mut Decoder, map: &mut Map) -> Parsed<()> {
    for node in parent.children().filter(|node| matches!(node.tag_name().name(), "group" | "layer" | "objectgroup")) {
        let name = node.attribute("name").unwrap_or("");
        decoder.begin_layer(name).map_err(|fault| error(node, fault.message))?;
        let offset = [optional(node, "offsetx")?.unwrap_or(0.0), optional(node, "offsety")?.unwrap_or(0.0)];
        let nesting = outer.inside(name, offset, properties(node));
        let content = match node.tag_name().name() {
            "group" => {
                add_layers(node, &nesting, decoder, map)?;
                continue;
            }
            "layer" => Content::Tiles(chunks(node, name, decoder, map)?),
            _ => Content::Objects(children(node, "object").map(object).collect::<Parsed<_>>()?),
        };
        map.layers.push(Layer { nesting, content });
    }
    Ok(())
}

fn chunks(layer: Node, name: &str, decoder: &mut Decoder, map: &Map) -> Parsed<Vec<Chunk>> {
    let data = children(layer, "data").next().ok_or_else(|| error(layer, "the layer has no <data>"))?;
    let mut decode = |node: Node, first, size| {
        let text: String = node.children().filter(Node::is_text).filter_map(|part| part.text()).collect();
        let content = match data.attribute("encoding") {
            None => {
                let ids = children(node, "tile").map(|tile| Ok(optional(tile, "gid")?.unwrap_or(0)));
                Data::Ids(ids.collect::<Parsed<_>>()?)
            }
            Some("csv") => Data::Csv(&text),
            Some("base64") => Data::Base64 { text: &text, compression: data.attribute("compression").unwrap_or("") },
            Some(other) => return Err(error(data, format!("unknown encoding {} (known: csv, base64)", quoted(other)))),
        };
        decoder.chunk(name, first, size, content).map_err(|fault| error(node, fault.message))
    };
    if !map.is_infinite {
        let size =
            [optional(layer, "width")?.unwrap_or(map.size[0]), optional(layer, "height")?.unwrap_or(map.size[1])];
        return Ok(vec![decode(data, [0, 0], size)?]);
    }
    let chunk = |node| {
        decode(
            node,
            [required(node, "x")?, required(node, "y")?],
            [required(node, "width")?, required(node, "height")?],
        )
    };
    children(data, "chunk").map(chunk).collect()
}

fn object(node: Node) -> Parsed<Object> {
    let mut outline = None;
    for child in node.children() {
        outline = match child.tag_name().name() {
            "ellipse" => Some(Outline::Ellipse),
            "capsule" => Some(Outline::Capsule),
            "polygon" => Some(Outline::Polygon(points(child)?)),
            "polyline" => Some(Outline::Line(points(child)?)),
            "point" | "text" => Some(Outline::Nothing),
            _ => outline,
        };
    }
    Ok(Object {
        position: [optional(node, "x")?.unwrap_or(0.0), optional(node, "y")?.unwrap_or(0.0)],
        size: [optional(node, "width")?, optional(node, "height")?],
        rotation: optional(node, "rotation")?,
        tile: optional(node, "gid")?,
        outline,
        area: properties(node).area,
        template: node.attribute("template").map(str::to_owned),
    })
}

fn points(node: Node) -> Parsed<Arc<[[f64; 2]]>> {
    let point = |pair: &str| {
        let numbers = pair.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
        numbers.ok_or_else(|| error(node, format!("expected a point such as 3,4, got {}", quoted(pair))))
    };
    node.attribute("points").unwrap_or("").split_whitespace().map(point).collect()
}

fn children<'a, 'i>(node: Node<'a, 'i>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

/// A finite number. A whole one may be written as `1.0`.
fn number<T: FromStr>(text: &str) -> Option<T> {
    text.trim().parse::<f64>().ok().filter(|value| value.is_finite())?.to_string().parse().ok()
}

fn optional<T: FromStr>(node: Node, name: &str) -> Parsed<Option<T>> {
    let parse = |text| number(text).ok_or_else(|| error(node, format!("{name} cannot be {}", quoted(text))));
    node.attribute(name).map(parse).transpose()
}

fn required<T: FromStr>(node: Node, name: &str) -> Parsed<T> {
    optional(node, name)?.ok_or_else(|| error(node, format!("<{}> needs {name}", node.tag_name().name())))
}

fn error(node: Node, message: impl Into<String>) -> LevelError {
    let place = node.document().text_pos_at(node.range().start);
    LevelError::new(message).at(place.row, place.col)
}
