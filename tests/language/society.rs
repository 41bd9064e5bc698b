//! Society.
