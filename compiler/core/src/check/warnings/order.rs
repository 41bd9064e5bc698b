//! What the order of a slot's rules makes impossible or unsteady.
//!
//! A condition is read as alternatives, each a set of clauses that must all hold. A rule can never win if each of its
//! alternatives implies one of an earlier rule. Only so many clauses and candidates are tried, to keep the time linear.

use std::collections::{HashMap, HashSet};

use crate::check::checker::Checker;
use crate::diagnostic::Code;
use crate::json::Range;
use crate::model::{
    Behavior, Binary, Deed, EntityField, Expr, Input, Node, NodeId, QueryField, Read, Rule, SeenField, Slot, Ternary,
    Unary,
};

const MAX_PARTS: usize = 32;
const MAX_CANDIDATES: usize = 16;

impl Checker<'_> {
    pub(super) fn warn_of_order(&mut self, behavior: &Behavior) {
        let conditions = Conditions::new(&behavior.nodes);
        for slot in Slot::ALL {
            let rules: Vec<(usize, &Rule)> =
                behavior.rules.iter().enumerate().filter(|(_, rule)| rule.slot == slot).collect();
            self.warn_of_shadowed(behavior, &rules, &conditions);
            self.warn_of_priorities(&rules);
            self.warn_of_endless_holds(&rules);
        }
    }

    fn warn_of_shadowed(&mut self, behavior: &Behavior, rules: &[(usize, &Rule)], conditions: &Conditions) {
        let weakest_hold = rules.iter().filter(|(_, rule)| holds(rule)).map(|(_, rule)| rule.priority).min();
        let (mut earlier, mut hiding_steps) = (Earlier::default(), HashSet::new());
        for &(index, rule) in rules {
            let Some(alternatives) = conditions.alternatives(rule.when) else { continue };
            let may_interrupt = weakest_hold.is_some_and(|held| rule.priority > held);
            let culprits: Option<Vec<_>> = alternatives.iter().map(|clauses| earlier.covering(clauses)).collect();
            let culprits = culprits.filter(|_| !may_interrupt).map(|culprits| culprits.concat());
            match culprits {
                // A boss is one thing to its author, however many rules it is.
                Some(culprits)
                    if !culprits.is_empty()
                        && (!self.rule_sites[index].is_step || hiding_steps.insert(culprits[0])) =>
                {
                    self.never_wins(behavior, index, culprits, earlier.catch_all.is_some());
                }
                None if rule.cooldown <= 1 => alternatives.into_iter().for_each(|clauses| earlier.add(index, clauses)),
                _ => {}
            }
        }
    }

    fn never_wins(&mut self, behavior: &Behavior, index: usize, mut culprits: Vec<usize>, always: bool) {
        culprits.sort_unstable();
        culprits.dedup();
        let names: Vec<&str> = culprits.iter().map(|&culprit| behavior.rules[culprit].name.as_str()).collect();
        let reason = if always { "always matches" } else { "matches whenever it does" };
        let message = format!("can never win, because rule {} above it {reason}", names.join(" or "));
        let mut warning = self.at(Code::NeverWins, self.rule_sites[index].json, message).label("never wins");
        for &culprit in &culprits {
            warning = warning.related(self.span(self.rule_part(culprit, "when")), "this matches first");
        }
        let help = "the first true rule wins: put the narrow rule above the broad one";
        self.warn_in_rule(&behavior.rules[index].name, warning.help(help), "");
    }

    fn warn_of_priorities(&mut self, rules: &[(usize, &Rule)]) {
        let mut weakest_above: Option<(usize, &Rule)> = None;
        for &(index, rule) in rules {
            if let Some((above, held)) = weakest_above.filter(|(_, held)| held.priority < rule.priority) {
                let message = format!(
                    "interrupts the hold of rule {}, which is listed above it, so the two can alternate on every tick",
                    held.name
                );
                let warning = self
                    .at_range(Code::PriorityBelowHold, self.rule_part(index, "priority"), message)
                    .label("this interrupts a hold")
                    .related(self.span(self.rule_sites[above].json.range), "but this wins again once nothing is held")
                    .help(format!("move {} above {}", rule.name, held.name));
                self.warn_in_rule(&rule.name, warning, "priority");
            }
            if holds(rule) && weakest_above.is_none_or(|(_, held)| rule.priority < held.priority) {
                weakest_above = Some((index, rule));
            }
        }
        let highest = rules.iter().map(|(_, rule)| rule.priority).max();
        if weakest_above.is_none_or(|(_, held)| Some(held.priority) == highest)
            && let Some(&(index, rule)) = rules.iter().find(|(_, rule)| rule.priority != 0)
        {
            let message = "has no effect, because no rule of this slot holds with a lower priority";
            let help = "priority only interrupts a hold; list order decides which true rule wins";
            let warning = self.at_range(Code::NoEffect, self.rule_part(index, "priority"), message).help(help);
            self.warn_in_rule(&rule.name, warning, "priority");
        }
    }

    /// `.untilDone()` on a task that never ends, where no rule could interrupt it.
    fn warn_of_endless_holds(&mut self, rules: &[(usize, &Rule)]) {
        let highest = rules.iter().map(|(_, rule)| rule.priority).max();
        for &(index, rule) in rules.iter().filter(|(_, rule)| rule.until_done && Some(rule.priority) == highest) {
            if let Deed::Task(task) = rule.body.deed
                && let Some(call) = self.rule_sites[index].json.member("untilDone")
                && let Some(warning) = self.waiting_for_ever(task, call.key_range, "no other rule can ever take over")
            {
                self.warn_in_rule(&rule.name, warning, "untilDone");
            }
        }
    }

    fn rule_part(&self, rule: usize, key: &str) -> Range {
        let json = self.rule_sites[rule].json;
        json.get(key).unwrap_or(json).range
    }
}

