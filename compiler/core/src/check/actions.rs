//! `act.NAME(...)`: its arguments against the table of actions, and the slot it is put in.

use super::checker::{Checker, Context, all};
use super::expressions::Call;
use super::values::Value;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Range};
use crate::model::{
    Action, Anim, Audience, Controller, Expr, FactId, FactKind, NOISE_KINDS, NodeId, Payload, PropId, PropKind,
    Recipient, Scope, Slot, Strike, Type,
};
use crate::vocabulary::{ACTIONS, ActionWord, Needs, Param, ParamKind};

const AUDIENCES: [Audience; 3] = [Audience::All, Audience::Group, Audience::Faction];

/// What each param adds to the size of the type's tasks, since one that is left to its default takes no IR.
const BYTES_PER_HOST_PARAM: usize = 16;

/// A checked argument.
#[derive(Clone, Copy)]
enum Arg<'j> {
    Node(NodeId),
    /// A fact, a prop, a query, or a place in a list of names.
    Index(usize),
    Name(&'j str),
    Flag(bool),
    Unchecked(&'j Json),
}

/// The arguments that were given, by name.
struct Args<'j>(Vec<(&'static str, Arg<'j>)>);

impl<'j> Args<'j> {
    fn get(&self, name: &str) -> Option<Arg<'j>> {
        self.0.iter().find(|(known, _)| *known == name).map(|&(_, arg)| arg)
    }

    fn node(&self, name: &str) -> Option<NodeId> {
        if let Arg::Node(node) = self.get(name)? { Some(node) } else { None }
    }

    fn index(&self, name: &str) -> Option<usize> {
        if let Arg::Index(index) = self.get(name)? { Some(index) } else { None }
    }

    fn name(&self, name: &str) -> Option<String> {
        if let Arg::Name(text) = self.get(name)? { Some(text.to_owned()) } else { None }
    }

    fn unchecked(&self, name: &str) -> Option<&'j Json> {
        if let Arg::Unchecked(json) = self.get(name)? { Some(json) } else { None }
    }

    fn flag(&self, name: &str) -> Option<bool> {
        if let Arg::Flag(on) = self.get(name)? { Some(on) } else { None }
    }
}

