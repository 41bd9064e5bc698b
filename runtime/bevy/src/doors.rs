//! Entities that stand for the level's doors.

use bevy_ecs::prelude::*;
use npcc_runtime::nav::DoorId;

use crate::{NpcNotice, Npcs, notify};

/// Makes an entity stand for the level's door of a name. It counts as changed when the door opens or shuts, so a system
/// with `Changed<Door>` can swing the model. If the entity is also a thing, an NPC or a player, its handle is that one's.
#[derive(Component, Clone, Debug)]
pub struct Door {
    name: String,
    is_open: bool,
    wanted: Option<bool>,
    /// What was found when it was last looked for, if it has been.
    found: Option<Option<DoorId>>,
}

impl Door {
    /// It takes the door's state once the world has a level.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_open: false, wanted: None, found: None }
    }

    /// Whether it was open when the plugin last ran.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Opens it, or shuts it as soon as nobody is in it.
    pub fn set_open(&mut self, open: bool) {
        self.wanted = Some(open);
    }

    fn id(&self) -> Option<DoorId> {
        self.found?
    }
}

pub(crate) fn read(
    mut npcs: ResMut<Npcs>,
    mut doors: Query<(Entity, &mut Door)>,
    mut former: RemovedComponents<Door>,
    mut notices: MessageWriter<NpcNotice>,
) {
    former.read().for_each(|entity| npcs.bind_door(entity, None));
    for (entity, mut door) in &mut doors {
        let Some(level) = npcs.world.level() else { return };
        let door = door.bypass_change_detection();
        let kept = door.id().filter(|&id| level.door(id).is_some_and(|found| *found.name == door.name));
        let found = Some(kept.or_else(|| level.door_named(&door.name)));
        if std::mem::replace(&mut door.found, found) != found && door.id().is_none() {
            notify(&mut notices, format!("{entity}: the level has no door named {}", door.name));
        }
        let handle = door.id().and_then(|id| npcs.world.door_entity(id));
        npcs.bind_door(entity, handle);
        if let Some(id) = door.id() {
            door.wanted.take_if(|&mut open| npcs.world.set_door(id, open).unwrap_or(true));
        }
    }
}

impl Npcs {
    /// Leaves any other kind of handle in place, since it is needed to take its body out of the world.
    fn bind_door(&mut self, entity: Entity, door: Option<npcc_runtime::Entity>) {
        let bound = self.handle(entity);
        if bound != door && bound.is_none_or(|bound| bound.door().is_some()) {
            match door {
                Some(door) => self.bind(entity, door),
                None => _ = self.unbind(entity),
            }
        }
    }
}

pub(crate) fn write(npcs: Res<Npcs>, mut doors: Query<&mut Door>) {
    for mut door in &mut doors {
        if let Some(actual) = door.id().and_then(|id| npcs.world.level()?.door(id))
            && actual.open != door.is_open
        {
            door.is_open = actual.open;
        }
    }
}
