//! Rhai: a script, compiled once, picks each guard's rule, and Rust carries it out.

use std::time::Duration;

use rhai::{AST, CallFnOptions, Engine, Scope};

use super::Decider;
use super::native::Idiomatic;
use crate::guard::{Post, Rule, Senses, ground_distance};
use crate::measure::time;

const SCRIPT: &str = "
    fn pick(seen, distance, reach, called, heard, has_lead, lead_distance, beat_length) {
        if seen && distance < reach { 0 }
        else if seen && !called { 1 }
        else if seen { 2 }
        else if heard { 3 }
        else if has_lead && lead_distance > 1.5 { 4 }
        else if has_lead { 5 }
        else if called { 6 }
        else if beat_length > 0 { 7 }
        else { 8 }
    }";

pub struct Rhai {
    data: Idiomatic,
    engine: Engine,
    script: AST,
}

impl Rhai {
    pub fn new(posts: &[Post]) -> Self {
        let engine = Engine::new();
        Self { data: Idiomatic::new(posts), script: engine.compile(SCRIPT).unwrap(), engine }
    }
}

impl Decider for Rhai {
    fn sense(&mut self, senses: &[Senses]) {
        self.data.sense(senses);
    }

    fn decide(&mut self, tick: u32) -> Duration {
        use Rule::*;
        let Idiomatic { guards, events } = &mut self.data;
        let scope = &mut Scope::new();
        events.clear();
        time(|| {
            for (index, (guard, senses)) in
                guards.iter_mut().enumerate().filter(|(_, (guard, _))| tick >= guard.hold_until)
            {
                let arguments = (
                    senses.sighting.is_some(),
                    f64::from(senses.sighting.map_or(1e9, |sighting| sighting.distance)),
                    f64::from(guard.reach),
                    guard.called,
                    senses.noise.is_some(),
                    guard.lead.is_some(),
                    f64::from(guard.lead.map_or(0.0, |lead| ground_distance(guard.pos, lead))),
                    guard.beat.len() as i64,
                );
                let options = CallFnOptions::new().eval_ast(false);
                let picked: i64 =
                    self.engine.call_fn_with_options(options, scope, &self.script, "pick", arguments).unwrap();
                let rule =
                    [Strike, CallOut, Chase, Hear, FollowLead, DropLead, Relax, Patrol, Otherwise][picked as usize];
                guard.follow(rule, index, senses, tick, events);
            }
        })
    }

    fn rules(&mut self) -> Vec<u8> {
        self.data.rules()
    }
}
