//! What the page is sent to show a tick. The other side is `../page/wire.ts`.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use npcc_core::model::{self, FactKind};
use npcc_nav::{Level, Terrain};
use npcc_runtime::{Entity, Slot};
use npcc_scene::trace::{Entries, NpcLine, Shown};
use npcc_scene::why::Why;
use npcc_scene::{Play, SceneType, WorldView, files};
use serde::Serialize;
use serde_json::{Value, json};

use crate::flashes::Flashes;
use crate::request::Request;
use crate::status::Status;

/// A larger level's floors are sampled down to this many cells a side.
const MAX_CELLS: usize = 1024;
const BYTES_PER_NPC: usize = 6 * 4;

/// The packet that shows the tick that has just run.
pub fn tick_packet(play: &mut dyn Play, flashes: &Flashes, status: Status, request: &mut Request) -> Vec<u8> {
    let selected = request.selected.and_then(|number| play.roll_call().numbered(number));
    let (view, detail) = (play.view(), selected.and_then(|npc| detail(play.view(), npc)));
    packet(
        &json!({ "frame": frame(view, flashes, &mut request.known), "detail": detail, "status": status }),
        &crowd(view),
    )
}

/// Two lengths, JSON padded to a whole word, and a crowd or other whole words.
pub fn packet(head: &impl Serialize, crowd: &[u8]) -> Vec<u8> {
    let mut text = serde_json::to_vec(head).expect("a view is plain data");
    text.resize(text.len().next_multiple_of(4), b' ');
    [&(text.len() as u32).to_le_bytes(), &(crowd.len() as u32).to_le_bytes(), &text[..], crowd].concat()
}

/// The tick that has just run. Parts are left out if their keys are `known`, and are then added to those.
pub fn frame(view: WorldView<'_>, flashes: &Flashes, known: &mut HashSet<String>) -> Value {
    let (world, types) = (view.world, view.types);
    let (mut keys, mut parts) = (BTreeMap::new(), BTreeMap::new());
    let mut offer = |name: &'static str, version: u64, make: &dyn Fn() -> Value| {
        let key = format!("{name} {version:x}");
        if known.insert(key.clone()) {
            parts.insert(key.clone(), make());
        }
        keys.insert(name, key);
    };
    let sources = || types.iter().flat_map(|scene_type| scene_type.sources.iter());
    offer(
        "code",
        digest(sources().collect::<Vec<_>>()),
        &|| json!({ "types": Value::from_iter(types.iter().map(npc_type)), "sources": BTreeMap::from_iter(sources()) }),
    );
    offer("cast", digest(view.names.troops()), &|| json!(view.names));
    let level = world.level();
    let boxes = level.map(|level| (level.fingerprint(), level.boxes().map(|(id, _)| id.0).collect::<Vec<_>>()));
    offer("floors", digest(boxes), &|| level.filter(|level| level.spec().terrain.is_some()).map(floors).into());
    let edits = level.map(|level| (level.fingerprint(), json!(level.edits()).to_string()));
    offer("fixtures", digest(edits), &|| level.map(fixtures).into());
    let players = world.players().filter_map(|player| {
        let pose = world.pose(player).ok()?;
        Some(json!({ "id": view.names.name(player), "pos": pose.pos, "yaw": pose.yaw() }))
    });
    json!({
        "tick": view.tick(),
        "gameTick": view.game_tick(),
        "keys": keys,
        "parts": parts,
        "players": Value::from_iter(players),
        "flashes": flashes,
    })
}

/// Six words for each NPC: its number, its rule among those of all types, its position and its yaw.
pub fn crowd(view: WorldView<'_>) -> Vec<u8> {
    let mut next = 0u32..;
    let indexes: Vec<BTreeMap<&str, u32>> =
        view.types.iter().map(|scene_type| activities(scene_type).zip(&mut next).collect()).collect();
    let mut bytes = Vec::with_capacity(view.world.len() * BYTES_PER_NPC);
    for npc in view.world.npcs() {
        let (pose, rules) = (npc.pose(), &indexes[npc.npc_type().index()]);
        let has_task = matches!(npc.behavior().model().otherwise.deed, model::Deed::Task(_));
        let label = || has_task.then(|| npc.path().get(1).copied()).flatten();
        let rule = npc.rule(Slot::Move).filter(|&rule| rule != "otherwise").or_else(label);
        let rule = rule.and_then(|rule| rules.get(rule)).unwrap_or_else(|| &rules["otherwise"]);
        let [x, y, z] = pose.pos;
        for word in [npc.entity().id(), *rule, x.to_bits(), y.to_bits(), z.to_bits(), pose.yaw().to_bits()] {
            bytes.extend_from_slice(&word.to_le_bytes());
        }
    }
    bytes
}

