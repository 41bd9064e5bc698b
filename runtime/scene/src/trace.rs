//! The trace: a line of JSON for the state after a tick.

use std::fmt;
use std::io::{self, Write};

use npcc_runtime::{Entity, Event, Npc, NpcType, Point, Slot, Value, World};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::names::{EntityNames, Name};
use crate::view::WorldView;

/// Writes the line for the tick that has just run.
pub fn write_line(view: WorldView<'_>, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a, N, E> {
        tick: u64,
        hash: String,
        npcs: N,
        #[serde(skip_serializing_if = "Option::is_none")]
        players: Option<Vec<PlayerLine<'a>>>,
        events: E,
    }
    let has_things = view.types.iter().any(|npc_type| npc_type.behavior.is_thing());
    let line = Line {
        tick: view.world.next_tick() - 1,
        hash: hash(view.world),
        npcs: List(|| view.world.npcs().map(|npc| NpcLine::of(view, npc))),
        players: has_things.then(|| view.world.players().filter_map(|player| PlayerLine::of(view, player)).collect()),
        events: List(|| view.world.events().iter().map(|event| EventLine::of(view.names, event))),
    };
    serde_json::to_writer(&mut *out, &line)?;
    out.write_all(b"\n")
}

pub fn hash(world: &World) -> String {
    format!("{:016x}", world.hash())
}

#[derive(Serialize)]
pub struct NpcLine<'a> {
    id: Name<'a>,
    #[serde(rename = "type")]
    npc_type: &'a str,
    pos: Point,
    vel: Point,
    yaw: f32,
    rules: Entries<&'a str, Option<&'a str>>,
    path: Vec<&'a str>,
    anim: Option<&'a str>,
    facts: Entries<&'a str, Shown<'a>>,
}

impl<'a> NpcLine<'a> {
    pub fn of(view: WorldView<'a>, npc: Npc<'a>) -> Self {
        let (pose, names) = (npc.pose(), view.names);
        Self {
            id: names.name(npc.entity()),
            npc_type: npc.behavior().name(),
            pos: pose.pos,
            vel: pose.vel,
            yaw: pose.yaw(),
            rules: Entries(Slot::ALL.map(|slot| (slot.name(), npc.rule(slot))).into()),
            path: npc.path(),
            anim: npc.anim(),
            facts: facts(view, npc.entity(), npc.npc_type()),
        }
    }
}

/// A player that has facts.
#[derive(Serialize)]
struct PlayerLine<'a> {
    id: Name<'a>,
    pos: Point,
    facts: Entries<&'a str, Shown<'a>>,
}

impl<'a> PlayerLine<'a> {
    fn of(view: WorldView<'a>, player: Entity) -> Option<Self> {
        let facts = facts(view, player, view.world.type_of(player).ok()??);
        Some(Self { id: view.names.name(player), pos: view.world.pose(player).ok()?.pos, facts })
    }
}

fn facts(view: WorldView<'_>, entity: Entity, npc_type: NpcType) -> Entries<&str, Shown<'_>> {
    let fields = view.world.facts(npc_type).into_iter().flatten();
    Entries(
        fields
            .filter_map(|(name, field)| Some((name, Shown(view.world.get(entity, field).ok()?, view.names))))
            .collect(),
    )
}

/// How entities are written: by a scene's ids, or by a binding's handles.
pub trait Naming {
    fn written(&self, entity: Entity) -> impl Serialize;
}

impl Naming for EntityNames {
    fn written(&self, entity: Entity) -> impl Serialize {
        self.name(entity)
    }
}

#[derive(Serialize)]
#[serde(bound = "N: Naming")]
pub struct EventLine<'a, N = EntityNames> {
    name: &'static str,
    by: Shown<'a, N>,
    data: EventData<'a, N>,
}

impl<'a, N> EventLine<'a, N> {
    pub fn of(names: &'a N, event: &'a Event) -> Self {
        Self { name: event.name(), by: Shown(event.by().into(), names), data: EventData(event, names) }
    }
}

pub struct EventData<'a, N = EntityNames>(pub &'a Event, pub &'a N);

impl<N: Naming> Serialize for EventData<'_, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(event, names) = *self;
        let id = |entity: &Option<_>| entity.map(|entity| names.written(entity));
        let mut data = serializer.serialize_map(None)?;
        macro_rules! entries {
            ($($key:ident: $value:expr),*) => {{ $(data.serialize_entry(stringify!($key), &$value)?;)* }};
        }
        match event {
            Event::Attack { target, .. } => entries!(target: id(target)),
            Event::Noise { pos, loudness, kind, .. } => entries!(loudness: loudness, pos: pos, kind: kind.name()),
            Event::Custom { by, name, arg, target, .. } => {
                entries!(name: name, arg: arg, npc: names.written(*by), target: id(target))
            }
            Event::ActionStart { name, token, args, .. } => {
                entries!(name: name, token: token, args: arguments(args, names))
            }
            Event::Message { name, target, args, .. } => {
                entries!(name: name, target: names.written(*target), args: arguments(args, names))
            }
            Event::Door { name, open, .. } => entries!(id: name, open: open),
            Event::ActionCancel { name, token, .. } => entries!(name: name, token: token),
            Event::Saw { target, pos, .. } | Event::Lost { target, pos, .. } => entries!(target: id(target), pos: pos),
            Event::Forgot { pos, .. } => entries!(pos: pos),
            Event::Heard { pos, kind, .. } => entries!(pos: pos, kind: kind.name()),
            Event::SharedValue { fact, faction, value, .. } => entries!(fact: fact, faction: faction, value: value),
            _ => {}
        }
        data.end()
    }
}

fn arguments<'a, K, N>(args: &'a [(K, Value)], names: &'a N) -> Entries<&'a K, Shown<'a, N>> {
    Entries(args.iter().map(|(name, value)| (name, Shown(value.clone(), names))).collect())
}

/// A value as a scene writes it.
pub struct Shown<'a, N = EntityNames>(pub Value, pub &'a N);

impl<N: Naming> Serialize for Shown<'_, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Number(number) => number.serialize(serializer),
            Value::Bool(flag) => flag.serialize(serializer),
            Value::Enum(name) => name.serialize(serializer),
            Value::Entity(entity) => entity.map(|entity| self.1.written(entity)).serialize(serializer),
            Value::Point(point) => point.serialize(serializer),
            Value::Route(points) => points.serialize(serializer),
            _ => serializer.serialize_none(),
        }
    }
}

/// For a sentence.
impl fmt::Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Value::Number(number) => number.fmt(out),
            Value::Bool(flag) => flag.fmt(out),
            Value::Enum(name) => name.fmt(out),
            Value::Entity(Some(entity)) => self.1.name(*entity).fmt(out),
            Value::Point(point) => {
                // Adding zero turns -0 into 0.
                let [x, y, z] = point.map(|coordinate| (coordinate * 100.0).round() / 100.0 + 0.0);
                write!(out, "[{x}, {y}, {z}]")
            }
            _ => out.write_str("none"),
        }
    }
}

/// An object that keeps its keys in order.
pub struct Entries<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Entries<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// A list that is written as it is made, since it may have a million items.
struct List<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
