//! Actions, and the slots they fill.

use super::{FactId, MessageId, NodeId, PropId, QueryId};
use crate::saved_names::debug_as_saved;

/// One of the things that an NPC does at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Slot {
    /// The legs: where it goes.
    Move,
    /// Where the body points.
    Aim,
    /// The upper body: attacks and animations.
    Upper,
    /// Sound.
    Voice,
}

impl Slot {
    /// In the order in which slots write facts and emit events.
    pub const ALL: [Slot; 4] = [Slot::Move, Slot::Aim, Slot::Upper, Slot::Voice];

    pub fn name(self) -> &'static str {
        ["move", "aim", "upper", "voice"][self as usize]
    }
}

/// A `target` is a point or an entity. `index` is an own int fact, `into` an own point fact, and
/// `route` a route prop. Other nodes are numbers unless they say otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Idle,
    MoveTo {
        target: NodeId,
        speed: NodeId,
        stealth: bool,
    },
    Face {
        target: NodeId,
    },
    Wait {
        ticks: NodeId,
    },
    FleeFrom {
        target: NodeId,
        distance: NodeId,
        speed: NodeId,
        routed: bool,
        stealth: bool,
    },
    Attack {
        entity: NodeId,
        range: NodeId,
        cooldown: NodeId,
        strike: Strike,
    },
    /// `center` is a point, here and in `Wander`.
    RandomAround {
        center: NodeId,
        radius: NodeId,
        into: FactId,
    },
    NextWaypoint {
        route: PropId,
        index: FactId,
        into: FactId,
    },
    FromQuery {
        query: QueryId,
        into: FactId,
    },
    PlayAnim(Anim),
    Patrol {
        route: PropId,
        index: FactId,
        speed: NodeId,
        pause: Option<NodeId>,
        stealth: bool,
    },
    Wander {
        center: NodeId,
        radius: NodeId,
        speed: NodeId,
        stealth: bool,
    },
    /// `kind` indexes [`super::NOISE_KINDS`].
    EmitNoise {
        loudness: NodeId,
        kind: u32,
    },
    Custom {
        name: String,
        arg: Option<NodeId>,
    },
    /// The type has a controller, and `path` is given exactly when that is follow-path. `to` is a target.
    Drive {
        speed: NodeId,
        path: Option<(PropId, FactId)>,
        to: Option<NodeId>,
    },
    /// The type has the group or the factions that `to` needs.
    Signal {
        name: String,
        to: Audience,
        radius: Option<NodeId>,
    },
    /// The type has the group or the factions that an audience needs.
    Send {
        payload: Payload,
        to: Recipient,
        radius: Option<NodeId>,
    },
    /// `action` indexes the host actions, and `args` has one node for each of its params, in order.
    Host {
        action: usize,
        args: Vec<NodeId>,
    },
    /// Only a leaf, in a crossing's task.
    Cross {
        speed: NodeId,
    },
    /// `act.open` and `act.shut`, of an entity.
    SwitchDoor {
        door: NodeId,
        open: bool,
    },
}

/// The options of `act.attack`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strike {
    pub keep_cooldown: bool,
    pub line_of_sight: bool,
    pub send: Option<Payload>,
}

/// A message with one node for each of its fields, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    pub message: MessageId,
    pub values: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipient {
    Audience(Audience),
    Entity(NodeId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Anim {
    Named(String),
    /// A number that picks from the type's `anims`, counting from 1.
    Numbered(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Audience {
    Group,
    Faction,
    All,
}

/// An action as `me.doing` names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ActionKind {
    Idle,
    MoveTo,
    Face,
    Wait,
    FleeFrom,
    Attack,
    FindPoint,
    PlayAnim,
    Patrol,
    Wander,
    EmitNoise,
    Custom,
    Drive,
    Signal,
    Host,
    Send,
    Cross,
    Open,
    Shut,
}

debug_as_saved!(ActionKind {
    Idle = "Idle",
    MoveTo = "MoveTo",
    Face = "Face",
    Wait = "Wait",
    FleeFrom = "FleeFrom",
    Attack = "Attack",
    FindPoint = "FindPoint",
    PlayAnim = "PlayAnim",
    Patrol = "Patrol",
    Wander = "Wander",
    EmitNoise = "EmitNoise",
    Custom = "Custom",
    Drive = "Drive",
    Signal = "Signal",
    Host = "Host",
    Send = "Send",
    Cross = "Cross",
    Open = "Open",
    Shut = "Shut",
});

impl Action {
    pub fn kind(&self) -> ActionKind {
        match self {
            Action::Idle => ActionKind::Idle,
            Action::MoveTo { .. } => ActionKind::MoveTo,
            Action::Face { .. } => ActionKind::Face,
            Action::Wait { .. } => ActionKind::Wait,
            Action::FleeFrom { .. } => ActionKind::FleeFrom,
            Action::Attack { .. } => ActionKind::Attack,
            Action::RandomAround { .. } | Action::NextWaypoint { .. } | Action::FromQuery { .. } => {
                ActionKind::FindPoint
            }
            Action::PlayAnim(_) => ActionKind::PlayAnim,
            Action::Patrol { .. } => ActionKind::Patrol,
            Action::Wander { .. } => ActionKind::Wander,
            Action::EmitNoise { .. } => ActionKind::EmitNoise,
            Action::Custom { .. } => ActionKind::Custom,
            Action::Drive { .. } => ActionKind::Drive,
            Action::Signal { .. } => ActionKind::Signal,
            Action::Host { .. } => ActionKind::Host,
            Action::Send { .. } => ActionKind::Send,
            Action::Cross { .. } => ActionKind::Cross,
            Action::SwitchDoor { open: true, .. } => ActionKind::Open,
            Action::SwitchDoor { open: false, .. } => ActionKind::Shut,
        }
    }
}
