//! Finding and compiling the behaviours that a scene names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use npcc_core::diagnostic::{Code, Diagnostic, Sources, Span, did_you_mean};
use npcc_core::json::{self, Json, Reader};
use npcc_core::lower::lower;
use npcc_core::program::Cadence;
use npcc_core::{check, model, text};
use npcc_runtime::{Behavior, Loader};
use rayon::prelude::*;

use crate::error::{Error, Report, Result};
use crate::files;
use crate::reading::{all_entities, items};
use crate::scene_file::SceneFile;

const SUFFIXES: [&str; 3] = [".ts", ".mts", ".npc.json"];
const MAX_THINK_EVERY: i64 = 1 << 30;

/// Turns the files that a scene names into checked behaviours. TypeScript needs one from the `npcc` command.
pub trait Compiler {
    /// Each file's behaviour with the texts that it was made from, and the warnings about them all.
    fn compile(&self, paths: &[PathBuf]) -> Result<(Vec<(model::Behavior, Sources)>, Report)>;
}

/// Reads IR, and refuses TypeScript.
pub struct IrOnly;

impl Compiler for IrOnly {
    fn compile(&self, paths: &[PathBuf]) -> Result<(Vec<(model::Behavior, Sources)>, Report)> {
        let (mut compiled, mut report) = (Vec::new(), Report::default());
        for path in paths {
            let name = files::display_name(path);
            if !files::has_suffix(path, ".json") {
                return Err(Error::Refused(format!(
                    "{name} is not IR; compile it with `npcc build`, and name the result in the scene"
                )));
            }
            let ir = files::read_text(path)?;
            let checked = check::check(&name, &ir);
            let sources = Sources::single(name, ir);
            report.add(checked.diagnostics, &sources);
            compiled.push(checked.behavior.map(|model| (model, sources)));
        }
        report.conclude(compiled.into_iter().collect())
    }
}

/// The NPC types of a scene.
pub struct Modules {
    /// In order of first appearance.
    pub types: Vec<SceneType>,
    /// By each way that the scene spells a module. One that was not found has been reported, and has none.
    spellings: HashMap<Box<str>, Option<usize>>,
}

#[derive(Clone)]
pub struct SceneType {
    pub path: PathBuf,
    pub behavior: Behavior,
    pub sources: Sources,
    pub think_every: u32,
    label_paths: OnceLock<Arc<[Vec<String>]>>,
}

impl SceneType {
    /// A type out of a recording, which has only its IR to show unless it was built with its sources.
    pub fn recorded(behavior: &Behavior) -> Self {
        let model = behavior.model();
        let (path, sources) = match model.files.first() {
            Some(file) => (file.clone(), model.sources.clone()),
            None => {
                let file = format!("{}.npc.json", model.name);
                (file.clone(), Sources::single(file, model.ir.clone()))
            }
        };
        Self { path: path.into(), behavior: behavior.clone(), sources, think_every: 1, label_paths: OnceLock::new() }
    }

    /// Whether it was made from other texts than `earlier` was.
    pub fn is_edited_since(&self, earlier: &Self) -> bool {
        !self.sources.iter().eq(earlier.sources.iter())
    }

    /// Every list of labels that can follow the rule in an NPC's path.
    pub fn label_paths(&self) -> &[Vec<String>] {
        self.label_paths.get_or_init(|| lower(self.behavior.model(), Cadence::EveryTick).paths)
    }
}

impl Modules {
    pub(crate) fn load(
        reader: &mut Reader,
        file: &SceneFile,
        loader: &Loader,
        compiler: &dyn Compiler,
    ) -> Result<(Self, Report)> {
        let mut finder = Finder { scene: &file.path, paths: Vec::new(), real_paths: Vec::new() };
        let mut spellings = HashMap::new();
        for json in all_entities(&file.json).filter_map(module_of) {
            let Some(module) = json.as_str().filter(|&module| !spellings.contains_key(module)) else { continue };
            spellings.insert(module.into(), finder.index(reader, module, reader.span(json), "module"));
        }
        let used = finder.paths.len();
        let mut think_every = vec![1; used];
        let settings = file.json.get("types").filter(|json| !json.is_null());
        for member in settings.and_then(|json| reader.members(json, "types")).unwrap_or_default() {
            let (field, span) = (format!("types.{}", member.key), reader.key_span(member));
            let Some(object) = reader.object(&member.value, &field, &["thinkEvery"]) else { continue };
            let ticks = reader
                .optional(&object, "thinkEvery", |reader, json, field| reader.whole(json, field, 1..=MAX_THINK_EVERY));
            match finder.index(reader, &member.key, span.clone(), "types") {
                Some(index) if index < used => think_every[index] = ticks.unwrap_or(1) as u32,
                Some(_) => {
                    reader.report(Diagnostic::new(Code::IgnoredData, span, "no entity has this module").field(field))
                }
                None => {}
            }
        }
        let (compiled, report) = compiler.compile(&finder.paths[..used])?;
        let types = compiled.into_par_iter().zip(finder.paths).zip(think_every).map(
            |(((model, sources), path), think_every)| SceneType {
                path,
                behavior: Behavior::from_model(model, loader),
                sources,
                think_every,
                label_paths: OnceLock::new(),
            },
        );
        Ok((Self { types: types.collect(), spellings }, report))
    }

