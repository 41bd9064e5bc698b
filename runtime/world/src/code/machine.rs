//! Machine code, and the one place that calls into it.

use std::cell::RefCell;
use std::io;

use npcc_core::lane::abi::{Address, Fetches, Frame, Image, Isa, MAX_TABLE_WORDS, Manifest, Piece, Vector};
use npcc_core::lane::{Call, Verified, WIDTH, Walls, walls_between};

use super::executable::Executable;
use super::foreign::ForeignCode;
use crate::storage::prefetch::Prefetch;

/// A kernel that could emit more words than this over a batch is run on part of it at a time.
const RECORD_ROOM: usize = 1 << 16;

thread_local! {
    /// The uniforms of a call, and then what passes between the pieces of a huge kernel.
    static VECTORS: RefCell<Vec<Vector>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct MachineCode {
    pieces: Vec<Piece>,
    constants: Vec<Vector>,
    carried: usize,
    carried_vars: usize,
    /// Keeps the pieces executable.
    _memory: Box<dyn Send + Sync>,
}

impl MachineCode {
    /// # Safety
    ///
    /// While `memory` lives, `start` must be executable and hold the code that `manifest` describes,
    /// which must be for an instruction set that this machine has.
    pub(super) unsafe fn new(manifest: &Manifest, start: usize, memory: impl Send + Sync + 'static) -> Self {
        let code = ForeignCode {
            pieces: manifest.pieces.iter().map(|&offset| start + offset as usize).collect(),
            constants: manifest.constants.clone(),
            carried: manifest.carried,
            carried_vars: manifest.carried_vars,
            owner: Box::new(memory),
        };
        // SAFETY: the caller promises these functions.
        unsafe { Self::from_parts(code) }
    }

    /// # Safety
    ///
    /// While its owner lives, each piece must be the address of a [`Piece`].
    pub(super) unsafe fn from_parts(code: ForeignCode) -> Self {
        let piece = |address| {
            // SAFETY: the caller promises a function here.
            unsafe { std::mem::transmute::<*const u8, Piece>(std::ptr::with_exposed_provenance(address)) }
        };
        Self {
            pieces: code.pieces.into_iter().map(piece).collect(),
            constants: code.constants.into_iter().map(|bits| Vector([bits; WIDTH])).collect(),
            carried: code.carried as usize,
            carried_vars: code.carried_vars as usize,
            _memory: code.owner,
        }
    }

    #[cfg(feature = "jit")]
    pub(super) fn compile(kernel: &Verified, isa: Isa) -> Result<Self, String> {
        assert!(isa.is_supported());
        Executable::check_platform().map_err(|error| error.to_string())?;
        let image = npcc_native::compile(kernel, isa).map_err(|error| format!("compiling failed: {error}"))?;
        // Cranelift's own memory is not the kind that Apple's systems allow code in.
        if cfg!(target_vendor = "apple") {
            // SAFETY: the image has just been compiled, for this machine.
            return unsafe { Self::map(&image) }.map_err(|error| format!("code cannot be made executable: {error}"));
        }
        let jitted = npcc_native::Jitted::link(&image).map_err(|error| format!("linking failed: {error}"))?;
        // SAFETY: `jitted` holds this image's code, which is for this machine.
        Ok(unsafe { Self::new(&image.manifest, jitted.start(), jitted) })
    }

    #[cfg(not(feature = "jit"))]
    pub(super) fn compile(_: &Verified, _: Isa) -> Result<Self, String> {
        Err("this runtime was built without its JIT".into())
    }

    /// # Safety
    ///
    /// The image must be as the compiler made it, for an instruction set that this machine has.
    pub(super) unsafe fn map(image: &Image) -> io::Result<Self> {
        let memory = Executable::new(&image.code)?;
        // SAFETY: `memory` is an executable copy of the code, for which the caller answers.
        Ok(unsafe { Self::new(&image.manifest, memory.start(), memory) })
    }

    /// # Safety
    ///
    /// This must be the code of `kernel`, and the call must have passed the checks of `Code::run`.
    pub(super) unsafe fn run(&self, kernel: &Verified, call: Call<'_>, prefetch: Prefetch<'_>) {
        let (prefetch, each) = prefetch.spread_over(call.lanes.div_ceil(WIDTH));
        let last = |row_words: usize| {
            call.tables.map(|table| Vector([(table.len().min(MAX_TABLE_WORDS) / row_words - 1) as u32; WIDTH]))
        };
        let mut frame = Frame {
            last_word: last(1),
            last_row: last(4),
            tables: call.tables.map(|table| address(table.as_ptr())),
            state: address(call.state.as_mut_ptr()),
            scratch: address(call.scratch.as_mut_ptr()),
            uniforms: 0,
            constants: address(self.constants.as_ptr()),
            carried: 0,
            records: 0,
            first_lane: 0,
            end_lane: 0,
            wall_between: wall_between_address() as Address,
            walls: address(&raw const call.walls),
            fetches: Fetches {
                base: address(prefetch.cells.as_ptr()),
                offsets: address(prefetch.pieces.as_ptr()),
                end: address(prefetch.pieces.as_ptr_range().end),
                stride: (each * size_of::<i64>()) as u64,
            },
        };
        let most_vectors = if self.pieces.len() == 1 { (RECORD_ROOM / kernel.record_words().max(1)).max(1) } else { 1 };
        VECTORS.with_borrow_mut(|room| {
            room.resize(room.len().max(call.uniforms.len() + self.carried), Vector::default());
            let (uniforms, carried) = room.split_at_mut(call.uniforms.len());
            uniforms.iter_mut().zip(call.uniforms).for_each(|(vector, &bits)| *vector = Vector([bits; WIDTH]));
            frame.uniforms = address(uniforms.as_ptr());
            while (frame.first_lane as usize) < call.lanes {
                let vectors = (call.lanes - frame.first_lane as usize).div_ceil(WIDTH).min(most_vectors);
                carried[..self.carried_vars].fill(Vector::default());
                super::reserve(call.records, vectors * kernel.record_words());
                let first_record = address(call.records.words[call.records.len..].as_mut_ptr());
                frame.records = first_record;
                frame.carried = address(carried.as_mut_ptr());
                frame.end_lane = frame.first_lane + (vectors * WIDTH) as u32;
                let mut next = 0;
                while let Some(piece) = self.pieces.get(next) {
                    // SAFETY: the frame has all that a verified kernel can reach, and room for its records.
                    next = unsafe { piece(&mut frame) } as usize;
                }
                call.records.len += (frame.records - first_record) as usize / size_of::<u32>();
                frame.first_lane = frame.end_lane;
                frame.fetches.offsets += vectors as u64 * frame.fetches.stride;
                frame.state += (vectors * size_of::<Vector>()) as Address;
                frame.scratch += (vectors * size_of::<Vector>()) as Address;
            }
        });
    }
}

pub(super) fn wall_between_address() -> usize {
    (wall_between as *const ()).expose_provenance()
}

/// Answers [`Frame::wall_between`].
#[cfg(target_arch = "x86_64")]
extern "sysv64" fn wall_between(walls: &Option<&dyn Walls>, operands: &mut [[u32; WIDTH]; 7]) {
    operands[0] = walls_between(*walls, *operands);
}

#[cfg(not(target_arch = "x86_64"))]
extern "C" fn wall_between(walls: &Option<&dyn Walls>, operands: &mut [[u32; WIDTH]; 7]) {
    operands[0] = walls_between(*walls, *operands);
}

fn address<T>(pointer: *const T) -> Address {
    pointer.expose_provenance() as Address
}
