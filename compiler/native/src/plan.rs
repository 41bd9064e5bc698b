//! Decides, before any code is made, where a kernel is cut into pieces and where each value lives.

use std::collections::HashMap;
use std::ops::Range;

use npcc_core::lane::{Op, Value, Var, Verified};

/// SSA construction and register allocation are not linear in a function's size, but up to about this
/// many ops they might as well be.
const PIECE_OPS: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// Nothing needs the op.
    Nowhere,
    /// The op is run where it stands.
    Register,
    /// It is in memory that stays as it is for as long as it is needed, and is read again at each
    /// use. That read mostly folds into the instruction, and saves a register or a spill.
    Source,
    /// Another piece needs it, so it is also stored to this carried vector.
    Carried(u32),
}

pub struct Plan<'a> {
    pub kernel: &'a Verified,
    /// The first op of each piece, then the number of ops.
    cuts: Vec<usize>,
    homes: Vec<Home>,
    /// The carried vector of each variable that more than one piece uses.
    var_slots: Vec<Option<u32>>,
    pub carried: u32,
    pub carried_vars: u32,
}

impl<'a> Plan<'a> {
    pub fn new(kernel: &'a Verified) -> Self {
        let last_uses = last_uses(kernel);
        let (homes, var_slots) = (Vec::new(), vec![None; kernel.kernel().vars.len()]);
        let mut plan = Self { kernel, cuts: cuts(kernel), homes, var_slots, carried: 0, carried_vars: 0 };
        plan.place_vars(&last_uses);
        plan.place_values(&last_uses);
        plan
    }

    pub fn pieces(&self) -> usize {
        self.cuts.len() - 1
    }

    pub fn ops(&self, piece: usize) -> Range<usize> {
        self.cuts[piece]..self.cuts[piece + 1]
    }

    /// Past the last op, this is the number of pieces.
    pub fn piece_of(&self, op: usize) -> usize {
        self.cuts.partition_point(|&cut| cut <= op) - 1
    }

    pub fn home(&self, value: Value) -> Home {
        self.homes[value.0 as usize]
    }

    pub fn var_slot(&self, var: Var) -> Option<u32> {
        self.var_slots[var.0 as usize]
    }

    fn place_vars(&mut self, last_uses: &[Option<usize>]) {
        let mut first_pieces = vec![None; self.var_slots.len()];
        for (index, op) in self.kernel.kernel().ops.iter().enumerate() {
            if let (Op::Get(var) | Op::Set(var, _), Some(_)) = (op, last_uses[index]) {
                let (var, piece) = (var.0 as usize, self.piece_of(index));
                if *first_pieces[var].get_or_insert(piece) != piece && self.var_slots[var].is_none() {
                    self.var_slots[var] = Some(self.carry());
                }
            }
        }
        self.carried_vars = self.carried;
    }

    fn place_values(&mut self, last_uses: &[Option<usize>]) {
        let ops = &self.kernel.kernel().ops;
        self.homes = vec![Home::Nowhere; ops.len()];
        let mut next_stores = HashMap::new();
        for (index, op) in ops.iter().enumerate().rev() {
            let Some(last_use) = last_uses[index] else { continue };
            self.homes[index] = match *op {
                Op::Const(..) | Op::Uniform(..) => Home::Source,
                Op::Load(_, region, column) if next_stores.get(&(region, column)).is_none_or(|&at| at >= last_use) => {
                    Home::Source
                }
                _ if self.piece_of(last_use) != self.piece_of(index) => Home::Carried(self.carry()),
                _ => Home::Register,
            };
            if let Op::Store(region, column, _) = *op {
                next_stores.insert((region, column), index);
            }
        }
    }

    fn carry(&mut self) -> u32 {
        self.carried += 1;
        self.carried - 1
    }
}

/// For each op that is needed, the last op that needs it, which for an effect is itself.
fn last_uses(kernel: &Verified) -> Vec<Option<usize>> {
    let kernel = kernel.kernel();
    let mut last_uses = vec![None; kernel.ops.len()];
    let mut is_read_later = vec![false; kernel.vars.len()];
    for (index, op) in kernel.ops.iter().enumerate().rev() {
        match *op {
            Op::Store(..) | Op::Emit { .. } | Op::If(_) | Op::End => last_uses[index] = Some(index),
            Op::Set(var, _) if is_read_later[var.0 as usize] => last_uses[index] = Some(index),
            Op::Get(var) if last_uses[index].is_some() => is_read_later[var.0 as usize] = true,
            _ => {}
        }
        if last_uses[index].is_some() {
            for operand in op.operands() {
                last_uses[operand.0 as usize].get_or_insert(index);
            }
        }
    }
    last_uses
}

/// A block that spans a cut is skipped by naming the piece to go on with, so one starts after its end.
fn cuts(kernel: &Verified) -> Vec<usize> {
    let ops = &kernel.kernel().ops;
    let (mut cuts, mut open, mut weight, mut must_cut) = (vec![0], Vec::new(), 0, false);
    for (index, op) in ops.iter().enumerate() {
        let start = cuts[cuts.len() - 1];
        // A run of such ends shares one cut.
        let ends_far_block = *op == Op::End && open.last().is_some_and(|&opened| opened < start);
        if !ends_far_block && (must_cut || weight >= PIECE_OPS) {
            cuts.push(index);
            (weight, must_cut) = (0, false);
        }
        weight += match op {
            Op::If(_) => {
                open.push(index);
                1
            }
            Op::End => {
                must_cut |= open.pop().is_some_and(|opened| opened < cuts[cuts.len() - 1]);
                0
            }
            Op::Emit { payload, .. } => 4 + payload.len(),
            _ => 1,
        };
    }
    cuts.push(ops.len());
    cuts
}
