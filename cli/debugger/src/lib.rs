//! The debugger: one page, which either talks to a live session or carries a replay.
//!
//! The page only draws. It asks for a tick, and since scenes and recordings replay exactly, any tick can be had again from the
//! checkpoint before it.
//!
//! This crate serves the `npcc` command, and is not a stable interface.

mod flashes;
mod history;
mod notices;
mod page;
mod project;
mod recording_session;
mod replay;
mod request;
mod saving;
mod scene_session;
mod server;
mod stamps;
mod status;
mod view;

pub use project::{Draft, Project};
pub use recording_session::RecordingSession;
pub use replay::replay;
pub use request::Session;
pub use scene_session::SceneSession;
pub use server::Server;
