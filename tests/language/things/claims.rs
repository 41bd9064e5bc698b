//! Places: who gets them, when they are free again, and what always holds of them.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use npcc_runtime::{Backend, Behavior, Checkpoint, Claim, Entity};

use super::{TREE, answer, asker, number};
use crate::generated::seeds;
use crate::support::{ORIGIN, Sim, compile, module, on_both_backends};

#[test]
fn a_place_is_free_two_ticks_after_it_is_given_up_in_any_way() {
    on_both_backends(|sim| {
        let (ty, idler) = (sim.define(&asker("claim: { name: 'work' }, retry: 1")), sim.define(""));
        let npcs = [(); 5].map(|()| sim.place(ty, ORIGIN));
        let tree = sim.define_thing(TREE);
        sim.place(tree, ORIGIN);
        let meddle = |sim: &mut Sim, tick| match tick {
            5 => sim.set_fact(npcs[0], "on", false),
            10 => sim.remove(npcs[1]).unwrap(),
            15 => sim.set_asleep(npcs[2], true).unwrap(),
            20 => drop(sim.change_type(npcs[3], idler).unwrap()),
            _ => {}
        };
        let holder = |sim: &Sim| number(sim.claims().next().map(|claim| claim.holder));
        assert_eq!(sim.changes(25, meddle, holder), "0@0 -@5 1@7 -@10 2@12 -@15 3@17 -@20 4@22");
    });
}

#[test]
fn one_who_gives_a_place_up_may_take_it_again_at_once() {
    on_both_backends(|sim| {
        let ty = sim.define(
            "queries: $ => ({ job: q.find(Job, { claim: { name: 'work', capacity: 2 }, retry: 1 }) }),
             otherwise: $ => task.repeat(0, task.using(query.job, act.wait(1)))",
        );
        let tree = sim.define_thing(TREE);
        for ty in [ty, tree] {
            sim.place(ty, ORIGIN);
        }
        assert_eq!(sim.series(9, |sim| Vec::from_iter(sim.claims().map(|claim| claim.place))), [[0]; 9]);
    });
}

#[test]
fn a_score_sees_the_places_granted_earlier_on_the_same_tick() {
    on_both_backends(|sim| {
        let ty =
            sim.define(&asker("score: e => e.claims('work').neg(), claim: { name: 'work', capacity: 9 }, maxAge: 2"));
        let (npcs, tree) = ([(); 6].map(|()| sim.place(ty, ORIGIN)), sim.define_thing(TREE));
        for _ in 0..3 {
            sim.place(tree, ORIGIN);
        }
        let answers = |sim: &Sim| npcs.map(|npc| number(answer(sim, npc))).join("");
        assert_eq!(sim.changes(7, |_, _| {}, answers), "678678@0");
    });
}

/// Works, chats and rests, and is called away from each at random. `variant` changes what a reload must migrate.
fn colonist(name: &str, variant: usize) -> Behavior {
    let extra = [
        "",
        "spare: q.find(Tag, { ask: true }),",
        "spare: q.find(Job, { claim: { name: 'work', capacity: e => e.as(Job).pay }, ask: fact.keen }),",
    ];
    let fields = format!(
        "name: '{name}', traits: [Tag], facts: {{ away: t.bool(), keen: t.bool(), by: t.entity() }},
         update: $ => ({{ by: me.claimedBy('chat') }}),
         queries: $ => ({{
            {}
            job: q.find(Job, {{ where: e => e.as(Job).left.gt(0), score: e => random(), claim: {{ name: 'work', capacity: e => e.as(Job).pay }}, retry: 2, maxAge: 7 }}),
            mate: q.find(Tag, {{ within: 6, claim: {{ name: 'chat', both: true }}, retry: 1 }}),
         }}), queryBudget: 5,
         rules: $ => [
            rule('away').when(fact.away).do(act.idle()).asks(query.mate),
            rule('chat').when(random().lt(0.05)).do(task.using(query.mate, act.wait(5))).untilDone(),
            rule('work').when(true).do(task.machine({{ initial: 'a', states: {{
                a: {{ do: task.using(query.job, task.sequence([act.wait({}), act.send(Chop, {{}}, {{ to: query.job }})])),
                    to: [{{ push: 'b', when: random().lt(0.04) }}, {{ end: 'success', done: true }}] }},
                b: {{ do: act.wait(2).named('rest'), to: [{{ pop: true, done: true }}] }} }} }})).resumable()]",
        extra[variant],
        3 + variant,
    );
    compile(&module(&fields), Backend::Native)
}

