//! What a batch leaves for the serial end of the tick. Outboxes are emptied in batch order, which is
//! why the thread count never shows.

use std::sync::Arc;

use npcc_core::lane::{Record, Records};
use npcc_core::model::{FactId, FactKind, Merge, Point, Slot};
use npcc_core::program::{Site, body};

use crate::columns::Lanes;
use crate::entities::Entity;
use crate::event::{Event, NoiseKind};
use crate::navigation::NavigationOutbox;
use crate::queries::QueryOutbox;
use crate::senses::Ray;
use crate::tick::Work;
use crate::value::Value;
use crate::world::views::entity_in;

#[derive(Default)]
pub(crate) struct Outbox {
    pub effects: Vec<Queued>,
    /// The sight rays for the host to answer, and then where this batch's answers start.
    pub rays: Vec<Ray>,
    pub first_ray: usize,
    pub queries: QueryOutbox,
    pub navigation: NavigationOutbox,
}

pub(crate) struct Queued {
    pub lane: usize,
    order: usize,
    pub effect: Effect,
}

pub(crate) enum Effect {
    Event(Event),
    Custom { source: usize, arg: f32, target: Option<Entity> },
    Signal { signal: usize, pos: Point, radius: f32 },
    Merge { fact: FactId, op: Merge, value: f32 },
    HostStart { leaf: usize, args: Vec<(Arc<str>, Value)> },
    HostCancel { leaf: usize },
}

impl Outbox {
    /// Lanes may come in any order. One lane's effects keep theirs.
    pub fn push(&mut self, lane: usize, effect: Effect) {
        self.effects.push(Queued { lane, order: self.effects.len(), effect });
    }
}

/// Acts on what the kernel emitted. It runs before movement, so positions are those the rules read.
pub(crate) fn collect(work: &mut Work<'_>, records: &Records) {
    let sensed = work.outbox.effects.len();
    records.for_each(|record| interpret(work, record));
    if sensed > 0 {
        work.outbox.effects.sort_unstable_by_key(|queued| (queued.lane, queued.order));
    }
}

fn interpret(work: &mut Work<'_>, record: Record<'_>) {
    let (blueprint, directory, lane) = (work.blueprint, &work.common.directory, record.lane);
    let tick = work.common.state.tick;
    let effect = match blueprint.program().sites[record.site as usize] {
        Site::Takeover(slot) => return blueprint.log.takeover(work.state, lane, tick, slot, record.word(0)),
        Site::PathChange => {
            let decided =
                blueprint.program().decisions[Slot::Move as usize].map_or(0, |column| work.state.word(column, lane));
            return blueprint.log.path_change(work.state, lane, tick, decided, record.word(0));
        }
        Site::Forget => return blueprint.senses.forget(work, lane),
        Site::QueryAsk(query) => return blueprint.queries.ask(work, query, record),
        Site::Probe(_) => return,
        Site::Attack => {
            Effect::Event(Event::Attack { by: entity_in(work.state, lane), target: directory.entity(record.word(0)) })
        }
        Site::Noise => Effect::Event(Event::Noise {
            by: entity_in(work.state, lane),
            pos: work.state.point(body::POS, lane),
            loudness: record.number(0),
            kind: NoiseKind::from_index(record.word(1)),
        }),
        Site::Custom if (record.word(0) as usize) < blueprint.names.customs.len() => Effect::Custom {
            source: record.word(0) as usize,
            arg: record.number(1),
            target: directory.entity(record.word(2)),
        },
        Site::Signal if (record.word(0) as usize) < blueprint.names.signals.len() => Effect::Signal {
            signal: record.word(0) as usize,
            pos: work.state.point(body::POS, lane),
            radius: record.number(1),
        },
        // An index can only be out of range if a snapshot was tampered with.
        Site::Custom | Site::Signal => return,
        Site::Merge(fact, op) => Effect::Merge { fact, op, value: record.number(0) },
        Site::HostCancel(leaf) => Effect::HostCancel { leaf },
        Site::HostStart(leaf) => {
            let action = blueprint.program().host_leaves[leaf].action;
            let params =
                blueprint.model().host_actions[action].params.iter().zip(&blueprint.names.host_actions[action].1);
            let mut next = 0;
            let args = params.map(|((_, kind), name)| {
                let first = next;
                next += if matches!(kind, FactKind::Point(_)) { 3 } else { 1 };
                (name.clone(), Value::decode(kind, |offset| record.word(first + offset), directory))
            });
            Effect::HostStart { leaf, args: args.collect() }
        }
    };
    work.outbox.push(lane, effect);
}
