//! Authoring.
