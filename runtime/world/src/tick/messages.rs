//! The start of a tick: the messages that the host has sent take effect, in order.

use super::simulation::Simulation;
use crate::host::actions::{self, OpenAction};
use crate::host::incoming::Incoming;
use crate::senses::Noise;
use crate::storage::columns::{Lanes, mask};
use crate::values::{Entity, Error, Ignored, Message, Result, at_least_zero, finite, position};

impl Simulation {
    pub(super) fn apply_messages(&mut self) {
        self.globals.incoming.clear();
        let mut inbox = std::mem::take(&mut self.globals.state.inbox);
        for (index, message) in inbox.drain(..).enumerate() {
            if let Err(error) = self.apply_message(&message) {
                self.ignored.push(Ignored { index, message, reason: error.to_string() });
                self.ignored_total += 1;
            }
        }
        self.globals.state.inbox = inbox;
        self.globals.incoming.sort();
    }

    fn apply_message(&mut self, message: &Message) -> Result<()> {
        let (state, directory) = (&mut self.globals.state, &self.globals.directory);
        match *message {
            Message::Damaged { npc, by, amount } => self.tell(
                npc,
                Incoming::Damaged { by: directory.reference(by), amount: at_least_zero("amount", amount)? },
            )?,
            Message::Talk { npc, by } => self.tell(npc, Incoming::Talked { by: directory.reference(by) })?,
            Message::Witnessed { npc, who, pos } => {
                self.tell(npc, Incoming::Witnessed { who: directory.reference(who), pos: position(pos)? })?
            }
            Message::Trigger { npc, ref name } => self.fire_trigger(npc, name)?,
            Message::Stimulus { pos, loudness, kind } => {
                let loudness = at_least_zero("loudness", loudness)?;
                state.noises.push(Noise { pos: position(pos)?, loudness, kind, maker: None });
            }
            Message::MergeShared { ref fact, ref faction, op, value } => {
                let cell = state.shared.find(&state.factions, fact, faction.as_deref())?;
                state.shared.merge(cell, op, finite("value", value)?);
            }
            Message::GetShared { ref fact, ref faction } => {
                self.caches.shared_reads.push((fact.clone(), faction.clone()))
            }
            Message::Relation { ref a, ref b, value } => {
                state.factions.relate(a, b, finite("value", value)?)?;
                self.caches.has_relations = false;
            }
            Message::Clock { hour, day_ticks } => state.clock.set(state.tick, hour, day_ticks)?,
            Message::Finish { token, ok } => {
                let late = || Error::Unknown(format!("no open host action has the token {}", token.0));
                let npc = actions::owner_of(token, directory).ok_or_else(late)?;
                self.finish_action(npc, ok, |action| action.token == token, late)?
            }
            Message::FinishNamed { npc, ref name, ok } => {
                let late = || Error::Unknown(format!("the NPC has no open host action {name}"));
                self.finish_action(npc, ok, |action| action.name == *name, late)?
            }
        }
        Ok(())
    }

    fn tell(&mut self, npc: Entity, event: Incoming) -> Result<()> {
        self.globals.incoming.push(self.globals.directory.locate_facts(npc)?, event);
        Ok(())
    }

    fn fire_trigger(&mut self, npc: Entity, name: &str) -> Result<()> {
        let location = self.globals.directory.locate(npc)?;
        let triggers = &self.archetype(location.ty).program().triggers;
        let &(_, column) = (triggers.iter().find(|(trigger, _)| trigger == name))
            .ok_or_else(|| Error::unknown("trigger", name, triggers.iter().map(|(trigger, _)| &**trigger)))?;
        let (state, lane) = self.populations[location.ty].row_mut(location.row);
        state.set_word(column, lane, mask(true));
        self.tell(npc, Incoming::Woken)
    }

    fn finish_action(
        &mut self,
        npc: Entity,
        ok: bool,
        matches: impl Fn(&OpenAction) -> bool,
        late: impl Fn() -> Error,
    ) -> Result<()> {
        let location = self.globals.directory.locate(npc)?;
        let (state, lane) = self.populations[location.ty].row_mut(location.row);
        if !self.globals.types[location.ty].archetype.host_leaves.finish(state, lane, ok, matches) {
            return Err(late());
        }
        self.tell(npc, Incoming::Woken)
    }
}