impl<'j> Checker<'j> {
    pub fn action_word(&mut self, call: &Call<'j>, field: &str) -> Option<&'static ActionWord> {
        ActionWord::find(call.name).or_else(|| {
            let known = ACTIONS.iter().map(|word| word.name);
            let help = match self.host_names.position(call.name) {
                Some(_) => format!("a host action is written `act.host(\"{}\", {{ ... }})`", call.name),
                None => {
                    self.suggest(call.name, known.clone()).unwrap_or_else(|| format!("the actions are {}", list(known)))
                }
            };
            let error = self.at(Code::UnknownAction, call.name_json, format!("unknown action primitive {}", call.name));
            self.fail(error.label("not an action").help(help), &format!("{field}.a"))
        })
    }

    /// Reports an action that `slot`, chosen at `chosen_at`, does not take.
    pub fn fit_slot(
        &mut self,
        word: &ActionWord,
        call: &Call<'j>,
        slot: Slot,
        chosen_at: Option<Range>,
        field: &str,
    ) -> Option<()> {
        if word.fits(slot) {
            return Some(());
        }
        let takes = ACTIONS.iter().filter(|word| word.fits(slot) && word.name != "host").map(|word| word.name);
        let message = format!("slot {} takes {} (got {})", slot.name(), list(takes), word.name);
        let mut error =
            self.at(Code::WrongSlot, call.json, message).label(format!("not an action of the {} slot", slot.name()));
        if let Some(chosen_at) = chosen_at {
            error = error.related(self.span(chosen_at), "the slot is chosen here");
        }
        let homes: Vec<&str> = std::iter::once(&Slot::Move).chain(word.slots).map(|slot| slot.name()).collect();
        self.fail(
            error.help(format!("{} belongs in the {} slot", word.name, homes.join(" or "))),
            &format!("{field}.a"),
        )
    }

    pub fn action(&mut self, word: &'static ActionWord, call: &Call<'j>, field: &str) -> Option<Action> {
        let args = self.arguments(word, call, field)?;
        let stealth = args.flag("stealth").unwrap_or(self.movement.stealth);
        Some(match word.name {
            "idle" => Action::Idle,
            "moveTo" => Action::MoveTo { target: args.node("target")?, speed: args.node("speed")?, stealth },
            "face" => Action::Face { target: args.node("target")? },
            "wait" => Action::Wait { ticks: args.node("ticks")? },
            "fleeFrom" => Action::FleeFrom {
                target: args.node("target")?,
                distance: args.node("distance")?,
                speed: args.node("speed")?,
                routed: args.flag("route").unwrap_or(false),
                stealth,
            },
            "attack" => Action::Attack {
                entity: args.node("entity")?,
                range: args.node("range")?,
                cooldown: args.node("cooldownTicks")?,
                strike: Strike {
                    keep_cooldown: args.flag("keepCooldown").unwrap_or(false),
                    line_of_sight: args.flag("lineOfSight").unwrap_or(false),
                    send: match args.unchecked("send") {
                        Some(json) => Some(self.sent_with_strike(json, &format!("{field}.send"))?),
                        None => None,
                    },
                },
            },
            "findPoint.randomAround" => Action::RandomAround {
                center: args.node("center")?,
                radius: args.node("radius")?,
                into: args.index("into")?,
            },
            "findPoint.nextWaypoint" => Action::NextWaypoint {
                route: args.index("route")?,
                index: args.index("index")?,
                into: args.index("into")?,
            },
            "findPoint.fromQuery" => Action::FromQuery { query: args.index("query")?, into: args.index("into")? },
            "playAnim" => {
                Action::PlayAnim(args.name("state").map(Anim::Named).or(args.node("state").map(Anim::Numbered))?)
            }
            "patrol" => Action::Patrol {
                route: args.index("route")?,
                index: args.index("index")?,
                speed: args.node("speed")?,
                pause: args.node("pause"),
                stealth,
            },
            "wander" => Action::Wander {
                center: args.node("center")?,
                radius: args.node("radius")?,
                speed: args.node("speed")?,
                stealth,
            },
            "emitNoise" => {
                Action::EmitNoise { loudness: args.node("loudness")?, kind: args.index("kind").unwrap_or(0) as u32 }
            }
            "custom" => Action::Custom { name: args.name("name")?, arg: args.node("arg") },
            "drive" => self.drive(&args, call, field)?,
            "cross" if self.context != Context::Crossing => {
                return self.outside_crossing("act.cross", call.json, field);
            }
            "cross" => Action::Cross { speed: args.node("speed")? },
            "open" | "shut" => Action::SwitchDoor {
                door: args.node("door").unwrap_or_else(|| self.default_door(call, field)),
                open: word.name == "open",
            },
            "signal" => {
                let to = AUDIENCES[args.index("to").unwrap_or(0)];
                Action::Signal { name: args.name("name")?, to, radius: args.node("radius") }
            }
            "send" => Action::Send {
                payload: self.payload(args.index("message")?, args.unchecked("payload"), call.json.range, field)?,
                to: args
                    .node("to")
                    .map_or(Recipient::Audience(AUDIENCES[args.index("to").unwrap_or(0)]), Recipient::Entity),
                radius: args.node("radius"),
            },
            _ => self.host(&args, call, field)?,
        })
    }

    fn arguments(&mut self, word: &ActionWord, call: &Call<'j>, field: &str) -> Option<Args<'j>> {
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
            ParamKind::Audience | ParamKind::Recipient => {
                let index = self.reader.choice(json, field, "audience", &["all", "group", "faction"])?;
                let what = if param.kind == ParamKind::Audience { "signal" } else { "message" };
                match index {
                    1 => self.require(Needs::Group, &format!("a {what} to the group"), json, field),
                    2 => self.require(Needs::Factions, &format!("a {what} to the faction"), json, field),
                    _ => {}
                }
                Arg::Index(index)
            }
            ParamKind::Flag => Arg::Flag(self.flag(json, field)?),
            ParamKind::Message => Arg::Index(self.message_id(json, field)?),
            ParamKind::HostArgs | ParamKind::Payload | ParamKind::MessageWithPayload => Arg::Unchecked(json),
        })
    }

