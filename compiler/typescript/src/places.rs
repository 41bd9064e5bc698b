//! The numbered ranges of source text that marked code reports, and the IR's `source` that is made of them.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use crate::operators::Operator;

/// A place is the number of a range, plus this times one more than the number of the helper call around it.
/// The SDK's `places.ts` has the same constant.
const RANGES: u64 = 1 << 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub module: usize,
    pub start: u32,
    pub end: u32,
}

impl Range {
    pub fn bytes(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Range) -> bool {
        self.module == other.module && self.start <= other.start && other.end <= self.end
    }
}

/// How much of a module is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Operators, loops and throws, which is enough to tell whether it has mistakes.
    Mistakes,
    /// Also every read, call and literal, for the IR's `source`.
    Everything,
}

pub struct Places {
    pub detail: Detail,
    ranges: Vec<Range>,
    /// By the number of an operand, the operator that may not be given an expression there.
    pub operators: BTreeMap<u64, Operator>,
}

impl Places {
    pub fn new(detail: Detail) -> Self {
        Self { detail, ranges: Vec::new(), operators: BTreeMap::new() }
    }

    /// Numbers `ranges` consecutively and gives the first number.
    pub fn add(&mut self, ranges: impl IntoIterator<Item = Range>) -> u64 {
        let first = self.ranges.len();
        self.ranges.extend(ranges);
        first as u64
    }

    pub fn range(&self, place: u64) -> Option<Range> {
        self.ranges.get((place % RANGES) as usize).copied()
    }

    /// The call of the helper function that `place` is in.
    pub fn call(&self, place: u64) -> Option<Range> {
        self.range((place / RANGES).checked_sub(1)?)
    }

    /// Adds `source` to `ir`, given the SDK's lists of pointers and places.
    pub fn attach(&self, mut ir: String, lists: &str, files: &[&str]) -> String {
        if self.detail == Detail::Mistakes {
            return ir;
        }
        let lists: Value = serde_json::from_str(lists).unwrap_or_default();
        // The IR is one object, which always has keys.
        ir.pop();
        let _ = write!(ir, r#","source":{{"files":{}"#, Value::from(files));
        for table in ["spans", "keys"] {
            let _ = write!(ir, r#","{table}":{{"#);
            let mut separator = "";
            for [pointer, place] in lists[table].as_array().map_or(&[][..], |list| list.as_chunks().0) {
                let Some(place) = place.as_u64().filter(|_| pointer.is_string()) else { continue };
                let Some(range) = self.range(place) else { continue };
                let _ = write!(ir, "{separator}{pointer}:[{},{},{}", range.module, range.start, range.end);
                if let Some(call) = self.call(place) {
                    let _ = write!(ir, ",{},{},{}", call.module, call.start, call.end);
                }
                ir.push(']');
                separator = ",";
            }
            ir.push('}');
        }
        ir + "}}"
    }
}
