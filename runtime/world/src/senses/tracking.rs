//! From one NPC's candidates to what it sees: its target or its seen list, and sight's events.

mod seen_list;
mod vectors;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{Input, Point};
use npcc_core::program::Kind;

pub(super) use vectors::Sighted;

use super::SenseContext;
use super::awareness::Rates;
use super::candidates::{Candidate, Candidates};
use super::cone::chest;
use super::output::Output;
use super::rays::{Rays, Turn};
use super::sight::MAX_CANDIDATES;
use super::vision::Vision;
use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::effects::Effect;
use crate::storage::entities::{Directory, entity_in};
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;
use crate::values::Event;
use seen_list::SeenList;

/// The longest that a seen list can be.
pub(super) const MAX_TRACKED: usize = 8;

/// Written as a lane's turn when a target in its view is removed from the world, so that it looks for another at once.
/// No candidate has this rank, so the rotation starts again.
const TARGET_REMOVED: u32 = u32::MAX;

pub(super) struct Tracking {
    vision: Vision,
    rates: Rates,
    angle_bias: f32,
    pub max_rays: usize,
    /// The state column of the rank that gets the next ray.
    pub turn: Column,
    /// The first of `capacity` state columns: who is tracked, those in view first.
    pub entities: Column,
    capacity: usize,
    /// With a list or events, the state column of how many were in view on the last tick, counting any since removed.
    in_view: Option<Column>,
    /// With events, the first of the state columns that say where each entry was last seen.
    positions: Option<Column>,
    target: TargetOutputs,
    list: Option<SeenList>,
}

struct TargetOutputs {
    seen: Output,
    entity: Output,
    pos: Output,
    distance: Output,
    visibility: Output,
}

/// A target that is in view, or that a seen list is still aware of.
#[derive(Clone, Copy, Default)]
struct Entry {
    reference: u32,
    id: u32,
    in_view: bool,
    /// What the list is sorted by: salience in view, and awareness out of it.
    weight: f32,
    awareness: f32,
    distance: f32,
    pos: Point,
    visibility: f32,
}

impl Tracking {
    /// None if nothing would ever know what the type sees.
    pub fn new(layout: &mut LayoutBuilder<'_>, vision: Vision, visibility: Output) -> Option<Self> {
        let senses = &layout.model.senses;
        let target = TargetOutputs {
            seen: Output::of(layout, Input::Seen),
            entity: Output::of(layout, Input::Target),
            pos: Output::of(layout, Input::TargetPos),
            distance: Output::of(layout, Input::TargetDist),
            visibility,
        };
        let is_read = [target.seen, target.entity, target.pos, target.distance].into_iter().any(Output::is_used);
        if !is_read && !senses.events && senses.seen_max.is_none() {
            return None;
        }
        let capacity = senses.seen_max.map_or(1, |most| most as usize);
        let list = senses.seen_max.map(|_| SeenList::new(layout, capacity));
        Some(Self {
            vision,
            rates: Rates::new(layout),
            angle_bias: senses.awareness.angle_bias,
            max_rays: (senses.max_rays as usize).min(MAX_CANDIDATES),
            turn: layout.state.add("sight.turn", Kind::Word, 0),
            entities: add_columns(layout, capacity, &["entity"], Kind::Entity),
            capacity,
            in_view: (senses.events || list.is_some()).then(|| layout.state.add("sight.inView", Kind::Word, 0)),
            positions: senses.events.then(|| add_columns(layout, capacity, &["pos.x", "pos.y", "pos.z"], Kind::Number)),
            target,
            list,
        })
    }

    /// Whether it keeps one target and reports nothing, which is simple enough for vectors.
    #[inline(always)]
    pub fn fits_vectors(&self) -> bool {
        self.in_view.is_none()
    }

    /// The lanes that have something to update even with no candidate.
    #[inline(always)]
    pub fn is_busy<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> S::mask32s {
        let mut words = v.words(state, self.turn) | v.words(state, self.entities);
        if let Some(in_view) = self.in_view {
            words |= v.words(state, in_view);
            for entry in 1..self.capacity {
                words |= v.words(state, self.entities + entry as Column);
            }
        }
        words.simd_ne(0)
    }

    #[inline(always)]
    pub fn turn(&self, state: &[Cells], lane: usize, candidates: usize) -> Turn {
        Turn::new(state.word(self.turn, lane) as usize, self.max_rays, candidates)
    }

