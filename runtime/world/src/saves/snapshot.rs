//! A world as bytes for keeping.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::container::{self, Format, Tag};
use super::npc_table::NpcTable;
use super::validation;
use crate::host::actions::OpenAction;
use crate::tick::simulation::Simulation;
use crate::tick::state::State;
use crate::values::{Error, Result};

pub(super) const FORMAT: Format = Format { magic: *b"NPCCSNAP", noun: "snapshot" };
const SUMMARY: Tag = *b"INFO";
pub(super) const STATE: Tag = *b"WRLD";
const OPEN_ACTIONS: Tag = *b"OPEN";
const NAMES: Tag = *b"NAME";
const HOST_DATA: Tag = *b"HOST";

/// All of a world that can affect a later tick, as bytes that any machine and any later release can
/// restore, even after the behaviours have been edited.
///
/// It holds neither the behaviours nor the level as it was built, only the edits made to that since.
/// For rollback, a [`crate::Checkpoint`] is far faster.
#[derive(Clone)]
pub struct Snapshot {
    bytes: Vec<u8>,
    summary: Summary,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Summary {
    /// The release that wrote it, for whoever has to look into a file.
    release: String,
    tick: u64,
    types: Vec<String>,
}

/// A snapshot's sections, decoded and found to agree with each other.
pub(super) struct Contents {
    pub state: State,
    pub tables: Vec<NpcTable>,
    pub open: Vec<OpenAction>,
}

impl Simulation {
    pub fn snapshot(&self, host_data: &[u8]) -> Snapshot {
        let types = self.globals.types.iter().map(|entry| entry.archetype.behavior.name().to_owned()).collect();
        let summary = Summary { release: env!("CARGO_PKG_VERSION").into(), tick: self.globals.state.tick, types };
        let mut writer = FORMAT.writer();
        writer.encode(SUMMARY, &summary);
        writer.encode(STATE, &self.globals.state);
        writer.encode(OPEN_ACTIONS, &self.open_actions());
        for ty in 0..self.populations.len() {
            NpcTable::of_type(self, ty).write(&mut writer);
        }
        if !self.globals.state.names.is_empty() {
            writer.encode(NAMES, &self.globals.state.names);
        }
        writer.section(HOST_DATA, |bytes| bytes.extend(host_data));
        Snapshot { bytes: writer.finish(), summary }
    }
}

impl Snapshot {
    /// A snapshot with no NPC section, for a game's saves from before it had NPCs in them. Restoring it
    /// puts the world's NPCs back at home with their default facts, as if freshly loaded.
    pub fn empty() -> Self {
        Self { bytes: FORMAT.writer().finish(), summary: Summary::default() }
    }

    /// Takes bytes that [`Snapshot::as_bytes`] gave.
    ///
    /// # Errors
    /// If they are damaged, cut short or from a newer release.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        FORMAT.verify(&bytes)?;
        let summary =
            container::tagged(&bytes, SUMMARY).next().map(|payload| container::decode("its summary", payload));
        let summary = summary.transpose().map_err(|cause| FORMAT.damaged(&cause))?.unwrap_or_default();
        Ok(Self { bytes, summary })
    }

    /// Reads a file. See [`Snapshot::from_bytes`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(Error::io(path))?;
        Self::from_bytes(bytes).map_err(|error| Error::Snapshot(format!("{}: {error}", path.display())))
    }

    /// Writes a file, which keeps its old contents until the new ones are whole and on the disk.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write_atomically(path, &self.bytes).map_err(Error::io(path))
    }

    /// Whether bytes start as a snapshot's do.
    pub fn is_snapshot(bytes: &[u8]) -> bool {
        bytes.starts_with(&FORMAT.magic)
    }

    /// The bytes, for a host that keeps them in a save of its own.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The same, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What was given to [`crate::World::snapshot_with`].
    pub fn host_data(&self) -> &[u8] {
        container::tagged(&self.bytes, HOST_DATA).next().unwrap_or_default()
    }

    /// The number of the tick that runs first after a restore.
    pub fn next_tick(&self) -> u64 {
        self.summary.tick
    }

    /// The names of the types, so that a host can add them before it restores.
    pub fn type_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.summary.types.iter().map(String::as_str)
    }

    /// None if it has no NPC section.
    pub(super) fn contents(&self) -> Result<Option<Contents>> {
        let Some(state) = container::tagged(&self.bytes, STATE).next() else { return Ok(None) };
        let read = || {
            let open = container::tagged(&self.bytes, OPEN_ACTIONS).next();
            let mut contents = Contents {
                state: container::decode("the state of the world", state)?,
                tables: NpcTable::read_all(&self.bytes)?,
                open: open
                    .map(|open| container::decode("the list of host actions", open))
                    .transpose()?
                    .unwrap_or_default(),
            };
            if let Some(names) = container::tagged(&self.bytes, NAMES).next() {
                contents.state.names = container::decode("the list of names", names)?;
            }
            validation::check(&contents).map(|()| Some(contents))
        };
        read().map_err(|cause| FORMAT.damaged(&cause))
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("next_tick", &self.next_tick()).field("bytes", &self.bytes.len()).finish()
    }
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe is written to, never replaced, and a symbolic link stays a link.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `File::create_new` gives the usual permissions, where a temporary file would be private.
    let mut unfinished =
        tempfile::Builder::new().prefix(".npcc-unfinished-").make_in(folder, |path| File::create_new(path))?;
    unfinished.write_all(bytes)?;
    unfinished.as_file().sync_all()?;
    // Unlike `persist`, this can replace a file that a game on Windows has open.
    fs::rename(unfinished.into_temp_path(), target)
}
