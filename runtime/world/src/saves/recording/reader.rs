//! Reading a recording, which may be larger than memory and may still be growing.
//!
//! Opening one checks its chunks and notes where the keyframes are. Replays then read the chunks that they need.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use npcc_nav::{Level, LevelSpec};
use serde::de::DeserializeOwned;

use super::format::{self, CHUNK_HEADER, Chunk, FILE_HEADER, KeyframeHead, Kind, MAGIC, Mark, VERSION};
use crate::code::{Behavior, Loader, Source};
use crate::saves::Snapshot;
use crate::values::{Error, Result};

/// A tick that is further than this from the end of the file is checked only when it is played, so that a recording of
/// gigabytes opens without being read whole.
const CHECKED_BYTES: u64 = 256 << 20;
/// Small, since only the header of such a tick is wanted.
const BUFFER_BYTES: usize = 4096;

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

trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

struct Index {
    bytes: BufReader<Box<dyn Bytes>>,
    /// Where `bytes` is, unless a read has failed.
    position: Option<u64>,
    /// The start and the header of the last whole chunk, and its end.
    last: Option<(u64, [u8; CHUNK_HEADER])>,
    end: u64,
    release: String,
    ticks: std::ops::Range<u64>,
    /// The tick that each comes before, and its offset.
    keyframes: Vec<(u64, u64)>,
    assets: HashMap<u64, u64>,
    marks: Vec<(u64, Mark)>,
    is_finished: bool,
}

