//! One NPC's decision on one tick, with the scene's names for entities and places in the author's files.

mod sharing;
mod terrain;

use std::fmt::{self, Display, Formatter};

use npcc_core::model::{Origin, Point};
use npcc_runtime::Entity;
use npcc_runtime::thinking::{self, RuleThinking, Status, TaskThinking, Verdict};
use serde::Serialize;

use crate::modules::SceneType;
use crate::view::WorldView;
use sharing::Sharing;
use terrain::Terrain;

/// In characters.
const MAX_COLUMN_WIDTH: usize = 32;

#[derive(Clone, Serialize)]
pub struct Why {
    npc: String,
    #[serde(rename = "type")]
    npc_type: String,
    tick: u64,
    /// In a recording, the world's own number for the tick, once a restore or a rollback has set the two apart.
    #[serde(rename = "gameTick", skip_serializing_if = "Option::is_none")]
    game_tick: Option<u64>,
    /// Whether the tick was one of its think turns.
    thought: bool,
    path: Vec<String>,
    /// The point that its move slot's action was aimed at.
    target: Option<Point>,
    slots: Vec<Slot>,
    sight: Vec<Sighting>,
    #[serde(flatten)]
    sharing: Sharing,
    #[serde(flatten)]
    terrain: Terrain,
}

#[derive(Clone, Serialize)]
struct Slot {
    slot: &'static str,
    current: Option<String>,
    rules: Vec<Rule>,
    task: Option<Task>,
}

#[derive(Clone, Serialize)]
struct Rule {
    name: String,
    verdict: Verdict,
    summary: String,
    clauses: Vec<Clause>,
    place: Option<SourceRange>,
}

#[derive(Clone, Serialize)]
struct Clause {
    text: String,
    place: Option<SourceRange>,
}

#[derive(Clone, Serialize)]
struct Task {
    kind: &'static str,
    label: Option<String>,
    text: String,
    status: Status,
    score: Option<f32>,
    clauses: Vec<Clause>,
    plan: Vec<String>,
    transitions: Vec<Transition>,
    place: Option<SourceRange>,
    children: Vec<Task>,
}

#[derive(Clone, Serialize)]
struct Transition {
    to: Option<String>,
    text: String,
    clauses: Vec<Clause>,
    /// If it fired on this tick, the parts of its condition that made that true.
    taken: Option<Vec<Clause>>,
    place: Option<SourceRange>,
}

#[derive(Clone, Serialize)]
struct Sighting {
    target: String,
    pos: Point,
    seen: bool,
    text: String,
}

/// A range of a behaviour's source, with lines and columns from 1.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceRange {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl Why {
    /// The last tick of the NPC that was watched through it.
    pub fn of(view: WorldView<'_>, entity: Entity) -> Option<Self> {
        let (npc_type, name) = (view.world.type_of(entity).ok()??, |entity| view.names.name(entity).to_string());
        let (explanation, source) = (view.world.explanation_with(name)?, &view.types[npc_type.index()]);
        let sharing = Sharing::of(view, entity, &explanation, source);
        let terrain = Terrain::of(view, entity, &explanation, source);
        let slots = explanation.thinking.slots.into_iter().map(|slot| Slot {
            slot: slot.slot.name(),
            current: slot.current,
            rules: slot.rules.into_iter().map(|rule| Rule::of(rule, source)).collect(),
            task: slot.task.map(|task| Task::of(task, source)),
        });
        let sight = explanation.sight.targets.iter().map(|sighting| {
            let text = sighting.reason().to_string();
            Sighting { target: name(sighting.entity), pos: sighting.pos, seen: sighting.is_seen(), text }
        });
        Some(Self {
            npc: name(entity),
            npc_type: source.behavior.name().to_owned(),
            tick: view.tick(),
            game_tick: view.game_tick(),
            thought: explanation.thinking.thought || source.behavior.is_thing(),
            path: view.world.npc(entity).iter().flat_map(|npc| npc.path()).map(str::to_owned).collect(),
            target: explanation.target,
            slots: slots.collect(),
            sight: sight.collect(),
            sharing,
            terrain,
        })
    }
}

impl Rule {
    fn of(rule: RuleThinking, source: &SceneType) -> Self {
        let (clauses, place) = (clauses(rule.clauses, source), SourceRange::of(rule.origin, source));
        Self { name: rule.name, verdict: rule.verdict, summary: rule.summary, clauses, place }
    }
}

impl Task {
    fn of(task: TaskThinking, source: &SceneType) -> Self {
        let transitions = task.transitions.into_iter();
        let transitions = transitions.map(|way| Transition {
            to: way.to,
            text: way.text,
            clauses: clauses(way.clauses, source),
            taken: way.taken.map(|taken| clauses(taken, source)),
            place: SourceRange::of(way.origin, source),
        });
        Self {
            kind: task.kind,
            label: task.label,
            text: task.text,
            status: task.status,
            score: task.score,
            clauses: clauses(task.clauses, source),
            plan: task.plan,
            transitions: transitions.collect(),
            place: SourceRange::of(task.origin, source),
            children: task.children.into_iter().map(|child| Self::of(child, source)).collect(),
        }
    }
}

