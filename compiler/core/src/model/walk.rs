//! What each part of the model is made of, for the passes that walk it.

use super::{Action, Anim, Behavior, Body, Deed, Expr, NodeId, Recipient, TaskId, TaskKind};

/// The nodes that an expression reads.
pub fn operands(expr: &Expr) -> impl DoubleEndedIterator<Item = NodeId> {
    let operands = match *expr {
        Expr::RouteAt(_, a) | Expr::SeenAt(a, _) | Expr::Of(a, _) | Expr::Unary(_, a) => [Some(a), None, None],
        Expr::Binary(_, a, b) => [Some(a), Some(b), None],
        Expr::Ternary(_, a, b, c) => [Some(a), Some(b), Some(c)],
        _ => [None; 3],
    };
    operands.into_iter().flatten()
}

/// The nodes that an action takes.
pub fn arguments(action: &Action) -> Vec<NodeId> {
    match *action {
        Action::Idle | Action::NextWaypoint { .. } | Action::FromQuery { .. } | Action::PlayAnim(Anim::Named(_)) => {
            Vec::new()
        }
        Action::Face { target: a }
        | Action::Wait { ticks: a }
        | Action::Cross { speed: a }
        | Action::SwitchDoor { door: a, .. }
        | Action::PlayAnim(Anim::Numbered(a))
        | Action::EmitNoise { loudness: a, .. } => vec![a],
        Action::MoveTo { target: a, speed: b, .. } | Action::RandomAround { center: a, radius: b, .. } => vec![a, b],
        Action::FleeFrom { target: a, distance: b, speed: c, .. }
        | Action::Wander { center: a, radius: b, speed: c, .. } => vec![a, b, c],
        Action::Patrol { speed, pause: optional, .. } | Action::Drive { speed, to: optional, .. } => {
            [speed].into_iter().chain(optional).collect()
        }
        Action::Custom { arg: optional, .. } | Action::Signal { radius: optional, .. } => Vec::from_iter(optional),
        Action::Host { ref args, .. } => args.clone(),
        Action::Attack { entity, range, cooldown, ref strike } => {
            let sent = strike.send.iter().flat_map(|payload| &payload.values).copied();
            [entity, range, cooldown].into_iter().chain(sent).collect()
        }
        Action::Send { ref payload, to, radius } => {
            let to = if let Recipient::Entity(entity) = to { Some(entity) } else { None };
            payload.values.iter().copied().chain(to).chain(radius).collect()
        }
    }
}

/// The tasks inside a task. A machine's include its `enter` and `exit` hooks.
pub fn children(kind: &TaskKind) -> Vec<TaskId> {
    match kind {
        TaskKind::Leaf(_) | TaskKind::Check { .. } | TaskKind::Set(_) | TaskKind::Forget | TaskKind::Tally { .. } => {
            Vec::new()
        }
        TaskKind::Selector(children) | TaskKind::Sequence { children, .. } | TaskKind::Parallel { children, .. } => {
            children.clone()
        }
        TaskKind::Invert(child)
        | TaskKind::Succeed(child)
        | TaskKind::Repeat { child, .. }
        | TaskKind::Cooldown { child, .. }
        | TaskKind::Timeout { child, .. }
        | TaskKind::Using { child, .. } => vec![*child],
        TaskKind::Machine(machine) => {
            machine.states.iter().flat_map(|state| [state.enter, state.task, state.exit]).flatten().collect()
        }
        TaskKind::Utility { choices, .. } => choices.iter().map(|choice| choice.task).collect(),
        TaskKind::Plan(plan) => plan.actions.iter().map(|action| action.task).collect(),
    }
}

/// What each rule does, and then `otherwise`.
pub(crate) fn bodies(behavior: &Behavior) -> impl Iterator<Item = &Body> {
    behavior.rules.iter().map(|rule| &rule.body).chain([&behavior.otherwise])
}

/// All of a type's actions: those given straight to rules, and then the leaves of tasks.
pub(crate) fn actions(behavior: &Behavior) -> impl Iterator<Item = &Action> {
    let direct =
        bodies(behavior).filter_map(|body| if let Deed::Action(action) = &body.deed { Some(action) } else { None });
    let leaves = behavior
        .tasks
        .iter()
        .filter_map(|task| if let TaskKind::Leaf(leaf) = &task.kind { Some(&leaf.action) } else { None });
    direct.chain(leaves)
}

/// The speed at which each of a type's actions moves it.
pub fn speeds(behavior: &Behavior) -> impl Iterator<Item = NodeId> {
    actions(behavior).filter_map(|action| match *action {
        Action::MoveTo { speed, .. }
        | Action::FleeFrom { speed, .. }
        | Action::Patrol { speed, .. }
        | Action::Wander { speed, .. }
        | Action::Drive { speed, .. } => Some(speed),
        _ => None,
    })
}
