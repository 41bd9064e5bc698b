//! Reading and writing files safely.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use npcc_runtime::Snapshot;
pub use npcc_scene::files::{display_name, has_suffix, read_text, read_text_bytes};
use tempfile::NamedTempFile;

use crate::exit::{Failure, Outcome};

/// How unfinished files are named, so that those left by a killed command can be recognised.
pub const UNFINISHED_PREFIX: &str = ".npcc-unfinished-";

/// The bytes of a snapshot. Of any other file, which may have no end, only enough to refuse it by.
pub fn read_snapshot_bytes(path: &Path) -> Outcome<Vec<u8>> {
    let read = || {
        let mut reader = BufReader::new(File::open(path)?);
        if !Snapshot::is_snapshot(reader.fill_buf()?) {
            return Ok(reader.buffer().to_vec());
        }
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|error| Failure::io("read", path, error))
}

/// Writes a whole file or nothing, making its folder if need be.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Outcome {
    let mut staged = Staged::create(path)?;
    staged.fill(contents.as_ref())?;
    staged.commit()
}

/// Writes several files, none of which appears unless all of them could be written.
pub fn write_all(files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>) -> Outcome {
    let staged = files.into_iter().map(|(path, contents)| Staged::with(path.as_ref(), contents.as_ref()));
    staged.collect::<Outcome<Vec<_>>>()?.into_iter().try_for_each(Staged::commit)
}

/// Refuses outputs that would replace the input, or one another.
pub fn refuse_overwriting(input: &Path, outputs: &[Option<&Path>]) -> Outcome {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken = vec![real(input)];
    for &path in outputs.iter().flatten().filter(|path| path.is_file() || !path.exists()) {
        if taken.contains(&real(path)) {
            return Err(Failure::Unable(format!(
                "{} is named twice, and one would overwrite the other",
                path.display()
            )));
        }
        taken.push(real(path));
    }
    Ok(())
}

/// Removes an unfinished file, unless the command that is writing it is alive and so still has it locked.
pub fn remove_if_abandoned(unfinished: &Path) {
    if File::open(unfinished).is_ok_and(|file| file.try_lock().is_ok()) {
        let _ = fs::remove_file(unfinished);
    }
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
    /// Also clears away what an interrupted command had written of the same file, which for a trace can be gigabytes.
    pub fn create(path: &Path) -> Outcome<Self> {
        let (folder, prefix) = unfinished_place(&real_target(path));
        let beside = folder.read_dir().into_iter().flatten().flatten();
        for entry in beside.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())) {
            // An empty one may be about to be locked.
            if entry.metadata().is_ok_and(|metadata| metadata.len() > 0) {
                remove_if_abandoned(&entry.path());
            }
        }
        Self::open(path).map_err(|error| Failure::io("write", path, error))
    }

    /// A closed file with all its contents, which is not yet under its name.
    pub fn with(path: &Path, contents: &[u8]) -> Outcome<Self> {
        let mut staged = Self::open(path).map_err(|error| Failure::io("write", path, error))?;
        staged.fill(contents)?;
        staged.output = None;
        Ok(staged)
    }

    /// Writes `contents` through to the disk, so that a full one has shown by the time it returns.
    pub fn fill(&mut self, contents: &[u8]) -> Outcome {
        self.write_all(contents).and_then(|()| self.flush()).map_err(|error| Failure::io("write", &self.path, error))
    }

    pub fn commit(mut self) -> Outcome {
        self.flush().map_err(|error| Failure::io("write", &self.path, error))?;
        let Some((unfinished, target)) = self.rename else { return Ok(()) };
        // Unlike `persist`, this can replace a file that a game on Windows has open.
        fs::rename(unfinished, target).map_err(|error| Failure::io("write", &self.path, error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let staged = |file, rename| Self { path: path.to_owned(), output: Some(BufWriter::new(file)), rename };
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return Ok(staged(File::options().write(true).open(path)?, None));
        }
        let target = real_target(path);
        let (folder, prefix) = unfinished_place(&target);
        fs::create_dir_all(&folder)?;
        // `File::create_new` gives the usual permissions, where a temporary file would be private.
        let unfinished: NamedTempFile =
            tempfile::Builder::new().prefix(&prefix).make_in(folder, |path| File::create_new(path))?;
        let (file, unfinished) = unfinished.into_parts();
        if let Ok(existing) = fs::metadata(&target) {
            // Some file systems keep no permissions, and a file is still better written than not.
            let _ = file.set_permissions(existing.permissions());
        }
        // Where files cannot be locked, none is ever taken to be abandoned either.
        let _ = file.try_lock();
        Ok(staged(file, Some((unfinished, target))))
    }
}

/// Following a symbolic link keeps it a link.
fn real_target(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The folder of the unfinished copies of `target`, and how their names start.
fn unfinished_place(target: &Path) -> (PathBuf, String) {
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    // The target's own name may be as long as names can be.
    (folder.to_owned(), format!("{UNFINISHED_PREFIX}{}-", &name[..name.floor_char_boundary(100)]))
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.as_mut().ok_or_else(|| io::Error::other("the file is closed"))?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.as_mut().map_or(Ok(()), Write::flush)
    }
}
