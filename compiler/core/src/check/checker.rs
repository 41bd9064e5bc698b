//! The checker's state, the order in which it reads a type, and the helpers that all its parts share.

use std::collections::HashSet;
use std::rc::Rc;

use super::expressions::Entry;
use super::fields::Field;
use super::names::{Enums, Interned, Names};
use super::nodes::Nodes;
use super::rules::RuleSite;
use super::shapes::Shapes;
use super::tasks::Tasks;
use super::{IR_VERSION, MAX_NAME_BYTES};
use crate::diagnostic::{Code, Diagnostic, Span, did_you_mean};
use crate::json::{Json, Member, Object, Range, Reader};
use crate::model::{Behavior, Fact, HostAction, MAX_AREAS, MAX_TICKS, Movement, Origin, Prop, PropId, Senses};
use crate::vocabulary::{Needs, Sense};

const MAX_CLAIMS: usize = 256;

/// Past this many diagnostics no spelling is suggested, which keeps a huge broken type quick to refuse.
const MOST_SUGGESTIONS: usize = 500;

const KEYS: &[&str] = &[
    "name",
    "traits",
    "facts",
    "props",
    "senses",
    "movement",
    "anims",
    "rules",
    "otherwise",
    "crossings",
    "update",
    "gone",
    "maxWrites",
    "queries",
    "queryBudget",
    "hostActions",
    "factions",
    "group",
    "schedule",
];
const THING_KEYS: &[&str] = &["name", "traits", "facts", "props", "update", "at", "gone"];
/// Keys that the builder adds, which no author should be offered.
const IR_KEYS: &[&str] = &["npcIr", "thing", "exprs", "tasks", "source"];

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
            max_writes: 4,
            rule_sites: Vec::new(),
            warned_senses: HashSet::new(),
            warned_speeds: HashSet::new(),
        }
    }

    /// Reads the whole type, declarations before their uses. The result means something only if no error was reported.
    pub fn behavior(&mut self, ir: &'j Json) -> Option<Behavior> {
        self.version(ir)?;
        self.root = Some(ir);
        self.is_thing = ir.get("thing").and_then(|json| self.flag(json, "thing")).unwrap_or(false);
        let root = self.root_object(ir)?;
        self.tables(&root)?;
        for (key, needs) in [("factions", Needs::Factions), ("group", Needs::Group), ("schedule", Needs::Schedule)] {
            self.declare_if_present(&root, key, needs);
        }
        self.declare_if_present(&root, "anims", Needs::Anims);

        let name = self.required(&root, "name", Self::name);
        let factions = self.optional(&root, "factions", Self::factions);
        let own_traits = self.optional(&root, "traits", Self::own_traits);
        self.optional(&root, "facts", Self::facts);
        self.optional(&root, "props", Self::props);
        self.optional(&root, "hostActions", Self::host_actions);
        self.settings(&root);
        let anims = self.optional(&root, "anims", Self::anims);
        let schedule = self.optional(&root, "schedule", Self::schedule);
        if let Some(most) =
            self.reader.optional(&root, "maxWrites", |reader, json, field| reader.whole(json, field, 1..=65_535))
        {
            self.max_writes = most as usize;
        } else if root.get("maxWrites").or(root.misspelt("maxWrites")).is_some() {
            self.max_writes = usize::MAX;
        }
        let query_budget = self.optional(&root, "queryBudget", Self::count).unwrap_or(32);

        self.optional(&root, "queries", Self::declare_queries);
        let group = self.optional(&root, "group", Self::group);
        let queries = self.queries();
        let update = self.optional(&root, "update", Self::writes);
        let at = self.optional(&root, "at", Self::point_expr);
        let gone = self.optional(&root, "gone", Self::bool_expr);
        let rules = self.optional(&root, "rules", Self::rules);
        let otherwise = self.otherwise(&root);
        let crossings = self.optional(&root, "crossings", Self::crossings);
        self.limit_nodes();

        Some(Behavior {
            name: name?.to_owned(),
            files: Vec::new(),
            ir: "".into(),
            sources: Default::default(),
            is_thing: self.is_thing,
            traits: std::mem::take(&mut self.traits.table),
            messages: std::mem::take(&mut self.messages.table),
            own_traits: own_traits.unwrap_or_default(),
            claims: std::mem::take(&mut self.claims.names),
            facts: self.facts.clone(),
            props: self.props.clone(),
            senses: self.senses.clone(),
            movement: self.movement.clone(),
            anims: anims.unwrap_or_default(),
            nodes: std::mem::take(&mut self.nodes.table),
            tasks: std::mem::take(&mut self.tasks.table),
            rules: rules.unwrap_or_default(),
            otherwise: otherwise?,
            crossings: crossings.unwrap_or_default(),
            has_timeline: self.rule_sites.iter().any(|site| site.is_step),
            update: update.unwrap_or_default(),
            at,
            gone,
            queries: queries?,
            query_budget,
            host_actions: self.host_actions.clone(),
            factions,
            group,
            schedule,
        })
    }

    /// The definition's keys. One that belongs to the other kind of type ends the check, as little else would make sense.
    fn root_object(&mut self, ir: &'j Json) -> Option<Object<'j>> {
        let (ours, theirs) = if self.is_thing { (THING_KEYS, KEYS) } else { (KEYS, THING_KEYS) };
        let is_stray = |member: &&Member| theirs.contains(&&*member.key) && !ours.contains(&&*member.key);
        let strays: Vec<&Member> = ir.as_object().unwrap_or_default().iter().filter(is_stray).collect();
        for stray in &strays {
            let (message, help) = match self.is_thing {
                true => {
                    (format!("a thing has no {}", stray.key), "a type that senses, decides or walks is made with `npc`")
                }
                false => (
                    format!("only a thing has {}", stray.key),
                    "an NPC walks: use `act.moveTo`, or make this type with `thing`",
                ),
            };
            self.report(self.at_range(Code::NotForThings, stray.key_range, message).help(help), &stray.key);
        }
        strays.is_empty().then(|| self.reader.object_ignoring(ir, "", ours, IR_KEYS))?
    }

    fn version(&mut self, ir: &Json) -> Option<()> {
        let error = match ir.get("npcIr") {
            Some(version) if version.as_whole() == Some(IR_VERSION) => return Some(()),
            Some(version) => self
                .at(
                    Code::InvalidIr,
                    version,
                    format!("npcIr is {}, and this npcc reads {IR_VERSION}", version.describe()),
                )
                .help("update npcc, or build the behaviour again with this one"),
            None => self
                .at_range(
                    Code::InvalidIr,
                    Range { start: ir.range.start, end: ir.range.start + 1 },
                    "this JSON is not an NPC type: it has no npcIr key",
                )
                .help("IR is what `npcc build` writes, and starts with `\"npcIr\": 1`"),
        };
        self.fail(error, "")
    }

    fn tables(&mut self, root: &Object<'j>) -> Option<()> {
        let mut table = |key| root.get(key).map_or(Some(&[][..]), |json| self.reader.array(json, key));
        let (exprs, tasks) = (table("exprs"), table("tasks"));
        self.entries = Entry::table(exprs?);
        self.tasks.entries = tasks?;
        Some(())
    }

    pub fn declare_if_present(&mut self, object: &Object<'j>, key: &str, needs: Needs) {
        if object.get(key).or(object.misspelt(key)).is_some() {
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
        (self.reader.diagnostics.len() < MOST_SUGGESTIONS).then(|| did_you_mean(name, known)).flatten()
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
        self.at_range(Code::TooLarge, extra, message).label("this is one too many")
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
            let code = text("$mistake")
                .and_then(Code::from_name)
                .filter(|code| code.severity() == crate::diagnostic::Severity::Error);
            Diagnostic::new(code.unwrap_or(Code::InvalidIr), span(), text("message").unwrap_or("a mistake"))
                .maybe_help(text("help").map(str::to_owned))
        }
        _ => return None,
    })
}
