//! The matter above one spot of ground, and the floors that it makes.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Geometry;
use super::polygon::Polygon;
use super::rays::Obstruction;
use crate::math::{Flat, HAIR, Point, Rect, flat, lerp, unsigned_zero};
use crate::spec::{Blocks, Solid};

/// A stretch of matter over a point or a rectangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub bottom: f32,
    /// The least and the greatest height of its top.
    pub low: f32,
    pub high: f32,
    /// The share of the rectangle that its top covers.
    pub cover: f32,
    /// The tile or the triangle that its top is, or [`Self::BOX`] or [`Self::GROUND`].
    pub source: u32,
    /// Which way round its triangle's corners go, as seen from above. The two sides of a slab differ in this.
    pub is_clockwise: bool,
}

/// Nearly always without allocating.
pub(crate) type Spans = SmallVec<[Span; 16]>;

impl Span {
    pub const BOX: u32 = u32::MAX;
    pub const GROUND: u32 = u32::MAX - 1;

    pub fn solid(bottom: f32, top: f32, source: u32) -> Self {
        Self { bottom, low: top, high: top, cover: 1.0, source, is_clockwise: true }
    }

    pub fn of_box(solid: &Solid) -> Self {
        Self::solid(solid.min[1], solid.max[1], Self::BOX)
    }

    /// The part of a walkable triangle that is over a rectangle of this area.
    pub fn of_piece(piece: &Polygon, area: f32, triangle: usize) -> Option<Self> {
        let ((low, high), share) = (piece.range(1)?, piece.signed_ground_area() / area);
        let (cover, is_clockwise) = (share.abs(), share < 0.0);
        (cover > 0.0).then_some(Self { bottom: low, low, high, cover, source: triangle as u32, is_clockwise })
    }

    /// The least step, up or down, between its top and another's.
    pub fn rise_to(&self, other: &Self) -> f32 {
        self.low.max(other.low) - self.high.min(other.high)
    }

    /// Where feet go, roughly.
    #[inline]
    pub fn y(&self) -> f32 {
        unsigned_zero((self.low + self.high) * 0.5)
    }
}

/// Sorts spans, and joins those that are within a step of each other. Returns how many are left at the front.
pub(crate) fn stack(spans: &mut [Span], step_height: f32) -> usize {
    const WHOLE: f32 = 0.99;
    if spans.len() < 2 {
        return spans.len();
    }
    spans.sort_unstable_by(|a, b| {
        a.bottom.total_cmp(&b.bottom).then(a.high.total_cmp(&b.high)).then(a.source.cmp(&b.source))
    });
    // Nothing below a top that covers the whole rectangle can be stood on.
    let lid = |span: &Span| if span.cover >= WHOLE { span.low } else { f32::MIN };
    // The highest top so far for each way of facing. The underside of a slab is no step on the way up to it.
    let tops_of = |span: &Span| [false, true].map(|way| (span.is_clockwise == way).then_some(span.high));
    let (mut last, mut covered_to, mut tops) = (0, lid(&spans[0]), tops_of(&spans[0]));
    for index in 1..spans.len() {
        let (span, below) = (spans[index], &mut spans[last]);
        if span.bottom > below.high + step_height + HAIR {
            (last, covered_to, tops) = (last + 1, lid(&span), tops_of(&span));
            spans[last] = span;
            continue;
        }
        let is_level_with = span.high - span.low < HAIR && (span.high - below.high).abs() < HAIR;
        let cover = if is_level_with { span.cover + below.cover } else { span.cover };
        covered_to = covered_to.max(lid(&Span { cover, ..span }));
        let top = tops[usize::from(span.is_clockwise)].get_or_insert(span.high);
        if span.bottom > *top + step_height + HAIR {
            covered_to = covered_to.max(span.low);
        }
        *top = top.max(span.high);
        below.low = below.low.min(span.low).max(covered_to);
        if span.high >= below.high {
            (below.high, below.cover, below.source) = (span.high, cover, span.source);
        }
    }
    last + 1
}

/// The spans of a stack that have a top, each with the height of whatever is above it.
#[inline]
pub(crate) fn floors(stack: &[Span]) -> impl DoubleEndedIterator<Item = (&Span, f32)> {
    let ceiling = |index: usize| stack.get(index + 1).map_or(f32::INFINITY, |above| above.bottom);
    stack.iter().enumerate().filter(|(_, span)| span.high.is_finite()).map(move |(index, span)| (span, ceiling(index)))
}

impl Geometry {
    /// The tile or the flat ground at a position.
    #[inline]
    pub fn base_at(&self, at: Flat) -> Option<Span> {
        let tile = self.tiles.as_ref().and_then(|tiles| {
            let index = tiles.mask.index(tiles.at(at))?;
            Some((if tiles.mask.blocked[index] { f32::INFINITY } else { 0.0 }, index as u32))
        });
        tile.or(self.ground.then_some((0.0, Span::GROUND)))
            .map(|(top, source)| Span::solid(f32::NEG_INFINITY, top, source))
    }

