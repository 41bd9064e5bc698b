//! Solves a plan's goals at compile time, so that a kernel only looks its next action up.
//!
//! A goal depends on few of the plan's state names: those it wants, and those needed by an action
//! that gives something wanted or needed. With `k` such names there are `2^k` situations, and one
//! run of Dijkstra's algorithm, backwards from those that meet the goal, prices them all.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::{Conditions, PlanAction};

/// The most state names that may bear on one goal.
pub const MAX_BEARING_NAMES: usize = 16;

/// What to do next about one goal, in every situation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Policy {
    /// Indexes into the plan's state. Bit `i` of a situation is the value of `names[i]`.
    pub names: Vec<usize>,
    /// By situation, the first action of the cheapest plan, ties to the earlier action. There is
    /// none where the goal is met or out of reach.
    pub next: Vec<Option<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unsolvable {
    /// The goal wants this state name to have this value, which no action gives.
    NeverGiven(usize, bool),
    /// These state names bear on the goal, and they are more than [`MAX_BEARING_NAMES`].
    TooManyNames(Vec<usize>),
    /// No plan meets the goal from any situation in which it is unmet.
    Unreachable,
}

/// How many situations [`solve`] would price for a goal. It prices none if too many names bear on it.
pub fn situations(actions: &[PlanAction], wants: &Conditions) -> usize {
    let names = bearing_on(actions, wants).0.len();
    if names > MAX_BEARING_NAMES { 0 } else { 1 << names }
}

/// Finds how to meet a goal that has these `wants`.
pub fn solve(actions: &[PlanAction], wants: &Conditions) -> Result<Policy, Unsolvable> {
    let is_given = |wanted: &(usize, bool)| actions.iter().any(|action| action.gives.contains(wanted));
    if let Some(&(name, value)) = wants.iter().find(|wanted| !is_given(wanted)) {
        return Err(Unsolvable::NeverGiven(name, value));
    }
    let (names, useful) = bearing_on(actions, wants);
    if names.len() > MAX_BEARING_NAMES {
        return Err(Unsolvable::TooManyNames(names));
    }
    let steps: Vec<Step> = useful
        .into_iter()
        .map(|index| {
            let action = &actions[index];
            let (needs, gives) = (Pattern::new(&action.needs, &names), Pattern::new(&action.gives, &names));
            Step { index, needs, gives, cost: f64::from(action.cost) }
        })
        .collect();
    let wants = Pattern::new(wants, &names);
    let costs = costs_to(wants, &steps, 1 << names.len());
    let first_step = |situation: usize| {
        let possible = steps.iter().filter(|step| step.needs.holds(situation) && !step.gives.holds(situation));
        let priced = possible.map(|step| (step.cost + costs[step.gives.applied(situation)], step.index));
        priced.filter(|(cost, _)| cost.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    };
    let next: Vec<_> = (0..costs.len()).map(|at| if wants.holds(at) { None } else { first_step(at) }).collect();
    if next.iter().all(Option::is_none) {
        return Err(Unsolvable::Unreachable);
    }
    Ok(Policy { names, next })
}

impl Policy {
    /// The actions of the cheapest plan from a state, given by state name, if each keeps its promise.
    pub fn actions_from(&self, actions: &[PlanAction], state: &[bool]) -> Vec<usize> {
        let mut situation = self.names.iter().enumerate().map(|(bit, &name)| usize::from(state[name]) << bit).sum();
        let step = || {
            let action: usize = *self.next.get::<usize>(situation)?.as_ref()?;
            situation = Pattern::new(&actions[action].gives, &self.names).applied(situation);
            Some(action)
        };
        std::iter::from_fn(step).take(self.next.len()).collect()
    }
}

/// The state names that bear on a goal and the actions that can help with it, both in rising order.
fn bearing_on(actions: &[PlanAction], wants: &Conditions) -> (Vec<usize>, BTreeSet<usize>) {
    let mut sought: BTreeSet<(usize, bool)> = wants.iter().copied().collect();
    let mut pending = wants.clone();
    let mut useful = BTreeSet::new();
    while let Some(condition) = pending.pop() {
        for (index, action) in actions.iter().enumerate() {
            if action.gives.contains(&condition) && useful.insert(index) {
                pending.extend(action.needs.iter().filter(|&&need| sought.insert(need)));
            }
        }
    }
    let names: BTreeSet<usize> = sought.into_iter().map(|(name, _)| name).collect();
    (names.into_iter().collect(), useful)
}

/// The cost of the cheapest plan from each situation.
fn costs_to(wants: Pattern, steps: &[Step], situations: usize) -> Vec<f64> {
    let mut costs: Vec<f64> = (0..situations).map(|at| if wants.holds(at) { 0.0 } else { f64::INFINITY }).collect();
    // Costs are never negative, so their bits sort as they do.
    let mut open: BinaryHeap<_> = (0..situations).filter(|&at| wants.holds(at)).map(|at| Reverse((0, at))).collect();
    while let Some(Reverse((bits, after))) = open.pop() {
        if bits != costs[after].to_bits() {
            continue;
        }
        for step in steps.iter().filter(|step| step.gives.holds(after)) {
            let cost = costs[after] + step.cost;
            let subsets =
                std::iter::successors(Some(step.gives.names), |&set| Some(set.checked_sub(1)? & step.gives.names));
            for before in subsets.map(|changed| after ^ changed) {
                if step.needs.holds(before) && cost < costs[before] {
                    costs[before] = cost;
                    open.push(Reverse((cost.to_bits(), before)));
                }
            }
        }
    }
    costs
}

struct Step {
    index: usize,
    needs: Pattern,
    gives: Pattern,
    cost: f64,
}

/// Conditions as the bits of a situation.
#[derive(Clone, Copy)]
struct Pattern {
    names: usize,
    values: usize,
}

impl Pattern {
    /// Leaves out the conditions on other names.
    fn new(conditions: &Conditions, names: &[usize]) -> Pattern {
        let mut pattern = Pattern { names: 0, values: 0 };
        for (name, value) in conditions {
            if let Ok(bit) = names.binary_search(name) {
                pattern.names |= 1 << bit;
                pattern.values |= usize::from(*value) << bit;
            }
        }
        pattern
    }

    fn holds(self, situation: usize) -> bool {
        situation & self.names == self.values
    }

    fn applied(self, situation: usize) -> usize {
        situation & !self.names | self.values
    }
}
