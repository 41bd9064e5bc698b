//! Bodies that take up room, are shoved, are fixed or fly, and how moves end among walls and other bodies.

mod arriving;
mod avoiding;
mod kinds;
mod shoves;

use npcc_runtime::nav::{LevelSpec, Solid};
use npcc_runtime::{Backend, Entity, NpcType, Point};

use crate::support::{Sim, gap};

/// A level 80 m square, with walls given as least x and z, greatest x and z, and height.
fn walled(walls: &[[f32; 5]]) -> Sim {
    let (mut sim, mut spec) = (Sim::new(Backend::Native), LevelSpec::flat([-40.0, -40.0, 40.0, 40.0]));
    spec.boxes = walls
        .iter()
        .map(|&[left, near, right, far, top]| Solid { min: [left, 0.0, near], max: [right, top, far] })
        .collect();
    sim.enter(spec);
    sim
}

impl Sim {
    /// A type that does `action`, in which `fact.goal` and `fact.foe` may be used.
    fn doer(&mut self, movement: &str, action: &str) -> NpcType {
        let name = self.types().count();
        self.define(&format!(
            "name: 'type{name}', movement: {{ {movement} }}, facts: {{ goal: t.point(), foe: t.entity(), leg: t.int(), arrived: t.bool() }},
             update: $ => ({{ arrived: me.arrived }}), otherwise: $ => {action}"
        ))
    }

    fn walker(&mut self, movement: &str) -> NpcType {
        self.doer(movement, "act.moveTo(fact.goal, 3)")
    }

    fn send_after(&mut self, ty: NpcType, from: Point, foe: Entity) -> Entity {
        let npc = self.place(ty, from);
        self.set_fact(npc, "foe", foe);
        npc
    }

    /// The nearest that two come in some ticks.
    fn closest(&mut self, ticks: u64, a: Entity, b: Entity) -> f32 {
        self.series(ticks, |sim| gap(sim.pos(a), sim.pos(b))).into_iter().fold(f32::MAX, f32::min)
    }

    /// How many NPCs get further than `metres` from where they are, in some ticks.
    fn moving(&mut self, ticks: u64, metres: f32) -> usize {
        let before = self.places();
        self.run(ticks);
        self.places().into_iter().zip(before).filter(|&(now, before)| gap(now, before) > metres).count()
    }

    fn places(&self) -> Vec<Point> {
        self.npcs().map(|npc| npc.pose().pos).collect()
    }
}
