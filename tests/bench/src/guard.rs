//! `behaviors/guard.ts` as a Rust programmer would write it: a struct for each guard, and an `if` chain.

use npcc_runtime::{Entity, NpcType, Point, World};

pub const RULES: [&str; 9] =
    ["strike", "call out", "chase", "hear", "follow lead", "drop lead", "relax", "patrol", "otherwise"];
pub const WALK: f32 = 1.5;
pub const RUN: f32 = 3.5;
pub const REACH: f32 = 1.5;

/// In the order of [`RULES`].
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Rule {
    Strike,
    CallOut,
    Chase,
    Hear,
    FollowLead,
    DropLead,
    Relax,
    Patrol,
    Otherwise,
}

#[derive(Clone, Copy, Default)]
pub struct Senses {
    pub sighting: Option<Sighting>,
    pub noise: Option<Point>,
}

#[derive(Clone, Copy)]
pub struct Sighting {
    pub player: u32,
    pub pos: Point,
    pub distance: f32,
}

#[derive(Clone, Copy)]
pub enum Action {
    Stand,
    Face(Point),
    MoveTo(Point, f32),
}

#[allow(dead_code, reason = "the fields are what a game would read")]
pub enum Event {
    Attack { by: usize, target: u32 },
    Noise { by: usize, pos: Point },
    Takeover { by: usize, rule: Rule },
}

/// Where a guard starts, and what it walks.
#[derive(Clone)]
pub struct Post {
    pub pos: Point,
    pub beat: Vec<Point>,
}

impl Post {
    /// Somewhere in a square, with a four-point beat of its own nearby.
    pub fn random(random: &mut fastrand::Rng, side: f32) -> Self {
        let pos = [random.f32() * side, 0.0, random.f32() * side];
        let mut nearby = || [pos[0] + random.f32() * 20.0 - 10.0, 0.0, pos[2] + random.f32() * 20.0 - 10.0];
        Self { pos, beat: (0..4).map(|_| nearby()).collect() }
    }

    pub fn spawn(&self, world: &mut World, ty: NpcType) -> Entity {
        let npc = world.spawn(ty, self.pos, 0.0).unwrap();
        world.set(npc, world.prop(ty, "beat").unwrap(), self.beat.clone()).unwrap();
        npc
    }
}

pub struct Guard {
    pub pos: Point,
    pub beat: Vec<Point>,
    pub walk: f32,
    pub run: f32,
    pub reach: f32,
    pub leg: usize,
    pub called: bool,
    pub lead: Option<Point>,
    pub rule: Option<Rule>,
    pub action: Action,
    pub hold_until: u32,
    pub next_strike: u32,
}

impl Guard {
    pub fn new(post: &Post) -> Self {
        Self {
            pos: post.pos,
            beat: post.beat.clone(),
            walk: WALK,
            run: RUN,
            reach: REACH,
            leg: 0,
            called: false,
            lead: None,
            rule: None,
            action: Action::Stand,
            hold_until: 0,
            next_strike: 0,
        }
    }

    #[inline]
    pub fn decide(&mut self, index: usize, senses: &Senses, tick: u32, events: &mut Vec<Event>) {
        if tick < self.hold_until {
            return;
        }
        let rule = match (senses.sighting, senses.noise, self.lead) {
            (Some(sighting), ..) if sighting.distance < self.reach => Rule::Strike,
            (Some(_), ..) if !self.called => Rule::CallOut,
            (Some(_), ..) => Rule::Chase,
            (_, Some(_), _) => Rule::Hear,
            (.., Some(lead)) if ground_distance(self.pos, lead) > 1.5 => Rule::FollowLead,
            (.., Some(_)) => Rule::DropLead,
            _ if self.called => Rule::Relax,
            _ if !self.beat.is_empty() => Rule::Patrol,
            _ => Rule::Otherwise,
        };
        self.follow(rule, index, senses, tick, events);
    }

    /// Does what the winning rule says.
    #[inline]
    pub fn follow(&mut self, rule: Rule, by: usize, senses: &Senses, tick: u32, events: &mut Vec<Event>) {
        let takeover = self.rule.replace(rule) != Some(rule);
        if takeover {
            events.push(Event::Takeover { by, rule });
        }
        self.action = match (rule, senses.sighting, senses.noise, self.lead) {
            (Rule::Strike, Some(sighting), ..) => {
                if takeover || tick >= self.next_strike {
                    self.next_strike = tick + 30;
                    if ground_distance(self.pos, sighting.pos) <= self.reach {
                        events.push(Event::Attack { by, target: sighting.player });
                    }
                }
                Action::Face(sighting.pos)
            }
            (Rule::CallOut, ..) => {
                (self.called, self.hold_until) = (true, tick + 10);
                if takeover {
                    events.push(Event::Noise { by, pos: self.pos });
                }
                Action::Stand
            }
            (Rule::Chase, Some(sighting), ..) => {
                self.lead = None;
                Action::MoveTo(sighting.pos, self.run)
            }
            (Rule::Hear, _, Some(noise), _) => {
                self.lead = Some(noise);
                Action::MoveTo(noise, self.run)
            }
            (Rule::FollowLead, .., Some(lead)) => Action::MoveTo(lead, self.run),
            (Rule::DropLead, ..) => {
                self.lead = None;
                Action::Stand
            }
            (Rule::Relax, ..) => {
                self.called = false;
                Action::Stand
            }
            (Rule::Patrol, ..) => {
                if ground_distance(self.pos, self.beat[self.leg]) <= 0.5 {
                    self.leg = (self.leg + 1) % self.beat.len();
                }
                Action::MoveTo(self.beat[self.leg], self.walk)
            }
            _ => Action::Stand,
        };
    }
}

#[inline]
pub fn ground_distance(a: Point, b: Point) -> f32 {
    let (dx, dz) = (a[0] - b[0], a[2] - b[2]);
    (dx * dx + dz * dz).sqrt()
}

/// Each guard's rule, as an index into [`RULES`].
pub fn rules_in(world: &World) -> Vec<u8> {
    let index = |rule| RULES.iter().position(|name| Some(*name) == rule).unwrap() as u8;
    world.npcs().map(|npc| index(npc.rule(npcc_runtime::Slot::Move))).collect()
}
