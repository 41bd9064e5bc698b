//! The manual, embedded so that `npcc mcp` can serve it.

/// Each page's file name and Markdown, in order of name.
pub const PAGES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/pages.rs"));
