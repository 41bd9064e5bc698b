//! One piece of a kernel as a Cranelift function: its loop over the batch, and where values are kept.

mod arithmetic;
mod blocks;
pub mod prefetch;
mod records;
mod tables;
mod walls;

use std::collections::HashMap;
use std::mem::offset_of;
use std::ops::Range;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32X4, I32, I32X4, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, Endianness, InstBuilder, MemFlagsData, Signature, Type};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, Variable};
use npcc_core::lane::abi::{Frame, Isa, Vector};
use npcc_core::lane::plan::{Home, Plan, Pool};
use npcc_core::lane::{Cells, Column, Op, Region, Table, Ty, Value, Var, WIDTH};

const VECTOR_BYTES: usize = size_of::<Vector>();
const ALIGNED: MemFlagsData = MemFlagsData::trusted();
const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

/// Fills the builder's function, and hands the builder back to be finalised.
pub fn piece<'a>(
    mut builder: FunctionBuilder<'a>,
    plan: &Plan<'_>,
    piece: usize,
    isa: Isa,
    pool: &mut Pool,
) -> FunctionBuilder<'a> {
    let (params, returns) = (vec![AbiParam::new(I64)], vec![AbiParam::new(I32)]);
    builder.func.signature = Signature { params, returns, call_conv: CallConv::SystemV };
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let frame = builder.block_params(entry)[0];
    let mut field = |ty: Type, offset: usize| {
        let (variable, value) = (builder.declare_var(ty), builder.ins().load(ty, ALIGNED, frame, offset as i32));
        builder.def_var(variable, value);
        variable
    };
    let registers = Registers {
        state: field(I64, offset_of!(Frame, state)),
        scratch: field(I64, offset_of!(Frame, scratch)),
        uniforms: field(I64, offset_of!(Frame, uniforms)),
        constants: field(I64, offset_of!(Frame, constants)),
        carried: field(I64, offset_of!(Frame, carried)),
        records: field(I64, offset_of!(Frame, records)),
        lane: field(I32, offset_of!(Frame, first_lane)),
    };
    let ops = plan.ops(piece);
    let mut translator = Translator {
        builder,
        plan,
        isa,
        pool,
        frame,
        registers,
        values: vec![None; ops.len()],
        ops,
        inverses: HashMap::new(),
        vars: HashMap::new(),
        counters: HashMap::new(),
        open: Vec::new(),
        rows: Vec::new(),
    };
    if plan.pieces() == 1 {
        translator.every_vector();
    } else {
        translator.one_vector();
    }
    translator.leave(piece + 1);
    translator.builder
}

/// The fields of the frame that are kept at hand.
struct Registers {
    state: Variable,
    scratch: Variable,
    uniforms: Variable,
    constants: Variable,
    carried: Variable,
    records: Variable,
    lane: Variable,
}

struct Translator<'a, 'b> {
    builder: FunctionBuilder<'a>,
    plan: &'b Plan<'b>,
    isa: Isa,
    pool: &'b mut Pool,
    frame: ir::Value,
    registers: Registers,
    ops: Range<usize>,
    /// By op of this piece.
    values: Vec<Option<ir::Value>>,
    /// For a result that was made by inverting another, that other, which its users can often take instead.
    inverses: HashMap<ir::Value, ir::Value>,
    vars: HashMap<Var, Variable>,
    /// By op, the runs of each loop, unless they are carried.
    counters: HashMap<usize, Variable>,
    /// The open blocks that end in this piece.
    open: Vec<OpenBlock>,
    /// The fields of the rows that have been looked up and are still in scope.
    rows: Vec<((Table, Value), [ir::Value; 4])>,
}

struct OpenBlock {
    /// Where a loop repeats from.
    top: Option<Block>,
    after: Block,
    /// The length of `rows` before it.
    rows: usize,
}

