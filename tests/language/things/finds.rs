//! What a find answers, and `task.using`.

use fastrand::Rng;
use npcc_runtime::{Backend, Entity, Point};

use super::{TREE, answer, asker, number};
use crate::generated::seeds;
use crate::support::{ORIGIN, Sim, on_both_backends, wall, yard};

/// Whole metres make ties common, and a far town makes the index wrap.
fn spot(random: &mut Rng) -> Point {
    [random.i32(-40..=40) as f32 + if random.u8(..8) == 0 { 7000.0 } else { 0.0 }, 0.0, random.i32(-40..=40) as f32]
}

#[test]
fn answers_are_those_of_testing_every_entity_however_they_come_move_and_go() {
    for seed in seeds(6) {
        let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(seed));
        sim.limit_vector_width(4 << (seed % 3));
        let forms = [(f32::MAX, false), (9.0, false), (f32::MAX, true), (14.0, true)];
        let askers = forms.map(|(within, is_scored)| {
            let score = if is_scored { "score: e => e.as(Job).pay.sub(e.pos.x.sub(me.pos.x).abs())," } else { "" };
            let ty = sim.define(&asker(&format!(
                "within: {within:e}, {score} where: e => e.as(Job).left.ge(fact.least), maxAge: 1, retry: 1"
            )));
            [(); 6].map(|()| sim.place(ty, spot(random)))
        });
        let types = [
            sim.define_thing("traits: [Job]"),
            sim.define_thing(TREE),
            sim.define("traits: [Job]"),
            sim.define_thing("facts: { left: t.num(), pay: t.num() }"),
        ];
        let create = |sim: &mut Sim, random: &mut Rng| {
            let entity = match random.u8(..40) {
                0 => sim.spawn_player_as(types[1], spot(random), 0.0).unwrap(),
                _ => sim.place(types[random.usize(..4)], spot(random)),
            };
            sim.set_fact(entity, "left", f32::from(random.u8(..30)));
            sim.set_fact(entity, "pay", f32::from(random.u8(..9)));
            entity
        };
        let mut others = Vec::from_iter((0..[20, 900, 3000][seed as usize % 3]).map(|_| create(&mut sim, random)));
        for tick in 0..60 {
            for _ in 0..[1, 4, 60][random.usize(..3)] {
                let index = random.usize(..others.len());
                match random.u8(..5) {
                    0 => sim.set_position(others[index], spot(random)).unwrap(),
                    1 => sim.set_fact(others[index], "pay", f32::from(random.u8(..9))),
                    2 if !others[index].is_player() => {
                        drop(sim.change_type(others[index], types[random.usize(..4)]).unwrap())
                    }
                    3 => others.push(create(&mut sim, random)),
                    _ => {
                        sim.remove(others[index]).unwrap();
                        others[index] = create(&mut sim, random);
                    }
                }
            }
            for &npc in askers.as_flattened() {
                sim.set_position(npc, spot(random)).unwrap();
                sim.set_fact(npc, "least", f32::from(random.u8(..31)));
            }
            sim.tick();
            let bearers = others.iter().filter(|&&other| sim.type_of(other) != types[3]);
            let bearers =
                Vec::from_iter(bearers.map(|&it| (it, sim.pos(it), sim.number(it, "left"), sim.number(it, "pay"))));
            for (npc, (within, is_scored)) in
                askers.iter().zip(forms).flat_map(|(npcs, form)| npcs.map(|npc| (npc, form)))
            {
                let ([x, _, z], least) = (sim.pos(npc), sim.number(npc, "least"));
                let squared = |pos: Point| (pos[0] - x).powi(2) + (pos[2] - z).powi(2);
                let score =
                    |pos: Point, pay: f32| if is_scored { pay - (pos[0] - x).abs() } else { -squared(pos) } + 0.0;
                let open = bearers.iter().filter(|it| it.2 >= least && squared(it.1) <= within * within);
                let best = open.min_by(|a, b| score(b.1, b.3).total_cmp(&score(a.1, a.3)).then(a.0.cmp(&b.0)));
                assert_eq!(
                    answer(&sim, npc),
                    best.map(|it| it.0),
                    "seed {seed}, tick {tick}, within {within}, {is_scored}"
                );
            }
        }
    }
}

#[test]
fn an_answer_is_lost_when_it_fails_where_goes_or_loses_the_trait() {
    on_both_backends(|sim| {
        let npc = sim.one(&asker("where: e => e.as(Job).left.gt(0), maxAge: 999"));
        let (tree, rock) = (sim.define_thing(TREE), sim.define_thing(""));
        let trees = [1.0, 2.0, 3.0, 4.0].map(|x| sim.place(tree, [x, 0.0, 0.0]));
        let meddle = |sim: &mut Sim, tick| match tick {
            3 => sim.set_fact(trees[0], "left", 0.0),
            6 => sim.remove(trees[1]).unwrap(),
            9 => drop(sim.change_type(trees[2], rock).unwrap()),
            _ => {}
        };
        assert_eq!(sim.changes(12, meddle, |sim| number(answer(sim, npc))), "1@0 2@3 3@6 4@9");
    });
}

