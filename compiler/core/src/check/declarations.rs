//! `t.num(...)` and its kin: facts, props and the params of host actions.

use super::MAX_DECLARATIONS;
use super::checker::{Checker, all};
use super::fields::{Field, MAX_FIELDS, names_and_kinds};
use super::names::EnumId;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Member, Object};
use crate::math::TICKS_PER_SECOND;
use crate::model::{Fact, FactKind, HostAction, MAX_INT, Point, Prop, PropKind, Scope};
use crate::vocabulary::Needs;

const FACT_TYPES: &[&str] = &["num", "int", "bool", "enum", "entity", "point"];
const PROP_TYPES: &[&str] = &["num", "int", "bool", "enum", "entity", "route", "place"];

impl<'j> Checker<'j> {
    pub fn facts(&mut self, json: &'j Json, field: &str) -> Option<()> {
        self.fact_names.unreadable = true;
        for member in self.declarations(json, field)? {
            let field = &format!("{field}.{}", member.key);
            match (self.fact_names.position(&member.key), self.fact(member, field)) {
                (None, fact) => self.add_fact(member, fact),
                (Some(of_trait), Some(fact)) => self.redeclare(of_trait, member, fact, field),
                (Some(_), None) => {}
            }
        }
        self.fact_names.unreadable = self.has_unread_traits;
        Some(())
    }

    /// `fact` is none if its declaration has a mistake.
    pub fn add_fact(&mut self, member: &'j Member, fact: Option<(FactKind, Scope)>) {
        if self.facts.len() == MAX_DECLARATIONS {
            let message = format!("a type can have at most {MAX_DECLARATIONS} facts, counting those of its traits");
            self.report(
                self.at_range(Code::TooLarge, member.key_range, message).label("this is one too many"),
                "facts",
            );
        }
        self.fact_names.add(member, fact.is_none());
        let (kind, scope) = fact.unwrap_or((FactKind::Entity, Scope::Own));
        if let Some(id) = self.enum_of(member, &kind) {
            self.enums.of_fact.insert(self.facts.len(), id);
        }
        self.facts.push(Fact { name: member.key.to_string(), kind, scope });
    }

    pub fn props(&mut self, json: &'j Json, field: &str) -> Option<()> {
        self.prop_names.unreadable = true;
        for member in self.declarations(json, field)? {
            let field = format!("{field}.{}", member.key);
            self.refuse_reserved(member, &field);
            let kind = self.prop(member, &field);
            if let Some(PropKind::LikeFact(kind)) = &kind
                && let Some(id) = self.enum_of(member, kind)
            {
                self.enums.of_prop.insert(self.props.len(), id);
            }
            self.prop_names.add(member, kind.is_none());
            self.props.push(Prop { name: member.key.to_string(), kind: kind.unwrap_or(PropKind::Number(0.0)) });
        }
        self.prop_names.unreadable = false;
        Some(())
    }

    pub fn host_actions(&mut self, json: &'j Json, field: &str) -> Option<()> {
        self.host_names.unreadable = true;
        for action in self.declarations(json, field)? {
            let params = self.host_params(&action.value, &format!("{field}.{}", action.key));
            self.host_names.add(action, params.is_none());
            let params = params.unwrap_or_default();
            self.host_actions.push(HostAction { name: action.key.to_string(), params: names_and_kinds(&params) });
            self.host_params.push(params.into());
        }
        self.host_names.unreadable = false;
        Some(())
    }

    fn host_params(&mut self, json: &'j Json, field: &str) -> Option<Vec<Field>> {
        let params = self.declarations_up_to(json, field, MAX_FIELDS, "arguments of a host action")?;
        all(params.iter().map(|param| {
            let kind = self.plain_kind(param, &format!("{field}.{}", param.key), "an argument")?;
            Some(self.declare_field(param, kind))
        }))
    }

    pub fn enum_of(&mut self, declared: &Member, kind: &FactKind) -> Option<EnumId> {
        let FactKind::Enum { members, .. } = kind else { return None };
        Some(self.enums.add(&declared.key, members.clone(), Some(declared.value.range)))
    }