impl Translator<'_, '_> {
    fn every_vector(&mut self) {
        let (top, done) = (self.builder.create_block(), self.builder.create_block());
        let fetching = (prefetch::count(self.plan, self.isa) > 0).then(|| self.start_fetching());
        self.builder.ins().jump(top, []);
        self.builder.switch_to_block(top);
        if let Some(next) = fetching {
            self.fetch_some(next);
        }
        self.one_vector();
        self.advance(self.registers.state, VECTOR_BYTES);
        self.advance(self.registers.scratch, VECTOR_BYTES);
        let lane = self.advance(self.registers.lane, WIDTH);
        let end = self.builder.ins().load(I32, ALIGNED, self.frame, offset_of!(Frame, end_lane) as i32);
        let more = self.builder.ins().icmp(IntCC::UnsignedLessThan, lane, end);
        self.builder.ins().brif(more, top, [], done, []);
        self.builder.seal_block(top);
        self.enter(done);
    }

    fn one_vector(&mut self) {
        let kernel = self.plan.kernel.kernel();
        for op in &kernel.ops[self.ops.clone()] {
            if let Op::Get(var) | Op::Set(var, _) = *op
                && self.plan.var_slot(var).is_none()
                && !self.vars.contains_key(&var)
            {
                let ty = vector_type(kernel.vars[var.0 as usize]);
                let (variable, zero) = (self.builder.declare_var(ty), self.constant(ty, 0));
                self.builder.def_var(variable, zero);
                self.vars.insert(var, variable);
            }
        }
        if self.plan.pieces() == 1 {
            for &index in self.plan.kernel.loops() {
                let (counter, zero) = (self.builder.declare_var(I32), self.builder.ins().iconst(I32, 0));
                self.builder.def_var(counter, zero);
                self.counters.insert(index, counter);
            }
        }
        for index in self.ops.clone() {
            let home = self.plan.home(Value(index as u32));
            if !matches!(home, Home::Nowhere | Home::Source) {
                let result = self.op(index, &kernel.ops[index]);
                self.values[index - self.ops.start] = result;
                if let (Home::Carried(slot), Some(result)) = (home, result) {
                    self.store(result, self.carried(slot));
                }
            }
        }
    }

    fn op(&mut self, index: usize, op: &Op) -> Option<ir::Value> {
        match *op {
            Op::Const(ty, _) | Op::Uniform(ty, _) | Op::Load(ty, ..) => {
                return Some(self.read_source(vector_type(ty), op));
            }
            Op::Get(var) => return Some(self.get(var)),
            Op::Unary(unary, a) => return Some(self.unary(unary, a)),
            Op::Binary(binary, a, b) => return Some(self.binary(binary, a, b)),
            Op::Select(mask, a, b) => return Some(self.select(mask, a, b)),
            Op::Lookup(ty, table, index) => return Some(self.lookup(vector_type(ty), table, index)),
            Op::LookupRow(ty, table, row, field) => return Some(self.lookup_row(vector_type(ty), table, row, field)),
            Op::WallBetween(mask, ends) => return Some(self.wall_between(mask, ends)),
            Op::Store(region, column, value) => {
                let value = self.value(value);
                self.store(value, self.column(region, column));
            }
            Op::Set(var, value) => self.set(var, value),
            Op::If(mask) => {
                let any = self.any(mask);
                self.open_block(index, any, None);
            }
            Op::End => self.close_block(),
            Op::Loop(most) => self.open_loop(index, most),
            Op::Again(mask) => self.close_loop(index, mask),
            Op::Emit { site, mask, ref payload } => self.emit(site, mask, payload),
        }
        None
    }

    fn value(&mut self, value: Value) -> ir::Value {
        self.value_as(vector_type(self.plan.kernel.type_of(value)), value)
    }

