//! What a run came to, for a person or a script.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use npcc_runtime::{NpcType, Slot, World};
use npcc_scene::{Play, WorldView, trace};
use serde_json::json;

use crate::commands::subject::Playing;

/// How many of a type's rules are named, those with the most NPCs first.
const MAX_RULES: usize = 6;

pub struct Summary {
    first_tick: u64,
    ticks: u64,
    /// In ticks alone, without the timeline or the trace.
    time: Duration,
    slowest: Duration,
    /// The NPCs present, summed over the ticks.
    pub npc_ticks: u64,
    events: BTreeMap<&'static str, u64>,
}

impl Summary {
    pub fn new(view: WorldView<'_>) -> Self {
        let (time, slowest) = Default::default();
        Self { first_tick: view.next_tick, ticks: 0, time, slowest, npc_ticks: 0, events: BTreeMap::new() }
    }

    /// Runs the tick that has been prepared, and counts it.
    pub fn time(&mut self, play: &mut dyn Play) -> npcc_scene::Result<()> {
        let started = Instant::now();
        play.run_tick(None)?;
        let time = started.elapsed();
        self.time += time;
        self.slowest = self.slowest.max(time);
        self.ticks += 1;
        self.npc_ticks += play.view().world.len() as u64;
        for alike in play.view().world.events().chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b))
        {
            *self.events.entry(alike[0].name()).or_default() += alike.len() as u64;
        }
        Ok(())
    }

    pub fn json(&self, play: &Playing, profile: bool) -> serde_json::Value {
        let mut result = json!({
            "ticks": self.ticks,
            "npcs": play.view().world.len(),
            "hash": trace::hash(play.view().world),
            "backend": backend(play.view().world),
            "msPerTick": self.per_tick(self.time),
            "events": self.events,
            "ignored": play.ignored(),
        });
        if let Playing::Recording(play) = play {
            result["differs"] = json!(play.divergence().map(|(ticks, _)| ticks));
        }
        if profile {
            let timings = play.view().world.profile().into_iter().map(|timing| {
                let npc_type = timing.npc_type.map(|npc_type| type_name(play.view().world, npc_type));
                json!({ "phase": timing.phase.name(), "type": npc_type, "msPerTick": self.per_tick(timing.time) })
            });
            result["profile"] = timings.collect();
        }
        result
    }

    pub fn text(&self, play: &Playing, profile: bool) -> String {
        let mut text = String::new();
        self.write(play, profile, &mut text).expect("a string takes any text");
        text
    }

    fn write(&self, play: &Playing, profile: bool, out: &mut dyn Write) -> fmt::Result {
        let from = if self.first_tick == 0 { String::new() } else { format!(", from tick {}", self.first_tick) };
        let (npcs, ticks) = (counted(play.view().world.len() as u64, "NPC"), counted(self.ticks, "tick"));
        writeln!(out, "{}: {npcs} for {ticks} ({:.1} s of play){from}\n", play.name(), self.ticks as f64 / 60.0)?;
        let inputs = if matches!(play, Playing::Scene(_)) { "timeline's entries" } else { "game's messages" };
        let mut rows = populations(play.view().world);
        let events = self.events.iter().map(|(name, &count)| format!("{name} {}", HumanCount(count)));
        rows.extend((!self.events.is_empty()).then(|| ("events".into(), events.collect::<Vec<_>>().join(", "))));
        rows.extend((play.ignored() > 0).then(|| ("ignored".into(), format!("{} of the {inputs}", play.ignored()))));
        if self.npc_ticks > 0 {
            let (mean, slowest) = (self.per_tick(self.time), self.slowest.as_secs_f64() * 1e3);
            let each = self.time.as_nanos() as f64 / self.npc_ticks as f64;
            let speed = format!(
                "{mean:.3} ms a tick (slowest {slowest:.3}), {each:.1} ns an NPC, {}",
                backend(play.view().world)
            );
            rows.push(("speed".into(), speed));
        }
        rows.push(("hash".into(), trace::hash(play.view().world)));
        let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
        rows.iter().try_for_each(|(label, text)| writeln!(out, "  {label:width$}  {text}"))?;
        if profile { self.write_profile(play, out) } else { Ok(()) }
    }

    fn write_profile(&self, play: &Playing, out: &mut dyn Write) -> fmt::Result {
        let timings = play.view().world.profile();
        let total: Duration = timings.iter().map(|timing| timing.time).sum();
        let names =
            timings.iter().map(|timing| timing.npc_type.map_or("", |npc_type| type_name(play.view().world, npc_type)));
        let width = names.clone().map(|name| name.chars().count()).fold("type".len(), usize::max);
        writeln!(out, "\n  {:8} {:width$} {:>10} {:>6}", "phase", "type", "ms a tick", "share")?;
        for (timing, name) in timings.iter().zip(names) {
            let share = 100.0 * timing.time.div_duration_f64(total);
            writeln!(
                out,
                "  {:8} {name:width$} {:>10.4} {share:>5.1}%",
                timing.phase.name(),
                self.per_tick(timing.time)
            )?;
        }
        writeln!(out, "  {:8} {:width$} {:>10.4}  summed over threads", "all", "", self.per_tick(total))
    }

    /// In milliseconds.
    fn per_tick(&self, time: Duration) -> f64 {
        time.as_secs_f64() * 1e3 / self.ticks.max(1) as f64
    }
}

/// For each type, how many NPCs it has and the move rules that they ended in.
fn populations(world: &World) -> Vec<(String, String)> {
    let mut tallies = vec![BTreeMap::<&str, u64>::new(); world.types().len()];
    for npc in world.npcs() {
        *tallies[npc.npc_type().index()].entry(npc.rule(Slot::Move).unwrap_or("no rule")).or_default() += 1;
    }
    let row = |(npc_type, tally): (NpcType, BTreeMap<&str, u64>)| {
        let mut rules: Vec<_> = tally.into_iter().collect();
        rules.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut shown: Vec<_> =
            rules.iter().take(MAX_RULES).map(|&(rule, count)| format!("{rule} {}", HumanCount(count))).collect();
        shown.extend((rules.len() > MAX_RULES).then(|| "...".to_owned()));
        let players =
            world.players().filter(|&player| world.type_of(player).is_ok_and(|it| it == Some(npc_type))).count();
        let count = rules.iter().map(|(_, count)| count).sum::<u64>() + players as u64;
        let state = match (shown.is_empty(), players) {
            (false, _) => format!("ending in {}", shown.join(", ")),
            (true, 0) => "none present".into(),
            (true, _) => "played by the timeline".into(),
        };
        (format!("{} {}", HumanCount(count), type_name(world, npc_type)), state)
    };
    world.types().zip(tallies).map(row).collect()
}

fn type_name(world: &World, npc_type: NpcType) -> &str {
    world.behavior(npc_type).map_or("", |behavior| behavior.name())
}

/// `native` only if every type is.
fn backend(world: &World) -> &'static str {
    let is_native = |npc_type| world.code_origin(npc_type).is_ok_and(|origin| origin.is_native());
    if world.types().all(is_native) { "native" } else { "interpreter" }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
