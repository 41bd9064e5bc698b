//! Collects the kind of area that each tile or triangle of a file is.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::text::quoted;
use crate::error::LevelError;
use crate::limits;
use crate::spec::TerrainKinds;

#[derive(Default)]
pub(super) struct Kinds {
    kinds: TerrainKinds,
    numbers: BTreeMap<Arc<str>, u16>,
    /// The first name that was past a limit, quoted.
    first_left_out: Option<String>,
}

impl Kinds {
    /// The number of a kind. It is 0, for plain floor, if the name is empty or past a limit.
    pub fn number(&mut self, name: &str) -> u16 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        if name.is_empty() {
            return 0;
        }
        if name.len() > limits::KIND_BYTES || self.kinds.names.len() == limits::FILE_KINDS {
            self.first_left_out.get_or_insert_with(|| quoted(name));
            return 0;
        }
        let number = self.kinds.names.len() as u16 + 1;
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

    /// The kinds, and a warning if any was left out.
    pub fn finish(self) -> (TerrainKinds, Option<LevelError>) {
        let warning = self.first_left_out.map(|name| {
            let (kinds, bytes) = (limits::FILE_KINDS, limits::KIND_BYTES);
            LevelError::new(format!(
                "the area {name} is plain floor, since the limit is {kinds} kinds of {bytes} bytes each"
            ))
        });
        (self.kinds, warning)
    }
}
