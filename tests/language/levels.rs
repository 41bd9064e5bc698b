//! NPCs walking in levels.

use fastrand::Rng;
use npcc_runtime::nav::{Body, LevelSpec, Light, Link, Mask, RouteStatus, Solid, Terrain};
use npcc_runtime::{Backend, Entity, NpcType, Point, Value};

use crate::support::{ORIGIN, Sim, assert_near, gap, on_both_backends, wall, yard};

/// Rooms of 8 by 8 tiles, with a door in every wall.
fn rooms(side: usize) -> LevelSpec {
    let mask = Mask::from_fn(side, side, |x, z| (x % 8 == 0 && z % 8 != 4) || (z % 8 == 0 && x % 8 != 2)).unwrap();
    LevelSpec::from_terrain(Terrain::Mask(mask))
}

fn sim_in(level: LevelSpec) -> Sim {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(level);
    sim
}

/// A type that does `action` and notes how that goes. Its `goal` is a fact.
fn doer(sim: &mut Sim, action: &str, movement: &str) -> NpcType {
    sim.define(&format!(
        "facts: {{ goal: t.point(), arrived: t.bool(), unreachable: t.bool() }}, movement: {{ {movement} }},
         update: $ => ({{ arrived: me.arrived, unreachable: me.unreachable }}), otherwise: $ => {action}"
    ))
}

fn walker(sim: &mut Sim, movement: &str) -> NpcType {
    doer(sim, "act.moveTo(fact.goal, 100)", movement)
}

/// Its positions up to its arrival, which must come within `ticks`.
#[track_caller]
fn walk(sim: &mut Sim, npc: Entity, ticks: usize) -> Vec<Point> {
    let mut trail = Vec::new();
    while trail.len() < 2 || !sim.flag(npc, "arrived") {
        assert!(trail.len() < ticks, "stopped at {:?} with {:?} to go", sim.pos(npc), sim.route(npc));
        sim.tick();
        trail.push(sim.pos(npc));
    }
    trail
}

fn length(trail: &[Point]) -> f32 {
    trail.windows(2).map(|step| gap(step[0], step[1])).sum()
}

fn clearance([x, _, z]: Point, solid: &Solid) -> f32 {
    gap([x, 0.0, z], [x.clamp(solid.min[0], solid.max[0]), 0.0, z.clamp(solid.min[2], solid.max[2])])
}

