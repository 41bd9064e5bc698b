//! Turns one piece of a kernel into a function. Each value gets a local of its own, since a piece has far fewer ops
//! than engines allow locals.

mod arithmetic;
mod blocks;
mod memory;

use std::collections::BTreeMap;
use std::mem::offset_of;
use std::ops::Range;

use npcc_core::lane::abi::{Frame, Vector};
use npcc_core::lane::plan::{Home, Plan, Pool};
use npcc_core::lane::{Cells, Column, Op, Region, Table, Value, Var, WIDTH};
use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, MemArgTarget, ValType};

/// The index of the one imported function.
pub const WALL_BETWEEN: u32 = 0;
/// How many vectors its operands take. They are passed in memory, after the plan's carried vectors.
pub const WALL_OPERANDS: u32 = 7;

const VECTOR_BYTES: usize = size_of::<Vector>();

type Local = u32;

const FRAME: Local = 0;
const STATE: Local = 1;
const SCRATCH: Local = 2;
const UNIFORMS: Local = 3;
const CONSTANTS: Local = 4;
const CARRIED: Local = 5;
const RECORDS: Local = 6;
const LANE: Local = 7;
/// Where in the frame each of those from `STATE` on starts out. An address is the low half of its field.
const FRAME_FIELDS: [usize; 7] = [
    offset_of!(Frame, state),
    offset_of!(Frame, scratch),
    offset_of!(Frame, uniforms),
    offset_of!(Frame, constants),
    offset_of!(Frame, carried),
    offset_of!(Frame, records),
    offset_of!(Frame, first_lane),
];

struct Translator<'a> {
    plan: &'a Plan<'a>,
    ops: Range<usize>,
    pool: &'a mut Pool,
    body: Vec<u8>,
    /// The type of each local after `FRAME`.
    locals: Vec<ValType>,
    /// By op, from the piece's first.
    values: Vec<Local>,
    /// The locals of variables, and of the loops' counts of runs, which start each vector as zero.
    vars: BTreeMap<u32, Local>,
    counters: Vec<Local>,
    /// The addresses of the table rows that have been looked up since a block last ended.
    rows: Vec<((Table, Value), Local)>,
}

pub fn piece(plan: &Plan<'_>, piece: usize, pool: &mut Pool) -> Function {
    let ops = plan.ops(piece);
    let mut translator = Translator {
        plan,
        ops: ops.clone(),
        pool,
        body: Vec::new(),
        locals: vec![ValType::I32; FRAME_FIELDS.len()],
        values: vec![0; ops.len()],
        vars: BTreeMap::new(),
        counters: Vec::new(),
        rows: Vec::new(),
    };
    for (local, offset) in (STATE..).zip(FRAME_FIELDS) {
        translator.code().local_get(FRAME).i32_load(at(offset)).local_set(local);
    }
    translator.code().loop_(BlockType::Empty);
    ops.for_each(|index| translator.op(index));
    if plan.pieces() == 1 {
        translator.next_vector();
    }
    translator.code().end();
    translator.leave(piece + 1);
    translator.code().end();
    let mut function = Function::new_with_locals_types(translator.locals);
    function.raw(translator.body);
    function
}

/// An access at this many bytes past the address on the stack.
fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 2, target: MemArgTarget::Memory(0), ordering: None }
}

fn vector_at(index: u32) -> MemArg {
    at(index as usize * VECTOR_BYTES)
}

fn column_at(region: Region, column: Column) -> (Local, MemArg) {
    (if region == Region::State { STATE } else { SCRATCH }, at(column as usize * size_of::<Cells>()))
}

