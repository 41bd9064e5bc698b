//! The solid matter of a level, as a stack of spans in each cell.

mod mesh;
mod rays;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::LevelError;
use crate::geometry::grid::{Area, CLUSTER_CELLS, Grid};
use crate::limits;
use crate::math::Point;
use crate::spec::{BoxId, Mask, Solid, Terrain};

/// Heights this close are the same height.
pub(crate) const HAIR: f32 = 1.0e-3;

/// A stretch of matter in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub bottom: f32,
    pub top: f32,
    /// How far a sloping top falls below `top` within the cell; negative if the top cannot be walked on.
    pub fall: f32,
}

/// A walkable top, and the room above it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Floor {
    pub low: f32,
    pub high: f32,
    pub ceiling: f32,
}

/// The spans of one cluster, cell by cell and lowest first.
#[derive(Clone, Debug)]
struct Stacks {
    starts: Box<[u32]>,
    spans: Vec<Span>,
}

#[derive(Debug)]
enum Base {
    None,
    Mask(Mask),
    Mesh(Vec<Stacks>),
}

#[derive(Clone, Debug)]
pub(crate) struct Solids {
    pub grid: Grid,
    pub step_height: f32,
    ground: bool,
    base: Arc<Base>,
    /// For each cluster, the boxes that reach into it.
    boxes: Vec<BTreeMap<BoxId, Solid>>,
    stacks: Vec<Stacks>,
}

impl Span {
    const GROUND: Self = Self { bottom: f32::NEG_INFINITY, top: 0.0, fall: 0.0 };
    const WALL: Self = Self { bottom: f32::NEG_INFINITY, top: f32::INFINITY, fall: -1.0 };

    fn is_walkable(self) -> bool {
        self.fall >= 0.0
    }

    /// The lowest point of the top.
    fn low(self) -> f32 {
        self.top - self.fall.max(0.0)
    }

    /// The two as one. A kerb or the riser of a stair beside a floor leaves it walkable.
    fn joined(self, other: Self, step_height: f32) -> Self {
        let top = self.top.max(other.top);
        let slope = |span: Self| match span.is_walkable() && top - span.top <= step_height {
            true if span.fall > 0.0 => top - span.low(),
            true => 0.0,
            false => -1.0,
        };
        Self { bottom: self.bottom.min(other.bottom), top, fall: slope(self).max(slope(other)) }
    }
}

impl Floor {
    /// Where feet go.
    #[inline]
    pub fn y(self) -> f32 {
        (self.low + self.high) * 0.5 + 0.0
    }

    /// Whether a body of this height can walk between two floors in neighbouring cells.
    #[inline]
    pub fn joins(self, other: Self, step_height: f32, height: f32) -> bool {
        self.low.max(other.low) - self.high.min(other.high) <= step_height + HAIR
            && self.ceiling.min(other.ceiling) - self.high.max(other.high) >= height - HAIR
    }
}

impl Stacks {
    /// Joins pieces, each given with its cell's place in the cluster, wherever they touch.
    fn new(pieces: &mut [(u16, Span)], step_height: f32) -> Self {
        pieces.sort_unstable_by(|(a_place, a), (b_place, b)| {
            let by_height = || a.bottom.total_cmp(&b.bottom).then(a.top.total_cmp(&b.top));
            a_place.cmp(b_place).then_with(by_height).then_with(|| a.fall.total_cmp(&b.fall))
        });
        let mut starts = vec![0; CLUSTER_CELLS + 1].into_boxed_slice();
        let mut spans: Vec<Span> = Vec::with_capacity(pieces.len().min(CLUSTER_CELLS));
        let mut last_place = None;
        for &(place, span) in &*pieces {
            match spans.last_mut() {
                Some(below) if last_place == Some(place) && span.bottom <= below.top + HAIR => {
                    *below = below.joined(span, step_height);
                }
                _ => {
                    spans.push(span);
                    starts[usize::from(place) + 1] += 1;
                }
            }
            last_place = Some(place);
        }
        for place in 0..CLUSTER_CELLS {
            starts[place + 1] += starts[place];
        }
        spans.shrink_to_fit();
        Self { starts, spans }
    }

    #[inline]
    fn at(&self, place: usize) -> &[Span] {
        &self.spans[self.starts[place] as usize..self.starts[place + 1] as usize]
    }

    fn tallest(&self) -> usize {
        self.starts.windows(2).map(|pair| (pair[1] - pair[0]) as usize).max().unwrap_or(0)
    }
}

impl Solids {
    /// Empty until [`Self::rebuild`] has been called for every cluster.
    pub fn new(
        grid: Grid,
        terrain: Option<Terrain>,
        ground: bool,
        step_height: f32,
        max_slope: f32,
    ) -> Result<Self, LevelError> {
        let base = match terrain {
            None => Base::None,
            Some(Terrain::Mask(mask)) => Base::Mask(mask),
            Some(Terrain::Mesh(mesh)) => Base::Mesh(mesh::rasterise(&mesh, &grid, step_height, max_slope)?),
        };
        let count = grid.cluster_count();
        let stacks = vec![Stacks { starts: Box::default(), spans: Vec::new() }; count];
        Ok(Self { grid, step_height, ground, base: Arc::new(base), boxes: vec![BTreeMap::new(); count], stacks })
    }

