//! What Tiled's files hold, as far as it matters to walking. Lengths are pixels, with y down, and angles are degrees.

use std::collections::BTreeMap;
use std::sync::Arc;

/// The bits of a tile id that are not flips and turns.
pub(super) const ID_BITS: u32 = 0x0fff_ffff;

pub(super) struct Map {
    pub orientation: String,
    pub size: [u32; 2],
    pub tile_size: [f64; 2],
    pub is_infinite: bool,
    /// Each with the id of its first tile.
    pub tilesets: Vec<(u32, Source)>,
    pub layers: Vec<Layer>,
}

pub(super) enum Source {
    Embedded(Tileset),
    File(String),
}

#[derive(Default)]
pub(super) struct Tileset {
    pub tile_size: Option<[f64; 2]>,
    /// How far its tiles are drawn from where they are placed.
    pub offset: [f64; 2],
    /// Where a tile object's position is in its picture, from (0, 0) at the top left to (1, 1).
    pub anchor: Option<[f64; 2]>,
    /// The size of a tile of the isometric grid that collision shapes are drawn on, if they are.
    pub isometric_grid: Option<[f64; 2]>,
    /// Whether tile layers scale its tiles to the map's grid.
    pub fits_grid: bool,
    /// Whether a tile that is scaled keeps its proportions.
    pub keeps_aspect: bool,
    /// Those that the file says anything about, counted from 0.
    pub tiles: BTreeMap<u32, Tile>,
}

#[derive(Default)]
pub(super) struct Tile {
    pub is_solid: bool,
    pub area: Option<Arc<str>>,
    /// That of its own picture, in a collection of images.
    pub size: Option<[f64; 2]>,
    pub shapes: Vec<Object>,
}

#[derive(Clone, Default)]
pub(super) struct Nesting {
    /// The names of the groups that a layer is in, then its own.
    pub names: Vec<String>,
    pub offset: [f64; 2],
    pub area: Option<Arc<str>>,
}

pub(super) struct Layer {
    pub nesting: Nesting,
    pub content: Content,
}

pub(super) enum Content {
    Tiles(Vec<Chunk>),
    Objects(Vec<Object>),
}

pub(super) struct Chunk {
    pub first: [i32; 2],
    pub size: [u32; 2],
    pub ids: Vec<u32>,
}

/// What it leaves out comes from its template.
#[derive(Clone, Default)]
pub(super) struct Object {
    pub position: [f64; 2],
    pub size: [Option<f64>; 2],
    pub rotation: Option<f64>,
    pub tile: Option<u32>,
    /// None for a rectangle.
    pub outline: Option<Outline>,
    pub area: Option<Arc<str>>,
    pub template: Option<String>,
}

#[derive(Clone)]
pub(super) enum Outline {
    Ellipse,
    Capsule,
    Polygon(Arc<[[f64; 2]]>),
    Line(Arc<[[f64; 2]]>),
    /// A point or a text.
    Nothing,
}

pub(super) struct Template {
    pub object: Object,
    /// The file that the object's tile is counted in, with the id of its first tile.
    pub tileset: Option<(u32, String)>,
}

/// The custom properties that npcc gives a meaning to.
#[derive(Default)]
pub(super) struct Properties {
    pub is_solid: bool,
    pub area: Option<Arc<str>>,
}

impl Properties {
    pub fn with(mut self, name: &str, value: &str, is_text: bool) -> Self {
        self.is_solid |= ["collides", "solid"].iter().any(|known| name.eq_ignore_ascii_case(known))
            && value.eq_ignore_ascii_case("true");
        if is_text && name.eq_ignore_ascii_case("area") {
            self.area = Some(value.trim().into());
        }
        self
    }
}

/// The meaning of a tileset's `objectalignment`.
pub(super) fn anchor(alignment: &str) -> Option<[f64; 2]> {
    let names = ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];
    let index = names.iter().position(|&name| name == alignment)?;
    Some([index % 3, index / 3].map(|halves| halves as f64 / 2.0))
}

/// A width and a height, if both are known and above 0.
pub(super) fn size(width: Option<f64>, height: Option<f64>) -> Option<[f64; 2]> {
    Some([width?, height?]).filter(|size| size.iter().all(|&pixels| pixels > 0.0))
}

impl Map {
    pub fn is_isometric(&self) -> bool {
        self.orientation == "isometric"
    }
}

impl Layer {
    pub fn is_objects(&self) -> bool {
        matches!(self.content, Content::Objects(_))
    }
}

impl Nesting {
    pub fn inside(&self, name: &str, offset: [f64; 2], properties: Properties) -> Self {
        Self {
            names: self.names.iter().cloned().chain([name.to_owned()]).collect(),
            offset: [self.offset[0] + offset[0], self.offset[1] + offset[1]],
            area: properties.area.or_else(|| self.area.clone()),
        }
    }
}

impl Object {
    /// With what it leaves out taken from its template's object. Its tile is left, since the two count tiles differently.
    pub fn over(&self, template: &Self) -> Self {
        Self {
            position: self.position,
            size: [0, 1].map(|axis| self.size[axis].or(template.size[axis])),
            rotation: self.rotation.or(template.rotation),
            tile: self.tile,
            outline: self.outline.as_ref().or(template.outline.as_ref()).cloned(),
            area: self.area.as_ref().or(template.area.as_ref()).cloned(),
            template: None,
        }
    }

    /// Whether it is more than a point.
    pub fn has_extent(&self) -> bool {
        match self.outline {
            Some(Outline::Nothing) => false,
            Some(Outline::Polygon(_) | Outline::Line(_)) => true,
            _ => self.size.iter().flatten().any(|&pixels| pixels != 0.0),
        }
    }
}
