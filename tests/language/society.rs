//! Factions, shared facts, groups, schedules, signals and messages.

use npcc_runtime::{Backend, Entity, Error, Event, Merge, Message, Value};

use crate::support::*;

const FACTIONS: &str = r#"factions: { names: ["elf", "orc", "folk"], player: "folk", relations: [{ a: "orc", b: "elf", v: -2 }, { a: "orc", b: "orc", v: 0.5 }] }"#;

fn relate(a: &str, b: &str, value: f32) -> Message {
    Message::Relation { a: a.into(), b: b.into(), value }
}

#[test]
fn relations_come_from_the_asking_types_table_and_match_other_types_by_name() {
    on_both_backends(|sim| {
        let ty = sim.define(&format!(
            "{FACTIONS}, facts: {{ of: t.entity(), r: t.num() }}, update: $ => ({{ r: relation(fact.of) }})"
        ));
        let [elf, orc] = [0, 1].map(|_| sim.place(ty, ORIGIN));
        sim.set_prop(orc, "faction", "orc");
        let foreign_orc = sim.one(r#"factions: { names: ["troll", "orc"], default: "orc" }"#);
        let (troll, loner, player) = (sim.one(r#"factions: { names: ["troll"] }"#), sim.one(""), sim.player(ORIGIN));
        let relation = |sim: &mut Sim, asker: Entity, of: Option<Entity>| {
            sim.set_fact(asker, "of", of);
            sim.tick();
            sim.number(asker, "r")
        };
        let others = [Some(elf), Some(orc), Some(foreign_orc), Some(troll), Some(loner), Some(player), None];
        assert_eq!(others.map(|of| relation(sim, elf, of)), [1.0, -2.0, -2.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!([elf, orc].map(|of| relation(sim, orc, Some(of))), [-2.0, 0.5]);

        // The elves' type does not know trolls, so the second has no effect on it.
        sim.send(relate("folk", "elf", 3.0));
        sim.send(relate("troll", "elf", 9.0));
        assert_eq!([player, troll].map(|of| relation(sim, elf, Some(of))), [3.0, 0.0]);
    });
}

#[test]
fn merges_apply_one_by_one_in_order_and_are_read_on_the_next_tick() {
    on_both_backends(|sim| {
        let ty = sim.define(&format!(
            r#"{FACTIONS}, props: {{ k: t.num() }},
            facts: {{ last: t.world(t.num()), count: t.world(t.int()), low: t.faction(t.num(50)), read: t.num() }}, rules: $ => [
                rule("voice").when(true).do(act.idle(), {{ last: prop.k.mul(10) }}).slot("voice"),
                rule("move").when(true).do(act.idle(), {{ last: prop.k, count: merge.add(1.9), low: merge.min(prop.k), read: fact.count }}),
            ]"#
        ));
        let npcs = [(4.0, "elf"), (7.0, "orc"), (6.0, "elf")].map(|(k, faction)| {
            let npc = sim.place(ty, ORIGIN);
            sim.set_prop(npc, "k", k);
            sim.set_prop(npc, "faction", faction);
            npc
        });
        sim.run(2);
        assert_eq!(["last", "count", "read"].map(|fact| sim.number(npcs[2], fact)), [60.0, 6.0, 3.0]);
        assert_eq!(
            ["elf", "orc", "folk"].map(|faction| sim.shared_fact("low", Some(faction)).unwrap()),
            [4.0, 7.0, 50.0]
        );
    });
}

#[test]
fn types_share_a_fact_by_name_and_must_agree_on_it() {
    on_both_backends(|sim| {
        let declared = r#"facts: { weather: t.world(t.enum(["dry", "wet"])), war: t.world(t.bool()) }"#;
        let writer = sim.one(&format!(r#"{declared}, otherwise: $ => otherwise(act.idle(), {{ weather: "wet" }})"#));
        let reader = sim.one(&format!(
            r#"{declared}, rules: $ => [rule("hide").when(fact.weather.is("wet").and(fact.war)).do(act.idle())]"#
        ));
        sim.set_fact(writer, "war", true);
        assert_eq!(sim.changes(2, |_, _| {}, |sim| sim.rule(reader)), "otherwise@0 hide@1");
        assert_eq!(sim.value(reader, "weather"), Value::from("wet"));
    });
    let mut sim = Sim::new(Backend::Native);
    sim.define("facts: { gold: t.world(t.int(1)) }");
    for rival in ["t.world(t.int(2))", "t.world(t.num(1))", "t.faction(t.int(1))"] {
        let refused =
            sim.add_type(&compile(&module(&format!("{FACTIONS}, facts: {{ gold: {rival} }}")), Backend::Native));
        assert!(matches!(&refused, Err(Error::Conflict(message)) if message.contains("gold")), "{refused:?}");
    }
    assert_eq!(sim.types().len(), 1);
}

#[test]
fn a_get_is_answered_after_the_ticks_merges_wherever_it_stood() {
    on_both_backends(|sim| {
        sim.one(&format!("{FACTIONS}, facts: {{ fame: t.faction(t.num(1)) }}, otherwise: $ => otherwise(act.idle(), {{ fame: merge.add(1) }})"));
        for faction in ["elf", "dwarf"] {
            sim.send(Message::GetShared { fact: "fame".into(), faction: Some(faction.into()) });
        }
        sim.send(Message::MergeShared { fact: "fame".into(), faction: Some("elf".into()), op: Merge::Max, value: 5.0 });
        let answers: Vec<_> = sim
            .run(1)
            .into_iter()
            .map(|(_, event)| if let Event::SharedValue { value, .. } = event { value } else { panic!() })
            .collect();
        assert_eq!(answers, [Some(6.0), None]);
    });
}

const SQUAD: &str = r#"senses: { sight: { fov: 360 } }, facts: { rank: t.num(), size: t.num(), foe: t.point(), far: t.num() },
    update: $ => ({ rank: group.rank, size: group.size, foe: group.hostilePos, far: group.hostileDist }),
    group: $ => ({ orders: ["rest", "left", "right"], rules: [
        { name: "split", when: group.seeing.gt(1), orders: ["left", "right"], by: "role" },
        { name: "engage", when: group.seeing.gt(0), orders: ["right", "left"], hold: 5 },
    ] }),
    rules: $ => ["rest", "left", "right"].map((order) => rule(order).when(group.order.is(order)).do(act.idle()))"#;

#[test]
fn orders_are_dealt_by_rank_or_role_on_the_tick_that_members_see() {
    on_both_backends(|sim| {
        let ty = sim.define(SQUAD);
        let squad = [0.0, 40.0, 80.0].map(|x| sim.place(ty, [x, 0.0, 0.0]));
        let outsider = sim.place(ty, [500.0, 0.0, 0.0]);
        sim.set_prop(outsider, "group", -3.0);
        sim.set_prop(squad[0], "role", 3.0);
        let orders = |sim: &mut Sim| {
            sim.tick();
            [squad[0], squad[1], squad[2], outsider].map(|npc| sim.rule(npc)).join(" ")
        };
        assert_eq!(orders(sim), "rest rest rest rest");
        assert_eq!((sim.point(squad[0], "foe"), sim.number(squad[0], "far")), ([40.0, 0.0, 0.0], 1e9));
        sim.player([0.0, 0.0, 9.0]);
        let nearer = sim.player([70.0, 0.0, 0.0]);
        assert_eq!(orders(sim), "right left left rest");
        assert_eq!((sim.point(squad[0], "foe"), sim.number(squad[0], "far")), ([70.0, 0.0, 0.0], 30.0));
        sim.remove(nearer).unwrap();
        assert_eq!(orders(sim), "right left right rest");
        assert_eq!(
            [squad[2], outsider].map(|npc| [sim.number(npc, "rank"), sim.number(npc, "size")]),
            [[2.0, 3.0], [0.0, 1.0]]
        );
    });
}

#[test]
fn a_groups_pick_is_held_and_an_emptied_group_forgets_it() {
    on_both_backends(|sim| {
        let ty = sim.define(SQUAD);
        let (stays, leaves) = (sim.place(ty, ORIGIN), sim.place(ty, ORIGIN));
        sim.set_prop(leaves, "group", 1.0);
        let player = sim.player([0.0, 0.0, 5.0]);
        sim.tick();
        sim.remove(player).unwrap();
        let rejoin = |sim: &mut Sim, tick| sim.set_prop(leaves, "group", if tick == 1 { 2.0 } else { 1.0 });
        assert_eq!(
            sim.changes(6, rejoin, |sim| format!("{} {}", sim.rule(stays), sim.rule(leaves))),
            "right rest@1 rest rest@5"
        );
    });
}

#[test]
fn only_hostiles_count_for_a_group_with_factions_and_many_groups_decide_apart() {
    on_both_backends(|sim| {
        let ty = sim.define(&format!("{FACTIONS}, {SQUAD}"));
        let npcs: Vec<_> = (0..700).map(|_| sim.place(ty, ORIGIN)).collect();
        for (index, &npc) in npcs.iter().enumerate() {
            sim.set_prop(npc, "group", (700 - index) as f32);
            sim.set_prop(npc, "faction", (index % 2) as f32);
        }
        sim.player([0.0, 0.0, 5.0]);
        sim.send(relate("orc", "folk", -1.0));
        sim.tick();
        assert!(npcs.iter().enumerate().all(|(index, &npc)| sim.rule(npc) == ["rest", "right"][index % 2]));
    });
}

const DAY: &str = r#"props: { bed: t.place([4, 0, 4]) }, facts: { hour: t.num(), at: t.point() },
    schedule: { dayTicks: 48, startHour: 20, entries: [{ from: 22, state: "sleep", at: "bed" }, { from: 7.5, state: "up" }] },
    update: $ => ({ hour: schedule.hour, at: schedule.at }),
    rules: $ => [rule("sleep").when(schedule.now.is("sleep")).do(act.idle())]"#;

#[test]
fn a_schedule_wraps_past_midnight_and_never_drifts() {
    on_both_backends(|sim| {
        let ty = sim.define(DAY);
        let npc = sim.place(ty, [1.0, 0.0, 2.0]);
        let day = sim.changes(48, |_, _| {}, |sim| format!("{} {:?}", sim.rule(npc), sim.point(npc, "at")));
        assert_eq!(day, "otherwise [1.0, 0.0, 2.0]@0 sleep [4.0, 0.0, 4.0]@4 otherwise [1.0, 0.0, 2.0]@23");
        sim.run(48 * 100 + 1);
        assert_eq!(sim.number(npc, "hour"), 20.0);
    });
}

#[test]
fn the_clock_sets_the_hour_or_the_pace_of_every_type() {
    on_both_backends(|sim| {
        let npcs = [sim.one(DAY), sim.one(&DAY.replace("dayTicks: 48, startHour: 20", "dayTicks: 24"))];
        let hours = |sim: &mut Sim, hour, day_ticks| {
            sim.send(Message::Clock { hour, day_ticks });
            sim.series(2, |sim| npcs.map(|npc| sim.number(npc, "hour")))
        };
        assert_eq!(hours(sim, None, None), [[20.0, 0.0], [20.5, 1.0]]);
        assert_eq!(hours(sim, None, Some(96)), [[21.0, 2.0], [21.25, 2.25]]);
        assert_eq!(hours(sim, None, Some(24)), [[21.5, 2.5], [22.5, 3.5]]);
        assert_eq!(hours(sim, Some(23.5), None), [[23.5; 2], [0.5; 2]]);
    });
}

#[test]
fn events_last_one_tick_and_wake_an_npc_between_its_turns() {
    on_both_backends(|sim| {
        let ty = sim.define(
            r#"facts: { thinks: t.int(), hurt: t.num(), by: t.entity(), talker: t.entity(), where: t.point() },
            update: $ => ({ hurt: event.damage, by: event.damagedBy, talker: event.talkedBy, where: event.witnessedPos }),
            otherwise: $ => otherwise(act.idle(), { thinks: fact.thinks.add(1) })"#,
        );
        sim.set_think_every(ty, 100).unwrap();
        let (bystander, npc) = (sim.place(ty, ORIGIN), sim.place(ty, [2.0, 0.0, 0.0]));
        let [first, second] = [0, 1].map(|_| Some(sim.player(ORIGIN)));
        sim.tick();
        for (by, amount) in [(first, 1.5), (second, 2.0)] {
            sim.send(Message::Damaged { npc, by, amount });
            sim.send(Message::Talk { npc, by });
            sim.send(Message::Witnessed { npc, who: by, pos: [amount; 3] });
        }
        let read = |sim: &Sim| {
            (sim.number(npc, "hurt"), sim.entity(npc, "by"), sim.entity(npc, "talker"), sim.point(npc, "where"))
        };
        assert_eq!(sim.series(2, read), [(3.5, second, second, [2.0; 3]), (0.0, None, None, [2.0, 0.0, 0.0])]);
        assert_eq!([npc, bystander].map(|npc| sim.number(npc, "thinks")), [2.0, 1.0]);
    });
}

#[test]
fn bad_messages_are_ignored_whole_and_reported() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(&format!(
        "{FACTIONS}, facts: {{ fame: t.faction(t.num()), hit: t.bool() }}, update: $ => ({{ hit: event.damaged }})"
    ));
    let gone = sim.one("");
    sim.remove(gone).unwrap();
    let merge = |fact: &str, value| Message::MergeShared {
        fact: fact.into(),
        faction: Some("elf".into()),
        op: Merge::Set,
        value,
    };
    let bad = [
        (Message::Damaged { npc, by: None, amount: -1.0 }, "negative"),
        (Message::Talk { npc: gone, by: None }, "removed"),
        (Message::Stimulus { pos: [f32::NAN; 3], loudness: 1.0, kind: Default::default() }, "coordinates"),
        (merge("fmae", 1.0), "unknown shared fact fmae (declared: fame)"),
        (merge("fame", f32::INFINITY), "finite"),
        (relate("elf", "ork", 1.0), "unknown faction ork"),
        (Message::Clock { hour: Some(3.0), day_ticks: Some(5) }, "at least 24"),
        (Message::Trigger { npc, name: "knock".into() }, "unknown trigger knock"),
    ];
    bad.iter().for_each(|(message, _)| sim.send(message.clone()));
    sim.tick();
    assert_eq!((sim.ignored_total(), sim.flag(npc, "hit"), sim.number(npc, "fame")), (8, false, 0.0));
    assert_eq!(sim.ignored().len(), bad.len());
    for (ignored, (_, cause)) in sim.ignored().iter().zip(bad) {
        assert!(ignored.reason.contains(cause), "{ignored:?}");
    }
    sim.send(Message::Damaged { npc, by: Some(gone), amount: 0.0 });
    sim.tick();
    assert!(sim.flag(npc, "hit") && sim.ignored().is_empty());
}

const CALLER: &str = r#"facts: { call: t.int(), got: t.bool(), from: t.point() }, group: () => ({ orders: ["none"], rules: [] }),
    update: $ => ({ got: event.signal("help"), from: event.signalPos("help") }), rules: $ => [
        rule("group").when(fact.call.eq(1)).do(act.signal("help", { to: "group" })).slot("voice"),
        rule("faction").when(fact.call.eq(2)).do(act.signal("help", { to: "faction" })).slot("voice"),
        rule("near").when(fact.call.eq(3)).do(act.signal("help", { radius: 12 })).slot("voice"),
    ]"#;

#[test]
fn a_signal_reaches_its_audience_once_on_the_next_tick() {
    on_both_backends(|sim| {
        let [ours, theirs] = [0, 1].map(|_| sim.define(&format!("{FACTIONS}, {CALLER}")));
        let npcs =
            [(ours, 0.0), (ours, 900.0), (theirs, 13.0), (theirs, 12.0)].map(|(ty, x)| sim.place(ty, [x, 0.0, 0.0]));
        sim.set_prop(npcs[3], "faction", "orc");
        let call = |sim: &mut Sim, tick: u64| sim.set_fact(npcs[0], "call", (1 + tick / 3) as f32);
        let heard = sim.changes(9, call, |sim| npcs.map(|npc| if sim.flag(npc, "got") { "x" } else { "." }).concat());
        assert_eq!(heard, "....@0 .x..@1 ....@2 .xx.@4 ....@5 ...x@7 ....@8");
    });
}

#[test]
fn of_many_signals_each_npc_reads_the_nearest_in_reach() {
    on_both_backends(|sim| {
        let (ty, mut random) = (sim.define(&format!("{FACTIONS}, {CALLER}")), fastrand::Rng::with_seed(5));
        let npcs: Vec<_> = (0..600).map(|_| sim.place(ty, [random.f32() * 200.0, 0.0, random.f32() * 200.0])).collect();
        npcs.iter().step_by(4).for_each(|&npc| sim.set_fact(npc, "call", 3.0));
        sim.run(2);
        for &npc in &npcs {
            let callers = npcs.iter().step_by(4).filter(|&&caller| caller != npc).map(|&caller| sim.pos(caller));
            let nearest = callers
                .filter(|&pos| gap(pos, sim.pos(npc)) <= 12.0)
                .min_by(|&a, &b| gap(a, sim.pos(npc)).total_cmp(&gap(b, sim.pos(npc))));
            assert_eq!(sim.flag(npc, "got").then(|| sim.point(npc, "from")), nearest);
        }
    });
}

#[test]
fn the_seen_targets_relation_is_read_three_ways_and_a_player_in_no_faction_is_neutral() {
    let reads = r#"senses: { sight: {} }, facts: { r: t.num(), hostile: t.bool(), friendly: t.bool(), orc: t.bool() },
        update: $ => ({ r: sensed.targetRelation, hostile: sensed.hostile, friendly: sensed.friendly, orc: me.faction.is("orc") })"#;
    for (player, expected) in [(r#"player: "elf","#, [1.0, -2.0]), ("", [0.0, 0.0])] {
        on_both_backends(|sim| {
            let ty = sim.define(&format!("{}, {reads}", FACTIONS.replace(r#"player: "folk","#, player)));
            let npcs = [(); 2].map(|()| sim.place(ty, ORIGIN));
            sim.set_prop(npcs[1], "faction", "orc");
            sim.player([0.0, 0.0, 3.0]);
            sim.tick();
            assert_eq!(npcs.map(|npc| sim.number(npc, "r")), expected);
            let flags = ["hostile", "friendly", "orc"].map(|name| npcs.map(|npc| sim.flag(npc, name)));
            assert_eq!(flags, [expected.map(|r| r < 0.0), expected.map(|r| r > 0.0), [false, true]]);
        });
    }
}

#[test]
fn a_group_reads_its_first_members_faction_fact_and_ranks_close_up() {
    on_both_backends(|sim| {
        let ty = sim.define(&format!(
            r#"{FACTIONS}, facts: {{ alarm: t.faction(t.bool()) }},
            group: $ => ({{
                orders: ["flee", "left", "right"],
                rules: [{{ name: "alarmed", when: fact.alarm, orders: ["flee"] }}],
                otherwise: {{ orders: ["left", "right"] }},
            }}),
            rules: $ => ["flee", "left", "right"].map((order) => rule(order).when(group.order.is(order)).do(act.idle()))"#
        ));
        let [orc, second, third] = [(); 3].map(|()| sim.place(ty, ORIGIN));
        sim.set_prop(orc, "faction", "orc");
        let orders = |sim: &mut Sim| sim.series(1, |sim| [second, third].map(|npc| sim.rule(npc)).join(" ")).concat();
        assert_eq!(orders(sim), "right left");
        sim.set_fact(orc, "alarm", true);
        assert_eq!(orders(sim), "flee flee");
        sim.remove(orc).unwrap();
        assert_eq!(orders(sim), "left right");
    });
}

#[test]
fn a_group_rule_that_wins_again_holds_again() {
    on_both_backends(|sim| {
        let (npc, player) = (sim.one(SQUAD), sim.player(ORIGIN));
        let hide =
            |sim: &mut Sim, tick| sim.set_position(player, [0.0, 0.0, if tick < 7 { 5.0 } else { 99.0 }]).unwrap();
        assert_eq!(sim.changes(12, hide, |sim| sim.rule(npc)), "right@0 rest@10");
    });
}

#[test]
fn a_day_starts_at_midnight_and_lasts_86400_ticks_unless_told() {
    on_both_backends(|sim| {
        let npc = sim.one(&DAY.replace("dayTicks: 48, startHour: 20, ", ""));
        sim.run(901);
        assert_eq!((sim.number(npc, "hour"), sim.rule(npc)), (0.25, "sleep".into()));
    });
}

#[test]
fn a_signal_wakes_those_who_read_it() {
    on_both_backends(|sim| {
        sim.one("rules: $ => [rule('call').when(me.ticksSince.eq(3)).do(act.signal('help'))]");
        let npc = sim.one("rules: $ => [rule('come').when(event.signal('help')).do(act.idle())]");
        let ty = sim.type_of(npc);
        sim.set_think_every(ty, 6).unwrap();
        assert_eq!(sim.changes(7, |_, _| {}, |sim| sim.rule(npc)), "otherwise@0 come@4 otherwise@6");
    });
}
