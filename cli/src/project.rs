//! Finding behaviours and compiling them.

mod finding;
mod silencing;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use npcc_core::check::{self, Options};
use npcc_core::diagnostic::{self, Code, Diagnostic, Sources, Span};
use npcc_core::json::{self, Json};
use npcc_core::model::Behavior;
use npcc_core::text;
use npcc_typescript::{Evaluation, LoadedGraph, Outcome as Evaluated, Unsaved};
use rayon::prelude::*;

pub use finding::{Found, find, is_ir, is_passed_over, may_be_behavior};

use crate::exit::{Failure, Outcome};
use crate::{files, report};

/// IR of more bytes than this was generated, and takes seconds to evaluate with places.
const GENERATED_IR: usize = 1 << 20;

/// What came of compiling one file.
#[derive(Default)]
pub struct Compiled {
    pub path: PathBuf,
    /// The IR as a build writes it, with no source positions.
    pub ir: String,
    /// Absent if there are errors, or if the file is only a helper.
    pub behavior: Option<Behavior>,
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read.
    pub sources: Sources,
    /// Every path that evaluating read or looked for.
    pub consulted: BTreeSet<PathBuf>,
    /// The graph files that it loads, if it was compiled with origins.
    pub graphs: Vec<LoadedGraph>,
}

/// Whether a behaviour must know where its parts were written, as the debugger needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Origins {
    Wanted,
    Unneeded,
}

/// Compiles a behaviour, shows its diagnostics, and fails if any is an error.
pub fn load(path: &Path) -> Outcome<Behavior> {
    if path.is_dir() {
        return Err(Failure::Unable(format!("{} is a folder; name a behaviour in it", path.display())));
    }
    let compiled = compile(path)?;
    report::show(&compiled.diagnostics, &compiled.sources)?;
    compiled.behavior.ok_or(Failure::Reported)
}

pub fn compile_all(paths: &[PathBuf]) -> npcc_scene::Result<Vec<Compiled>> {
    in_order(paths.par_iter().map(|path| compile(path)))
}

/// Compiles a `.ts` or IR file that must hold an NPC type.
fn compile(path: &Path) -> npcc_scene::Result<Compiled> {
    let mut compiled = compile_file(path, Origins::Wanted)?;
    if compiled.behavior.is_none() && compiled.diagnostics.is_empty() {
        compiled.diagnostics.push(no_type_in(path));
    }
    Ok(compiled)
}

/// Compiles what [`find`] found under `paths`, in its order. Finding no NPC type at all is an error.
pub fn compile_found(found: &[Found], paths: &[PathBuf], origins: Origins) -> Outcome<Vec<Compiled>> {
    let mut compiled = in_order(found.par_iter().map(|Found { path, is_named, .. }| {
        // JSON that is met in a folder need not be IR.
        let is_data = !is_named && files::has_suffix(path, ".json") && !is_ir(path);
        if is_data { Ok(Compiled { path: path.clone(), ..Compiled::default() }) } else { compile_file(path, origins) }
    }))?;
    excuse_helpers(found, &mut compiled);
    if compiled.iter().all(|file| file.behavior.is_none() && file.diagnostics.is_empty()) {
        compiled
            .push(Compiled { diagnostics: paths.iter().map(|path| no_type_in(path)).collect(), ..Compiled::default() });
    }
    Ok(compiled)
}

/// A module that another imports is a helper, whatever it exports by default, unless the user named it.
fn excuse_helpers(found: &[Found], compiled: &mut [Compiled]) {
    let is_typeless = |file: &Compiled| matches!(&file.diagnostics[..], [only] if only.code == Code::NoNpcType);
    if !compiled.iter().any(is_typeless) {
        return;
    }
    let imports = compiled.iter().flat_map(|file| {
        let own = file.path.canonicalize().ok();
        let read = file.sources.iter().filter_map(|(name, _)| Path::new(name).canonicalize().ok());
        read.filter(move |path| Some(path) != own.as_ref())
    });
    let imported: HashSet<PathBuf> = imports.collect();
    for (found, file) in found.iter().zip(compiled) {
        if !found.is_named && is_typeless(file) && file.path.canonicalize().is_ok_and(|path| imported.contains(&path)) {
            file.diagnostics.clear();
        }
    }
}

/// The diagnostics of many files, with a broken helper reported once however many import it, and their texts.
pub fn gather(compiled: &[Compiled]) -> (Vec<Diagnostic>, Sources) {
    let (mut seen, mut sources) = (HashSet::new(), Sources::default());
    for file in compiled.iter().filter(|file| !file.diagnostics.is_empty()) {
        sources.extend(&file.sources);
    }
    let all = compiled.iter().flat_map(|file| &file.diagnostics);
    (all.filter(|one| seen.insert((&one.primary.span, &one.message, &one.npc_type))).cloned().collect(), sources)
}

/// Collects in order, so that the failure reported is the first and not the quickest.
fn in_order(results: impl ParallelIterator<Item = npcc_scene::Result<Compiled>>) -> npcc_scene::Result<Vec<Compiled>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

fn no_type_in(path: &Path) -> Diagnostic {
    let name = files::display_name(path);
    Diagnostic::new(Code::NoNpcType, Span::start_of(name.as_str()), format!("found no NPC type in {name}"))
        .help("a behaviour is a .ts file that ends with `export default npc({ ... })`")
}

