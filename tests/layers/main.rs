//! Keeps the layers of `docs/architecture.md` in order, by reading the `crate::` paths in the source.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::Visit;

/// Asserts that each top-level module of a crate uses only itself and the layers before its own.
fn assert_layers(source: &str, layers: &[&[&str]]) {
    let source = repository(source);
    let layer_of = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let mut faults = Vec::new();
    for file in walkdir::WalkDir::new(&source).sort_by_file_name().into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&source).unwrap();
        let is_test = path.iter().any(|part| part == "tests" || part == "tests.rs");
        if !file.file_type().is_file() || path == Path::new("lib.rs") || is_test {
            continue;
        }
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let layer = layer_of(module).unwrap_or_else(|| panic!("the module {module} is in no layer"));
        let mut used = Used { depth: path.iter().count(), modules: BTreeSet::new() };
        used.visit_file(&syn::parse_file(&fs::read_to_string(file.path()).unwrap()).unwrap());
        // A name that is no module is one of the crate's exports, which would hide where it comes from.
        let wrong = used.modules.iter().filter(|&used| used != module && layer_of(used).is_none_or(|its| its >= layer));
        faults.extend(wrong.map(|used| format!("{} uses crate::{used}", path.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The top-level names that a file reaches, outside its tests.
struct Used {
    /// How many `super`s lead from the file to the root of its crate.
    depth: usize,
    modules: BTreeSet<String>,
}

impl Used {
    fn note(&mut self, path: &[String]) {
        let supers = path.iter().take_while(|&name| name == "super").count();
        let root = if path[0] == "crate" { Some(1) } else { (supers == self.depth).then_some(supers) };
        self.modules.extend(root.and_then(|root| path.get(root)).cloned());
    }

    fn note_tree(&mut self, mut path: Vec<String>, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.note_tree(path, &step.tree);
            }
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.note_tree(path.clone(), tree)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.push(ident.to_string());
                self.note(&path);
            }
            syn::UseTree::Glob(_) => self.note(&path),
        }
    }
}

impl Visit<'_> for Used {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.note_tree(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.note(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        syn::visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            self.depth += 1;
            syn::visit::visit_item_mod(self, module);
            self.depth -= 1;
        }
    }
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[test]
fn only_the_tick_joins_the_features_of_the_runtime() {
    let features = ["host", "movement", "queries", "senses", "society"];
    assert_layers(
        "runtime/world/src",
        &[&["values"], &["storage"], &["code"], &features, &["tick"], &["saves"], &["world"]],
    );
}

#[test]
fn navigation_goes_from_geometry_to_the_level() {
    let layers: [&[&str]; _] = [
        &["float_mode", "limits", "math"],
        &["error"],
        &["spec"],
        &["geometry"],
        &["graph"],
        &["routes"],
        &["level", "formats"],
    ];
    assert_layers("runtime/nav/src", &layers);
}

#[test]
fn the_checker_and_lowering_meet_only_in_the_model() {
    let layers: [&[&str]; _] = [
        &["saved_names", "diagnostic", "lane"],
        &["text"],
        &["json", "model"],
        &["math", "program", "vocabulary"],
        &["check", "lower"],
    ];
    assert_layers("compiler/core/src", &layers);
}

#[test]
fn scenes_need_neither_typescript_nor_a_terminal() {
    let manifest = fs::read_to_string(repository("runtime/scene/Cargo.toml")).unwrap();
    for unwanted in ["npcc-typescript", "npcc-sdk", "miette", "indicatif", "clap"] {
        assert!(!manifest.contains(unwanted), "npcc-scene depends on {unwanted}");
    }
}
