//! What a body must keep its radius from: the edges at which a floor joins no other, and the walls that stand on it.

use super::Side;
use super::survey::{Floor, Survey};
use crate::geometry::mesh::Face;
use crate::geometry::polygon::Polygon;
use crate::math::{Flat, HAIR, Point, Rect, flat, flat_distance, lerp};

/// Pieces of one edge or wall are joined while their floors are within this many metres of each other's height.
const SAME_LEVEL: f32 = 0.1;
/// Metres between the places along a ledge at which a body may drop.
const DROP_SPACING: f32 = 1.5;
/// A column under a wall is tried against only so many of the latest stretches, which keeps the work linear.
const RECENT_STRETCHES: usize = 8;

pub(super) struct Obstacle {
    pub bounds: Rect,
    /// None if it fills its bounds.
    pub outline: Option<Box<Polygon>>,
    /// The height of the floor that it is an obstacle on.
    pub y: f32,
    pub radius: f32,
}

pub(super) struct Obstacles {
    pub list: Vec<Obstacle>,
    /// Whether their corners are rounded. Square corners make far fewer regions, and serve while all walls run along
    /// the axes and no two corners are so close that only a round body passes between them.
    pub are_round: bool,
}

/// The obstacles of a cluster, and the ledges in it that might be dropped from.
pub(super) fn find(survey: &Survey<'_>) -> (Obstacles, Vec<[Point; 2]>) {
    let (mut list, mut ledges) = (Vec::new(), Vec::new());
    Side::ALL.into_iter().for_each(|side| add_edges(survey, side, &mut list, &mut ledges));
    survey.walls.iter().for_each(|wall| add_wall(survey, wall, &mut list));
    let are_round =
        survey.has_slanting_edges || list.iter().any(|obstacle| obstacle.outline.is_some()) || has_pinch(survey, &list);
    (Obstacles { list, are_round }, ledges)
}

fn add_edges(survey: &Survey<'_>, side: Side, list: &mut Vec<Obstacle>, ledges: &mut Vec<[Point; 2]>) {
    let (lines, axis, grid) = (&survey.lines, side.axis(), survey.geometry.grid);
    // The obstacles that end at the last column along this line, and those that reach this one.
    let (mut open, mut reaching): (Vec<usize>, Vec<usize>) = Default::default();
    for across in 0..lines.count(axis) {
        let line = lines.at[axis][across + usize::from(side.sign() > 0.0)];
        let beyond = across.checked_add_signed(side.sign() as isize).filter(|&beyond| beyond < lines.count(axis));
        if beyond.is_none() && line != grid.bounds.min[axis] && line != grid.bounds.max[axis] {
            continue;
        }
        open.clear();
        for along in 0..lines.count(1 - axis) {
            let column = |across| survey.column(if axis == 0 { [across, along] } else { [along, across] });
            let end = |index: usize| if axis == 0 { [line, lines.at[1][index]] } else { [lines.at[0][index], line] };
            for floor in survey.floors.of(column(across)).iter().filter(|floor| floor.beside(side).is_none()) {
                let (bounds, y) = (Rect { min: end(along), max: end(along + 1) }, floor.y());
                let is_solid =
                    !survey.geometry.navmesh || beyond.is_some_and(|beyond| survey.has_box_at(column(beyond), y));
                let radius = if is_solid { survey.size.radius } else { 3.0 * grid.tolerance };
                let earlier =
                    open.iter().find(|&&index| (list[index].y - y).abs() <= SAME_LEVEL && list[index].radius == radius);
                let index = earlier.copied().unwrap_or_else(|| {
                    list.push(Obstacle { bounds, outline: None, y, radius });
                    list.len() - 1
                });
                list[index].bounds.max = bounds.max;
                reaching.push(index);
                if let Some(beyond) = beyond {
                    add_ledges(survey, floor, survey.floors.of(column(beyond)), bounds, side, ledges);
                }
            }
            open.clear();
            std::mem::swap(&mut open, &mut reaching);
        }
    }
}

fn add_ledges(
    survey: &Survey<'_>,
    floor: &Floor,
    beyond: &[Floor],
    edge: Rect,
    side: Side,
    ledges: &mut Vec<[Point; 2]>,
) {
    let (size, along) = (survey.size, 1 - side.axis());
    let Some(below) = beyond.iter().rfind(|below| below.high < floor.low - size.step - HAIR) else { return };
    if floor.y() - below.y() > survey.geometry.drop_height + HAIR || below.ceiling < floor.high + size.height - HAIR {
        return;
    }
    let Rect { min, max } = edge.within(survey.cluster);
    if min[along] >= max[along] || min[1 - along] > max[1 - along] {
        return;
    }
    // A slanting ledge is many short edges, of which only some get a drop.
    let marks = (max[along] / DROP_SPACING).floor() - (min[along] / DROP_SPACING).floor();
    let count = marks.max(f32::from(max[along] - min[along] > 2.0 * survey.spacing)) as u32;
    for index in 0..count {
        let at = lerp(min, max, (index as f32 + 0.5) / count as f32);
        ledges.push([(-1.0, floor.y()), (1.0, below.y())].map(|(toward, y)| {
            let mut point = [at[0], y, at[1]];
            point[2 * side.axis()] += toward * side.sign() * size.radius;
            point
        }));
    }
}

