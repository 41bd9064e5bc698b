//! Solves a plan's goals at compile time, so that a kernel only looks its next action up.
//!
//! A goal depends on few of the plan's state names: those it wants, and those needed by an action
//! that gives something wanted or needed. With `k` such names there are `2^k` situations, and one
//! run of Dijkstra's algorithm, backwards from those that meet the goal, prices them all.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Conditions, PlanAction};

/// The most state names that may bear on one goal.
pub(crate) const MAX_BEARING_NAMES: usize = 16;

/// What to do next about one goal, in every situation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Policy {
    /// Indexes into the plan's state. Bit `i` of a situation is the value of `names[i]`.
    pub names: Vec<usize>,
    /// By situation, the first action of the cheapest plan, ties to the earlier action. There is
    /// none where the goal is met or out of reach.
    pub next: Vec<Option<u16>>,
}

impl Policy {
    /// The actions of the cheapest plan from a state, given by state name, if each keeps its promise.
    pub fn actions_from(&self, actions: &[PlanAction], state: &[bool]) -> Vec<usize> {
        let mut situation = self.names.iter().enumerate().map(|(bit, &name)| usize::from(state[name]) << bit).sum();
        let step = || {
            let action = usize::from((*self.next.get::<usize>(situation)?)?);
            situation = Pattern::new(&actions[action].gives, &self.names).applied(situation);
            Some(action)
        };
        std::iter::from_fn(step).take(self.next.len()).collect()
    }
}

pub(crate) enum Unsolvable {
    /// The goal wants this state name to have this value, which no action gives.
    NeverGiven(usize, bool),
    /// No plan meets the goal from any situation in which it is unmet.
    Unreachable,
}

/// Solves the goals of one plan.
pub(crate) struct Solver<'a> {
    actions: &'a [PlanAction],
    /// The actions that give each state name each value.
    givers: HashMap<(usize, bool), Vec<usize>>,
}

impl<'a> Solver<'a> {
    /// There are at most [`super::MAX_PLAN_ACTIONS`] actions.
    pub fn new(actions: &'a [PlanAction]) -> Self {
        let mut givers: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, action) in actions.iter().enumerate() {
            action.gives.iter().for_each(|&given| givers.entry(given).or_default().push(index));
        }
        Self { actions, givers }
    }

    /// The state names that bear on a goal that has these `wants`, in rising order.
    pub fn names(&self, wants: &Conditions) -> Vec<usize> {
        self.bearing_on(wants).0
    }

    /// Finds how to meet a goal on which at most [`MAX_BEARING_NAMES`] names bear.
    pub fn solve(&self, wants: &Conditions) -> Result<Policy, Unsolvable> {
        if let Some(&(name, value)) = wants.iter().find(|&&wanted| self.givers(wanted).is_empty()) {
            return Err(Unsolvable::NeverGiven(name, value));
        }
        let (names, is_useful) = self.bearing_on(wants);
        // An action may give thousands of names, so only those that bear on the goal are visited.
        let mut gives = vec![Pattern::default(); self.actions.len()];
        for (bit, &name) in names.iter().enumerate() {
            for value in [false, true] {
                self.givers((name, value)).iter().for_each(|&action| gives[action].add(bit, value));
            }
        }
        let step = |index: usize| Step {
            action: index as u16,
            needs: Pattern::new(&self.actions[index].needs, &names),
            gives: gives[index],
            cost: self.actions[index].cost.into(),
        };
        let mut steps: Vec<Step> = (0..self.actions.len()).filter(|&index| is_useful[index]).map(step).collect();
        // Trying cheap steps first saves queueing a situation again for each cheaper one.
        steps.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let next = first_actions(Pattern::new(wants, &names), &steps, 1 << names.len());
        if next.iter().all(Option::is_none) {
            return Err(Unsolvable::Unreachable);
        }
        Ok(Policy { names, next })
    }

    /// The state names that bear on a goal, and whether each action can help with it.
    fn bearing_on(&self, wants: &Conditions) -> (Vec<usize>, Vec<bool>) {
        let mut sought: BTreeSet<(usize, bool)> = wants.iter().copied().collect();
        let mut pending = wants.clone();
        let mut is_useful = vec![false; self.actions.len()];
        while let Some(condition) = pending.pop() {
            for &action in self.givers(condition) {
                if !std::mem::replace(&mut is_useful[action], true) {
                    pending.extend(self.actions[action].needs.iter().filter(|&&need| sought.insert(need)));
                }
            }
        }
        let mut names: Vec<usize> = sought.into_iter().map(|(name, _)| name).collect();
        names.dedup();
        (names, is_useful)
    }

    fn givers(&self, condition: (usize, bool)) -> &[usize] {
        self.givers.get(&condition).map_or(&[], Vec::as_slice)
    }
}

