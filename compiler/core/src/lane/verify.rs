//! Checks a kernel before any back end sees it. Columns are addressed by constants and table indices are clamped, so a
//! kernel whose types, scopes and counts are right stays inside its own memory, whatever its data.

use super::{Binary, Kernel, Op, Records, Region, Ty, Unary, Value, Var, WIDTH};

/// The most columns in a region, or uniforms, which keeps every byte offset within 31 bits.
const MAX_COUNT: u32 = 1 << 20;
/// The most ops in a kernel, for the same reason.
const MAX_OPS: usize = 1 << 26;
/// The most words of records that one vector may be able to write.
const MAX_RECORD_WORDS: u64 = 1 << 28;

/// A kernel that is known to be well formed, and what was learned in finding that out.
#[derive(Clone, Debug)]
pub struct Verified {
    kernel: Kernel,
    types: Vec<Option<Ty>>,
    partners: Vec<u32>,
    loops: Vec<usize>,
    record_words: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid lane code at op {op}: {problem}")]
pub struct Invalid {
    pub op: usize,
    pub problem: &'static str,
}

type Checked<T> = Result<T, &'static str>;

impl Verified {
    pub fn new(kernel: &Kernel) -> Result<Self, Invalid> {
        let counts = [kernel.state_columns, kernel.scratch_columns, kernel.uniforms];
        if counts.iter().any(|&count| count > MAX_COUNT) || kernel.ops.len().max(kernel.vars.len()) > MAX_OPS {
            return Err(Invalid { op: 0, problem: "the kernel is too large" });
        }
        let mut scope = Scope { kernel, visible: Vec::new(), defined: Vec::new(), open: Vec::new() };
        let (mut types, mut partners, mut record_words) = (Vec::new(), vec![0; kernel.ops.len()], 0);
        let (mut loops, mut loop_counts) = (Vec::new(), Vec::new());
        for (index, op) in kernel.ops.iter().enumerate() {
            let invalid = |problem| Invalid { op: index, problem };
            let ty = scope.type_of(op).map_err(invalid)?;
            match op {
                Op::If(_) => scope.open.push((index, scope.defined.len())),
                Op::Loop(most) => {
                    scope.open.push((index, scope.defined.len()));
                    loops.push(index);
                    loop_counts.push(u64::from(*most));
                }
                Op::End | Op::Again(_) => {
                    let start = scope.close(op).map_err(invalid)?;
                    (partners[start], partners[index]) = (index as u32, start as u32);
                    loop_counts.pop_if(|_| *op != Op::End);
                }
                Op::Emit { payload, .. } => {
                    record_words += (Records::HEAD + payload.len() * WIDTH) as u64 * loop_counts.last().unwrap_or(&1);
                    require(record_words <= MAX_RECORD_WORDS, "the kernel could emit too much").map_err(invalid)?;
                }
                _ => {}
            }
            types.push(ty);
            scope.visible.push(ty);
            scope.defined.push(index);
        }
        match scope.open.last() {
            Some(&(op, _)) => Err(Invalid { op, problem: "the block has no end" }),
            None => Ok(Self { kernel: kernel.clone(), types, partners, loops, record_words: record_words as usize }),
        }
    }

    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The type of an operand of one of its ops.
    pub fn type_of(&self, value: Value) -> Ty {
        self.types[value.0 as usize].expect("an operand has a type")
    }

    /// Given the index of an op that opens or closes a block, that of the block's other end.
    pub fn partner(&self, op: usize) -> usize {
        self.partners[op] as usize
    }

    /// The index of each `Loop`, in order.
    pub fn loops(&self) -> &[usize] {
        &self.loops
    }

    /// The most words of [`Records`] that one vector can write.
    pub fn record_words(&self) -> usize {
        self.record_words
    }
}

struct Scope<'a> {
    kernel: &'a Kernel,
    /// By op, the type of its result while that can be used.
    visible: Vec<Option<Ty>>,
    /// The ops of the blocks that are open.
    defined: Vec<usize>,
    /// Each open block, and where its ops start in `defined`.
    open: Vec<(usize, usize)>,
}

