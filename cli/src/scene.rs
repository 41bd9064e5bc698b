//! Scenes, and playing them.
