//! Blocks that are skipped or repeated, within a piece or across pieces.

use npcc_core::lane::Value;
use wasm_encoder::{BlockType, ValType};

use super::{CARRIED, Translator, vector_at};

impl Translator<'_> {
    pub(super) fn open_block(&mut self, index: usize, mask: Value) {
        self.lane_bits(mask);
        if self.plan.is_whole(index) {
            self.code().if_(BlockType::Empty);
        } else {
            self.code().i32_eqz();
            self.leave_if(self.plan.piece_after(index));
        }
    }

    /// A block that an earlier piece opened ends with this piece, and needs nothing.
    pub(super) fn close_block(&mut self, index: usize) {
        self.rows.clear();
        if self.plan.is_whole(index) {
            self.code().end();
        }
    }

    pub(super) fn open_loop(&mut self, index: usize, most: u32) {
        let (runs, slot) = (self.local(ValType::I32), self.plan.counter_slot(index).map(vector_at));
        self.counters.push(runs);
        if self.plan.is_whole(index) {
            self.code().block(BlockType::Empty).loop_(BlockType::Empty);
        }
        if let Some(slot) = slot {
            self.code().local_get(CARRIED).i32_load(slot).local_set(runs);
        }
        self.code().local_get(runs).i32_const(most as i32).i32_ge_u();
        if self.plan.is_whole(index) {
            self.code().br_if(1);
        } else {
            self.leave_if(self.plan.piece_after(index));
        }
        self.code().local_get(runs).i32_const(1).i32_add().local_set(runs);
        if let Some(slot) = slot {
            self.code().local_get(CARRIED).local_get(runs).i32_store(slot);
        }
    }

    pub(super) fn close_loop(&mut self, index: usize, mask: Value) {
        self.rows.clear();
        self.lane_bits(mask);
        if self.plan.is_whole(index) {
            self.code().br_if(0).end().end();
        } else {
            self.leave_if(self.plan.piece_of(self.plan.kernel.partner(index)));
        }
    }

    /// Leaves one bit for each lane of the mask on the stack.
    pub(super) fn lane_bits(&mut self, mask: Value) {
        self.push(mask);
        self.code().i32x4_bitmask();
    }

    /// The condition is on the stack.
    fn leave_if(&mut self, next: usize) {
        self.code().if_(BlockType::Empty);
        self.leave(next);
        self.code().end();
    }
}
