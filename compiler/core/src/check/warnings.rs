//! Warnings that need the whole type. They run only on a type without errors, and stay quiet when unsure.

mod guards;
mod order;

use super::checker::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    Action, Behavior, Body, Deed, Expr, NodeId, QueryField, Scope, TaskKind, actions, arguments, bodies, operands,
};

impl Checker<'_> {
    pub fn warn(&mut self, behavior: &Behavior) {
        self.warn_of_order(behavior);
        self.warn_of_unguarded_reads(behavior);
        self.warn_of_unused(behavior);
        self.warn_of_unasked_queries(behavior);
    }

    fn warn_in_rule(&mut self, rule: &str, warning: Diagnostic, field: &str) {
        self.in_rule(Some(rule), |checker| checker.report(warning, field));
    }

    fn warn_of_unused(&mut self, behavior: &Behavior) {
        // A shared fact, or one that changes by itself, does something for the host even if no rule touches it.
        for (fact, declared) in behavior.facts.iter().zip(&mut self.fact_names.declared) {
            declared.used |= fact.kind.has_rate() || fact.scope != Scope::Own;
        }
        let mut warnings = Vec::new();
        for names in [&self.fact_names, &self.prop_names, &self.query_names, &self.host_names] {
            for unused in names.declared.iter().filter(|declared| !declared.used) {
                let warning =
                    self.at_range(Code::Unused, unused.at, format!("the {} {} is never used", names.what, unused.name));
                let help = "remove it, or keep it with the comment `// npcc-allow unused`";
                warnings
                    .push(warning.label("declared here").help(help).field(format!("{}.{}", names.block, unused.name)));
            }
        }
        self.reader.diagnostics.extend(warnings);
    }

    fn warn_of_unasked_queries(&mut self, behavior: &Behavior) {
        let mut asked: Vec<bool> = behavior.queries.iter().map(|query| query.ask.is_some()).collect();
        for task in &behavior.tasks {
            if let TaskKind::Using { query, .. } = task.kind {
                asked[query] = true;
            }
        }
        let mut asking = vec![false; behavior.nodes.len()];
        for action in actions(behavior) {
            if let Action::FromQuery { query, .. } = *action {
                asked[query] = true;
            }
        }
        bodies(behavior).flat_map(|body| &body.asks).for_each(|&query| asked[query] = true);
        let acting = behavior.tasks.iter().filter(|task| matches!(task.kind, TaskKind::Leaf(_) | TaskKind::Set(_)));
        for node in bodies(behavior).flat_map(expressions_of).chain(acting.flat_map(|task| expressions_in(&task.kind)))
        {
            asking[node] = true;
        }
        for (index, node) in behavior.nodes.iter().enumerate().rev() {
            match node.expr {
                Expr::Query(query, QueryField::Available) => asked[query] = true,
                _ if !asking[index] => {}
                Expr::Query(query, field) if field.asks() => asked[query] = true,
                _ => operands(&node.expr).for_each(|operand| asking[operand] = true),
            }
        }
        for (index, query) in behavior.queries.iter().enumerate() {
            let declared = &self.query_names.declared[index];
            if declared.used && !asked[index] {
                let name = &query.name;
                let warning = self
                    .at_range(Code::NeverAsked, declared.at, format!("the query {name} is read but never asked, so it never has an answer"))
                    .help(format!("a condition does not ask: use `query.{name}` in an action, or add `.asks(query.{name})` to a rule that wins first"));
                self.report(warning, &format!("queries.{name}"));
            }
        }
    }
}

/// What a rule computes when it wins, its task aside.
fn expressions_of(body: &Body) -> impl Iterator<Item = NodeId> {
    let given = if let Deed::Action(action) = &body.deed { arguments(action) } else { Vec::new() };
    given.into_iter().chain(body.sets.iter().map(|write| write.value))
}

/// What a task computes, its children aside.
fn expressions_in(kind: &TaskKind) -> Vec<NodeId> {
    match kind {
        TaskKind::Leaf(leaf) => arguments(&leaf.action).into_iter().chain(leaf.duration).chain(leaf.within).collect(),
        TaskKind::Check { condition: node, .. }
        | TaskKind::Repeat { times: node, .. }
        | TaskKind::Tally { ticks: node }
        | TaskKind::Cooldown { ticks: node, .. }
        | TaskKind::Timeout { ticks: node, .. } => vec![*node],
        TaskKind::Set(writes) => writes.iter().map(|write| write.value).collect(),
        TaskKind::Machine(machine) => machine
            .states
            .iter()
            .flat_map(|state| &state.transitions)
            .filter_map(|transition| transition.when)
            .collect(),
        TaskKind::Utility { choices, .. } => choices.iter().map(|choice| choice.score).collect(),
        TaskKind::Plan(plan) => {
            plan.state.iter().map(|&(_, value)| value).chain(plan.goals.iter().map(|goal| goal.score)).collect()
        }
        TaskKind::Forget
        | TaskKind::Selector(_)
        | TaskKind::Sequence { .. }
        | TaskKind::Parallel { .. }
        | TaskKind::Invert(_)
        | TaskKind::Using { .. }
        | TaskKind::Succeed(_) => Vec::new(),
    }
}
