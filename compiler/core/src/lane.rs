//! Lane code: the small typed language that every way of deciding lowers to.
//!
//! A [`Kernel`] is a straight list of operations on 32-bit lanes, one NPC to a lane, and is run over
//! a batch [`WIDTH`] lanes at a time. It reaches only the columns, uniforms, tables and walls
//! of its [`Call`]. Control flow is a block that is skipped when no lane needs
//! it, or repeated while any does. Whoever writes a block masks every effect inside it, so that no
//! lane's result depends on its neighbours.

pub mod abi;
mod hash;
mod listing;
pub mod plan;
mod verify;

pub use verify::{Invalid, Verified};

/// The lanes in one vector.
pub const WIDTH: usize = 4;
/// The most NPCs in one batch.
pub const BATCH: usize = 256;
/// The distance between columns, in lanes. The padding keeps columns out of each other's cache sets.
pub const STRIDE: usize = BATCH + 16;

/// One column of one batch. Lanes from [`BATCH`] on are padding.
pub type Cells = [u32; STRIDE];

/// An index into a batch's state or scratch columns.
pub type Column = u32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub ops: Vec<Op>,
    /// The type of each variable. Variables start as all zero bits for each vector.
    pub vars: Vec<Ty>,
    /// Every index in `ops` is below the matching count.
    pub state_columns: u32,
    pub scratch_columns: u32,
    pub uniforms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    F32,
    I32,
    /// All bits set or all bits clear.
    Mask,
}

/// The result of the op at this index. It can be used until the end of the block that holds that op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

/// A mutable lane value, which carries results out of blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// Kept from tick to tick.
    State,
    /// Lasts for one tick of one batch.
    Scratch,
}

/// Read-only words that lanes index freely. Each table has at least four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Constants,
    Routes,
    Entities,
    Relations,
    Shared,
}

pub const TABLES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits in every lane.
    Const(Ty, u32),
    /// The uniform at this index in every lane.
    Uniform(Ty, u32),
    Load(Ty, Region, Column),
    Store(Region, Column, Value),
    Get(Var),
    Set(Var, Value),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    /// `mask ? a : b`, for any one type.
    Select(Value, Value, Value),
    /// The word at an `I32` index, which is taken as unsigned and clamped to the table.
    Lookup(Ty, Table, Value),
    /// One of the four words of a row, with the row clamped likewise. Several fields of one row
    /// cost little more than one.
    LookupRow(Ty, Table, Value, u8),
    /// The lanes of a mask in which a wall lies between two points. It calls the runtime, so it belongs in a rare block.
    WallBetween(Value, [Value; 6]),
    /// Opens a block that is skipped when the mask is clear in every lane of the vector.
    If(Value),
    End,
    /// Opens a block that runs, and runs again for as long as its `Again` asks. The count is the most
    /// times that it runs for one vector, in total; past that it is skipped, so every kernel ends.
    Loop(u32),
    /// Closes a `Loop`, and repeats it if the mask is set in any lane.
    Again(Value),
    /// Reports `payload` to the runtime for each lane in `mask`; see [`Record`].
    Emit {
        site: u32,
        mask: Value,
        payload: Vec<Value>,
    },
}

impl Op {
    /// The values that it reads, in order.
    pub fn operands(&self) -> impl Iterator<Item = Value> + '_ {
        let (fixed, payload): ([Option<Value>; 3], &[Value]) = match *self {
            Op::Const(..) | Op::Uniform(..) | Op::Load(..) | Op::Get(_) => ([None; 3], &[]),
            Op::End | Op::Loop(_) => ([None; 3], &[]),
            Op::Store(_, _, a) | Op::Set(_, a) | Op::Unary(_, a) | Op::If(a) | Op::Again(a) => {
                ([Some(a), None, None], &[])
            }
            Op::Lookup(_, _, index) | Op::LookupRow(_, _, index, _) => ([Some(index), None, None], &[]),
            Op::Binary(_, a, b) => ([Some(a), Some(b), None], &[]),
            Op::Select(mask, a, b) => ([Some(mask), Some(a), Some(b)], &[]),
            Op::Emit { mask, ref payload, .. } => ([Some(mask), None, None], payload),
            Op::WallBetween(mask, ref ends) => ([Some(mask), None, None], ends),
        };
        fixed.into_iter().flatten().chain(payload.iter().copied())
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (fixed, payload): ([Option<&mut Value>; 3], &mut [Value]) = match self {
            Op::Const(..) | Op::Uniform(..) | Op::Load(..) | Op::Get(_) | Op::End | Op::Loop(_) => Default::default(),
            Op::Store(_, _, a) | Op::Set(_, a) | Op::Unary(_, a) | Op::If(a) | Op::Again(a) => {
                ([Some(a), None, None], &mut [])
            }
            Op::Lookup(_, _, index) | Op::LookupRow(_, _, index, _) => ([Some(index), None, None], &mut []),
            Op::Binary(_, a, b) => ([Some(a), Some(b), None], &mut []),
            Op::Select(mask, a, b) => ([Some(mask), Some(a), Some(b)], &mut []),
            Op::Emit { mask, payload, .. } => ([Some(mask), None, None], payload),
            Op::WallBetween(mask, ends) => ([Some(mask), None, None], ends),
        };
        fixed.into_iter().flatten().chain(payload)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `F32` to `F32`, as in IEEE 754. The sign and payload of a NaN are unspecified everywhere.
    Neg,
    Abs,
    Sqrt,
    Floor,
    /// Of a `Mask` or an `I32`.
    Not,
    /// Signed `I32` to the nearest `F32`.
    ToFloat,
    /// `F32` to `I32`, toward zero and saturating; NaN gives 0.
    ToInt,
    /// `I32` shifts by a count below 32, which bring in zeroes.
    ShiftLeft(u8),
    ShiftRight(u8),
    /// The `Mask` of an `I32`'s sign bit.
    Negative,
}

