//! A mask that is being painted with walls and areas, and the squares of it that a shape covers.
//!
//! A *square* is a tile, or one part of a tile in a canvas that cuts its tiles finer.

use std::ops::Range;

use super::LevelFile;
use super::kinds::Kinds;
use crate::error::LevelError;
use crate::geometry::grid::{floor, trace};
use crate::limits;
use crate::math::{Flat, Rect, flat_distance};
use crate::spec::{Mask, Terrain};

/// A shape drawn by hand may spill this far, in tiles, into a square without covering it.
const SPILL: f32 = 0.1;
/// How many squares outside a window an edge is still followed. Cutting one rounds it, so only far-flung ones are cut.
const MARGIN: f64 = 1024.0;

pub(super) struct Canvas {
    mask: Mask,
    pub kinds: Kinds,
    /// Whether it has been given any outline, which may cover only part of a tile.
    pub has_shapes: bool,
    /// Squares along the side of a tile.
    parts: i32,
    /// Squares painted and edges followed so far, so that a small file cannot ask for endless work.
    work: usize,
}

/// An outline, in tiles.
pub(super) struct Shape {
    pub corners: Vec<Flat>,
    pub is_closed: bool,
}

/// A piece of what a shape covers.
#[derive(Clone, PartialEq)]
pub(super) enum Mark {
    Squares {
        columns: Range<i32>,
        row: i32,
    },
    /// The lesser edge of a square along an axis.
    Edge([i32; 2], usize),
}

#[derive(Clone, Copy)]
pub(super) enum Paint {
    Wall,
    /// By its number in [`Canvas::kinds`].
    Area(u16),
}

impl Canvas {
    /// All floor. `first` and `size` are in tiles.
    pub fn new(first: [i32; 2], size: [usize; 2], parts: i32) -> Result<Self, LevelError> {
        let mask = Mask::from_fn(size[0] * parts as usize, size[1] * parts as usize, |_, _| false)?;
        let first = first.map(|tiles| tiles.clamp(-(1 << 24), 1 << 24) * parts);
        Ok(Self { mask: mask.moved_to(first), kinds: Kinds::default(), has_shapes: false, parts, work: 0 })
    }

    /// The first square and the one past the last.
    pub fn window(&self) -> [[i32; 2]; 2] {
        [self.mask.first, [0, 1].map(|axis| self.mask.first[axis] + self.mask.size[axis] as i32)]
    }

    pub fn paint_tile(&mut self, tile: [i32; 2], paint: Paint) -> Result<(), LevelError> {
        (0..self.parts).for_each(|row| self.paint_mark(&Mark::Squares { columns: 0..self.parts, row }, tile, paint));
        // The tiles themselves were counted as they were read.
        self.spend((self.parts * self.parts - 1) as usize)
    }

    /// Paints the marks of a shape, moved by some tiles.
    pub fn paint(&mut self, marks: &[Mark], by: [i32; 2], paint: Paint) -> Result<(), LevelError> {
        marks.iter().try_for_each(|mark| {
            self.paint_mark(mark, by, paint);
            self.spend(if let Mark::Squares { columns, .. } = mark { columns.len() } else { 1 })
        })
    }

    fn paint_mark(&mut self, mark: &Mark, by: [i32; 2], paint: Paint) {
        let [first, end] = self.window();
        let moved = |value: i32, axis: usize| value.saturating_add(by[axis].saturating_mul(self.parts));
        match (mark, paint) {
            (Mark::Squares { columns, row }, _) => {
                let (left, right) = (moved(columns.start, 0).max(first[0]), moved(columns.end, 0).min(end[0]));
                let Some(start) = self.mask.index([left, moved(*row, 1)]).filter(|_| left < right) else { return };
                let indexes = start..start + (right - left) as usize;
                match paint {
                    Paint::Wall => self.mask.blocked[indexes].fill(true),
                    Paint::Area(kind) => self.kinds.set(indexes, kind),
                }
            }
            (&Mark::Edge([x, z], axis), Paint::Wall) => {
                let square = [moved(x, 0), moved(z, 1)];
                if self.mask.index(square).is_some() && square[axis] > first[axis] {
                    self.mask.thin_walls.insert((square, axis));
                }
            }
            (Mark::Edge(..), Paint::Area(_)) => {}
        }
    }

