//! Generators, filters and scores.

use std::f32::consts::FRAC_PI_2;

use npcc_runtime::nav::Solid;
use npcc_runtime::{Backend, Entity, Point};

use super::{answer, asker};
use crate::support::{ORIGIN, Sim, assert_near, gap, on_both_backends, yard};

const NORTH: Point = [0.0, 0.0, 6.0];
const EAST: Point = [6.0, 0.0, 0.0];
const SOUTH: Point = [0.0, 0.0, -6.0];
const WEST: Point = [-6.0, 0.0, 0.0];

fn candidates(sim: &Sim, npc: Entity) -> Vec<Point> {
    sim.query_reports(npc).unwrap()[0].candidates.iter().map(|candidate| candidate.pos).collect()
}

/// One NPC at the origin, a tick after it asked. With boxes, it is in a level.
fn asked(query: &str, boxes: &[[f32; 6]]) -> (Sim, Entity) {
    let mut sim = Sim::new(Backend::Native);
    if !boxes.is_empty() {
        sim.enter(yard(&Vec::from_iter(
            boxes.iter().map(|&[a, b, c, d, e, f]| Solid { min: [a, b, c], max: [d, e, f] }),
        )));
    }
    let npc = sim.one(&asker(query, ""));
    sim.run(1);
    (sim, npc)
}

fn generated(query: &str) -> Vec<Point> {
    let (sim, npc) = asked(query, &[]);
    candidates(&sim, npc)
}

fn chosen(query: &str, boxes: &[[f32; 6]]) -> Option<Point> {
    let (sim, npc) = asked(query, boxes);
    answer(&sim, npc)
}

fn verdicts(query: &str, boxes: &[[f32; 6]]) -> Vec<&'static str> {
    let (sim, npc) = asked(query, boxes);
    sim.query_reports(npc).unwrap()[0].candidates.iter().map(|candidate| candidate.verdict).collect()
}

#[test]
fn a_ring_starts_at_plus_z_and_turns_toward_plus_x_at_the_height_of_its_centre() {
    assert_eq!(generated("gen: q.ring(6, 4)"), [NORTH, EAST, SOUTH, WEST]);
    assert_eq!(generated("center: point(1, 2, 3), gen: q.ring(6, 1)"), [[1.0, 2.0, 9.0]]);
}

#[test]
fn around_spirals_by_the_golden_angle_from_one_radius_to_the_other() {
    let points = generated("gen: q.around(2, 10, 20)");
    let radii: Vec<f32> = points.iter().map(|&point| gap(point, ORIGIN)).collect();
    assert!(radii.len() == 20 && radii.is_sorted());
    assert_near(&[radii[0], radii[19]], &[2.0, 10.0], 1e-4);
    let yaws: Vec<f32> =
        points[..3].iter().map(|point| point[0].atan2(point[2]).to_degrees().rem_euclid(360.0)).collect();
    assert_near(&yaws, &[0.0, 137.508, 275.016], 1e-2);
}

#[test]
fn a_grid_includes_both_edges_even_when_its_step_does_not_divide_it() {
    let row = |query: &str| {
        generated(query).iter().take_while(|point| point[2] == -3.0).map(|point| point[0]).collect::<Vec<_>>()
    };
    assert_eq!(row("gen: q.grid(3, 2)"), [-3.0, -1.0, 1.0, 3.0]);
    assert_eq!(row("gen: q.grid(3, 2.5)"), [-3.0, -0.5, 2.0, 3.0]);
    assert_eq!(generated("gen: q.grid(0.3, 0.1)").len(), 49);
}

#[test]
fn candidates_past_the_cap_are_dropped() {
    let points = generated("gen: q.ring(6, 1024)");
    assert_eq!(points.len(), 256);
    assert!(points.iter().all(|point| point[0] >= 0.0 && point[2] > 0.0), "only the first quarter of the ring is left");
    assert_eq!(generated("gen: q.grid(1000000, 0.001)").len(), 256);
}

