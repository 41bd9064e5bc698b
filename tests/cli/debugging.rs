//! Debugging.
