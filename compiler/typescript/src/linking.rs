//! Joins a graph's modules into what the engine loads, which is only ES modules.
//!
//! A CommonJS module is a function that the SDK's `sandbox.ts` calls when it is first required. An ES module reaches
//! one through a facade, which requires it and exports its names.

use std::collections::BTreeSet;
use std::fmt::Write;

use npcc_core::diagnostic::{Code, Diagnostic, Span, did_you_mean, list};
use serde_json::Value;

use crate::files::Language;
use crate::linkage::{Import, ImportKind};
use crate::modules::{ModuleGraph, SDK_EXPORTS, Target};

impl ModuleGraph {
    /// The code of an ES module, or the facade of a CommonJS module or of the SDK.
    pub fn code(&self, target: Target) -> String {
        let mut code = match target {
            Target::Module(index) if self.modules[index].transpiled.linkage.is_commonjs => return self.facade(index),
            Target::Module(index) => self.modules[index].transpiled.code.clone(),
            Target::Sdk => r#"export * from "sdk:index";"#.to_owned(),
        };
        // `export { T } from` may pass on a type. The engine insists that the name exists, so it is given a dummy.
        let asked = self.imports_of(target).flat_map(|import| &import.names).filter(|name| name.may_be_type);
        let is_declared =
            |name: &str| self.module(target).is_some_and(|module| module.transpiled.linkage.exports.contains_key(name));
        let types = asked.map(|name| &*name.name).filter(|name| !is_declared(name) && !self.provides(target, name));
        for (number, name) in BTreeSet::from_iter(types).into_iter().map(Value::from).enumerate() {
            let _ = write!(code, "\nlet __npcc_type{number}; export {{ __npcc_type{number} as {name} }};");
        }
        code
    }

    fn facade(&self, index: usize) -> String {
        let mut code = String::from(r#"import { load, modules } from "sdk:sandbox";"#);
        let is_commonjs = |index: usize| self.modules[index].transpiled.linkage.is_commonjs;
        let required =
            self.reachable(index, |importer, import| import.kind == ImportKind::Require && is_commonjs(importer));
        for other in required.into_iter().filter(|&other| !is_commonjs(other) && self.errors_under(other).is_empty()) {
            let value = if self.modules[other].language == Language::Json { ".default" } else { "" };
            let _ = writeln!(code, r#"import * as m{other} from "module:{other}";"#);
            let _ = writeln!(code, "modules.set({other}, {{ exports: m{other}{value} }});");
        }
        let _ = writeln!(code, "const all = load({index}); export default all?.__esModule ? all.default : all;");

        // CommonJS cannot list its exports before it runs, so it gets those that anyone asks for as well.
        let passes_on = |importer: usize, import: &Import| {
            self.modules[importer].transpiled.linkage.passes_on.contains(&import.specifier)
        };
        let seen = self
            .reachable(index, passes_on)
            .into_iter()
            .flat_map(|source| self.modules[source].transpiled.linkage.exports.keys());
        let asked = self.imports_of(Target::Module(index));
        let asked = asked.flat_map(|import| import.names.iter().map(|name| &name.name).chain(&import.members));
        let names: BTreeSet<&str> =
            seen.chain(asked).map(String::as_str).filter(|name| !["default", "__esModule"].contains(name)).collect();
        for (number, name) in names.into_iter().map(Value::from).enumerate() {
            let _ = writeln!(code, "const e{number} = all?.[{name}]; export {{ e{number} as {name} }};");
        }
        code
    }

    /// The errors in a module and its imports. Those behind a `require` count only when that call runs.
    pub fn errors_under(&self, index: usize) -> Vec<Diagnostic> {
        let needed = self.reachable(index, |_, import| import.kind != ImportKind::Require);
        needed.into_iter().flat_map(|index| self.modules[index].errors.clone()).collect()
    }

    /// An error for each value that a module imports and its source does not export.
    pub fn missing_exports(&self, index: usize) -> Vec<Diagnostic> {
        let module = &self.modules[index];
        let imports = module.transpiled.linkage.imports.iter();
        let imports =
            imports.filter_map(|import| Some((import, *module.resolved.get(&import.specifier)?.as_ref().ok()?)));
        let names = imports.flat_map(|(import, target)| import.names.iter().map(move |name| (import, target, name)));
        let missing = names.filter(|(_, target, name)| !name.may_be_type && !self.provides(*target, &name.name));
        let errors = missing.map(|(import, target, name)| {
            let help = match self.module(target) {
                None => format!(
                    "it exports {}; the rest is given to callbacks, as in `rules: ({{ act, rule }}) =>`",
                    list(SDK_EXPORTS)
                ),
                Some(source) if source.language == Language::Json => {
                    "JSON has only a default export: write `import data from ...`".into()
                }
                Some(source) => did_you_mean(&name.name, source.transpiled.linkage.exports.keys().map(String::as_str))
                    .unwrap_or_else(|| "export it there; if it is a type, write `import type` or `export type`".into()),
            };
            let message = format!("{} has no export named {}", import.specifier, name.name);
            Diagnostic::new(Code::Import, Span::new(module.name.clone(), name.at.clone()), message).help(help)
        });
        errors.collect()
    }

    /// Whether `name` may be a value that `target` exports. A module that could not be read gets the benefit of the doubt.
    fn provides(&self, target: Target, name: &str) -> bool {
        let (mut pending, mut seen) = (vec![(target, name, true)], BTreeSet::new());
        while let Some((target, name, is_by_name)) = pending.pop() {
            let Some(module) = self.module(target) else {
                if SDK_EXPORTS.contains(&name) {
                    return true;
                }
                continue;
            };
            let linkage = &module.transpiled.linkage;
            if !module.is_readable || (linkage.is_commonjs && is_by_name) {
                return true;
            }
            let sources: Vec<(&String, &str, bool)> = match linkage.exports.get(name) {
                _ if !seen.insert((target, name)) => continue,
                Some(None) => return true,
                Some(Some((specifier, inner))) => vec![(specifier, inner, true)],
                None => linkage
                    .passes_on
                    .iter()
                    .filter(|_| name != "default")
                    .map(|specifier| (specifier, name, false))
                    .collect(),
            };
            for (specifier, name, is_by_name) in sources {
                match module.resolved.get(specifier) {
                    Some(Ok(source)) => pending.push((*source, name, is_by_name)),
                    _ => return true,
                }
            }
        }
        false
    }

    /// The modules that `first` leads to by the imports that `follows` accepts, itself included.
    fn reachable(&self, first: usize, follows: impl Fn(usize, &Import) -> bool) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::from([first]), vec![first]);
        while let Some(index) = pending.pop() {
            let module = &self.modules[index];
            for import in module.transpiled.linkage.imports.iter().filter(|import| follows(index, import)) {
                if let Some(&Ok(Target::Module(next))) = module.resolved.get(&import.specifier)
                    && found.insert(next)
                {
                    pending.push(next);
                }
            }
        }
        found
    }

    fn imports_of(&self, target: Target) -> impl Iterator<Item = &Import> {
        let importers = self.importers.get(&target).into_iter().flatten();
        importers.map(|&(module, import)| &self.modules[module].transpiled.linkage.imports[import])
    }
}
