//! A build's `native` folder, which has a file for each kernel and instruction set.
//!
//! A file is named by the kernel's hash, which covers the compiler's version. It holds a checksum, the
//! manifest and the code, and is believed only if all three agree with what was asked for.

#[cfg(feature = "jit")]
mod store;

#[cfg(feature = "jit")]
pub use store::store_native_code;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use npcc_core::lane::abi::{Image, Isa, Manifest};
use xxhash_rust::xxh3::xxh3_128;

use super::machine::MachineCode;

pub(super) fn load(folder: &Path, hash: u128) -> Result<MachineCode, String> {
    let mut reason = None;
    for isa in Isa::supported() {
        match read(folder, hash, isa) {
            Ok(image) => {
                // SAFETY: the entry is whole and for this machine, and the folder is trusted.
                let mapped = unsafe { MachineCode::map(&image) };
                return mapped.map_err(|error| format!("cached code cannot be made executable: {error}"));
            }
            Err(problem) => reason = reason.or(Some(problem)),
        }
    }
    Err(reason.unwrap_or_default())
}

fn entry_path(folder: &Path, hash: u128, isa: Isa) -> PathBuf {
    folder.join(format!("{hash:032x}.{isa}.kernel"))
}

fn read(folder: &Path, hash: u128, isa: Isa) -> Result<Image, String> {
    let path = entry_path(folder, hash, isa);
    let bytes = std::fs::read(&path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => format!("{} has no {isa} code for this behaviour and version of npcc", folder.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    })?;
    let image = decode(&bytes).filter(|image| image.manifest.hash == hash && image.manifest.isa == isa);
    image.ok_or_else(|| format!("{} is damaged", path.display()))
}

fn decode(bytes: &[u8]) -> Option<Image> {
    let (checksum, mut rest) = bytes.split_first_chunk()?;
    if u128::from_le_bytes(*checksum) != xxh3_128(rest) {
        return None;
    }
    let manifest = Manifest::read(&mut rest)?;
    manifest.pieces.iter().all(|&piece| (piece as usize) < rest.len()).then(|| Image { manifest, code: rest.into() })
}
