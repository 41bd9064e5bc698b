//! What areas do to routes, speed and queries.

use npcc_runtime::nav::{Area, LevelSpec, Solid};
use npcc_runtime::{Backend, Value};

use super::goer;
use crate::support::{ORIGIN, Sim, assert_near, gap, on_both_backends, wall};

fn area(kind: &str, [left, near, right, far]: [f32; 4]) -> Area {
    Area::new(kind, Solid { min: [left, -1.0, near], max: [right, 1.0, far] })
}

fn field(areas: Vec<Area>) -> LevelSpec {
    let mut spec = LevelSpec::flat([-12.0, -4.0, 12.0, 40.0]);
    spec.areas = areas;
    spec
}

#[test]
fn speed_is_scaled_after_the_cap_by_the_topmost_area_and_a_fast_walker_still_stops() {
    on_both_backends(|sim| {
        sim.enter(field(vec![area("mud", [-12.0, 6.0, 12.0, 40.0]), area("road", [-12.0, 14.0, 12.0, 40.0])]));
        let npc = sim.one(
            "movement: { speed: 2, areas: { mud: { speed: 0.5 }, road: { speed: 3 } } }, facts: { muddy: t.bool() },
             update: $ => ({ muddy: me.inArea('mud') }), otherwise: $ => act.moveTo(point(0, 0, 30), 9)",
        );
        let readings = [4.0, 10.0, 22.0].map(|z| {
            sim.until(|sim| sim.pos(npc)[2] > z);
            (sim.pose(npc).unwrap().vel[2], sim.flag(npc, "muddy"))
        });
        assert_eq!(readings, [(2.0, false), (1.0, true), (6.0, false)]);
        let farthest = sim.series(300, |sim| sim.pos(npc)[2]).into_iter().fold(0.0, f32::max);
        assert_near(&[farthest, sim.pos(npc)[2]], &[30.0; 2], 0.15);

        sim.take_level();
        sim.set_position(npc, ORIGIN).unwrap();
        sim.run(60);
        assert!((sim.pose(npc).unwrap().vel[2] - 2.0).abs() < 1e-3, "open ground is plain floor");
    });
}

/// Each is a crowd, and so gets a flow field.
#[test]
fn types_that_disagree_about_an_area_share_no_route() {
    let mut sim = Sim::new(Backend::Native);
    let mut spec = field(vec![area("mud", [-6.0, 6.0, 6.0, 18.0])]);
    spec.boxes.push(wall(-1.0, 22.0, 1.0, 23.0));
    sim.enter(spec);
    let crowds = ["mud: { cost: 5 }", "mud: { cost: 1.01 }"].map(|areas| {
        let ty = sim.define(&goer("", &format!("movement: {{ areas: {{ {areas} }} }}")));
        [(); 10].map(|()| sim.send_to(ty, ORIGIN, [0.0, 0.0, 26.0]))
    });
    let is_muddy = |sim: &Sim, npc| sim.pos(npc)[0].abs() < 5.5 && (6.5..17.5).contains(&sim.pos(npc)[2]);
    let muddy = sim.series(800, |sim| crowds.map(|crowd| crowd.iter().filter(|&&npc| is_muddy(sim, npc)).count()));
    assert_eq!([0, 1].map(|crowd| muddy.iter().map(|counts| counts[crowd]).max()), [Some(0), Some(10)]);
    assert!(crowds.as_flattened().iter().all(|&npc| gap(sim.pos(npc), [0.0, 0.0, 26.0]) < 0.15));
}

#[test]
fn an_area_that_is_false_stops_moves_and_queries_until_it_is_removed() {
    let mut sim = Sim::new(Backend::Native);
    sim.enter(field(Vec::new()));
    let ty = sim.define(&goer(
        "",
        "movement: { areas: { water: false } }, queries: $ => ({
           tag: q.find(Tag, { filter: [q.reachable(50)], ask: true, maxAge: 1, retry: 1 }),
           spot: { center: point(0, 0, 12), gen: q.ring(1, 4), filter: [q.reachable(50)], ask: true, maxAge: 1, retry: 1 } })",
    ));
    let (npc, tag) = (sim.send_to(ty, ORIGIN, [0.0, 0.0, 9.0]), sim.define_thing("traits: [Tag]"));
    let tag = sim.place(tag, [0.0, 0.0, 12.0]);
    sim.run(20);
    let river = sim.add_area(area("water", [-12.0, 4.0, 12.0, 6.0])).unwrap();
    sim.run(200);
    let answers = |sim: &Sim| ["tag", "spot"].map(|query| sim.npc(npc).unwrap().answer(query).unwrap());
    assert!(sim.pos(npc)[2] < 4.0 && sim.flag(npc, "lost") && answers(&sim) == [None, None]);

    sim.remove_area(river).unwrap();
    sim.run(200);
    assert_near(&sim.pos(npc), &[0.0, 0.0, 9.0], 0.15);
    assert!(matches!(answers(&sim), [Some(found), Some(Value::Point(_))] if found == tag.into()));
    assert!(sim.remove_area(river).unwrap_err().to_string().contains("no area with id"));
}
