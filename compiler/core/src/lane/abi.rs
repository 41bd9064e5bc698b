//! The contract between whoever makes a kernel's machine code and whoever runs it.
//!
//! Machine code is position independent, and takes one pointer, to a [`Frame`], which also has the only function that it
//! calls. It uses the System V convention on every operating system, so it depends on nothing but its [`Isa`].
//!
//! Nearly every kernel is one function, which loops over the frame's lanes. A huge one is cut into
//! pieces, to keep compile time linear and stack frames small. A piece runs only the vector at
//! `first_lane`, and returns the index of the piece to run next.

use std::fmt;

use super::{TABLES, WIDTH};

/// Raise this with any change to this file, to what an op means, or to the code that an op becomes.
pub const VERSION: u32 = 4;

/// The most words of a table that can be reached.
pub const MAX_TABLE_WORDS: usize = 1 << 30;

#[cfg(target_arch = "x86_64")]
pub type Piece = unsafe extern "sysv64" fn(*mut Frame) -> u32;
#[cfg(not(target_arch = "x86_64"))]
pub type Piece = unsafe extern "C" fn(*mut Frame) -> u32;

/// One vector in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct Vector(pub [u32; WIDTH]);

/// Its layout is that of a 64-bit machine, whichever machine compiles for it.
#[repr(C)]
pub struct Frame {
    /// By table, the highest index of a word and of a row, in every lane.
    pub last_word: [Vector; TABLES],
    pub last_row: [Vector; TABLES],
    pub tables: [Address; TABLES],
    /// Where `first_lane` is in column 0.
    pub state: Address,
    pub scratch: Address,
    /// Each uniform, and each of [`Manifest::constants`], fills a [`Vector`].
    pub uniforms: Address,
    pub constants: Address,
    /// [`Manifest::carried`] vectors.
    pub carried: Address,
    /// Where the next record goes, which the code moves on. There must be room for every `Emit` of
    /// every vector, since one may be written and then not kept.
    pub records: Address,
    pub first_lane: u32,
    /// Above `first_lane`.
    pub end_lane: u32,
    pub fetches: Fetches,
    /// A function with the convention of a [`Piece`], for [`super::Op::WallBetween`]. It takes `walls` and the address of the
    /// op's seven operands, and writes the result over the first.
    pub wall_between: Address,
    pub walls: Address,
}

/// Memory that the caller will want soon. Code may ask the processor for it as it goes, and never reads it.
#[repr(C)]
pub struct Fetches {
    pub base: Address,
    /// The start and end of a list of `i64`: how far from `base` each piece starts.
    pub offsets: Address,
    pub end: Address,
    /// The bytes of the list to get through for each vector. Its length is a multiple of this.
    pub stride: u64,
}

impl Fetches {
    pub const LINE_BYTES: usize = 64;
    pub const PIECE_BYTES: usize = 4 * Self::LINE_BYTES;
}

/// A pointer whose provenance has been exposed.
pub type Address = u64;

/// An instruction set that kernels are compiled for. There are few, so that a build made on one
/// machine runs natively on most others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isa {
    X86Sse41,
    X86Avx,
    Aarch64,
}

impl Isa {
    /// The better of two for one architecture comes first.
    pub const ALL: [Isa; 3] = [Isa::X86Avx, Isa::X86Sse41, Isa::Aarch64];

    /// Those that this machine runs, best first.
    pub fn supported() -> impl Iterator<Item = Isa> {
        Self::ALL.into_iter().filter(|isa| isa.is_supported())
    }

    pub fn is_supported(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Isa::X86Sse41 => is_x86_feature_detected!("ssse3") && is_x86_feature_detected!("sse4.1"),
            #[cfg(target_arch = "x86_64")]
            Isa::X86Avx => is_x86_feature_detected!("sse4.2") && is_x86_feature_detected!("avx"),
            Isa::Aarch64 => cfg!(all(target_arch = "aarch64", target_endian = "little", target_pointer_width = "64")),
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        }
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Isa::X86Sse41 => "x86_64-sse4.1",
            Isa::X86Avx => "x86_64-avx",
            Isa::Aarch64 => "aarch64",
        })
    }
}

/// What is needed, besides the machine code, to run a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest {
    /// The kernel's content hash, which covers [`VERSION`].
    pub hash: u128,
    pub isa: Isa,
    /// Where each piece starts in the code.
    pub pieces: Vec<u32>,
    pub constants: Vec<u32>,
    /// The vectors that pass between pieces. The first `carried_vars` start each vector as zero.
    pub carried: u32,
    pub carried_vars: u32,
}

/// A compiled kernel. Its code must start on a multiple of [`Image::ALIGNMENT`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub manifest: Manifest,
    pub code: Vec<u8>,
}

impl Image {
    pub const ALIGNMENT: usize = 16;
}

impl Manifest {
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let [pieces, constants] = [&self.pieces, &self.constants].map(|list| list.len() as u32);
        let head = [self.isa as u32, self.carried, self.carried_vars, pieces, constants];
        bytes.extend(self.hash.to_le_bytes());
        bytes.extend(head.iter().chain(&self.pieces).chain(&self.constants).flat_map(|word| word.to_le_bytes()));
    }

    /// Takes one off the front of `bytes`.
    pub fn read(bytes: &mut &[u8]) -> Option<Self> {
        let hash = u128::from_le_bytes(bytes.split_off(..16)?.try_into().ok()?);
        let mut words = |count: u32| -> Option<Vec<u32>> {
            let (words, _) = bytes.split_off(..(count as usize).checked_mul(4)?)?.as_chunks();
            Some(words.iter().copied().map(u32::from_le_bytes).collect())
        };
        let [isa, carried, carried_vars, pieces, constants] = words(5)?.try_into().ok()?;
        let isa = Isa::ALL.into_iter().find(|&candidate| candidate as u32 == isa)?;
        let (pieces, constants) = (words(pieces)?, words(constants)?);
        let sound = !pieces.is_empty() && carried_vars <= carried;
        sound.then_some(Self { hash, isa, pieces, constants, carried, carried_vars })
    }
}

/// The start of the data symbol of an emitted object, which `manifest_bytes` of [`Manifest`]s follow.
/// The first two fields stay as they are in every version.
#[repr(C)]
pub struct ObjectHead {
    pub magic: [u8; 4],
    pub version: u32,
    /// The code of all its kernels.
    pub code: Address,
    pub manifest_bytes: u64,
}

impl ObjectHead {
    pub const MAGIC: [u8; 4] = *b"npck";
    pub const SYMBOL: &str = "npcc_behaviors";
}
