//! The framing of saved bytes: a header with a version, a length and a checksum, then tagged sections.
//! `docs/file-formats.md` gives the format, which every later release must read.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::values::{Error, Result};

const VERSION: u32 = 1;
/// Where the header's fields are, after the magic.
const VERSION_AT: Range<usize> = 8..12;
const LENGTH_AT: Range<usize> = 12..20;
const CHECKSUM_AT: Range<usize> = 20..28;
const HEADER: usize = CHECKSUM_AT.end;
/// A tag, and the payload's length in eight bytes.
const SECTION_HEADER: usize = 12;

pub(super) type Tag = [u8; 4];

/// One kind of saved thing.
pub(super) struct Format {
    pub magic: [u8; 8],
    /// What messages call it.
    pub noun: &'static str,
}

impl Format {
    pub fn writer(&self) -> Writer {
        let mut bytes = [&self.magic[..], &VERSION.to_le_bytes()].concat();
        bytes.resize(HEADER, 0);
        Writer(bytes)
    }

    /// Refuses bytes that are of another kind, newer, cut short or changed.
    pub fn verify(&self, bytes: &[u8]) -> Result<()> {
        let (noun, length) = (self.noun, bytes.len() as u64);
        let refuse = |message: String| Err(Error::Snapshot(message));
        if bytes.is_empty() {
            return refuse(format!("the {noun} is empty"));
        }
        if !bytes.iter().zip(self.magic).all(|(&byte, expected)| byte == expected) {
            return refuse(format!("this is not an npcc {noun}"));
        }
        if bytes.len() < HEADER {
            return refuse(format!("the {noun} is cut short: it ends within its header"));
        }
        let [version, expected, checksum] =
            [VERSION_AT, LENGTH_AT, CHECKSUM_AT].map(|range| little_endian(&bytes[range]));
        if version > VERSION.into() {
            return refuse(format!(
                "the {noun} is from a newer npcc: its format is version {version}, and this release reads up to {VERSION}"
            ));
        }
        if length < expected {
            return refuse(format!("the {noun} is cut short: it has {length} of its {expected} bytes"));
        }
        let cause = if version == 0 {
            "it has no version".to_owned()
        } else if length > expected {
            format!("it has {length} bytes, and should have {expected}")
        } else if xxh3_64(&bytes[HEADER..]) != checksum {
            "its checksum does not match".to_owned()
        } else if sections(bytes).map(|(_, payload)| SECTION_HEADER + payload.len()).sum::<usize>()
            != bytes.len() - HEADER
        {
            "a section runs past its end".to_owned()
        } else {
            return Ok(());
        };
        Err(self.damaged(&cause))
    }

    pub fn damaged(&self, cause: &str) -> Error {
        Error::Snapshot(format!("the {} is damaged: {cause}", self.noun))
    }
}

fn sections(bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut rest = &bytes[HEADER..];
    std::iter::from_fn(move || {
        let (header, after) = rest.split_at_checked(SECTION_HEADER)?;
        let (payload, after) = after.split_at_checked(little_endian(&header[4..]).try_into().ok()?)?;
        rest = after;
        Some((&header[..4], payload))
    })
}

/// The sections with a tag, in verified bytes. Nobody asks for an unknown tag, which is how the format grows.
pub(super) fn tagged(bytes: &[u8], tag: Tag) -> impl Iterator<Item = &[u8]> {
    sections(bytes).filter(move |section| section.0 == tag).map(|section| section.1)
}

pub(super) fn decode<T: DeserializeOwned>(what: &str, payload: &[u8]) -> Result<T, String> {
    cbor4ii::serde::from_slice(payload).map_err(|error| format!("{what} cannot be read ({error})"))
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

pub(super) struct Writer(Vec<u8>);

impl Writer {
    pub fn section(&mut self, tag: Tag, fill: impl FnOnce(&mut Vec<u8>)) {
        self.0.extend(tag);
        self.0.extend([0; 8]);
        let start = self.0.len();
        fill(&mut self.0);
        let length = (self.0.len() - start) as u64;
        self.0[start - 8..start].copy_from_slice(&length.to_le_bytes());
    }

    /// A section of CBOR, with the names of fields, so that later releases can add to them.
    pub fn encode(&mut self, tag: Tag, value: &impl Serialize) {
        self.section(tag, |bytes| cbor4ii::serde::to_writer(bytes, value).expect("plain data is written to memory"));
    }

    pub fn finish(mut self) -> Vec<u8> {
        let (length, checksum) = (self.0.len() as u64, xxh3_64(&self.0[HEADER..]));
        self.0[LENGTH_AT].copy_from_slice(&length.to_le_bytes());
        self.0[CHECKSUM_AT].copy_from_slice(&checksum.to_le_bytes());
        self.0
    }
}
