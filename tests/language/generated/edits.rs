//! Generated programs that are edited as they run.

use std::collections::BTreeSet;

use npcc_runtime::{Backend, Behavior, Event, Slot};

use super::stage::Stage;
use super::{seeds, source};
use crate::support::{Sim, compile, module};

fn compiled(fields: &str) -> Behavior {
    compile(&module(fields), Backend::Interpreter)
}

/// Puts something that is never used at the head of each list, so that all else moves.
fn with_additions(fields: &str) -> String {
    let rule = "rule('new').when(fact.extra.x.gt(1)).do(task.sequence([act.host('nap', {}), act.custom('new'), \
        act.signal('new'), act.playAnim('new').for(3), act.moveTo(query.far, prop.more)])).hold(3).cooldown(4),";
    let additions = [
        ("facts: {", "extra: t.point(),"),
        ("props: {", "more: t.num(), way: t.route([[1, 2, 3]]),"),
        ("hostActions: {", "nap: {},"),
        ("rules: $ => [", rule),
    ];
    let add = |text: String, (head, item)| text.replacen(head, &format!("{head} {item}"), 1);
    additions.into_iter().fold(fields.replace("t.enum(['a', 'b'])", "t.enum(['c', 'b', 'a'], 'a')"), add)
}

/// What a host can see of each NPC and thing.
fn appearances(sim: &Sim) -> Vec<String> {
    let facts = [
        "n",
        "m",
        "i",
        "heat",
        "on",
        "mood",
        "who",
        "spot",
        "total",
        "open",
        "alarm",
        "bossClock",
        "left",
        "pay",
        "owner",
    ];
    let appearance = |npc: npcc_runtime::Npc| {
        let value = |name| sim.fact(npc.npc_type(), name).ok().map(|field| npc.get(field).unwrap());
        let (rules, facts) = (Slot::ALL.map(|slot| npc.rule(slot)), facts.map(value));
        format!("{:?}", (npc.entity(), npc.pose(), rules, npc.path(), npc.anim(), facts))
    };
    sim.npcs().map(appearance).collect()
}

#[test]
fn a_save_goes_on_as_it_would_have_in_a_type_that_has_only_gained_things() {
    // An edit earns each NPC a think out of turn, which would show in a type that takes turns.
    for seed in seeds(30).filter(|seed| seed % 3 != 1) {
        let fields = source::fields(seed);
        let (old, new) = (compiled(&fields), compiled(&with_additions(&fields)));
        let [mut plain, mut edited] = [(); 2].map(|()| Stage::new(seed, &old, 24));
        for tick in 0..30 {
            if tick == 12 {
                let snapshot = edited.sim.snapshot();
                edited.sim.reload(edited.ty, &new).unwrap();
                assert_eq!(edited.sim.restore(&snapshot).unwrap().losses, [], "seed {seed}");
            }
            for stage in [&mut plain, &mut edited] {
                stage.direct();
                stage.sim.tick();
            }
            for (expected, got) in appearances(&plain.sim).into_iter().zip(appearances(&edited.sim)) {
                assert!(got == expected, "seed {seed}, tick {tick}:\n{got}\n{expected}\n{fields}");
            }
            assert_eq!(edited.sim.events(), plain.sim.events(), "seed {seed}, tick {tick}:\n{fields}");
        }
    }
}

#[test]
fn every_host_action_ends_once_through_reloads_from_any_program_to_any_other() {
    let toil = "rules: $ => [rule('toil').when(random().lt(0.3)).do(act.host('job', { size: 1, who: none })).hold(4),";
    let toiling = |seed| compiled(&source::fields(seed).replace("rules: $ => [", toil));
    let behaviors: Vec<Behavior> = seeds(12).map(toiling).collect();
    let mut starts = 0;
    for seed in 0..4 {
        let (mut stage, mut open) = (Stage::new(seed, &behaviors[0], 24), BTreeSet::new());
        for behavior in behaviors.iter().cycle().step_by([1, 5, 7, 11][seed as usize]).take(12) {
            stage.sim.reload(stage.ty, behavior).unwrap();
            for (_, event) in stage.sim.run(6) {
                match event {
                    Event::ActionStart { token, .. } => assert!(open.insert(token)),
                    Event::ActionCancel { token, .. } => assert!(open.remove(&token)),
                    _ => {}
                }
            }
            assert_eq!(open, stage.sim.open_actions().iter().map(|action| action.token).collect());
            starts += open.len();
        }
    }
    assert!(starts > 50, "only {starts} were open at a reload");
}
