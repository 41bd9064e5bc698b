//! Recordings replay to the same bits, and survive what happens to files.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use npcc_runtime::nav::{Area, AreaId, Blocks, DoorId, Level, LevelSpec, Light, Link, Mask, Solid, Terrain};
use npcc_runtime::recording::{Growth, Recording, Replay};
use npcc_runtime::{Backend, Checkpoint, Entity, Event, Loader, Message, Snapshot, Value, World};

use super::busy;
use crate::support::{ORIGIN, Sim, compile, module, thing_module};

/// A sink that the test can read, on a disk with so much room.
#[derive(Clone)]
struct Disk(Arc<Mutex<Vec<u8>>>, usize);

impl Disk {
    fn recording(world: &mut World, room: usize) -> Self {
        let disk = Self(Arc::default(), room);
        world.record_to(disk.clone()).unwrap();
        disk
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut held = self.0.lock().unwrap();
        let taken = bytes.len().min(self.1 - held.len());
        held.extend(&bytes[..taken]);
        if taken == 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(taken) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn open(bytes: Vec<u8>) -> Arc<Recording> {
    Arc::new(Recording::from_bytes(bytes, &Loader::default()).unwrap())
}

fn step(replay: &mut Replay) -> u64 {
    replay.prepare().unwrap();
    replay.tick(None).unwrap();
    replay.world().hash()
}

fn hashes(recording: &Arc<Recording>) -> Vec<u64> {
    let mut replay = Replay::new(recording).unwrap();
    let hashes = recording.ticks().map(|_| step(&mut replay)).collect();
    assert_eq!(replay.divergence(), None);
    hashes
}

/// A host that does, at random, all that the busy scene's host does not.
struct Host {
    random: fastrand::Rng,
    checkpoints: Vec<Checkpoint>,
    saved: Snapshot,
    edits: Vec<npcc_runtime::Behavior>,
}

impl Host {
    fn meddle(&mut self, world: &mut World) {
        let random = &mut self.random;
        let npcs: Vec<Entity> = world.npcs().map(|npc| npc.entity()).collect();
        let (npc, types) = (npcs[random.usize(..npcs.len())], world.types().collect::<Vec<_>>());
        let (ty, pos) = (world.npc(npc).unwrap().npc_type(), [random.f32() * 9.0, 0.0, 3.0 + random.f32() * 9.0]);
        let (level, slot) = (world.level().unwrap(), random.usize(..self.checkpoints.len()));
        let (link, light) = (level.links().nth(1).map(|link| link.0), level.lights().nth(1).map(|light| light.0));
        let solid = Solid { min: pos, max: pos.map(|least| least + 0.5) };
        let added = busy::TYPES.len();
        // Refused calls are part of the test.
        let _ = match random.u8(..120) {
            0..8 => world.set_yaw(npc, [random.f32(), f32::NAN][usize::from(random.u8(..4) == 0)]),
            8..12 => world.set_velocity(npc, pos),
            12..16 => world.push(npc, pos),
            16..20 => world.set_host_moved(npc, random.bool()),
            20 => world.set_anim_states(npc, &["walk", "idle"]),
            21..25 => world.set_name(npc, &format!("npc {}", random.u8(..))),
            25..33 => {
                let facts: Vec<_> = world.facts(ty).unwrap().map(|fact| fact.1).collect();
                let value =
                    [Value::Number(random.f32()), true.into(), npc.into(), pos.into()][random.usize(..4)].clone();
                random.choice(facts).map_or(Ok(()), |fact| world.set(npc, fact, value))
            }
            33 => world.take_npc(npc).and_then(|traveller| world.put_npc(ty, &traveller)).map(drop),
            34 => world.set_think_every(types[random.usize(..3)], random.u32(..4)),
            35 => link.map_or(Ok(()), |link| world.remove_link(link)),
            36 => world.add_link(Link { from: pos, to: [pos[0], 0.0, -3.0], both_ways: true }).map(drop),
            37 => world.add_light(Light::new(pos, 4.0)).map(drop),
            38 => light.map_or(Ok(()), |light| world.set_light(light, Light::new(pos, 2.0))),
            39 => light.map_or(Ok(()), |light| world.remove_light(light)),
            40 => world.spawn_player(pos, 0.0).map(drop),
            41 => world.spawn_player_as(types[added], pos, 0.0).map(drop),
            42 => world.spawn(types[added], pos, 0.0).map(drop),
            43..47 => world.send_message(npc, "hit", None, &[("damage", 2.0.into())]),
            47 => world.reload(types[added], &self.edits[random.usize(..2)]).map(drop),
            48 if types.len() < added + 3 => world.add_type(&self.edits[0]).map(drop),
            49 => world.restore(&self.saved).map(drop),
            50..53 => world.roll_back(&self.checkpoints[slot]),
            53 if random.u8(..3) == 0 => world.take_level().map_or(Ok(()), |level| world.set_level(level)),
            100 => world.add_area(Area::new("mud", solid)).map(drop),
            101 => world.remove_area(AreaId(random.u32(..6))),
            102 => world.add_box_blocking(solid, Blocks::Sight).map(drop),
            103 => world
                .add_link_of_kind(Link { from: pos, to: [pos[0], 0.0, -3.0], both_ways: false }, "ladder")
                .map(drop),
            104..108 => world.set_door(DoorId(random.u32(..3)), random.bool()).map(drop),
            call => {
                match call {
                    54 => self.saved = world.snapshot(),
                    55 => world.set_route_budget(random.bool().then_some(40)),
                    56..80 => world.checkpoint(&mut self.checkpoints[slot]),
                    _ => {}
                }
                Ok(())
            }
        };
    }
}

#[test]
fn random_calls_replay_to_the_same_hash_on_every_tick_in_any_order() {
    let edit = |facts| {
        let fields = format!("facts: {{ {facts} }}, update: $ => ({{ hurt: fact.hurt.add(event.sum(Hit).damage) }})");
        compile(&thing_module(&fields), Backend::Native)
    };
    let edits = vec![edit("hurt: t.num(), old: t.num()"), edit("fresh: t.bool(), hurt: t.num()")];
    for seed in 0..3 {
        let mut world = busy::populated(Backend::Native, 1, 1, 5);
        world.add_type(&edits[0]).unwrap();
        let checkpoints = (0..4).map(|_| Checkpoint::default()).collect();
        let mut host =
            Host { random: fastrand::Rng::with_seed(seed), checkpoints, saved: world.snapshot(), edits: edits.clone() };
        let mut play = |world: &mut World| {
            busy::direct(world);
            host.meddle(world);
            match host.random.bool() {
                true => world.tick_with_rays(|_, clear| clear.fill_with(|| host.random.bool())),
                false => world.tick(),
            }
            (world.hash(), world.events().to_vec(), world.namings().cloned().collect::<Vec<_>>())
        };
        // The recording starts in the middle of things, and after checkpoints that it will be rolled back to.
        (0..150).for_each(|_| drop(play(&mut world)));
        let disk = Disk::recording(&mut world, usize::MAX);
        let game: Vec<_> = (0..900).map(|_| play(&mut world)).collect();
        world.stop_recording().unwrap();

        let recording = open(disk.bytes());
        let (mut replay, first) = (Replay::new(&recording).unwrap(), recording.ticks().start);
        let jumps = (0..25).map(|_| host.random.usize(..880)).flat_map(|from| from..from + 20);
        for index in (0..game.len()).chain(jumps) {
            replay.seek(first + index as u64, || true).unwrap();
            let (hash, world) = (step(&mut replay), replay.world());
            let replayed = (hash, world.events().to_vec(), world.namings().cloned().collect());
            assert!(replayed == game[index], "seed {seed}, tick {index}");
        }
        assert_eq!(replay.divergence(), None);
    }
}

/// A wanderer on a tile map, who is told of a noise now and then.
fn small_world() -> World {
    let mut sim = Sim::new(Backend::Native);
    let tiles = Mask::from_fn(12, 12, |column, row| column == 6 && row > 2).unwrap();
    sim.enter(LevelSpec::from_terrain(Terrain::Mask(tiles)));
    let ty = sim.define("facts: { n: t.num() }, otherwise: $ => act.wander(me.home, 5, 2)");
    sim.place(ty, [3.5, 0.0, 3.5]);
    sim.world
}

fn play(world: &mut World, ticks: u64) -> Vec<u64> {
    let step = |_| {
        let npc = world.npcs().next().map(|npc| (npc.entity(), npc.npc_type())).unwrap();
        if world.next_tick() % 100 == 50 {
            world.set(npc.0, world.fact(npc.1, "n").unwrap(), world.next_tick() as f32).unwrap();
        }
        world.tick();
        world.hash()
    };
    (0..ticks).map(step).collect()
}

fn recorded(ticks: u64) -> (Vec<u8>, Vec<u64>) {
    let mut world = small_world();
    let disk = Disk::recording(&mut world, usize::MAX);
    let game = play(&mut world, ticks);
    world.stop_recording().unwrap();
    (disk.bytes(), game)
}

/// The kind and the bytes of each chunk, its header included.
fn chunks(bytes: &[u8]) -> Vec<(u8, Range<usize>)> {
    let at = |start: usize| {
        let length = u32::from_le_bytes(*bytes.get(start + 1..)?.first_chunk()?);
        Some((bytes[start], start..start + 13 + length as usize))
    };
    std::iter::successors(at(12), |(_, chunk)| at(chunk.end)).collect()
}

fn rewrite(bytes: &mut [u8], chunk: &Range<usize>, edit: impl FnOnce(&mut [u8])) {
    let checksum = |bytes: &[u8]| (xxhash_rust::xxh3::xxh3_64(bytes) as u32).to_le_bytes();
    let (header, payload) = bytes[chunk.clone()].split_at_mut(13);
    edit(payload);
    header[5..9].copy_from_slice(&checksum(payload));
    let own = checksum(&header[..9]);
    header[9..].copy_from_slice(&own);
}

#[test]
fn a_file_cut_anywhere_has_its_whole_ticks_and_any_changed_byte_is_refused() {
    let (bytes, game) = recorded(60);
    let chunks = chunks(&bytes);
    for length in 0..bytes.len() {
        let whole = chunks.iter().filter(|(kind, chunk)| *kind == b'T' && chunk.end <= length).count();
        let recording = open(bytes[..length].to_vec());
        assert_eq!((recording.ticks().count(), recording.is_finished()), (whole, false), "at {length}");
        if whole > 0 && length % 97 == 0 {
            assert_eq!(hashes(&recording), game[..whole]);
            // A power cut may leave zeroes instead.
            assert!(open([&bytes[..length], &[0; 4096]].concat()).ticks().count().abs_diff(whole) <= 1);
        }
        let mut changed = bytes.clone();
        changed[length] ^= 0x10;
        let refusal = Recording::from_bytes(changed, &Loader::default()).err().map(|error| error.to_string());
        let cause = match length {
            0..8 => "not an npcc recording",
            8..12 => "from a newer npcc",
            _ => "damaged: a checksum does not match at byte",
        };
        assert!(refusal.as_ref().is_some_and(|refusal| refusal.contains(cause)), "at {length}: {refusal:?}");
    }
}

#[test]
fn damage_far_from_the_end_of_a_vast_file_is_found_when_its_tick_is_played() {
    let ((mut bytes, game), file) = (recorded(60), tempfile::NamedTempFile::new().unwrap());
    let ticks: Vec<_> = chunks(&bytes).into_iter().filter(|chunk| chunk.0 == b'T').collect();
    bytes[ticks[50].1.end - 1] ^= 0x10;
    file.as_file().write_all(&bytes).unwrap();
    file.as_file().set_len(300 << 20).unwrap();
    let mut replay = Replay::new(&Arc::new(Recording::open(file.path(), &Loader::default()).unwrap())).unwrap();
    assert_eq!(Vec::from_iter((0..50).map(|_| step(&mut replay))), game[..50]);
    let refusal = replay.prepare().unwrap_err().to_string();
    assert!(refusal.contains("damaged") && refusal.ends_with("in the minute from tick 0"), "{refusal}");
}

#[test]
fn a_replay_that_differs_says_where_and_goes_on_from_the_next_keyframe() {
    let (bytes, game) = recorded(3700);
    let chunks = chunks(&bytes);
    let tick = |tick| &chunks.iter().filter(|chunk| chunk.0 == b'T').nth(tick).unwrap().1;
    let divergence = |bytes: Vec<u8>| {
        let mut replay = Replay::new(&open(bytes)).unwrap();
        let replayed: Vec<u64> = (0..3700).map(|_| step(&mut replay)).collect();
        assert_eq!(replayed[3600..], game[3600..]);
        replay.divergence().map(|divergence| (divergence.ticks.clone(), divergence.resumed))
    };
    let mut other_result = bytes.clone();
    rewrite(&mut other_result, tick(3550), |calls| calls[calls.len() - 2] ^= 1);
    assert_eq!(divergence(other_result.clone()), Some((3300..=3599, Some(3600))));

    let mut unknown_call = bytes.clone();
    rewrite(&mut unknown_call, tick(450), |calls| calls[0] = 250);
    assert_eq!(divergence(unknown_call), Some((450..=450, Some(3600))));

    // Another release may hash the same state differently, which is no difference.
    let rehashed = |mut bytes: Vec<u8>| {
        let hashed = chunks.iter().filter(|chunk| b"HK".contains(&chunk.0));
        hashed.for_each(|(_, chunk)| rewrite(&mut bytes, chunk, |payload| payload[0] ^= 1));
        bytes
    };
    assert_eq!(divergence(rehashed(bytes)), None);
    assert_eq!(divergence(rehashed(other_result)), Some((0..=3599, Some(3600))));
}

#[test]
fn a_full_disk_stops_the_recording_and_not_the_game() {
    let (bytes, game) = recorded(200);
    let mut world = small_world();
    let disk = Disk::recording(&mut world, bytes.len() - 1000);
    assert!(world.record_recent(1).unwrap_err().to_string().contains("already"));
    assert_eq!((play(&mut world, 200), world.is_recording()), (game.clone(), false));
    assert!(world.stop_recording().unwrap_err().to_string().contains("no storage space"));
    let replayed = hashes(&open(disk.bytes()));
    assert!(replayed.len() > 100 && game.starts_with(&replayed));

    if cfg!(target_os = "linux") {
        world.record_to_file("/dev/full").unwrap();
        while world.is_recording() {
            world.tick();
        }
        assert!(world.stop_recording().unwrap_err().to_string().contains("/dev/full: No space left"));
    }
}

#[test]
fn memory_keeps_the_last_seconds() {
    let mut world = small_world();
    assert!(world.recent_recording().is_err() && world.record_recent(0).is_err());
    world.record_recent(2).unwrap();
    let (mut game, mut checkpoint) = (Vec::new(), Checkpoint::default());
    for ticks in [1, 119, 1, 500, 77, 1000] {
        world.checkpoint(&mut checkpoint);
        game.extend(play(&mut world, ticks));
        let replayed = hashes(&open(world.recent_recording().unwrap()));
        assert!(
            (game.len().min(120)..=240).contains(&replayed.len()) && game.ends_with(&replayed),
            "{}",
            replayed.len()
        );
        world.roll_back(&checkpoint).unwrap();
    }
}

#[test]
fn rolling_back_again_and_again_to_an_old_checkpoint_costs_one_keyframe() {
    let (mut world, mut confirmed) = (small_world(), Checkpoint::default());
    world.checkpoint(&mut confirmed);
    let (disk, mut game) = (Disk::recording(&mut world, usize::MAX), Vec::new());
    for ticks in 1..9 {
        game.extend(play(&mut world, ticks));
        world.roll_back(&confirmed).unwrap();
    }
    assert_eq!(chunks(&disk.bytes()).iter().filter(|chunk| chunk.0 == b'J').count(), 1);
    assert_eq!(hashes(&open(disk.bytes())), game);
}

#[test]
fn levels_that_differ_only_in_their_names_are_told_apart() {
    let mut world = World::new(0);
    let disk = Disk::recording(&mut world, usize::MAX);
    for name in ["torch", "lamp"] {
        let mut spec = LevelSpec::flat([-5.0, -5.0, 5.0, 5.0]);
        spec.lights.push(Light::new(ORIGIN, 2.0));
        spec.lights[0].name = Some(name.into());
        world.set_level(Level::new(spec).unwrap()).unwrap();
        world.tick();
    }
    let mut replay = Replay::new(&open(disk.bytes())).unwrap();
    for name in ["torch", "lamp"] {
        step(&mut replay);
        assert!(replay.world().level().unwrap().light_named(name).is_some(), "{name}");
    }
}

#[test]
fn a_growing_file_is_followed_until_another_replaces_it() {
    let ((bytes, game), folder) = (recorded(100), tempfile::tempdir().unwrap());
    let path = folder.path().join("game.npcrec");
    let mut file = std::fs::File::create(&path).unwrap();
    let (recording, mut replay) = (Arc::new(Recording::open(&path, &Loader::default()).unwrap()), None);
    for piece in bytes.chunks(37) {
        file.write_all(piece).unwrap();
        assert_eq!(recording.refresh().unwrap(), Growth::Continued);
        if let Some(last) = recording.ticks().last() {
            let replay = replay.get_or_insert_with(|| Replay::new(&recording).unwrap());
            replay.seek(last + 1, || true).unwrap();
            assert_eq!(replay.world().hash(), game[last as usize]);
        }
    }
    assert!(recording.is_finished() && recording.ticks() == (0..100));
    small_world().record_to_file(&path).unwrap();
    assert_eq!(recording.refresh().unwrap(), Growth::Replaced);
}

/// The edit shifts every token, ray and handle, and the game's calls must still reach whom they did.
#[test]
fn a_rerun_gives_the_same_inputs_to_new_code() {
    let worker = |wait| {
        module(&format!(
            "facts: {{ n: t.num() }}, senses: {{ sight: {{}} }}, hostActions: {{ dig: {{}} }},
            rules: $ => [rule('greet').when(sensed.seen).do(act.idle())],
            otherwise: $ => task.sequence([act.wait(select(me.id.eq(1), {wait}, 5)), act.host('dig'), act.custom('dug'), act.idle()])"
        ))
    };
    let litter = |ticks| {
        thing_module(&format!(
            "facts: {{ age: t.num() }}, update: $ => ({{ age: fact.age.add(1) }}), gone: $ => fact.age.gt({ticks})"
        ))
    };
    let mut sim = Sim::new(Backend::Native);
    let [ty, thing] = [worker(1), litter(2)].map(|source| sim.add_type(&compile(&source, Backend::Native)).unwrap());
    sim.player([0.0, 0.0, 5.0]);
    let [first, second, watcher] = [0.0, 1.0, 2.0].map(|x| sim.place(ty, [x, 0.0, 0.0]));
    sim.place(thing, ORIGIN);
    let disk = Disk::recording(&mut sim, usize::MAX);
    for tick in 0..40 {
        if tick == 20 {
            let token = sim.open_actions().iter().find(|action| action.npc == first).unwrap().token;
            sim.send(Message::Finish { token, ok: true });
            let late = sim.place(ty, [50.0, 0.0, 50.0]);
            sim.set_fact(late, "n", 7.0);
        }
        sim.tick_with_rays(|rays, clear| rays.iter().zip(clear).for_each(|(ray, clear)| *clear = ray.npc == watcher));
    }

    let edited = [worker(9), litter(100)].map(|source| compile(&source, Backend::Native));
    let (mut rerun, mut diggers) = (Replay::rerun(&open(disk.bytes()), edited.into()).unwrap(), Vec::new());
    for _ in 0..40 {
        step(&mut rerun);
        diggers
            .extend(rerun.world().events().iter().filter(|event| matches!(event, Event::Custom { .. })).map(Event::by));
    }
    let world = rerun.world();
    let rules = [second, watcher].map(|npc| world.npc(npc).unwrap().path()[0]);
    let late = world.npcs().find(|npc| npc.entity().id() == 5).unwrap().get(world.fact(ty, "n").unwrap()).unwrap();
    assert_eq!((diggers, rules, late, world.len()), (vec![Some(first)], ["otherwise", "greet"], 7.0.into(), 5));
}
