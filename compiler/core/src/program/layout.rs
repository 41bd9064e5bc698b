//! Named columns: the one description of an NPC's state, from which hashing, snapshots, migration
//! and inspection all work.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lane::Column;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub columns: Vec<ColumnSpec>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnSpec {
    /// Unique in its layout. After an edit, a column of the same name and kind keeps its values, so a
    /// name changes whenever the old values would mislead. A fact's is `fact.NAME` and a prop's
    /// `prop.NAME`, with `.x`, `.y` and `.z` after a point's and `.len` after a route's second.
    pub name: String,
    pub kind: Kind,
    /// The bits that a new NPC starts with.
    pub default: u32,
    /// An earlier column that gives this one its meaning, as a decision does its hold. Where migration
    /// cannot keep an NPC's value of that column, this one takes its default too.
    pub depends_on: Option<Column>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Number,
    Mask,
    /// Bits that mean something only to their owner: flags, counters and ticks.
    Word,
    /// A tick that starts as the tick of the spawn rather than as the default.
    Since,
    Entity,
    /// A route's first row in the route table.
    Route,
    /// An index into these names, which migration matches. Values past the end stand for themselves.
    Named(Arc<[String]>),
}

impl Layout {
    pub fn add(&mut self, name: impl Into<String>, kind: Kind, default: u32) -> Column {
        self.columns.push(ColumnSpec { name: name.into(), kind, default, depends_on: None });
        self.columns.len() as Column - 1
    }

    /// Adds three columns and returns the first.
    pub fn add_point(&mut self, name: &str, default: [f32; 3]) -> Column {
        let first = self.columns.len() as Column;
        for (axis, value) in ["x", "y", "z"].into_iter().zip(default) {
            self.add(format!("{name}.{axis}"), Kind::Number, value.to_bits());
        }
        first
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }
}

impl std::ops::Index<Column> for Layout {
    type Output = ColumnSpec;

    fn index(&self, column: Column) -> &ColumnSpec {
        &self.columns[column as usize]
    }
}
