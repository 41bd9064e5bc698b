//! Declared names, and the enums that strings are matched against.

use std::collections::HashMap;

use super::MAX_DECLARATIONS;
use super::checker::{Checker, all};
use crate::diagnostic::{Code, Diagnostic, list};
use crate::json::{Json, Member, Range};
use crate::model::{AWARENESS_STATES, FactId, NOISE_KINDS, NodeId, PropId};

/// The names of one kind, such as a type's facts or a machine's states.
pub(super) struct Names<'j> {
    pub what: &'static str,
    code: Code,
    /// The key under which they are declared.
    pub block: &'static str,
    pub declared: Vec<Declared<'j>>,
    index: HashMap<&'j str, usize>,
    /// The declarations could not be read, so any name may be among them.
    pub unreadable: bool,
}

pub(super) struct Declared<'j> {
    pub name: &'j str,
    pub at: Range,
    pub json: &'j Json,
    /// Its declaration has an error, so its uses are not judged.
    pub broken: bool,
    pub used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unresolved {
    Unknown,
    /// A mistake in the declarations, which has been reported, is the cause.
    Reported,
}

impl<'j> Names<'j> {
    pub fn new(what: &'static str, code: Code, block: &'static str) -> Self {
        Self { what, code, block, declared: Vec::new(), index: HashMap::new(), unreadable: false }
    }

