//! When a move has arrived: among other bodies, after a runner, and beside walls.

use fastrand::Rng;
use npcc_runtime::{Backend, Event};

use super::walled;
use crate::support::{ORIGIN, Sim, gap, names};

const THEN_SAY_SO: &str =
    "task.sequence([task.selector([task.sequence([MOVE, act.emitNoise(1)]), act.custom('failed')]), act.idle()])";

/// The tick on which the move of [`THEN_SAY_SO`] succeeded, or the one on which it failed.
fn outcome(sim: &mut Sim, ticks: u64) -> Option<Result<u64, u64>> {
    sim.run(ticks)
        .first()
        .map(|(tick, event)| if matches!(event, Event::Noise { .. }) { Ok(*tick) } else { Err(*tick) })
}

#[test]
fn those_who_come_from_one_side_ring_a_player_and_stand_still() {
    let mut sim = Sim::new(Backend::Native);
    let (ty, player) = (sim.doer("avoid: true", "act.moveTo(fact.foe, 3)"), sim.player(ORIGIN));
    let pack = Vec::from_iter(
        (0..18).map(|index| sim.send_after(ty, [(index % 6) as f32 - 2.5, 0.0, -8.0 - (index / 6) as f32], player)),
    );
    sim.run(600);
    let places = sim.places();
    assert!(pack.iter().all(|&npc| sim.flag(npc, "arrived")));
    assert!(places.iter().all(|&pos| (0.65..2.6).contains(&gap(pos, ORIGIN))), "{places:?}");
    assert!(places.iter().filter(|pos| pos[2] > 0.2).count() >= 3, "none got round: {places:?}");
    sim.run(60);
    assert_eq!(sim.places(), places);

    sim.set_position(player, [20.0, 0.0, 0.0]).unwrap();
    sim.run(30);
    assert!(pack.iter().all(|&npc| !sim.flag(npc, "arrived")));
}

#[test]
fn a_fast_stream_settles_round_a_player_without_circling_on() {
    let reach_and_moving = |seed| {
        let (mut sim, mut random) = (Sim::new(Backend::Native), Rng::with_seed(seed));
        let (ty, player) =
            (sim.doer("speed: 6, radius: 0.3, avoid: true", "act.moveTo(fact.foe, 4)"), sim.player(ORIGIN));
        for _ in 0..80 {
            sim.send_after(ty, [random.f32() * 40.0 - 20.0, 0.0, -12.0 - random.f32() * 12.0], player);
        }
        sim.run(690);
        let reach = sim.places().into_iter().map(|pos| gap(pos, ORIGIN)).fold(0.0, f32::max);
        (reach, sim.moving(1, 0.001))
    };
    let (reaches, moving): (Vec<f32>, Vec<usize>) = (0..20).map(reach_and_moving).unzip();
    assert!(reaches.iter().sum::<f32>() / 20.0 < 4.7, "{reaches:?}");
    assert!(moving.iter().sum::<usize>() / 20 < 15, "{moving:?}");
}

#[test]
fn leaves_end_on_touching_unless_they_say_within() {
    for (within, succeeds) in [("", true), (".within(0.3)", false), (".within(1)", true)] {
        let mut sim = Sim::new(Backend::Native);
        let ty = sim.doer("avoid: true", &THEN_SAY_SO.replace("MOVE", &format!("act.moveTo(fact.foe, 3){within}")));
        let player = sim.player([0.0, 0.0, 5.0]);
        sim.send_after(ty, ORIGIN, player);
        assert_eq!(outcome(&mut sim, 600).map(|outcome| outcome.is_ok()), succeeds.then_some(true), "{within}");
    }
}

#[test]
fn all_get_to_one_spot_in_turn_or_end_beside_those_who_have() {
    for within in ["", ".within(0.4)"] {
        let mut sim = Sim::new(Backend::Native);
        let ty = sim.doer("avoid: true", &THEN_SAY_SO.replace("MOVE", &format!("act.moveTo(fact.goal, 3){within}")));
        (0..12).for_each(|index| _ = sim.send_to(ty, [index as f32 - 6.0, 0.0, -6.0], ORIGIN));
        assert_eq!(names(&sim.run(1800)), ["npc.noise"; 12], "{within}");
    }
}