    /// The index of the type that a script component's `module` names.
    pub(crate) fn index(&self, module: &str) -> Option<usize> {
        *self.spellings.get(module)?
    }
}

/// The `module` of an entity's script or player component.
pub(crate) fn module_of(entity: &Json) -> Option<&Json> {
    items(entity, "components").find_map(|component| component.get("module"))
}

/// Finds the files of modules, and numbers them.
struct Finder<'a> {
    scene: &'a Path,
    paths: Vec<PathBuf>,
    /// So that two spellings of one file are one type.
    real_paths: Vec<PathBuf>,
}

impl Finder<'_> {
    fn index(&mut self, reader: &mut Reader, module: &str, span: Span, field: &str) -> Option<usize> {
        let spellings = text::path_spellings(module);
        let in_folder = |folder: PathBuf| spellings.iter().find_map(|wanted| existing(&folder, wanted));
        let Some(path) = self.folders().find_map(in_folder) else {
            let stem = stem(&spellings[0]).unwrap_or(&spellings[0]);
            let message = format!("there is no {stem}.ts or {stem}.npc.json in the scene's folder or any above it");
            let error = Diagnostic::new(Code::InvalidScene, span, message).field(field).label("no such module");
            // The `\t` of `behaviors\town` has been read as a tab.
            let escaped = module.contains(char::is_control).then(|| json::BACKSLASH_HELP.to_owned());
            reader.report(error.maybe_help(escaped.or_else(|| self.suggest(stem))));
            return None;
        };
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        Some(self.real_paths.iter().position(|known| *known == real).unwrap_or_else(|| {
            self.real_paths.push(real);
            self.paths.push(files::display_name(&self.as_given(path)).into());
            self.paths.len() - 1
        }))
    }

    /// The scene's folder and those above it, nearest first.
    fn folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let folder = self.scene.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        std::iter::successors(Some(folder), |folder| folder.parent().map(Path::to_owned))
    }

    /// The path from the working folder if the scene's is, so that reports and replays name no folder of the machine.
    fn as_given(&self, path: PathBuf) -> PathBuf {
        let here = Path::new(".").canonicalize().ok().filter(|_| self.scene.is_relative());
        let from =
            |(up, folder): (usize, &Path)| Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(folder).ok()?));
        here.and_then(|here| here.ancestors().enumerate().find_map(from)).unwrap_or(path)
    }

    fn suggest(&self, module: &str) -> Option<String> {
        let own = module.rfind('/').map_or("", |slash| &module[..=slash]);
        [own, "behaviors/"].into_iter().find_map(|inner| {
            let names: Vec<String> = self.folders().flat_map(|folder| names_in(&folder.join(inner))).collect();
            let modules: Vec<String> =
                names.iter().filter_map(|name| Some(format!("{inner}{}", stem(name)?))).collect();
            did_you_mean(module, modules.iter().map(String::as_str))
        })
    }
}

/// The name less one of [`SUFFIXES`], if it ends with one in any letter case.
fn stem(name: &str) -> Option<&str> {
    let suffix = SUFFIXES.into_iter().find(|suffix| files::has_suffix(Path::new(name), suffix))?;
    name.get(..name.len() - suffix.len())
}

fn existing(folder: &Path, module: &str) -> Option<PathBuf> {
    // IR under a plain `.json`, as `npcc check` takes it, must be named in full.
    if stem(module).is_none() && files::has_suffix(Path::new(module), ".json") && folder.join(module).is_file() {
        return Some(folder.join(module));
    }
    let module = folder.join(stem(module).unwrap_or(module));
    let name = module.file_name()?.to_str()?;
    let exact = SUFFIXES.into_iter().map(|suffix| module.with_file_name(format!("{name}{suffix}")));
    let any_case = || names_in(module.parent()?).into_iter().find(|file| stem(file) == Some(name));
    exact.into_iter().find(|path| path.is_file()).or_else(|| Some(module.with_file_name(any_case()?)))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}