    pub fn footprint(&self, solid: &Solid) -> Area {
        self.grid.covered([solid.min[0], solid.min[2]], [solid.max[0], solid.max[2]]).within(self.grid.whole())
    }

    pub fn insert(&mut self, id: BoxId, solid: &Solid) {
        for cluster in self.grid.clusters_in(self.footprint(solid)) {
            self.boxes[cluster].insert(id, *solid);
        }
    }

    pub fn remove(&mut self, id: BoxId, solid: &Solid) {
        for cluster in self.grid.clusters_in(self.footprint(solid)) {
            self.boxes[cluster].remove(&id);
        }
    }

    pub fn rebuild(&mut self, cluster: usize) {
        let area = self.grid.cluster_area(cluster).within(self.grid.whole());
        let place = |cell| self.grid.address(cell).1 as u16;
        let mut pieces = Vec::with_capacity(CLUSTER_CELLS);
        for cell in area.cells() {
            self.for_each_base_span(cell, |span| pieces.push((place(cell), span)));
        }
        for solid in self.boxes[cluster].values() {
            let span = Span { bottom: solid.min[1], top: solid.max[1], fall: 0.0 };
            pieces.extend(self.footprint(solid).within(area).cells().map(|cell| (place(cell), span)));
        }
        self.stacks[cluster] = Stacks::new(&mut pieces, self.step_height);
    }

    /// The matter in a cell, boxes aside.
    fn for_each_base_span(&self, cell: [i32; 2], mut visit: impl FnMut(Span)) {
        let mut ground = self.ground;
        match &*self.base {
            Base::None => {}
            Base::Mask(mask) => {
                let tile = |axis: usize| {
                    crate::geometry::grid::floor(self.grid.origin[axis] / self.grid.cell_size + 0.5) + cell[axis]
                };
                match mask.is_blocked(tile(0), tile(1)) {
                    Some(true) => return visit(Span::WALL),
                    Some(false) => ground = true,
                    None => {}
                }
            }
            Base::Mesh(clusters) => {
                let (cluster, place) = self.grid.address(cell);
                clusters[cluster].at(place).iter().copied().for_each(&mut visit);
            }
        }
        if ground {
            visit(Span::GROUND);
        }
    }

    /// What walking costs in memory follows this count.
    pub fn places(&self) -> usize {
        self.stacks.iter().map(|stacks| stacks.tallest().min(limits::FLOORS) * CLUSTER_CELLS).sum()
    }

    #[inline]
    pub fn spans(&self, cell: [i32; 2]) -> &[Span] {
        if !self.grid.contains(cell) {
            return &[];
        }
        let (cluster, place) = self.grid.address(cell);
        self.stacks[cluster].at(place)
    }

    /// Lowest first.
    #[inline]
    pub fn floors(&self, cell: [i32; 2]) -> impl Iterator<Item = Floor> + '_ {
        let spans = self.spans(cell);
        spans.iter().enumerate().filter(|(_, span)| span.is_walkable()).map(|(index, span)| Floor {
            low: span.low(),
            high: span.top,
            ceiling: spans.get(index + 1).map_or(f32::INFINITY, |above| above.bottom),
        })
    }

    /// The floor that a point is on or above, with nothing between.
    pub fn floor_under(&self, [x, y, z]: Point) -> Option<Floor> {
        let reach = y + self.step_height + HAIR;
        self.floors(self.grid.cell_at([x, z])).filter(|floor| floor.low <= reach && y < floor.ceiling).last()
    }

    /// The height of the floor nearest to `y` at a position, following a slope smoothly from cell to cell.
    pub fn surface(&self, position: [f32; 2], y: f32) -> Option<f32> {
        let nearest = |cell, y: f32| self.floors(cell).min_by(|a, b| (a.y() - y).abs().total_cmp(&(b.y() - y).abs()));
        let (cell, cells) = (self.grid.cell_at(position), self.grid.in_cells(position));
        let floor = nearest(cell, y)?;
        let mut height = floor.y();
        if floor.low < floor.high {
            for axis in 0..2 {
                let offset = cells[axis] - cell[axis] as f32 - 0.5;
                let mut beside = cell;
                beside[axis] += if offset < 0.0 { -1 } else { 1 };
                if let Some(next) = nearest(beside, floor.y()).filter(|next| floor.joins(*next, self.step_height, 0.0))
                {
                    height += (next.y() - floor.y()) * offset.abs();
                }
            }
        }
        Some(height.clamp(floor.low, floor.high))
    }
}
