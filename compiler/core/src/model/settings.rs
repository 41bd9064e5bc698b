//! What a type senses and how it moves. All numbers are finite and within their documented ranges.

pub const DEFAULT_EYE_HEIGHT: f32 = 1.6;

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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub range: f32,
    pub fov: f32,
    pub eye_height: f32,
    /// These two are 0 when not named.
    pub close_range: f32,
    pub min_light: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hearing {
    pub scale: f32,
    /// A further scale for each of [`super::NOISE_KINDS`].
    pub kinds: [f32; 5],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Awareness {
    pub sight_rate: f32,
    pub hear_bump: f32,
    pub decay: f32,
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
