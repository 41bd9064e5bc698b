//! Recordings: all that a host told its world, with keyframes to start from. `docs/file-formats.md` gives the format.

mod arguments;
mod background;
mod format;
mod index;
mod output;
mod reader;
mod recorder;

pub(crate) use arguments::{Argument, Input, Rerun};
pub use format::Mark;
pub(crate) use format::{CHECKPOINTS_KEPT, Chunk, Kind, code};
pub(crate) use index::KeyframePlace;
pub(crate) use output::Output;
pub(crate) use reader::Keyframe;
pub use reader::{Growth, Recording};
pub(crate) use recorder::Recorder;
