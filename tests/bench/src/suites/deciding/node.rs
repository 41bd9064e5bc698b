//! node, in a process of its own that times itself.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::Decider;
use crate::behaviors;
use crate::guard::{Post, Senses};

pub struct Node {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Node {
    pub fn new(posts: &[Post]) -> Self {
        let script = behaviors::path("src/suites/deciding/guard.mjs");
        let mut process =
            Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut node = Self { answers: BufReader::new(process.stdout.take().unwrap()), process };
        node.ask("post", posts.iter().map(|post| json!([post.pos, post.beat])).collect());
        node
    }

    fn ask(&mut self, command: &str, argument: Value) -> Value {
        let line = format!("{}\n", json!([command, argument]));
        self.process.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap()
    }
}

impl Decider for Node {
    fn sense(&mut self, senses: &[Senses]) {
        let row =
            |senses: &Senses| json!([senses.sighting.map(|sighting| (sighting.pos, sighting.distance)), senses.noise]);
        self.ask("sense", senses.iter().map(row).collect());
    }

    fn decide(&mut self, tick: u32) -> Duration {
        Duration::from_secs_f64(self.ask("decide", tick.into()).as_f64().unwrap() / 1000.0)
    }

    fn rules(&mut self) -> Vec<u8> {
        serde_json::from_value(self.ask("rules", Value::Null)).unwrap()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
