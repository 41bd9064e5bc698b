//! A type's sight as it is set, from which each NPC's [`View`] is made.

use std::borrow::Cow;

use npcc_core::lane::Cells;
use npcc_core::model;
use npcc_core::program::body;

use super::cone::{Eye, View, ViewCone};
use super::setting::Setting;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

#[derive(Clone)]
pub(super) struct Vision {
    cones: Vec<ConeSettings>,
    pub eye_height: f32,
    /// No NPC of the type ever sees a target of visibility 1 from farther away.
    pub farthest: f32,
    close_range: Setting,
    min_light: Setting,
    /// The view that all its NPCs have, unless a setting varies.
    pub shared: Option<View>,
}

#[derive(Clone, Copy)]
struct ConeSettings {
    range: Setting,
    fov: Setting,
    gain: Setting,
    pitch: f32,
    vertical_fov: f32,
}

impl Vision {
    /// None for a type without sight.
    pub fn new(layout: &LayoutBuilder<'_>) -> Option<Self> {
        let (sight, setting) = (layout.model.senses.sight?, |tunable| Setting::new(layout, tunable));
        let cones = sight.cones.into_iter().flatten().map(|model::Cone { range, fov, gain, pitch, vertical_fov }| {
            ConeSettings { range: setting(range), fov: setting(fov), gain: setting(gain), pitch, vertical_fov }
        });
        let (close_range, min_light) = (setting(sight.close_range), setting(sight.min_light));
        let mut vision = Self {
            cones: cones.collect(),
            eye_height: sight.eye_height,
            farthest: sight.max_range.max(close_range.fixed().unwrap_or(f32::MAX)),
            close_range,
            min_light,
            shared: None,
        };
        let settings = vision.cones.iter().flat_map(|cone| [cone.range, cone.fov, cone.gain]);
        if settings.chain([close_range, min_light]).all(|setting| setting.fixed().is_some()) {
            vision.shared = Some(vision.own_view(&[], 0));
        }
        Some(vision)
    }

    #[inline(always)]
    pub fn view(&self, state: &[Cells], lane: usize) -> Cow<'_, View> {
        self.shared.as_ref().map_or_else(|| Cow::Owned(self.own_view(state, lane)), Cow::Borrowed)
    }

    #[inline(never)]
    fn own_view(&self, state: &[Cells], lane: usize) -> View {
        View::new(self.cones(state, lane), self.close_range.of(state, lane), self.min_light.of(state, lane))
    }

    pub fn cones(&self, state: &[Cells], lane: usize) -> impl Iterator<Item = ViewCone> {
        self.cones.iter().map(move |&ConeSettings { range, fov, gain, pitch, vertical_fov }| {
            let [range, fov, gain] = [range, fov, gain].map(|setting| setting.of(state, lane));
            ViewCone { range, fov, gain, pitch, vertical_fov }
        })
    }

    pub fn close_range(&self, state: &[Cells], lane: usize) -> f32 {
        self.close_range.of(state, lane)
    }

    /// No NPC of a batch sees a target of visibility 1 from farther away.
    #[inline(always)]
    pub fn reach(&self, state: &[Cells], lanes: usize) -> f32 {
        if let Some(view) = &self.shared {
            return view.reach;
        }
        let ranges = self.cones.iter().map(|cone| cone.range.most(state, lanes));
        ranges.fold(self.close_range.most(state, lanes), f32::max)
    }

    pub fn minds_light(&self) -> bool {
        self.min_light != Setting::Fixed(0.0)
    }

    #[inline(always)]
    pub fn eye(&self, state: &[Cells], lane: usize) -> Eye<f32> {
        Eye::in_lane(state, lane, self.eye_height)
    }

    #[inline(always)]
    pub fn eyes<S: Simd>(&self, v: Vector<S>, state: &[Cells]) -> Eye<S::f32s> {
        let [x, y, z] = v.points(state, body::POS);
        let heading = [v.numbers(state, body::HEADING_X), v.numbers(state, body::HEADING_Z)];
        Eye { pos: [x, y + self.eye_height, z], heading }
    }
}
