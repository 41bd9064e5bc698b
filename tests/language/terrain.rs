//! Areas, links with kinds, and doors.

mod areas;
mod crossings;
mod doors;
mod rooms;

use npcc_runtime::nav::{Door, DoorId, LevelSpec, Link, LinkId};
use npcc_runtime::{Entity, Event, Point};

use crate::support::{Sim, wall};

const GATE: DoorId = DoorId(1);
/// Behind the wall of [`walled`], and on the roof of [`roofed`].
const INSIDE: Point = [0.0, 0.0, 9.0];
const TOP: Point = [0.0, 3.0, 8.0];

const POLITE: &str = "door: { do: task.sequence([act.wait(30), act.open(), act.cross(1.5), act.shut()]) }";

/// A wall along z = 5 with a shut door at x = 0. With `gap`, it is open beyond x = 7.
fn walled(gap: bool) -> LevelSpec {
    let mut spec = LevelSpec::flat([-10.0, -4.0, 10.0, 12.0]);
    spec.boxes = vec![wall(-10.0, 5.0, -1.0, 5.5), wall(1.0, 5.0, if gap { 7.0 } else { 10.0 }, 5.5)];
    spec.doors.push(Door::new("gate", wall(-1.0, 5.0, 1.0, 5.5)));
    spec
}

/// A roof from z = 4 on, with a ladder at each of these x.
fn roofed(ladders: &[f32]) -> LevelSpec {
    let mut spec = LevelSpec::flat([-20.0, -4.0, 20.0, 10.0]);
    spec.boxes.push(wall(-20.0, 4.0, 20.0, 10.0));
    for (&x, id) in ladders.iter().zip(1..) {
        spec.links.push(Link { from: [x, 0.0, 3.5], to: [x, 3.0, 4.5], both_ways: true });
        spec.link_kinds.insert(LinkId(id), "ladder".into());
    }
    spec
}

/// A type that walks to the fact `goal` unless `halt`, with these crossings and further fields.
fn goer(crossings: &str, fields: &str) -> String {
    format!(
        "facts: {{ goal: t.point(), halt: t.bool(), key: t.bool(true), n: t.num(), at: t.point(), lost: t.bool(),
                   there: t.bool() }},
         update: $ => ({{ lost: me.unreachable, there: me.arrived }}), crossings: $ => ({{ {crossings} }}),
         rules: $ => [rule('go').when(fact.halt.not()).do(act.moveTo(fact.goal, 3))], {fields}"
    )
}

impl Sim {
    /// Runs until `holds`, and returns how many ticks that took.
    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Sim) -> bool) -> u64 {
        let has_come = |_: &u64| {
            self.tick();
            holds(self)
        };
        (1..2000).find(has_come).expect("it never came to that")
    }

    fn is_crossing(&self, npc: Entity) -> bool {
        self.npc(npc).unwrap().crossing().is_some()
    }

    fn is_open(&self, door: DoorId) -> bool {
        self.level().unwrap().door(door).unwrap().open
    }
}

/// Whether each `npc.door` was an opening.
fn swings(events: &[(u64, Event)]) -> Vec<bool> {
    events
        .iter()
        .filter_map(|(_, event)| if let Event::Door { open, .. } = event { Some(*open) } else { None })
        .collect()
}
