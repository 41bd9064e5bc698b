//! The part of an explanation about the level: the ground that an NPC stands on, and the links and doors that it may use.

use std::fmt::{self, Display, Formatter};

use npcc_core::model::Point;
use npcc_runtime::{Entity, Explanation, Npc, Value};
use serde::Serialize;

use super::{Clause, SourceRange, Task, clauses, column};
use crate::modules::SceneType;
use crate::trace::Shown;
use crate::view::WorldView;

#[derive(Clone, Default, Serialize)]
pub(super) struct Terrain {
    /// The area that it is in, and what its type makes of that, in words.
    area: Option<String>,
    crossings: Vec<Crossing>,
    /// What it has failed to cross, in words.
    barred: Vec<String>,
}

#[derive(Clone, Serialize)]
struct Crossing {
    kind: String,
    allowed: bool,
    /// Whether its move is waiting for this one.
    current: bool,
    text: String,
    clauses: Vec<Clause>,
    task: Option<Task>,
    place: Option<SourceRange>,
}

impl Terrain {
    pub fn of(view: WorldView<'_>, entity: Entity, explanation: &Explanation, source: &SceneType) -> Self {
        let (Ok(npc), Some(level)) = (view.world.npc(entity), view.world.level()) else { return Self::default() };
        let ends = |from: Point, to: Point| {
            format!("from {} to {}", Shown(Value::Point(from), view.names), Shown(Value::Point(to), view.names))
        };
        let crossings = explanation.thinking.crossings.iter().cloned().map(|listed| {
            let current = npc.crossing().filter(|crossing| crossing.kind == listed.kind);
            let text = match current {
                Some(crossing) => {
                    let stage = if crossing.has_set_out { "crossing" } else { "about to cross" };
                    let door = crossing.door.map(|door| format!(" {}", view.names.name(door))).unwrap_or_default();
                    format!("{stage}{door} {}", ends(crossing.from, crossing.to))
                }
                None => if listed.allowed { "allowed" } else { "not allowed" }.to_owned(),
            };
            Crossing {
                kind: listed.kind,
                allowed: listed.allowed,
                current: current.is_some(),
                text,
                clauses: clauses(listed.clauses, source),
                task: listed.task.map(|task| Task::of(task, source)),
                place: SourceRange::of(listed.origin, source),
            }
        });
        let barred = npc.barred().filter_map(|barred| {
            let door = barred.door.and_then(|id| level.door(id)).map(|door| format!("the door {}", door.name));
            let link = || {
                level
                    .links()
                    .find(|(id, _)| Some(*id) == barred.link)
                    .map(|(_, link)| format!("the link {}", ends(link.from, link.to)))
            };
            Some(format!(
                "failed to cross {}, and keeps off it for another {} ticks",
                door.or_else(link)?,
                barred.ticks
            ))
        });
        let area = level.area_at(npc.pose().pos).and_then(|kind| describe_area(kind, npc));
        Self { area, crossings: crossings.collect(), barred: barred.collect() }
    }
}

/// None for a type that lists no areas.
fn describe_area(kind: &str, npc: Npc<'_>) -> Option<String> {
    let listed = Some(&npc.behavior().model().movement.areas).filter(|areas| !areas.is_empty())?;
    Some(match listed.iter().find(|area| area.kind == kind).map(|area| (area.cost, area.speed)) {
        Some((Some(cost), speed)) => format!("{kind}: a metre costs {cost}, and its speed is multiplied by {speed}"),
        Some((None, _)) => format!("{kind}, which is a wall to it"),
        None => format!("{kind}, which its type takes for plain floor"),
    })
}

impl Display for Terrain {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.area.iter().try_for_each(|area| writeln!(out, "\nin {area}"))?;
        if !self.crossings.is_empty() {
            writeln!(out, "\ncrossings")?;
        }
        let width = column(self.crossings.iter().map(|crossing| &*crossing.kind));
        for Crossing { kind, current, text, clauses, .. } in &self.crossings {
            writeln!(out, "{} {kind:width$}  {text}", if *current { '>' } else { ' ' })?;
            clauses.iter().try_for_each(|clause| writeln!(out, "  {:width$}  - {clause}", ""))?;
        }
        self.barred.iter().try_for_each(|barred| writeln!(out, "  {barred}"))?;
        for (kind, task) in self.crossings.iter().filter_map(|it| Some((&it.kind, it.task.as_ref()?))) {
            writeln!(out, "\ntask of crossing {kind}")?;
            task.write(out, 0)?;
        }
        Ok(())
    }
}
