//! Keeping routes in step with a level that is edited, replaced or rolled back.

use std::sync::LazyLock;

use npcc_core::lane::{Cells, Column};
use npcc_core::math::ground_distance;
use npcc_core::model::Point;
use npcc_nav::{DoorId, Edits, Level, Light};
use serde::{Deserialize, Serialize};

use super::fields::MAX_FLOW_FIELDS;
use super::flicker::{self, MAX_FLICKERS};
use super::{LEAST_DIVISOR, NavigationCache, NavigationState};
use crate::storage::entities::Directory;
use crate::storage::simd::*;
use crate::values::{Error, Result};

/// Past this many edits between two ticks, each is merged into the last of its kind. Lights are a kind of their own, so
/// the list can grow by one more.
const MAX_CHANGES: usize = 8;

/// Where an edit was, on the ground.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    min: Point,
    max: Point,
    pub is_light: bool,
}

impl Change {
    /// The ground that a light falls on, as it was and as it is.
    pub fn of_light(lights: [&Light; 2]) -> Self {
        let [a, b] =
            lights.map(|light| [-light.radius, light.radius].map(|offset| light.position.map(|part| part + offset)));
        Self { min: Self::between(a[0], b[0]).min, max: Self::between(a[1], b[1]).max, is_light: true }
    }

    pub fn between(a: Point, b: Point) -> Self {
        Self { min: [0, 1, 2].map(|i| a[i].min(b[i])), max: [0, 1, 2].map(|i| a[i].max(b[i])), is_light: false }
    }

    /// Whether it comes within `radius` of a rectangle: least x and z, and greatest.
    pub fn meets(&self, [left, top, right, bottom]: [f32; 4], radius: f32) -> bool {
        let (min, max) = (self.min.map(|part| part - radius), self.max.map(|part| part + radius));
        left <= max[0] && top <= max[2] && right >= min[0] && bottom >= min[2]
    }

    /// Whether a straight walk may pass through it, judged by the circle round it.
    pub fn is_on(&self, [from, to]: [Point; 2], radius: f32) -> bool {
        let middle = [0, 1, 2].map(|axis| (self.min[axis] + self.max[axis]) / 2.0);
        let ahead: f32 = [0, 2].iter().map(|&axis| (middle[axis] - from[axis]) * (to[axis] - from[axis])).sum();
        let length = ground_distance(from, to);
        let share = (ahead / (length * length + LEAST_DIVISOR)).clamp(0.0, 1.0);
        let nearest = [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share);
        ground_distance(nearest, middle) <= ground_distance(middle, self.max) + radius
    }

    /// The distance from a body of this radius to the changed place.
    pub fn distance(&self, point: Point, radius: f32) -> f32 {
        ground_distance(point, [0, 1, 2].map(|i| point[i].max(self.min[i] - radius).min(self.max[i] + radius)))
    }

    /// The same for each lane's point in the columns from `first`.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, v: Vector<S>, state: &[Cells], first: Column, radius: f32) -> S::f32s {
        let (x, z) = (v.numbers(state, first), v.numbers(state, first + 2));
        let dx = x - x.max(self.min[0] - radius).min(self.max[0] + radius);
        let dz = z - z.max(self.min[2] - radius).min(self.max[2] + radius);
        (dx * dx + dz * dz).sqrt()
    }
}

/// The level, with all that must follow it when it changes.
pub(crate) struct LevelEditor<'a> {
    pub level: Option<&'a mut Level>,
    pub state: &'a mut NavigationState,
    pub cache: &'a mut NavigationCache,
    pub tick: u64,
}

