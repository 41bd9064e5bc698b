//! What the fuzz targets and the soak share.
//!
//! Scenes are read by the command's own modules. Stand-ins keep the TypeScript front end and the
//! terminal out of the build.

#![allow(dead_code, unused_imports, reason = "the command uses more of its modules than fuzzing does")]

#[path = "../../../cli/src"]
mod command {
    pub mod exit;
    pub mod files;
    pub mod level;
    pub mod scene;
}

pub mod mutate;

use std::path::{Path, PathBuf};

pub use command::scene;
use command::{exit, files, level};
use npcc_runtime::World;

extern crate self as npcc_typescript;

pub fn path_spellings(written: &str) -> Vec<String> {
    vec![written.to_owned()]
}

mod project {
    use std::path::PathBuf;

    use npcc_core::diagnostic::{Diagnostic, Sources};

    use crate::exit::{Failure, Outcome};

    pub struct Compiled {
        pub path: PathBuf,
        pub behavior: Option<npcc_core::model::Behavior>,
        pub sources: Sources,
    }

    pub fn compile_all(paths: &[PathBuf]) -> Outcome<Vec<Compiled>> {
        let compile = |path: &PathBuf| {
            let ir = crate::files::read_text(path)?;
            let behavior = npcc_core::check::check("ir", &ir).behavior.ok_or(Failure::Reported)?;
            Ok(Compiled { path: path.clone(), behavior: Some(behavior), sources: Sources::single("ir", ir) })
        };
        paths.iter().map(compile).collect()
    }

    pub fn gather(_: &[Compiled]) -> (Vec<Diagnostic>, Sources) {
        Default::default()
    }
}

pub mod report {
    use npcc_core::diagnostic::{Diagnostic, Sources, has_errors};

    use crate::exit::{Failure, Outcome};

    pub fn warn(_: impl std::fmt::Display) {}

    pub fn show(diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
        for diagnostic in diagnostics {
            std::hint::black_box((diagnostic.sentence(), sources.position(&diagnostic.primary.span)));
        }
        if has_errors(diagnostics) { Err(Failure::Reported) } else { Ok(()) }
    }
}

/// A file of the first release's fixtures.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/release-0.1").join(name)
}

/// Reads all that a host can read of a world.
pub fn inspect(world: &World) {
    for npc in world.npcs() {
        let ty = npc.npc_type();
        for (_, field) in world.facts(ty).unwrap().chain(world.props(ty).unwrap()) {
            npc.get(field).unwrap();
        }
        let (queries, route) = (world.query_reports(npc.entity()).unwrap(), world.route(npc.entity()));
        std::hint::black_box((npc.path(), npc.log(), npc.anim(), npc.pose().yaw(), queries, route));
    }
}

/// Whatever a world has come to, it can be saved, and restoring that changes nothing.
pub fn assert_saves(world: &mut World) {
    let (hash, snapshot) = (world.hash(), world.snapshot());
    assert_eq!(world.restore(&snapshot).unwrap().losses, []);
    assert_eq!(world.hash(), hash, "{:?}", snapshot.first_difference(&world.snapshot()));
}
