//! A behaviour and everything that it imports, read and transpiled before any of it runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use npcc_core::text;

use crate::files::{self, Files, Language, NotResolved};
use crate::linkage::{Import, ImportKind};
use crate::places::{Detail, Places, Range};
use crate::transpile::{Transpiled, Treatment, transpile};
use crate::{Source, limits, packages};

/// Both names mean the SDK inside `npcc`, whatever is installed.
pub const SDK_NAMES: [&str; 2] = ["@npcc/sdk", "@argus/gameplay"];
pub const SDK_EXPORTS: [&str; 10] =
    ["npc", "thing", "trait", "message", "t", "q", "step", "bossFacts", "seconds", "Door"];

pub struct ModuleGraph {
    /// The behaviour comes first.
    pub modules: Vec<Module>,
    /// Each import of a target, as a module and an index into its imports.
    pub importers: BTreeMap<Target, Vec<(usize, usize)>>,
    pub places: Places,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Sdk,
    Module(usize),
}

pub struct Module {
    /// What diagnostics call it.
    pub name: Arc<str>,
    /// Its path from the behaviour's folder.
    pub relative: String,
    pub language: Language,
    /// It is part of a package that knows nothing of the SDK, and so is not marked.
    pub is_library: bool,
    /// If not, `transpiled` is empty.
    pub is_readable: bool,
    pub text: Arc<str>,
    pub transpiled: Transpiled,
    /// What each specifier names, or why it names nothing.
    pub resolved: BTreeMap<String, Result<Target, String>>,
    pub errors: Vec<Diagnostic>,
}

impl ModuleGraph {
    /// Gives `None` for a helper module, whose imports are left for the behaviours that use it to report.
    pub fn load(
        files: &Files,
        entry: &Path,
        detail: Detail,
        on_read: &dyn Fn(&Source),
    ) -> Result<Option<Self>, Vec<Diagnostic>> {
        let given_folder = entry.parent().unwrap_or(Path::new(""));
        let folder = files.identity(given_folder);
        let mut graph = Self { modules: Vec::new(), importers: BTreeMap::new(), places: Places::new(detail) };
        let mut queue = Queue::default();
        queue.add(files, files.identity(entry), &Span::start_of(entry.to_string_lossy()));

        while let Some((identity, imported_at)) = queue.named.get(graph.modules.len()).cloned() {
            let is_entry = graph.modules.is_empty();
            let (path, relative) = if is_entry {
                (entry.to_owned(), entry.file_name().unwrap_or_default().to_string_lossy().into())
            } else {
                let relative = files::relative(&folder, &identity);
                (shown_path(files, given_folder, &relative, &identity), relative)
            };
            let (text, unreadable) = read(files, &identity, &path, &imported_at);
            on_read(&Source { path: path.clone(), text: text.clone() });
            let mut module = Module {
                name: path.to_string_lossy().into(),
                relative,
                language: Language::of(&identity).unwrap_or(Language::TypeScript),
                is_library: !is_entry && is_library(files, &identity, &text),
                is_readable: false,
                text,
                transpiled: Transpiled::default(),
                resolved: BTreeMap::new(),
                errors: Vec::from_iter(unreadable),
            };
            graph.transpile(&mut module, packages::is_installed(&identity));
            if is_entry && module.is_readable && module.transpiled.linkage.default_export.is_none() {
                return Ok(None);
            }
            graph.resolve_imports(&mut module, files, &mut queue)?;
            graph.modules.push(module);
        }
        for index in 0..graph.modules.len() {
            let missing = graph.missing_exports(index);
            graph.modules[index].errors.extend(missing);
        }
        let errors = graph.errors_under(0);
        if errors.is_empty() { Ok(Some(graph)) } else { Err(errors) }
    }

    /// Transpiles the module that is about to be added.
    fn transpile(&mut self, module: &mut Module, is_installed: bool) {
        if module.errors.is_empty() {
            let marking = (!module.is_library).then_some((&mut self.places, self.modules.len()));
            match transpile(&module.name, &module.text, module.language, Treatment { marking, is_installed }) {
                Ok(transpiled) => (module.transpiled, module.is_readable) = (transpiled, true),
                Err(errors) => module.errors = errors,
            }
        }
    }

    /// Finds and queues the imports of the module that is about to be added. Fails only if they are too large.
    fn resolve_imports(
        &mut self,
        module: &mut Module,
        files: &Files,
        queue: &mut Queue,
    ) -> Result<(), Vec<Diagnostic>> {
        let index = self.modules.len();
        let [entry, importer] = [0, index].map(|index| queue.named[index].0.clone());
        for (number, import) in module.transpiled.linkage.imports.iter().enumerate() {
            let span = Span::new(module.name.clone(), import.at.clone());
            let target = if SDK_NAMES.contains(&&*import.specifier) {
                Ok(Target::Sdk)
            } else {
                resolve(files, &entry, &importer, import, &span)
                    .map(|file| Target::Module(queue.add(files, file, &span)))
            };
            if queue.bytes > limits::TOTAL_SIZE {
                let message = format!("a behaviour and its imports may hold at most {} MB", limits::TOTAL_SIZE >> 20);
                return Err(vec![Diagnostic::new(Code::TooLarge, span, message)]);
            }
            match &target {
                Ok(target) => self.importers.entry(*target).or_default().push((index, number)),
                Err(error) if import.kind == ImportKind::Static => module.errors.push((**error).clone()),
                Err(_) => {}
            }
            module.resolved.insert(import.specifier.clone(), target.map_err(|error| error.message));
        }
        Ok(())
    }

