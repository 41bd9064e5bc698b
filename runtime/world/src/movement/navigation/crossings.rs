//! The columns of an NPC's crossing, and what routes and the host ask of them. [`super::steer`] does the crossing.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Point;
use npcc_core::program::Kind;
use npcc_core::program::crossing::{CrossingColumns, order, progress};
use npcc_nav::{Body, Leg, Level, Passage, Way};

use super::columns::{CARRIED, CROSSING, PURPOSE, RouteColumns, STALE};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::mobility::{Mobility, PermitColumns};
use crate::storage::simd::*;
use crate::values::Entity;

pub(super) struct Crossings {
    pub columns: CrossingColumns,
    /// For each kind of crossing, whether the type has a task for it.
    pub has_task: Vec<bool>,
    permits: PermitColumns,
    /// The link or door of the latest crossing.
    passage: Column,
    /// The kinds that the NPC could use on the last tick.
    was_allowed: Column,
}

impl Crossings {
    /// None for a type that lists none, and on open ground.
    pub fn new(layout: &mut LayoutBuilder<'_>, mobility: &Mobility) -> Option<Self> {
        Some(Self {
            permits: mobility.columns?,
            columns: layout.program.crossing?,
            has_task: layout.model.crossings.iter().map(|crossing| crossing.task.is_some()).collect(),
            passage: layout.state.add("crossing.passage", Kind::Word, 0),
            was_allowed: layout.state.add("crossing.wasAllowed", Kind::Word, 0),
        })
    }

    /// Before steering: flags the NPCs that are crossing, and the routes of those whose choice of ways has changed.
    pub fn flag_routes(&self, route: &RouteColumns, batch: &mut Batch<'_>) {
        let (state, mut marked) = (&mut *batch.state, LaneSet::default());
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            let (awake, flags, none) = (v.awake(state), v.words(state, route.flags), v.splat_word(0));
            let crossing = v.words(state, self.columns.kind).simd_ne(0).select(v.splat_word(CROSSING), none);
            v.change_words(state, route.flags, awake, flags & !CROSSING | crossing);
            let has_changed = v.words(state, self.permits.allowed).simd_ne(v.words(state, self.was_allowed));
            marked.mark(v, awake & (has_changed | v.words(state, self.permits.bars).simd_ne(0)));
        });
        for lane in marked.lanes() {
            let allowed = state.word(self.permits.allowed, lane);
            let has_changed = std::mem::replace(&mut state.words_mut(self.was_allowed)[lane], allowed) != allowed;
            let is_freer = self.permits.lift_expired(state, lane, batch.tick as u32);
            if (has_changed || is_freer) && state.word(route.flags, lane) & PURPOSE != 0 {
                state.words_mut(route.flags)[lane] |= STALE;
            }
        }
    }

    pub fn begin(
        &self,
        state: &mut [Cells],
        lane: usize,
        (kind, passage): (usize, Passage),
        [from, to]: [Point; 2],
        door: Option<Entity>,
    ) {
        let columns = self.columns;
        state.set_word(columns.kind, lane, kind as u32 + 1);
        state.set_word(self.passage, lane, passage.0);
        state.set_point(columns.from, lane, from);
        state.set_point(columns.to, lane, to);
        state.set_word(columns.door, lane, door.map_or(0, |door| door.reference as u32));
        state.set_word(columns.order, lane, order::NONE);
        state.set_word(columns.progress, lane, progress::NEAR_END);
    }

    /// Its task is aborted on the next think, unless it has ended.
    pub fn end(&self, state: &mut [Cells], lane: usize) {
        state.set_word(self.columns.kind, lane, 0);
    }

    /// Keeps the link or door of the latest crossing out of the NPC's routes for a while.
    pub fn bar(&self, state: &mut [Cells], lane: usize, tick: u32) {
        self.permits.add_bar(state, lane, self.passage(state, lane), tick);
    }

    /// For when the level is replaced.
    pub fn forget(&self, state: &mut [Cells], lane: usize) {
        self.end(state, lane);
        self.permits.lift_all(state, lane);
    }

    /// The kind of the crossing that has begun and not ended.
    pub fn begun(&self, state: &[Cells], lane: usize) -> Option<usize> {
        (state.word(self.columns.kind, lane) as usize).checked_sub(1).filter(|&kind| kind < self.has_task.len())
    }

    pub fn passage(&self, state: &[Cells], lane: usize) -> Passage {
        Passage(state.word(self.passage, lane))
    }

    pub fn ends(&self, state: &[Cells], lane: usize) -> (Point, Point) {
        (state.point(self.columns.from, lane), state.point(self.columns.to, lane))
    }

    /// The link or door and the near end of a crossing that has begun, until the body sets out.
    pub fn waiting_at(&self, state: &[Cells], lane: usize) -> Option<(Passage, Point)> {
        self.begun(state, lane).filter(|_| state.word(self.columns.progress, lane) == progress::NEAR_END)?;
        Some((self.passage(state, lane), self.ends(state, lane).0))
    }

    /// Whether the NPC is crossing by this passage, and has yet to reach the far end.
    pub fn is_using(&self, passage: Passage, route: &RouteColumns, state: &[Cells], lane: usize) -> bool {
        self.passage(state, lane) == passage
            && (state.word(route.flags, lane) & CARRIED != 0 || self.waiting_at(state, lane).is_some())
    }
}

/// The kind of a link or a door. None for a link without one, and for what the level no longer has.
pub(super) fn kind_of(level: &Level, passage: Passage) -> Option<&str> {
    match passage.door() {
        Some(door) => level.door(door).map(|door| &*door.kind),
        None => level.link_kind(passage.link()?),
    }
}

/// A link with no kind is no crossing, and is taken as a drop is.
pub(super) fn unmark_plain_links(level: &Level, legs: &mut [Leg]) {
    for leg in legs {
        if matches!(leg.way, Way::Through(passage) if kind_of(level, passage).is_none()) {
            leg.way = Way::Drop;
        }
    }
}

/// Whether a route goes by a link or through a door, which may have been opened since.
pub(super) fn is_on_route(passage: Passage, level: &Level, mut from: Point, legs: &[Leg]) -> bool {
    let (door, upright) = (passage.door().and_then(|door| level.door(door)), Body::new(0.0, Body::default().height));
    legs.iter().any(|leg| {
        let from = std::mem::replace(&mut from, leg.end);
        leg.way == Way::Through(passage) || door.is_some_and(|door| door.open && door.meets(from, leg.end, upright))
    })
}
