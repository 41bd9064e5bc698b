//! Targets and waypoints that cannot be reached.

use npcc_runtime::nav::{Level, LevelSpec, Solid};

use crate::support::{ORIGIN, Sim, gap, on_both_backends};

/// A yard that a wall cuts in two at z = 5.
fn cut_in_two(sim: &mut Sim) {
    let mut spec = LevelSpec::flat([-20.0, -20.0, 20.0, 20.0]);
    spec.boxes = vec![Solid { min: [-20.0, 0.0, 5.0], max: [20.0, 3.0, 6.0] }];
    sim.set_level(Level::new(spec).unwrap()).unwrap();
}

#[test]
fn eight_unreachable_targets_are_remembered_wherever_their_leaves_are() {
    for gaps in [0, 3, 7] {
        on_both_backends(|sim| {
            cut_in_two(sim);
            let npc = sim.one(&format!(
                "facts: {{ never: t.bool() }}, otherwise: $ => task.selector([
                    ...Array.from({{ length: 8 }}, (_, i) => [
                        act.moveTo([i * 3 - 10, 0, 10], 2),
                        ...Array.from({{ length: {gaps} }}, () => task.sequence([task.check(fact.never), act.moveTo(me.home, 2)])),
                    ]).flat(),
                    act.idle().named('give up')])"
            ));
            let gives_up = sim.series(200, |sim| sim.npc(npc).unwrap().path().len() == 2);
            assert!(gives_up.iter().filter(|&&it| it).count() > 100, "with {gaps} leaves between each two");
        });
    }
}

#[test]
fn a_patrol_goes_as_near_as_it_can_to_an_unreachable_waypoint_and_then_on() {
    for deed in
        ["act.patrol(prop.route, fact.leg, 3)", "task.succeed(act.patrol(prop.route, fact.leg, 3, { pause: 5 }))"]
    {
        on_both_backends(|sim| {
            cut_in_two(sim);
            let npc =
                sim.one(&format!("facts: {{ leg: t.int() }}, props: {{ route: t.route() }}, otherwise: $ => {deed}"));
            sim.set_prop(npc, "route", vec![[0.0, 0.0, 12.0], [6.0, 0.0, 0.0], [6.0, 0.0, 5.5], ORIGIN]);
            let track = sim.series(700, |sim| sim.pos(npc));
            let mut rest = &track[..];
            for (place, within) in
                [([0.0, 0.0, 4.6], 1.0), ([6.0, 0.0, 0.0], 0.6), ([6.0, 0.0, 4.6], 1.0), (ORIGIN, 0.6)]
            {
                let reached = rest.iter().position(|&pos| gap(pos, place) <= within);
                rest = &rest[reached.unwrap_or_else(|| panic!("never reached {place:?}"))..];
            }
        });
    }
}