impl Scope<'_> {
    fn type_of(&self, op: &Op) -> Checked<Option<Ty>> {
        let ty = match *op {
            Op::Const(ty, bits) => require(ty != Ty::Mask || bits == 0 || bits == !0, "not a mask").map(|()| ty)?,
            Op::Uniform(ty, index) => require(index < self.kernel.uniforms, "no such uniform").map(|()| ty)?,
            Op::Load(ty, region, column) => self.column(region, column).map(|()| ty)?,
            Op::Get(var) => self.var(var)?,
            Op::Unary(unary, a) => unary_type(unary, self.value(a)?)?,
            Op::Binary(binary, a, b) => binary_type(binary, self.pair(a, b)?)?,
            Op::Select(mask, a, b) => self.expect(mask, Ty::Mask).and(self.pair(a, b))?,
            Op::Lookup(ty, _, index) => self.expect(index, Ty::I32).map(|()| ty)?,
            Op::LookupRow(ty, _, row, field) => {
                require(field < 4, "a row has four fields")?;
                self.expect(row, Ty::I32).map(|()| ty)?
            }
            Op::WallBetween(mask, ends) => {
                ends.into_iter().try_for_each(|part| self.expect(part, Ty::F32))?;
                self.expect(mask, Ty::Mask).map(|()| Ty::Mask)?
            }
            Op::Store(region, column, a) => return self.column(region, column).and(self.value(a)).map(|_| None),
            Op::Set(var, a) => return self.expect(a, self.var(var)?).map(|()| None),
            Op::If(mask) | Op::Again(mask) => return self.expect(mask, Ty::Mask).map(|()| None),
            Op::End | Op::Loop(_) => return Ok(None),
            Op::Emit { mask, ref payload, .. } => {
                require(payload.len() <= MAX_COUNT as usize, "the payload is too long")?;
                payload.iter().try_for_each(|&value| self.value(value).map(drop))?;
                return self.expect(mask, Ty::Mask).map(|()| None);
            }
        };
        Ok(Some(ty))
    }

    /// Ends the innermost block and returns where it starts.
    fn close(&mut self, closer: &Op) -> Checked<usize> {
        let (start, first) = self.open.pop().ok_or("no block is open")?;
        require(matches!(self.kernel.ops[start], Op::If(_)) == (*closer == Op::End), "the block has the wrong end")?;
        for op in self.defined.drain(first..) {
            self.visible[op] = None;
        }
        Ok(start)
    }

    fn value(&self, value: Value) -> Checked<Ty> {
        self.visible.get(value.0 as usize).copied().flatten().ok_or("an operand is not a value in scope")
    }

    fn expect(&self, value: Value, ty: Ty) -> Checked<()> {
        require(self.value(value)? == ty, WRONG_TYPE)
    }

    fn pair(&self, a: Value, b: Value) -> Checked<Ty> {
        let ty = self.value(a)?;
        self.expect(b, ty).map(|()| ty)
    }

    fn var(&self, var: Var) -> Checked<Ty> {
        self.kernel.vars.get(var.0 as usize).copied().ok_or("no such variable")
    }

    fn column(&self, region: Region, column: u32) -> Checked<()> {
        let count = match region {
            Region::State => self.kernel.state_columns,
            Region::Scratch => self.kernel.scratch_columns,
        };
        require(column < count, "no such column")
    }
}

const WRONG_TYPE: &str = "an operand has the wrong type";

fn require(holds: bool, problem: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(problem) }
}

fn unary_type(unary: Unary, operand: Ty) -> Checked<Ty> {
    use Unary::*;
    match (unary, operand) {
        (Neg | Abs | Sqrt | Floor, Ty::F32) | (Not, Ty::Mask | Ty::I32) => Ok(operand),
        (ToFloat, Ty::I32) => Ok(Ty::F32),
        (ToInt, Ty::F32) => Ok(Ty::I32),
        (ShiftLeft(count) | ShiftRight(count), Ty::I32) => {
            require(count < 32, "the shift is too far").map(|()| operand)
        }
        (Negative, Ty::I32) => Ok(Ty::Mask),
        _ => Err(WRONG_TYPE),
    }
}

fn binary_type(binary: Binary, operands: Ty) -> Checked<Ty> {
    use Binary::*;
    match (binary, operands) {
        (Add | Sub | Mul | Min | Max, Ty::F32 | Ty::I32) | (Div, Ty::F32) => Ok(operands),
        (And | Or | Xor | AndNot, Ty::Mask | Ty::I32) => Ok(operands),
        (Lt | Le, Ty::F32 | Ty::I32) | (Eq | Ne, _) | (LtUnsigned, Ty::I32) => Ok(Ty::Mask),
        _ => Err(WRONG_TYPE),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lane::Table;

    /// Verifies `ops` after a number (`Value(0)`), an integer and a mask.
    fn problem(ops: &[Op]) -> Option<&'static str> {
        let start = [Op::Const(Ty::F32, 0), Op::Const(Ty::I32, 0), Op::Const(Ty::Mask, 0)];
        let ops = [&start, ops].concat();
        let kernel = Kernel { ops, vars: vec![Ty::F32], state_columns: 2, scratch_columns: 1, uniforms: 1 };
        Verified::new(&kernel).err().map(|invalid| invalid.problem)
    }

    #[test]
    fn whatever_could_stray_is_refused() {
        let [number, integer, mask] = [0, 1, 2].map(Value);
        let out_of_scope = "an operand is not a value in scope";
        let cases: [(&[Op], &str); 14] = [
            (&[Op::Load(Ty::F32, Region::State, 2)], "no such column"),
            (&[Op::Store(Region::Scratch, 1, number)], "no such column"),
            (&[Op::Uniform(Ty::F32, 1)], "no such uniform"),
            (&[Op::Get(Var(1))], "no such variable"),
            (&[Op::Set(Var(0), integer)], WRONG_TYPE),
            (&[Op::Binary(Binary::Add, number, integer)], WRONG_TYPE),
            (&[Op::Lookup(Ty::F32, Table::Routes, number)], WRONG_TYPE),
            (&[Op::LookupRow(Ty::F32, Table::Routes, integer, 4)], "a row has four fields"),
            (&[Op::Unary(Unary::ShiftLeft(32), integer)], "the shift is too far"),
            (&[Op::Unary(Unary::Neg, Value(3))], out_of_scope),
            (&[Op::If(mask), Op::Get(Var(0)), Op::End, Op::Set(Var(0), Value(4))], out_of_scope),
            (&[Op::If(mask)], "the block has no end"),
            (&[Op::Loop(1), Op::End], "the block has the wrong end"),
            (&[Op::End], "no block is open"),
        ];
        for (ops, expected) in cases {
            assert_eq!(problem(ops), Some(expected), "{ops:?}");
        }
        assert_eq!(problem(&[Op::If(mask), Op::Set(Var(0), number), Op::End, Op::Set(Var(0), number)]), None);
    }
}
