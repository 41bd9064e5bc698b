//! A checked NPC type: names resolved, types known, defaults filled in.
//!
//! The checker is the only producer. Lowering and the runtime rely on every invariant stated in
//! these comments, and report no errors of their own. Units are metres, seconds and degrees for
//! settings, and ticks for durations.

mod action;
mod expr;
mod passes;
pub mod planning;
mod query;
mod settings;
mod shape;
mod task;
mod terrain;
mod walk;

pub use action::*;
pub use expr::*;
pub use passes::*;
pub use query::*;
pub use settings::*;
pub use shape::*;
pub use task::*;
pub use terrain::*;
pub use walk::*;

pub type Point = [f32; 3];

/// The greatest value of an int fact: up to here every whole number is exact as an `f32`.
pub const MAX_INT: f32 = 16_777_216.0;
/// What a distance or an age reads as when there is nothing to measure.
pub const FAR: f32 = 1e9;
/// How far from the origin a position may be, in metres along each axis.
pub const MAX_COORDINATE: f32 = 1e9;
/// The longest hold, cooldown or other span, in ticks (about 207 days).
pub const MAX_TICKS: u32 = 1 << 30;

/// An index into [`Behavior::facts`].
pub type FactId = usize;
/// An index into [`Behavior::props`].
pub type PropId = usize;

#[derive(Clone, Debug)]
pub struct Behavior {
    pub name: String,
    /// The files that [`Origin`]s refer to, as the IR names them.
    pub files: Vec<String>,
    /// The text that it was checked from, which a recording keeps.
    pub ir: std::sync::Arc<str>,
    /// The texts of `files`, where they are at hand.
    pub sources: crate::diagnostic::Sources,
    /// A thing has no senses, rules, queries or factions, and its `movement` means nothing.
    pub is_thing: bool,
    /// Every trait that it has or reads, and every message that it sends or reads.
    pub traits: Vec<Shape>,
    pub messages: Vec<Shape>,
    /// The traits that it has. Their facts are among its own, by name and with the same kind.
    pub own_traits: Vec<TraitId>,
    /// The names under which it claims or counts places.
    pub claims: Vec<String>,
    pub facts: Vec<Fact>,
    pub props: Vec<Prop>,
    pub senses: Senses,
    pub movement: Movement,
    /// The states that a numeric `playAnim` picks from.
    pub anims: Vec<String>,
    pub nodes: Vec<Node>,
    pub tasks: Vec<Task>,
    /// In list order, with unique names. Boss steps are here as the ordinary rules they stand for.
    pub rules: Vec<Rule>,
    pub otherwise: Body,
    /// At most [`MAX_CROSSINGS`], with unique kinds.
    pub crossings: Vec<Crossing>,
    /// A boss timeline counts ticks in its rules, so the type thinks on every tick.
    pub has_timeline: bool,
    pub update: Vec<Write>,
    /// Where a thing is put after each `update`: a point.
    pub at: Option<NodeId>,
    /// A boolean, tested after each `update`, that removes the entity.
    pub gone: Option<NodeId>,
    pub queries: Vec<Query>,
    pub query_budget: u32,
    pub host_actions: Vec<HostAction>,
    pub factions: Option<Factions>,
    pub group: Option<Group>,
    pub schedule: Option<Schedule>,
}

impl Behavior {
    /// The trait of this name, if the type has it.
    pub fn own_trait(&self, name: &str) -> Option<&Shape> {
        self.own_traits.iter().map(|&id| &self.traits[id]).find(|own| own.name == name)
    }

    /// Whether other entities can read a fact, because it belongs to one of the type's traits.
    pub fn is_public(&self, fact: FactId) -> bool {
        self.own_traits.iter().any(|&id| self.traits[id].position(&self.facts[fact].name).is_some())
    }

    /// The queries whose answer is an entity.
    pub fn finds(&self) -> impl Iterator<Item = (QueryId, &Find)> {
        self.queries.iter().enumerate().filter_map(|(id, query)| Some((id, query.find()?)))
    }
}

/// Where something was written: a byte range of the decoded text of `files[file]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub name: String,
    pub kind: FactKind,
    pub scope: Scope,
}

