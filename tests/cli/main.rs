//! Drives the `npcc` binary as a user does.

mod authoring;
mod building;
mod debugging;
mod diagnostics;
mod inputs;
mod native;
mod recordings;
mod released;
mod routes;
mod saves;
mod scenes;
mod support;
mod watching;
