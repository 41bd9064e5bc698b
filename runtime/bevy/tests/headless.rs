//! The plugin in an app with no window. `NPCC` names the compiler; the default is the workspace's debug build.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use bevy_app::{App, AppExit};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use npcc_bevy::runtime::nav::{self, Level, LevelSpec, Solid};
use npcc_bevy::runtime::{Event, Message as Tell, Value};
use npcc_bevy::{Door, Npc, NpcEvent, NpcMessage, NpcNotice, NpccPlugin, Npcs, Player, Thing};

const WOLF: &str = r#"
import { npc, t } from "@npcc/sdk"
export default npc({
  name: "wolf",
  facts: { hp: t.num(10) },
  props: { pace: t.num(1) },
  senses: { sight: { fov: 360 } },
  update: ({ fact, event }) => ({ hp: fact.hp.sub(event.damage) }),
  rules: ({ prop, sensed, act, rule }) => [
    rule("bite").when(sensed.targetDist.lt(1.5)).do(act.attack(sensed.target, 2, 600)),
    rule("hunt").when(sensed.seen).do(act.moveTo(sensed.target, prop.pace)),
  ],
  otherwise: ({ act }) => act.idle(),
})"#;

fn npcc(folder: &Path, args: &[&str]) -> String {
    let npcc = std::env::var("NPCC").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/debug/npcc").into());
    let output = Command::new(npcc).args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn build(folder: &Path, source: &str) {
    std::fs::write(folder.join("wolf.ts"), source).unwrap();
    npcc(folder, &["build", "wolf.ts"]);
}

/// Builds a bone and a dog that eats it, which share a trait with some facts.
fn build_kennel(folder: &Path, facts: &str) {
    let head = format!(
        "import {{ message, npc, q, t, thing, trait }} from '@npcc/sdk'
        const Food = trait('food', {{ {facts} }}), Bite = message('bite', {{ size: t.num(1) }})"
    );
    let bone = "thing({ name: 'bone', traits: [Food], gone: ({ fact }) => fact.left.le(0),
        update: ({ fact, event }) => ({ left: fact.left.sub(event.sum(Bite).size) }) })";
    let dog = "npc({ name: 'dog', crossings: () => ({ door: {} }), queries: () => ({ food: q.find(Food) }),
        otherwise: ({ act, query, task }) => task.using(query.food,
            task.sequence([act.moveTo(query.food, 3).within(1), act.send(Bite, {}, { to: query.food }), act.wait(5)])) })";
    for (file, source) in [("bone.ts", bone), ("dog.ts", dog)] {
        std::fs::write(folder.join(file), format!("{head}\nexport default {source}")).unwrap();
    }
    npcc(folder, &["build", "bone.ts", "dog.ts"]);
}

/// Runs frames, and returns the messages of one kind that they wrote.
fn frames<M: Message>(app: &mut App, count: usize) -> Vec<M> {
    let frame = |_| {
        app.update();
        app.world_mut().resource_mut::<Messages<M>>().drain().collect::<Vec<_>>()
    };
    (0..count).flat_map(frame).collect()
}

fn app_with(plugin: NpccPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin.reload(true)));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app
}

fn app_in(folder: &Path) -> App {
    build(folder, WOLF);
    app_with(NpccPlugin::new(folder.join(".npcc")))
}

/// Where the runtime has an entity.
fn position(app: &App, entity: Entity) -> Vec3 {
    let npcs = app.world().resource::<Npcs>();
    npcs.world.pose(npcs.handle(entity).unwrap()).unwrap().pos.into()
}

fn transform(app: &mut App, entity: Entity) -> Mut<'_, Transform> {
    app.world_mut().get_mut(entity).unwrap()
}

#[test]
fn an_npc_hunts_takes_damage_reloads_and_goes() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app_in(folder.path());
    let player = app.world_mut().spawn((Player, Transform::from_xyz(6.0, 0.0, 0.0))).id();
    let wolf = app.world_mut().spawn(Npc::new("wolf").prop("pace", 3.0)).id();

    let events = frames::<NpcEvent>(app, 100);
    let transform = *app.world().get::<Transform>(wolf).unwrap();
    assert!((4.5..6.0).contains(&transform.translation.x), "{transform:?}");
    assert!((transform.rotation * Vec3::Z).distance(Vec3::X) < 1e-3, "{transform:?}");
    let npcs = app.world().resource::<Npcs>();
    let [NpcEvent { by, event: Event::Attack { target: Some(target), .. }, .. }] = events[..] else {
        panic!("{events:?}")
    };
    assert_eq!((by, npcs.entity(target)), (Some(wolf), Some(player)));

    let handle = npcs.handle(wolf).unwrap();
    app.world_mut().write_message(NpcMessage(Tell::Damaged { npc: handle, by: None, amount: 4.0 }));
    app.world_mut().get_mut::<Transform>(player).unwrap().translation.x = 12.0;
    build(folder.path(), &WOLF.replace("act.moveTo(sensed.target,", "act.fleeFrom(sensed.target, 20,"));
    let notices = frames::<NpcNotice>(app, 100);
    assert!(notices.is_empty(), "{notices:?}");
    assert!(app.world().get::<Transform>(wolf).unwrap().translation.x < 1.0, "the edited wolf runs away");
    let world = &app.world().resource::<Npcs>().world;
    let hp = world.fact(world.npc(handle).unwrap().npc_type(), "hp").unwrap();
    assert_eq!(world.get(handle, hp).unwrap(), Value::Number(6.0));

    app.world_mut().despawn(wolf);
    app.update();
    assert!(app.world().resource::<Npcs>().world.is_empty());
}

