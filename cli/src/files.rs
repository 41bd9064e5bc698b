//! Reading and writing files safely.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use npcc_core::text;
use tempfile::NamedTempFile;

use crate::exit::{Failure, Outcome};

/// The largest text file that is read, in bytes; a device or a runaway file ends here rather than in a full memory.
const MAX_TEXT_BYTES: u64 = 512 << 20;

/// How unfinished files are named, so that those left by a killed command can be recognised.
pub const UNFINISHED_PREFIX: &str = ".npcc-unfinished-";

pub fn read_bytes(path: &Path) -> Outcome<Vec<u8>> {
    fs::read(path).map_err(|error| Failure::io("read", path, error))
}

/// The undecoded bytes of a text file.
pub fn read_text_bytes(path: &Path) -> Outcome<Vec<u8>> {
    let too_large = || Failure::Input(format!("{} is larger than {} MiB", path.display(), MAX_TEXT_BYTES >> 20));
    let unreadable = |error| Failure::io("read", path, error);
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_TEXT_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Reads UTF-8 or UTF-16 text, less any byte-order mark.
pub fn read_text(path: &Path) -> Outcome<String> {
    text::decode(&read_text_bytes(path)?)
        .map_err(|error| Failure::Input(format!("{}: {error}; save it as UTF-8", path.display())))
}

/// Writes a whole file or nothing, making its folder if need be.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Outcome {
    Staged::with(path, contents.as_ref())?.commit()
}

/// A file that appears under its name only once it is complete. Dropping it uncommitted leaves nothing behind.
pub struct Staged {
    path: PathBuf,
    /// None once closed, which lets a build stage more files than a process may keep open.
    output: Option<BufWriter<File>>,
    /// The unfinished file and where it goes. A device or a pipe has none: it is written to, never replaced.
    rename: Option<(tempfile::TempPath, PathBuf)>,
}

impl Staged {
    pub fn create(path: &Path) -> Outcome<Self> {
        Self::open(path).map_err(|error| Failure::io("write", path, error))
    }

    /// A file with all its contents on the disk, so that a full disk has shown by now, but not yet under its name.
    pub fn with(path: &Path, contents: &[u8]) -> Outcome<Self> {
        let mut staged = Self::create(path)?;
        staged.write_all(contents).map_err(|error| Failure::io("write", path, error))?;
        staged.close()?;
        Ok(staged)
    }

    pub fn commit(mut self) -> Outcome {
        self.close()?;
        let Some((unfinished, target)) = self.rename else { return Ok(()) };
        unfinished.persist(target).map_err(|failed| Failure::io("write", &self.path, failed.error))
    }

    fn close(&mut self) -> Outcome {
        self.flush().map_err(|error| Failure::io("write", &self.path, error))?;
        self.output = None;
        Ok(())
    }

    fn open(path: &Path) -> io::Result<Self> {
        let staged = |file, rename| Self { path: path.to_owned(), output: Some(BufWriter::new(file)), rename };
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return Ok(staged(File::options().write(true).open(path)?, None));
        }
        // Following a symbolic link keeps it a link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // `File::create_new` gives the usual permissions, where a temporary file would be private.
        let unfinished: NamedTempFile =
            tempfile::Builder::new().prefix(UNFINISHED_PREFIX).make_in(folder, |path| File::create_new(path))?;
        let (file, unfinished) = unfinished.into_parts();
        Ok(staged(file, Some((unfinished, target))))
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.as_mut().ok_or_else(|| io::Error::other("the file is closed"))?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.as_mut().map_or(Ok(()), Write::flush)
    }
}

/// Whether the file's name ends with `suffix`, such as `.npc.json`, in any letter case.
pub fn has_suffix(path: &Path, suffix: &str) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() >= suffix.len() && name[name.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

/// A path as messages show it: relative to the working folder if it is inside it, and with forward slashes.
pub fn display_name(path: &Path) -> String {
    let inside = std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    let path = inside.unwrap_or(path);
    let name = path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if name.is_empty() { ".".into() } else { name }
}
