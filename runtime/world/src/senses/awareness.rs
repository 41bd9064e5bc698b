//! Awareness: a meter that sight and noise fill and quiet drains, and the states of suspicious and alerted that it
//! sets.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::{self, Input};
use npcc_core::program::Kind;

use super::output::Output;
use super::setting::Setting;
use super::vision::Vision;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

/// Indexes of `AWARENESS_STATES`.
const SUSPICIOUS: u32 = 1;
const ALERTED: u32 = 2;

pub(super) struct Awareness {
    settings: model::Awareness,
    rates: Rates,
    meter: Column,
    /// The state column of last tick's state, if leaving one takes less than entering it.
    last_state: Option<Column>,
    sight: Option<Seeing>,
    heard: Option<Column>,
    level: Output,
    suspicious: Output,
    alerted: Output,
    state: Output,
}

/// The scratch columns that sight leaves about `sensed.target`.
struct Seeing {
    vision: Vision,
    seen: Column,
    pos: Column,
    visibility: Column,
}

/// How fast awareness rises and falls.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub sight: Setting,
    hearing: Setting,
    pub decay: Setting,
}

impl Rates {
    pub fn new(layout: &LayoutBuilder<'_>) -> Self {
        let model::Awareness { sight_rate, hear_bump, decay, .. } = layout.model.senses.awareness;
        let [sight, hearing, decay] = [sight_rate, hear_bump, decay].map(|rate| Setting::new(layout, rate));
        Self { sight, hearing, decay }
    }
}

impl Awareness {
    /// None if nothing reads it.
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Option<Self> {
        let inputs = [Input::Awareness, Input::Suspicious, Input::Alerted, Input::AwarenessState];
        let outputs @ [level, suspicious, alerted, state] = inputs.map(|input| Output::of(layout, input));
        if !outputs.into_iter().any(Output::is_used) {
            return None;
        }
        let senses = &layout.model.senses;
        let settings = senses.awareness;
        let lingers = settings.suspicious_exit < settings.suspicious_at || settings.alerted_exit < settings.alerted_at;
        Some(Self {
            settings,
            rates: Rates::new(layout),
            meter: layout.state.add("awareness", Kind::Number, 0),
            last_state: lingers.then(|| layout.state.add("awareness.state", Kind::Word, 0)),
            sight: Vision::new(layout).map(|vision| Seeing {
                vision,
                seen: layout.require(Input::Seen),
                pos: layout.require(Input::TargetPos),
                visibility: layout.scratch(1),
            }),
            heard: senses.hearing.map(|_| layout.require(Input::Heard)),
            level,
            suspicious,
            alerted,
            state,
        })
    }

    /// The scratch column in which it wants the visibility of `sensed.target`.
    pub fn visibility(&self) -> Option<Column> {
        self.sight.as_ref().map(|sight| sight.visibility)
    }

    pub fn update(&self, batch: &mut Batch<'_>) {
        let (state, scratch) = (&mut *batch.state, &mut *batch.scratch);
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            self.update_vector(v, state, scratch);
        });
    }

    #[inline(always)]
    fn update_vector<S: Simd>(&self, v: Vector<S>, state: &mut [Cells], scratch: &mut [Cells]) {
        let (settings, awake, all) = (&self.settings, v.awake(state), S::mask32s::splat(v.simd, true));
        let (mut level, mut quiet) = (v.numbers(state, self.meter), all);
        if let Some(sight) = &self.sight {
            let seen = v.any_of(scratch, sight.seen, u32::MAX);
            if seen.any_true() {
                let mut gains = v.splat(0.0);
                for lane in v.lanes(seen) {
                    let (pos, visibility) = (scratch.point(sight.pos, lane), scratch.number(sight.visibility, lane));
                    let (view, eye) = (sight.vision.view(state, lane), sight.vision.eye(state, lane));
                    let rate = self.rates.sight.of(state, lane);
                    gains[lane - v.first_lane] = view.impression(&eye, pos, visibility, rate, settings.angle_bias).gain;
                }
                level += gains;
                quiet = !seen;
            }
        }
        if let Some(heard) = self.heard {
            let heard = v.any_of(scratch, heard, u32::MAX);
            level = heard.select(level + self.rates.hearing.in_lanes(v, state), level);
            quiet &= !heard;
        }
        let level = quiet.select(level - self.rates.decay.in_lanes(v, state), level);
        let level = level.simd_gt(0.0).select(level.min(1.0), v.splat(0.0));
        v.blend_numbers(state, self.meter, awake, level);

        let (mut suspicious, mut alerted) = (level.simd_ge(settings.suspicious_at), level.simd_ge(settings.alerted_at));
        if let Some(column) = self.last_state {
            let last = v.words(state, column);
            alerted |= last.simd_eq(ALERTED) & level.simd_ge(settings.alerted_exit);
            suspicious |= alerted | last.simd_ne(0) & level.simd_ge(settings.suspicious_exit);
        }
        let now = alerted.select(v.splat_word(ALERTED), suspicious.select(v.splat_word(SUSPICIOUS), v.splat_word(0)));
        Output(self.last_state).blend_words(v, state, awake, now);
        self.level.blend_numbers(v, scratch, all, level);
        self.suspicious.blend_words(v, scratch, all, suspicious.to_vector().bitcast());
        self.alerted.blend_words(v, scratch, all, alerted.to_vector().bitcast());
        self.state.blend_words(v, scratch, all, now);
    }
}
