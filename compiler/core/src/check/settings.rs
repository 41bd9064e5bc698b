//! `senses`, `movement` and `anims`, with their ranges and defaults.

use super::checker::Checker;
use crate::diagnostic::{Code, has_errors, list};
use crate::json::{Json, Object};
use crate::model::{
    Awareness, Controller, Crowd, DEFAULT_EYE_HEIGHT, Flock, FollowPath, Hearing, Movement, MovementAnims, NOISE_KINDS,
    Neighbours, Only, Senses, Sight, Targets,
};
use crate::vocabulary::Needs;

const SIGHT: Sight =
    Sight { range: 15.0, fov: 120.0, eye_height: DEFAULT_EYE_HEIGHT, close_range: 0.0, min_light: 0.0 };
const HEARING: Hearing = Hearing { scale: 1.0, kinds: [1.0; 5] };
const AWARENESS: Awareness = Awareness {
    sight_rate: 0.1,
    hear_bump: 0.3,
    decay: 0.01,
    suspicious_at: 0.3,
    alerted_at: 0.8,
    suspicious_exit: 0.3,
    alerted_exit: 0.8,
    angle_bias: 0.0,
};

pub(super) const DEFAULT_MOVEMENT: Movement = Movement {
    speed: 3.5,
    accel: 8.0,
    turn_rate: 360.0,
    radius: 0.35,
    height: 1.8,
    stealth: false,
    anims: None,
    controller: None,
};

/// The senses of a type that does not mention them.
pub(super) const DEFAULT_SENSES: Senses = Senses {
    sight: Some(SIGHT),
    hearing: Some(HEARING),
    wall_ahead: 0.0,
    awareness: AWARENESS,
    targets: Targets::Players,
    only: None,
    max_rays: 1,
    seen_max: None,
    forget: None,
    events: false,
};

const CONTROLLERS: [(&str, &[&str]); 3] = [
    ("follow-path", &["lookahead", "lookaheadGain", "grip", "minSpeed", "loop", "recover", "window", "arrive"]),
    (
        "flock",
        &[
            "neighbourRadius",
            "maxNeighbours",
            "separationRadius",
            "separation",
            "alignment",
            "cohesion",
            "goal",
            "arrive",
        ],
    ),
    ("crowd", &["neighbourRadius", "maxNeighbours", "separationRadius", "avoid", "horizon", "arrive"]),
];

impl<'j> Checker<'j> {
    pub fn settings(&mut self, root: &Object<'j>) {
        if self.is_thing {
            self.senses = Senses { sight: None, hearing: None, ..DEFAULT_SENSES };
            return;
        }
        let before = self.reader.diagnostics.len();
        if let Some(senses) = self.optional(root, "senses", Self::senses) {
            self.senses = senses;
        } else if root.get("senses").is_some() {
            self.declared.extend([Needs::Memory, Needs::SeenList]);
        }
        if let Some(movement) = self.optional(root, "movement", Self::movement) {
            self.movement = movement;
        } else if root.get("movement").is_some() {
            self.declared.insert(Needs::Controller);
        }
        self.settings_are_sound = !has_errors(&self.reader.diagnostics[before..]);
    }

    pub fn anims(&mut self, json: &'j Json, field: &str) -> Option<Vec<String>> {
        self.each(json, field, Self::owned_name)
    }

    pub fn owned_name(&mut self, json: &'j Json, field: &str) -> Option<String> {
        self.name(json, field).map(str::to_owned)
    }

