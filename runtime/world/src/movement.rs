//! From the intent that a kernel leaves to where each body ends up.

pub(crate) mod animation;
pub(crate) mod areas;
pub(crate) mod avoidance;
pub(crate) mod controllers;
pub(crate) mod fixed;
mod flat;
mod goal_lag;
pub(crate) mod hover;
mod modes;
pub(crate) mod motion;
pub(crate) mod navigation;
pub(crate) mod neighbours;
pub(crate) mod shoves;
