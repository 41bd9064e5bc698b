//! A scene's `expect`: claims about NPCs and events, and the ticks on which they must hold.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::{Json, Object, Range, Reader};
use npcc_core::model::{FactKind, Point};
use npcc_runtime::{Entity, Event, Npc, Slot, Value};

use crate::declared::Declaration;
use crate::entities::{self, Given};
use crate::modules::SceneType;
use crate::names::split_member;
use crate::playback::Playback;
use crate::reading::{at_least_zero, position, tick, unknown_name};
use crate::scene::Scene;
use crate::trace::{EventData, Shown};

const TIMES: [&str; 3] = ["at", "by", "always"];
const CLAIMS: [&str; 5] = ["rule", "label", "facts", "near", "event"];
/// Each event, and the keys of its data.
const EVENTS: [(&str, &[&str]); 10] = [
    ("npc.attack", &["target"]),
    ("npc.noise", &["loudness", "pos", "kind"]),
    ("npc.custom", &["name", "arg", "npc", "target"]),
    ("npc.action.start", &["name", "token", "args"]),
    ("npc.action.cancel", &["name", "token"]),
    ("npc.saw", &["target", "pos"]),
    ("npc.lost", &["target", "pos"]),
    ("npc.forgot", &["pos"]),
    ("npc.heard", &["pos", "kind"]),
    ("npc.reputation.value", &["fact", "faction", "value"]),
];

pub struct Expectation {
    pub range: Range,
    pub name: Option<String>,
    pub time: Time,
    pub npc: Option<String>,
    /// All of them together are the claim.
    pub parts: Vec<Part>,
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
pub enum Time {
    At(u64),
    By(u64),
    Always(u64, u64),
}

pub enum Part {
    Rule(String),
    Label(String),
    Fact(String, Wanted),
    Near(Landmark, f32),
    /// A name, and keys that its data must have.
    Event(&'static str, serde_json::Value),
}

pub enum Wanted {
    Exactly(Given),
    Between(Option<f32>, Option<f32>),
}

pub enum Landmark {
    Point(Point),
    Entity(String),
}

pub fn read(reader: &mut Reader, scene: &Scene) -> Vec<Expectation> {
    let list = scene.file.json.get("expect").and_then(|json| reader.array(json, "expect")).unwrap_or_default();
    let read = |(index, json)| Expectation::read(reader, json, &format!("expect[{index}]"), scene);
    list.iter().enumerate().filter_map(read).collect()
}

impl Time {
    pub fn ticks(self) -> RangeInclusive<u64> {
        match self {
            Self::At(tick) => tick..=tick,
            Self::By(tick) => 0..=tick,
            Self::Always(from, to) => from..=to,
        }
    }