fn holds(rule: &Rule) -> bool {
    rule.hold > 1 || rule.until_done
}

/// Equal for expressions that are written alike. The lowest bit negates a boolean.
type Identity = usize;

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    True(Identity),
    /// A number, or its negation, is below a bound.
    Below {
        number: Identity,
        negated: bool,
        bound: f32,
        or_equal: bool,
    },
    /// The clauses that did not fit.
    Unknown,
}

impl Clause {
    fn subject(self) -> Identity {
        match self {
            Self::True(subject) | Self::Below { number: subject, .. } => subject,
            Self::Unknown => Identity::MAX,
        }
    }

    fn implies(self, other: Self) -> bool {
        match (self, other) {
            (Self::True(a), Self::True(b)) => a == b,
            (
                Self::Below { number, negated, bound, or_equal },
                Self::Below { number: same, negated: alike, bound: wider, or_equal: closed },
            ) => (number, negated) == (same, alike) && (bound < wider || (bound == wider && (closed || !or_equal))),
            _ => false,
        }
    }
}

/// The alternatives of the rules above that always win when they match.
#[derive(Default)]
struct Earlier {
    /// Each is filed under one of its clauses.
    by_subject: HashMap<Identity, Vec<(usize, Vec<Clause>)>>,
    /// The rules whose whole condition is one boolean.
    lone: HashMap<Identity, usize>,
    /// One rule, or two with opposite conditions, that leave nothing for the rest.
    catch_all: Option<Vec<usize>>,
}

impl Earlier {
    fn add(&mut self, rule: usize, clauses: Vec<Clause>) {
        match clauses[..] {
            [] => self.catch_all = self.catch_all.take().or(Some(vec![rule])),
            [Clause::True(boolean)] => {
                self.lone.entry(boolean).or_insert(rule);
                self.catch_all =
                    self.catch_all.take().or(self.lone.get(&(boolean ^ 1)).map(|&opposite| vec![opposite, rule]));
            }
            _ => {}
        }
        let crowd = |subject: &Identity| self.by_subject.get(subject).map_or(0, Vec::len);
        if let Some(subject) = clauses.iter().map(|clause| clause.subject()).min_by_key(crowd) {
            self.by_subject.entry(subject).or_default().push((rule, clauses));
        }
    }

    /// The rules that match whenever `clauses` all hold.
    fn covering(&self, clauses: &[Clause]) -> Option<Vec<usize>> {
        let filed = clauses.iter().filter_map(|clause| self.by_subject.get(&clause.subject()));
        let mut candidates = filed.flat_map(|candidates| candidates.iter().take(MAX_CANDIDATES));
        let is_implied = |needed: &Clause| clauses.iter().any(|clause| clause.implies(*needed));
        self.catch_all
            .clone()
            .or_else(|| candidates.find(|(_, needed)| needed.iter().all(is_implied)).map(|&(rule, _)| vec![rule]))
    }
}

struct Conditions<'a> {
    nodes: &'a [Node],
    identities: Vec<Identity>,
}

