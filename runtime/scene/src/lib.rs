//! Reads npcc's scenes and JSON levels, and plays a scene on a [`npcc_runtime::World`].
//!
//! ```no_run
//! use npcc_runtime::Loader;
//! use npcc_scene::{Playback, Scene};
//!
//! let scene = Scene::open("scenes/gate.json", &Loader::default())?;
//! let mut playback = Playback::start(&scene, 1)?;
//! playback.run_to(scene.length())?;
//! let guard = playback.entity("guard").expect("the scene has one");
//! println!("{:?}", playback.world.pose(guard));
//! # Ok::<(), npcc_scene::Error>(())
//! ```
//!
//! It prints nothing and compiles no TypeScript. Its hidden items serve the npcc tools, and are not stable.

#![deny(clippy::print_stdout, clippy::print_stderr)]

mod declared;
mod entities;
mod error;
#[doc(hidden)]
pub mod expect;
#[doc(hidden)]
pub mod files;
mod kinds;
#[doc(hidden)]
pub mod level;
mod memory;
#[doc(hidden)]
pub mod messages;
mod modules;
mod names;
mod play;
mod playback;
mod precision;
mod reading;
mod recorded;
mod scatter;
mod scene;
mod scene_file;
mod timeline;
#[doc(hidden)]
pub mod trace;
mod values;
mod view;
#[doc(hidden)]
pub mod why;

pub use error::{Error, Report, Result};
pub use level::level_from_json;
pub use playback::Playback;
pub use scene::Scene;
#[doc(hidden)]
pub use {
    modules::{Compiler, IrOnly, SceneType},
    names::EntityNames,
    play::Play,
    playback::SceneState,
    reading::{MAX_WHOLE, position},
    recorded::{RecordedPlay, RecordingFile},
    scene_file::SceneFile,
    timeline::{Command, Entry},
    values::{EntityReader, settings},
    view::WorldView,
};
