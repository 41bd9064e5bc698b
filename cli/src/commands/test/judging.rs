//! Whether an expectation was met, and if not, what happened instead and why.

use std::collections::BTreeMap;

use npcc_core::diagnostic::list;
use npcc_runtime::{Entity, Slot};
use npcc_scene::Playback;
use npcc_scene::expect::{self, Expectation, Part, Tally, Time};
use npcc_scene::trace::{EventData, Shown};
use npcc_scene::why::Why;
use serde::Serialize;

/// How many changes of an NPC's rule a failure lists, the latest.
const MAX_CHANGES: usize = 8;

/// Follows one expectation through a run.
pub struct Judge<'e> {
    expectation: &'e Expectation,
    is_settled: bool,
    miss: Option<Miss>,
    /// The subject's move rules, each with the tick that it took over.
    rules: Vec<(u64, String)>,
    /// How near it has come to a `near`, and on which tick.
    nearest: Option<(f32, u64)>,
    /// How many of each event the subject has emitted.
    events: BTreeMap<&'static str, usize>,
}

#[derive(Serialize)]
pub struct Verdict {
    pub title: String,
    pub line: usize,
    passed: bool,
    pub failure: Option<Miss>,
}

/// How an expectation failed.
#[derive(Clone, Serialize)]
pub struct Miss {
    tick: u64,
    /// Sentences about what happened.
    pub instead: Vec<String>,
    /// The NPC whose decision on that tick is worth explaining.
    #[serde(skip)]
    culprit: Option<String>,
    /// That decision, which [`verdicts`] fills in.
    why: Option<Why>,
}

impl<'e> Judge<'e> {
    pub fn new(expectation: &'e Expectation) -> Self {
        Self { expectation, is_settled: false, miss: None, rules: Vec::new(), nearest: None, events: BTreeMap::new() }
    }

    /// Looks at the tick that has just run.
    pub fn observe(&mut self, playback: &Playback) {
        if self.is_settled {
            return;
        }
        let (tick, ticks) = (playback.world.next_tick() - 1, self.expectation.time.ticks());
        self.remember(playback, tick);
        if !ticks.contains(&tick) {
            return;
        }
        let (holds, once_is_enough) = (self.expectation.holds(playback), matches!(self.expectation.time, Time::By(_)));
        self.is_settled = holds == once_is_enough || tick == *ticks.end();
        if self.is_settled && !holds {
            self.miss = Some(match self.expectation.tally(playback) {
                Some(tally) => self.miss_by_many(playback, tick, &tally),
                None => self.miss_by_one(playback, tick),
            });
        }
    }

    fn remember(&mut self, playback: &Playback, tick: u64) {
        let subject = self.expectation.subjects.lone(playback);
        let rule = subject.and_then(|entity| playback.world.npc(entity).ok()?.rule(Slot::Move));
        if let Some(rule) = rule.filter(|&rule| self.rules.last().is_none_or(|(_, last)| last != rule)) {
            // One more than is shown, to tell that there were more.
            self.rules.drain(..self.rules.len().saturating_sub(MAX_CHANGES));
            self.rules.push((tick, rule.to_owned()));
        }
        for part in &self.expectation.parts {
            match (part, subject) {
                (Part::Near(landmark, _), Some(npc)) => {
                    let nearer =
                        landmark.distance(playback, npc).filter(|&now| self.nearest.is_none_or(|(best, _)| now < best));
                    self.nearest = nearer.map(|distance| (distance, tick)).or(self.nearest);
                }
                (Part::Event(..), _) => self
                    .expectation
                    .events(playback)
                    .for_each(|event| *self.events.entry(event.name()).or_default() += 1),
                _ => {}
            }
        }
    }

    fn miss_by_one(&self, playback: &Playback, tick: u64) -> Miss {
        let subjects = &self.expectation.subjects;
        let instead = self.instead(playback, tick, subjects.lone_id().unwrap_or("the NPCs"), subjects.lone(playback));
        Miss { tick, instead, culprit: subjects.lone_id().map(str::to_owned), why: None }
    }

    /// How many met the claim, and what the first of those who are at fault was doing.
    fn miss_by_many(&self, playback: &Playback, tick: u64, tally: &Tally) -> Miss {
        let (expectation, subjects) = (self.expectation, &self.expectation.subjects);
        let is_all_shared = expectation.shared_parts().count() == expectation.parts.len().max(1);
        if is_all_shared || (subjects.accepts(tally) && !expectation.is_negated) {
            // What failed is a claim on all of them together, so no one of them is to blame.
            let mut lines = self.instead(playback, tick, &subjects.words().unwrap_or_default(), None);
            lines.retain(|line| !line.ends_with("was not there"));
            return Miss { tick, instead: lines, culprit: None, why: None };
        }
        let (culprits, verb) =
            if subjects.wants_more(tally) { (&tally.failing, "did not") } else { (&tally.meeting, "did") };
        let names: Vec<String> = culprits.iter().map(|&entity| playback.names().name(entity).to_string()).collect();
        let present = tally.meeting.len() + tally.failing.len();
        let mut lines = vec![format!("on tick {tick}, {} of the {present} present met it", tally.meeting.len())];
        if let Some((&first, who)) = culprits.first().zip(names.first()) {
            lines.push(format!("those who {verb}: {}", list(names.iter().map(String::as_str))));
            lines.extend(
                self.instead(playback, tick, who, Some(first)).into_iter().filter(|_| subjects.wants_more(tally)),
            );
        }
        Miss { tick, instead: lines, culprit: names.into_iter().next(), why: None }
    }

