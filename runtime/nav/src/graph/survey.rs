//! The floors in and around one cluster that have room for a body, and which of them it can step between.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lines::{Lines, MAX_LINES, Outlines};
use super::{Side, Size};
use crate::geometry::Geometry;
use crate::geometry::floors::{Span, floors, stack};
use crate::geometry::grid;
use crate::geometry::lights::Rings;
use crate::geometry::mesh::Face;
use crate::geometry::polygon::Polygon;
use crate::limits;
use crate::math::{Flat, HAIR, Point, Rect, clamp, lerp, unsigned_zero};
use crate::spec::{Agent, Blocks, DoorId};

/// A gap between two floors that is no wider than this, in metres, is stepped over.
pub(super) const CRACK: f32 = 0.25;
/// The slanting edges of floors are found to this many metres, unless the level would need more than so many columns.
const FINEST: f32 = 0.125;
const FINE_COLUMNS: f32 = 4.0e6;
/// Things that overlap each leave a piece in every column under them, and each adds columns, so pieces grow as the cube of
/// their number. A cluster that would have more than this gets fewer lines, down to about one for each cell.
const MAX_PIECES: u64 = 8_000_000;
const NO_FLOOR: u32 = u32::MAX;

pub(super) struct Survey<'a> {
    pub geometry: &'a Geometry,
    pub size: Size,
    index: usize,
    pub cluster: Rect,
    pub lines: Lines,
    /// The matter in each column, lowest first.
    spans: Columns<Span>,
    pub floors: Columns<Floor>,
    /// The faces that are too steep to walk on.
    pub walls: Vec<Face>,
    /// How finely slanting edges are found.
    pub spacing: f32,
    pub has_slanting_edges: bool,
    /// Whether anything is above a floor.
    pub has_ceilings: bool,
    pub door_sets: Vec<Vec<DoorId>>,
    /// Those that a stealthy body's floors are in, counted from 1.
    pub ring_sets: Vec<Rings>,
}

/// A list for each column, row by row.
pub(super) struct Columns<T> {
    starts: Vec<u32>,
    pub items: Vec<T>,
}

#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub low: f32,
    pub high: f32,
    pub ceiling: f32,
    /// By [`Side`], the floor that it joins, or [`NO_FLOOR`].
    next: [u32; 4],
    pub zone: Zone,
}

/// What must be the same all over a region.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Zone {
    /// The cost of a metre, light aside.
    pub weight: f32,
    /// The numbers of its set of doors and of its set of rings, from 1; 0 for none.
    pub doors: u16,
    pub rings: u32,
}

impl Floor {
    /// The floor that it joins on one side.
    #[inline]
    pub fn beside(&self, side: Side) -> Option<u32> {
        Some(self.next[usize::from(side.0)]).filter(|&next| next != NO_FLOOR)
    }

    #[inline]
    pub fn y(&self) -> f32 {
        unsigned_zero((self.low + self.high) * 0.5)
    }
}

impl<T> Columns<T> {
    const EMPTY: Self = Self { starts: Vec::new(), items: Vec::new() };

    #[inline]
    pub fn range(&self, column: usize) -> Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    #[inline]
    pub fn of(&self, column: usize) -> &[T] {
        &self.items[self.range(column)]
    }
}