#[test]
fn bodies_of_every_size_cross_random_levels_and_never_enter_a_wall() {
    let bodies = [(0.15, 0.5, 2.0, 8.0), (0.35, 1.8, 3.5, 8.0), (0.5, 1.8, 9.0, 12.0), (1.0, 2.5, 4.0, 100.0)];
    let mut sim = Sim::new(Backend::Native);
    let types = bodies.map(|(radius, height, speed, accel)| {
        walker(&mut sim, &format!("radius: {radius}, height: {height}, speed: {speed}, accel: {accel}"))
    });
    let mut walked = 0;
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let point = |rng: &mut Rng| [rng.f32() * 40.0 - 20.0, 0.0, rng.f32() * 40.0 - 20.0];
        let mut spec = yard(&[]);
        spec.cell_size = [0.25, 0.5, 1.0][seed as usize % 3];
        for _ in 0..rng.usize(15..50) {
            let ([x, _, z], mut size) = (point(rng), [rng.f32() * 12.0, rng.f32() * 2.0]);
            rng.shuffle(&mut size);
            let (bottom, top) = [(0.0, 3.0), (0.0, 3.0), (0.0, 0.3), (0.0, 1.0), (1.2, 1.5)][rng.usize(..5)];
            spec.boxes.push(Solid { min: [x, bottom, z], max: [x + size[0], top, z + size[1]] });
        }
        let boxes = spec.boxes.clone();
        sim.enter(spec);

        let mut npcs = Vec::new();
        for (&ty, (radius, height, ..)) in types.iter().zip(bodies).cycle().take(48) {
            let route = sim.level().unwrap().walkable(Body::new(radius, height)).route(point(rng), point(rng));
            let ends = [route.waypoints[0], route.waypoints[route.waypoints.len() - 1]].map(|end| end.position);
            if route.status == RouteStatus::Found {
                npcs.push((sim.send_to(ty, ends[0], ends[1]), radius, height));
            }
        }
        walked += npcs.len();
        while !npcs.is_empty() {
            sim.tick();
            assert!(sim.next_tick() < 6000 * (seed + 1), "seed {seed}: {:?} is stuck", sim.pos(npcs[0].0));
            for &(npc, radius, height) in &npcs {
                let pos = sim.pos(npc);
                let is_dropping = sim.level().unwrap().floor_at(pos) != Some(pos[1]);
                // On steps a wide body's edge may be over a floor that is two steps above its middle.
                let is_in_the_way =
                    |solid: &&Solid| solid.max[1] > pos[1] + 0.9 && solid.min[1] < pos[1] + height - 0.45;
                let nearest = boxes.iter().filter(is_in_the_way).map(|solid| clearance(pos, solid)).fold(9.0, f32::min);
                assert!(is_dropping || nearest >= radius - 0.02, "seed {seed}: radius {radius} at {pos:?}");
            }
            for (npc, ..) in npcs.extract_if(.., |(npc, ..)| sim.flag(*npc, "arrived")).collect::<Vec<_>>() {
                sim.remove(npc).unwrap();
            }
        }
    }
    assert!(walked > 600, "only {walked} walks");
}

#[test]
fn an_npc_does_not_stick_on_a_corner() {
    on_both_backends(|sim| {
        sim.enter(yard(&[wall(0.0, 0.0, 4.0, 4.0)]));
        let ty = walker(sim, "");
        // Each straight line meets the corner head on, or just clips it.
        for offset in [0.0, 0.2, -0.2, 4.0, 4.3, 4.69] {
            let npc = sim.send_to(ty, [-3.0 + offset, 0.0, -3.0], [7.0 + offset, 0.0, 7.0]);
            assert!(length(&walk(sim, npc, 400)) < 16.5, "offset {offset}");
        }
    });
}

#[test]
fn an_npc_turns_in_at_a_doorway_that_it_only_just_fits() {
    for movement in ["radius: 0.5, speed: 9, accel: 12", "radius: 0.5, speed: 1", "radius: 0.45, speed: 6, accel: 3"] {
        let sim = &mut sim_in(yard(&[wall(-20.0, 0.0, 0.0, 3.0), wall(1.0, 0.0, 20.0, 3.0)]));
        let ty = walker(sim, movement);
        let npc = sim.send_to(ty, [-8.0, 0.0, -0.7], [-4.0, 0.0, 3.7]);
        assert!(length(&walk(sim, npc, 1500)) < 17.6, "{movement}");
    }
}

#[test]
fn a_goal_against_a_wall_is_either_reached_or_reported() {
    let sim = &mut sim_in(yard(&[wall(-5.0, 5.0, 5.0, 6.0)]));
    let ty = walker(sim, "");
    let npcs: Vec<_> =
        (0..30).map(|step| sim.send_to(ty, [-3.0, 0.0, 0.0], [0.0, 0.0, 4.6 + step as f32 * 0.01])).collect();
    sim.run(400);
    for &npc in &npcs {
        assert!(sim.flag(npc, "arrived") != sim.flag(npc, "unreachable"), "{:?}", sim.point(npc, "goal"));
        assert_eq!(sim.pose(npc).unwrap().vel, ORIGIN);
    }
    assert!(sim.flag(npcs[12], "arrived") && sim.flag(npcs[20], "unreachable"));
}

