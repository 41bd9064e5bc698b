//! Messages for the user, kept for a while so that every tab gets each one.

use std::collections::VecDeque;

const MAX_KEPT: usize = 20;

#[derive(Default)]
pub struct Notices {
    recent: VecDeque<String>,
    /// How many there have ever been.
    count: usize,
}

impl Notices {
    pub fn push(&mut self, notice: String) {
        self.recent.push_back(notice);
        self.recent.drain(..self.recent.len().saturating_sub(MAX_KEPT));
        self.count += 1;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Those that a tab has yet to show, if it has shown the first `seen`.
    pub fn after(&self, seen: usize) -> Vec<String> {
        let unseen = self.count.saturating_sub(seen);
        self.recent.iter().skip(self.recent.len().saturating_sub(unseen)).cloned().collect()
    }
}
