//! Snapshots, checkpoints, and migration by name.

use std::sync::Arc;

use crate::behavior::Behavior;
use crate::blueprint::Blueprint;
use crate::world::World;

impl World {
    /// Gives a type a new blueprint for `behavior`, its `think_every` and the presence of a level, and
    /// migrates its NPCs to it by name.
    pub(crate) fn refit(&mut self, ty: usize, behavior: &Behavior) {
        assert_eq!(self.populations[ty].rows, 0, "migration is not built yet");
        let think_every = self.common.state.types[ty].think_every;
        self.common.types[ty].blueprint = Arc::new(Blueprint::new(behavior, think_every, self.common.level.is_some()));
        self.bind(ty);
    }
}
