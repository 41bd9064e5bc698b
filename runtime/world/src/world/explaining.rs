//! Asking why an NPC did what it did.

use super::World;
use crate::queries::QueryReport;
use crate::tick::explain::{Explanation, Watch};
use crate::values::{Entity, Result};

impl World {
    /// Has every tick explain this NPC's decision, or this thing's `update`, until called with none. It changes no
    /// result, and costs about what interpreting one batch does. For a past tick, roll back and run it again.
    pub fn watch(&mut self, npc: Option<Entity>) -> Result<()> {
        npc.map(|npc| self.simulation.globals.directory.locate_facts(npc)).transpose()?;
        let watch = self.simulation.watch_mut();
        *watch = npc.map(|npc| Watch::new(npc, watch.take()));
        Ok(())
    }

    /// The watched NPC's explanation, if it was awake on the last tick. Its text names entities by id.
    pub fn explanation(&self) -> Option<Explanation> {
        self.explanation_with(|entity| format!("entity {}", entity.id()))
    }

    /// As [`World::explanation`], with the host's own names for entities.
    pub fn explanation_with(&self, name: impl Fn(Entity) -> String) -> Option<Explanation> {
        let globals = &self.simulation.globals;
        let name = |reference: i32| globals.directory.entity(reference as u32).map_or_else(|| "none".into(), &name);
        globals.watch.as_ref()?.explanation(self.next_tick(), &name)
    }

    /// The position queries that an NPC is asking. Each one's last request is tried again as things now stand,
    /// so the candidate chosen may not be the answer that it holds.
    pub fn query_reports(&self, npc: Entity) -> Result<Vec<QueryReport>> {
        let (simulation, globals) = (&self.simulation, &self.simulation.globals);
        let location = globals.directory.locate(npc)?;
        let queries = &simulation.archetype(location.ty).queries;
        Ok(queries.reports(globals.query_context(), &simulation.populations[location.ty], location.row))
    }
}