    pub fn module(&self, target: Target) -> Option<&Module> {
        let Target::Module(index) = target else { return None };
        self.modules.get(index)
    }

    pub fn span(&self, range: Range) -> Span {
        Span::new(self.modules[range.module].name.clone(), range.bytes())
    }

    pub fn text(&self, range: Range) -> &str {
        self.modules[range.module].text.get(range.bytes()).unwrap_or_default()
    }
}

/// The files to load, each once, in the order that they become modules.
#[derive(Default)]
struct Queue {
    /// Each file's identity, and the import that first named it.
    named: Vec<(PathBuf, Span)>,
    indices: BTreeMap<PathBuf, usize>,
    /// A file is counted when it is first named, so that a refusal need not wait for those before it to be parsed.
    bytes: u64,
}

impl Queue {
    /// Gives the index of the file's module.
    fn add(&mut self, files: &Files, identity: PathBuf, imported_at: &Span) -> usize {
        *self.indices.entry(identity).or_insert_with_key(|identity| {
            self.bytes += files.size(identity).min(limits::FILE_SIZE);
            self.named.push((identity.clone(), imported_at.clone()));
            self.named.len() - 1
        })
    }
}

/// Whether a module or a `package.json` mentions the SDK, by either name.
pub fn names_sdk(text: &str) -> bool {
    SDK_NAMES.iter().any(|name| text.contains(name))
}

/// Whether a module is in a package that knows nothing of the SDK. Such code may test an expression for truth, as it
/// would any object; in a package of helpers for behaviours, that is a mistake.
fn is_library(files: &Files, module: &Path, text: &str) -> bool {
    let manifest = packages::manifest_of(module).map(|manifest| files.read(&manifest).unwrap_or_default());
    manifest.is_some_and(|manifest| !names_sdk(&String::from_utf8_lossy(&manifest)) && !names_sdk(text))
}

/// `folder/../x` is shown as `x`, unless a symbolic link makes that another file.
fn shown_path(files: &Files, given_folder: &Path, relative: &str, identity: &Path) -> PathBuf {
    let joined = given_folder.join(relative);
    let short = files::normalize(&joined);
    let shown = if relative.starts_with("..") && files.identity(&short) == identity { short } else { joined };
    // A Windows path that starts with `\\?\` means nothing with other slashes.
    let plain = shown.to_str().filter(|shown| cfg!(windows) && !shown.starts_with(r"\\?\"));
    plain.map(|shown| shown.replace('\\', "/").into()).unwrap_or(shown)
}

/// As much of a file's text as there is to show, and why that is not the whole of it.
fn read(files: &Files, identity: &Path, path: &Path, imported_at: &Span) -> (Arc<str>, Option<Diagnostic>) {
    let name = path.to_string_lossy();
    let refuse = |code, message: String| ("".into(), Some(Diagnostic::new(code, imported_at.clone(), message)));
    match files.read(identity) {
        Err(error) => refuse(Code::Import, format!("cannot read {name}: {error}")),
        Ok(bytes) if bytes.len() as u64 > limits::FILE_SIZE => {
            refuse(Code::TooLarge, format!("{name} is larger than {} MB", limits::FILE_SIZE >> 20))
        }
        Ok(bytes) => match text::decode(&bytes) {
            Ok(text) => (text.into(), None),
            Err(error) => (error.lossy.as_str().into(), Some(error.diagnostic(&name))),
        },
    }
}

fn resolve(
    files: &Files,
    entry: &Path,
    importer: &Path,
    import: &Import,
    span: &Span,
) -> Result<PathBuf, Box<Diagnostic>> {
    let specifier = &import.specifier;
    let refuse = |message: String| Diagnostic::new(Code::Import, span.clone(), message);
    Err(Box::new(match files.resolve(entry, importer, specifier, import.kind) {
        Ok(target) if Language::of(&target).is_some() => return Ok(target),
        Ok(_) => refuse(format!("cannot import {specifier}: it is not TypeScript, JavaScript or JSON"))
            .help("data must be in a .json, .esbt or .esfsm file"),
        Err(_) if specifier.starts_with("node:") || ["fs", "path", "os", "crypto", "http"].contains(&&**specifier) => {
            refuse(format!("cannot import {specifier}: a behaviour has no access to node's modules"))
                .help("import data as a .json file")
        }
        Err(NotResolved::Broken(cause)) => refuse(format!("cannot find module {specifier}: {cause}")),
        Err(NotResolved::Missing) => {
            let neighbours = files.neighbours(importer, specifier);
            let known = neighbours.iter().map(String::as_str).chain(SDK_NAMES);
            let hint = "install the package, map it in the `paths` of tsconfig.json, or start a file's path with ./";
            let hint = (!files::is_relative(specifier)).then(|| hint.to_owned());
            refuse(format!("cannot find module {specifier}")).maybe_help(did_you_mean(specifier, known).or(hint))
        }
    }))
}