/// Adds the parts of a steep face that are between the knees and the head of a body on some floor.
fn add_wall(survey: &Survey<'_>, wall: &Face, list: &mut Vec<Obstacle>) {
    let (size, slack, triangle) = (survey.size, survey.lines.slack, Polygon::of(&wall.corners));
    let Some((bottom, top)) = triangle.range(1) else { return };
    // Each is a stretch of touching columns with a floor at about one height.
    let mut stretches: Vec<(Rect, Floor)> = Vec::new();
    survey.for_each_column_under(wall, -slack, |place, _| {
        let (rect, floors) = (survey.lines.rect(place), survey.floors.of(survey.column(place)));
        for floor in floors
            .iter()
            .filter(|floor| top > floor.high + size.step + HAIR && bottom < floor.high + size.height - HAIR)
        {
            let mut recent = stretches.iter_mut().rev().take(RECENT_STRETCHES);
            match recent.find(|(known, its)| known.meets(rect) && (its.high - floor.high).abs() <= SAME_LEVEL) {
                Some((known, _)) => *known = known.union(rect),
                None => stretches.push((rect, *floor)),
            }
        }
    });
    for (rect, floor) in stretches {
        let piece =
            triangle.over(rect.grown(slack)).between(1, floor.high + size.step + HAIR, floor.high + size.height - HAIR);
        let bounds = Rect::around(piece.corners().iter().copied());
        let slants = bounds.size().iter().all(|&metres| metres > 4.0 * slack);
        if !piece.corners().is_empty() {
            list.push(Obstacle { bounds, outline: slants.then(|| Box::new(piece)), y: floor.y(), radius: size.radius });
        }
    }
}

/// Whether the body fits between two corners that lie diagonally from each other, though a square one would not.
fn has_pinch(survey: &Survey<'_>, list: &[Obstacle]) -> bool {
    let width = 2.0 * survey.size.radius;
    let mut corners: Vec<Flat> = list.iter().flat_map(|obstacle| [obstacle.bounds.min, obstacle.bounds.max]).collect();
    corners.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    corners.dedup();
    let is_pinch = |a: Flat, b: Flat| {
        (a[1] - b[1]).abs() < width && flat_distance(a, b) > width && {
            let middle = lerp(a, b, 0.5);
            list.iter().all(|obstacle| obstacle.bounds.distance(middle) > obstacle.radius)
        }
    };
    corners
        .iter()
        .enumerate()
        .any(|(index, &a)| corners[index + 1..].iter().take_while(|b| b[0] - a[0] < width).any(|&b| is_pinch(a, b)))
}

impl Obstacle {
    /// The least and the greatest x at which a body would touch it, anywhere from one z to another.
    #[inline]
    pub fn shadow(&self, [near, far]: [f32; 2], is_round: bool) -> [f32; 2] {
        let (Rect { min, max }, radius) = (self.bounds, self.radius);
        let half_chord = |low: f32, high: f32| {
            let gap = (low - far).max(near - high).max(0.0);
            (gap <= radius).then(|| (radius * radius - gap * gap).sqrt())
        };
        let Some(outline) = &self.outline else {
            let reach = if is_round { half_chord(min[1], max[1]).unwrap_or(0.0) } else { radius };
            return [min[0] - reach, max[0] + reach];
        };
        let mut shadow = [f32::MAX, f32::MIN];
        let mut include = |x: f32| shadow = [shadow[0].min(x), shadow[1].max(x)];
        for (a, b) in outline.edges().map(|(a, b)| (flat(a), flat(b))) {
            half_chord(a[1], a[1])
                .into_iter()
                .for_each(|reach| [a[0] - reach, a[0] + reach].into_iter().for_each(&mut include));
            if a[1] == b[1] {
                continue;
            }
            // Where the edge, moved a radius to either side, crosses either z.
            let [across, along] = [b[1] - a[1], a[0] - b[0]].map(|part| part * radius / flat_distance(a, b));
            for (sign, z) in [(1.0, near), (1.0, far), (-1.0, near), (-1.0, far)] {
                let fraction = (z - sign * along - a[1]) / (b[1] - a[1]);
                if (0.0..=1.0).contains(&fraction) {
                    include(a[0] + (b[0] - a[0]) * fraction + sign * across);
                }
            }
        }
        shadow
    }
}
