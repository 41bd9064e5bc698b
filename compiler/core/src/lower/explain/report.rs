//! An explanation, as plain data.

use serde::{Serialize, Serializer};

use crate::model::{Origin, Slot};

/// What one NPC made of one tick. A thing has no slots.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Thinking {
    /// Whether the tick was one of its think turns.
    pub thought: bool,
    /// The move slot, and each other one that has rules.
    pub slots: Vec<SlotThinking>,
    /// The labels from the move slot's rule, which is left out, down to its running leaf.
    pub path: Vec<String>,
    /// What `update` wrote.
    pub updates: Vec<UpdateThinking>,
    /// In a type with `gone`, how that came out.
    pub gone: Option<GoneThinking>,
    /// Each kind of link or door that its type lists.
    pub crossings: Vec<CrossingThinking>,
}

/// One entry of `crossings`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossingThinking {
    pub kind: String,
    /// Whether its `when` holds, and if not, the parts that make it false.
    pub allowed: bool,
    pub clauses: Vec<Clause>,
    /// Its `do`, if that ran on this tick.
    pub task: Option<TaskThinking>,
    #[serde(serialize_with = "serialize_origin")]
    pub origin: Option<Origin>,
}

/// One write of `update`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UpdateThinking {
    pub fact: String,
    /// Its value after any rate, and the value written, in words.
    pub before: String,
    pub after: String,
    /// The expression.
    pub text: String,
    /// For a boolean, the parts that decided it; otherwise, the values that it read.
    pub clauses: Vec<Clause>,
    #[serde(serialize_with = "serialize_origin")]
    pub origin: Option<Origin>,
}

/// The test of `gone`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GoneThinking {
    pub holds: bool,
    /// The parts of its condition that decided it.
    pub clauses: Vec<Clause>,
}

/// How a slot chose.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SlotThinking {
    pub slot: Slot,
    /// The rule that fills it after this tick.
    pub current: Option<String>,
    /// In list order. In the move slot, `otherwise` comes last.
    pub rules: Vec<RuleThinking>,
    /// The task of the current rule.
    pub task: Option<TaskThinking>,
}

/// How a rule fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuleThinking {
    pub name: String,
    pub verdict: Verdict,
    /// The reason, in words that follow the rule's name.
    pub summary: String,
    /// For a false rule, the parts of its condition that made it so.
    pub clauses: Vec<Clause>,
    #[serde(serialize_with = "serialize_origin")]
    pub origin: Option<Origin>,
}

/// Why a rule is, or is not, its slot's current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    Won,
    /// Current, because of its hold.
    Holding,
    /// Current, because this is not a think turn.
    Kept,
    False,
    /// True, but another rule holds, or this is not a think turn.
    HeldOff,
    /// True, but still cooling down.
    CoolingDown,
    /// True, but another rule came first.
    Lost,
}

/// A part of a condition with its values, as in `sensed.targetDist 14.2 is not < prop.reach 1.5`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Clause {
    pub text: String,
    #[serde(serialize_with = "serialize_origin")]
    pub origin: Option<Origin>,
}

/// A task, or a state, choice, goal or plan action of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TaskThinking {
    /// Unique in its type, and the same on every tick.
    pub id: String,
    /// The name of its builder, as in `sequence` or `moveTo`; or `state`, `choice`, `goal` or `action`.
    pub kind: &'static str,
    pub label: Option<String>,
    /// Its arguments or its condition.
    pub text: String,
    pub status: Status,
    /// Of a choice or a goal, with any momentum.
    pub score: Option<f32>,
    /// Why a check failed, or why a choice or goal could not be picked.
    pub clauses: Vec<Clause>,
    /// Of a plan: the actions that it now means to take.
    pub plan: Vec<String>,
    /// Of a state.
    pub transitions: Vec<TransitionThinking>,
    #[serde(serialize_with = "serialize_origin")]
    pub origin: Option<Origin>,
    pub children: Vec<TaskThinking>,
}

/// How a task stood at the end of a think.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// The think did not reach it, or aborted it.
    #[default]
    Idle,
    Running,
    Succeeded,
    Failed,
    /// A state that is on the stack.
    Suspended,
}

/// A way out of a state.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TransitionThinking {
    /// The state that it leads to. A pop or an end has none.
    pub to: Option<String>,
    /// What it does and when, as in `push when sensed.seen`.
    pub text: String,
    /// Why its condition was false, if the think looked at it.
    pub clauses: Vec<Clause>,
    /// If the think took it, the parts of its condition that made that true.
    pub taken: Option<Vec<Clause>>,
    #[serde(serialize_with = "serialize_origin")]
    pub origin: Option<Origin>,
}

fn serialize_origin<S: Serializer>(origin: &Option<Origin>, serializer: S) -> Result<S::Ok, S::Error> {
    origin.map(|it| serde_json::json!({ "file": it.file, "start": it.start, "end": it.end })).serialize(serializer)
}
