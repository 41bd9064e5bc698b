//! Tracking several targets at once.

use npcc_runtime::Entity;

use super::{AWAY, FAR, bearing, probed};
use crate::support::{Sim, assert_near};

const LIST: &[(&str, &str)] = &[
    ("count:num", "sensed.seenCount"),
    ("target:entity", "sensed.target"),
    ("first:entity", "sensed.seenAt(0).entity"),
    ("second:entity", "sensed.seenAt(1).entity"),
    ("third:entity", "sensed.seenAt(2).entity"),
    ("secondLevel:num", "sensed.seenAt(1).awareness"),
    ("secondDist:num", "sensed.seenAt(1).dist"),
    ("nearest:entity", "sensed.nearest"),
    ("nearestDist:num", "sensed.nearestDist"),
    ("most:entity", "sensed.mostAware"),
    ("mostLevel:num", "sensed.mostAwareLevel"),
    ("remembered:point", "memory.lastSeenPos"),
];

fn watcher(seen_max: u32, max_rays: u32) -> (Sim, Entity) {
    let senses = "sight: { range: 10, fov: 180, eyeHeight: 1 }, awareness: { sightRate: 0.5, decay: 0.25 }, memory: { forget: 99 }";
    probed(LIST, &format!("senses: {{ {senses}, seenMax: {seen_max}, maxRays: {max_rays} }}"))
}

fn entries(sim: &Sim, npc: Entity) -> [Option<Entity>; 3] {
    ["first", "second", "third"].map(|name| sim.entity(npc, name))
}

#[test]
fn close_and_central_comes_first_and_is_the_target_and_the_memory() {
    let (mut sim, npc) = watcher(2, 4);
    let [_cut, aside, ahead] = [[0.0, 0.0, 9.0], bearing(85.0, 3.0), [0.0, 0.0, 5.0]].map(|pos| sim.player(pos));
    sim.tick();
    assert_eq!((entries(&sim, npc), sim.number(npc, "count")), ([Some(ahead), Some(aside), None], 2.0));
    assert_eq!(["target", "nearest", "most"].map(|name| sim.entity(npc, name)), [ahead, aside, aside].map(Some));
    assert_near(
        &["secondLevel", "secondDist", "nearestDist", "mostLevel"].map(|name| sim.number(npc, name)),
        &[0.35, 3.0, 3.0, 0.35],
        1e-5,
    );
    assert_eq!(sim.point(npc, "remembered"), [0.0, 0.0, 5.0]);
}

#[test]
fn equal_salience_goes_to_the_lower_id() {
    let (mut sim, npc) = watcher(3, 3);
    let players = [2.0, -2.0, 2.0].map(|x| sim.player([x, 0.0, 4.0]));
    sim.tick();
    assert_eq!(entries(&sim, npc), players.map(Some));
}

#[test]
fn an_entry_out_of_view_fades_behind_the_rest_and_is_dropped_at_zero() {
    let (mut sim, npc) = watcher(3, 3);
    let [leaver, edge] = [5.0, 10.0].map(|z| sim.player([0.0, 0.0, z]));
    sim.run(3);
    sim.set_position(leaver, AWAY).unwrap();
    let second = |sim: &Sim| {
        (
            sim.entity(npc, "second"),
            sim.number(npc, "secondLevel"),
            sim.number(npc, "secondDist"),
            sim.entity(npc, "most"),
        )
    };
    let fading =
        [(Some(leaver), 0.5, 5.0, Some(leaver)), (Some(leaver), 0.25, 5.0, Some(leaver)), (None, 0.0, FAR, Some(edge))];
    assert_eq!(sim.series(3, second), fading);
    assert_eq!((sim.entity(npc, "first"), sim.number(npc, "mostLevel")), (Some(edge), 0.0), "in view, it stays at 0");
}

#[test]
fn a_fading_first_entry_is_no_target_and_a_removed_one_is_gone_at_once() {
    let (mut sim, npc) = watcher(3, 3);
    let [nearer, farther] = [1.0, 2.0].map(|z| sim.player([0.0, 0.0, z]));
    sim.run(2);
    [nearer, farther].into_iter().for_each(|player| sim.set_position(player, AWAY).unwrap());
    sim.tick();
    assert_eq!(["first", "target", "nearest"].map(|name| sim.entity(npc, name)), [Some(nearer), None, None]);
    assert_eq!(["count", "nearestDist"].map(|name| sim.number(npc, name)), [0.0, FAR]);
    sim.remove(nearer).unwrap();
    sim.tick();
    assert_eq!(entries(&sim, npc), [Some(farther), None, None]);
}

#[test]
fn rays_take_turns_and_an_untested_candidate_keeps_its_last_answer() {
    let (mut sim, npc) = watcher(3, 1);
    let [_, middle, _] = [6.0, 4.0, 2.0].map(|z| sim.player([0.0, 0.0, z]));
    assert_eq!(sim.series(3, |sim| sim.number(npc, "count")), [1.0, 2.0, 3.0]);
    let counts = [(); 3].map(|()| {
        sim.tick_with_rays(|rays, clear| clear[0] = rays[0].target != middle);
        sim.number(npc, "count")
    });
    assert_eq!(counts, [3.0, 2.0, 2.0]);
}
