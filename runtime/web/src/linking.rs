//! Kernels as WebAssembly modules, which the runtime calls through its own function table.

use npcc_core::lane::Verified;
use npcc_runtime::kernels::ForeignCode;
use npcc_runtime::{Backend, Loader};

use crate::imports;

pub fn loader(backend: Backend) -> Loader {
    // SAFETY: `compile` gives the kernel's own code, which stays in the table for as long as its owner lives.
    unsafe { Loader::default().backend(backend).foreign(compile) }
}

fn compile(kernel: &Verified, wall_between: usize) -> Result<ForeignCode, String> {
    let npcc_wasm::Image { modules, constants, carried, carried_vars } = npcc_wasm::compile(kernel);
    let mut slots = Slots(Vec::new());
    for module in &modules {
        slots.0.extend(imports::link_module(module, wall_between)?);
    }
    Ok(ForeignCode { pieces: slots.0.clone(), constants, carried, carried_vars, owner: Box::new(slots) })
}

/// Places in the function table, which later kernels use again.
struct Slots(Vec<usize>);

impl Drop for Slots {
    fn drop(&mut self) {
        // SAFETY: the code that could call them is being dropped.
        self.0.iter().for_each(|&slot| unsafe { imports::unlink(slot) });
    }
}
