//! An action's arguments, checked against its row in the table of actions.

use super::checker::{Checker, all};
use super::expressions::Call;
use super::finds::is_find;
use super::values::Value;
use crate::diagnostic::Code;
use crate::json::Json;
use crate::model::{Audience, Expr, FactId, FactKind, NOISE_KINDS, NodeId, PropId, PropKind, QueryId, Scope, Type};
use crate::vocabulary::{ActionWord, Needs, Param, ParamKind};

/// A checked argument.
#[derive(Clone, Copy)]
enum Arg<'j> {
    Node(NodeId),
    /// A fact, a prop, a query, or a place in a list of names.
    Index(usize),
    Name(&'j str),
    Audience(Audience),
    Flag(bool),
    /// One that can be read only with the help of another argument.
    Unchecked(&'j Json),
}

/// The arguments that were given, by name.
pub(super) struct Args<'j>(Vec<(&'static str, Arg<'j>)>);

impl<'j> Args<'j> {
    fn get(&self, name: &str) -> Option<Arg<'j>> {
        self.0.iter().find(|(known, _)| *known == name).map(|&(_, arg)| arg)
    }

    pub fn node(&self, name: &str) -> Option<NodeId> {
        if let Arg::Node(node) = self.get(name)? { Some(node) } else { None }
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        if let Arg::Index(index) = self.get(name)? { Some(index) } else { None }
    }

    pub fn name(&self, name: &str) -> Option<String> {
        if let Arg::Name(text) = self.get(name)? { Some(text.to_owned()) } else { None }
    }

    pub fn unchecked(&self, name: &str) -> Option<&'j Json> {
        if let Arg::Unchecked(json) = self.get(name)? { Some(json) } else { None }
    }

    /// Everyone, unless another audience is given.
    pub fn audience(&self, name: &str) -> Audience {
        if let Some(Arg::Audience(audience)) = self.get(name) { audience } else { Audience::All }
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        if let Arg::Flag(on) = self.get(name)? { Some(on) } else { None }
    }
}

