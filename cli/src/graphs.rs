//! Reading, checking and writing the JSON graphs that behaviours load. The debugger and the MCP server both edit them.

mod layout;

use std::path::{Path, PathBuf};

use npcc_core::diagnostic::{Diagnostic, Sources};
use npcc_core::json::{self, Json};
use npcc_core::text;
use npcc_typescript::{Unsaved, is_installed};
use rayon::prelude::*;
use serde::Serialize;

use crate::exit::{Failure, Outcome};
use crate::files::{self, Staged};
use crate::project::{self, Compiled};

const MAX_PROBLEMS: usize = 100;

/// A graph file, as it is on the disk.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph {
    pub file: String,
    /// Changes whenever the file does.
    pub version: String,
    /// The file as strict JSON.
    pub json: String,
    /// The file's own text.
    source: String,
    /// Writing the file drops its comments.
    pub has_comments: bool,
    /// The `conditions`, `actions` and `facts` that it may name.
    pub palette: serde_json::Value,
    /// The behaviours that load it.
    pub users: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct Problem {
    severity: &'static str,
    code: &'static str,
    message: String,
    help: Option<String>,
    /// A JSON Pointer to the part of the graph at fault, if any is.
    pointer: Option<String>,
    /// The file and line, if the fault is in another file.
    place: Option<String>,
}

/// What came of an edit.
#[derive(Serialize)]
pub struct Verdict {
    pub problems: Vec<Problem>,
    /// The file's new version, if it was written.
    pub written: Option<String>,
}

/// The graphs that these behaviours load, those of installed packages aside.
pub fn loaded_by(behaviors: &[PathBuf]) -> Vec<Graph> {
    let mut graphs: Vec<Graph> = Vec::new();
    for compiled in compile(behaviors, &Unsaved::new()) {
        for loaded in &compiled.graphs {
            let path = Path::new(&*loaded.file);
            match graphs.iter_mut().find(|graph| graph.is_at(path)) {
                Some(graph) if graph.users.contains(&compiled.path) => {}
                Some(graph) => graph.users.push(compiled.path.clone()),
                None if is_installed(path) => {}
                None => graphs.extend(Graph::read(path, &loaded.palette, &compiled.path)),
            }
        }
    }
    graphs
}

impl Graph {
    fn read(path: &Path, palette: &serde_json::Value, user: &Path) -> Option<Self> {
        let bytes = files::read_text_bytes(path).ok()?;
        let source = text::decode(&bytes).ok()?;
        let json = layout::lay_out(&json::parse("", &source).ok()?, &source, &source);
        // Laying out keeps every string as written, so any slash that it drops belonged to a comment.
        let slashes = |text: &str| text.matches('/').count();
        Some(Self {
            file: path.to_string_lossy().into(),
            version: version_of(&bytes),
            has_comments: slashes(&source) > slashes(&json),
            json,
            source,
            palette: palette.clone(),
            users: vec![user.to_owned()],
        })
    }

    pub fn is_at(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| Path::new(&self.file).canonicalize().is_ok_and(|own| own == real))
    }

    /// Checks `draft` in every behaviour that loads this graph. Given the version that the draft was made from, and
    /// no errors, it also writes the file.
    pub fn edit(&self, draft: &str, replacing: Option<&str>) -> Outcome<Verdict> {
        let parse = |text| json::parse(&self.file, text).map_err(|error| Failure::Input(error.sentence()));
        let text = layout::lay_out(&parse(draft)?, draft, &self.source);
        let (path, root) = (Path::new(&self.file), parse(&text)?);
        let compiled = compile(&self.users, &Unsaved::from([(path.to_owned(), text.as_str().into())]));
        let (mut diagnostics, sources) = project::gather(&compiled);
        diagnostics.sort_by_key(Diagnostic::severity);
        let problems = diagnostics.iter().take(MAX_PROBLEMS).map(|found| self.problem(found, &root, &sources));
        let mut verdict = Verdict { problems: problems.collect(), written: None };
        let Some(version) = replacing else { return Ok(verdict) };
        let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
        let staged = is_sound.then(|| Staged::with(path, text.as_bytes())).transpose()?;
        // Last of all, since checking takes time.
        if version_of(&files::read_text_bytes(path)?) != version {
            return Err(Failure::Input(format!(
                "{} has changed on disk since it was read, so it was left alone",
                self.file
            )));
        }
        verdict.written = staged.map(Staged::commit).transpose()?.map(|()| version_of(text.as_bytes()));
        Ok(verdict)
    }

    fn problem(&self, diagnostic: &Diagnostic, root: &Json, sources: &Sources) -> Problem {
        let is_here = |file: &str| self.is_at(Path::new(file));
        let mut spans = [&diagnostic.primary].into_iter().chain(&diagnostic.related).map(|label| &label.span);
        let primary = &diagnostic.primary.span;
        Problem {
            severity: diagnostic.severity().name(),
            code: diagnostic.code.name(),
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            pointer: spans.find(|span| is_here(&span.file)).map(|span| pointer_to(root, span.start)),
            place: (!is_here(&primary.file)).then(|| format!("{}:{}", primary.file, sources.position(primary).line)),
        }
    }
}

fn compile(behaviors: &[PathBuf], unsaved: &Unsaved) -> Vec<Compiled> {
    let written = behaviors.par_iter().filter(|path| !files::has_suffix(path, ".json"));
    written.map(|path| project::compile_unsaved(Path::new(&files::display_name(path)), unsaved)).collect()
}

fn version_of(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

/// The innermost value around a byte of the text.
fn pointer_to(json: &Json, offset: u32) -> String {
    let items = json.as_array().unwrap_or_default().iter().enumerate().map(|(index, item)| (index.to_string(), item));
    let members = json.as_object().unwrap_or_default().iter();
    let mut parts =
        items.chain(members.map(|member| (member.key.replace('~', "~0").replace('/', "~1"), &member.value)));
    let around = parts.find(|(_, part)| (part.range.start..part.range.end).contains(&offset));
    around.map(|(key, part)| format!("/{key}{}", pointer_to(part, offset))).unwrap_or_default()
}
