//! The picture for a browser. Floors are sampled on a grid of pixels, so that no level makes a vast file.

use std::fmt::Write;

use npcc_nav::{Blocks, Body, Point, Solid, Walkable};

use super::{AreaKey, View};
use crate::report::printable;

/// Along the longer side.
const PIXELS: f32 = 1000.0;
const LEAST_WIDTH: usize = 720;
const LINE_HEIGHT: usize = 20;
/// How many heights are told apart.
const SHADES: usize = 8;
const AREA_HUES: [u32; AreaKey::MAX_KINDS] = [30, 200, 110, 290, 55, 340, 165, 245, 10, 85, 315, 185];

/// The level in pixels.
struct Raster {
    corner: [f32; 2],
    /// The side of a pixel, in metres.
    side: f32,
    size: [usize; 2],
    storey: f32,
}

pub fn svg(view: &View) -> String {
    let [min_x, min_z, max_x, max_z] = view.level.bounds();
    let side = (max_x - min_x).max(max_z - min_z) / PIXELS;
    let size = [max_x - min_x, max_z - min_z].map(|metres| ((metres / side).round() as usize).max(1));
    let raster = Raster { corner: [min_x, min_z], side, size, storey: view.storey() };
    let mut areas = AreaKey::new(view.walker);
    let floors = floors(view, &raster, &mut areas);
    let (key, lines) = key(view, &raster, &areas);
    let ([columns, rows], zoom) = (size, 1.0 / side);
    let (width, height) = (columns.max(LEAST_WIDTH), rows + lines * LINE_HEIGHT + LINE_HEIGHT / 2);
    let (left, top, fixtures, route) = (0.0 - min_x, 0.0 - min_z, fixtures(view, side), route(view, side));
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}">
<radialGradient id="glow"><stop stop-color="#fb0" stop-opacity=".8"/>
<stop offset="1" stop-color="#fb0" stop-opacity="0"/></radialGradient>
<rect width="{width}" height="{height}" fill="#22262e"/>
<g shape-rendering="crispEdges">
{floors}</g>
<g transform="scale({zoom}) translate({left} {top})" stroke-linejoin="round">
{fixtures}{route}</g>
<rect y="{rows}" width="{width}" height="{height}" fill="#fff"/>
<g font-family="sans-serif" font-size="13">
{key}</g>
</svg>
"##
    )
}

