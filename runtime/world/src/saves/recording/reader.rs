//! Reading a recording, which may be larger than memory and may still be growing.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use npcc_nav::{Level, LevelSpec};
use serde::de::DeserializeOwned;

use super::format::{self, Chunk, MAGIC, Mark};
use super::index::{Bytes, Index, KeyframePlace, damaged, split_keyframe};
use crate::code::{Behavior, Loader, Source};
use crate::saves::Snapshot;
use crate::values::{Error, Result};

/// A recording that has been checked as far as it goes.
///
/// Its ticks are numbered in the order that they ran, from the world's tick at its start. After a restore or a
/// rollback, those numbers run ahead of the world's own.
pub struct Recording {
    path: Option<PathBuf>,
    loader: Loader,
    index: Mutex<Index>,
    behaviors: Mutex<HashMap<u64, Behavior>>,
}

/// What has happened to a file since it was last read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    /// It has what it had, and perhaps more.
    Continued,
    /// Another recording has taken its place, which has to be opened anew.
    Replaced,
}

pub(crate) struct Keyframe {
    /// As the release that wrote it worked it out.
    pub hash: u64,
    pub behaviors: Vec<Behavior>,
    pub level: Option<u64>,
    pub snapshot: Snapshot,
}

impl Recording {
    /// Whether bytes start as a recording's do.
    pub fn is_recording(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// Opens a file. One that is cut short has the ticks that are whole, which may be none.
    pub fn open(path: &Path, loader: &Loader) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        Self::new(Some(path.into()), Box::new(file), loader)
    }

    /// As [`Recording::open`], from memory.
    pub fn from_bytes(bytes: Vec<u8>, loader: &Loader) -> Result<Self> {
        Self::new(None, Box::new(Cursor::new(bytes)), loader)
    }

    fn new(path: Option<PathBuf>, bytes: Box<dyn Bytes>, loader: &Loader) -> Result<Self> {
        let recording =
            Self { path, loader: loader.clone(), index: Mutex::new(Index::new(bytes)), behaviors: Mutex::default() };
        recording.with_index(Index::extend)?;
        Ok(recording)
    }

    /// Takes in what the game has written since the file was last read.
    pub fn refresh(&self) -> Result<Growth> {
        // It is opened again, since its name may now be another file's.
        let Some(Ok(mut file)) = self.path.as_ref().map(File::open) else { return Ok(Growth::Continued) };
        self.with_index(|index| {
            if !index.is_continued_by(&mut file)? {
                return Ok(Growth::Replaced);
            }
            index.read_from(file);
            index.extend().map(|()| Growth::Continued)
        })
    }

    /// The numbers of its whole ticks.
    pub fn ticks(&self) -> std::ops::Range<u64> {
        lock(&self.index).ticks.clone()
    }

    /// Whether the game stopped it. If not, the game crashed or is still running.
    pub fn is_finished(&self) -> bool {
        lock(&self.index).is_finished
    }

    /// The version of npcc that wrote it.
    pub fn release(&self) -> String {
        lock(&self.index).release.clone()
    }

    /// The last `most` marks, each with the tick that it comes before.
    pub fn marks(&self, most: usize) -> Vec<(u64, Mark)> {
        let marks = &lock(&self.index).marks;
        marks[marks.len().saturating_sub(most)..].to_vec()
    }

    /// The last keyframe from which `tick` can be reached.
    pub(crate) fn keyframe_before(&self, tick: u64) -> Option<KeyframePlace> {
        let keyframes = &lock(&self.index).keyframes;
        keyframes[..keyframes.partition_point(|keyframe| keyframe.tick <= tick)].last().copied()
    }

    /// There is none past what has been checked.
    pub(crate) fn chunk(&self, offset: u64) -> Result<Option<Chunk>> {
        self.with_index(|index| index.chunk(offset))
    }

    pub(crate) fn keyframe(&self, payload: &[u8]) -> Result<Keyframe> {
        let (hash, head, snapshot) = split_keyframe(payload).map_err(|error| self.error(error))?;
        let behaviors = head.behaviors.into_iter().map(|id| self.behavior(id)).collect::<Result<_>>()?;
        Ok(Keyframe { hash, behaviors, level: head.level, snapshot })
    }

    pub(crate) fn behavior(&self, id: u64) -> Result<Behavior> {
        if let Some(known) = lock(&self.behaviors).get(&id) {
            return Ok(known.clone());
        }
        let behavior = Behavior::from_model(self.asset::<Source>(id, "behaviour")?.check()?, &self.loader);
        Ok(lock(&self.behaviors).entry(id).or_insert(behavior).clone())
    }

    pub(crate) fn level(&self, id: u64) -> Result<Level> {
        Ok(Level::new(self.asset::<LevelSpec>(id, "level")?)?)
    }

    fn asset<T: DeserializeOwned>(&self, id: u64, noun: &str) -> Result<T> {
        let offset = lock(&self.index).assets.get(&id).copied();
        let chunk = offset.map(|offset| self.chunk(offset)).transpose()?.flatten();
        let asset = chunk.and_then(|chunk| Some(format::take_named(chunk.payload.get(8..)?)?.0));
        asset.ok_or_else(|| self.error(damaged(&format!("a {noun} is missing, or cannot be read"))))
    }

    fn with_index<T>(&self, read: impl FnOnce(&mut Index) -> io::Result<T>) -> Result<T> {
        read(&mut lock(&self.index)).map_err(|error| self.error(error))
    }

    fn error(&self, source: io::Error) -> Error {
        match &self.path {
            Some(path) if source.kind() != io::ErrorKind::InvalidData => Error::Io { path: path.clone(), source },
            _ => Error::Recording(source.to_string()),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
