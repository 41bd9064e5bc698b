//! The one worker process that is checking, which the next edit kills.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::thread;

use super::super::worker::{self, Job};
use super::findings::{Findings, Round};

/// News from a worker, with the number of its round, so that a killed one's can be ignored.
pub enum Progress {
    Found(u64, Findings),
    Ended(u64),
}

pub struct Checker {
    tell: Arc<dyn Fn(Progress) + Send + Sync>,
    worker: Option<Child>,
    round: u64,
}

impl Checker {
    pub fn new(tell: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { tell: Arc::new(tell), worker: None, round: 0 }
    }

    pub fn start(&mut self, round: Round) -> io::Result<()> {
        self.stop();
        let job = serde_json::to_vec(&Job::Check(round))?;
        let worker = self.worker.insert(worker::npcc("worker").stderr(Stdio::inherit()).spawn()?);
        let (mut input, output) = worker.stdin.take().zip(worker.stdout.take()).expect("the streams are piped");
        let (tell, round) = (self.tell.clone(), self.round);
        // The thread ends with the process, when its streams close.
        thread::spawn(move || {
            let _ = input.write_all(&job);
            drop(input);
            let lines = BufReader::new(output).lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
            lines.for_each(|findings| tell(Progress::Found(round, findings)));
            tell(Progress::Ended(round));
        });
        Ok(())
    }

    pub fn stop(&mut self) {
        self.round += 1;
        if let Some(mut worker) = self.worker.take() {
            let _ = worker.kill().and_then(|()| worker.wait());
        }
    }

    pub fn is_current(&self, round: u64) -> bool {
        round == self.round
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        self.stop();
    }
}
