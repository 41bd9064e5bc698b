//! Recording a game, for `npcc run`, `why` and `debug` to replay.

use std::io::Write;
use std::path::Path;

use npcc_core::check::MAX_NAME_BYTES;
use npcc_core::math::TICKS_PER_SECOND;

use super::World;
use crate::saves::recording::Output;
use crate::saves::write_atomically;
use crate::storage::names::Naming;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Error, Result};

impl World {
    /// Starts recording to a file, usually a `.npcrec`, in place of any that is there. It holds the behaviours, the
    /// level, the world as it now is, and every later call that changes it.
    ///
    /// A thread writes the file, so no tick waits for the disk. If a write fails, the recording stops and the game goes
    /// on: see [`World::is_recording`].
    ///
    /// # Errors
    /// If the file cannot be made, or the world is already being recorded.
    pub fn record_to_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.simulation.start_recording(|| Output::file(path.as_ref()))
    }

    /// As [`World::record_to_file`], to a sink of the host's own, and with no thread. The sink is written to now and
    /// at the end of each tick, and is flushed when the recording stops.
    pub fn record_to(&mut self, sink: impl Write + Send + 'static) -> Result<()> {
        self.simulation.start_recording(|| Ok(Output::stream(Box::new(sink), None)))
    }

    /// Starts recording to memory, which keeps at least the last `seconds` of ticks for [`World::save_recent`]. It may
    /// keep as much again, up to a minute.
    ///
    /// # Errors
    /// If `seconds` is 0, or the world is already being recorded.
    pub fn record_recent(&mut self, seconds: u32) -> Result<()> {
        if seconds == 0 {
            return Err(Error::OutOfRange("a recording must keep at least 1 second".into()));
        }
        self.simulation.start_recording(|| Ok(Output::recent(u64::from(seconds) * TICKS_PER_SECOND as u64)))
    }

    /// What [`World::record_recent`] has kept, as the bytes of a file. The recording goes on.
    ///
    /// # Errors
    /// If the world is not being recorded to memory.
    pub fn recent_recording(&self) -> Result<Vec<u8>> {
        let kept = self.simulation.with_recorder(|recorder| recorder.recent()).flatten();
        kept.ok_or_else(|| Error::Recording("the world is not being recorded to memory".into()))
    }

    /// Writes [`World::recent_recording`] to a file, whole or not at all.
    pub fn save_recent(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write_atomically(path, &self.recent_recording()?).map_err(Error::io(path))
    }

    /// Whether a recording is being made. This turns false by itself when a write fails, and
    /// [`World::stop_recording`] then gives the error.
    pub fn is_recording(&self) -> bool {
        self.simulation.is_recording()
    }

    /// Ends the recording, if there is one, and waits until it is written. Dropping the world also ends it, but
    /// reports no error, and leaves out the last hash that a replay is checked against.
    ///
    /// # Errors
    /// If a write failed, now or earlier. What was written before that can still be replayed.
    pub fn stop_recording(&mut self) -> Result<()> {
        self.simulation.stop_recording()
    }

    /// Gives an entity the name that the tools call it by in a recording, in place of `#7`. Names are kept whether or
    /// not the world is being recorded, go along in snapshots, and change no result and no hash.
    ///
    /// # Errors
    /// If the name is empty or longer than 256 bytes, or the entity has been removed.
    pub fn set_name(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.simulation.set_name(entity, name, None)
    }

    /// For scenes: names `count` entities from `first` on as `name.0`, `name.1` and so on.
    #[doc(hidden)]
    pub fn set_troop_name(&mut self, first: Entity, name: &str, count: Option<u32>) -> Result<()> {
        self.simulation.set_name(first, name, count)
    }

    /// The names that have been given, in order of entity, for the npcc tools.
    #[doc(hidden)]
    pub fn namings(&self) -> impl Iterator<Item = &Naming> {
        self.simulation.globals.state.names.iter()
    }
}

impl Simulation {
    pub(super) fn set_name(&mut self, first: Entity, name: &str, count: Option<u32>) -> Result<()> {
        let present = self.row_count() + self.globals.state.roster.players.len();
        let directory = &self.globals.directory;
        // A troop outlives its first member.
        if count.is_none() && !directory.contains(first) {
            return Err(Error::StaleEntity);
        }
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
            return Err(Error::OutOfRange(format!("a name must have 1 to {MAX_NAME_BYTES} bytes, not {}", name.len())));
        }
        let naming = Naming { first, name: name.into(), count };
        self.globals.state.names.insert(naming, present, |entity| directory.contains(entity));
        Ok(())
    }
}
