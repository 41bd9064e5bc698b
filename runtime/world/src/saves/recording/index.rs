//! Checking a recording's chunks and noting where its keyframes are, so that a replay reads only what it needs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use super::format::{self, CHUNK_HEADER, Chunk, FILE_HEADER, KeyframeHead, Kind, MAGIC, Mark, VERSION};
use crate::saves::Snapshot;
use crate::saves::validation::LAST_TICK;

/// A tick that is further than this from the end of the file is checked only when it is played, so that a recording of
/// gigabytes opens without being read whole.
const CHECKED_BYTES: u64 = 256 << 20;
/// Small, since only the header of such a tick is wanted.
const BUFFER_BYTES: usize = 4096;
const MAX_RELEASE_CHARS: usize = 40;

pub(super) trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

pub(super) struct Index {
    bytes: BufReader<Box<dyn Bytes>>,
    /// Where `bytes` is, unless a read has failed.
    position: Option<u64>,
    /// The start and the header of the last whole chunk.
    last: Option<(u64, [u8; CHUNK_HEADER])>,
    /// Where the last whole chunk ends.
    end: u64,
    pub release: String,
    pub ticks: std::ops::Range<u64>,
    pub keyframes: Vec<KeyframePlace>,
    /// The offset of each, by id.
    pub assets: HashMap<u64, u64>,
    /// Each with the tick that it comes before.
    pub marks: Vec<(u64, Mark)>,
    pub is_finished: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct KeyframePlace {
    /// The tick that it comes before.
    pub tick: u64,
    pub offset: u64,
}

impl Index {
    pub fn new(bytes: Box<dyn Bytes>) -> Self {
        Self {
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
        }
    }

    /// Whether a file has the last whole chunk in the same place, and so is the same recording.
    pub fn is_continued_by(&self, file: &mut File) -> io::Result<bool> {
        let Some((start, known)) = self.last else { return Ok(true) };
        let mut header = [0; CHUNK_HEADER];
        file.seek(SeekFrom::Start(start))?;
        Ok(file.metadata()?.len() >= self.end && file.read_exact(&mut header).is_ok() && header == known)
    }

    pub fn read_from(&mut self, file: File) {
        self.bytes = BufReader::with_capacity(BUFFER_BYTES, Box::new(file));
        self.position = None;
    }

    pub fn chunk(&mut self, offset: u64) -> io::Result<Option<Chunk>> {
        if offset >= self.end {
            return Ok(None);
        }
        let mut payload = Vec::new();
        let (header, _) = self.read(offset, self.end, &mut payload)?.ok_or_else(|| damaged("it has changed"))?;
        Ok(Some(Chunk { kind: Kind(header[0]), end: offset + (CHUNK_HEADER + payload.len()) as u64, payload }))
    }

    /// Takes in the whole chunks that follow those it has.
    pub fn extend(&mut self) -> io::Result<()> {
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
            Kind::RELEASE => self.release = String::from_utf8_lossy(payload).chars().take(MAX_RELEASE_CHARS).collect(),
            Kind::ASSET => self.assets.extend(payload.first_chunk().map(|&id| (u64::from_le_bytes(id), self.end))),
            Kind::KEYFRAME | Kind::JUMP => {
                if self.keyframes.is_empty() {
                    let (.., snapshot) = split_keyframe(payload)?;
                    let first = snapshot.next_tick().min(LAST_TICK);
                    self.ticks = first..first;
                }
                self.keyframes.push(KeyframePlace { tick: self.ticks.end, offset: self.end });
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
        let place = match self.keyframes.iter().rfind(|keyframe| keyframe.offset <= offset) {
            None => "near its start".into(),
            Some(KeyframePlace { tick, .. }) if offset < self.end => format!("in the minute from tick {tick}"),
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

/// Its hash, its head and its snapshot.
pub(super) fn split_keyframe(payload: &[u8]) -> io::Result<(u64, KeyframeHead, Snapshot)> {
    let parts = payload.split_first_chunk().and_then(|(&hash, rest)| Some((hash, format::take_named(rest)?)));
    let (hash, (head, snapshot)) = parts.ok_or_else(|| damaged("a keyframe cannot be read"))?;
    let snapshot =
        Snapshot::from_bytes(snapshot.to_vec()).map_err(|error| refusal(format!("in a keyframe, {error}")))?;
    Ok((u64::from_le_bytes(hash), head, snapshot))
}

fn refusal(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

pub(super) fn damaged(cause: &str) -> io::Error {
    refusal(format!("the recording is damaged: {cause}"))
}
