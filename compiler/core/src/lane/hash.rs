//! A kernel's identity, which is the same on every platform so that code built on one is found on another.

use xxhash_rust::xxh3::xxh3_128;

use super::{Kernel, Op, Unary, abi};

impl Kernel {
    /// Covers the kernel, the calling convention and the compiler's version.
    pub fn content_hash(&self) -> u128 {
        let mut words = vec![abi::VERSION, self.state_columns, self.scratch_columns, self.uniforms];
        words.push(self.vars.len() as u32);
        words.extend(self.vars.iter().map(|&ty| ty as u32));
        for op in &self.ops {
            words.extend(head(op));
            words.extend(op.operands().map(|value| value.0));
        }
        let mut bytes = Vec::from(concat!(env!("CARGO_PKG_VERSION"), "\0"));
        bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
        xxh3_128(&bytes)
    }
}

/// All of an op but its operands, whose number this determines.
fn head(op: &Op) -> [u32; 4] {
    match *op {
        Op::Const(ty, bits) => [0, ty as u32, bits, 0],
        Op::Uniform(ty, index) => [1, ty as u32, index, 0],
        Op::Load(ty, region, column) => [2, ty as u32, region as u32, column],
        Op::Store(region, column, _) => [3, region as u32, column, 0],
        Op::Get(var) => [4, var.0, 0, 0],
        Op::Set(var, _) => [5, var.0, 0, 0],
        Op::Unary(unary, _) => match unary {
            Unary::Neg => [6, 0, 0, 0],
            Unary::Abs => [6, 1, 0, 0],
            Unary::Sqrt => [6, 2, 0, 0],
            Unary::Floor => [6, 3, 0, 0],
            Unary::Not => [6, 4, 0, 0],
            Unary::ToFloat => [6, 5, 0, 0],
            Unary::ToInt => [6, 6, 0, 0],
            Unary::ShiftLeft(count) => [6, 9, count.into(), 0],
            Unary::ShiftRight(count) => [6, 10, count.into(), 0],
            Unary::Negative => [6, 11, 0, 0],
        },
        Op::Binary(binary, ..) => [7, binary as u32, 0, 0],
        Op::Select(..) => [8, 0, 0, 0],
        Op::Lookup(ty, table, _) => [9, ty as u32, table as u32, 0],
        Op::LookupRow(ty, table, _, field) => [10, ty as u32, table as u32, field.into()],
        Op::WallBetween(..) => [16, 0, 0, 0],
        Op::If(_) => [11, 0, 0, 0],
        Op::Loop(most) => [14, most, 0, 0],
        Op::Again(_) => [15, 0, 0, 0],
        Op::End => [12, 0, 0, 0],
        Op::Emit { site, ref payload, .. } => [13, site, payload.len() as u32, 0],
    }
}
