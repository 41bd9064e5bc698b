//! Lane code as text, for `npcc inspect` and for failing tests.

use std::fmt::{self, Display, Formatter};

use super::{Column, Kernel, Op, Region, Ty, Unary, Value};

/// Deeper blocks are not indented further, so that a listing stays in proportion to its kernel.
const MAX_INDENT: usize = 16;

impl Kernel {
    /// A listing in which `name` says what to call each column.
    pub fn listing(&self, name: impl Fn(Region, Column) -> String) -> impl Display {
        fmt::from_fn(move |f| {
            let mut depth = 0_usize;
            for (index, op) in self.ops.iter().enumerate() {
                depth = depth.saturating_sub(usize::from(matches!(op, Op::End | Op::Again(_))));
                write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
                write_op(f, Value(index as u32), op, &name)?;
                writeln!(f)?;
                depth += usize::from(matches!(op, Op::If(_) | Op::Loop(_)));
            }
            Ok(())
        })
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.listing(|region, column| format!("{}[{column}]", lowercase(region))).fmt(f)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

fn write_op(f: &mut Formatter<'_>, result: Value, op: &Op, name: impl Fn(Region, Column) -> String) -> fmt::Result {
    match *op {
        Op::Const(Ty::F32, bits) => write!(f, "{result} = {:?}", f32::from_bits(bits)),
        Op::Const(Ty::I32, bits) => write!(f, "{result} = {}", bits as i32),
        Op::Const(Ty::Mask, bits) => write!(f, "{result} = {}", bits != 0),
        Op::Uniform(ty, index) => write!(f, "{result} = {} uniform[{index}]", lowercase(ty)),
        Op::Load(ty, region, column) => write!(f, "{result} = {} {}", lowercase(ty), name(region, column)),
        Op::Store(region, column, value) => write!(f, "{} <- {value}", name(region, column)),
        Op::Get(var) => write!(f, "{result} = var{}", var.0),
        Op::Set(var, value) => write!(f, "var{} <- {value}", var.0),
        Op::Unary(Unary::ShiftLeft(count), a) => write!(f, "{result} = {a} << {count}"),
        Op::Unary(Unary::ShiftRight(count), a) => write!(f, "{result} = {a} >> {count}"),
        Op::Unary(unary, a) => write!(f, "{result} = {} {a}", lowercase(unary)),
        Op::Binary(binary, a, b) => write!(f, "{result} = {} {a}, {b}", lowercase(binary)),
        Op::Select(mask, a, b) => write!(f, "{result} = {mask} ? {a} : {b}"),
        Op::Lookup(ty, table, index) => write!(f, "{result} = {} {}[{index}]", lowercase(ty), lowercase(table)),
        Op::LookupRow(ty, table, row, field) => {
            write!(f, "{result} = {} {}[{row}].{field}", lowercase(ty), lowercase(table))
        }
        Op::WallBetween(mask, ends) => {
            write!(f, "{result} = wall between {} where {mask}", ends.map(|part| part.to_string()).join(", "))
        }
        Op::If(mask) => write!(f, "if any {mask} {{"),
        Op::Loop(most) => write!(f, "at most {most} times {{"),
        Op::Again(mask) => write!(f, "}} while any {mask}"),
        Op::End => write!(f, "}}"),
        Op::Emit { site, mask, ref payload } => {
            let payload: Vec<_> = payload.iter().map(Value::to_string).collect();
            write!(f, "emit site{site}({}) where {mask}", payload.join(", "))
        }
    }
}

fn lowercase(name: impl fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}
