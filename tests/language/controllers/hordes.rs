//! Many who route through a forest, most of them after one running player.

use fastrand::Rng;
use npcc_runtime::nav::{Body, Level, LevelSpec, Mask, Terrain};
use npcc_runtime::{Backend, Entity};

use crate::support::{Sim, gap};

const SIDE: usize = 128;

struct Hunt {
    sim: Sim,
    player: Entity,
    hunters: Vec<Entity>,
}

impl Hunt {
    /// `strangers` have goals of their own.
    fn new(hunters: usize, strangers: usize) -> Self {
        let (mut sim, random) = (Sim::new(Backend::Native), &mut Rng::with_seed(1));
        let trees = Mask::from_fn(SIDE, SIDE, |_, z| z != SIDE / 2 && random.u8(..20) == 0).unwrap();
        let level = Level::new(LevelSpec::from_terrain(Terrain::Mask(trees))).unwrap();
        sim.set_level(level.clone()).unwrap();
        let mut place = || {
            level.walkable(Body::default()).snap([random.f32(), 0.0, random.f32()].map(|it| it * SIDE as f32)).unwrap()
        };
        let hunter = sim.define(
            r#"facts: { prey: t.entity() }, movement: { controller: { kind: "crowd" } }, otherwise: $ => act.drive(3, { to: fact.prey.pos })"#,
        );
        let stranger = sim.define("props: { goal: t.place() }, otherwise: $ => act.moveTo(prop.goal, 3)");
        let player = sim.player([40.0, 0.0, 64.5]);
        let hunters = Vec::from_iter((0..hunters).map(|_| sim.place(hunter, place())));
        hunters.iter().for_each(|&npc| sim.set_fact(npc, "prey", Some(player)));
        for _ in 0..strangers {
            let npc = sim.place(stranger, place());
            sim.set_prop(npc, "goal", place());
        }
        Self { sim, player, hunters }
    }

    fn flee(&mut self) {
        let [x, y, z] = self.sim.pos(self.player);
        self.sim.set_position(self.player, [x + 0.06, y, z]).unwrap();
        self.sim.tick();
    }
}

#[test]
fn pursuers_keep_up_on_a_small_budget_and_end_at_the_true_goal() {
    let mut hunt = Hunt::new(400, 0);
    hunt.sim.set_route_budget(Some(1500));
    (0..200).for_each(|_| hunt.flee());
    let mut waiting = 0;
    for _ in 0..400 {
        hunt.flee();
        waiting += hunt.sim.waiting_for_routes();
    }
    assert!(waiting < 400 * 10, "{} were waiting on an average tick", waiting / 400);
    hunt.sim.run(2400);
    let farthest =
        hunt.hunters.iter().map(|&npc| gap(hunt.sim.pos(npc), hunt.sim.pos(hunt.player))).fold(0.0, f32::max);
    assert!(farthest < 16.0, "{farthest}");
}

#[test]
fn routes_come_on_the_same_ticks_on_any_threads_whatever_the_budget_and_after_a_restore() {
    let [mut alone, mut together] = [1, 3].map(|threads| {
        let mut hunt = Hunt::new(3000, 1200);
        hunt.sim.set_threads(threads);
        hunt
    });
    for tick in 0..160 {
        if tick % 50 == 49 {
            together.sim.restore(&alone.sim.snapshot()).unwrap();
        }
        for hunt in [&mut alone, &mut together] {
            hunt.sim.set_route_budget([None, Some(700), Some(20_000), Some(40)][tick % 4]);
            hunt.flee();
        }
        assert_eq!(alone.sim.hash(), together.sim.hash(), "tick {tick}");
    }
}
