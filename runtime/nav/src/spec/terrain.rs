//! Tiles and meshes.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{check_grid_size, coordinates};
use crate::error::LevelError;
use crate::limits;
use crate::math::Point;

/// The part of a level that edits never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Terrain {
    Mask(Mask),
    Mesh(Mesh),
}

/// Tiles that are either floor at y = 0, or wall of endless height.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mask {
    pub(crate) first: [i32; 2],
    pub(crate) size: [usize; 2],
    pub(crate) blocked: Vec<bool>,
    /// Walls with no thickness. Each is a tile and an axis, and lies on that tile's lesser edge along the axis.
    pub(crate) thin_walls: BTreeSet<([i32; 2], usize)>,
    /// The same ground with each tile cut into [`Mask::PARTS`] by as many, where some walls fill only part of a tile.
    /// The level is then built from this, and a level's `TerrainKinds` count in it.
    pub(crate) finer: Option<Box<Mask>>,
}

/// Triangles. Which way they face does not matter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

/// The kind of area that each tile of a mask is, row by row, or each triangle of a mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TerrainKinds {
    pub names: Vec<Arc<str>>,
    /// Counted from 1 in `names`. Those that are 0, or past the end, are plain floor.
    pub of: Vec<u16>,
}

impl TerrainKinds {
    #[inline]
    pub fn get(&self, index: usize) -> Option<&Arc<str>> {
        self.names.get(usize::from(*self.of.get(index)?).checked_sub(1)?)
    }
}

impl Mask {
    pub(crate) const PARTS: i32 = 4;

    /// Asks `is_blocked(column, row)` about every tile. Tile (0, 0) has its least corner at the origin.
    pub fn from_fn(
        columns: usize,
        rows: usize,
        mut is_blocked: impl FnMut(usize, usize) -> bool,
    ) -> Result<Self, LevelError> {
        check_grid_size(columns as f64, rows as f64)?;
        let blocked = (0..rows * columns).map(|index| is_blocked(index % columns, index / columns)).collect();
        Ok(Self { first: [0, 0], size: [columns, rows], blocked, thin_walls: BTreeSet::new(), finer: None })
    }

    /// Moves the mask so that its first tile lies in this column and row of the world.
    #[must_use]
    pub fn starting_at(self, column: i32, row: i32) -> Self {
        self.moved_to([column, row].map(|cells| cells.clamp(-(1 << 24), 1 << 24)))
    }

    pub(crate) fn moved_to(self, first: [i32; 2]) -> Self {
        let moved = |(tile, axis): ([i32; 2], usize)| ([0, 1].map(|i| tile[i] - self.first[i] + first[i]), axis);
        let finer = self.finer.map(|finer| Box::new(finer.moved_to(first.map(|tiles| tiles * Self::PARTS))));
        Self { first, thin_walls: self.thin_walls.into_iter().map(moved).collect(), finer, ..self }
    }

    /// Only one that was read from a damaged recording can fail this.
    pub(super) fn validate(&self) -> Result<(), LevelError> {
        check_grid_size(self.size[0] as f64, self.size[1] as f64)?;
        let is_near = |tile: &[i32; 2]| tile.iter().all(|cells| cells.unsigned_abs() <= 1 << 27);
        let is_cut_from_it = |finer: &Self| {
            finer.finer.is_none()
                && finer.size == self.size.map(|tiles| tiles * Self::PARTS as usize)
                && finer.validate().is_ok()
        };
        let is_sound = self.size[0].checked_mul(self.size[1]) == Some(self.blocked.len())
            && is_near(&self.first)
            && self.thin_walls.iter().all(|(tile, axis)| is_near(tile) && *axis < 2)
            && self.finer.as_deref().is_none_or(is_cut_from_it);
        if is_sound { Ok(()) } else { Err(LevelError::new("the tiles do not fit their grid")) }
    }

    /// Columns and rows.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Whether the tile in this column and row of the world is a wall, in whole or in part; `None` outside the mask.
    pub fn is_blocked(&self, column: i32, row: i32) -> Option<bool> {
        self.index([column, row]).map(|index| self.blocked[index])
    }

    /// A tile's place in row order.
    #[inline]
    pub(crate) fn index(&self, [column, row]: [i32; 2]) -> Option<usize> {
        let column = usize::try_from(column.checked_sub(self.first[0])?).ok()?;
        let row = usize::try_from(row.checked_sub(self.first[1])?).ok()?;
        (column < self.size[0] && row < self.size[1]).then(|| row * self.size[0] + column)
    }
}

impl Mesh {
    pub(super) fn validate(&self) -> Result<(), LevelError> {
        let count = self.triangles.len();
        if count == 0 {
            return Err(LevelError::new("the mesh has no faces"));
        }
        if count > limits::TRIANGLES {
            let limit = limits::TRIANGLES;
            return Err(LevelError::new(format!("the mesh has {count} triangles, and the limit is {limit}")));
        }
        for (number, triangle) in self.triangles.iter().enumerate() {
            for &index in triangle {
                let missing = || LevelError::new(format!("triangle {number} uses vertex {index}, which is missing"));
                coordinates(self.vertices.get(index as usize).ok_or_else(missing)?)?;
            }
        }
        Ok(())
    }
}
