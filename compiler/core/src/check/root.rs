//! The keys of a type as a whole, and the order in which they are read.

use super::IR_VERSION;
use super::checker::Checker;
use super::expressions::Entry;
use crate::diagnostic::Code;
use crate::json::{Json, Member, Object, Range};
use crate::model::Behavior;
use crate::vocabulary::Needs;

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

const DEFAULT_QUERY_BUDGET: u32 = 32;
/// The greatest `maxWrites`.
const MAX_WRITES: i64 = 65_535;

impl<'j> Checker<'j> {
    /// Reads the whole type, declarations before their uses. The result means something only if no error was reported.
    pub fn behavior(&mut self, ir: &'j Json) -> Option<Behavior> {
        self.version(ir)?;
        self.root = Some(ir);
        self.is_thing = ir.get("thing").and_then(|json| self.flag(json, "thing")).unwrap_or(false);
        let root = self.root_object(ir)?;
        self.tables(&root)?;
        let parts = [
            ("factions", Needs::Factions),
            ("group", Needs::Group),
            ("schedule", Needs::Schedule),
            ("anims", Needs::Anims),
        ];
        for (key, needs) in parts {
            self.declare_if_present(&root, key, needs);
        }

        let name = self.required(&root, "name", Self::name);
        let factions = self.optional(&root, "factions", Self::factions);
        let own_traits = self.optional(&root, "traits", Self::own_traits);
        self.optional(&root, "facts", Self::facts);
        self.optional(&root, "props", Self::props);
        self.optional(&root, "hostActions", Self::host_actions);
        self.settings(&root);
        let anims = self.optional(&root, "anims", Self::anims);
        let schedule = self.optional(&root, "schedule", Self::schedule);
        if root.has("maxWrites") {
            let most = self
                .reader
                .optional(&root, "maxWrites", |reader, json, field| reader.whole(json, field, 1..=MAX_WRITES));
            // After a mistake here there is no limit, so that no rule is blamed for it.
            self.max_writes = most.map_or(usize::MAX, |most| most as usize);
        }
        let query_budget = self.optional(&root, "queryBudget", Self::count).unwrap_or(DEFAULT_QUERY_BUDGET);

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
}
