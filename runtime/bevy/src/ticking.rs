//! Messages in, ticks, and events out.

use bevy_ecs::prelude::*;
use bevy_time::Time;

use crate::bodies::Body;
use crate::{NpcEvent, NpcMessage, NpcNotice, Npcs, notify};

pub(crate) fn tick(
    time: Res<Time>,
    mut npcs: ResMut<Npcs>,
    mut bodies: Query<&mut Body>,
    mut messages: MessageReader<NpcMessage>,
    mut events: MessageWriter<NpcEvent>,
    mut notices: MessageWriter<NpcNotice>,
) {
    for NpcMessage(message) in messages.read() {
        npcs.world.send(message.clone());
    }
    for remaining in (0..npcs.step.advance(time.delta())).rev() {
        if remaining == 0 {
            for mut body in &mut bodies {
                body.previous = npcs.world.pose(body.handle).unwrap_or(body.previous);
            }
        }
        npcs.world.tick();
        for event in npcs.world.events() {
            events.write(NpcEvent { by: event.by().and_then(|by| npcs.entity(by)), event: event.clone() });
        }
        for ignored in npcs.world.ignored() {
            notify(&mut notices, format!("ignored {:?}: {}", ignored.message, ignored.reason));
        }
    }
}
