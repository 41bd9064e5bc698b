//! Which files under the paths on a command line may be behaviours.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use npcc_core::{json, text};
use npcc_typescript::is_installed;
use walkdir::{DirEntry, WalkDir};

use crate::exit::{Failure, Outcome};
use crate::files::{self, has_suffix};

const EXTENSIONS: [&str; 4] = [".ts", ".mts", ".npc.json", ".json"];
const NEVER_BEHAVIORS: [&str; 6] = [".d.ts", ".d.mts", ".test.ts", ".test.mts", ".spec.ts", ".config.ts"];

pub struct Found {
    pub path: PathBuf,
    /// The path on the command line that led to it.
    pub root: PathBuf,
    /// Its path under `root`, less the extension, with forward slashes.
    pub module: String,
    /// The user named it, rather than a folder around it.
    pub is_named: bool,
}

/// Every candidate once, in order of name. The folder `output` is not searched.
pub fn find(paths: &[PathBuf], output: Option<&Path>) -> Outcome<Vec<Found>> {
    let output = output.and_then(|output| fs::canonicalize(output).ok());
    let mut found = Vec::new();
    for root in paths {
        if fs::metadata(root).map_err(|error| Failure::io("read", root, error))?.is_dir() {
            search(root, output.as_deref(), &mut found)?;
            continue;
        }
        let Some(module) = root.file_name().and_then(|name| module_name(Path::new(name))) else {
            return Err(Failure::Unable(format!("{} is neither a .ts behaviour nor .json IR", root.display())));
        };
        found.push(Found { path: root.clone(), root: root.clone(), module, is_named: true });
    }
    let mut seen = HashSet::new();
    found.retain(|found| seen.insert(fs::canonicalize(&found.path).unwrap_or_else(|_| found.path.clone())));
    Ok(found)
}

fn search(root: &Path, output: Option<&Path>, found: &mut Vec<Found>) -> Outcome {
    // Entering each real folder once ends every loop of links, and keeps a web of them from multiplying the search.
    let mut entered: HashSet<PathBuf> = output.map(Path::to_owned).into_iter().collect();
    let inside = fs::canonicalize(root).map_err(|error| Failure::io("read", root, error))?;
    let is_wanted = |entry: &DirEntry| {
        let real = || fs::canonicalize(entry.path()).unwrap_or_default();
        // What a link leads to inside the root is found under its own name.
        let is_alias =
            entry.path_is_symlink() && real().strip_prefix(&inside).is_ok_and(|path| !path.iter().any(is_passed_over));
        let leads_up = entry.path_is_symlink() && inside.starts_with(real());
        entry.depth() == 0
            || !(is_passed_over(entry.file_name())
                || is_alias
                || leads_up
                || (entry.file_type().is_dir() && !entered.insert(real())))
    };
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(Path::is_symlink) => continue,
            Err(error) => {
                return Err(Failure::io(
                    "read",
                    error.path().unwrap_or(root),
                    error.io_error().map_or(String::new(), ToString::to_string),
                ));
            }
        };
        let path = entry.path();
        let module = module_name(path.strip_prefix(root).unwrap_or(path));
        let is_candidate = entry.file_type().is_file() && !is_never_behavior(path);
        if let Some(module) = module.filter(|_| is_candidate) {
            found.push(Found { path: path.to_owned(), root: root.to_owned(), module, is_named: false });
        }
    }
    Ok(())
}

/// Whether a search leaves out the file or folder of this name.
pub fn is_passed_over(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}

/// Whether a search would find this file, as far as its path tells.
pub fn may_be_behavior(path: &Path) -> bool {
    module_name(path).is_some() && !is_installed(path) && !is_never_behavior(path)
}

fn is_never_behavior(path: &Path) -> bool {
    NEVER_BEHAVIORS.iter().any(|suffix| has_suffix(path, suffix))
}

fn module_name(path: &Path) -> Option<String> {
    let extension = EXTENSIONS.iter().find(|extension| has_suffix(path, extension))?;
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Some(name[..name.len() - extension.len()].to_owned())
}

/// Whether a JSON file met in a folder is IR. One that mentions `npcIr` and does not parse is taken for damaged IR.
pub fn is_ir(path: &Path) -> bool {
    if has_suffix(path, ".npc.json") {
        return true;
    }
    let text = files::read_text_bytes(path).ok().map(|bytes| text::decode_lossy(&bytes));
    let text = text.filter(|text| text.contains("\"npcIr\""));
    text.is_some_and(|text| json::parse("", &text).map_or(true, |json| json.get("npcIr").is_some()))
}
