//! What `movement.avoid` and the crowd controller achieve in numbers.

use fastrand::Rng;
use npcc_runtime::{Backend, Entity, Point};

use super::walled;
use crate::support::{ORIGIN, Sim, assert_near, gap};

const CROWD: (&str, &str) = (r#"controller: { kind: "crowd" }"#, "act.drive(1.5, { to: fact.goal })");
const AVOIDERS: (&str, &str) = ("avoid: true", "act.moveTo(fact.goal, 3)");

#[test]
fn types_of_one_layer_pass_by_their_radii_and_other_layers_pass_through() {
    let berth = |movement| {
        let mut sim = Sim::new(Backend::Native);
        let (man, other) = (sim.walker("avoid: true"), sim.walker(movement));
        let (a, b) = (sim.send_to(man, ORIGIN, [0.0, 0.0, 12.0]), sim.send_to(other, [0.0, 0.0, 12.0], ORIGIN));
        let berth = sim.closest(420, a, b);
        assert!(sim.flag(a, "arrived") && sim.flag(b, "arrived"), "{movement}");
        berth
    };
    assert!(berth("radius: 0.9, avoid: true") > 1.2);
    assert!(["avoid: { layer: 'spirit' }", "", "fly: 1, avoid: true"].map(berth).iter().all(|&berth| berth < 0.1));
}

#[test]
fn an_overlap_is_pushed_apart_by_mass_unless_the_heights_differ() {
    let mut sim = Sim::new(Backend::Native);
    let [light, heavy] = ["avoid: true", "avoid: { mass: 4 }"].map(|movement| sim.doer(movement, "act.idle()"));
    let (a, b, above) =
        (sim.place(light, ORIGIN), sim.place(heavy, [0.2, 0.0, 0.0]), sim.place(light, [0.0, 2.0, 0.0]));
    sim.run(60);
    assert_near(
        &[sim.pos(a), sim.pos(b), sim.pos(above)].concat(),
        &[-0.4, 0.0, 0.0, 0.3, 0.0, 0.0, 0.0, 2.0, 0.0],
        0.01,
    );
    assert_eq!(sim.pose(a).unwrap().yaw(), 0.0);
}

#[test]
fn nobody_is_pushed_off_a_ledge() {
    let mut sim = walled(&[[0.0, 0.0, 3.0, 3.0, 2.0]]);
    let ty = sim.doer("avoid: true", "act.idle()");
    (0..20).for_each(|_| _ = sim.place(ty, [1.5, 2.0, 1.5]));
    sim.run(200);
    assert!(sim.places().iter().all(|&[x, y, z]| y == 2.0 && (x - 1.5).abs().max((z - 1.5).abs()) < 1.16));
}

#[test]
fn the_host_gets_a_velocity_that_avoids() {
    let mut sim = Sim::new(Backend::Native);
    let ty = sim.walker("avoid: true");
    let npcs = [sim.send_to(ty, ORIGIN, [0.0, 0.0, 10.0]), sim.send_to(ty, [0.0, 0.0, 10.0], ORIGIN)];
    npcs.into_iter().for_each(|npc| sim.set_host_moved(npc, true).unwrap());
    for _ in 0..400 {
        sim.tick();
        for npc in npcs {
            let pose = sim.pose(npc).unwrap();
            sim.set_position(npc, [0, 1, 2].map(|axis| pose.pos[axis] + pose.vel[axis] / 60.0)).unwrap();
        }
        assert!(gap(sim.pos(npcs[0]), sim.pos(npcs[1])) > 0.65);
    }
    assert!(gap(sim.pos(npcs[1]), ORIGIN) < 0.11);
}

#[test]
fn a_heavy_body_goes_straight_through_light_ones() {
    let mut sim = Sim::new(Backend::Native);
    let (ogre, man) = (sim.walker("radius: 1, avoid: { mass: 20 }"), sim.doer("avoid: true", "act.idle()"));
    (0..150)
        .for_each(|index| _ = sim.place(man, [(index % 15 - 7) as f32 * 0.9, 0.0, 3.0 + (index / 15) as f32 * 0.9]));
    let ogre = sim.send_to(ogre, ORIGIN, [0.0, 0.0, 18.0]);
    let swerve = sim.series(900, |sim| sim.pos(ogre)[0].abs()).into_iter().fold(0.0, f32::max);
    assert!(swerve < 1.5 && sim.flag(ogre, "arrived"), "{swerve} m aside, at {:?}", sim.pos(ogre));
}

/// The share of bodies that overlap another by more than a fifth of their radii together.
fn overlapping(bodies: &mut [(Point, f32)]) -> f32 {
    bodies.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let mut overlaps = vec![false; bodies.len()];
    for (index, a) in bodies.iter().enumerate() {
        for (other, b) in bodies.iter().enumerate().skip(index + 1).take_while(|(_, b)| b.0[0] < a.0[0] + 2.0) {
            if gap(a.0, b.0) < 0.8 * (a.1 + b.1) {
                (overlaps[index], overlaps[other]) = (true, true);
            }
        }
    }
    overlaps.iter().filter(|&&overlaps| overlaps).count() as f32 / bodies.len() as f32
}

#[test]
fn two_thousand_of_three_sizes_close_on_a_player_with_little_overlap_and_come_to_rest() {
    let (mut sim, mut random) = (Sim::new(Backend::Native), Rng::with_seed(3));
    let (player, mut horde) = (sim.player(ORIGIN), Vec::<(Entity, f32)>::new());
    for (count, radius, mass, speed) in [(1400, 0.25, 1, 4.5), (500, 0.45, 3, 3.5), (100, 0.9, 12, 2.5)] {
        let movement = format!("radius: {radius}, speed: {speed}, avoid: {{ mass: {mass} }}");
        let ty = sim.doer(&movement, "act.moveTo(fact.foe, 9)");
        for _ in 0..count {
            let [x, z] = [0; 2].map(|_| random.f32() * 80.0 - 40.0);
            horde.push((sim.send_after(ty, [x, 0.0, z], player), radius));
        }
    }
    for second in 1..=22 {
        sim.run(60);
        let share = overlapping(&mut Vec::from_iter(horde.iter().map(|&(npc, radius)| (sim.pos(npc), radius))));
        assert!(share < 0.01, "{share} overlap after {second} s");
    }
    let moving = sim.moving(60, 0.05);
    assert!(moving < 20, "{moving} are still moving");
}

#[test]
fn a_walker_gets_by_one_who_has_stopped_in_a_doorway() {
    for (movement, action) in [CROWD, AVOIDERS] {
        for idle in [[0.5, 0.0, 0.0], [1.5, 0.0, 0.0]] {
            let mut sim = walled(&[[-1.0, -40.0, 1.0, -0.5, 3.0], [-1.0, 0.5, 1.0, 40.0, 3.0]]);
            let ty = sim.doer(movement, action);
            let (idler, passer) = (sim.send_to(ty, idle, idle), sim.send_to(ty, [-3.0, 0.0, -2.0], [4.0, 0.0, -2.0]));
            sim.run(1500);
            assert!(sim.flag(passer, "arrived") && sim.flag(idler, "arrived"), "{movement}: {:?}", sim.places());
        }
    }
}

#[test]
fn opposed_crowds_get_through_one_door() {
    for (movement, action) in [CROWD, AVOIDERS] {
        let (mut sim, mut random) =
            (walled(&[[-0.5, -40.0, 0.5, -1.0, 3.0], [-0.5, 1.0, 0.5, 40.0, 3.0]]), Rng::with_seed(5));
        let ty = sim.doer(movement, action);
        let trips = [-1.0, 1.0].repeat(60).into_iter().map(|side| {
            let (x, z) = (side * (5.0 + random.f32() * 15.0), random.f32() * 30.0 - 15.0);
            (sim.send_to(ty, [x, 0.0, z], [-x, 0.0, -z]), side)
        });
        let trips = Vec::from_iter(trips);
        let is_through = |_| {
            sim.run(300);
            trips.iter().all(|&(npc, side)| sim.pos(npc)[0] * side < -0.5)
        };
        assert!((0..30).any(is_through), "{movement}");
    }
}

#[test]
fn on_random_tile_maps_nobody_ends_stuck() {
    const SIDE: usize = 10;
    for seed in 0..24 {
        let (mut random, (movement, action)) = (Rng::with_seed(seed), [CROWD, AVOIDERS][seed as usize % 2]);
        let is_wall = Vec::from_iter((0..SIDE * SIDE).map(|tile| tile != 0 && random.u8(..100) < 28));
        let corner = |tile: usize| [(tile % SIDE) as f32, (tile / SIDE) as f32];
        let tiles =
            (0..SIDE * SIDE).filter(|&tile| is_wall[tile]).map(corner).map(|[x, z]| [x, z, x + 1.0, z + 1.0, 3.0]);
        let end = SIDE as f32;
        let border = [
            [-1.0, -1.0, end, 0.0, 3.0],
            [-1.0, 0.0, 0.0, end, 3.0],
            [end, -1.0, 11.0, end, 3.0],
            [-1.0, end, 11.0, 11.0, 3.0],
        ];
        let mut sim = walled(&Vec::from_iter(tiles.chain(border)));
        let ty = sim.doer(movement, action);

        let centre = |tile: usize| [corner(tile)[0] + 0.5, 0.0, corner(tile)[1] + 0.5];
        let mut open = largest_room(&is_wall, SIDE);
        random.shuffle(&mut open);
        let count = (open.len() / 4).min(14);
        let trips = Vec::from_iter((0..count).map(|index| (centre(open[index]), centre(open[count + index]))));
        let walkers = Vec::from_iter(trips.iter().map(|&(from, goal)| (sim.send_to(ty, from, goal), goal)));
        let are_there = |_| {
            sim.run(120);
            walkers.iter().all(|&(npc, goal)| gap(sim.pos(npc), goal) < 0.5)
        };
        assert!((0..90).any(are_there), "seed {seed}: {:?} are bound for {trips:?}", sim.places());
    }
}

/// The greatest set of open tiles that are joined by their sides.
fn largest_room(is_wall: &[bool], side: usize) -> Vec<usize> {
    let room = |first: usize| {
        let (mut room, mut next) = (vec![first], 0);
        while let Some(&tile) = room.get(next) {
            let touches =
                |other: &usize| (tile % side).abs_diff(other % side) + (tile / side).abs_diff(other / side) == 1;
            let more = Vec::from_iter(
                (0..is_wall.len()).filter(touches).filter(|other| !is_wall[*other] && !room.contains(other)),
            );
            room.extend(more);
            next += 1;
        }
        room
    };
    (0..is_wall.len()).step_by(3).filter(|&tile| !is_wall[tile]).map(room).max_by_key(Vec::len).unwrap()
}

#[test]
fn extreme_bodies_leave_every_pose_finite() {
    let mut sim = Sim::new(Backend::Native);
    for value in ["1e-38", "3e38"] {
        let movement = format!(
            "speed: 3e38, accel: 3e38, radius: {value}, height: {value}, drag: {value}, fly: {value}, avoid: {{ mass: {value} }}"
        );
        let ty = sim.doer(&movement, "act.moveTo(point(3e38, 0, me.id), 3e38)");
        for index in 0..60 {
            let npc = sim.place(ty, [(index / 20) as f32, 0.0, 0.0]);
            sim.push(npc, [1e9, 0.0, -1e9]).unwrap();
        }
    }
    sim.run(20);
    assert!(
        sim.npcs().map(|npc| npc.pose()).all(|pose| pose.pos.iter().chain(&pose.heading).all(|part| part.is_finite()))
    );
}
