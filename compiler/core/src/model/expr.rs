//! Expressions, as a flat table in which a node refers only to earlier nodes.

use super::{ActionKind, FactId, Origin, PropId, QueryId, Slot};
use crate::saved_names::debug_as_saved;

/// An index into [`super::Behavior::nodes`].
pub type NodeId = usize;

#[derive(Clone, Debug)]
pub struct Node {
    pub expr: Expr,
    pub ty: Type,
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Number,
    Bool,
    Point,
    Entity,
    /// An index into the members of whichever enum the checker matched it with.
    Enum,
}

debug_as_saved!(Type {
    Number = "Number",
    Bool = "Bool",
    Point = "Point",
    Entity = "Entity",
    Enum = "Enum",
});

/// Operands have the types that the operation needs. The table may hold nodes that nothing uses.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// Finite.
    Number(f32),
    Bool(bool),
    /// A member of an enum. `x.is("a")` is [`Binary::Eq`] of `x` and one of these.
    Member(u32),
    NoEntity,
    Fact(FactId),
    /// A number or place prop.
    Prop(PropId),
    RouteLen(PropId),
    RouteAt(PropId, NodeId),
    /// One `random()` call, by its ordinal in the type.
    Random(u32),
    Input(Input),
    Read(Read),
    /// `sensed.seenAt(i)`, for any number `i`.
    SeenAt(NodeId, SeenField),
    Query(QueryId, QueryField),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Ternary(Ternary, NodeId, NodeId, NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Sin,
    Cos,
    Not,
    /// A point's x, y or z, as 0, 1 or 2.
    Axis(u8),
    EntityPos,
    EntityVel,
    /// `relation(entity)`. `isHostile`, `sensed.hostile` and their kin are comparisons of it.
    Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Of two numbers or two points, as is `Sub`.
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Min,
    Max,
    /// `atan2(x, z)`.
    Atan2,
    Lt,
    Le,
    Gt,
    Ge,
    /// Of two values of one type, points excepted, as is `Ne`. `isNone` and `isSome` compare with no entity.
    Eq,
    Ne,
    And,
    Or,
    /// A point times a number.
    Scale,
    Dist,
    DistXZ,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ternary {
    /// A condition, then two values of any one type.
    Select,
    Clamp,
    Lerp,
    Smoothstep,
    /// `point(x, y, z)`. `offset` adds one of these.
    Point,
}

/// What the kernel works out from its own columns and uniforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Read {
    Pos,
    Vel,
    Home,
    Yaw,
    Id,
    TicksSince,
    Doing(Slot, ActionKind),
    Arrived,
    Unreachable,
    /// An index into the faction names, as a number or an enum according to the node's type.
    Faction,
    Role,
    ScheduleNow,
    ScheduleAt,
    ScheduleHour,
}

/// What the runtime works out before the kernel runs, exactly as an expression reads it: with
/// nothing sensed, a point is the NPC's own position and a distance or age is [`super::FAR`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Seen,
    Target,
    TargetPos,
    TargetDist,
    Awareness,
    Suspicious,
    Alerted,
    /// One of [`AWARENESS_STATES`].
    AwarenessState,
    Heard,
    HeardCount,
    /// One of [`NOISE_KINDS`], or [`NO_MEMBER`].
    HeardKind,
    NoisePos,
    NoiseDist,
    Blocked,
    SeenCount,
    Nearest,
    NearestDist,
    MostAware,
    MostAwareLevel,
    /// An entry of the seen list, below `seenMax`. Lowering makes these from [`Expr::SeenAt`].
    SeenEntry(u8, SeenField),
    MemoryHas,
    LastSeenPos,
    LastSeenAgo,
    LastNoisePos,
    LastNoiseAgo,
    /// One of [`NOISE_KINDS`], or [`NO_MEMBER`].
    LastNoiseKind,
    Damaged,
    Damage,
    DamagedBy,
    Talked,
    TalkedBy,
    Witnessed,
    WitnessedWho,
    WitnessedPos,
    Signal(String),
    SignalPos(String),
    GroupSize,
    GroupSeeing,
    GroupHostileDist,
    GroupHostilePos,
    GroupCentroid,
    GroupOrder,
    GroupRank,
    /// Whether this is one of the NPC's think turns. Only staggered programs have it.
    Think,
}

impl Input {
    pub fn ty(&self) -> Type {
        use Input::*;
        match self {
            Seen | Suspicious | Alerted | Heard | Blocked | MemoryHas | Damaged | Talked | Witnessed | Signal(_)
            | Think => Type::Bool,
            Target | Nearest | MostAware | DamagedBy | TalkedBy | WitnessedWho | SeenEntry(_, SeenField::Entity) => {
                Type::Entity
            }
            TargetPos | NoisePos | LastSeenPos | LastNoisePos | WitnessedPos | SignalPos(_) | GroupHostilePos
            | GroupCentroid => Type::Point,
            AwarenessState | HeardKind | LastNoiseKind | GroupOrder => Type::Enum,
            TargetDist | Awareness | HeardCount | NoiseDist | SeenCount | NearestDist | MostAwareLevel
            | SeenEntry(..) | LastSeenAgo | LastNoiseAgo | Damage | GroupSize | GroupSeeing | GroupHostileDist
            | GroupRank => Type::Number,
        }
    }
}

pub const AWARENESS_STATES: [&str; 3] = ["unaware", "suspicious", "alerted"];
pub const NOISE_KINDS: [&str; 5] = ["noise", "footstep", "gunshot", "alarm", "damage"];
/// An enum value that equals no member.
pub const NO_MEMBER: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SeenField {
    Entity,
    Awareness,
    Dist,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueryField {
    Point,
    Found,
    Pending,
    Age,
}
