//! Where objects and collision shapes lie on the ground.
//!
//! Each is placed on the *screen* as Tiled draws it, and brought from there to tiles. In an orthogonal map that is only
//! a scale. In an isometric one it matters, since pictures and rotations belong to the screen and not to the ground.

use super::assets::Placed;
use super::model::{Map, Object, Outline};
use crate::formats::canvas::Shape;
use crate::math::cosine;

type Pixels = [f64; 2];

const ROUND_CORNERS: u32 = 32;
/// Corners farther out than this, in tiles, are drawn in, which bounds the time that an edge takes.
const FARTHEST: f64 = 1.0e6;

/// The ground that a whole object stands on. `offset` is its layer's.
pub(super) fn footprint(map: &Map, object: &Object, placed: Option<&Placed>, offset: Pixels) -> Shape {
    let view = View::of(map);
    let Some(placed) = placed else {
        let (points, is_closed) = outline(object);
        let on_screen = view.turned_about(object, offset);
        return view.shape(points.into_iter().map(|point| on_screen(view.to_screen(point))), is_closed);
    };
    let picture = Picture::of_object(map, object, placed);
    let [width, height] = picture.size;
    let corners = match view.is_isometric {
        // It stands on the diamond at the foot of its picture. The rest is its height.
        true => {
            let deep = (width * map.tile_size[1] / map.tile_size[0] / height).min(1.0);
            [[0.5, 1.0 - deep], [1.0, 1.0 - deep / 2.0], [0.5, 1.0], [0.0, 1.0 - deep / 2.0]]
        }
        false => [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
    };
    let on_screen = view.turned_about(object, offset);
    view.shape(corners.into_iter().map(|[x, y]| on_screen(add(picture.corner, [x * width, y * height]))), true)
}

/// The collision shapes of a tile object.
pub(super) fn collisions_of_object(
    map: &Map,
    object: &Object,
    placed: &Placed,
    offset: Pixels,
) -> impl Iterator<Item = Shape> {
    let view = View::of(map);
    collisions(view, placed, Picture::of_object(map, object, placed), view.turned_about(object, offset))
}

/// The collision shapes of a tile that is on a tile layer, at column 0 and row 0.
pub(super) fn collisions_on_layer(map: &Map, placed: &Placed) -> impl Iterator<Item = Shape> {
    let (view, [width, height]) = (View::of(map), map.tile_size);
    let own = own_size(map, placed);
    let frame = if placed.tileset.fits_grid { map.tile_size } else { own };
    let frame_height = if placed.flips[2] { frame[0] } else { frame[1] };
    // A picture stands on the bottom left corner of the box round its cell.
    let corner = [if view.is_isometric { -width / 2.0 } else { 0.0 }, height - frame_height];
    collisions(view, placed, Picture::framed(placed, own, corner, frame), |point| point)
}

fn collisions(
    view: View,
    placed: &Placed,
    picture: Picture,
    on_screen: impl Fn(Pixels) -> Pixels,
) -> impl Iterator<Item = Shape> {
    let (editor, origin) = match placed.tileset.isometric_grid {
        Some(tile) => (View { tile, is_isometric: true }, [tile[0] / 2.0, picture.own[1] - tile[1]]),
        None => (View { tile: [1.0; 2], is_isometric: false }, [0.0; 2]),
    };
    placed.tile.shapes.iter().map(move |shape| {
        let ((points, is_closed), in_picture) = (outline(shape), editor.turned_about(shape, [0.0; 2]));
        let place = |point| on_screen(picture.place(add(origin, in_picture(editor.to_screen(point))), placed.flips));
        view.shape(points.into_iter().map(place), is_closed)
    })
}

/// An object's corners about its position, before it is turned, and whether the last joins the first.
fn outline(object: &Object) -> (Vec<Pixels>, bool) {
    let [width, height] = object.size.map(|pixels| pixels.unwrap_or(0.0));
    // A box with corners of these radii. Each quarter has both its ends, so that straight sides are exact.
    let rounded = |radii: Pixels| {
        let steps = (0..4)
            .flat_map(|quarter| (0..=ROUND_CORNERS / 4).map(move |step| (quarter, quarter * ROUND_CORNERS / 4 + step)));
        let corner = |(quarter, step): (u32, u32)| {
            let [cos, sin] = direction(f64::from(step) * 360.0 / f64::from(ROUND_CORNERS));
            let x = if matches!(quarter, 0 | 3) { width - radii[0] } else { radii[0] };
            let y = if quarter < 2 { height - radii[1] } else { radii[1] };
            [x + cos * radii[0], y + sin * radii[1]]
        };
        steps.map(corner).collect()
    };
    match &object.outline {
        _ if !object.has_extent() => (Vec::new(), false),
        Some(Outline::Line(points)) => (points.to_vec(), false),
        Some(Outline::Polygon(points)) => (points.to_vec(), true),
        Some(Outline::Ellipse) => (rounded([width / 2.0, height / 2.0]), true),
        Some(Outline::Capsule) => (rounded([width.min(height) / 2.0; 2]), true),
        Some(Outline::Nothing) | None => (vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]], true),
    }
}

