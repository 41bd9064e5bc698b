//! Every `act.NAME(...)`.

use crate::model::{ActionKind, Slot};

pub struct ActionWord {
    pub name: &'static str,
    pub kind: ActionKind,
    pub params: &'static [Param],
    /// The keys of an object that may follow the params.
    pub options: &'static [Param],
    /// The slots that take it besides `move`, which takes every action.
    pub slots: &'static [Slot],
    /// Whether, as a leaf of a task, it ends in the think that starts it.
    pub instant: bool,
}

#[derive(Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub kind: ParamKind,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Number,
    /// A number that `movement.speed` caps.
    Speed,
    Point,
    Entity,
    /// A point or an entity.
    Target,
    Route,
    IntFact,
    PointFact,
    Query,
    Name,
    /// A name, or a number that picks from `anims`.
    Anim,
    NoiseKind,
    Audience,
    Flag,
    /// An object with a value for each param of the host action.
    HostArgs,
    Message,
    /// An object with values for some of the message's fields.
    Payload,
    /// An audience, or an entity.
    Recipient,
    /// `[message, payload]`.
    MessageWithPayload,
}

impl ActionWord {
    pub fn find(name: &str) -> Option<&'static Self> {
        ACTIONS.iter().find(|action| action.name == name)
    }

    pub fn fits(&self, slot: Slot) -> bool {
        slot == Slot::Move || self.slots.contains(&slot)
    }

    /// Whether, as a leaf of a task, it occupies a slot while it runs.
    pub fn claims_slot(&self) -> bool {
        !self.instant && !matches!(self.kind, ActionKind::Wait | ActionKind::Host | ActionKind::Cross)
    }

    /// Its name in `me.doing`.
    pub fn doing_name(&self) -> &'static str {
        self.name.split('.').next().unwrap_or(self.name)
    }

    /// How it is called, such as `act.moveTo(target, speed, { stealth }?)`.
    pub fn signature(&self) -> String {
        let param = |param: &Param| format!("{}{}", param.name, if param.required { "" } else { "?" });
        let mut parts: Vec<String> = self.params.iter().map(param).collect();
        if !self.options.is_empty() {
            let keys: Vec<&str> = self.options.iter().map(|option| option.name).collect();
            parts.push(format!("{{ {} }}?", keys.join(", ")));
        }
        format!("act.{}({})", self.name, parts.join(", "))
    }

    const fn new(name: &'static str, kind: ActionKind, params: &'static [Param]) -> Self {
        Self { name, kind, params, options: &[], slots: &[], instant: false }
    }

    const fn options(self, options: &'static [Param]) -> Self {
        Self { options, ..self }
    }

    const fn slots(self, slots: &'static [Slot]) -> Self {
        Self { slots, ..self }
    }

    const fn instant(self) -> Self {
        Self { instant: true, ..self }
    }
}

const fn need(name: &'static str, kind: ParamKind) -> Param {
    Param { name, kind, required: true }
}

const fn may(name: &'static str, kind: ParamKind) -> Param {
    Param { name, kind, required: false }
}

pub static ACTIONS: &[ActionWord] = {
    use ActionKind as Kind;
    use ActionWord as Word;
    use ParamKind::*;
    use Slot::{Aim, Upper, Voice};
    const TARGET: Param = need("target", Target);
    const SPEED: Param = need("speed", Speed);
    const ROUTE: Param = need("route", Route);
    const INDEX: Param = need("index", IntFact);
    const INTO: Param = need("into", PointFact);
    const CENTER: Param = need("center", Point);
    const RADIUS: Param = need("radius", Number);
    const NAME: Param = need("name", Name);
    const STEALTH: Param = may("stealth", Flag);
    &[
        Word::new("idle", Kind::Idle, &[]).slots(&[Aim, Upper, Voice]),
        Word::new("moveTo", Kind::MoveTo, &[TARGET, SPEED]).options(&[STEALTH]),
        Word::new("face", Kind::Face, &[TARGET]).slots(&[Aim]),
        Word::new("wait", Kind::Wait, &[need("ticks", Number)]),
        Word::new("fleeFrom", Kind::FleeFrom, &[TARGET, need("distance", Number), SPEED])
            .options(&[may("route", Flag), STEALTH]),
        Word::new(
            "attack",
            Kind::Attack,
            &[need("entity", Entity), need("range", Number), need("cooldownTicks", Number)],
        )
        .options(&[may("keepCooldown", Flag), may("lineOfSight", Flag), may("send", MessageWithPayload)])
        .slots(&[Upper]),
        Word::new("findPoint.randomAround", Kind::FindPoint, &[CENTER, RADIUS, INTO]).instant(),
        Word::new("findPoint.nextWaypoint", Kind::FindPoint, &[ROUTE, INDEX, INTO]).instant(),
        Word::new("findPoint.fromQuery", Kind::FindPoint, &[need("query", Query), INTO]).instant(),
        Word::new("playAnim", Kind::PlayAnim, &[need("state", Anim)]).slots(&[Upper]),
        Word::new("patrol", Kind::Patrol, &[ROUTE, INDEX, SPEED]).options(&[may("pause", Number), STEALTH]),
        Word::new("wander", Kind::Wander, &[CENTER, RADIUS, SPEED]).options(&[STEALTH]),
        Word::new("emitNoise", Kind::EmitNoise, &[need("loudness", Number), may("kind", NoiseKind)])
            .slots(&[Voice])
            .instant(),
        Word::new("custom", Kind::Custom, &[NAME, may("arg", Number)]).slots(&[Upper, Voice]).instant(),
        Word::new("drive", Kind::Drive, &[SPEED]).options(&[
            may("route", Route),
            may("index", IntFact),
            may("to", Target),
        ]),
        Word::new("signal", Kind::Signal, &[NAME])
            .options(&[may("to", Audience), may("radius", Number)])
            .slots(&[Voice])
            .instant(),
        Word::new("send", Kind::Send, &[need("message", Message), may("payload", Payload)])
            .options(&[may("to", Recipient), may("radius", Number)])
            .slots(&[Voice])
            .instant(),
        Word::new("cross", Kind::Cross, &[SPEED]),
        Word::new("open", Kind::Open, &[may("door", Entity)]).slots(&[Upper]).instant(),
        Word::new("shut", Kind::Shut, &[may("door", Entity)]).slots(&[Upper]).instant(),
        Word::new("host", Kind::Host, &[NAME, may("args", HostArgs)]).slots(&[Aim, Upper, Voice]),
    ]
};