    fn read(reader: &mut Reader, object: &Object, field: &str) -> Option<Self> {
        let given: Vec<&str> = TIMES.into_iter().filter(|key| object.get(key).is_some()).collect();
        match given[..] {
            ["at"] => reader.required(object, "at", tick).map(Self::At),
            ["by"] => reader.required(object, "by", tick).map(Self::By),
            [_] => reader.required(object, "always", |reader, json, field| {
                let Some([from, to]) = json.as_array() else { return reader.expected(json, field, "[from, to]") };
                let (from, to) = (tick(reader, from, field)?, tick(reader, to, field)?);
                if from > to {
                    reader.expected(json, field, "[from, to] in that order")
                } else {
                    Some(Self::Always(from, to))
                }
            }),
            _ => {
                reader.error(
                    Code::InvalidScene,
                    object.json,
                    field,
                    "an expectation has exactly one of: at, by, always",
                );
                None
            }
        }
    }
}

impl Expectation {
    fn read(reader: &mut Reader, json: &Json, field: &str, scene: &Scene) -> Option<Self> {
        let errors = reader.diagnostics.len();
        let object =
            &reader.object(json, field, &[&TIMES[..], &CLAIMS, &["npc", "within", "data", "not", "name"]].concat())?;
        if reader.diagnostics.len() > errors {
            return None;
        }
        let time = Time::read(reader, object, field);
        let mut parts = Vec::new();
        let names = EVENTS.map(|(name, _)| name);
        let event = reader.optional(object, "event", |reader, json, field| reader.choice(json, field, "event", &names));
        if let Some((name, keys)) = event.map(|index| EVENTS[index]) {
            let data = reader.optional(object, "data", |reader, json, field| reader.object(json, field, keys));
            data.iter().for_each(|data| check_ids(reader, data, scene));
            parts.push(Part::Event(name, data.map(|data| data.json.to_serde()).unwrap_or_default()));
        }
        for (key, needs) in [("data", "event"), ("within", "near")] {
            if let Some(json) = object.get(key).filter(|_| object.get(needs).is_none()) {
                reader.error(Code::InvalidScene, json, &object.field(key), format!("{key} goes with {needs}"));
            }
        }
        let claims: Vec<&str> = CLAIMS.into_iter().filter(|key| object.get(key).is_some()).collect();
        let npc = match claims[..] {
            [] => {
                let message = format!("an expectation claims at least one of: {}", CLAIMS.join(", "));
                reader.error(Code::InvalidScene, json, field, message);
                return None;
            }
            ["event"] => reader
                .optional(object, "npc", |reader, json, field| Some(scene.declared.entity(reader, json, field)?.0)),
            _ => Some(
                reader.required(object, "npc", |reader, json, field| scene.declared.one_entity(reader, json, field))?,
            ),
        };
        if let Some(id) = npc {
            let types = time.map(|time| types_during(scene, id, time)).unwrap_or_default();
            let Some(last) = types.last().copied().or(scene.declared.find(id)?.npc_type) else {
                reader.error(
                    Code::WrongValue,
                    object.get("npc")?,
                    &object.field("npc"),
                    format!("{id} is a player, not an NPC"),
                );
                return None;
            };
            let fits = |npc_type: &usize| {
                let before = reader.diagnostics.len();
                read_parts(reader, object, scene, &scene.modules.types[*npc_type]);
                reader.diagnostics.drain(before..).count() == 0
            };
            let npc_type = types.into_iter().find(fits).unwrap_or(last);
            parts.extend(read_parts(reader, object, scene, &scene.modules.types[npc_type]));
        }
        let is_negated = reader.optional(object, "not", Reader::boolean).unwrap_or(false);
        if let (Some(Time::By(last)), ["event"], true) = (time, &claims[..], is_negated) {
            let warning =
                Diagnostic::new(Code::IgnoredData, reader.span(json), "this passes on any one tick without the event");
            reader.report(warning.field(field).help(format!("for never, write \"always\": [0, {last}]")));
        }
        let name = reader.optional(object, "name", Reader::string).map(str::to_owned);
        Some(Self { range: json.range, name, time: time?, npc: npc.map(str::to_owned), parts, is_negated })
    }

    /// Whether the claim, turned round if need be, is true of the tick that has just run.
    pub fn holds(&self, playback: &Playback) -> bool {
        let npc = self.subject(playback);
        self.parts.iter().all(|part| self.part_holds(part, playback, npc)) != self.is_negated
    }

    pub fn subject<'p>(&self, playback: &'p Playback) -> Option<Npc<'p>> {
        playback.world.npc(playback.names().one(self.npc.as_ref()?)?).ok()
    }

    pub fn part_holds(&self, part: &Part, playback: &Playback, npc: Option<Npc>) -> bool {
        match (part, npc) {
            (Part::Event(name, data), _) => self.events(playback).any(|event| {
                event.name() == *name
                    && (data.is_null()
                        || serde_json::to_value(EventData(event, playback.names()))
                            .is_ok_and(|had| includes(&had, data)))
            }),
            (_, None) => false,
            (Part::Rule(rule), Some(npc)) => Slot::ALL.into_iter().any(|slot| npc.rule(slot) == Some(rule)),
            (Part::Label(label), Some(npc)) => npc.path().iter().skip(1).any(|passed| passed == label),
            (Part::Near(landmark, within), Some(npc)) => {
                landmark.distance(playback, npc).is_some_and(|distance| distance <= *within)
            }
            (Part::Fact(name, wanted), Some(npc)) => match (fact(playback, npc, name), wanted) {
                (Some(value), Wanted::Exactly(Given::Value(wanted))) => value == *wanted,
                (Some(Value::Entity(Some(entity))), Wanted::Exactly(Given::Entity(id))) => {
                    playback.names().one(id) == Some(entity)
                }
                (Some(Value::Number(number)), Wanted::Between(min, max)) => {
                    min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)
                }
                _ => false,
            },
        }
    }

    /// The last tick's events of the NPC or troop that it is about, or all of them.
    pub fn events<'p>(&'p self, playback: &'p Playback) -> impl Iterator<Item = &'p Event> {
        let is_subject = move |by: Entity, id: &str| playback.names().name(by).answers_to(id);
        let events = playback.world.events().iter();
        events.filter(move |event| self.npc.as_ref().is_none_or(|id| event.by().is_some_and(|by| is_subject(by, id))))
    }

    /// Its name, or else what it says in words.
    pub fn title(&self, playback: &Playback) -> String {
        let time = match self.time {
            Time::At(tick) => format!("at tick {tick}"),
            Time::By(tick) => format!("by tick {tick}"),
            Time::Always(from, to) => format!("from tick {from} to {to}"),
        };
        let claim = |is_negated| {
            self.parts.iter().map(|part| part.words(playback, is_negated)).collect::<Vec<_>>().join(" and ")
        };
        let who = self.npc.as_deref().unwrap_or(if self.is_negated { "everyone" } else { "someone" });
        self.name.clone().unwrap_or_else(|| match self.is_negated && self.parts.len() > 1 {
            true => format!("{time}, it is not so that {who} {}", claim(false)),
            false => format!("{time}, {who} {}", claim(self.is_negated)),
        })
    }
}

