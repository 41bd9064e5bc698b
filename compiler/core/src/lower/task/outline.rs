//! What can be told about a task from its form alone.

use super::super::fingerprint;
use super::super::survey::Survey;
use crate::model::{Action, Behavior, Expr, NodeId, QueryId, Task, TaskKind, arguments, children};

pub struct Outline {
    /// The places in its thread at which it can be running. With none, it always ends at once.
    pub positions: u32,
    pub can_fail: bool,
    /// Whether a sequence tests it again on every think.
    pub is_condition: bool,
    /// For a leaf: whether it keeps a random draw, and the queries that it waits for.
    pub draws: bool,
    pub queries: Vec<QueryId>,
    /// Stands for all that gives its progress a meaning. Numbers and conditions are no part of that,
    /// so tuning them restarts nothing, and neither are a machine's states, which are matched by name.
    pub shape: String,
}

pub fn of_every_task(behavior: &Behavior, survey: &Survey) -> Vec<Outline> {
    let mut outlines: Vec<Outline> = Vec::with_capacity(behavior.tasks.len());
    for Task { kind, .. } in &behavior.tasks {
        let inner: Vec<&Outline> = children(kind).into_iter().map(|child| &outlines[child]).collect();
        let (nodes, action): (Vec<NodeId>, _) = match kind {
            TaskKind::Leaf(leaf) => {
                let nodes = arguments(&leaf.action).into_iter().chain(leaf.duration).chain(leaf.within);
                (nodes.collect(), Some(&leaf.action))
            }
            TaskKind::Set(writes) => (writes.iter().map(|write| write.value).collect(), None),
            _ => (Vec::new(), None),
        };
        let queries: Vec<QueryId> = survey.queries(behavior, &nodes, action).into_iter().collect();
        let sum: u32 = inner.iter().map(|child| child.positions).sum();
        let positions = match kind {
            TaskKind::Leaf(leaf) if leaf.duration.is_some() || !is_instant(&leaf.action) => 1,
            TaskKind::Leaf(_) | TaskKind::Set(_) => u32::from(!queries.is_empty()),
            TaskKind::Parallel { .. } => sum.min(1),
            TaskKind::Machine(_) | TaskKind::Tally { .. } => 1,
            TaskKind::Repeat { .. } | TaskKind::Using { .. } | TaskKind::Plan(_) => 1 + sum,
            _ => sum,
        };
        let can_fail = match kind {
            TaskKind::Leaf(leaf) => !queries.is_empty() || can_fail(&leaf.action),
            TaskKind::Set(_) => !queries.is_empty(),
            TaskKind::Forget | TaskKind::Succeed(_) | TaskKind::Tally { .. } => false,
            TaskKind::Selector(_) => inner.iter().all(|child| child.can_fail),
            TaskKind::Sequence { .. } | TaskKind::Parallel { .. } | TaskKind::Repeat { .. } => {
                inner.iter().any(|child| child.can_fail)
            }
            _ => true,
        };
        let is_condition = match kind {
            TaskKind::Check { once, .. } => !once,
            TaskKind::Selector(_)
            | TaskKind::Sequence { .. }
            | TaskKind::Parallel { .. }
            | TaskKind::Invert(_)
            | TaskKind::Succeed(_) => inner.iter().all(|child| child.is_condition),
            _ => false,
        };
        let draws = positions > 0 && survey.draws(&nodes);
        let shapes = inner.iter().map(|child| child.shape.as_str()).filter(|_| !matches!(kind, TaskKind::Machine(_)));
        let shape = fingerprint(&format!("{} {positions} {draws} {:?}", form(behavior, kind), Vec::from_iter(shapes)));
        outlines.push(Outline { positions, can_fail, is_condition, draws, queries, shape });
    }
    outlines
}

pub fn is_instant(action: &Action) -> bool {
    use Action::*;
    matches!(
        action,
        EmitNoise { .. }
            | Signal { .. }
            | Send { .. }
            | SwitchDoor { .. }
            | Custom { .. }
            | RandomAround { .. }
            | NextWaypoint { .. }
            | FromQuery { .. }
    )
}

fn can_fail(action: &Action) -> bool {
    use Action::*;
    matches!(
        action,
        MoveTo { .. } | FleeFrom { .. } | Face { .. } | Attack { .. } | Host { .. } | Cross { .. } | SwitchDoor { .. }
    )
}

/// A task's own part of its shape. Saved games depend on these words.
fn form(behavior: &Behavior, kind: &TaskKind) -> String {
    match kind {
        TaskKind::Leaf(leaf) => {
            let detail = match leaf.action {
                Action::Host { action, .. } => &behavior.host_actions[action].name,
                Action::Patrol { pause: Some(_), .. } => "pause",
                _ => "",
            };
            format!("{:?} {detail} {} {}", leaf.action.kind(), leaf.slot.name(), leaf.duration.is_some())
        }
        TaskKind::Check { .. } => "check".to_owned(),
        TaskKind::Set(_) => "set".to_owned(),
        TaskKind::Forget => "forget".to_owned(),
        TaskKind::Selector(_) => "selector".to_owned(),
        TaskKind::Sequence { restart, .. } => format!("sequence {restart}"),
        TaskKind::Parallel { any, restart: false, .. } => format!("parallel {any}"),
        TaskKind::Parallel { any, .. } => format!("parallel {any} restart"),
        TaskKind::Tally { .. } => "tally".to_owned(),
        TaskKind::Invert(_) => "invert".to_owned(),
        TaskKind::Succeed(_) => "succeed".to_owned(),
        TaskKind::Repeat { times, .. } => match behavior.nodes[*times].expr {
            Expr::Number(..1.0) => "forever".to_owned(),
            _ => "repeat".to_owned(),
        },
        TaskKind::Cooldown { .. } => "cooldown".to_owned(),
        TaskKind::Timeout { .. } => "timeout".to_owned(),
        TaskKind::Using { query, .. } => format!("using {:?}", behavior.queries[*query].name),
        TaskKind::Machine(_) => "machine".to_owned(),
        TaskKind::Utility { choices, commitment } => {
            format!("utility {} {:?}", commitment.commit > 0, Vec::from_iter(choices.iter().map(|it| &it.name)))
        }
        TaskKind::Plan(plan) => {
            let names = plan.goals.iter().map(|it| &it.name).chain(plan.actions.iter().map(|it| &it.name));
            format!("plan {} {:?}", plan.commitment.commit > 0, Vec::from_iter(names))
        }
    }
}
