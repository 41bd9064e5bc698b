//! What the page is told about a whole session or replay, as `Status` in `../page/wire.ts`.

use npcc_scene::Play;
use serde::Serialize;
use serde_json::Value;

const MAX_MARKS: usize = 500;
const MAX_MARK_CHARACTERS: usize = 120;

#[derive(Default, Serialize)]
pub struct Status {
    pub scene: String,
    pub first: u64,
    pub last: u64,
    /// A replay has only every so many ticks.
    pub stride: u64,
    pub revision: u64,
    /// What `/news` answers for as long as there is nothing new.
    pub news: Value,
    pub edits: usize,
    pub discarded: usize,
    pub marks: Vec<Mark>,
    pub errors: Option<String>,
    pub notices: Vec<String>,
    pub noticed: usize,
    pub recording: Option<RecordingStatus>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecordingStatus {
    /// It is being followed, and its game has not stopped it.
    pub is_growing: bool,
    pub can_rerun: bool,
    pub is_rerun: bool,
    pub warning: Option<String>,
}

/// Something that is shown on the timeline.
#[derive(Serialize)]
pub struct Mark {
    pub tick: u64,
    pub kind: &'static str,
    pub text: String,
}

impl Status {
    pub fn of(play: &dyn Play, first: u64, last: u64) -> Self {
        let marks = play.marks(first..last + 1, MAX_MARKS).into_iter();
        let marks = marks.map(|(tick, kind, text)| Mark::of(tick, kind, text)).collect();
        Self { scene: play.name().into(), first, last, stride: 1, marks, ..Self::default() }
    }
}

impl Mark {
    pub fn of(tick: u64, kind: &'static str, text: &str) -> Self {
        let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
        Self { tick, kind, text: words.take(MAX_MARK_CHARACTERS).collect() }
    }
}
