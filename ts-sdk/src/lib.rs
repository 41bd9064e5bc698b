//! The files of the TypeScript SDK, embedded so that `npcc` needs neither node nor a network.

/// A file of the SDK.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct File {
    /// Its name, without folder or extension.
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! files {
    ($folder:literal, $extension:literal: $($name:literal)*) => {
        &[$(File { name: $name, text: include_str!(concat!("../", $folder, "/", $name, $extension)) },)*]
    };
}

/// The modules of the builder, in TypeScript. Authors import `index`, and the compiler drives `hooks` and `sandbox`.
pub const BUILDER: &[File] = files!("builder", ".ts":
    "declarations" "emit" "expressions" "graphs" "hooks" "index" "npc" "places" "rules" "sandbox" "tasks" "written");

/// The declaration files that give an editor the SDK's types. The entry is `index`.
pub const TYPES: &[File] = files!("types", ".d.ts":
    "actions" "declarations" "expressions" "graphs" "index" "queries" "reads" "settings" "tasks" "terrain" "things");

/// Ready-made behaviours, each a module that imports nothing but the SDK.
pub const PACKS: &[File] = files!("packs", ".ts":
    "flock" "night-watchman" "patrol-guard" "platformer-enemy" "racer" "schedule-villager" "squad-soldier"
    "stealth-guard" "swarmer" "tactician" "turret");

/// Ready-made behaviours that each load the graph of the same name in [`GRAPHS`], as `./NAME.graph.json`.
pub const GRAPH_PACKS: &[File] =
    files!("template/graphs", ".ts": "coward-tree" "guard-tree" "hunter-machine" "sentry-tree");

/// The graphs of [`GRAPH_PACKS`], as JSON.
pub const GRAPHS: &[File] =
    files!("template/graphs", ".graph.json": "coward-tree" "guard-tree" "hunter-machine" "sentry-tree");

/// The files of a new project, as paths and texts. It expects [`TYPES`] in [`TEMPLATE_TYPES_FOLDER`].
pub const TEMPLATE: &[(&str, &str)] = &[
    ("behaviors/guard.ts", include_str!("../template/behaviors/guard.ts")),
    ("scenes/gate.json", include_str!("../template/scenes/gate.json")),
    ("tsconfig.json", include_str!("../template/tsconfig.template.json")),
    (".gitignore", ".npcc/\n"),
];

pub const TEMPLATE_TYPES_FOLDER: &str = "types/npcc";

/// The files of a new web game, which gets its types from npm.
pub const WEB_TEMPLATE: &[(&str, &str)] = &[
    ("behaviors/zombie.ts", include_str!("../template/web/behaviors/zombie.ts")),
    ("src/main.ts", include_str!("../template/web/src/main.ts")),
    ("src/controls.ts", include_str!("../template/web/src/controls.ts")),
    ("src/town.ts", include_str!("../template/web/src/town.ts")),
    ("src/view.ts", include_str!("../template/web/src/view.ts")),
    ("index.html", include_str!("../template/web/index.html")),
    ("vite.config.ts", include_str!("../template/web/vite.config.ts")),
    ("package.json", include_str!("../template/web/package.template.json")),
    ("tsconfig.json", include_str!("../template/web/tsconfig.template.json")),
    (".gitignore", "node_modules/\ndist/\n"),
];
