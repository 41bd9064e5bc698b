//! Where a recording's chunks go: to a sink as they are made, or into memory that keeps only the latest.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::background::BackgroundFile;
use super::format::{self, Kind};
use crate::values::{Error, Result};

/// A minute. Further apart, a replay would be slow to reach a tick; closer, keyframes would be most of the file.
const KEYFRAME_TICKS: u64 = 3600;

pub(crate) enum Output {
    Stream(Stream),
    Recent(Recent),
}

pub(crate) struct Stream {
    sink: Box<dyn Write + Send>,
    path: Option<PathBuf>,
    /// The chunks since the last write.
    unsent: Vec<u8>,
    assets: HashSet<u64>,
}

pub(crate) struct Recent {
    wanted_ticks: u64,
    segments: VecDeque<Segment>,
}

/// A keyframe and what follows it, which can be replayed alone.
#[derive(Default)]
struct Segment {
    /// Whole chunks, shared with the other segments that need them.
    assets: BTreeMap<u64, Arc<[u8]>>,
    chunks: Vec<u8>,
    ticks: u64,
}

impl Output {
    pub fn file(path: &Path) -> Result<Self> {
        let open = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            BackgroundFile::new(File::create(path)?)
        };
        let file = open().map_err(Error::io(path))?;
        Ok(Self::stream(Box::new(file), Some(path.into())))
    }

    pub fn stream(sink: Box<dyn Write + Send>, path: Option<PathBuf>) -> Self {
        Self::Stream(Stream { sink, path, unsent: format::file_header(), assets: HashSet::new() })
    }

    pub fn recent(wanted_ticks: u64) -> Self {
        Self::Recent(Recent { wanted_ticks, segments: VecDeque::new() })
    }

    pub(super) fn keyframe_ticks(&self) -> u64 {
        match self {
            Self::Stream(_) => KEYFRAME_TICKS,
            Self::Recent(recent) => recent.wanted_ticks.min(KEYFRAME_TICKS),
        }
    }

    /// Call before a keyframe and its assets.
    pub(super) fn begin_segment(&mut self) {
        let Self::Recent(Recent { wanted_ticks, segments }) = self else { return };
        // The newest is about to be replaced if it has no ticks, but its assets may be wanted again.
        let mut fresh = segments.pop_back_if(|newest| newest.ticks == 0).unwrap_or_default();
        while segments.iter().skip(1).map(|segment| segment.ticks).sum::<u64>() >= *wanted_ticks {
            fresh.chunks = segments.pop_front().unwrap_or_default().chunks;
        }
        fresh.chunks.clear();
        segments.push_back(fresh);
    }

    pub(super) fn chunk(&mut self, kind: Kind, parts: &[&[u8]]) -> io::Result<()> {
        match self {
            Self::Stream(stream) => format::append(&mut stream.unsent, kind, parts),
            Self::Recent(recent) => {
                let segment = recent.segments.back_mut().expect("a recording starts with a keyframe");
                segment.ticks += u64::from(kind == Kind::TICK);
                format::append(&mut segment.chunks, kind, parts)
            }
        }
    }

    /// Makes sure that the asset is in the recording. It is encoded only the first time.
    pub(super) fn asset(&mut self, id: u64, asset: &impl serde::Serialize) -> io::Result<()> {
        let append = |bytes: &mut Vec<u8>| {
            let mut encoded = Vec::new();
            format::append_named(&mut encoded, asset);
            format::append(bytes, Kind::ASSET, &[&id.to_le_bytes(), &encoded])
        };
        match self {
            Self::Stream(stream) => {
                if stream.assets.insert(id) {
                    append(&mut stream.unsent)?;
                }
            }
            Self::Recent(Recent { segments, .. }) => {
                let (known, mut bytes) = (segments.iter().find_map(|segment| segment.assets.get(&id)), Vec::new());
                let chunk = known.cloned().map_or_else(|| append(&mut bytes).map(|()| bytes.into()), Ok)?;
                segments.back_mut().expect("a recording starts with a keyframe").assets.insert(id, chunk);
            }
        }
        Ok(())
    }

    pub(super) fn send(&mut self) -> io::Result<()> {
        let Self::Stream(Stream { sink, unsent, .. }) = self else { return Ok(()) };
        sink.write_all(unsent)?;
        unsent.clear();
        Ok(())
    }

    pub(super) fn close(&mut self) -> io::Result<()> {
        self.chunk(Kind::END, &[])?;
        self.send()?;
        if let Self::Stream(stream) = self { stream.sink.flush() } else { Ok(()) }
    }

    /// The whole file for what is kept in memory. A stream keeps nothing.
    pub(super) fn kept(&self) -> Option<Vec<u8>> {
        let Self::Recent(Recent { segments, .. }) = self else { return None };
        let assets: BTreeMap<_, _> = segments.iter().flat_map(|segment| &segment.assets).collect();
        let mut bytes = format::file_header();
        assets.values().for_each(|chunk| bytes.extend_from_slice(chunk));
        segments.iter().for_each(|segment| bytes.extend_from_slice(&segment.chunks));
        format::append(&mut bytes, Kind::END, &[]).expect("it is empty");
        Some(bytes)
    }

    pub(super) fn error(&self, source: io::Error) -> Error {
        match self {
            Self::Stream(Stream { path: Some(path), .. }) => Error::Io { path: path.clone(), source },
            _ => Error::Recording(format!("cannot write the recording: {source}")),
        }
    }
}