#[test]
fn a_missing_module_and_a_wrong_prop_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app_in(folder.path());
    app.world_mut().spawn_batch([Npc::new("bear"), Npc::new("wolf").prop("haste", 2.0)]);
    let notices = frames::<NpcNotice>(app, 2);
    assert!(notices[0].0.contains("bear.npc.json") && notices[1].0.contains("unknown prop haste"), "{notices:?}");
    assert_eq!(app.world().resource::<Npcs>().world.len(), 1);
}

#[test]
fn only_a_new_translation_teleports() {
    let folder = tempfile::tempdir().unwrap();
    let [mut plain, mut pulsing] = [0; 2].map(|_| app_in(folder.path()));
    let [wolf, twin] = [&mut plain, &mut pulsing].map(|app| {
        app.world_mut().spawn((Player, Transform::from_xyz(9.0, 0.0, 0.0)));
        app.world_mut().spawn(Npc::new("wolf")).id()
    });
    for frame in 1..=60 {
        transform(&mut pulsing, twin).scale = Vec3::splat(frame as f32);
        plain.update();
        pulsing.update();
    }
    assert!(position(&plain, wolf).x > 1.0);
    assert_eq!((position(&pulsing, twin), transform(&mut pulsing, twin).scale.x), (position(&plain, wolf), 60.0));

    transform(&mut pulsing, twin).translation.z = 5.0;
    pulsing.update();
    assert!(position(&pulsing, twin).z > 4.9);
}

#[test]
fn children_are_placed_by_their_parents() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app_in(folder.path());
    let turned =
        Transform::from_xyz(0.0, 0.0, 4.0).with_rotation(Quat::from_rotation_y(1.0)).with_scale(Vec3::splat(2.0));
    let root = app.world_mut().spawn(Transform::from_xyz(100.0, 0.0, 0.0)).id();
    let [den, cart] = [turned, Transform::default()].map(|at| app.world_mut().spawn((at, ChildOf(root))).id());
    let wolf = app.world_mut().spawn((Npc::new("wolf").prop("pace", 3.0), ChildOf(den))).id();
    let player = app.world_mut().spawn((Player, Transform::from_xyz(0.0, 0.0, 4.0), ChildOf(cart))).id();
    app.update();
    assert_eq!(position(app, wolf), Vec3::new(100.0, 0.0, 4.0));

    transform(app, cart).translation.x = 6.0;
    frames::<NpcEvent>(app, 150);
    assert_eq!(position(app, player), Vec3::new(106.0, 0.0, 4.0));
    let drawn = *transform(app, root) * turned * *transform(app, wolf);
    assert!(drawn.translation.x > 104.0 && drawn.translation.distance(position(app, wolf)) < 1e-3, "{drawn:?}");
    assert!((drawn.rotation * Vec3::Z).distance(Vec3::X) < 1e-3, "{drawn:?}");
}

#[test]
fn a_disabled_npc_sleeps_and_a_disabled_player_is_not_seen() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app_in(folder.path());
    let player = app.world_mut().spawn((Player, Transform::from_xyz(9.0, 0.0, 0.0))).id();
    let wolf = app.world_mut().spawn((Npc::new("wolf"), Disabled)).id();
    frames::<NpcEvent>(app, 5);
    app.world_mut().entity_mut(wolf).remove::<Disabled>();
    for entity in [wolf, player] {
        app.update();
        let before = position(app, wolf).x;
        frames::<NpcEvent>(app, 30);
        app.world_mut().entity_mut(entity).insert(Disabled);
        frames::<NpcEvent>(app, 20);
        let stopped = position(app, wolf);
        frames::<NpcEvent>(app, 20);
        assert!(stopped.x > before + 0.3 && position(app, wolf) == stopped, "{before} {stopped}");
        app.world_mut().entity_mut(entity).remove::<Disabled>();
    }
}

