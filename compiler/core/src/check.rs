//! The one checker: IR in, a [`Behavior`] and every mistake out.
//!
//! It carries on after a mistake. A function that returns `None` has reported why, or has met something that was
//! reported before, so one mistake gives one error. Everything is first placed in the JSON; where the IR says which
//! source each part came from, [`placing`] moves the diagnostics there at the end.

mod actions;
mod arguments;
mod boss;
mod checker;
mod choices;
mod declarations;
mod expressions;
mod fields;
mod finds;
mod machines;
mod names;
mod nodes;
mod operations;
mod outcomes;
mod placing;
mod plans;
mod queries;
mod reads;
mod root;
mod rules;
mod senses;
mod settings;
mod shapes;
mod society;
mod tasks;
mod terrain;
mod values;
mod warnings;
mod writes;

use crate::diagnostic::{Diagnostic, has_errors};
use crate::json::{self, Json};
use crate::model::Behavior;

/// The version of the IR that this release writes, and the newest that it reads.
pub const IR_VERSION: i64 = 1;

pub const MAX_RULES: usize = 65_534;
/// The most values that one expression holds at once, evaluated from left to right.
const MAX_PENDING_VALUES: usize = 48;
/// The most values and operations in all of a type's expressions.
const MAX_NODES: usize = 1 << 20;
/// The most tasks in a type, counting one that is used twice as two.
const MAX_TASKS: usize = 1 << 16;
/// The most facts in a type, and likewise props, queries and host actions.
const MAX_DECLARATIONS: usize = 4096;
/// The longest name, in bytes.
pub const MAX_NAME_BYTES: usize = 256;

#[derive(Debug)]
pub struct Checked {
    /// Present exactly when no diagnostic is an error.
    pub behavior: Option<Behavior>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub warnings: bool,
    /// The name of each file in the IR's `source.files`. With these, diagnostics and origins point into those files.
    pub source_files: &'a [String],
}

/// Checks the IR that is the text of `file`, for errors only.
pub fn check(file: &str, ir: &str) -> Checked {
    check_with(file, ir, &Options::default())
}

pub fn check_with(file: &str, ir: &str, options: &Options) -> Checked {
    match json::parse(file, ir) {
        Ok(json) => check_json(file, ir, &json, options),
        Err(error) => Checked { behavior: None, diagnostics: vec![*error] },
    }
}

/// As [`check_with`], for IR that is already parsed.
pub fn check_json(file: &str, text: &str, ir: &Json, options: &Options) -> Checked {
    let mut checker = checker::Checker::new(file);
    let behavior = checker.behavior(ir).filter(|_| !has_errors(&checker.reader.diagnostics));
    if let Some(behavior) = behavior.as_ref().filter(|_| options.warnings) {
        checker.warn(behavior);
    }
    let mut diagnostics = checker.reader.diagnostics;
    diagnostics.retain(|diagnostic| options.warnings || diagnostic.is_error());
    let name = ir.get("name").and_then(Json::as_str).filter(|name| name.len() <= MAX_NAME_BYTES);
    for diagnostic in &mut diagnostics {
        diagnostic.npc_type = name.map(str::to_owned);
    }
    let behavior = behavior.map(|behavior| Behavior { ir: text.into(), ..behavior });
    let mut checked = Checked { behavior, diagnostics };
    placing::place(&mut checked, ir, options.source_files);
    checked
}
