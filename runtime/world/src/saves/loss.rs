//! What a migration could not keep, in a designer's words.

use std::fmt;

/// Something that a restore, a reload or a move could not keep. It displays as one sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The name of the NPC type, unless it concerns the whole world.
    pub type_name: Option<String>,
    /// What was lost, and what took its place.
    pub message: String,
    /// How many NPCs of that type it touched.
    pub npcs: usize,
}

impl Loss {
    #[doc(hidden)]
    pub fn of_world(message: String) -> Self {
        Self { type_name: None, message, npcs: 0 }
    }

    pub(super) fn of_type(type_name: &str, message: String, npcs: usize) -> Self {
        Self { type_name: Some(type_name.into()), message, npcs }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(name) = &self.type_name else { return f.write_str(&self.message) };
        write!(f, "type {name}: {} ({} NPC{})", self.message, self.npcs, if self.npcs == 1 { "" } else { "s" })
    }
}
