//! Levels through their public interface.

mod edits;
#[cfg(feature = "formats")]
mod formats;
mod routes;
mod shapes;
mod sight;
mod support;
