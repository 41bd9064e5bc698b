//! `act.drive` under each controller.

mod crowd;
mod flock;
mod follow_path;
mod hordes;

use fastrand::Rng;
use npcc_runtime::{Backend, Entity};

use crate::support::{ORIGIN, Sim, gap};

fn speed(sim: &Sim, npc: Entity) -> f32 {
    gap(sim.pose(npc).unwrap().vel, ORIGIN)
}

/// The distance from each NPC to the nearest other.
fn nearest_gaps(sim: &Sim) -> Vec<f32> {
    let places: Vec<_> = sim.npcs().map(|npc| npc.pose().pos).collect();
    let nearest = |(index, a): (usize, &[f32; 3])| {
        let mut least = f32::MAX;
        for b in places[..index].iter().chain(&places[index + 1..]) {
            least = least.min((a[0] - b[0]) * (a[0] - b[0]) + (a[2] - b[2]) * (a[2] - b[2]));
        }
        least.sqrt()
    };
    places.iter().enumerate().map(nearest).collect()
}

#[test]
fn steering_gives_the_same_bits_on_any_threads_and_instructions_and_after_a_restore() {
    let world = |threads, lanes| {
        let (mut sim, mut random) = (Sim::new(Backend::Native), Rng::with_seed(1));
        sim.set_threads(threads);
        sim.limit_vector_width(lanes);
        let to = "to: point(me.id.mod(3).mul(20), 0, 30)";
        for (kind, options) in [("flock", to), ("crowd", to), ("follow-path", "route: prop.lap, index: fact.leg")] {
            let ty = sim.define(&format!(
                r#"name: "{kind}", facts: {{ leg: t.int() }}, props: {{ lap: t.route([[0, 0, 0], [40, 0, 0], [20, 0, 40]]) }},
                   movement: {{ controller: {{ kind: "{kind}" }} }},
                   rules: $ => [rule("go").when(me.id.mod(9).gt(0)).do(act.drive(2, {{ {options} }}))]"#
            ));
            // Whole metres make for ties of distance, and for NPCs in the same place.
            for _ in 0..1400 {
                sim.spawn(ty, [random.u8(..50).into(), 0.0, random.u8(..50).into()], random.f32() * 6.0).unwrap();
            }
        }
        let gone: Vec<_> = sim.npcs().map(|npc| npc.entity()).step_by(7).collect();
        gone.into_iter().for_each(|npc| sim.remove(npc).unwrap());
        let flock = sim.types().next().unwrap();
        (0..700).for_each(|_| _ = sim.place(flock, [9000.0, 0.0, random.f32() * 99.0]));
        sim
    };
    let [mut plain, mut threaded, mut restored] = [world(1, 16), world(3, 4), world(1, 8)];
    plain.run(10);
    restored.restore(&plain.snapshot()).unwrap();
    plain.run(10);
    restored.run(10);
    threaded.run(20);
    assert_eq!([threaded.hash(), restored.hash()], [plain.hash(); 2]);
}

#[test]
fn extreme_settings_and_goals_leave_every_pose_finite() {
    let near = ["neighbourRadius", "separationRadius", "arrive"];
    let kinds: [(&str, &[&str], &[&str]); 3] = [
        ("flock", &near, &["separation", "alignment", "cohesion", "goal"]),
        ("crowd", &near, &["avoid", "horizon"]),
        ("follow-path", &["lookahead", "lookaheadGain", "grip"], &["minSpeed", "recover", "arrive"]),
    ];
    for (kind, some, more) in kinds {
        for value in ["1e-38", "3e38"] {
            let settings: String = some.iter().chain(more).map(|name| format!("{name}: {value}, ")).collect();
            let options =
                if kind == "follow-path" { "route: prop.lap, index: fact.leg" } else { "to: point(3e38, 0, me.id)" };
            let mut sim = Sim::new(Backend::Native);
            let ty = sim.define(&format!(
                r#"facts: {{ leg: t.int(77) }}, props: {{ lap: t.route([[0, 0, 0], [0, 0, 0], [1e9, 0, 0]]) }},
                   movement: {{ speed: 3e38, accel: 3e38, radius: {value}, controller: {{ kind: "{kind}", {settings} }} }},
                   otherwise: $ => act.drive(3e38, {{ {options} }})"#
            ));
            (0..60).for_each(|index| _ = sim.place(ty, [(index / 20) as f32, 0.0, 0.0]));
            sim.run(20);
            for pose in sim.npcs().map(|npc| npc.pose()) {
                assert!(
                    pose.pos.iter().chain(&pose.heading).all(|part| part.is_finite()),
                    "{kind} at {value}: {pose:?}"
                );
            }
        }
    }
}
