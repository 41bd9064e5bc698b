//! A run's summary with chosen NPCs on chosen ticks, where a whole trace would be too much to read.

use std::path::PathBuf;

use npcc_core::diagnostic::{did_you_mean, list};
use npcc_scene::WorldView;
use npcc_scene::trace::{EventLine, NpcLine};
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::super::options::Engine;
use super::super::subject::Subject;
use super::summary::Summary;
use crate::exit::{Failure, Outcome};

const MAX_SAMPLES: usize = 100;
const MAX_EVENTS: usize = 100;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    /// A scene, or a game's recording (.npcrec).
    pub scene: PathBuf,
    /// How many ticks to run, at 60 a second. By default the scene's own length, or as far as `at` needs.
    ticks: Option<u64>,
    /// The ids of the NPCs to report on. A member of a troop is written `troop.0`.
    #[serde(default)]
    npcs: Vec<String>,
    /// The ticks on which to report on them, from 0. By default the last. At most 100 NPCs times ticks.
    #[serde(default)]
    at: Vec<u64>,
}

impl Sample {
    pub fn take(mut self) -> Outcome<Value> {
        if self.npcs.len() * self.at.len().max(1) > MAX_SAMPLES {
            return Err(Failure::Unable(format!("ask for at most {MAX_SAMPLES} NPCs times ticks")));
        }
        let engine = Engine::default();
        let subject = Subject::open(&self.scene, &[], &engine)?;
        let mut play = subject.start(&engine)?;
        self.at.iter().try_for_each(|&tick| subject.require_tick(tick))?;
        let first = play.view().next_tick;
        let needed = self.at.iter().max().map_or(0, |last| last.saturating_add(1).saturating_sub(first));
        let ticks = subject.length(self.ticks.or(Some(subject.length(None).max(needed))));
        if needed > ticks {
            return Err(Failure::Unable(format!(
                "tick {} is past the end of a run of {ticks} ticks",
                first + needed - 1
            )));
        }
        if self.at.is_empty() {
            self.at.push((first + ticks).saturating_sub(1));
        }
        let (mut summary, mut samples, mut events) = (Summary::new(play.view()), Vec::new(), Vec::new());
        for tick in first..first + ticks {
            play.prepare_tick()?;
            summary.time(&mut *play)?;
            if self.npcs.is_empty() {
                continue;
            }
            let names = play.roll_call();
            let chosen: Vec<_> = self.npcs.iter().filter_map(|id| names.one(id)).collect();
            let view = play.view();
            let theirs = view.world.events().iter().filter(|event| event.by().is_some_and(|by| chosen.contains(&by)));
            let lines = theirs.map(|event| json!({ "tick": tick, "event": EventLine::of(view.names, event) }));
            events.extend(lines.take(MAX_EVENTS - events.len()));
            if self.at.contains(&tick) {
                samples.extend(self.npcs.iter().map(|id| state_of(view, id, tick)));
            }
        }
        play.show_warnings();
        Ok(json!({ "summary": summary.json(&play, false), "samples": samples, "firstEvents": events }))
    }
}

fn state_of(view: WorldView<'_>, id: &str, tick: u64) -> Value {
    if let Some(npc) = view.names.one(id).and_then(|entity| view.world.npc(entity).ok()) {
        // `json!` would widen each `f32`, and print 0.1 as 0.10000000149011612.
        let text = serde_json::to_string(&NpcLine::of(view, npc)).unwrap_or_default();
        return json!({ "tick": tick, "npc": serde_json::from_str::<Value>(&text).ok() });
    }
    let ids = view.names.ids();
    let hint = did_you_mean(id, ids.clone()).unwrap_or_else(|| format!("the scene's ids are {}", list(ids)));
    json!({ "tick": tick, "absent": format!("there is no NPC {id} on this tick; {hint}") })
}
