//! Any IR that checks gives the same hashes and events as native code and in the interpreter.

#![no_main]

use npcc_core::model;
use npcc_runtime::{Backend, Behavior, Loader, Message, NoiseKind, World};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(model) = str::from_utf8(data).ok().and_then(|ir| npcc_core::check::check("ir", ir).behavior) else {
        return;
    };
    let think_every = if data.len().is_multiple_of(4) { 3 } else { 1 };
    let mut worlds = [Backend::Native, Backend::Interpreter].map(|backend| world(&model, backend, think_every));
    for tick in 0..40 {
        worlds.iter_mut().for_each(step);
        let [native, interpreted] = &worlds;
        let difference = || native.snapshot().first_difference(&interpreted.snapshot());
        assert_eq!(native.hash(), interpreted.hash(), "tick {tick}: {:?}", difference());
        assert_eq!(native.events(), interpreted.events(), "tick {tick}");
    }
    npcc_fuzz::inspect(&worlds[0]);
    npcc_fuzz::assert_saves(&mut worlds[0]);
});

fn world(model: &model::Behavior, backend: Backend, think_every: u32) -> World {
    let behavior = Behavior::from_model(model.clone(), &Loader::default().backend(backend));
    assert_eq!(behavior.code_origin().is_native(), backend == Backend::Native, "{:?}", behavior.code_origin());
    let mut world = World::new(1);
    let ty = world.add_type(&behavior).unwrap();
    world.set_think_every(ty, think_every).unwrap();
    world.spawn_player([1.0, 0.0, 4.0], 0.0).unwrap();
    for place in (0..7u8).map(f32::from) {
        world.spawn(ty, [place * 2.0 - 6.0, 0.0, place % 3.0], place).unwrap();
    }
    world
}

fn step(world: &mut World) {
    let (tick, by) = (world.next_tick(), world.players().next());
    let npc = world.npcs().nth(tick as usize % 5).unwrap().entity();
    match tick {
        3 | 21 => world.send(Message::Damaged { npc, by, amount: 30.0 }),
        7 => world.send(Message::Stimulus { pos: [0.0; 3], loudness: 4.0, kind: NoiseKind::Gunshot }),
        12 | 17 => world.set_asleep(npc, tick == 12).unwrap(),
        25 => world.remove(npc).unwrap(),
        32 => world.remove(by.unwrap()).unwrap(),
        _ => {}
    }
    if let Some(action) = world.open_actions().first() {
        world.send(Message::Finish { token: action.token, ok: tick % 3 > 0 });
    }
    world.tick();
}
