//! Sight among many, where the index leaves out those who cannot matter.

use fastrand::Rng;
use npcc_runtime::{Backend, Point};

use super::probe;
use crate::support::{Sim, gap};

#[test]
fn a_few_watchers_see_the_nearest_of_many_types_and_of_those_on_one_spot() {
    let (sim, mut random) = (&mut Sim::new(Backend::Native), Rng::with_seed(2));
    let mut anywhere = || -> Point { [200.0 * random.f32(), 0.0, 200.0 * random.f32()] };
    let idlers = Vec::from_iter((0..8).map(|index| sim.define(&format!("name: 'idler{index}'"))));
    let reads = [("who:entity", "sensed.target"), ("at:point", "sensed.target.pos")];
    let sight = "sight: { range: 9, fov: 360 }, maxRays: 16, targets: 'players+others'";
    let watcher = probe(sim, &reads, &format!("senses: {{ {sight} }}"));
    let (pile, mut others) = (anywhere(), Vec::new());
    for index in 0..3000_usize {
        // The first type is large, and the rest share a layer with the watchers.
        others.push(sim.place(idlers[(index % 14).saturating_sub(6)], if index % 3 == 0 { pile } else { anywhere() }));
    }
    let watchers = [(); 6].map(|()| sim.place(watcher, pile));
    for tick in 0..40 {
        others.iter().skip(1).step_by(3).for_each(|&npc| sim.set_position(npc, anywhere()).unwrap());
        let meeting = if tick % 4 == 0 { pile } else { anywhere() };
        watchers.iter().for_each(|&npc| sim.set_position(npc, meeting).unwrap());
        sim.tick();
        let in_range = others.iter().copied().filter(|&npc| gap(sim.pos(npc), meeting).hypot(0.6) <= 9.0);
        let nearest = in_range.min_by(|&a, &b| gap(sim.pos(a), meeting).total_cmp(&gap(sim.pos(b), meeting)));
        for npc in watchers {
            assert_eq!(sim.entity(npc, "who"), nearest, "tick {tick}");
            assert!(nearest.is_none_or(|it| sim.point(npc, "at") == sim.pos(it)), "tick {tick}");
        }
    }
}
