//! Kinds of area, link and door are matched by name between a level and its types, so a slip in one has no other sign
//! than an NPC that ignores it. These warnings find the names that only one side has.

use std::collections::{BTreeMap, BTreeSet};

use npcc_core::diagnostic::{Code, Diagnostic, did_you_mean};
use npcc_core::json::{Json, Reader};
use npcc_core::model::{Behavior, Expr, Input};
use npcc_nav::Level;

use crate::declared::FixtureKind;
use crate::modules::{Modules, module_of};
use crate::reading::{all_entities, in_level};

/// By kind: what has it, and the first place where that is written.
type Written<'j> = BTreeMap<&'j str, (&'static str, &'j Json)>;

pub(crate) fn compare(reader: &mut Reader, scene: &Json, level: &Level, modules: &Modules) {
    let areas = written(FixtureKind::Area.written(scene).map(|area| ("area", area)));
    // A mesh's materials need not be meant as areas, so it is no mistake to list none of them.
    let from_file = level.terrain_kinds().chain(level.areas().map(|(_, area)| &*area.kind));
    let areas = Kinds {
        in_level: areas.keys().copied().chain(from_file).collect(),
        written: areas,
        listed_by: area_kinds,
        noun: "area",
        setting: "`movement.areas`",
        if_unlisted: "it is plain floor to every NPC",
    };
    areas.compare(reader, scene, modules);

    let links = FixtureKind::Link.written(scene).map(|link| ("link", link));
    let passages = written(links.chain(in_level(scene, "doors").map(|door| ("door", door))));
    let passages = Kinds {
        in_level: passages.keys().copied().collect(),
        written: passages,
        listed_by: crossing_kinds,
        noun: "link or door",
        setting: "`crossings`",
        if_unlisted: "no NPC crosses it by itself",
    };
    passages.compare(reader, scene, modules);
}

/// The kinds of area, or of link and door, and the words for warnings about them.
struct Kinds<'j> {
    in_level: BTreeSet<&'j str>,
    written: Written<'j>,
    listed_by: fn(&Behavior) -> BTreeSet<&str>,
    noun: &'static str,
    /// Where a type lists them.
    setting: &'static str,
    if_unlisted: &'static str,
}

impl Kinds<'_> {
    fn compare(&self, reader: &mut Reader, scene: &Json, modules: &Modules) {
        let Self { noun, setting, if_unlisted, .. } = self;
        let models = || modules.types.iter().map(|it| it.behavior.model());
        let listed: BTreeSet<&str> = models().flat_map(self.listed_by).collect();
        for (kind, (noun, json)) in self.written.iter().filter(|(kind, _)| !listed.contains(*kind)) {
            let message = format!("no type lists the {noun} kind {kind}, so {if_unlisted}");
            let help =
                did_you_mean(kind, listed.iter().copied()).unwrap_or_else(|| format!("list it in a type's {setting}"));
            reader.report(Diagnostic::new(Code::UnmatchedKind, reader.span(json), message).help(help));
        }

        let mut told = BTreeSet::new();
        for (index, model) in models().enumerate() {
            let names_it = |json: &&Json| json.as_str().and_then(|module| modules.index(module)) == Some(index);
            let Some(module) = all_entities(scene).filter_map(module_of).find(names_it) else { continue };
            for kind in (self.listed_by)(model).difference(&self.in_level).filter(|&&kind| told.insert(kind.to_owned()))
            {
                let message = format!("type {} names the kind {kind}, and no {noun} of the level has it", model.name);
                let warning = Diagnostic::new(Code::UnmatchedKind, reader.span(module), message);
                reader.report(warning.maybe_help(did_you_mean(kind, self.in_level.iter().copied())));
            }
        }
    }
}

/// The kinds of some fixtures, each of which comes with its noun. A door's kind is `door` by default.
fn written<'j>(fixtures: impl Iterator<Item = (&'static str, &'j Json)>) -> Written<'j> {
    let mut kinds = Written::new();
    for (noun, fixture) in fixtures {
        let given = fixture.get("kind").and_then(|json| Some((json.as_str()?, json)));
        if let Some((kind, json)) = given.or((noun == "door").then_some(("door", fixture))) {
            kinds.entry(kind).or_insert((noun, json));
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
