//! Acting on what a kernel emitted. It comes before movement, so positions are those that the rules read.

use npcc_core::lane::{Record, Records};
use npcc_core::model::Slot;
use npcc_core::program::{Site, body};

use super::batch::BatchJob;
use crate::storage::columns::Lanes;
use crate::storage::effects::Effect;
use crate::storage::entities::entity_in;
use crate::values::{Event, NoiseKind};

impl BatchJob<'_> {
    pub(super) fn apply_records(&mut self, records: &Records) {
        // Records come in order of lane, but must be merged with any events of the senses.
        let has_sense_events = !self.batch.effects.is_empty();
        records.for_each(|record| self.apply_record(record));
        if has_sense_events {
            self.batch.effects.sort();
        }
    }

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
            Site::Attack => Effect::Event(Event::Attack {
                by: entity_in(batch.state, lane),
                target: directory.entity(record.word(0)),
            }),
            Site::Noise => Effect::Event(Event::Noise {
                by: entity_in(batch.state, lane),
                pos: batch.state.point(body::POS, lane),
                loudness: record.number(0),
                kind: NoiseKind::from_index(record.word(1)),
            }),
            Site::Custom if (record.word(0) as usize) < program.customs.len() => Effect::Custom {
                source: record.word(0) as usize,
                arg: record.number(1),
                target: directory.entity(record.word(2)),
            },
            Site::Signal if (record.word(0) as usize) < program.signals.len() => Effect::Signal {
                signal: record.word(0) as usize,
                pos: batch.state.point(body::POS, lane),
                radius: record.number(1),
            },
            // An index can only be out of range if a snapshot was tampered with.
            Site::Custom | Site::Signal => return,
            Site::Merge(fact, op) => Effect::Merge { fact, op, value: record.number(0) },
            Site::HostCancel(leaf) => Effect::HostCancel { leaf },
            Site::HostStart(leaf) => {
                Effect::HostStart { leaf, args: archetype.host_leaves.arguments(leaf, record, directory) }
            }
        };
        batch.effects.push(lane, effect);
    }
}