impl Translator<'_> {
    fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.body)
    }

    fn local(&mut self, ty: ValType) -> Local {
        self.locals.push(ty);
        self.locals.len() as Local
    }

    fn op(&mut self, index: usize) {
        let (home, op) = (self.plan.home(Value(index as u32)), &self.plan.kernel.kernel().ops[index]);
        match (home, op) {
            (Home::Nowhere | Home::Source, _) => {}
            (_, &Op::Store(region, column, value)) => self.store(column_at(region, column), value),
            (_, &Op::Set(var, value)) => self.set(var, value),
            (_, &Op::Emit { site, mask, ref payload }) => self.emit(site, mask, payload),
            (_, &Op::If(mask)) => self.open_block(index, mask),
            (_, Op::End) => self.close_block(index),
            (_, &Op::Loop(most)) => self.open_loop(index, most),
            (_, &Op::Again(mask)) => self.close_loop(index, mask),
            (Home::Carried(slot), _) => {
                self.code().local_get(CARRIED);
                self.compute(op);
                self.code().v128_store(vector_at(slot));
            }
            (Home::Register, _) => {
                self.compute(op);
                let local = self.local(ValType::V128);
                self.values[index - self.ops.start] = local;
                self.code().local_set(local);
            }
        }
    }

    /// Leaves the result of an op on the stack.
    fn compute(&mut self, op: &Op) {
        match *op {
            Op::Const(_, 0) => _ = self.code().v128_const(0),
            Op::Const(_, bits) => {
                let index = self.pool.index(bits);
                self.load((CONSTANTS, vector_at(index)));
            }
            Op::Uniform(_, index) => self.load((UNIFORMS, vector_at(index))),
            Op::Load(_, region, column) => self.load(column_at(region, column)),
            Op::Get(var) => self.get(var),
            Op::Unary(unary, a) => self.unary(unary, a),
            Op::Binary(binary, a, b) => self.binary(binary, a, b),
            Op::Select(mask, a, b) => self.select(mask, a, b),
            Op::Lookup(_, table, index) => self.lookup(table, index),
            Op::LookupRow(_, table, row, field) => self.lookup_row(table, row, field),
            Op::WallBetween(mask, ends) => self.wall_between(mask, ends),
            _ => unreachable!("the verifier lets nothing read an effect"),
        }
    }

    fn push(&mut self, value: Value) {
        let index = value.0 as usize;
        match self.plan.home(value) {
            Home::Carried(slot) => self.load((CARRIED, vector_at(slot))),
            Home::Register => {
                let local = self.values[index - self.ops.start];
                self.code().local_get(local);
            }
            Home::Source | Home::Nowhere => self.compute(&self.plan.kernel.kernel().ops[index]),
        }
    }

    fn load(&mut self, (base, place): (Local, MemArg)) {
        self.code().local_get(base).v128_load(place);
    }

    fn store(&mut self, (base, place): (Local, MemArg), value: Value) {
        self.code().local_get(base);
        self.push(value);
        self.code().v128_store(place);
    }

    fn get(&mut self, var: Var) {
        if let Some(slot) = self.plan.var_slot(var) {
            return self.load((CARRIED, vector_at(slot)));
        }
        let local = self.var_local(var);
        self.code().local_get(local);
    }

    fn set(&mut self, var: Var, value: Value) {
        if let Some(slot) = self.plan.var_slot(var) {
            return self.store((CARRIED, vector_at(slot)), value);
        }
        let local = self.var_local(var);
        self.push(value);
        self.code().local_set(local);
    }

    fn var_local(&mut self, var: Var) -> Local {
        let local = self.vars.get(&var.0).copied().unwrap_or_else(|| self.local(ValType::V128));
        *self.vars.entry(var.0).or_insert(local)
    }

    /// Goes round again while the frame has more lanes.
    fn next_vector(&mut self) {
        let mut code = InstructionSink::new(&mut self.body);
        self.vars.values().for_each(|&var| _ = code.v128_const(0).local_set(var));
        self.counters.iter().for_each(|&counter| _ = code.i32_const(0).local_set(counter));
        for (local, step) in [(STATE, VECTOR_BYTES), (SCRATCH, VECTOR_BYTES), (LANE, WIDTH)] {
            code.local_get(local).i32_const(step as i32).i32_add().local_set(local);
        }
        code.local_get(LANE).local_get(FRAME).i32_load(at(offset_of!(Frame, end_lane))).i32_lt_u().br_if(0);
    }

    /// Returns, and names the piece to run next.
    fn leave(&mut self, next: usize) {
        self.code().local_get(FRAME).local_get(RECORDS).i32_store(at(offset_of!(Frame, records)));
        self.code().i32_const(next as i32).return_();
    }
}
