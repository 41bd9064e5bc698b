//! `World::push`.

use npcc_runtime::{Backend, Error};

use super::walled;
use crate::support::{ORIGIN, Sim, assert_near};

#[test]
fn shoves_add_up_apart_from_walking_and_fall_by_drag() {
    let mut sim = Sim::new(Backend::Native);
    let ty = sim.walker("drag: 10");
    let [shoved, twin] = [0; 2].map(|_| sim.send_to(ty, ORIGIN, [0.0, 0.0, 9000.0]));
    (0..2).for_each(|_| sim.push(shoved, [5.0, 7.0, 0.0]).unwrap());
    sim.run(90);
    assert_near(&sim.pos(shoved), &[5.0, 0.0, sim.pos(twin)[2]], 0.1);
}

#[test]
fn a_shove_slides_along_a_wall_and_survives_a_restore() {
    let mut sim = walled(&[[0.5, -9.0, 1.0, 9.0, 3.0]]);
    let npc = sim.one("");
    sim.push(npc, [80.0, 0.0, 6.0]).unwrap();
    sim.run(3);
    let saved = sim.snapshot();
    sim.run(40);
    let end = sim.pos(npc);
    assert_near(&end, &[0.15, 0.0, 0.95], 0.05);
    sim.restore(&saved).unwrap();
    sim.run(40);
    assert_eq!(sim.pos(npc), end);
}

#[test]
fn the_host_finds_a_shove_in_the_velocity_of_one_that_it_moves() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one("movement: { drag: 60 }");
    sim.set_host_moved(npc, true).unwrap();
    sim.push(npc, [3.0, 0.0, 0.0]).unwrap();
    assert_near(&sim.series(5, |sim| sim.pose(npc).unwrap().vel[0]), &[3.0, 2.0, 1.0, 0.0, 0.0], 1e-5);
    assert_eq!(sim.pos(npc), ORIGIN);
}

#[test]
fn a_player_and_a_bad_velocity_are_refused_and_the_removed_are_forgotten() {
    let mut sim = Sim::new(Backend::Native);
    let (npc, player) = (sim.one(""), sim.player(ORIGIN));
    assert!(matches!(sim.push(player, [1.0; 3]), Err(Error::WrongType(_))));
    assert!(sim.push(npc, [f32::NAN; 3]).is_err());
    let ty = sim.type_of(npc);
    sim.push(npc, [30.0, 0.0, 0.0]).unwrap();
    sim.remove(npc).unwrap();
    sim.run(1);
    let next = sim.place(ty, ORIGIN);
    sim.run(1);
    assert_eq!(sim.pos(next), ORIGIN);
}
