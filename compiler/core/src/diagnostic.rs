//! Errors and warnings as plain data. Rendering them for people or machines is the command line's job.

mod code;
mod sources;
mod spelling;

use std::fmt;
use std::sync::Arc;

pub use code::Code;
pub use sources::{Position, Sources};
pub use spelling::{did_you_mean, list, nearest};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// A range of a named file, in bytes of the UTF-8 text that [`crate::text::decode`] gives for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: Arc<str>,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: impl Into<Arc<str>>, range: std::ops::Range<usize>) -> Self {
        let offset = |at| u32::try_from(at).unwrap_or(u32::MAX);
        Self { file: file.into(), start: offset(range.start), end: offset(range.end) }
    }

    /// The place of a problem with a file as a whole.
    pub fn start_of(file: impl Into<Arc<str>>) -> Self {
        Self::new(file, 0..0)
    }
}

/// A span and a few words about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    /// What is wrong, without the rule and the field, which [`Diagnostic::sentence`] adds.
    pub message: String,
    /// Where it is wrong.
    pub primary: Label,
    /// Other places that explain it, such as a declaration.
    pub related: Vec<Label>,
    /// The name of the NPC type.
    pub npc_type: Option<String>,
    pub rule: Option<String>,
    pub field: Option<String>,
    /// The likely fix.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            primary: Label { span, text: String::new() },
            related: Vec::new(),
            npc_type: None,
            rule: None,
            field: None,
            help: None,
        }
    }

    /// Sets the words shown under the primary span.
    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.primary.text = text.into();
        self
    }

    pub fn related(mut self, span: Span, text: impl Into<String>) -> Self {
        self.related.push(Label { span, text: text.into() });
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    /// Sets the help if there is some, as from [`did_you_mean`].
    pub fn maybe_help(mut self, help: Option<String>) -> Self {
        self.help = help.or(self.help);
        self
    }

    pub fn field(mut self, field: impl Into<String>) -> Self {
        self.field = Some(field.into()).filter(|field| !field.is_empty());
        self
    }

    pub fn severity(&self) -> Severity {
        self.code.severity()
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    /// The whole sentence, such as `rule chase field when: unknown fact x (declared: a, b)`.
    pub fn sentence(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.rule, &self.field) {
            (Some(rule), Some(field)) => write!(out, "rule {rule} field {field}: ")?,
            (Some(rule), None) => write!(out, "rule {rule}: ")?,
            (None, Some(field)) => write!(out, "field {field}: ")?,
            (None, None) => {}
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

/// Puts diagnostics in source order.
pub fn sort(diagnostics: &mut [Diagnostic]) {
    diagnostics.sort_by(|a, b| {
        let (a, b) = (&a.primary.span, &b.primary.span);
        (&a.file, a.start).cmp(&(&b.file, b.start))
    });
}
