//! Lists the manual's pages, so that a new one needs no entry anywhere.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = env::current_dir()?;
    let mut names = Vec::new();
    for entry in fs::read_dir(&folder)? {
        names.extend(entry?.file_name().into_string().ok().filter(|name| name.ends_with(".md")));
    }
    names.sort();
    let pages: Vec<String> =
        names.iter().map(|name| format!("({name:?}, include_str!({:?}))", folder.join(name))).collect();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("pages.rs"), format!("[{}]", pages.join(", ")))
}
