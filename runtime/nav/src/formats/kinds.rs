//! Collects the kind of area that each tile or triangle of a file is.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::limits;
use crate::spec::TerrainKinds;

#[derive(Clone, Default)]
pub(super) struct Kinds {
    kinds: TerrainKinds,
    numbers: BTreeMap<Arc<str>, u16>,
}

impl Kinds {
    /// The number of a kind. It is 0, for plain floor, if the name is empty or past a limit.
    pub fn number(&mut self, name: &str) -> u16 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let is_name = (1..=limits::KIND_BYTES).contains(&name.len());
        let Some(number) = u16::try_from(self.kinds.names.len() + 1).ok().filter(|_| is_name) else { return 0 };
        self.kinds.names.push(name.into());
        self.numbers.insert(name.into(), number);
        number
    }

    pub fn set(&mut self, indexes: Range<usize>, number: u16) {
        let of = &mut self.kinds.of;
        if number != 0 && of.len() < indexes.end {
            of.resize(indexes.end, 0);
        }
        let end = of.len();
        of[indexes.start.min(end)..indexes.end.min(end)].fill(number);
    }

    pub fn get(&self, index: usize) -> Option<&Arc<str>> {
        self.kinds.get(index)
    }

    pub fn finish(self) -> TerrainKinds {
        self.kinds
    }
}
