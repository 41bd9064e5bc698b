//! The plugin in an app with no window. `NPCC` names the compiler; the default is the workspace's debug build.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use npcc_bevy::runtime::{Event, Message as Tell, Value};
use npcc_bevy::{Npc, NpcEvent, NpcMessage, NpcNotice, NpccPlugin, Npcs, Player};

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

fn build(folder: &Path, source: &str) {
    std::fs::write(folder.join("wolf.ts"), source).unwrap();
    let npcc = std::env::var("NPCC").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/debug/npcc").into());
    assert!(Command::new(npcc).args(["build", "wolf.ts"]).current_dir(folder).status().unwrap().success());
}

/// Runs frames, and returns the messages of one kind that they wrote.
fn frames<M: Message>(app: &mut App, count: usize) -> Vec<M> {
    let frame = |_| {
        app.update();
        app.world_mut().resource_mut::<Messages<M>>().drain().collect::<Vec<_>>()
    };
    (0..count).flat_map(frame).collect()
}

fn app_in(folder: &Path) -> App {
    build(folder, WOLF);
    let mut app = App::new();
    app.add_plugins((TimePlugin, NpccPlugin::new(folder.join(".npcc")).reload(true)));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app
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
