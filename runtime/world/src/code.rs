//! Behaviours, and the way that each of their kernels is run: linked code, cached code, the JIT or the interpreter, in
//! that order.

mod behavior;
mod cache;
mod executable;
mod foreign;
mod interpreter;
mod linked;
mod machine;
mod source;
#[cfg(all(test, feature = "jit"))]
mod tests;

pub use behavior::Behavior;
pub(crate) use behavior::Compiled;
#[cfg(feature = "jit")]
pub use cache::store_native_code;
pub use foreign::{ForeignCode, ForeignCompiler};
pub use linked::LinkedKernels;
pub(crate) use source::Source;
pub use source::source_map;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use npcc_core::lane::abi::Isa;
use npcc_core::lane::{BATCH, Call, Kernel, Verified};

use self::machine::MachineCode;
use crate::storage::prefetch::Prefetch;

/// How behaviours are run. Both ways give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Machine code where any can be had, and otherwise the interpreter.
    #[default]
    Native,
    /// The interpreter, which is many times slower and works everywhere.
    Interpreter,
}

/// Where the code that runs a type came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeOrigin {
    /// An object file that was linked into the program.
    Linked,
    /// A build's native cache.
    Cached,
    /// It was compiled by this process.
    Compiled,
    /// It is interpreted, for this reason.
    Interpreted(String),
}

impl CodeOrigin {
    /// Whether it is machine code.
    pub fn is_native(&self) -> bool {
        !matches!(self, Self::Interpreted(_))
    }
}

impl fmt::Display for CodeOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linked => f.write_str("linked"),
            Self::Cached => f.write_str("cached"),
            Self::Compiled => f.write_str("compiled"),
            Self::Interpreted(reason) => write!(f, "interpreted: {reason}"),
        }
    }
}

/// Says where the code for behaviours may come from.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    backend: Backend,
    cache: Option<PathBuf>,
    linked: Vec<LinkedKernels>,
    foreign: Option<ForeignCompiler>,
}

impl Loader {
    /// Chooses between machine code and the interpreter.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Looks for machine code in the `native` folder of a build, which is only read.
    ///
    /// Damage and code for another processor or version are noticed, but tampering is not: trust this
    /// folder as you would an executable.
    #[must_use]
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache = Some(folder.into());
        self
    }

    /// Prefers the code of an object that `npcc build --emit object` wrote.
    #[must_use]
    pub fn linked(mut self, kernels: LinkedKernels) -> Self {
        self.linked.push(kernels);
        self
    }

    /// Takes all code from a binding's own compiler.
    ///
    /// # Safety
    ///
    /// What it returns must be a faithful translation of the kernel that it was given, which this process can call.
    #[doc(hidden)]
    #[must_use]
    pub unsafe fn foreign(mut self, compiler: ForeignCompiler) -> Self {
        self.foreign = Some(compiler);
        self
    }

    /// Makes a kernel ready to run, for the npcc tools.
    #[doc(hidden)]
    pub fn code(&self, kernel: &Kernel) -> Code {
        let kernel = Verified::new(kernel).expect("lowering makes valid lane code");
        let (machine, origin) = match self.machine_code(&kernel) {
            Ok((machine, origin)) => (Some(machine), origin),
            Err(reason) => (None, CodeOrigin::Interpreted(reason)),
        };
        Code(Arc::new(Runnable { kernel, machine, origin }))
    }

    /// The error gives the reason for each source that had nothing.
    fn machine_code(&self, kernel: &Verified) -> Result<(MachineCode, CodeOrigin), String> {
        if self.backend == Backend::Interpreter {
            return Err("the interpreter was asked for".into());
        }
        if let Some(compile) = self.foreign {
            let code = compile(kernel, machine::wall_between_address())?;
            // SAFETY: whoever gave the compiler answers for its code.
            return Ok((unsafe { MachineCode::from_parts(code) }, CodeOrigin::Compiled));
        }
        let isa = Isa::supported().next().ok_or("native code needs aarch64, or x86-64 with SSE4.1")?;
        let hash = kernel.kernel().content_hash();
        let linked = self.linked.iter().map(|linked| (linked.load(hash), CodeOrigin::Linked));
        let cached = self.cache.iter().map(|folder| (cache::load(folder, hash), CodeOrigin::Cached));
        let compiled = std::iter::once_with(|| (MachineCode::compile(kernel, isa), CodeOrigin::Compiled));
        let mut reasons = Vec::new();
        for (found, origin) in linked.chain(cached).chain(compiled) {
            match found {
                Ok(machine) => return Ok((machine, origin)),
                Err(reason) => reasons.push(reason),
            }
        }
        Err(reasons.join("; "))
    }
}

/// A kernel that is ready to run.
#[derive(Clone)]
pub struct Code(Arc<Runnable>);

struct Runnable {
    kernel: Verified,
    machine: Option<MachineCode>,
    origin: CodeOrigin,
}

impl Code {
    /// Panics if the call lacks anything that the kernel was promised.
    pub(crate) fn run(&self, call: Call<'_>) {
        self.run_prefetching(call, Prefetch::default());
    }

    /// As [`Self::run`], and machine code prefetches as it goes.
    pub fn run_prefetching(&self, call: Call<'_>, prefetch: Prefetch<'_>) {
        let kernel = self.0.kernel.kernel();
        assert!(call.state.len() >= kernel.state_columns as usize, "too few state columns");
        assert!(call.scratch.len() >= kernel.scratch_columns as usize, "too few scratch columns");
        assert!(call.uniforms.len() >= kernel.uniforms as usize, "too few uniforms");
        assert!(call.tables.iter().all(|table| table.len() >= 4), "a table has less than one row");
        assert!(call.lanes <= BATCH, "too many lanes");
        let aligned = [&call.state, &call.scratch].map(|cells| cells.is_empty() || cells.as_ptr().addr() % 16 == 0);
        assert!(aligned == [true; 2], "columns are not aligned");
        call.records.len = 0;
        match &self.0.machine {
            // SAFETY: the code was found by this kernel's hash, and the call has just been checked.
            Some(machine) => unsafe { machine.run(&self.0.kernel, call, prefetch) },
            None => interpreter::run(&self.0.kernel, call),
        }
    }

    /// Where it came from.
    pub fn origin(&self) -> &CodeOrigin {
        &self.0.origin
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(self.origin()).finish()
    }
}

/// Makes room for `more` words after those that have been recorded.
fn reserve(records: &mut npcc_core::lane::Records, more: usize) {
    if records.words.len() < records.len + more {
        records.words.resize(records.len + more, 0);
    }
}
