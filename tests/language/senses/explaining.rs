//! Why a target is or is not seen.

use npcc_runtime::nav::Light;
use npcc_runtime::{Entity, SightVerdict};

use super::{SIGHT, probed};
use crate::support::{Sim, wall, yard};

/// What the NPC's sight makes of each target on the next tick, nearest first.
fn explained(sim: &mut Sim, npc: Entity) -> Vec<String> {
    sim.watch(Some(npc)).unwrap();
    sim.tick();
    let targets = sim.explanation().unwrap().sight.targets;
    assert_eq!(targets.iter().find(|target| target.is_seen()).map(|target| target.entity), sim.entity(npc, "who"));
    targets.iter().map(ToString::to_string).collect()
}

#[test]
fn each_player_is_told_the_first_test_that_it_fails() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: { range: 12, fov: 100, eyeHeight: 1, minLight: 0.25 } }");
    let mut spec = yard(&[wall(-0.5, 2.0, 0.5, 2.5)]);
    spec.lights.push(Light::new([0.0, 0.0, 4.0], 6.0));
    sim.enter(spec);
    let places =
        [[-2.0, 0.0, 0.0], [0.0, 0.0, 4.0], [3.0, 0.0, 4.0], [0.0, 0.0, 9.4], [0.0, 0.0, 10.0], [0.0, 0.0, 13.0]];
    let players = places.map(|pos| sim.player(pos));
    sim.set_visibility(players[4], 0.5).unwrap();
    let expected = [
        "not seen: 90.0 degrees off its heading, and the cone reaches 50",
        "not seen: 4.0 m away, but the level is in the way",
        "not seen: waiting for a ray, with 2 candidates and a maxRays of 1",
        "not seen: in a light of 0.10, and minLight is 0.25",
        "not seen: 10.00 m away, and the range is 6 m at a visibility of 0.5",
        "not seen: 13.00 m away, and the range is 12 m",
    ];
    assert_eq!(explained(&mut sim, npc), expected);
    assert_eq!(explained(&mut sim, npc)[2], "seen: 5.0 m away, 37 degrees off its heading");
    assert_eq!(explained(&mut sim, npc)[2], "seen: 5.0 m away, and still in view from an earlier ray");
}

#[test]
fn a_type_without_sight_says_so() {
    let (mut sim, npc) = probed(SIGHT, "senses: { hearing: {} }");
    sim.player([0.0, 0.0, 1.0]);
    assert_eq!(explained(&mut sim, npc), ["not seen: sight is off"]);
}

#[test]
fn of_many_npcs_only_the_nearest_few_and_those_seen_are_listed() {
    let (mut sim, npc) = probed(
        SIGHT,
        r#"factions: { names: ["red", "blue"], relations: [{ a: "red", b: "blue", v: -1 }] },
           senses: { sight: { range: 30 }, targets: "all", only: "hostile" }"#,
    );
    let ty = sim.type_of(npc);
    let others: Vec<_> = (1..=20).map(|z| sim.place(ty, [0.0, 0.0, z as f32])).collect();
    sim.set_prop(others[19], "faction", "blue");
    assert_eq!(explained(&mut sim, npc).len(), 6);
    let targets = sim.explanation().unwrap().sight.targets;
    assert!(matches!(targets[0].verdict, SightVerdict::Filtered { relation: 1.0 }));
    assert_eq!((targets[5].entity, targets[5].verdict), (others[19], SightVerdict::Seen));
}
