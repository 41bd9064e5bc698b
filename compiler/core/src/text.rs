//! Bytes to text, for files as editors really save them.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::{Code, Diagnostic, Span};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the file is not valid {encoding} text (line {line})")]
pub struct DecodeError {
    encoding: &'static str,
    line: usize,
    /// The text with each bad byte replaced, for showing the place.
    pub lossy: String,
    /// Where in `lossy` the first bad byte is.
    pub offset: usize,
}

impl DecodeError {
    fn new(encoding: &'static str, lossy: String) -> Self {
        let offset = lossy.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        Self { encoding, line: lossy[..offset].matches('\n').count() + 1, lossy, offset }
    }

    /// The error as a diagnostic that points into [`DecodeError::lossy`].
    pub fn diagnostic(&self, file: &str) -> Diagnostic {
        let span = Span::new(file, self.offset..self.offset + char::REPLACEMENT_CHARACTER.len_utf8());
        Diagnostic::new(Code::Encoding, span, format!("the file is not valid {} text", self.encoding))
            .label("this is not a character")
            .help("save the file as UTF-8")
    }
}

/// Decodes UTF-8 or UTF-16 of either byte order, with or without a byte-order mark, which is dropped.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    // The guess at UTF-16 without a mark stays only because 0.1 documented it. It is safe because every format that
    // we read starts with an ASCII character, and none has a zero byte.
    let guess = match bytes {
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ => UTF_8,
    };
    match guess.decode(bytes) {
        (text, _, false) => Ok(text.into()),
        (text, encoding, true) => {
            Err(DecodeError::new(if encoding == UTF_8 { "UTF-8" } else { "UTF-16" }, text.into()))
        }
    }
}

/// As [`decode`], with each bad byte replaced.
pub fn decode_lossy(bytes: &[u8]) -> String {
    decode(bytes).unwrap_or_else(|error| error.lossy)
}

/// The names on disk that a path written in a file may mean, likeliest first. Windows writes backslashes between
/// folders, and macOS may store an accented letter as two characters where a keyboard types one.
#[cfg(feature = "paths")]
pub fn path_spellings(written: &str) -> Vec<String> {
    use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

    let mut spellings = vec![written.replace('\\', "/")];
    let joined = ComposingNormalizerBorrowed::new_nfc().normalize(&spellings[0]).into_owned();
    let apart = DecomposingNormalizerBorrowed::new_nfd().normalize(&spellings[0]).into_owned();
    spellings.extend([joined, apart]);
    spellings.dedup();
    spellings
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "{ \"café\": 1 }";
        for marked in [text.to_owned(), format!("\u{feff}{text}")] {
            assert_eq!(decode(marked.as_bytes()).unwrap(), text);
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(decode(&marked.encode_utf16().flat_map(order).collect::<Vec<_>>()).unwrap(), text);
            }
        }
    }

    #[test]
    fn a_bad_byte_is_placed() {
        let error = decode(b"one\ncaf\xe9").unwrap_err();
        assert_eq!(error.offset, 7);
        assert_eq!(error.to_string(), "the file is not valid UTF-8 text (line 2)");
    }
}