impl<'a> Survey<'a> {
    pub fn new(index: usize, geometry: &'a Geometry, agent: &Agent, size: Size) -> Self {
        let (grid, cluster) = (geometry.grid, geometry.grid.cluster_rect(index));
        let (window, [across, down]) = (cluster.grown(size.margin()).within(grid.bounds), grid.bounds.size());
        let mut survey = Self {
            geometry,
            size,
            index,
            cluster,
            lines: Lines::new(window, grid.tolerance * 0.5),
            spans: Columns::EMPTY,
            floors: Columns::EMPTY,
            walls: Vec::new(),
            spacing: clamp(
                (across * down / FINE_COLUMNS).sqrt(),
                FINEST.min(grid.cell_size).max(grid.cell_size / 8.0),
                grid.cell_size,
            ),
            has_slanting_edges: false,
            has_ceilings: false,
            door_sets: Vec::new(),
            ring_sets: Vec::new(),
        };
        let faces = geometry.mesh.as_ref().map_or(Vec::new(), |mesh| mesh.over(window));
        let boxes = geometry.boxes_near.near(window).into_iter().filter(|(_, placed)| placed.blocks != Blocks::Sight);
        let boxes =
            boxes.map(|(_, placed)| (thickened(placed.solid.footprint(), grid.tolerance), Span::of_box(&placed.solid)));
        let boxes: Vec<_> = boxes.filter(|(footprint, _)| footprint.meets(window)).collect();
        let doors = geometry.doors_near.near(window).into_iter();
        let doors: Vec<_> =
            doors.map(|&(id, ())| (id, geometry.door(id).bounds.footprint().grown(size.radius))).collect();

        let rects = boxes.iter().map(|&(footprint, _)| footprint).chain(doors.iter().map(|&(_, zone)| zone));
        rects.clone().for_each(|rect| survey.lines.add_rect(rect));
        survey.add_lines(window, agent, &faces);
        survey.finish_lines(rects, &faces);
        let mut pieces = survey.pieces(&boxes, &faces);
        survey.stack(&mut pieces);
        for axis in 0..2 {
            let before = pieces.len();
            survey.bridge_cracks(axis, &mut pieces);
            if pieces.len() > before {
                survey.stack(&mut pieces);
            }
        }
        survey.has_ceilings |= !faces.is_empty() || !doors.is_empty();
        survey.walls = faces.into_iter().filter(|face| !face.is_walkable).collect();
        survey.find_floors(agent, &doors);
        survey.join_floors();
        survey
    }

    /// The lines for all but boxes and doors.
    fn add_lines(&mut self, window: Rect, agent: &Agent, faces: &[Face]) {
        let (geometry, lines) = (self.geometry, &mut self.lines);
        let (origin, cell_size) = (geometry.grid.bounds.min, geometry.grid.cell_size);
        let listed = |index: usize| {
            let kind = geometry.terrain_kinds.get(index);
            agent.areas.iter().position(|(listed, _)| Some(listed) == kind).map_or(0, |place| place as u16 + 1)
        };
        if let Some(tiles) = &geometry.tiles {
            lines.add_tiles(tiles, |tile| {
                tiles.mask.index(tile).map(|index| (tiles.mask.blocked[index], listed(index)))
            });
            tiles.thin_walls_in(window).for_each(|wall| lines.add_rect(wall));
        }
        let outlines = lines.add_outlines(faces, |face| listed(face.index), origin, self.spacing);
        self.has_slanting_edges = outlines == Outlines::Slanting;
        let on_slopes = if outlines == Outlines::None { cell_size } else { (cell_size * 0.5).max(self.spacing) };
        let is_slope =
            |face: &&Face| face.is_walkable && face.corners.iter().any(|corner| corner[1] != face.corners[0][1]);
        for face in faces.iter().filter(is_slope) {
            lines.add_even(Rect::around(face.corners), origin, on_slopes);
        }
        if !agent.areas.is_empty() {
            // One that is only near would still add lines along the other axis, and editing it does not map this cluster.
            let footprints = geometry.areas_near.near(window).into_iter().map(|(_, area)| area.bounds.footprint());
            footprints.filter(|footprint| footprint.meets(window)).for_each(|footprint| lines.add_rect(footprint));
        }
        for footprint in geometry.lights.footprints(self.index).filter(|_| agent.body.stealth) {
            lines.add_even(footprint, origin, cell_size);
        }
    }

