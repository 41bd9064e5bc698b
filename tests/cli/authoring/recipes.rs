//! The recipes of `docs/recipes.md` do what it says. Its Rust is copied here, so that it can be run.

use std::fs;

use npcc_runtime::{Behavior, Checkpoint, Entity, Event, Message, Point, Result, Slot, World};

use crate::support::{Project, repository};

fn knock_back(world: &mut World, npc: Entity, by: Entity, damage: f32) -> Result<()> {
    let (from, to) = (world.pose(by)?.pos, world.pose(npc)?.pos);
    let (dx, dz) = (to[0] - from[0], to[2] - from[2]);
    let scale = 8.0 / (dx * dx + dz * dz).sqrt().max(0.01);
    world.send(Message::Damaged { npc, by: Some(by), amount: damage });
    world.push(npc, [dx * scale, 0.0, dz * scale])
}

fn server_tick(world: &mut World, events: &mut Vec<Event>) {
    for _ in 0..3 {
        world.tick();
        events.extend_from_slice(world.events());
    }
}

const WINDOW: usize = 8;

#[derive(Default)]
struct History([(Checkpoint, Point); WINDOW]);

impl History {
    /// Runs the next tick, with the real input or with your best guess at it.
    fn tick(&mut self, world: &mut World, player: Entity, input: Point) -> Result<()> {
        let (checkpoint, used) = &mut self.0[world.next_tick() as usize % WINDOW];
        world.checkpoint(checkpoint);
        *used = input;
        world.set_position(player, input)?;
        world.tick();
        Ok(())
    }

    /// Corrects the input of one of the last `WINDOW` ticks.
    fn correct(&mut self, world: &mut World, player: Entity, tick: u64, input: Point) -> Result<()> {
        let now = world.next_tick();
        let (checkpoint, used) = &mut self.0[tick as usize % WINDOW];
        *used = input;
        world.roll_back(checkpoint)?;
        (tick..now).try_for_each(|tick| self.tick(world, player, self.0[tick as usize % WINDOW].1))
    }
}

fn examples(language: &str) -> Vec<String> {
    let page = fs::read_to_string(repository("docs/recipes.md")).unwrap().replace("\r\n", "\n");
    page.split("```").filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned())).collect()
}

/// A project with the page's behaviours, each in the file that its first line names.
fn project() -> Project {
    let project = Project::new(&[]);
    for example in examples("ts") {
        project.write(example.lines().next().unwrap().strip_prefix("// ").unwrap(), &example);
    }
    project
}

/// One NPC at the origin, which faces a player 3 m away.
fn duel(name: &str) -> (World, Entity, Entity) {
    let (project, mut world) = (project(), World::new(0));
    project.npcc(&["build"]).succeeds();
    let [ty, hero] =
        [name, "hero"].map(|name| world.add_type(&Behavior::load(project.path(".npcc"), name).unwrap()).unwrap());
    let npc = world.spawn(ty, [0.0; 3], 0.0).unwrap();
    let player = world.spawn_player_as(hero, [0.0, 0.0, 3.0], 0.0).unwrap();
    (world, npc, player)
}

#[test]
fn the_rust_on_the_page_is_the_rust_that_is_tested() {
    let (examples, tested) = (examples("rust"), include_str!("recipes.rs").replace("\r\n", "\n"));
    assert!(examples.len() >= 3, "only {} examples were found", examples.len());
    for example in examples {
        assert!(tested.contains(&example), "this is not tested:\n{example}");
    }
}

#[test]
fn the_behaviours_pass_their_scenes() {
    let project = project();
    for scene in fs::read_dir(repository("tests/cli/authoring/recipes")).unwrap().map(|scene| scene.unwrap()) {
        project.write(scene.file_name().to_str().unwrap(), fs::read(scene.path()).unwrap());
    }
    assert!(project.npcc(&["test"]).succeeds().stdout.contains("18 passed"));
}

#[test]
fn a_blow_knocks_an_orc_back_and_it_staggers() {
    let (mut world, orc, player) = duel("orc");
    knock_back(&mut world, orc, player, 5.0).unwrap();
    (0..29).for_each(|_| world.tick());
    assert_eq!(world.npc(orc).unwrap().rule(Slot::Move), Some("stagger"));
    let [x, _, z] = world.pose(orc).unwrap().pos;
    assert!(x == 0.0 && (z + 1.6).abs() < 0.1, "{x}, {z}");
}

#[test]
fn a_slow_server_loses_no_event() {
    let (mut world, mut events) = (duel("brawler").0, Vec::new());
    (0..100).for_each(|_| server_tick(&mut world, &mut events));
    assert_eq!((world.next_tick(), events.iter().filter(|event| event.name() == "npc.attack").count()), (300, 5));
}

#[test]
fn correcting_a_guess_gives_the_world_that_the_true_inputs_do() {
    let truth = |tick: u64| [tick as f32 * 0.05, 0.0, 3.0];
    let [(mut informed, _, player), (mut guessing, ..)] = [duel("brawler"), duel("brawler")];
    let (mut true_history, mut history) = (History::default(), History::default());
    for tick in 0..60 {
        true_history.tick(&mut informed, player, truth(tick)).unwrap();
        history.tick(&mut guessing, player, if tick == 52 { [-9.0, 0.0, 0.0] } else { truth(tick) }).unwrap();
    }
    assert_ne!(guessing.hash(), informed.hash());
    history.correct(&mut guessing, player, 52, truth(52)).unwrap();
    assert_eq!(guessing.hash(), informed.hash());
}
