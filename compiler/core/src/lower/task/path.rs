//! The labels from the move slot's rule down to its running leaf, as one number into a table.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::Lowering;
use super::super::builder::{Cell, Lane};
use crate::lane::Ty;
use crate::model::{Deed, Slot};
use crate::program::{Kind, Site};

type Labels = Vec<String>;

#[derive(Default)]
pub struct Paths<'b> {
    root: Option<Path<'b>>,
    table: Vec<Labels>,
    starts: HashMap<Rc<[Labels]>, u32>,
}

/// The labels down to some task.
#[derive(Clone)]
pub struct Path<'b> {
    /// Where the running leaf under it writes its number.
    pub cell: Cell<'b>,
    /// One list for each combination of the goals of the plans above, and which of them applies.
    variants: Rc<[Labels]>,
    variant: Lane<'b>,
}

impl<'b> Paths<'b> {
    pub fn root(&self) -> Option<Path<'b>> {
        self.root.clone()
    }

    pub fn number(&mut self, path: &Path<'b>) -> Lane<'b> {
        let start = self.starts.entry(path.variants.clone()).or_insert_with(|| {
            self.table.extend(path.variants.iter().cloned());
            (self.table.len() - path.variants.len()) as u32
        });
        path.variant + *start
    }

    /// Makes this the active path in the lanes of `mask`.
    pub fn show(&mut self, path: Option<&Path<'b>>, mask: Lane<'b>) {
        if let Some(path) = path.filter(|path| !path.variants[0].is_empty()) {
            path.cell.assign(mask, self.number(path));
        }
    }
}

impl<'b> Path<'b> {
    pub fn with(&self, label: &str) -> Self {
        self.with_one_of(&[label], self.variant.builder().lane(0))
    }

    pub fn with_one_of(&self, labels: &[&str], index: Lane<'b>) -> Self {
        let extended = |&label| self.variants.iter().map(move |above| [above, &[String::from(label)][..]].concat());
        let variant = index * self.variants.len() as u32 + self.variant;
        Path { cell: self.cell, variants: labels.iter().flat_map(extended).collect(), variant }
    }

    /// The same labels, written to another cell.
    pub fn diverted(&self, cell: Cell<'b>) -> Self {
        Path { cell, ..self.clone() }
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn open_paths(&mut self) {
        if self.survey.bodies(self.behavior, Slot::Move).any(|body| matches!(body.deed, Deed::Task(_))) {
            let root = Path { cell: self.code.var(0), variants: [Labels::new()].into(), variant: self.code.lane(0) };
            self.tasks.paths.number(&root);
            self.tasks.paths.root = Some(root);
        }
    }

    pub(super) fn close_paths(&mut self, takeover: Lane<'b>) {
        let table = std::mem::take(&mut self.tasks.paths.table);
        let Some(root) = self.tasks.paths.root().filter(|_| table.len() > 1) else { return };
        let names = Kind::Named(table.iter().map(|labels| format!("/{}", labels.join("/"))).collect());
        let column = self.column("move.path".to_owned(), names, self.program.decisions[Slot::Move as usize]);
        let (cell, path) = (self.state(Ty::I32, column), root.cell.get());
        let has_changed = self.thinking & path.ne(takeover.select(0, cell.get()));
        self.emit(Site::PathChange, has_changed, &[path]);
        cell.assign(self.thinking, path);
        (self.program.path, self.program.paths) = (Some(column), table.into());
    }
}
