//! Reading other entities, and the life of a thing.

use npcc_runtime::nav::{LevelSpec, Light};
use npcc_runtime::{Backend, Error, Event, Message, Value};

use crate::support::{ORIGIN, Sim, assert_near, compile, on_both_backends, thing_module};

const READER: &str = "facts: { other: t.entity(), has: t.bool(), hp: t.num(), spot: t.point(), cooks: t.bool(), yaw: t.num(), x: t.num() },
    update: $ => ({ has: fact.other.has(Health), hp: fact.other.as(Health).hp, spot: fact.other.as(Job).spot,
        cooks: fact.other.as(Job).kind.is('cook'), yaw: fact.other.yaw, x: fact.other.pos.x })";

#[test]
fn a_trait_is_read_as_it_was_when_the_tick_began_and_is_its_default_where_missing() {
    on_both_backends(|sim| {
        let reader = sim.one(READER);
        let ogre = sim.define("traits: [Health], facts: { hp: t.num(250, { perSecond: 60 }) }");
        let stove = sim.define_thing("traits: [Job], facts: { hp: t.num(7) }");
        let (ogre, stove) = (sim.spawn(ogre, ORIGIN, 1.0).unwrap(), sim.place(stove, ORIGIN));
        let player = sim.spawn_player(ORIGIN, -2.0).unwrap();
        sim.set_fact(stove, "kind", "cook");
        sim.set_fact(stove, "spot", [4.0, 5.0, 6.0]);
        let mut read = |other| {
            sim.set_fact(reader, "other", Value::Entity(other));
            sim.tick();
            let yaw = sim.number(reader, "yaw").round();
            (
                sim.flag(reader, "has"),
                sim.number(reader, "hp"),
                sim.point(reader, "spot"),
                sim.flag(reader, "cooks"),
                yaw,
            )
        };
        assert_eq!(read(None), (false, 100.0, [1.0, 2.0, 3.0], false, 0.0));
        assert_eq!(read(Some(ogre)), (true, 251.0, [1.0, 2.0, 3.0], false, 1.0));
        assert_eq!(read(Some(stove)), (false, 100.0, [4.0, 5.0, 6.0], true, 0.0));
        assert_eq!(read(Some(player)), (false, 100.0, [1.0, 2.0, 3.0], false, -2.0));
    });
}

/// With few readers, only the NPCs that they hold are copied for them.
#[test]
fn one_reader_among_many_reads_whoever_it_comes_to_hold() {
    let mut sim = Sim::new(Backend::Native);
    let reader = sim.one(
        "facts: { other: t.entity(), held: t.num(), hit: t.num(), told: t.num(), named: t.num() },
         update: $ => ({ held: fact.other.as(Health).hp, hit: event.damagedBy.as(Health).hp,
            told: event.from(Spotted).as(Health).hp, named: event.of(Spotted).who.as(Health).hp })",
    );
    let ty = sim.define("traits: [Health], facts: { hp: t.num(0, { perSecond: 60 }) }");
    let crowd = Vec::from_iter((0..400).map(|_| sim.place(ty, ORIGIN)));
    for (tick, others) in crowd.chunks(4).take(20).enumerate() {
        sim.set_fact(reader, "other", others[0]);
        sim.send(Message::Damaged { npc: reader, by: Some(others[1]), amount: 1.0 });
        sim.send_message(reader, "spotted", Some(others[2]), &[("who", others[3].into())]).unwrap();
        sim.tick();
        assert_eq!(["held", "hit", "told", "named"].map(|fact| sim.number(reader, fact)), [tick as f32; 4]);
    }
}

