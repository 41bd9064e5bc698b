//! The end of a tick: what the batches left in their outboxes takes effect, in character order.

use npcc_core::lane::BATCH;

use crate::entities::Place;
use crate::event::Event;
use crate::outbox::Effect;
use crate::senses::Noise;
use crate::society::signals::Signal;
use crate::world::World;
use crate::world::views::entity_in;
use crate::{customs, host_actions};

pub(super) fn all(world: &mut World) {
    world.common.state.noises.clear();
    world.common.state.signals.clear();
    for ty in 0..world.populations.len() {
        for index in 0..world.populations[ty].batches.len() {
            let outbox = &mut world.populations[ty].batches[index].outbox;
            if outbox.effects.is_empty() {
                continue;
            }
            let mut effects = std::mem::take(&mut outbox.effects);
            for queued in effects.drain(..) {
                apply(world, Place { ty, row: index * BATCH + queued.lane }, queued.effect);
            }
            world.populations[ty].batches[index].outbox.effects = effects;
        }
    }
    host_actions::deliver_cancellations(world);
    let common = &mut world.common;
    for (fact, faction) in common.questions.drain(..) {
        let shared = &common.state.shared;
        let value = shared.find(&common.state.factions, &fact, faction.as_deref()).ok().map(|cell| shared.get(cell));
        world.events.push(Event::SharedValue { fact, faction, value });
    }
    customs::deliver(world);
}

fn apply(world: &mut World, place: Place, effect: Effect) {
    let common = &mut world.common;
    let entry = &common.types[place.ty];
    let (state, lane) = world.populations[place.ty].row(place.row);
    let by = entity_in(state, lane);
    match effect {
        Effect::Event(event) => {
            if let Event::Noise { pos, loudness, kind, .. } = event {
                common.state.noises.push(Noise { pos, loudness, kind, maker: Some(by) });
            }
            world.events.push(event);
        }
        Effect::Custom { source, arg, target } => {
            let source = &entry.blueprint.names.customs[source];
            common.state.customs.ask(&mut common.customs, by, source, arg, target);
        }
        Effect::Signal { signal, pos, radius } => {
            common.state.signals.push(Signal::new(common, place.ty, state, lane, signal, pos, radius));
        }
        Effect::Merge { fact, op, value } => {
            if let Some(fact) = entry.shared[fact] {
                common.state.shared.merge((fact, entry.allegiance(state, lane)), op, value);
            }
        }
        Effect::HostStart { leaf, args } => host_actions::start(world, place, leaf, args),
        Effect::HostCancel { leaf } => host_actions::cancel(world, place, leaf),
    }
}
