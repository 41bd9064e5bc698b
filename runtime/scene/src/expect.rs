//! A scene's `expect`: claims about NPCs and events, and the ticks on which they must hold.

mod reading;
mod subjects;
mod words;

use std::ops::RangeInclusive;

use npcc_core::json::Range;
use npcc_core::math::distance;
use npcc_core::model::Point;
use npcc_runtime::{Entity, Event, Slot, Value};

use crate::playback::Playback;
use crate::trace::EventData;
use crate::values::Given;
pub use reading::read;
pub use subjects::{Subjects, Tally};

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
    /// Within so many metres of it.
    Near(Landmark, f32),
    /// No other subject is nearer than this along the ground.
    Apart(f32),
    /// A name, and keys that its data must have.
    Event(&'static str, serde_json::Value),
}

pub enum Wanted {
    Exactly(Given),
    /// A least and a greatest value.
    Between(Option<f32>, Option<f32>),
}

pub enum Landmark {
    Point(Point),
    Entity(String),
}

impl Time {
    pub fn ticks(self) -> RangeInclusive<u64> {
        match self {
            Self::At(tick) => tick..=tick,
            Self::By(tick) => 0..=tick,
            Self::Always(from, to) => from..=to,
        }
    }
}

impl Expectation {
    /// Whether the claim, or with `not` its opposite, is true of the tick that has just run.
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

    /// Whether a part is claimed of the subjects together. Without a `count`, an event of any one of them will do.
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
}

impl Landmark {
    pub fn distance(&self, playback: &Playback, entity: Entity) -> Option<f32> {
        let there = match self {
            Self::Point(point) => *point,
            Self::Entity(id) => playback.world.pose(playback.names().one(id)?).ok()?.pos,
        };
        Some(distance(playback.world.pose(entity).ok()?.pos, there))
    }
}

/// The value of a fact, if the entity has one of that name.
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
