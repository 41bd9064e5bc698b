//! Levels through their public interface.

mod edits;
#[cfg(feature = "formats")]
mod formats;
mod routes;
mod sight;
mod support;
