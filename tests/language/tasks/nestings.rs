//! Random nestings of tasks do just what the recursive model does, on both back ends.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use npcc_runtime::{Backend, Entity, Event, Message, Token};

use super::model::{FLAGS, Kind, Npc, Status, Task};
use super::random::{Generator, TRIGGERS, source};
use crate::support::Sim;

const NPCS: usize = 7;
const TICKS: u32 = 120;

#[test]
fn random_nestings_match_the_model_and_end_every_host_action_once() {
    let (mut answered, mut cancelled) = (0, 0);
    for seed in crate::generated::seeds(40) {
        let case = Case::new(seed);
        let [native, interpreted] = [Backend::Native, Backend::Interpreter].map(|backend| case.play(backend));
        assert_eq!(native.hash, interpreted.hash, "seed {seed}");
        (answered, cancelled) = (answered + native.answered, cancelled + native.cancelled);
    }
    assert!(answered > 100 && cancelled > 100, "the cases should try both endings: {answered} and {cancelled}");
}

/// A type with two rules and `otherwise`, each with a task. The first has the higher priority.
struct Case {
    seed: u64,
    fields: String,
    rules: [Rule; 3],
    triggers: BTreeSet<usize>,
    think_every: u32,
}

#[derive(Clone)]
struct Rule {
    task: Task,
    hold: u32,
    until_done: bool,
    resumable: bool,
}

/// An NPC, and the model's idea of it.
struct Twin {
    entity: Entity,
    npc: Npc,
    rules: [Rule; 3],
    wants: [bool; 2],
    current: Option<usize>,
    hold_end: u32,
    awaits_task: bool,
    anim: Option<String>,
    tokens: BTreeMap<usize, Token>,
}

#[derive(Default)]
struct Tally {
    hash: u64,
    answered: usize,
    cancelled: usize,
}

impl Case {
    fn new(seed: u64) -> Case {
        let mut generator = Generator::new(seed);
        let mut rules = [2, 4, 2].map(|depth| {
            // A lone action would not be a task.
            let task = Task::new(Kind::Selector, None, vec![generator.task(depth)]);
            let random = &mut generator.random;
            Rule { task, hold: random.u32(..3) * 3, until_done: random.u8(..4) == 0, resumable: random.bool() }
        });
        rules[2] = Rule { hold: 0, until_done: false, resumable: false, ..rules[2].clone() };
        let mut triggers = BTreeSet::new();
        for rule in &mut rules {
            rule.task.each(&mut |task| {
                if let Kind::Machine(states) = &task.kind {
                    triggers.extend(states.iter().flat_map(|state| &state.transitions).filter_map(|it| it.trigger));
                }
            });
        }
        let rule = |index: usize| {
            let Rule { task, hold, until_done, resumable } = &rules[index];
            let (until_done, resumable) =
                (if *until_done { ".untilDone()" } else { "" }, if *resumable { ".resumable()" } else { "" });
            format!(
                "rule('{index}').when(fact.w{index}).do({}).hold({hold}).priority({}){until_done}{resumable}",
                source(task),
                1 - index
            )
        };
        let declare = |prefix: &str, count: usize, ty: &str| {
            (0..count).map(|index| format!("{prefix}{index}: {ty}, ")).collect::<String>()
        };
        let fields = format!(
            "facts: {{ {}{}{}log: t.int() }}, hostActions: {{ {} }},\nrules: $ => [\n{},\n{}],\notherwise: $ => {}",
            declare("f", FLAGS, "t.bool()"),
            declare("w", 2, "t.bool()"),
            declare("s", 3, "t.num()"),
            declare("h", generator.hosts, "{}"),
            rule(0),
            rule(1),
            source(&rules[2].task),
        );
        Case { seed, fields, rules, triggers, think_every: if seed % 3 == 2 { 3 } else { 1 } }
    }

