//! bonsai-bt: a tree for each guard, with a selector over one leaf for each rule.

use std::time::Duration;

use bonsai_bt::{Action, BT, Event, Select, Status, UpdateArgs};

use super::Decider;
use super::native::Idiomatic;
use crate::guard::{Guard, Post, Rule, Senses, ground_distance};
use crate::measure::time;

pub struct Bonsai {
    data: Idiomatic,
    trees: Vec<BT<Rule, ()>>,
}

impl Bonsai {
    pub fn new(posts: &[Post]) -> Self {
        use Rule::*;
        let tree =
            Select([Strike, CallOut, Chase, Hear, FollowLead, DropLead, Relax, Patrol, Otherwise].map(Action).into());
        Self { data: Idiomatic::new(posts), trees: posts.iter().map(|_| BT::new(tree.clone(), ())).collect() }
    }
}

impl Decider for Bonsai {
    fn sense(&mut self, senses: &[Senses]) {
        self.data.sense(senses);
    }

    fn decide(&mut self, tick: u32) -> Duration {
        let Idiomatic { guards, events } = &mut self.data;
        events.clear();
        let update: Event = UpdateArgs { dt: 1.0 / 60.0 }.into();
        time(|| {
            for (index, (tree, (guard, senses))) in self.trees.iter_mut().zip(guards).enumerate() {
                if tick < guard.hold_until {
                    continue;
                }
                tree.tick(&update, &mut |leaf, _| {
                    if !applies(*leaf.action, guard, senses) {
                        return (Status::Failure, leaf.dt);
                    }
                    guard.follow(*leaf.action, index, senses, tick, events);
                    (Status::Success, leaf.dt)
                });
                tree.reset_bt();
            }
        })
    }

    fn rules(&mut self) -> Vec<u8> {
        self.data.rules()
    }
}

fn applies(rule: Rule, guard: &Guard, senses: &Senses) -> bool {
    match rule {
        Rule::Strike => senses.sighting.is_some_and(|sighting| sighting.distance < guard.reach),
        Rule::CallOut => senses.sighting.is_some() && !guard.called,
        Rule::Chase => senses.sighting.is_some(),
        Rule::Hear => senses.noise.is_some(),
        Rule::FollowLead => guard.lead.is_some_and(|lead| ground_distance(guard.pos, lead) > 1.5),
        Rule::DropLead => guard.lead.is_some(),
        Rule::Relax => guard.called,
        Rule::Patrol => !guard.beat.is_empty(),
        Rule::Otherwise => true,
    }
}
