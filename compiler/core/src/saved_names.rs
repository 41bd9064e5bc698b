//! Spellings that saved games depend on.
//!
//! Lowering names columns, and fingerprints the tasks whose progress they hold, with the `Debug` text of a few enums.
//! Were that derived, renaming a variant would silently restart every saved task.

/// Implements `Debug` for an enum of plain variants with spellings that never change.
macro_rules! debug_as_saved {
    ($type:ident { $($variant:ident = $spelling:literal),* $(,)? }) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(match self { $(Self::$variant => $spelling),* })
            }
        }
    };
}
pub(crate) use debug_as_saved;
