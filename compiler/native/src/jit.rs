//! Links freshly compiled code into this process.

use std::sync::Mutex;

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use npcc_core::lane::abi::Image;
use target_lexicon::Triple;

use crate::Error;

/// An image's code in executable memory, which is freed when this is dropped.
pub struct Jitted {
    /// The lock is never taken: it only makes a module that is no longer used shareable.
    module: Mutex<Option<JITModule>>,
    start: usize,
}

impl Jitted {
    pub fn link(image: &Image) -> Result<Self, Error> {
        let backend = crate::backend(image.manifest.isa, Triple::host())?;
        let module = JITModule::new(JITBuilder::with_isa(backend, default_libcall_names()));
        let mut jitted = Self { module: Mutex::new(Some(module)), start: 0 };
        let module = jitted.module().as_mut().expect("just made");
        let function = module.declare_anonymous_function(&module.make_signature()).map_err(Error::new)?;
        module.define_function_bytes(function, Image::ALIGNMENT as u64, &image.code, &[]).map_err(Error::new)?;
        module.finalize_definitions().map_err(Error::new)?;
        jitted.start = module.get_finalized_function(function).expose_provenance();
        Ok(jitted)
    }

    /// The address of the code, which is valid for as long as `self` is.
    pub fn start(&self) -> usize {
        self.start
    }

    fn module(&mut self) -> &mut Option<JITModule> {
        self.module.get_mut().expect("never locked")
    }
}

impl Drop for Jitted {
    fn drop(&mut self) {
        if let Some(module) = self.module().take() {
            // SAFETY: `start` promises the code only for as long as `self` lives.
            unsafe { module.free_memory() }
        }
    }
}
