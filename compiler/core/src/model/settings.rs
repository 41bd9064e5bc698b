//! What a type senses and how it moves. All numbers are finite and within their documented ranges.

use super::NodeId;

pub const DEFAULT_EYE_HEIGHT: f32 = 1.6;

/// The most cones that one sight has.
pub const MAX_CONES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Senses {
    pub sight: Option<Sight>,
    pub hearing: Option<Hearing>,
    /// 0 when the sense is off.
    pub wall_ahead: f32,
    pub awareness: Awareness,
    pub targets: Targets,
    /// Only in a type with factions.
    pub only: Option<Only>,
    pub max_rays: u32,
    /// From 1 to 8, when the seen list is on.
    pub seen_max: Option<u32>,
    /// The ticks for which memory lasts, at least 1, when it is on.
    pub forget: Option<u32>,
    pub events: bool,
    /// The settings that differ from NPC to NPC.
    pub varying: Vec<Varying>,
}

/// A setting of a sense that an expression may give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tunable {
    Fixed(f32),
    /// An index into [`Senses::varying`].
    Varying(usize),
}

/// A number over facts and props alone, which is worked out before sensing and kept between 0 and `max`.
#[derive(Clone, Debug, PartialEq)]
pub struct Varying {
    /// Its path in the type, such as `senses.sight.range`.
    pub name: String,
    pub value: NodeId,
    pub max: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// The first is always there, and those that are there come first.
    pub cones: [Option<Cone>; MAX_CONES],
    /// No cone reaches farther.
    pub max_range: f32,
    pub eye_height: f32,
    /// These two are 0 when not named.
    pub close_range: Tunable,
    pub min_light: Tunable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    pub range: Tunable,
    pub fov: Tunable,
    pub gain: Tunable,
    /// Up is positive.
    pub pitch: f32,
    pub vertical_fov: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hearing {
    pub scale: Tunable,
    /// A further scale for each of [`super::NOISE_KINDS`].
    pub kinds: [f32; 5],
    /// The share of its reach that a noise loses behind a wall.
    pub wall_loss: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Awareness {
    pub sight_rate: Tunable,
    pub hear_bump: Tunable,
    pub decay: Tunable,
    pub suspicious_at: f32,
    pub alerted_at: f32,
    pub suspicious_exit: f32,
    pub alerted_exit: f32,
    pub angle_bias: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Targets {
    Players,
    PlayersAndOthers,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    Hostile,
    Friendly,
    NotFriendly,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Movement {
    pub speed: f32,
    pub accel: f32,
    pub turn_rate: f32,
    pub radius: f32,
    pub height: f32,
    pub stealth: bool,
    pub anims: Option<MovementAnims>,
    pub controller: Option<Controller>,
    pub areas: Vec<super::Area>,
    pub avoid: Option<Avoid>,
    /// How fast a shove dies away, in metres a second each second.
    pub drag: f32,
    pub is_fixed: bool,
    /// How far above the floor it hovers. 0 walks.
    pub fly: f32,
}

impl Movement {
    /// The most that it can walk at, on whichever ground is fastest.
    pub fn top_speed(&self) -> f32 {
        self.speed * self.areas.iter().map(|area| area.speed).fold(1.0, f32::max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Avoid {
    pub layer: String,
    pub mass: f32,
}

/// As written: falling back to a slower state is left to the runtime.
#[derive(Clone, Debug, PartialEq)]
pub struct MovementAnims {
    pub idle: Option<String>,
    pub walk: Option<String>,
    pub run: Option<String>,
    pub run_above: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Controller {
    FollowPath(FollowPath),
    Flock(Flock),
    Crowd(Crowd),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FollowPath {
    pub lookahead: f32,
    pub lookahead_gain: f32,
    pub grip: f32,
    pub min_speed: f32,
    pub looped: bool,
    pub recover: f32,
    pub window: u32,
    pub arrive: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbours {
    pub radius: f32,
    /// At most 8.
    pub max: u32,
    pub separation_radius: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flock {
    pub neighbours: Neighbours,
    pub separation: f32,
    pub alignment: f32,
    pub cohesion: f32,
    pub goal: f32,
    pub arrive: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crowd {
    pub neighbours: Neighbours,
    pub avoid: f32,
    pub horizon: f32,
    pub arrive: f32,
}