    /// What a shape covers among the squares of a window.
    pub fn marks(&mut self, shape: &Shape, window: [[i32; 2]; 2]) -> Result<Vec<Mark>, LevelError> {
        self.has_shapes |= !shape.corners.is_empty();
        let corners = shape.corners.iter().map(|corner| corner.map(|tiles| tiles * self.parts as f32)).collect();
        let (shape, spill, mut marks) = (Shape { corners, ..*shape }, SPILL * self.parts as f32, Vec::new());
        let is_thin = !shape.is_closed || shape.thickness() <= 2.0 * spill;
        self.spend(shape.corners.len())?;
        for (from, to) in shape.edges() {
            let Some([start, end]) = near_window([from, to], window) else { continue };
            self.spend(((end[0] - start[0]).abs() + (end[1] - start[1]).abs()) as usize)?;
            let is_on = |axis: usize| [from, to].iter().all(|end| (end[axis] - from[axis].round()).abs() <= spill);
            match (0..2).find(|&axis| is_thin && is_on(axis)) {
                Some(axis) => add_edges(from, to, axis, window, &mut marks),
                None => add_crossed(start, end, (!is_thin).then_some(spill), window, &mut marks),
            }
        }
        if shape.is_closed {
            self.add_inside(&shape, window, &mut marks)?;
        }
        Ok(marks)
    }

