//! node, in a process of its own that times itself.

use std::time::Duration;

use serde_json::{Value, json};

use super::Decider;
use crate::guard::{Post, Senses};
use crate::node::Script;

pub struct Node(Script);

impl Node {
    pub fn new(posts: &[Post]) -> Self {
        let mut script = Script::start("deciding/guard.mjs");
        script.ask(&json!(["post", Value::from_iter(posts.iter().map(|post| json!([post.pos, post.beat])))]));
        Self(script)
    }
}

impl Decider for Node {
    fn sense(&mut self, senses: &[Senses]) {
        let row =
            |senses: &Senses| json!([senses.sighting.map(|sighting| (sighting.pos, sighting.distance)), senses.noise]);
        self.0.ask(&json!(["sense", Value::from_iter(senses.iter().map(row))]));
    }

    fn decide(&mut self, tick: u32) -> Duration {
        self.0.time(&json!(["decide", tick]))
    }

    fn rules(&mut self) -> Vec<u8> {
        serde_json::from_value(self.0.ask(&json!(["rules", null]))).unwrap()
    }
}
