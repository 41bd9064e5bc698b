//! A behaviour and everything that it imports, read and transpiled before any of it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use npcc_core::text;
use serde_json::Value;

use crate::files::{self, Files, Language, NotResolved};
use crate::linkage::Import;
use crate::places::{Detail, Places, Range};
use crate::transpile::{Transpiled, transpile};
use crate::{Source, limits};

/// Both names mean the SDK inside `npcc`, whatever is installed.
pub const SDK_NAMES: [&str; 2] = ["@npcc/sdk", "@argus/gameplay"];

/// Runs a CommonJS module's body. As in node, the export named `module.exports` is what `require` gives.
const COMMONJS_RUNNER: &str = r#"
__npcc_body.call(__npcc_module.exports, __npcc_module, __npcc_module.exports, (name) => {
  const found = __npcc_required.get(name);
  if (!found) throw new Error(`cannot find module ${name}`);
  return "module.exports" in found ? found["module.exports"] : /\.json$/i.test(name) ? found.default : found;
});
const __npcc_exports = __npcc_module.exports;
export { __npcc_exports as "module.exports" };
export default __npcc_exports?.__esModule ? __npcc_exports.default : __npcc_exports;
"#;

pub struct Graph {
    /// The behaviour comes first.
    pub modules: Vec<Module>,
    pub places: Places,
}

pub struct Module {
    /// What diagnostics call it.
    pub name: Arc<str>,
    /// Its path from the behaviour's folder.
    pub relative: String,
    pub text: Arc<str>,
    pub transpiled: Transpiled,
    /// The module that each specifier names, the SDK aside.
    pub resolved: BTreeMap<String, usize>,
}

impl Graph {
    /// Gives `None` for a helper module, whose imports are left for the behaviours that use it to report.
    pub fn load(
        files: &Files,
        entry: &Path,
        detail: Detail,
        on_read: &dyn Fn(&Source),
    ) -> Result<Option<Self>, Vec<Diagnostic>> {
        let given_folder = entry.parent().unwrap_or(Path::new(""));
        let folder = files.identity(given_folder);
        let mut graph = Self { modules: Vec::new(), places: Places::new(detail) };
        let mut errors = Vec::new();
        // Each file, and the import that first named it.
        let mut queue = vec![(files.identity(entry), Span::start_of(entry.to_string_lossy()))];
        let mut indices = BTreeMap::from([(queue[0].0.clone(), 0)]);
        // A file is counted when it is first named, so that a refusal need not wait for those before it to be parsed.
        let counted_size = |path: &Path| files.size(path).min(limits::FILE_SIZE);
        let mut total_size = counted_size(&queue[0].0);

        let mut next = 0;
        while let Some((identity, imported_at)) = queue.get(next).cloned() {
            let is_entry = next == 0;
            next += 1;
            let (path, relative) = if is_entry {
                (entry.to_owned(), entry.file_name().unwrap_or_default().to_string_lossy().into())
            } else {
                let relative = files::relative(&folder, &identity);
                (shown_path(files, given_folder, &relative, &identity), relative)
            };
            let language = Language::of(&identity).unwrap_or(Language::TypeScript);
            let loaded = read(files, &identity, path, &imported_at, on_read).and_then(|(name, text)| {
                let transpiled = transpile(&name, &text, language, Some((&mut graph.places, graph.modules.len())))?;
                Ok(Module { name, relative, text, transpiled, resolved: BTreeMap::new() })
            });
            let mut module = match loaded {
                Ok(module) if is_entry && module.transpiled.linkage.default_export.is_none() => return Ok(None),
                Ok(module) => module,
                Err(found) => {
                    errors.extend(found);
                    continue;
                }
            };
            for import in module.transpiled.linkage.imports.iter().filter(|it| !SDK_NAMES.contains(&&*it.specifier)) {
                let span = Span::new(module.name.clone(), import.at.clone());
                match resolve(files, &identity, import, &span) {
                    Ok(target) => {
                        let index = *indices.entry(target.clone()).or_insert_with(|| {
                            total_size += counted_size(&target);
                            queue.push((target, span.clone()));
                            queue.len() - 1
                        });
                        if total_size > limits::TOTAL_SIZE {
                            let most = limits::TOTAL_SIZE >> 20;
                            let message = format!("a behaviour and its imports may hold at most {most} MB");
                            errors.push(Diagnostic::new(Code::TooLarge, span, message));
                            return Err(errors);
                        }
                        module.resolved.insert(import.specifier.clone(), index);
                    }
                    Err(_) if import.is_optional => {}
                    Err(error) => errors.push(*error),
                }
            }
            graph.modules.push(module);
        }
        if errors.is_empty() { Ok(Some(graph)) } else { Err(errors) }
    }