    /// Keeps the pieces of some rectangles and faces within [`MAX_PIECES`].
    fn finish_lines(&mut self, rects: impl Iterator<Item = Rect> + Clone, faces: &[Face]) {
        let is_crowded = |lines: &Lines| {
            let of_face = |face: &Face| {
                let rect = Rect::around(face.corners);
                let share = Polygon::of(&face.corners).ground_area() / (rect.size()[0] * rect.size()[1]);
                (lines.count_under(rect) as f32 * share) as u64
            };
            let of_rects = rects.clone().map(|rect| lines.count_under(rect));
            let pieces = of_rects.chain(faces.iter().filter(|face| face.is_walkable).map(of_face));
            let at_most = (lines.count(0) * lines.count(1)) as u64 * (rects.clone().count() + faces.len()) as u64;
            at_most > MAX_PIECES && pieces.sum::<u64>() > MAX_PIECES
        };
        let mut most = MAX_LINES;
        self.lines.finish(self.cluster, most);
        while most > grid::SIDE as usize && is_crowded(&self.lines) {
            most /= 2;
            self.lines.finish(self.cluster, most);
        }
    }

    /// All matter, each piece with its column.
    fn pieces(&self, boxes: &[(Rect, Span)], faces: &[Face]) -> Vec<(u32, Span)> {
        let (lines, slack) = (&self.lines, self.lines.slack);
        let mut pieces = Vec::with_capacity(lines.count(0) * lines.count(1));
        for place in self.places() {
            pieces.extend(self.geometry.base_at(self.centre(place)).map(|span| (self.column(place) as u32, span)));
        }
        for &(Rect { min, max }, span) in boxes {
            for z in lines.under(1, min[1], max[1], slack) {
                pieces.extend(lines.under(0, min[0], max[0], slack).map(|x| (self.column([x, z]) as u32, span)));
            }
        }
        for face in faces.iter().filter(|face| face.is_walkable) {
            self.for_each_column_under(face, slack, |place, row| {
                let rect = lines.rect(place);
                let (piece, [across, down]) = (row.between(0, rect.min[0], rect.max[0]), rect.size());
                pieces.extend(
                    Span::of_piece(&piece, across * down, face.index).map(|span| (self.column(place) as u32, span)),
                );
            });
        }
        pieces
    }

    /// Visits each column that a face reaches more than `depth` into, with the part of the face in that column's row.
    pub fn for_each_column_under(&self, face: &Face, depth: f32, mut visit: impl FnMut([usize; 2], &Polygon)) {
        let (lines, triangle, Rect { min, max }) =
            (&self.lines, Polygon::of(&face.corners), Rect::around(face.corners));
        for z in lines.under(1, min[1], max[1], depth) {
            let row = triangle.between(2, lines.at[1][z] + depth.min(0.0), lines.at[1][z + 1] - depth.min(0.0));
            let Some((left, right)) = row.range(0) else { continue };
            lines.under(0, left, right, depth).for_each(|x| visit([x, z], &row));
        }
    }

    fn stack(&mut self, pieces: &mut [(u32, Span)]) {
        pieces.sort_by_key(|piece| piece.0);
        let Columns { starts, items } = &mut self.spans;
        starts.clear();
        items.clear();
        let mut rest = &*pieces;
        for column in 0..(self.lines.count(0) * self.lines.count(1)) as u32 {
            let (first, count) = (items.len(), rest.iter().take_while(|piece| piece.0 == column).count());
            starts.push(first as u32);
            items.extend(rest[..count].iter().map(|piece| piece.1));
            rest = &rest[count..];
            let kept = stack(&mut items[first..], self.geometry.step_height);
            items.truncate(first + kept);
            self.has_ceilings |= kept > 1;
        }
        starts.push(items.len() as u32);
    }

