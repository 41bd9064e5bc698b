//! Reading NPCs in bulk, straight from their columns.

use std::mem::MaybeUninit;

use npcc_runtime::{Error, Field, NpcBatch, World};

use crate::call::{NpccStatus, Outcome, give};
use crate::loans::give_list;
use crate::values::{NpccEntity, NpccField, NpccType, entity_bits};
use crate::world::{self, WorldPtr};

/// Up to 256 NPCs of one type, in spawn order. Each array has `lanes` elements. The floats are the
/// world's own memory: any thread may read them between calls. `npcc_set`, the setters of a pose and the
/// `npcc_send_*` functions leave them in place, and any other call that changes the world ends them.
#[repr(C)]
pub struct NpccBatch {
    pub lanes: usize,
    /// 0 in a gap left by a removed NPC, where the other arrays hold leftovers.
    pub entities: *const NpccEntity,
    pub x: *const f32,
    pub y: *const f32,
    pub z: *const f32,
    pub velocity_x: *const f32,
    pub velocity_z: *const f32,
    /// The unit vector that it faces along.
    pub heading_x: *const f32,
    pub heading_z: *const f32,
}

/// The columns of a point.
#[repr(C)]
pub struct NpccPointColumns {
    pub x: *const f32,
    pub y: *const f32,
    pub z: *const f32,
}

fn batch_at(world: &World, npc_type: NpccType, index: usize) -> Outcome<NpcBatch<'_>> {
    let batch = world.batches(world::npc_type(world, npc_type)?)?.nth(index);
    Ok(batch.ok_or_else(|| Error::OutOfRange(format!("the type has no batch {index}")))?)
}

/// Lends a type's batches.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_batches(
    world: WorldPtr,
    npc_type: NpccType,
    out: Option<&mut MaybeUninit<*const NpccBatch>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let batches = world.batches(world::npc_type(world, npc_type)?)?;
        give_list(out, count, || {
            Ok(loans.renew().list(batches, |loan, batch| {
                let (entities, lanes) = loan.list(0..batch.lanes(), |_, lane| entity_bits(batch.entity(lane)));
                let [x, y, z] = batch.positions().map(<[f32]>::as_ptr);
                let [velocity_x, velocity_z] = batch.velocities().map(<[f32]>::as_ptr);
                let [heading_x, heading_z] = batch.headings().map(<[f32]>::as_ptr);
                NpccBatch { lanes, entities, x, y, z, velocity_x, velocity_z, heading_x, heading_z }
            }))
        })
    })
}

/// One batch's column of an own number or int fact, or of a number prop. It lasts as a batch's floats do.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_batch_numbers(
    world: WorldPtr,
    npc_type: NpccType,
    batch: usize,
    field: NpccField,
    out: Option<&mut MaybeUninit<*const f32>>,
) -> NpccStatus {
    world.enter(|world, _| {
        give(out, || Ok(batch_at(world, npc_type, batch)?.numbers(Field::from_bits(field))?.as_ptr()))
    })
}

/// Likewise an own enum fact, as the indexes of its values, or a bool fact, as 0 or `UINT32_MAX`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_batch_words(
    world: WorldPtr,
    npc_type: NpccType,
    batch: usize,
    field: NpccField,
    out: Option<&mut MaybeUninit<*const u32>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(batch_at(world, npc_type, batch)?.words(Field::from_bits(field))?.as_ptr())))
}

/// Likewise a point fact or a place prop.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_batch_points(
    world: WorldPtr,
    npc_type: NpccType,
    batch: usize,
    field: NpccField,
    out: Option<&mut MaybeUninit<NpccPointColumns>>,
) -> NpccStatus {
    world.enter(|world, _| {
        let [x, y, z] = batch_at(world, npc_type, batch)?.points(Field::from_bits(field))?.map(<[f32]>::as_ptr);
        give(out, || Ok(NpccPointColumns { x, y, z }))
    })
}
