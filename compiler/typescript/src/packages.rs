//! Resolving an import that names a package, or one of the `paths` of a `tsconfig.json`.

use std::io;
use std::path::{Path, PathBuf};

use npcc_core::text;
use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveContext, ResolveError, ResolveOptions, ResolverGeneric, TsConfig,
    TsconfigDiscovery,
};

use crate::files::{Consulted, EXTENSIONS, is_declarations};
use crate::linkage::ImportKind;

pub struct Packages {
    import: ResolverGeneric<Disk>,
    require: ResolverGeneric<Disk>,
}

impl Packages {
    pub fn new(consulted: Consulted) -> Self {
        let strings = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
        let alias = |written: &str, source: &str| (written.to_owned(), strings(&[source, written]));
        let common =
            ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), node_path: false, ..ResolveOptions::default() };
        let import = ResolveOptions {
            condition_names: strings(&["import", "module"]),
            main_fields: strings(&["module", "main"]),
            extensions: EXTENSIONS.iter().chain(&["TS"]).map(|extension| format!(".{extension}")).collect(),
            extension_alias: vec![alias(".js", ".ts"), alias(".mjs", ".mts")],
            ..common.clone()
        };
        let require = ResolveOptions {
            condition_names: strings(&["require"]),
            extensions: strings(&[".js", ".json", ".cjs"]),
            ..common
        };
        let import = ResolverGeneric::new_with_file_system(Disk(FileSystemOs::new(), consulted), import);
        Self { require: import.clone_with_options(require), import }
    }

    /// Follows the importer's `tsconfig.json`, and then that of the behaviour at `entry`, whose program it is part of.
    pub fn resolve(
        &self,
        entry: &Path,
        importer: &Path,
        specifier: &str,
        kind: ImportKind,
    ) -> Result<PathBuf, ResolveError> {
        let own = self.import.find_tsconfig(importer)?;
        let outer = if is_installed(importer) { None } else { self.import.find_tsconfig(entry)? };
        let resolve = |tsconfig| self.resolve_under(tsconfig, importer, specifier, kind);
        let found =
            resolve(own.as_deref().or(outer.as_deref())).or_else(|error| resolve(outer.as_deref()).or(Err(error)))?;
        // An entry of `paths` may only give the types of a package.
        Ok(if is_declarations(&found) { resolve(None).unwrap_or(found) } else { found })
    }

    /// A package that offers only the other kind of module gives that.
    fn resolve_under(
        &self,
        tsconfig: Option<&TsConfig>,
        importer: &Path,
        specifier: &str,
        kind: ImportKind,
    ) -> Result<PathBuf, ResolveError> {
        let (first, second) = match kind {
            ImportKind::Require => (&self.require, &self.import),
            _ => (&self.import, &self.require),
        };
        let resolve = |resolver: &ResolverGeneric<Disk>| {
            let folder = importer.parent().unwrap_or(importer);
            resolver.resolve_with_context(folder, specifier, tsconfig, &mut ResolveContext::default())
        };
        resolve(first).or_else(|error| resolve(second).or(Err(error))).map(|found| found.into_path_buf())
    }
}

/// Whether a file belongs to a package in `node_modules`.
pub fn is_installed(module: &Path) -> bool {
    module.iter().any(|folder| folder == "node_modules")
}

/// The `package.json` of the installed package that a module belongs to.
pub fn manifest_of(module: &Path) -> Option<PathBuf> {
    let is_shelf = |folder: &Path| folder.ends_with("node_modules");
    let is_scope = |folder: &Path| {
        folder.parent().is_some_and(is_shelf)
            && folder.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'@')
    };
    let root =
        module.ancestors().find(|folder| folder.parent().is_some_and(|above| is_shelf(above) || is_scope(above)));
    root.map(|root| root.join("package.json"))
}

/// The disk, but with a `tsconfig.json` read as `tsc` reads it: in UTF-16 too, and with backslashes in its paths.
#[derive(Clone)]
struct Disk(FileSystemOs, Consulted);

impl FileSystem for Disk {
    fn new() -> Self {
        Self(FileSystemOs::new(), Consulted::default())
    }

    /// The resolver reads nothing else as text.
    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        Ok(text::decode_lossy(&self.read(path)?).replace(r"\\", "/"))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(self.1.note(path))
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.metadata(self.1.note(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.symlink_metadata(self.1.note(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.0.read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.canonicalize(path)
    }
}
