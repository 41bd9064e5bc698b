//! `senses`, with its ranges and defaults.

use super::checker::{Checker, Context};
use crate::diagnostic::Code;
use crate::json::{Json, Object, Range};
use crate::model::Tunable::Fixed;
use crate::model::{
    Awareness, Cone, DEFAULT_EYE_HEIGHT, Expr, Hearing, MAX_CONES, NOISE_KINDS, NodeId, Only, Senses, Sight, Targets,
    Tunable, Unary, Varying,
};
use crate::vocabulary::Needs;

const RANGE: f32 = 15.0;
const CONE: Cone = Cone { range: Fixed(RANGE), fov: Fixed(120.0), gain: Fixed(1.0), pitch: 0.0, vertical_fov: 180.0 };
const SIGHT: Sight = Sight {
    cones: [Some(CONE), None, None, None],
    max_range: RANGE,
    eye_height: DEFAULT_EYE_HEIGHT,
    close_range: Fixed(0.0),
    min_light: Fixed(0.0),
};
const HEARING: Hearing = Hearing { scale: Fixed(1.0), kinds: [1.0; 5], wall_loss: 0.0 };
const AWARENESS: Awareness = Awareness {
    sight_rate: Fixed(0.1),
    hear_bump: Fixed(0.3),
    decay: Fixed(0.01),
    suspicious_at: 0.3,
    alerted_at: 0.8,
    suspicious_exit: 0.3,
    alerted_exit: 0.8,
    angle_bias: 0.0,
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
    varying: Vec::new(),
};

impl<'j> Checker<'j> {
    pub fn senses(&mut self, json: &'j Json, field: &str) -> Option<Senses> {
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
            varying: std::mem::take(&mut self.senses.varying),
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
        let keys = ["range", "fov", "cones", "maxRange", "eyeHeight", "closeRange", "minLight"];
        let sight = self.switch(json, field, &keys)?;
        let cap = self.optional(&sight, "maxRange", Self::positive).or(sight.get("maxRange").map(|_| f32::MAX));
        let listed = match sight.get("cones").or(sight.misspelt("cones")) {
            Some(_) => self.cones(&sight, cap).unwrap_or(vec![CONE]),
            None => vec![self.cone(&sight, cap)],
        };
        let farthest = |cone: &Cone| if let Fixed(range) = cone.range { range } else { cap.unwrap_or(RANGE) };
        Some(Sight {
            cones: std::array::from_fn(|index| listed.get(index).copied()),
            max_range: listed.iter().map(farthest).fold(0.0, f32::max),
            eye_height: self.optional(&sight, "eyeHeight", Self::not_negative).unwrap_or(SIGHT.eye_height),
            close_range: self.optional(&sight, "closeRange", Self::amount_of_sense).unwrap_or(SIGHT.close_range),
            min_light: self.optional(&sight, "minLight", Self::amount_of_sense).unwrap_or(SIGHT.min_light),
        })
    }

    fn cones(&mut self, sight: &Object<'j>, cap: Option<f32>) -> Option<Vec<Cone>> {
        for (key, json) in ["range", "fov"].into_iter().filter_map(|key| Some((key, sight.get(key)?))) {
            let error = self.at(Code::WrongValue, json, format!("cones take the place of {key}"));
            self.report(error.help(format!("give each cone its own `{key}`")), &sight.field(key));
        }
        self.optional(sight, "cones", |checker, json, field| {
            checker.limit_list(json, field, MAX_CONES, "cones")?;
            checker.at_least_one(json, field, "cone", |checker, json, field| {
                let cone = checker.reader.object(json, field, &["range", "fov", "gain", "pitch", "verticalFov"])?;
                let pitch = checker.reader.optional(&cone, "pitch", |reader, json, field| {
                    reader.number_where(json, field, ">= -90 and <= 90", |pitch| pitch.abs() <= 90.0)
                });
                let vertical_fov = checker.reader.optional(&cone, "verticalFov", |reader, json, field| {
                    reader.number_where(json, field, "> 0 and <= 180", |fov| fov > 0.0 && fov <= 180.0)
                });
                Some(Cone {
                    gain: checker.optional(&cone, "gain", Self::amount_of_sense).unwrap_or(CONE.gain),
                    pitch: pitch.unwrap_or(CONE.pitch),
                    vertical_fov: vertical_fov.unwrap_or(CONE.vertical_fov),
                    ..checker.cone(&cone, cap)
                })
            })
        })
    }