/// Checks the claims after a tick against those before it.
fn check(sim: &Sim, before: &[Claim], capacities: &HashMap<Entity, f32>) -> usize {
    let (claims, mut places, mut paired, mut grants) =
        (Vec::from_iter(sim.claims()), HashSet::new(), HashSet::new(), 0);
    for claim in &claims {
        assert!(sim.npc(claim.holder).is_ok_and(|npc| npc.is_awake()) && sim.contains(claim.entity), "{claim:?}");
        assert!(places.insert((claim.entity, claim.name.clone(), claim.place)), "held twice: {claim:?}");
        assert!(!claim.both || paired.insert(claim.holder) && paired.insert(claim.entity), "in two pairs: {claim:?}");
        if !claim.both && !before.contains(claim) {
            let holders = claims.iter().filter(|other| other.entity == claim.entity).count();
            assert!(holders as f32 <= capacities[&claim.entity], "over capacity: {claim:?}");
            grants += 1;
        }
    }
    grants
}

#[test]
fn no_place_is_held_twice_granted_past_capacity_or_kept_by_one_who_has_left() {
    let variants = ["a", "b"].map(|name| [0, 1, 2].map(|variant| colonist(name, variant)));
    for seed in seeds(12) {
        let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(seed));
        let types = [0, 1].map(|ty| sim.add_type(&variants[ty][ty]).unwrap());
        let tree = sim
            .define_thing(&format!("{TREE}, facts: {{ left: t.num(6), pay: t.num(2) }}, gone: $ => fact.left.le(0)"));
        sim.set_think_every(types[1], 1 + seed as u32 % 3).unwrap();
        let (mut snapshot, mut checkpoint, mut grants) = (sim.snapshot(), Checkpoint::default(), 0);
        sim.checkpoint(&mut checkpoint);
        for _ in 0..400 {
            let spot = [random.f32() * 12.0, 0.0, random.f32() * 12.0];
            let (things, npcs): (Vec<_>, Vec<_>) =
                sim.npcs().map(|npc| npc.entity()).partition(|&it| sim.type_of(it) == tree);
            match (random.u8(..40), random.choice(npcs.iter().copied()), random.choice(things.iter().copied())) {
                _ if npcs.len() < 14 => _ = sim.place(types[random.usize(..2)], spot),
                _ if things.len() < 4 => _ = sim.place(tree, spot),
                (0..3, Some(entity), _) | (3, _, Some(entity)) => sim.remove(entity).unwrap(),
                (4..12, Some(npc), _) => sim.set_fact(npc, ["away", "keen"][random.usize(..2)], random.u8(..3) == 0),
                (12..18, Some(npc), _) => sim.set_asleep(npc, random.u8(..4) == 0).unwrap(),
                (18..22, _, Some(thing)) => sim.set_fact(thing, "pay", f32::from(random.u8(..4))),
                (22, Some(npc), _) => drop(sim.change_type(npc, types[random.usize(..2)]).unwrap()),
                (23, Some(npc), _) => {
                    let traveller = sim.take_npc(npc).unwrap();
                    sim.put_npc(types[0], &traveller).unwrap();
                }
                (ty @ (24 | 25), ..) => {
                    let ty = usize::from(ty - 24);
                    sim.reload(types[ty], &variants[ty][random.usize(..3)]).unwrap();
                }
                (26 | 27, ..) => snapshot = sim.snapshot(),
                (28, ..) => drop(sim.restore(&snapshot).unwrap()),
                (29 | 30, ..) => sim.checkpoint(&mut checkpoint),
                (31, ..) => sim.roll_back(&checkpoint).unwrap(),
                (32, ..) => sim.set_awake_limit(random.bool().then_some(9)),
                _ => {}
            }
            let things = sim.npcs().map(|npc| npc.entity()).filter(|&it| sim.type_of(it) == tree);
            let capacities = things.map(|thing| (thing, sim.number(thing, "pay"))).collect();
            let before = Vec::from_iter(sim.claims());
            check(&sim, &before, &capacities);

            // Nothing that is derived may change a result, so a world that starts from a save goes the same way.
            let saved = (random.u8(..8) == 0).then(|| sim.snapshot());
            sim.tick();
            grants += check(&sim, &before, &capacities);
            if let Some(saved) = saved {
                let hash = sim.hash();
                sim.restore(&saved).unwrap();
                sim.tick();
                assert_eq!(sim.hash(), hash, "seed {seed}");
            }
        }
        assert!(grants > 50, "seed {seed} made only {grants} grants");
    }
}
