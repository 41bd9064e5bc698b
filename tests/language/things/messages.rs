//! `act.send`, and the host's messages.

use fastrand::Rng;
use npcc_runtime::{Backend, Event, Value};

use super::TREE;
use crate::support::{ORIGIN, Sim, on_both_backends};

#[test]
fn each_reads_the_nearest_and_the_sum_of_those_that_reach_it() {
    for sums in [true, false] {
        let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(1));
        let ty = sim.define(&format!(
            "factions: {{ names: ['red', 'blue'] }}, props: {{ n: t.num(), reach: t.num(), how: t.int(), to: t.entity() }},
             facts: {{ from: t.entity(), one: t.num(), all: t.num() }},
             update: $ => ({{ from: event.from(Chop), one: event.of(Chop).amount, all: {} }}),
             rules: $ => ['all', 'faction', prop.to].map((to, how) =>
                rule(`send${{how}}`).when(prop.how.eq(how)).do(act.send(Chop, {{ amount: prop.n }}, {{ to, radius: prop.reach }})))",
            if sums { "event.sum(Chop).amount" } else { "0" }
        ));
        let npcs =
            Vec::from_iter((0..600).map(|_| sim.place(ty, [random.u8(..40).into(), 0.0, random.u8(..40).into()])));
        let senders = Vec::from_iter(npcs.iter().map(|&npc| {
            let (amount, reach, how) = (random.f32() * 1e3, [0.0, 3.0, 8.0, 30.0][random.usize(..4)], random.u8(..9));
            let (to, faction) = (npcs[random.usize(..300)], random.u8(..2));
            for (prop, number) in [("n", amount), ("reach", reach), ("how", how.into()), ("faction", faction.into())] {
                sim.set_prop(npc, prop, number);
            }
            sim.set_prop(npc, "to", to);
            (npc, sim.pos(npc), amount, reach, how, to, faction)
        }));
        sim.run(2);
        for &(npc, pos, .., faction) in &senders {
            let distance = |at: [f32; 3]| ((at[0] - pos[0]).powi(2) + (at[2] - pos[2]).powi(2)).sqrt();
            let came = senders.iter().filter(|&&(from, at, _, reach, how, to, side)| {
                distance(at) <= reach
                    && [from != npc, from != npc && side == faction, to == npc].get(usize::from(how)) == Some(&true)
            });
            let nearest = came.clone().min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
            let sum = if sums { came.fold(0.0, |sum, it| sum + it.2) } else { 0.0 };
            let read = (sim.entity(npc, "from"), sim.number(npc, "one"), sim.number(npc, "all"));
            assert_eq!(read, (nearest.map(|it| it.0), nearest.map_or(1.0, |it| it.2), sum));
        }
    }
}

#[test]
fn a_rule_sends_once_as_soon_as_its_find_has_an_answer_even_while_it_is_held() {
    for think_every in [1, 4] {
        on_both_backends(|sim| {
            let npc = sim.one(
                "queries: $ => ({ job: q.find(Job, { retry: 1 }) }),
                 rules: $ => [rule('chop').when(true).do(act.send(Chop, { amount: 3 }, { to: query.job })).hold(99)]",
            );
            sim.world.set_think_every(sim.type_of(npc), think_every).unwrap();
            let tree = sim.define_thing(TREE);
            sim.run(3);
            let oak = sim.place(tree, ORIGIN);
            assert_eq!(sim.changes(12, |_, _| {}, |sim| sim.number(oak, "left")), "10@3 7@5");
        });
    }
}

#[test]
fn a_message_to_a_player_is_an_event_too() {
    on_both_backends(|sim| {
        let npc = sim.one("facts: { to: t.entity() }, otherwise: $ => act.send(Spotted, { who: me.entity, sure: true }, { to: fact.to })");
        let player = sim.player(ORIGIN);
        sim.set_fact(npc, "to", player);
        let events = sim.run(3);
        let [(0, Event::Message { by, name, target, args, .. })] = &events[..] else { panic!("{events:?}") };
        assert_eq!((*by, &**name, *target), (npc, "spotted", player));
        let args = Vec::from_iter(args.iter().map(|(name, value)| (&**name, value.clone())));
        assert_eq!(args, [("at", ORIGIN.into()), ("level", "high".into()), ("sure", true.into()), ("who", npc.into())]);
    });
}

#[test]
fn a_hosts_bad_message_is_refused_by_name_and_changes_nothing() {
    let mut sim = Sim::new(Backend::Interpreter);
    let npc = sim.one("facts: { n: t.num(), low: t.bool() }, update: $ => ({ n: event.sum(Chop).amount, low: event.of(Spotted).level.is('low') })");
    let (gone, player) = (sim.player(ORIGIN), sim.player(ORIGIN));
    sim.remove(gone).unwrap();
    let hash = sim.hash();
    let cases: [(&str, (&str, Value), &str); 6] = [
        ("chip", ("amount", 1.0.into()), "unknown message chip (declared: chop, spotted)"),
        ("chop", ("volume", 1.0.into()), "message chop has no field volume (declared: amount)"),
        ("chop", ("amount", true.into()), "field amount of message chop takes a number, not true or false"),
        ("chop", ("amount", f32::NAN.into()), "field amount of message chop must be a finite number, not NaN"),
        ("spotted", ("level", "mid".into()), "field level of message spotted has no value mid (declared: low, high)"),
        ("spotted", ("who", gone.into()), "the entity has been removed, or is not of this world"),
    ];
    for (name, arg, error) in cases {
        assert_eq!(sim.send_message(npc, name, None, &[arg]).unwrap_err().to_string(), error);
    }
    assert!(
        sim.send_message(gone, "chop", None, &[]).is_err() && sim.send_message(npc, "chop", Some(gone), &[]).is_err()
    );
    assert_eq!(sim.hash(), hash);

    sim.send_message(npc, "chop", Some(player), &[("amount", 4.0.into())]).unwrap();
    sim.send_message(npc, "chop", None, &[]).unwrap();
    sim.send_message(npc, "spotted", None, &[("level", "low".into())]).unwrap();
    assert_eq!(sim.series(2, |sim| (sim.number(npc, "n"), sim.flag(npc, "low"))), [(5.0, true), (0.0, false)]);
}
