//! A logging camp, with sentries, workers and an intruder. The C and C# hosts play the same ten seconds.
//!
//! ```text
//! npcc build examples/hosts/behaviors -o BUILD
//! cargo run -p npcc-host-rust -- BUILD
//! ```

use std::error::Error;
use std::time::Duration;

use npcc_runtime::nav::{Level, LevelSpec, Solid};
use npcc_runtime::{Behavior, Event, FixedStep, Message, NoiseKind, Value, World};

fn main() -> Result<(), Box<dyn Error>> {
    let build = std::env::args_os().nth(1).ok_or("usage: npcc-host-rust BUILD")?;
    let mut world = World::new(7);
    let mut level = LevelSpec::flat([-30.0, -30.0, 30.0, 30.0]);
    level.boxes.push(Solid { min: [-6.0, 0.0, 4.0], max: [6.0, 3.0, 5.0] });
    world.set_level(Level::new(level)?)?;

    let sentry = world.add_type(&Behavior::load(&build, "sentry")?)?;
    let worker = world.add_type(&Behavior::load(&build, "worker")?)?;
    println!("code: {}", world.code_origin(sentry)?);
    let (beat, tree, logs) = (world.prop(sentry, "beat")?, world.prop(worker, "tree")?, world.fact(worker, "logs")?);
    for x in [-9.0, -3.0, 3.0, 9.0] {
        let npc = world.spawn(sentry, [x, 0.0, 0.0], 0.0)?;
        world.set(npc, beat, Value::Route(vec![[x, 0.0, 12.0], [x, 0.0, -4.0]]))?;
    }
    for x in (-20..20).map(|x| x as f32) {
        let npc = world.spawn(worker, [x, 0.0, -2.0], 0.0)?;
        world.set(npc, tree, [x, 0.0, 8.0])?;
    }
    let player = world.spawn_player([-20.0, 0.0, 14.0], 0.0)?;

    let (mut step, mut attacks) = (FixedStep::default(), 0);
    for frame in 0..500 {
        world.set_position(player, [frame as f32 / 16.0 - 20.0, 0.0, 14.0])?;
        if frame == 100 {
            world.add_box(Solid { min: [6.0, 0.0, 4.0], max: [12.0, 3.0, 5.0] })?;
            world.send(Message::Stimulus { pos: [0.0, 0.0, -8.0], loudness: 20.0, kind: NoiseKind::Alarm });
        }
        for _ in 0..step.advance(Duration::from_millis(20)) {
            world.tick();
            for event in world.take_events() {
                match event {
                    Event::Attack { .. } => attacks += 1,
                    Event::ActionStart { token, .. } => world.send(Message::Finish { token, ok: true }),
                    _ => {}
                }
            }
        }
    }

    // A renderer would read positions in the same way, every frame.
    let (mut felled, mut beyond_wall) = (0.0, 0);
    for batch in world.batches(worker)? {
        let ([_, _, z], logs) = (batch.positions(), batch.numbers(logs)?);
        for lane in (0..batch.lanes()).filter(|&lane| batch.entity(lane).is_some()) {
            felled += logs[lane];
            beyond_wall += u32::from(z[lane] > 5.0);
        }
    }
    println!("ticks: {}, attacks: {attacks}, logs: {felled}, beyond the wall: {beyond_wall}", world.next_tick());
    println!("hash: {:016x}", world.hash());
    Ok(())
}
