//! Opening scenes whose behaviours are written in TypeScript.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_core::diagnostic::{Diagnostic, Sources};
use npcc_core::model::Behavior;
use npcc_debugger::Draft;
use npcc_runtime::{Backend, Loader};
use npcc_scene::{Compiler, Error, Playback, Report, Scene, SceneFile};
use serde_json::{Value, json};

use crate::exit::{Failure, Outcome};
use crate::project::{Compiled, Origins};
use crate::{files, graphs, project, report};

/// The files of the user's project, as scenes and the debugger reach them.
pub struct Project(pub Backend);

impl Project {
    /// Opens a scene and shows its warnings.
    pub fn open_scene(&self, path: &Path) -> Outcome<Arc<Scene>> {
        if path.is_dir() {
            return Err(Failure::Unable(format!("{} is a folder; name a scene file in it", path.display())));
        }
        Ok(self.compile_scene(SceneFile::open(path)?)?)
    }

    fn compile_scene(&self, file: SceneFile) -> npcc_scene::Result<Arc<Scene>> {
        let scene = Scene::read(file, &Loader::default().backend(self.0), self)?;
        report::show_all(scene.warnings());
        Ok(scene)
    }
}

impl Compiler for Project {
    fn compile(&self, paths: &[PathBuf]) -> npcc_scene::Result<(Vec<(Behavior, Sources)>, Report)> {
        let compiled = project::compile_all(paths)?;
        let mut report = Report { diagnostics: project::gather(&compiled).0, ..Report::default() };
        compiled.iter().for_each(|module| report.sources.extend(&module.sources));
        report.conclude(compiled.into_iter().map(|module| Some((module.behavior?, module.sources))).collect())
    }
}

impl npcc_debugger::Project for Project {
    fn read(&self, scene: SceneFile) -> npcc_scene::Result<Arc<Scene>> {
        self.compile_scene(scene).inspect_err(|error| {
            if let Error::Invalid(mistakes) = error {
                report::show_all(mistakes);
            }
        })
    }

    fn compile_folders(&self, paths: &[PathBuf]) -> npcc_scene::Result<Vec<(PathBuf, npcc_runtime::Behavior)>> {
        let compiled =
            project::find(paths, None).and_then(|found| project::compile_found(&found, paths, Origins::Wanted));
        let compiled = compiled.map_err(|failure| Error::Refused(failure.message()))?;
        let (diagnostics, sources) = project::gather(&compiled);
        Report { diagnostics, sources }.conclude(Some(()))?;
        let loader = Loader::default().backend(self.0);
        let load =
            |module: Compiled| Some((module.path, npcc_runtime::Behavior::from_model(module.behavior?, &loader)));
        Ok(compiled.into_iter().filter_map(load).collect())
    }

    fn write(&self, path: &Path, contents: &str) -> Result<(), String> {
        files::write(path, contents).map_err(Failure::message)
    }

    fn render(&self, diagnostic: &Diagnostic, sources: &Sources) -> String {
        report::plain(diagnostic, sources)
    }

    fn graphs(&self, behaviors: &[PathBuf]) -> Value {
        json!(graphs::loaded_by(behaviors))
    }

    fn edit_graph(&self, behaviors: &[PathBuf], draft: &Draft) -> Result<Value, String> {
        let graph = graphs::loaded_by(behaviors).into_iter().find(|graph| graph.file == draft.file);
        let graph =
            graph.ok_or_else(|| format!("the scene's behaviours, as they are on disk, do not load {}", draft.file))?;
        let verdict = graph.edit(&draft.json, draft.replacing.as_deref());
        verdict.map(|verdict| json!(verdict)).map_err(Failure::message)
    }
}

/// Warns of the timeline's entries that had no effect.
pub fn show_ignored(playback: &Playback) {
    let warnings = playback.warnings();
    report::show_all(&warnings);
    if playback.ignored > warnings.diagnostics.len() as u64 {
        report::warn(format!("{} entries of the timeline were ignored in all", playback.ignored));
    }
}
