//! Putting the app's NPCs, things and players into the world, and taking them out.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use npcc_runtime::{NpcType, Pose, Result, Traveller};

use crate::placing::{Hierarchy, Placement};
use crate::{Npc, NpcNotice, Npcs, Player, Thing, report};

/// What the plugin remembers of an entity that it has put into the world.
#[derive(Component)]
pub(crate) struct Body {
    pub handle: npcc_runtime::Entity,
    /// Whether the world moves it, rather than the app.
    pub is_npc: bool,
    /// The pose before the last tick.
    pub previous: Pose,
    /// Where the plugin last saw or put it, to tell what the app has changed.
    pub known: Placement,
    is_disabled: bool,
    /// A thing, while it is disabled.
    stowed: Option<(NpcType, Traveller)>,
}

/// The world has taken or refused this entity, so it is not offered again.
#[derive(Component)]
pub(crate) struct Offered;

type Newcomers = (Or<(With<Npc>, With<Thing>, With<Player>)>, With<Transform>, Without<Offered>);
type Roles<'a> = (Option<&'a Npc>, Option<&'a Thing>, Has<Player>);

pub(crate) fn spawn(
    mut commands: Commands,
    mut npcs: ResMut<Npcs>,
    newcomers: Query<(Entity, Roles, Option<&Name>), Newcomers>,
    hierarchy: Hierarchy,
    mut notices: MessageWriter<NpcNotice>,
) {
    for (entity, roles, name) in &newcomers {
        commands.entity(entity).insert(Offered);
        let spawned = npcs.spawn(roles, hierarchy.placement(entity), &mut notices);
        let Some(body) = report(&mut notices, format_args!("cannot spawn {entity}"), spawned) else { continue };
        npcs.bind(entity, body.handle);
        if let Some(name) = name {
            // With a name that is too long, recordings call it by its number.
            npcs.world.set_name(body.handle, name).ok();
        }
        commands.entity(entity).insert(body);
    }
}

impl Npcs {
    fn spawn(
        &mut self,
        (npc, thing, is_player): (Option<&Npc>, Option<&Thing>, bool),
        known: Placement,
        notices: &mut MessageWriter<NpcNotice>,
    ) -> Result<Body> {
        let (pos, yaw) = (known.position.into(), known.yaw);
        let (handle, is_npc) = match npc.or(thing.map(|thing| &thing.0)) {
            None => (self.world.spawn_player(pos, yaw)?, false),
            Some(Npc { module, props }) => {
                let (ty, world) = (self.npc_type(module, notices)?, &mut self.world);
                let is_player = is_player && npc.is_none();
                let handle = if is_player { world.spawn_player_as(ty, pos, yaw) } else { world.spawn(ty, pos, yaw) }?;
                for (name, value) in props {
                    let set = world.prop(ty, name).and_then(|prop| world.set(handle, prop, value.clone()));
                    report(notices, module, set);
                }
                (handle, !world.behavior(ty)?.is_thing())
            }
        };
        Ok(Body { handle, is_npc, previous: self.world.pose(handle)?, known, is_disabled: false, stowed: None })
    }

    fn set_disabled(&mut self, entity: Entity, body: &mut Body, is_disabled: bool) -> Result<()> {
        if let Some((ty, thing)) = body.stowed.take() {
            body.handle = self.world.put_npc(ty, &thing)?.0;
            self.bind(entity, body.handle);
            Ok(())
        } else if !self.world.contains(body.handle) {
            Ok(())
        } else if body.is_npc {
            self.world.set_asleep(body.handle, is_disabled)
        } else if body.handle.is_player() {
            self.world.set_visibility(body.handle, if is_disabled { 0.0 } else { 1.0 })
        } else {
            body.stowed = Some((self.world.npc(body.handle)?.npc_type(), self.world.take_npc(body.handle)?));
            Ok(())
        }
    }
}

pub(crate) fn follow_disabled(
    mut npcs: ResMut<Npcs>,
    mut bodies: Query<(Entity, &mut Body, Has<Disabled>)>,
    mut notices: MessageWriter<NpcNotice>,
) {
    for (entity, mut body, is_disabled) in &mut bodies {
        if body.is_disabled != is_disabled {
            body.is_disabled = is_disabled;
            report(&mut notices, entity, npcs.set_disabled(entity, &mut body, is_disabled));
        }
    }
}

pub(crate) fn remove(
    mut commands: Commands,
    mut npcs: ResMut<Npcs>,
    mut former_npcs: RemovedComponents<Npc>,
    mut former_things: RemovedComponents<Thing>,
    mut former_players: RemovedComponents<Player>,
) {
    for entity in former_npcs.read().chain(former_things.read()).chain(former_players.read()) {
        if let Some(handle) = npcs.unbind(entity) {
            // Its `gone`, or a restore, may have taken it out already.
            npcs.world.remove(handle).ok();
        }
        if let Ok(mut entity) = commands.get_entity(entity) {
            entity.remove::<(Body, Offered)>();
        }
    }
}
