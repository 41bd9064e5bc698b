//! The tile ids of a layer, in each of Tiled's encodings.

use std::io::Read;

use base64::Engine;

use super::model::Chunk;
use crate::error::LevelError;
use crate::formats::text::{check_name, quoted};
use crate::formats::walls::check_layer_count;
use crate::limits;
use crate::spec::check_grid_size;

pub(super) enum Data<'a> {
    Ids(Vec<u32>),
    Csv(&'a str),
    Base64 { text: &'a str, compression: &'a str },
}

/// Decodes the chunks of one map, and counts its layers and tiles so that a small file cannot ask for endless memory.
#[derive(Default)]
pub(super) struct Decoder {
    layers: usize,
    tiles: usize,
}

impl Decoder {
    /// Counts a layer or a group.
    pub fn begin_layer(&mut self, name: &str) -> Result<(), LevelError> {
        self.layers += 1;
        check_layer_count(self.layers).and(check_name(name))
    }

    pub fn chunk(&mut self, layer: &str, first: [i32; 2], size: [u32; 2], data: Data) -> Result<Chunk, LevelError> {
        let in_layer = |message: String| LevelError::new(format!("layer {}: {message}", quoted(layer)));
        check_grid_size(f64::from(size[0]), f64::from(size[1])).map_err(|error| in_layer(error.message))?;
        let count = size[0] as usize * size[1] as usize;
        self.tiles += count;
        if self.tiles > limits::COVERED_CELLS {
            return Err(in_layer(format!("the layers hold more than the limit of {} tiles", limits::COVERED_CELLS)));
        }
        let ids = decode(data, count).map_err(in_layer)?;
        if ids.len() != count {
            let found = if ids.len() > count { "more".into() } else { ids.len().to_string() };
            return Err(in_layer(format!("{} by {} needs {count} tiles, but there are {found}", size[0], size[1])));
        }
        Ok(Chunk { first, size, ids })
    }
}

/// Stops soon after `count` ids.
fn decode(data: Data, count: usize) -> Result<Vec<u32>, String> {
    match data {
        Data::Ids(ids) => Ok(ids),
        Data::Csv(text) => {
            let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
            let id = |word: &str| word.parse().map_err(|_| format!("expected a tile id, got {}", quoted(word)));
            words.take(count + 1).map(id).collect()
        }
        Data::Base64 { text, compression } => {
            let text: String = text.split_whitespace().collect();
            let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
            let packed = engine.decode(text.trim_end_matches('=')).map_err(|error| format!("bad base64: {error}"))?;
            let damaged = |error: &dyn std::fmt::Display| format!("the {compression} data is damaged: {error}");
            let reader: Box<dyn Read> = match compression {
                "" => Box::new(&packed[..]),
                "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
                "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
                "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|e| damaged(&e))?),
                other => return Err(format!("unknown compression {} (known: gzip, zlib, zstd)", quoted(other))),
            };
            let mut bytes = Vec::new();
            reader.take(4 * (count as u64 + 1)).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
            Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
        }
    }
}