/// The types that an id has over a time, in order. There are several if it is spawned anew as another.
fn types_during(scene: &Scene, id: &str, time: Time) -> Vec<usize> {
    let items = |key| scene.file.json.get(key).and_then(Json::as_array).unwrap_or_default().iter();
    let spawned =
        items("timeline").filter_map(|entry| Some((entry.get("tick")?.as_whole()? as u64, entry.get("spawn")?)));
    let troop = split_member(id).map_or(id, |(troop, _)| troop);
    let is_named = |json: &Json| json.get("id").and_then(Json::as_str).is_some_and(|own| own == id || own == troop);
    let mut lives: Vec<_> =
        items("entities").map(|json| (0, json)).chain(spawned).filter(|(_, json)| is_named(json)).collect();
    lives.sort_by_key(|&(tick, _)| tick);
    let (first, last) = time.ticks().into_inner();
    let current = lives.partition_point(|&(tick, _)| tick <= first).saturating_sub(1);
    let during = lives[current..].iter().take_while(|&&(tick, _)| tick <= last);
    during.filter_map(|(_, json)| Declaration::of(json, &scene.modules)?.1.npc_type).collect()
}

/// No event would ever match a misspelt id, so an expectation with `not` would pass whatever happened.
fn check_ids(reader: &mut Reader, data: &Object, scene: &Scene) {
    for key in ["target", "npc"] {
        if let Some(json) = data.get(key).filter(|json| !json.is_null()) {
            scene.declared.one_entity(reader, json, &data.field(key));
        }
    }
    let Some(args) = data.get("args") else { return };
    let actions = scene.modules.types.iter().flat_map(|npc_type| &npc_type.behavior.model().host_actions);
    let actions = actions.filter(|action| data.get("name").is_none_or(|name| name.as_str() == Some(&action.name)));
    for member in args.as_object().unwrap_or_default().iter().filter(|member| !member.value.is_null()) {
        let params = actions.clone().flat_map(|action| &action.params).filter(|(name, _)| **name == *member.key);
        let mut is_entity = params.map(|(_, kind)| matches!(kind, FactKind::Entity)).peekable();
        if is_entity.peek().is_some() && is_entity.all(|is_entity| is_entity) {
            scene.declared.one_entity(reader, &member.value, &format!("{}.{}", data.field("args"), member.key));
        }
    }
}

