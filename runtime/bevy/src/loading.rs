//! Keeping the world's types and entities in step with the build folder and the app.

use std::time::SystemTime;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use npcc_runtime::{Behavior, CodeOrigin, NpcType};

use crate::ticking::yaw_of;
use crate::{Body, Npc, NpcNotice, Npcs, Player, notify};

pub(crate) struct Module {
    name: String,
    ty: NpcType,
    /// When its IR was last written, and its length.
    stamp: Option<(SystemTime, u64)>,
}

impl Npcs {
    fn stamp(&self, module: &str) -> Option<(SystemTime, u64)> {
        let metadata = std::fs::metadata(self.build.join(format!("{module}.npc.json"))).ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }

    fn load(&self, module: &str, notices: &mut MessageWriter<NpcNotice>) -> npcc_runtime::Result<Behavior> {
        let behavior = Behavior::load(&self.build, module)?;
        if let CodeOrigin::Interpreted(reason) = behavior.code_origin() {
            notify(notices, format!("{module} is interpreted: {reason}"));
        }
        Ok(behavior)
    }

    fn spawn_npc(
        &mut self,
        npc: &Npc,
        at: &Transform,
        notices: &mut MessageWriter<NpcNotice>,
    ) -> npcc_runtime::Result<npcc_runtime::Entity> {
        let ty = match self.modules.iter().find(|module| module.name == npc.module) {
            Some(module) => module.ty,
            None => {
                let stamp = self.stamp(&npc.module);
                let ty = self.world.add_type(&self.load(&npc.module, notices)?)?;
                self.modules.push(Module { name: npc.module.clone(), ty, stamp });
                ty
            }
        };
        let handle = self.world.spawn(ty, at.translation.into(), yaw_of(at))?;
        for (name, value) in &npc.props {
            if let Err(error) = self.world.prop(ty, name).and_then(|prop| self.world.set(handle, prop, value.clone())) {
                notify(notices, format!("{}: {error}", npc.module));
            }
        }
        Ok(handle)
    }
}

type Newcomers = Or<(Added<Npc>, Added<Player>)>;

pub(crate) fn spawn(
    mut commands: Commands,
    mut npcs: ResMut<Npcs>,
    newcomers: Query<(Entity, Option<&Npc>, &Transform), Newcomers>,
    mut notices: MessageWriter<NpcNotice>,
) {
    for (entity, npc, transform) in &newcomers {
        if npcs.handles.contains_key(&entity) {
            continue;
        }
        let spawned = match npc {
            Some(npc) => npcs.spawn_npc(npc, transform, &mut notices),
            None => npcs.world.spawn_player(transform.translation.into(), yaw_of(transform)),
        };
        match spawned.and_then(|handle| Ok((handle, npcs.world.pose(handle)?))) {
            Ok((handle, previous)) => {
                npcs.handles.insert(entity, handle);
                npcs.entities.insert(handle, entity);
                commands.entity(entity).insert(Body { handle, previous, known: *transform });
            }
            Err(error) => notify(&mut notices, format!("cannot spawn {entity}: {error}")),
        }
    }
}

pub(crate) fn remove(
    mut commands: Commands,
    mut npcs: ResMut<Npcs>,
    mut former_npcs: RemovedComponents<Npc>,
    mut former_players: RemovedComponents<Player>,
) {
    for entity in former_npcs.read().chain(former_players.read()) {
        let Some(handle) = npcs.handles.remove(&entity) else { continue };
        npcs.entities.remove(&handle);
        // A restore may have taken it out already.
        npcs.world.remove(handle).ok();
        if let Ok(mut entity) = commands.get_entity(entity) {
            entity.remove::<Body>();
        }
    }
}

/// A behaviour that no longer loads leaves the old one running.
pub(crate) fn reload(mut npcs: ResMut<Npcs>, mut notices: MessageWriter<NpcNotice>) {
    for index in 0..npcs.modules.len() {
        let stamp = npcs.stamp(&npcs.modules[index].name);
        if stamp.is_none() || std::mem::replace(&mut npcs.modules[index].stamp, stamp) == stamp {
            continue;
        }
        let (name, ty) = (npcs.modules[index].name.clone(), npcs.modules[index].ty);
        match npcs.load(&name, &mut notices).and_then(|behavior| npcs.world.reload(ty, &behavior)) {
            Ok(losses) => losses.iter().for_each(|loss| notify(&mut notices, format!("reloaded {name}: {loss}"))),
            Err(error) => notify(&mut notices, format!("cannot reload {name}: {error}")),
        }
    }
}
