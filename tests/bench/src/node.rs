//! A script that runs under node in a process of its own, and times itself. It answers each line of JSON with another.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::behaviors;

pub struct Script {
    node: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Script {
    /// `path` is from `src/suites`.
    pub fn start(path: &str) -> Self {
        let mut command = Command::new("node");
        command.arg(behaviors::path("src/suites").join(path)).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut node = command.spawn().expect("node should start");
        Self { answers: BufReader::new(node.stdout.take().unwrap()).lines(), node }
    }

    pub fn ask(&mut self, order: &Value) -> Value {
        writeln!(self.node.stdin.as_ref().unwrap(), "{order}").unwrap();
        self.answers.next().expect("the script should run: try `npm ci`").unwrap().parse().unwrap()
    }

    /// For an order whose answer is in milliseconds.
    pub fn time(&mut self, order: &Value) -> Duration {
        Duration::from_secs_f64(self.ask(order).as_f64().unwrap() / 1000.0)
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        self.node.wait().unwrap();
    }
}