    pub fn fact(&mut self, member: &'j Member, field: &str) -> Option<(FactKind, Scope)> {
        let kind = self.kind(member, field, "a fact", true)?;
        let Some(scope) = member.value.get("scope").filter(|scope| !scope.is_null()) else {
            return Some((kind, Scope::Own));
        };
        let scope = [Scope::Faction, Scope::World][self.reader.choice(scope, field, "scope", &["faction", "world"])?];
        if scope == Scope::Faction {
            self.require(Needs::Factions, "a faction fact", &member.value, field);
        }
        let (message, help) = match kind {
            FactKind::Entity | FactKind::Point(_) => (
                "points and entities cannot be shared",
                "share a number, a bool or an enum; a point can be three numbers",
            ),
            FactKind::Number { per_second, .. } if per_second != 0.0 => {
                ("a shared fact cannot have a rate", "remove `perSecond`, or make the fact the NPC's own")
            }
            _ => return Some((kind, scope)),
        };
        self.fail(self.at(Code::InvalidDeclaration, &member.value, message).help(help), field)
    }

    /// The type that `json` declares, if it is one of the `types` that `owner` may have.
    fn declared_type(&mut self, json: &'j Json, field: &str, owner: &str, types: &[&str]) -> Option<&'j str> {
        let Some(name) = json.get("type").and_then(Json::as_str) else {
            let example = json.as_bool().map(|_| "bool").or(json.as_f64().map(|_| "num"));
            let help = example.map(|example| format!("write `t.{example}({})`", json.describe()));
            return self.fail(self.reader.unexpected(json, "a declaration").maybe_help(help), field);
        };
        if types.contains(&name) {
            return Some(name);
        }
        let help = match name {
            "place" => Some("use `t.point`, or move it to `props`".into()),
            "route" => Some("move it to `props`".into()),
            "point" => Some("use `t.place`".into()),
            "float" | "number" => Some("use `t.num`".into()),
            _ => self.suggest(name, types.iter().copied()),
        };
        let message = format!("{owner} cannot be t.{name} ({})", list(types.iter().copied()));
        self.fail(self.at(Code::InvalidDeclaration, json, message).maybe_help(help), field)
    }

    /// The kind of an `owner` that is not a fact, and so has no scope, rate or bounds.
    pub fn plain_kind(&mut self, member: &'j Member, field: &str, owner: &str) -> Option<FactKind> {
        self.kind(member, field, owner, false)
    }

    fn kind(&mut self, member: &'j Member, field: &str, owner: &str, is_fact: bool) -> Option<FactKind> {
        let json = &member.value;
        let ty = self.declared_type(json, field, owner, FACT_TYPES)?;
        let keys: &[&str] = match ty {
            "num" | "int" if is_fact => &["default", "perSecond", "min", "max"],
            "enum" => &["default", "values"],
            "entity" => &[],
            _ => &["default"],
        };
        let declaration =
            self.reader.object_ignoring(json, field, keys, if is_fact { &["type", "scope"] } else { &["type"] })?;
        let default = declaration.get("default");
        Some(match ty {
            "num" | "int" => self.number_kind(&declaration, ty == "int", field),
            "bool" => FactKind::Bool(default.and_then(|json| self.flag(json, field)).unwrap_or(false)),
            "enum" => {
                let values =
                    |checker: &mut Self, json, _: &str| checker.unique_names(json, field, "member", MAX_DECLARATIONS);
                let members = self.required(&declaration, "values", values)?;
                let default = default.and_then(|default| {
                    let id = self.enums.add(&member.key, members.clone(), None);
                    self.member(id, default, field)
                });
                FactKind::Enum { members, default: default.unwrap_or(0) }
            }
            "entity" => FactKind::Entity,
            _ => FactKind::Point(default.and_then(|json| self.point(json, field)).unwrap_or_default()),
        })
    }

    fn number_kind(&mut self, declaration: &Object<'j>, whole: bool, field: &str) -> FactKind {
        let read = |checker: &mut Self, json: &'j Json, field: &str| match whole {
            true => checker.reader.whole(json, field, 0..=MAX_INT as i64).map(|number| number as f32),
            false => checker.number(json, field),
        };
        let (lowest, highest) = if whole { (0.0, MAX_INT) } else { (f32::MIN, f32::MAX) };
        let (low, high) = (self.optional(declaration, "min", read), self.optional(declaration, "max", read));
        let (min, mut max) = (low.unwrap_or(lowest), high.unwrap_or(highest));
        if min > max {
            let error = self.at_range(
                Code::OutOfRange,
                declaration.key_range("max"),
                format!("must be at least min, which is {min}"),
            );
            self.report(error, &declaration.field("max"));
            max = highest;
        }
        let written = declaration.get("default");
        // Adding 0 turns -0 into 0, as storing it in a fact would.
        let default = written.and_then(|json| read(self, json, field)).map(|default| default + 0.0);
        if let (Some(json), Some(default)) = (written, default)
            && !(min..=max).contains(&default)
        {
            let bound =
                if default < min { format!("below min, which is {min}") } else { format!("above max, which is {max}") };
            self.report(self.at(Code::OutOfRange, json, format!("the default {default} is {bound}")), field);
        }
        let default = default.unwrap_or(0.0).clamp(min, max);
        let per_second = self.optional(declaration, "perSecond", Self::number).unwrap_or(0.0);
        if per_second != 0.0 {
            self.warn_if_rate_is_lost(declaration, per_second, whole, [Some(default), low, high]);
        }
        FactKind::Number { default, whole, min, max, per_second }
    }

