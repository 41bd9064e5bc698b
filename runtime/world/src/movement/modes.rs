//! Reading and changing the mode in an intent's first word, whose other bits are flags.

use npcc_core::lane::Cells;
use npcc_core::program::intent::{self, Mode};

use crate::storage::simd::*;

pub(super) fn is_mode(word: u32, mode: Mode) -> bool {
    word & intent::MODE_BITS == mode as u32
}

/// Whether the mode is one that arrives at the intent's target.
pub(super) fn has_goal(word: u32) -> bool {
    is_mode(word, Mode::Go) || is_mode(word, Mode::DriveTo)
}

pub(super) fn with_mode(word: u32, mode: Mode) -> u32 {
    word & !intent::MODE_BITS | mode as u32
}

/// The lanes whose intent has this mode.
#[inline(always)]
pub(super) fn has_mode<S: Simd>(v: Vector<S>, scratch: &[Cells], mode: Mode) -> S::mask32s {
    (v.words(scratch, intent::MODE) & intent::MODE_BITS).simd_eq(mode as u32)
}
