//! Kinds of area, link and door are matched by name between a level and its types, so a slip in one has no other sign
//! than an NPC that ignores it. These warnings find the names that only one side has.

use std::collections::{BTreeMap, BTreeSet};

use npcc_core::diagnostic::{Code, Diagnostic, did_you_mean};
use npcc_core::json::{Json, Reader};
use npcc_core::model::{Behavior, Expr, Input};
use npcc_nav::Level;

use crate::declared::in_level;
use crate::modules::{Modules, module_of};
use crate::reading::entity_trees;

/// By kind: what has it, and the first place where that is written.
type Written<'j> = BTreeMap<&'j str, (&'static str, &'j Json)>;

pub(crate) fn compare(reader: &mut Reader, scene: &Json, level: &Level, modules: &Modules) {
    let areas = written(scene, &[("areas", "addArea", "area")]);
    // A mesh's materials need not be meant as areas, so it is no mistake to list none of them.
    let from_file = level.terrain_kinds().chain(level.areas().map(|(_, area)| &*area.kind));
    let sides =
        Sides { in_level: areas.keys().copied().chain(from_file).collect(), written: areas, listed_by: area_kinds };
    sides.compare(reader, scene, modules, ["area", "`movement.areas`", "it is plain floor to every NPC"]);

    let passages = written(scene, &[("links", "addLink", "link"), ("doors", "", "door")]);
    let sides = Sides { in_level: passages.keys().copied().collect(), written: passages, listed_by: crossing_kinds };
    sides.compare(reader, scene, modules, ["link or door", "`crossings`", "no NPC crosses it by itself"]);
}

struct Sides<'j> {
    in_level: BTreeSet<&'j str>,
    written: Written<'j>,
    listed_by: fn(&Behavior) -> BTreeSet<&str>,
}

impl Sides<'_> {
    fn compare(&self, reader: &mut Reader, scene: &Json, modules: &Modules, [what, block, outcome]: [&str; 3]) {
        let models = || modules.types.iter().map(|it| it.behavior.model());
        let listed: BTreeSet<&str> = models().flat_map(self.listed_by).collect();
        for (kind, (noun, json)) in self.written.iter().filter(|(kind, _)| !listed.contains(*kind)) {
            let message = format!("no type lists the {noun} kind {kind}, so {outcome}");
            let help =
                did_you_mean(kind, listed.iter().copied()).unwrap_or_else(|| format!("list it in a type's {block}"));
            reader.report(Diagnostic::new(Code::UnmatchedKind, reader.span(json), message).help(help));
        }

        let mut told = BTreeSet::new();
        for (index, model) in models().enumerate() {
            let names_it = |json: &&Json| json.as_str().and_then(|module| modules.index(module)) == Some(index);
            let Some(module) = entity_trees(scene).filter_map(module_of).find(names_it) else { continue };
            for kind in (self.listed_by)(model).difference(&self.in_level).filter(|&&kind| told.insert(kind.to_owned()))
            {
                let message = format!("type {} names the kind {kind}, and no {what} of the level has it", model.name);
                let warning = Diagnostic::new(Code::UnmatchedKind, reader.span(module), message);
                reader.report(warning.maybe_help(did_you_mean(kind, self.in_level.iter().copied())));
            }
        }
    }
}

/// Each of `lists` is a key of the level, the key of the timeline that adds to it, and a noun.
fn written<'j>(scene: &'j Json, lists: &[(&str, &str, &'static str)]) -> Written<'j> {
    let (entries, mut kinds) = (scene.get("timeline").and_then(Json::as_array).unwrap_or_default(), Written::new());
    for &(key, adding, noun) in lists {
        for item in in_level(scene, key).iter().chain(entries.iter().filter_map(|entry| entry.get(adding))) {
            let kind = item.get("kind").and_then(|json| Some((json.as_str()?, json)));
            if let Some((kind, json)) = kind.or((noun == "door").then_some(("door", item))) {
                kinds.entry(kind).or_insert((noun, json));
            }
        }
    }
    kinds
}

fn area_kinds(model: &Behavior) -> BTreeSet<&str> {
    let read = model.nodes.iter().filter_map(|node| match &node.expr {
        Expr::Input(Input::InArea(kind)) => Some(kind.as_str()),
        _ => None,
    });
    model.movement.areas.iter().map(|area| area.kind.as_str()).chain(read).collect()
}

fn crossing_kinds(model: &Behavior) -> BTreeSet<&str> {
    model.crossings.iter().map(|crossing| crossing.kind.as_str()).collect()
}
