//! What avoidance achieves. Walkers do not collide, so these bound how near they come.

use std::f32::consts::TAU;

use npcc_runtime::nav::LevelSpec;
use npcc_runtime::{Backend, Entity, Point};

use super::{nearest_gaps, speed};
use crate::support::{ORIGIN, Sim, assert_near, gap, wall};

const RADIUS: f32 = 0.35;
const PACE: f32 = 1.4;

struct Crowd {
    sim: Sim,
    walkers: Vec<(Entity, Point)>,
}

/// How a walk went.
#[derive(Debug)]
struct Outcome {
    /// When the last was done, if all were.
    ticks: Option<u64>,
    /// The mean share of walkers nearer to another than one radius, and the nearest that any two came.
    overlapping: f32,
    nearest: f32,
}

impl Crowd {
    fn new(settings: &str, walls: &[[f32; 4]], trips: impl IntoIterator<Item = (Point, Point)>) -> Self {
        let mut sim = Sim::new(Backend::Native);
        if !walls.is_empty() {
            let mut spec = LevelSpec::flat([-30.0, -20.0, 40.0, 20.0]);
            spec.boxes = walls.iter().map(|&[left, near, right, far]| wall(left, near, right, far)).collect();
            sim.enter(spec);
        }
        let ty = sim.define(&format!(
            r#"props: {{ goal: t.place([0, 0, 0]), pace: t.num({PACE}) }}, movement: {{ controller: {{ kind: "crowd", {settings} }} }},
               rules: $ => [rule("walk").when(prop.pace.gt(0)).do(act.drive(prop.pace, {{ to: prop.goal }}))]"#
        ));
        let walkers = trips.into_iter().map(|(from, to)| {
            let walker = sim.place(ty, from);
            sim.set_prop(walker, "goal", to);
            (walker, to)
        });
        Self { walkers: walkers.collect(), sim }
    }

    /// Walks until `done` holds of everyone's place and goal, or time is up.
    fn walk(&mut self, most_ticks: u64, done: impl Fn(Point, Point) -> bool) -> Outcome {
        let every = if self.walkers.len() > 9 { 60 } else { 1 };
        let (mut gaps, mut ticks) = (Vec::new(), None);
        while ticks.is_none() && self.sim.next_tick() + every <= most_ticks {
            self.sim.run(every);
            gaps.extend(nearest_gaps(&self.sim));
            ticks = self
                .walkers
                .iter()
                .all(|&(walker, goal)| done(self.sim.pos(walker), goal))
                .then(|| self.sim.next_tick());
        }
        let overlapping = gaps.iter().filter(|&&gap| gap < RADIUS).count() as f32 / gaps.len() as f32;
        Outcome { ticks, overlapping, nearest: gaps.into_iter().fold(f32::MAX, f32::min) }
    }
}

fn arrived(pos: Point, goal: Point) -> bool {
    gap(pos, goal) < 0.5
}

fn ticks_to_walk(metres: f32) -> u64 {
    (metres / PACE * 60.0) as u64
}

/// Places a metre apart, in rows of `across` that go back from x = -2.
fn ranks(count: usize, across: usize) -> impl Iterator<Item = Point> {
    (0..count).map(move |index| [-2.0 - (index / across) as f32, 0.0, (index % across) as f32 - across as f32 / 2.0])
}

const HEAD_ON: [(Point, Point); 2] = [([0.0, 0.0, -6.0], [0.0, 0.0, 6.0]), ([0.0, 0.0, 6.0], [0.0, 0.0, -6.0])];

