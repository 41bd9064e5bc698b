//! What a host does to a world between ticks.

use std::sync::Arc;

use npcc_runtime::{Backend, Entity, Error, Event, Field, Message, Phase, Value, World};

use crate::support::*;

const WALKER: &str = "facts: { ticks: t.int() }, update: $ => ({ ticks: fact.ticks.add(1) }), otherwise: $ => act.moveTo(me.home.offset(50, 0, 0), 2)";
const WORKER: &str = r#"facts: { done: t.int() }, hostActions: { dig: {} },
    otherwise: $ => task.sequence([act.host("dig", {}), task.set({ done: fact.done.add(1) })])"#;

#[test]
fn a_removed_entity_reads_as_none_and_its_handle_never_names_another() {
    on_both_backends(|sim| {
        let ty = sim.define("facts: { pal: t.entity(), some: t.bool() }, update: $ => ({ some: fact.pal.isSome() })");
        let [awake, asleep, pal] = [0; 3].map(|_| sim.place(ty, ORIGIN));
        [awake, asleep].into_iter().for_each(|npc| sim.set_fact(npc, "pal", pal));
        sim.set_asleep(asleep, true).unwrap();
        sim.remove(pal).unwrap();
        assert_eq!(sim.entity(awake, "pal"), None);
        let newcomers = [0; 3].map(|_| {
            let newcomer = sim.place(ty, ORIGIN);
            sim.tick();
            newcomer
        });
        assert_eq!(newcomers.map(Entity::id), [3, 4, 5]);
        assert_eq!((sim.entity(awake, "pal"), sim.entity(asleep, "pal"), sim.flag(awake, "some")), (None, None, false));
        assert!(matches!(sim.remove(pal), Err(Error::StaleEntity)) && !sim.contains(pal));
        assert_eq!(Entity::from_bits(awake.to_bits()), Some(awake));
    });
}

#[test]
fn removal_keeps_the_order_and_state_of_the_rest_through_compaction() {
    on_both_backends(|sim| {
        let (ty, mut random) = (sim.define(WALKER), fastrand::Rng::with_seed(3));
        let mut alive = Vec::new();
        for tick in 0..40 {
            alive.extend((0..60).map(|_| (sim.place(ty, [0.0, 0.0, tick as f32]), tick)));
            alive.extract_if(.., |_| random.f32() <= 0.08).for_each(|(npc, _)| sim.remove(npc).unwrap());
            sim.tick();
        }
        assert_eq!(
            sim.npcs().map(|npc| npc.entity()).collect::<Vec<_>>(),
            alive.iter().map(|alive| alive.0).collect::<Vec<_>>()
        );
        for (npc, born) in alive {
            assert_eq!((sim.number(npc, "ticks"), sim.pos(npc)[2]), ((40 - born) as f32, born as f32));
        }
        assert!(sim.batches(ty).unwrap().map(|batch| batch.lanes()).sum::<usize>() * 3 <= sim.len() * 4);
    });
}

#[test]
fn fields_check_their_types_and_bounds_and_a_refusal_changes_nothing() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(r#"facts: { hp: t.num(5, { min: 0, max: 9 }), n: t.int(), mood: t.enum(["calm", "cross"]) }, props: { beat: t.route() }"#);
    let stranger = sim.one("facts: { hp: t.num() }");
    let ty = sim.type_of(npc);
    sim.set_fact(npc, "hp", 30.0);
    sim.set_fact(npc, "n", 2.9);
    sim.set_prop(npc, "beat", vec![[1.0, 2.0, 3.0]]);
    assert_eq!([sim.number(npc, "hp"), sim.number(npc, "n")], [9.0, 2.0]);
    let [hp, mood, beat] = [sim.fact(ty, "hp"), sim.fact(ty, "mood"), sim.prop(ty, "beat")].map(Result::unwrap);
    assert_eq!(sim.get(npc, beat).unwrap(), Value::Route(vec![[1.0, 2.0, 3.0]]));

    let before = sim.hash();
    let refusals = [
        (sim.fact(ty, "hq").map(drop), "unknown fact hq (declared: hp, n, mood)"),
        (sim.set(npc, hp, true), "fact hp takes a number, not true or false"),
        (sim.set(npc, hp, f32::NAN), "hp must be a finite number"),
        (sim.set(npc, mood, "glad"), "unknown mood glad (declared: calm, cross)"),
        (sim.set(npc, beat, 1.0), "prop beat takes a route, not a number"),
        (sim.set(stranger, hp, 1.0), "not one of type"),
        (sim.set(npc, Field::from_bits(0), 1.0), "not one of type"),
        (sim.set_position(npc, [0.0, f32::INFINITY, 0.0]), "coordinates"),
        (sim.spawn(ty, ORIGIN, f32::NAN).map(drop), "yaw"),
        (sim.set_think_every(ty, 0), "at least 1"),
    ];
    for (refusal, cause) in refusals {
        assert!(
            refusal.as_ref().is_err_and(|error| error.to_string().contains(cause)),
            "{refusal:?} should say {cause}"
        );
    }
    assert_eq!(sim.hash(), before);
}

