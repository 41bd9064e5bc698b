//! Finding and reading modules, on disk or in memory.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use npcc_core::text::path_spellings;
use oxc_resolver::ResolveError;

use crate::linkage::ImportKind;
use crate::packages::Packages;
use crate::{Unsaved, limits};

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

pub struct Files {
    /// Texts that stand in for whatever the disk has, by identity.
    texts: Unsaved,
    has_disk: bool,
    /// The resolver caches what it finds, so each evaluation has its own, made on first use.
    packages: OnceCell<Box<Packages>>,
    pub consulted: Consulted,
}

/// Every path that was read or looked for on the disk.
#[derive(Clone, Default)]
pub struct Consulted(Arc<Mutex<BTreeSet<PathBuf>>>);

impl Consulted {
    pub fn note<'p>(&self, path: &'p Path) -> &'p Path {
        self.0.lock().into_iter().for_each(|mut paths| _ = paths.insert(path.to_owned()));
        path
    }

    pub fn take(&self) -> BTreeSet<PathBuf> {
        self.0.lock().map(|mut paths| std::mem::take(&mut *paths)).unwrap_or_default()
    }
}

pub enum NotResolved {
    Missing,
    /// A `package.json` or `tsconfig.json` on the way is at fault.
    Broken(String),
}

impl Files {
    pub fn disk(unsaved: &Unsaved) -> Self {
        let mut files = Self { has_disk: true, ..Self::memory(&[]) };
        files.texts = unsaved.iter().map(|(path, text)| (files.identity(path), text.clone())).collect();
        files
    }

    pub fn memory(files: &[(&str, &str)]) -> Self {
        let texts = files.iter().map(|&(path, text)| (normalize(Path::new(path)), text.into())).collect();
        Self { texts, has_disk: false, packages: OnceCell::new(), consulted: Consulted::default() }
    }

    /// Reads no more than it takes to know that a file is too large.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.consulted.note(path);
        match self.texts.get(path) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            None if self.has_disk => {
                let mut bytes = Vec::new();
                std::fs::File::open(path)?.take(limits::FILE_SIZE + 1).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    /// In bytes; 0 for a file that cannot be read.
    pub fn size(&self, path: &Path) -> u64 {
        let on_disk = || self.has_disk.then(|| path.metadata().ok()).flatten().map_or(0, |metadata| metadata.len());
        self.texts.get(path).map_or_else(on_disk, |text| text.len() as u64)
    }

    /// The one name of a file or folder, however it was reached.
    pub fn identity(&self, path: &Path) -> PathBuf {
        let real = self.has_disk.then(|| Path::new(".").join(path).canonicalize().ok());
        real.flatten().unwrap_or_else(|| normalize(path))
    }

    /// The identity of the file that `specifier` names in the module `importer`, under the behaviour `entry`.
    pub fn resolve(
        &self,
        entry: &Path,
        importer: &Path,
        specifier: &str,
        kind: ImportKind,
    ) -> Result<PathBuf, NotResolved> {
        let attempt = |specifier: String| {
            let as_typescript = || {
                let target = is_relative(&specifier).then(|| normalize(&importer.with_file_name("").join(&specifier)));
                let found = target.and_then(|target| candidates(&target, &specifier).find(|path| self.is_file(path)));
                found.ok_or(NotResolved::Missing)
            };
            let as_node = || self.resolve_as_node(entry, importer, &specifier, kind);
            match kind {
                ImportKind::Require => as_node().or_else(|error| as_typescript().or(Err(error))),
                _ => as_typescript().or_else(|_| as_node()),
            }
        };
        let mut attempts = path_spellings(specifier).into_iter().map(attempt);
        let found = attempts.find(|attempt| !matches!(attempt, Err(NotResolved::Missing)));
        found.unwrap_or(Err(NotResolved::Missing)).map(|path| self.identity(&path))
    }

    fn resolve_as_node(
        &self,
        entry: &Path,
        importer: &Path,
        specifier: &str,
        kind: ImportKind,
    ) -> Result<PathBuf, NotResolved> {
        if !self.has_disk {
            return Err(NotResolved::Missing);
        }
        let packages = self.packages.get_or_init(|| Box::new(Packages::new(self.consulted.clone())));
        packages.resolve(entry, importer, specifier, kind).map_err(|error| match error {
            ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..) => NotResolved::Missing,
            error => NotResolved::Broken(error.to_string()),
        })
    }

    /// The modules beside the one that a relative `specifier` fails to name, as it would have to spell them.
    pub fn neighbours(&self, importer: &Path, specifier: &str) -> Vec<String> {
        let Some((folder, _)) = specifier.rsplit_once('/').filter(|_| is_relative(specifier)) else {
            return Vec::new();
        };
        let directory = normalize(&importer.with_file_name("").join(folder));
        let on_disk = self.has_disk.then(|| directory.read_dir().ok()).flatten().into_iter().flatten().flatten();
        let in_memory = self.texts.keys().filter(|path| path.parent() == Some(&directory)).cloned();
        let mut paths: Vec<PathBuf> = on_disk.map(|entry| entry.path()).chain(in_memory).collect();
        paths.sort();
        let spelling = |path: &PathBuf| {
            let name = if Language::of(path)? == Language::Json { path.file_name() } else { path.file_stem() };
            Some(format!("{folder}/{}", name?.to_str()?))
        };
        paths.iter().filter(|&path| path != importer).filter_map(spelling).collect()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.texts.contains_key(path) || (self.has_disk && self.consulted.note(path).is_file())
    }
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

pub fn is_declarations(path: &Path) -> bool {
    let stem = Path::new(path.file_stem().unwrap_or_default());
    Language::of(path) == Some(Language::TypeScript) && stem.extension().is_some_and(|extension| extension == "d")
}

/// The files that a relative import of `target` may mean. As in TypeScript, `x.js` means `x.ts` where there is one,
/// and a specifier that ends in `.`, `..` or `/` means only a folder.
fn candidates(target: &Path, specifier: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let source = |extensions: [&str; 3]| {
        let written =
            ["js", "mjs", "cjs"].iter().position(|written| target.extension().is_some_and(|it| it == *written));
        written.map(|index| target.with_extension(extensions[index]))
    };
    let with_each_extension = |stem: PathBuf| {
        let spellings = EXTENSIONS.into_iter().flat_map(|extension| [extension.into(), extension.to_uppercase()]);
        spellings.map(move |extension: String| stem.with_added_extension(extension))
    };
    let may_be_file = !matches!(specifier.rsplit('/').next(), Some("" | "." | ".."));
    let files = source(["ts", "mts", "cts"])
        .into_iter()
        .chain([target.to_owned()])
        .chain(with_each_extension(target.to_owned()));
    let types = source(["d.ts", "d.mts", "d.cts"]).unwrap_or_else(|| target.with_added_extension("d.ts"));
    let types = may_be_file.then_some(types).into_iter().chain([target.join("index.d.ts")]);
    files.filter(move |_| may_be_file).chain(with_each_extension(target.join("index"))).chain(types)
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
