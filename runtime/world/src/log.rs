//! The decision log: each NPC's last changes of rule or task path, as a ring in columns that a tick
//! touches only on a change. It cannot affect a later tick, so it is left out of the hash.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Slot;
use npcc_core::program::{Kind, decision};

use crate::blueprint::{Blueprint, Draft};
use crate::columns::Lanes;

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
    /// The ring's next place. After it, each place has a tick, an entry and, with tasks, a path.
    next: Column,
    has_paths: bool,
}

impl Log {
    pub fn new(draft: &mut Draft<'_>) -> Self {
        let fallbacks = Slot::ALL.map(|slot| format!("fallback {}", slot.name()));
        let rules = draft.model.rules.iter().map(|rule| format!("rule {}", rule.name));
        let entry = Kind::Named(std::iter::once(String::new()).chain(fallbacks).chain(rules).collect());
        let path = draft.program.path.map(|column| draft.state[column].kind.clone());
        let next = draft.state.add("log.next", Kind::Word, 0);
        for place in 0..LENGTH {
            draft.state.add(format!("log.{place}.tick"), Kind::Word, 0);
            draft.state.add(format!("log.{place}.entry"), entry.clone(), 0);
            if let Some(path) = &path {
                draft.state.add(format!("log.{place}.path"), path.clone(), 0);
            }
        }
        Self { next, has_paths: path.is_some() }
    }

    /// All columns from this one on are the log's.
    pub fn first_column(&self) -> Column {
        self.next
    }

    /// The tick, entry and path columns of a place.
    fn columns(&self, place: u32) -> (Column, Column, Option<Column>) {
        let first = self.next + 1 + place % LENGTH * (2 + u32::from(self.has_paths));
        (first, first + 1, self.has_paths.then_some(first + 2))
    }

    pub fn takeover(&self, state: &mut [Cells], lane: usize, tick: u64, slot: Slot, decided: u32) {
        let place = state.word(self.next, lane) % LENGTH;
        state.set_word(self.next, lane, (place + 1) % LENGTH);
        let (tick_column, entry_column, path_column) = self.columns(place);
        state.set_word(tick_column, lane, tick as u32);
        state.set_word(entry_column, lane, entry(slot, decided));
        if let Some(column) = path_column {
            state.set_word(column, lane, 0);
        }
    }

    /// Joins the move slot's takeover on this tick, if there was one, so that the two take one place.
    pub fn path_change(&self, state: &mut [Cells], lane: usize, tick: u64, decided: u32, path: u32) {
        let next = state.word(self.next, lane) % LENGTH;
        let latest = (1..=Slot::ALL.len() as u32).map(|back| next + LENGTH - back);
        let takeover = latest.map(|place| self.columns(place)).find(|&(tick_column, entry_column, _)| {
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

    pub fn entries<'w>(&self, blueprint: &'w Blueprint, state: &[Cells], lane: usize, now: u64) -> Vec<LogEntry<'w>> {
        let oldest = state.word(self.next, lane) % LENGTH;
        let read = |place: u32| {
            let (tick, entry, path) = self.columns(place);
            let (slot, rule) = match state.word(entry, lane) {
                0 => return None,
                entry if entry < FIRST_RULE => {
                    let slot = Slot::ALL[(entry - FIRST_FALLBACK) as usize];
                    (slot, blueprint.rule_name(slot, decision::FALLBACK))
                }
                entry => blueprint
                    .model()
                    .rules
                    .get((entry - FIRST_RULE) as usize)
                    .map(|rule| (rule.slot, Some(&*rule.name)))?,
            };
            let labels = path.map_or(&[][..], |column| blueprint.labels(state.word(column, lane)));
            let age = (now as u32).wrapping_sub(state.word(tick, lane));
            Some(LogEntry { tick: now.saturating_sub(age.into()), slot, rule, labels })
        };
        (oldest..oldest + LENGTH).filter_map(read).collect()
    }
}

fn entry(slot: Slot, decided: u32) -> u32 {
    decided.checked_sub(decision::FIRST_RULE).map_or(FIRST_FALLBACK + slot as u32, |rule| FIRST_RULE.wrapping_add(rule))
}
