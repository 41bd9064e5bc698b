//! Everything that a rule reads besides its type's own facts, props and queries.

use crate::model::{CrossingField, Input, Read, Type};

pub struct ReadWord {
    /// The `sensed` of `sensed.seen`.
    pub object: &'static str,
    pub name: &'static str,
    pub meaning: Meaning,
    /// Reading it without this is an error.
    pub needs: Option<Needs>,
    /// With this off it never changes.
    pub sense: Option<Sense>,
}

pub enum Meaning {
    Input(Input),
    Own(Read, Type),
    TargetRelation,
    TargetHostile,
    TargetFriendly,
    SeenAt,
    Doing,
    DoingIn,
    Signal,
    SignalPos,
    ClaimedBy,
    InArea,
    Got,
    From,
    /// `event.of` and `event.sum`, of which only the fields are values.
    Payload,
    Sum,
}

/// A part of a type that must be declared before it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Needs {
    Memory,
    SeenList,
    Factions,
    Group,
    Schedule,
    Controller,
    Anims,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sense {
    Sight,
    Hearing,
    SightOrHearing,
    WallAhead,
}

impl Needs {
    pub fn setting(self) -> &'static str {
        match self {
            Self::Memory => "senses.memory",
            Self::SeenList => "senses.seenMax",
            Self::Factions => "factions",
            Self::Group => "group",
            Self::Schedule => "schedule",
            Self::Controller => "movement.controller",
            Self::Anims => "anims",
        }
    }
}

impl Meaning {
    /// The names of its arguments; none if it is not called.
    pub fn params(&self) -> &'static [&'static str] {
        match self {
            Self::SeenAt => &["i"],
            Self::Doing => &["action"],
            Self::InArea => &["kind"],
            Self::DoingIn => &["slot", "action"],
            Self::Signal | Self::SignalPos | Self::ClaimedBy => &["name"],
            Self::Got | Self::From | Self::Payload | Self::Sum => &["message"],
            _ => &[],
        }
    }
}

const fn word(object: &'static str, name: &'static str, meaning: Meaning) -> ReadWord {
    ReadWord { object, name, meaning, needs: None, sense: None }
}

const fn input(object: &'static str, name: &'static str, input: Input) -> ReadWord {
    word(object, name, Meaning::Input(input))
}

const fn own(object: &'static str, name: &'static str, read: Read, ty: Type) -> ReadWord {
    word(object, name, Meaning::Own(read, ty))
}

impl ReadWord {
    pub fn find(object: &str, name: &str) -> Option<&'static Self> {
        READS.iter().find(|read| read.name == name && read.object == object)
    }

    /// Whether a thing, which has no senses, rules or society, can read it.
    pub fn suits_things(&self) -> bool {
        match self.object {
            "me" => matches!(self.name, "pos" | "vel" | "home" | "yaw" | "id" | "entity" | "claimedBy" | "inArea"),
            "event" => !matches!(self.meaning, Meaning::Signal | Meaning::SignalPos),
            _ => false,
        }
    }

    const fn needs(mut self, needs: Needs) -> Self {
        self.needs = Some(needs);
        self
    }

    const fn by(mut self, sense: Sense) -> Self {
        self.sense = Some(sense);
        self
    }
}

