//! Worlds, their types, and the tick.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, TryLockError};

use npcc_runtime::{NpcType, World};

use crate::behavior::{NpccBehavior, NpccBehaviorInfo, split_origin};
use crate::call::{Failure, NpccStatus, Outcome, give, guard, required};
use crate::loans::Loans;
use crate::values::{NpccEntity, NpccType, NpccVec3};

/// NPCs, players and a level, advanced a sixtieth of a second at a time.
pub struct NpccWorld {
    locked: Mutex<(World, Loans)>,
    /// No other world of this process has had it.
    serial: u64,
}

/// An `NpccWorld *`, which is null or came from `npcc_world_new` and has not been freed.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct WorldPtr(*mut NpccWorld);

impl WorldPtr {
    /// Tells this world from every other, even one that had its address.
    pub(crate) fn serial(self) -> Option<u64> {
        // SAFETY: only C makes this type, and the header asks for null or a live world.
        unsafe { self.0.as_ref() }.map(|world| world.serial)
    }

    /// Runs the body of a C function. The lock is never waited for: it turns calls that overlap, and
    /// calls after a panic, into errors.
    pub(crate) fn enter(self, body: impl FnOnce(&mut World, &mut Loans) -> Outcome) -> NpccStatus {
        guard(|| {
            // SAFETY: only C makes this type, and the header asks for null or a live world.
            let world = required(unsafe { self.0.as_ref() }, "world")?;
            let mut locked = world.locked.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => Failure(NpccStatus::Busy, "the world is in another call".into()),
                TryLockError::Poisoned(_) => Failure(NpccStatus::Internal, "an earlier bug broke this world".into()),
            })?;
            let (world, loans) = &mut *locked;
            body(world, loans)
        })
    }
}

pub(crate) fn npc_type(world: &World, handle: NpccType) -> Outcome<NpcType> {
    let found = handle.checked_sub(1).and_then(|index| world.types().nth(index as usize));
    found.ok_or_else(|| Failure(NpccStatus::Unknown, format!("the world has no type {handle}")))
}

pub(crate) fn type_handle(ty: NpcType) -> NpccType {
    ty.index() as NpccType + 1
}

/// A line of sight for the game to test.
#[repr(C)]
pub struct NpccRay {
    /// The NPC's eye.
    pub from: NpccVec3,
    /// The target's chest.
    pub to: NpccVec3,
    /// Who is looking, and at whom. Leave both bodies out of the test.
    pub npc: NpccEntity,
    pub target: NpccEntity,
}

/// Sets `clear[i]` for each ray that nothing blocks. It must not throw, jump out, or call into the world.
pub type NpccCastRays =
    Option<extern "C" fn(context: *mut c_void, rays: *const NpccRay, clear: *mut bool, count: usize)>;

/// How much a world holds and has done.
#[repr(C)]
pub struct NpccWorldInfo {
    /// The number of the next tick, which is also how many have run.
    pub next_tick: u64,
    /// How many messages have ever been ignored.
    pub ignored_total: u64,
    /// NPCs and things.
    pub npcs: u32,
    pub players: u32,
    pub types: u32,
}

/// Makes an empty world on endless flat ground. `seed` decides every `random()`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_world_new(seed: u64, out: Option<&mut MaybeUninit<WorldPtr>>) -> NpccStatus {
    static MADE: AtomicU64 = AtomicU64::new(0);
    let serial = MADE.fetch_add(1, Ordering::Relaxed);
    let make = || Box::new(NpccWorld { locked: Mutex::new((World::new(seed), Loans::default())), serial });
    guard(|| give(out, || Ok(WorldPtr(Box::into_raw(make())))))
}

/// Ends any recording, and frees a world and all that it has lent. It fails only if the world is in another
/// call. Call `npcc_stop_recording` first to learn whether the recording was written.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_world_free(world: WorldPtr) -> NpccStatus {
    if world.0.is_null() {
        return NpccStatus::Ok;
    }
    // The recording's sink gets its last bytes under the lock, so that a call from it is refused.
    let stop_recording = |world: &mut World, _: &mut Loans| world.stop_recording().or(Ok(()));
    if world.enter(stop_recording) == NpccStatus::Busy {
        return NpccStatus::Busy;
    }
    guard(|| {
        // SAFETY: the world came from `npcc_world_new`, is in no call, and is not used again.
        drop(unsafe { Box::from_raw(world.0) });
        Ok(())
    })
}

