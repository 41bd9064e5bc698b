//! Traits and messages: the named sets of values through which types read and tell one another.

use super::FactKind;

/// An index into [`super::Behavior::traits`].
pub type TraitId = usize;
/// An index into [`super::Behavior::messages`].
pub type MessageId = usize;

/// A trait with its facts, or a message with its payload. Types that use one name must agree on all of this.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub name: String,
    /// In order of name, so that the order in which they were written means nothing.
    pub fields: Vec<(String, FactKind)>,
}

impl Shape {
    pub fn position(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|(name, _)| name == field)
    }

    /// Where a field starts among the words of a payload. One past the last field gives their number.
    pub fn offset(&self, field: usize) -> usize {
        self.fields[..field].iter().map(|(_, kind)| kind.width()).sum()
    }
}
