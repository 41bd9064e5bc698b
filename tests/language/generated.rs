//! Generated programs that use every feature run alike on both back ends, at any thread count, and across restores.

mod edits;
mod source;
mod stage;

use npcc_core::lower::{Explainer, lower};
use npcc_core::program::Cadence;
use npcc_core::vocabulary::{ACTIONS, READS};
use npcc_runtime::thinking::Verdict;
use npcc_runtime::{Backend, Behavior, Entity, Event, Loader};

use crate::support::{Sim, checked, compile, module};
use stage::Stage;

const PROGRAMS: u64 = 24;
const TICKS: u64 = 30;

/// The seeds of a property test. `NPCC_SEEDS=FROM..TO` tries others.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("NPCC_SEEDS") else { return 0..count };
    let (from, to) = range.split_once("..").expect("NPCC_SEEDS is FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

/// A word that is added to the language must be added to the grammar in [`source`] too.
#[test]
fn the_programs_use_every_action_and_read() {
    let text: String = (0..PROGRAMS).map(source::fields).collect();
    let actions = ACTIONS.iter().map(|action| format!("act.{}", action.name));
    let reads = READS.iter().map(|read| format!("{}.{}", read.object, read.name));
    let is_used = |word: &str| text.split(word).skip(1).any(|after| !after.starts_with(char::is_alphabetic));
    let unused: Vec<String> = actions.chain(reads).filter(|word| !is_used(word)).collect();
    assert!(unused.is_empty(), "{unused:?}");
}

#[test]
fn back_ends_and_thread_counts_agree_and_explanations_name_the_real_winner() {
    for seed in seeds(PROGRAMS) {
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

/// A recording of a generated program in the interpreter, for another platform to replay, and its last hash.
pub fn recording(seed: u64) -> (Vec<u8>, u64) {
    let behavior = compile(&module(&source::fields(seed)), Backend::Interpreter);
    let mut stage = Stage::new(seed, &behavior, 5 + 7 * seed as usize);
    stage.sim.record_recent(60).unwrap();
    for _ in 0..4 * TICKS {
        stage.direct();
        stage.sim.tick();
    }
    (stage.sim.recent_recording().unwrap(), stage.sim.hash())
}

/// The hash and the events of each tick. It is either explained or broken up by restores.
fn play(seed: u64, behavior: &Behavior, count: usize, threads: usize, explains: bool) -> Vec<(u64, Vec<Event>)> {
    let mut stage = Stage::new(seed, behavior, count);
    stage.sim.set_threads(threads);
    let step = |tick| {
        stage.direct();
        let (sim, watched) = (&mut stage.sim, stage.npcs[tick as usize % count]);
        if !explains && tick % 7 == 3 {
            let snapshot = sim.snapshot();
            assert_eq!(sim.restore(&snapshot).unwrap().losses, [], "seed {seed}");
        }
        sim.watch(explains.then_some(watched)).unwrap();
        sim.tick();
        if explains {
            assert_explained(sim, watched, seed);
        }
        (sim.hash(), sim.events().to_vec())
    };
    (0..TICKS).map(step).collect()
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
