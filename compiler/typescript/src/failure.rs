//! Explains why a module stopped, at the place in the author's source where it did.

use npcc_core::diagnostic::{Code, Diagnostic, Span, did_you_mean, list};
use rquickjs::{Coerced, Ctx, Error, FromJs};
use serde_json::Value;

use crate::budget::Spent;
use crate::limits;
use crate::modules::{ModuleGraph, SDK_EXPORTS, SDK_NAMES};
use crate::places::Range;
use crate::sandbox::MODULE_PREFIX;

/// Globals that other hosts have, and the sandbox leaves out on purpose.
const WITHHELD: [&str; 9] =
    ["performance", "process", "fetch", "require", "setTimeout", "setInterval", "crypto", "window", "WeakRef"];
const LONGEST_MESSAGE: usize = 1000;

/// What the SDK's hooks noted while the module ran.
#[derive(Default)]
pub struct Trail {
    /// The last read, call or `throw`.
    place: Option<u64>,
    /// The last call, if neither the SDK nor a helper answered it.
    call: Option<u64>,
    pub misused: Vec<u64>,
    pub printed: Vec<String>,
    /// The place of each graph given to `task.load`, and the names that it may use.
    pub loaded: Vec<(u64, Value)>,
}

impl Trail {
    pub fn parse(json: &str) -> Self {
        let state: Value = serde_json::from_str(json).unwrap_or_default();
        let items = |key| state[key].as_array().into_iter().flatten();
        Self {
            place: state["place"].as_u64(),
            call: state["call"].as_u64(),
            misused: items("misused").filter_map(Value::as_u64).collect(),
            printed: items("printed").filter_map(Value::as_str).map(String::from).collect(),
            loaded: items("loaded")
                .filter_map(|graph| Some((graph["place"].as_u64()?, graph["palette"].clone())))
                .collect(),
        }
    }
}

pub enum Failure {
    Threw(Box<Thrown>),
    OverBudget(Spent),
    OutOfMemory,
    NeverSettles,
}

#[derive(Default)]
pub struct Thrown {
    /// The class of the error, such as `TypeError`.
    name: String,
    message: String,
    stack: String,
    /// These three are set by the SDK's `BuilderError`.
    code: Option<Code>,
    unknown: Option<String>,
    known: Vec<String>,
}

impl Failure {
    pub fn caught(ctx: &Ctx<'_>, error: Error, spent: Option<Spent>) -> Self {
        let thrown = match error {
            Error::Exception => Thrown::take(ctx),
            Error::WouldBlock if spent.is_none() => return Self::NeverSettles,
            Error::Allocation => return Self::OutOfMemory,
            other => Thrown { message: other.to_string(), ..Thrown::default() },
        };
        if let Some(spent) = spent {
            Self::OverBudget(spent)
        } else if thrown.message == "out of memory" {
            Self::OutOfMemory
        } else {
            Self::Threw(Box::new(thrown))
        }
    }

    pub fn diagnostic(&self, graph: &ModuleGraph, trail: &Trail) -> Diagnostic {
        let last = trail.place.and_then(|place| graph.places.range(place));
        let endless = |message: String| Diagnostic::new(Code::EndlessModule, span_or_start(graph, last), message);
        let help = "a behaviour runs once, while compiling, to describe its rules: look for a loop that cannot end";
        match self {
            Self::Threw(thrown) => thrown.diagnostic(graph, trail, last),
            Self::OverBudget(spent) => endless(spent.message()).help(help).label("it was stopped here"),
            Self::OutOfMemory => endless(format!("the module used more than {} MB", limits::MEMORY >> 20)).help(help),
            Self::NeverSettles => {
                endless("the module awaits a promise that never settles, or ran out of memory".into())
            }
        }
    }
}

impl Thrown {
    /// `last` is the last read, call or `throw` that the hooks saw.
    fn diagnostic(&self, graph: &ModuleGraph, trail: &Trail, last: Option<Range>) -> Diagnostic {
        let span = |range| span_or_start(graph, range);
        // A library's failure is most likely its caller's doing, so that is where it is shown.
        let is_in_library = |frame: &Range| graph.modules[frame.module].is_library;
        let in_library = frames(graph, &self.stack).next().filter(is_in_library);
        let mut frames = frames(graph, &self.stack).filter(|frame| !is_in_library(frame));
        let innermost = frames.next().or(in_library);
        if self.message.contains("call stack size exceeded") {
            return Diagnostic::new(Code::EndlessModule, span(innermost.or(last)), "the module recurses without end")
                .help("give the recursion a case in which it stops");
        }
        let failed_call = trail.call.filter(|_| in_library.is_none() && self.message.ends_with("not a function"));
        if let Some(diagnostic) = failed_call.and_then(|call| not_a_function(graph, call)) {
            return diagnostic;
        }

        // The SDK throws about the read or call that it was last told of, which the stack gives only roughly.
        let is_precise = self.code.is_some_and(|code| code != Code::JsOperator || trail.call == trail.place);
        let is_in_last =
            last.zip(innermost).is_some_and(|(last, frame)| last.contains(Range { end: frame.start, ..frame }));
        let primary =
            if is_precise || (in_library.is_some() && is_in_last) { last.or(innermost) } else { innermost.or(last) };
        let message = match &*self.name {
            "Error" | "" if self.code.is_some() => self.message.trim_start_matches("npc: ").to_owned(),
            "Error" | "" => self.message.clone(),
            name => format!("{name}: {}", self.message),
        };
        let code = self.code.unwrap_or(if self.name == "SyntaxError" && last.is_none() {
            Code::Syntax
        } else {
            Code::Exception
        });
        let diagnostic = Diagnostic::new(code, span(primary), message).maybe_help(self.help());
        if let Some(frame) = in_library.filter(|&frame| Some(frame) != primary) {
            return diagnostic.related(graph.span(frame), "thrown here");
        }
        match trail.place.and_then(|place| graph.places.call(place)) {
            Some(call) if frames.any(|frame| call.contains(frame)) => {
                diagnostic.related(graph.span(call), "called from here")
            }
            _ => diagnostic,
        }
    }

