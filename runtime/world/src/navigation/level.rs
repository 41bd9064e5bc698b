//! The world's level: setting it, editing it between ticks, and asking about it.

use npcc_core::model::Point;
use npcc_core::program::intent::Mode;
use npcc_nav::{BoxId, Level, LevelError, Light, LightId, Link, LinkId, Solid};
use serde::{Deserialize, Serialize};

use super::plan::PURPOSE;
use super::service::MOST_FIELDS;
use super::{NavigationCache, NavigationState, ground_distance};
use crate::columns::Lanes;
use crate::entities::Entity;
use crate::error::{Error, Result};
use crate::world::{Common, World};

/// Past this many edits between two ticks, each is merged into the last.
const MOST_CHANGES: usize = 8;

/// Where an edit was, on the ground.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Change {
    min: Point,
    max: Point,
    pub is_light: bool,
}

impl Change {
    const LIGHT: Self = Self { min: [0.0; 3], max: [0.0; 3], is_light: true };

    fn between(a: Point, b: Point) -> Self {
        Self { min: [0, 1, 2].map(|i| a[i].min(b[i])), max: [0, 1, 2].map(|i| a[i].max(b[i])), is_light: false }
    }

    /// From a body to the changed place.
    pub fn distance(&self, point: Point, radius: f32) -> f32 {
        ground_distance(point, [0, 1, 2].map(|i| point[i].max(self.min[i] - radius).min(self.max[i] + radius)))
    }
}

impl World {
    /// Puts the world in a level, in place of open ground or of another level. NPCs keep their state and find new
    /// routes; any that have no room are moved to the nearest floor on the next tick.
    pub fn set_level(&mut self, level: Level) -> Result<()> {
        // Mapping the level for each size of body now keeps that out of the first tick.
        self.common.types.iter().for_each(|ty| drop(level.walkable(ty.blueprint.navigation.body)));
        self.replace_level(Some(level));
        Ok(())
    }

    /// Goes back to endless flat ground, and returns the level.
    pub fn take_level(&mut self) -> Option<Level> {
        self.replace_level(None)
    }

    /// The level, to ask for a route, a floor height, a line of sight or the light at a point.
    pub fn level(&self) -> Option<&Level> {
        self.common.level.as_ref()
    }

    /// Adds a box, such as a shut door. NPCs whose routes it may cross find new ones.
    pub fn add_box(&mut self, solid: Solid) -> Result<BoxId> {
        self.edit_level(|level| Ok((level.add_box(solid)?, Change::between(solid.min, solid.max))))
    }

    /// Removes a box, whether it was added or came with the level.
    pub fn remove_box(&mut self, id: BoxId) -> Result<()> {
        self.edit_level(|level| {
            let solid = level.remove_box(id).ok_or_else(|| missing("box", id.0))?;
            Ok(((), Change::between(solid.min, solid.max)))
        })
    }

