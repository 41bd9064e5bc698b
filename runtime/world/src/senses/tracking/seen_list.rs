//! The seen list: several targets for each NPC, each with an awareness of its own that outlasts the sight of it.

use npcc_core::lane::Column;
use npcc_core::model::{Input, SeenField};
use npcc_core::program::Kind;

use super::{Entry, MAX_TRACKED, Tracking, add_columns};
use crate::senses::SenseContext;
use crate::senses::output::Output;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;

pub(super) struct SeenList {
    /// State columns for each entry: its awareness, and if any is read, its distance when last seen.
    awareness: Column,
    distances: Option<Column>,
    count: Output,
    nearest: Output,
    nearest_distance: Output,
    most_aware: Output,
    most_awareness: Output,
    /// Entity, awareness and distance.
    entries: [[Output; 3]; MAX_TRACKED],
}

impl SeenList {
    pub fn new(layout: &mut LayoutBuilder<'_>, capacity: usize) -> Self {
        let fields = [SeenField::Entity, SeenField::Awareness, SeenField::Dist];
        let entries =
            std::array::from_fn(|entry| fields.map(|field| Output::of(layout, Input::SeenEntry(entry as u8, field))));
        let reads_distances = entries.iter().any(|[_, _, distance]: &[Output; 3]| distance.is_used());
        Self {
            awareness: add_columns(layout, capacity, &["awareness"], Kind::Number),
            distances: reads_distances.then(|| add_columns(layout, capacity, &["dist"], Kind::Number)),
            count: Output::of(layout, Input::SeenCount),
            nearest: Output::of(layout, Input::Nearest),
            nearest_distance: Output::of(layout, Input::NearestDist),
            most_aware: Output::of(layout, Input::MostAware),
            most_awareness: Output::of(layout, Input::MostAwareLevel),
            entries,
        }
    }

    /// Stores a lane's entries, and fills the inputs that read them.
    pub fn keep(&self, batch: &mut Batch<'_>, lane: usize, entries: &[Entry]) {
        for ((index, entry), [entity, awareness, distance]) in (0..).zip(entries).zip(self.entries) {
            batch.state.set_number(self.awareness + index, lane, entry.awareness);
            Output(self.distances.map(|first| first + index)).set_number(batch.state, lane, entry.distance);
            entity.set_word(batch.scratch, lane, entry.reference);
            awareness.set_number(batch.scratch, lane, entry.awareness);
            distance.set_number(batch.scratch, lane, entry.distance);
        }
        let in_view = entries.iter().filter(|entry| entry.in_view);
        self.count.set_number(batch.scratch, lane, in_view.clone().count() as f32);
        if let Some(nearest) = in_view.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id))) {
            self.nearest.set_word(batch.scratch, lane, nearest.reference);
            self.nearest_distance.set_number(batch.scratch, lane, nearest.distance);
        }
        if let Some(most) = entries.iter().min_by(|a, b| b.awareness.total_cmp(&a.awareness).then(a.id.cmp(&b.id))) {
            self.most_aware.set_word(batch.scratch, lane, most.reference);
            self.most_awareness.set_number(batch.scratch, lane, most.awareness);
        }
    }
}

impl Tracking {
    /// Adds last tick's list to the `len` entries in view, sorts them, and returns how many are kept.
    pub(super) fn merge(
        &self,
        list: &SeenList,
        batch: &Batch<'_>,
        context: &SenseContext<'_>,
        lane: usize,
        entries: &mut [Entry],
        mut len: usize,
    ) -> usize {
        let (state, in_view, decay) = (&*batch.state, len, self.rates.decay.of(batch.state, lane));
        for entry in 0..self.capacity as Column {
            let (reference, awareness) =
                (state.word(self.entities + entry, lane), state.number(list.awareness + entry, lane));
            if let Some(again) = entries[..in_view].iter_mut().find(|seen| seen.reference == reference) {
                again.awareness += awareness;
            } else if let Some(entity) = context.directory.entity(reference)
                && awareness > decay
            {
                let awareness = awareness - decay;
                let distance = list.distances.map_or(0.0, |first| state.number(first + entry, lane));
                entries[len] =
                    Entry { reference, id: entity.id, weight: awareness, awareness, distance, ..Entry::default() };
                len += 1;
            }
        }
        entries[..len].iter_mut().for_each(|entry| entry.awareness = entry.awareness.clamp(0.0, 1.0));
        entries[..len].sort_unstable_by(|a, b| {
            b.in_view.cmp(&a.in_view).then(b.weight.total_cmp(&a.weight)).then(a.id.cmp(&b.id))
        });
        len.min(self.capacity)
    }
}
