//! Evaluates a behaviour written in TypeScript to IR.
//!
//! swc parses the module and all that it imports, strips the types and marks positions. The modules then run once,
//! against the SDK, in a QuickJS that has no files, network, clock or random numbers. Nothing here judges the IR.

mod budget;
mod failure;
mod files;
mod limits;
mod linkage;
mod linking;
mod mark;
mod modules;
mod nesting;
mod operators;
mod packages;
mod places;
mod sandbox;
mod shims;
mod transpile;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};

use npcc_core::diagnostic::{Code, Diagnostic, Span};

use budget::Pulse;
use files::Files;
pub use files::relative;
use modules::ModuleGraph;
pub use modules::names_sdk;
pub use packages::is_installed;
use places::Detail;

/// What came of evaluating one file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Evaluation {
    pub outcome: Outcome,
    /// Every file that was read, in the order of the IR's `source.files`.
    pub sources: Vec<Source>,
    /// After a failure that did not stop the module, the IR that it still gave. Its errors are the author's own
    /// and worth reporting too; its warnings are not.
    pub salvaged: Option<String>,
    /// What the module passed to `console.log`, a line for each call.
    pub printed: Vec<String>,
    /// Every path that was read or looked for. The outcome stays the same until one of them changes.
    pub consulted: BTreeSet<PathBuf>,
    /// The files that were given to `task.load`, if the evaluation kept places.
    pub graphs: Vec<LoadedGraph>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedGraph {
    /// As diagnostics call it.
    pub file: Arc<str>,
    /// The `conditions`, `actions` and `facts` that it may name.
    pub palette: serde_json::Value,
}

/// Texts that stand in for files, as an editor's buffers do, by path.
pub type Unsaved = BTreeMap<PathBuf, Arc<str>>;

#[derive(Debug)]
pub enum Outcome {
    /// The IR as JSON.
    Type(String),
    /// The module has no default export, or it is a function for other modules to call.
    Helper,
    Failed(Vec<Diagnostic>),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The path that was given for the behaviour; for an import, its path from there. Diagnostics use this name.
    pub path: PathBuf,
    pub text: Arc<str>,
}

/// Evaluates the behaviour at `path`. Any number of threads may call this at once.
pub fn evaluate(path: &Path) -> Evaluation {
    evaluate_unsaved(path, &Unsaved::new())
}

/// As [`evaluate`], with some files read from `unsaved`.
pub fn evaluate_unsaved(path: &Path, unsaved: &Unsaved) -> Evaluation {
    supervise(Files::disk(unsaved), path, Detail::Everything)
}

/// As [`evaluate`], but the IR has no `source`, which makes it much quicker. Most behaviours have nothing to report:
/// check this IR first, and [`evaluate`] only those that turn out to need places.
pub fn evaluate_unplaced(path: &Path) -> Evaluation {
    let evaluation = supervise(Files::disk(&Unsaved::new()), path, Detail::Mistakes);
    match &evaluation.outcome {
        // A module that does not end, or that builds too much, is not waited for twice.
        Outcome::Failed(errors)
            if !errors.iter().any(|error| matches!(error.code, Code::EndlessModule | Code::TooLarge)) =>
        {
            evaluate(path)
        }
        _ => evaluation,
    }
}

/// Evaluates `entry` among `files`, which are paths and their texts. Only relative imports and the SDK resolve.
pub fn evaluate_in_memory(entry: &str, files: &[(&str, &str)]) -> Evaluation {
    supervise(Files::memory(files), Path::new(entry), Detail::Everything)
}

/// The JavaScript of one TypeScript module, with its imports left as written.
pub fn strip_types(name: &str, text: &str) -> Result<String, Vec<Diagnostic>> {
    transpile::transpile(&name.into(), text, files::Language::TypeScript, Default::default())
        .map(|transpiled| transpiled.code)
}

/// Does the work on a thread of its own, for the stack that swc needs and so that it can be given up on: nothing
/// can stop a module that is stuck inside a single built-in call, and its thread is then left to the process's end.
fn supervise(files: Files, entry: &Path, detail: Detail) -> Evaluation {
    let sources = Arc::new(Mutex::new(Vec::new()));
    let (sender, receiver) = mpsc::channel();
    let (pulse, consulted) = (Pulse::new(), files.consulted.clone());
    let work = {
        let (entry, sources, pulse) = (entry.to_owned(), sources.clone(), pulse.clone());
        move || drop(sender.send(load_and_run(&files, &entry, detail, &sources, &pulse)))
    };
    let started =
        std::thread::Builder::new().name("npcc-typescript".into()).stack_size(limits::THREAD_STACK).spawn(work);
    let failed = |code, message: String| {
        Evaluation::of(Outcome::Failed(vec![Diagnostic::new(code, Span::start_of(entry.to_string_lossy()), message)]))
    };
    let mut evaluation = match started.map(|_| pulse.wait(&receiver)) {
        Ok(Ok(evaluation)) => evaluation,
        Ok(Err(RecvTimeoutError::Timeout)) => {
            failed(Code::EndlessModule, "the module does not finish, and was given up on".into())
        }
        Ok(Err(RecvTimeoutError::Disconnected)) => failed(Code::Exception, "npcc crashed on this module".into()),
        Err(error) => failed(Code::Exception, format!("cannot start a thread to run the module: {error}")),
    };
    evaluation.sources = sources.lock().map(|sources| sources.clone()).unwrap_or_default();
    evaluation.consulted = consulted.take();
    evaluation
}

fn load_and_run(
    files: &Files,
    entry: &Path,
    detail: Detail,
    sources: &Mutex<Vec<Source>>,
    pulse: &Pulse,
) -> Evaluation {
    let on_read = |source: &Source| {
        pulse.allow(limits::TIME);
        sources.lock().into_iter().for_each(|mut sources| sources.push(source.clone()));
    };
    match ModuleGraph::load(files, entry, detail, &on_read) {
        Ok(Some(graph)) => sandbox::run(graph, pulse),
        Ok(None) => Evaluation::of(Outcome::Helper),
        Err(diagnostics) => Evaluation::of(Outcome::Failed(diagnostics)),
    }
}

impl Evaluation {
    fn of(outcome: Outcome) -> Self {
        Self {
            outcome,
            sources: Vec::new(),
            salvaged: None,
            printed: Vec::new(),
            consulted: BTreeSet::new(),
            graphs: Vec::new(),
        }
    }
}
