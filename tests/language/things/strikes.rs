//! The options of `act.attack`, and targets on another floor.

use npcc_runtime::nav::Solid;
use npcc_runtime::{Entity, Event};

use super::TREE;
use crate::support::{ORIGIN, Sim, on_both_backends, yard};

fn attacker(sim: &mut Sim, foe: Entity, rules: &str) -> Entity {
    let npc = sim.one(&format!("facts: {{ on: t.bool(true), n: t.num(1), foe: t.entity() }}, rules: $ => [{rules}]"));
    sim.set_fact(npc, "foe", foe);
    npc
}

fn strikes(events: &[(u64, Event)], npc: Entity) -> Vec<u64> {
    events.iter().filter(|(_, event)| event.name() == "npc.attack" && event.by() == Some(npc)).map(|it| it.0).collect()
}

#[test]
fn each_rule_that_keeps_its_cooldown_has_its_own() {
    on_both_backends(|sim| {
        let foe = sim.player(ORIGIN);
        let npc = attacker(
            sim,
            foe,
            "rule('slow').when(fact.on).do(act.attack(fact.foe, 2, fact.n.mul(10), { keepCooldown: true })),
             rule('plain').when(true).do(act.attack(fact.foe, 2, 4))",
        );
        let mut events = Vec::new();
        for (on, ticks) in [(true, 3), (false, 5), (true, 14)] {
            sim.set_fact(npc, "on", on);
            events.extend(sim.run(ticks));
        }
        assert_eq!(strikes(&events, npc), [0, 3, 7, 10, 20]);
    });
}

#[test]
fn a_strike_sends_what_its_rule_worked_out_before_writing_facts() {
    on_both_backends(|sim| {
        let tree = sim.define_thing(TREE);
        let oak = sim.place(tree, ORIGIN);
        attacker(
            sim,
            oak,
            "rule('a').when(true).do(act.attack(fact.foe, 2, 2, { send: [Chop, { amount: fact.n }] }), { n: fact.n.add(2) }).hold(4)",
        );
        assert_eq!(sim.changes(7, |_, _| {}, |sim| sim.number(oak, "left")), "10@0 9@1 8@3 5@5");
    });
}

#[test]
fn a_wall_wastes_a_strike_that_needs_a_line_of_sight() {
    on_both_backends(|sim| {
        sim.enter(yard(&[]));
        let (wall, foe) =
            (sim.add_box(Solid { min: [-4.0, 0.0, 1.0], max: [4.0, 3.0, 1.5] }).unwrap(), sim.player([0.0, 0.0, 2.5]));
        let options = ["{ lineOfSight: true, keepCooldown: true }", "{}"];
        let npcs = options
            .map(|it| attacker(sim, foe, &format!("rule('a').when(true).do(act.attack(fact.foe, 3, 10, {it}))")));
        let mut events = sim.run(5);
        sim.remove_box(wall).unwrap();
        events.extend(sim.run(10));
        assert_eq!(npcs.map(|npc| strikes(&events, npc)), [vec![10], vec![0, 10]]);
    });
}

#[test]
fn a_target_on_another_floor_is_struck_in_range_and_in_sight_and_otherwise_fails_a_leaf() {
    let (tower, ceiling) = (
        Solid { min: [-1.0, 0.0, 9.8], max: [1.0, 4.0, 12.0] },
        Solid { min: [-12.0, 3.5, -12.0], max: [12.0, 4.0, 12.0] },
    );
    for (solid, range, is_struck) in [(tower, 12.0, true), (tower, 10.5, false), (ceiling, 12.0, false)] {
        on_both_backends(|sim| {
            sim.enter(yard(&[solid]));
            let (foe, attack) = (sim.player([0.0, 4.0, 10.0]), format!("act.attack(fact.foe, {range}, 10)"));
            let by_rule = attacker(sim, foe, &format!("rule('a').when(true).do({attack})"));
            let by_leaf = attacker(
                sim,
                foe,
                &format!("rule('a').when(true).do(task.selector([{attack}, task.set({{ on: false }})]))"),
            );
            let events = sim.run(12);
            let expected = if is_struck { [vec![0, 10], vec![1, 11]] } else { Default::default() };
            assert_eq!([by_rule, by_leaf].map(|npc| strikes(&events, npc)), expected);
            assert_eq!(sim.flag(by_leaf, "on"), is_struck);
        });
    }
}
