//! The tools that read and edit graphs. They run in a worker, whose current folder is the project's.

use std::path::{Path, PathBuf};

use npcc_core::diagnostic::list;
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::reply::MAX_BYTES;
use crate::exit::{Failure, Outcome};
use crate::graphs::{self, Graph};
use crate::{project, report};

/// As for any module that a behaviour imports.
const MAX_GRAPH_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadGraph {
    /// The graph's file. Without one, the graphs are listed.
    pub file: Option<PathBuf>,
    /// A JSON Pointer such as /root/children/0, to read one part of a large graph.
    #[serde(default)]
    pointer: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditGraph {
    /// The graph's file.
    pub file: PathBuf,
    /// The version that read_graph, or the last edit, gave.
    version: String,
    /// RFC 6902 operations, such as { "op": "add", "path": "/root/children/0", "value": { "type": "wait", "seconds": 1 } }.
    patch: Vec<Map<String, Value>>,
}

impl ReadGraph {
    pub fn answer(self) -> Outcome<Value> {
        let Some(file) = self.file else {
            return Ok(all()?.iter().map(|graph| json!({ "file": graph.file, "loadedBy": graph.users })).collect());
        };
        let (graph, whole) = named(&file)?;
        let part = whole.pointer(&self.pointer).ok_or_else(|| Failure::Input(format!("it has no {}", self.pointer)))?;
        let mut answer =
            json!({ "version": graph.version, "loadedBy": graph.users, "palette": graph.palette, "graph": part });
        if graph.has_comments {
            answer["note"] = "the file has comments, which an edit drops".into();
        }
        // Half a document would be of no use.
        if answer.to_string().len() > MAX_BYTES {
            answer["graph"] = "too large to show; read its parts with `pointer`".into();
        }
        Ok(answer)
    }
}

impl EditGraph {
    pub fn apply(self) -> Outcome {
        let (graph, mut draft) = named(&self.file)?;
        let refuse = |error: &dyn std::fmt::Display| Failure::Input(format!("the patch cannot be applied: {error}"));
        if graph.version != self.version {
            return Err(refuse(&"the file has changed since it was read"));
        }
        let patch: json_patch::Patch = serde_json::from_value(json!(self.patch)).map_err(|error| refuse(&error))?;
        // Each copy may double the graph, so it is measured as it grows.
        for operation in patch.chunks(1) {
            json_patch::patch(&mut draft, operation).map_err(|error| refuse(&error))?;
            if matches!(operation, [json_patch::PatchOperation::Copy(_)]) && draft.to_string().len() > MAX_GRAPH_BYTES {
                return Err(refuse(&format!("a graph may hold at most {} MB", MAX_GRAPH_BYTES >> 20)));
            }
        }
        let verdict = graph.edit(&draft.to_string(), Some(&self.version))?;
        let is_written = verdict.written.is_some();
        report::print_json(
            &json!({ "written": is_written, "version": verdict.written.unwrap_or(self.version), "problems": verdict.problems }),
        )?;
        if is_written { Ok(()) } else { Err(Failure::Reported) }
    }
}

fn all() -> Outcome<Vec<Graph>> {
    let found = project::find(&[".".into()], None)?;
    Ok(graphs::loaded_by(&found.into_iter().map(|found| found.path).collect::<Vec<_>>()))
}

fn named(file: &Path) -> Outcome<(Graph, Value)> {
    let mut all = all()?;
    let Some(index) = all.iter().position(|graph| graph.is_at(file)) else {
        let known = list(all.iter().map(|graph| &*graph.file));
        return Err(Failure::Input(format!("no behaviour gives {} to task.load (graphs: {known})", file.display())));
    };
    let graph = all.swap_remove(index);
    let json = serde_json::from_str(&graph.json).map_err(|error| Failure::Input(format!("{}: {error}", graph.file)))?;
    Ok((graph, json))
}
