//! Kernels that a binding compiles and links by means of its own, as the web's does.

use npcc_core::lane::Verified;

/// Compiles a kernel, given the address of the function that answers `WallBetween`. The error is the reason that it
/// could not.
pub type ForeignCompiler = fn(kernel: &Verified, wall_between: usize) -> Result<ForeignCode, String>;

/// A kernel that follows [`npcc_core::lane::abi`]. The fields are as in its `Manifest`.
#[allow(missing_docs, reason = "the manifest explains them")]
pub struct ForeignCode {
    /// The address of each.
    pub pieces: Vec<usize>,
    pub constants: Vec<u32>,
    pub carried: u32,
    pub carried_vars: u32,
    /// Keeps the pieces callable.
    pub owner: Box<dyn Send + Sync>,
}