#[test]
fn an_arc_is_measured_from_its_facing_and_a_mirror_takes_half_of_it() {
    let plain = generated("facing: Math.PI / 2, gen: q.arc({ from: 0, to: 180, r0: 2, r1: 6, count: 3 })");
    assert_near(plain.as_flattened(), [[2.0, 0.0, 0.0], [0.0, 0.0, -4.0], WEST].as_flattened(), 1e-5);
    let mirrored = generated("facing: 0, gen: q.arc({ from: 90, to: 180, r0: 6, r1: 6, count: 4, mirror: true })");
    assert_eq!(mirrored, [EAST, SOUTH, WEST, SOUTH]);
}

#[test]
fn an_arc_faces_as_the_seen_target_did_before_the_tick_or_else_toward_the_npc() {
    let arc = asker(
        "center: point(0, 0, 10), gen: q.arc({ from: 0, to: 0, r0: 2, r1: 2, count: 1 })",
        r#"senses: { sight: {}, targets: "players+others" }"#,
    );
    for (target, expected) in [("nobody", [0.0, 0.0, 8.0]), ("player", [2.0, 0.0, 10.0]), ("npc", [-2.0, 0.0, 10.0])] {
        on_both_backends(|sim| {
            let (turner, npc) = (sim.define("otherwise: $ => act.face(point(0, 0, 99))"), sim.one(&arc));
            match target {
                "player" => _ = sim.spawn_player(NORTH, FRAC_PI_2).unwrap(),
                "npc" => _ = sim.spawn(turner, NORTH, -FRAC_PI_2).unwrap(),
                _ => {}
            }
            sim.run(1);
            assert_near(&answer(sim, npc).unwrap(), &expected, 1e-5);
        });
    }
}

