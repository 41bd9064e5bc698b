//! Builds the bridge to DetourCrowd, where that is installed.

use std::path::Path;

const HEADERS: &str = "/usr/include/recastnavigation";
const BRIDGE: &str = "src/suites/crowd/detour.cpp";

fn main() {
    println!("cargo::rerun-if-changed={BRIDGE}");
    println!("cargo::rerun-if-changed={HEADERS}");
    println!("cargo::rustc-check-cfg=cfg(detour)");
    if Path::new(HEADERS).join("DetourCrowd.h").exists() {
        cc::Build::new().cpp(true).include(HEADERS).file(BRIDGE).compile("detour_bridge");
        println!("cargo::rustc-link-lib=DetourCrowd");
        println!("cargo::rustc-link-lib=Detour");
        println!("cargo::rustc-cfg=detour");
    }
}