    pub fn span(&self, range: Range) -> Span {
        Span::new(self.modules[range.module].name.clone(), range.bytes())
    }

    pub fn text(&self, range: Range) -> &str {
        self.modules[range.module].text.get(range.bytes()).unwrap_or_default()
    }

    /// The code of a module, as an ES module.
    pub fn code(&self, index: usize) -> String {
        let module = &self.modules[index];
        let Transpiled { code, linkage, .. } = &module.transpiled;
        let Some(seen_exports) = &linkage.commonjs_exports else {
            // `export { Name } from` cannot tell a type from a value, so a type that is asked for leaves a blank.
            let types: BTreeSet<_> = self.asked_of(index).filter(|&name| linkage.type_exports.contains(name)).collect();
            return types.into_iter().fold(code.clone(), |code, name| code + &format!("\nexport let {name};"));
        };

        // CommonJS cannot list its exports before it runs, so it gets those that anyone asks for as well.
        let exports = seen_exports.iter().chain(self.asked_of(index));
        let exports: BTreeSet<_> = exports.filter(|&name| name != "default").collect();

        // The code starts on the first line, to keep its line numbers.
        let mut wrapped = format!("function __npcc_body(module, exports, require) {{ {code}\n}}\n");
        wrapped.push_str("const __npcc_required = new Map(), __npcc_module = { exports: {} };\n");
        let required: BTreeSet<&str> = linkage.imports.iter().map(|import| &*import.specifier).collect();
        let available =
            required.into_iter().filter(|name| SDK_NAMES.contains(name) || module.resolved.contains_key(*name));
        for (number, specifier) in available.map(Value::from).enumerate() {
            let _ = writeln!(wrapped, "import * as __npcc_{number} from {specifier};");
            let _ = writeln!(wrapped, "__npcc_required.set({specifier}, __npcc_{number});");
        }
        wrapped.push_str(COMMONJS_RUNNER);
        for (number, name) in exports.into_iter().map(|name| Value::from(&**name)).enumerate() {
            let _ = writeln!(wrapped, "const __npcc_export{number} = __npcc_module.exports[{name}];");
            let _ = writeln!(wrapped, "export {{ __npcc_export{number} as {name} }};");
        }
        wrapped
    }

    /// The exports of a module that the others name.
    fn asked_of(&self, index: usize) -> impl Iterator<Item = &String> {
        let imports = self.modules.iter().flat_map(move |importer| {
            let imports = importer.transpiled.linkage.imports.iter();
            imports.filter(move |import| importer.resolved.get(&import.specifier) == Some(&index))
        });
        imports.flat_map(|import| import.names.iter().map(|(name, _)| name))
    }
}

/// `folder/../x` is shown as `x`, unless a symbolic link makes that another file.
fn shown_path(files: &Files, given_folder: &Path, relative: &str, identity: &Path) -> PathBuf {
    let joined = given_folder.join(relative);
    let short = files::normalize(&joined);
    if relative.starts_with("..") && files.identity(&short) == identity { short } else { joined }
}

type NamedText = (Arc<str>, Arc<str>);

fn read(
    files: &Files,
    identity: &Path,
    path: PathBuf,
    imported_at: &Span,
    on_read: &dyn Fn(&Source),
) -> Result<NamedText, Vec<Diagnostic>> {
    let name: Arc<str> = path.to_string_lossy().into();
    let refuse = |code, message: String| vec![Diagnostic::new(code, imported_at.clone(), message)];
    let bytes = files.read(identity).map_err(|error| refuse(Code::Import, format!("cannot read {name}: {error}")))?;
    if bytes.len() as u64 > limits::FILE_SIZE {
        return Err(refuse(Code::TooLarge, format!("{name} is larger than {} MB", limits::FILE_SIZE >> 20)));
    }
    let decoded = text::decode(&bytes);
    let text: Arc<str> = decoded.as_ref().unwrap_or_else(|error| &error.lossy).as_str().into();
    on_read(&Source { path, text: text.clone() });
    decoded.map_err(|error| vec![error.diagnostic(&name)])?;
    Ok((name, text))
}

fn resolve(files: &Files, importer: &Path, import: &Import, span: &Span) -> Result<PathBuf, Box<Diagnostic>> {
    let specifier = &import.specifier;
    let refuse = |message: String| Diagnostic::new(Code::Import, span.clone(), message);
    Err(Box::new(match files.resolve(importer, specifier) {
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
