//! Generated programs that use every feature run alike on both back ends, at any thread count, and across restores.

mod source;

use fastrand::Rng;
use npcc_core::lower::{Explainer, lower};
use npcc_core::program::Cadence;
use npcc_nav::{Level, LevelSpec, Solid};
use npcc_runtime::thinking::Verdict;
use npcc_runtime::{Backend, Behavior, Entity, Event, Loader, Message, NoiseKind, Point, World};

use crate::support::{Sim, checked, module};

const TICKS: u64 = 30;

/// The seeds of a property test. `NPCC_SEEDS=FROM..TO` tries others.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("NPCC_SEEDS") else { return 0..count };
    let (from, to) = range.split_once("..").expect("NPCC_SEEDS is FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn back_ends_and_thread_counts_agree_and_explanations_name_the_real_winner() {
    for seed in seeds(24) {
        let source = module(&source::fields(seed));
        let model = checked(&source);
        for cadence in [Cadence::EveryTick, Cadence::Staggered] {
            let (plain, explainer) = (lower(&model, cadence), Explainer::new(&model, cadence));
            let probed = explainer.program();
            assert!(
                (&plain.state, &plain.inputs, &plain.uniforms) == (&probed.state, &probed.inputs, &probed.uniforms),
                "seed {seed}"
            );
        }
        let [native, interpreted] = [Backend::Native, Backend::Interpreter]
            .map(|backend| Behavior::from_model(model.clone(), &Loader::default().backend(backend)));
        assert!(native.code_origin().is_native(), "seed {seed}: {:?}", native.code_origin());

        // Threads share out only a world of many batches.
        let (count, threads) =
            if seed % 8 == 0 { (4099, &[1, 2, 8][..]) } else { (5 + 2 * seed as usize % 40, &[1][..]) };
        let expected = play(seed, &interpreted, count, 1, true);
        for &threads in threads {
            let differs = play(seed, &native, count, threads, false).iter().zip(&expected).position(|(a, b)| a != b);
            assert_eq!(differs, None, "seed {seed} on {threads} threads:\n{source}");
        }
    }
}

/// The hash and the events of each tick.
fn play(seed: u64, behavior: &Behavior, count: usize, threads: usize, explains: bool) -> Vec<(u64, Vec<Event>)> {
    let (sim, random) = (&mut Sim { world: World::new(seed), backend: Backend::Native }, &mut Rng::with_seed(seed));
    sim.set_threads(threads);
    let reach = 2.0 * (count as f32).sqrt();
    if seed % 4 == 1 {
        let mut spec = LevelSpec::flat([-40.0, -40.0, 40.0, 40.0]);
        spec.boxes = vec![Solid { min: [1.0, 0.0, -4.0], max: [3.0, 3.0, 4.0] }];
        sim.set_level(Level::new(spec).unwrap()).unwrap();
    }
    let ty = sim.add_type(behavior).unwrap();
    sim.set_think_every(ty, if seed % 3 == 1 { 3 } else { 1 }).unwrap();
    let players: Vec<Entity> = (0..3).map(|_| sim.player(spot(random, reach))).collect();
    let mut npcs: Vec<Entity> = (0..count).map(|_| sim.place(ty, spot(random, reach))).collect();
    for &npc in &npcs {
        sim.set_prop(npc, "k", extreme(random));
        sim.set_prop(npc, "group", f32::from(random.u8(..3)));
        sim.set_prop(npc, "faction", if random.bool() { "red" } else { "blue" });
        sim.set_prop(npc, "route", Vec::from_iter((0..random.usize(..4)).map(|_| spot(random, 2.0))));
    }
    let step = |tick| {
        for _ in 0..4 {
            meddle(sim, random, &mut npcs, &players, reach);
        }
        if !explains && tick % 7 == 3 {
            // The run that this one is compared with is unbroken.
            let snapshot = sim.snapshot();
            assert_eq!(sim.restore(&snapshot).unwrap().losses, [], "seed {seed}");
        }
        let watched = npcs[tick as usize % npcs.len()];
        sim.watch(explains.then_some(watched)).unwrap();
        sim.tick();
        if explains {
            assert_explained(sim, watched, seed);
        }
        (sim.hash(), sim.events().to_vec())
    };
    (0..TICKS).map(step).collect()
}

fn meddle(sim: &mut Sim, random: &mut Rng, npcs: &mut [Entity], players: &[Entity], reach: f32) {
    let (index, player) = (random.usize(..npcs.len()), players[random.usize(..players.len())]);
    let npc = npcs[index];
    match random.u8(..11) {
        0 => sim.set_fact(npc, "n", extreme(random)),
        1 => sim.set_fact(npc, "on", random.bool()),
        2 => sim.set_fact(npc, "who", npcs[random.usize(..npcs.len())]),
        3 => sim.set_position(player, spot(random, reach)).unwrap(),
        4 => sim.send(Message::Stimulus { pos: spot(random, reach), loudness: 6.0, kind: NoiseKind::Alarm }),
        5 => sim.send(Message::Damaged { npc, by: Some(player), amount: extreme(random).abs() }),
        6 => sim.send(Message::Trigger { npc, name: "go".into() }),
        7 => sim.set_asleep(npc, random.bool()).unwrap(),
        8 => {
            let ty = sim.type_of(npc);
            sim.remove(npc).unwrap();
            npcs[index] = sim.place(ty, spot(random, reach));
        }
        _ => {
            let open = random.choice(sim.open_actions());
            open.inspect(|action| sim.send(Message::Finish { token: action.token, ok: random.bool() }));
        }
    }
}

fn assert_explained(sim: &Sim, entity: Entity, seed: u64) {
    let npc = sim.npc(entity).unwrap();
    assert_eq!(sim.explanation().is_some(), npc.is_awake(), "seed {seed}");
    let Some(explanation) = sim.explanation() else { return };
    assert_eq!(explanation.thinking.path, npc.path()[1..], "seed {seed}");
    for slot in &explanation.thinking.slots {
        let current =
            slot.rules.iter().filter(|rule| matches!(rule.verdict, Verdict::Won | Verdict::Holding | Verdict::Kept));
        assert_eq!(
            Vec::from_iter(current.map(|rule| rule.name.as_str())),
            Vec::from_iter(npc.rule(slot.slot)),
            "seed {seed}"
        );
        assert!(
            slot.rules.iter().all(|rule| rule.clauses.is_empty() != (rule.verdict == Verdict::False)),
            "seed {seed}"
        );
        if let Some(winner) =
            slot.rules.iter().position(|rule| rule.verdict == Verdict::Won && !rule.summary.contains("priority"))
        {
            let is_passed_over = |verdict| matches!(verdict, Verdict::False | Verdict::CoolingDown);
            assert!(slot.rules[..winner].iter().all(|rule| is_passed_over(rule.verdict)), "seed {seed}");
        }
    }
}

fn spot(random: &mut Rng, reach: f32) -> Point {
    [(random.f32() * 2.0 - 1.0) * reach, 0.0, (random.f32() * 2.0 - 1.0) * reach]
}

fn extreme(random: &mut Rng) -> f32 {
    random.choice([0.0, -0.0, 0.5, 1.0, -2.0, 3.0, 7.25, 1e-42, 3e38, -3e38]).unwrap()
}
