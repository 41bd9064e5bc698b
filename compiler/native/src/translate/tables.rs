//! Table look-ups. These are the only addresses that depend on data, and each is clamped first.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I8X16, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{self, InstBuilder, Type};
use npcc_core::lane::abi::{Address, Frame};
use npcc_core::lane::{Table, Value};

use super::{ALIGNED, Translator, UNALIGNED, VECTOR_BYTES};

impl Translator<'_, '_> {
    pub(super) fn lookup(&mut self, ty: Type, table: Table, index: Value) -> ir::Value {
        let index = self.clamp(table, index, offset_of!(Frame, last_word));
        let [first, rest @ ..] = self.addresses(table, index, 2);
        let word = self.builder.ins().load(I32, ALIGNED, first, 0);
        let mut words = self.builder.ins().scalar_to_vector(I32X4, word);
        for (lane, address) in (1_u8..).zip(rest) {
            let word = self.builder.ins().load(I32, ALIGNED, address, 0);
            words = self.builder.ins().insertlane(words, word, lane);
        }
        self.cast(ty, words)
    }

    pub(super) fn lookup_row(&mut self, ty: Type, table: Table, row: Value, field: u8) -> ir::Value {
        let known = self.rows.iter().rev().find(|(key, _)| *key == (table, row)).map(|&(_, fields)| fields);
        let fields = known.unwrap_or_else(|| {
            let fields = self.transposed_rows(table, row);
            self.rows.push(((table, row), fields));
            fields
        });
        self.cast(ty, fields[usize::from(field)])
    }

    /// Cranelift drops the shuffles of the fields that nothing uses.
    fn transposed_rows(&mut self, table: Table, row: Value) -> [ir::Value; 4] {
        let row = self.clamp(table, row, offset_of!(Frame, last_row));
        // An address scales its index by 8 at most, and a row is 16 bytes.
        let doubled = self.builder.ins().iadd(row, row);
        let addresses = self.addresses(table, doubled, 3);
        let [a, b, c, d] = addresses.map(|address| self.builder.ins().load(I8X16, UNALIGNED, address, 0));
        let [low, high] =
            [[0, 4, 1, 5], [2, 6, 3, 7]].map(|words| [self.shuffle(a, b, words), self.shuffle(c, d, words)]);
        let (even, odd) = ([0, 1, 4, 5], [2, 3, 6, 7]);
        [(low, even), (low, odd), (high, even), (high, odd)].map(|([ab, cd], words)| self.shuffle(ab, cd, words))
    }

    fn clamp(&mut self, table: Table, index: Value, limits: usize) -> ir::Value {
        let index = self.value(index);
        let last = self.builder.ins().load(I32X4, ALIGNED, self.frame, (limits + table as usize * VECTOR_BYTES) as i32);
        self.builder.ins().umin(index, last)
    }

    fn addresses(&mut self, table: Table, indices: ir::Value, shift: i64) -> [ir::Value; 4] {
        let offset = offset_of!(Frame, tables) + table as usize * size_of::<Address>();
        let base = self.builder.ins().load(I64, ALIGNED, self.frame, offset as i32);
        // Leaving a vector register is the slow part, so lanes leave in pairs.
        let pairs = self.cast(I64X2, indices);
        let [[a, b], [c, d]] = [0_u8, 1].map(|pair| {
            let both = self.builder.ins().extractlane(pairs, pair);
            let low = self.builder.ins().ireduce(I32, both);
            [self.builder.ins().uextend(I64, low), self.builder.ins().ushr_imm_u(both, 32)]
        });
        [a, b, c, d].map(|index| {
            let bytes = self.builder.ins().ishl_imm_u(index, shift);
            self.builder.ins().iadd(base, bytes)
        })
    }

    /// Picks four of the eight words of two vectors.
    fn shuffle(&mut self, a: ir::Value, b: ir::Value, words: [u8; 4]) -> ir::Value {
        let bytes: Vec<u8> = words.into_iter().flat_map(|word| word * 4..word * 4 + 4).collect();
        let pattern = self.builder.func.dfg.immediates.push(bytes.into());
        self.builder.ins().shuffle(a, b, pattern)
    }
}
