//! Snapshots, checkpoints, reloads, and moving an NPC to another type or world.

use std::borrow::Cow;

use super::World;
use crate::code::Behavior;
use crate::saves::recording::Mark;
use crate::saves::{Checkpoint, Loss, Restored, Snapshot, Traveller};
use crate::values::{Entity, NpcType, Result};

impl World {
    /// Saves the world as it stands between ticks.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_with(&[])
    }

    /// As [`World::snapshot`], with bytes of the host's own for [`Snapshot::host_data`] to give back.
    pub fn snapshot_with(&self, host_data: &[u8]) -> Snapshot {
        self.simulation.snapshot(host_data)
    }

    /// Replaces every entity and all other state with a snapshot's, and emits no events.
    ///
    /// Add the types and set the level first. Types are matched by name, and what is in them as
    /// [`World::reload`] does. If nothing has been edited, the world goes on bit for bit as the saved one
    /// did. Handles to the saved entities are good again, and handles to types and fields stay so.
    ///
    /// # Errors
    /// If the snapshot is damaged. Then nothing changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Restored> {
        self.simulation.restore(Cow::Borrowed(snapshot)).inspect(|_| self.simulation.mark(Mark::Restore))
    }

    /// Copies the world's state over a checkpoint.
    pub fn checkpoint(&self, checkpoint: &mut Checkpoint) {
        self.simulation.checkpoint(checkpoint);
    }

    /// Goes back to a checkpoint of this world, and emits no events. Reloads are not undone: the NPCs
    /// of a type that has been edited since are migrated, and a type added since is left with none.
    ///
    /// # Errors
    /// If the checkpoint was never taken, or has types that this world lacks. Then nothing changes.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.simulation.roll_back(checkpoint)
    }

    /// Gives a type an edited behaviour, between ticks, and returns what could not be kept.
    ///
    /// Facts, props, enum values, rules and states are matched by name. A rule keeps its hold, and an
    /// unchanged task its progress. Open host actions are cancelled with the next tick's events, and
    /// start anew. The old code is freed once nothing else holds its [`Behavior`].
    ///
    /// # Errors
    /// If it declares a shared fact, a trait or a message differently from another type. Then nothing changes.
    pub fn reload(&mut self, ty: NpcType, behavior: &Behavior) -> Result<Vec<Loss>> {
        self.reload_all(&[(ty, behavior)])
    }

    /// As [`World::reload`], for several types at once. An edit to a trait, a message or a shared fact needs this,
    /// since the types that use it must agree at every moment.
    pub fn reload_all(&mut self, edits: &[(NpcType, &Behavior)]) -> Result<Vec<Loss>> {
        let edits = edits.iter().map(|&(ty, behavior)| (ty, behavior.clone())).collect();
        self.simulation.reload(edits).inspect(|_| self.simulation.mark(Mark::Reload))
    }

    /// Makes an NPC one of another type, last in that type's order, and returns what could not be kept.
    ///
    /// It keeps its handle, its pose, its home, and the facts and props that both types have. It gives
    /// up its reservations, claims and host actions, and decides afresh. One whose `gone` has just held stays, so an
    /// NPC can become a corpse.
    pub fn change_type(&mut self, npc: Entity, ty: NpcType) -> Result<Vec<Loss>> {
        self.simulation.change_type(npc, ty)
    }

    /// Removes an NPC as [`World::remove`] does, and returns it for [`World::put_npc`].
    pub fn take_npc(&mut self, npc: Entity) -> Result<Traveller> {
        let traveller = self.simulation.save_npc(npc)?;
        self.remove(npc)?;
        Ok(traveller)
    }

    /// Spawns a traveller as a new entity of a type, and returns it with what could not be kept.
    ///
    /// It has its pose, its home, and by name its facts and props. It is awake and decides afresh. Facts
    /// that held entities hold none, since those were of the other world.
    pub fn put_npc(&mut self, ty: NpcType, traveller: &Traveller) -> Result<(Entity, Vec<Loss>)> {
        self.simulation.put_npc(ty, Cow::Borrowed(traveller))
    }

    /// A hash of all that can affect a later tick, for finding desyncs. It is the same at any thread
    /// count, on either back end and on any platform, within one release. It reads every NPC.
    pub fn hash(&self) -> u64 {
        self.simulation.hash()
    }
}
