//! The debugger's server and replay pages.