#[test]
fn a_fast_npc_does_not_overshoot_a_waypoint_and_circle_it() {
    for movement in ["speed: 20, accel: 10", "speed: 60, accel: 100000", "speed: 12, accel: 2"] {
        let sim = &mut sim_in(yard(&[wall(-20.0, -6.0, 8.0, -5.0), wall(-8.0, 5.0, 20.0, 6.0)]));
        let (ty, from, to) = (walker(sim, movement), [-15.0, 0.0, -15.0], [15.0, 0.0, 15.0]);
        let planned = sim.level().unwrap().walkable(Body::default()).route(from, to).length;
        let npc = sim.send_to(ty, from, to);
        let walked = length(&walk(sim, npc, 2000));
        assert!(walked < 1.1 * planned, "{movement}: {walked} m for a route of {planned} m");
    }
}

#[test]
fn nothing_tunnels_through_a_thin_wall_or_is_pushed_off_a_ledge() {
    let mut spec = yard(&[Solid { min: [-5.0, -1.0, -5.0], max: [9.0, 0.0, 5.0] }, wall(5.0, -5.0, 5.01, 5.0)]);
    spec.ground = false;
    let sim = &mut sim_in(spec);
    let ty = doer(sim, "act.fleeFrom(fact.goal, 1000, 600)", "speed: 600, accel: 100000");
    for danger in [[-1.0, 0.0, 0.0], [-1.0, 0.0, -1.0], [1.0, 0.0, 0.3]] {
        let npc = sim.send_to(ty, ORIGIN, danger);
        sim.set_velocity(npc, [-danger[0] * 5000.0, 0.0, 0.0]).unwrap();
        for [x, y, z] in sim.series(30, |sim| sim.pos(npc)) {
            assert!(x.abs() < 4.66 && y == 0.0 && z.abs() < 4.66, "{x} {y} {z}");
        }
        assert!(sim.pos(npc)[0].abs() > 4.6);
    }
}

#[test]
fn an_npc_under_its_target_has_not_arrived_until_it_climbs() {
    let sim = &mut sim_in(yard(&[Solid { min: [-5.0, 2.8, -5.0], max: [5.0, 3.0, 5.0] }]));
    let ty = walker(sim, "");
    let npc = sim.send_to(ty, ORIGIN, [0.0, 3.0, 0.0]);
    assert!(!sim.series(60, |sim| sim.flag(npc, "arrived")).contains(&true));
    assert!(sim.flag(npc, "unreachable"));

    sim.add_link(Link { from: [5.5, 0.0, 0.0], to: [4.5, 3.0, 0.0], both_ways: true }).unwrap();
    let trail = walk(sim, npc, 600);
    assert!(trail.windows(2).all(|step| (0.0..0.06).contains(&(step[1][1] - step[0][1]))), "it climbs at its speed");
    assert_near(&sim.pos(npc), &[0.0, 3.0, 0.0], 0.1);
}

