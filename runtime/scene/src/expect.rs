//! A scene's `expect`: claims about NPCs and events, and the ticks on which they must hold.

mod subjects;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::{Json, Object, Range, Reader};
use npcc_core::model::{Behavior, FactKind, Point};
use npcc_runtime::{Entity, Event, Slot, Value};

use crate::entities::{self, Given};
use crate::modules::SceneType;
use crate::playback::Playback;
use crate::reading::{at_least_zero, position, tick, unknown_name};
use crate::scene::Scene;
use crate::trace::{EventData, Shown};
pub use subjects::{Subjects, Tally};

const TIMES: [&str; 3] = ["at", "by", "always"];
const CLAIMS: [&str; 6] = ["rule", "label", "facts", "near", "apart", "event"];
/// Each event, and the keys of its data.
const EVENTS: [(&str, &[&str]); 13] = [
    ("npc.attack", &["target"]),
    ("npc.noise", &["loudness", "pos", "kind"]),
    ("npc.custom", &["name", "arg", "npc", "target"]),
    ("npc.action.start", &["name", "token", "args"]),
    ("npc.action.cancel", &["name", "token"]),
    ("npc.saw", &["target", "pos"]),
    ("npc.lost", &["target", "pos"]),
    ("npc.forgot", &["pos"]),
    ("npc.heard", &["pos", "kind"]),
    ("npc.gone", &[]),
    ("npc.door", &["id", "open"]),
    ("npc.message", &["name", "target", "args"]),
    ("npc.reputation.value", &["fact", "faction", "value"]),
];

