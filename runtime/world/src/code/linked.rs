//! Kernels that were linked into the program from an emitted object.

use std::collections::HashMap;
use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;

use npcc_core::lane::abi::{self, Isa, Manifest, ObjectHead};

use super::machine::MachineCode;

/// The machine code in an object that `npcc build --emit object` wrote.
#[derive(Clone)]
pub struct LinkedKernels(Result<Arc<Directory>, &'static str>);

struct Directory {
    code: usize,
    manifests: HashMap<(u128, Isa), Manifest>,
}

impl LinkedKernels {
    /// Reads the object's table of kernels. One from another version of npcc offers none.
    ///
    /// ```no_run
    /// # fn game() {
    /// unsafe extern "C" {
    ///     static npcc_behaviors: std::ffi::c_void;
    /// }
    /// // SAFETY: the build script links `behaviors.o`.
    /// let kernels = unsafe { npcc_runtime::LinkedKernels::new(&raw const npcc_behaviors) };
    /// let loader = npcc_runtime::Loader::default().linked(kernels);
    /// # }
    /// ```
    ///
    /// # Safety
    ///
    /// `symbol` must be the address of `npcc_behaviors` in such an object, which must stay loaded for
    /// as long as any type uses its code.
    pub unsafe fn new(symbol: *const c_void) -> Self {
        // SAFETY: every version of the symbol starts with these two fields.
        let [magic, version] = unsafe { symbol.cast::<[[u8; 4]; 2]>().read() };
        if magic != ObjectHead::MAGIC || u32::from_le_bytes(version) != abi::VERSION {
            return Self(Err("the linked object is from another version of npcc"));
        }
        let head = symbol.cast::<ObjectHead>();
        // SAFETY: in this version, the head is followed by as many bytes as it says.
        let (code, mut bytes) =
            unsafe { ((*head).code, std::slice::from_raw_parts(head.add(1).cast(), (*head).manifest_bytes as usize)) };
        let manifests = std::iter::from_fn(|| Manifest::read(&mut bytes));
        let manifests = manifests.map(|manifest| ((manifest.hash, manifest.isa), manifest)).collect();
        Self(Ok(Arc::new(Directory { code: code as usize, manifests })))
    }

    pub(super) fn load(&self, hash: u128) -> Result<MachineCode, String> {
        let directory = self.0.as_ref().map_err(|&reason| reason)?;
        let manifest = Isa::supported().find_map(|isa| directory.manifests.get(&(hash, isa)));
        let manifest = manifest.ok_or("the linked object has no code for this version of the behaviour")?;
        // SAFETY: `new` was promised this code, and the machine has its instruction set.
        Ok(unsafe { MachineCode::new(manifest, directory.code, ()) })
    }
}

impl fmt::Debug for LinkedKernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkedKernels").finish_non_exhaustive()
    }
}