fn read_parts(reader: &mut Reader, object: &Object, scene: &Scene, npc_type: &SceneType) -> Vec<Part> {
    let (mut parts, model) = (Vec::new(), npc_type.behavior.model());
    parts.extend(reader.optional(object, "rule", |reader, json, field| {
        let (name, known) =
            (reader.string(json, field)?, model.rules.iter().map(|rule| &*rule.name).chain(["otherwise"]));
        if known.clone().any(|known| known == name) {
            return Some(Part::Rule(name.into()));
        }
        unknown_name(reader, reader.span(json), field, ("rule", name), known)
    }));
    parts.extend(reader.optional(object, "label", |reader, json, field| {
        let (name, paths) = (reader.string(json, field)?, npc_type.label_paths());
        let known: BTreeSet<&str> = paths.iter().flatten().map(String::as_str).collect();
        if known.contains(name) {
            return Some(Part::Label(name.into()));
        }
        unknown_name(reader, reader.span(json), field, ("label", name), known.iter().copied())
    }));
    let facts = |reader: &mut Reader, json, field: &str| {
        let members = reader.members(json, field)?;
        if members.is_empty() { reader.expected(json, field, "at least one fact") } else { Some(members) }
    };
    for member in reader.optional(object, "facts", facts).unwrap_or_default() {
        let (name, json, field) = (&*member.key, &member.value, format!("{}.{}", object.field("facts"), member.key));
        let wanted = match model.facts.iter().find(|fact| fact.name == name).map(|fact| &fact.kind) {
            Some(FactKind::Number { .. }) if json.as_object().is_some_and(|bounds| !bounds.is_empty()) => {
                reader.object(json, &field, &["min", "max"]).map(|bounds| {
                    Wanted::Between(
                        reader.optional(&bounds, "min", Reader::number),
                        reader.optional(&bounds, "max", Reader::number),
                    )
                })
            }
            Some(kind) => entities::fact(reader, json, &field, kind, &scene.declared).map(Wanted::Exactly),
            None => unknown_name(reader, reader.key_span(member), &field, ("fact", name), entities::fact_names(model)),
        };
        parts.extend(wanted.map(|wanted| Part::Fact(name.into(), wanted)));
    }
    let landmark = reader.optional(object, "near", |reader, json, field| match json.as_str() {
        Some(_) => scene.declared.one_entity(reader, json, field).map(|id| Landmark::Entity(id.into())),
        None => position(reader, json, field).map(Landmark::Point),
    });
    parts.extend(
        landmark.and_then(|landmark| Some(Part::Near(landmark, reader.required(object, "within", at_least_zero)?))),
    );
    parts
}

impl Part {
    fn words(&self, playback: &Playback, is_negated: bool) -> String {
        let (is, has) = if is_negated { ("is not", "does not have") } else { ("is", "has") };
        match self {
            Self::Rule(rule) => format!("{is} in rule {rule}"),
            Self::Label(label) => format!("{is} in task {label}"),
            Self::Fact(name, Wanted::Exactly(Given::Value(value))) => {
                format!("{has} {name} {}", Shown(value.clone(), playback.names()))
            }
            Self::Fact(name, Wanted::Exactly(Given::Entity(id))) => format!("{has} {name} {id}"),
            Self::Fact(name, Wanted::Between(min, max)) => {
                let bounds = [min.map(|min| format!("at least {min}")), max.map(|max| format!("at most {max}"))];
                format!("{has} {name} {}", bounds.into_iter().flatten().collect::<Vec<_>>().join(" and "))
            }
            Self::Near(Landmark::Point(point), within) => {
                format!("{is} within {within} m of {}", Shown((*point).into(), playback.names()))
            }
            Self::Near(Landmark::Entity(id), within) => format!("{is} within {within} m of {id}"),
            Self::Event(name, data) => {
                let data = if data.is_null() { String::new() } else { format!(" with {data}") };
                format!("emits {}{name}{data}", if is_negated { "no " } else { "" })
            }
        }
    }
}

impl Landmark {
    pub fn distance(&self, playback: &Playback, npc: Npc) -> Option<f32> {
        let there = match self {
            Self::Point(point) => *point,
            Self::Entity(id) => playback.world.pose(playback.names().one(id)?).ok()?.pos,
        };
        Some(npc.pose().pos.iter().zip(there).map(|(here, there)| (here - there) * (here - there)).sum::<f32>().sqrt())
    }
}

pub fn fact(playback: &Playback, npc: Npc, name: &str) -> Option<Value> {
    npc.get(playback.world.fact(npc.npc_type(), name).ok()?).ok()
}

/// Whether `had` has all the keys of `wanted`, with numbers compared as a world keeps them.
fn includes(had: &serde_json::Value, wanted: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Number, Object};
    match (had, wanted) {
        (Object(had), Object(wanted)) => {
            wanted.iter().all(|(key, wanted)| had.get(key).is_some_and(|had| includes(had, wanted)))
        }
        (Array(had), Array(wanted)) => {
            had.len() == wanted.len() && had.iter().zip(wanted).all(|(had, wanted)| includes(had, wanted))
        }
        (Number(had), Number(wanted)) => {
            had.as_f64().map(|had| had as f32) == wanted.as_f64().map(|wanted| wanted as f32)
        }
        _ => had == wanted,
    }
}
