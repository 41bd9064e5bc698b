//! The parts of an explanation that things have too, or that concern other entities: `update`, messages, finds and claims.

use std::fmt::{self, Display, Formatter};

use npcc_core::model::Point;
use npcc_runtime::{Entity, Explanation, FindCandidate, FindReport, FindVerdict};
use serde::Serialize;

use super::{Clause, SourceRange, clauses, column};
use crate::modules::SceneType;
use crate::trace::Shown;
use crate::view::WorldView;

const MAX_HOLDERS_NAMED: usize = 4;

#[derive(Clone, Serialize)]
pub(super) struct Sharing {
    updates: Vec<Update>,
    gone: Option<Gone>,
    messages: Vec<Message>,
    finds: Vec<Find>,
    /// The places that are held on it.
    claims: Vec<Claim>,
}

#[derive(Clone, Serialize)]
struct Update {
    fact: String,
    before: String,
    after: String,
    text: String,
    clauses: Vec<Clause>,
    place: Option<SourceRange>,
}

#[derive(Clone, Serialize)]
struct Gone {
    holds: bool,
    clauses: Vec<Clause>,
}

#[derive(Clone, Serialize)]
struct Message {
    name: String,
    from: Option<String>,
    args: serde_json::Map<String, serde_json::Value>,
    /// The payload in words.
    text: String,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Find {
    name: String,
    #[serde(rename = "trait")]
    sought: String,
    answer: Option<String>,
    place: Option<u32>,
    /// Whether it is being asked, or has an answer.
    active: bool,
    /// How it stands, in words.
    text: String,
    in_range: usize,
    candidates: Vec<Candidate>,
}

#[derive(Clone, Serialize)]
struct Candidate {
    id: String,
    pos: Point,
    score: Option<f32>,
    verdict: &'static str,
    text: String,
    clauses: Vec<Clause>,
}

#[derive(Clone, Serialize)]
struct Claim {
    name: String,
    holder: String,
    /// None where the entity is taken by a claim of its own that has `both`.
    place: Option<u32>,
}

impl Sharing {
    pub fn of(view: WorldView<'_>, entity: Entity, explanation: &Explanation, source: &SceneType) -> Self {
        let name = |entity| view.names.name(entity).to_string();
        let updates = explanation.thinking.updates.iter().cloned().map(|update| Update {
            fact: update.fact,
            before: update.before,
            after: update.after,
            text: update.text,
            clauses: clauses(update.clauses, source),
            place: SourceRange::of(update.origin, source),
        });
        let messages = explanation.messages.iter().map(|message| {
            let args = message.args.iter().map(|(key, value)| (key, Shown(value.clone(), view.names)));
            Message {
                name: message.name.clone(),
                from: message.from.map(name),
                text: Vec::from_iter(args.clone().map(|(key, value)| format!("{key} {value}"))).join(", "),
                args: args
                    .map(|(key, value)| (key.to_string(), serde_json::to_value(value).unwrap_or_default()))
                    .collect(),
            }
        });
        let claims = view.world.claims().filter(|claim| claim.entity == entity || claim.both && claim.holder == entity);
        let mut claims = Vec::from_iter(claims.map(|claim| Claim {
            name: claim.name.to_string(),
            holder: name(claim.holder),
            place: (claim.entity == entity).then_some(claim.place),
        }));
        claims.sort_by(|a, b| (&a.name, a.place).cmp(&(&b.name, b.place)));
        let gone = explanation.thinking.gone.clone();
        Self {
            updates: updates.collect(),
            gone: gone.map(|gone| Gone { holds: gone.holds, clauses: clauses(gone.clauses, source) }),
            messages: messages.collect(),
            finds: explanation.finds.iter().map(|find| Find::of(find, &name, source)).collect(),
            claims,
        }
    }
}

impl Find {
    fn of(find: &FindReport, name: &dyn Fn(Entity) -> String, source: &SceneType) -> Self {
        let answer = find.answer.map(name);
        let text = match (&answer, find.place) {
            (Some(answer), Some(place)) => format!("has {answer}, in place {place}"),
            (Some(answer), None) => format!("has {answer}"),
            (None, _) if find.pending => "is waiting to be served".to_owned(),
            (None, _) if find.asked => "found nothing".to_owned(),
            (None, _) => "is not being asked".to_owned(),
        };
        Self {
            name: find.name.clone(),
            sought: find.sought.clone(),
            active: find.asked || find.pending || answer.is_some(),
            answer,
            place: find.place,
            text,
            in_range: find.in_range,
            candidates: find.candidates.iter().map(|candidate| Candidate::of(candidate, name, source)).collect(),
        }
    }
}

impl Candidate {
    fn of(candidate: &FindCandidate, name: &dyn Fn(Entity) -> String, source: &SceneType) -> Self {
        let mut failed = Vec::new();
        let (verdict, text) = match &candidate.verdict {
            FindVerdict::Best => ("best", "the best now".into()),
            FindVerdict::Refused(parts) => {
                failed = clauses(parts.clone(), source);
                ("refused", Vec::from_iter(failed.iter().map(|clause| &*clause.text)).join(", and "))
            }
            FindVerdict::Taken(holders) if holders.is_empty() => ("taken", "its capacity is 0".into()),
            FindVerdict::Taken(holders) => {
                let named = Vec::from_iter(holders.iter().take(MAX_HOLDERS_NAMED).map(|&holder| name(holder)));
                let others = holders.len() - named.len();
                let more = if others > 0 { format!(" and {others} more") } else { String::new() };
                ("taken", format!("held by {}{more}", named.join(", ")))
            }
            FindVerdict::JustGivenUp => ("taken", "its place has only just been given up".into()),
            FindVerdict::AskerTaken => ("taken", "the asker itself is taken".into()),
            FindVerdict::NotReachable => ("filtered", "not reachable".into()),
            FindVerdict::NotSeen => ("filtered", "not seen".into()),
            FindVerdict::OutOfTries => ("untried", "the find's tries were spent on better ones".into()),
            _ => ("outscored", "outscored".into()),
        };
        Self { id: name(candidate.entity), pos: candidate.pos, score: candidate.score, verdict, text, clauses: failed }
    }
}

impl Display for Sharing {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let heading = |out: &mut Formatter<'_>, is_empty: bool, text: &str| {
            if is_empty { Ok(()) } else { writeln!(out, "\n{text}") }
        };
        heading(out, self.messages.is_empty(), "messages")?;
        for Message { name, from, text, .. } in &self.messages {
            let colon = if text.is_empty() { "" } else { ": " };
            writeln!(out, "  {name} from {}{colon}{text}", from.as_deref().unwrap_or("nobody here"))?;
        }