    fn play(&self, backend: Backend) -> Tally {
        let (sim, random, mut tally) = (&mut Sim::new(backend), &mut Rng::with_seed(self.seed), Tally::default());
        let ty = sim.define(&self.fields);
        sim.set_think_every(ty, self.think_every).unwrap();
        let mut twins: Vec<Twin> = (0..NPCS).map(|_| Twin::new(sim.place(ty, [0.0; 3]), self.rules.clone())).collect();
        let mut seen_tokens = BTreeSet::new();
        for tick in 0..TICKS {
            for twin in &mut twins {
                twin.npc.tick = tick;
                let is_woken = self.meddle(sim, twin, random, &mut tally);
                if is_woken || tick.is_multiple_of(self.think_every) {
                    twin.think();
                }
            }
            let events = sim.run(1);
            for twin in &mut twins {
                let context =
                    format!("seed {}, {backend:?}, tick {tick}, {:?} of\n{}", self.seed, twin.entity, self.fields);
                let (mut starts, mut cancels) = (BTreeSet::new(), BTreeSet::new());
                for (_, event) in events.iter().filter(|(_, event)| event.by() == Some(twin.entity)) {
                    match event {
                        Event::ActionStart { name, token, .. } => {
                            let action = name[1..].parse().unwrap();
                            assert!(
                                seen_tokens.insert(*token) && twin.tokens.insert(action, *token).is_none(),
                                "{context}"
                            );
                            starts.insert(action);
                        }
                        Event::ActionCancel { name, token, .. } => {
                            let action = name[1..].parse().unwrap();
                            assert!(starts.is_empty() && twin.tokens.remove(&action) == Some(*token), "{context}");
                            cancels.insert(action);
                            tally.cancelled += 1;
                        }
                        _ => {}
                    }
                }
                let expected = (std::mem::take(&mut twin.npc.starts), std::mem::take(&mut twin.npc.cancels));
                assert_eq!((starts, cancels), expected, "starts and cancels, {context}");
                twin.npc.open.extend(expected.0);
                twin.compare(sim, &context);
            }
        }
        tally.hash = sim.hash();

        twins.iter().for_each(|twin| sim.remove(twin.entity).unwrap());
        let last = sim.run(2).into_iter().filter(|(_, event)| matches!(event, Event::ActionCancel { .. })).count();
        assert_eq!(last, twins.iter().map(|twin| twin.tokens.len()).sum::<usize>(), "seed {}", self.seed);
        assert_eq!(seen_tokens.len(), tally.answered + tally.cancelled + last, "seed {}", self.seed);
        tally
    }

    /// Plays the host for one NPC before a tick, and says whether that wakes it.
    fn meddle(&self, sim: &mut Sim, twin: &mut Twin, random: &mut Rng, tally: &mut Tally) -> bool {
        let (entity, npc, mut wakes) = (twin.entity, &mut twin.npc, false);
        for flag in (0..FLAGS).filter(|_| random.f32() < 0.08) {
            npc.flags[flag] ^= true;
            sim.set_fact(entity, &format!("f{flag}"), npc.flags[flag]);
        }
        for (rule, chance) in [(0, 0.1), (1, 0.9)] {
            if random.f32() < 0.25 {
                twin.wants[rule] = random.f32() < chance;
                sim.set_fact(entity, &format!("w{rule}"), twin.wants[rule]);
            }
        }
        for score in 0..3 {
            if random.f32() < 0.15 {
                npc.scores[score] = f32::from(random.u8(..5)) * 0.25;
                sim.set_fact(entity, &format!("s{score}"), npc.scores[score]);
            }
        }
        for trigger in (0..TRIGGERS).filter(|trigger| random.f32() < 0.1 && self.triggers.contains(trigger)) {
            npc.triggers.insert(trigger);
            sim.send(Message::Trigger { npc: entity, name: format!("t{trigger}").into() });
            wakes = true;
        }
        twin.tokens.retain(|&action, &mut token| {
            let (answers, ok) = (random.f32() < 0.25, random.u8(..4) > 0);
            if answers {
                sim.send(Message::Finish { token, ok });
                npc.open.remove(&action);
                npc.answers.push((action, ok));
                (tally.answered, wakes) = (tally.answered + 1, true);
            }
            !answers
        });
        wakes
    }
}

impl Twin {
    fn new(entity: Entity, rules: [Rule; 3]) -> Twin {
        let (npc, tokens) = (Npc::default(), BTreeMap::new());
        Twin {
            entity,
            npc,
            rules,
            wants: [false; 2],
            current: None,
            hold_end: 0,
            awaits_task: false,
            anim: None,
            tokens,
        }
    }

    fn think(&mut self) {
        let npc = &mut self.npc;
        let is_interrupted = self.current == Some(1) && self.wants[0];
        let held = self.current.filter(|_| (npc.tick < self.hold_end || self.awaits_task) && !is_interrupted);
        let current = held.unwrap_or(self.wants.iter().position(|&wants| wants).unwrap_or(2));
        match self.current.replace(current).filter(|&last| last != current).map(|last| &mut self.rules[last]) {
            Some(last) if last.resumable => last.task.suspend(npc),
            Some(last) => last.task.abort(npc),
            None => {}
        }
        let rule = &mut self.rules[current];
        if held.is_none() {
            (self.hold_end, self.awaits_task) = (npc.tick + rule.hold, rule.until_done);
        }
        rule.task.resume(npc);
        self.awaits_task &= rule.task.think(npc) == Status::Running;
        self.anim = rule.task.pose().map(|pose| format!("p{pose}")).or(self.anim.take());
    }

    fn compare(&self, sim: &Sim, context: &str) {
        let (actual, current) = (sim.npc(self.entity).unwrap(), self.current.unwrap());
        let path: Vec<String> =
            [["0", "1", "otherwise"][current].to_owned()].into_iter().chain(self.rules[current].task.path()).collect();
        assert_eq!(actual.path(), path, "path, {context}");
        assert_eq!(sim.number(self.entity, "log"), self.npc.log as f32, "marks, {context}");
        assert_eq!(
            std::array::from_fn(|flag| sim.flag(self.entity, &format!("f{flag}"))),
            self.npc.flags,
            "flags, {context}"
        );
        assert_eq!(actual.anim(), self.anim.as_deref(), "animation, {context}");
    }
}
