//! Writes the records of `Emit`.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self, InstBuilder};
use npcc_core::lane::abi::Isa;
use npcc_core::lane::{Records, Value, WIDTH};

use super::{ALIGNED, Translator, UNALIGNED, VECTOR_BYTES};

/// The longest payload that costs less to write every time than to branch around and sometimes mispredict.
const BRANCHLESS_PAYLOAD: usize = 1;

impl Translator<'_, '_> {
    pub(super) fn emit(&mut self, site: u32, mask: Value, payload: &[Value]) {
        let bytes = (Records::HEAD + payload.len() * WIDTH) * 4;
        // Only x86 gathers a mask's bits in one instruction.
        if payload.len() <= BRANCHLESS_PAYLOAD && self.isa != Isa::Aarch64 {
            let (start, lanes) = self.write_record(site, mask, payload);
            let end = self.builder.ins().iadd_imm_u(start, bytes as i64);
            let next = self.builder.ins().select(lanes, end, start);
            self.builder.def_var(self.registers.records, next);
        } else {
            let any = self.any(mask);
            let (write, after) = (self.builder.create_block(), self.builder.create_block());
            self.builder.set_cold_block(write);
            self.builder.ins().brif(any, write, [], after, []);
            self.enter(write);
            self.write_record(site, mask, payload);
            self.advance(self.registers.records, bytes);
            self.builder.ins().jump(after, []);
            self.enter(after);
        }
    }

    /// Returns where the record starts, and its lane bits.
    fn write_record(&mut self, site: u32, mask: Value, payload: &[Value]) -> (ir::Value, ir::Value) {
        let start = self.builder.use_var(self.registers.records);
        let head = [
            self.builder.ins().iconst(I32, i64::from(site)),
            self.builder.ins().iconst(I32, payload.len() as i64),
            self.builder.use_var(self.registers.lane),
            self.lane_bits(mask),
        ];
        for (index, word) in head.into_iter().enumerate() {
            self.builder.ins().store(ALIGNED, word, start, index as i32 * 4);
        }
        for (index, &value) in payload.iter().enumerate() {
            let value = self.value(value);
            self.builder.ins().store(UNALIGNED, value, start, (Records::HEAD * 4 + index * VECTOR_BYTES) as i32);
        }
        (start, head[Records::LANES])
    }
}