    /// Adds the squares whose centres are inside a shape.
    fn add_inside(
        &mut self,
        shape: &Shape,
        [first, end]: [[i32; 2]; 2],
        marks: &mut Vec<Mark>,
    ) -> Result<(), LevelError> {
        let (Rect { min, max }, mut crossings) = (shape.bounds(), Vec::new());
        for row in floor(min[1]).max(first[1])..floor(max[1]).saturating_add(1).min(end[1]) {
            self.spend(shape.corners.len())?;
            let y = row as f32 + 0.5;
            let crossing = shape.edges().filter(|(from, to)| (from[1] <= y) != (to[1] <= y));
            crossings.clear();
            crossings
                .extend(crossing.map(|(from, to)| from[0] + (to[0] - from[0]) * (y - from[1]) / (to[1] - from[1])));
            crossings.sort_by(f32::total_cmp);
            for &[left, right] in crossings.as_chunks().0 {
                marks.push(Mark::Squares {
                    columns: floor(left + 0.5).max(first[0])..floor(right + 0.5).min(end[0]),
                    row,
                });
            }
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), LevelError> {
        self.work = self.work.saturating_add(work);
        if self.work > limits::COVERED_CELLS {
            return Err(LevelError::new(format!(
                "shapes cover more than the limit of {} tiles",
                limits::COVERED_CELLS
            )));
        }
        Ok(())
    }

    /// `finer` is the same picture in [`Mask::PARTS`]. It is kept only if it shows more.
    pub fn finish(mut self, finer: Option<Self>) -> LevelFile {
        if let Some(finer) = finer.filter(|finer| !finer.is_same_as(&self)) {
            (self.mask.finer, self.kinds) = (Some(Box::new(finer.mask)), finer.kinds);
        }
        LevelFile::new(Terrain::Mask(self.mask), self.kinds)
    }

    fn is_same_as(&self, whole: &Self) -> bool {
        let (parts, columns) = (self.parts as usize, self.mask.size[0]);
        let is_same_square = |square: usize| {
            let tile = square / columns / parts * whole.mask.size[0] + square % columns / parts;
            self.mask.blocked[square] == whole.mask.blocked[tile] && self.kinds.get(square) == whole.kinds.get(tile)
        };
        let is_same_wall = |&(square, axis): &([i32; 2], usize)| {
            square[axis] % self.parts == 0
                && whole.mask.thin_walls.contains(&(square.map(|n| n.div_euclid(self.parts)), axis))
        };
        self.mask.thin_walls.len() == parts * whole.mask.thin_walls.len()
            && self.mask.thin_walls.iter().all(is_same_wall)
            && (0..self.mask.blocked.len()).all(is_same_square)
    }
}

/// The part of a line that is within [`MARGIN`] of a window, if any is.
fn near_window(line: [Flat; 2], [first, end]: [[i32; 2]; 2]) -> Option<[Flat; 2]> {
    let [from, to] = line.map(|point| point.map(f64::from));
    let (mut enters, mut leaves) = (0.0f64, 1.0f64);
    for axis in 0..2 {
        let sides = [f64::from(first[axis]) - MARGIN, f64::from(end[axis]) + MARGIN];
        // A line that is parallel to these sides gets infinities, of one sign if it is outside them.
        let [a, b] = sides.map(|side| (side - from[axis]) / (to[axis] - from[axis]));
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    let at = |share: f64| [0, 1].map(|axis| (from[axis] * (1.0 - share) + to[axis] * share) as f32);
    (enters <= leaves).then(|| [at(enters), at(leaves)])
}

/// Adds the edges under a line that keeps to one border along `axis`. Its ends go to the nearest corners, so that lines
/// that meet still do.
fn add_edges(from: Flat, to: Flat, axis: usize, [first, end]: [[i32; 2]; 2], marks: &mut Vec<Mark>) {
    let (along, [from, to]) = (1 - axis, [from, to].map(|point| point.map(|squares| squares.round() as i32)));
    for step in from[along].min(to[along]).max(first[along])..from[along].max(to[along]).min(end[along]) {
        marks.push(Mark::Edge(if axis == 0 { [from[0], step] } else { [step, from[1]] }, axis));
    }
}

/// Adds the squares that a line crosses, or with `spill` those that it goes that far into.
fn add_crossed(from: Flat, to: Flat, spill: Option<f32>, [first, end]: [[i32; 2]; 2], marks: &mut Vec<Mark>) {
    trace(from, to, |square, enters, leaves| {
        let middle = [0, 1].map(|i| from[i] + (to[i] - from[i]) * (enters + leaves) * 0.5 - square[i] as f32);
        let is_covered = spill.is_none_or(|spill| middle.iter().all(|part| (spill..=1.0 - spill).contains(part)));
        if is_covered && (0..2).all(|i| (first[i]..end[i]).contains(&square[i])) {
            marks.push(Mark::Squares { columns: square[0]..square[0] + 1, row: square[1] });
        }
        true
    });
}

impl Shape {
    fn edges(&self) -> impl Iterator<Item = (Flat, Flat)> {
        let closing = self.corners.first().filter(|_| self.is_closed);
        self.corners.iter().copied().zip(self.corners.iter().skip(1).chain(closing).copied())
    }

    fn bounds(&self) -> Rect {
        self.corners.iter().fold(Rect::EMPTY, |bounds, &corner| bounds.union(Rect::at(corner)))
    }

    /// The least of its widths along the axes and across its longest edge.
    fn thickness(&self) -> f32 {
        let longest = self.edges().max_by(|a, b| flat_distance(a.0, a.1).total_cmp(&flat_distance(b.0, b.1)));
        let across = longest.filter(|(from, to)| from != to).map_or(0.0, |(from, to)| {
            let side = |at: &Flat| (at[0] - from[0]) * (to[1] - from[1]) - (at[1] - from[1]) * (to[0] - from[0]);
            let (low, high) = self
                .corners
                .iter()
                .map(side)
                .fold((0.0f32, 0.0f32), |(low, high), side| (low.min(side), high.max(side)));
            (high - low) / flat_distance(from, to)
        });
        self.bounds().size().into_iter().fold(across, f32::min)
    }
}
