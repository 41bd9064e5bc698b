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

/// The modules of the builder, in TypeScript. Authors import `index`, and the compiler drives `hooks`.
pub const BUILDER: &[File] = files!("builder", ".ts":
    "declarations" "emit" "expressions" "graphs" "hooks" "index" "npc" "places" "rules" "tasks" "written");