/// The first action of the cheapest plan from each situation.
fn first_actions(wants: Pattern, steps: &[Step], situations: usize) -> Vec<Option<u16>> {
    let (mut costs, mut next) = (vec![f64::INFINITY; situations], vec![None; situations]);
    let met: Vec<usize> = (0..situations).filter(|&situation| wants.holds(situation)).collect();
    met.iter().for_each(|&situation| costs[situation] = 0.0);
    // Many situations have the same cost, so the queue has a list for each. Costs are never negative, so their bits
    // sort as they do.
    let mut open = BTreeMap::from([(0, met)]);
    while let Some((bits, mut reached)) = open.pop_first() {
        reached.retain(|&situation| costs[situation].to_bits() == bits);
        for step in steps {
            let cost = f64::from_bits(bits) + step.cost;
            let mut improved = Vec::new();
            for &after in reached.iter().filter(|&&after| step.gives.holds(after)) {
                // The step may have changed any subset of the names that it gives, but the empty one.
                let mut changed = step.gives.names;
                while changed != 0 {
                    let before = after ^ changed;
                    changed = (changed - 1) & step.gives.names;
                    if cost > costs[before] || !step.needs.holds(before) {
                        continue;
                    }
                    if cost < costs[before] {
                        (costs[before], next[before]) = (cost, Some(step.action));
                        improved.push(before);
                    } else if Some(step.action) < next[before] {
                        next[before] = Some(step.action);
                    }
                }
            }
            if !improved.is_empty() {
                open.entry(cost.to_bits()).or_default().append(&mut improved);
            }
        }
    }
    next
}

struct Step {
    action: u16,
    needs: Pattern,
    gives: Pattern,
    cost: f64,
}

/// Conditions as the bits of a situation.
#[derive(Clone, Copy, Default)]
struct Pattern {
    names: usize,
    values: usize,
}

impl Pattern {
    /// Leaves out the conditions on other names.
    fn new(conditions: &Conditions, names: &[usize]) -> Pattern {
        let mut pattern = Pattern::default();
        for (name, value) in conditions {
            if let Ok(bit) = names.binary_search(name) {
                pattern.add(bit, *value);
            }
        }
        pattern
    }

    fn add(&mut self, bit: usize, value: bool) {
        self.names |= 1 << bit;
        self.values |= usize::from(value) << bit;
    }

    fn holds(self, situation: usize) -> bool {
        situation & self.names == self.values
    }

    fn applied(self, situation: usize) -> usize {
        situation & !self.names | self.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lowers every situation's cost until none changes, and then takes the earliest of its cheapest steps.
    fn plainly(wants: Pattern, steps: &[Step], situations: usize) -> Vec<Option<u16>> {
        let mut costs = Vec::from_iter((0..situations).map(|at| if wants.holds(at) { 0.0 } else { f64::INFINITY }));
        let best = |costs: &[f64], at: usize| {
            let possible =
                steps.iter().filter(|step| !wants.holds(at) && step.needs.holds(at) && !step.gives.holds(at));
            let priced = possible.map(|step| (step.cost + costs[step.gives.applied(at)], step.action));
            priced.filter(|(cost, _)| cost.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        for at in (0..situations).cycle().take(situations * situations) {
            costs[at] = best(&costs, at).map_or(costs[at], |(cost, _)| cost);
        }
        (0..situations).map(|at| best(&costs, at).map(|(_, action)| action)).collect()
    }

    #[test]
    fn the_cheapest_action_is_first_and_ties_go_to_the_earlier() {
        const SITUATIONS: usize = 16;
        let pattern = |random: &mut fastrand::Rng| {
            let names = random.usize(..SITUATIONS) & random.usize(..SITUATIONS);
            Pattern { names, values: names & random.usize(..SITUATIONS) }
        };
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let steps = Vec::from_iter((0..8).map(|action| Step {
                action,
                needs: pattern(random),
                gives: pattern(random),
                cost: random.choice([1.0, 1.0, 2.0, 0.1, 1e-30]).unwrap(),
            }));
            let wants = pattern(random);
            assert_eq!(first_actions(wants, &steps, SITUATIONS), plainly(wants, &steps, SITUATIONS));
        }
    }
}
