//! A game that runs in real time and records itself, until Enter is pressed.
//!
//! ```text
//! npcc build examples/hosts/behaviors -o BUILD --sources
//! cargo run --bin npcc-host-live -- BUILD game.npcrec
//! npcc debug game.npcrec --follow --behaviors examples/hosts/behaviors
//! ```

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use npcc_runtime::{Behavior, FixedStep, World};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, build, recording] = &env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: npcc-host-live BUILD RECORDING".into());
    };
    let mut world = World::new(7);
    let sentry = world.add_type(&Behavior::load(build, "sentry")?)?;
    for (name, x) in [("west", -20.0), ("gate", 0.0), ("east", 20.0)] {
        let npc = world.spawn(sentry, [x, 0.0, 0.0], 0.0)?;
        world.set(npc, world.prop(sentry, "beat")?, vec![[x, 0.0, 6.0], [x, 0.0, -6.0]])?;
        world.set_name(npc, name)?;
    }
    let player = world.spawn_player([0.0, 0.0, 22.0], 0.0)?;
    world.set_name(player, "player")?;
    world.record_to_file(recording)?;

    let enter = thread::spawn(|| io::stdin().read_line(&mut String::new()));
    let (mut step, mut last_frame) = (FixedStep::default(), Instant::now());
    while !enter.is_finished() && world.is_recording() {
        thread::sleep(Duration::from_millis(5));
        for _ in 0..step.advance(std::mem::replace(&mut last_frame, Instant::now()).elapsed()) {
            let angle = world.next_tick() as f32 / 300.0;
            world.set_position(player, [24.0 * angle.sin(), 0.0, 22.0 * (2.0 * angle).cos()])?;
            println!("tick {}", world.next_tick());
            world.tick();
        }
    }
    Ok(world.stop_recording()?)
}
