//! What lowering must know about a behaviour before it writes any code.

use std::collections::{BTreeSet, HashSet};

use crate::model::*;

pub struct Survey {
    /// By slot, its rules in list order.
    pub rules: [Vec<usize>; 4],
    /// `otherwise` as the move slot's last rule, which a literal `wait` holds like any other. It has no condition.
    pub otherwise: Rule,
    is_thing: bool,
    pub reads_ticks_since: bool,
    /// The finds whose `available` is read, and the queries that a `task.using` names.
    pub looked_for: BTreeSet<QueryId>,
    pub used: BTreeSet<QueryId>,
    /// How many words a command has for the queries that it asks and keeps.
    pub ask_words: usize,
    /// By slot, the ticks between strikes, if a rule there attacks.
    attack_periods: [Option<Period>; 4],
    /// By node, whether it or a node under it is a `random()`, or a query's answer.
    draws: Vec<bool>,
    reads_a_query: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Period {
    Fixed(u32),
    Varying,
}

/// The expressions and own facts that some rules or tasks touch.
#[derive(Default)]
pub struct Uses {
    pub nodes: Vec<NodeId>,
    /// Those that actions read by name, not through an expression.
    read: BTreeSet<FactId>,
    pub written: BTreeSet<FactId>,
}

impl Survey {
    pub fn new(behavior: &Behavior) -> Survey {
        let mut survey = Survey {
            rules: Default::default(),
            otherwise: otherwise_as_rule(behavior),
            is_thing: behavior.is_thing,
            reads_ticks_since: false,
            looked_for: BTreeSet::new(),
            used: BTreeSet::new(),
            ask_words: 0,
            attack_periods: [None; 4],
            draws: Vec::new(),
            reads_a_query: Vec::new(),
        };
        for (index, rule) in behavior.rules.iter().enumerate() {
            survey.rules[rule.slot as usize].push(index);
        }
        for Node { expr, .. } in &behavior.nodes {
            let draws = matches!(expr, Expr::Random(_)) || operands(expr).any(|node| survey.draws[node]);
            let reads_a_query = matches!(expr, Expr::Query(_, field) if field.asks())
                || operands(expr).any(|node| survey.reads_a_query[node]);
            survey.draws.push(draws);
            survey.reads_a_query.push(reads_a_query);
            survey.reads_ticks_since |= *expr == Expr::Read(Read::TicksSince);
            if let Expr::Query(query, QueryField::Available) = *expr {
                survey.looked_for.insert(query);
            }
        }
        for task in &behavior.tasks {
            if let TaskKind::Using { query, .. } = task.kind {
                survey.used.insert(query);
            }
        }
        survey.ask_words = (behavior.queries.len() * if survey.used.is_empty() { 1 } else { 2 }).div_ceil(32);
        survey.attack_periods = Slot::ALL.map(|slot| {
            let periods = survey.bodies(behavior, slot).filter_map(|body| match body.deed {
                Deed::Action(Action::Attack { cooldown, .. }) => Some(match behavior.nodes[cooldown].expr {
                    Expr::Number(ticks) => Period::Fixed((ticks as u32).clamp(1, MAX_TICKS)),
                    _ => Period::Varying,
                }),
                _ => None,
            });
            periods.reduce(|a, b| if a == b { a } else { Period::Varying })
        });
        survey
    }

    pub fn attacks(&self, slot: Slot) -> bool {
        self.attack_periods[slot as usize].is_some()
    }

    pub fn fixed_period(&self, slot: Slot) -> Option<u32> {
        match self.attack_periods[slot as usize]? {
            Period::Fixed(ticks) => Some(ticks),
            Period::Varying => None,
        }
    }

    /// Whether the slot has a decision column.
    pub fn decides(&self, slot: Slot) -> bool {
        slot == Slot::Move && !self.is_thing || !self.rules[slot as usize].is_empty()
    }

    pub fn deciding_slots(&self) -> impl Iterator<Item = Slot> {
        Slot::ALL.into_iter().filter(|&slot| self.decides(slot))
    }

    /// What the slot's rules do, and in the move slot what `otherwise` does too.
    pub fn bodies<'a>(&'a self, behavior: &'a Behavior, slot: Slot) -> impl Iterator<Item = &'a Body> {
        let rules = self.rules[slot as usize].iter().map(|&rule| &behavior.rules[rule].body);
        rules.chain((slot == Slot::Move).then_some(&behavior.otherwise))
    }

    pub fn draws(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().any(|&node| self.draws[node])
    }

    /// The queries that reading `nodes` and doing `action` would ask.
    pub fn queries(&self, behavior: &Behavior, nodes: &[NodeId], action: Option<&Action>) -> BTreeSet<QueryId> {
        let under = reachable(behavior, nodes, |node| self.reads_a_query[node]);
        let read = under.into_iter().filter_map(|node| match behavior.nodes[node].expr {
            Expr::Query(query, field) if field.asks() => Some(query),
            _ => None,
        });
        let named = match action {
            Some(&Action::FromQuery { query, .. }) => Some(query),
            _ => None,
        };
        read.chain(named).collect()
    }
}

impl Uses {
    pub fn add_body(&mut self, behavior: &Behavior, body: &Body) {
        self.add_writes(&body.sets);
        match &body.deed {
            Deed::Action(action) => self.add_action(action),
            Deed::Task(task) => self.add_task(behavior, *task),
        }
    }

