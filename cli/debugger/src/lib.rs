//! The debugger: one page, which either talks to a live session or carries a recording.
//!
//! The page only draws. It asks for a tick, and since a scene replays exactly, any tick can be had again from the
//! checkpoint before it.
//!
//! This crate serves the `npcc` command, and is not a stable interface.

mod history;
mod notices;
mod page;
mod project;
mod replay;
mod saving;
mod server;
mod session;
mod view;

pub use project::{Draft, Project};
pub use replay::replay;
pub use server::Server;
pub use session::Session;
