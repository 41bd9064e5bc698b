//! The checker's state, and the helpers that all its parts share.

use std::collections::HashSet;
use std::rc::Rc;

use super::MAX_NAME_BYTES;
use super::expressions::Entry;
use super::fields::Field;
use super::names::{Enums, Interned, Names};
use super::nodes::Nodes;
use super::rules::RuleSite;
use super::shapes::Shapes;
use super::tasks::Tasks;
use crate::diagnostic::{Code, Diagnostic, Severity, Span, did_you_mean};
use crate::json::{Json, Member, Object, Range, Reader};
use crate::model::{Fact, HostAction, MAX_AREAS, MAX_TICKS, Movement, Origin, Prop, PropId, Senses};
use crate::vocabulary::{Needs, Sense};

const DEFAULT_MAX_WRITES: usize = 4;
const MAX_CLAIMS: usize = 256;

/// Past this many diagnostics no spelling is suggested, which keeps a huge broken type quick to refuse.
const MAX_SUGGESTIONS: usize = 500;

/// The part of the type that is being read, where that changes what may be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Ordinary,
    /// A find's function, which may read its candidate.
    Find,
    /// A sense's setting, which may read only facts and props.
    Senses,
    /// A crossing's `do`, which may read `crossing` and use `act.cross`.
    Crossing,
}

pub(super) struct Checker<'j> {
    pub reader: Reader,
    pub root: Option<&'j Json>,
    pub entries: Vec<Entry<'j>>,
    pub nodes: Nodes,
    pub tasks: Tasks<'j>,
    pub enums: Enums,
    pub is_thing: bool,
    pub traits: Shapes<'j>,
    pub messages: Shapes<'j>,
    pub claims: Interned,
    /// The kinds that `me.inArea` asks about, each of which is tested for every NPC on every tick.
    pub tested_areas: Interned,
    /// One of the type's traits has a mistake, so any name may be one of its facts.
    pub has_unread_traits: bool,
    pub context: Context,
    pub fact_names: Names<'j>,
    pub prop_names: Names<'j>,
    pub query_names: Names<'j>,
    pub host_names: Names<'j>,
    pub facts: Vec<Fact>,
    pub props: Vec<Prop>,
    pub host_actions: Vec<HostAction>,
    pub host_params: Vec<Rc<[Field]>>,
    pub senses: Senses,
    pub movement: Movement,
    /// False once `senses` or `movement` has an error, since what stands in for it is then a guess.
    pub settings_are_sound: bool,
    /// What the type declares, even if wrongly, and what it has been told once that it lacks.
    pub declared: HashSet<Needs>,
    /// The most fact columns that one rule may write.
    pub max_writes: usize,
    pub rule_sites: Vec<RuleSite<'j>>,
    /// What has had its warning, which is given once however often it is used.
    pub warned_senses: HashSet<Sense>,
    pub warned_speeds: HashSet<PropId>,
}

impl<'j> Checker<'j> {
    pub fn new(file: &str) -> Self {
        Self {
            reader: Reader::with_stand_ins(file, stand_in),
            root: None,
            entries: Vec::new(),
            nodes: Nodes::default(),
            tasks: Tasks::default(),
            enums: Enums::new(),
            is_thing: false,
            traits: Shapes::new("trait", "facts"),
            messages: Shapes::new("message", "fields"),
            claims: Interned { what: "names of claims", most: MAX_CLAIMS, names: Vec::new() },
            tested_areas: Interned { what: "kinds of area in me.inArea", most: MAX_AREAS, names: Vec::new() },
            has_unread_traits: false,
            context: Context::Ordinary,
            fact_names: Names::new("fact", Code::UnknownFact, "facts"),
            prop_names: Names::new("prop", Code::UnknownProp, "props"),
            query_names: Names::new("query", Code::UnknownName, "queries"),
            host_names: Names::new("host action", Code::UnknownAction, "hostActions"),
            facts: Vec::new(),
            props: Vec::new(),
            host_actions: Vec::new(),
            host_params: Vec::new(),
            senses: super::senses::DEFAULT_SENSES,
            movement: super::settings::DEFAULT_MOVEMENT,
            settings_are_sound: true,
            declared: HashSet::new(),
            max_writes: DEFAULT_MAX_WRITES,
            rule_sites: Vec::new(),
            warned_senses: HashSet::new(),
            warned_speeds: HashSet::new(),
        }
    }

