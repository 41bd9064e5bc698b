//! Values and places of the code being built, with Rust's operators.

use std::ops;

use super::{Builder, Place};
use crate::lane::{Binary, Op, Table, Ty, Unary, Value};

/// One value in each lane. It may be used until the end of the block in which it was made.
#[derive(Clone, Copy)]
pub struct Lane<'b> {
    pub(super) builder: &'b Builder,
    pub(super) value: Value,
}

/// A column or a variable.
#[derive(Clone, Copy)]
pub struct Cell<'b> {
    pub(super) builder: &'b Builder,
    pub(super) ty: Ty,
    pub(super) place: Place,
}

/// A lane value, or a constant of the matching type.
pub trait Operand<'b> {
    fn into_lane(self, builder: &'b Builder) -> Lane<'b>;
}

impl<'b> Operand<'b> for Lane<'b> {
    fn into_lane(self, _: &'b Builder) -> Lane<'b> {
        self
    }
}

impl<'b> Operand<'b> for f32 {
    fn into_lane(self, builder: &'b Builder) -> Lane<'b> {
        builder.constant(Ty::F32, self.to_bits())
    }
}

impl<'b> Operand<'b> for u32 {
    fn into_lane(self, builder: &'b Builder) -> Lane<'b> {
        builder.constant(Ty::I32, self)
    }
}

impl<'b> Operand<'b> for bool {
    fn into_lane(self, builder: &'b Builder) -> Lane<'b> {
        builder.constant(Ty::Mask, if self { u32::MAX } else { 0 })
    }
}

macro_rules! unary_methods {
    ($($method:ident => $op:ident),*) => {$(
        pub fn $method(self) -> Self {
            self.unary(Unary::$op)
        }
    )*};
}

macro_rules! binary_methods {
    ($($method:ident => $op:ident),*) => {$(
        pub fn $method(self, other: impl Operand<'b>) -> Self {
            self.binary(Binary::$op, other)
        }
    )*};
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $op:ident),*) => {$(
        impl<'b, T: Operand<'b>> ops::$trait<T> for Lane<'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }
    )*};
}

operators!(Add::add => Add, Sub::sub => Sub, Mul::mul => Mul, Div::div => Div);
operators!(BitAnd::bitand => And, BitOr::bitor => Or, BitXor::bitxor => Xor);

impl<'b> Lane<'b> {
    unary_methods!(abs => Abs, sqrt => Sqrt, floor => Floor, float => ToFloat, int => ToInt, sign_bit => Negative);
    binary_methods!(min => Min, max => Max, lt => Lt, le => Le, eq => Eq, below_unsigned => LtUnsigned);

    pub fn ne(self, other: impl Operand<'b>) -> Self {
        // The negation of an integer comparison is free in a later `and` or `select`.
        if self.ty() == Ty::F32 { self.binary(Binary::Ne, other) } else { !self.eq(other) }
    }

    pub fn gt(self, other: impl Operand<'b>) -> Self {
        self.builder.lane(other).lt(self)
    }

    pub fn ge(self, other: impl Operand<'b>) -> Self {
        if self.ty() == Ty::F32 { self.builder.lane(other).le(self) } else { !self.lt(other) }
    }

    /// Whether an integer has any of these bits.
    pub fn has(self, bits: u32) -> Self {
        (self & bits).ne(0)
    }

    pub fn select(self, set: impl Operand<'b>, clear: impl Operand<'b>) -> Self {
        let (set, clear) = (self.builder.lane(set), self.builder.lane(clear));
        self.builder.pure(Op::Select(self.value, set.value, clear.value))
    }

    pub fn look_up(self, ty: Ty, table: Table) -> Self {
        self.builder.pure(Op::Lookup(ty, table, self.value))
    }

    pub fn look_up_row(self, ty: Ty, table: Table, field: u8) -> Self {
        self.builder.pure(Op::LookupRow(ty, table, self.value, field))
    }

    /// The lanes of this mask in which a wall lies between two points.
    pub fn with_wall_between(self, [a, b, c]: [Self; 3], [d, e, f]: [Self; 3]) -> Self {
        self.builder.pure(Op::WallBetween(self.value, [a, b, c, d, e, f].map(|part| part.value)))
    }

    pub fn builder(self) -> &'b Builder {
        self.builder
    }

    pub fn ty(self) -> Ty {
        self.builder.0.borrow().properties(self.value).ty
    }

    /// The bits of a constant.
    pub fn known(self) -> Option<u32> {
        self.builder.0.borrow().bits(self.value)
    }

    pub fn is_zero(self) -> bool {
        self.known() == Some(0)
    }

    pub fn is_in_scope(self) -> bool {
        self.builder.0.borrow().is_in_scope(self.value)
    }

    pub fn is_finite(self) -> bool {
        self.builder.0.borrow().properties(self.value).finite
    }

    pub fn may_be_negative_zero(self) -> bool {
        !self.builder.0.borrow().properties(self.value).never_negative_zero
    }

    /// Records that the value is finite wherever it is used, which spares later checks.
    pub fn known_finite(self) -> Self {
        self.builder.0.borrow_mut().properties[self.value.0 as usize].finite = true;
        self
    }

    /// Likewise, that it is also never -0.
    pub fn known_storable(self) -> Self {
        self.builder.0.borrow_mut().properties[self.value.0 as usize].never_negative_zero = true;
        self.known_finite()
    }

    fn unary(self, op: Unary) -> Self {
        self.builder.pure(Op::Unary(op, self.value))
    }

    fn binary(self, op: Binary, other: impl Operand<'b>) -> Self {
        let other = self.builder.lane(other);
        self.builder.pure(Op::Binary(op, self.value, other.value))
    }
}

impl ops::Not for Lane<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Unary::Not)
    }
}

impl ops::Neg for Lane<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

impl ops::Shl<u8> for Lane<'_> {
    type Output = Self;

    fn shl(self, count: u8) -> Self {
        self.unary(Unary::ShiftLeft(count))
    }
}

impl ops::Shr<u8> for Lane<'_> {
    type Output = Self;

    fn shr(self, count: u8) -> Self {
        self.unary(Unary::ShiftRight(count))
    }
}

impl<'b> Cell<'b> {
    pub fn get(self) -> Lane<'b> {
        let value = self.builder.0.borrow_mut().get(self.ty, self.place);
        Lane { builder: self.builder, value }
    }

    /// Writes every lane, so inside a block it suits only a variable made in that block.
    pub fn set(self, value: impl Operand<'b>) {
        let value = self.builder.lane(value);
        debug_assert_eq!(value.ty(), self.ty);
        self.builder.0.borrow_mut().set(self.place, value.value);
    }

    /// Writes the lanes of `mask`.
    pub fn assign(self, mask: Lane<'b>, value: impl Operand<'b>) {
        self.set(mask.select(value, self.get()));
    }

    /// Adds lanes to a mask, or bits to an integer.
    pub fn include(self, more: Lane<'b>) {
        self.set(self.get() | more);
    }
}
