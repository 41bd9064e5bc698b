//! What the page asks of a session.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::project::Project;

/// The longest that one seek runs, so that the page stays alive on the way to a distant tick.
pub const MAX_SEEK_TIME: Duration = Duration::from_millis(200);

/// A scene or a recording that is being debugged.
pub trait Session: Send {
    /// Carries out a request's orders on its tick, and gives the packet that shows that tick.
    fn view(&mut self, request: Request) -> Vec<u8>;

    /// Takes in any file that has changed, and gives a value that changes whenever the page has to ask again.
    fn news(&mut self) -> Value;

    /// The project, and the files of the behaviours.
    fn behaviors(&self) -> (Arc<dyn Project>, Vec<PathBuf>);
}

#[derive(Deserialize)]
pub struct Request {
    pub tick: u64,
    pub selected: Option<u32>,
    pub orders: Vec<Order>,
    /// The keys of the parts that the page already has.
    pub known: HashSet<String>,
    /// How many notices the page has had. A new one gets none of the past's.
    pub noticed: Option<usize>,
    /// The page is looking something up, and goes on showing the tick that it was.
    #[serde(default)]
    pub peek: bool,
    /// It wants the last tick that a game has written, whatever `tick` says.
    #[serde(default)]
    pub latest: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    /// Adds an entry to the timeline.
    #[serde(rename = "cue")]
    Entry(Map<String, Value>),
    /// Writes the scene with its edits, under this name.
    Save(String),
    /// Plays from the start with the latest code.
    Restart,
    /// Drops the edits, or in a recording goes back to the recorded code.
    Discard,
    /// Brings back the edits that were dropped.
    Restore,
}
