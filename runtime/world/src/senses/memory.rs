//! The last sighting and the last noise, each kept for `forget` ticks.

use npcc_core::lane::Column;
use npcc_core::model::{Input, NO_MEMBER};
use npcc_core::program::Kind;

use super::output::Output;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::effects::Effect;
use crate::storage::entities::entity_in;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;
use crate::values::Event;

/// It keeps only what the type can sense and would ever read.
pub(super) struct Memory(Vec<Recollection>);

/// One thing remembered.
struct Recollection {
    /// For how many ticks it is kept.
    span: u32,
    reports_forgetting: bool,
    /// Scratch columns: whether it is sensed on this tick, where, and of what kind.
    sensed: Column,
    sensed_pos: Option<Column>,
    sensed_kind: Option<Column>,
    /// State columns. The kind is [`NO_MEMBER`] when nothing is remembered, and 0 for a sighting.
    kept_kind: Column,
    kept_tick: Column,
    kept_pos: Option<Column>,
    has: Output,
    pos: Output,
    ago: Output,
    kind: Output,
}

impl Memory {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Self {
        use Input::*;
        let senses = &layout.model.senses;
        let Some(span) = senses.forget else { return Self(Vec::new()) };
        let mut recollections = Vec::new();
        let [has, pos, ago] = [MemoryHas, LastSeenPos, LastSeenAgo].map(|input| Output::of(layout, input));
        if senses.sight.is_some() && (senses.events || [has, pos, ago].into_iter().any(Output::is_used)) {
            let place = (senses.events || pos.is_used()).then_some(TargetPos);
            let recollection = Recollection::new(layout, "memory.seen", span, Seen, place);
            recollections.push(Recollection { reports_forgetting: senses.events, has, pos, ago, ..recollection });
        }
        let [kind, pos, ago] = [LastNoiseKind, LastNoisePos, LastNoiseAgo].map(|input| Output::of(layout, input));
        if senses.hearing.is_some() && [kind, pos, ago].into_iter().any(Output::is_used) {
            let recollection =
                Recollection::new(layout, "memory.noise", span, Heard, pos.is_used().then_some(NoisePos));
            recollections.push(Recollection {
                sensed_kind: Some(layout.require(HeardKind)),
                kind,
                pos,
                ago,
                ..recollection
            });
        }
        Self(recollections)
    }

    pub fn update(&self, batch: &mut Batch<'_>) {
        for recollection in &self.0 {
            dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
                recollection.update(v, batch);
            });
        }
    }

    pub fn forget(&self, batch: &mut Batch<'_>, lane: usize) {
        for recollection in &self.0 {
            if batch.state.word(recollection.kept_kind, lane) != NO_MEMBER {
                recollection.forget(batch, lane);
            }
        }
    }
}

impl Recollection {
    fn new(layout: &mut LayoutBuilder<'_>, name: &str, span: u32, sensed: Input, place: Option<Input>) -> Self {
        Self {
            span,
            reports_forgetting: false,
            sensed: layout.require(sensed),
            sensed_kind: None,
            kept_kind: layout.state.add(format!("{name}.kind"), Kind::Word, NO_MEMBER),
            kept_tick: layout.state.add(format!("{name}.tick"), Kind::Word, 0),
            kept_pos: place.is_some().then(|| layout.state.add_point(&format!("{name}.pos"), [0.0; 3])),
            sensed_pos: place.map(|place| layout.require(place)),
            has: Output(None),
            pos: Output(None),
            ago: Output(None),
            kind: Output(None),
        }
    }

    #[inline(always)]
    fn update<S: Simd>(&self, v: Vector<S>, batch: &mut Batch<'_>) {
        let sensed = v.any_of(batch.scratch, self.sensed, u32::MAX);
        let kept = sensed | v.awake(batch.state) & v.words(batch.state, self.kept_kind).simd_ne(NO_MEMBER);
        if !kept.any_true() {
            return;
        }
        let now = v.splat_word(batch.tick as u32);
        let kind = match self.sensed_kind {
            Some(column) => v.words(batch.scratch, column),
            None => v.splat_word(0),
        };
        v.blend_words(batch.state, self.kept_kind, sensed, kind);
        v.blend_words(batch.state, self.kept_tick, sensed, now);
        let age = now - v.words(batch.state, self.kept_tick);
        let expired = kept & age.simd_ge(self.span);
        let kept = kept & !expired;
        if let (Some(kept_pos), Some(sensed_pos)) = (self.kept_pos, self.sensed_pos) {
            v.blend_points(batch.state, kept_pos, sensed, v.points(batch.scratch, sensed_pos));
            self.pos.blend_points(v, batch.scratch, kept, v.points(batch.state, kept_pos));
        }
        self.has.blend_words(v, batch.scratch, kept, v.splat_word(u32::MAX));
        self.ago.blend_numbers(v, batch.scratch, kept, age.to_float());
        self.kind.blend_words(v, batch.scratch, kept, v.words(batch.state, self.kept_kind));
        for lane in v.lanes(expired) {
            self.forget(batch, lane);
        }
    }

    fn forget(&self, batch: &mut Batch<'_>, lane: usize) {
        batch.state.set_word(self.kept_kind, lane, NO_MEMBER);
        if let Some(pos) = self.kept_pos.filter(|_| self.reports_forgetting) {
            let event = Event::Forgot { by: entity_in(batch.state, lane), pos: batch.state.point(pos, lane) };
            batch.effects.push(lane, Effect::Event(event));
        }
    }
}
