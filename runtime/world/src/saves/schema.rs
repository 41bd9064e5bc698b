//! What a type's columns mean, in the form that is saved beside them.

use std::collections::HashSet;
use std::sync::Arc;

use npcc_core::model::{FactKind, Point, PropKind, Scope};
use npcc_core::program::Kind;
use serde::{Deserialize, Serialize};

use crate::tick::archetype::Archetype;

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Schema {
    pub name: String,
    pub fields: Vec<Declared>,
    pub columns: Vec<Described>,
    /// The lists that columns index. Many share one, as the log's columns do the names of the rules.
    pub names: Vec<Arc<[String]>>,
}

/// A fact or a prop.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Declared {
    /// `fact.NAME` or `prop.NAME`.
    pub name: String,
    /// Its type. Values carry over only while this stays the same.
    pub form: String,
    /// A prop's default: one number, a place's three, or those of a route's points.
    pub default: Vec<f32>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Described {
    pub name: String,
    pub holds: Holds,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Holds {
    Number,
    Mask,
    Word,
    Since,
    Entity,
    Route,
    /// An index into one of the schema's lists of names.
    Named(usize),
}

impl Schema {
    pub fn of(archetype: &Archetype) -> Self {
        let model = archetype.model();
        let facts = model.facts.iter().map(|fact| {
            let scope = match fact.scope {
                Scope::Own => "",
                Scope::Faction => "faction ",
                Scope::World => "world ",
            };
            Declared {
                name: format!("fact.{}", fact.name),
                form: format!("{scope}{}", form_of(&fact.kind)),
                default: Vec::new(),
            }
        });
        let props = model.props.iter().map(|prop| {
            let (form, default) = match &prop.kind {
                PropKind::Number(number) => ("number", vec![*number]),
                PropKind::Place(point) => ("place", point.to_vec()),
                PropKind::Route(points) => ("route", points.as_flattened().to_vec()),
                PropKind::LikeFact(kind) => (form_of(kind), vec![default_as_number(kind)]),
            };
            Declared { name: format!("prop.{}", prop.name), form: form.into(), default }
        });
        let mut names: Vec<Arc<[String]>> = Vec::new();
        let mut taken = HashSet::new();
        let columns = archetype.layout.columns.iter().map(|spec| {
            let holds = match &spec.kind {
                Kind::Number => Holds::Number,
                Kind::Mask => Holds::Mask,
                Kind::Word => Holds::Word,
                Kind::Since => Holds::Since,
                Kind::Entity => Holds::Entity,
                Kind::Route => Holds::Route,
                Kind::Named(list) => {
                    Holds::Named(names.iter().rposition(|known| Arc::ptr_eq(known, list)).unwrap_or_else(|| {
                        names.push(list.clone());
                        names.len() - 1
                    }))
                }
            };
            // Authors' names may hold dots, so a fact "spot.x" can meet the x of a point "spot".
            let mut name = spec.name.clone();
            while !taken.insert(name.clone()) {
                name.push('\'');
            }
            Described { name, holds }
        });
        Self { name: model.name.clone(), fields: facts.chain(props).collect(), columns: columns.collect(), names }
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }
}

impl Declared {
    /// As a sentence names it: `fact hp`.
    pub fn label(&self) -> String {
        self.name.replacen('.', " ", 1)
    }

    /// The names of the columns that hold its value.
    pub fn columns(&self) -> Vec<String> {
        match &*self.form {
            "point" | "place" => ["x", "y", "z"].map(|axis| format!("{}.{axis}", self.name)).into(),
            _ => vec![self.name.clone()],
        }
    }

    pub fn is_shared(&self) -> bool {
        self.form.starts_with("faction ") || self.form.starts_with("world ")
    }

    pub fn default_route(&self) -> &[Point] {
        self.default.as_chunks().0
    }
}

fn default_as_number(kind: &FactKind) -> f32 {
    match *kind {
        FactKind::Number { default, .. } => default,
        FactKind::Bool(default) => default.into(),
        _ => kind.default_word(0) as f32,
    }
}

fn form_of(kind: &FactKind) -> &'static str {
    match kind {
        FactKind::Number { .. } => "number",
        FactKind::Bool(_) => "bool",
        FactKind::Enum { .. } => "enum",
        FactKind::Entity => "entity",
        FactKind::Point(_) => "point",
    }
}
