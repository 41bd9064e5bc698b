//! Writes lane code: folds constants, shares equal operations and forwards stores to loads.
//!
//! A [`Lane`] is a value with operators, and a [`Cell`] is somewhere to keep one. Blocks are offered
//! freely, each with a guess at how many lanes need it; [`Builder::finish`] keeps those that pay.

mod fold;
mod handles;
mod optimise;

pub use handles::{Cell, Lane, Operand};

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use crate::lane::{Binary, Column, Kernel, Op, Region, Ty, Unary, Value, Var};

/// Guesses at the share of lanes that need a block. They decide only which blocks are kept, never a result.
pub const RARE: f32 = 0.002;
pub const SELDOM: f32 = 5.0 * RARE;
pub const OCCASIONAL: f32 = 0.05;

#[derive(Default)]
pub struct Builder(RefCell<Code>);

impl Builder {
    pub fn lane<'b>(&'b self, operand: impl Operand<'b>) -> Lane<'b> {
        operand.into_lane(self)
    }

    pub fn constant(&self, ty: Ty, bits: u32) -> Lane<'_> {
        self.pure(Op::Const(ty, bits))
    }

    pub fn pure(&self, op: Op) -> Lane<'_> {
        let value = self.0.borrow_mut().pure(op);
        Lane { builder: self, value }
    }

    /// The lanes that are in any of the masks.
    pub fn any<'b>(&'b self, masks: impl IntoIterator<Item = Lane<'b>>) -> Lane<'b> {
        masks.into_iter().fold(self.lane(false), |any, mask| any | mask)
    }

    pub fn column(&self, ty: Ty, region: Region, column: Column) -> Cell<'_> {
        Cell { builder: self, ty, place: Place::Column(region, column) }
    }

    pub fn var<'b>(&'b self, initial: impl Operand<'b>) -> Cell<'b> {
        let initial = self.lane(initial);
        let ty = initial.ty();
        let var = self.0.borrow_mut().var(ty);
        let cell = Cell { builder: self, ty, place: Place::Var(var) };
        cell.set(initial);
        cell
    }

    pub fn emit(&self, site: u32, mask: Lane, payload: &[Lane]) {
        let payload = payload.iter().map(|lane| lane.value).collect();
        self.0.borrow_mut().emit(site, mask.value, payload);
    }

    /// The share of all lanes that is expected to need the open block.
    pub fn share(&self) -> f32 {
        self.0.borrow().share()
    }

    /// Opens a block that may be skipped when `mask` is clear, which it is in all but `share` of the lanes.
    pub fn begin(&self, mask: Lane, share: f32) {
        self.0.borrow_mut().begin(Op::If(mask.value), share);
    }

    /// Opens a block that is always worth testing for, since neighbouring lanes tend to agree on `mask`.
    pub fn begin_coherent(&self, mask: Lane) {
        let mut code = self.0.borrow_mut();
        let start = code.ops.len();
        code.coherent.insert(start);
        code.begin(Op::If(mask.value), 1.0);
    }

    pub fn end(&self) {
        self.0.borrow_mut().end(Op::End);
    }

    /// A block around `body`, for `fraction` of the lanes that need the open one.
    pub fn when(&self, mask: Lane, fraction: f32, body: impl FnOnce()) {
        self.begin(mask, self.share() * fraction);
        body();
        self.end();
    }

    /// Opens a loop, whose body runs at most `passes` times in all for one vector.
    pub fn begin_loop(&self, passes: u32) {
        self.0.borrow_mut().begin(Op::Loop(passes), 1.0);
    }

    pub fn again_while(&self, mask: Lane) {
        self.0.borrow_mut().end(Op::Again(mask.value));
    }

    /// The finished code, and the state that it is likely to touch. The caller fills in the kernel's counts.
    pub fn finish(&self) -> (Kernel, Vec<Column>) {
        optimise::finish(self.0.take())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    Var(Var),
    Column(Region, Column),
}

#[derive(Default)]
struct Code {
    ops: Vec<Op>,
    /// By op.
    properties: Vec<Properties>,
    vars: Vec<Ty>,
    /// Every block so far, by the index of the op that opens it.
    blocks: HashMap<usize, Block>,
    /// The blocks that are never dissolved.
    coherent: HashSet<usize>,
    open: Vec<usize>,
    open_loops: Vec<usize>,
    computed: HashMap<Op, Value>,
    /// What a place holds, and how many ops there were when that was learnt.
    contents: HashMap<Place, (Value, usize)>,
}

/// What is known about the result of an op.
#[derive(Clone, Copy)]
struct Properties {
    ty: Ty,
    /// How many blocks were open.
    depth: usize,
    finite: bool,
    never_negative_zero: bool,
}

struct Block {
    share: f32,
    written: Vec<Place>,
}

