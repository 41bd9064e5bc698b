//! Constant folding, and identities that hold bit for bit. No float operation is ever reordered.

use super::Code;
use crate::lane::{Binary, Op, Ty, Unary, Value};

const ALL: u32 = u32::MAX;

impl Code {
    pub(super) fn simplified(&mut self, op: &Op) -> Option<Value> {
        match *op {
            Op::Unary(unary, a) => match (self.bits(a), self.negation_of(a)) {
                (Some(bits), _) => Some(self.folded(op, fold_unary(unary, bits))),
                (_, inner) => inner.filter(|_| unary == Unary::Not),
            },
            Op::Binary(binary, a, b) => {
                let ty = self.properties(a).ty;
                debug_assert_eq!(ty, self.properties(b).ty, "{op:?}");
                match (self.bits(a), self.bits(b), ty) {
                    (Some(a), Some(b), Ty::F32) => Some(self.folded(op, fold_floats(binary, a, b))),
                    (Some(a), Some(b), _) => Some(self.folded(op, fold_integers(binary, a, b))),
                    (.., Ty::F32) => None,
                    _ => self.simplified_integers(binary, a, b),
                }
            }
            Op::Select(mask, a, b) => self.simplified_select(mask, a, b),
            _ => None,
        }
    }

    fn folded(&mut self, op: &Op, bits: u32) -> Value {
        let ty = self.result_type(op);
        // Platforms differ in the NaN they make, and the code must not.
        let is_nan = ty == Ty::F32 && f32::from_bits(bits).is_nan();
        self.pure(Op::Const(ty, if is_nan { 0x7fc0_0000 } else { bits }))
    }

    fn simplified_integers(&mut self, binary: Binary, a: Value, b: Value) -> Option<Value> {
        use Binary::*;
        let zero = Op::Const(self.properties(a).ty, 0);
        let op = match (binary, self.bits(a), self.bits(b)) {
            (Add | Mul | And | Or | Xor | Eq, Some(_), None) => Op::Binary(binary, b, a),
            (Add | Sub | Or | Xor | AndNot, _, Some(0)) | (And, _, Some(ALL)) | (Mul, _, Some(1)) => return Some(a),
            (Or, _, Some(ALL)) => return Some(b),
            (And | Mul, _, Some(0)) | (AndNot, Some(0), _) | (AndNot, _, Some(ALL)) => zero,
            (AndNot, Some(ALL), _) => Op::Unary(Unary::Not, b),
            (Xor, _, Some(ALL)) => Op::Unary(Unary::Not, a),
            (LtUnsigned, _, Some(0)) => Op::Const(Ty::Mask, 0),
            (And | Or, ..) if a == b => return Some(a),
            (Sub | Xor | AndNot, ..) if a == b => zero,
            (Eq, ..) if a == b => Op::Const(Ty::Mask, ALL),
            _ => match (binary, self.negation_of(a), self.negation_of(b)) {
                (And, _, Some(b)) => Op::Binary(AndNot, a, b),
                (And, Some(a), _) => Op::Binary(AndNot, b, a),
                (AndNot, _, Some(b)) => Op::Binary(And, a, b),
                _ => return None,
            },
        };
        Some(self.pure(op))
    }

    fn simplified_select(&mut self, mask: Value, a: Value, b: Value) -> Option<Value> {
        debug_assert_eq!((self.properties(mask).ty, self.properties(a).ty), (Ty::Mask, self.properties(b).ty));
        if let Some(bits) = self.bits(mask) {
            return Some(if bits == 0 { b } else { a });
        }
        if a == b || self.bits(a).is_some() && self.bits(a) == self.bits(b) {
            return Some(b);
        }
        if let Op::Select(earlier, same, otherwise) = self.ops[b.0 as usize]
            && same == a
        {
            let either = self.pure(Op::Binary(Binary::Or, earlier, mask));
            return Some(self.pure(Op::Select(either, a, otherwise)));
        }
        let op = match (self.negation_of(mask), self.properties(a).ty, self.bits(a), self.bits(b)) {
            (Some(mask), ..) => Op::Select(mask, b, a),
            (_, Ty::Mask, Some(ALL), _) => Op::Binary(Binary::Or, b, mask),
            (_, Ty::Mask, Some(0), _) => Op::Binary(Binary::AndNot, b, mask),
            (_, Ty::Mask, _, Some(0)) => Op::Binary(Binary::And, mask, a),
            _ => return None,
        };
        Some(self.pure(op))
    }

    fn negation_of(&self, value: Value) -> Option<Value> {
        match self.ops[value.0 as usize] {
            Op::Unary(Unary::Not, inner) => Some(inner),
            _ => None,
        }
    }
}

fn fold_unary(unary: Unary, bits: u32) -> u32 {
    let number = f32::from_bits(bits);
    match unary {
        Unary::Neg => (-number).to_bits(),
        Unary::Abs => number.abs().to_bits(),
        Unary::Sqrt => number.sqrt().to_bits(),
        Unary::Floor => number.floor().to_bits(),
        Unary::Not => !bits,
        Unary::ToFloat => (bits as i32 as f32).to_bits(),
        Unary::ToInt => number as i32 as u32,
        Unary::ShiftLeft(count) => bits << count,
        Unary::ShiftRight(count) => bits >> count,
        Unary::Negative => mask((bits as i32) < 0),
    }
}

fn fold_floats(binary: Binary, a: u32, b: u32) -> u32 {
    let (a, b) = (f32::from_bits(a), f32::from_bits(b));
    match binary {
        Binary::Add => (a + b).to_bits(),
        Binary::Sub => (a - b).to_bits(),
        Binary::Mul => (a * b).to_bits(),
        Binary::Div => (a / b).to_bits(),
        Binary::Min => if b < a { b } else { a }.to_bits(),
        Binary::Max => if a < b { b } else { a }.to_bits(),
        Binary::Lt => mask(a < b),
        Binary::Le => mask(a <= b),
        Binary::Eq => mask(a == b),
        Binary::Ne => mask(a != b),
        _ => unreachable!("{binary:?} takes no floats"),
    }
}

fn fold_integers(binary: Binary, a: u32, b: u32) -> u32 {
    match binary {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div => unreachable!("only floats divide"),
        Binary::Min => (a as i32).min(b as i32) as u32,
        Binary::Max => (a as i32).max(b as i32) as u32,
        Binary::Lt => mask((a as i32) < b as i32),
        Binary::Le => mask(a as i32 <= b as i32),
        Binary::Eq => mask(a == b),
        Binary::Ne => mask(a != b),
        Binary::LtUnsigned => mask(a < b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::AndNot => a & !b,
    }
}

fn mask(condition: bool) -> u32 {
    if condition { ALL } else { 0 }
}
