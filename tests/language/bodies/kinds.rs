//! Fixed NPCs and flyers.

use std::f32::consts::FRAC_PI_2;

use npcc_runtime::Backend;

use super::walled;
use crate::support::{ORIGIN, Sim, assert_near, names};

#[test]
fn a_fixed_npc_stays_in_the_air_and_turns_to_a_goal_that_it_cannot_reach() {
    let mut sim = walled(&[]);
    let ty = sim.doer(
        "fixed: true",
        "task.sequence([task.selector([act.moveTo(fact.goal, 3).for(9), act.emitNoise(1)]), act.moveTo(fact.goal, 3)])",
    );
    let turret = sim.walker("fixed: true");
    let [camera, turret] = [ty, turret].map(|ty| sim.send_to(ty, [0.0, 4.0, 0.0], [9.0, 0.0, 0.0]));
    sim.push(turret, [9.0, 0.0, 0.0]).unwrap();
    sim.set_velocity(turret, [9.0, 0.0, 0.0]).unwrap();
    assert_eq!(sim.run(60).first().map(|(tick, event)| (*tick, event.name())), Some((1, "npc.noise")));
    assert_eq!([sim.pos(camera), sim.pos(turret)], [[0.0, 4.0, 0.0]; 2]);
    assert_near(&[sim.pose(turret).unwrap().yaw()], &[FRAC_PI_2], 1e-3);
}

#[test]
fn a_fixed_npc_that_avoids_is_gone_round_and_never_pushed() {
    let mut sim = Sim::new(Backend::Native);
    let (post, ogre) =
        (sim.doer("fixed: true, radius: 2, avoid: true", "act.idle()"), sim.walker("avoid: { mass: 99 }"));
    let (post, ogre) = (sim.place(post, [0.0, 0.0, 3.0]), sim.send_to(ogre, ORIGIN, [0.0, 0.0, 8.0]));
    assert!(sim.closest(400, post, ogre) > 2.25 && sim.flag(ogre, "arrived"));
    assert_eq!(sim.pos(post), [0.0, 0.0, 3.0]);
}

#[test]
fn a_flyer_passes_over_a_low_wall_and_round_a_tall_one() {
    for (top, detours, highest) in [(2.0, false, 5.1), (4.0, true, 3.1)] {
        let mut sim = walled(&[[-5.0, 4.0, 5.0, 6.0, top]]);
        let ty = sim.walker("fly: 3.1");
        let bat = sim.send_to(ty, ORIGIN, [0.0, 0.0, 10.0]);
        let flight = sim.series(500, |sim| sim.pos(bat));
        assert_eq!(flight.iter().any(|pos| pos[0].abs() > 5.0), detours);
        assert_near(&[flight[0][1], flight.iter().map(|pos| pos[1]).fold(0.0, f32::max)], &[3.1, highest], 1e-5);
        assert_near(&sim.pos(bat), &[0.0, 3.1, 10.0], 0.1);
        assert!(sim.flag(bat, "arrived"));
    }
}

#[test]
fn a_flyer_hovers_over_open_ground_and_a_shove_keeps_its_height() {
    for mut sim in [Sim::new(Backend::Native), walled(&[])] {
        let bat = sim.one("movement: { fly: 2 }");
        sim.push(bat, [10.0, 0.0, 0.0]).unwrap();
        sim.run(60);
        assert_near(&sim.pos(bat), &[2.5, 2.0, 0.0], 0.1);
    }
}

#[test]
fn height_does_not_count_between_a_flyer_and_a_walker() {
    let mut sim = walled(&[]);
    let hunt = "task.sequence([act.moveTo(fact.foe, 3).within(1), act.attack(fact.foe, 1.5, 30), act.idle()])";
    let [bat, cat] = ["fly: 6", ""].map(|movement| sim.doer(movement, hunt));
    let (bat, cat) = (sim.place(bat, ORIGIN), sim.place(cat, [5.0, 0.0, 0.0]));
    sim.set_fact(bat, "foe", cat);
    sim.set_fact(cat, "foe", bat);
    assert_eq!(names(&sim.run(120)), ["npc.attack"; 2]);
}
