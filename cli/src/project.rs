//! Finding behaviours and compiling them.