/// An expression with its operands replaced by their identities.
#[derive(PartialEq, Eq, Hash)]
enum Structure<'a> {
    Simple(std::mem::Discriminant<Expr>, usize, Identity),
    Input(&'a Input),
    Read(Read),
    Seen(Identity, SeenField),
    Query(usize, QueryField),
    Of(Identity, EntityField),
    Unary(Unary, Identity),
    Binary(Binary, Identity, Identity),
    Ternary(Ternary, [Identity; 3]),
}

impl<'a> Conditions<'a> {
    fn new(nodes: &'a [Node]) -> Self {
        let (mut identities, mut known) = (Vec::<Identity>::with_capacity(nodes.len()), HashMap::new());
        for (index, node) in nodes.iter().enumerate() {
            let simple = |payload, operand| Structure::Simple(std::mem::discriminant(&node.expr), payload, operand);
            let structure = match node.expr {
                Expr::Unary(Unary::Not, operand) => {
                    identities.push(identities[operand] ^ 1);
                    continue;
                }
                Expr::Number(number) => simple(number.to_bits() as usize, 0),
                Expr::Bool(flag) => simple(flag.into(), 0),
                Expr::Member(index) | Expr::Random(index) => simple(index as usize, 0),
                Expr::NoEntity | Expr::Candidate => simple(0, 0),
                Expr::Of(entity, field) => Structure::Of(identities[entity], field),
                Expr::Fact(index) | Expr::Prop(index) | Expr::RouteLen(index) => simple(index, 0),
                Expr::RouteAt(prop, at) => simple(prop, identities[at]),
                Expr::Input(ref input) => Structure::Input(input),
                Expr::Read(read) => Structure::Read(read),
                Expr::SeenAt(at, part) => Structure::Seen(identities[at], part),
                Expr::Query(query, part) => Structure::Query(query, part),
                Expr::Unary(op, a) => Structure::Unary(op, identities[a]),
                Expr::Binary(Binary::Ne, a, b) => Structure::Binary(Binary::Eq, identities[a], identities[b]),
                Expr::Binary(op, a, b) => Structure::Binary(op, identities[a], identities[b]),
                Expr::Ternary(op, a, b, c) => Structure::Ternary(op, [a, b, c].map(|operand| identities[operand])),
            };
            identities.push(
                *known.entry(structure).or_insert(index * 2)
                    ^ usize::from(matches!(node.expr, Expr::Binary(Binary::Ne, ..))),
            );
        }
        Self { nodes, identities }
    }

    /// The ways in which `condition` can hold, or none if they are too many to list. A rule that is switched off
    /// with `false` has no ways.
    fn alternatives(&self, condition: NodeId) -> Option<Vec<Vec<Clause>>> {
        let (alternatives, is_complete) = self.split(condition, Binary::Or);
        is_complete.then(|| alternatives.into_iter().filter_map(|alternative| self.clauses(alternative)).collect())
    }

    fn clauses(&self, alternative: NodeId) -> Option<Vec<Clause>> {
        let (parts, is_complete) = self.split(alternative, Binary::And);
        let mut clauses = if is_complete { Vec::new() } else { vec![Clause::Unknown] };
        for part in parts {
            match self.nodes[part].expr {
                Expr::Bool(true) => {}
                Expr::Bool(false) => return None,
                Expr::Binary(op @ (Binary::Lt | Binary::Le | Binary::Gt | Binary::Ge), number, bound)
                    if matches!(self.nodes[bound].expr, Expr::Number(_)) =>
                {
                    let Expr::Number(bound) = self.nodes[bound].expr else { continue };
                    let (negated, or_equal) =
                        (matches!(op, Binary::Gt | Binary::Ge), matches!(op, Binary::Le | Binary::Ge));
                    clauses.push(Clause::Below {
                        number: self.identities[number],
                        negated,
                        bound: if negated { -bound } else { bound },
                        or_equal,
                    });
                }
                _ => clauses.push(Clause::True(self.identities[part])),
            }
        }
        Some(clauses)
    }

    /// The parts that `op` joins into `node`, and whether those are all of them.
    fn split(&self, node: NodeId, op: Binary) -> (Vec<NodeId>, bool) {
        let (mut parts, mut pending) = (Vec::new(), vec![node]);
        while parts.len() + pending.len() <= MAX_PARTS {
            let Some(node) = pending.pop() else { return (parts, true) };
            match self.nodes[node].expr {
                Expr::Binary(joined, a, b) if joined == op => pending.extend([b, a]),
                _ => parts.push(node),
            }
        }
        (parts, false)
    }
}
