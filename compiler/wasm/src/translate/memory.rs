//! The ops that reach past the columns: table look-ups, records, and the call about walls.

use std::mem::offset_of;

use npcc_core::lane::abi::{Address, Frame};
use npcc_core::lane::{Records, Table, Value, WIDTH};
use wasm_encoder::{BlockType, ValType};

use super::{CARRIED, FRAME, LANE, Local, RECORDS, Translator, VECTOR_BYTES, WALL_BETWEEN, at, vector_at};

impl Translator<'_> {
    pub(super) fn lookup(&mut self, table: Table, index: Value) {
        let addresses = self.addresses(table, index, offset_of!(Frame, last_word), 2);
        self.gather(addresses, 0);
    }

    pub(super) fn lookup_row(&mut self, table: Table, row: Value, field: u8) {
        let known = self.rows.iter().find(|(key, _)| *key == (table, row)).map(|&(_, addresses)| addresses);
        let addresses = known.unwrap_or_else(|| {
            let addresses = self.addresses(table, row, offset_of!(Frame, last_row), 4);
            self.rows.push(((table, row), addresses));
            addresses
        });
        self.gather(addresses, usize::from(field) * 4);
    }

    /// These are the only addresses that depend on data, and each index is clamped first.
    fn addresses(&mut self, table: Table, index: Value, limits: usize, shift: i32) -> Local {
        let addresses = self.local(ValType::V128);
        self.push(index);
        self.load((FRAME, at(limits + table as usize * VECTOR_BYTES)));
        let base = at(offset_of!(Frame, tables) + table as usize * size_of::<Address>());
        self.code().i32x4_min_u().i32_const(shift).i32x4_shl();
        self.code().local_get(FRAME).v128_load32_splat(base).i32x4_add().local_set(addresses);
        addresses
    }

    fn gather(&mut self, addresses: Local, offset: usize) {
        let mut code = self.code();
        (0..WIDTH as u8).rev().for_each(|lane| _ = code.local_get(addresses).i32x4_extract_lane(lane));
        code.v128_load32_zero(at(offset));
        (1..WIDTH as u8).for_each(|lane| _ = code.v128_load32_lane(at(offset), lane));
    }

    pub(super) fn emit(&mut self, site: u32, mask: Value, payload: &[Value]) {
        let head = |word: usize| at(word * 4);
        self.lane_bits(mask);
        let mut code = self.code();
        code.if_(BlockType::Empty);
        code.local_get(RECORDS).i32_const(site as i32).i32_store(head(Records::SITE));
        code.local_get(RECORDS).i32_const(payload.len() as i32).i32_store(head(Records::LENGTH));
        code.local_get(RECORDS).local_get(LANE).i32_store(head(Records::FIRST_LANE));
        code.local_get(RECORDS);
        self.lane_bits(mask);
        self.code().i32_store(head(Records::LANES));
        let offset = |values: usize| Records::HEAD * 4 + values * VECTOR_BYTES;
        for (index, &value) in payload.iter().enumerate() {
            self.store((RECORDS, at(offset(index))), value);
        }
        self.code().local_get(RECORDS).i32_const(offset(payload.len()) as i32).i32_add().local_set(RECORDS).end();
    }

    pub(super) fn wall_between(&mut self, mask: Value, ends: [Value; 6]) {
        let first = self.plan.carried;
        self.lane_bits(mask);
        self.code().if_(BlockType::Result(ValType::V128));
        for (slot, operand) in (first..).zip([mask].into_iter().chain(ends)) {
            self.store((CARRIED, vector_at(slot)), operand);
        }
        self.code().local_get(FRAME).i32_load(at(offset_of!(Frame, walls)));
        self.code().local_get(CARRIED).i32_const(first as i32 * VECTOR_BYTES as i32).i32_add().call(WALL_BETWEEN);
        self.load((CARRIED, vector_at(first)));
        self.code().else_().v128_const(0).end();
    }
}
