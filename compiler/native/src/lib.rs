//! Compiles npcc lane code to machine code with Cranelift.
//!
//! This crate is used by the other npcc crates and is not a stable interface. It knows nothing of
//! rules or senses, and the code that it makes follows [`npcc_core::lane::abi`].

mod jit;
#[cfg(feature = "object")]
mod object;
mod translate;

pub use jit::Jitted;
#[cfg(feature = "object")]
pub use object::{Target, write_object};

use std::str::FromStr;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use npcc_core::lane::Verified;
use npcc_core::lane::abi::{Image, Isa, Manifest};
use npcc_core::lane::plan::{Plan, Pool};
use target_lexicon::Triple;

use crate::translate::prefetch;

/// Why there is no machine code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

pub fn compile(kernel: &Verified, isa: Isa) -> Result<Image, Error> {
    compile_with(kernel, isa, None)
}

/// The same code, and its assembly listing.
pub fn disassemble(kernel: &Verified, isa: Isa) -> Result<(Image, String), Error> {
    let mut listing = String::new();
    Ok((compile_with(kernel, isa, Some(&mut listing))?, listing))
}

fn compile_with(kernel: &Verified, isa: Isa, mut listing: Option<&mut String>) -> Result<Image, Error> {
    let backend = backend(isa, generic_triple(isa))?;
    let plan = Plan::new(kernel);
    let (mut context, mut builder_context) = (Context::new(), FunctionBuilderContext::new());
    let (mut code, mut pieces, mut pool) = (Vec::new(), Vec::new(), Pool::default());
    for piece in 0..plan.pieces() {
        context.clear();
        context.set_disasm(listing.is_some());
        let builder = cranelift_frontend::FunctionBuilder::new(&mut context.func, &mut builder_context);
        translate::piece(builder, &plan, piece, isa, &mut pool).finalize(backend.frontend_config());
        let compiled = context.compile(&*backend, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| Error::new(format_args!("{:?}", error.inner)))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err(Error::new("the code is not self-contained"));
        }
        if let (Some(listing), Some(text)) = (&mut listing, &compiled.vcode) {
            listing.extend(text.lines().map(prefetch::listed));
        }
        let start = append_code(&mut code, compiled.code_buffer())?;
        prefetch::finish(&mut code[start as usize..], compiled.buffer.traps(), prefetch::count(&plan, isa))?;
        pieces.push(start);
    }
    let manifest = Manifest {
        hash: kernel.kernel().content_hash(),
        isa,
        pieces,
        constants: pool.into_words(),
        carried: plan.carried,
        carried_vars: plan.carried_vars,
    };
    Ok(Image { manifest, code })
}

/// Returns the aligned offset at which `more` was put.
fn append_code(code: &mut Vec<u8>, more: &[u8]) -> Result<u32, Error> {
    let start = code.len().next_multiple_of(Image::ALIGNMENT);
    code.resize(start, 0);
    code.extend(more);
    u32::try_from(code.len()).map(|_| start as u32).map_err(|_| Error::new("the code is larger than 4 GB"))
}

/// Code is the same for every operating system, so it is always compiled as if for one.
fn generic_triple(isa: Isa) -> Triple {
    let name = if isa == Isa::Aarch64 { "aarch64-unknown-linux-gnu" } else { "x86_64-unknown-linux-gnu" };
    Triple::from_str(name).expect("a known triple")
}

fn backend(isa: Isa, triple: Triple) -> Result<OwnedTargetIsa, Error> {
    let mut flags = settings::builder();
    for (name, value) in [
        // Lane code arrives simplified. The optimiser would only hoist constants out of the loop, and
        // the register allocator then spill them.
        ("opt_level", "none"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("unwind_info", "false"),
        // Windows grows a stack one page at a time.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(Error::new)?;
    }
    let features: &[&str] = match isa {
        Isa::X86Sse41 => &["has_sse3", "has_ssse3", "has_sse41"],
        Isa::X86Avx => &["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_avx"],
        Isa::Aarch64 => &[],
    };
    let mut builder = isa::lookup(triple).map_err(Error::new)?;
    features.iter().try_for_each(|feature| builder.enable(feature)).map_err(Error::new)?;
    builder.finish(settings::Flags::new(flags)).map_err(Error::new)
}
