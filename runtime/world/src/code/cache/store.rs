//! Fills the cache, for `npcc build`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use npcc_core::lane::abi::{Image, Isa};
use npcc_core::lane::{Kernel, Verified};
use npcc_core::program::Program;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

/// Stores the kernels of each type, which is given as its IR and its programs, and says for each
/// whether it had all been there already.
///
/// Kernels alone could not say that, since types share them and some edits leave them as they are. So
/// each type also gets a receipt, which is named by its IR and lists its kernels.
#[doc(hidden)]
pub fn store_native_code(folder: &Path, types: &[(&str, &[Program])]) -> io::Result<Vec<bool>> {
    std::fs::create_dir_all(folder)?;
    let Some(isa) = Isa::supported().next() else { return Ok(vec![false; types.len()]) };
    let kernels: Vec<Vec<(u128, &Kernel)>> = types
        .par_iter()
        .map(|(_, programs)| programs.iter().flat_map(Program::kernels).map(|k| (k.content_hash(), k)).collect())
        .collect();
    let mut missing: BTreeMap<u128, &Kernel> = kernels.iter().flatten().copied().collect();
    missing.retain(|&hash, _| super::read(folder, hash, isa).is_err());
    missing.par_iter().try_for_each(|(&hash, kernel)| {
        let image = npcc_native::compile(&Verified::new(kernel).map_err(io::Error::other)?, isa);
        publish(&super::entry_path(folder, hash, isa), &encode(&image.map_err(io::Error::other)?))
    })?;

    let store_receipt = |ir: &str, kernels: &[(u128, &Kernel)]| {
        let path = folder.join(format!("{:032x}.{isa}.type", xxh3_128(ir.as_bytes())));
        let receipt: String = kernels.iter().map(|(hash, _)| format!("{hash:032x}\n")).collect();
        let was_there = std::fs::read(&path).is_ok_and(|found| found == receipt.as_bytes());
        if !was_there {
            publish(&path, receipt.as_bytes())?;
        }
        Ok(was_there && kernels.iter().all(|(hash, _)| !missing.contains_key(hash)))
    };
    types.iter().zip(&kernels).map(|((ir, _), kernels)| store_receipt(ir, kernels)).collect()
}

fn encode(image: &Image) -> Vec<u8> {
    let mut contents = Vec::new();
    image.manifest.write(&mut contents);
    contents.extend(&image.code);
    [&xxh3_128(&contents).to_le_bytes(), &contents[..]].concat()
}

/// Renames a finished file into place. It need not reach the disk first, as a torn one fails its check.
fn publish(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opened by hand so that it gets ordinary permissions, and not a temporary file's private ones.
    let create = |path: &Path| std::fs::File::create_new(path);
    // `npcc build` knows the leavings of a killed build by this prefix, and sweeps them.
    let mut file =
        tempfile::Builder::new().prefix(".npcc-unfinished-").make_in(path.parent().unwrap_or(path), create)?;
    file.write_all(bytes)?;
    // Unlike `persist`, this can replace a file that a game on Windows has open.
    std::fs::rename(file.into_temp_path(), path)
}