    fn add_writes(&mut self, writes: &[Write]) {
        self.nodes.extend(writes.iter().map(|write| write.value));
        self.written.extend(writes.iter().map(|write| write.fact));
    }

    pub fn add_task(&mut self, behavior: &Behavior, task: TaskId) {
        let kind = &behavior.tasks[task].kind;
        match kind {
            TaskKind::Leaf(leaf) => {
                self.add_action(&leaf.action);
                self.nodes.extend(leaf.duration.into_iter().chain(leaf.within));
            }
            TaskKind::Set(writes) => self.add_writes(writes),
            TaskKind::Check { condition: node, .. }
            | TaskKind::Repeat { times: node, .. }
            | TaskKind::Cooldown { ticks: node, .. }
            | TaskKind::Timeout { ticks: node, .. } => self.nodes.push(*node),
            TaskKind::Machine(machine) => {
                self.nodes.extend(machine.states.iter().flat_map(|state| &state.transitions).filter_map(|to| to.when));
            }
            TaskKind::Utility { choices, .. } => self.nodes.extend(choices.iter().map(|choice| choice.score)),
            TaskKind::Plan(plan) => {
                self.nodes.extend(plan.state.iter().map(|&(_, node)| node));
                self.nodes.extend(plan.goals.iter().map(|goal| goal.score));
            }
            _ => {}
        }
        children(kind).into_iter().for_each(|child| self.add_task(behavior, child));
    }

    fn add_action(&mut self, action: &Action) {
        self.nodes.extend(arguments(action));
        let (index, into) = match *action {
            Action::RandomAround { into, .. } | Action::FromQuery { into, .. } => (None, Some(into)),
            Action::NextWaypoint { index, into, .. } => (Some(index), Some(into)),
            Action::Patrol { index, .. } => (Some(index), None),
            _ => (None, None),
        };
        self.read.extend(index);
        self.written.extend(index.into_iter().chain(into));
    }

    pub fn facts_read(&self, behavior: &Behavior) -> BTreeSet<FactId> {
        let nodes = reachable(behavior, &self.nodes, |_| true).into_iter();
        let facts = nodes.filter_map(|node| match behavior.nodes[node].expr {
            Expr::Fact(fact) => Some(fact),
            _ => None,
        });
        facts.chain(self.read.iter().copied()).collect()
    }
}

/// Whether winning turns one of the rule's own conditions false, as when it clears the flag that it
/// tests. Such a rule is seldom the current one.
pub fn ends_itself(behavior: &Behavior, rule: &Rule) -> bool {
    const CONDITIONS_LOOKED_AT: usize = 16;
    let expr = |node: NodeId| &behavior.nodes[node].expr;
    let set_to = |node: NodeId| {
        let write = rule.body.sets.iter().find(|write| *expr(node) == Expr::Fact(write.fact));
        write.map(|write| expr(write.value))
    };
    let mut pending = vec![rule.when];
    let conditions = std::iter::from_fn(|| {
        let node = pending.pop()?;
        if let Expr::Binary(Binary::And, a, b) = *expr(node) {
            pending.extend([a, b]);
        }
        Some(node)
    });
    matches!(rule.body.deed, Deed::Action(_))
        && conditions.take(CONDITIONS_LOOKED_AT).any(|node| match *expr(node) {
            Expr::Unary(Unary::Not, flag) => set_to(flag) == Some(&Expr::Bool(true)),
            Expr::Binary(Binary::Eq, fact, value) => set_to(fact).is_some_and(|new| new != expr(value)),
            _ => set_to(node) == Some(&Expr::Bool(false)),
        })
}

fn otherwise_as_rule(behavior: &Behavior) -> Rule {
    let hold = match behavior.otherwise.deed {
        Deed::Action(Action::Wait { ticks }) => match behavior.nodes[ticks].expr {
            Expr::Number(ticks) => (ticks as u32).min(MAX_TICKS),
            _ => 0,
        },
        _ => 0,
    };
    Rule {
        name: "otherwise".to_owned(),
        slot: Slot::Move,
        when: NodeId::MAX,
        body: behavior.otherwise.clone(),
        hold,
        priority: 0,
        cooldown: 0,
        until_done: false,
        resumable: false,
        origin: None,
    }
}

/// The nodes at or under `roots`, going only through those that are `wanted`.
fn reachable(behavior: &Behavior, roots: &[NodeId], wanted: impl Fn(NodeId) -> bool) -> HashSet<NodeId> {
    let (mut found, mut pending) = (HashSet::new(), roots.to_vec());
    while let Some(node) = pending.pop() {
        if wanted(node) && found.insert(node) {
            pending.extend(operands(&behavior.nodes[node].expr));
        }
    }
    found
}
