//! The IR, checker and lane code of npcc.
