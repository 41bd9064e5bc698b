//! Between the app's transforms, which are relative to parents, and the world's poses.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Quat, Vec3};
use bevy_time::Time;
use bevy_transform::components::{GlobalTransform, Transform};
use npcc_runtime::{Result, World};

use crate::bodies::Body;
use crate::{NpcNotice, Npcs, report};

/// In metres. Going through a parent's transform and back rounds a position, which must not count as a move.
const ROUNDING: f32 = 1e-4;

/// An entity's own transform, and where that puts it in the world.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    local: Transform,
    pub position: Vec3,
    pub yaw: f32,
}

impl Placement {
    fn of(parent: Option<GlobalTransform>, local: &Transform) -> Self {
        let (position, ahead) = (local.translation, local.rotation * Vec3::Z);
        let (position, ahead) = parent
            .map_or((position, ahead), |parent| (parent.transform_point(position), parent.transform_vector(ahead)));
        Self { local: *local, position, yaw: ahead.x.atan2(ahead.z) }
    }
}

/// `GlobalTransform` will not do, since Bevy works it out only at the end of a frame.
#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    transforms: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>,
}

impl Hierarchy<'_, '_> {
    pub fn placement(&self, entity: Entity) -> Placement {
        Placement::of(self.parent(entity), self.transforms.get(entity).map_or(&Transform::IDENTITY, |(local, _)| local))
    }

    fn parent(&self, entity: Entity) -> Option<GlobalTransform> {
        let parent = self.transforms.get(entity).ok()?.1?.parent();
        let local = *self.transforms.get(parent).ok()?.0;
        Some(self.parent(parent).map_or(local.into(), |above| above * local))
    }
}

pub(crate) fn read(
    time: Res<Time>,
    mut npcs: ResMut<Npcs>,
    mut bodies: Query<(Entity, &mut Body, &Transform)>,
    hierarchy: Hierarchy,
    mut notices: MessageWriter<NpcNotice>,
) {
    for (entity, mut body, local) in &mut bodies {
        if npcs.world.contains(body.handle) && !(body.is_npc && *local == body.known.local) {
            let followed = follow(&mut npcs.world, &mut body, hierarchy.placement(entity), time.delta_secs());
            report(&mut notices, format_args!("cannot move {entity}"), followed);
        }
    }
}

/// Tells the world only of what the app has changed, since an NPC is drawn a little behind where it is.
fn follow(world: &mut World, body: &mut Body, place: Placement, seconds: f32) -> Result<()> {
    let old = std::mem::replace(&mut body.known, place);
    let (has_moved, has_turned) = match body.is_npc {
        true => (place.local.translation != old.local.translation, place.local.rotation != old.local.rotation),
        false => (place.position != old.position, place.yaw != old.yaw),
    };
    if body.handle.is_player() && seconds > 0.0 {
        // A bad position is reported below.
        world.set_velocity(body.handle, ((place.position - old.position) / seconds).into()).ok();
    }
    if has_moved {
        world.set_position(body.handle, place.position.into())?;
        body.previous.pos = world.pose(body.handle)?.pos;
    }
    if has_turned {
        world.set_yaw(body.handle, place.yaw)?;
        body.previous.heading = world.pose(body.handle)?.heading;
    }
    Ok(())
}

pub(crate) fn write(
    npcs: Res<Npcs>,
    mut bodies: Query<(Entity, &mut Body)>,
    mut transforms: ParamSet<(Hierarchy, Query<&mut Transform>)>,
) {
    let alpha = npcs.step.alpha();
    for (entity, mut body) in &mut bodies {
        let Ok(now) = npcs.world.npc(body.handle).map(|npc| npc.pose()) else { continue };
        let (from, to) = (Vec3::from(body.previous.pos), Vec3::from(now.pos));
        let position = if from == to { to } else { from.lerp(to, alpha) };
        // The world moves a thing only by its `at`, and never turns one.
        if !body.is_npc && position.abs_diff_eq(body.known.position, ROUNDING) {
            continue;
        }
        let parent = transforms.p0().parent(entity);
        let mut writable = transforms.p1();
        let Ok(mut local) = writable.get_mut(entity) else { continue };
        let rotation = Quat::from_rotation_y(body.previous.yaw()).slerp(Quat::from_rotation_y(now.yaw()), alpha);
        let (translation, rotation) = parent.map_or((position, rotation), |parent| {
            (parent.affine().inverse().transform_point3(position), parent.rotation().inverse() * rotation)
        });
        // Under a parent with a scale of 0, no transform would do.
        if translation.is_finite() && rotation.is_finite() {
            let rotation = if body.is_npc { rotation } else { local.rotation };
            local.set_if_neq(Transform { translation, rotation, scale: local.scale });
            body.known = Placement::of(parent, &local);
        }
    }
}