    fn instead(&self, playback: &Playback, tick: u64, who: &str, subject: Option<Entity>) -> Vec<String> {
        let (expectation, npc) = (self.expectation, subject.and_then(|entity| playback.world.npc(entity).ok()));
        let at_fault = |part: &&Part| expectation.part_holds(part, playback, subject) == expectation.is_negated;
        let describe = |part: &Part| match (part, subject) {
            (Part::Event(name, _), _) => match expectation.events(playback).find(|event| event.name() == *name) {
                Some(event) => {
                    let data = serde_json::to_string(&EventData(event, playback.names())).unwrap_or_default();
                    let by = event.by().map_or("the world".into(), |by| playback.names().name(by).to_string());
                    format!("on tick {tick}, {by} emitted {name} {data}")
                }
                None => {
                    let counts: Vec<String> =
                        self.events.iter().map(|(name, count)| format!("{count} {name}")).collect();
                    format!(
                        "up to tick {tick}, {who} emitted {}",
                        if counts.is_empty() { "nothing".into() } else { counts.join(", ") }
                    )
                }
            },
            (_, None) => format!("on tick {tick}, {who} was not there"),
            (Part::Apart(_), _) => format!("on tick {tick}, {who} had no other to be near"),
            (Part::Rule(_), _) => {
                let rules: Vec<&str> = Slot::ALL.into_iter().filter_map(|slot| npc?.rule(slot)).collect();
                format!("on tick {tick}, {who} was in {}", rules.join(" and "))
            }
            (Part::Label(_), _) => {
                format!("on tick {tick}, {who} was in {}", npc.map(|npc| npc.path()).unwrap_or_default().join(" > "))
            }
            (Part::Fact(name, _), Some(npc)) => {
                let value = expect::fact(playback, npc, name)
                    .map_or("nothing".into(), |value| Shown(value, playback.names()).to_string());
                format!("on tick {tick}, {name} was {value}")
            }
            (Part::Near(landmark, _), Some(npc)) => {
                let at = Shown(playback.world.pose(npc).map_or([0.0; 3], |pose| pose.pos).into(), playback.names());
                let gap = landmark
                    .distance(playback, npc)
                    .map_or("the other was not there".into(), |gap| format!("{gap:.2} m away"));
                let nearest = self.nearest.filter(|&(_, when)| when != tick && !expectation.is_negated);
                let nearest = nearest.map(|(gap, when)| format!("; it came nearest on tick {when}, at {gap:.2} m"));
                format!("on tick {tick}, {who} was at {at}, {gap}{}", nearest.unwrap_or_default())
            }
        };
        let mut lines: Vec<String> = expectation.parts.iter().filter(at_fault).map(describe).collect();
        lines.dedup();
        let mut rules: Vec<String> = self.rules.iter().map(|(tick, rule)| format!("{rule} from {tick}")).collect();
        if rules.len() > MAX_CHANGES {
            rules[0] = "...".into();
        }
        lines.extend((!rules.is_empty()).then(|| format!("its rules were {}", rules.join(", "))));
        lines
    }
}

/// Plays the scene again as far as the failures, to explain them. That keeps a passing run at full speed.
pub fn verdicts(judges: &[Judge], finished: &Playback, threads: usize) -> npcc_scene::Result<Vec<Verdict>> {
    let (scene, mut whys) = (&finished.scene, BTreeMap::new());
    let misses = judges.iter().filter_map(|judge| judge.miss.as_ref());
    let mut questions: Vec<(u64, &str)> =
        misses.filter_map(|miss| Some((miss.tick, miss.culprit.as_deref()?))).collect();
    questions.sort_unstable();
    questions.dedup();
    let mut replay: Option<Playback> = None;
    for (tick, npc) in questions {
        let mut playback = replay
            .take()
            .filter(|playback| playback.world.next_tick() <= tick)
            .map_or_else(|| Playback::start(scene, threads), Ok)?;
        whys.insert((tick, npc), playback.why(npc, tick)?);
        replay = Some(playback);
    }
    let verdict = |judge: &Judge| {
        let failure = judge.miss.as_ref().map(|miss| {
            let why = miss.culprit.as_deref().and_then(|npc| whys[&(miss.tick, npc)].clone());
            Miss { why, ..miss.clone() }
        });
        let line = scene.file.sources.position_at(&scene.file.name, judge.expectation.range.start).line;
        Verdict { title: judge.expectation.title(finished), line, passed: failure.is_none(), failure }
    };
    Ok(judges.iter().map(verdict).collect())
}

impl Verdict {
    /// The whole story of a failure.
    pub fn text(&self, scene: &str) -> String {
        let Some(failure) = &self.failure else { return String::new() };
        let why = failure.why.as_ref().map(|why| format!("\n{why}")).unwrap_or_default();
        format!(
            "expected  {} ({scene}:{})\ninstead   {}\n{why}",
            self.title,
            self.line,
            failure.instead.join("\n          ")
        )
    }
}