/// A fact's type and its default, which is finite and within its bounds.
#[derive(Clone, Debug, PartialEq)]
pub enum FactKind {
    /// `whole` marks an int. `min <= max`; they are the limits of the type where none was given.
    Number {
        default: f32,
        whole: bool,
        min: f32,
        max: f32,
        per_second: f32,
    },
    Bool(bool),
    Enum {
        members: Vec<String>,
        default: u32,
    },
    Entity,
    Point(Point),
}

impl FactKind {
    /// How many columns or words a value takes.
    pub fn width(&self) -> usize {
        if matches!(self, Self::Point(_)) { 3 } else { 1 }
    }

    /// One of the words that a column or a payload has for the default.
    pub fn default_word(&self, axis: usize) -> u32 {
        match *self {
            Self::Number { default, .. } => (default + 0.0).to_bits(),
            Self::Bool(default) => u32::from(default).wrapping_neg(),
            Self::Enum { default, .. } => default,
            Self::Entity => 0,
            Self::Point(default) => (default[axis] + 0.0).to_bits(),
        }
    }

    pub fn has_rate(&self) -> bool {
        matches!(*self, Self::Number { per_second, .. } if per_second != 0.0)
    }
}

/// Who holds a fact. A shared one is a number, bool or enum, and has no rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Own,
    Faction,
    World,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prop {
    pub name: String,
    pub kind: PropKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PropKind {
    Number(f32),
    Place(Point),
    Route(Vec<Point>),
    /// An int, a bool, an enum or an entity, which is kept as a fact of that kind would be.
    LikeFact(FactKind),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub slot: Slot,
    /// A boolean.
    pub when: NodeId,
    pub body: Body,
    /// The longer of `.hold` and a literal `wait`, except in a boss step, where `wait` holds nothing.
    pub hold: u32,
    pub priority: i32,
    pub cooldown: u32,
    /// These two are only set on a rule whose deed is a task.
    pub until_done: bool,
    pub resumable: bool,
    pub origin: Option<Origin>,
}

/// What a rule or `otherwise` does when it wins.
#[derive(Clone, Debug)]
pub struct Body {
    pub deed: Deed,
    /// At most one per fact.
    pub sets: Vec<Write>,
    /// The queries named by `.asks`.
    pub asks: Vec<QueryId>,
    /// Of its deed.
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug)]
pub enum Deed {
    /// An action that the rule's slot takes. Never [`Action::Host`], which is always a leaf.
    Action(Action),
    Task(TaskId),
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub fact: FactId,
    /// Of the fact's type; for an enum, of its members.
    pub value: NodeId,
    /// Always [`Merge::Set`] for an own fact.
    pub merge: Merge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Merge {
    Set,
    Add,
    Max,
    Min,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HostAction {
    pub name: String,
    /// Each with the type that the host receives. Only a number's `whole` and an enum's members matter.
    pub params: Vec<(String, FactKind)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Factions {
    /// From 1 to 32 unique names.
    pub names: Vec<String>,
    pub default: usize,
    pub player: Option<usize>,
    /// Symmetric, and later entries win. A faction is otherwise 1 to itself and 0 to the rest.
    pub relations: Vec<(usize, usize, f32)>,
}

#[derive(Clone, Debug)]
pub struct Group {
    /// From 1 to 64 unique names.
    pub orders: Vec<String>,
    pub rules: Vec<GroupRule>,
    /// The first declared order where none was written.
    pub otherwise: Deal,
}

#[derive(Clone, Debug)]
pub struct GroupRule {
    /// Unique within the group.
    pub name: String,
    /// A boolean over constants, shared facts and the `Group*` aggregates of [`Input`] alone.
    pub when: NodeId,
    pub deal: Deal,
    pub hold: u32,
}

/// Orders handed to a group's members in turn.
#[derive(Clone, Debug)]
pub struct Deal {
    /// At least one index into [`Group::orders`].
    pub orders: Vec<u32>,
    pub by_role: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// At least 24.
    pub day_ticks: u32,
    /// From 0 to 24, as are the entries' hours.
    pub start_hour: f32,
    /// The members of the enum `schedule.now`.
    pub states: Vec<String>,
    /// At least one, in rising order of `from`.
    pub entries: Vec<ScheduleEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ScheduleEntry {
    pub from: f32,
    pub state: u32,
    /// A place prop; the NPC's home without one.
    pub at: Option<PropId>,
}
