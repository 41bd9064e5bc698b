//! What a tool tells the assistant, within a limit on its size.

use rmcp::model::{ContentBlock, IntoContents};

/// About ten thousand tokens.
pub const MAX_BYTES: usize = 40_000;

pub type Answer = Result<Reply, Reply>;

/// A command's output and its warnings, kept apart so that output which is JSON can be parsed.
pub struct Reply(Vec<String>);

impl Reply {
    pub fn of(streams: &[Vec<u8>]) -> Self {
        let mut room = MAX_BYTES;
        let texts = streams.iter().filter(|bytes| !bytes.is_empty()).map(|bytes| {
            let text = String::from_utf8_lossy(bytes);
            let kept = &text[..text.floor_char_boundary(room)];
            room -= kept.len();
            if kept.len() == text.len() {
                return kept.to_owned();
            }
            format!("{kept}\n[cut off at {MAX_BYTES} bytes; ask about less at once]")
        });
        Self(texts.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self::of(&[text.into_bytes()])
    }
}

impl IntoContents for Reply {
    fn into_contents(self) -> Vec<ContentBlock> {
        self.0.into_iter().map(ContentBlock::text).collect()
    }
}
