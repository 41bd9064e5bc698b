//! A bound on the work that one think can do in nested tasks.

use super::{Destination, Task, TaskId, TaskKind, children};

/// The most times that one think may come back to a task.
const MAX_PASSES: u32 = 1024;
/// A think passes through a plan once for each action that starts, once for the resumed action, and once for a last
/// look at the goal.
const EXTRA_PLAN_PASSES: u32 = 2;
pub(crate) const MAX_PLAN_ACTIONS: usize = (MAX_PASSES - EXTRA_PLAN_PASSES) as usize;
/// The most goals in a plan, and the most ways in which the goals of nested plans may combine.
pub(crate) const MAX_GOALS: usize = 4096;
/// The most [`paths`] in a type.
pub(crate) const MAX_PATHS: usize = 1 << 20;

/// The most times that one think runs a task's code, and how many of those can resume it.
#[derive(Clone, Copy)]
pub struct Passes {
    pub all: u32,
    resuming: u32,
}

impl Passes {
    pub const ONE: Passes = Passes { all: 1, resuming: 1 };

    /// Those of the children of a task of this kind.
    pub fn inside(self, kind: &TaskKind) -> Passes {
        match kind {
            // Only a child that was resumed can start again.
            TaskKind::Repeat { .. } => Passes { all: self.all.saturating_add(self.resuming), ..self },
            TaskKind::Plan(plan) => {
                Passes { all: self.all.saturating_mul(plan.actions.len() as u32 + EXTRA_PLAN_PASSES), ..self }
            }
            TaskKind::Machine(machine) => {
                let when_done =
                    || machine.states.iter().flat_map(|state| &state.transitions).filter(|it| it.done.is_some());
                let doubled = |count: u32, is_doubled: bool| count.saturating_mul(1 + u32::from(is_doubled));
                Passes {
                    all: doubled(self.all, when_done().next().is_some()),
                    resuming: doubled(self.resuming, when_done().any(|it| it.to == Destination::Pop)),
                }
            }
            _ => self,
        }
    }
}

/// Whether plans, and machines with `done` transitions, nest so deeply under `root` that the work
/// of one think has no reasonable bound. Lowering must not be given such a task.
pub(crate) fn is_too_intricate(tasks: &[Task], root: TaskId) -> bool {
    fn exceeds(tasks: &[Task], task: TaskId, passes: Passes, combinations: usize) -> bool {
        let kind = &tasks[task].kind;
        let passes = passes.inside(kind);
        let combinations = combinations * if let TaskKind::Plan(plan) = kind { plan.goals.len() } else { 1 };
        passes.all > MAX_PASSES
            || combinations > MAX_GOALS
            || children(kind).into_iter().any(|child| exceeds(tasks, child, passes, combinations))
    }
    exceeds(tasks, root, Passes::ONE, 1)
}

/// How many ways there are to name the tasks under `root`, which is not too intricate. A plan's action runs under the
/// label of whichever goal it serves, and lowering keeps a list of labels for each pair.
pub(crate) fn paths(tasks: &[Task], root: TaskId) -> usize {
    let kind = &tasks[root].kind;
    let below: usize = children(kind).into_iter().map(|child| paths(tasks, child)).sum();
    1 + below * if let TaskKind::Plan(plan) = kind { plan.goals.len() } else { 1 }
}
