//! Range, cone, filters and the choice of one target.

use npcc_runtime::{Backend, Message};

use super::{AWAY, FAR, SIGHT, bearing, probe, probed, seen_at};
use crate::support::{ORIGIN, Sim, assert_near, wall, yard};

#[test]
fn sight_runs_from_the_eye_to_the_chest_and_takes_in_its_range() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: { range: 13, eyeHeight: 6 } }");
    let player = sim.player([0.0, 0.0, 12.0]);
    sim.tick();
    assert_eq!((sim.entity(npc, "who"), sim.number(npc, "dist")), (Some(player), 13.0));
    assert_eq!(sim.point(npc, "at"), [0.0, 0.0, 12.0]);
    assert_eq!(seen_at(&mut sim, npc, player, [[0.0, 0.0, 12.001], [0.0, 5.0, 13.0]]), [false, true]);
}

#[test]
fn with_nothing_seen_the_target_is_none_far_off_and_at_its_own_feet() {
    for senses in ["{ sight: {} }", "{ hearing: {} }", "{ sight: { range: 2000 }, maxRays: 0 }"] {
        let (mut sim, npc) = probed(SIGHT, &format!("senses: {senses}"));
        sim.set_position(npc, [3.0, 1.0, 2.0]).unwrap();
        sim.player(AWAY);
        sim.tick();
        assert_eq!((sim.flag(npc, "seen"), sim.entity(npc, "who"), sim.number(npc, "dist")), (false, None, FAR));
        assert_eq!(sim.point(npc, "at"), [3.0, 1.0, 2.0]);
    }
}

#[test]
fn leaving_senses_out_sees_15_metres_and_120_degrees() {
    let (mut sim, npc) = probed(SIGHT, "senses: undefined");
    let player = sim.player(AWAY);
    let places = [bearing(0.0, 14.9), bearing(0.0, 15.0), bearing(-59.0, 5.0), bearing(-61.0, 5.0)];
    assert_eq!(seen_at(&mut sim, npc, player, places), [true, false, true, false]);
}

#[test]
fn the_cone_is_flat_and_takes_in_its_edges_and_straight_up() {
    let cases = [
        (90, [4.0, 0.0, 4.0], [4.01, 0.0, 4.0]),
        (180, [-4.0, 0.0, 0.0], [-4.0, 0.0, -0.01]),
        (270, [4.0, 0.0, -4.0], [3.99, 0.0, -4.0]),
    ];
    for (fov, edge, outside) in cases {
        let (mut sim, npc) = probed(SIGHT, &format!("senses: {{ sight: {{ fov: {fov} }} }}"));
        let player = sim.player(AWAY);
        let places = [edge, outside, [0.0, 9.0, 0.0], [0.0, -9.0, 0.0], [0.0, 12.0, 0.1]];
        assert_eq!(seen_at(&mut sim, npc, player, places), [true, false, true, true, true], "fov {fov}");
    }
}

#[test]
fn a_full_circle_has_no_blind_spot_at_any_heading() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: { fov: 360 } }");
    let player = sim.player(AWAY);
    for degrees in 0..360 {
        sim.set_yaw(npc, (degrees as f32).to_radians()).unwrap();
        assert_eq!(seen_at(&mut sim, npc, player, [bearing(degrees as f32 + 180.0, 7.0)]), [true], "{degrees}");
    }
}

#[test]
fn the_target_is_the_nearest_and_then_the_lower_id() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: {} }");
    let [_, first, second] = [[0.0, 0.0, 9.0], [1.0, 0.0, 5.0], [-1.0, 0.0, 5.0]].map(|pos| sim.player(pos));
    assert_eq!(sim.series(7, |sim| sim.entity(npc, "who")), [Some(first); 7]);
    sim.remove(first).unwrap();
    assert_eq!(sim.series(4, |sim| sim.entity(npc, "who"))[2..], [Some(second); 2]);
}

#[test]
fn close_range_is_all_round() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: { fov: 60, closeRange: 3, eyeHeight: 1 } }");
    let player = sim.player(AWAY);
    let places = [[0.0, 0.0, -3.0], [0.0, 0.0, -3.01], [2.0, 0.0, 0.0], [0.0, 0.0, 14.0]];
    assert_eq!(seen_at(&mut sim, npc, player, places), [true, false, true, true]);
}

