//! Moving diagnostics and origins from the IR's JSON to the source that it was made from.
//!
//! A place in the JSON is turned into a JSON Pointer by descending the tree, and the IR's `source` says where each
//! pointer was written.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use super::Checked;
use crate::diagnostic::{Diagnostic, Label, Span};
use crate::json::{Json, Range, Value};
use crate::model::{Behavior, Origin, TaskKind};

pub(super) fn place(checked: &mut Checked, ir: &Json, files: &[String]) {
    let map = SourceMap::new(ir, files);
    if let Some(behavior) = &mut checked.behavior {
        behavior.files = if map.is_some() { files.to_vec() } else { Vec::new() };
        move_origins(behavior, map.as_ref());
    }
    if let Some(map) = &map {
        let mut placed: Vec<_> =
            checked.diagnostics.drain(..).map(|diagnostic| map.move_diagnostic(diagnostic)).collect();
        placed.sort_by_key(|&(order, _)| order);
        checked.diagnostics.extend(placed.into_iter().map(|(_, diagnostic)| diagnostic));
    }
    // A helper or a loop repeats one mistake in many rules, and so does a task that is used twice.
    let mut seen = HashSet::new();
    checked.diagnostics.retain(|diagnostic| seen.insert((diagnostic.primary.span.clone(), diagnostic.message.clone())));
}

fn move_origins(behavior: &mut Behavior, map: Option<&SourceMap>) {
    let nodes = behavior.nodes.iter_mut().map(|node| &mut node.origin);
    let tasks = behavior.tasks.iter_mut().flat_map(|task| {
        let states = if let TaskKind::Machine(machine) = &mut task.kind { &mut machine.states[..] } else { &mut [] };
        let transitions = states.iter_mut().flat_map(|state| &mut state.transitions);
        transitions.map(|transition| &mut transition.origin).chain([&mut task.origin])
    });
    let rules = behavior.rules.iter_mut().flat_map(|rule| [&mut rule.origin, &mut rule.body.origin]);
    let crossings = behavior.crossings.iter_mut().map(|crossing| &mut crossing.origin);
    for origin in nodes.chain(tasks).chain(rules).chain(crossings).chain([&mut behavior.otherwise.origin]) {
        let exact = |(old, map): (Origin, &SourceMap)| map.exact(&map.locate(Range { start: old.start, end: old.end }));
        *origin = origin.zip(map).and_then(exact).map(|written| written.at);
    }
}

struct SourceMap<'j> {
    ir: &'j Json,
    files: Vec<Arc<str>>,
    spans: HashMap<&'j str, &'j Json>,
    keys: HashMap<&'j str, &'j Json>,
}

/// A value or a key in the JSON.
struct Located<'j> {
    pointer: String,
    json: &'j Json,
    is_key: bool,
}

#[derive(Clone, Copy)]
struct Written {
    at: Origin,
    /// The call of the helper function that it is in.
    call: Option<Origin>,
}

impl<'j> SourceMap<'j> {
    fn new(ir: &'j Json, files: &[String]) -> Option<Self> {
        let source = ir.get("source").filter(|_| !files.is_empty())?;
        let table = |key| {
            let members = source.get(key).and_then(Json::as_object).unwrap_or_default();
            members.iter().map(|member| (&*member.key, &member.value)).collect()
        };
        Some(Self {
            ir,
            files: files.iter().map(|file| file.as_str().into()).collect(),
            spans: table("spans"),
            keys: table("keys"),
        })
    }

    /// The diagnostic in the source, and its rank in source order. One inside a helper ranks where the helper is called.
    fn move_diagnostic(&self, mut diagnostic: Diagnostic) -> ((u32, u32), Diagnostic) {
        let written = self.nearest(&diagnostic.primary.span);
        diagnostic.primary.span = self.span(written.at);
        for label in &mut diagnostic.related {
            label.span = self.span(self.nearest(&label.span).at);
        }
        diagnostic.related.retain(|label| label.span != diagnostic.primary.span);
        if let Some(call) = written.call {
            diagnostic.related.push(Label { span: self.span(call), text: "in this call".into() });
        }
        let rank = written.call.filter(|_| written.at.file != 0).unwrap_or(written.at);
        ((rank.file, rank.start), diagnostic)
    }

    fn span(&self, origin: Origin) -> Span {
        Span { file: self.files[origin.file as usize].clone(), start: origin.start, end: origin.end }
    }

    /// Where the JSON at `span` was written, or else the nearest thing that contains it.
    fn nearest(&self, span: &Span) -> Written {
        let located = self.locate(Range { start: span.start, end: span.end });
        let pointer = located.pointer.as_str();
        let ancestors = pointer.rmatch_indices('/').map(|(at, _)| &pointer[..at]);
        self.exact(&located)
            .or_else(|| self.written(&self.keys, pointer))
            .or_else(|| {
                ancestors.into_iter().find_map(|ancestor| {
                    self.written(&self.spans, ancestor).or_else(|| self.written(&self.keys, ancestor))
                })
            })
            .unwrap_or(Written { at: Origin { file: 0, start: 0, end: 0 }, call: None })
    }

    fn exact(&self, located: &Located) -> Option<Written> {
        let key = || self.written(&self.keys, &located.pointer).filter(|_| located.is_key);
        let referred = || {
            let (table, index) = [("exprs", "$expr"), ("tasks", "$task")]
                .iter()
                .find_map(|&(table, key)| Some((table, located.json.get(key)?)))?;
            self.written(&self.spans, &format!("/{table}/{}", index.as_whole()?))
        };
        key().or_else(|| self.written(&self.spans, &located.pointer)).or_else(referred)
    }

    fn written(&self, table: &HashMap<&str, &Json>, pointer: &str) -> Option<Written> {
        let (triples, _) = table.get(pointer)?.as_array()?.as_chunks::<3>();
        let origin = |triple: &[Json; 3]| {
            let [file, start, end] =
                triple.each_ref().map(|number| number.as_whole().and_then(|number| u32::try_from(number).ok()));
            Some(Origin {
                file: file.filter(|&file| (file as usize) < self.files.len())?,
                start: start?,
                end: end?.max(start?),
            })
        };
        Some(Written { at: origin(triples.first()?)?, call: triples.get(1).and_then(origin) })
    }

    fn locate(&self, range: Range) -> Located<'j> {
        let mut here = Located { pointer: String::new(), json: self.ir, is_key: false };
        while here.json.range.start < range.start && !here.is_key {
            match &here.json.value {
                Value::Array(items) => {
                    let Some(index) = items.partition_point(|item| item.range.start <= range.start).checked_sub(1)
                    else {
                        break;
                    };
                    let _ = write!(here.pointer, "/{index}");
                    here.json = &items[index];
                }
                Value::Object(members) => {
                    let Some(index) =
                        members.partition_point(|member| member.key_range.start <= range.start).checked_sub(1)
                    else {
                        break;
                    };
                    let member = &members[index];
                    here.pointer.push('/');
                    if member.key.contains(['~', '/']) {
                        here.pointer.push_str(&member.key.replace('~', "~0").replace('/', "~1"));
                    } else {
                        here.pointer.push_str(&member.key);
                    }
                    (here.json, here.is_key) = (&member.value, member.key_range.start == range.start);
                }
                _ => break,
            }
        }
        here
    }
}