/// Floors, darker the farther they are from the storey; over them, areas, and where the body has no room.
fn floors<'a>(view: &View<'a>, raster: &Raster, areas: &mut AreaKey<'a>) -> String {
    // A body about a pixel wide leaves the thinnest wall visible.
    let body = view.walker.agent.body;
    let speck = Body::new(raster.side.min(0.1).min(body.radius), body.height);
    let (floors, room) = (raster.heights(&view.level.walkable(speck)), raster.heights(&view.walker.on(view.level)));
    let shade =
        |pixel: usize| floors[pixel].map(|y| (((y - raster.storey).abs().sqrt() * 3.0) as usize).min(SHADES - 1));
    let has_areas = view.level.terrain_kinds().next().is_some() || view.level.areas().next().is_some();
    let area = |pixel: usize| {
        let [x, z] = raster.centre([pixel % raster.size[0], pixel / raster.size[0]]);
        areas.number(view.level.area_at([x, floors[pixel].filter(|_| has_areas)?, z])?)
    };
    let is_cramped =
        |pixel: usize| floors[pixel].is_some_and(|y| room[pixel].is_none_or(|its| (its - y).abs() > body.height / 2.0));
    raster.paths(shade, |shade| format!(r#"fill="hsl(215,15%,{}%)""#, 94 - shade * 8))
        + &raster.paths(area, area_fill)
        + &raster.paths(|pixel| is_cramped(pixel).then_some(0), |_| r##"fill="#22262e" fill-opacity=".14""##.into())
}

fn area_fill(number: usize) -> String {
    format!(r#"fill="hsl({},70%,50%)" fill-opacity=".4""#, AREA_HUES[number])
}

/// In metres. `pen` is the side of a pixel.
fn fixtures(view: &View, pen: f32) -> String {
    let (level, mut text) = (view.level, String::new());
    let rect = |Solid { min, max }: &Solid, style: &str| {
        let ([x, _, z], [width, depth]) = (min, [0, 2].map(|axis| (max[axis] - min[axis]).max(pen)));
        format!(
            "<rect x=\"{x}\" y=\"{z}\" width=\"{width}\" height=\"{depth}\" stroke-width=\"{}\" {style}/>\n",
            2.0 * pen
        )
    };
    for (id, solid) in level.boxes() {
        match level.box_blocks(id) {
            Some(Blocks::Sight) => text += &rect(solid, r##"fill="#667" fill-opacity=".3""##),
            Some(Blocks::Movement) => text += &rect(solid, r##"fill="none" stroke="#3bd""##),
            _ => {}
        }
    }
    for (_, door) in level.doors() {
        text += &rect(&door.bounds, if door.open { r##"fill="none" stroke="#a62""## } else { r##"fill="#a62""## });
    }
    for (_, light) in level.lights().filter(|(_, light)| light.lit) {
        text += &dot(light.position, light.radius, r#"fill="url(#glow)""#);
    }
    for (id, link) in level.links() {
        let is_usable = level.link_kind(id).is_none_or(|kind| view.walker.may_cross(kind));
        let dashes = if is_usable { String::new() } else { format!(r#" stroke-dasharray="{}""#, 4.0 * pen) };
        text += &line(&[link.from, link.to], 2.5 * pen, &format!(r##"stroke="#93c"{dashes}"##));
        text += &dot(link.to, 5.0 * pen, r##"fill="#93c""##);
    }
    text
}

/// In metres.
fn route(view: &View, pen: f32) -> String {
    let points: Vec<_> = view.waypoints().iter().map(|waypoint| waypoint.position).collect();
    let mut text = line(&points, 3.5 * pen, r##"stroke="#06c""##);
    text.extend(points.first().map(|&start| dot(start, 7.0 * pen, r##"fill="#2a4""##)));
    let goal_fill = if view.cause.is_some() { r##"fill="#d22""## } else { r##"fill="#06c""## };
    text.extend(view.goal.map(|goal| dot(goal, 7.0 * pen, goal_fill)));
    let ring = format!(r##"id="cause" fill="none" stroke="#d22" stroke-width="{}""##, 3.0 * pen);
    text.extend(view.cause.and_then(|cause| cause.place).map(|place| dot(place, 22.0 * pen, &ring)));
    text
}

/// The words under the picture, and how many lines they take.
fn key(view: &View, raster: &Raster, areas: &AreaKey) -> (String, usize) {
    let [min_x, min_z, max_x, max_z] = view.level.bounds();
    let extent =
        format!("x {min_x:.1} to {max_x:.1} across, z {min_z:.1} to {max_z:.1} down, at y {:.1}.", raster.storey);
    let mut lines = vec![(None, format!("{extent} The body's centre keeps out of the shaded rims."))];
    let mut entry = |colour: &str, words: &str| lines.push((Some(format!(r#"fill="{colour}""#)), words.to_owned()));
    if let Some(cause) = view.cause {
        entry("#d22", &cause.message);
    }
    if view.level.doors().next().is_some() {
        entry("#a62", "door; hollow while open");
    }
    if view.level.links().next().is_some() {
        entry("#93c", "link; dashed if it may not be used");
    }
    lines.extend(areas.0.iter().enumerate().map(|(number, &kind)| (Some(area_fill(number)), kind.into())));
    let mut text = String::new();
    for (index, (fill, words)) in lines.iter().enumerate() {
        let (y, x) = (raster.size[1] + (index + 1) * LINE_HEIGHT, if fill.is_some() { 26 } else { 8 });
        text.extend(fill.iter().map(|fill| format!(r#"<rect x="8" y="{}" width="12" height="12" {fill}/>"#, y - 11)));
        let words = printable(words).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let _ = writeln!(text, r#"<text x="{x}" y="{y}">{words}</text>"#);
    }
    (text, lines.len())
}

fn dot([x, _, z]: Point, radius: f32, style: &str) -> String {
    format!("<circle cx=\"{x:.2}\" cy=\"{z:.2}\" r=\"{radius}\" {style}/>\n")
}

fn line(points: &[Point], width: f32, style: &str) -> String {
    let points: Vec<_> = points.iter().map(|[x, _, z]| format!("{x:.2},{z:.2}")).collect();
    format!("<polyline points=\"{}\" fill=\"none\" stroke-width=\"{width}\" {style}/>\n", points.join(" "))
}

impl Raster {
    fn centre(&self, pixel: [usize; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.corner[axis] + (pixel[axis] as f32 + 0.5) * self.side)
    }

    /// By pixel, the height of the place to stand that is nearest to the storey.
    fn heights(&self, walkable: &Walkable) -> Vec<Option<f32>> {
        let mut heights = vec![None::<f32>; self.size[0] * self.size[1]];
        let pixels = |axis: usize, low: f32, high: f32| {
            let pixel =
                |metres: f32| (((metres - self.corner[axis]) / self.side).round() as usize).min(self.size[axis]);
            pixel(low)..pixel(high)
        };
        let between = |a: Point, b: Point, share: f32| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * share);
        for [near_left, near_right, far_right, far_left] in walkable.regions() {
            for row in pixels(1, near_left[2], far_left[2]) {
                let share = (self.centre([0, row])[1] - near_left[2]) / (far_left[2] - near_left[2]);
                let (left, right) = (between(near_left, far_left, share), between(near_right, far_right, share));
                for column in pixels(0, left[0], right[0]) {
                    let [x, z] = self.centre([column, row]);
                    let rough = left[1] + (right[1] - left[1]) * (x - left[0]) / (right[0] - left[0]);
                    let is_level = [near_right, far_right, far_left].iter().all(|corner| corner[1] == near_left[1]);
                    let y = if is_level {
                        rough
                    } else {
                        walkable.place([x, rough + 0.25, z]).map_or(rough, |feet| feet[1])
                    };
                    let known = &mut heights[row * self.size[0] + column];
                    if known.is_none_or(|known| (y - self.storey).abs() < (known - self.storey).abs()) {
                        *known = Some(y);
                    }
                }
            }
        }
        heights
    }

    /// A path for each class of pixel. Rows that are alike are drawn as one.
    fn paths(&self, class: impl FnMut(usize) -> Option<usize>, style: impl Fn(usize) -> String) -> String {
        let classes: Vec<_> = (0..self.size[0] * self.size[1]).map(class).collect();
        let rows: Vec<_> = classes.chunks(self.size[0]).collect();
        let (mut outlines, mut row) = (std::collections::BTreeMap::<usize, String>::new(), 0);
        for alike in rows.chunk_by(PartialEq::eq) {
            let mut column = 0;
            for run in alike[0].chunk_by(PartialEq::eq) {
                if let Some(class) = run[0] {
                    let _ = write!(
                        outlines.entry(class).or_default(),
                        "M{column} {row}h{0}v{1}h-{0}z",
                        run.len(),
                        alike.len()
                    );
                }
                column += run.len();
            }
            row += alike.len();
        }
        outlines.into_iter().map(|(class, outline)| format!("<path {} d=\"{outline}\"/>\n", style(class))).collect()
    }
}
