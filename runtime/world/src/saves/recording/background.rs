//! A file that a thread of its own writes, so that a slow disk never holds up a tick.

use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Under a tick, so that whoever follows the file is hardly behind, and a crash loses little.
const PAUSE: Duration = Duration::from_millis(10);
const MAX_BACKLOG: usize = 1 << 30;

/// Flushing it closes it.
pub(super) struct BackgroundFile {
    backlog: Arc<Mutex<Vec<u8>>>,
    /// The thread ends when the sender is dropped, or when a write fails.
    writer: Option<(mpsc::Sender<()>, JoinHandle<io::Result<()>>)>,
}

impl BackgroundFile {
    pub fn new(mut file: File) -> io::Result<Self> {
        let (backlog, (open, closed)) = (Arc::new(Mutex::new(Vec::new())), mpsc::channel());
        let shared = backlog.clone();
        let thread = thread::Builder::new().name("npcc-recording".into()).spawn(move || {
            let (mut taken, mut is_open) = (Vec::new(), true);
            while is_open {
                is_open = closed.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout);
                std::mem::swap(&mut taken, &mut shared.lock().unwrap_or_else(PoisonError::into_inner));
                file.write_all(&taken)?;
                taken.clear();
            }
            Ok(())
        })?;
        Ok(Self { backlog, writer: Some((open, thread)) })
    }
}

impl Write for BackgroundFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.writer.as_ref().is_none_or(|(_, thread)| thread.is_finished()) {
            return self.flush().map(|()| 0);
        }
        let mut backlog = self.backlog.lock().unwrap_or_else(PoisonError::into_inner);
        if backlog.len() > MAX_BACKLOG {
            return Err(io::Error::other("the disk has fallen a gigabyte behind"));
        }
        backlog.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let Some((open, thread)) = self.writer.take() else { return Ok(()) };
        drop(open);
        thread.join().unwrap_or_else(|_| Err(io::Error::other("its thread panicked")))
    }
}
