//! Expressions and actions as their author would write them, cut short where they are deep.

use crate::model::*;
use crate::vocabulary::{ACTIONS, Meaning, OPERATIONS, Op, READS};

const MAX_DEPTH: u32 = 4;

pub fn describe(behavior: &Behavior, node: NodeId) -> String {
    describe_to(behavior, node, MAX_DEPTH, &[])
}

fn describe_to(behavior: &Behavior, node: NodeId, depth: u32, members: &[&str]) -> String {
    let expr = &behavior.nodes[node].expr;
    let parts: Vec<NodeId> = operands(expr).collect();
    if depth == 0 && !parts.is_empty() {
        return "…".to_owned();
    }
    let own_members = parts.iter().find_map(|&part| members_of(behavior, part));
    let texts =
        parts.iter().map(|&part| describe_to(behavior, part, depth - 1, own_members.as_deref().unwrap_or(members)));
    let texts: Vec<String> = texts.collect();
    let operation = match *expr {
        Expr::Number(value) => return number(value),
        Expr::Bool(truth) => return truth.to_string(),
        Expr::Member(member) => return format!("{:?}", members.get(member as usize).unwrap_or(&"")),
        Expr::NoEntity => return "none".to_owned(),
        Expr::Fact(fact) => return format!("fact.{}", behavior.facts[fact].name),
        Expr::Prop(prop) => return format!("prop.{}", behavior.props[prop].name),
        Expr::RouteLen(route) => return format!("prop.{}.len", behavior.props[route].name),
        Expr::RouteAt(route, _) => return format!("prop.{}.at({})", behavior.props[route].name, texts[0]),
        Expr::Random(_) => return "random()".to_owned(),
        Expr::Input(Input::Signal(ref name)) => return format!("event.signal({name:?})"),
        Expr::Input(Input::SignalPos(ref name)) => return format!("event.signalPos({name:?})"),
        Expr::Input(Input::Message(message, part)) => {
            let Shape { name, fields } = &behavior.messages[message];
            return match part {
                MessagePart::Got => format!("event.got({name})"),
                MessagePart::From => format!("event.from({name})"),
                MessagePart::Field(field, _) => format!("event.of({name}).{}", fields[field].0),
                MessagePart::Sum(field) => format!("event.sum({name}).{}", fields[field].0),
            };
        }
        Expr::Input(Input::InArea(ref kind)) => return format!("me.inArea({kind:?})"),
        Expr::Candidate => return "e".to_owned(),
        Expr::Of(_, field) => {
            let (entity, traits) = (&texts[0], &behavior.traits);
            return match field {
                EntityField::Has(id) => format!("{entity}.has({})", traits[id].name),
                EntityField::Fact(id, fact) => {
                    format!("{entity}.as({}).{}", traits[id].name, traits[id].fields[fact].0)
                }
                EntityField::Yaw => format!("{entity}.yaw"),
                EntityField::Light => format!("{entity}.light"),
                EntityField::Claims(name) => format!("{entity}.claims({:?})", behavior.claims[name]),
            };
        }
        Expr::Read(Read::ClaimedBy(name)) => return format!("me.claimedBy({:?})", behavior.claims[name]),
        Expr::Input(ref input) => return read_name(|meaning| matches!(meaning, Meaning::Input(it) if it == input)),
        Expr::Read(Read::Doing(Slot::Move, kind)) => return format!("me.doing({:?})", action_name(kind)),
        Expr::Read(Read::Doing(slot, kind)) => {
            return format!("me.doingIn({:?}, {:?})", slot.name(), action_name(kind));
        }
        Expr::Read(read) => return read_name(|meaning| matches!(meaning, Meaning::Own(it, _) if *it == read)),
        Expr::SeenAt(_, field) => {
            return format!("sensed.seenAt({}).{}", texts[0], format!("{field:?}").to_lowercase());
        }
        Expr::Query(query, QueryField::Answer) => return format!("query.{}", behavior.queries[query].name),
        Expr::Query(query, field) => {
            return format!("query.{}.{}", behavior.queries[query].name, format!("{field:?}").to_lowercase());
        }
        Expr::Unary(Unary::Axis(axis), _) => return format!("{}.{}", texts[0], ["x", "y", "z"][usize::from(axis)]),
        Expr::Unary(Unary::EntityPos, _) => return format!("{}.pos", texts[0]),
        Expr::Unary(Unary::EntityVel, _) => return format!("{}.vel", texts[0]),
        Expr::Ternary(Ternary::Select, ..) => Op::Select,
        Expr::Binary(op @ (Binary::Eq | Binary::Ne), a, _) => {
            let names =
                if matches!(behavior.nodes[a].ty, Type::Enum | Type::Entity) { ["is", "isNot"] } else { ["eq", "ne"] };
            return format!("{}.{}({})", texts[0], names[usize::from(op == Binary::Ne)], texts[1]);
        }
        Expr::Unary(op, _) => Op::Unary(op),
        Expr::Binary(op, ..) => Op::Binary(op),
        Expr::Ternary(op, ..) => Op::Ternary(op),
    };
    match OPERATIONS.iter().find(|word| word.op == operation) {
        Some(word) if word.receiver.is_some() => format!("{}.{}({})", texts[0], word.name, texts[1..].join(", ")),
        word => format!("{}({})", word.map_or("", |word| word.name), texts.join(", ")),
    }
}

