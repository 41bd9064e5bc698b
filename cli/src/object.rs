//! `npcc build --emit object`: every kernel in one object file, for hosts that may not make code at run time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use npcc_core::lane::abi::{Image, Isa, ObjectHead};
use npcc_core::lane::{Kernel, Verified};
use npcc_core::program::Program;
use rayon::prelude::*;

pub use npcc_native::Target;

use crate::exit::{Failure, Outcome};
use crate::files;

/// Writes the object, its header and a getter in the target's folder under `build`, and returns the object's path.
pub fn emit(build: &Path, target: &Target, programs: &[&Program]) -> Outcome<PathBuf> {
    let kernels = programs.iter().flat_map(|program| program.kernels());
    let distinct: BTreeMap<_, _> = kernels.map(|kernel| (kernel.content_hash(), kernel)).collect();
    let jobs: Vec<_> =
        distinct.into_values().flat_map(|kernel| target.isas().iter().map(move |&isa| (kernel, isa))).collect();
    let unable = |error: &dyn std::fmt::Display| Failure::Unable(format!("cannot compile for {target}: {error}"));
    let compile = |(kernel, isa): (&Kernel, Isa)| {
        let kernel = Verified::new(kernel).map_err(|error| unable(&error))?;
        npcc_native::compile(&kernel, isa).map_err(|error| unable(&error))
    };
    let images: Vec<Image> = jobs.into_par_iter().map(compile).collect::<Outcome<_>>()?;
    let object = npcc_native::write_object(target, images).map_err(|error| unable(&error))?;

    let path = build.join(target.to_string()).join("behaviors").with_extension(target.object_extension());
    files::write_all([
        (path.clone(), object),
        (path.with_extension("h"), header().into_bytes()),
        (path.with_extension("c"), getter().into_bytes()),
    ])?;
    Ok(path)
}

fn header() -> String {
    let (version, symbol) = (env!("CARGO_PKG_VERSION"), ObjectHead::SYMBOL);
    format!(
        r#"/* Written by npcc {version}, beside the object file that defines this symbol. */
#ifndef NPCC_BEHAVIORS_H
#define NPCC_BEHAVIORS_H

#ifdef __cplusplus
extern "C" {{
#endif

/* The native code of every behaviour in the build: set NpccLoadOptions.linked to &{symbol}. */
extern const struct NpccLinkedKernels {symbol};

#ifdef __cplusplus
}}
#endif

#endif
"#
    )
}

fn getter() -> String {
    let (version, symbol) = (env!("CARGO_PKG_VERSION"), ObjectHead::SYMBOL);
    format!(
        r#"/* Written by npcc {version}, for languages such as C# that can import a function but not a variable. */
extern const struct NpccLinkedKernels {symbol};

const struct NpccLinkedKernels *npcc_linked_behaviors(void) {{ return &{symbol}; }}
"#
    )
}
