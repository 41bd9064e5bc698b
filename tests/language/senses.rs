//! Senses.
