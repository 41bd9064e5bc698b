//! The folder that a build writes to: one build at a time, and nothing left over from earlier ones.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::exit::{Failure, Outcome};
use crate::files::{self, UNFINISHED_PREFIX};
use crate::project::{Found, is_passed_over};
use crate::report;

const LOCK: &str = ".npcc-lock";
/// For each module built here, the path on the command line that it was found under, as seen from this folder.
const RECORD: &str = ".npcc-modules";

pub struct OutputFolder {
    path: PathBuf,
    /// The system releases the lock when this closes, even if the build is killed.
    _lock: File,
}

impl OutputFolder {
    /// Makes the folder if need be, and waits for any other build that is writing to it.
    pub fn lock(path: &Path) -> Outcome<Self> {
        let open = || File::options().create(true).append(true).open(path.join(LOCK));
        let lock = fs::create_dir_all(path).and_then(|()| open()).map_err(|error| Failure::io("write", path, error))?;
        // Where files cannot be locked, builds may overlap, and each file is still whole.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            report::say(format!("Waiting for another build in {}...", files::display_name(path)));
            lock.lock().map_err(|error| Failure::io("lock", path, error))?;
        }
        let folder = Self { path: path.to_owned(), _lock: lock };
        folder.remove_unfinished();
        Ok(folder)
    }

    pub fn ir_path(&self, module: &str) -> PathBuf {
        self.path.join(format!("{module}.npc.json"))
    }

    /// With none, an earlier build's is removed, so that a build to ship holds no source.
    pub fn put_source_map(&self, module: &str, map: Option<Vec<u8>>) -> Outcome {
        let path = self.ir_path(module).with_extension("map");
        match (map, fs::read(&path).ok()) {
            (new, old) if new == old => Ok(()),
            (Some(map), _) => files::write(&path, map),
            (None, _) => fs::remove_file(&path).map_err(|error| Failure::io("remove", &path, error)),
        }
    }

    /// Notes what was built from `roots`, and removes and returns the IR that they gave before and no longer do.
    /// IR from other paths, and any file that no build wrote, is left alone.
    pub fn record<'a>(&self, roots: &[PathBuf], built: impl Iterator<Item = &'a Found>) -> Outcome<Vec<PathBuf>> {
        let path = self.path.join(RECORD);
        let old: BTreeMap<String, String> =
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let roots: BTreeMap<&PathBuf, String> = roots.iter().map(|root| (root, self.route_to(root))).collect();
        let (mut new, mut removed): (BTreeMap<String, String>, _) =
            (built.map(|found| (found.module.clone(), roots[&found.root].clone())).collect(), Vec::new());
        for (module, root) in &old {
            let stays_inside = Path::new(module).components().all(|part| matches!(part, Component::Normal(_)));
            if new.contains_key(module) || !stays_inside {
                continue;
            }
            let ir = self.ir_path(module);
            if !roots.values().any(|built| built == root) {
                new.insert(module.clone(), root.clone());
            } else if !new.keys().any(|built| built.eq_ignore_ascii_case(module)) && fs::remove_file(&ir).is_ok() {
                self.put_source_map(module, None)?;
                removed.push(ir);
            }
        }
        if new != old {
            files::write(&path, format!("{:#}\n", serde_json::json!(new)))?;
        }
        Ok(removed)
    }

    /// The relative path from this folder to `root`, which stays true when the project is moved.
    fn route_to(&self, root: &Path) -> String {
        let [from, to] = [&self.path, root].map(|path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
        npcc_typescript::relative(&from, &to)
    }

    /// Clears away what a killed build was writing.
    fn remove_unfinished(&self) {
        // A folder with a lock of its own belongs to another build, which may be running.
        let is_ours = |entry: &DirEntry| !is_passed_over(entry.file_name()) && !entry.path().join(LOCK).exists();
        let entries = WalkDir::new(&self.path).into_iter();
        let entries = entries.filter_entry(|entry| entry.depth() == 0 || !entry.file_type().is_dir() || is_ours(entry));
        let is_unfinished = |entry: &DirEntry| entry.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX);
        entries.flatten().filter(is_unfinished).for_each(|entry| files::remove_if_abandoned(entry.path()));
    }
}
