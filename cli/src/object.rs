//! Object files for hosts that may not generate code.