    pub fn add(&mut self, member: &'j Member, broken: bool) {
        self.index.insert(&member.key, self.declared.len());
        self.declared.push(Declared {
            name: &member.key,
            at: member.key_range,
            json: &member.value,
            broken,
            used: false,
        });
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    /// Finds `name` and notes that it is used.
    pub fn resolve(&mut self, name: &str) -> Result<usize, Unresolved> {
        let index =
            self.position(name).ok_or(if self.unreadable { Unresolved::Reported } else { Unresolved::Unknown })?;
        self.declared[index].used = true;
        if self.declared[index].broken { Err(Unresolved::Reported) } else { Ok(index) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'j str> + Clone {
        self.declared.iter().map(|declared| declared.name)
    }
}

/// Names that need no declaration, such as those of claims, in the order of their first use.
pub(super) struct Interned {
    pub what: &'static str,
    pub most: usize,
    pub names: Vec<String>,
}

pub(super) type EnumId = usize;

pub(super) struct Enum {
    pub name: String,
    pub members: Vec<String>,
    index: HashMap<String, u32>,
    pub declared_at: Option<Range>,
    /// Enums with the same members in the same order have the same shape, and their values may be mixed.
    pub shape: usize,
}

#[derive(Default)]
pub(super) struct Enums {
    pub table: Vec<Enum>,
    shapes: HashMap<Vec<String>, usize>,
    pub of_fact: HashMap<FactId, EnumId>,
    pub of_prop: HashMap<PropId, EnumId>,
    pub orders: Option<EnumId>,
    pub schedule: Option<EnumId>,
    pub factions: Option<EnumId>,
    /// What each `select` of strings came to as a value of each enum, so that a shared one stays shared.
    pub selected: HashMap<(u32, EnumId), Option<NodeId>>,
}

impl Enums {
    pub const AWARENESS: EnumId = 0;
    /// The only enum whose value may be none of its members.
    pub const NOISE: EnumId = 1;

    pub fn new() -> Self {
        let mut enums = Self::default();
        enums.add("state", AWARENESS_STATES.map(String::from).into(), None);
        enums.add("noise kind", NOISE_KINDS.map(String::from).into(), None);
        enums
    }

    pub fn add(&mut self, name: &str, members: Vec<String>, declared_at: Option<Range>) -> EnumId {
        let id = self.table.len();
        let shape = *self.shapes.entry(members.clone()).or_insert(id);
        let index = members.iter().cloned().zip(0..).collect();
        self.table.push(Enum { name: name.to_owned(), members, index, declared_at, shape });
        id
    }
}

impl Enum {
    pub fn position(&self, member: &str) -> Option<u32> {
        self.index.get(member).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.members.iter().map(String::as_str)
    }
}

impl<'j> Checker<'j> {
    /// The members of a block of declarations, if there are not too many and their names are sound.
    pub fn declarations(&mut self, json: &'j Json, field: &str) -> Option<&'j [Member]> {
        self.declarations_up_to(json, field, MAX_DECLARATIONS, "declarations of one kind")
    }

    /// As [`Checker::declarations`], with a lower limit. `what` names the members, such as "kinds of area".
    pub fn declarations_up_to(&mut self, json: &'j Json, field: &str, most: usize, what: &str) -> Option<&'j [Member]> {
        let members = self.reader.members(json, field)?;
        if let Some(extra) = members.get(most) {
            return self.fail(self.too_many(extra.key_range, most, what, members.len()), field);
        }
        all(members.iter().map(|member| self.valid_name(&member.key, member.key_range, field)))?;
        Some(members)
    }

    /// Looks `name` up among the type's facts, props, queries or host actions, whichever `names` picks.
    pub fn lookup(
        &mut self,
        names: for<'a> fn(&'a mut Self) -> &'a mut Names<'j>,
        name: &str,
        at: Range,
        field: &str,
    ) -> Option<usize> {
        let mut taken = std::mem::replace(names(self), Names::new("", Code::UnknownName, ""));
        let found = self.lookup_in(&mut taken, name, at, field);
        *names(self) = taken;
        found
    }

    pub fn lookup_in(&mut self, names: &mut Names<'j>, name: &str, at: Range, field: &str) -> Option<usize> {
        match names.resolve(name) {
            Ok(index) => Some(index),
            Err(Unresolved::Unknown) => self.fail(self.unknown(names, name, at), field),
            Err(Unresolved::Reported) => None,
        }
    }

    pub fn unknown(&self, names: &Names<'j>, name: &str, at: Range) -> Diagnostic {
        let message = format!("unknown {} {name} (declared: {})", names.what, list(names.iter()));
        let error = self.at_range(names.code, at, message).label("not declared");
        let confused = match names.code {
            Code::UnknownFact => Some(&self.prop_names),
            Code::UnknownProp => Some(&self.fact_names),
            _ => None,
        };
        if let Some(other) = confused
            && let Some(index) = other.position(name)
        {
            let what = other.what;
            return error
                .related(self.span(other.declared[index].at), format!("declared here as a {what}"))
                .help(format!("read it as `{what}.{name}`, or move it to `{}`", names.block));
        }
        let declare = || format!("declare it in `{}`", names.block);
        error.help(self.suggest(name, names.iter()).unwrap_or_else(declare))
    }

    /// The index of the member that the string `json` names.
    pub fn member(&mut self, id: EnumId, json: &'j Json, field: &str) -> Option<u32> {
        let name = self.reader.string(json, field)?;
        let known = &self.enums.table[id];
        if let Some(index) = known.position(name) {
            return Some(index);
        }
        let message = format!("{name} is not a member of enum {} ({})", known.name, list(known.iter()));
        let mut error = self.at(Code::NotAMember, json, message).label("not a member");
        if let Some(declared_at) = known.declared_at {
            error = error.related(self.span(declared_at), "the members are listed here");
        }
        let help = self.suggest(name, known.iter()).unwrap_or_else(|| "use one of the listed values".into());
        self.fail(error.help(help), field)
    }

    /// From 1 to `most` names, each a `what` and all different.
    pub fn unique_names(&mut self, json: &'j Json, field: &str, what: &str, most: usize) -> Option<Vec<String>> {
        self.limit_list(json, field, most, &format!("{what}s"))?;
        let mut seen = Unique::default();
        let names = self.at_least_one(json, field, what, |checker, item, field| {
            checker.unique_name(&mut seen, what, item, field)
        })?;
        Some(names.into_iter().map(str::to_owned).collect())
    }

    pub fn unique_name(&mut self, seen: &mut Unique, what: &str, json: &'j Json, field: &str) -> Option<&'j str> {
        let name = self.reader.string(json, field)?;
        self.take_name(seen, what, name, json.range, field)?;
        self.valid_name(name, json.range, field)
    }

    /// The index of the name that `json` gives among those that the type has used so far, to which a new one is added.
    pub fn intern(
        &mut self,
        names: for<'a> fn(&'a mut Self) -> &'a mut Interned,
        json: &'j Json,
        field: &str,
    ) -> Option<usize> {
        let name = self.name(json, field)?;
        let Interned { what, most, names } = names(self);
        if let Some(known) = names.iter().position(|known| known == name) {
            return Some(known);
        }
        if names.len() < *most {
            names.push(name.to_owned());
            return Some(names.len() - 1);
        }
        let message = format!("a type can use at most {most} {what}");
        self.fail(self.at(Code::TooLarge, json, message), field)
    }

    pub fn take_name(&mut self, seen: &mut Unique, what: &str, name: &str, at: Range, field: &str) -> Option<()> {
        let first = *seen.entry(name.to_owned()).or_insert(at);
        if first == at && !name.is_empty() {
            return Some(());
        }
        let error = self.at_range(Code::DuplicateName, at, format!("{what} names must be non-empty and unique"));
        let error = if name.is_empty() {
            error.label("this name is empty")
        } else {
            let error = error.label(format!("a second {what} named {name}")).related(self.span(first), "the first");
            error.help("rename one of the two")
        };
        self.fail(error, field)
    }
}

/// The names met so far in a list, and where.
pub(super) type Unique = HashMap<String, Range>;
