//! Compiles npcc lane code to machine code with Cranelift.