    /// Memory is read as the type that is wanted, since a cast would keep the read from being folded.
    fn value_as(&mut self, ty: Type, value: Value) -> ir::Value {
        let index = value.0 as usize;
        let result = match (self.plan.home(value), &self.plan.kernel.kernel().ops[index]) {
            (Home::Source, op) => self.read_source(ty, op),
            (Home::Carried(slot), _) if index < self.ops.start => self.load(ty, self.carried(slot)),
            _ => self.values[index - self.ops.start].expect("an operand has been translated"),
        };
        self.cast(ty, result)
    }

    fn is_in_memory(&self, value: Value) -> bool {
        self.plan.home(value) == Home::Source || (value.0 as usize) < self.ops.start
    }

    fn read_source(&mut self, ty: Type, op: &Op) -> ir::Value {
        match *op {
            Op::Const(_, bits) => self.constant(ty, bits),
            Op::Load(_, region, column) => self.load(ty, self.column(region, column)),
            Op::Uniform(_, index) => self.load(ty, (self.registers.uniforms, index as usize * VECTOR_BYTES)),
            _ => unreachable!("{op:?} is not read from memory"),
        }
    }

    fn constant(&mut self, ty: Type, bits: u32) -> ir::Value {
        if bits == 0 {
            let zero = self.builder.func.dfg.constants.insert([0_u8; VECTOR_BYTES][..].into());
            return self.builder.ins().vconst(ty, zero);
        }
        let offset = self.pool.index(bits) as usize * VECTOR_BYTES;
        self.load(ty, (self.registers.constants, offset))
    }

    fn get(&mut self, var: Var) -> ir::Value {
        match self.plan.var_slot(var) {
            Some(slot) => self.load(vector_type(self.plan.kernel.kernel().vars[var.0 as usize]), self.carried(slot)),
            None => self.builder.use_var(self.vars[&var]),
        }
    }

    fn set(&mut self, var: Var, value: Value) {
        let value = self.value(value);
        match self.plan.var_slot(var) {
            Some(slot) => self.store(value, self.carried(slot)),
            None => self.builder.def_var(self.vars[&var], value),
        }
    }

    fn leave(&mut self, next_piece: usize) {
        let records = self.builder.use_var(self.registers.records);
        self.builder.ins().store(ALIGNED, records, self.frame, offset_of!(Frame, records) as i32);
        let next_piece = self.builder.ins().iconst(I32, next_piece as i64);
        self.builder.ins().return_(&[next_piece]);
    }

    /// Goes on in a block that nothing more will jump to.
    fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    fn advance(&mut self, register: Variable, by: usize) -> ir::Value {
        let value = self.builder.use_var(register);
        let value = self.builder.ins().iadd_imm_u(value, by as i64);
        self.builder.def_var(register, value);
        value
    }

    fn column(&self, region: Region, column: Column) -> Location {
        let base = match region {
            Region::State => self.registers.state,
            Region::Scratch => self.registers.scratch,
        };
        (base, column as usize * size_of::<Cells>())
    }

    fn carried(&self, slot: u32) -> Location {
        (self.registers.carried, slot as usize * VECTOR_BYTES)
    }

    fn load(&mut self, ty: Type, (base, offset): Location) -> ir::Value {
        let base = self.builder.use_var(base);
        self.builder.ins().load(ty, ALIGNED, base, small(offset))
    }

    fn store(&mut self, value: ir::Value, (base, offset): Location) {
        let base = self.builder.use_var(base);
        self.builder.ins().store(ALIGNED, value, base, small(offset));
    }

    fn cast(&mut self, ty: Type, value: ir::Value) -> ir::Value {
        if self.builder.func.dfg.value_type(value) == ty {
            return value;
        }
        self.builder.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }
}

/// A base register and a distance in bytes.
type Location = (Variable, usize);

fn small(offset: usize) -> i32 {
    i32::try_from(offset).expect("the verifier bounds every count")
}

fn vector_type(ty: Ty) -> Type {
    if ty == Ty::F32 { F32X4 } else { I32X4 }
}
