//! The flags that several commands share.

use std::sync::Arc;

use clap::ValueEnum;
use npcc_runtime::{Backend, CodeOrigin};
use npcc_scene::{Playback, Scene};

use crate::report;

/// How a scene is run. Neither setting changes a result.
#[derive(Clone, Default, clap::Args)]
pub struct Engine {
    /// How many threads a tick may use; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: u16,
    /// What runs the behaviours
    #[arg(long, value_enum, default_value_t)]
    backend: BackendName,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum BackendName {
    #[default]
    Native,
    Interpreter,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// For a person
    #[default]
    Human,
    /// One JSON document on stdout
    Json,
}

impl Engine {
    pub fn backend(&self) -> Backend {
        if self.backend == BackendName::Native { Backend::Native } else { Backend::Interpreter }
    }

    pub fn threads(&self) -> usize {
        self.threads.into()
    }

    /// Starts a scene, and warns of each type that was meant to run as native code and does not.
    pub fn start(&self, scene: &Arc<Scene>) -> npcc_scene::Result<Playback> {
        let playback = Playback::start(scene, self.threads())?;
        for (npc_type, scene_type) in playback.world.types().zip(&scene.modules.types) {
            if let (BackendName::Native, Ok(CodeOrigin::Interpreted(reason))) =
                (self.backend, playback.world.code_origin(npc_type))
            {
                report::warn(format!(
                    "{} runs in the interpreter, which is many times slower: {reason}",
                    scene_type.behavior.name()
                ));
            }
        }
        Ok(playback)
    }
}
