//! `WallBetween`, the one op that calls the runtime.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I32X4, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, Signature, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::CallConv;
use npcc_core::lane::Value;
use npcc_core::lane::abi::Frame;

use super::{ALIGNED, Translator, VECTOR_BYTES};

impl Translator<'_, '_> {
    pub(super) fn wall_between(&mut self, mask: Value, ends: [Value; 6]) -> ir::Value {
        // A call saves every vector register, so it is kept off the straight path.
        let (call, after) = (self.builder.create_block(), self.builder.create_block());
        let result = self.builder.append_block_param(after, I32X4);
        let (any, none) = (self.any(mask), self.constant(I32X4, 0));
        self.builder.set_cold_block(call);
        self.builder.ins().brif(any, call, [], after, &[none.into()]);
        self.enter(call);

        let (bytes, alignment) = ((1 + ends.len()) * VECTOR_BYTES, VECTOR_BYTES.ilog2() as u8);
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes as u32, alignment);
        let slot = self.builder.create_sized_stack_slot(slot);
        let operands = self.builder.ins().stack_addr(I64, slot, 0);
        for (index, operand) in [mask].into_iter().chain(ends).enumerate() {
            let operand = self.value(operand);
            self.builder.ins().store(ALIGNED, operand, operands, (index * VECTOR_BYTES) as i32);
        }
        let [function, walls] = [offset_of!(Frame, wall_between), offset_of!(Frame, walls)]
            .map(|offset| self.builder.ins().load(I64, ALIGNED, self.frame, offset as i32));
        let signature =
            Signature { params: vec![AbiParam::new(I64); 2], returns: Vec::new(), call_conv: CallConv::SystemV };
        let signature = self.builder.import_signature(signature);
        self.builder.ins().call_indirect(signature, function, &[walls, operands]);
        let walled = self.builder.ins().load(I32X4, ALIGNED, operands, 0);
        self.builder.ins().jump(after, &[walled.into()]);
        self.enter(after);
        result
    }
}
