//! Copying state without allocating.

/// Implements `Clone` so that `clone_from` reuses each field's allocation, which the derived one does
/// not. Checkpoints rely on it. Leaving a field out does not compile.
macro_rules! clone_in_place {
    ($type:ident { $($field:ident),* $(,)? }) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

pub(crate) use clone_in_place;
