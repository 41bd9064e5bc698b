//! Spawning, removing and moving NPCs and players.

use std::mem::MaybeUninit;

use npcc_runtime::{Entity, Error, MAX_COORDINATE, World};

use crate::call::{NpccStatus, Outcome, Text, give, offer, required, slice};
use crate::loans::give_list;
use crate::values::{self, NpccEntity, NpccType, NpccVec3};
use crate::world::{self, WorldPtr};

/// Where an entity is and how it moves.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NpccPose {
    pub position: NpccVec3,
    /// In metres a second.
    pub velocity: NpccVec3,
    /// In radians: 0 faces +Z and pi/2 faces +X.
    pub yaw: f32,
}

fn pose(world: &World, entity: NpccEntity) -> Outcome<NpccPose> {
    let pose = world.pose(values::entity(entity)?)?;
    Ok(NpccPose { position: pose.pos.into(), velocity: pose.vel.into(), yaw: pose.yaw() })
}

/// Adds an NPC or a thing with its type's default facts and props. `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_spawn(
    world: WorldPtr,
    npc_type: NpccType,
    position: NpccVec3,
    yaw: f32,
    out: Option<&mut MaybeUninit<NpccEntity>>,
) -> NpccStatus {
    world.enter(|world, _| offer(out, world.spawn(world::npc_type(world, npc_type)?, position.into(), yaw)?.to_bits()))
}

/// Adds something for NPCs to see and refer to, which the game moves. `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_spawn_player(
    world: WorldPtr,
    position: NpccVec3,
    yaw: f32,
    out: Option<&mut MaybeUninit<NpccEntity>>,
) -> NpccStatus {
    world.enter(|world, _| offer(out, world.spawn_player(position.into(), yaw)?.to_bits()))
}

/// Removes an NPC, a thing or a player. Facts that held it read as none from now on, and its open host
/// actions are cancelled with the next tick's events.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_remove(world: WorldPtr, entity: NpccEntity) -> NpccStatus {
    world.enter(|world, _| Ok(world.remove(values::entity(entity)?)?))
}

/// Whether the entity is in this world.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_contains(
    world: WorldPtr,
    entity: NpccEntity,
    out: Option<&mut MaybeUninit<bool>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(Entity::from_bits(entity).is_some_and(|entity| world.contains(entity)))))
}

/// An entity's number in spawn order, which a behaviour reads as `me.id`. It is `UINT32_MAX` for none.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_entity_id(entity: NpccEntity) -> u32 {
    Entity::from_bits(entity).map_or(u32::MAX, Entity::id)
}

/// Whether an entity is a player rather than an NPC.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_entity_is_player(entity: NpccEntity) -> bool {
    Entity::from_bits(entity).is_some_and(Entity::is_player)
}

/// Lends every NPC and thing: by type, and then in spawn order.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_npcs(
    world: WorldPtr,
    out: Option<&mut MaybeUninit<*const NpccEntity>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        give_list(out, count, || Ok(loans.renew().list(world.npcs(), |_, npc| npc.entity().to_bits())))
    })
}

/// Lends every player, in spawn order.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_players(
    world: WorldPtr,
    out: Option<&mut MaybeUninit<*const NpccEntity>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        give_list(out, count, || Ok(loans.renew().list(world.players(), |_, player| player.to_bits())))
    })
}

/// The pose of an NPC, a thing or a player.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_pose(
    world: WorldPtr,
    entity: NpccEntity,
    out: Option<&mut MaybeUninit<NpccPose>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || pose(world, entity)))
}

/// Copies the poses of `count` entities to `poses`, which has room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_poses(
    world: WorldPtr,
    entities: *const NpccEntity,
    count: usize,
    poses: *mut NpccPose,
) -> NpccStatus {
    world.enter(|world, _| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let entities = unsafe { slice(entities, count, "entities") }?;
        let found = entities.iter().map(|&entity| pose(world, entity)).collect::<Outcome<Vec<_>>>()?;
        required((count == 0 || !poses.is_null()).then_some(()), "poses")?;
        for (index, pose) in found.into_iter().enumerate() {
            // SAFETY: likewise.
            unsafe { poses.add(index).write(pose) };
        }
        Ok(())
    })
}

