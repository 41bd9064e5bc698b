//! Separation, alignment, cohesion and a goal.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use npcc_runtime::{Backend, NpcType, Point};

use super::{nearest_gaps, speed};
use crate::support::{ORIGIN, Sim, assert_near, gap};

/// Birds that reach any velocity at once, so that one tick shows what they want. The first `flying` fly.
fn birds(settings: &str, drive: &str, flying: u32) -> (Sim, NpcType) {
    let mut sim = Sim::new(Backend::Native);
    let ty = sim.define(&format!(
        r#"movement: {{ speed: 4, accel: 600, controller: {{ kind: "flock", {settings} }} }},
           rules: $ => [rule("fly").when(me.id.lt({flying})).do(act.drive({drive}))]"#
    ));
    (sim, ty)
}

/// The yaw of the velocity, in degrees, that a bird at the origin facing +Z takes among others facing +X.
fn first_turn(settings: &str, drive: &str, others: &[Point]) -> f32 {
    let (mut sim, ty) = birds(settings, drive, 1);
    let bird = sim.place(ty, ORIGIN);
    others.iter().for_each(|&pos| _ = sim.spawn(ty, pos, FRAC_PI_2).unwrap());
    sim.tick();
    let [x, _, z] = sim.pose(bird).unwrap().vel;
    x.atan2(z).to_degrees()
}

#[test]
fn a_lone_bird_sets_off_straight_ahead_at_the_lesser_of_its_two_speeds() {
    for (drive, expected) in [("3", 3.0), ("9", 4.0)] {
        let (mut sim, ty) = birds("", drive, 1);
        let bird = sim.spawn(ty, ORIGIN, -FRAC_PI_2).unwrap();
        let stranger = sim.define(r#"name: "stranger""#);
        sim.place(stranger, [-1.0, 0.0, 0.5]);
        sim.run(30);
        assert_near(&sim.pose(bird).unwrap().vel, &[-expected, 0.0, 0.0], 1e-4);
    }
}

#[test]
fn each_pull_is_added_to_the_heading_by_its_weight() {
    let turns = [
        first_turn("separation: 2, separationRadius: 2, alignment: 0, cohesion: 0", "3", &[[1.0, 0.0, 0.0]]),
        first_turn("separation: 0, alignment: 1, cohesion: 0", "3", &[[-3.0, 0.0, 0.0]]),
        first_turn("separation: 0, alignment: 0, cohesion: 2", "3", &[[-3.0, 0.0, 0.0]]),
        first_turn("goal: 1", "3, { to: point(50, 0, 0) }", &[]),
    ];
    assert_near(&turns, &[-45.0, 45.0, -45.0, 45.0], 0.01);
}

#[test]
fn neighbours_are_the_nearest_within_the_radius_with_ties_to_the_lower_id() {
    let cohere = |most: u32, others: &[Point]| {
        first_turn(&format!("separation: 0, alignment: 0, cohesion: 2, maxNeighbours: {most}"), "3", others)
    };
    let (left, right) = ([-3.0, 0.0, 0.0], [3.0, 0.0, 0.0]);
    let turns = [
        cohere(1, &[[4.0, 0.0, 0.0], left, right]),
        cohere(1, &[right, left]),
        cohere(2, &[[5.0, 0.0, 0.0], left, right]),
        cohere(8, &[[6.0, 0.0, 0.0]]),
        cohere(8, &[[6.01, 0.0, 0.0]]),
    ];
    assert_near(&turns, &[-45.0, 45.0, 0.0, 63.43, 0.0], 0.01);
}

#[test]
fn in_a_large_flock_each_bird_minds_exactly_its_eight_nearest() {
    let (mut sim, ty) = birds("separation: 0, alignment: 0, cohesion: 1", "3", 9999);
    let mut random = Rng::with_seed(1);
    let mut place = |index: u32| {
        let (side, x) = [(12, 0.0), (120, 0.0), (30, -7000.0)][index as usize % 3];
        [x + random.u32(..side) as f32, 0.0, random.u32(..side) as f32 + index as f32 / 1024.0]
    };
    let flock: Vec<_> = (0..600).map(&mut place).map(|pos| (sim.place(ty, pos), pos)).collect();
    sim.tick();
    for &(bird, pos) in &flock {
        let squared = |other: Point| (other[0] - pos[0]).powi(2) + (other[2] - pos[2]).powi(2);
        let mut near: Vec<_> = flock.iter().filter(|&&(other, at)| other != bird && squared(at) <= 36.0).collect();
        near.sort_by(|a, b| squared(a.1).total_cmp(&squared(b.1)));
        near.truncate(8);
        let pull =
            |axis: usize| near.iter().map(|(_, at)| at[axis] - pos[axis]).sum::<f32>() / 6.0 / near.len().max(1) as f32;
        let way = [pull(0), 0.0, 1.0 + pull(2)];
        assert_near(&sim.pose(bird).unwrap().vel, &way.map(|part| part * 3.0 / gap(way, ORIGIN)), 1e-3);
    }
}

#[test]
fn it_slows_in_step_with_the_distance_inside_arrive() {
    let (mut sim, ty) = birds("arrive: 8", "4, { to: point(0, 0, 2) }", 1);
    let bird = sim.place(ty, ORIGIN);
    sim.tick();
    assert_near(&[speed(&sim, bird)], &[1.0], 1e-4);
    sim.run(600);
    assert!(gap(sim.pos(bird), [0.0, 0.0, 2.0]) <= 0.1 && speed(&sim, bird) == 0.0);
}

#[test]
fn birds_let_go_in_one_place_part_and_then_fly_together() {
    let mut sim = Sim::new(Backend::Native);
    let ty = sim.define(r#"movement: { controller: { kind: "flock" } }, otherwise: $ => act.drive(3)"#);
    (0..30).for_each(|_| _ = sim.place(ty, ORIGIN));
    sim.run(900);
    let gaps = nearest_gaps(&sim);
    assert!(gaps.iter().all(|&gap| gap > 0.35), "{gaps:?}");
    assert!(gaps.iter().filter(|&&gap| gap < 3.0).count() >= 27, "{gaps:?}");
}
