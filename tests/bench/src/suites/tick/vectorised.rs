//! The guards' whole tick written for this one behaviour: eight guards to a block, one fused pass,
//! the widest instructions that the processor has, and the current waypoint kept beside each guard.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, mask32x8};
use npcc_runtime::Point;

use super::{ACCEL, DT, EYE_ABOVE_CHEST, HALF_FOV_DEGREES, LOUDNESS, RANGE, TURN_DEGREES};
use crate::guard::{Event, Post, REACH, RUN, Rule, WALK};

type Eight = [f32; 8];

/// Flags, rules and ticks are numbers too, which keeps every select in one type.
#[derive(Clone, Default)]
#[repr(align(32))]
struct Block {
    pos: [Eight; 3],
    vel: [Eight; 2],
    heading: [Eight; 2],
    lead: [Eight; 3],
    waypoint: [Eight; 2],
    walk: Eight,
    run: Eight,
    reach: Eight,
    has_beat: Eight,
    called: Eight,
    has_lead: Eight,
    rule: Eight,
    hold_until: Eight,
    next_strike: Eight,
}

pub struct Guards {
    blocks: Vec<Block>,
    rare: Rare,
}

/// What is touched only when something happens to one guard.
struct Rare {
    beats: Vec<(Vec<Point>, usize)>,
    events: Vec<Event>,
    noises: Vec<(usize, Point)>,
}

struct Frame<'a> {
    tick: f32,
    players: &'a [Point; 4],
    cone: f32,
    turn: (f32, f32),
}

impl Guards {
    /// The count must be a multiple of 8.
    pub fn new(posts: &[Post]) -> Self {
        let block = |posts: &[Post]| {
            let each = |read: &dyn Fn(&Post) -> f32| std::array::from_fn(|lane| read(&posts[lane]));
            Block {
                pos: [0, 1, 2].map(|axis| each(&|post| post.pos[axis])),
                waypoint: [0, 2].map(|axis| each(&|post| post.beat.first().map_or(0.0, |point| point[axis]))),
                has_beat: each(&|post| post.beat.len().min(1) as f32),
                heading: [[0.0; 8], [1.0; 8]],
                walk: [WALK; 8],
                run: [RUN; 8],
                reach: [REACH; 8],
                rule: [-1.0; 8],
                ..Block::default()
            }
        };
        let rare = Rare {
            beats: posts.iter().map(|post| (post.beat.clone(), 0)).collect(),
            events: Vec::new(),
            noises: Vec::new(),
        };
        Self { blocks: posts.chunks_exact(8).map(block).collect(), rare }
    }

    pub fn tick(&mut self, tick: u32, players: &[Point; 4]) {
        let noise = |event| if let Event::Noise { by, pos } = event { Some((by, pos)) } else { None };
        let rare = &mut self.rare;
        rare.noises.clear();
        rare.noises.extend(rare.events.drain(..).filter_map(noise));
        let frame = Frame {
            tick: tick as f32,
            players,
            cone: HALF_FOV_DEGREES.to_radians().cos(),
            turn: TURN_DEGREES.to_radians().sin_cos(),
        };
        dispatch!(Level::new(), simd => for (index, block) in self.blocks.iter_mut().enumerate() {
            step(simd, block, index * 8, &frame, rare);
        });
    }

    pub fn rules(&self) -> Vec<u8> {
        self.blocks.iter().flat_map(|block| block.rule.map(|rule| rule as u8)).collect()
    }
}

#[inline(always)]
fn lanes<S: Simd>(mask: mask32x8<S>) -> impl Iterator<Item = usize> {
    let bits = mask.to_bitmask();
    (0..if bits == 0 { 0 } else { 8 }).filter(move |lane| bits >> lane & 1 != 0)
}

