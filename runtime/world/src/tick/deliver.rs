//! The end of a tick: the effects that the batches left take place, by type and then in spawn order.

use npcc_core::lane::BATCH;
use npcc_core::math::distance;

use super::doors::DoorRequest;
use super::simulation::{Globals, Simulation};
use crate::queries::Claims;
use crate::senses::Noise;
use crate::society::mail::{self, Address, Letter};
use crate::society::signals::Member;
use crate::storage::effects::Effect;
use crate::storage::entities::{Location, entity_in};
use crate::values::{Entity, Event};

impl Simulation {
    pub(super) fn deliver_effects(&mut self) {
        self.globals.state.noises.clear();
        self.globals.state.signals.clear();
        self.globals.state.mail.clear();
        let mut outboxes = std::mem::take(&mut self.outboxes);
        for (ty, outboxes) in outboxes.iter_mut().enumerate() {
            for (index, outbox) in outboxes.iter_mut().enumerate().filter(|(_, outbox)| !outbox.effects.is_empty()) {
                for (lane, effect) in outbox.effects.drain() {
                    self.apply_effect(Location { ty, row: index * BATCH + lane }, effect, &outbox.requests.payloads);
                }
                outbox.requests.payloads.clear();
            }
        }
        self.outboxes = outboxes;
        self.switch_doors();

        let Globals { state, directory, types, .. } = &mut self.globals;
        state.host_actions.deliver_cancellations(&mut self.events);
        for (fact, faction) in self.caches.shared_reads.drain(..) {
            let value =
                state.shared.find(&state.factions, &fact, faction.as_deref()).ok().map(|cell| state.shared.get(cell));
            self.events.push(Event::SharedValue { fact, faction, value });
        }
        state.custom_events.deliver(
            (directory, &mut self.populations),
            |ty| &types[ty].archetype.custom_events,
            &mut self.events,
        );
    }

    fn apply_effect(&mut self, Location { ty, row }: Location, effect: Effect, payloads: &[u32]) {
        let (state, entry) = (&mut self.globals.state, &self.globals.types[ty]);
        let (archetype, (columns, lane)) = (&*entry.archetype, self.populations[ty].row_mut(row));
        let (by, from) = (entity_in(columns, lane), Member { ty, factions: &entry.factions, state: columns, lane });
        match effect {
            Effect::Event(event) => {
                match event {
                    Event::Noise { pos, loudness, kind, .. } => {
                        state.noises.push(Noise { pos, loudness, kind, maker: Some(by) })
                    }
                    Event::Gone { .. } => state.departing.push(by),
                    _ => {}
                }
                self.events.push(event);
            }
            Effect::Custom { source, arg, target } => {
                state.custom_events.push(by, &archetype.custom_events[source], arg, target);
            }
            Effect::Signal { signal, pos, radius } => {
                state.signals.push(archetype.signals.send(signal, from, pos, radius));
            }
            Effect::Send { message, audience, to, pos, radius, words } => {
                let (directory, payload) = (&self.globals.directory, &payloads[words]);
                let to = match (audience, directory.entity(to)) {
                    (Some(audience), _) => Address::Many(archetype.signals.addressees(audience, from)),
                    (None, Some(target)) => Address::One(target),
                    (None, None) => return,
                };
                if let Address::One(target) = to
                    && target.is_player()
                    && distance(pos, self.globals.poses.pose(target.reference as u32).pos) <= radius
                {
                    let message = &archetype.model().messages[message];
                    let args = mail::decode(message, |index| payload[index], directory);
                    self.events.push(Event::Message { by, name: message.name.as_str().into(), target, args });
                }
                let form = archetype.mailboxes.form(message);
                state.mail.post(Letter { form, to, from: Some(by), pos, radius, first_word: 0 }, payload);
            }
            Effect::Release { query, target } => {
                let (ledger, poses, directory) =
                    (&mut self.caches.ledger, &mut self.globals.poses, &self.globals.directory);
                let claims = &mut Claims { ledger, poses, given_up: &mut state.given_up, directory };
                archetype.queries.release_claim(query, by, target, state.tick, claims);
            }
            Effect::Changed => self.note_change(ty, by),
            Effect::SwitchDoor { door, open } => {
                let door = self.globals.directory.entity(door).and_then(Entity::door);
                self.caches.door_requests.extend(door.map(|door| DoorRequest { door, open, by }));
            }
            Effect::Merge { fact, op, value } => {
                if let Some(fact) = entry.shared[fact] {
                    state.shared.merge((fact, entry.factions.allegiance(columns, lane)), op, value);
                }
            }
            Effect::HostStart { leaf, args } => {
                archetype.host_leaves.cancel(leaf, columns, lane, &mut state.host_actions, &mut self.events);
                self.events.push(archetype.host_leaves.start(leaf, columns, lane, args, &mut state.host_actions));
            }
            Effect::HostCancel { leaf } => {
                archetype.host_leaves.cancel(leaf, columns, lane, &mut state.host_actions, &mut self.events);
            }
        }
    }
}
