//! The framing of a recording: a header, and then chunks that each carry their own checksums, so that the file is
//! valid however early it ends. Every later release must read it.

use std::io;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub(super) const MAGIC: [u8; 8] = *b"NPCCRECD";
pub(super) const VERSION: u32 = 1;
pub(super) const FILE_HEADER: usize = 12;
/// A kind, a length, the payload's checksum, and the checksum of those three. The last tells a damaged length from a
/// file that is cut short.
pub(super) const CHUNK_HEADER: usize = 13;

/// A rollback to one of this many latest checkpoints is recorded as a call. Any other costs a keyframe.
pub(crate) const CHECKPOINTS_KEPT: usize = 32;

/// The codes of the calls that are not in the table of `world/journal.rs`.
pub(crate) mod code {
    pub const RAYS: u8 = 0;
    pub const CHECKPOINT: u8 = 1;
    pub const ROLL_BACK: u8 = 2;
}

/// What a chunk holds. A reader passes over a kind that it does not know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kind(pub u8);

impl Kind {
    /// The release that wrote the file.
    pub const RELEASE: Self = Self(b'V');
    /// An id, and then the behaviour or the level that it stands for.
    pub const ASSET: Self = Self(b'A');
    /// The state that the calls so far have led to.
    pub const KEYFRAME: Self = Self(b'K');
    /// A keyframe that the calls before it do not lead to.
    pub const JUMP: Self = Self(b'J');
    /// The calls since the last tick, and then a tick.
    pub const TICK: Self = Self(b'T');
    pub const HASH: Self = Self(b'H');
    pub const MARK: Self = Self(b'M');
    pub const END: Self = Self(b'E');
}

/// Something for the timeline to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Mark {
    Reload,
    Restore,
    RollBack,
}

/// What comes before a keyframe's snapshot.
#[derive(Serialize, Deserialize)]
pub(super) struct KeyframeHead {
    /// By type.
    pub behaviors: Vec<u64>,
    pub level: Option<u64>,
}

pub(crate) struct Chunk {
    pub kind: Kind,
    pub payload: Vec<u8>,
    /// Where the next one starts.
    pub end: u64,
}

pub(super) fn file_header() -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    append(&mut bytes, Kind::RELEASE, &[env!("CARGO_PKG_VERSION").as_bytes()]).expect("a version is short");
    bytes
}

/// Appends a chunk whose payload is these parts together.
pub(super) fn append(bytes: &mut Vec<u8>, kind: Kind, parts: &[&[u8]]) -> io::Result<()> {
    let length = u32::try_from(parts.iter().map(|part| part.len()).sum::<usize>())
        .map_err(|_| io::Error::other("one tick or keyframe is over 4 GB"))?;
    let start = bytes.len();
    bytes.push(kind.0);
    bytes.extend(length.to_le_bytes());
    bytes.extend([0; 8]);
    parts.iter().for_each(|part| bytes.extend_from_slice(part));
    let (header, payload) = bytes[start..].split_at_mut(CHUNK_HEADER);
    header[5..9].copy_from_slice(&checksum(payload));
    let own = checksum(&header[..9]);
    header[9..].copy_from_slice(&own);
    Ok(())
}

/// The kind of a chunk and the length of its payload, unless the header is damaged.
pub(super) fn read_header(header: &[u8; CHUNK_HEADER]) -> Option<(Kind, u32)> {
    let length = u32::from_le_bytes([header[1], header[2], header[3], header[4]]);
    (header[9..] == checksum(&header[..9])).then_some((Kind(header[0]), length))
}

pub(super) fn is_intact(header: &[u8; CHUNK_HEADER], payload: &[u8]) -> bool {
    header[5..9] == checksum(payload)
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

/// CBOR with the names of fields, so that later releases can add to them.
pub(super) fn append_named(bytes: &mut Vec<u8>, value: &impl Serialize) {
    let start = bytes.len() + 4;
    bytes.resize(start, 0);
    cbor4ii::serde::to_writer(&mut *bytes, value).expect("plain data is written to memory");
    let length = (bytes.len() - start) as u32;
    bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

/// The reverse of [`append_named`], with the bytes that follow.
pub(super) fn take_named<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (value, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((cbor4ii::serde::from_slice(value).ok()?, rest))
}
