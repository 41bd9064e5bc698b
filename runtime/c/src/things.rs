//! Things, players with facts, finds, claims, and messages with a payload.

use std::mem::MaybeUninit;

use npcc_runtime::Value;

use crate::call::{NpccStatus, Outcome, Text, give, offer, sized, slice};
use crate::events::NpccArgument;
use crate::loans::give_list;
use crate::values::{NpccEntity, NpccType, NpccValue, NpccVec3, entity, optional_entity};
use crate::world::{self, WorldPtr};

/// A place that an NPC holds on an entity.
#[repr(C)]
pub struct NpccClaim {
    pub name: Text,
    /// The NPC whose find took it.
    pub holder: NpccEntity,
    /// That find's answer.
    pub entity: NpccEntity,
    /// The place's number, from 0.
    pub place: u32,
    /// Whether the holder is taken under that name too.
    pub both: bool,
}

/// Whether a type was made with `thing`. Things are spawned, read and removed as NPCs are.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_is_thing(
    world: WorldPtr,
    npc_type: NpccType,
    out: Option<&mut MaybeUninit<bool>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(world.behavior(world::npc_type(world, npc_type)?)?.is_thing())))
}

/// The type of an NPC, a thing or a player. That of a player without facts is 0.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_type_of(
    world: WorldPtr,
    entity: NpccEntity,
    out: Option<&mut MaybeUninit<NpccType>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(world.type_of(self::entity(entity)?)?.map_or(0, world::type_handle))))
}

/// Adds a player that has the traits, facts and props of a type of thing. `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_spawn_player_as(
    world: WorldPtr,
    npc_type: NpccType,
    position: NpccVec3,
    yaw: f32,
    out: Option<&mut MaybeUninit<NpccEntity>>,
) -> NpccStatus {
    world.enter(|world, _| {
        offer(out, world.spawn_player_as(world::npc_type(world, npc_type)?, position.into(), yaw)?.to_bits())
    })
}

/// Sends a message that a behaviour declares with `message`, to be read on the next tick. `by` may be 0, and
/// the fields that `arguments` leaves out take their defaults. An unknown message or a wrong argument is
/// refused at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_send_message(
    world: WorldPtr,
    to: NpccEntity,
    name: Text,
    by: NpccEntity,
    arguments: *const NpccArgument,
    count: usize,
) -> NpccStatus {
    world.enter(|world, _| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let arguments = unsafe { slice(arguments, count, "arguments") }?.iter();
        let arguments = arguments.map(|it| Ok((it.name.read("an argument's name")?, it.value.read()?)));
        let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
        Ok(world.send_message(entity(to)?, name.read("name")?, optional_entity(by)?, &arguments)?)
    })
}

/// The answer that an NPC has to a query: a point, or for a find an entity. With none, it is the entity 0.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_answer(
    world: WorldPtr,
    npc: NpccEntity,
    query: Text,
    out: Option<&mut MaybeUninit<NpccValue>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let answer = world.npc(entity(npc)?)?.answer(query.read("query")?)?;
        give(out, || Ok(NpccValue::lend(&mut loans.renew(), &answer.unwrap_or(Value::Entity(None)))))
    })
}

/// Lends every place that is held, in the order of its holders. `claim_size` is `sizeof(NpccClaim)`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_claims(
    world: WorldPtr,
    claim_size: usize,
    out: Option<&mut MaybeUninit<*const NpccClaim>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        sized::<NpccClaim>(claim_size, "claim_size")?;
        give_list(out, count, || {
            Ok(loans.renew().list(world.claims(), |loan, claim| NpccClaim {
                name: loan.name(&claim.name),
                holder: claim.holder.to_bits(),
                entity: claim.entity.to_bits(),
                place: claim.place,
                both: claim.both,
            }))
        })
    })
}
