//! Any recording is refused, or can be played, sought and rerun.

#![no_main]

use std::error::Error;
use std::sync::Arc;

use npcc_nav::{Area, Blocks, Door, DoorId, Level, LevelSpec, Light, Link, Mask, Solid, Terrain};
use npcc_runtime::recording::{Recording, Replay};
use npcc_runtime::{Backend, Behavior, Checkpoint, Loader, Message, World};

const FILE_HEADER: usize = 12;
const CHUNK_HEADER: usize = 13;
const MAX_TICKS: u64 = 24;

// Changes are made inside a chunk, which then gets good checksums. One in sixteen is left for those to catch.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let (random, mut chunks) = (&mut fastrand::Rng::with_seed(seed.into()), split(&data[..size]));
    if chunks.len() < 2 || random.u8(..16) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let (chosen, other) = (random.usize(..chunks.len()), random.usize(..chunks.len()));
    match random.u8(..16) {
        0 => drop(chunks.remove(chosen)),
        1 => chunks.insert(chosen, chunks[other].clone()),
        2 => chunks[chosen].0 = chunks[other].0,
        _ => {
            let payload = &mut chunks[chosen].1;
            let (length, room) = (payload.len(), payload.len() + 32);
            payload.resize(room, 0);
            let length = libfuzzer_sys::fuzzer_mutate(payload, length, room);
            payload.truncate(length);
        }
    }
    let sealed: Vec<u8> = chunks.iter().flat_map(|(kind, payload)| seal(*kind, payload)).collect();
    let length = max_size.min(FILE_HEADER + sealed.len());
    data[FILE_HEADER..length].copy_from_slice(&sealed[..length - FILE_HEADER]);
    length
});

libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/recording");
        std::fs::create_dir_all(corpus).unwrap();
        std::fs::write(format!("{corpus}/game.npcrec"), game().unwrap()).unwrap();
    },
    |data: &[u8]| {
        let _ = play(data).map_err(|error| std::hint::black_box(error.to_string()));
    }
);

fn loader() -> Loader {
    Loader::default().backend(Backend::Interpreter)
}

fn play(bytes: &[u8]) -> npcc_runtime::Result<()> {
    let recording = Arc::new(Recording::from_bytes(bytes.to_vec(), &loader())?);
    let (first, end) = (recording.ticks().start, recording.ticks().end);
    let mut replay =
        if bytes.len().is_multiple_of(4) { Replay::rerun(&recording, Vec::new()) } else { Replay::new(&recording) }?;
    for _ in first..end.min(first + MAX_TICKS) {
        replay.prepare()?;
        let watched = replay.world().npcs().map(|npc| npc.entity()).next();
        replay.tick(watched)?;
    }
    npcc_fuzz::inspect(replay.world());
    replay.seek(first + 2, || true)
}

/// The seed: a short game that makes every kind of argument.
fn game() -> Result<Vec<u8>, Box<dyn Error>> {
    let load = |name| Behavior::load_with(npcc_fuzz::fixture(""), name, &loader());
    let level = || -> Result<Level, Box<dyn Error>> {
        let tiles = Mask::from_fn(8, 8, |column, row| column == 4 && row > 2)?;
        let mut spec = LevelSpec::from_terrain(Terrain::Mask(tiles));
        spec.doors.push(Door::new("gate", Solid { min: [4.0, 0.0, 0.0], max: [5.0, 3.0, 3.0] }));
        Ok(Level::new(spec)?)
    };
    let (mut world, here, there) = (World::new(1), [1.5, 0.0, 1.5], [6.5, 0.0, 6.5]);
    let (mut early, mut late) = (Checkpoint::default(), Checkpoint::default());
    world.set_level(level()?)?;
    let soldier = world.add_type(&load("soldier")?)?;
    let (npc, player) = (world.spawn(soldier, here, 0.0)?, world.spawn_player([1.5, 0.0, 4.0], 0.0)?);
    world.checkpoint(&mut early);
    world.record_recent(60)?;
    world.tick();

    world.set_name(npc, "gate")?;
    world.set(npc, world.prop(soldier, "beat")?, vec![here, there])?;
    world.set(npc, world.fact(soldier, "foe")?, player)?;
    world.set_position(player, [2.0, 0.0, 4.0])?;
    world.set_velocity(player, here)?;
    world.set_visibility(player, 0.5)?;
    world.checkpoint(&mut late);
    world.tick_with_rays(|_, clear| clear.fill(true));

    let worker = world.add_type(&load("worker")?)?;
    let other = world.spawn(worker, there, 1.0)?;
    world.set_think_every(worker, 2)?;
    world.set_anim_states(npc, &["walk"])?;
    world.override_anim(npc, Some("run"))?;
    world.send(Message::Trigger { npc, name: "sweep".into() });
    world.send(Message::Damaged { npc, by: Some(player), amount: 4.0 });
    world.tick();

    let solid = world.add_box(Solid { min: [2.0, 0.0, 2.0], max: [3.0, 2.0, 3.0] })?;
    world.add_link(Link { from: here, to: there, both_ways: true })?;
    let light = world.add_light(Light::new(here, 3.0))?;
    world.set_lit(light, false)?;
    let saved = world.snapshot();
    world.tick();

    world.remove_box(solid)?;
    let traveller = world.take_npc(other)?;
    world.put_npc(worker, &traveller)?;
    world.change_type(npc, worker)?;
    world.set_awake_limit(Some(1));
    world.reload(worker, &load("worker")?)?;
    world.tick();

    let (warden, hero) = (world.add_type(&load("warden")?)?, world.add_type(&load("hero")?)?);
    let (guard, hero) = (world.spawn(warden, there, 0.0)?, world.spawn_player_as(hero, here, 0.0)?);
    let patch = Solid { min: [5.0, -1.0, 3.0], max: [7.0, 2.0, 5.0] };
    let area = world.add_area(Area::new("mud", patch))?;
    world.add_box_blocking(patch, Blocks::Sight)?;
    world.add_link_of_kind(Link { from: there, to: here, both_ways: false }, "ladder")?;
    world.send_message(guard, "alert", Some(hero), &[("at", here.into()), ("who", hero.into())])?;
    world.push(guard, [-3.0, 0.0, 0.0])?;
    world.tick();

    world.set_door(DoorId(1), true)?;
    world.remove_area(area)?;
    world.set_route_budget(Some(50));
    world.tick();

    world.restore(&saved)?;
    world.set_level(level()?)?;
    world.tick();
    for checkpoint in [&late, &early] {
        world.roll_back(checkpoint)?;
        world.tick();
    }
    Ok(world.recent_recording()?)
}

/// The kind and payload of each whole chunk.
fn split(bytes: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let mut rest = bytes.get(FILE_HEADER..).unwrap_or_default();
    let next = || {
        let header = rest.split_off(..CHUNK_HEADER)?;
        let length = u32::from_le_bytes(*header[1..].first_chunk()?);
        Some((header[0], rest.split_off(..length as usize)?.to_vec()))
    };
    std::iter::from_fn(next).collect()
}

fn seal(kind: u8, payload: &[u8]) -> Vec<u8> {
    let checksum = |bytes: &[u8]| (xxhash_rust::xxh3::xxh3_64(bytes) as u32).to_le_bytes();
    let start = [&[kind][..], &(payload.len() as u32).to_le_bytes(), &checksum(payload)].concat();
    [&start[..], &checksum(&start), payload].concat()
}
