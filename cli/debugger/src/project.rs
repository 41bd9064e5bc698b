//! What a live session needs of the command that started it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_core::diagnostic::{Diagnostic, Sources};
use npcc_runtime::Behavior;
use npcc_scene::{Error, Scene, SceneFile};
use serde::Deserialize;
use serde_json::Value;

const MAX_ERRORS: usize = 10;

/// The user's files. An error that is a `String` is a sentence for the user.
pub trait Project: Send + Sync {
    /// Reads a scene, and compiles its behaviours.
    fn read(&self, scene: SceneFile) -> npcc_scene::Result<Arc<Scene>>;

    /// Compiles the behaviours under these paths, and gives each with its file.
    fn compile_folders(&self, paths: &[PathBuf]) -> npcc_scene::Result<Vec<(PathBuf, Behavior)>>;

    /// Writes a whole file or nothing.
    fn write(&self, path: &Path, contents: &str) -> Result<(), String>;

    /// A diagnostic as a person reads it.
    fn render(&self, diagnostic: &Diagnostic, sources: &Sources) -> String;

    /// The graph files that these behaviours load, as `GraphFile` in `../page/wire.ts`.
    fn graphs(&self, behaviors: &[PathBuf]) -> Value;

    /// Checks a draft of one of those graphs, and may write it. The answer is `Verdict` in `../page/wire.ts`.
    fn edit_graph(&self, behaviors: &[PathBuf], draft: &Draft) -> Result<Value, String>;
}

#[derive(Deserialize)]
pub struct Draft {
    pub file: String,
    pub json: String,
    /// The version of the file to write over. With none, the draft is only checked.
    pub replacing: Option<String>,
}

/// What is wrong with the user's files, as the page shows it.
pub fn describe(project: &dyn Project, error: &Error) -> String {
    let Error::Invalid(report) = error else { return error.to_string() };
    let errors = report.diagnostics.iter().filter(|one| one.is_error()).take(MAX_ERRORS);
    errors.map(|error| project.render(error, &report.sources)).collect::<Vec<_>>().join("\n")
}
