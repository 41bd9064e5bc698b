//! Tasks: trees, machines, utility and plans, which all nest in one another.

use super::planning::Policy;
use super::{Action, NodeId, Origin, QueryId, Slot, Write};

/// An index into [`super::Behavior::tasks`].
pub type TaskId = usize;

/// How deep tasks nest at most, so that passes over them may recurse.
pub const MAX_TASK_DEPTH: usize = 64;

/// A task has one parent: one that the source uses twice is here twice, since each use has its own
/// progress. Children come before their parents.
#[derive(Clone, Debug)]
pub struct Task {
    pub kind: TaskKind,
    /// From `.named`.
    pub label: Option<String>,
    pub origin: Option<Origin>,
}

/// Lists of children, states, choices, goals and plan actions are not empty, and their names are unique.
#[derive(Clone, Debug)]
pub enum TaskKind {
    Leaf(Leaf),
    Check {
        condition: NodeId,
        once: bool,
    },
    Set(Vec<Write>),
    Forget,
    Selector(Vec<TaskId>),
    Sequence {
        children: Vec<TaskId>,
        restart: bool,
    },
    Parallel {
        children: Vec<TaskId>,
        any: bool,
        /// Every child thinks on every think, and one that has ended starts again.
        restart: bool,
    },
    /// A loaded graph's wait. It counts only the thinks that reach it, and an abort leaves its count alone.
    Tally {
        ticks: NodeId,
    },
    Invert(TaskId),
    Succeed(TaskId),
    /// `times` and `ticks` are numbers, read when they are needed. 0 times is for ever.
    Repeat {
        times: NodeId,
        child: TaskId,
    },
    Cooldown {
        ticks: NodeId,
        child: TaskId,
    },
    Timeout {
        ticks: NodeId,
        child: TaskId,
    },
    Using {
        query: QueryId,
        child: TaskId,
    },
    Machine(Machine),
    Utility {
        choices: Vec<Choice>,
        commitment: Commitment,
    },
    Plan(Plan),
}

#[derive(Clone, Debug)]
pub struct Leaf {
    pub action: Action,
    /// Its own `.slot`, or else its rule's. The slot takes the action, if that claims a slot at all.
    pub slot: Slot,
    /// From `.for` and `.within`; both are numbers.
    pub duration: Option<NodeId>,
    pub within: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub initial: usize,
    pub states: Vec<State>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    pub task: Option<TaskId>,
    /// Tasks that end at once. Plain fact writes are a [`TaskKind::Set`].
    pub enter: Option<TaskId>,
    pub exit: Option<TaskId>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub to: Destination,
    pub when: Option<NodeId>,
    pub done: Option<Ending>,
    pub trigger: Option<String>,
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    State(usize),
    Push(usize),
    Pop,
    End { success: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Either,
    Success,
    Failure,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub name: String,
    /// A number, already multiplied by any `weight`; a goal's is too.
    pub score: NodeId,
    pub task: TaskId,
}

#[derive(Clone, Copy, Debug)]
pub struct Commitment {
    /// Added to the running choice's score.
    pub momentum: f32,
    /// The fewest ticks for which a choice is kept.
    pub commit: u32,
    /// The ticks for which a choice that failed is set aside.
    pub retry: u32,
}

/// At most 16 state names bear on any one goal, and some plan reaches each goal.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Named booleans.
    pub state: Vec<(String, NodeId)>,
    pub goals: Vec<Goal>,
    pub actions: Vec<PlanAction>,
    pub commitment: Commitment,
}

/// State names, each at most once, with the values they must or will have. A name is an index into [`Plan::state`].
/// Past its end, each action that has a `retry` gets one more name, in order. The action needs that name to be true,
/// and it is false while the action is being left out.
pub type Conditions = Vec<(usize, bool)>;

#[derive(Clone, Debug)]
pub struct Goal {
    pub name: String,
    pub score: NodeId,
    pub wants: Conditions,
    /// Worked out once, by the checker.
    pub policy: Policy,
}

#[derive(Clone, Debug)]
pub struct PlanAction {
    pub name: String,
    pub needs: Conditions,
    pub gives: Conditions,
    /// Above 0.
    pub cost: f32,
    /// The ticks for which it is left out after failing. With 0, its failure is the plan's.
    pub retry: u32,
    pub task: TaskId,
}
