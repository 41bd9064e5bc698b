//! Resolving an import that names a package, or one of the `paths` of a `tsconfig.json`.

use std::io;
use std::path::{Path, PathBuf};

use npcc_core::text;
use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};

use crate::files::EXTENSIONS;

pub type Resolver = ResolverGeneric<Disk>;

pub fn resolver() -> Box<Resolver> {
    let strings = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
    Box::new(Resolver::new(ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names: strings(&["import", "module", "require"]),
        main_fields: strings(&["module", "main"]),
        extensions: EXTENSIONS.iter().chain(&["TS"]).map(|extension| format!(".{extension}")).collect(),
        extension_alias: vec![(".js".into(), strings(&[".ts", ".js"])), (".mjs".into(), strings(&[".mts", ".mjs"]))],
        node_path: false,
        ..ResolveOptions::default()
    }))
}

/// The disk, but with a `tsconfig.json` read as `tsc` reads it: in UTF-16 too, and with backslashes in its paths.
#[derive(Clone)]
pub struct Disk(FileSystemOs);

impl FileSystem for Disk {
    fn new() -> Self {
        Self(FileSystemOs::new())
    }

    /// The resolver reads nothing else as text.
    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        Ok(text::decode_lossy(&self.read(path)?).replace(r"\\", "/"))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.0.read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.canonicalize(path)
    }
}
