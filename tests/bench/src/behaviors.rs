//! Behaviours, built by the `npcc` command and loaded as a game loads them.

use std::path::{Path, PathBuf};
use std::process::Command;

use npcc_runtime::Behavior;

/// The compiler that `NPCC` names.
pub fn npcc() -> Command {
    Command::new(std::env::var_os("NPCC").expect("run the benchmarks through tests/bench/run, or set NPCC"))
}

/// A file of this package.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// `behaviors/NAME.ts`.
pub fn load(name: &str) -> Behavior {
    build(&path(&format!("behaviors/{name}.ts")), name)
}

/// A module given as text.
pub fn from_source(source: &str) -> Behavior {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("npc.ts");
    std::fs::write(&file, source).unwrap();
    build(&file, "npc")
}

/// A type given by the fields of its `npc({ ... })`.
pub fn from_fields(fields: &str) -> Behavior {
    from_source(&format!("import {{ npc, q, t }} from '@npcc/sdk'\nexport default npc({{ {fields} }})"))
}

fn build(file: &Path, module: &str) -> Behavior {
    let out = tempfile::tempdir().unwrap();
    let built = npcc().arg("build").arg(file).arg("-o").arg(out.path()).output().expect("npcc should start");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let behavior = Behavior::load(out.path(), module).unwrap();
    assert!(behavior.code_origin().is_native(), "{:?}", behavior.code_origin());
    behavior
}
