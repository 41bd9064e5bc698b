//! A type's settings, with the ranges and defaults of `movement` and `anims`.

use super::checker::Checker;
use super::senses::DEFAULT_SENSES;
use crate::diagnostic::{Code, has_errors, list};
use crate::json::{Json, Object};
use crate::model::{Avoid, Controller, Crowd, Flock, FollowPath, Movement, MovementAnims, Neighbours, Senses};
use crate::vocabulary::Needs;

pub(super) const DEFAULT_MOVEMENT: Movement = Movement {
    speed: 3.5,
    accel: 8.0,
    turn_rate: 360.0,
    radius: 0.35,
    height: 1.8,
    stealth: false,
    anims: None,
    controller: None,
    areas: Vec::new(),
    avoid: None,
    drag: 20.0,
    is_fixed: false,
    fly: 0.0,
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

    pub fn up_to_eight(&mut self, json: &'j Json, field: &str) -> Option<u32> {
        self.reader.whole(json, field, 1..=8).map(|count| count as u32)
    }

    fn movement(&mut self, json: &'j Json, field: &str) -> Option<Movement> {
        let keys = [
            "speed",
            "accel",
            "turnRate",
            "radius",
            "height",
            "stealth",
            "anims",
            "controller",
            "areas",
            "avoid",
            "drag",
            "fixed",
            "fly",
        ];
        let movement = self.reader.object(json, field, &keys)?;
        self.declare_if_present(&movement, "controller", Needs::Controller);
        let speed = self.optional(&movement, "speed", Self::not_negative).unwrap_or(DEFAULT_MOVEMENT.speed);
        let fly = self.optional(&movement, "fly", Self::not_negative).unwrap_or(0.0);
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
            areas: self.optional(&movement, "areas", Self::areas).unwrap_or_default(),
            avoid: self.optional(&movement, "avoid", |checker, json, field| checker.avoid(json, field, fly > 0.0)),
            drag: self.optional(&movement, "drag", Self::positive).unwrap_or(DEFAULT_MOVEMENT.drag),
            is_fixed: self.optional(&movement, "fixed", Self::flag).unwrap_or(false),
            fly,
        })
    }

    fn avoid(&mut self, json: &'j Json, field: &str, flies: bool) -> Option<Avoid> {
        let usual = Avoid { layer: if flies { "air" } else { "ground" }.to_owned(), mass: 1.0 };
        if let Some(on) = json.as_bool() {
            return on.then_some(usual);
        }
        let avoid = self.reader.object(json, field, &["layer", "mass"])?;
        Some(Avoid {
            layer: self.optional(&avoid, "layer", Self::owned_name).unwrap_or(usual.layer),
            mass: self.optional(&avoid, "mass", Self::positive).unwrap_or(usual.mass),
        })
    }

    fn controller(&mut self, json: &'j Json, field: &str) -> Option<Controller> {
        let members = self.reader.members(json, field)?;
        // Which keys are right depends on `kind`, so they are judged below.
        let controller = Object::new(json, field);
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