/// Moves a player or a thing, or teleports an NPC.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_position(world: WorldPtr, entity: NpccEntity, position: NpccVec3) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_position(values::entity(entity)?, position.into())?))
}

/// As `npcc_set_position` for each of `count` entities. If any is refused, none moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_set_positions(
    world: WorldPtr,
    entities: *const NpccEntity,
    positions: *const NpccVec3,
    count: usize,
) -> NpccStatus {
    world.enter(|world, _| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let moves = unsafe { slice(entities, count, "entities")?.iter().zip(slice(positions, count, "positions")?) };
        for (index, (&entity, position)) in moves.clone().enumerate() {
            if !world.contains(values::entity(entity)?) {
                return Err(Error::StaleEntity.into());
            }
            if ![position.x, position.y, position.z].iter().all(|axis| axis.abs() <= MAX_COORDINATE) {
                let message = format!("position {index} must be finite and within {MAX_COORDINATE} m of the origin");
                return Err(Error::OutOfRange(message).into());
            }
        }
        moves.into_iter().try_for_each(|(&entity, &to)| Ok(world.set_position(values::entity(entity)?, to.into())?))
    })
}

/// Turns a player or an NPC, in radians.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_yaw(world: WorldPtr, entity: NpccEntity, yaw: f32) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_yaw(values::entity(entity)?, yaw)?))
}

/// Sets what behaviours read as a player's `vel`, or the velocity that an NPC accelerates from.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_velocity(world: WorldPtr, entity: NpccEntity, velocity: NpccVec3) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_velocity(values::entity(entity)?, velocity.into())?))
}

/// Shoves an NPC along the ground, in metres a second. The shove adds to its walking, and dies away by its
/// `movement.drag`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_push(world: WorldPtr, npc: NpccEntity, velocity: NpccVec3) -> NpccStatus {
    world.enter(|world, _| Ok(world.push(values::entity(npc)?, velocity.into())?))
}

/// Says who moves an NPC. When the game does, a tick leaves its position alone, and its velocity and yaw
/// afterwards are the ones it wants: move it by those and write back where it got to.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_host_moved(world: WorldPtr, npc: NpccEntity, host_moved: bool) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_host_moved(values::entity(npc)?, host_moved)?))
}

/// Scales the range at which an entity is seen: 0.5 for a crouch, say. It starts at 1.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_visibility(world: WorldPtr, entity: NpccEntity, scale: f32) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_visibility(values::entity(entity)?, scale)?))
}

/// Puts an NPC to sleep, or wakes it. Asleep, it neither senses, thinks nor moves, and can still be seen.
/// Falling asleep releases its reservations and cancels its host actions.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_asleep(world: WorldPtr, npc: NpccEntity, asleep: bool) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_asleep(values::entity(npc)?, asleep)?))
}

/// Makes an NPC report this animation whatever it picks, until called with null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_override_anim(world: WorldPtr, npc: NpccEntity, state: Text) -> NpccStatus {
    world.enter(|world, _| Ok(world.override_anim(values::entity(npc)?, state.optional("state")?)?))
}

/// Names the states that an NPC's animator has. When it picks any other, it stays as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_set_anim_states(
    world: WorldPtr,
    npc: NpccEntity,
    states: *const Text,
    count: usize,
) -> NpccStatus {
    world.enter(|world, _| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let states = unsafe { slice(states, count, "states") }?;
        let states = states.iter().map(|state| state.read("a state")).collect::<Outcome<Vec<_>>>()?;
        Ok(world.set_anim_states(values::entity(npc)?, &states)?)
    })
}
