//! What is remembered and for how long, and the events that tell the host.

use npcc_runtime::{Backend, Event, NoiseKind};

use super::{AWAY, FAR, probed, sound};
use crate::support::{ORIGIN, Sim};

const MEMORY: &[(&str, &str)] = &[
    ("has:bool", "memory.has"),
    ("seenAgo:num", "memory.lastSeenAgo"),
    ("seenAt:point", "memory.lastSeenPos"),
    ("noiseAgo:num", "memory.lastNoiseAgo"),
    ("noiseAt:point", "memory.lastNoisePos"),
    ("alarm:bool", r#"memory.lastNoiseKind.is("alarm")"#),
];
const SENSES: &str = "senses: { sight: {}, hearing: {}, memory: { forget: 3 } }";

#[test]
fn a_sighting_is_kept_where_it_was_for_exactly_forget_ticks() {
    let (mut sim, npc) = probed(MEMORY, SENSES);
    let (player, last) = (sim.player([0.0, 0.0, 14.0]), [1.0, 0.0, 14.0]);
    let recall = |sim: &Sim| (sim.flag(npc, "has"), sim.number(npc, "seenAgo"), sim.point(npc, "seenAt"));
    sim.tick();
    sim.set_position(player, last).unwrap();
    assert_eq!(sim.series(1, recall), [(true, 0.0, last)]);
    sim.set_position(player, AWAY).unwrap();
    assert_eq!(sim.series(3, recall), [(true, 1.0, last), (true, 2.0, last), (false, FAR, ORIGIN)]);
}

#[test]
fn a_noise_is_kept_apart_with_its_kind() {
    let (mut sim, npc) = probed(MEMORY, SENSES);
    let at = [0.0, 1.0, -3.0];
    sound(&mut sim, at, 9.0, NoiseKind::Alarm);
    let recalled = sim.series(4, |sim| {
        (sim.flag(npc, "alarm"), sim.number(npc, "noiseAgo"), sim.point(npc, "noiseAt"), sim.flag(npc, "has"))
    });
    assert_eq!(
        recalled,
        [(true, 0.0, at, false), (true, 1.0, at, false), (true, 2.0, at, false), (false, FAR, ORIGIN, false)]
    );
}

#[test]
fn a_noise_that_passes_during_a_hold_is_still_remembered() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(
        r#"senses: { hearing: {}, memory: { forget: 8 } },
           rules: $ => [
             rule("start").when(sensed.heard).do(act.idle()),
             rule("recall").when(memory.lastNoiseAgo.lt(99)).do(act.idle()),
             rule("doze").when(true).do(act.wait(5)),
           ]"#,
    );
    let noise = |sim: &mut Sim, tick| {
        if tick == 2 {
            sound(sim, ORIGIN, 1.0, NoiseKind::Noise);
        }
    };
    assert_eq!(sim.changes(12, noise, |sim| sim.rule(npc)), "doze@0 recall@5 doze@10");
}

#[test]
fn the_forget_task_clears_both_memories_and_says_so() {
    let (mut sim, npc) = probed(
        MEMORY,
        r#"senses: { sight: {}, hearing: {}, memory: { forget: 600 }, events: true },
           rules: $ => [rule("shrug").when(memory.lastSeenAgo.eq(2)).do(task.forget())]"#,
    );
    let player = sim.player([0.0, 0.0, 5.0]);
    sound(&mut sim, ORIGIN, 9.0, NoiseKind::Alarm);
    sim.tick();
    sim.remove(player).unwrap();
    let events: Vec<_> = sim.run(3).iter().map(|(tick, event)| (*tick, event.name())).collect();
    assert_eq!(events, [(1, "npc.lost"), (2, "npc.forgot")]);
    assert_eq!((sim.flag(npc, "has"), sim.flag(npc, "alarm"), sim.number(npc, "noiseAgo")), (false, false, FAR));
}

/// Each event of some ticks, as its tick, name, target's id and z.
fn told(sim: &mut Sim, ticks: u64) -> Vec<String> {
    let describe = |(tick, event): (u64, Event)| match event {
        Event::Saw { target, pos, .. } | Event::Lost { target, pos, .. } => {
            format!("{tick} {} {:?} {}", event.name(), target.map(|target| target.id()), pos[2])
        }
        Event::Forgot { pos, .. } | Event::Heard { pos, .. } => format!("{tick} {} {}", event.name(), pos[2]),
        other => panic!("{other:?}"),
    };
    sim.run(ticks).into_iter().map(describe).collect()
}

#[test]
fn events_come_once_for_each_change_and_for_every_tick_with_a_noise() {
    let mut sim = Sim::new(Backend::Native);
    sim.one("senses: { sight: {}, hearing: {}, memory: { forget: 3 }, maxRays: 2, events: true }");
    sim.one(&format!(r#"name: "quiet", {SENSES}"#));
    let first = sim.player([0.0, 0.0, 8.0]);
    assert_eq!(told(&mut sim, 2), ["0 npc.saw Some(2) 8"]);
    sim.set_position(first, [0.0, 0.0, 7.0]).unwrap();
    assert!(told(&mut sim, 1).is_empty());
    let nearer = sim.player([0.0, 0.0, 4.0]);
    sim.set_position(first, [0.0, 0.0, 6.0]).unwrap();
    assert_eq!(told(&mut sim, 1), ["3 npc.lost Some(2) 7", "3 npc.saw Some(3) 4"]);
    sim.remove(nearer).unwrap();
    sim.set_position(first, AWAY).unwrap();
    assert_eq!(told(&mut sim, 5), ["4 npc.lost None 4", "6 npc.forgot 4"]);
    for expected in ["9 npc.heard 2", "10 npc.heard 2"] {
        sound(&mut sim, [0.0, 0.0, 1.0], 5.0, NoiseKind::Noise);
        sound(&mut sim, [0.0, 0.0, 2.0], 6.0, NoiseKind::Noise);
        assert_eq!(told(&mut sim, 1), [expected]);
    }
}

#[test]
fn with_a_seen_list_each_entry_has_its_own_events() {
    let mut sim = Sim::new(Backend::Native);
    sim.one("senses: { sight: {}, seenMax: 2, maxRays: 2, events: true }");
    let [near, far] = [4.0, 8.0].map(|z| sim.player([0.0, 0.0, z]));
    assert_eq!(told(&mut sim, 1), ["0 npc.saw Some(1) 4", "0 npc.saw Some(2) 8"]);
    sim.set_position(far, [0.0, 0.0, 2.0]).unwrap();
    assert!(told(&mut sim, 1).is_empty());
    sim.set_position(near, AWAY).unwrap();
    assert_eq!(told(&mut sim, 3), ["2 npc.lost Some(1) 4"]);
}
