//! From one NPC's candidates to what it sees: rays in rotation, the seen list, and sight's events.

mod vectors;

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{Input, Point, SeenField};
use npcc_core::program::Kind;
use npcc_nav::Level;

pub(super) use vectors::Sighted;

use super::awareness::Rates;
use super::candidates::{Candidate, Candidates};
use super::cone::CHEST;
use super::sight::MAX_CANDIDATES;
use super::vision::Vision;
use super::{Output, SenseContext};
use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::effects::Effect;
use crate::storage::entities::{Directory, entity_in};
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;
use crate::values::Event;

pub(super) const MAX_TRACKED: usize = 8;

/// The turn of a lane from which a target in view has just been removed. Being no rank, it restarts the rotation.
const BEREFT: u32 = u32::MAX;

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
    /// With a list or events, the state column of how many were in view. It outlasts their removal.
    in_view: Option<Column>,
    /// With events, where each entry was last seen.
    positions: Option<Column>,
    target: TargetOutputs,
    list: Option<List>,
}

struct TargetOutputs {
    seen: Output,
    entity: Output,
    pos: Output,
    distance: Output,
    visibility: Output,
}

struct List {
    /// State columns for each entry: its awareness, and if any is read, its distance when last seen.
    levels: Column,
    distances: Option<Column>,
    count: Output,
    nearest: [Output; 2],
    most_aware: [Output; 2],
    /// Entity, awareness and distance.
    entries: [[Output; 3]; MAX_TRACKED],
}

#[derive(Clone, Copy, Default)]
struct Entry {
    reference: u32,
    id: u32,
    in_view: bool,
    /// What the list is sorted by: salience in view, and awareness out of it.
    weight: f32,
    level: f32,
    distance: f32,
    pos: Point,
    visibility: f32,
}

/// What answers a batch's rays.
pub(super) enum Rays<'a> {
    Open,
    Level(&'a Level),
    /// The answers not yet used.
    Host(&'a [bool]),
}

/// Which of an NPC's candidates get a ray on this tick.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    first: usize,
    rays: usize,
    candidates: usize,
}

#[inline(always)]
pub(super) fn chest([x, y, z]: Point) -> Point {
    [x, y + CHEST, z]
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
        let list = senses.seen_max.map(|_| List::new(layout, capacity));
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
    pub fn is_plain(&self) -> bool {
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
        let first = state.word(self.turn, lane) as usize;
        Turn { first: if first < candidates { first } else { 0 }, rays: self.max_rays.min(candidates), candidates }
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
                batch.state.set_word(self.turn, lane, BEREFT);
            }
        }
    }

    /// Decides what a lane sees, given its candidates.
    ///
    /// Only the targets that it tracks are remembered from tick to tick. So on losing one, it looks at once at the
    /// candidates that have no ray, of which some were in view all along. Only the host's rays cannot be had out of turn.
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
        let (mut missing, mut was_seen) = (usize::from(state.word(self.turn, lane) == BEREFT), 0u32);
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
                Entry { weight: seen.salience, level: seen.gain, distance: seen.distance, ..entry };
            in_view += 1;
        };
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
        rays.pass(turn.rays);
    }

    /// Adds last tick's list to the `len` entries in view, sorts them, and returns how many are kept.
    fn merge(
        &self,
        list: &List,
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        entries: &mut [Entry],
        mut len: usize,
    ) -> usize {
        let (state, in_view, decay) = (&*batch.state, len, self.rates.decay.of(batch.state, lane));
        for entry in 0..self.capacity as Column {
            let (reference, level) = (state.word(self.entities + entry, lane), state.number(list.levels + entry, lane));
            if let Some(again) = entries[..in_view].iter_mut().find(|seen| seen.reference == reference) {
                again.level += level;
            } else if let Some(entity) = context.directory.entity(reference)
                && level > decay
            {
                let level = level - decay;
                let distance = list.distances.map_or(0.0, |first| state.number(first + entry, lane));
                entries[len] = Entry { reference, id: entity.id, weight: level, level, distance, ..Entry::default() };
                len += 1;
            }
        }
        entries[..len].iter_mut().for_each(|entry| entry.level = entry.level.clamp(0.0, 1.0));
        entries[..len].sort_unstable_by(|a, b| {
            b.in_view.cmp(&a.in_view).then(b.weight.total_cmp(&a.weight)).then(a.id.cmp(&b.id))
        });
        len.min(self.capacity)
    }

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
            batch.state.set_word(
                self.entities + index as Column,
                lane,
                entries.get(index).map_or(0, |entry| entry.reference),
            );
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

