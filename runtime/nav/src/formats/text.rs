//! Files as bytes, text, lines and JSON, and the user's own words in messages.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::de::DeserializeOwned;

use crate::error::LevelError;
use crate::limits;

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, LevelError> {
    let refused = |message: String| LevelError::new(message).in_file(path);
    let unreadable = |error| refused(format!("cannot read it: {error}"));
    let too_large = || refused(format!("the file is larger than the limit of {} MB", limits::FILE_BYTES >> 20));
    let found = path.metadata().map_err(unreadable)?;
    // Opening a pipe or a device may never return.
    if !found.is_file() {
        return Err(refused("cannot read it: it is not a file".into()));
    }
    if found.len() > limits::FILE_BYTES as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(refused("this is a Git LFS pointer and not the file itself; run git lfs pull".into()));
    }
    if bytes.len() > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

pub(super) fn read_text(path: &Path) -> Result<String, LevelError> {
    decode(&read_bytes(path)?).map_err(|error| error.in_file(path))
}

/// UTF-8, or UTF-16 with its byte-order mark, with any line ending. Other bytes can only be in names and comments, and
/// are replaced.
pub(super) fn decode(bytes: &[u8]) -> Result<String, LevelError> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    // Some exporters end a file with the zero that ends a C string.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    if text.trim().is_empty() {
        return Err(LevelError::new("the file is empty"));
    }
    if text.contains('\0') {
        return Err(LevelError::new("the file holds zero bytes, so it is not UTF-8 text; save it as UTF-8"));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() })
}

/// The file that a path written in the file `from` means.
pub(super) fn beside(from: &Path, written: &str) -> PathBuf {
    from.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
}

/// JSON that may have comments and trailing commas. `what` is what it should be, as in "a Tiled map".
pub(super) fn parse_json<T: DeserializeOwned>(text: &str, what: &str) -> Result<T, LevelError> {
    serde_json::from_slice(&strict_json(text)).map_err(|error| {
        let sentence = error.to_string();
        let cause = sentence.rsplit_once(" at line ").map_or(&*sentence, |(cause, _)| cause);
        let cause = match cause.rsplit_once("expected ") {
            Some((start, "f32" | "f64")) => format!("{start}expected a number"),
            Some((start, "i64" | "u32" | "u64")) => format!("{start}expected a whole number"),
            _ => cause.to_owned(),
        };
        let message = if error.is_eof() { "the JSON is cut short".into() } else { format!("not {what}: {cause:.200}") };
        LevelError::new(message).at(error.line() as u32, error.column().max(1) as u32)
    })
}

/// Blanks out comments, trailing commas and the `.0` of whole numbers, so that all else keeps its line and column.
fn strict_json(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let (mut scanner, mut comma) = (Scanner::new(text, &ScannerOptions::default()), None);
    // What cannot be scanned is left for the parser to report.
    while let Ok(Some(token)) = scanner.scan() {
        let (start, end) = (scanner.token_start(), scanner.token_end());
        let unwanted = match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => start..end,
            Token::CloseBrace | Token::CloseBracket => comma.take().unwrap_or_default(),
            _ => {
                comma = matches!(token, Token::Comma).then_some(start..end);
                let Token::Number(number) = token else { continue };
                number.trim_end_matches('0').strip_suffix('.').map_or(0..0, |whole| start + whole.len()..end)
            }
        };
        bytes[unwanted].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    bytes
}

/// One line of a text file.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u32,
    pub text: &'a str,
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines()).map(|(number, text)| Line { number, text })
}

impl Line<'_> {
    /// An error at `part`, which is a slice of this line.
    pub fn error(self, part: &str, message: impl Into<String>) -> LevelError {
        let offset = (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize);
        let column = self.text.get(..offset).map_or(0, |before| before.chars().count());
        LevelError::new(message).at(self.number, column as u32 + 1)
    }

    /// An error for a `word` that is not `what`, or is missing from the end of the line.
    pub fn expected(self, what: &str, word: Option<&str>) -> LevelError {
        match word {
            Some(word) => self.error(word, format!("expected {what}, got {}", quoted(word))),
            None => self.error(&self.text[self.text.len()..], format!("expected {what}, but the line ends")),
        }
    }
}

/// For the name of a group or a world, which is copied to each thing in it.
pub(super) fn check_name(name: &str) -> Result<(), LevelError> {
    if name.len() > limits::NAME_BYTES {
        let (name, limit) = (quoted(name), limits::NAME_BYTES);
        return Err(LevelError::new(format!("the name that starts {name} is longer than the limit of {limit} bytes")));
    }
    Ok(())
}

/// The start of a piece of the user's text, safe to show.
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// The first hundred distinct names, quoted.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let mut seen = BTreeSet::new();
    let names: Vec<_> =
        names.into_iter().filter(|&name| seen.insert(name)).take(100).map(|name| quoted(name)).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