    pub fn declare_if_present(&mut self, object: &Object<'j>, key: &str, needs: Needs) {
        if object.has(key) {
            self.declared.insert(needs);
        }
    }

    /// Reports that `user`, written at `at`, needs a part of the type that is missing: once, as one line mends all uses.
    pub fn require(&mut self, needs: Needs, user: &str, at: &Json, field: &str) {
        if !self.declared.insert(needs) {
            return;
        }
        let help = match needs {
            Needs::Memory => "add `memory: { forget: 600 }` to `senses`",
            Needs::SeenList => "add `seenMax: 4` to `senses`",
            Needs::Factions => "add `factions: { names: [\"guard\", \"bandit\"] }` to the type",
            Needs::Group => "add `group: () => ({ orders: [\"patrol\"], rules: [] })` to the type",
            Needs::Schedule => "add `schedule: { entries: [{ from: 6, state: \"work\" }] }` to the type",
            Needs::Controller => {
                "add `movement: { controller: { kind: \"flock\" } }` (or follow-path, crowd) to the type"
            }
            Needs::Anims => "name the state, as in `act.playAnim(\"wave\")`, or add `anims: [\"wave\"]` to the type",
        };
        let error = self.at(Code::Undeclared, at, format!("{user} needs {}", needs.setting()));
        self.report(error.label(format!("the type has no {}", needs.setting())).help(help), field);
    }

    pub fn at(&self, code: Code, json: &Json, message: impl Into<String>) -> Diagnostic {
        self.at_range(code, json.range, message)
    }