impl List {
    fn new(layout: &mut LayoutBuilder<'_>, capacity: usize) -> Self {
        let fields = [SeenField::Entity, SeenField::Awareness, SeenField::Dist];
        let entries =
            std::array::from_fn(|entry| fields.map(|field| Output::of(layout, Input::SeenEntry(entry as u8, field))));
        let reads_distances = entries.iter().any(|[_, _, distance]: &[Output; 3]| distance.is_used());
        Self {
            levels: add_columns(layout, capacity, &["awareness"], Kind::Number),
            distances: reads_distances.then(|| add_columns(layout, capacity, &["dist"], Kind::Number)),
            count: Output::of(layout, Input::SeenCount),
            nearest: [Input::Nearest, Input::NearestDist].map(|input| Output::of(layout, input)),
            most_aware: [Input::MostAware, Input::MostAwareLevel].map(|input| Output::of(layout, input)),
            entries,
        }
    }

    fn keep(&self, batch: &mut Batch<'_>, lane: usize, entries: &[Entry]) {
        for ((index, entry), [entity, level, distance]) in (0..).zip(entries).zip(self.entries) {
            batch.state.set_number(self.levels + index, lane, entry.level);
            Output(self.distances.map(|first| first + index)).set_number(batch.state, lane, entry.distance);
            entity.set_word(batch.scratch, lane, entry.reference);
            level.set_number(batch.scratch, lane, entry.level);
            distance.set_number(batch.scratch, lane, entry.distance);
        }
        let in_view = entries.iter().filter(|entry| entry.in_view);
        self.count.set_number(batch.scratch, lane, in_view.clone().count() as f32);
        if let Some(nearest) = in_view.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id))) {
            self.nearest[0].set_word(batch.scratch, lane, nearest.reference);
            self.nearest[1].set_number(batch.scratch, lane, nearest.distance);
        }
        if let Some(most) = entries.iter().min_by(|a, b| b.level.total_cmp(&a.level).then(a.id.cmp(&b.id))) {
            self.most_aware[0].set_word(batch.scratch, lane, most.reference);
            self.most_aware[1].set_number(batch.scratch, lane, most.level);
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

impl<'a> Rays<'a> {
    pub fn of(context: &SenseContext<'a>) -> Self {
        context.host_rays.map(Self::Host).or(context.level.map(Self::Level)).unwrap_or(Self::Open)
    }

    /// The answer to an NPC's `ray`-th ray.
    #[inline(always)]
    pub fn is_clear(&self, ray: usize, from: Point, to: Point) -> bool {
        match self {
            Self::Open => true,
            Self::Level(level) => level.line_of_sight(from, to),
            Self::Host(answers) => answers.get(ray) == Some(&true),
        }
    }

    /// Moves on to the next NPC's.
    #[inline(always)]
    fn pass(&mut self, rays: usize) {
        if let Self::Host(answers) = self {
            *answers = answers.get(rays..).unwrap_or_default();
        }
    }
}

impl Turn {
    pub fn ranks(self) -> impl Iterator<Item = usize> {
        (self.first..self.first + self.rays).map(move |rank| rank % self.candidates)
    }

    /// A bit for each of those.
    #[inline(always)]
    fn bits(self) -> u32 {
        let bits = ((1 << self.rays) - 1) << self.first;
        (bits | bits >> self.candidates) & ((1 << self.candidates) - 1)
    }

    /// Which of this tick's rays a rank gets, if any.
    #[inline(always)]
    pub fn ray(self, rank: usize) -> Option<usize> {
        let ray = if rank >= self.first { rank - self.first } else { rank + self.candidates - self.first };
        (ray < self.rays).then_some(ray)
    }

    #[inline(always)]
    fn next(self) -> usize {
        match self.first + self.rays {
            _ if self.rays == self.candidates => 0,
            end if end >= self.candidates => end - self.candidates,
            end => end,
        }
    }
}