    fn senses(&mut self, json: &'j Json, field: &str) -> Option<Senses> {
        let keys =
            ["sight", "hearing", "wallAhead", "awareness", "targets", "only", "maxRays", "seenMax", "memory", "events"];
        let senses = self.reader.object(json, field, &keys)?;
        self.declare_if_present(&senses, "memory", Needs::Memory);
        self.declare_if_present(&senses, "seenMax", Needs::SeenList);
        Some(Senses {
            sight: self.optional(&senses, "sight", Self::sight),
            hearing: self.optional(&senses, "hearing", Self::hearing),
            wall_ahead: self.optional(&senses, "wallAhead", Self::not_negative).unwrap_or(0.0),
            awareness: self.optional(&senses, "awareness", Self::awareness).unwrap_or(AWARENESS),
            targets: self.optional(&senses, "targets", Self::targets).unwrap_or(Targets::Players),
            only: self.optional(&senses, "only", Self::only),
            max_rays: self.optional(&senses, "maxRays", Self::max_rays).unwrap_or(1),
            seen_max: self.optional(&senses, "seenMax", Self::up_to_eight),
            forget: self.optional(&senses, "memory", |checker, json, field| {
                let memory = checker.switch(json, field, &["forget"])?;
                Some(checker.optional(&memory, "forget", Self::count).unwrap_or(600))
            }),
            events: self.optional(&senses, "events", Self::flag).unwrap_or(false),
        })
    }

