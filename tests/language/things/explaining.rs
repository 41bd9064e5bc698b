//! What an explanation says of finds, messages and `update`.

use npcc_runtime::{Backend, Checkpoint, FindVerdict};

use super::{TREE, asker};
use crate::support::{ORIGIN, Sim};

#[test]
fn every_candidate_has_its_score_or_the_reason_that_it_lost() {
    let mut sim = Sim::new(Backend::Native);
    let options =
        "where: e => e.has(Job).and(e.as(Job).left.gt(fact.least)), filter: [q.seen()], claim: { name: 'work' }";
    let ty = sim.define(&format!("{}, senses: {{ sight: {{}} }}", asker(options)));
    let (rival, npc, tree) = (sim.place(ty, ORIGIN), sim.place(ty, ORIGIN), sim.define_thing(TREE));
    let trees = [1.0, 2.0, -3.0, 4.0, 5.0].map(|z| sim.place(tree, [0.0, 0.0, z]));
    sim.set_fact(trees[0], "left", 0.0);
    sim.watch(Some(npc)).unwrap();
    sim.run(3);
    let find = sim.explanation().unwrap().finds.remove(0);
    assert_eq!((find.answer, find.place, find.in_range), (Some(trees[3]), Some(0), 5));
    let weighed = Vec::from_iter(find.candidates[..4].iter().map(|it| (it.entity, it.score, it.verdict.clone())));
    let expected = [
        (trees[1], Some(-2.0), FindVerdict::Taken(vec![rival])),
        (trees[2], Some(-3.0), FindVerdict::NotSeen),
        (trees[3], Some(-4.0), FindVerdict::Best),
        (trees[4], Some(-5.0), FindVerdict::Outscored),
    ];
    assert_eq!(weighed, expected);
    let FindVerdict::Refused(clauses) = &find.candidates[4].verdict else { panic!("{find:?}") };
    assert_eq!(clauses[0].text, "e.as(job).left 0 is not > fact.least 0");
}

#[test]
fn a_thing_explains_its_messages_its_update_and_gone() {
    let mut sim = Sim::new(Backend::Native);
    let tree = sim.define_thing(&format!("{TREE}, gone: $ => fact.left.le(0)"));
    let (oak, player) = (sim.place(tree, ORIGIN), sim.player(ORIGIN));
    sim.send_message(oak, "chop", Some(player), &[("amount", 4.0.into())]).unwrap();
    sim.watch(Some(oak)).unwrap();
    sim.tick();
    let explanation = sim.explanation().unwrap();
    let (message, update) = (&explanation.messages[0], &explanation.thinking.updates[0]);
    assert_eq!((&*message.name, message.from, &message.args[0].1), ("chop", Some(player), &4.0.into()));
    assert_eq!([&update.fact, &update.before, &update.after], ["left", "10", "6"]);
    assert_eq!(
        Vec::from_iter(update.clauses.iter().map(|it| &*it.text)),
        ["fact.left is 10", "event.sum(chop).amount is 4"]
    );
    assert_eq!(explanation.thinking.gone.unwrap().clauses[0].text, "fact.left 6 is not <= 0");
}

#[test]
fn an_explanation_keeps_nothing_from_an_earlier_tick() {
    let mut sim = Sim::new(Backend::Interpreter);
    let (npc, corpse) = (sim.one("senses: { sight: {} }"), sim.define_thing(TREE));
    sim.player([0.0, 0.0, 3.0]);
    sim.watch(Some(npc)).unwrap();
    let mut start = Checkpoint::default();
    sim.checkpoint(&mut start);
    sim.tick();
    assert_eq!(sim.explanation().unwrap().sight.targets.len(), 1);

    sim.change_type(npc, corpse).unwrap();
    sim.tick();
    assert_eq!(sim.explanation().unwrap().sight.targets, []);

    sim.roll_back(&start).unwrap();
    sim.set_asleep(npc, true).unwrap();
    sim.run(2);
    assert!(sim.explanation().is_none());
}
