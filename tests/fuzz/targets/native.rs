//! Any IR that checks gives the same hashes and events as native code and in the interpreter.

#![no_main]

use std::sync::{Arc, LazyLock};

use npcc_core::model;
use npcc_runtime::{Backend, Behavior, Loader, Message, NoiseKind, World};
use npcc_scene::Scene;

static SCENE: LazyLock<Arc<Scene>> = LazyLock::new(|| npcc_fuzz::scene(&Loader::default()));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    npcc_fuzz::mutate::json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(model) = str::from_utf8(data).ok().and_then(|ir| npcc_core::check::check("ir", ir).behavior) else {
        return;
    };
    let (think_every, has_level) = (if data.len().is_multiple_of(4) { 3 } else { 1 }, data.len().is_multiple_of(3));
    let mut worlds = [Backend::Native, Backend::Interpreter].map(|backend| world(&model, backend, think_every));
    if has_level {
        worlds.iter_mut().for_each(|world| world.set_level(SCENE.level().unwrap().clone()).unwrap());
    }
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
    if !behavior.is_thing() {
        world.set_think_every(ty, think_every).unwrap();
    }
    world.spawn_player([1.0, 0.0, 4.0], 0.0).unwrap();
    for place in (0..7u8).map(f32::from) {
        world.spawn(ty, [place * 2.0 - 6.0, 0.0, place % 3.0], place).unwrap();
    }
    // Finds need something to find. A type that now means something else by one of their traits does without.
    let things = SCENE.modules.types.iter().map(|ty| &ty.behavior).filter(|behavior| behavior.is_thing());
    for (thing, x) in things.zip([-3.0, 0.0, 3.0]) {
        if let Ok(ty) = world.add_type(thing) {
            world.spawn(ty, [x, 0.0, 3.0], 0.0).unwrap();
        }
    }
    world
}

fn step(world: &mut World) {
    let (tick, by) = (world.next_tick(), world.players().next());
    let Some(npc) = world.npcs().nth(tick as usize % 5).map(|npc| npc.entity()) else { return world.tick() };
    // The calls whose results are dropped may be refused, as when the type is a thing or declares no such message.
    match tick {
        3 | 21 => world.send(Message::Damaged { npc, by, amount: 30.0 }),
        5 => drop(world.send_message(npc, "alert", by, &[])),
        7 => world.send(Message::Stimulus { pos: [0.0; 3], loudness: 4.0, kind: NoiseKind::Gunshot }),
        9 => drop(world.push(npc, [5.0, 0.0, 1.0])),
        12 | 17 => drop(world.set_asleep(npc, tick == 12)),
        25 => world.remove(npc).unwrap(),
        32 => world.remove(by.unwrap()).unwrap(),
        _ => {}
    }
    if let Some(action) = world.open_actions().first() {
        world.send(Message::Finish { token: action.token, ok: tick % 3 > 0 });
    }
    world.tick();
}
