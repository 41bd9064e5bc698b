//! What NPCs see, hear, suspect and remember.

mod awareness;
mod crowds;
mod explaining;
mod hearing;
mod memory;
mod modelled;
mod seen_list;
mod sight;
mod surroundings;
mod varying;

use npcc_runtime::{Backend, Entity, Message, NoiseKind, NpcType, Point};

use crate::support::Sim;

/// Out of everyone's sight.
const AWAY: Point = [0.0, 0.0, 999.0];
const FAR: f32 = 1e9;

const SIGHT: &[(&str, &str)] = &[
    ("seen:bool", "sensed.seen"),
    ("who:entity", "sensed.target"),
    ("dist:num", "sensed.targetDist"),
    ("at:point", "sensed.targetPos"),
];

/// A type that copies expressions into facts on every tick. Each is given as `("name:type", expression)`.
fn probe(sim: &mut Sim, reads: &[(&str, &str)], fields: &str) -> NpcType {
    let (mut facts, mut update) = (String::new(), String::new());
    for (declared, expression) in reads {
        let (name, kind) = declared.split_once(':').unwrap();
        facts += &format!("{name}: t.{kind}(), ");
        update += &format!("{name}: {expression}, ");
    }
    sim.define(&format!("facts: {{ {facts} }}, update: $ => ({{ {update} }}), {fields}"))
}

/// A world with one such NPC at the origin, facing +Z.
fn probed(reads: &[(&str, &str)], fields: &str) -> (Sim, Entity) {
    let mut sim = Sim::new(Backend::Native);
    let ty = probe(&mut sim, reads, fields);
    let npc = sim.place(ty, [0.0; 3]);
    (sim, npc)
}

/// A point on the ground, so many degrees of yaw round from +Z.
fn bearing(degrees: f32, metres: f32) -> Point {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [sin * metres, 0.0, cos * metres]
}

fn sound(sim: &mut Sim, pos: Point, loudness: f32, kind: NoiseKind) {
    sim.send(Message::Stimulus { pos, loudness, kind });
}

/// Whether the NPC's `seen` fact is set after a tick with the target at each place in turn.
fn seen_at<const N: usize>(sim: &mut Sim, npc: Entity, target: Entity, places: [Point; N]) -> [bool; N] {
    places.map(|place| {
        sim.set_position(target, place).unwrap();
        sim.tick();
        sim.flag(npc, "seen")
    })
}
