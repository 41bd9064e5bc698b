//! Reads: `fact.hp`, `sensed.seen`, `me.doing("wait")` and their kin.

use super::checker::{Checker, Context};
use super::expressions::Call;
use super::finds::is_find;
use super::names::Enums;
use super::shapes::View;
use super::values::Value;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Range};
use crate::model::{
    ActionKind, Binary, Expr, FactId, FactKind, Input, MessagePart, NodeId, PropKind, QueryField, Read, Slot, Type,
    Unary,
};
use crate::vocabulary::{ACTIONS, Meaning, READS, ReadWord, Sense};

impl<'j> Checker<'j> {
    pub fn read(&mut self, call: &Call<'j>, field: &str) -> Option<Value<'j>> {
        let at = call.json.range;
        if self.context == Context::Senses && !matches!(call.op, "fact" | "prop") {
            return self.beyond_senses(at, field);
        }
        let value = match call.op {
            "fact" => {
                let fact = self.lookup(|checker| &mut checker.fact_names, call.name, at, field)?;
                Value::Node(self.fact_node(fact, at))
            }
            "prop" => {
                let prop = self.lookup(|checker| &mut checker.prop_names, call.name, at, field)?;
                match self.props[prop].kind {
                    PropKind::Number(_) => Value::Node(self.node(Expr::Prop(prop), Type::Number, at)),
                    PropKind::Place(_) => Value::Node(self.node(Expr::Prop(prop), Type::Point, at)),
                    PropKind::Route(_) => Value::Route(prop),
                    PropKind::LikeFact(ref kind) => Value::Node(match self.enums.of_prop.get(&prop) {
                        Some(&id) => self.enum_node(Expr::Prop(prop), id, at),
                        None => self.node(Expr::Prop(prop), type_of_kind(kind), at),
                    }),
                }
            }
            "query" => {
                let query = self.lookup(|checker| &mut checker.query_names, call.name, at, field)?;
                let ty = if is_find(self.query_names.declared[query].json) { Type::Entity } else { Type::Point };
                Value::Node(self.node(Expr::Query(query, QueryField::Answer), ty, at))
            }
            _ => return self.built_in_read(call, field),
        };
        self.not_called(call, field)?;
        Some(value)
    }

    pub fn fact_node(&mut self, fact: FactId, at: Range) -> NodeId {
        match self.enums.of_fact.get(&fact) {
            Some(&id) => self.enum_node(Expr::Fact(fact), id, at),
            None => self.node(Expr::Fact(fact), type_of_kind(&self.facts[fact].kind), at),
        }
    }

    fn built_in_read(&mut self, call: &Call<'j>, field: &str) -> Option<Value<'j>> {
        let Some(word) = ReadWord::find(call.op, call.name) else {
            return self.unknown_read(call, field);
        };
        let written = || format!("{}.{}", word.object, word.name);
        if self.is_thing && !word.suits_things() {
            let error = self.at(Code::NotForThings, call.json, format!("a thing cannot read {}", written()));
            let help = "a thing reads its facts and props, other entities, and what is addressed to it";
            return self.fail(error.label("only an NPC has this").help(help), field);
        }
        if word.object == "crossing" && self.context != Context::Crossing {
            return self.outside_crossing(&written(), call.json, field);
        }
        if let Some(needs) = word.needs.filter(|needs| !self.declared.contains(needs)) {
            self.require(needs, &written(), call.json, field);
        } else if let Some(sense) = word.sense {
            self.warn_if_off(sense, &written, call.json, field);
        }
        let params = word.meaning.params();
        let signature = || format!("{}({})", written(), params.join(", "));
        if params.is_empty() {
            self.not_called(call, field)?;
        }
        self.no_extra_arguments(call, params.len(), signature, field)?;
        let mut args = Vec::new();
        for (index, param) in params.iter().enumerate() {
            args.push(self.required_argument(call, index, param, signature, field)?);
        }

        let at = call.json.range;
        Some(Value::Node(match &word.meaning {
            Meaning::Input(input) => self.input(input.clone(), at)?,
            Meaning::Own(read, Type::Enum) => self.enum_node(Expr::Read(*read), self.enums.schedule?, at),
            Meaning::Own(Read::Faction, _) if self.enums.factions.is_none() => return None,
            Meaning::Own(read, ty) => self.node(Expr::Read(*read), *ty, at),
            Meaning::TargetRelation | Meaning::TargetHostile | Meaning::TargetFriendly => {
                let target = self.input(Input::Target, at)?;
                match word.meaning {
                    Meaning::TargetHostile => self.relation_sign(Binary::Lt, target, at),
                    Meaning::TargetFriendly => self.relation_sign(Binary::Gt, target, at),
                    _ => self.node(Expr::Unary(Unary::Relation, target), Type::Number, at),
                }
            }
            Meaning::SeenAt => return self.typed(args[0], field, Type::Number, "i of seenAt").map(Value::Seen),
            Meaning::Doing => {
                let kind = self.action_kind(args[0], field)?;
                self.node(Expr::Read(Read::Doing(Slot::Move, kind)), Type::Bool, at)
            }
            Meaning::DoingIn => {
                let (slot, kind) = (self.slot(args[0], field), self.action_kind(args[1], field));
                self.node(Expr::Read(Read::Doing(slot?, kind?)), Type::Bool, at)
            }
            Meaning::InArea => {
                let kind = self.intern(|checker| &mut checker.tested_areas, args[0], field)?;
                self.input(Input::InArea(self.tested_areas.names[kind].clone()), at)?
            }
            Meaning::ClaimedBy => {
                let name = self.claim_id(args[0], field)?;
                self.node(Expr::Read(Read::ClaimedBy(name)), Type::Entity, at)
            }
            Meaning::Payload => return self.message_id(args[0], field).map(View::Nearest).map(Value::View),
            Meaning::Sum => return self.message_id(args[0], field).map(View::Sum).map(Value::View),
            Meaning::Got | Meaning::From => {
                let part = if matches!(word.meaning, Meaning::Got) { MessagePart::Got } else { MessagePart::From };
                let message = self.message_id(args[0], field)?;
                self.input(Input::Message(message, part), at)?
            }
            Meaning::Signal | Meaning::SignalPos => {
                let name = self.name(args[0], field)?.to_owned();
                let is_position = matches!(word.meaning, Meaning::SignalPos);
                self.input(if is_position { Input::SignalPos(name) } else { Input::Signal(name) }, at)?
            }
        }))
    }

    fn input(&mut self, input: Input, at: Range) -> Option<NodeId> {
        let enumeration = match input {
            Input::AwarenessState => Enums::AWARENESS,
            Input::HeardKind | Input::LastNoiseKind => Enums::NOISE,
            Input::GroupOrder => self.enums.orders?,
            _ => return Some(self.node(Expr::Input(input.clone()), input.ty(), at)),
        };
        Some(self.enum_node(Expr::Input(input), enumeration, at))
    }

    pub fn relation_sign(&mut self, comparison: Binary, entity: NodeId, at: Range) -> NodeId {
        let relation = self.node(Expr::Unary(Unary::Relation, entity), Type::Number, at);
        let zero = self.constant(0.0, at);
        self.test(comparison, relation, zero, at)
    }

    pub fn slot(&mut self, json: &'j Json, field: &str) -> Option<Slot> {
        self.reader.choice(json, field, "slot", &Slot::ALL.map(Slot::name)).map(|index| Slot::ALL[index])
    }

    fn action_kind(&mut self, json: &'j Json, field: &str) -> Option<ActionKind> {
        let mut kinds: Vec<_> = ACTIONS.iter().map(|word| (word.doing_name(), word.kind)).collect();
        kinds.dedup();
        let names: Vec<&str> = kinds.iter().map(|&(name, _)| name).collect();
        self.reader.choice(json, field, "action", &names).map(|index| kinds[index].1)
    }

    fn not_called(&mut self, call: &Call, field: &str) -> Option<()> {
        if call.args.is_none() {
            return Some(());
        }
        let error =
            self.at(Code::UnknownMethod, call.json, format!("{}.{} is a value, not a function", call.op, call.name));
        self.fail(error.help("remove the parentheses"), field)
    }

    fn unknown_read<T>(&mut self, call: &Call, field: &str) -> Option<T> {
        let (object, name) = (call.op, call.name);
        let known = READS.iter().filter(|word| word.object == object).map(|word| word.name);
        if known.clone().next().is_none() {
            return self.fail(self.at(Code::InvalidIr, call.json, format!("unknown op {object}")), field);
        }
        let elsewhere = READS.iter().find(|word| word.name == name).map(|word| word.object);
        let elsewhere = elsewhere.or(self.fact_names.position(name).map(|_| "fact"));
        let elsewhere = elsewhere.or(self.prop_names.position(name).map(|_| "prop"));
        let help = elsewhere.map(|owner| format!("did you mean `{owner}.{name}`?"));
        let help =
            help.or_else(|| self.suggest(name, known.clone())).unwrap_or_else(|| format!("it has {}", list(known)));
        let error = self.at(Code::UnknownRead, call.name_json, format!("{object} has no {name}"));
        self.fail(error.label("unknown").help(help), field)
    }

    fn warn_if_off(&mut self, sense: Sense, read: &dyn Fn() -> String, at: &Json, field: &str) {
        let (sees, hears) = (self.senses.sight.is_some(), self.senses.hearing.is_some());
        let (is_on, lack, setting) = match sense {
            Sense::Sight => (sees, "sight is off", "sight: {}"),
            Sense::Hearing => (hears, "hearing is off", "hearing: {}"),
            Sense::SightOrHearing => (sees || hears, "sight and hearing are off", "sight: {}"),
            Sense::WallAhead => (self.senses.wall_ahead > 0.0, "wallAhead is off", "wallAhead: 0.6"),
        };
        if is_on || !self.settings_are_sound || !self.warned_senses.insert(sense) {
            return;
        }
        let warning =
            self.at(Code::SenseOff, at, format!("{} never changes, because {lack}", read())).label("read here");
        let warning = match self.written_at(&["senses"]) {
            Some(senses) => warning
                .related(self.span(senses.key_range), "only the senses named here are on")
                .help(format!("add `{setting}` to `senses`")),
            None => warning.help(format!("add `senses: {{ sight: {{}}, hearing: {{}}, {setting} }}` to the type")),
        };
        self.report(warning, field);
    }
}

pub(super) fn type_of_kind(kind: &FactKind) -> Type {
    match kind {
        FactKind::Number { .. } => Type::Number,
        FactKind::Bool(_) => Type::Bool,
        FactKind::Enum { .. } => Type::Enum,
        FactKind::Entity => Type::Entity,
        FactKind::Point(_) => Type::Point,
    }
}