#[test]
fn batches_show_the_columns_that_single_reads_do() {
    let mut sim = Sim::new(Backend::Native);
    let ty = sim.define(WALKER);
    let npcs: Vec<_> = (0..300).map(|index| sim.place(ty, [0.0, 0.0, index as f32])).collect();
    sim.run(3);
    sim.remove(npcs[7]).unwrap();
    let (ticks, mut seen) = (sim.fact(ty, "ticks").unwrap(), 0);
    for batch in sim.batches(ty).unwrap() {
        assert!(batch.points(ticks).is_err());
        for (lane, npc) in (0..batch.lanes()).filter_map(|lane| Some((lane, batch.entity(lane)?))) {
            let pose = sim.pose(npc).unwrap();
            assert_eq!(
                (batch.positions().map(|axis| axis[lane]), batch.headings().map(|axis| axis[lane])),
                (pose.pos, pose.heading)
            );
            assert_eq!((batch.velocities()[0][lane], batch.numbers(ticks).unwrap()[lane]), (pose.vel[0], 3.0));
            seen += 1;
        }
    }
    assert_eq!(seen, 299);
}

#[test]
fn routes_that_no_npc_uses_are_dropped_without_showing() {
    let [churned, plain] = [true, false].map(|churn| {
        let mut sim = Sim::new(Backend::Native);
        let ty = sim.define("facts: { leg: t.int() }, props: { beat: t.route([[0, 0, 9]]) }, otherwise: $ => act.patrol(prop.beat, fact.leg, 1)");
        let [npc, _] = [0; 2].map(|_| sim.place(ty, ORIGIN));
        for tick in 0..20 {
            for index in 0..if churn { 500 } else { 0 } {
                sim.set_prop(npc, "beat", vec![[index as f32, 0.0, tick as f32]]);
            }
            sim.set_prop(npc, "beat", vec![[9.0, 0.0, tick as f32]]);
            sim.tick();
        }
        sim.hash()
    });
    assert_eq!(churned, plain);
}

#[test]
fn a_host_moved_npc_says_where_it_wants_to_go_and_stays_where_it_is_put() {
    on_both_backends(|sim| {
        let npc = sim.one(WALKER);
        sim.set_host_moved(npc, true).unwrap();
        sim.run(60);
        let pose = sim.pose(npc).unwrap();
        assert_eq!((pose.pos, pose.vel, pose.heading), (ORIGIN, [2.0, 0.0, 0.0], [1.0, 0.0]));
        sim.set_position(npc, [50.0, 3.0, 10.0]).unwrap();
        sim.run(60);
        assert_eq!((sim.pos(npc), sim.pose(npc).unwrap().vel), ([50.0, 3.0, 10.0], [0.0, 0.0, -2.0]));
    });
}

#[test]
fn a_sleeper_does_nothing_and_starts_its_host_action_anew_on_waking() {
    on_both_backends(|sim| {
        let (walker, worker) = (sim.one(WALKER), sim.one(WORKER));
        let [(_, Event::ActionStart { token, .. })] = sim.run(2)[..] else { panic!() };
        let pos = sim.pos(walker);
        [walker, worker].into_iter().for_each(|npc| sim.set_asleep(npc, true).unwrap());
        assert_eq!(names(&sim.run(5)), ["npc.action.cancel"]);
        assert_eq!((sim.pos(walker), sim.number(walker, "ticks")), (pos, 2.0));

        sim.set_asleep(worker, false).unwrap();
        sim.send(Message::Finish { token, ok: true });
        assert_eq!(names(&sim.run(1)), ["npc.action.start"]);
        assert_eq!((sim.ignored().len(), sim.number(worker, "done")), (1, 0.0));
        let token = sim.open_actions()[0].token;
        sim.send(Message::Finish { token, ok: true });
        sim.tick();
        assert_eq!(sim.number(worker, "done"), 1.0);
    });
}

#[test]
fn only_the_npcs_nearest_the_players_stay_awake() {
    on_both_backends(|sim| {
        let ty = sim.define("");
        let npcs = [0.0, 10.0, 20.0, 30.0, 30.0].map(|x| sim.place(ty, [x, 0.0, 0.0]));
        let awake = |sim: &mut Sim| {
            sim.tick();
            npcs.map(|npc| if sim.npc(npc).unwrap().is_awake() { "x" } else { "." }).concat()
        };
        let player = sim.player([8.0, 0.0, 0.0]);
        sim.set_awake_limit(Some(2));
        assert_eq!(awake(sim), "xx...");
        sim.player([33.0, 0.0, 0.0]);
        assert_eq!(awake(sim), ".x.x.");
        sim.remove(player).unwrap();
        sim.set_asleep(npcs[3], true).unwrap();
        assert_eq!(awake(sim), "..x.x");
        sim.set_awake_limit(None);
        assert_eq!(awake(sim), "xxx.x");
    });
}

