//! Blocks that are skipped or repeated, within a piece or across pieces.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64X2};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use npcc_core::lane::abi::Isa;
use npcc_core::lane::{Value, WIDTH};

use super::{OpenBlock, Translator};

impl Translator<'_, '_> {
    /// Opens the block at op `index`, which is skipped when `runs` is zero.
    pub(super) fn open_block(&mut self, index: usize, runs: ir::Value, top: Option<Block>) {
        if self.plan.is_whole(index) {
            let (inside, after) = (self.builder.create_block(), self.builder.create_block());
            self.builder.ins().brif(runs, inside, [], after, []);
            self.open.push(OpenBlock { top, after, rows: self.rows.len() });
            self.enter(inside);
        } else {
            top.into_iter().for_each(|top| self.builder.seal_block(top));
            let (inside, skipped) = (self.builder.create_block(), self.builder.create_block());
            self.builder.ins().brif(runs, inside, [], skipped, []);
            self.enter(skipped);
            self.leave(self.plan.piece_after(index));
            self.enter(inside);
        }
    }

    /// A block that an earlier piece opened ends with this piece, and needs nothing.
    pub(super) fn close_block(&mut self) {
        if let Some(block) = self.open.pop() {
            self.builder.ins().jump(block.after, []);
            self.rejoin(block);
        }
    }

    pub(super) fn open_loop(&mut self, index: usize, most: u32) {
        let top = self.builder.create_block();
        self.builder.ins().jump(top, []);
        self.builder.switch_to_block(top);
        let location = self.plan.counter_slot(index).map(|slot| self.carried(slot));
        let runs = match location {
            Some(location) => self.load(I32, location),
            None => self.builder.use_var(self.counters[&index]),
        };
        let may_run = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, runs, i64::from(most));
        self.open_block(index, may_run, Some(top));
        let runs = self.builder.ins().iadd_imm_u(runs, 1);
        match location {
            Some(location) => self.store(runs, location),
            None => self.builder.def_var(self.counters[&index], runs),
        }
    }

    pub(super) fn close_loop(&mut self, index: usize, mask: Value) {
        let again = self.any(mask);
        if let Some(block @ OpenBlock { top: Some(top), .. }) = self.open.pop() {
            self.builder.ins().brif(again, top, [], block.after, []);
            self.builder.seal_block(top);
            self.rejoin(block);
        } else {
            let (repeat, after) = (self.builder.create_block(), self.builder.create_block());
            self.builder.ins().brif(again, repeat, [], after, []);
            self.enter(repeat);
            self.leave(self.plan.piece_of(self.plan.kernel.partner(index)));
            self.enter(after);
        }
    }

    fn rejoin(&mut self, block: OpenBlock) {
        self.enter(block.after);
        self.rows.truncate(block.rows);
    }

    pub(super) fn any(&mut self, mask: Value) -> ir::Value {
        if self.isa != Isa::Aarch64 {
            return self.lane_bits(mask);
        }
        let mask = self.value(mask);
        self.builder.ins().vany_true(mask)
    }

    /// One bit for each lane of the mask. An inversion is done on those, since vector units are the busier.
    pub(super) fn lane_bits(&mut self, mask: Value) -> ir::Value {
        let mask = self.value(mask);
        match self.inverses.get(&mask) {
            Some(&inverse) => {
                let clear = self.gathered_bits(inverse);
                self.builder.ins().bxor_imm_u(clear, (1 << WIDTH) - 1)
            }
            None => self.gathered_bits(mask),
        }
    }

    fn gathered_bits(&mut self, mask: ir::Value) -> ir::Value {
        if self.isa != Isa::Aarch64 {
            return self.builder.ins().vhigh_bits(I32, mask);
        }
        // There Cranelift would load a constant from among the instructions, which some platforms do not let code read.
        let pairs = self.cast(I64X2, mask);
        let [low, high] = [(0_u8, 0x2_0000_0001), (1, 0x8_0000_0004)].map(|(pair, bits)| {
            let lanes = self.builder.ins().extractlane(pairs, pair);
            self.builder.ins().band_imm_u(lanes, bits)
        });
        let even = self.builder.ins().bor(low, high);
        let odd = self.builder.ins().ushr_imm_u(even, 32);
        let all = self.builder.ins().bor(even, odd);
        self.builder.ins().ireduce(I32, all)
    }
}