#[inline(always)]
fn step<S: Simd>(simd: S, block: &mut Block, first: usize, frame: &Frame<'_>, rare: &mut Rare) {
    macro_rules! load {
        ($eight:expr) => {
            f32x8::load_array(simd, $eight)
        };
    }
    macro_rules! all {
        ($number:expr) => {
            f32x8::splat(simd, $number)
        };
    }
    let (x, y, z, zero) = (load!(block.pos[0]), load!(block.pos[1]), load!(block.pos[2]), all!(0.0));
    let (heading_x, heading_z) = (load!(block.heading[0]), load!(block.heading[1]));

    let (mut nearest, mut target, mut target_x, mut target_z) = (all!(f32::MAX), zero, x, z);
    for (index, player) in frame.players.iter().enumerate() {
        let (dx, dy, dz) = (all!(player[0]) - x, all!(player[1] - EYE_ABOVE_CHEST) - y, all!(player[2]) - z);
        let flat = dx * dx + dz * dz;
        let squared = flat + dy * dy;
        let near = squared.simd_le(RANGE * RANGE);
        if near.any_true() {
            let best =
                near & squared.simd_lt(nearest) & (dx * heading_x + dz * heading_z).simd_ge(flat.sqrt() * frame.cone);
            (nearest, target) = (best.select(squared, nearest), best.select(all!(index as f32), target));
            (target_x, target_z) = (best.select(all!(player[0]), target_x), best.select(all!(player[2]), target_z));
        }
    }
    let (mut loudest, mut noise) = (all!(f32::MAX), [x, y, z]);
    for &(by, pos) in &rare.noises {
        let (dx, dy, dz) = (all!(pos[0]) - x, all!(pos[1]) - y, all!(pos[2]) - z);
        let squared = dx * dx + dy * dy + dz * dz;
        let mut best = squared.simd_le(LOUDNESS * LOUDNESS) & squared.simd_lt(loudest);
        if (first..first + 8).contains(&by) {
            best.set(by - first, false);
        }
        loudest = best.select(squared, loudest);
        noise = [
            best.select(all!(pos[0]), noise[0]),
            best.select(all!(pos[1]), noise[1]),
            best.select(all!(pos[2]), noise[2]),
        ];
    }

    let (seen, heard, reach) = (nearest.simd_lt(f32::MAX), loudest.simd_lt(f32::MAX), load!(block.reach));
    let (called, has_lead) = (load!(block.called).simd_gt(0.0), load!(block.has_lead).simd_gt(0.0));
    let (lead_x, lead_z) = (load!(block.lead[0]), load!(block.lead[2]));
    let lead_far = ((lead_x - x) * (lead_x - x) + (lead_z - z) * (lead_z - z)).simd_gt(1.5 * 1.5);
    let (mut open, before) = (load!(block.hold_until).simd_le(frame.tick), load!(block.rule));
    let mut rule = open.select(all!(Rule::Otherwise as u8 as f32), before);
    macro_rules! wins {
        ($rule:ident, $when:expr) => {{
            let wins = open & $when;
            open &= !wins;
            rule = wins.select(all!(Rule::$rule as u8 as f32), rule);
            wins
        }};
    }
    let strike = wins!(Strike, seen & nearest.simd_lt(reach * reach));
    let call_out = wins!(CallOut, seen & !called);
    let chase = wins!(Chase, seen);
    let hear = wins!(Hear, heard);
    let follow = wins!(FollowLead, has_lead & lead_far);
    let drop_lead = wins!(DropLead, has_lead);
    let relax = wins!(Relax, called);
    let patrol = wins!(Patrol, load!(block.has_beat).simd_gt(0.0));
    let _ = open;
    let takeover = rule.simd_ne(before);
    block.rule = rule.to_array();
    block.called = ((called | call_out) & !relax).select(all!(1.0), zero).to_array();
    block.has_lead = ((has_lead | hear) & !(chase | drop_lead)).select(all!(1.0), zero).to_array();
    if hear.any_true() {
        for (lead, noise) in block.lead.iter_mut().zip(noise) {
            *lead = hear.select(noise, load!(*lead)).to_array();
        }
    }
    let (way_x, way_z) = (load!(block.waypoint[0]) - x, load!(block.waypoint[1]) - z);
    let arrived = patrol & (way_x * way_x + way_z * way_z).simd_le(0.5 * 0.5);
    let striking = strike & (takeover | load!(block.next_strike).simd_le(frame.tick));
    for lane in lanes(takeover | arrived | striking | call_out) {
        let by = first + lane;
        if arrived.test(lane) {
            let (beat, leg) = &mut rare.beats[by];
            *leg = (*leg + 1) % beat.len();
            (block.waypoint[0][lane], block.waypoint[1][lane]) = (beat[*leg][0], beat[*leg][2]);
        }
        if striking.test(lane) {
            block.next_strike[lane] = frame.tick + 30.0;
            rare.events.push(Event::Attack { by, target: target[lane] as u32 });
        }
        if call_out.test(lane) {
            block.hold_until[lane] = frame.tick + 10.0;
            rare.events.extend(takeover.test(lane).then(|| Event::Noise { by, pos: [x[lane], y[lane], z[lane]] }));
        }
    }

    let hunting = strike | chase;
    let dx = hunting.select(target_x, hear.select(noise[0], follow.select(lead_x, load!(block.waypoint[0])))) - x;
    let dz = hunting.select(target_z, hear.select(noise[2], follow.select(lead_z, load!(block.waypoint[1])))) - z;
    let distance = (dx * dx + dz * dz).sqrt();
    let going = (chase | hear | follow | patrol) & distance.simd_gt(0.1);
    let speed = patrol.select(load!(block.walk), load!(block.run)).min((distance * (2.0 * ACCEL)).sqrt());
    let inverse = all!(1.0) / distance;
    let (dx, dz) = (dx * inverse, dz * inverse);
    let (want_x, want_z) = (going.select(dx * speed, zero), going.select(dz * speed, zero));
    let (vel_x, vel_z) = (load!(block.vel[0]), load!(block.vel[1]));
    let (gap_x, gap_z) = (want_x - vel_x, want_z - vel_z);
    let share = all!(ACCEL * DT) / (gap_x * gap_x + gap_z * gap_z).sqrt();
    let reached = share.simd_ge(1.0);
    let (vel_x, vel_z) = (reached.select(want_x, vel_x + gap_x * share), reached.select(want_z, vel_z + gap_z * share));
    block.vel = [vel_x.to_array(), vel_z.to_array()];
    (block.pos[0], block.pos[2]) = ((x + vel_x * DT).to_array(), (z + vel_z * DT).to_array());

    let (turning, (sin, cos)) = (going | strike & distance.simd_gt(0.0), frame.turn);
    let aligned = (dx * heading_x + dz * heading_z).simd_ge(cos);
    let sin = (dx * heading_z - dz * heading_x).simd_ge(0.0).select(all!(sin), all!(-sin));
    block.heading = [
        turning.select(aligned.select(dx, heading_x * cos + heading_z * sin), heading_x).to_array(),
        turning.select(aligned.select(dz, heading_z * cos - heading_x * sin), heading_z).to_array(),
    ];
}