/// All about one NPC, which has been watched through the last tick.
pub fn detail(view: WorldView<'_>, entity: Entity) -> Option<Value> {
    let (world, npc) = (view.world, view.world.npc(entity).ok()?);
    let props = world
        .props(npc.npc_type())
        .ok()?
        .filter_map(|(name, field)| Some((name, Shown(npc.get(field).ok()?, view.names))));
    let log = npc.log().into_iter().map(|entry| {
        // A recording's ticks count on where its game has gone back in time.
        let tick = (entry.tick + view.next_tick).saturating_sub(world.next_tick());
        json!({ "tick": tick, "slot": entry.slot.name(), "rule": entry.rule, "labels": entry.labels })
    });
    Some(json!({
        "state": NpcLine::of(view, npc),
        "props": Entries(props.collect()),
        "log": log.collect::<Vec<_>>(),
        "route": world.route(entity),
        "sight": { "cones": npc.cones(), "closeRange": npc.close_range() },
        "queries": world.query_reports(entity).ok()?,
        "why": Why::of(view, entity),
    }))
}

fn npc_type(scene_type: &SceneType) -> Value {
    let model = scene_type.behavior.model();
    let facts = model.facts.iter().map(|fact| {
        let (kind, members) = match &fact.kind {
            FactKind::Number { .. } => ("number", &[][..]),
            FactKind::Bool(_) => ("bool", &[][..]),
            FactKind::Enum { members, .. } => ("enum", &members[..]),
            FactKind::Entity => ("entity", &[][..]),
            FactKind::Point(_) => ("point", &[][..]),
        };
        json!({ "name": fact.name, "kind": kind, "members": members })
    });
    json!({
        "name": model.name,
        "file": files::display_name(&scene_type.path),
        "radius": model.movement.radius,
        "fly": model.movement.fly,
        "isThing": model.is_thing,
        "sight": model.senses.sight.as_ref().and_then(shared_sight),
        "rules": activities(scene_type).collect::<Vec<_>>(),
        "facts": facts.collect::<Vec<_>>(),
    })
}

/// None if it differs from NPC to NPC, in which case only a [`detail`] has it.
fn shared_sight(sight: &model::Sight) -> Option<Value> {
    let fixed = |setting| if let model::Tunable::Fixed(number) = setting { Some(number) } else { None };
    let cones =
        sight.cones.iter().flatten().map(|cone| Some(json!({ "range": fixed(cone.range)?, "fov": fixed(cone.fov)? })));
    Some(json!({ "cones": cones.collect::<Option<Vec<_>>>()?, "closeRange": fixed(sight.close_range)? }))
}

/// What NPCs are coloured by: the move rules, and `otherwise` last. A type may live wholly in the task of its
/// `otherwise`, so that task's outermost labels count as rules too.
fn activities(scene_type: &SceneType) -> impl Iterator<Item = &str> {
    let model = scene_type.behavior.model();
    let rules = model.rules.iter().filter(|rule| rule.slot == Slot::Move).map(|rule| &*rule.name);
    let paths = if matches!(model.otherwise.deed, model::Deed::Task(_)) { scene_type.label_paths() } else { &[] };
    let mut seen = HashSet::from(["otherwise"]);
    let names = rules.chain(paths.iter().filter_map(|path| Some(path.first()?.as_str())));
    names.filter(move |&name| seen.insert(name)).chain(["otherwise"])
}

/// Row by row, runs of cells that are alike: how many, and then the heights of their floors.
fn floors(level: &Level) -> Value {
    let [columns, rows] = level.size();
    let stride = columns.max(rows).div_ceil(MAX_CELLS).max(1);
    let mut runs: Vec<Vec<f64>> = Vec::new();
    for (row, column) in
        (0..rows).step_by(stride).flat_map(|row| (0..columns).step_by(stride).map(move |column| (row, column)))
    {
        let heights = || level.floors(column, row).map(|height| (f64::from(height) * 10.0).round() / 10.0);
        match runs.last_mut().filter(|run| run[1..].iter().copied().eq(heights())) {
            Some(run) => run[0] += 1.0,
            None => runs.push([1.0].into_iter().chain(heights()).collect()),
        }
    }
    json!({ "size": [columns.div_ceil(stride), rows.div_ceil(stride)], "cellSize": level.cell_size() * stride as f32, "runs": runs })
}

fn fixtures(level: &Level) -> Value {
    let boxes = level.boxes().map(|(id, it)| json!({ "min": it.min, "max": it.max, "blocks": level.box_blocks(id) }));
    let links = level
        .links()
        .map(|(id, it)| json!({ "from": it.from, "to": it.to, "bothWays": it.both_ways, "kind": level.link_kind(id) }));
    json!({
        "bounds": level.bounds(),
        "hasGround": level.spec().ground || matches!(level.spec().terrain, Some(Terrain::Mask(_))),
        "boxes": boxes.collect::<Vec<_>>(),
        "links": links.collect::<Vec<_>>(),
        "areas": level.areas().map(|(_, area)| area).collect::<Vec<_>>(),
        "doors": level.doors().map(|(_, door)| door).collect::<Vec<_>>(),
        "lights": level.lights().map(|(_, light)| light).collect::<Vec<_>>(),
    })
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