#[test]
fn visibility_scales_both_ranges_for_players_and_npcs() {
    for is_player in [true, false] {
        let (mut sim, npc) =
            probed(SIGHT, r#"senses: { sight: { range: 10, closeRange: 2, eyeHeight: 1 }, targets: "all" }"#);
        let ty = sim.type_of(npc);
        let target = if is_player { sim.player(AWAY) } else { sim.place(ty, AWAY) };
        let places = [0.0, 5.0, 5.1, 20.0, -1.0, -1.1].map(|z| [0.0, 0.0, z]);
        for (visibility, expected) in
            [(0.5, [true, true, false, false, true, false]), (2.0, [true; 6]), (0.0, [false; 6])]
        {
            sim.set_visibility(target, visibility).unwrap();
            assert_eq!(seen_at(&mut sim, npc, target, places), expected, "visibility {visibility}");
        }
    }
}

#[test]
fn targets_widens_from_players_to_other_types_to_its_own_but_never_itself() {
    for (targets, expected) in [("players", 0), ("players+others", 1), ("all", 2)] {
        let (mut sim, npc) = probed(SIGHT, &format!(r#"senses: {{ sight: {{}}, targets: "{targets}" }}"#));
        let (own, other) = (sim.type_of(npc), sim.define(r#"name: "other""#));
        let all = [sim.player([0.0, 0.0, 9.0]), sim.place(other, [0.0, 0.0, 6.0]), sim.place(own, [0.0, 0.0, 3.0])];
        sim.tick();
        assert_eq!(sim.entity(npc, "who"), Some(all[expected]), "{targets}");
    }
}

#[test]
fn npcs_are_seen_where_they_stood_before_the_tick_even_asleep() {
    let mut sim = Sim::new(Backend::Native);
    let runner = sim.one("otherwise: $ => act.moveTo(point(0, 0, 99), 3)");
    let ty = probe(&mut sim, SIGHT, r#"name: "watcher", senses: { sight: {}, targets: "players+others" }"#);
    let watcher = sim.place(ty, [0.0, 0.0, -2.0]);
    sim.run(20);
    let before = sim.pos(runner);
    sim.tick();
    assert_eq!(sim.point(watcher, "at"), before);
    assert_ne!(sim.pos(runner), before);
    sim.set_asleep(runner, true).unwrap();
    sim.tick();
    assert_eq!(sim.entity(watcher, "who"), Some(runner));
}

#[test]
fn only_skips_targets_by_relation_so_a_friend_hides_no_foe() {
    let factions =
        r#"factions: { names: ["guard", "bandit", "town"], relations: [{ a: "guard", b: "bandit", v: -1 }] }"#;
    for (only, expected) in [("friendly", 0), ("not-friendly", 1), ("hostile", 2)] {
        let (mut sim, npc) =
            probed(SIGHT, &format!(r#"{factions}, senses: {{ sight: {{}}, targets: "all", only: "{only}" }}"#));
        let ty = sim.type_of(npc);
        let others = [("guard", 2.0), ("town", 4.0), ("bandit", 6.0)].map(|(faction, z)| {
            let other = sim.place(ty, [0.0, 0.0, z]);
            sim.set_prop(other, "faction", faction);
            other
        });
        sim.tick();
        assert_eq!(sim.entity(npc, "who"), Some(others[expected]), "{only}");
    }
}

#[test]
fn only_follows_each_npcs_faction_and_a_change_of_relation() {
    let (mut sim, guard) = probed(
        SIGHT,
        r#"factions: { names: ["guard", "bandit", "town"], player: "town", relations: [{ a: "bandit", b: "town", v: -1 }] },
           senses: { sight: {}, only: "hostile" }"#,
    );
    let ty = sim.type_of(guard);
    let bandit = sim.place(ty, ORIGIN);
    sim.set_prop(bandit, "faction", "bandit");
    sim.player([0.0, 0.0, 5.0]);
    sim.tick();
    assert_eq!([guard, bandit].map(|npc| sim.flag(npc, "seen")), [false, true]);
    sim.send(Message::Relation { a: "guard".into(), b: "town".into(), value: -0.5 });
    sim.tick();
    assert!(sim.flag(guard, "seen"));
}

#[test]
fn the_host_answers_all_rays_in_one_call() {
    let (mut sim, first) = probed(SIGHT, "senses: { sight: {} }");
    let ty = sim.type_of(first);
    let (second, _blind) = (sim.place(ty, [1.0, 0.0, 0.0]), sim.place(ty, AWAY));
    let (player, mut calls) = (sim.player([0.0, 0.0, 5.0]), 0);
    sim.tick_with_rays(|rays, clear| {
        calls += 1;
        assert_eq!(
            rays.iter().map(|ray| (ray.npc, ray.target)).collect::<Vec<_>>(),
            [(first, player), (second, player)]
        );
        assert_near(&[rays[1].from, rays[1].to].concat(), &[1.0, 1.6, 0.0, 0.0, 1.0, 5.0], 0.0);
        clear[1] = true;
    });
    assert_eq!((calls, sim.flag(first, "seen"), sim.flag(second, "seen")), (1, false, true));
}

#[test]
fn only_the_sixteen_nearest_ever_get_a_ray() {
    let (mut sim, npc) = probed(SIGHT, "senses: { sight: { range: 30 }, maxRays: 5 }");
    let players: Vec<_> = (1..=20).map(|z| sim.player([0.0, 0.0, z as f32])).collect();
    let mut asked = Vec::new();
    for _ in 0..4 {
        sim.tick_with_rays(|rays, _| asked.extend(rays.iter().map(|ray| ray.target)));
    }
    assert_eq!(asked, [&players[..16], &players[..4]].concat());
    assert!(!sim.flag(npc, "seen"));
}

#[test]
fn a_target_that_is_lost_in_any_way_gives_way_to_the_next_nearest_at_once() {
    for (list, way) in ["", "seenMax: 1"].into_iter().flat_map(|list| [0, 1, 2].map(|way| (list, way))) {
        let mut sim = Sim::new(Backend::Native);
        sim.enter(yard(&[]));
        let guard = sim.one(&format!(
            "senses: {{ sight: {{}}, {list} }}, facts: {{ who: t.entity() }}, update: $ => ({{ who: sensed.target }})"
        ));
        let nearest = sim.player([-1.0, 0.0, 2.0]);
        (2..7).for_each(|step| _ = sim.player([0.0, 0.0, 2.0 * step as f32]));
        let lose = |sim: &mut Sim, tick| match way {
            _ if tick != 15 => {}
            0 => sim.remove(nearest).unwrap(),
            1 => sim.set_position(nearest, [0.0, 0.0, -2.0]).unwrap(),
            _ => _ = sim.add_box(wall(-3.0, 1.4, -0.5, 1.6)).unwrap(),
        };
        let targets = sim.changes(24, lose, |sim| sim.entity(guard, "who").map_or(0, |who| who.id()));
        // A wall is noticed only when the nearest next has its ray.
        assert_eq!(targets, ["1@0 2@15", "1@0 2@15", "1@0 2@18"][way], "{list}");
    }
}
