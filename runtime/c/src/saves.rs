//! Snapshots, rollback, reloading, and NPCs that move between worlds.

use std::mem::MaybeUninit;

use npcc_runtime::{Checkpoint, Loss, Snapshot, Traveller};

use crate::behavior::NpccBehavior;
use crate::call::{Failure, NpccStatus, Text, give, guard, offer, required, slice};
use crate::events::NpccOpenAction;
use crate::loans::{Loan, Loans, give_list};
use crate::values::{NpccEntity, NpccType, entity};
use crate::world::{self, WorldPtr};

/// A saved world, which later releases and edited behaviours can still restore.
pub struct NpccSnapshot {
    snapshot: Snapshot,
    type_names: (*const Text, usize),
    /// Owns `type_names`.
    _loans: Loans,
}

impl NpccSnapshot {
    fn new(snapshot: Snapshot) -> Box<Self> {
        let mut loans = Loans::default();
        let type_names = loans.renew().list(snapshot.type_names(), |loan, name| loan.name(name));
        Box::new(Self { snapshot, type_names, _loans: loans })
    }
}

/// A world's state in memory, for rolling back. Using one again reuses its memory.
#[derive(Default)]
pub struct NpccCheckpoint {
    checkpoint: Checkpoint,
    /// The serial of the world that it was last taken from.
    world: Option<u64>,
}

/// What a snapshot holds. Its arrays last as long as the snapshot.
#[repr(C)]
pub struct NpccSnapshotInfo {
    /// The whole snapshot, for `npcc_snapshot_from_bytes`.
    pub bytes: *const u8,
    pub byte_count: usize,
    /// What the game asked to have saved with it.
    pub host_data: *const u8,
    pub host_data_count: usize,
    /// The types to add before restoring it.
    pub type_names: *const Text,
    pub type_count: usize,
    pub next_tick: u64,
}

/// Sentences for a designer, about what could not be kept after an edit.
#[repr(C)]
pub struct NpccLosses {
    pub sentences: *const Text,
    pub count: usize,
}

/// What a restore changed besides the NPCs.
#[repr(C)]
pub struct NpccRestored {
    pub losses: NpccLosses,
    /// The host actions that were open before. Drop them: they get no cancel event.
    pub voided: *const NpccOpenAction,
    pub voided_count: usize,
    /// The host actions that now wait for an answer.
    pub open: *const NpccOpenAction,
    pub open_count: usize,
}

fn lend_losses(loan: &mut Loan<'_>, losses: Vec<Loss>) -> NpccLosses {
    let (sentences, count) = loan.list(losses, |loan, loss| loan.text(loss));
    NpccLosses { sentences, count }
}

/// Saves the world, with `count` bytes of the game's own, which may be none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_snapshot(
    world: WorldPtr,
    host_data: *const u8,
    count: usize,
    out: Option<&mut MaybeUninit<Box<NpccSnapshot>>>,
) -> NpccStatus {
    world.enter(|world, _| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let host_data = unsafe { slice(host_data, count, "host_data") }?;
        give(out, || Ok(NpccSnapshot::new(world.snapshot_with(host_data))))
    })
}

/// Checks and copies a snapshot's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_snapshot_from_bytes(
    bytes: *const u8,
    count: usize,
    out: Option<&mut MaybeUninit<Box<NpccSnapshot>>>,
) -> NpccStatus {
    guard(|| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let bytes = unsafe { slice(bytes, count, "bytes") }?;
        give(out, || Ok(NpccSnapshot::new(Snapshot::from_bytes(bytes.to_vec())?)))
    })
}

/// A snapshot for a game's saves from before it had NPCs in them. Restoring it puts the world's NPCs back at
/// home with their default facts.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_snapshot_empty(out: Option<&mut MaybeUninit<Box<NpccSnapshot>>>) -> NpccStatus {
    guard(|| give(out, || Ok(NpccSnapshot::new(Snapshot::empty()))))
}

/// Reads a snapshot from a file.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_snapshot_read(path: Text, out: Option<&mut MaybeUninit<Box<NpccSnapshot>>>) -> NpccStatus {
    guard(|| give(out, || Ok(NpccSnapshot::new(Snapshot::read(path.read("path")?)?))))
}

/// Writes a snapshot to a file, whole or not at all.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_snapshot_write(snapshot: Option<&NpccSnapshot>, path: Text) -> NpccStatus {
    guard(|| Ok(required(snapshot, "snapshot")?.snapshot.write(path.read("path")?)?))
}

