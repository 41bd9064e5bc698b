//! Works through the frame's list of memory to fetch ahead, a little for each vector.
//!
//! Cranelift has no prefetch instruction, and returning to Rust after every vector adds a third to a kernel's time.
//! So each is written as a byte load with a trap code of its own, which marks it in the finished code. On x86 a
//! prefetch is encoded just as that load is, but for its opcode and register.

use std::mem::offset_of;

use cranelift_codegen::MachTrap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, TrapCode};
use cranelift_frontend::Variable;
use npcc_core::lane::abi::{Fetches, Frame, Isa};
use npcc_core::lane::plan::Plan;

use super::{ALIGNED, Translator};
use crate::Error;

const MARK: TrapCode = TrapCode::unwrap_user(1);

impl Translator<'_, '_> {
    /// Where the next offset is.
    pub(super) fn start_fetching(&mut self) -> Variable {
        let (next, first) = (self.builder.declare_var(I64), self.fetches_field(offset_of!(Fetches, offsets)));
        self.builder.def_var(next, first);
        next
    }

    pub(super) fn fetch_some(&mut self, next: Variable) {
        let [some, one, after] = [(); 3].map(|()| self.builder.create_block());
        let (first, end) = (self.builder.use_var(next), self.fetches_field(offset_of!(Fetches, end)));
        let any = self.builder.ins().icmp(IntCC::UnsignedLessThan, first, end);
        self.builder.ins().brif(any, some, [], after, []);

        self.enter(some);
        let (base, stride) =
            (self.fetches_field(offset_of!(Fetches, base)), self.fetches_field(offset_of!(Fetches, stride)));
        let stop = self.builder.ins().iadd(first, stride);
        self.builder.ins().jump(one, []);

        self.builder.switch_to_block(one);
        let offset = self.load(I64, (next, 0));
        let start = self.builder.ins().iadd(base, offset);
        for line in (0..Fetches::PIECE_BYTES).step_by(Fetches::LINE_BYTES) {
            self.builder.ins().uload8(I32, MemFlagsData::new().with_trap_code(Some(MARK)), start, line as i32);
        }
        let later = self.advance(next, size_of::<i64>());
        let more = self.builder.ins().icmp(IntCC::UnsignedLessThan, later, stop);
        self.builder.ins().brif(more, one, [], after, []);
        self.builder.seal_block(one);
        self.enter(after);
    }

    fn fetches_field(&mut self, offset: usize) -> cranelift_codegen::ir::Value {
        self.builder.ins().load(I64, ALIGNED, self.frame, (offset_of!(Frame, fetches) + offset) as i32)
    }
}

/// How many prefetches each piece of a kernel has.
pub fn count(plan: &Plan<'_>, isa: Isa) -> usize {
    if plan.pieces() == 1 && isa != Isa::Aarch64 { Fetches::PIECE_BYTES.div_ceil(Fetches::LINE_BYTES) } else { 0 }
}

/// Turns each marked `movzx` into a `prefetcht0`. The code is refused unless that makes `count` of them, since a load
/// that was left could fault.
pub fn finish(code: &mut [u8], traps: &[MachTrap], count: usize) -> Result<(), Error> {
    const REX_R: u8 = 0b100;
    const REGISTER: u8 = 0b111 << 3;
    let unexpected = || Error::new("a prefetch was not compiled as expected");
    let marks = traps.iter().filter(|trap| trap.code == MARK);
    if marks.clone().count() != count {
        return Err(unexpected());
    }
    for trap in marks {
        let mut instruction = &mut code[trap.offset as usize..];
        if let [rex @ 0x40..=0x4f, ..] = instruction {
            *rex &= !REX_R;
            instruction = &mut instruction[1..];
        }
        let [0x0f, opcode @ 0xb6, operands, ..] = instruction else {
            return Err(unexpected());
        };
        (*opcode, *operands) = (0x18, *operands & !REGISTER | 1 << 3);
    }
    Ok(())
}

/// A line of Cranelift's listing, as it is after [`finish`]. Kernels load no other single bytes from memory.
pub fn listed(line: &str) -> String {
    let load = line.split_once("movzbq").and_then(|(indent, operands)| Some((indent, operands.split_once("),")?.0)));
    load.map_or_else(|| format!("{line}\n"), |(indent, address)| format!("{indent}prefetcht0 {})\n", address.trim()))
}
