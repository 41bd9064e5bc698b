//! The ground under each NPC: `me.inArea`, and the areas that change its speed. Their costs are left to routes.

use npcc_core::lane::Column;
use npcc_core::model::Input;
use npcc_core::program::{body, intent};
use npcc_nav::Level;

use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

pub(crate) struct Areas {
    /// The kinds that `me.inArea` asks about, each with its input.
    inputs: Vec<(String, Column)>,
    /// The kinds that change speed, and a scratch column for the factor where each NPC stands.
    speeds: Vec<(String, f32)>,
    factor: Option<Column>,
    /// `movement.speed`, which applies before the factor.
    cap: f32,
}

impl Areas {
    /// None for a type to which all ground is alike.
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Option<Self> {
        let inputs = Vec::from_iter(layout.program.inputs.iter().filter_map(|(input, column)| match input {
            Input::InArea(kind) => Some((kind.clone(), *column)),
            _ => None,
        }));
        let movement = &layout.model.movement;
        let changing = movement.areas.iter().filter(|area| area.speed != 1.0);
        let speeds = Vec::from_iter(changing.map(|area| (area.kind.clone(), area.speed)));
        let factor = (!speeds.is_empty()).then(|| layout.scratch(1));
        (factor.is_some() || !inputs.is_empty()).then_some(Self { inputs, speeds, factor, cap: movement.speed })
    }

    /// Before the kernel: looks at what each NPC stands on.
    pub fn sense(&self, batch: &mut Batch<'_>, level: Option<&Level>) {
        for lane in 0..batch.lanes {
            let level = level.filter(|_| batch.is_awake(lane));
            let here = level.and_then(|level| level.area_at(batch.state.point(body::POS, lane)));
            for (kind, column) in &self.inputs {
                batch.scratch.set_word(*column, lane, mask(here == Some(kind)));
            }
            if let Some(column) = self.factor {
                let listed = self.speeds.iter().find(|(kind, _)| here == Some(kind));
                batch.scratch.set_number(column, lane, listed.map_or(1.0, |&(_, speed)| speed));
            }
        }
    }

    /// Before motion, whose own cap is the speed on the fastest ground: caps the intent's speed, and scales it.
    pub fn pace(&self, batch: &mut Batch<'_>) {
        let Some(factor) = self.factor else { return };
        let scratch = &mut *batch.scratch;
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            let speed = v.numbers(scratch, intent::SPEED).min(self.cap) * v.numbers(scratch, factor);
            v.set_numbers(scratch, intent::SPEED, speed);
        });
    }
}
