//! Transforms and messages in, ticks, and transforms and events out.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::Time;
use bevy_transform::components::Transform;

use crate::{Body, NpcEvent, NpcMessage, NpcNotice, Npcs, notify};

pub(crate) fn yaw_of(transform: &Transform) -> f32 {
    let ahead = transform.rotation * Vec3::Z;
    ahead.x.atan2(ahead.z)
}

pub(crate) fn read(
    time: Res<Time>,
    mut npcs: ResMut<Npcs>,
    mut bodies: Query<(&mut Body, &Transform)>,
    mut messages: MessageReader<NpcMessage>,
    mut notices: MessageWriter<NpcNotice>,
) {
    let world = &mut npcs.world;
    for (mut body, transform) in &mut bodies {
        let (handle, step) = (body.handle, transform.translation - body.known.translation);
        if handle.is_player() && time.delta_secs() > 0.0 {
            // A bad position is reported below.
            world.set_velocity(handle, (step / time.delta_secs()).into()).ok();
        }
        if *transform != body.known {
            body.known = *transform;
            let placed = world
                .set_position(handle, transform.translation.into())
                .and_then(|()| world.set_yaw(handle, yaw_of(transform)));
            match placed.and_then(|()| world.pose(handle)) {
                Ok(pose) => body.previous = pose,
                Err(error) => notify(&mut notices, format!("cannot move an entity: {error}")),
            }
        }
    }
    for NpcMessage(message) in messages.read() {
        world.send(message.clone());
    }
}

pub(crate) fn tick(
    time: Res<Time>,
    mut npcs: ResMut<Npcs>,
    mut bodies: Query<(&mut Body, &mut Transform)>,
    mut events: MessageWriter<NpcEvent>,
    mut notices: MessageWriter<NpcNotice>,
) {
    for remaining in (0..npcs.step.advance(time.delta())).rev() {
        if remaining == 0 {
            for (mut body, _) in &mut bodies {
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
    let alpha = npcs.step.alpha();
    for (mut body, mut transform) in &mut bodies {
        let Ok(now) = npcs.world.npc(body.handle).map(|npc| npc.pose()) else { continue };
        transform.translation = Vec3::from(body.previous.pos).lerp(now.pos.into(), alpha);
        transform.rotation = Quat::from_rotation_y(body.previous.yaw()).slerp(Quat::from_rotation_y(now.yaw()), alpha);
        body.known = *transform;
    }
}
