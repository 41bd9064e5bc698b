//! Expressions, as a flat table in which a node refers only to earlier nodes.

use super::{ActionKind, ClaimId, CrossingField, FactId, MessageId, Origin, PropId, QueryId, Slot, TraitId};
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
    /// Any prop but a route.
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
    /// The entity that a find's `where`, `score` or `capacity` is given. Nothing else reads it.
    Candidate,
    /// Something about an entity, as it was at the start of the tick.
    Of(NodeId, EntityField),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Ternary(Ternary, NodeId, NodeId, NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntityField {
    Has(TraitId),
    /// One of the trait's fields, or its default for an entity without the trait.
    Fact(TraitId, usize),
    Yaw,
    Light,
    /// How many places others than the reader hold on it.
    Claims(ClaimId),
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
    /// `me.entity`.
    Entity,
    ClaimedBy(ClaimId),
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
    Crossing(CrossingField),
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
    Message(MessageId, MessagePart),
    /// `me.inArea(kind)`.
    InArea(String),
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
            Message(_, MessagePart::Got) => Type::Bool,
            Message(_, MessagePart::From) => Type::Entity,
            Message(_, MessagePart::Field(_, ty)) => *ty,
            Message(_, MessagePart::Sum(_)) => Type::Number,
            Seen | Suspicious | Alerted | Heard | Blocked | MemoryHas | Damaged | Talked | Witnessed | Signal(_)
            | InArea(_) | Think => Type::Bool,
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

/// What is read of the messages of one name that came on this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MessagePart {
    Got,
    /// The sender of the nearest, and one of its fields.
    From,
    Field(usize, Type),
    /// A number field, added up over all of them.
    Sum(usize),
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
    /// A point, or a find's entity.
    Answer,
    Found,
    Pending,
    Age,
    /// These two are only read of a find.
    Place,
    Available,
}

impl QueryField {
    /// Whether an action or a write that reads it asks the query.
    pub fn asks(self) -> bool {
        matches!(self, Self::Answer | Self::Place)
    }
}