    /// The `range` and `fov` of a cone, or of a sight that lists none. `cap` is the sight's `maxRange`.
    fn cone(&mut self, object: &Object<'j>, cap: Option<f32>) -> Cone {
        let most = cap.unwrap_or(f32::MAX);
        let range = self.optional(object, "range", |checker, json, field| {
            let range = checker.tunable(json, field, most, Self::positive)?;
            if cap.is_some() || matches!(range, Fixed(_)) {
                return Some(range);
            }
            let error = checker.at(Code::MissingKey, json, "a range that varies needs maxRange");
            checker.fail(error.help("add the most that it can be to `sight`, as in `maxRange: 30`"), field)
        });
        let fov = self.optional(object, "fov", |checker, json, field| {
            checker.tunable(json, field, 360.0, |checker, json, field| {
                checker.reader.number_where(json, field, "> 0 and <= 360", |fov| fov > 0.0 && fov <= 360.0)
            })
        });
        Cone { range: range.unwrap_or(Fixed(RANGE.min(most))), fov: fov.unwrap_or(CONE.fov), ..CONE }
    }

    fn amount_of_sense(&mut self, json: &'j Json, field: &str) -> Option<Tunable> {
        self.tunable(json, field, f32::MAX, Self::not_negative)
    }

    /// An expression of facts and props, or else whatever `plain` reads. Either is cut to `max`.
    fn tunable(
        &mut self,
        json: &'j Json,
        field: &str,
        max: f32,
        plain: impl FnOnce(&mut Self, &'j Json, &str) -> Option<f32>,
    ) -> Option<Tunable> {
        if json.get("$expr").is_none() {
            return plain(self, json, field).map(|number| Fixed(number.min(max)));
        }
        let first_new = self.nodes.table.len();
        let value = self.in_context(Context::Senses, |checker| checker.number_expr(json, field));
        if let Some(culprit) = (first_new..self.nodes.table.len()).find(|&node| self.looks_outward(node)) {
            return self.beyond_senses(self.nodes.notes[culprit].at, field);
        }
        self.senses.varying.push(Varying { name: field.to_owned(), value: value?, max });
        Some(Tunable::Varying(self.senses.varying.len() - 1))
    }

    /// Whether a node that was made of facts and props reads more than those.
    fn looks_outward(&self, node: NodeId) -> bool {
        use Unary::{EntityPos, EntityVel, Relation};
        matches!(self.expr_of(node), Expr::Random(_) | Expr::Of(..) | Expr::Unary(EntityPos | EntityVel | Relation, _))
    }

    pub fn beyond_senses<T>(&mut self, at: Range, field: &str) -> Option<T> {
        let error = self.at_range(Code::SenseScope, at, "a sense's setting can read only facts and props");
        self.fail(
            error.label("neither a fact nor a prop").help("copy it to a fact in `update`, and read the fact"),
            field,
        )
    }

    fn hearing(&mut self, json: &'j Json, field: &str) -> Option<Hearing> {
        let hearing = self.switch(json, field, &["scale", "kinds", "wallLoss"])?;
        let kinds = self.optional(&hearing, "kinds", |checker, json, field| {
            let kinds = checker.reader.object(json, field, &NOISE_KINDS)?;
            Some(NOISE_KINDS.map(|kind| checker.optional(&kinds, kind, Self::not_negative).unwrap_or(1.0)))
        });
        let scale = self.optional(&hearing, "scale", Self::amount_of_sense).unwrap_or(HEARING.scale);
        let wall_loss = self.optional(&hearing, "wallLoss", Self::fraction).unwrap_or(HEARING.wall_loss);
        Some(Hearing { scale, kinds: kinds.unwrap_or(HEARING.kinds), wall_loss })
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
            sight_rate: self.optional(&meter, "sightRate", Self::amount_of_sense).unwrap_or(AWARENESS.sight_rate),
            hear_bump: self.optional(&meter, "hearBump", Self::amount_of_sense).unwrap_or(AWARENESS.hear_bump),
            decay: self.optional(&meter, "decay", Self::amount_of_sense).unwrap_or(AWARENESS.decay),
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
}
