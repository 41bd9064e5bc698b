//! The C interface to the npcc runtime.
