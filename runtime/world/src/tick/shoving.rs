//! Moving the NPCs that the host has shoved, once every batch has walked.

use npcc_core::program::body;

use super::simulation::{Globals, Simulation};
use crate::storage::columns::Lanes;
use crate::storage::population::flags;

impl Simulation {
    pub(super) fn take_back_shoves(&mut self) {
        let Globals { state, directory, .. } = &mut self.globals;
        for (npc, shove) in &mut state.shoves {
            let row = directory.locate(*npc).ok().map(|at| self.populations[at.ty].row_mut(at.row));
            if let Some((columns, lane)) =
                row.filter(|(columns, lane)| columns.word(body::FLAGS, *lane) & flags::AWAKE != 0)
            {
                shove.take_back(columns, lane);
            }
        }
    }

    pub(super) fn apply_shoves(&mut self) {
        let Globals { state, directory, types, level, .. } = &mut self.globals;
        state.shoves.retain_mut(|(npc, shove)| {
            let Ok(at) = directory.locate(*npc) else { return false };
            let (archetype, (columns, lane)) = (&types[at.ty].archetype, self.populations[at.ty].row_mut(at.row));
            let (model, flags) = (archetype.model(), columns.word(body::FLAGS, lane));
            if model.is_thing || model.movement.is_fixed || flags & flags::AWAKE == 0 {
                return false;
            }
            if flags & flags::HOST_MOVED != 0 {
                shove.lend(columns, lane);
            } else {
                archetype.hover.inspect(|hover| hover.set_down_one(columns, lane));
                archetype.navigation.shove(level.as_ref(), columns, lane, shove);
                archetype.hover.inspect(|hover| hover.lift_one(columns, lane));
            }
            shove.fade(model.movement.drag);
            !shove.is_spent()
        });
    }
}