#[test]
fn the_highest_sum_wins_and_ties_go_to_the_earlier() {
    let scored =
        |score: &str| chosen(&format!("from: point(20, 50, 0), gen: q.ring(6, 4), score: [{score}]"), &[]).unwrap();
    assert_eq!(scored(""), NORTH);
    assert_eq!(scored(r#"q.near("target")"#), EAST);
    assert_eq!(scored("q.far()"), WEST, "far measures from the target unless told");
    assert_eq!(scored(r#"q.dist("target", 25)"#), WEST, "distances ignore height");
    assert_eq!(scored(r#"q.dist("target", 21)"#), NORTH);
    assert_eq!(scored(r#"q.far(), q.near("target"), q.near("target")"#), EAST);
    assert_eq!(chosen("center: point(9, 0, 0), gen: q.ring(6, 4), score: [q.near()]", &[]), Some([3.0, 0.0, 0.0]));
    assert_eq!(
        chosen(r#"center: point(9, 0, 0), gen: q.grid(2, 2), score: [q.near("center")]"#, &[]),
        Some([9.0, 0.0, 0.0])
    );
}

#[test]
fn from_is_the_seen_target_unless_given() {
    on_both_backends(|sim| {
        let npc = sim.one(&asker("gen: q.ring(6, 4), score: [q.far()]", "senses: { sight: {} }"));
        sim.player([1.0, 0.0, 9.0]);
        sim.run(1);
        assert_eq!(answer(sim, npc), Some(SOUTH));
    });
}

#[test]
fn jitter_is_a_replayable_draw_that_differs_between_npcs() {
    on_both_backends(|sim| {
        let ty = sim.define(&asker("gen: q.ring(6, 4), score: [q.jitter()]", ""));
        let npcs = [(); 32].map(|()| sim.place(ty, ORIGIN));
        sim.run(1);
        assert!(
            [NORTH, EAST, SOUTH, WEST].iter().all(|&point| npcs.iter().any(|&npc| answer(sim, npc) == Some(point)))
        );
        let reports = npcs.iter().flat_map(|&npc| sim.query_reports(npc).unwrap());
        assert!(
            reports
                .flat_map(|report| report.candidates)
                .all(|candidate| (0.0..1.0).contains(&candidate.score.unwrap()))
        );
    });
}

#[test]
fn a_range_includes_both_its_ends() {
    let ranged =
        |range: &str| verdicts(&format!("from: point(0, 9, 6), gen: q.ring(6, 4), filter: [q.range({range})]"), &[]);
    assert_eq!(ranged(r#"12, 99, "target""#), ["out of range", "out of range", "chosen", "out of range"]);
    assert_eq!(ranged(r#"0, 0, "target""#), ["chosen", "out of range", "out of range", "out of range"]);
}

#[test]
fn open_ground_is_clear_visible_and_reached_in_a_straight_line() {
    let filtered = |filter: &str| chosen(&format!("from: point(9, 0, 0), gen: q.ring(6, 4), filter: [{filter}]"), &[]);
    assert_eq!(filtered(r#"q.clear(), q.reachable(6), q.visible("target")"#), Some(NORTH));
    assert_eq!([filtered("q.reachable(5.9)"), filtered(r#"q.hidden("target")"#)], [None, None]);
}

#[test]
fn clear_needs_room_for_the_body_and_never_climbs_a_box() {
    let (on_north, beside_east) = ([-1.0, 0.0, 5.0, 1.0, 1.0, 7.0], [6.2, 0.0, -1.0, 7.0, 3.0, 1.0]);
    let query = "gen: q.ring(6, 4), filter: [q.clear()]";
    assert_eq!(verdicts(query, &[on_north, beside_east]), ["not clear", "not clear", "chosen", "outscored"]);
    assert_eq!(chosen("gen: q.ring(25, 4), filter: [q.clear()]", &[on_north]), None, "outside the bounds");
}

#[test]
fn candidates_follow_the_floor_up_a_stair() {
    let stairs = [1.0, 2.0, 3.0, 4.0].map(|step| [-3.0, 0.0, step, 3.0, 0.25 * step, 9.0]);
    assert_eq!(chosen("gen: q.ring(6, 4), filter: [q.clear(), q.reachable(8)]", &stairs), Some([0.0, 1.0, 6.0]));
}

#[test]
fn reachable_and_path_measure_the_way_round() {
    let wall = [[-8.0, 0.0, 2.0, 8.0, 3.0, 3.0]];
    let pair = |rest: &str| chosen(&format!("center: point(0, 0, -1), gen: q.ring(7, 2), {rest}"), &wall);
    let far_but_straight = Some([0.0, 0.0, -8.0]);
    assert_eq!(pair("filter: [q.reachable(25)], score: [q.near()]"), Some(NORTH));
    assert_eq!(pair("filter: [q.reachable(15)], score: [q.near()]"), far_but_straight);
    assert_eq!(pair("score: [q.path()]"), far_but_straight);
    assert_eq!(
        verdicts("gen: q.ring(6, 2), score: [q.path()]", &[[-20.0, 0.0, 2.0, 20.0, 3.0, 3.0]]),
        ["not reachable", "chosen"]
    );
}

#[test]
fn rays_run_from_the_eye_to_above_the_candidate() {
    let low_wall = [[-2.0, 0.0, 6.5, 2.0, 1.3, 7.0]];
    let hidden = |rest: &str| {
        chosen(&format!(r#"from: point(0, 0, 12), gen: q.ring(6, 1), filter: [q.hidden("target")], {rest}"#), &low_wall)
    };
    assert_eq!([hidden(""), hidden("height: 1.5"), hidden("eyeHeight: 9")], [Some(NORTH), None, None]);
    assert_eq!(
        chosen(r#"from: point(0, 0, 12), gen: q.ring(6, 4), filter: [q.visible("target")]"#, &low_wall),
        Some(EAST)
    );
}

#[test]
fn rays_go_to_the_best_scores_first_and_running_out_is_a_failure() {
    let wall = [[-2.0, 0.0, -4.0, 2.0, 3.0, -3.0]];
    let query =
        |rest: &str| format!(r#"from: point(0, 0, 12), gen: q.ring(6, 4), filter: [q.hidden("target")], {rest}"#);
    assert_eq!(verdicts(&query("rays: 2"), &wall), ["not hidden", "not hidden", "out of rays", "out of rays"]);
    assert_eq!(chosen(&query("rays: 2"), &wall), None);
    assert_eq!(
        [chosen(&query("rays: 3"), &wall), chosen(&query("rays: 1, score: [q.far()]"), &wall)],
        [Some(SOUTH); 2]
    );
}