#[test]
fn a_patrol_goes_on_past_a_player_who_stands_on_its_waypoint() {
    let mut sim = Sim::new(Backend::Native);
    let npc = sim.one(
        "movement: { avoid: true }, facts: { leg: t.int() }, props: { round: t.route([[0, 0, 5], [50, 0, 5]]) },
         otherwise: $ => act.patrol(prop.round, fact.leg, 3)",
    );
    sim.player([0.0, 0.0, 5.0]);
    sim.run(400);
    assert!(sim.pos(npc)[0] > 5.0);
}

#[test]
fn a_crowds_drive_arrives() {
    for mut sim in [Sim::new(Backend::Native), walled(&[])] {
        let ty = sim.doer("controller: { kind: 'crowd' }", "act.drive(1.5, { to: fact.goal })");
        let npc = sim.send_to(ty, ORIGIN, [4.0, 0.0, 0.0]);
        let changes = sim.changes(400, |_, _| {}, |sim| sim.flag(npc, "arrived"));
        assert!(changes.starts_with("false@0 true@") && changes.split(' ').count() == 2, "{changes}");
    }
}

#[test]
fn a_faster_chaser_catches_a_runner_whose_velocity_it_is_not_told() {
    for movement in ["speed: 6", "speed: 6, avoid: true"] {
        let mut sim = Sim::new(Backend::Native);
        let (ty, runner) = (sim.doer(movement, "act.moveTo(fact.foe, 6)"), sim.player([0.0, 0.0, 3.0]));
        let chaser = sim.send_after(ty, ORIGIN, runner);
        for tick in 0..600 {
            sim.set_position(runner, [0.0, 0.0, 3.0 + tick as f32 * 5.0 / 60.0]).unwrap();
            sim.tick();
        }
        assert!(gap(sim.pos(chaser), sim.pos(runner)) < 1.0, "{movement}: {:?}", sim.pos(chaser));
    }
}

#[test]
fn within_needs_no_wall_between_but_the_solid_that_the_goal_is_in() {
    let (wall, table) = ([0.0, -6.0, 0.2, 6.0, 3.0], [-0.1, -0.5, 0.9, 0.5, 0.9]);
    let attempt = |walls: &[[f32; 5]], backend| {
        let mut sim = walled(walls);
        sim.backend = backend;
        let ty = sim.doer("", &THEN_SAY_SO.replace("MOVE", "act.moveTo(fact.goal, 3).within(1.5)"));
        let npc = sim.send_to(ty, [-0.6, 0.0, 0.0], [0.6, 0.0, 0.0]);
        (outcome(&mut sim, 600), sim.pos(npc)[0])
    };
    for backend in [Backend::Native, Backend::Interpreter] {
        assert_eq!(attempt(&[], backend).0, Some(Ok(0)));
        assert_eq!(attempt(&[table], backend).0, Some(Ok(0)));
        assert!(matches!(attempt(&[wall], backend), (Some(Ok(200..)), 0.2..)));
        assert!(matches!(attempt(&[[0.0, -40.0, 0.2, 40.0, 3.0]], backend).0, Some(Err(..5))));
    }
}

#[test]
fn a_table_behind_a_wall_is_walked_round_to() {
    let mut sim = walled(&[[0.0, -6.0, 0.1, 6.0, 3.0], [0.2, -0.4, 1.0, 0.4, 0.9]]);
    let ty = sim.doer("", &THEN_SAY_SO.replace("MOVE", "act.moveTo(fact.goal, 3).within(1.5)"));
    let npc = sim.send_to(ty, [-0.5, 0.0, 0.0], [0.7, 0.0, 0.0]);
    assert!(matches!(outcome(&mut sim, 600), Some(Ok(200..))) && sim.pos(npc)[0] > 0.1);
}