#[test]
fn the_limit_keeps_the_very_nearest_awake_as_players_come_and_go() {
    let (mut sim, mut random) = (Sim::new(Backend::Native), fastrand::Rng::with_seed(7));
    let mut anywhere = move || [300.0 * random.f32(), 20.0 * random.f32(), 300.0 * random.f32()];
    let ty = sim.define("movement: { fixed: true }");
    let (npcs, mut players) = (Vec::from_iter((0..2000).map(|_| sim.place(ty, anywhere()))), Vec::new());
    npcs.iter().step_by(7).for_each(|&npc| sim.set_asleep(npc, true).unwrap());
    for (count, limit) in [(1, 50), (3, 50), (90, 10), (90, 900), (2, 1), (0, 20), (1, 1999), (4, 0), (4, 300)] {
        players.drain(..).for_each(|player| sim.remove(player).unwrap());
        players.extend((0..count).map(|_| sim.player(anywhere())));
        sim.set_awake_limit(Some(limit));
        sim.tick();
        let squared = |a, b| (0..3).map(|axis| sim.pos(a)[axis] - sim.pos(b)[axis]).map(|gap| gap * gap).sum::<f32>();
        let mut ranked = Vec::from_iter((0..npcs.len()).filter(|index| index % 7 != 0));
        ranked.sort_by_cached_key(|&index| players.iter().map(|&player| squared(player, npcs[index]).to_bits()).min());
        ranked.truncate(limit as usize);
        ranked.sort();
        let awake = Vec::from_iter((0..npcs.len()).filter(|&index| sim.npc(npcs[index]).unwrap().is_awake()));
        assert_eq!(awake, ranked, "{count} players and a limit of {limit}");
    }
}

/// Enough NPCs for threads to be used, doing things whose order shows.
fn busy(configure: impl FnOnce(&mut World), backend: Backend) -> (Vec<u64>, Vec<(u64, Event)>) {
    let mut sim = Sim::new(backend);
    configure(&mut sim);
    let ty = sim.define(
        r#"facts: { spot: t.point(), sum: t.world(t.num()) }, senses: { sight: {}, hearing: {} }, rules: $ => [
            rule("hit").when(sensed.targetDist.lt(4)).do(act.attack(sensed.target, 4, 3), { sum: merge.add(random()) }),
            rule("cry").when(random().lt(0.002)).do(act.emitNoise(6)).hold(3),
            rule("hear").when(sensed.heard).do(act.custom("heard", fact.sum), { spot: sensed.noisePos }),
        ], otherwise: $ => act.moveTo(fact.spot, 3)"#,
    );
    let mut random = fastrand::Rng::with_seed(9);
    let npcs: Vec<_> = (0..5003).map(|_| sim.place(ty, [random.f32() * 100.0, 0.0, random.f32() * 100.0])).collect();
    sim.player([50.0, 0.0, 50.0]);
    let (mut hashes, mut events) = (Vec::new(), Vec::new());
    for npc in npcs.into_iter().step_by(400) {
        events.extend(sim.run(1));
        hashes.push(sim.hash());
        sim.remove(npc).unwrap();
    }
    (hashes, events)
}

#[test]
fn threads_pools_instruction_sets_and_back_ends_all_give_the_same_bits() {
    let expected = busy(|world| world.set_threads(1), Backend::Native);
    assert!(expected.1.len() > 500);
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    assert!(busy(|world| world.set_threads(2), Backend::Native) == expected);
    assert!(busy(|world| world.set_threads(8), Backend::Interpreter) == expected);
    assert!(busy(|world| world.set_thread_pool(pool), Backend::Native) == expected);
    assert!(busy(|world| world.limit_vector_width(4), Backend::Native) == expected);
    assert!(busy(|world| world.limit_vector_width(8), Backend::Native) == expected);
    assert!(busy(|world| world.set_profiling(true), Backend::Native) == expected);
}

#[test]
fn the_profile_names_each_phase_and_type_only_while_it_is_on() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(WALKER);
    sim.run(5);
    assert_eq!(sim.profile(), []);
    sim.set_profiling(true);
    sim.run(200);
    let timed = |phase, ty| sim.profile().iter().any(|timing| timing.phase == phase && timing.npc_type == ty);
    assert!(timed(Phase::Prepare, None) && timed(Phase::Decide, Some(sim.type_of(npc))) && !timed(Phase::Groups, None));
}

#[test]
fn worlds_can_move_between_threads() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(WALKER);
    let sim = std::thread::spawn(move || {
        sim.run(3);
        sim
    });
    assert_eq!(sim.join().unwrap().number(npc, "ticks"), 3.0);
}