#[test]
fn a_lone_walker_goes_straight_and_slows_in_step_inside_arrive() {
    let Crowd { mut sim, walkers } = Crowd::new("arrive: 4", &[], [(ORIGIN, [10.0, 0.0, 0.0])]);
    let run = sim.series(1200, |sim| sim.pose(walkers[0].0).unwrap());
    let at = |x: f32| run.iter().find(|pose| pose.pos[0] >= x).unwrap().vel;
    assert_near(
        &[at(3.0), at(8.0), run[1199].vel].concat(),
        &[PACE, 0.0, 0.0, PACE / 2.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        0.02,
    );
    assert!(gap(run[1199].pos, walkers[0].1) <= 0.1);
}

#[test]
fn with_no_goal_it_stands_still() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(r#"movement: { controller: { kind: "crowd" } }, otherwise: $ => act.drive(2)"#);
    sim.run(30);
    assert_eq!(sim.pos(npc), ORIGIN);
}

#[test]
fn two_meeting_head_on_steer_to_the_same_hand_and_pass() {
    let mut crowd = Crowd::new("", &[], HEAD_ON);
    let meeting = crowd.walk(600, |pos, _| pos[2].abs() < 0.1);
    let [first, second] = [0, 1].map(|index| crowd.sim.pos(crowd.walkers[index].0)[0]);
    assert!(meeting.nearest > 1.2 && first == -second, "{meeting:?}, at {first} and {second}");
    assert!(crowd.walk(ticks_to_walk(14.0), arrived).ticks.is_some());
}

#[test]
fn the_berth_follows_the_separation_radius_and_avoid_turns_it_off() {
    let berth = |settings| Crowd::new(settings, &[], HEAD_ON).walk(900, arrived).nearest;
    let berths = ["avoid: 0", "separationRadius: 1", "", "separationRadius: 3"].map(berth);
    assert!(berths[0] < 0.05 && berths[1] > 2.0 * RADIUS && berths.is_sorted(), "{berths:?}");
}

#[test]
fn a_walker_goes_round_one_who_stands_and_overtakes_one_who_dawdles() {
    for pace in [0.0, 0.4] {
        let mut crowd = Crowd::new("", &[], [(ORIGIN, [0.0, 0.0, 15.0]), ([0.0, 0.0, 3.0], [0.0, 0.0, 99.0])]);
        let (other, _) = crowd.walkers.pop().unwrap();
        crowd.sim.set_prop(other, "pace", pace);
        let outcome = crowd.walk(ticks_to_walk(18.0), arrived);
        assert!(outcome.ticks.is_some() && outcome.nearest > 2.0 * RADIUS, "{outcome:?} at {pace}");
    }
}

#[test]
fn walkers_in_one_place_are_parted() {
    let mut crowd = Crowd::new("", &[], [(ORIGIN, [0.0, 0.0, 50.0]); 40]);
    crowd.sim.run(300);
    assert!(nearest_gaps(&crowd.sim).into_iter().all(|gap| gap > RADIUS));
}

#[test]
fn a_circle_of_250_swaps_sides_within_three_times_the_straight_walk() {
    let radius = 30.0;
    let places =
        (0..250).map(|index| (index as f32 / 250.0 * TAU).sin_cos()).map(|(x, z)| [x * radius, 0.0, z * radius]);
    let mut crowd = Crowd::new("", &[], places.map(|from| (from, from.map(|part| -part))));
    let outcome = crowd.walk(3 * ticks_to_walk(2.0 * radius), arrived);
    assert!(outcome.ticks.is_some() && outcome.overlapping < 0.01, "{outcome:?}");
}

#[test]
fn five_hundred_leave_a_room_through_one_door() {
    let walls = [[0.0, -20.0, 0.5, -1.0], [0.0, 1.0, 0.5, 20.0]];
    let mut crowd = Crowd::new("", &walls, ranks(500, 25).map(|from| (from, [20.0, 0.0, 0.0])));
    let outcome = crowd.walk(12_000, |pos, _| pos[0] > 0.5);
    assert!(outcome.ticks.is_some() && outcome.overlapping < 0.01, "{outcome:?}");
}

#[test]
fn two_streams_share_a_door() {
    let walls = [[0.0, -20.0, 0.5, -1.0], [0.0, 1.0, 0.5, 20.0]];
    let both_ways =
        ranks(20, 5).flat_map(|[x, _, z]| [1.0, -1.0].map(|way| ([way * x, 0.0, z], [way * (x + 18.0), 0.0, 2.0 * z])));
    let outcome = Crowd::new("", &walls, both_ways).walk(5000, arrived);
    assert!(outcome.ticks.is_some() && outcome.overlapping < 0.01, "{outcome:?}");
}

#[test]
fn many_bound_for_one_point_settle_round_it() {
    let goal = [20.0, 0.0, 0.0];
    let mut crowd = Crowd::new("", &[], ranks(150, 10).map(|from| (from, goal)));
    assert!(crowd.walk(3600, |_, _| false).overlapping < 0.01);
    let before: Vec<_> = crowd.walkers.iter().map(|&(walker, _)| crowd.sim.pos(walker)).collect();
    crowd.sim.run(300);
    for (&(walker, _), before) in crowd.walkers.iter().zip(before) {
        let (now, speed) = (crowd.sim.pos(walker), speed(&crowd.sim, walker));
        assert!(gap(now, goal) < 7.0 && gap(now, before) < 0.2, "from {before:?} to {now:?}, at {speed} m/s");
    }
}

#[test]
fn those_who_have_arrived_let_others_through_to_their_places() {
    let outcome =
        Crowd::new("", &[], ranks(64, 8).map(|[x, _, z]| ([x, 0.0, z], [5.0 - x, 0.0, z]))).walk(3600, arrived);
    assert!(outcome.ticks.is_some() && outcome.overlapping < 0.01, "{outcome:?}");
}

#[test]
fn a_goal_behind_a_wall_is_reached_by_a_route() {
    let cup = [[4.0, -8.0, 5.0, 8.0], [-3.0, 7.0, 5.0, 8.0], [-3.0, -8.0, 5.0, -7.0]];
    let trips = ranks(12, 4).map(|[x, _, z]| ([x + 4.0, 0.0, z], [x + 14.0, 0.0, z]));
    let outcome = Crowd::new("", &cup, trips).walk(3000, arrived);
    assert!(outcome.ticks.is_some(), "{outcome:?}");
}