    /// The settings of a sense, which is on by being named.
    fn switch(&mut self, json: &'j Json, field: &str, keys: &[&str]) -> Option<Object<'j>> {
        let Some(on) = json.as_bool() else {
            return self.reader.object(json, field, keys);
        };
        let help = if on { "write `{}` to turn it on with its defaults" } else { "leave the key out to turn it off" };
        self.fail(self.at(Code::WrongValue, json, format!("expected an object, got {on}")).help(help), field)
    }

    fn sight(&mut self, json: &'j Json, field: &str) -> Option<Sight> {
        let sight = self.switch(json, field, &["range", "fov", "eyeHeight", "closeRange", "minLight"])?;
        let cone = |checker: &mut Self, json, field: &str| {
            checker.reader.number_where(json, field, "> 0 and <= 360", |fov| fov > 0.0 && fov <= 360.0)
        };
        Some(Sight {
            range: self.optional(&sight, "range", Self::positive).unwrap_or(SIGHT.range),
            fov: self.optional(&sight, "fov", cone).unwrap_or(SIGHT.fov),
            eye_height: self.optional(&sight, "eyeHeight", Self::not_negative).unwrap_or(SIGHT.eye_height),
            close_range: self.optional(&sight, "closeRange", Self::not_negative).unwrap_or(0.0),
            min_light: self.optional(&sight, "minLight", Self::not_negative).unwrap_or(0.0),
        })
    }

    fn hearing(&mut self, json: &'j Json, field: &str) -> Option<Hearing> {
        let hearing = self.switch(json, field, &["scale", "kinds"])?;
        let kinds = self.optional(&hearing, "kinds", |checker, json, field| {
            let kinds = checker.reader.object(json, field, &NOISE_KINDS)?;
            Some(NOISE_KINDS.map(|kind| checker.optional(&kinds, kind, Self::not_negative).unwrap_or(1.0)))
        });
        let scale = self.optional(&hearing, "scale", Self::not_negative).unwrap_or(HEARING.scale);
        Some(Hearing { scale, kinds: kinds.unwrap_or(HEARING.kinds) })
    }

    fn awareness(&mut self, json: &'j Json, field: &str) -> Option<Awareness> {
        let keys = [
            "sightRate",
            "hearBump",
            "decay",
            "suspiciousAt",
            "alertedAt",
            "suspiciousExit",
            "alertedExit",
            "angleBias",
        ];
        let meter = self.switch(json, field, &keys)?;
        let before = self.reader.diagnostics.len();
        let mut level = |key, default| (key, self.optional(&meter, key, Self::fraction).unwrap_or(default));
        let (suspicious_at, alerted_at) =
            (level("suspiciousAt", AWARENESS.suspicious_at), level("alertedAt", AWARENESS.alerted_at));
        let (suspicious_exit, alerted_exit) =
            (level("suspiciousExit", suspicious_at.1), level("alertedExit", alerted_at.1));
        let order = [
            (suspicious_at, alerted_at),
            (suspicious_exit, suspicious_at),
            (alerted_exit, alerted_at),
            (suspicious_exit, alerted_exit),
        ];
        if self.reader.diagnostics.len() == before
            && let Some((low, high)) = order.into_iter().find(|(low, high)| low.1 > high.1)
        {
            let (key, message) = match meter.get(low.0) {
                Some(_) => (low.0, format!("must be a number <= {}, which is {}", high.0, high.1)),
                None => (high.0, format!("must be a number >= {}, which is {}", low.0, low.1)),
            };
            let at = meter.get(key).unwrap_or(json);
            self.report(
                self.at(Code::OutOfRange, at, message).help(format!("{} <= {} must hold", low.0, high.0)),
                &meter.field(key),
            );
        }
        Some(Awareness {
            sight_rate: self.optional(&meter, "sightRate", Self::not_negative).unwrap_or(AWARENESS.sight_rate),
            hear_bump: self.optional(&meter, "hearBump", Self::not_negative).unwrap_or(AWARENESS.hear_bump),
            decay: self.optional(&meter, "decay", Self::not_negative).unwrap_or(AWARENESS.decay),
            suspicious_at: suspicious_at.1,
            alerted_at: alerted_at.1,
            suspicious_exit: suspicious_exit.1,
            alerted_exit: alerted_exit.1,
            angle_bias: self.optional(&meter, "angleBias", Self::fraction).unwrap_or(AWARENESS.angle_bias),
        })
    }

    fn targets(&mut self, json: &'j Json, field: &str) -> Option<Targets> {
        let index = self.reader.choice(json, field, "targets", &["players", "players+others", "all"])?;
        Some([Targets::Players, Targets::PlayersAndOthers, Targets::All][index])
    }

    fn only(&mut self, json: &'j Json, field: &str) -> Option<Only> {
        let index = self.reader.choice(json, field, "relation", &["hostile", "friendly", "not-friendly"])?;
        self.require(Needs::Factions, "senses.only", json, field);
        Some([Only::Hostile, Only::Friendly, Only::NotFriendly][index])
    }

    fn max_rays(&mut self, json: &'j Json, field: &str) -> Option<u32> {
        let rays = self.ticks(json, field)?;
        if rays == 0 {
            let warning =
                self.at(Code::NoRays, json, "with no rays to test line of sight, the NPC never sees anything");
            self.report(warning.help("use 1 or more; for a blind NPC, leave `sight` and `maxRays` out"), field);
        }
        Some(rays)
    }

    fn up_to_eight(&mut self, json: &'j Json, field: &str) -> Option<u32> {
        self.reader.whole(json, field, 1..=8).map(|count| count as u32)
    }

    fn movement(&mut self, json: &'j Json, field: &str) -> Option<Movement> {
        let keys = ["speed", "accel", "turnRate", "radius", "height", "stealth", "anims", "controller"];
        let movement = self.reader.object(json, field, &keys)?;
        self.declare_if_present(&movement, "controller", Needs::Controller);
        let speed = self.optional(&movement, "speed", Self::not_negative).unwrap_or(DEFAULT_MOVEMENT.speed);
        Some(Movement {
            speed,
            accel: self.optional(&movement, "accel", Self::positive).unwrap_or(DEFAULT_MOVEMENT.accel),
            turn_rate: self.optional(&movement, "turnRate", Self::not_negative).unwrap_or(DEFAULT_MOVEMENT.turn_rate),
            radius: self.optional(&movement, "radius", Self::not_negative).unwrap_or(DEFAULT_MOVEMENT.radius),
            height: self.optional(&movement, "height", Self::positive).unwrap_or(DEFAULT_MOVEMENT.height),
            stealth: self.optional(&movement, "stealth", Self::flag).unwrap_or(false),
            anims: self.optional(&movement, "anims", |checker, json, field| {
                let anims = checker.reader.object(json, field, &["idle", "walk", "run", "runAbove"])?;
                let [idle, walk, run] =
                    ["idle", "walk", "run"].map(|key| checker.optional(&anims, key, Self::owned_name));
                let run_above = checker.optional(&anims, "runAbove", Self::not_negative).unwrap_or(0.6 * speed);
                Some(MovementAnims { idle, walk, run, run_above })
            }),
            controller: self.optional(&movement, "controller", Self::controller),
        })
    }

    fn controller(&mut self, json: &'j Json, field: &str) -> Option<Controller> {
        let members = self.reader.members(json, field)?;
        let keys: Vec<&str> = members.iter().map(|member| &*member.key).collect();
        let controller = self.reader.object(json, field, &keys[..keys.len().min(64)])?;
        let kinds = CONTROLLERS.map(|(kind, _)| kind);
        let kind = self
            .reader
            .required(&controller, "kind", |reader, json, field| reader.choice(json, field, "controller", &kinds))?;
        let (kind, params) = CONTROLLERS[kind];
        for stray in members.iter().filter(|member| &*member.key != "kind" && !params.contains(&&*member.key)) {
            let owner = CONTROLLERS.iter().find(|(_, params)| params.contains(&&*stray.key));
            let help = owner.map(|(owner, _)| format!("it is a parameter of {owner}"));
            let message = format!("{} is not a parameter of {kind} ({})", stray.key, list(params.iter().copied()));
            let error = self.at_range(Code::UnknownKey, stray.key_range, message).label("unknown parameter");
            let help = help.or_else(|| self.suggest(&stray.key, params.iter().copied()));
            self.report(error.maybe_help(help), &controller.field(&stray.key));
        }
        Some(match kind {
            "follow-path" => Controller::FollowPath(FollowPath {
                lookahead: self.optional(&controller, "lookahead", Self::positive).unwrap_or(6.0),
                lookahead_gain: self.optional(&controller, "lookaheadGain", Self::not_negative).unwrap_or(0.3),
                grip: self.optional(&controller, "grip", Self::positive).unwrap_or(12.0),
                min_speed: self.optional(&controller, "minSpeed", Self::not_negative).unwrap_or(1.5),
                looped: self.optional(&controller, "loop", Self::flag).unwrap_or(true),
                recover: self.optional(&controller, "recover", Self::not_negative).unwrap_or(20.0),
                window: self.optional(&controller, "window", Self::count).unwrap_or(6),
                arrive: self.optional(&controller, "arrive", Self::not_negative).unwrap_or(2.0),
            }),
            "flock" => Controller::Flock(Flock {
                neighbours: self.neighbours(&controller),
                separation: self.optional(&controller, "separation", Self::not_negative).unwrap_or(1.5),
                alignment: self.optional(&controller, "alignment", Self::not_negative).unwrap_or(1.0),
                cohesion: self.optional(&controller, "cohesion", Self::not_negative).unwrap_or(1.0),
                goal: self.optional(&controller, "goal", Self::not_negative).unwrap_or(0.6),
                arrive: self.optional(&controller, "arrive", Self::not_negative).unwrap_or(3.0),
            }),
            _ => Controller::Crowd(Crowd {
                neighbours: self.neighbours(&controller),
                avoid: self.optional(&controller, "avoid", Self::not_negative).unwrap_or(2.0),
                horizon: self.optional(&controller, "horizon", Self::positive).unwrap_or(1.5),
                arrive: self.optional(&controller, "arrive", Self::not_negative).unwrap_or(1.0),
            }),
        })
    }

    fn neighbours(&mut self, controller: &Object<'j>) -> Neighbours {
        Neighbours {
            radius: self.optional(controller, "neighbourRadius", Self::positive).unwrap_or(6.0),
            max: self.optional(controller, "maxNeighbours", Self::up_to_eight).unwrap_or(8),
            separation_radius: self.optional(controller, "separationRadius", Self::not_negative).unwrap_or(1.6),
        }
    }
}