/// What a snapshot holds.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_snapshot_info(
    snapshot: Option<&NpccSnapshot>,
    out: Option<&mut MaybeUninit<NpccSnapshotInfo>>,
) -> NpccStatus {
    guard(|| {
        let &NpccSnapshot { ref snapshot, type_names: (type_names, type_count), .. } = required(snapshot, "snapshot")?;
        let [(bytes, byte_count), (host_data, host_data_count)] =
            [snapshot.as_bytes(), snapshot.host_data()].map(|bytes| (bytes.as_ptr(), bytes.len()));
        let next_tick = snapshot.next_tick();
        give(out, || {
            Ok(NpccSnapshotInfo { bytes, byte_count, host_data, host_data_count, type_names, type_count, next_tick })
        })
    })
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_snapshot_free(snapshot: Option<Box<NpccSnapshot>>) {
    drop(snapshot);
}

/// Makes the world what it was. Add the types, which match by name, and set the level first. Entities
/// keep their handles. `out` is lent, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_restore(
    world: WorldPtr,
    snapshot: Option<&NpccSnapshot>,
    out: Option<&mut MaybeUninit<NpccRestored>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let restored = world.restore(&required(snapshot, "snapshot")?.snapshot)?;
        let loan = &mut loans.renew();
        let [(voided, voided_count), (open, open_count)] =
            [restored.voided, restored.open].map(|actions| loan.list(actions, NpccOpenAction::lend));
        offer(out, NpccRestored { losses: lend_losses(loan, restored.losses), voided, voided_count, open, open_count })
    })
}

/// Gives a type an edited behaviour, keeping what still fits by name. `losses` is lent, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_reload(
    world: WorldPtr,
    npc_type: NpccType,
    behavior: Option<&NpccBehavior>,
    losses: Option<&mut MaybeUninit<NpccLosses>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let lost = world.reload(world::npc_type(world, npc_type)?, &required(behavior, "behavior")?.behavior)?;
        offer(losses, lend_losses(&mut loans.renew(), lost))
    })
}

/// As `npcc_reload`, giving each of `count` types its behaviour at once. An edit to a trait, a message or a
/// shared fact needs this, since the types that use it must agree at every moment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_reload_all(
    world: WorldPtr,
    npc_types: *const NpccType,
    behaviors: *const *const NpccBehavior,
    count: usize,
    losses: Option<&mut MaybeUninit<NpccLosses>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let (npc_types, behaviors) =
            unsafe { (slice(npc_types, count, "npc_types")?, slice(behaviors, count, "behaviors")?) };
        let mut edits = Vec::new();
        for (&npc_type, behavior) in npc_types.iter().zip(behaviors) {
            // SAFETY: it also asks that a behaviour is null or has not been freed.
            let behavior = required(unsafe { behavior.as_ref() }, "a behavior")?;
            edits.push((world::npc_type(world, npc_type)?, &behavior.behavior));
        }
        let lost = world.reload_all(&edits)?;
        offer(losses, lend_losses(&mut loans.renew(), lost))
    })
}

/// Makes an NPC one of another type, keeping what fits by name. `losses` is lent, and may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_change_type(
    world: WorldPtr,
    npc: NpccEntity,
    npc_type: NpccType,
    losses: Option<&mut MaybeUninit<NpccLosses>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let lost = world.change_type(entity(npc)?, world::npc_type(world, npc_type)?)?;
        offer(losses, lend_losses(&mut loans.renew(), lost))
    })
}

/// Removes an NPC, and lends it as bytes for `npcc_put_npc` in this or another world.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_take_npc(
    world: WorldPtr,
    npc: NpccEntity,
    out: Option<&mut MaybeUninit<*const u8>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        give_list(out, count, || {
            let traveller = world.take_npc(entity(npc)?)?;
            Ok(loans.renew().list(traveller.as_bytes(), |_, &byte| byte))
        })
    })
}

/// Adds an NPC from the bytes of `npcc_take_npc`. `losses` is lent; it and `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcc_put_npc(
    world: WorldPtr,
    npc_type: NpccType,
    bytes: *const u8,
    count: usize,
    out: Option<&mut MaybeUninit<NpccEntity>>,
    losses: Option<&mut MaybeUninit<NpccLosses>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        // SAFETY: the header asks that a pointer with a count has that many items.
        let traveller = Traveller::from_bytes(unsafe { slice(bytes, count, "bytes") }?.to_vec())?;
        let (npc, lost) = world.put_npc(world::npc_type(world, npc_type)?, &traveller)?;
        offer(out, npc.to_bits())?;
        offer(losses, lend_losses(&mut loans.renew(), lost))
    })
}

/// Makes an empty checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_checkpoint_new(out: Option<&mut MaybeUninit<Box<NpccCheckpoint>>>) -> NpccStatus {
    guard(|| give(out, || Ok(Box::default())))
}

/// Copies the world's state into a checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_checkpoint(world: WorldPtr, checkpoint: Option<&mut NpccCheckpoint>) -> NpccStatus {
    let serial = world.serial();
    world.enter(|world, _| {
        let NpccCheckpoint { checkpoint, world: owner } = required(checkpoint, "checkpoint")?;
        world.checkpoint(checkpoint);
        *owner = serial;
        Ok(())
    })
}

/// Makes the world what it was at a checkpoint. One of another world is refused.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_roll_back(world: WorldPtr, checkpoint: Option<&NpccCheckpoint>) -> NpccStatus {
    let serial = world.serial();
    world.enter(|world, _| {
        let NpccCheckpoint { checkpoint, world: owner } = required(checkpoint, "checkpoint")?;
        if owner.is_some() && *owner != serial {
            return Err(Failure(NpccStatus::Snapshot, "the checkpoint is of another world; use a snapshot".into()));
        }
        Ok(world.roll_back(checkpoint)?)
    })
}

/// Frees a checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_checkpoint_free(checkpoint: Option<Box<NpccCheckpoint>>) {
    drop(checkpoint);
}
