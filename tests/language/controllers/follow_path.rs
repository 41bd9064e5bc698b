//! Following a route.

use npcc_runtime::{Backend, Entity, Point};

use super::speed;
use crate::support::{ORIGIN, Sim, assert_near, gap};

/// A racer at the origin that may do 14 m/s, with more settings for its controller and its rule.
fn racer(settings: &str, rule: &str, route: &[Point]) -> (Sim, Entity) {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(&format!(
        r#"facts: {{ leg: t.int() }}, props: {{ track: t.route() }},
           movement: {{ speed: 14, accel: 20, controller: {{ kind: "follow-path", {settings} }} }},
           rules: $ => [rule("race").when(true).do(act.drive(99, {{ route: prop.track, index: fact.leg }})){rule}]"#
    ));
    sim.set_prop(npc, "track", route);
    (sim, npc)
}

/// The values that the index takes in turn.
fn legs(sim: &mut Sim, npc: Entity, ticks: u64) -> Vec<u32> {
    let mut legs = sim.series(ticks, |sim| sim.number(npc, "leg") as u32);
    legs.dedup();
    legs
}

fn flat<const N: usize>(points: [[i16; 2]; N]) -> [Point; N] {
    points.map(|[x, z]| [x.into(), 0.0, z.into()])
}

const SQUARE: [[i16; 2]; 4] = [[0, 0], [0, 60], [60, 60], [60, 0]];

#[test]
fn a_route_closes_into_a_loop_whatever_the_window() {
    for window in [2, 6] {
        let (mut sim, npc) = racer(&format!("window: {window}"), "", &flat(SQUARE));
        assert_eq!(legs(&mut sim, npc, 1800)[..6], [0, 1, 2, 3, 0, 1]);
    }
}

#[test]
fn round_a_circle_it_holds_the_speed_that_grip_allows_but_never_below_the_least() {
    let circle: Vec<Point> = (0..48)
        .map(|step| (step as f32 * 7.5).to_radians().sin_cos())
        .map(|(x, z)| [x * 16.0, 0.0, 16.0 - z * 16.0])
        .collect();
    for (settings, expected) in [("grip: 4", 8.0), ("grip: 0.01, minSpeed: 3", 3.0), ("grip: 99", 14.0)] {
        let (mut sim, npc) = racer(&format!("lookahead: 2, lookaheadGain: 0.1, {settings}"), "", &circle);
        sim.run(300);
        assert_near(&[speed(&sim, npc)], &[expected], 0.1);
        assert_near(&[gap(sim.pos(npc), [0.0, 0.0, 16.0])], &[16.0], 0.6);
    }
}

#[test]
fn it_is_flat_out_on_a_straight_and_has_braked_before_the_corner() {
    let (mut sim, npc) = racer("grip: 3", "", &flat(SQUARE));
    let run = sim.series(400, |sim| (sim.pos(npc)[2], speed(sim, npc)));
    let at = |z: f32| run.iter().find(|sample| sample.0 >= z).unwrap().1;
    assert_eq!(at(25.0), 14.0);
    assert!(at(54.0) < 5.5, "{}", at(54.0));
}

#[test]
fn it_aims_a_lookahead_along_the_route_and_farther_at_speed() {
    let (mut sim, npc) = racer("lookahead: 4, lookaheadGain: 0.5, loop: false", "", &flat([[3, 0], [3, 500]]));
    sim.set_host_moved(npc, true).unwrap();
    let slope = |sim: &Sim| sim.pose(npc).map(|pose| pose.vel[2] / pose.vel[0]).unwrap();
    let slopes = sim.series(200, slope);
    assert_near(&[slopes[0], slopes[199]], &[4.0 / 3.0, 11.0 / 3.0], 1e-3);
}

#[test]
fn the_index_carries_it_straight_over_a_crossing() {
    let eight = flat([[0, 0], [20, 20], [40, 40], [40, 20], [40, 0], [30, 10], [10, 30], [0, 40], [0, 20]]);
    let (mut sim, npc) = racer("window: 3, lookahead: 3", "", &eight);
    assert_eq!(legs(&mut sim, npc, 2000)[..11], [0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 1]);
}

#[test]
fn a_route_of_two_points_is_driven_there_and_back() {
    let (mut sim, npc) = racer("lookahead: 2", "", &flat([[0, 0], [0, 40]]));
    assert_eq!(legs(&mut sim, npc, 1200)[..4], [0, 1, 0, 1]);
}

#[test]
fn knocked_farther_off_than_recover_it_searches_the_whole_route() {
    for (recover, expected) in [(20, 2.0), (100, 0.0)] {
        let (mut sim, npc) = racer(&format!("window: 1, recover: {recover}"), "", &flat(SQUARE));
        sim.set_position(npc, [61.0, 0.0, 30.0]).unwrap();
        sim.tick();
        assert_eq!(sim.number(npc, "leg"), expected);
    }
}

#[test]
fn the_index_is_written_only_on_wins() {
    let (mut sim, npc) = racer("", ".hold(400)", &flat(SQUARE));
    assert_eq!(sim.changes(500, |_, _| {}, |sim| sim.number(npc, "leg")), "0@0 1@400");
}

#[test]
fn without_a_loop_it_stops_at_the_end_and_one_point_is_driven_to_and_none_stands() {
    let (line, point) = (flat([[0, 0], [0, 30], [0, 30], [20, 30]]), flat([[-9, 4]]));
    for (route, end) in [(&line[..], line[3]), (&point[..], point[0]), (&[], ORIGIN)] {
        let (mut sim, npc) = racer("loop: false", "", route);
        sim.run(900);
        assert!(gap(sim.pos(npc), end) <= 0.15 && speed(&sim, npc) == 0.0, "{:?}", sim.pose(npc));
    }
}