pub static READS: &[ReadWord] = {
    use Input::*;
    use Needs::{Factions, Group, Memory, Schedule, SeenList};
    use Sense::*;
    &[
        input("sensed", "seen", Seen).by(Sight),
        input("sensed", "target", Target).by(Sight),
        input("sensed", "targetPos", TargetPos).by(Sight),
        input("sensed", "targetDist", TargetDist).by(Sight),
        word("sensed", "targetRelation", Meaning::TargetRelation).needs(Factions).by(Sight),
        word("sensed", "hostile", Meaning::TargetHostile).needs(Factions).by(Sight),
        word("sensed", "friendly", Meaning::TargetFriendly).needs(Factions).by(Sight),
        input("sensed", "awareness", Awareness).by(SightOrHearing),
        input("sensed", "suspicious", Suspicious).by(SightOrHearing),
        input("sensed", "alerted", Alerted).by(SightOrHearing),
        input("sensed", "state", AwarenessState).by(SightOrHearing),
        input("sensed", "heard", Heard).by(Hearing),
        input("sensed", "heardCount", HeardCount).by(Hearing),
        input("sensed", "heardKind", HeardKind).by(Hearing),
        input("sensed", "noisePos", NoisePos).by(Hearing),
        input("sensed", "noiseDist", NoiseDist).by(Hearing),
        input("sensed", "blocked", Blocked).by(WallAhead),
        input("sensed", "seenCount", SeenCount).needs(SeenList).by(Sight),
        input("sensed", "nearest", Nearest).needs(SeenList).by(Sight),
        input("sensed", "nearestDist", NearestDist).needs(SeenList).by(Sight),
        input("sensed", "mostAware", MostAware).needs(SeenList).by(Sight),
        input("sensed", "mostAwareLevel", MostAwareLevel).needs(SeenList).by(Sight),
        word("sensed", "seenAt", Meaning::SeenAt).needs(SeenList).by(Sight),
        input("memory", "has", MemoryHas).needs(Memory).by(Sight),
        input("memory", "lastSeenPos", LastSeenPos).needs(Memory).by(Sight),
        input("memory", "lastSeenAgo", LastSeenAgo).needs(Memory).by(Sight),
        input("memory", "lastNoisePos", LastNoisePos).needs(Memory).by(Hearing),
        input("memory", "lastNoiseAgo", LastNoiseAgo).needs(Memory).by(Hearing),
        input("memory", "lastNoiseKind", LastNoiseKind).needs(Memory).by(Hearing),
        own("me", "pos", Read::Pos, Type::Point),
        own("me", "vel", Read::Vel, Type::Point),
        own("me", "home", Read::Home, Type::Point),
        own("me", "yaw", Read::Yaw, Type::Number),
        own("me", "id", Read::Id, Type::Number),
        own("me", "entity", Read::Entity, Type::Entity),
        word("me", "claimedBy", Meaning::ClaimedBy),
        own("me", "ticksSince", Read::TicksSince, Type::Number),
        word("me", "doing", Meaning::Doing),
        word("me", "doingIn", Meaning::DoingIn),
        own("me", "arrived", Read::Arrived, Type::Bool),
        own("me", "unreachable", Read::Unreachable, Type::Bool),
        word("me", "inArea", Meaning::InArea),
        own("me", "faction", Read::Faction, Type::Number).needs(Factions),
        own("me", "role", Read::Role, Type::Number).needs(Group),
        input("event", "damaged", Damaged),
        input("event", "damage", Damage),
        input("event", "damagedBy", DamagedBy),
        input("event", "talked", Talked),
        input("event", "talkedBy", TalkedBy),
        input("event", "witnessed", Witnessed),
        input("event", "witnessedWho", WitnessedWho),
        input("event", "witnessedPos", WitnessedPos),
        word("event", "signal", Meaning::Signal),
        word("event", "signalPos", Meaning::SignalPos),
        word("event", "got", Meaning::Got),
        word("event", "of", Meaning::Payload),
        word("event", "from", Meaning::From),
        word("event", "sum", Meaning::Sum),
        input("group", "size", GroupSize).needs(Group),
        input("group", "seeing", GroupSeeing).needs(Group).by(Sight),
        input("group", "hostileDist", GroupHostileDist).needs(Group).by(Sight),
        input("group", "hostilePos", GroupHostilePos).needs(Group).by(Sight),
        input("group", "centroid", GroupCentroid).needs(Group),
        input("group", "order", GroupOrder).needs(Group),
        input("group", "rank", GroupRank).needs(Group),
        own("schedule", "now", Read::ScheduleNow, Type::Enum).needs(Schedule),
        own("schedule", "at", Read::ScheduleAt, Type::Point).needs(Schedule),
        own("schedule", "hour", Read::ScheduleHour, Type::Number).needs(Schedule),
        own("crossing", "from", Read::Crossing(CrossingField::From), Type::Point),
        own("crossing", "to", Read::Crossing(CrossingField::To), Type::Point),
        own("crossing", "door", Read::Crossing(CrossingField::Door), Type::Entity),
    ]
};
