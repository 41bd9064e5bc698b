//! The header and the C# declarations are checked in, so that using them needs no generator.
//! `NPCC_UPDATE=1 cargo test -p npcc-c` writes them afresh.

mod csharp;

use cbindgen::{Bindings, Builder, Config};

fn bindings() -> Bindings {
    let mut config = Config::from_file("cbindgen.toml").unwrap();
    config.after_includes = Some(format!("\n#define NPCC_VERSION {:?}", env!("CARGO_PKG_VERSION")));
    Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap()
}

#[track_caller]
fn assert_current(path: &str, generated: &str) {
    if std::env::var_os("NPCC_UPDATE").is_some() {
        std::fs::write(path, generated).unwrap();
    }
    let checked_in = std::fs::read_to_string(path).unwrap();
    assert!(checked_in.lines().eq(generated.lines()), "{path} is stale: run NPCC_UPDATE=1 cargo test -p npcc-c");
}

#[test]
fn the_header_is_current() {
    let mut header = Vec::new();
    bindings().write(&mut header);
    // Renaming a type to a pointer leaves a space after its star, and a `const` before it in the wrong place.
    let header = String::from_utf8(header).unwrap().replace("const const char * *", "const char *const *");
    assert_current("include/npcc.h", &header.replace("char * ", "char *").replace("NpccWorld * ", "NpccWorld *"));
}

#[test]
fn the_csharp_declarations_are_current() {
    assert_current("csharp/Native.g.cs", &csharp::declarations(&bindings()));
}

/// Their functions are told the size that the host knows, so they may gain fields at the end.
const GROWING: [&str; 5] = ["NpccTerrainOptions", "NpccArea", "NpccDoor", "NpccCrossing", "NpccClaim"];

/// Hosts allocate these and step through arrays of them, so a field added to one would corrupt their memory.
#[test]
fn the_released_structs_keep_their_fields() {
    let declarations = |path: &str| -> String {
        let header = std::fs::read_to_string(path).unwrap();
        header.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect()
    };
    let current = declarations("include/npcc.h");
    let released = ["0.1", "0.2"]
        .map(|version| declarations(&format!("../../tests/fixtures/programs-{version}/runtime/c/include/npcc.h")))
        .concat();
    let structs = released.split("typedef struct ").skip(1).filter_map(|rest| rest.split_inclusive('}').next());
    let with_fields: Vec<&str> =
        structs.filter(|text| text.split(' ').nth(1).is_some_and(|next| next.starts_with('{'))).collect();
    assert!(with_fields.len() > 35, "{with_fields:?}");
    for text in with_fields {
        let may_grow = GROWING.contains(&text.split(' ').next().unwrap());
        let kept = if may_grow { text.trim_end_matches('}') } else { text };
        assert!(current.contains(kept), "add a new struct in place of changing {text}");
    }
}
