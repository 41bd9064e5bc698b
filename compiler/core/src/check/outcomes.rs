//! How each task can end, and the warnings that follow from that.

use super::checker::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::json::Range;
use crate::model::{Action, ActionKind, Leaf, NodeId, TaskId, TaskKind, arguments};

/// What is certain about a task, whatever the world does.
#[derive(Clone, Copy)]
pub(super) struct Outcomes {
    pub at: Range,
    /// It always ends in the think that starts it.
    pub instant: bool,
    pub may_succeed: bool,
    pub may_fail: bool,
    pub only_checks: bool,
    /// A moment that it tests without `once`, if it is made only of checks.
    pub moment: Option<NodeId>,
}

impl Checker<'_> {
    pub fn outcomes(&self, kind: &TaskKind, at: Range) -> Outcomes {
        let of = |task: &TaskId| self.tasks.outcomes[*task];
        let unknown =
            Outcomes { at, instant: false, may_succeed: true, may_fail: true, only_checks: false, moment: None };
        let together = |children: &[TaskId], needs_all: bool| {
            let (every, some) = (
                |test: fn(Outcomes) -> bool| children.iter().map(of).all(test),
                |test: fn(Outcomes) -> bool| children.iter().map(of).any(test),
            );
            let only_checks = every(|child| child.only_checks);
            Outcomes {
                at,
                instant: every(|child| child.instant),
                may_succeed: if needs_all { every(|child| child.may_succeed) } else { some(|child| child.may_succeed) },
                may_fail: if needs_all { some(|child| child.may_fail) } else { every(|child| child.may_fail) },
                only_checks,
                moment: children.iter().find_map(|child| of(child).moment).filter(|_| only_checks),
            }
        };
        match kind {
            TaskKind::Leaf(leaf) => self.leaf_outcomes(leaf, unknown),
            TaskKind::Check { condition, once } => Outcomes {
                instant: true,
                only_checks: true,
                moment: self.nodes.notes[*condition].moment.filter(|_| !once),
                ..unknown
            },
            TaskKind::Set(_) | TaskKind::Forget => Outcomes { instant: true, may_fail: false, ..unknown },
            TaskKind::Selector(children) | TaskKind::Parallel { children, any: true, .. } => together(children, false),
            TaskKind::Sequence { children, .. } | TaskKind::Parallel { children, any: false, .. } => {
                together(children, true)
            }
            TaskKind::Tally { .. } => Outcomes { may_fail: false, ..unknown },
            TaskKind::Invert(child) => {
                Outcomes { at, may_succeed: of(child).may_fail, may_fail: of(child).may_succeed, ..of(child) }
            }
            TaskKind::Succeed(child) => Outcomes {
                at,
                may_succeed: of(child).may_succeed || of(child).may_fail,
                may_fail: false,
                moment: None,
                ..of(child)
            },
            TaskKind::Repeat { times, child } => {
                let is_endless = self.literal_number(*times) == Some(0.0);
                Outcomes { may_succeed: of(child).may_succeed && !is_endless, may_fail: of(child).may_fail, ..unknown }
            }
            TaskKind::Cooldown { child, .. } | TaskKind::Timeout { child, .. } => {
                Outcomes { instant: of(child).instant, may_succeed: of(child).may_succeed, ..unknown }
            }
            TaskKind::Utility { choices, .. } => {
                Outcomes { instant: choices.iter().all(|choice| of(&choice.task).instant), ..unknown }
            }
            TaskKind::Using { child, .. } => Outcomes { may_succeed: of(child).may_succeed, ..unknown },
            TaskKind::Machine(_) | TaskKind::Plan(_) => unknown,
        }
    }

    fn leaf_outcomes(&self, leaf: &Leaf, unknown: Outcomes) -> Outcomes {
        use ActionKind::*;
        let reads_query = |node: &NodeId| self.nodes.notes[*node].query_answer.is_some();
        if matches!(leaf.action, Action::FromQuery { .. }) || arguments(&leaf.action).iter().any(reads_query) {
            return unknown;
        }
        match leaf.action.kind() {
            EmitNoise | Signal | Send | Custom | FindPoint => {
                Outcomes { instant: leaf.duration.is_none(), may_fail: false, ..unknown }
            }
            Idle | PlayAnim | Patrol | Wander | Drive => {
                Outcomes { may_succeed: leaf.duration.is_some(), may_fail: false, ..unknown }
            }
            Wait => Outcomes { may_fail: false, ..unknown },
            Open | Shut => Outcomes { instant: leaf.duration.is_none(), ..unknown },
            MoveTo | Face | FleeFrom | Attack | Host | Cross => unknown,
        }
    }

    /// `form` is the name of their parent's kind.
    pub fn warn_of_children_that_never_run(&mut self, form: &str, children: &[TaskId], field: &str) {
        let outcomes = |child: &TaskId| self.tasks.outcomes[*child];
        let (stopper, reason, help) = match form {
            "selector" => (
                children.iter().position(|child| !outcomes(child).may_fail),
                "never fails",
                "move the earlier child to the end, or put a `task.check` in front of it",
            ),
            "sequence" => (
                children.iter().position(|child| !outcomes(child).may_succeed),
                "never succeeds",
                "let the earlier child end, as `.for(ticks)` does for a leaf, or move it last",
            ),
            _ => return,
        };
        if let Some(index) = stopper.filter(|index| index + 1 < children.len()) {
            let warning = self
                .at_range(
                    Code::NeverRuns,
                    outcomes(&children[index + 1]).at,
                    format!("this child can never run, because the one before it {reason}"),
                )
                .label("never runs")
                .related(self.span(outcomes(&children[index]).at), reason)
                .help(help);
            self.report(warning, &format!("{field}[{}]", index + 1));
        }
    }

    pub fn warn_of_retested_moments(&mut self, children: &[TaskId], restart: bool, field: &str) {
        // Only a child that outlasts its think brings the sequence back to those before it.
        let last_lasting = children.iter().rposition(|&child| !self.tasks.outcomes[child].instant).filter(|_| !restart);
        for (index, &child) in children[..last_lasting.unwrap_or(0)].iter().enumerate() {
            let Some(moment) = self.tasks.outcomes[child].moment else { continue };
            let warning = self
                .at_range(
                    Code::RetestedMoment,
                    self.nodes.notes[moment].at,
                    "the sequence tests this again on every think, and stops when it no longer holds",
                )
                .label("this is different on the next tick")
                .help("test it only at the start, with `task.check(condition, { once: true })`");
            self.report(warning, &format!("{field}[{index}]"));
        }
    }

    /// The warning for something, written at `at`, that waits for `task` to end, if it never does.
    pub fn waiting_for_ever(&self, task: TaskId, at: Range, outcome: &str) -> Option<Diagnostic> {
        let outcomes = self.tasks.outcomes[task];
        (!outcomes.may_succeed && !outcomes.may_fail).then(|| {
            self.at_range(Code::NeverEnds, at, format!("{outcome}, because the task that it waits for never ends"))
                .label("waits for ever")
                .related(self.span(outcomes.at), "this never ends")
                .help("give the task an end, as `.for(ticks)` does to a leaf")
        })
    }
}
