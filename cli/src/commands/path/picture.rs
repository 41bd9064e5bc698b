//! A level and a route from above, as text and as SVG. X runs to the right and z down the page, as in a tile editor.

use std::fmt::Write;

use npcc_nav::{Body, Level, Point, Route, RouteStatus};

const TEXT_COLUMNS: usize = 100;
const TEXT_ROWS: usize = 60;
/// The most squares along a side of the SVG; a larger level is drawn more coarsely.
const SVG_SQUARES: usize = 1024;
/// How many heights the SVG tells apart.
const SHADES: usize = 8;

/// The level in squares of one or more cells.
struct Plan<'a> {
    level: &'a Level,
    /// Cells to a square, along x and z.
    scale: [usize; 2],
    size: [usize; 2],
    /// The height of the storey in view: the start of the route, or the commonest floor.
    storey: f32,
    head_room: f32,
}

impl<'a> Plan<'a> {
    fn new(level: &'a Level, scale: [usize; 2], body: Body, route: Option<&Route>) -> Self {
        let size = [0, 1].map(|axis| level.size()[axis].div_ceil(scale[axis]));
        let mut plan = Self { level, scale, size, storey: 0.0, head_room: body.height };
        plan.storey =
            route.and_then(|route| route.waypoints.first()).map_or_else(|| plan.median_floor(), |w| w.position[1]);
        plan
    }

    fn median_floor(&self) -> f32 {
        let squares = (0..self.size[1]).flat_map(|row| (0..self.size[0]).map(move |column| (column, row)));
        let lowest = |(column, row)| self.level.floors(column * self.scale[0], row * self.scale[1]).next();
        let mut heights: Vec<f32> = squares.filter_map(lowest).collect();
        heights.sort_by(f32::total_cmp);
        heights.get(heights.len() / 2).copied().unwrap_or(0.0)
    }

    /// The height above the storey of the floor in a square. Walls are thin, so the most unlike cell wins, and a
    /// cell with no floor wins if it fills a line across the square.
    fn rise(&self, column: usize, row: usize) -> Option<f32> {
        let cells = |axis: usize, square: usize| {
            square * self.scale[axis]..((square + 1) * self.scale[axis]).min(self.level.size()[axis])
        };
        let (mut rise, mut bare) = (0.0f32, 0);
        for (x, z) in cells(1, row).flat_map(|z| cells(0, column).map(move |x| (x, z))) {
            match self.level.floors(x, z).map(|y| y - self.storey).min_by(|a, b| a.abs().total_cmp(&b.abs())) {
                Some(nearest) if nearest.abs() > rise.abs() => rise = nearest,
                Some(_) => {}
                None => bare += 1,
            }
        }
        (bare < cells(0, column).len().min(cells(1, row).len())).then_some(rise)
    }

    /// In squares.
    fn position(&self, [x, _, z]: Point) -> [f32; 2] {
        let bounds = self.level.bounds();
        [0, 1].map(|axis| ([x, z][axis] - bounds[axis]) / (self.level.cell_size() * self.scale[axis] as f32))
    }
}

pub fn text(level: &Level, body: Body, route: Option<&Route>) -> String {
    let [columns, rows] = level.size();
    let across = columns.div_ceil(TEXT_COLUMNS).max(rows.div_ceil(2 * TEXT_ROWS));
    // A character is about twice as tall as it is wide.
    let down = if across == 1 && rows <= TEXT_ROWS { 1 } else { 2 * across };
    let plan = Plan::new(level, [across, down], body, route);
    let symbol = |column, row| match plan.rise(column, row) {
        Some(rise) if rise.abs() < 0.25 => '.',
        Some(rise) if rise < 0.0 => '_',
        Some(rise) if rise < plan.head_room => '+',
        _ => '#',
    };
    let mut lines: Vec<Vec<char>> =
        (0..plan.size[1]).map(|row| (0..plan.size[0]).map(|column| symbol(column, row)).collect()).collect();
    let mut mark = |[x, z]: [f32; 2], symbol: char| {
        if let Some(square) = lines.get_mut(z as usize).and_then(|line| line.get_mut(x as usize)) {
            *square = symbol;
        }
    };
    let waypoints = route.map_or(&[][..], |route| &route.waypoints);
    for leg in waypoints.windows(2) {
        let (from, to) = (plan.position(leg[0].position), plan.position(leg[1].position));
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
        for step in 0..=steps as u32 {
            mark([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * step as f32 / steps), '*');
        }
    }
    level.lights().filter(|(_, light)| light.lit).for_each(|(_, light)| mark(plan.position(light.position), '!'));
    level.links().flat_map(|(_, link)| [link.from, link.to]).for_each(|end| mark(plan.position(end), 'H'));
    for (waypoint, symbol) in waypoints.first().into_iter().chain(waypoints.last()).zip(['A', 'B']) {
        mark(plan.position(waypoint.position), symbol);
    }

    let [min_x, min_z, max_x, max_z] = level.bounds();
    let mut text =
        format!("x {min_x:.1} to {max_x:.1} across, z {min_z:.1} to {max_z:.1} down, at y {:.1}\n", plan.storey);
    text.extend(lines.into_iter().flat_map(|line| line.into_iter().chain(['\n'])));
    text + ". floor  + higher  _ lower  # wall or void  H link  ! light  A * B route\n"
}

