//! The decision log: each NPC's last changes of rule or task path, as a ring in columns that a tick
//! touches only on a change. It cannot affect a later tick, so it is left out of the hash.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Slot;
use npcc_core::program::{Kind, decision};

use crate::code::{Behavior, Compiled};
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;

const LENGTH: u32 = 16;
/// An entry is 0 when unused; then come each slot's fallback and the rules.
const FIRST_FALLBACK: u32 = 1;
const FIRST_RULE: u32 = FIRST_FALLBACK + Slot::ALL.len() as u32;

/// One change in an NPC's decision log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry<'w> {
    /// When it happened.
    pub tick: u64,
    /// The slot that changed.
    pub slot: Slot,
    /// The rule that took over, or whose task moved on. None is a slot falling idle.
    pub rule: Option<&'w str>,
    /// The labels of the task's new path, below the rule.
    pub labels: &'w [String],
}

pub(crate) struct Log {
    /// The column of the ring's next index. After it, each entry has a tick, an entry and, with tasks, a path.
    next: Column,
    has_paths: bool,
    /// False for a thing, which decides nothing.
    has_columns: bool,
}

impl Log {
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Self {
        if layout.model.is_thing {
            return Self { next: layout.state.len() as Column, has_paths: false, has_columns: false };
        }
        let fallbacks = Slot::ALL.map(|slot| format!("fallback {}", slot.name()));
        let rules = layout.model.rules.iter().map(|rule| format!("rule {}", rule.name));
        let entry = Kind::Named(std::iter::once(String::new()).chain(fallbacks).chain(rules).collect());
        let path = layout.program.path.map(|column| layout.state[column].kind.clone());
        let next = layout.state.add("log.next", Kind::Word, 0);
        for index in 0..LENGTH {
            layout.state.add(format!("log.{index}.tick"), Kind::Word, 0);
            layout.state.add(format!("log.{index}.entry"), entry.clone(), 0);
            if let Some(path) = &path {
                layout.state.add(format!("log.{index}.path"), path.clone(), 0);
            }
        }
        Self { next, has_paths: path.is_some(), has_columns: true }
    }

    /// All columns from this one on are the log's.
    pub fn first_column(&self) -> Column {
        self.next
    }

    /// The tick, entry and path columns at an index.
    fn columns(&self, index: u32) -> (Column, Column, Option<Column>) {
        let first = self.next + 1 + index % LENGTH * (2 + u32::from(self.has_paths));
        (first, first + 1, self.has_paths.then_some(first + 2))
    }

    pub fn takeover(&self, state: &mut [Cells], lane: usize, tick: u64, slot: Slot, decided: u32) {
        let index = state.word(self.next, lane) % LENGTH;
        state.set_word(self.next, lane, (index + 1) % LENGTH);
        let (tick_column, entry_column, path_column) = self.columns(index);
        state.set_word(tick_column, lane, tick as u32);
        state.set_word(entry_column, lane, entry(slot, decided));
        if let Some(column) = path_column {
            state.set_word(column, lane, 0);
        }
    }

    /// Joins the move slot's takeover on this tick, if there was one, so that the two take one entry.
    pub fn path_change(&self, state: &mut [Cells], lane: usize, tick: u64, decided: u32, path: u32) {
        let next = state.word(self.next, lane) % LENGTH;
        let latest = (1..=Slot::ALL.len() as u32).map(|back| next + LENGTH - back);
        let takeover = latest.map(|index| self.columns(index)).find(|&(tick_column, entry_column, _)| {
            state.word(tick_column, lane) == tick as u32 && state.word(entry_column, lane) == entry(Slot::Move, decided)
        });
        let (.., path_column) = takeover.unwrap_or_else(|| {
            self.takeover(state, lane, tick, Slot::Move, decided);
            self.columns(next)
        });
        if let Some(column) = path_column {
            state.set_word(column, lane, path);
        }
    }

    pub fn entries<'w>(
        &self,
        behavior: &'w Behavior,
        compiled: &'w Compiled,
        state: &[Cells],
        lane: usize,
        now: u64,
    ) -> Vec<LogEntry<'w>> {
        if !self.has_columns {
            return Vec::new();
        }
        let oldest = state.word(self.next, lane) % LENGTH;
        let read = |index: u32| {
            let (tick, entry, path) = self.columns(index);
            let (slot, rule) = match state.word(entry, lane) {
                0 => return None,
                entry if entry < FIRST_RULE => {
                    let slot = Slot::ALL[(entry - FIRST_FALLBACK) as usize];
                    (slot, behavior.rule_name(slot, decision::FALLBACK))
                }
                entry => behavior
                    .model()
                    .rules
                    .get((entry - FIRST_RULE) as usize)
                    .map(|rule| (rule.slot, Some(&*rule.name)))?,
            };
            let labels = path.map_or(&[][..], |column| compiled.labels(state.word(column, lane)));
            let age = (now as u32).wrapping_sub(state.word(tick, lane));
            Some(LogEntry { tick: now.saturating_sub(age.into()), slot, rule, labels })
        };
        (oldest..oldest + LENGTH).filter_map(read).collect()
    }
}

fn entry(slot: Slot, decided: u32) -> u32 {
    decided.checked_sub(decision::FIRST_RULE).map_or(FIRST_FALLBACK + slot as u32, |rule| FIRST_RULE.wrapping_add(rule))
}
