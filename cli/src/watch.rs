//! `--watch`: does a command again whenever something that it depends on changes.
//!
//! It looks at the files a few times a second. The system's own notifications would miss a folder that is replaced,
//! a file in a folder that is not there yet, and anything on a network drive.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use crate::exit::{Failure, Outcome};
use crate::project::{self, Compiled};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// In a large project a pause is this many times as long as a look, which bounds the share of a core.
const PAUSES_PER_LOOK: u32 = 20;
/// Editors save in several steps, so a change must have stood this long.
const SETTLING_TIME: Duration = Duration::from_millis(40);
/// So that a file which is never done being written cannot put the command off for ever.
const MAX_SETTLING_LOOKS: u32 = 50;

pub struct Watch<'a> {
    pub paths: &'a [PathBuf],
    /// The folder that the command writes to.
    pub output: Option<&'a Path>,
    pub clears_screen: bool,
}

#[derive(PartialEq)]
enum Stamp {
    Missing,
    Folder,
    File { size: u64, modified: Option<SystemTime>, created: Option<SystemTime> },
}

impl Watch<'_> {
    /// `command` leaves what it compiled in its argument, which says what else to watch.
    pub fn run(&self, mut command: impl FnMut(&mut Vec<Compiled>) -> Outcome) -> Outcome {
        for path in self.paths {
            path.metadata().map_err(|error| Failure::io("watch", path, error))?;
        }
        let mut consulted = BTreeSet::new();
        loop {
            if self.clears_screen && io::stderr().is_terminal() {
                let _ = write!(io::stderr(), "\x1b[2J\x1b[H");
            }
            let (started, mut before, mut compiled) = (SystemTime::now(), self.look(&consulted), Vec::new());
            if let Err(failure) = command(&mut compiled) {
                failure.show();
            }
            // A file is stamped before it is read, so that a save made meanwhile is not missed. A new import has no
            // such stamp, so if it was saved during the command, it gets one that is sure to differ.
            let fresh: BTreeSet<PathBuf> = compiled.into_iter().flat_map(|file| file.consulted).collect();
            for path in &fresh {
                let is_recent = |time| (started..=SystemTime::now()).contains(&time);
                before.entry(path.clone()).or_insert_with(|| match Stamp::of(path) {
                    Stamp::File { modified: Some(time), .. } if is_recent(time) => Stamp::Missing,
                    stamp => stamp,
                });
            }
            consulted = fresh;
            writeln!(io::stderr(), "Watching for changes...")?;
            self.wait_for_change(&before);
        }
    }

    fn wait_for_change(&self, before: &BTreeMap<PathBuf, Stamp>) {
        let known = before.keys().cloned().collect();
        let mut now = loop {
            let started = Instant::now();
            let now = self.look(&known);
            if now != *before {
                break now;
            }
            thread::sleep(SHORTEST_PAUSE.max(started.elapsed() * PAUSES_PER_LOOK));
        };
        for _ in 0..MAX_SETTLING_LOOKS {
            thread::sleep(SETTLING_TIME);
            if std::mem::replace(&mut now, self.look(&known)) == now {
                break;
            }
        }
    }

    fn look(&self, others: &BTreeSet<PathBuf>) -> BTreeMap<PathBuf, Stamp> {
        let found = self.paths.chunks(1).flat_map(|root| project::find(root, self.output).unwrap_or_default());
        let paths = found.map(|found| found.path).chain(self.paths.iter().chain(others).cloned());
        paths.map(|path| (path.clone(), Stamp::of(&path))).collect()
    }
}

impl Stamp {
    fn of(path: &Path) -> Self {
        match path.metadata() {
            Err(_) => Self::Missing,
            Ok(folder) if folder.is_dir() => Self::Folder,
            Ok(file) => Self::File { size: file.len(), modified: file.modified().ok(), created: file.created().ok() },
        }
    }
}