#[test]
fn a_dog_opens_a_door_to_eat_a_thing_and_is_recorded() {
    let folder = tempfile::tempdir().unwrap();
    build_kennel(folder.path(), "left: t.num(2)");
    let app = &mut app_with(NpccPlugin::new(folder.path().join(".npcc")).record(folder.path().join("game.npcrec")));
    let mut spec = LevelSpec::flat([-2.0, -1.0, 8.0, 1.0]);
    spec.doors.push(nav::Door::new("gate", Solid { min: [2.0, 0.0, -1.0], max: [2.2, 3.0, 1.0] }));
    app.world_mut().resource_mut::<Npcs>().world.set_level(Level::new(spec).unwrap()).unwrap();
    let [gate, _] = ["gate", "hatch"].map(|name| app.world_mut().spawn(Door::new(name)).id());
    let bone = app.world_mut().spawn((Thing::new("bone"), Transform::from_xyz(6.0, 0.0, 0.0))).id();
    let dog = app.world_mut().spawn((Npc::new("dog"), Name::new("rex"))).id();
    let notices = frames::<NpcNotice>(app, 2);
    assert!(notices.iter().any(|notice| notice.0.ends_with("no door named hatch")), "{notices:?}");

    app.world_mut().entity_mut(bone).insert(Disabled);
    build_kennel(folder.path(), "left: t.num(2), fresh: t.bool()");
    let notices = frames::<NpcNotice>(app, 100);
    assert!(notices.iter().all(|notice| notice.0.contains("interpreted")), "{notices:?}");
    assert!(position(app, dog).x < 1.0);
    app.world_mut().entity_mut(bone).remove::<Disabled>();

    let events = frames::<NpcEvent>(app, 250);
    let [
        NpcEvent { by: opener, event: Event::Door { door, .. }, .. },
        NpcEvent { by: eaten, event: Event::Gone { .. }, .. },
    ] = events[..]
    else {
        panic!("{events:?}")
    };
    assert_eq!([opener, app.world().resource::<Npcs>().entity(door), eaten], [dog, gate, bone].map(Some));
    assert!(app.world().get::<Door>(gate).unwrap().is_open());
    app.world_mut().get_mut::<Door>(gate).unwrap().set_open(false);
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert!(!app.world().get::<Door>(gate).unwrap().is_open());

    let why = npcc(folder.path(), &["why", "game.npcrec", "--npc", "rex", "--tick", "200"]);
    assert!(why.contains("rex") && why.contains("moveTo"), "{why}");
}

#[test]
fn a_door_keeps_no_handle_but_its_own() {
    let folder = tempfile::tempdir().unwrap();
    build_kennel(folder.path(), "left: t.num(1)");
    let app = &mut app_with(NpccPlugin::new(folder.path().join(".npcc")));
    let set_level = |app: &mut App, doors: &[&str]| {
        let mut spec = LevelSpec::flat([-2.0, -1.0, 8.0, 1.0]);
        let door = |(name, x)| nav::Door::new(name, Solid { min: [x, 0.0, -1.0], max: [x + 0.2, 3.0, 1.0] });
        spec.doors.extend(doors.iter().copied().zip([2.0, 4.0]).map(door));
        app.world_mut().resource_mut::<Npcs>().world.set_level(Level::new(spec).unwrap()).unwrap();
        app.update();
    };
    let gate = app.world_mut().spawn(Door::new("gate")).id();
    let edible = app.world_mut().spawn((Door::new("hatch"), Thing::new("bone"))).id();
    set_level(app, &["gate", "hatch"]);
    assert!(app.world().resource::<Npcs>().handle(gate).is_some());

    app.world_mut().despawn(edible);
    set_level(app, &[]);
    let npcs = app.world().resource::<Npcs>();
    assert_eq!((npcs.handle(gate), npcs.world.len()), (None, 0));
}

#[test]
fn a_player_takes_facts_from_a_thing() {
    let folder = tempfile::tempdir().unwrap();
    build_kennel(folder.path(), "left: t.num(1)");
    let app = &mut app_with(NpccPlugin::new(folder.path().join(".npcc")));
    let player = app.world_mut().spawn((Player, Thing::new("bone"), Transform::from_xyz(3.0, 0.0, 0.0))).id();
    app.world_mut().spawn(Npc::new("dog"));
    let events = frames::<NpcEvent>(app, 100);
    assert!(app.world().resource::<Npcs>().handle(player).unwrap().is_player());
    assert!(events.iter().any(|it| it.by == Some(player) && matches!(it.event, Event::Gone { .. })), "{events:?}");
}