    /// Adds floor to the narrow gaps that are crossed along an axis.
    fn bridge_cracks(&self, axis: usize, pieces: &mut Vec<(u32, Span)>) {
        let (lines, stride) = (&self.lines.at[axis], [1, self.lines.count(0)][axis]);
        let step = self.geometry.step_height + HAIR;
        let is_narrow = |first: usize, last: usize| last + 2 < lines.len() && lines[last + 1] - lines[first] <= CRACK;
        for place in self.places().filter(|place| is_narrow(place[axis] + 1, place[axis] + 1)) {
            let column = self.column(place);
            for (floor, _) in floors(self.spans.of(column)) {
                let is_near = |span: &Span| span.rise_to(floor) <= step;
                let is_gap = |&ahead: &usize| {
                    let is_in_the_way = |span: &Span| {
                        is_near(span) || span.high > floor.high && span.bottom < floor.high + self.size.height
                    };
                    is_narrow(place[axis] + 1, place[axis] + ahead)
                        && !self.spans.of(column + ahead * stride).iter().any(is_in_the_way)
                };
                let width = (1..).take_while(is_gap).count();
                let beyond = |ahead: usize| self.spans.of(column + ahead * stride).iter();
                // A slope that rises through the gap to the far side is no crack, and a bridge would roof it over.
                let is_bank = |far: &Span| is_near(far) && !beyond(width).any(|span| span.rise_to(far) <= step);
                if width > 0 && beyond(width + 1).any(is_bank) {
                    let bridge = Span { bottom: floor.low, ..*floor };
                    pieces.extend((1..=width).map(|ahead| ((column + ahead * stride) as u32, bridge)));
                }
            }
        }
    }

    fn find_floors(&mut self, agent: &Agent, doors: &[(DoorId, Rect)]) {
        let (mut found, mut door_sets, mut ring_sets) = (Columns::EMPTY, Numbered::new(), Numbered::new());
        for place in self.places() {
            found.starts.push(found.items.len() as u32);
            let [x, z] = self.centre(place);
            let roomy = floors(self.spans.of(self.column(place)))
                .filter(|(span, ceiling)| ceiling - span.high >= self.size.height - HAIR);
            for (span, ceiling) in roomy.take(limits::FLOORS) {
                let feet = [x, span.y(), z];
                let Some(weight) = self.weight(agent, feet, span.source) else { continue };
                let doors = door_sets.number(self.doors_at([x, span.high, z], doors)).min(u16::MAX.into()) as u16;
                let rings = if agent.body.stealth { ring_sets.number(self.rings_at(feet)) } else { 0 };
                let zone = Zone { weight, doors, rings };
                found.items.push(Floor { low: span.low, high: span.high, ceiling, next: [NO_FLOOR; 4], zone });
            }
        }
        found.starts.push(found.items.len() as u32);
        (self.floors, self.door_sets, self.ring_sets) = (found, door_sets.into_list(), ring_sets.into_list());
    }

    /// The doors that a body is in. Each is given with the ground on which a body would touch it.
    fn doors_at(&self, [x, y, z]: Point, doors: &[(DoorId, Rect)]) -> Vec<DoorId> {
        let is_in = |&&(id, zone): &&(DoorId, Rect)| {
            let door = &self.geometry.door(id).bounds;
            zone.contains([x, z]) && door.max[1] > y + self.size.step && door.min[1] < y + self.size.height
        };
        doors.iter().filter(is_in).map(|&(id, _)| id).collect()
    }

    /// What a metre costs at a point on a floor, light aside; none where the agent may not go.
    fn weight(&self, agent: &Agent, feet: Point, source: u32) -> Option<f32> {
        if agent.areas.is_empty() {
            return Some(1.0);
        }
        let kind = self.geometry.placed_area_at(feet).or(self.geometry.terrain_kinds.get(source as usize));
        agent.areas.iter().find(|(listed, _)| Some(listed) == kind).map_or(Some(1.0), |(_, cost)| *cost)
    }

    /// Light is taken at the middle of a cell.
    fn rings_at(&self, [x, y, z]: Point) -> Rings {
        let (origin, side) = (self.geometry.grid.bounds.min, self.geometry.grid.cell_size);
        let middle = |value: f32, origin: f32| origin + (((value - origin) / side).floor() + 0.5) * side;
        self.geometry.lights.rings(self.index, [middle(x, origin[0]), y, middle(z, origin[1])]).collect()
    }

