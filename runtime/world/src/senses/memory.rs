//! The last sighting and the last noise, each kept for `forget` ticks.

use npcc_core::lane::Column;
use npcc_core::model::{Input, NO_MEMBER};
use npcc_core::program::Kind;

use super::{Output, points};
use crate::blueprint::Draft;
use crate::columns::Lanes;
use crate::event::Event;
use crate::outbox::Effect;
use crate::simd::*;
use crate::tick::Work;
use crate::world::views::entity_in;

/// Only what the type can sense, and would ever recall.
pub(super) struct Memory(Vec<Trace>);

/// One thing remembered.
struct Trace {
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
    pub fn new(draft: &mut Draft<'_>) -> Self {
        use Input::*;
        let senses = &draft.model.senses;
        let Some(span) = senses.forget else { return Self(Vec::new()) };
        let mut traces = Vec::new();
        let [has, pos, ago] = [MemoryHas, LastSeenPos, LastSeenAgo].map(|input| Output::of(draft, input));
        if senses.sight.is_some() && (senses.events || [has, pos, ago].into_iter().any(Output::is_used)) {
            let place = (senses.events || pos.is_used()).then_some(TargetPos);
            let trace = Trace::new(draft, "memory.seen", span, Seen, place);
            traces.push(Trace { reports_forgetting: senses.events, has, pos, ago, ..trace });
        }
        let [kind, pos, ago] = [LastNoiseKind, LastNoisePos, LastNoiseAgo].map(|input| Output::of(draft, input));
        if senses.hearing.is_some() && [kind, pos, ago].into_iter().any(Output::is_used) {
            let trace = Trace::new(draft, "memory.noise", span, Heard, pos.is_used().then_some(NoisePos));
            traces.push(Trace { sensed_kind: Some(draft.require(HeardKind)), kind, pos, ago, ..trace });
        }
        Self(traces)
    }

    pub fn update(&self, work: &mut Work<'_>) {
        for trace in &self.0 {
            dispatch!(work.common.simd, simd => for v in vectors(simd, work.lanes) {
                trace.update(v, work);
            });
        }
    }

    pub fn forget(&self, work: &mut Work<'_>, lane: usize) {
        for trace in &self.0 {
            if work.state.word(trace.kept_kind, lane) != NO_MEMBER {
                trace.forget(work, lane);
            }
        }
    }
}

impl Trace {
    fn new(draft: &mut Draft<'_>, name: &str, span: u32, sensed: Input, place: Option<Input>) -> Self {
        Self {
            span,
            reports_forgetting: false,
            sensed: draft.require(sensed),
            sensed_kind: None,
            kept_kind: draft.state.add(format!("{name}.kind"), Kind::Word, NO_MEMBER),
            kept_tick: draft.state.add(format!("{name}.tick"), Kind::Word, 0),
            kept_pos: place.is_some().then(|| draft.state.add_point(&format!("{name}.pos"), [0.0; 3])),
            sensed_pos: place.map(|place| draft.require(place)),
            has: Output(None),
            pos: Output(None),
            ago: Output(None),
            kind: Output(None),
        }
    }

    #[inline(always)]
    fn update<S: Simd>(&self, v: Vector<S>, work: &mut Work<'_>) {
        let sensed = v.any_of(work.scratch, self.sensed, u32::MAX);
        let kept = sensed | v.awake(work.state) & v.words(work.state, self.kept_kind).simd_ne(NO_MEMBER);
        if !kept.any_true() {
            return;
        }
        let now = v.splat_word(work.common.state.tick as u32);
        let kind = match self.sensed_kind {
            Some(column) => v.words(work.scratch, column),
            None => v.splat_word(0),
        };
        Output(Some(self.kept_kind)).blend_words(v, work.state, sensed, kind);
        Output(Some(self.kept_tick)).blend_words(v, work.state, sensed, now);
        let age = now - v.words(work.state, self.kept_tick);
        let expired = kept & age.simd_ge(self.span);
        let kept = kept & !expired;
        if let (Some(kept_pos), Some(sensed_pos)) = (self.kept_pos, self.sensed_pos) {
            Output(Some(kept_pos)).blend_points(v, work.state, sensed, points(v, work.scratch, sensed_pos));
            self.pos.blend_points(v, work.scratch, kept, points(v, work.state, kept_pos));
        }
        self.has.blend_words(v, work.scratch, kept, v.splat_word(u32::MAX));
        self.ago.blend_numbers(v, work.scratch, kept, age.to_float());
        self.kind.blend_words(v, work.scratch, kept, v.words(work.state, self.kept_kind));
        for lane in v.lanes(expired) {
            self.forget(work, lane);
        }
    }

    fn forget(&self, work: &mut Work<'_>, lane: usize) {
        work.state.set_word(self.kept_kind, lane, NO_MEMBER);
        if let Some(pos) = self.kept_pos.filter(|_| self.reports_forgetting) {
            let event = Event::Forgot { by: entity_in(work.state, lane), pos: work.state.point(pos, lane) };
            work.outbox.push(lane, Effect::Event(event));
        }
    }
}
