//! The world's level: setting it, editing it between ticks, and asking about it.

use npcc_core::model::Point;
use npcc_nav::{BoxId, Level, Light, LightId, Link, LinkId, Solid};

use super::World;
use crate::movement::navigation::Change;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Error, Result};

impl World {
    /// Puts the world in a level, in place of open ground or of another level. NPCs keep their state and find new
    /// routes; any that have no room are moved to the nearest floor on the next tick.
    pub fn set_level(&mut self, level: Level) -> Result<()> {
        self.simulation.set_level(level)
    }

    /// Goes back to endless flat ground, and returns the level.
    pub fn take_level(&mut self) -> Option<Level> {
        self.simulation.take_level()
    }

    /// The level, to ask for a route, a floor height, a line of sight or the light at a point.
    pub fn level(&self) -> Option<&Level> {
        self.simulation.globals.level.as_ref()
    }

    /// Adds a box, such as a fallen tree. NPCs whose routes it may cross find new ones.
    pub fn add_box(&mut self, solid: Solid) -> Result<BoxId> {
        self.simulation.add_box(solid)
    }

    /// Removes a box, whether it was added or came with the level.
    pub fn remove_box(&mut self, id: BoxId) -> Result<()> {
        self.simulation.remove_box(id)
    }

    /// Adds a ladder, a jump or a drop.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        self.simulation.add_link(link)
    }

    /// Removes a link. An NPC that is on it gets to its end.
    pub fn remove_link(&mut self, id: LinkId) -> Result<()> {
        self.simulation.remove_link(id)
    }

    /// Adds a light, for sight and for stealthy routes.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        self.simulation.add_light(light)
    }

    /// Replaces a light, to move or dim it.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        self.simulation.set_light(id, light)
    }

    /// Lights or douses a light.
    pub fn set_lit(&mut self, id: LightId, lit: bool) -> Result<()> {
        self.simulation.set_lit(id, lit)
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.simulation.remove_light(id)
    }

    /// Sets how many steps of route search a tick may take, each about a room or a corridor. With none it is 8,192,
    /// and one more for every eight NPCs. An NPC walks straight while it waits.
    pub fn set_route_budget(&mut self, steps: Option<u32>) {
        self.simulation.set_route_budget(steps)
    }

    /// How many NPCs are waiting for a route.
    pub fn waiting_for_routes(&self) -> usize {
        self.simulation.globals.state.navigation.waiting()
    }

    /// The points that an NPC has yet to walk to. There are none on open ground, or if it is going nowhere.
    pub fn route(&self, npc: Entity) -> Vec<Point> {
        let (simulation, globals) = (&self.simulation, &self.simulation.globals);
        let Ok(location) = globals.directory.locate(npc) else { return Vec::new() };
        let (columns, lane) = simulation.row(location);
        simulation.archetype(location.ty).navigation.remaining_route(columns, lane, &globals.state.navigation)
    }
}

impl Simulation {
    pub(super) fn set_level(&mut self, level: Level) -> Result<()> {
        self.replace_level(Some(level));
        Ok(())
    }

    pub(super) fn take_level(&mut self) -> Option<Level> {
        self.replace_level(None)
    }

    pub(super) fn add_box(&mut self, solid: Solid) -> Result<BoxId> {
        self.level_editor().edit(|level| Ok((level.add_box(solid)?, Change::between(solid.min, solid.max))))
    }

    pub(super) fn remove_box(&mut self, id: BoxId) -> Result<()> {
        self.level_editor().edit(|level| {
            let solid = level.remove_box(id).ok_or_else(|| missing("box", id.0))?;
            Ok(((), Change::between(solid.min, solid.max)))
        })
    }

    pub(super) fn add_link(&mut self, link: Link) -> Result<LinkId> {
        self.level_editor().edit(|level| Ok((level.add_link(link)?, Change::between(link.from, link.to))))
    }

    pub(super) fn remove_link(&mut self, id: LinkId) -> Result<()> {
        self.level_editor().edit(|level| {
            let link = level.remove_link(id).ok_or_else(|| missing("link", id.0))?;
            Ok(((), Change::between(link.from, link.to)))
        })
    }

    pub(super) fn add_light(&mut self, light: Light) -> Result<LightId> {
        let change = Change::of_light([&light; 2]);
        self.level_editor().edit(|level| Ok((level.add_light(light)?, change)))
    }

    pub(super) fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        self.level_editor().edit(|level| {
            let change = Change::of_light([level.light(id).unwrap_or(&light), &light]);
            Ok((level.set_light(id, light)?, change))
        })
    }

    pub(super) fn set_lit(&mut self, id: LightId, lit: bool) -> Result<()> {
        self.level_editor().edit(|level| {
            level.set_lit(id, lit)?;
            level.light(id).map(|light| ((), Change::of_light([light; 2]))).ok_or_else(|| missing("light", id.0))
        })
    }

    pub(super) fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.level_editor().edit(|level| {
            let light = level.remove_light(id).ok_or_else(|| missing("light", id.0))?;
            Ok(((), Change::of_light([&light; 2])))
        })
    }

    pub(super) fn set_route_budget(&mut self, steps: Option<u32>) {
        self.globals.state.navigation.set_budget(steps);
    }

    fn replace_level(&mut self, level: Option<Level>) -> Option<Level> {
        let old = std::mem::replace(&mut self.globals.level, level);
        if old.is_some() != self.globals.level.is_some() {
            for ty in 0..self.globals.types.len() {
                let behavior = self.globals.types[ty].archetype.behavior.clone();
                self.rebuild_type(ty, &behavior);
            }
        }
        self.map_level();
        self.list_doors(true);
        self.drop_routes();
        old
    }
}

pub(super) fn missing(kind: &str, id: u32) -> Error {
    Error::Level(format!("the level has no {kind} with id {id}"))
}