    /// Everything that can be stood on at a position, in no order.
    #[inline]
    fn for_each_span(&self, at: Flat, mut visit: impl FnMut(Span)) {
        if !self.grid.bounds.contains(at) {
            return;
        }
        self.base_at(at).into_iter().for_each(&mut visit);
        for (_, placed) in self.boxes_near.at(at) {
            if placed.blocks != Blocks::Sight && placed.solid.footprint().contains(at) {
                visit(Span::of_box(&placed.solid));
            }
        }
        if let Some(mesh) = &self.mesh {
            mesh.for_each_floor(at, |face, y| visit(Span::solid(y, y, face as u32)));
        }
    }

    pub fn stack_at(&self, at: Flat) -> Spans {
        let mut spans = Spans::new();
        self.for_each_span(at, |span| spans.push(span));
        let count = stack(&mut spans, self.step_height);
        spans.truncate(count);
        spans
    }

    /// The floor that a point is on or above, with nothing between.
    #[inline]
    pub fn floor_under(&self, point: Point) -> Option<Span> {
        let (reach, mut floor, mut is_buried) = (point[1] + self.step_height + HAIR, None::<Span>, false);
        self.for_each_span(flat(point), |span| {
            is_buried |= span.high > reach && span.bottom <= point[1] + HAIR;
            if span.high <= reach && floor.is_none_or(|floor| (span.high, span.source) > (floor.high, floor.source)) {
                floor = Some(span);
            }
        });
        floor.filter(|_| !is_buried)
    }

    /// The heights of the floors of a rectangle, lowest first. Whatever reaches into it fills it, so that a picture made
    /// of such rectangles shows the thinnest wall.
    pub fn floors_in(&self, rect: Rect) -> SmallVec<[f32; 4]> {
        let inner = rect.grown(-self.grid.tolerance);
        let mut spans = Spans::from_iter(self.base_at(lerp(rect.min, rect.max, 0.5)));
        let boxes = self.boxes_near.near(rect).into_iter().map(|(_, placed)| placed);
        let boxes = boxes.filter(|placed| placed.blocks != Blocks::Sight && placed.solid.footprint().meets(inner));
        spans.extend(boxes.map(|placed| Span::of_box(&placed.solid)));
        let ([across, down], mut walls) = (inner.size(), Vec::new());
        for face in self.mesh.iter().flat_map(|mesh| mesh.over(rect)) {
            match face.is_walkable {
                true => {
                    spans.extend(Span::of_piece(&Polygon::of(&face.corners).over(inner), across * down, face.index))
                }
                // A wall on the border between two rectangles belongs to the greater.
                false => walls.extend(Polygon::of(&face.corners).over(Rect { min: rect.min, max: inner.max }).range(1)),
            }
        }
        let count = stack(&mut spans, self.step_height);
        let is_free = |floor: &Span| {
            let knee = floor.high + self.step_height + HAIR;
            !walls.iter().any(|&(bottom, top)| bottom <= knee && top > knee)
        };
        floors(&spans[..count]).filter(|(floor, _)| is_free(floor)).map(|(floor, _)| floor.y()).collect()
    }

    /// The kind of the topmost area at a point on a floor.
    #[inline]
    pub fn area_at(&self, feet: Point) -> Option<&Arc<str>> {
        let of_terrain = || self.terrain_kinds.get(self.floor_under(feet)?.source as usize);
        self.placed_area_at(feet).or_else(|| if self.terrain_kinds.of.is_empty() { None } else { of_terrain() })
    }

    /// Whether a wall, a ledge or a low ceiling lies within `reach` of `from`, toward the unit vector `direction`.
    pub fn blocked_ahead(&self, from: Point, direction: Flat, reach: f32, height: f32) -> bool {
        const MAX_STRIDE_METRES: f32 = 0.25;
        const MAX_STRIDES: f32 = 4096.0;
        let Some(floor) = self.floor_under(from) else { return true };
        let (knee, span) = (self.knee(), self.grid.bounds.size());
        let reach = reach.min(span[0] + span[1]);
        let strides = (reach / self.grid.cell_size.min(MAX_STRIDE_METRES)).ceil().clamp(1.0, MAX_STRIDES);
        let mut last = [from[0], floor.high, from[2]];
        (1..=strides as u32).any(|stride| {
            let at = [0, 1].map(|axis| flat(from)[axis] + direction[axis] * reach * (stride as f32 / strides));
            // On a slope, each stride rises by as much as its length.
            let is_next = |(next, ceiling): &(&Span, f32)| {
                let slope = if next.source < Span::GROUND && self.mesh.is_some() { reach / strides } else { 0.0 };
                (next.high - last[1]).abs() <= knee.max(slope) && ceiling - next.high >= height - HAIR
            };
            let Some(y) = floors(&self.stack_at(at)).find(is_next).map(|(next, _)| next.high) else { return true };
            let [x, before, z] = std::mem::replace(&mut last, [at[0], y, at[1]]);
            let y = y.max(before) + knee;
            self.is_obstructed([x, y, z], [at[0], y, at[1]], Obstruction::Movement, None)
        })
    }
}