    fn warn_if_rate_is_lost(
        &mut self,
        declaration: &Object<'j>,
        per_second: f32,
        whole: bool,
        values: [Option<f32>; 3],
    ) {
        let step = per_second / TICKS_PER_SECOND;
        let (message, help) = if whole && step.fract() != 0.0 {
            let outcome = if step > 0.0 && step < 1.0 {
                "never changes".into()
            } else {
                format!("changes by {} a tick", step.floor())
            };
            (
                format!("an int is rounded down on every tick, so at {per_second} a second it {outcome}"),
                "declare it with `t.num`",
            )
        } else if let Some(value) = values.into_iter().flatten().find(|&value| value + step == value) {
            let message = format!("a rate of {per_second} a second is too small to change the value {value}");
            (message, "numbers keep about 7 digits: use a smaller range, or a faster rate")
        } else {
            return;
        };
        let warning = self.at_range(Code::RateTooSmall, declaration.key_range("perSecond"), message);
        self.report(
            warning.label(format!("this adds {step} on each tick")).help(help),
            &declaration.field("perSecond"),
        );
    }

    fn prop(&mut self, member: &'j Member, field: &str) -> Option<PropKind> {
        let json = &member.value;
        let ty = self.declared_type(json, field, "a prop", PROP_TYPES)?;
        if json.get("scope").is_some() {
            let error = self.at(Code::InvalidDeclaration, json, "a prop cannot be shared");
            return self.fail(error.help("move it to `facts`"), field);
        }
        if matches!(ty, "int" | "bool" | "enum" | "entity") {
            return self.plain_kind(member, field, "a prop").map(PropKind::LikeFact);
        }
        let default = self.reader.object_ignoring(json, field, &["default"], &["type"])?.get("default");
        Some(match ty {
            "num" => PropKind::Number(default.and_then(|json| self.number(json, field)).unwrap_or(0.0)),
            "place" => PropKind::Place(default.and_then(|json| self.point(json, field)).unwrap_or_default()),
            _ => PropKind::Route(default.and_then(|json| self.route_points(json, field)).unwrap_or_default()),
        })
    }

    fn route_points(&mut self, json: &'j Json, field: &str) -> Option<Vec<Point>> {
        if self.reader.array(json, field)?.first().is_some_and(|first| first.as_f64().is_some()) {
            let error = self.at(Code::WrongValue, json, "expected a list of points, got a list of numbers");
            return self.fail(error.help("a route is written `[[0, 0, 0], [5, 0, 0]]`"), field);
        }
        self.each(json, field, Self::point)
    }

    fn point(&mut self, json: &'j Json, field: &str) -> Option<Point> {
        self.reader.numbers(json, field).map(|point| point.map(|axis| axis + 0.0))
    }

    fn refuse_reserved(&mut self, prop: &Member, field: &str) {
        let (block, reading) = match &*prop.key {
            "faction" => ("factions", "me.faction"),
            "group" => ("group", "group.rank"),
            "role" => ("group", "me.role"),
            _ => return,
        };
        if let Some(declared) = self.written_at(&[block]) {
            let error = self
                .at_range(
                    Code::ReservedProp,
                    prop.key_range,
                    format!("the prop {} is reserved in a type with {block}", prop.key),
                )
                .related(self.span(declared.key_range), "this gives the type that prop already")
                .help(format!("remove it: a scene can set it all the same, and rules read `{reading}`"));
            self.report(error, field);
        }
    }
}
