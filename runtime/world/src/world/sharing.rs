//! What passes between entities: messages with a payload, and claims.

use std::borrow::Cow;

use npcc_core::model::Shape;

use super::World;
use crate::queries::Claim;
use crate::society::mail::{self, Address, Letter};
use crate::society::shapes::fingerprint;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Error, Result, Value};

impl World {
    /// Sends a message that a behaviour declares with `message`, as `act.send` would, to be read on the next tick. The
    /// fields that `args` leaves out take their defaults.
    ///
    /// # Errors
    /// If no type here declares the message, an argument does not suit it, or an entity has been removed.
    pub fn send_message(&mut self, to: Entity, name: &str, by: Option<Entity>, args: &[(&str, Value)]) -> Result<()> {
        self.simulation.send_message(to, name, by, args.into())
    }

    /// The declaration of a message, for the npcc tools.
    #[doc(hidden)]
    pub fn message(&self, name: &str) -> Result<&Shape> {
        self.simulation.message(name)
    }

    /// Every place that is held, in the order of its holders. It reads every NPC of the types that claim.
    pub fn claims(&self) -> impl Iterator<Item = Claim> {
        let claiming = self.types().filter(|ty| !self.simulation.archetype(ty.index()).model().claims.is_empty());
        claiming.flat_map(|ty| self.npcs_of(ty.index())).flat_map(|npc| npc.claims())
    }
}

impl Simulation {
    fn message(&self, name: &str) -> Result<&Shape> {
        let declared = || self.globals.types.iter().flat_map(|entry| &entry.archetype.model().messages);
        declared().find(|message| message.name == name).ok_or_else(|| {
            let known: std::collections::BTreeSet<&str> = declared().map(|message| &*message.name).collect();
            Error::unknown("message", name, known)
        })
    }

    pub(super) fn send_message(
        &mut self,
        to: Entity,
        name: &str,
        by: Option<Entity>,
        args: Cow<'_, [(&str, Value)]>,
    ) -> Result<()> {
        let message = self.message(name)?;
        let payload = mail::encode(message, &args, &self.globals.directory)?;
        // With no sender it comes from where its reader is, and so is the nearest.
        let here = self.pose(to)?.pos;
        let pos = by.map_or(Ok(here), |by| self.pose(by).map(|pose| pose.pos))?;
        let letter =
            Letter { form: fingerprint(message), to: Address::One(to), from: by, pos, radius: f32::MAX, first_word: 0 };
        self.globals.state.mail.post(letter, &payload);
        Ok(())
    }
}
