//! Recording a game, for `npcc run`, `why` and `debug` to replay.

use std::ffi::c_void;
use std::io::{self, Write};
use std::mem::MaybeUninit;

use crate::call::{NpccStatus, Text, give, required};
use crate::loans::give_list;
use crate::values::{NpccEntity, entity};
use crate::world::WorldPtr;

/// Takes the next `count` bytes of a recording. Returning false stops the recording with an error. It must
/// not throw, jump out, or call into the world.
pub type NpccWriteBytes = Option<extern "C" fn(context: *mut c_void, bytes: *const u8, count: usize) -> bool>;

struct Sink {
    write: extern "C" fn(*mut c_void, *const u8, usize) -> bool,
    /// A number because a sink must be `Send`. The host knows which threads it ticks on.
    context: usize,
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_taken = (self.write)(std::ptr::with_exposed_provenance_mut(self.context), bytes.as_ptr(), bytes.len());
        if is_taken { Ok(bytes.len()) } else { Err(io::Error::other("the game's sink refused it")) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Starts recording to a file, by custom a `.npcrec`, in place of any that is there. It holds the behaviours,
/// the level, the world as it now is, and every later call that changes it. A thread writes the file. If a
/// write fails, the recording stops and the game goes on: see `npcc_is_recording`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_record_to_file(world: WorldPtr, path: Text) -> NpccStatus {
    world.enter(|world, _| Ok(world.record_to_file(path.read("path")?)?))
}

/// As `npcc_record_to_file`, to the game's own sink, and with no thread. `write` is called now, at the end of
/// each tick, and when the recording stops or the world is freed, always on the thread that made that call.
/// `context` must last until the recording has stopped.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_record_to(world: WorldPtr, write: NpccWriteBytes, context: *mut c_void) -> NpccStatus {
    world.enter(|world, _| {
        Ok(world.record_to(Sink { write: required(write, "write")?, context: context.expose_provenance() })?)
    })
}

/// Starts recording to memory, which keeps at least the last `seconds` of ticks for `npcc_save_recent`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_record_recent(world: WorldPtr, seconds: u32) -> NpccStatus {
    world.enter(|world, _| Ok(world.record_recent(seconds)?))
}

/// Writes what `npcc_record_recent` has kept to a file, whole or not at all. The recording goes on.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_save_recent(world: WorldPtr, path: Text) -> NpccStatus {
    world.enter(|world, _| Ok(world.save_recent(path.read("path")?)?))
}

/// Lends the bytes that `npcc_save_recent` would write.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_recent_recording(
    world: WorldPtr,
    out: Option<&mut MaybeUninit<*const u8>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        give_list(out, count, || Ok(loans.renew().list(world.recent_recording()?, |_, byte| byte)))
    })
}

/// Whether a recording is being made. This turns false by itself when a write fails, and
/// `npcc_stop_recording` then gives the error.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_is_recording(world: WorldPtr, out: Option<&mut MaybeUninit<bool>>) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(world.is_recording())))
}

/// Ends the recording, if there is one, and waits until it is written. It fails if a write did, now or
/// earlier, and the recording has ended even so.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_stop_recording(world: WorldPtr) -> NpccStatus {
    world.enter(|world, _| Ok(world.stop_recording()?))
}

/// Gives an entity the name that the tools call it by in a recording. Names change no result and no hash.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_name(world: WorldPtr, entity: NpccEntity, name: Text) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_name(self::entity(entity)?, name.read("name")?)?))
}
