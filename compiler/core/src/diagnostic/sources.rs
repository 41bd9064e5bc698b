//! The text of the files that spans point into.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::Span;

/// Texts by the file name that spans use. Cloning shares the texts.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: BTreeMap<Arc<str>, Arc<File>>,
}

#[derive(Debug)]
struct File {
    text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
    /// The characters before each block, since generated JSON is one line too long to count along every time.
    characters_before: OnceLock<Vec<usize>>,
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Sources {
    pub fn single(name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Self {
        let mut sources = Self::default();
        sources.insert(name, text);
        sources
    }

    pub fn insert(&mut self, name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) {
        self.files.insert(
            name.into(),
            Arc::new(File { text: text.into(), line_starts: OnceLock::new(), characters_before: OnceLock::new() }),
        );
    }

    pub fn extend(&mut self, other: &Sources) {
        self.files.extend(other.files.iter().map(|(name, file)| (name.clone(), file.clone())));
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(|file| &*file.text)
    }

    /// Names and texts, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, file)| (&**name, &*file.text))
    }

    /// Where `span` starts; the first character if its file is not here.
    pub fn position(&self, span: &Span) -> Position {
        self.position_at(&span.file, span.start)
    }

    pub fn position_at(&self, name: &str, offset: u32) -> Position {
        let Some(file) = self.files.get(name) else {
            return Position { line: 1, column: 1 };
        };
        let offset = file.text.floor_char_boundary(offset as usize);
        let line = file.line_starts().partition_point(|&start| start <= offset);
        Position { line, column: file.characters(offset) - file.characters(file.line_starts()[line - 1]) + 1 }
    }

    /// The bytes of line `line`, counted from 1, without its ending.
    pub fn line_range(&self, name: &str, line: usize) -> Option<std::ops::Range<usize>> {
        let file = self.files.get(name)?;
        let start = *file.line_starts().get(line.checked_sub(1)?)?;
        let end = file.line_starts().get(line).copied().unwrap_or(file.text.len());
        Some(start..start + file.text[start..end].trim_end_matches(['\r', '\n']).len())
    }
}

impl File {
    /// The number of characters before byte `offset`.
    fn characters(&self, offset: usize) -> usize {
        const BLOCK: usize = 1024;
        let bytes = self.text.as_bytes();
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        let before = self.characters_before.get_or_init(|| {
            let running = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += count(block);
                Some(*total)
            });
            std::iter::once(0).chain(running).collect()
        });
        before[offset / BLOCK] + count(&bytes[offset - offset % BLOCK..offset])
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line =
                |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_and_every_line_ending() {
        let sources = Sources::single("a", "one\r\ntwo\rdéjà vu\n");
        assert_eq!(sources.position_at("a", 5), Position { line: 2, column: 1 });
        assert_eq!(sources.position_at("a", 16), Position { line: 3, column: 6 });
        assert_eq!(sources.position_at("a", 999), Position { line: 4, column: 1 });
        assert_eq!(sources.line_range("a", 1), Some(0..3));
    }
}