/// Compiles a `.ts` or IR file, which may be only a helper.
pub fn compile_file(path: &Path, origins: Origins) -> npcc_scene::Result<Compiled> {
    let name = files::display_name(path);
    let mut compiled = if files::has_suffix(path, ".json") {
        compile_ir(&name, &files::read_text_bytes(path)?)
    } else {
        // Evaluating would report a missing file as a mistake in it.
        let unreadable = |source| npcc_scene::Error::Io { path: path.into(), source };
        std::fs::File::open(path).map_err(unreadable)?;
        if !Path::new(&name).exists() {
            return Err(unreadable(std::io::Error::other("its name is not valid Unicode; rename it")));
        }
        compile_typescript(Path::new(&name), origins)
    };
    compiled.path = path.to_owned();
    Ok(compiled)
}

/// Compiles IR, which is called `name` in diagnostics.
pub fn compile_ir(name: &str, bytes: &[u8]) -> Compiled {
    let mut compiled = Compiled::default();
    match text::decode(bytes) {
        Ok(text) => {
            compiled.sources.insert(name, text.as_str());
            check_ir(&mut compiled, name, &text, &[]);
        }
        Err(error) => {
            compiled.diagnostics.push(error.diagnostic(name));
            compiled.sources.insert(name, error.lossy);
        }
    }
    compiled
}

/// Tracking places is half the cost of evaluating, and most files have nothing to report. So where origins are not
/// needed, a file is first tried without, and only one with diagnostics is evaluated again.
fn compile_typescript(path: &Path, origins: Origins) -> Compiled {
    let name = path.to_string_lossy();
    let evaluation = match origins {
        Origins::Wanted => npcc_typescript::evaluate(path),
        Origins::Unneeded => npcc_typescript::evaluate_unplaced(path),
    };
    for line in &evaluation.printed {
        report::say(format!("{name}: {line}"));
    }
    let unplaced_bytes = match &evaluation.outcome {
        Evaluated::Type(ir) if origins == Origins::Unneeded => Some(ir.len()),
        _ => None,
    };
    let mut compiled = check_evaluation(&name, evaluation);
    let Some(bytes) = unplaced_bytes.filter(|_| !compiled.diagnostics.is_empty()) else { return compiled };
    match compiled.diagnostics.iter().find(|error| error.code == Code::TooLarge) {
        // For a runaway generator, a quick refusal is worth more than its place.
        Some(error) if bytes > GENERATED_IR => {
            let mut error = Diagnostic { related: Vec::new(), ..error.clone() };
            error.primary.span = Span::start_of(&*name);
            compiled.diagnostics = vec![error];
            compiled
        }
        _ => check_evaluation(&name, npcc_typescript::evaluate(path)),
    }
}

/// Compiles a behaviour as it would be if `unsaved` were saved. What it prints is dropped.
pub fn compile_unsaved(path: &Path, unsaved: &Unsaved) -> Compiled {
    let evaluation = npcc_typescript::evaluate_unsaved(path, unsaved);
    Compiled { path: path.to_owned(), ..check_evaluation(&path.to_string_lossy(), evaluation) }
}

fn check_evaluation(name: &str, evaluation: Evaluation) -> Compiled {
    let mut compiled = Compiled { consulted: evaluation.consulted, graphs: evaluation.graphs, ..Compiled::default() };
    let files: Vec<String> = evaluation.sources.iter().map(|source| source.path.to_string_lossy().into()).collect();
    for (file, source) in files.iter().zip(&evaluation.sources) {
        compiled.sources.insert(file.as_str(), source.text.clone());
    }
    match evaluation.outcome {
        Evaluated::Helper => {}
        Evaluated::Type(ir) => check_ir(&mut compiled, name, &ir, &files),
        Evaluated::Failed(mut errors) => {
            if let Some(ir) = evaluation.salvaged {
                errors.extend(
                    check::check_with(name, &ir, &Options { warnings: false, source_files: &files }).diagnostics,
                );
                diagnostic::sort(&mut errors);
            }
            compiled.diagnostics = errors;
        }
    }
    compiled
}

fn check_ir(compiled: &mut Compiled, name: &str, text: &str, source_files: &[String]) {
    let ir = match json::parse(name, text) {
        Ok(ir) => ir,
        Err(mut error) => {
            if !source_files.is_empty() {
                error.primary.span = Span::start_of(name);
                error.message.insert_str(0, "in the IR of this behaviour, ");
            }
            return compiled.diagnostics.push(*error);
        }
    };
    let mut checked = check::check_json(name, text, &ir, &Options { warnings: true, source_files });
    if let ([error], None, Some(_)) = (&mut checked.diagnostics[..], ir.get("npcIr"), ir.get("entities")) {
        error.help = Some("this is a scene, which `npcc run` and `npcc test` check as they read it".into());
    }
    // Without places, a diagnostic points into the IR and not the source, so no comment could be matched with it.
    if source_files.is_empty() || ir.get("source").is_some() {
        silencing::silence(&mut checked, &compiled.sources);
    }
    if let Some(behavior) = &mut checked.behavior {
        behavior.sources = compiled.sources.clone();
        compiled.ir = layout(&ir, text);
    }
    (compiled.behavior, compiled.diagnostics) = (checked.behavior, checked.diagnostics);
}

/// The IR less its `source`, with a line for each rule and table entry so that it reads and diffs well.
fn layout(ir: &Json, text: &str) -> String {
    let written = |range: json::Range| &text[range.start as usize..range.end as usize];
    let members = ir.as_object().unwrap_or_default().iter().filter(|member| &*member.key != "source");
    let lines = members.map(|member| {
        let key = written(member.key_range);
        match member.value.as_array().filter(|items| items.iter().any(|item| item.as_object().is_some())) {
            Some(items) => {
                let items: Vec<&str> = items.iter().map(|item| written(item.range)).collect();
                format!("  {key}: [\n    {}\n  ]", items.join(",\n    "))
            }
            None => format!("  {key}: {}", written(member.value.range)),
        }
    });
    format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n"))
}
