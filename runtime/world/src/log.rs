//! The decision log: each NPC's last changes of rule or task path, as a ring in columns that a tick
//! touches only on a change. It cannot affect a later tick, so it is left out of the hash.

use npcc_core::lane::{Cells, Column};
use npcc_core::model::Slot;
use npcc_core::program::{Kind, decision};

use crate::blueprint::{Blueprint, Draft};
use crate::columns::Lanes;

const LENGTH: u32 = 16;
/// An entry is 0 when unused; then come each slot's fallback, the rules, and the task paths.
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
    /// The ring's next place, followed by a tick and an entry for each place.
    next: Column,
    first_path: u32,
}

impl Log {
    pub fn new(draft: &mut Draft<'_>) -> Self {
        let fallbacks = Slot::ALL.map(|slot| format!("fallback {}", slot.name()));
        let rules = draft.model.rules.iter().map(|rule| format!("rule {}", rule.name));
        let paths = draft.program.paths.iter().map(|path| format!("path {path:?}"));
        let entry = Kind::Named(std::iter::once(String::new()).chain(fallbacks).chain(rules).chain(paths).collect());
        let next = draft.state.add("log.next", Kind::Word, 0);
        for place in 0..LENGTH {
            draft.state.add(format!("log.{place}.tick"), Kind::Word, 0);
            draft.state.add(format!("log.{place}.entry"), entry.clone(), 0);
        }
        Self { next, first_path: FIRST_RULE + draft.model.rules.len() as u32 }
    }

    /// All columns from this one on are the log's.
    pub fn first_column(&self) -> Column {
        self.next
    }

    pub fn takeover(&self, state: &mut [Cells], lane: usize, tick: u64, slot: Slot, decided: u32) {
        let entry = decided.checked_sub(decision::FIRST_RULE).map_or(FIRST_FALLBACK + slot as u32, |rule| FIRST_RULE + rule);
        self.push(state, lane, tick, entry);
    }

    pub fn path_change(&self, state: &mut [Cells], lane: usize, tick: u64, path: u32) {
        self.push(state, lane, tick, self.first_path.wrapping_add(path));
    }

    fn push(&self, state: &mut [Cells], lane: usize, tick: u64, entry: u32) {
        let place = state.word(self.next, lane) % LENGTH;
        state.set_word(self.next, lane, (place + 1) % LENGTH);
        state.set_word(self.next + 1 + 2 * place, lane, tick as u32);
        state.set_word(self.next + 2 + 2 * place, lane, entry);
    }

    pub fn entries<'w>(&self, blueprint: &'w Blueprint, state: &[Cells], lane: usize, now: u64) -> Vec<LogEntry<'w>> {
        let oldest = state.word(self.next, lane) % LENGTH;
        let read = |place: u32| {
            let age = (now as u32).wrapping_sub(state.word(self.next + 1 + 2 * place, lane));
            let (slot, rule, labels) = match state.word(self.next + 2 + 2 * place, lane) {
                0 => return None,
                entry if entry < FIRST_RULE => {
                    let slot = Slot::ALL[(entry - FIRST_FALLBACK) as usize];
                    (slot, blueprint.rule_name(slot, decision::FALLBACK), &[][..])
                }
                entry if entry < self.first_path => {
                    let rule = &blueprint.model().rules[(entry - FIRST_RULE) as usize];
                    (rule.slot, Some(&*rule.name), &[][..])
                }
                entry => {
                    let (rule, labels) = blueprint.program().paths.get((entry - self.first_path) as usize)?.split_first()?;
                    (Slot::Move, Some(&**rule), labels)
                }
            };
            Some(LogEntry { tick: now.saturating_sub(age.into()), slot, rule, labels })
        };
        (oldest..oldest + LENGTH).filter_map(|place| read(place % LENGTH)).collect()
    }
}