    fn position_query(&mut self, json: &'j Json, field: &str) -> Option<usize> {
        let query = self.query_reference(json, field)?;
        if !super::finds::is_find(self.query_names.declared[query].json) {
            return Some(query);
        }
        let name = self.query_names.declared[query].name;
        let error = self.at(Code::TypeMismatch, json, format!("the answer of {name} is an entity, not a point"));
        self.fail(error.help(format!("write `query.{name}.pos` to the fact with `task.set`")), field)
    }

    fn sent_with_strike(&mut self, json: &'j Json, field: &str) -> Option<Payload> {
        let Some([message, rest @ ..]) = json.as_array().filter(|items| items.len() <= 2) else {
            let error = self.reader.unexpected(json, "a message and its payload");
            return self.fail(error.help("write `send: [Hit, { damage: 5 }]`"), field);
        };
        let message = self.message_id(message, field)?;
        self.payload(message, rest.first().filter(|payload| !payload.is_null()), json.range, field)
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

    fn drive(&mut self, args: &Args, call: &Call<'j>, field: &str) -> Option<Action> {
        self.require(Needs::Controller, "drive", call.json, &format!("{field}.a"));
        let controller = self.movement.controller?;
        let follows_path = matches!(controller, Controller::FollowPath(_));
        let strays: &[&str] = if follows_path { &["to"] } else { &["route", "index"] };
        if let Some(stray) =
            strays.iter().find_map(|key| call.arg(1)?.member(key).filter(|member| !member.value.is_null()))
        {
            let users = if follows_path { "flock and crowd" } else { "follow-path" };
            let message = format!("this type's controller does not take {}, which is for {users}", stray.key);
            return self
                .fail(self.at_range(Code::ExtraArgument, stray.key_range, message), &format!("{field}.{}", stray.key));
        }
        let (path, to) = (args.index("route").zip(args.index("index")), args.node("to"));
        if follows_path && path.is_none() {
            let missing = if args.index("route").is_none() { "route" } else { "index" };
            let error = self.at(
                Code::MissingArgument,
                call.json,
                "drive needs route and index with the follow-path controller",
            );
            return self.fail(
                error.help("write `act.drive(speed, { route: prop.track, index: fact.segment })`"),
                &format!("{field}.{missing}"),
            );
        }
        if matches!(controller, Controller::Crowd(_)) && to.is_none() {
            let warning = self.at(Code::DriveWithoutGoal, call.json, "a crowd walker with no goal stands still");
            self.report(
                warning.label("no `to` is given").help("write `act.drive(speed, { to: point })`"),
                &format!("{field}.to"),
            );
        }
        Some(Action::Drive { speed: args.node("speed")?, path, to })
    }

    fn host(&mut self, args: &Args<'j>, call: &Call<'j>, field: &str) -> Option<Action> {
        let name = args.name("name")?;
        let action =
            self.lookup(|checker| &mut checker.host_names, &name, call.arg(0)?.range, &format!("{field}.name"))?;
        let params = self.host_params[action].clone();
        self.spend_on_tasks(params.len() * BYTES_PER_HOST_PARAM, call.json)?;
        let args = self.field_values(&params, args.unchecked("args"), field, |checker, param, field| {
            if param.has_default {
                return Some(checker.default_node(&param.kind, call.json.range));
            }
            let declared = checker.span(checker.host_names.declared[action].at);
            let error = checker.at(Code::MissingArgument, call.json, format!("{name} needs {}", param.name));
            checker.fail(error.label(format!("no {} is given", param.name)).related(declared, "declared here"), field)
        });
        Some(Action::Host { action, args: args? })
    }
}
