//! What JavaScript does for the runtime. None of it throws or calls back.

#[link(wasm_import_module = "npcc")]
unsafe extern "C" {
    /// Compiles a module of `npcc-wasm`, and writes the place in the function table of each of its exports to `slots`. If it
    /// cannot, it writes why to `reason`, and gives the number of bytes.
    fn link(
        module: *const u8,
        bytes: usize,
        wall_between: usize,
        slots: *mut usize,
        reason: *mut u8,
        room: usize,
    ) -> usize;
    /// Empties a place in the function table.
    pub fn unlink(slot: usize);
    pub safe fn is_clear(x: f32, y: f32, z: f32, to_x: f32, to_y: f32, to_z: f32, npc: f64, target: f64) -> bool;
    safe fn panicked(message: *const u8, bytes: usize);
}

/// The addresses of a module's pieces, or why the platform would not compile it.
pub fn link_module(module: &npcc_wasm::Module, wall_between: usize) -> Result<Vec<usize>, String> {
    let (code, mut slots, mut reason) = (&module.bytes, vec![0; module.pieces as usize], [0; 512]);
    // SAFETY: there is a slot for each export, and as much room for the reason as it is told.
    match unsafe {
        link(code.as_ptr(), code.len(), wall_between, slots.as_mut_ptr(), reason.as_mut_ptr(), reason.len())
    } {
        0 => Ok(slots),
        bytes => Err(String::from_utf8_lossy(&reason[..bytes]).into()),
    }
}

pub fn report_panic(message: &str) {
    panicked(message.as_ptr(), message.len());
}
