//! The instructions for each operator.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, I32X4};
use cranelift_codegen::ir::{self, InstBuilder};
use npcc_core::lane::abi::Isa;
use npcc_core::lane::{Binary, Ty, Unary, Value};

use super::{Translator, vector_type};

const SIGN: u32 = 1 << 31;

impl Translator<'_, '_> {
    pub(super) fn unary(&mut self, unary: Unary, a: Value) -> ir::Value {
        let a = self.value(a);
        // x86 has no instruction for these, and Cranelift would build their masks afresh each time.
        match (unary, self.isa != Isa::Aarch64) {
            (Unary::Neg, true) => {
                let sign = self.constant(F32X4, SIGN);
                return self.builder.ins().bxor(a, sign);
            }
            (Unary::Abs, true) => {
                let magnitude = self.constant(F32X4, !SIGN);
                return self.builder.ins().band(a, magnitude);
            }
            _ => {}
        }
        let ins = self.builder.ins();
        match unary {
            Unary::Neg => ins.fneg(a),
            Unary::Abs => ins.fabs(a),
            Unary::Sqrt => ins.sqrt(a),
            Unary::Floor => ins.floor(a),
            Unary::Not => self.not(a),
            Unary::ToFloat => ins.fcvt_from_sint(F32X4, a),
            Unary::ToInt => ins.fcvt_to_sint_sat(I32X4, a),
            Unary::ShiftLeft(count) => self.shift(ir::Opcode::Ishl, a, count),
            Unary::ShiftRight(count) => self.shift(ir::Opcode::Ushr, a, count),
            Unary::Negative => self.shift(ir::Opcode::Sshr, a, 31),
        }
    }

    fn shift(&mut self, opcode: ir::Opcode, a: ir::Value, count: u8) -> ir::Value {
        let count = self.builder.ins().iconst(ir::types::I32, i64::from(count));
        let (instruction, graph) = self.builder.ins().Binary(opcode, I32X4, a, count);
        graph.first_result(instruction)
    }

    pub(super) fn binary(&mut self, binary: Binary, a: Value, b: Value) -> ir::Value {
        use Binary::*;
        let is_float = self.plan.kernel.type_of(a) == Ty::F32;
        // Only the second operand of an instruction can be in memory.
        let commutes = matches!(binary, Add | Mul | Eq | Ne | And | Or | Xor);
        let (a, b) = if commutes && self.is_in_memory(a) { (b, a) } else { (a, b) };
        let (a, b) = (self.value(a), self.value(b));
        let inverses = [a, b].map(|operand| self.inverses.get(&operand).copied());
        let ins = self.builder.ins();
        match (binary, is_float) {
            (Add, true) => ins.fadd(a, b),
            (Add, false) => ins.iadd(a, b),
            (Sub, true) => ins.fsub(a, b),
            (Sub, false) => ins.isub(a, b),
            (Mul, true) => ins.fmul(a, b),
            (Mul, false) => ins.imul(a, b),
            (Div, _) => ins.fdiv(a, b),
            (Min, true) => self.if_less([b, a], b, a),
            (Min, false) => ins.smin(a, b),
            (Max, true) => self.if_less([a, b], b, a),
            (Max, false) => ins.smax(a, b),
            (Lt, true) => ins.fcmp(FloatCC::LessThan, a, b),
            (Lt, false) => ins.icmp(IntCC::SignedLessThan, a, b),
            (Le, true) => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            (Le, false) => self.unless(IntCC::SignedLessThan, b, a),
            (Eq, true) => ins.fcmp(FloatCC::Equal, a, b),
            (Eq, false) => ins.icmp(IntCC::Equal, a, b),
            (Ne, true) => ins.fcmp(FloatCC::NotEqual, a, b),
            (Ne, false) => self.unless(IntCC::Equal, a, b),
            (LtUnsigned, _) => self.unless(IntCC::UnsignedGreaterThanOrEqual, a, b),
            (And, _) => match inverses {
                [_, Some(not_b)] => ins.band_not(a, not_b),
                [Some(not_a), None] => ins.band_not(b, not_a),
                [None, None] => ins.band(a, b),
            },
            (Or, _) => ins.bor(a, b),
            (Xor, _) => ins.bxor(a, b),
            (AndNot, _) => match inverses[1] {
                Some(not_b) => ins.band(a, not_b),
                None => ins.band_not(a, b),
            },
        }
    }

    /// Cranelift drops the inversion if every user takes the original instead.
    fn not(&mut self, a: ir::Value) -> ir::Value {
        self.inverses.get(&a).copied().unwrap_or_else(|| {
            let inverse = self.builder.ins().bnot(a);
            self.inverses.insert(inverse, a);
            inverse
        })
    }

    /// For the integer comparisons that x86 has only the opposite of.
    fn unless(&mut self, opposite: IntCC, a: ir::Value, b: ir::Value) -> ir::Value {
        let opposite = self.builder.ins().icmp(opposite, a, b);
        self.not(opposite)
    }

    /// In this shape, x86 does the whole of a minimum or maximum in one instruction.
    fn if_less(&mut self, [left, right]: [ir::Value; 2], then: ir::Value, otherwise: ir::Value) -> ir::Value {
        let less = self.builder.ins().fcmp(FloatCC::LessThan, left, right);
        let less = self.cast(F32X4, less);
        self.builder.ins().bitselect(less, then, otherwise)
    }

    pub(super) fn select(&mut self, mask: Value, a: Value, b: Value) -> ir::Value {
        let ty = vector_type(self.plan.kernel.type_of(a));
        let mask = self.value(mask);
        let (mask, a, b) = self.inverses.get(&mask).map_or((mask, a, b), |&inverse| (inverse, b, a));
        let result = if self.plan.is_constant(b, 0) {
            let a = self.value_as(I32X4, a);
            self.builder.ins().band(mask, a)
        } else if self.plan.is_constant(a, 0) {
            let b = self.value_as(I32X4, b);
            self.builder.ins().band_not(b, mask)
        } else if self.plan.is_constant(a, !0) {
            let b = self.value_as(I32X4, b);
            self.builder.ins().bor(mask, b)
        } else {
            // The operand that can be in memory is read last.
            let (b, a) = (self.value_as(I32X4, b), self.value_as(I32X4, a));
            match self.isa {
                Isa::X86Sse41 | Isa::X86Avx => self.builder.ins().blendv(mask, a, b),
                Isa::Aarch64 => self.builder.ins().bitselect(mask, a, b),
            }
        };
        self.cast(ty, result)
    }
}