#[test]
fn a_reused_reference_shows_nothing_of_its_last_owner() {
    let mut sim = Sim::new(Backend::Native);
    let reader = sim.one(
        "facts: { other: t.entity(), has: t.bool(), owner: t.entity() }, update: $ => ({ has: fact.other.has(Job), owner: fact.other.as(Job).owner })",
    );
    let (job, rock) = (sim.define_thing("traits: [Job]"), sim.define_thing("name: 'rock'"));
    let (site, owner) = (sim.place(job, ORIGIN), sim.place(job, ORIGIN));
    sim.set_fact(site, "owner", owner);
    sim.set_fact(reader, "other", site);
    sim.tick();
    assert_eq!(sim.entity(reader, "owner"), Some(owner));
    sim.remove(owner).unwrap();
    sim.tick();
    let successor = sim.place(rock, ORIGIN);
    sim.tick();
    assert_eq!((sim.entity(reader, "owner"), sim.entity(site, "owner")), (None, None));
    sim.set_fact(reader, "other", successor);
    sim.tick();
    assert!(!sim.flag(reader, "has"));
}

#[test]
fn the_light_on_a_thing_follows_the_lamps() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(LevelSpec::flat([-9.0, -9.0, 9.0, 9.0]));
    let reader = sim.one("facts: { other: t.entity(), light: t.num() }, update: $ => ({ light: fact.other.light })");
    let rock = sim.define_thing("");
    let rock = sim.place(rock, [2.0, 0.0, 0.0]);
    sim.set_fact(reader, "other", rock);
    sim.tick();
    let lamp = sim.add_light(Light::new([2.0, 1.0, 0.0], 5.0)).unwrap();
    for lit in [true, false, true] {
        sim.set_lit(lamp, lit).unwrap();
        sim.tick();
        assert_eq!(sim.number(reader, "light"), sim.level().unwrap().light_at([2.0, 0.0, 0.0]));
    }
}

#[test]
fn at_moves_a_thing_after_its_update_and_nothing_else_does() {
    on_both_backends(|sim| {
        sim.enter(LevelSpec::flat([-9.0, -9.0, 9.0, 9.0]));
        let reader = sim.one(&format!("{READER}, senses: {{ sight: {{ fov: 360 }}, targets: 'all' }}, rules: $ => [rule('see').when(sensed.seen).do(act.idle())]"));
        let balloon = sim
            .define_thing("facts: { n: t.num() }, update: $ => ({ n: fact.n.add(1) }), at: $ => point(fact.n, 3, 0)");
        let lamp = sim.define_thing("name: 'lamp'");
        let (balloon, lamp) = (sim.place(balloon, ORIGIN), sim.place(lamp, [1.0, 4.0, 1.0]));
        sim.set_fact(reader, "other", balloon);
        sim.set_asleep(balloon, true).unwrap();
        sim.set_awake_limit(Some(1));
        sim.run(5);
        assert_eq!((sim.pos(balloon), sim.pos(lamp)), ([5.0, 3.0, 0.0], [1.0, 4.0, 1.0]));
        assert_eq!((sim.number(reader, "x"), sim.rule(reader)), (4.0, "otherwise".into()));
    });
}

#[test]
fn gone_removes_on_the_next_tick_unless_the_host_makes_a_corpse() {
    on_both_backends(|sim| {
        let rat = sim.define("traits: [Health], update: $ => ({ hp: fact.hp.sub(50) }), gone: $ => fact.hp.le(0), otherwise: $ => act.moveTo([9, 0, 0], 3)");
        let crate_ = sim.define_thing("traits: [Health], gone: $ => fact.hp.le(0)");
        let corpse = sim.define_thing("name: 'corpse', traits: [Health]");
        let [first, second, crate_] = [rat, rat, crate_].map(|ty| sim.place(ty, ORIGIN));
        let gone = |events: Vec<(u64, Event)>| {
            Vec::from_iter(events.iter().map(|(tick, event)| (*tick, event.name(), event.by().unwrap())))
        };
        assert_eq!(gone(sim.run(2)), [(1, "npc.gone", first), (1, "npc.gone", second)]);
        assert_eq!((sim.departing(), sim.number(first, "hp")), (&[first, second][..], 0.0));
        sim.change_type(second, corpse).unwrap();
        sim.run(3);
        assert_eq!([first, second].map(|rat| sim.contains(rat)), [false, true]);
        assert_eq!(sim.pose(second).unwrap().vel, ORIGIN);
        sim.set_fact(crate_, "hp", 0.0);
        assert_eq!(gone(sim.run(3)), [(5, "npc.gone", crate_)]);
        assert_eq!(sim.len(), 1);
    });
}