#[test]
fn filters_are_tried_best_first_on_at_most_tries_candidates() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(yard(&[wall(-15.0, 2.0, 15.0, 2.5)]));
    let options = [
        "filter: [q.reachable(15)]",
        "filter: [q.reachable(60)]",
        "filter: [q.reachable(15)], tries: 1",
        "filter: [q.seen()]",
    ];
    let npcs = options.map(|options| sim.one(&format!("{}, senses: {{ sight: {{ fov: 200 }} }}", asker(options))));
    let tree = sim.define_thing(TREE);
    let [beyond, behind, aside] = [[0.0, 0.0, 3.2], [0.0, 0.0, -5.0], [8.0, 0.0, 0.5]].map(|pos| sim.place(tree, pos));
    sim.tick();
    assert_eq!(npcs.map(|npc| answer(&sim, npc)), [Some(behind), Some(beyond), None, Some(aside)]);
}

#[test]
fn available_looks_without_taking() {
    on_both_backends(|sim| {
        let ty = sim.define(
            "facts: { may: t.bool(), sees: t.bool() }, update: $ => ({ sees: query.job.available }),
             queries: $ => ({ job: q.find(Job, { claim: { name: 'work' }, retry: 5 }) }),
             rules: $ => [rule('work').when(fact.may.and(query.job.available)).do(task.using(query.job, act.idle()))]",
        );
        let (looker, worker, tree) = (sim.place(ty, ORIGIN), sim.place(ty, ORIGIN), sim.define_thing(TREE));
        let meddle = |sim: &mut Sim, tick| match tick {
            2 => _ = sim.place(tree, ORIGIN),
            12 | 22 => sim.set_fact(worker, "may", tick == 12),
            _ => {}
        };
        let watch =
            |sim: &Sim| format!("{}/{}/{}", sim.flag(looker, "sees"), sim.flag(worker, "sees"), sim.claims().count());
        let expected = "false/false/0@0 true/true/0@6 true/true/1@12 false/true/1@16 false/true/0@22 true/true/0@26";
        assert_eq!(sim.changes(30, meddle, watch), expected);
    });
}

fn user(sim: &mut Sim, options: &str, deed: &str) -> Entity {
    sim.one(&format!(
        "facts: {{ away: t.bool(), ends: t.num() }}, queries: $ => ({{ job: q.find(Job, {{ {options} }}) }}),
         rules: $ => [rule('away').when(fact.away).do(act.idle()), rule('work').when(true).do({deed}).resumable()]"
    ))
}

#[test]
fn using_keeps_its_answer_and_gives_it_up_as_it_ends() {
    on_both_backends(|sim| {
        let npc = user(sim, "maxAge: 1, ask: true", "task.repeat(0, task.using(query.job, act.wait(8)))");
        let tree = sim.define_thing(TREE);
        sim.place(tree, [5.0, 0.0, 0.0]);
        let meddle = |sim: &mut Sim, tick| _ = (tick == 3).then(|| sim.place(tree, ORIGIN));
        assert_eq!(sim.changes(12, meddle, |sim| number(answer(sim, npc))), "1@0 2@9");
    });
}

#[test]
fn using_fails_after_a_suspension_even_if_the_find_was_asked_throughout() {
    on_both_backends(|sim| {
        let deed =
            "task.sequence([task.invert(task.using(query.job, act.idle())), task.set({ ends: fact.ends.add(1) })])";
        let npc = user(sim, "ask: true", deed);
        let tree = sim.define_thing(TREE);
        sim.place(tree, ORIGIN);
        let meddle = |sim: &mut Sim, tick| sim.set_fact(npc, "away", (4..7).contains(&tick));
        assert_eq!(sim.changes(12, meddle, |sim| sim.number(npc, "ends")), "0@0 1@7");
    });
}

#[test]
fn a_using_that_finds_nothing_waits_for_the_retry_before_it_interrupts_again() {
    on_both_backends(|sim| {
        let npc = user(
            sim,
            "retry: 10",
            "task.selector([task.using(query.job, act.idle()).named('job'), act.idle().named('rest')])",
        );
        let path = |sim: &Sim| sim.npc(npc).unwrap().path()[1].to_owned();
        assert_eq!(sim.changes(15, |_, _| {}, path), "job@0 rest@1");
    });
}

#[test]
fn a_plan_goes_round_an_action_that_is_left_out_and_fails_if_there_is_no_other_way() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "facts: { stove: t.bool(true) }, otherwise: $ => task.selector([task.plan({
                state: { fed: false, stove: fact.stove }, goals: [{ name: 'dine', score: 1, wants: { fed: true } }], retry: 20,
                actions: [
                    { name: 'beg', gives: { fed: true }, retry: 10, do: task.invert(act.wait(2)) },
                    { name: 'cook', needs: { stove: true }, gives: { fed: true }, cost: 5, do: act.wait(4) }] }), act.idle().named('starve')])",
        );
        let meddle = |sim: &mut Sim, tick| sim.set_fact(npc, "stove", tick < 14);
        let path = |sim: &Sim| sim.npc(npc).unwrap().path().pop().unwrap().to_owned();
        assert_eq!(sim.changes(37, meddle, path), "beg@0 cook@2 beg@14 starve@16 beg@36");
    });
}
