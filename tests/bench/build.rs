//! Builds the bridges to Recast and Detour, where those are installed.

use std::path::Path;

const HEADERS: &str = "/usr/include/recastnavigation";
const BRIDGES: [&str; 2] = ["src/suites/crowd/detour.cpp", "src/suites/navmesh/detour.cpp"];

fn main() {
    BRIDGES.iter().chain([&HEADERS]).for_each(|path| println!("cargo::rerun-if-changed={path}"));
    println!("cargo::rustc-check-cfg=cfg(detour)");
    if Path::new(HEADERS).join("DetourCrowd.h").exists() {
        cc::Build::new().cpp(true).include(HEADERS).files(BRIDGES).compile("detour_bridge");
        ["DetourCrowd", "Detour", "Recast"].iter().for_each(|library| println!("cargo::rustc-link-lib={library}"));
        println!("cargo::rustc-cfg=detour");
    }
}
