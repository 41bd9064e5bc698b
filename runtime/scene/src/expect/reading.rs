//! Reading a scene's `expect`.

use std::collections::BTreeSet;

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::{Json, Member, Object, Reader};
use npcc_core::model::{Behavior, FactKind};

use super::{Expectation, Landmark, Part, Subjects, Time, Wanted};
use crate::modules::SceneType;
use crate::reading::{at_least_zero, position, tick, unknown_name};
use crate::scene::Scene;
use crate::values;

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

pub fn read(reader: &mut Reader, scene: &Scene) -> Vec<Expectation> {
    let list = scene.file.json.get("expect").and_then(|json| reader.array(json, "expect")).unwrap_or_default();
    let read = |(index, json)| Expectation::read(reader, json, &format!("expect[{index}]"), scene);
    list.iter().enumerate().filter_map(read).collect()
}

impl Expectation {
    fn read(reader: &mut Reader, json: &Json, field: &str, scene: &Scene) -> Option<Self> {
        let errors = reader.diagnostics.len();
        let keys = [&TIMES[..], &CLAIMS, &["npc", "count", "within", "data", "not", "name"]].concat();
        let object = &reader.object(json, field, &keys)?;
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
}

impl Time {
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
                let message = format!("an expectation has exactly one of: {}", TIMES.join(", "));
                reader.error(Code::InvalidScene, object.json, field, message);
                None
            }
        }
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

/// Reads every claim but `event`, about subjects of these types.
fn read_parts(reader: &mut Reader, object: &Object, scene: &Scene, types: &[&SceneType]) -> Vec<Part> {
    let (mut parts, models) = (Vec::new(), types.iter().map(|npc_type| npc_type.behavior.model()));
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
        let field = format!("{}.{}", object.field("facts"), member.key);
        let wanted = read_fact(reader, member, &field, scene, models.clone());
        parts.extend(wanted.map(|wanted| Part::Fact(member.key.to_string(), wanted)));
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

fn read_fact<'m>(
    reader: &mut Reader,
    member: &Member,
    field: &str,
    scene: &Scene,
    models: impl Iterator<Item = &'m Behavior> + Clone,
) -> Option<Wanted> {
    let (name, json) = (&*member.key, &member.value);
    let Some(fact) = models.clone().flat_map(|model| &model.facts).find(|fact| fact.name == name) else {
        return unknown_name(
            reader,
            reader.key_span(member),
            field,
            ("fact", name),
            models.flat_map(values::fact_names),
        );
    };
    if matches!(fact.kind, FactKind::Number { .. }) && json.as_object().is_some_and(|bounds| !bounds.is_empty()) {
        let bounds = reader.object(json, field, &["min", "max"])?;
        let [min, max] = ["min", "max"].map(|key| reader.optional(&bounds, key, Reader::number));
        return Some(Wanted::Between(min, max));
    }
    values::fact(reader, json, field, &fact.kind, &scene.declared).map(Wanted::Exactly)
}