    /// Adds a ladder, a jump or a drop.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        self.edit_level(|level| Ok((level.add_link(link)?, Change::between(link.from, link.to))))
    }

    /// Removes a link. An NPC that is on it gets to its end.
    pub fn remove_link(&mut self, id: LinkId) -> Result<()> {
        self.edit_level(|level| {
            let link = level.remove_link(id).ok_or_else(|| missing("link", id.0))?;
            Ok(((), Change::between(link.from, link.to)))
        })
    }

    /// Adds a light, for sight and for stealthy routes.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        self.edit_level(|level| Ok((level.add_light(light)?, Change::LIGHT)))
    }

    /// Replaces a light, to move or dim it.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        self.edit_level(|level| Ok((level.set_light(id, light)?, Change::LIGHT)))
    }

    /// Lights or douses a light.
    pub fn set_lit(&mut self, id: LightId, lit: bool) -> Result<()> {
        self.edit_level(|level| Ok((level.set_lit(id, lit)?, Change::LIGHT)))
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.edit_level(|level| {
            level.remove_light(id).map(|_| ((), Change::LIGHT)).ok_or_else(|| missing("light", id.0))
        })
    }

    /// Sets how many steps of route search a tick may take, each about a room or a corridor. With none it is 8,192,
    /// and one more for every eight NPCs. An NPC walks straight while it waits.
    pub fn set_route_budget(&mut self, steps: Option<u32>) {
        self.common.state.navigation.budget = steps.map(|steps| steps.max(1));
    }

    /// How many NPCs are waiting for a route.
    pub fn waiting_for_routes(&self) -> usize {
        self.common.state.navigation.queue.len()
    }

    /// The points that an NPC has yet to walk to. There are none on open ground, or if it is going nowhere.
    pub fn route(&self, npc: Entity) -> Vec<Point> {
        let Ok(place) = self.common.directory.place(npc) else { return Vec::new() };
        let (state, lane) = self.populations[place.ty].row(place.row);
        let plan = self.common.types[place.ty].blueprint.navigation.plan.as_ref();
        let Some(plan) = plan.filter(|plan| state.word(plan.flags, lane) & PURPOSE != 0) else { return Vec::new() };
        let stops = &self.common.state.navigation.stops;
        match plan.stop(state, lane, stops) {
            Some(stop) => stops.onward(stop).map(|stop| stop.position).collect(),
            None if super::is_mode(state.word(plan.flags, lane), Mode::FleeRouted) => Vec::new(),
            None => vec![state.point(plan.goal, lane)],
        }
    }

    fn replace_level(&mut self, level: Option<Level>) -> Option<Level> {
        let old = std::mem::replace(&mut self.common.level, level);
        if old.is_some() != self.common.level.is_some() {
            for ty in 0..self.common.types.len() {
                let behavior = self.common.types[ty].blueprint.behavior.clone();
                self.refit(ty, &behavior);
            }
        }
        drop_routes(self);
        old
    }

    fn edit_level<T>(&mut self, edit: impl FnOnce(&mut Level) -> Result<(T, Change)>) -> Result<T> {
        let Common { level, state, navigation: cache, .. } = &mut self.common;
        let level = level.as_mut().ok_or_else(|| Error::Level("the world has no level to edit".into()))?;
        let (tick, state) = (state.tick, &mut state.navigation);
        // While the state shares the level's record, changing that would copy it.
        state.edits = npcc_nav::Edits::default();
        let outcome = edit(level);
        state.edits = level.edits().clone();
        let (result, mut change) = outcome?;

        // Walls grow to whole cells, and the end of a link may be a metre from its floor.
        let slack = level.cell_size() + 1.0;
        (change.min, change.max) = (change.min.map(|part| part - slack), change.max.map(|part| part + slack));
        let is_full = state.changes.len() >= MOST_CHANGES;
        match state.changes.iter_mut().rfind(|known| known.is_light == change.is_light) {
            Some(last) if is_full || change.is_light => {
                last.min = Change::between(last.min, change.min).min;
                last.max = Change::between(last.max, change.max).max;
            }
            _ => state.changes.push(change),
        }
        state.version = state.version.wrapping_add(1);
        // Working a field out again is worth it only for the crowd that is waiting on it now.
        state.fields.retain(|field| field.last_used + 1 >= tick && !state.queue.is_empty());
        cache.forget();
        Ok(result)
    }
}

impl From<LevelError> for Error {
    fn from(error: LevelError) -> Self {
        Self::Level(error.to_string())
    }
}

fn missing(kind: &str, id: u32) -> Error {
    Error::Level(format!("the level has no {kind} with id {id}"))
}

/// Changes whenever the level does.
pub(crate) fn level_version(common: &Common) -> u32 {
    common.state.navigation.version
}

/// Refuses state from a file that no world could have written.
pub(crate) fn validate(state: &NavigationState) -> Result<(), String> {
    state.edits.validate().map_err(|error| format!("an edit to the level is not valid: {error}"))?;
    let is_sound = state.stops.is_sound()
        && state.fields.len() <= MOST_FIELDS
        && state.job.is_none_or(|job| job.is_sound())
        && state.changes.len() <= MOST_CHANGES + 1;
    if is_sound { Ok(()) } else { Err("the routes are not valid".into()) }
}

/// Brings the level into line once the state and the columns have been replaced. Returns whether they came from this
/// level; if not, routes are dropped.
pub(crate) fn after_restore(world: &mut World) -> bool {
    after_rollback(world);
    let Common { level, state, directory, .. } = &mut world.common;
    let is_same = state.navigation.fingerprint == level.as_ref().map(Level::fingerprint);
    state.navigation.stops.free_unless(|owner| directory.entity(owner).is_some());
    if !is_same {
        drop_routes(world);
    }
    is_same
}

/// As [`after_restore`], for state that came from this level.
pub(crate) fn after_rollback(world: &mut World) {
    let Common { level, state, navigation: cache, .. } = &mut world.common;
    cache.forget();
    if let Some(level) = level {
        level.set_edits(&state.navigation.edits).expect("the edits were made on a level, or have been validated");
    }
}

/// Starts navigation afresh in whatever level the world now has.
fn drop_routes(world: &mut World) {
    let Common { level, state, navigation: cache, types, .. } = &mut world.common;
    state.navigation = NavigationState {
        fingerprint: level.as_ref().map(Level::fingerprint),
        edits: level.as_ref().map(|level| level.edits().clone()).unwrap_or_default(),
        version: state.navigation.version.wrapping_add(1),
        budget: state.navigation.budget,
        ..NavigationState::default()
    };
    cache.forget();
    for (ty, population) in types.iter().zip(&mut world.populations) {
        let Some(plan) = &ty.blueprint.navigation.plan else { continue };
        population.batches.iter_mut().for_each(|batch| batch.state.words_mut(plan.flags).fill(0));
    }
}

impl NavigationCache {
    fn forget(&mut self) {
        self.fields.iter_mut().chain([&mut self.job]).for_each(|searcher| searcher.is_current = false);
    }
}
