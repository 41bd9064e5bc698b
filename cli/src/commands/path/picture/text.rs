//! The picture for a terminal.

use npcc_nav::{Level, Point};

use super::{AreaKey, View};
use crate::report::printable;

const TEXT_COLUMNS: usize = 100;
const TEXT_ROWS: usize = 60;
const KEY: [(&str, &str); 12] = [
    (".", "floor"),
    ("+", "higher"),
    ("_", "lower"),
    ("#", "wall or void"),
    ("|", "thin wall on the left"),
    ("-", "thin wall above"),
    ("D", "shut door"),
    ("/", "open door"),
    ("H", "link"),
    ("!", "light"),
    ("A * B", "route"),
    ("X", "what stops it"),
];

/// The level in squares of one or more cells.
struct Plan<'a> {
    level: &'a Level,
    /// Cells to a square, along x and z.
    scale: [usize; 2],
    size: [usize; 2],
    /// The height of the storey in view.
    storey: f32,
}

impl Plan<'_> {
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

    /// The symbol for a wall that lies between a square and the one before it, but fills neither.
    fn thin_wall(&self, column: usize, row: usize, rise: f32) -> Option<char> {
        let is_walled = |x: Option<usize>, z: Option<usize>| {
            let before = x.zip(z).filter(|&(x, z)| self.rise(x, z) == Some(rise)).map(|(x, z)| self.centre(x, z, rise));
            before.is_some_and(|before| self.level.wall_between_feet(before, self.centre(column, row, rise)))
        };
        let left = (self.scale[0] == 1 && is_walled(column.checked_sub(1), Some(row))).then_some('|');
        left.or_else(|| (self.scale[0] == 1 && is_walled(Some(column), row.checked_sub(1))).then_some('-'))
    }

    fn centre(&self, column: usize, row: usize, rise: f32) -> Point {
        let along = |axis: usize, square: usize| {
            self.level.bounds()[axis] + (square as f32 + 0.5) * self.scale[axis] as f32 * self.level.cell_size()
        };
        [along(0, column), self.storey + rise, along(1, row)]
    }

    /// In squares.
    fn position(&self, [x, _, z]: Point) -> [f32; 2] {
        let bounds = self.level.bounds();
        [0, 1].map(|axis| ([x, z][axis] - bounds[axis]) / (self.level.cell_size() * self.scale[axis] as f32))
    }
}

pub fn text(view: &View) -> String {
    let (level, [columns, rows]) = (view.level, view.level.size());
    let across = columns.div_ceil(TEXT_COLUMNS).max(rows.div_ceil(2 * TEXT_ROWS));
    // A character is about twice as tall as it is wide.
    let down = if across == 1 && rows <= TEXT_ROWS { 1 } else { 2 * across };
    let size = [columns.div_ceil(across), rows.div_ceil(down)];
    let plan = Plan { level, scale: [across, down], size, storey: view.storey() };
    let mut areas = AreaKey::new(view.walker);
    let mut symbol = |column, row| match plan.rise(column, row) {
        Some(rise) if rise >= view.walker.agent.body.height => '#',
        Some(rise) if rise >= 0.25 => '+',
        Some(rise) if rise <= -0.25 => '_',
        Some(rise) => plan.thin_wall(column, row, rise).unwrap_or_else(|| {
            level.area_at(plan.centre(column, row, rise)).and_then(|kind| areas.number(kind)).map_or('.', area_symbol)
        }),
        None => '#',
    };
    let mut lines: Vec<Vec<char>> =
        (0..size[1]).map(|row| (0..size[0]).map(|column| symbol(column, row)).collect()).collect();
    let mut mark = |[x, z]: [f32; 2], symbol: char| {
        if let Some(square) = lines.get_mut(z as usize).and_then(|line| line.get_mut(x as usize)) {
            *square = symbol;
        }
    };
    let doors = level.doors().map(|(_, door)| door);
    for door in doors.filter(|door| door.bounds.max[1] > plan.storey && door.bounds.min[1] < plan.storey + 1.0) {
        let [min, max] = [door.bounds.min, door.bounds.max].map(|corner| plan.position(corner));
        let squares = |axis: usize| {
            min[axis] as usize..(max[axis].ceil() as usize).max(min[axis] as usize + 1).min(plan.size[axis])
        };
        for (x, z) in squares(1).flat_map(|z| squares(0).map(move |x| (x, z))) {
            mark([x as f32, z as f32], if door.open { '/' } else { 'D' });
        }
    }
    for leg in view.waypoints().windows(2) {
        let (from, to) = (plan.position(leg[0].position), plan.position(leg[1].position));
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
        for step in 0..=steps as u32 {
            mark([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * step as f32 / steps), '*');
        }
    }
    level.lights().filter(|(_, light)| light.lit).for_each(|(_, light)| mark(plan.position(light.position), '!'));
    level.links().flat_map(|(_, link)| [link.from, link.to]).for_each(|end| mark(plan.position(end), 'H'));
    let (start, blocked) =
        (view.waypoints().first().map(|start| start.position), view.cause.and_then(|cause| cause.place));
    for (point, symbol) in [(start, 'A'), (view.goal, 'B'), (blocked, 'X')] {
        point.into_iter().for_each(|point| mark(plan.position(point), symbol));
    }

    let [min_x, min_z, max_x, max_z] = level.bounds();
    let picture: String = lines.into_iter().flat_map(|line| line.into_iter().chain(['\n'])).collect();
    let known = KEY.iter().filter(|(symbols, _)| picture.contains(|symbol| symbol != ' ' && symbols.contains(symbol)));
    let key = known.map(|(symbols, meaning)| format!("{symbols} {meaning}"));
    let kinds = areas
        .0
        .iter()
        .enumerate()
        .map(|(number, kind)| format!("{} {}", area_symbol(number), printable(kind).replace('\n', " ")));
    let key = key.chain(kinds).collect::<Vec<_>>().join("  ");
    format!(
        "x {min_x:.1} to {max_x:.1} across, z {min_z:.1} to {max_z:.1} down, at y {:.1}\n{picture}{key}\n",
        plan.storey
    )
}

fn area_symbol(number: usize) -> char {
    char::from(b'a' + number as u8)
}
