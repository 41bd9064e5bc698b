//! What the compiling back ends share: where a kernel is cut into pieces, where each value lives, and its constants.

use std::collections::HashMap;
use std::ops::Range;

use super::{Op, Value, Var, Verified};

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
    /// The carried vector of each variable that must outlive a piece.
    var_slots: Vec<Option<u32>>,
    pub carried: u32,
    pub carried_vars: u32,
}

impl<'a> Plan<'a> {
    pub fn new(kernel: &'a Verified) -> Self {
        let last_uses = last_uses(kernel);
        let (homes, var_slots) = (Vec::new(), vec![None; kernel.kernel().vars.len()]);
        let mut plan = Self { kernel, cuts: cuts(kernel), homes, var_slots, carried: 0, carried_vars: 0 };
        if plan.pieces() > 1 {
            plan.carried = kernel.loops().len() as u32;
        }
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

    /// Whether the block that this op opens or closes lies within one piece.
    pub fn is_whole(&self, op: usize) -> bool {
        self.piece_of(op) == self.piece_of(self.kernel.partner(op))
    }

    /// The piece that starts after the block that this op opens, if that block is not whole.
    pub fn piece_after(&self, opener: usize) -> usize {
        self.piece_of(self.kernel.partner(opener)) + 1
    }

    pub fn is_constant(&self, value: Value, bits: u32) -> bool {
        matches!(self.kernel.kernel().ops[value.0 as usize], Op::Const(_, actual) if actual == bits)
    }

    pub fn home(&self, value: Value) -> Home {
        self.homes[value.0 as usize]
    }

    pub fn var_slot(&self, var: Var) -> Option<u32> {
        self.var_slots[var.0 as usize]
    }

    /// The carried vector that counts the runs of the loop at this op, in a kernel of several pieces.
    pub fn counter_slot(&self, op: usize) -> Option<u32> {
        (self.pieces() > 1).then(|| self.kernel.loops().partition_point(|&other| other < op) as u32)
    }

    fn place_vars(&mut self, last_uses: &[Option<usize>]) {
        let mut first_pieces = vec![None; self.var_slots.len()];
        // Up to this op, a loop may leave a piece and come back to it.
        let mut revisited = 0;
        for (index, op) in self.kernel.kernel().ops.iter().enumerate() {
            if matches!(op, Op::Loop(_)) && !self.is_whole(index) {
                revisited = revisited.max(self.kernel.partner(index));
            }
            if let (Op::Get(var) | Op::Set(var, _), Some(_)) = (op, last_uses[index]) {
                let (var, piece) = (var.0 as usize, self.piece_of(index));
                let outlives_piece = *first_pieces[var].get_or_insert(piece) != piece || index < revisited;
                if outlives_piece && self.var_slots[var].is_none() {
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

/// The distinct constants of a kernel. Code loads each from memory, which takes fewer instructions than building it.
#[derive(Default)]
pub struct Pool {
    words: Vec<u32>,
    indices: HashMap<u32, u32>,
}

impl Pool {
    /// Adds the constant if it is new.
    pub fn index(&mut self, bits: u32) -> u32 {
        *self.indices.entry(bits).or_insert_with(|| {
            self.words.push(bits);
            self.words.len() as u32 - 1
        })
    }

    pub fn into_words(self) -> Vec<u32> {
        self.words
    }
}

/// For each op that is needed, the last op that needs it, which for an effect is itself. A value that
/// a loop uses from outside is needed until that loop's end.
fn last_uses(verified: &Verified) -> Vec<Option<usize>> {
    let kernel = verified.kernel();
    let mut last_uses = vec![None; kernel.ops.len()];
    let mut is_read_later = vec![false; kernel.vars.len()];
    let mut loops: Vec<Range<usize>> = Vec::new();
    for (index, op) in kernel.ops.iter().enumerate().rev() {
        match *op {
            Op::Again(_) => loops.push(verified.partner(index)..index),
            Op::Loop(_) => drop(loops.pop()),
            Op::Get(var) if last_uses[index].is_some() => is_read_later[var.0 as usize] = true,
            _ => {}
        }
        let is_effect = match *op {
            Op::Store(..) | Op::Emit { .. } | Op::If(_) | Op::End | Op::Loop(_) | Op::Again(_) => true,
            Op::Set(var, _) => is_read_later[var.0 as usize] || !loops.is_empty(),
            _ => false,
        };
        if is_effect {
            last_uses[index] = Some(index);
        }
        if last_uses[index].is_some() {
            for operand in op.operands().map(|operand| operand.0 as usize) {
                let outermost = loops.get(loops.partition_point(|body| body.start < operand));
                last_uses[operand].get_or_insert(outermost.map_or(index, |body| body.end));
            }
        }
    }
    last_uses
}

/// Where the pieces start. Code can jump out of a piece only to the start of another, so a block that spans a cut
/// is followed by a cut, and a loop that spans one also starts at a cut.
fn cuts(kernel: &Verified) -> Vec<usize> {
    let ops = &kernel.kernel().ops;
    let (mut cuts, mut weight, mut must_cut, mut whole_until) = (vec![0], 0, false, 0);
    for (index, op) in ops.iter().enumerate() {
        let spans_cut = |cuts: &[usize]| kernel.partner(index) < cuts[cuts.len() - 1];
        let length = if let Op::Loop(_) = op { kernel.partner(index) - index } else { 0 };
        let is_full = index > whole_until && weight + length >= PIECE_OPS;
        // A run of ends shares one cut.
        if (must_cut || is_full) && !(*op == Op::End && spans_cut(&cuts)) {
            cuts.push(index);
            (weight, must_cut) = (0, false);
        }
        if length > 0 && weight + length < PIECE_OPS {
            whole_until = whole_until.max(index + length);
        }
        must_cut |= matches!(op, Op::End | Op::Again(_)) && spans_cut(&cuts);
        weight += op.operands().count().max(1).div_ceil(3);
    }
    cuts.push(ops.len());
    cuts
}
