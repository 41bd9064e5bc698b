//! Warnings that need the whole type.

use super::checker::Checker;
use crate::model::Behavior;

impl Checker<'_> {
    pub fn warn(&mut self, _: &Behavior) {}
}
