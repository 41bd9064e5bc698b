//! Finding and reading modules, on disk or in memory.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use npcc_core::text::path_spellings;
use oxc_resolver::ResolveError;

use crate::limits;
use crate::packages::{self, Resolver};

/// What an import may leave off, in the order tried.
pub const EXTENSIONS: [&str; 6] = ["ts", "mts", "js", "mjs", "cjs", "json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    TypeScript,
    JavaScript,
    Json,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "js" | "mjs" | "cjs" => Some(Self::JavaScript),
            "json" | "esbt" | "esfsm" => Some(Self::Json),
            _ => None,
        }
    }
}

pub enum Files {
    /// The resolver caches what it finds, so each evaluation has its own, made on first use.
    Disk(OnceCell<Box<Resolver>>),
    Memory(BTreeMap<PathBuf, String>),
}

pub enum NotResolved {
    Missing,
    /// A `package.json` or `tsconfig.json` on the way is at fault.
    Broken(String),
}

impl Files {
    pub fn disk() -> Self {
        Self::Disk(OnceCell::new())
    }

    pub fn memory(files: &[(&str, &str)]) -> Self {
        Self::Memory(files.iter().map(|&(path, text)| (normalize(Path::new(path)), text.to_owned())).collect())
    }

    /// Reads no more than it takes to know that a file is too large.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self {
            Self::Disk(_) => {
                let mut bytes = Vec::new();
                std::fs::File::open(path)?.take(limits::FILE_SIZE + 1).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
            Self::Memory(files) => {
                files.get(path).map(|text| text.clone().into()).ok_or(io::ErrorKind::NotFound.into())
            }
        }
    }

    /// In bytes; 0 for a file that cannot be read.
    pub fn size(&self, path: &Path) -> u64 {
        match self {
            Self::Disk(_) => path.metadata().map_or(0, |metadata| metadata.len()),
            Self::Memory(files) => files.get(path).map_or(0, |text| text.len() as u64),
        }
    }

    /// The one name of a file or folder, however it was reached.
    pub fn identity(&self, path: &Path) -> PathBuf {
        match self {
            Self::Disk(_) => Path::new(".").join(path).canonicalize().unwrap_or_else(|_| normalize(path)),
            Self::Memory(_) => normalize(path),
        }
    }

    /// The identity of the file that `specifier` names in the module `importer`.
    pub fn resolve(&self, importer: &Path, specifier: &str) -> Result<PathBuf, NotResolved> {
        let mut attempts = path_spellings(specifier).into_iter().map(|path| self.resolve_exactly(importer, &path));
        attempts.find(|attempt| !matches!(attempt, Err(NotResolved::Missing))).unwrap_or(Err(NotResolved::Missing))
    }

    fn resolve_exactly(&self, importer: &Path, specifier: &str) -> Result<PathBuf, NotResolved> {
        if is_relative(specifier) {
            let target = normalize(&importer.with_file_name("").join(specifier));
            let found = candidates(&target).find(|candidate| self.is_file(candidate));
            return found.map(|path| self.identity(&path)).ok_or(NotResolved::Missing);
        }
        let Self::Disk(resolver) = self else { return Err(NotResolved::Missing) };
        match resolver.get_or_init(packages::resolver).resolve_file(importer, specifier) {
            Ok(found) => Ok(self.identity(found.path())),
            Err(ResolveError::NotFound(_)) => Err(NotResolved::Missing),
            Err(error) => Err(NotResolved::Broken(error.to_string())),
        }
    }

    /// The modules beside the one that a relative `specifier` fails to name, as it would have to spell them.
    pub fn neighbours(&self, importer: &Path, specifier: &str) -> Vec<String> {
        let Some((folder, _)) = specifier.rsplit_once('/').filter(|_| is_relative(specifier)) else {
            return Vec::new();
        };
        let directory = normalize(&importer.with_file_name("").join(folder));
        let mut paths: Vec<PathBuf> = match self {
            Self::Disk(_) => directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
            Self::Memory(files) => files.keys().filter(|path| path.parent() == Some(&directory)).cloned().collect(),
        };
        paths.sort();
        let spelling = |path: &PathBuf| {
            let name = if Language::of(path)? == Language::Json { path.file_name() } else { path.file_stem() };
            Some(format!("{folder}/{}", name?.to_str()?))
        };
        paths.iter().filter(|&path| path != importer).filter_map(spelling).collect()
    }

    fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Disk(_) => path.is_file(),
            Self::Memory(files) => files.contains_key(path),
        }
    }
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// The files that a relative import may mean. As in TypeScript, `x.js` means `x.ts` where there is one.
fn candidates(target: &Path) -> impl Iterator<Item = PathBuf> {
    let source = match target.extension().and_then(|extension| extension.to_str()) {
        Some("js") => Some(target.with_extension("ts")),
        Some("mjs") => Some(target.with_extension("mts")),
        _ => None,
    };
    let with_each_extension = |stem: PathBuf| {
        let spellings = EXTENSIONS.into_iter().flat_map(|extension| [extension.into(), extension.to_uppercase()]);
        spellings.map(move |extension: String| stem.with_added_extension(extension))
    };
    let completed = with_each_extension(target.to_owned()).chain(with_each_extension(target.join("index")));
    source.into_iter().chain([target.to_owned()]).chain(completed)
}

/// Removes `.` and, where a name precedes it, `..`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// The way from `folder` to `file`, with `/` on every platform.
pub fn relative(folder: &Path, file: &Path) -> String {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = file.components().skip(shared).map(|component| component.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}
