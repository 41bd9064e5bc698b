//! From the intent that a kernel leaves to where each body ends up.

pub(crate) mod animation;
pub(crate) mod areas;
pub(crate) mod controllers;
pub(crate) mod motion;
pub(crate) mod navigation;