fn clauses(clauses: Vec<thinking::Clause>, source: &SceneType) -> Vec<Clause> {
    clauses
        .into_iter()
        .map(|clause| Clause { text: clause.text, place: SourceRange::of(clause.origin, source) })
        .collect()
}

impl SourceRange {
    /// There is none in a file that is not at hand, as with IR that names its TypeScript.
    pub fn of(origin: Option<Origin>, source: &SceneType) -> Option<Self> {
        let origin = origin?;
        let file = source.behavior.model().files.get(origin.file as usize)?;
        source.sources.get(file)?;
        let [start, end] = [origin.start, origin.end].map(|offset| source.sources.position_at(file, offset));
        Some(Self {
            file: file.clone(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        })
    }
}

impl Display for SourceRange {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

impl Display for Clause {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(out, "  ({place})"))
    }
}

impl Display for Why {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let turn = if self.thought { "" } else { " (not one of its think turns)" };
        let path = if self.slots.is_empty() { "a thing".to_owned() } else { self.path.join(" > ") };
        let game = self.game_tick.map(|tick| format!(" (the game's tick {tick})")).unwrap_or_default();
        writeln!(out, "{} ({}) on tick {}{game}: {path}{turn}", self.npc, self.npc_type, self.tick)?;
        for slot in &self.slots {
            writeln!(out, "\n{} slot", slot.slot)?;
            let width = column(slot.rules.iter().map(|rule| &*rule.name));
            for rule in &slot.rules {
                let mark = if slot.current.as_ref() == Some(&rule.name) { '>' } else { ' ' };
                let mut reasons = rule.clauses.iter().map(ToString::to_string);
                let first = reasons.next().unwrap_or_else(|| rule.summary.clone());
                writeln!(out, "{mark} {:width$}  {:12}  {first}", rule.name, verdict(rule.verdict))?;
                reasons.try_for_each(|reason| writeln!(out, "  {:width$}  {:12}  {reason}", "", ""))?;
            }
            if let Some(task) = &slot.task {
                writeln!(out, "\ntask of {}", slot.current.as_deref().unwrap_or(slot.slot))?;
                task.write(out, 0)?;
            }
        }
        self.terrain.fmt(out)?;
        self.sharing.fmt(out)?;
        if !self.sight.is_empty() {
            writeln!(out, "\nsight")?;
        }
        let width = column(self.sight.iter().map(|sighting| &*sighting.target));
        self.sight.iter().try_for_each(|Sighting { target, seen, text, .. }| {
            writeln!(out, "  {target:width$}  {:8}  {text}", if *seen { "seen" } else { "not seen" })
        })
    }
}

impl Task {
    /// What the think did not reach gets one line, without its children.
    fn write(&self, out: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        let (mark, status) = match self.status {
            Status::Running => ('>', ": running"),
            Status::Succeeded => (' ', ": succeeded"),
            Status::Failed => (' ', ": failed"),
            Status::Suspended => (' ', ": suspended"),
            _ => (' ', ""),
        };
        let indent = "  ".repeat(depth);
        let label = self.label.as_ref().map(|label| format!(" \"{label}\"")).unwrap_or_default();
        let text = if self.text.is_empty() { String::new() } else { format!(" ({})", self.text) };
        let score = self.score.map(|score| format!(", score {score:.3}")).unwrap_or_default();
        writeln!(out, "{mark} {indent}{}{label}{text}{score}{status}", self.kind)?;
        self.clauses.iter().try_for_each(|clause| writeln!(out, "    {indent}- {clause}"))?;
        if !self.plan.is_empty() {
            writeln!(out, "    {indent}- the plan: {}", self.plan.join(", then "))?;
        }
        for way in self.transitions.iter().filter(|way| !way.clauses.is_empty()) {
            let to = way.to.as_ref().map_or("no way out".into(), |to| format!("not to {to}"));
            way.clauses.iter().try_for_each(|clause| writeln!(out, "    {indent}- {to}: {clause}"))?;
        }
        for (way, clauses) in self.transitions.iter().filter_map(|way| Some((way, way.taken.as_ref()?))) {
            let to = way.to.as_ref().map(|to| format!(" for {to}")).unwrap_or_default();
            let place = way.place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default();
            writeln!(out, "    {indent}- left{to}: {}{place}", way.text)?;
            clauses.iter().try_for_each(|clause| writeln!(out, "    {indent}  {clause}"))?;
        }
        let mut children = self.children.iter().filter(|_| depth == 0 || self.status != Status::Idle);
        children.try_for_each(|child| child.write(out, depth + 1))
    }
}

fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Won => "won",
        Verdict::Holding => "holding",
        Verdict::Kept => "kept",
        Verdict::False => "false",
        Verdict::HeldOff => "held off",
        Verdict::CoolingDown => "cooling down",
        _ => "lost",
    }
}

/// The width that lines names up, unless one is so long that it would push the rest off the screen.
fn column<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    names.map(|name| name.chars().count()).filter(|&width| width <= MAX_COLUMN_WIDTH).max().unwrap_or(0)
}