impl LevelEditor<'_> {
    /// Makes an edit, which says where it was, so that the routes near there are checked on the next tick.
    pub fn edit<T>(mut self, edit: impl FnOnce(&mut Level) -> Result<(T, Change)>) -> Result<T> {
        let (result, mut change) = self.change_level(edit)?;
        let (state, cell_size) = (&mut *self.state, self.level.as_ref().map_or(0.0, |level| level.cell_size()));
        // The end of a link may be a cell or a metre from its floor.
        let slack = cell_size + 1.0;
        (change.min, change.max) = (change.min.map(|part| part - slack), change.max.map(|part| part + slack));
        if !change.is_light || flicker::is_news(&mut state.flickers, change, self.tick) {
            add_change(&mut state.changes, change);
        }
        self.restart_searches();
        Ok(result)
    }

    /// Opens or shuts a door, and says whether that changed it.
    pub fn switch_door(mut self, id: DoorId, open: bool) -> Result<bool> {
        let has_changed = self.change_level(|level| Ok(level.set_door(id, open)?))?;
        if has_changed {
            self.state.switched_doors.retain(|&other| other != id);
            self.state.switched_doors.push(id);
            self.restart_searches();
        }
        Ok(has_changed)
    }

    fn change_level<T>(&mut self, change: impl FnOnce(&mut Level) -> Result<T>) -> Result<T> {
        let level = self.level.as_mut().ok_or_else(|| Error::Level("the world has no level to edit".into()))?;
        // While the state shares the level's record, changing that would copy it.
        static NO_EDITS: LazyLock<Edits> = LazyLock::new(Edits::default);
        self.state.edits = NO_EDITS.clone();
        let outcome = change(level);
        self.state.edits = level.edits().clone();
        outcome
    }

    fn restart_searches(self) {
        let Self { state, cache, tick, .. } = self;
        state.version = state.version.wrapping_add(1);
        // Working a field out again is worth it only for the crowd that is waiting on it now.
        state.fields.retain(|field| !field.is_idle(tick) && !state.queue.is_empty());
        cache.forget();
    }

    /// Gives the level the edits of a state that has been put back, and says whether that came from this level.
    pub fn follow_state(self) -> bool {
        self.cache.forget();
        let fingerprint = self.level.map(|level| {
            level.set_edits(&self.state.edits).expect("the edits were made on a level, or have been validated");
            level.fingerprint()
        });
        fingerprint == self.state.fingerprint
    }

    /// Starts afresh in whatever level there now is. NPCs must drop their routes too.
    pub fn reset(self) {
        *self.state = NavigationState {
            fingerprint: self.level.as_deref().map(Level::fingerprint),
            edits: self.level.map(|level| level.edits().clone()).unwrap_or_default(),
            version: self.state.version.wrapping_add(1),
            budget: self.state.budget,
            ..NavigationState::default()
        };
        self.cache.forget();
    }
}

fn add_change(changes: &mut Vec<Change>, change: Change) {
    let is_full = changes.len() >= MAX_CHANGES;
    match changes.iter_mut().rfind(|known| known.is_light == change.is_light) {
        Some(last) if is_full => {
            last.min = Change::between(last.min, change.min).min;
            last.max = Change::between(last.max, change.max).max;
        }
        _ => changes.push(change),
    }
}

impl NavigationState {
    /// Call once every route has heard of this tick's changes.
    pub(super) fn pass_on_changes(&mut self, tick: u64) {
        self.changes.clear();
        flicker::catch_up(&mut self.flickers, tick, |change| add_change(&mut self.changes, change));
    }

    /// Refuses state from a file that no world could have written.
    pub fn validate(&self) -> Result<(), String> {
        self.edits.validate().map_err(|error| format!("an edit to the level is not valid: {error}"))?;
        let is_sound = self.stops.is_sound()
            && self.fields.len() <= MAX_FLOW_FIELDS
            && self.job.is_none_or(|job| job.is_sound())
            && self.flickers.len() <= MAX_FLICKERS
            && self.changes.len() <= MAX_CHANGES + 1;
        if is_sound { Ok(()) } else { Err("the routes are not valid".into()) }
    }

    /// Frees the routes of NPCs that a restore did not bring back.
    pub fn free_orphaned_routes(&mut self, directory: &Directory) {
        self.stops.free_unless(|owner| directory.entity(owner).is_some());
    }
}

impl NavigationCache {
    fn forget(&mut self) {
        self.fields.iter_mut().chain([&mut self.job]).for_each(|searcher| searcher.is_current = false);
    }
}