/// Sets how many threads a tick may use. 0, the default, is one for each core; with 1, none is started.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_threads(world: WorldPtr, threads: u32) -> NpccStatus {
    world.enter(|world, _| {
        world.set_threads(threads as usize);
        Ok(())
    })
}

/// Adds a type. NPCs act, and are listed, in the order of their types and then of their spawning.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_add_type(
    world: WorldPtr,
    behavior: Option<&NpccBehavior>,
    out: Option<&mut MaybeUninit<NpccType>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(type_handle(world.add_type(&required(behavior, "behavior")?.behavior)?))))
}

/// A type's name, and where the code that it now runs came from.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_type_info(
    world: WorldPtr,
    npc_type: NpccType,
    out: Option<&mut MaybeUninit<NpccBehaviorInfo>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let (ty, mut loan) = (self::npc_type(world, npc_type)?, loans.renew());
        let (name, (origin, reason)) = (world.behavior(ty)?.name(), split_origin(world.code_origin(ty)?));
        give(out, || Ok(NpccBehaviorInfo { name: loan.name(name), origin, reason: loan.text(reason) }))
    })
}

/// Makes a type's NPCs think only on every `ticks`-th tick, in turns, unless something wakes them. They
/// still sense and move on every tick.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_think_every(world: WorldPtr, npc_type: NpccType, ticks: u32) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_think_every(self::npc_type(world, npc_type)?, ticks)?))
}

/// Keeps only the `limit` NPCs nearest to any player awake, chosen afresh on each tick. A negative
/// limit means none, which is the default.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_awake_limit(world: WorldPtr, limit: i32) -> NpccStatus {
    world.enter(|world, _| {
        world.set_awake_limit(limit.try_into().ok());
        Ok(())
    })
}

/// Advances the world by a sixtieth of a second.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_tick(world: WorldPtr) -> NpccStatus {
    world.enter(|world, _| {
        world.tick();
        Ok(())
    })
}

/// As `npcc_tick`, with the game's physics in place of the level for line of sight. `cast` is called at
/// most once, on this thread, with all of the tick's rays.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_tick_with_rays(world: WorldPtr, cast: NpccCastRays, context: *mut c_void) -> NpccStatus {
    world.enter(|world, _| {
        let cast = required(cast, "cast")?;
        world.tick_with_rays(|rays, clear| {
            let convert = |ray: &npcc_runtime::Ray| NpccRay {
                from: ray.from.into(),
                to: ray.to.into(),
                npc: ray.npc.to_bits(),
                target: ray.target.to_bits(),
            };
            let rays: Vec<_> = rays.iter().map(convert).collect();
            // Bytes, because other languages may write a true that is not 1.
            let mut answers = vec![0_u8; rays.len()];
            cast(context, rays.as_ptr(), answers.as_mut_ptr().cast(), rays.len());
            clear.iter_mut().zip(answers).for_each(|(clear, answer)| *clear = answer != 0);
        });
        Ok(())
    })
}

/// How much the world holds and has done.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_world_info(world: WorldPtr, out: Option<&mut MaybeUninit<NpccWorldInfo>>) -> NpccStatus {
    world.enter(|world, _| {
        let [npcs, players, types] = [world.len(), world.players().len(), world.types().len()].map(|len| len as u32);
        let (next_tick, ignored_total) = (world.next_tick(), world.ignored_total());
        give(out, || Ok(NpccWorldInfo { next_tick, ignored_total, npcs, players, types }))
    })
}

/// A hash of all that can affect a later tick, for finding desyncs. Within one release it is the same at
/// any thread count, on either back end and on any platform. It reads every NPC.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_hash(world: WorldPtr, out: Option<&mut MaybeUninit<u64>>) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(world.hash())))
}
