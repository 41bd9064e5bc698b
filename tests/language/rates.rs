//! State that changes by itself: rates and `update`.

use crate::support::on_both_backends;

#[test]
fn a_rate_adds_a_sixtieth_on_each_tick_up_to_its_bounds() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "facts: { free: t.num(1, { perSecond: 0.7 }), up: t.num(0, { perSecond: 60, max: 2.5 }), \
             down: t.int(5, { perSecond: -120 }) }",
        );
        let bounded = sim.series(4, |sim| [sim.number(npc, "up"), sim.number(npc, "down")]);
        assert_eq!(bounded, [[1.0, 3.0], [2.0, 1.0], [2.5, 0.0], [2.5, 0.0]]);
        assert_eq!(sim.number(npc, "free"), (0..4).fold(1.0, |sum, _| sum + 0.7f32 / 60.0));
    });
}

#[test]
fn update_reads_what_the_rates_left_and_the_rules_read_what_update_left() {
    on_both_backends(|sim| {
        let npc = sim.one(
            r#"facts: { a: t.num(0, { perSecond: 60 }), b: t.num(10), read: t.point() },
            update: $ => ({ a: fact.b, b: fact.a }),
            otherwise: $ => otherwise(act.idle(), { read: point(fact.a, fact.b, 0) })"#,
        );
        assert_eq!(sim.series(2, |sim| sim.point(npc, "read")), [[10.0, 1.0, 0.0], [1.0, 11.0, 0.0]]);
    });
}

#[test]
fn neither_a_hold_nor_a_rest_between_thinks_swallows_them() {
    for (hold, think_every) in [(99, 1), (0, 99)] {
        on_both_backends(|sim| {
            let npc = sim.one(&format!(
                r#"facts: {{ rate: t.num(0, {{ perSecond: 60 }}), ticks: t.int(), wins: t.int() }},
                update: $ => ({{ ticks: fact.ticks.add(1) }}),
                rules: $ => [rule("r").when(true).do(act.idle(), {{ wins: fact.wins.add(1) }}).hold({hold})]"#
            ));
            let ty = sim.type_of(npc);
            sim.set_think_every(ty, think_every).unwrap();
            sim.run(20);
            assert_eq!(["rate", "ticks", "wins"].map(|name| sim.number(npc, name)), [20.0, 20.0, 1.0]);
        });
    }
}

#[test]
fn update_may_merge_into_a_shared_fact() {
    on_both_backends(|sim| {
        let ty = sim.define("facts: { heads: t.world(t.int()) }, update: $ => ({ heads: merge.add(1) })");
        sim.set_think_every(ty, 50).unwrap();
        let npcs = [(); 3].map(|()| sim.place(ty, [0.0; 3]));
        assert_eq!(sim.series(3, |sim| sim.number(npcs[0], "heads")), [3.0, 6.0, 9.0]);
    });
}
