//! Reads terrain from the files that other tools write.

mod moving_ai;
mod obj;
mod tiled;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use moving_ai::{Problem, optimal_lengths, read_scenario};
pub use tiled::Blocking;

use crate::error::LevelError;
use crate::limits;
use crate::spec::Terrain;

/// Reads a Moving AI map (`.map`), a Tiled map (`.tmx`, `.tmj` or `.json`) or a Wavefront mesh (`.obj`).
/// `blocking` applies to Tiled maps alone.
pub fn read_terrain(path: &Path, blocking: &Blocking) -> Result<Terrain, LevelError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let terrain = match &*extension {
        "map" => read_text(path).and_then(|text| moving_ai::parse_map(&text)).map(Terrain::Mask),
        "obj" => read_text(path).and_then(|text| obj::parse(&text)).map(Terrain::Mesh),
        "tmx" | "tmj" | "json" => tiled::read(path, blocking).map(Terrain::Mask),
        _ => Err(LevelError::new("a level file must end in .map, .tmx, .tmj, .json or .obj")),
    };
    terrain.map_err(|error| error.in_file(path))
}

/// UTF-8 or UTF-16, with any line ending. Other bytes can only be in names and comments, and are replaced.
fn read_text(path: &Path) -> Result<String, LevelError> {
    let unreadable = |error| LevelError::new(format!("cannot read it: {error}")).in_file(path);
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(unreadable)?;
    file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > limits::FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MB", limits::FILE_BYTES >> 20);
        return Err(LevelError::new(message).in_file(path));
    }
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.trim().is_empty() {
        return Err(LevelError::new("the file is empty").in_file(path));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// One line of a text file.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: u32,
    text: &'a str,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines()).map(|(number, text)| Line { number, text })
}

impl Line<'_> {
    /// An error at `part`, which is a slice of this line.
    fn error(self, part: &str, message: impl Into<String>) -> LevelError {
        let offset = (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize);
        let column = self.text.get(..offset).map_or(0, |before| before.chars().count());
        LevelError::new(message).at(self.number, column as u32 + 1)
    }

    /// An error for a `word` that is not `what`, or is missing from the end of the line.
    fn expected(self, what: &str, word: Option<&str>) -> LevelError {
        match word {
            Some(word) => self.error(word, format!("expected {what}, got {}", quoted(word))),
            None => self.error(&self.text[self.text.len()..], format!("expected {what}, but the line ends")),
        }
    }
}

/// The start of a piece of the user's text, safe to show.
fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

impl LevelError {
    fn at(self, line: u32, column: u32) -> Self {
        Self { place: self.place.or(Some((line, column))), ..self }
    }

    fn in_file(self, path: &Path) -> Self {
        Self { file: self.file.or_else(|| Some(path.to_owned())), ..self }
    }
}
