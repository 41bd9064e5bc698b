//! Whom an expectation is about: one entity, or troops and lists with how many of them must meet the claim.

use std::collections::BTreeSet;

use npcc_core::diagnostic::Code;
use npcc_core::json::{Json, Object, Reader};
use npcc_core::math::ground_distance;
use npcc_runtime::Entity;

use super::Time;
use crate::declared::{Declaration, id_of};
use crate::modules::SceneType;
use crate::names::split_member;
use crate::playback::Playback;
use crate::reading::{MAX_PRESENT, items};
use crate::scene::Scene;

pub struct Subjects {
    /// The ids of entities and troops. With none, it is about everyone's events.
    ids: Vec<String>,
    is_many: bool,
    /// The least and the most that must meet the claim. Without these, all must.
    count: Option<[usize; 2]>,
}

/// The subjects that are present, by whether they meet the claim.
pub struct Tally {
    pub meeting: Vec<Entity>,
    pub failing: Vec<Entity>,
}

impl Subjects {
    /// Also gives their types. Only a claim about events and nothing else can do without `npc`.
    pub(super) fn read<'s>(
        reader: &mut Reader,
        object: &Object,
        scene: &'s Scene,
        time: Option<Time>,
        is_only_event: bool,
    ) -> Option<(Self, Vec<&'s SceneType>)> {
        let count = reader.optional(object, "count", count);
        let mut subjects = Self { ids: Vec::new(), is_many: count.is_some(), count };
        if is_only_event && count.is_none() && object.get("npc").is_none() {
            return Some((subjects, Vec::new()));
        }
        let (json, field) = (reader.required(object, "npc", |_, json, _| Some(json))?, &object.field("npc"));
        if json.as_array().is_some_and(<[Json]>::is_empty) {
            return reader.expected(json, field, "at least one id");
        }
        let mut types = Vec::new();
        for json in json.as_array().unwrap_or(std::slice::from_ref(json)) {
            let (id, declaration) = scene.declared.entity(reader, json, field)?;
            let during = time.map(|time| types_during(scene, id, time)).unwrap_or_default();
            let Some(last) = during.last().copied().or(declaration.npc_type) else {
                reader.error(Code::WrongValue, json, field, format!("{id} is a player, not an NPC"));
                return None;
            };
            types.push(&scene.modules.types[last]);
            types.extend(during.into_iter().map(|npc_type| &scene.modules.types[npc_type]));
            subjects.is_many |= declaration.count.is_some() || !subjects.ids.is_empty();
            subjects.ids.push(id.to_owned());
        }
        Some((subjects, types))
    }

    pub(super) fn is_many(&self) -> bool {
        self.is_many
    }

    pub(super) fn is_counted(&self) -> bool {
        self.count.is_some()
    }

    /// The id of a claim about one entity.
    pub fn lone_id(&self) -> Option<&str> {
        self.ids.first().filter(|_| !self.is_many).map(String::as_str)
    }

    /// The subject of a claim about one entity, if it is present.
    pub fn lone(&self, playback: &Playback) -> Option<Entity> {
        playback.names().one(self.lone_id()?)
    }

    /// Those present of a claim about many, each once and in spawn order.
    pub(super) fn many(&self, playback: &Playback) -> Option<Vec<Entity>> {
        let mut present: Vec<Entity> =
            self.is_many.then_some(&self.ids)?.iter().flat_map(|id| playback.names().all(id)).collect();
        present.sort_unstable();
        present.dedup();
        Some(present)
    }

    pub(super) fn includes(&self, entity: Option<Entity>, playback: &Playback) -> bool {
        let name = entity.map(|entity| playback.names().name(entity));
        self.ids.is_empty() || name.is_some_and(|name| self.ids.iter().any(|id| name.answers_to(id)))
    }

    pub fn accepts(&self, tally: &Tally) -> bool {
        self.count.map_or(tally.failing.is_empty(), |[least, most]| (least..=most).contains(&tally.meeting.len()))
    }

    /// Whether too few of a tally meet the claim, rather than enough or too many.
    pub fn wants_more(&self, tally: &Tally) -> bool {
        self.count.map_or(!tally.failing.is_empty(), |[least, _]| tally.meeting.len() < least)
    }

    pub fn words(&self) -> Option<String> {
        (!self.ids.is_empty()).then(|| self.ids.join(" and "))
    }

    /// As in "each of at most 2 of guards".
    pub(super) fn counted_words(&self) -> String {
        let ids = self.ids.join(" and ");
        match self.count {
            None => format!("each of {ids}"),
            Some([least, most]) if least == most => format!("each of exactly {least} of {ids}"),
            Some([0, most]) => format!("each of at most {most} of {ids}"),
            Some([least, usize::MAX]) => format!("each of at least {least} of {ids}"),
            Some([least, most]) => format!("each of {least} to {most} of {ids}"),
        }
    }
}