impl Code {
    fn pure(&mut self, op: Op) -> Value {
        if let Some(simpler) = self.simplified(&op) {
            return simpler;
        }
        if let Some(&value) = self.computed.get(&op).filter(|&&value| self.is_in_scope(value)) {
            return value;
        }
        let value = self.push(op.clone());
        self.computed.insert(op, value);
        value
    }

    fn var(&mut self, ty: Ty) -> Var {
        self.vars.push(ty);
        Var(self.vars.len() as u32 - 1)
    }

    fn get(&mut self, ty: Ty, place: Place) -> Value {
        self.known_contents(place).unwrap_or_else(|| {
            let value = self.push(match place {
                Place::Var(var) => Op::Get(var),
                Place::Column(region, column) => Op::Load(ty, region, column),
            });
            self.contents.insert(place, (value, self.ops.len()));
            value
        })
    }

    fn set(&mut self, place: Place, value: Value) {
        if self.known_contents(place) == Some(value) {
            return;
        }
        self.push(match place {
            Place::Var(var) => Op::Set(var, value),
            Place::Column(region, column) => Op::Store(region, column, value),
        });
        self.contents.insert(place, (value, self.ops.len()));
        if let Some(block) = self.open.last().and_then(|start| self.blocks.get_mut(start)) {
            block.written.push(place);
        }
    }

    /// What was learnt before a loop began may not hold on its second pass.
    fn known_contents(&self, place: Place) -> Option<Value> {
        let &(value, learnt) = self.contents.get(&place)?;
        let is_current = self.open_loops.last().is_none_or(|&start| learnt > start);
        (is_current && self.is_in_scope(value)).then_some(value)
    }

    fn emit(&mut self, site: u32, mask: Value, payload: Vec<Value>) {
        if self.bits(mask) != Some(0) {
            self.push(Op::Emit { site, mask, payload });
        }
    }

    fn share(&self) -> f32 {
        self.open.last().map_or(1.0, |start| self.blocks[start].share)
    }

    fn begin(&mut self, op: Op, share: f32) {
        let start = self.ops.len();
        if matches!(op, Op::Loop(_)) {
            self.open_loops.push(start);
        }
        self.blocks.insert(start, Block { share: share.min(self.share()), written: Vec::new() });
        self.push(op);
        self.open.push(start);
    }

    fn end(&mut self, op: Op) {
        if matches!(op, Op::Again(_)) {
            self.open_loops.pop();
        }
        self.push(op);
        let block = self.open.pop().and_then(|start| self.blocks.get_mut(&start)).expect("a block is open");
        for place in std::mem::take(&mut block.written) {
            self.contents.remove(&place);
        }
    }

    /// A value's block is still open if the block now open at its depth began before it.
    fn is_in_scope(&self, value: Value) -> bool {
        let depth = self.properties(value).depth;
        depth == 0 || self.open.get(depth - 1).is_some_and(|&start| start < value.0 as usize)
    }

    fn properties(&self, value: Value) -> Properties {
        self.properties[value.0 as usize]
    }

    fn bits(&self, value: Value) -> Option<u32> {
        match self.ops[value.0 as usize] {
            Op::Const(_, bits) => Some(bits),
            _ => None,
        }
    }

    fn push(&mut self, op: Op) -> Value {
        debug_assert!(op.operands().all(|value| self.is_in_scope(value)), "{op:?}");
        let (finite, never_negative_zero) = match op {
            Op::Const(_, bits) => (f32::from_bits(bits).is_finite(), bits != (-0f32).to_bits()),
            Op::Select(_, a, b) => {
                let (a, b) = (self.properties(a), self.properties(b));
                (a.finite && b.finite, a.never_negative_zero && b.never_negative_zero)
            }
            _ => (false, false),
        };
        self.properties.push(Properties {
            ty: self.result_type(&op),
            depth: self.open.len(),
            finite,
            never_negative_zero,
        });
        self.ops.push(op);
        Value(self.ops.len() as u32 - 1)
    }

    fn result_type(&self, op: &Op) -> Ty {
        match *op {
            Op::Const(ty, _) | Op::Uniform(ty, _) | Op::Load(ty, ..) | Op::Lookup(ty, ..) | Op::LookupRow(ty, ..) => ty,
            Op::Get(var) => self.vars[var.0 as usize],
            Op::Unary(Unary::ToFloat, _) => Ty::F32,
            Op::Unary(Unary::ToInt, _) => Ty::I32,
            Op::Unary(Unary::Negative, _) | Op::WallBetween(..) => Ty::Mask,
            Op::Binary(Binary::Lt | Binary::Le | Binary::Eq | Binary::Ne | Binary::LtUnsigned, ..) => Ty::Mask,
            Op::Unary(_, value) | Op::Binary(_, value, _) | Op::Select(_, value, _) => self.properties(value).ty,
            // The rest have no result.
            _ => Ty::Mask,
        }
    }
}