#[test]
fn a_player_with_facts_is_still_a_player() {
    on_both_backends(|sim| {
        let hero = sim.define_thing("traits: [Health], facts: { x: t.num() }, update: $ => ({ hp: fact.hp.sub(event.damage), x: me.pos.x }), gone: $ => fact.hp.le(0)");
        let guard = sim
            .one("senses: { sight: {} }, facts: { hp: t.num() }, update: $ => ({ hp: sensed.target.as(Health).hp })");
        let player = sim.spawn_player_as(hero, [0.0, 0.0, 5.0], 0.0).unwrap();
        sim.set_fact(player, "hp", 40.0);
        sim.set_position(player, [1.0, 0.0, 5.0]).unwrap();
        sim.send(Message::Damaged { npc: player, by: None, amount: 15.0 });
        sim.tick();
        assert_near(
            &[sim.number(guard, "hp"), sim.number(player, "hp"), sim.number(player, "x")],
            &[40.0, 25.0, 1.0],
            0.0,
        );
        assert_eq!((sim.len(), sim.npcs().count(), sim.players().len()), (1, 1, 1));
        let npc_type = sim.type_of(guard);
        assert!(matches!(sim.spawn_player_as(npc_type, ORIGIN, 0.0), Err(Error::WrongType(_))));
        sim.set_fact(player, "hp", 0.0);
        sim.run(2);
        assert_eq!((sim.contains(player), sim.players().len()), (false, 0));
    });
}

#[test]
fn props_may_be_ints_bools_enums_and_entities() {
    on_both_backends(|sim| {
        let npc = sim.one(
            "props: { rank: t.int(2), brave: t.bool(true), trade: t.enum(['cook', 'smith']), boss: t.entity() },
             facts: { n: t.num(), who: t.entity() },
             update: $ => ({ n: select(prop.brave.and(prop.trade.is('smith')), prop.rank, -1), who: prop.boss })",
        );
        let boss = sim.player(ORIGIN);
        sim.set_prop(npc, "rank", 4.7);
        sim.set_prop(npc, "trade", "smith");
        sim.set_prop(npc, "boss", boss);
        sim.tick();
        assert_eq!((sim.number(npc, "n"), sim.entity(npc, "who")), (4.0, Some(boss)));
        sim.set_prop(npc, "brave", false);
        sim.remove(boss).unwrap();
        sim.tick();
        assert_eq!((sim.number(npc, "n"), sim.entity(npc, "who")), (-1.0, None));
    });
}

#[test]
fn types_must_mean_the_same_by_a_name_whatever_their_order() {
    let mut sim = Sim::new(Backend::Interpreter);
    sim.define_thing("name: 'first', traits: [trait('a', { x: t.num(), y: t.bool() })]");
    sim.define_thing("traits: [trait('a', { y: t.bool(), x: t.num() })]");
    for (facts, difference) in [
        ("x: t.num()", "only the first has y"),
        ("x: t.int(), y: t.bool()", "their types for x differ"),
        ("x: t.num(1), y: t.bool()", "their defaults, rates or bounds for x differ"),
    ] {
        let other = compile(&thing_module(&format!("traits: [trait('a', {{ {facts} }})]")), Backend::Interpreter);
        let refusal = sim.add_type(&other).unwrap_err().to_string();
        assert_eq!(refusal, format!("types first and thing both declare the trait a, but {difference}"));
    }
}