/// How a grid is drawn. The corner of its first tile is at the screen's origin.
#[derive(Clone, Copy)]
struct View {
    tile: Pixels,
    is_isometric: bool,
}

impl View {
    fn of(map: &Map) -> Self {
        Self { tile: map.tile_size, is_isometric: map.is_isometric() }
    }

    /// From an object's coordinates. In an isometric grid those run along the ground, a tile's height to a tile.
    fn to_screen(self, [x, y]: Pixels) -> Pixels {
        if self.is_isometric { [(x - y) * self.tile[0] / self.tile[1] / 2.0, (x + y) / 2.0] } else { [x, y] }
    }

    /// Takes a step on the screen from an object's position to where it leads, once the object is turned.
    fn turned_about(self, object: &Object, offset: Pixels) -> impl Fn(Pixels) -> Pixels + use<> {
        // In an isometric map a layer's offset only lifts the picture.
        let origin = add(self.to_screen(object.position), if self.is_isometric { [0.0; 2] } else { offset });
        let [cos, sin] = direction(object.rotation.unwrap_or(0.0));
        move |[x, y]| add(origin, [x * cos - y * sin, x * sin + y * cos])
    }

    fn shape(self, on_screen: impl Iterator<Item = Pixels>, is_closed: bool) -> Shape {
        let in_tiles = |[x, y]: Pixels| {
            let (x, y) = (x / self.tile[0], y / self.tile[1]);
            let tiles = if self.is_isometric { [y + x, y - x] } else { [x, y] };
            tiles.map(|tiles| if tiles.is_nan() { 0.0 } else { tiles.clamp(-FARTHEST, FARTHEST) as f32 })
        };
        Shape { corners: on_screen.map(in_tiles).collect(), is_closed }
    }
}

/// A tile's image as it is drawn.
struct Picture {
    /// The size of the image itself.
    own: Pixels,
    /// The top left.
    corner: Pixels,
    size: Pixels,
}

impl Picture {
    /// About the object's position, before it is turned.
    fn of_object(map: &Map, object: &Object, placed: &Placed) -> Self {
        let own = own_size(map, placed);
        let frame = [0, 1].map(|axis| object.size[axis].filter(|&pixels| pixels != 0.0).unwrap_or(own[axis]));
        let anchor = placed.tileset.anchor.unwrap_or([if map.is_isometric() { 0.5 } else { 0.0 }, 1.0]);
        Self::framed(placed, own, [0, 1].map(|axis| -anchor[axis] * frame[axis]), frame)
    }

    /// Scaled to a frame whose top left is `corner`, and moved by the tileset's offset, which is scaled too.
    fn framed(placed: &Placed, own: Pixels, corner: Pixels, frame: Pixels) -> Self {
        let scale = [0, 1].map(|axis| frame[axis] / own[axis]);
        let scale = if placed.tileset.keeps_aspect { [scale[0].min(scale[1]); 2] } else { scale };
        let size = [0, 1].map(|axis| own[axis] * scale[axis]);
        let shift = [0, 1].map(|axis| (frame[axis] - size[axis]) / 2.0 + placed.tileset.offset[axis] * scale[axis]);
        Self { own, corner: add(corner, shift), size }
    }

    /// Where a pixel of the image is drawn.
    fn place(&self, pixel: Pixels, flips: [bool; 3]) -> Pixels {
        let along = |axis: usize| {
            let source = if flips[2] { 1 - axis } else { axis };
            let share = pixel[source] / self.own[source];
            self.size[source] * if flips[axis] { 1.0 - share } else { share }
        };
        add(self.corner, [along(0), along(1)])
    }
}

fn own_size(map: &Map, placed: &Placed) -> Pixels {
    placed.tile.size.or(placed.tileset.tile_size).unwrap_or(map.tile_size)
}

fn direction(degrees: f64) -> Pixels {
    if degrees == 0.0 { [1.0, 0.0] } else { [cosine(degrees), cosine(degrees - 90.0)] }
}

fn add(a: Pixels, b: Pixels) -> Pixels {
    [a[0] + b[0], a[1] + b[1]]
}