    /// Two floors join if each is the other's nearest among those that the body can step to.
    fn join_floors(&mut self) {
        for place in self.places() {
            for axis in 0..2 {
                let mut beside = place;
                beside[axis] += 1;
                if beside[axis] == self.lines.count(axis) || self.has_thin_wall(place, beside, axis) {
                    continue;
                }
                let (own, others) = (self.floors.range(self.column(place)), self.floors.range(self.column(beside)));
                for floor in own.clone() {
                    let other = self.nearest_step(floor, others.clone());
                    if let Some(other) =
                        other.filter(|&other| own.len() == 1 || self.nearest_step(other, own.clone()) == Some(floor))
                    {
                        self.floors.items[floor].next[axis] = other as u32;
                        self.floors.items[other].next[axis + 2] = floor as u32;
                    }
                }
            }
        }
    }

    #[inline]
    fn nearest_step(&self, from: usize, among: Range<usize>) -> Option<usize> {
        let (floors, from) = (&self.floors.items, &self.floors.items[from]);
        let joins = |&index: &usize| {
            let to = &floors[index];
            from.low.max(to.low) - from.high.min(to.high) <= self.size.step + HAIR
                && from.ceiling.min(to.ceiling) - from.high.max(to.high) >= self.size.height - HAIR
        };
        among
            .filter(joins)
            .min_by(|&a, &b| (floors[a].y() - from.y()).abs().total_cmp(&(floors[b].y() - from.y()).abs()))
    }

    #[inline]
    fn has_thin_wall(&self, place: [usize; 2], beside: [usize; 2], axis: usize) -> bool {
        self.geometry.tiles.as_ref().filter(|tiles| !tiles.mask.thin_walls.is_empty()).is_some_and(|tiles| {
            let (before, edge) = (tiles.at(self.centre(place)), self.lines.at[axis][beside[axis]]);
            let mut tile = before;
            tile[axis] = (edge / tiles.side).round() as i32;
            (tile[axis] as f32 * tiles.side - edge).abs() <= self.lines.slack && tiles.has_thin_wall(tile, axis)
        })
    }

    /// Whether a box is in the way of a body that stands at a height in a column.
    pub fn has_box_at(&self, column: usize, y: f32) -> bool {
        self.spans
            .of(column)
            .iter()
            .any(|span| span.source == Span::BOX && span.high > y && span.bottom < y + self.size.height)
    }

    /// Every column, row by row.
    fn places(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let (across, down) = (self.lines.count(0), self.lines.count(1));
        (0..down).flat_map(move |z| (0..across).map(move |x| [x, z]))
    }

    #[inline]
    pub fn column(&self, [x, z]: [usize; 2]) -> usize {
        z * self.lines.count(0) + x
    }

    #[inline]
    fn centre(&self, place: [usize; 2]) -> Flat {
        let rect = self.lines.rect(place);
        lerp(rect.min, rect.max, 0.5)
    }
}

/// Numbers sets from 1, in the order that they are first met. The empty one is 0.
struct Numbered<T>(BTreeMap<Vec<T>, u32>);

impl<T: Ord> Numbered<T> {
    fn new() -> Self {
        Self(BTreeMap::new())
    }

    #[inline]
    fn number(&mut self, set: Vec<T>) -> u32 {
        let next = self.0.len() as u32 + 1;
        if set.is_empty() { 0 } else { *self.0.entry(set).or_insert(next) }
    }

    fn into_list(self) -> Vec<Vec<T>> {
        let mut sets = Vec::from_iter(self.0);
        sets.sort_unstable_by_key(|&(_, number)| number);
        sets.into_iter().map(|(set, _)| set).collect()
    }
}

/// A box with no thickness is still a wall.
fn thickened(mut rect: Rect, tolerance: f32) -> Rect {
    for axis in 0..2 {
        if rect.max[axis] - rect.min[axis] < 2.0 * tolerance {
            (rect.min[axis], rect.max[axis]) = (rect.min[axis] - tolerance, rect.max[axis] + tolerance);
        }
    }
    rect
}