    fn take(ctx: &Ctx<'_>) -> Self {
        let value = ctx.catch();
        let Some(error) = value.as_object().filter(|_| value.is_error()) else {
            // QuickJS throws null when it has no memory left for an error.
            let message = match value.is_null() {
                true => "out of memory".into(),
                false => {
                    let text = Coerced::<String>::from_js(ctx, value).map_or("a value".into(), |text| text.0);
                    format!("the module threw {}", shorten(text))
                }
            };
            return Self { message, ..Self::default() };
        };
        let text = |key| error.get::<_, Option<String>>(key).ok().flatten();
        Self {
            name: text("name").unwrap_or_default(),
            message: shorten(text("message").unwrap_or_default()),
            stack: text("stack").unwrap_or_default(),
            code: text("code")
                .filter(|_| text("message").is_some_and(|it| it.starts_with("npc: ")))
                .and_then(|code| Code::from_name(&code)),
            unknown: text("unknown"),
            known: error.get("known").unwrap_or_default(),
        }
    }

    fn help(&self) -> Option<String> {
        if let Some(unknown) = &self.unknown {
            let known = self.known.iter().map(String::as_str);
            let help = import_help(unknown).or_else(|| did_you_mean(unknown, known.clone()));
            return help.or_else(|| Some(format!("it is given {}", list(known))));
        }
        if self.code == Some(Code::JsOperator) {
            return Some(
                "use its methods, as in `a.add(1).lt(b)`, and write facts with `.do(action, { a: value })`".into(),
            );
        }
        let name = self.message.strip_suffix(" is not defined")?.trim_matches('\'');
        Some(if WITHHELD.contains(&name) {
            "a behaviour has no clock, files or network, so that every build of it is the same".into()
        } else if let Some(help) = import_help(name) {
            help
        } else {
            format!("if it is one of the names that a callback is given, take it there: `({{ {name}, ... }}) =>`")
        })
    }
}

fn not_a_function(graph: &ModuleGraph, call: u64) -> Option<Diagnostic> {
    // The place after a call's own is that of the name called.
    let callee = Range { end: graph.places.range(call + 1)?.end, ..graph.places.range(call)? };
    let name = graph.text(callee).rsplit('\n').next().unwrap_or_default().trim();
    let help = match name.strip_prefix("random.") {
        Some(method) => format!("draw the number first: `random().{method}(...)`"),
        None => "if it is a value, leave off the parentheses".into(),
    };
    Some(Diagnostic::new(Code::Exception, graph.span(callee), format!("{name} is not a function")).help(help))
}

fn import_help(name: &str) -> Option<String> {
    SDK_EXPORTS.contains(&name).then(|| format!("import it: `import {{ {name} }} from \"{}\"`", SDK_NAMES[0]))
}

fn span_or_start(graph: &ModuleGraph, range: Option<Range>) -> Span {
    range.map_or_else(|| Span::start_of(graph.modules[0].name.clone()), |range| graph.span(range))
}

fn shorten(mut text: String) -> String {
    if text.len() > LONGEST_MESSAGE {
        text.truncate(text.floor_char_boundary(LONGEST_MESSAGE));
        text.push_str("...");
    }
    text
}

/// The word at each of the author's frames in a stack trace, innermost first.
fn frames<'a>(graph: &'a ModuleGraph, stack: &'a str) -> impl Iterator<Item = Range> + 'a {
    stack.lines().filter_map(|frame| {
        let position = frame.rsplit_once(MODULE_PREFIX)?.1.trim_end_matches(')');
        let mut numbers = position.split(':').map(|number| number.parse::<u32>().ok());
        let (module, line) = (numbers.next()?? as usize, numbers.next()??);
        let source = graph.modules.get(module)?;
        let start = source.transpiled.origin(line, numbers.next().flatten().unwrap_or(1))?;
        let rest = source.text.get(start as usize..)?;
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(rest.len());
        Some(Range { module, start, end: start + length as u32 })
    })
}