impl Tally {
    pub(super) fn require(&mut self, is_met: impl Fn(Entity) -> bool) {
        self.failing.extend(self.meeting.extract_if(.., |entity| !is_met(*entity)));
    }
}

fn count(reader: &mut Reader, json: &Json, field: &str) -> Option<[usize; 2]> {
    let whole = |reader: &mut Reader, json: &Json, field: &str| {
        reader.whole(json, field, 0..=MAX_PRESENT as i64).map(|it| it as usize)
    };
    if json.as_object().is_none_or(<[_]>::is_empty) {
        return whole(reader, json, field).map(|count| [count; 2]);
    }
    let bounds = reader.object(json, field, &["min", "max"])?;
    let (least, most) = (
        reader.optional(&bounds, "min", whole).unwrap_or(0),
        reader.optional(&bounds, "max", whole).unwrap_or(usize::MAX),
    );
    if least > most { reader.expected(json, field, "a min that is not above its max") } else { Some([least, most]) }
}

/// Those that have another of `entities` nearer than `metres` along the ground.
pub(super) fn crowded(playback: &Playback, entities: &[Entity], metres: f32) -> BTreeSet<Entity> {
    let mut placed: Vec<_> =
        entities.iter().filter_map(|&entity| Some((playback.world.pose(entity).ok()?.pos, entity))).collect();
    placed.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let is_crowded = |&(index, &(pos, _)): &(usize, &([f32; 3], Entity))| {
        let in_band = |other: &&([f32; 3], Entity)| (other.0[0] - pos[0]).abs() < metres;
        let (west, east) =
            (placed[..index].iter().rev().take_while(in_band), placed[index + 1..].iter().take_while(in_band));
        west.chain(east).any(|other| ground_distance(pos, other.0) < metres)
    };
    placed.iter().enumerate().filter(is_crowded).map(|(_, &(_, entity))| entity).collect()
}

/// The types that an id has over a time, in order. There are several if it is spawned anew as another.
fn types_during(scene: &Scene, id: &str, time: Time) -> Vec<usize> {
    let items = |key| items(&scene.file.json, key);
    let spawned =
        items("timeline").filter_map(|entry| Some((entry.get("tick")?.as_whole()? as u64, entry.get("spawn")?)));
    let troop = split_member(id).map_or(id, |(troop, _)| troop);
    let is_named = |json: &Json| id_of(json).is_some_and(|own| own == id || own == troop);
    let mut lives: Vec<_> =
        items("entities").map(|json| (0, json)).chain(spawned).filter(|(_, json)| is_named(json)).collect();
    lives.sort_by_key(|&(tick, _)| tick);
    let (first, last) = time.ticks().into_inner();
    let current = lives.partition_point(|&(tick, _)| tick <= first).saturating_sub(1);
    let during = lives[current..].iter().take_while(|&&(tick, _)| tick <= last);
    during.filter_map(|(_, json)| Declaration::of(json, &scene.modules)?.1.npc_type).collect()
}