/// Both operands have the same type, which picks between the float and the wrapping, signed integer form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// `F32` only, and plain IEEE: dividing by zero is not special here.
    Div,
    /// `b < a ? b : a`.
    Min,
    /// `a < b ? b : a`.
    Max,
    /// Comparisons give a `Mask`, which for NaN is clear except from `Ne`.
    Lt,
    Le,
    Eq,
    Ne,
    /// `I32` only.
    LtUnsigned,
    /// Of `Mask`s or `I32`s.
    And,
    Or,
    Xor,
    /// `a & !b`.
    AndNot,
}

/// All that one run of a kernel can touch.
pub struct Call<'a> {
    /// Both start on a 16-byte boundary.
    pub state: &'a mut [Cells],
    pub scratch: &'a mut [Cells],
    pub uniforms: &'a [u32],
    /// In the order of [`Table`].
    pub tables: [&'a [u32]; TABLES],
    /// None on open ground.
    pub walls: Option<&'a dyn Walls>,
    /// The lanes in use, at most [`BATCH`]. The kernel runs whole vectors, so up to three more.
    pub lanes: usize,
    /// Its contents are replaced by what the kernel emits.
    pub records: &'a mut Records,
}

/// What [`Op::WallBetween`] asks.
pub trait Walls {
    fn is_between(&self, from: [f32; 3], to: [f32; 3]) -> bool;
}

/// The result of [`Op::WallBetween`], from its seven operands.
pub fn walls_between(walls: Option<&dyn Walls>, [mask, ends @ ..]: [[u32; WIDTH]; 7]) -> [u32; WIDTH] {
    std::array::from_fn(|lane| {
        let point = |first: usize| [0, 1, 2].map(|axis| f32::from_bits(ends[first + axis][lane]));
        if mask[lane] != 0 && walls.is_some_and(|walls| walls.is_between(point(0), point(3))) { !0 } else { 0 }
    })
}

/// What a kernel emitted. For each `Emit` whose mask had a lane set, in the order they ran, there
/// is a head of [`Records::HEAD`] words and then [`WIDTH`] words for each payload value.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// Only the first `len` are meaningful; the rest is room, kept from call to call.
    pub words: Vec<u32>,
    pub len: usize,
}

/// One lane of one `Emit`.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub site: u32,
    pub lane: usize,
    payload: &'a [u32],
}

impl Records {
    pub const HEAD: usize = 4;
    /// The words of the head: the site, the payload's length, the vector's first lane, and one bit for each set lane.
    pub const SITE: usize = 0;
    pub const LENGTH: usize = 1;
    pub const FIRST_LANE: usize = 2;
    pub const LANES: usize = 3;

    /// Visits the records lane by lane, and within a lane in the order they were emitted.
    #[inline]
    pub fn for_each<'a>(&'a self, mut visit: impl FnMut(Record<'a>)) {
        let size = |head: &[u32]| Self::HEAD + head[Self::LENGTH] as usize * WIDTH;
        let mut rest = &self.words[..self.len];
        while !rest.is_empty() {
            let first_lane = rest[Self::FIRST_LANE];
            let (mut end, mut lanes) = (0, 0);
            while end < rest.len() && rest[end + Self::FIRST_LANE] == first_lane {
                lanes |= rest[end + Self::LANES];
                end += size(&rest[end..]);
            }
            let (vector, later) = rest.split_at(end);
            let (first, others) = vector.split_at(size(vector));
            while lanes != 0 {
                let bit = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let (mut emit, mut emits) = (first, others);
                loop {
                    if emit[Self::LANES] >> bit & 1 != 0 {
                        let lane = first_lane as usize + bit;
                        visit(Record { site: emit[Self::SITE], lane, payload: &emit[Self::HEAD..] });
                    }
                    if emits.is_empty() {
                        break;
                    }
                    (emit, emits) = emits.split_at(size(emits));
                }
            }
            rest = later;
        }
    }
}

impl Record<'_> {
    pub fn len(&self) -> usize {
        self.payload.len() / WIDTH
    }

    pub fn is_empty(&self) -> bool {
        self.payload.is_empty()
    }

    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        self.payload[index * WIDTH + self.lane % WIDTH]
    }

    #[inline]
    pub fn number(&self, index: usize) -> f32 {
        f32::from_bits(self.word(index))
    }

    /// The three numbers from `index` on.
    pub fn point(&self, index: usize) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.number(index + axis))
    }
}
