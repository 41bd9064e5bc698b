//! Noticing that files have been saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use npcc_scene::Error;

/// The files that matter, each with its time and length when last read.
#[derive(Default)]
pub struct Stamps(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

impl Stamps {
    /// Whether any has changed. Call it before reading them again, so that a save made meanwhile is not missed.
    pub fn renew(&mut self) -> bool {
        let changes = self.0.iter_mut().map(|(path, stamp)| std::mem::replace(stamp, stamp_of(path)) != *stamp);
        // `any` would stop before it had renewed them all.
        changes.filter(|&has_changed| has_changed).count() > 0
    }

    /// Watches these and no others.
    pub fn watch(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let old = std::mem::take(&mut self.0);
        for path in paths {
            let stamp = old.get(&path).copied().unwrap_or_else(|| stamp_of(&path));
            self.0.insert(path, stamp);
        }
    }

    /// Also watches the files of an error. The fix may be a file that is not there yet, which shows as a change to
    /// its folder.
    pub fn watch_for_a_fix(&mut self, error: &Error) {
        let Error::Invalid(report) = error else { return };
        let files = report.sources.iter().map(|(name, _)| Path::new(name));
        let folders = files.filter_map(|file| Some([file.to_owned(), Path::new(".").join(file.parent()?)]));
        self.watch(folders.flatten().chain(self.0.keys().cloned()).collect::<Vec<_>>());
    }
}

fn stamp_of(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
