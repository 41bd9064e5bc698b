//! Compiled plans against a search that tries everything.

use std::collections::BTreeMap;

use fastrand::Rng;
use npcc_core::check::check;
use npcc_runtime::Backend;

use crate::support::{Sim, ir, module};

pub type Conditions = Vec<(usize, bool)>;

#[derive(Clone)]
pub struct Operator {
    pub needs: Conditions,
    pub gives: Conditions,
    pub cost: u32,
}

/// The cost and the first operator of the cheapest plan, ties to the earlier, by walking forward
/// through every reachable state until nothing improves.
pub fn cheapest(operators: &[Operator], wants: &Conditions, start: &[bool]) -> Option<(u32, Option<usize>)> {
    let hold = |conditions: &Conditions, state: &[bool]| conditions.iter().all(|&(name, value)| state[name] == value);
    let mut best = BTreeMap::from([(start.to_vec(), (0, None))]);
    let mut pending = vec![start.to_vec()];
    while let Some(state) = pending.pop() {
        let (cost, first) = best[&state];
        for (index, operator) in operators.iter().enumerate().filter(|(_, operator)| hold(&operator.needs, &state)) {
            let (mut next, way) = (state.clone(), (cost + operator.cost, first.or(Some(index))));
            operator.gives.iter().for_each(|&(name, value)| next[name] = value);
            if best.get(&next).is_none_or(|&known| way < known) {
                best.insert(next.clone(), way);
                pending.push(next);
            }
        }
    }
    best.into_iter().filter(|(state, _)| hold(wants, state)).map(|(_, way)| way).min()
}

pub fn conditions_source(conditions: &Conditions) -> String {
    format!("{{ {} }}", conditions.iter().map(|(name, value)| format!("f{name}: {value}, ")).collect::<String>())
}

const NAMES: usize = 6;

#[test]
fn plans_cost_what_a_brute_force_search_finds_from_every_state() {
    let (mut solved, mut refused) = (0, 0);
    for seed in crate::generated::seeds(40) {
        let random = &mut Rng::with_seed(seed);
        let operator =
            |_| Operator { needs: conditions(random, 0), gives: conditions(random, 1), cost: random.u32(1..6) };
        let operators: Vec<Operator> = (0..9).map(operator).collect();
        let wants = conditions(random, 1);
        let fields = fields(&operators, &wants);
        let states: Vec<Vec<bool>> =
            (0..1 << NAMES).map(|bits| (0..NAMES).map(|name| bits >> name & 1 == 1).collect()).collect();
        let expected: Vec<_> = states.iter().map(|state| cheapest(&operators, &wants, state)).collect();

        let is_given = wants.iter().all(|wanted| operators.iter().any(|operator| operator.gives.contains(wanted)));
        let is_possible = is_given && expected.iter().flatten().any(|(_, first)| first.is_some());
        assert_eq!(check("npc.ts", &ir(&module(&fields))).behavior.is_some(), is_possible, "seed {seed}:\n{fields}");
        if !is_possible {
            refused += 1;
            continue;
        }
        solved += 1;

        let sim = &mut Sim::new(if seed % 2 == 0 { Backend::Native } else { Backend::Interpreter });
        let ty = sim.define(&fields);
        let npcs: Vec<_> = states.iter().map(|_| sim.place(ty, [0.0; 3])).collect();
        for (&npc, state) in npcs.iter().zip(&states) {
            state.iter().enumerate().for_each(|(name, &value)| sim.set_fact(npc, &format!("f{name}"), value));
        }
        sim.run(1);
        let firsts: Vec<Option<usize>> =
            npcs.iter().map(|&npc| sim.npc(npc).unwrap().path().get(2).map(|it| it.parse().unwrap())).collect();
        sim.run(1 << NAMES);
        for ((&npc, first), expected) in npcs.iter().zip(firsts).zip(expected) {
            assert_eq!(
                (sim.number(npc, "spent") as u32, first),
                expected.unwrap_or_default(),
                "seed {seed}:\n{fields}"
            );
        }
    }
    assert!(solved > 10 && refused > 0, "{solved} solved and {refused} refused");
}

fn conditions(random: &mut Rng, at_least: usize) -> Conditions {
    let count = random.usize(at_least..=2);
    random.choose_multiple(0..NAMES, count).into_iter().map(|name| (name, random.u8(..4) > 0)).collect()
}

fn fields(operators: &[Operator], wants: &Conditions) -> String {
    let action = |(index, Operator { needs, gives, cost }): (usize, &Operator)| {
        let [needs, gives] = [needs, gives].map(conditions_source);
        let deed = format!("task.sequence([act.wait(1), task.set({{ ...{gives}, spent: fact.spent.add({cost}) }})])");
        format!("{{ name: '{index}', needs: {needs}, gives: {gives}, cost: {cost}, do: {deed} }},\n")
    };
    format!(
        "facts: {{ {}spent: t.int() }}, rules: $ => [rule('r').when(true).do(task.plan({{ state: {{ {} }}, \
         goals: [{{ name: 'goal', score: 1, wants: {} }}], actions: [\n{}] }}))]",
        (0..NAMES).map(|name| format!("f{name}: t.bool(), ")).collect::<String>(),
        (0..NAMES).map(|name| format!("f{name}: fact.f{name}, ")).collect::<String>(),
        conditions_source(wants),
        operators.iter().enumerate().map(action).collect::<String>(),
    )
}