    /// The references that were in view on the last tick, with 0 for any since removed.
    #[inline(always)]
    pub fn last_seen<'a>(&self, state: &'a [Cells], lane: usize) -> impl Iterator<Item = u32> + use<'a> {
        let count = self.in_view.map_or(1, |column| state.word(column, lane).min(self.capacity as u32));
        (self.entities..self.entities + count).map(move |column| state.word(column, lane))
    }

    pub fn note_removals(&self, batch: &mut Batch<'_>, directory: &Directory) {
        for lane in 0..batch.lanes {
            if self.last_seen(batch.state, lane).any(|seen| directory.if_present(seen) != seen) {
                batch.state.set_word(self.turn, lane, TARGET_REMOVED);
            }
        }
    }

    /// Decides what a lane sees, given its candidates.
    ///
    /// It sees a candidate whose ray is clear, and goes on seeing one that it saw on the last tick and that gets no
    /// ray.
    /// Only tracked targets are remembered, so others may have been in view all along. On losing a target it therefore
    /// casts extra rays at those, unless the host answers rays, which cannot be had out of turn.
    #[inline(always)]
    pub fn track(
        &self,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        mut candidates: impl Candidates,
        rays: &mut Rays<'_>,
    ) {
        let count = candidates.count();
        let (state, turn) = (&*batch.state, self.turn(batch.state, lane, count));
        let eye = self.vision.eye(state, lane);
        let view = self.list.as_ref().filter(|_| count > 0).map(|_| self.vision.view(state, lane));
        let (mut entries, mut in_view, mut nearest) = (None, 0, None);
        // How many of its targets it has yet to find again, and a bit for the rank of each that is still a candidate.
        let (mut missing, mut was_seen) = (usize::from(state.word(self.turn, lane) == TARGET_REMOVED), 0u32);
        for reference in self.last_seen(state, lane).filter(|&seen| seen != 0) {
            missing += 1;
            was_seen |= candidates.rank_of(reference).map_or(0, |rank| 1 << rank);
        }
        let mut see = |Candidate { entity, pos, visibility }| {
            let entry = Entry {
                reference: entity.reference as u32,
                id: entity.id,
                in_view: true,
                pos,
                visibility,
                ..Entry::default()
            };
            let Some(view) = &view else {
                nearest = Some(Entry { distance: eye.distance_to(pos), ..entry });
                return;
            };
            let seen = view.impression(&eye, pos, visibility, self.rates.sight.of(state, lane), self.angle_bias);
            entries.get_or_insert_with(room_for_entries)[in_view] =
                Entry { weight: seen.salience, awareness: seen.gain, distance: seen.distance, ..entry };
            in_view += 1;
        };
        // Bits by rank: the candidates that are settled on every tick, and those that only an extra ray would settle.
        let mut due = was_seen | turn.bits();
        let mut unknown = !due & ((1 << count) - 1);
        loop {
            let is_due = due != 0;
            let ranks = if is_due { &mut due } else { &mut unknown };
            if *ranks == 0 || !is_due && (missing == 0 || matches!(rays, Rays::Host(_))) {
                break;
            }
            let rank = ranks.trailing_zeros() as usize;
            *ranks &= *ranks - 1;
            let (target, ray) = (candidates.get(rank), if is_due { turn.ray(rank) } else { Some(0) });
            if ray.is_none_or(|ray| rays.is_clear(ray, eye.pos, chest(target.pos))) {
                missing -= (was_seen >> rank & 1) as usize;
                see(target);
                // Only a nearer one could change the one target.
                if self.list.is_none() {
                    (due, unknown) = (0, unknown & ((1 << rank) - 1));
                }
            }
        }
        if let Some(list) = &self.list {
            let entries = entries.get_or_insert_with(room_for_entries);
            let len = self.merge(list, batch, context, lane, entries, in_view);
            self.keep(batch, context, lane, &entries[..len]);
            list.keep(batch, lane, &entries[..len]);
        } else {
            self.keep(batch, context, lane, nearest.as_slice());
        }
        batch.state.set_word(self.turn, lane, turn.next() as u32);
        rays.pass(turn);
    }

    /// Stores who is tracked, and fills the inputs of `sensed.target`.
    #[inline(always)]
    fn keep(&self, batch: &mut Batch<'_>, context: &SenseContext<'_>, lane: usize, entries: &[Entry]) {
        if let Some(in_view) = self.in_view {
            let entries = &entries[..entries.partition_point(|entry| entry.in_view)];
            if let Some(positions) = self.positions {
                self.report(batch, context, lane, entries, positions);
            }
            batch.state.set_word(in_view, lane, entries.len() as u32);
        }
        for index in 0..self.capacity {
            let reference = entries.get(index).map_or(0, |entry| entry.reference);
            batch.state.set_word(self.entities + index as Column, lane, reference);
        }
        if let Some(target) = entries.first().filter(|entry| entry.in_view) {
            self.target.seen.set_word(batch.scratch, lane, mask(true));
            self.target.entity.set_word(batch.scratch, lane, target.reference);
            self.target.pos.set_point(batch.scratch, lane, target.pos);
            self.target.distance.set_number(batch.scratch, lane, target.distance);
            self.target.visibility.set_number(batch.scratch, lane, target.visibility);
        }
    }

    /// Emits an event for each target that has left view, and then for each that has come into it.
    fn report(
        &self,
        batch: &mut Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        in_view: &[Entry],
        positions: Column,
    ) {
        let (by, directory) = (entity_in(batch.state, lane), context.directory);
        for (entry, reference) in (0..).zip(self.last_seen(batch.state, lane)) {
            if in_view.iter().all(|seen| seen.reference != reference) {
                let pos = batch.state.point(positions + 3 * entry, lane);
                batch.effects.push(lane, Effect::Event(Event::Lost { by, target: directory.entity(reference), pos }));
            }
        }
        for (entry, &Entry { reference, pos, .. }) in (0..).zip(in_view) {
            if self.last_seen(batch.state, lane).all(|seen| seen != reference) {
                batch.effects.push(lane, Effect::Event(Event::Saw { by, target: directory.entity(reference), pos }));
            }
            batch.state.set_point(positions + 3 * entry, lane, pos);
        }
    }
}

fn room_for_entries() -> [Entry; MAX_CANDIDATES + MAX_TRACKED] {
    [Entry::default(); MAX_CANDIDATES + MAX_TRACKED]
}

/// Adds state columns for each entry in turn, and returns the first.
fn add_columns(layout: &mut LayoutBuilder<'_>, entries: usize, names: &[&str], kind: Kind) -> Column {
    let first = layout.state.len() as Column;
    for entry in 0..entries {
        for name in names {
            layout.state.add(format!("sight.{entry}.{name}"), kind.clone(), 0);
        }
    }
    first
}
