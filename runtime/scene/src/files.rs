//! Reading the text files that people write, and naming them in messages.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use npcc_core::{json, text};

use crate::error::{Error, Result};

/// The largest text file that is read, in bytes; a device or a runaway file ends here rather than in a full memory.
const MAX_TEXT_BYTES: u64 = json::MAX_BYTES as u64;

/// The undecoded bytes of a text file.
pub fn read_text_bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large =
        || Error::Refused(format!("{} is larger than the limit of {} MiB", path.display(), MAX_TEXT_BYTES >> 20));
    let unreadable = |source| Error::Io { path: path.into(), source };
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_TEXT_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Reads UTF-8 or UTF-16 text, less any byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    text::decode(&read_text_bytes(path)?)
        .map_err(|error| Error::Refused(format!("{}: {error}; save it as UTF-8", path.display())))
}

/// The file that a path written in the file `from` means.
pub fn beside(from: &Path, written: &str) -> PathBuf {
    let spellings = text::path_spellings(written);
    let path = |spelling: &String| from.with_file_name("").join(spelling);
    spellings.iter().map(path).find(|path| path.exists()).unwrap_or_else(|| path(&spellings[0]))
}

/// Whether the file's name ends with `suffix`, such as `.npc.json`, in any letter case.
pub fn has_suffix(path: &Path, suffix: &str) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() >= suffix.len() && name[name.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

/// A path as messages show it: relative to the working folder if it is inside it, and with forward slashes.
pub fn display_name(path: &Path) -> String {
    // On Windows `canonicalize` puts this before the drive.
    let plain = path.to_str().and_then(|path| path.strip_prefix(r"\\?\")).map(Path::new);
    let path = plain.filter(|plain| plain.is_absolute()).unwrap_or(path);
    let inside = std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    let path = inside.unwrap_or(path);
    let name = path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if name.is_empty() { ".".into() } else { name }
}