pub struct Expectation {
    pub range: Range,
    pub name: Option<String>,
    pub time: Time,
    pub subjects: Subjects,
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
    /// No other subject is nearer than this along the ground.
    Apart(f32),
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
        let object = &reader.object(
            json,
            field,
            &[&TIMES[..], &CLAIMS, &["npc", "count", "within", "data", "not", "name"]].concat(),
        )?;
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
        if claims.is_empty() && object.get("count").is_none() {
            let message = format!("an expectation claims at least one of: {}", CLAIMS.join(", "));
            reader.error(Code::InvalidScene, json, field, message);
            return None;
        }
        let (subjects, types) = Subjects::read(reader, object, scene, time, claims == ["event"])?;
        parts.extend(read_parts(reader, object, scene, &types));
        let is_negated = reader.optional(object, "not", Reader::boolean).unwrap_or(false);
        if let (Some(Time::By(last)), ["event"], true, None) = (time, &claims[..], is_negated, object.get("count")) {
            let warning =
                Diagnostic::new(Code::IgnoredData, reader.span(json), "this passes on any one tick without the event");
            reader.report(warning.field(field).help(format!("for never, write \"always\": [0, {last}]")));
        }
        let name = reader.optional(object, "name", Reader::string).map(str::to_owned);
        Some(Self { range: json.range, name, time: time?, subjects, parts, is_negated })
    }

    /// Whether the claim, turned round if need be, is true of the tick that has just run.
    pub fn holds(&self, playback: &Playback) -> bool {
        let is_met = match self.tally(playback) {
            Some(tally) => {
                self.subjects.accepts(&tally) && self.shared_parts().all(|part| self.part_holds(part, playback, None))
            }
            None => self.parts.iter().all(|part| self.part_holds(part, playback, self.subjects.lone(playback))),
        };
        is_met != self.is_negated
    }

    /// For a claim about many, who meets it and who does not.
    pub fn tally(&self, playback: &Playback) -> Option<Tally> {
        let mut tally = Tally { meeting: self.subjects.many(playback)?, failing: Vec::new() };
        let everyone = tally.meeting.clone();
        for part in self.parts.iter().filter(|part| !self.is_shared(part)) {
            match *part {
                Part::Apart(metres) => {
                    let crowded = subjects::crowded(playback, &everyone, metres);
                    tally.require(|entity| !crowded.contains(&entity));
                }
                _ => tally.require(|entity| self.part_holds(part, playback, Some(entity))),
            }
        }
        Some(tally)
    }

    /// Without a `count`, an event of any subject will do.
    fn is_shared(&self, part: &Part) -> bool {
        matches!(part, Part::Event(..)) && !self.subjects.is_counted()
    }

    pub fn shared_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| self.is_shared(part))
    }

    pub fn part_holds(&self, part: &Part, playback: &Playback, subject: Option<Entity>) -> bool {
        let npc = subject.and_then(|entity| playback.world.npc(entity).ok());
        match (part, subject) {
            (Part::Event(name, data), _) => self.events(playback).any(|event| {
                event.name() == *name
                    && (self.is_shared(part) || event.by() == subject)
                    && (data.is_null()
                        || serde_json::to_value(EventData(event, playback.names()))
                            .is_ok_and(|had| includes(&had, data)))
            }),
            (_, None) => false,
            (Part::Apart(_), Some(_)) => true,
            (Part::Rule(rule), _) => {
                npc.is_some_and(|npc| Slot::ALL.into_iter().any(|slot| npc.rule(slot) == Some(rule)))
            }
            (Part::Label(label), _) => npc.is_some_and(|npc| npc.path().iter().skip(1).any(|passed| passed == label)),
            (Part::Near(landmark, within), Some(entity)) => {
                landmark.distance(playback, entity).is_some_and(|distance| distance <= *within)
            }
            (Part::Fact(name, wanted), Some(entity)) => match (fact(playback, entity, name), wanted) {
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

    /// The last tick's events of those that it is about, or all of them.
    pub fn events<'p>(&'p self, playback: &'p Playback) -> impl Iterator<Item = &'p Event> {
        playback.world.events().iter().filter(move |event| self.subjects.includes(event.by(), playback))
    }

    /// Its name, or else what it says in words.
    pub fn title(&self, playback: &Playback) -> String {
        let time = match self.time {
            Time::At(tick) => format!("at tick {tick}"),
            Time::By(tick) => format!("by tick {tick}"),
            Time::Always(from, to) => format!("from tick {from} to {to}"),
        };
        let claim = |is_negated| match self.parts.is_empty() {
            true => "is there".to_owned(),
            false => self.parts.iter().map(|part| part.words(playback, is_negated)).collect::<Vec<_>>().join(" and "),
        };
        let is_of_each = self.subjects.is_many() && self.shared_parts().count() < self.parts.len().max(1);
        let anyone = if self.is_negated { "everyone" } else { "someone" };
        let who =
            if is_of_each { self.subjects.counted_words() } else { self.subjects.words().unwrap_or(anyone.into()) };
        self.name.clone().unwrap_or_else(|| match self.is_negated && (self.parts.len() > 1 || is_of_each) {
            true => format!("{time}, it is not so that {who} {}", claim(false)),
            false => format!("{time}, {who} {}", claim(self.is_negated)),
        })
    }
}

/// No event would ever match a misspelt id, so an expectation with `not` would pass whatever happened.
fn check_ids(reader: &mut Reader, data: &Object, scene: &Scene) {
    for key in ["target", "npc"] {
        if let Some(json) = data.get(key).filter(|json| !json.is_null()) {
            scene.declared.one_entity(reader, json, &data.field(key));
        }
    }
    let Some(args) = data.get("args") else { return };
    let models = scene.modules.types.iter().map(|npc_type| npc_type.behavior.model());
    let actions = models.clone().flat_map(|model| &model.host_actions).map(|action| (&action.name, &action.params));
    let declared =
        actions.chain(models.flat_map(|model| &model.messages).map(|message| (&message.name, &message.fields)));
    let declared = declared.filter(|(known, _)| data.get("name").is_none_or(|name| name.as_str() == Some(known)));
    for member in args.as_object().unwrap_or_default().iter().filter(|member| !member.value.is_null()) {
        let params = declared.clone().flat_map(|(_, params)| params).filter(|(name, _)| **name == *member.key);
        let mut is_entity = params.map(|(_, kind)| matches!(kind, FactKind::Entity)).peekable();
        if is_entity.peek().is_some() && is_entity.all(|is_entity| is_entity) {
            scene.declared.one_entity(reader, &member.value, &format!("{}.{}", data.field("args"), member.key));
        }
    }
}

fn read_parts(reader: &mut Reader, object: &Object, scene: &Scene, types: &[&SceneType]) -> Vec<Part> {
    let (mut parts, models) = (Vec::new(), types.iter().map(|npc_type| -> &Behavior { npc_type.behavior.model() }));
    parts.extend(reader.optional(object, "rule", |reader, json, field| {
        let name = reader.string(json, field)?;
        let known = models.clone().flat_map(|model| &model.rules).map(|rule| &*rule.name).chain(["otherwise"]);
        if known.clone().any(|known| known == name) {
            return Some(Part::Rule(name.into()));
        }
        unknown_name(reader, reader.span(json), field, ("rule", name), known)
    }));
    parts.extend(reader.optional(object, "label", |reader, json, field| {
        let (name, paths) = (reader.string(json, field)?, types.iter().flat_map(|npc_type| npc_type.label_paths()));
        let kinds = models.clone().flat_map(|model| &model.crossings).map(|crossing| &crossing.kind);
        let known: BTreeSet<&str> = paths.flatten().chain(kinds).map(String::as_str).collect();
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
        let wanted =
            match models.clone().flat_map(|model| &model.facts).find(|fact| fact.name == name).map(|fact| &fact.kind) {
                Some(FactKind::Number { .. }) if json.as_object().is_some_and(|bounds| !bounds.is_empty()) => {
                    reader.object(json, &field, &["min", "max"]).map(|bounds| {
                        Wanted::Between(
                            reader.optional(&bounds, "min", Reader::number),
                            reader.optional(&bounds, "max", Reader::number),
                        )
                    })
                }
                Some(kind) => entities::fact(reader, json, &field, kind, &scene.declared).map(Wanted::Exactly),
                None => unknown_name(
                    reader,
                    reader.key_span(member),
                    &field,
                    ("fact", name),
                    models.clone().flat_map(entities::fact_names),
                ),
            };
        parts.extend(wanted.map(|wanted| Part::Fact(name.into(), wanted)));
    }
    parts.extend(reader.optional(object, "apart", at_least_zero).map(Part::Apart));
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
            Self::Apart(metres) => format!("{is} at least {metres} m from the others"),
            Self::Event(name, data) => {
                let data = if data.is_null() { String::new() } else { format!(" with {data}") };
                format!("emits {}{name}{data}", if is_negated { "no " } else { "" })
            }
        }
    }
}

impl Landmark {
    pub fn distance(&self, playback: &Playback, entity: Entity) -> Option<f32> {
        let there = match self {
            Self::Point(point) => *point,
            Self::Entity(id) => playback.world.pose(playback.names().one(id)?).ok()?.pos,
        };
        Some(
            playback
                .world
                .pose(entity)
                .ok()?
                .pos
                .iter()
                .zip(there)
                .map(|(here, there)| (here - there) * (here - there))
                .sum::<f32>()
                .sqrt(),
        )
    }
}

pub fn fact(playback: &Playback, entity: Entity, name: &str) -> Option<Value> {
    let world = &playback.world;
    world.get(entity, world.fact(world.type_of(entity).ok()??, name).ok()?).ok()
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