fn read_name(is_meant: impl Fn(&Meaning) -> bool) -> String {
    let word = READS.iter().find(|word| is_meant(&word.meaning));
    word.map(|word| format!("{}.{}", word.object, word.name)).unwrap_or_default()
}

pub fn action_name(kind: ActionKind) -> &'static str {
    ACTIONS.iter().find(|word| word.kind == kind).map_or("", |word| word.doing_name())
}

/// What a leaf is given, less the brackets.
pub fn describe_arguments(behavior: &Behavior, action: &Action) -> String {
    let name = match action {
        Action::PlayAnim(Anim::Named(name)) | Action::Custom { name, .. } | Action::Signal { name, .. } => {
            Some(format!("{name:?}"))
        }
        Action::Host { action, .. } => Some(format!("{:?}", behavior.host_actions[*action].name)),
        Action::Patrol { route, .. } | Action::NextWaypoint { route, .. } => {
            Some(format!("prop.{}", behavior.props[*route].name))
        }
        Action::Send { payload, .. } => Some(behavior.messages[payload.message].name.clone()),
        Action::FromQuery { query, .. } => Some(format!("query.{}", behavior.queries[*query].name)),
        _ => None,
    };
    let values = arguments(action).into_iter().map(|node| describe(behavior, node));
    name.into_iter().chain(values).collect::<Vec<_>>().join(", ")
}

/// The names behind an enum that is read directly.
pub fn members_of(behavior: &Behavior, node: NodeId) -> Option<Vec<&str>> {
    let names = match behavior.nodes[node].expr {
        Expr::Input(Input::AwarenessState) => return Some(AWARENESS_STATES.to_vec()),
        Expr::Input(Input::HeardKind | Input::LastNoiseKind) => return Some(NOISE_KINDS.to_vec()),
        Expr::Input(Input::GroupOrder) => &behavior.group.as_ref()?.orders,
        Expr::Read(Read::Faction) => &behavior.factions.as_ref()?.names,
        Expr::Read(Read::ScheduleNow) => &behavior.schedule.as_ref()?.states,
        Expr::Fact(fact) => members_in(&behavior.facts[fact].kind)?,
        Expr::Prop(prop) => match &behavior.props[prop].kind {
            PropKind::LikeFact(kind) => members_in(kind)?,
            _ => return None,
        },
        Expr::Of(_, EntityField::Fact(id, fact)) => members_in(&behavior.traits[id].fields[fact].1)?,
        Expr::Input(Input::Message(id, MessagePart::Field(field, _))) => {
            members_in(&behavior.messages[id].fields[field].1)?
        }
        _ => return None,
    };
    Some(names.iter().map(String::as_str).collect())
}

fn members_in(kind: &FactKind) -> Option<&Vec<String>> {
    if let FactKind::Enum { members, .. } = kind { Some(members) } else { None }
}

pub fn comparison_sign(op: Binary) -> Option<&'static str> {
    Some(match op {
        Binary::Lt => "<",
        Binary::Le => "<=",
        Binary::Gt => ">",
        Binary::Ge => ">=",
        Binary::Eq => "==",
        Binary::Ne => "!=",
        _ => return None,
    })
}

pub fn number(value: f32) -> String {
    let is_plain = value == 0.0 || (1e-4..1e8).contains(&value.abs());
    if is_plain { (value + 0.0).to_string() } else { format!("{value:e}") }
}
