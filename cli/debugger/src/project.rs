//! What a live session needs of the command that started it.

use std::path::Path;
use std::sync::Arc;

use npcc_core::diagnostic::{Diagnostic, Sources};
use npcc_scene::Scene;

/// The user's files.
pub trait Project {
    /// Reads a scene again, and compiles its behaviours.
    fn open(&self, scene: &Path) -> npcc_scene::Result<Arc<Scene>>;

    /// Writes a whole file or nothing. The error is a sentence for the user.
    fn write(&self, path: &Path, contents: &str) -> Result<(), String>;

    /// A diagnostic as a person reads it.
    fn render(&self, diagnostic: &Diagnostic, sources: &Sources) -> String;
}