impl<'j> Checker<'j> {
    pub fn arguments(&mut self, word: &ActionWord, call: &Call<'j>, field: &str) -> Option<Args<'j>> {
        let signature = || word.signature();
        let most = word.params.len() + usize::from(!word.options.is_empty());
        let mut is_sound = self.no_extra_arguments(call, most, signature, field).is_some();
        // With an argument missing there is no telling which of the others is which.
        for (index, param) in
            word.params.iter().enumerate().filter(|(index, param)| param.required && call.arg(*index).is_none())
        {
            self.required_argument(call, index, param.name, signature, &format!("{field}.{}", param.name))?;
        }
        let mut given: Vec<(&Param, &'j Json)> =
            word.params.iter().enumerate().filter_map(|(index, param)| Some((param, call.arg(index)?))).collect();
        if let Some(json) = call.arg(word.params.len()).filter(|_| !word.options.is_empty()) {
            let before = self.reader.diagnostics.len();
            let keys: Vec<&str> = word.options.iter().map(|option| option.name).collect();
            let options = self.reader.object(json, field, &keys);
            is_sound &= self.reader.diagnostics.len() == before;
            given.extend(word.options.iter().filter_map(|option| Some((option, options.as_ref()?.get(option.name)?))));
        }
        let args = all(given
            .into_iter()
            .map(|(param, json)| Some((param.name, self.argument(param, json, &format!("{field}.{}", param.name))?))));
        args.filter(|_| is_sound).map(Args)
    }

    fn argument(&mut self, param: &Param, json: &'j Json, field: &str) -> Option<Arg<'j>> {
        Some(match param.kind {
            ParamKind::Number => Arg::Node(self.number_expr(json, field)?),
            ParamKind::Speed => Arg::Node(self.speed(json, field)?),
            ParamKind::Point => Arg::Node(self.point_expr(json, field)?),
            ParamKind::Entity => Arg::Node(self.typed(json, field, Type::Entity, "value")?),
            ParamKind::Target => Arg::Node(self.target_expr(json, field)?),
            ParamKind::Route => Arg::Index(self.route(json, field)?),
            ParamKind::IntFact | ParamKind::PointFact => Arg::Index(self.own_fact(param, json, field)?),
            ParamKind::Query => Arg::Index(self.position_query(json, field)?),
            ParamKind::Name => Arg::Name(self.name(json, field)?),
            ParamKind::Anim if json.as_str().is_some() => Arg::Name(self.name(json, field)?),
            ParamKind::Anim => {
                let number = self.number_expr(json, field)?;
                self.require(Needs::Anims, "playAnim with a number", json, field);
                Arg::Node(number)
            }
            ParamKind::NoiseKind => Arg::Index(self.reader.choice(json, field, "noise kind", &NOISE_KINDS)?),
            ParamKind::Recipient if json.as_str().is_none() => {
                Arg::Node(self.typed(json, field, Type::Entity, "value")?)
            }
            ParamKind::Audience => Arg::Audience(self.audience(json, field, "signal")?),
            ParamKind::Recipient => Arg::Audience(self.audience(json, field, "message")?),
            ParamKind::Flag => Arg::Flag(self.flag(json, field)?),
            ParamKind::Message => Arg::Index(self.message_id(json, field)?),
            ParamKind::HostArgs | ParamKind::Payload | ParamKind::MessageWithPayload => Arg::Unchecked(json),
        })
    }

    /// Who a `what`, a signal or a message, is sent to.
    fn audience(&mut self, json: &'j Json, field: &str, what: &str) -> Option<Audience> {
        let index = self.reader.choice(json, field, "audience", &["all", "group", "faction"])?;
        let audience = [Audience::All, Audience::Group, Audience::Faction][index];
        match audience {
            Audience::All => {}
            Audience::Group => self.require(Needs::Group, &format!("a {what} to the group"), json, field),
            Audience::Faction => self.require(Needs::Factions, &format!("a {what} to the faction"), json, field),
        }
        Some(audience)
    }

    fn position_query(&mut self, json: &'j Json, field: &str) -> Option<QueryId> {
        let query = self.query_reference(json, field)?;
        if !is_find(self.query_names.declared[query].json) {
            return Some(query);
        }
        let name = self.query_names.declared[query].name;
        let error = self.at(Code::TypeMismatch, json, format!("the answer of {name} is an entity, not a point"));
        self.fail(error.help(format!("write `query.{name}.pos` to the fact with `task.set`")), field)
    }

    fn speed(&mut self, json: &'j Json, field: &str) -> Option<NodeId> {
        let node = self.number_expr(json, field)?;
        let cap = self.movement.speed;
        let (speed, prop) = match *self.expr_of(node) {
            Expr::Number(speed) => (speed, None),
            Expr::Prop(prop) => match self.props[prop].kind {
                PropKind::Number(speed) => (speed, Some(prop)),
                _ => return Some(node),
            },
            _ => return Some(node),
        };
        if speed <= cap || !self.settings_are_sound || prop.is_some_and(|prop| !self.warned_speeds.insert(prop)) {
            return Some(node);
        }
        let message = format!("asks for {speed} m/s, but movement.speed caps it at {cap}");
        let warning = self.at(Code::SpeedCapped, json, message).label(format!("this is {speed}"));
        let warning = self.with_declaration(warning, Value::Node(node));
        let warning = match self.written_at(&["movement", "speed"]) {
            Some(cap) => warning
                .related(self.span(cap.value.range), "the cap")
                .help(format!("raise it to {speed}, or ask for less")),
            None => warning.help(format!("{cap} is the default: add `movement: {{ speed: {speed} }}` to the type")),
        };
        self.report(warning, field);
        Some(node)
    }

    fn route(&mut self, json: &'j Json, field: &str) -> Option<PropId> {
        match self.value(json, field)? {
            Value::Route(prop) => Some(prop),
            _ if json.get("$mistake").is_some() => self.reader.expected(json, field, "a route"),
            other => {
                let error = self.at(Code::TypeMismatch, json, "value: expected a route prop").label("not a route");
                let help = "declare `route: t.route([...])` in `props`, and pass `prop.route`";
                self.fail(self.with_declaration(error.help(help), other), field)
            }
        }
    }

    /// The fact that an action writes by itself.
    fn own_fact(&mut self, param: &Param, json: &'j Json, field: &str) -> Option<FactId> {
        let wanted = if param.kind == ParamKind::IntFact { "int" } else { "point" };
        let value = self.value(json, field)?;
        let expr = if let Value::Node(node) = value { Some(self.expr_of(node)) } else { None };
        let fact = match expr {
            Some(&Expr::Fact(fact)) => fact,
            _ if json.get("$mistake").is_some() => return self.reader.expected(json, field, "a fact"),
            _ => {
                let error = self.at(
                    Code::NotAFact,
                    json,
                    format!("{} must be written as fact.<name>, since the action writes it", param.name),
                );
                return self.fail(
                    error.label("not a fact").help(format!("declare a fact with `t.{wanted}()`, and pass it")),
                    field,
                );
            }
        };
        let fits = match self.facts[fact].kind {
            FactKind::Number { whole: true, .. } => param.kind == ParamKind::IntFact,
            FactKind::Point(_) => param.kind == ParamKind::PointFact,
            _ => false,
        };
        if fits && self.facts[fact].scope == Scope::Own {
            return Some(fact);
        }
        let message =
            format!("{} must be one of the NPC's own {wanted} facts, and {} is not", param.name, self.facts[fact].name);
        let error = self.at(Code::NotAFact, json, message).help(format!("declare it as `t.{wanted}()`"));
        self.fail(self.with_declaration(error, value), field)
    }
}
