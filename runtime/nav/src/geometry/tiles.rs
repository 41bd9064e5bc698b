//! A mask of tiles, placed in the world.

use super::grid::{floor, trace};
use crate::math::{Flat, Rect};
use crate::spec::Mask;

pub(crate) struct Tiles {
    pub mask: Mask,
    pub side: f32,
    per_metre: f32,
}

impl Tiles {
    pub fn new(mut mask: Mask, side: f32) -> Self {
        if let Some(finer) = mask.finer.take() {
            return Self::new(*finer, side / Mask::PARTS as f32);
        }
        Self { mask, side, per_metre: 1.0 / side }
    }

    #[inline]
    pub fn at(&self, at: Flat) -> [i32; 2] {
        at.map(|along| floor(along * self.per_metre))
    }

    /// None outside the mask.
    #[inline]
    pub fn is_wall(&self, [column, row]: [i32; 2]) -> Option<bool> {
        self.mask.is_blocked(column, row)
    }

    /// Whether a wall with no thickness lies on a tile's lesser edge along an axis.
    #[inline]
    pub fn has_thin_wall(&self, tile: [i32; 2], axis: usize) -> bool {
        !self.mask.thin_walls.is_empty() && self.mask.thin_walls.contains(&(tile, axis))
    }

    /// The thin walls on the lesser edges of the tiles under a rectangle.
    pub fn thin_walls_in(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        let ([left, top], [right, bottom]) = (self.at(rect.min), self.at(rect.max));
        let walls = (left..=right).flat_map(move |x| self.mask.thin_walls.range(([x, top], 0)..=([x, bottom], 1)));
        walls.map(|&(tile, axis)| {
            let corner = |along: i32| [0, 1].map(|i| (tile[i] + if i == axis { 0 } else { along }) as f32 * self.side);
            Rect { min: corner(0), max: corner(1) }
        })
    }

    /// Whether a wall lies on a segment, other than the tile `except`.
    #[inline]
    pub fn block(&self, from: Flat, to: Flat, except: Option<[i32; 2]>) -> bool {
        let mut last: Option<[i32; 2]> = None;
        !trace(from.map(|along| along * self.per_metre), to.map(|along| along * self.per_metre), |tile, _, _| {
            let crosses_thin_wall = last
                .replace(tile)
                .is_some_and(|last| self.has_thin_wall(last.max(tile), usize::from(last[0] == tile[0])));
            !crosses_thin_wall && (self.is_wall(tile) != Some(true) || except == Some(tile))
        })
    }
}