    pub fn at_range(&self, code: Code, range: Range, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, self.span(range), message)
    }

    pub fn span(&self, range: Range) -> Span {
        self.reader.span_of(range)
    }

    pub fn report(&mut self, diagnostic: Diagnostic, field: &str) {
        self.reader.report(diagnostic.field(field));
    }

    pub fn fail<T>(&mut self, diagnostic: Diagnostic, field: &str) -> Option<T> {
        self.report(diagnostic, field);
        None
    }

    pub fn suggest<'a>(&self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
        (self.reader.diagnostics.len() < MAX_SUGGESTIONS).then(|| did_you_mean(name, known)).flatten()
    }

    /// The key at the end of `path`, such as `["movement", "speed"]`, if the type has it.
    pub fn written_at(&self, path: &[&str]) -> Option<&'j Member> {
        let (last, parents) = path.split_last()?;
        parents.iter().try_fold(self.root?, |json, key| json.get(key))?.member(last)
    }

    pub fn in_context<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }

    /// Runs `read`, and names `rule` in all that it reports.
    pub fn in_rule<T>(&mut self, rule: Option<&str>, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.reader.diagnostics.len();
        let result = read(self);
        for diagnostic in &mut self.reader.diagnostics[before..] {
            diagnostic.rule = diagnostic.rule.take().or(rule.map(str::to_owned));
        }
        result
    }

    /// Reads `key` if it is there. A misspelling of it has been reported, and is read quietly in its place, so that
    /// what it declares is not reported as missing too.
    pub fn optional<T>(
        &mut self,
        object: &Object<'j>,
        key: &str,
        read: impl FnOnce(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<T> {
        if let Some(json) = object.get(key) {
            return read(self, json, &object.field(key));
        }
        let json = object.misspelt(key)?;
        let before = self.reader.diagnostics.len();
        let result = read(self, json, &object.field(key));
        self.reader.diagnostics.truncate(before);
        result
    }

    pub fn required<T>(
        &mut self,
        object: &Object<'j>,
        key: &str,
        read: impl FnOnce(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<T> {
        self.reader.required(object, key, |_, _, _| Some(()));
        self.optional(object, key, read)
    }

    /// Reads every item of a list, even after one fails.
    pub fn each<T>(
        &mut self,
        json: &'j Json,
        field: &str,
        mut read: impl FnMut(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items = self.reader.array(json, field)?.iter().enumerate();
        all(items.map(|(index, item)| read(self, item, &format!("{field}[{index}]"))))
    }

    /// As [`Checker::each`], for a list that needs at least one `what`.
    pub fn at_least_one<T>(
        &mut self,
        json: &'j Json,
        field: &str,
        what: &str,
        read: impl FnMut(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<Vec<T>> {
        if json.as_array().is_some_and(<[Json]>::is_empty) {
            let error = self.at(Code::WrongValue, json, format!("needs at least one {what}"));
            return self.fail(error.label("this list is empty"), field);
        }
        self.each(json, field, read)
    }

    /// Refuses a list of more than `most` items before any is read. `what` names them, such as "goals in a plan".
    pub fn limit_list(&mut self, json: &Json, field: &str, most: usize, what: &str) -> Option<()> {
        let items = json.as_array().unwrap_or_default();
        items.get(most).map_or(Some(()), |extra| self.fail(self.too_many(extra.range, most, what, items.len()), field))
    }

    /// The error for the first item past a limit, which is written at `extra`.
    pub fn too_many(&self, extra: Range, most: usize, what: &str, count: usize) -> Diagnostic {
        let message = format!("there can be at most {most} {what}, and there are {count}");
        self.at_range(Code::TooLarge, extra, message)
    }

    pub fn name(&mut self, json: &'j Json, field: &str) -> Option<&'j str> {
        let name = self.reader.string(json, field)?;
        self.valid_name(name, json.range, field)
    }

    pub fn valid_name(&mut self, name: &'j str, at: Range, field: &str) -> Option<&'j str> {
        let error = match name.len() {
            0 => self.at_range(Code::WrongValue, at, "a name cannot be empty"),
            1..=MAX_NAME_BYTES => return Some(name),
            _ => self.at_range(Code::TooLarge, at, format!("a name can be at most {MAX_NAME_BYTES} bytes long")),
        };
        self.fail(error, field)
    }

    pub fn flag(&mut self, json: &'j Json, field: &str) -> Option<bool> {
        self.reader.boolean(json, field)
    }

    pub fn number(&mut self, json: &'j Json, field: &str) -> Option<f32> {
        self.reader.number(json, field)
    }

    pub fn positive(&mut self, json: &'j Json, field: &str) -> Option<f32> {
        self.reader.number_where(json, field, "> 0", |number| number > 0.0)
    }

    pub fn not_negative(&mut self, json: &'j Json, field: &str) -> Option<f32> {
        self.reader.number_where(json, field, ">= 0", |number| number >= 0.0)
    }

    pub fn fraction(&mut self, json: &'j Json, field: &str) -> Option<f32> {
        self.reader.number_where(json, field, ">= 0 and <= 1", |number| (0.0..=1.0).contains(&number))
    }

    /// A whole number from 0.
    pub fn ticks(&mut self, json: &'j Json, field: &str) -> Option<u32> {
        self.reader.whole(json, field, 0..=MAX_TICKS.into()).map(|ticks| ticks as u32)
    }

    /// A whole number from 1.
    pub fn count(&mut self, json: &'j Json, field: &str) -> Option<u32> {
        self.reader.whole(json, field, 1..=MAX_TICKS.into()).map(|count| count as u32)
    }
}

/// Like collecting into an `Option`, but without stopping at the first failure, so that every item is checked.
pub(super) fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}

/// An origin in the JSON, until [`super::placing`] moves it to the source.
pub(super) fn origin(range: Range) -> Option<Origin> {
    Some(Origin { file: 0, start: range.start, end: range.end })
}

/// The error for one of the IR's `$` objects where a plain `what` was expected.
fn stand_in(json: &Json, what: &str, span: &dyn Fn() -> Span) -> Option<Diagnostic> {
    let marker = json.as_object()?.iter().take(3).find(|member| member.key.starts_with('$'))?;
    let wrong = |got: &str| Diagnostic::new(Code::WrongValue, span(), format!("expected {what}, got {got}"));
    let text = |key| json.get(key).and_then(Json::as_str);
    Some(match &*marker.key {
        "$expr" => wrong("an expression")
            .label("this is only known while the game runs")
            .help("this is fixed when the type is compiled: write a plain value, not a fact, a prop or a sense"),
        "$task" => wrong("an action"),
        "$invalid" if text("$invalid") == Some("a function") => {
            wrong("a function").help("call it, or leave off the `() =>`: no JavaScript runs while the game does")
        }
        "$invalid" => wrong(text("$invalid").unwrap_or("something else")),
        "$mistake" => {
            let code = text("$mistake").and_then(Code::from_name).filter(|code| code.severity() == Severity::Error);
            Diagnostic::new(code.unwrap_or(Code::InvalidIr), span(), text("message").unwrap_or("a mistake"))
                .maybe_help(text("help").map(str::to_owned))
        }
        _ => return None,
    })
}
