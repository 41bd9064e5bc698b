//! Acting on what a kernel emitted. It comes before movement, so positions are those that the rules read.

use std::ops::Range;

use npcc_core::lane::{Record, Records};
use npcc_core::model::{MessageId, Point, Slot};
use npcc_core::program::{Site, body, sightline};

use super::batch::BatchJob;
use crate::storage::columns::Lanes;
use crate::storage::effects::Effect;
use crate::storage::entities::entity_in;
use crate::values::{Event, NoiseKind};

impl BatchJob<'_> {
    pub(super) fn apply_records(&mut self, records: &Records) {
        // Records come in order of lane, but must be merged with any events of the senses.
        let has_sense_events = !self.batch.effects.is_empty();
        let (sites, sources) = (&self.archetype.program().sites[..], &self.archetype.custom_events[..]);
        records.for_each(|record| match sites[record.site as usize] {
            // These may come from everyone on every tick, and most only refresh an event that is waiting.
            Site::Custom => {
                let (source, arg, target) = (record.word(0) as usize, record.number(1), record.word(2));
                // An index can only be out of range if a snapshot was tampered with.
                if sources.get(source).is_some_and(|it| it.note(self.batch.state, record.lane, arg, target)) {
                    let target = self.globals.directory.entity(target);
                    self.batch.effects.push(record.lane, Effect::Custom { source, arg, target });
                }
            }
            _ => self.apply_record(record),
        });
        if has_sense_events {
            self.batch.effects.sort();
        }
    }

    #[inline(never)]
    fn apply_record(&mut self, record: Record<'_>) {
        let (archetype, directory, batch) = (self.archetype, &self.globals.directory, &mut self.batch);
        let (program, lane, tick) = (archetype.program(), record.lane, batch.tick);
        let effect = match program.sites[record.site as usize] {
            Site::Takeover(slot) => return archetype.log.takeover(batch.state, lane, tick, slot, record.word(0)),
            Site::PathChange => {
                let decided = program.decisions[Slot::Move as usize].map_or(0, |column| batch.state.word(column, lane));
                return archetype.log.path_change(batch.state, lane, tick, decided, record.word(0));
            }
            Site::Forget => return archetype.senses.forget(batch, lane),
            Site::QueryAsk(query) => return archetype.queries.ask(batch, &self.globals.headings, query, record),
            Site::Probe(_) => return,
            Site::Attack { line_of_sight, message } => return self.strike(record, line_of_sight, message),
            Site::Sightline(column) => {
                let [eye, chest] = self.strike_ray(lane, record.word(0));
                let is_clear = self.globals.level.as_ref().is_none_or(|level| level.line_of_sight(eye, chest));
                let verdict = if is_clear { sightline::CLEAR } else { sightline::BLOCKED };
                return self.batch.state.set_word(column, lane, verdict);
            }
            Site::Send(message, audience) => {
                let (pos, words) =
                    (batch.state.point(body::POS, lane), keep_payload(record, &mut self.requests.payloads));
                Effect::Send { message, audience, to: record.word(1), pos, radius: record.number(0), words }
            }
            Site::Gone => Effect::Event(Event::Gone { by: entity_in(batch.state, lane) }),
            Site::Changed => Effect::Changed,
            Site::SwitchDoor { open } => Effect::SwitchDoor { door: record.word(0), open },
            Site::Release(query) => Effect::Release { query, target: record.word(0) },
            Site::Noise => Effect::Event(Event::Noise {
                by: entity_in(batch.state, lane),
                pos: batch.state.point(body::POS, lane),
                loudness: record.number(0),
                kind: NoiseKind::from_index(record.word(1)),
            }),
            Site::Signal if (record.word(0) as usize) < program.signals.len() => Effect::Signal {
                signal: record.word(0) as usize,
                pos: batch.state.point(body::POS, lane),
                radius: record.number(1),
            },
            Site::Custom | Site::Signal => return,
            Site::Merge(fact, op) => Effect::Merge { fact, op, value: record.number(0) },
            Site::HostCancel(leaf) => Effect::HostCancel { leaf },
            Site::HostStart(leaf) => {
                Effect::HostStart { leaf, args: archetype.host_leaves.arguments(leaf, record, directory) }
            }
        };
        batch.effects.push(lane, effect);
    }

    fn strike(&mut self, record: Record<'_>, needs_no_wall: bool, message: Option<MessageId>) {
        let (lane, victim, needs_sight) = (record.lane, record.word(0), record.word(1) != 0);
        if let Some(level) = &self.globals.level {
            let [eye, chest] = self.strike_ray(lane, victim);
            if needs_sight && !level.line_of_sight(eye, chest) || needs_no_wall && level.wall_between(eye, chest) {
                return;
            }
        }
        let (batch, target) = (&mut self.batch, self.globals.directory.entity(victim));
        batch.effects.push(lane, Effect::Event(Event::Attack { by: entity_in(batch.state, lane), target }));
        if let Some(message) = message {
            let (pos, words) = (batch.state.point(body::POS, lane), keep_payload(record, &mut self.requests.payloads));
            let send = Effect::Send { message, audience: None, to: victim, pos, radius: f32::MAX, words };
            batch.effects.push(lane, send);
        }
    }

    fn strike_ray(&self, lane: usize, victim: u32) -> [Point; 2] {
        self.archetype.senses.strike_ray(self.batch.state, lane, self.globals.poses.pose(victim).pos)
    }
}

/// Copies a message's fields, which follow two other words in a record, and returns where they are.
fn keep_payload(record: Record<'_>, payloads: &mut Vec<u32>) -> Range<usize> {
    let first = payloads.len();
    payloads.extend((2..record.len()).map(|index| record.word(index)));
    first..payloads.len()
}