        heading(out, self.updates.is_empty(), "update")?;
        let width = column(self.updates.iter().map(|update| &*update.fact));
        for Update { fact, before, after, text, clauses, place } in &self.updates {
            let change = if before == after { format!("stays {after}") } else { format!("{before} becomes {after}") };
            let place = place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default();
            writeln!(out, "  {fact:width$}  {change}, by {text}{place}")?;
            clauses.iter().try_for_each(|clause| writeln!(out, "  {:width$}  - {}", "", clause.text))?;
        }
        if let Some(Gone { holds, clauses }) = &self.gone {
            writeln!(out, "\n{}", if *holds { "gone after this tick" } else { "not gone" })?;
            clauses.iter().try_for_each(|clause| writeln!(out, "  - {clause}"))?;
        }

        for find in &self.finds {
            let in_range = if find.candidates.is_empty() && !find.active {
                String::new()
            } else {
                format!("; {} with the trait {} in range", find.in_range, find.sought)
            };
            writeln!(out, "\nfind {} {}{in_range}", find.name, find.text)?;
            let width = column(find.candidates.iter().map(|candidate| &*candidate.id));
            for Candidate { id, score, text, clauses, .. } in &find.candidates {
                let mark = if find.answer.as_ref() == Some(id) { '>' } else { ' ' };
                let score = score.map_or("where".to_owned(), |score| format!("{score:.3}"));
                let text = clauses.first().filter(|_| clauses.len() == 1).map_or(text.clone(), ToString::to_string);
                writeln!(out, "{mark} {id:width$}  {score:>9}  {text}")?;
            }
        }

        heading(out, self.claims.is_empty(), "claims on it")?;
        self.claims.iter().try_for_each(|Claim { name, holder, place }| match place {
            Some(place) => writeln!(out, "  {name}: {holder} holds place {place}"),
            None => writeln!(out, "  {name}: taken by its own find"),
        })
    }
}