impl Recording {
    /// Whether bytes start as a recording's do.
    pub fn is_recording(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// Opens a file. One that is cut short has the ticks that are whole, which may be none.
    pub fn open(path: &Path, loader: &Loader) -> Result<Self> {
        let file = File::open(path).map_err(|source| Error::Io { path: path.into(), source })?;
        Self::new(Some(path.into()), Box::new(file), loader)
    }

    /// As [`Recording::open`], from memory.
    pub fn from_bytes(bytes: Vec<u8>, loader: &Loader) -> Result<Self> {
        Self::new(None, Box::new(Cursor::new(bytes)), loader)
    }

    fn new(path: Option<PathBuf>, bytes: Box<dyn Bytes>, loader: &Loader) -> Result<Self> {
        let index = Index {
            bytes: BufReader::with_capacity(BUFFER_BYTES, bytes),
            position: None,
            last: None,
            end: 0,
            release: String::new(),
            ticks: 0..0,
            keyframes: Vec::new(),
            assets: HashMap::new(),
            marks: Vec::new(),
            is_finished: false,
        };
        let recording = Self { path, loader: loader.clone(), index: Mutex::new(index), behaviors: Mutex::default() };
        recording.with_index(Index::extend)?;
        Ok(recording)
    }

    /// Takes in what the game has written since the file was last read.
    pub fn refresh(&self) -> Result<Growth> {
        // It is opened again, since its name may now be another file's.
        let Some(Ok(mut file)) = self.path.as_ref().map(File::open) else { return Ok(Growth::Continued) };
        self.with_index(|index| {
            if let Some((start, known)) = index.last {
                let mut header = [0; CHUNK_HEADER];
                file.seek(SeekFrom::Start(start))?;
                if file.metadata()?.len() < index.end || file.read_exact(&mut header).is_err() || header != known {
                    return Ok(Growth::Replaced);
                }
            }
            index.bytes = BufReader::with_capacity(BUFFER_BYTES, Box::new(file));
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

    /// The tick and offset of the last keyframe from which `tick` can be reached.
    pub(crate) fn keyframe_before(&self, tick: u64) -> Option<(u64, u64)> {
        let keyframes = &lock(&self.index).keyframes;
        keyframes[..keyframes.partition_point(|keyframe| keyframe.0 <= tick)].last().copied()
    }

    /// There is none past what has been checked.
    pub(crate) fn chunk(&self, offset: u64) -> Result<Option<Chunk>> {
        self.with_index(|index| {
            if offset >= index.end {
                return Ok(None);
            }
            let mut payload = Vec::new();
            let (header, _) = index.read(offset, index.end, &mut payload)?.ok_or_else(|| damaged("it has changed"))?;
            Ok(Some(Chunk { kind: Kind(header[0]), end: offset + (CHUNK_HEADER + payload.len()) as u64, payload }))
        })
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

impl Index {
    fn extend(&mut self) -> io::Result<()> {
        let length = self.bytes.seek(SeekFrom::End(0))?;
        self.position = None;
        if self.end == 0 && !self.has_header()? {
            return Ok(());
        }
        let mut payload = Vec::new();
        while !self.is_finished {
            let unchecked = self.unchecked_tick(length)?;
            let checked = || self.read(self.end, length, &mut payload);
            let Some((header, size)) = unchecked.map_or_else(checked, |tick| Ok(Some(tick)))? else { break };
            self.note(Kind(header[0]), &payload)?;
            self.last = Some((self.end, header));
            self.end += CHUNK_HEADER as u64 + u64::from(size);
        }
        Ok(())
    }

    /// The header and size of the next chunk, if it is a tick whose payload can be checked later.
    fn unchecked_tick(&mut self, length: u64) -> io::Result<Option<([u8; CHUNK_HEADER], u32)>> {
        let Some(room) = length.checked_sub(self.end + CHECKED_BYTES) else { return Ok(None) };
        let header = self.header_at(self.end)?;
        self.position = Some(self.end + CHUNK_HEADER as u64);
        let tick = format::read_header(&header).filter(|&(kind, size)| kind == Kind::TICK && u64::from(size) <= room);
        Ok(tick.map(|(_, size)| (header, size)))
    }

    fn header_at(&mut self, offset: u64) -> io::Result<[u8; CHUNK_HEADER]> {
        match self.position.take() {
            Some(position) => self.bytes.seek_relative(offset as i64 - position as i64)?,
            None => drop(self.bytes.seek(SeekFrom::Start(offset))?),
        }
        let mut header = [0; CHUNK_HEADER];
        self.bytes.read_exact(&mut header).map(|()| header)
    }

    /// Whether the whole header is there yet.
    fn has_header(&mut self) -> io::Result<bool> {
        let mut header = Vec::new();
        self.bytes.rewind()?;
        self.bytes.by_ref().take(FILE_HEADER as u64).read_to_end(&mut header)?;
        if !header.iter().zip(MAGIC).all(|(&byte, expected)| byte == expected) {
            return Err(refusal("this is not an npcc recording".into()));
        }
        match header.get(MAGIC.len()..).and_then(<[u8]>::first_chunk).map(|&bytes| u32::from_le_bytes(bytes)) {
            None => return Ok(false),
            Some(0) => return Err(damaged("it has no version")),
            Some(..=VERSION) => self.end = FILE_HEADER as u64,
            Some(version) => {
                return Err(refusal(format!(
                    "the recording is from a newer npcc: its format is version {version}, and this release reads up to {VERSION}"
                )));
            }
        }
        Ok(true)
    }

    fn note(&mut self, kind: Kind, payload: &[u8]) -> io::Result<()> {
        match kind {
            Kind::RELEASE => self.release = String::from_utf8_lossy(payload).chars().take(40).collect(),
            Kind::ASSET => self.assets.extend(payload.first_chunk().map(|&id| (u64::from_le_bytes(id), self.end))),
            Kind::KEYFRAME | Kind::JUMP => {
                if self.keyframes.is_empty() {
                    // Far enough from the end of `u64` that counting on cannot overflow.
                    let first = split_keyframe(payload)?.2.next_tick().min(1 << 62);
                    self.ticks = first..first;
                }
                self.keyframes.push((self.ticks.end, self.end));
            }
            Kind::TICK if self.keyframes.is_empty() => return Err(damaged("it does not start with a keyframe")),
            Kind::TICK => self.ticks.end += 1,
            Kind::MARK => self.marks.extend(format::take_named(payload).map(|(mark, _)| (self.ticks.end, mark))),
            Kind::END => self.is_finished = true,
            _ => {}
        }
        Ok(())
    }

    /// There is none if the chunk is not whole within `length` bytes.
    fn read(
        &mut self,
        offset: u64,
        length: u64,
        payload: &mut Vec<u8>,
    ) -> io::Result<Option<([u8; CHUNK_HEADER], u32)>> {
        let Some(room) = length.checked_sub(offset + CHUNK_HEADER as u64) else { return Ok(None) };
        let header = self.header_at(offset)?;
        let mut last_byte = header[CHUNK_HEADER - 1];
        if let Some((_, size)) = format::read_header(&header) {
            if u64::from(size) > room {
                return Ok(None);
            }
            payload.clear();
            payload.try_reserve(size as usize)?;
            payload.resize(size as usize, 0);
            self.bytes.read_exact(payload)?;
            if format::is_intact(&header, payload) {
                self.position = Some(offset + (CHUNK_HEADER + payload.len()) as u64);
                return Ok(Some((header, size)));
            }
            last_byte = payload.last().copied().unwrap_or(1);
        }
        // After a power cut, a file may end in zeroes where its last writes should be.
        if last_byte == 0 && self.is_blank_to_the_end()? {
            return Ok(None);
        }
        let place = match self.keyframes.iter().rfind(|keyframe| keyframe.1 <= offset) {
            None => "near its start".into(),
            Some((tick, _)) if offset < self.end => format!("in the minute from tick {tick}"),
            Some(_) => format!("near tick {}", self.ticks.end),
        };
        Err(damaged(&format!("a checksum does not match at byte {offset}, {place}")))
    }

    fn is_blank_to_the_end(&mut self) -> io::Result<bool> {
        loop {
            let bytes = self.bytes.fill_buf()?;
            let (length, is_blank) = (bytes.len(), bytes.iter().all(|&byte| byte == 0));
            if length == 0 || !is_blank {
                return Ok(is_blank);
            }
            self.bytes.consume(length);
        }
    }
}

fn split_keyframe(payload: &[u8]) -> io::Result<(u64, KeyframeHead, Snapshot)> {
    let parts = payload.split_first_chunk().and_then(|(&hash, rest)| Some((hash, format::take_named(rest)?)));
    let (hash, (head, snapshot)) = parts.ok_or_else(|| damaged("a keyframe cannot be read"))?;
    let snapshot =
        Snapshot::from_bytes(snapshot.to_vec()).map_err(|error| refusal(format!("in a keyframe, {error}")))?;
    Ok((u64::from_le_bytes(hash), head, snapshot))
}

fn refusal(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

fn damaged(cause: &str) -> io::Error {
    refusal(format!("the recording is damaged: {cause}"))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
