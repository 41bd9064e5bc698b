//! Places in a replay to go back to. They lie closer together than keyframes, so that scrubbing is quick.

use std::collections::BTreeMap;
use std::sync::Arc;

use npcc_nav::Level;

use super::{Cursor, Replay};
use crate::code::Behavior;
use crate::saves::Snapshot;
use crate::values::Result;

/// They start this many ticks apart, and are thinned whenever they outgrow their memory.
const FIRST_SPACING: u64 = 240;
const MAX_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Bookmarks {
    /// By the tick that each comes before.
    kept: BTreeMap<u64, Arc<Bookmark>>,
    thinnings: u32,
}

struct Bookmark {
    cursor: Cursor,
    behaviors: Vec<Behavior>,
    /// Shared between bookmarks, since the snapshot has its edits.
    level: Option<Arc<Level>>,
    snapshot: Snapshot,
}

impl Bookmarks {
    pub fn before(&self, tick: u64) -> Option<u64> {
        self.kept.range(..=tick).next_back().map(|(&tick, _)| tick)
    }

    fn spacing(&self) -> u64 {
        FIRST_SPACING << self.thinnings
    }

    fn size(&self) -> usize {
        let checkpoints = self.kept.values().flat_map(|bookmark| &bookmark.cursor.checkpoints);
        let snapshots = self.kept.values().map(|bookmark| bookmark.snapshot.as_bytes().len());
        snapshots.chain(checkpoints.map(|checkpoint| checkpoint.size())).sum()
    }
}

impl Replay {
    pub(super) fn keep_bookmark(&mut self) {
        let (bookmarks, world, tick) = (&mut self.bookmarks, &self.world, self.cursor.tick);
        if !tick.is_multiple_of(bookmarks.spacing()) || bookmarks.kept.contains_key(&tick) {
            return;
        }
        let level = world.level().map(|level| {
            let mut known = bookmarks.kept.values().filter_map(|bookmark| bookmark.level.as_ref());
            let same = known.find(|known| Arc::ptr_eq(known.spec(), level.spec()));
            same.cloned().unwrap_or_else(|| Arc::new(level.clone()))
        });
        let behaviors = world.types().filter_map(|ty| world.behavior(ty).ok().cloned()).collect();
        let bookmark = Bookmark { cursor: self.cursor.clone(), behaviors, level, snapshot: world.snapshot() };
        bookmarks.kept.insert(tick, Arc::new(bookmark));
        while bookmarks.kept.len() > 2 && bookmarks.size() > MAX_BYTES {
            bookmarks.thinnings += 1;
            let spacing = bookmarks.spacing();
            bookmarks.kept.retain(|tick, _| tick.is_multiple_of(spacing));
        }
    }

    pub(super) fn return_to(&mut self, tick: u64) -> Result<()> {
        let bookmark = self.bookmarks.kept[&tick].clone();
        self.rebuild(&bookmark.behaviors, bookmark.level.as_deref().cloned(), &bookmark.snapshot)?;
        self.cursor = bookmark.cursor.clone();
        Ok(())
    }
}
