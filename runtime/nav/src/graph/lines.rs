//! Where to cut the ground round a cluster into columns.
//!
//! Each edge of a box, a tile or a floor that runs along an axis gets a line of its own, so those are mapped exactly,
//! and open ground costs next to nothing. Only slopes, light and the slanting edges of floors need evenly spaced lines.

use std::ops::Range;

use crate::geometry::grid::floor;
use crate::geometry::mesh::Face;
use crate::geometry::tiles::Tiles;
use crate::math::{Flat, Rect, flat, unsigned_zero};

/// Along one axis.
pub(super) const MAX_LINES: usize = 512;
/// Between even lines, in metres. The margin round a cluster does not shrink with its cells, so with cells of a millimetre
/// it would hold hundreds of times the cluster's own columns.
const MIN_SPACING: f32 = 0.01;

pub(super) struct Lines {
    /// Along x and along z, ascending once finished.
    pub at: [Vec<f32>; 2],
    window: Rect,
    /// Lines nearer than this are one line.
    pub slack: f32,
}

/// The edges of a mesh's floors near a cluster: none, only ones along the axes, or some that slant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outlines {
    None,
    Straight,
    Slanting,
}

impl Lines {
    pub fn new(window: Rect, slack: f32) -> Self {
        Self { at: Default::default(), window, slack }
    }

    pub fn add(&mut self, axis: usize, line: f32) {
        if self.window.min[axis] < line && line < self.window.max[axis] {
            self.at[axis].push(line);
        }
    }

    pub fn add_rect(&mut self, rect: Rect) {
        for axis in 0..2 {
            self.add(axis, rect.min[axis]);
            self.add(axis, rect.max[axis]);
        }
    }

    /// Fills a rectangle with lines that are a multiple of `spacing` from `origin`.
    pub fn add_even(&mut self, rect: Rect, origin: Flat, spacing: f32) {
        let (rect, spacing) = (rect.within(self.window), spacing.max(MIN_SPACING));
        for axis in (0..2).filter(|_| !rect.is_empty()) {
            let [first, last] = [rect.min, rect.max].map(|corner| floor((corner[axis] - origin[axis]) / spacing));
            (first..=last + 1).for_each(|line| self.add(axis, origin[axis] + line as f32 * spacing));
            if self.at[axis].len() > 8 * MAX_LINES {
                self.at[axis].sort_unstable_by(f32::total_cmp);
                self.at[axis].dedup();
            }
        }
    }

    /// Adds the edges at which tiles differ by `class`, or have a thin wall.
    pub fn add_tiles<T: PartialEq>(&mut self, tiles: &Tiles, class: impl Fn([i32; 2]) -> T) {
        let (first, last) = (tiles.at(self.window.min), tiles.at(self.window.max));
        for axis in 0..2 {
            for line in first[axis] + 1..=last[axis] {
                let tile = |line, along| if axis == 0 { [line, along] } else { [along, line] };
                if (first[1 - axis]..=last[1 - axis])
                    .any(|along| class(tile(line - 1, along)) != class(tile(line, along)))
                {
                    self.add(axis, line as f32 * tiles.side);
                }
            }
        }
    }

    /// Adds the edges at which walkable faces end or differ by `class`. Slanting ones get lines `spacing` apart.
    pub fn add_outlines(
        &mut self,
        faces: &[Face],
        class: impl Fn(&Face) -> u16,
        origin: Flat,
        spacing: f32,
    ) -> Outlines {
        let mut edges = Vec::new();
        for face in faces.iter().filter(|face| face.is_walkable) {
            for index in 0..3 {
                let [a, b, c] = [0, 1, 2].map(|offset| face.corners[(index + offset) % 3].map(unsigned_zero));
                let (a, b) = if a <= b { (a, b) } else { (b, a) };
                let is_on_left = (b[0] - a[0]) * (c[2] - a[2]) > (b[2] - a[2]) * (c[0] - a[0]);
                if Rect::around([a, b]).meets(self.window) {
                    edges.push((([a, b].map(|end| end.map(f32::to_bits)), class(face)), is_on_left));
                }
            }
        }
        edges.sort_unstable();
        let mut found = Outlines::None;
        // An edge with a face on each side is inside a surface.
        for shared in edges.chunk_by(|a, b| a.0 == b.0).filter(|shared| shared[0].1 == shared[shared.len() - 1].1) {
            let [a, b] = shared[0].0.0.map(|end| flat(end.map(f32::from_bits)));
            let rect = Rect::at(a).union(Rect::at(b));
            if rect.size().iter().all(|&metres| metres > self.slack) {
                self.add_even(rect, origin, spacing);
                found = Outlines::Slanting;
            } else {
                self.add_rect(rect);
                found = found.max(Outlines::Straight);
            }
        }
        found
    }

    /// Puts the lines in order, with the edges of the window and of `cluster` among them to the bit. If there are more
    /// than `most` along an axis, an even grid takes their place.
    pub fn finish(&mut self, cluster: Rect, most: usize) {
        for (axis, lines) in self.at.iter_mut().enumerate() {
            let (low, high) = (self.window.min[axis], self.window.max[axis]);
            let (fixed, slack) = ([low, cluster.min[axis], cluster.max[axis], high], self.slack);
            lines.sort_unstable_by(f32::total_cmp);
            lines.dedup_by(|line, before| *line - *before <= slack);
            if lines.len() > most {
                *lines = (1..most).map(|line| low + (high - low) * (line as f32 / most as f32)).collect();
            }
            lines.retain(|line| fixed.iter().all(|edge| (line - edge).abs() > slack));
            lines.extend(fixed);
            lines.sort_unstable_by(f32::total_cmp);
            lines.dedup();
        }
    }

    /// How many columns a rectangle reaches into.
    pub fn count_under(&self, Rect { min, max }: Rect) -> u64 {
        (0..2).map(|axis| self.under(axis, min[axis], max[axis], self.slack).len() as u64).product()
    }

    /// How many columns there are along an axis.
    #[inline]
    pub fn count(&self, axis: usize) -> usize {
        self.at[axis].len() - 1
    }

    /// The columns that reach more than `depth` into a stretch. A negative depth takes in those that touch it.
    #[inline]
    pub fn under(&self, axis: usize, low: f32, high: f32, depth: f32) -> Range<usize> {
        let lines = &self.at[axis];
        let first = lines[1..].partition_point(|&end| end <= low + depth);
        first..lines[..lines.len() - 1].partition_point(|&start| start < high - depth).max(first)
    }

    /// The column that holds a coordinate, or else the nearest.
    #[inline]
    pub fn index(&self, axis: usize, coordinate: f32) -> usize {
        let lines = &self.at[axis];
        lines[1..lines.len() - 1].partition_point(|&line| line <= coordinate)
    }

    #[inline]
    pub fn rect(&self, [x, z]: [usize; 2]) -> Rect {
        Rect { min: [self.at[0][x], self.at[1][z]], max: [self.at[0][x + 1], self.at[1][z + 1]] }
    }
}
