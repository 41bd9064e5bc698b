//! The words of the language, as tables. The checker and the manual's list of them are both driven from here.

mod actions;
mod operations;
mod reads;

pub use actions::{ACTIONS, ActionWord, Param, ParamKind};
pub use operations::{OPERATIONS, Op, Operation};
pub use reads::{Meaning, Needs, READS, ReadWord, Sense};

use crate::model::Type;

/// What can be read of an entity besides its [`OPERATIONS`], each as it is written and with its type.
pub const ENTITY_READS: [(&str, &str, &str); 5] = [
    ("yaw", ".yaw", "num"),
    ("light", ".light", "num"),
    ("has", ".has(Trait)", "bool"),
    ("as", ".as(Trait).name", "the fact's type"),
    ("claims", ".claims(name)", "num"),
];

/// A type as messages name it.
pub fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Number => "num",
        Type::Bool => "bool",
        Type::Point => "point",
        Type::Entity => "entity",
        Type::Enum => "enum",
    }
}