#[test]
fn an_npc_finishes_a_ladder_whatever_it_is_told_meanwhile() {
    let sim = &mut sim_in(yard(&[wall(2.0, -3.0, 8.0, 3.0)]));
    let ladder = sim.add_link(Link { from: [1.5, 0.0, 0.0], to: [2.5, 3.0, 0.0], both_ways: true }).unwrap();
    let npc = sim.one(r#"rules: $ => [rule("up").when(me.pos.y.lt(1)).do(act.moveTo(point(5, 3, 0), 3))]"#);
    while sim.pos(npc)[1] == 0.0 && sim.next_tick() < 200 {
        sim.tick();
    }
    sim.remove_link(ladder).unwrap();
    sim.run(200);
    assert_near(&sim.pos(npc), &[2.5, 3.0, 0.0], 0.2);
}

#[test]
fn a_door_shut_across_a_route_sends_the_npc_round_and_opening_it_brings_it_back() {
    let sim = &mut sim_in(yard(&[wall(-20.0, 5.0, -1.0, 6.0), wall(1.0, 5.0, 15.0, 6.0)]));
    let ty = walker(sim, "");
    let npc = sim.send_to(ty, [0.0, 0.0, -5.0], [0.0, 0.0, 12.0]);
    sim.run(60);
    assert_eq!(sim.route(npc).len(), 1);
    let door = sim.add_box(wall(-1.0, 5.0, 1.0, 6.0)).unwrap();
    sim.run(1);
    assert!(sim.route(npc)[0][0] > 15.0, "{:?}", sim.route(npc));
    let gate = sim.add_box(wall(15.0, 5.0, 20.0, 6.0)).unwrap();
    sim.run(3);
    assert!(sim.flag(npc, "unreachable"));
    sim.remove_box(gate).unwrap();
    sim.run(30);
    sim.remove_box(door).unwrap();
    assert!(walk(sim, npc, 400).iter().all(|pos| pos[0] < 5.0));
    assert!(sim.remove_box(door).is_err());
}

#[test]
fn a_box_put_on_an_npc_moves_it_aside() {
    let sim = &mut sim_in(yard(&[]));
    let npc = sim.one("");
    sim.add_box(wall(-0.5, -2.0, 1.5, 2.0)).unwrap();
    sim.run(1);
    assert_near(&sim.pos(npc), &[-0.85, 0.0, 0.0], 0.01);
}

#[test]
fn a_teleported_npc_finds_a_new_route() {
    let sim = &mut sim_in(yard(&[Solid { min: [-9.0, 2.8, -9.0], max: [9.0, 3.0, 9.0] }]));
    sim.add_link(Link { from: [9.5, 0.0, 0.0], to: [8.5, 3.0, 0.0], both_ways: true }).unwrap();
    let ty = walker(sim, "");
    let npc = sim.send_to(ty, [-5.0, 0.0, 0.0], ORIGIN);
    sim.run(10);
    sim.set_position(npc, [-5.0, 3.0, 0.0]).unwrap();
    walk(sim, npc, 800);
    assert_near(&sim.pos(npc), &ORIGIN, 0.1);
}

#[test]
fn a_chase_follows_its_target_round_walls() {
    let sim = &mut sim_in(rooms(48));
    let ty = sim.define("facts: { foe: t.entity() }, otherwise: $ => act.moveTo(fact.foe, 3.5)");
    let (npc, player) = (sim.place(ty, [4.0, 0.0, 4.0]), sim.player(ORIGIN));
    sim.set_fact(npc, "foe", Value::Entity(Some(player)));
    for tick in 0..1800 {
        sim.set_position(player, [20.0, 0.0, 4.0 + tick.min(1200) as f32 / 50.0]).unwrap();
        sim.tick();
    }
    assert!(gap(sim.pos(npc), sim.pos(player)) <= 0.1, "{:?}", sim.pos(npc));
}

#[test]
fn a_wanderer_strolls_all_over_what_it_can_reach() {
    let fence = wall(3.0, -20.0, 3.5, 20.0);
    for level in [None, Some(yard(&[fence]))] {
        let sim = &mut Sim::new(Backend::Native);
        let ty = doer(sim, "act.wander(me.home, 6, 2)", "");
        let is_fenced = level.map(|level| sim.enter(level)).is_some();
        let npc = sim.place(ty, ORIGIN);
        let (trail, flags): (Vec<_>, Vec<_>) =
            sim.series(6000, |sim| (sim.pos(npc), sim.flag(npc, "arrived"))).into_iter().unzip();
        assert!(trail.iter().all(|&pos| gap(pos, ORIGIN) < 6.3) && length(&trail) > 120.0 && !flags.contains(&true));
        assert!(trail.iter().any(|pos| pos[0] < -3.0) && trail.iter().any(|pos| pos[2].abs() > 3.0));
        assert_eq!(trail.iter().any(|pos| pos[0] > 2.7), !is_fenced);
    }
}

#[test]
fn a_routed_flight_gets_out_where_a_plain_one_is_cornered() {
    let sim = &mut sim_in(yard(&[wall(-2.0, 1.0, -1.5, 5.0), wall(1.5, 1.0, 2.0, 5.0), wall(-2.0, 5.0, 2.0, 5.5)]));
    let danger = [0.0, 0.0, -3.0];
    let [plain, routed, trapped] = ["12, 3", "12, 3, { route: true }", "90, 3, { route: true }"].map(|how| {
        let ty = sim.define(&format!(
            "facts: {{ goal: t.point(), cornered: t.bool() }}, otherwise: $ =>
                task.sequence([task.invert(act.fleeFrom(fact.goal, {how}).slot(\"move\")), task.set({{ cornered: true }})])"
        ));
        sim.send_to(ty, ORIGIN, danger)
    });
    sim.run(1200);
    assert_near(&sim.pos(plain), &[0.0, 0.0, 4.65], 0.02);
    assert!((12.0..13.0).contains(&gap(sim.pos(routed), danger)), "{:?}", sim.pos(routed));
    assert!(gap(sim.pos(trapped), danger) > 29.0, "{:?}", sim.pos(trapped));
    assert_eq!([plain, routed, trapped].map(|npc| sim.flag(npc, "cornered")), [true, false, true]);
}

#[test]
fn a_patrol_goes_round_walls_and_pauses_at_each_waypoint() {
    let sim = &mut sim_in(yard(&[wall(-2.0, 3.0, 2.0, 4.0)]));
    let npc = sim.one(
        "facts: { leg: t.int() }, props: { beat: t.route([[0, 0, 8], [0, 0, 0]]) },
         otherwise: $ => act.patrol(prop.beat, fact.leg, 2, { pause: 90 })",
    );
    let trail = sim.series(1000, |sim| sim.pos(npc));
    let stands: Vec<_> = trail.chunk_by(|a, b| a == b).filter(|run| run.len() > 5).collect();
    assert_eq!(stands.len(), 2);
    for (stand, waypoint) in stands.into_iter().zip([[0.0, 0.0, 8.0], ORIGIN]) {
        assert!((70..=95).contains(&stand.len()) && gap(stand[0], waypoint) < 0.5, "{} at {:?}", stand.len(), stand[0]);
    }
}

#[test]
fn dousing_a_torch_reroutes_a_sneak() {
    let sim = &mut sim_in(yard(&[]));
    let torch = sim.add_light(Light::new([0.0, 1.0, 8.0], 5.0)).unwrap();
    let ty = doer(sim, "act.moveTo(fact.goal, 3, { stealth: true })", "");
    let npc = sim.send_to(ty, [0.0, 0.0, -5.0], [0.0, 0.0, 18.0]);
    sim.run(5);
    assert!(sim.route(npc).iter().any(|pos| pos[0].abs() > 3.5), "{:?}", sim.route(npc));
    sim.set_lit(torch, false).unwrap();
    sim.run(1);
    assert_eq!(sim.route(npc).len(), 1);
}

#[test]
fn a_far_light_on_its_way_reroutes_a_sneak_within_about_a_second() {
    let sim = &mut sim_in(yard(&[]));
    sim.add_light(Light::new([-19.0, 1.0, -19.0], 1.0)).unwrap();
    let ty = doer(sim, "act.moveTo(fact.goal, 1, { stealth: true })", "");
    let npc = sim.send_to(ty, [0.0, 0.0, -18.0], [0.0, 0.0, 18.0]);
    sim.run(5);
    assert_eq!(sim.route(npc).len(), 1);
    sim.add_light(Light::new([0.0, 1.0, 8.0], 5.0)).unwrap();
    sim.run(66);
    assert!(sim.route(npc).iter().any(|pos| pos[0].abs() > 3.5), "{:?}", sim.route(npc));
}

#[test]
fn a_flickering_light_is_heard_of_every_two_seconds_and_its_last_state_counts() {
    let sim = &mut sim_in(yard(&[]));
    let torch = sim.add_light(Light::new([0.0, 1.0, 8.0], 5.0)).unwrap();
    let ty = doer(sim, "act.moveTo(fact.goal, 0.2, { stealth: true })", "");
    let npc = sim.send_to(ty, [0.0, 0.0, -3.0], [0.0, 0.0, 18.0]);
    let mut goes_straight = Vec::new();
    for flick in 0..41 {
        sim.set_lit(torch, flick % 2 == 1).unwrap();
        sim.run(6);
        goes_straight.push(sim.route(npc).len() == 1);
    }
    assert!(goes_straight.chunk_by(bool::eq).count() <= 4, "{goes_straight:?}");
    sim.run(120);
    assert_eq!(sim.route(npc).len(), 1);
}

/// The ticks until a crowd in one corner of many rooms all have routes to `goal(index)`.
fn ticks_to_serve(goal: impl Fn(usize) -> Point) -> usize {
    let sim = &mut sim_in(rooms(256));
    let ty = walker(sim, "");
    let start = |index: usize| [4.0 + (index % 10 * 8) as f32, 0.0, 4.0 + (index / 40 * 8) as f32];
    let npcs: Vec<_> = (0..400).map(|index| sim.send_to(ty, start(index), goal(index))).collect();
    (1..1000)
        .find(|_| {
            sim.tick();
            let served: Vec<_> = npcs.iter().map(|&npc| sim.route(npc).len() > 1).collect();
            assert!(served.is_sorted_by(|earlier, later| earlier >= later), "the oldest request is served first");
            sim.waiting_for_routes() == 0
        })
        .unwrap()
}

#[test]
fn requests_are_spread_over_ticks_and_one_goal_is_cheaper_than_many() {
    let apart = ticks_to_serve(|index| [250.0 + index as f32 / 100.0, 0.0, 252.0]);
    let together = ticks_to_serve(|_| [252.0, 0.0, 252.0]);
    assert!(together > 1 && 2 * together < apart, "{together} ticks for one goal, {apart} for many");
}

#[test]
fn one_far_search_is_spread_over_ticks_while_the_npc_walks_straight() {
    let sim = &mut sim_in(rooms(256));
    sim.set_route_budget(Some(50));
    let ty = walker(sim, "");
    let npc = sim.send_to(ty, [4.0, 0.0, 4.0], [252.0, 0.0, 252.0]);
    sim.run(5);
    assert_eq!(sim.waiting_for_routes(), 1);
    assert!(sim.pos(npc)[0] > 4.0 && sim.pos(npc)[0] == sim.pos(npc)[2]);
    walk(sim, npc, 12_000);
}

#[test]
fn a_host_moved_npc_is_steered_but_not_moved() {
    let sim = &mut sim_in(yard(&[wall(-3.0, 3.0, 3.0, 4.0)]));
    let ty = walker(sim, "");
    let npc = sim.send_to(ty, ORIGIN, [0.5, 0.0, 8.0]);
    sim.set_host_moved(npc, true).unwrap();
    for _ in 0..400 {
        let before = sim.pos(npc);
        sim.tick();
        let pose = sim.pose(npc).unwrap();
        assert!(pose.pos == before && clearance(before, &wall(-3.0, 3.0, 3.0, 4.0)) > 0.25, "{before:?}");
        sim.set_position(npc, [0, 1, 2].map(|axis| before[axis] + pose.vel[axis] / 60.0)).unwrap();
    }
    assert!(sim.flag(npc, "arrived"));
}

#[test]
fn a_move_chooses_stealth_for_itself_or_takes_its_types() {
    let cases = [
        ("", true, true),
        (", { stealth: false }", true, false),
        (", { stealth: true }", false, true),
        ("", false, false),
    ];
    let actions =
        cases.map(|(options, of_type, sneaks)| (format!("act.moveTo(fact.goal, 3{options})"), of_type, sneaks));
    for (action, of_type, sneaks) in actions.into_iter().chain([("act.drive(3, { to: fact.goal })".into(), true, true)])
    {
        let sim = &mut sim_in(yard(&[]));
        sim.add_light(Light::new([0.0, 1.0, 8.0], 5.0)).unwrap();
        let ty = doer(sim, &action, &format!("stealth: {of_type}, controller: {{ kind: 'crowd' }}"));
        let npc = sim.send_to(ty, [0.0, 0.0, -5.0], [0.0, 0.0, 18.0]);
        let trail = sim.series(400, |sim| sim.pos(npc));
        assert_eq!(trail.iter().any(|pos| pos[0].abs() > 3.0), sneaks, "{action} in a type with stealth: {of_type}");
    }
}

#[test]
fn with_no_way_through_an_npc_walks_right_up_to_the_wall() {
    let sim = &mut sim_in(yard(&[wall(-20.0, 5.0, 20.0, 6.0)]));
    let ty = walker(sim, "");
    let npc = sim.send_to(ty, [-6.0, 0.0, 0.0], [3.0, 0.0, 9.0]);
    sim.run(400);
    assert_near(&sim.pos(npc), &[3.0, 0.0, 4.65], 0.11);
    assert!(sim.flag(npc, "unreachable") && !sim.flag(npc, "arrived"));
}

#[test]
fn a_type_that_feels_for_walls_walks_straight_at_a_far_point() {
    let cases = [
        ("wallAhead: 0.6", 9.0, true),
        ("wallAhead: 0.6", 19.0, false),
        ("wallAhead: 0.6, sight: { range: 20 }", 19.0, true),
        ("", 19.0, true),
    ];
    for (senses, z, goes_round) in cases {
        let sim = &mut sim_in(yard(&[wall(-3.0, -8.0, 3.0, -7.0)]));
        let ty = sim.define(&format!("senses: {{ {senses} }}, otherwise: $ => act.moveTo(point(0, 0, {z}), 3)"));
        let npc = sim.place(ty, [0.0, 0.0, -10.0]);
        sim.run(300);
        assert_eq!(sim.pos(npc)[2] > -7.0, goes_round, "{senses}, to {z}");
    }
}

#[test]
fn a_strike_does_not_reach_another_floor() {
    for deed in ["act.attack(fact.foe, 3, 5)", "task.sequence([act.attack(fact.foe, 3, 5)])"] {
        on_both_backends(|sim| {
            let decks =
                [(1.0, 1.5), (-3.0, 3.0)].map(|(x, top)| Solid { min: [x, 0.0, -2.0], max: [x + 2.0, top, 2.0] });
            sim.enter(yard(&decks));
            let (npc, foe) =
                (sim.one(&format!("facts: {{ foe: t.entity() }}, otherwise: $ => {deed}")), sim.player(ORIGIN));
            sim.set_fact(npc, "foe", foe);
            let strikes = [[2.0, 1.5, 0.0], [-2.0, 3.0, 0.0]].map(|pos| {
                sim.set_position(foe, pos).unwrap();
                sim.run(10).len()
            });
            assert_eq!(strikes, [2, 0], "{deed}");
        });
    }
}

#[test]
fn a_controller_is_stopped_by_walls_like_any_other_move() {
    for (kind, options) in [("flock", ""), ("follow-path", ", { route: prop.track, index: fact.leg }")] {
        let sim = &mut sim_in(yard(&[wall(-3.0, 5.0, 3.0, 6.0)]));
        let npc = sim.one(&format!(
            "facts: {{ leg: t.int() }}, props: {{ track: t.route([[0, 0, 0], [0, 0, 19]]) }},
            movement: {{ controller: {{ kind: '{kind}' }} }}, otherwise: $ => act.drive(3{options})"
        ));
        sim.run(300);
        assert_near(&sim.pos(npc), &[0.0, 0.0, 4.65], 0.02);
    }
}