pub fn svg(level: &Level, body: Body, route: Option<&Route>) -> String {
    let [columns, rows] = level.size();
    let plan = Plan::new(level, [columns.max(rows).div_ceil(SVG_SQUARES); 2], body, route);
    let [width, height] = plan.size;
    let pen = width.max(height) as f32 / 400.0;
    let zoom = 1000.0 / width.max(height) as f32;
    let mut elements = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{:.0}" height="{:.0}">"#,
            (width as f32 * zoom).ceil(),
            (height as f32 * zoom).ceil()
        ),
        r##"<radialGradient id="glow"><stop stop-color="#fb0" stop-opacity=".8"/>"##.into(),
        r##"<stop offset="1" stop-color="#fb0" stop-opacity="0"/></radialGradient>"##.into(),
        format!(r##"<rect width="{width}" height="{height}" fill="#22262e"/>"##),
    ];
    for (shade, outline) in floor_outlines(&plan).iter().enumerate().filter(|(_, outline)| !outline.is_empty()) {
        let lightness = 94 - shade * 8;
        elements
            .push(format!(r#"<path fill="hsl(215,15%,{lightness}%)" shape-rendering="crispEdges" d="{outline}"/>"#));
    }
    let dot = |point, radius: f32, fill: &str| {
        let [x, z] = plan.position(point);
        format!(r#"<circle cx="{x:.2}" cy="{z:.2}" r="{radius:.2}" fill="{fill}"/>"#)
    };
    let line = |points: &[Point], style: String| {
        let points: Vec<_> =
            points.iter().map(|&point| plan.position(point)).map(|[x, z]| format!("{x:.2},{z:.2}")).collect();
        format!(r#"<polyline points="{}" fill="none" stroke-linejoin="round" {style}/>"#, points.join(" "))
    };
    for (_, light) in level.lights().filter(|(_, light)| light.lit) {
        elements.push(dot(light.position, light.radius / (level.cell_size() * plan.scale[0] as f32), "url(#glow)"));
    }
    for (_, link) in level.links() {
        elements.push(line(&[link.from, link.to], format!(r##"stroke="#93c" stroke-width="{pen:.2}""##)));
        elements.push(dot(link.to, 2.0 * pen, "#93c"));
    }
    if let Some(route) = route {
        let points: Vec<_> = route.waypoints.iter().map(|waypoint| waypoint.position).collect();
        let ending = if route.status == RouteStatus::Found { "#06c" } else { "#d22" };
        elements.push(line(&points, format!(r#"stroke="{ending}" stroke-width="{:.2}""#, 1.5 * pen)));
        let ends = points.first().into_iter().chain(points.last());
        elements.extend(ends.zip(["#2a4", ending]).map(|(&point, fill)| dot(point, 3.0 * pen, fill)));
    }
    elements.join("\n") + "\n</svg>\n"
}

/// For each shade, path data for its runs of squares. The farther a floor is from the storey, the darker.
fn floor_outlines(plan: &Plan) -> [String; SHADES] {
    let mut outlines: [String; SHADES] = Default::default();
    for row in 0..plan.size[1] {
        let shade = |column| plan.rise(column, row).map(|rise| ((rise.abs().sqrt() * 3.0) as usize).min(SHADES - 1));
        let shades: Vec<_> = (0..plan.size[0]).map(shade).collect();
        let mut column = 0;
        for run in shades.chunk_by(|a, b| a == b) {
            if let Some(shade) = run[0] {
                let _ = write!(outlines[shade], "M{column} {row}h{0}v1h-{0}z", run.len());
            }
            column += run.len();
        }
    }
    outlines
}
