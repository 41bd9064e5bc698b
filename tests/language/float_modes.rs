//! A host may leave the processor flushing denormals to zero, or rounding another way.

use std::arch::asm;
use std::hint::black_box;

use npcc_runtime::nav::{Body, Level, LevelSpec, Mesh, Solid, Terrain};
use npcc_runtime::{Behavior, Checkpoint, Loader, World};

use crate::support::*;

/// The control register: as Rust expects it, flushing denormals, and rounding toward zero.
const MODES: [u32; 3] = if cfg!(target_arch = "x86_64") { [0x1f80, 0x9fc0, 0x7f80] } else { [0, 1 << 24, 3 << 22] };

fn set_mode(mode: u32) {
    // SAFETY: exceptions stay masked, and the only arithmetic of the test's own in another mode is opaque to the compiler.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("ldmxcsr [{}]", in(reg) &raw const mode);
        #[cfg(target_arch = "aarch64")]
        asm!("msr fpcr, {}", in(reg) u64::from(mode));
    }
}

/// Differs between all the modes.
fn probe() -> [u32; 2] {
    black_box([black_box(f32::MIN_POSITIVE) * black_box(0.5), black_box(1.0_f32) / black_box(3.0)].map(f32::to_bits))
}

/// The hash after each step of a short game.
fn play(ir: &str) -> Vec<u64> {
    let vertices = vec![[-9.1, 0.0, -9.3], [-9.7, 0.7, 9.1], [9.3, 1.3, 9.7], [9.9, 0.1, -9.1]];
    let slope = Terrain::Mesh(Mesh { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]] });
    let mut level = Level::new(LevelSpec::from_terrain(slope)).unwrap();
    level.walkable(Body::new(0.35, 1.8));
    level.add_box(Solid { min: [-2.3, 0.0, 1.1], max: [3.1, 4.0, 1.7] }).unwrap();

    let mut world = World::new(1);
    world.set_level(level).unwrap();
    let behavior = Behavior::from_ir(ir, &Loader::default()).unwrap();
    let ty = world.add_type(&behavior).unwrap();
    let npc = world.spawn(ty, [0.3, 0.6, -3.1], 0.7).unwrap();
    let mut hashes = vec![world.hash()];
    world.set(npc, world.fact(ty, "given").unwrap(), 1e-40).unwrap();
    world.spawn_player([1e-41, 0.7, 0.0], 1e-42).unwrap();
    world.push(npc, [1e-39, 0.0, 0.1]).unwrap();
    hashes.push(world.hash());

    let mut checkpoint = Checkpoint::default();
    (0..90).for_each(|_| world.tick());
    world.checkpoint(&mut checkpoint);
    world.add_box(Solid { min: [3.1, 0.0, 1.3], max: [4.3, 4.0, 1.9] }).unwrap();
    world.set_think_every(ty, 2).unwrap();
    world.restore(&world.snapshot()).unwrap();
    hashes.push(world.hash());
    world.roll_back(&checkpoint).unwrap();
    (0..90).for_each(|_| world.tick());
    hashes.push(world.hash());
    hashes
}

#[test]
fn a_host_in_another_mode_gets_the_same_bits_and_keeps_its_mode() {
    let ir = ir(&module(
        "facts: { tiny: t.num(1e-39, { perSecond: 1e-38 }), given: t.num(), third: t.num(0, { perSecond: 1 / 3 }) },
        senses: { sight: { fov: 77 } }, otherwise: $ => act.moveTo([0.1, 1, 6.3], 2.3)",
    ));
    let [plain, flushing, truncating] = MODES.map(|mode| {
        set_mode(mode);
        let (before, hashes, after) = (probe(), play(&ir), probe());
        set_mode(MODES[0]);
        assert_eq!(before, after);
        assert_eq!(before == probe(), mode == MODES[0]);
        hashes
    });
    assert_eq!([&flushing, &truncating], [&plain; 2]);
}
