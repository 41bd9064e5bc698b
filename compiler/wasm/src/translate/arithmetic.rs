//! The instructions for each operator.

use npcc_core::lane::{Binary, Ty, Unary, Value};

use super::Translator;

impl Translator<'_> {
    pub(super) fn unary(&mut self, unary: Unary, a: Value) {
        self.push(a);
        let mut code = self.code();
        match unary {
            Unary::Neg => code.f32x4_neg(),
            Unary::Abs => code.f32x4_abs(),
            Unary::Sqrt => code.f32x4_sqrt(),
            Unary::Floor => code.f32x4_floor(),
            Unary::Not => code.v128_not(),
            Unary::ToFloat => code.f32x4_convert_i32x4_s(),
            Unary::ToInt => code.i32x4_trunc_sat_f32x4_s(),
            Unary::ShiftLeft(count) => code.i32_const(count.into()).i32x4_shl(),
            Unary::ShiftRight(count) => code.i32_const(count.into()).i32x4_shr_u(),
            Unary::Negative => code.i32_const(31).i32x4_shr_s(),
        };
    }

    pub(super) fn binary(&mut self, binary: Binary, a: Value, b: Value) {
        use Binary::*;
        let is_float = self.plan.kernel.type_of(a) == Ty::F32;
        self.push(a);
        self.push(b);
        let mut code = self.code();
        match (binary, is_float) {
            (Add, true) => code.f32x4_add(),
            (Add, false) => code.i32x4_add(),
            (Sub, true) => code.f32x4_sub(),
            (Sub, false) => code.i32x4_sub(),
            (Mul, true) => code.f32x4_mul(),
            (Mul, false) => code.i32x4_mul(),
            (Div, _) => code.f32x4_div(),
            (Min, true) => code.f32x4_pmin(),
            (Min, false) => code.i32x4_min_s(),
            (Max, true) => code.f32x4_pmax(),
            (Max, false) => code.i32x4_max_s(),
            (Lt, true) => code.f32x4_lt(),
            (Lt, false) => code.i32x4_lt_s(),
            (Le, true) => code.f32x4_le(),
            (Le, false) => code.i32x4_le_s(),
            (Eq, true) => code.f32x4_eq(),
            (Eq, false) => code.i32x4_eq(),
            (Ne, true) => code.f32x4_ne(),
            (Ne, false) => code.i32x4_ne(),
            (LtUnsigned, _) => code.i32x4_lt_u(),
            (And, _) => code.v128_and(),
            (Or, _) => code.v128_or(),
            (Xor, _) => code.v128_xor(),
            (AndNot, _) => code.v128_andnot(),
        };
    }

    /// On x86 the general case takes three instructions.
    pub(super) fn select(&mut self, mask: Value, a: Value, b: Value) {
        if self.plan.is_constant(b, 0) {
            self.binary(Binary::And, a, mask);
        } else if self.plan.is_constant(a, 0) {
            self.binary(Binary::AndNot, b, mask);
        } else if self.plan.is_constant(a, !0) {
            self.binary(Binary::Or, b, mask);
        } else {
            [a, b, mask].into_iter().for_each(|operand| self.push(operand));
            self.code().v128_bitselect();
        }
    }
}
