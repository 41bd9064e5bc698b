//! The words of the language as Markdown tables, made from the tables that the checker uses.

use npcc_core::model::{Slot, Type};
use npcc_core::vocabulary::{ACTIONS, ENTITY_READS, Meaning, OPERATIONS, Op, ParamKind, READS, Sense, type_name};

pub const INTRODUCTION: &str = "# Vocabulary

Every action, read and operation that the checker accepts. [Actions](actions.md), [Expressions](expressions.md) and
[Senses](senses.md) say what
they do. `npcc explain actions`, `reads` and `operations` print these tables.
";

type Topic = (&'static str, fn() -> String);

pub const TOPICS: [Topic; 3] = [("actions", actions), ("reads", reads), ("operations", operations)];

fn actions() -> String {
    let rows = ACTIONS.iter().map(|word| {
        let params =
            word.params.iter().chain(word.options).map(|param| format!("{}: {}", param.name, kind_name(param.kind)));
        let slots = Slot::ALL.into_iter().filter(|&slot| word.fits(slot)).map(Slot::name);
        let leaf = if word.instant {
            "ends at once"
        } else if word.claims_slot() {
            "claims its slot"
        } else {
            "claims no slot"
        };
        [
            format!("`{}`", word.signature()),
            params.collect::<Vec<_>>().join(", "),
            slots.collect::<Vec<_>>().join(", "),
            leaf.into(),
        ]
    });
    table("Actions", ["Action", "Arguments", "Slots", "As a leaf"], rows)
}

fn kind_name(kind: ParamKind) -> &'static str {
    match kind {
        ParamKind::Number | ParamKind::Speed => "num",
        ParamKind::Point => "point",
        ParamKind::Entity => "entity",
        ParamKind::Target => "point or entity",
        ParamKind::Route => "route prop",
        ParamKind::IntFact => "int fact",
        ParamKind::PointFact => "point fact",
        ParamKind::Query => "query",
        ParamKind::Name => "string",
        ParamKind::Anim => "string or num",
        ParamKind::NoiseKind => "noise kind",
        ParamKind::Audience => "`all`, `group` or `faction`",
        ParamKind::Flag => "`true` or `false`",
        ParamKind::HostArgs | ParamKind::Payload => "as declared",
        ParamKind::Message => "message",
        ParamKind::Recipient => "`all`, `group`, `faction` or an entity",
        ParamKind::MessageWithPayload => "`[message, payload]`",
    }
}

fn reads() -> String {
    let rows = READS.iter().map(|word| {
        let params = word.meaning.params();
        let call = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
        let ty = match &word.meaning {
            Meaning::Input(input) => type_name(input.ty()),
            Meaning::Own(_, ty) => type_name(*ty),
            Meaning::TargetRelation => type_name(Type::Number),
            Meaning::SignalPos => type_name(Type::Point),
            Meaning::ClaimedBy | Meaning::From => type_name(Type::Entity),
            Meaning::Payload => "the message's fields",
            Meaning::Sum => "the message's number fields",
            Meaning::SeenAt => "`.entity`, `.awareness`, `.dist`",
            Meaning::TargetHostile
            | Meaning::TargetFriendly
            | Meaning::Doing
            | Meaning::DoingIn
            | Meaning::InArea
            | Meaning::Signal
            | Meaning::Got => type_name(Type::Bool),
        };
        let sense = word.sense.map_or("", |sense| match sense {
            Sense::Sight => "sight",
            Sense::Hearing => "hearing",
            Sense::SightOrHearing => "sight, hearing",
            Sense::WallAhead => "wallAhead",
        });
        let needs = word.needs.map(|needs| format!("`{}`", needs.setting())).unwrap_or_default();
        [format!("`{}.{}{call}`", word.object, word.name), ty.into(), needs, sense.into()]
    });
    table("Reads", ["Read", "Type", "Needs", "Fed by"], rows)
}

fn operations() -> String {
    let rows = OPERATIONS.iter().map(|operation| {
        let result = if operation.op == Op::Select { "the type of a and b" } else { type_name(operation.result) };
        [operation.receiver.map_or("", type_name).into(), format!("`{}`", operation.signature()), result.into()]
    });
    let of_entities = ENTITY_READS.map(|(_, written, result)| ["entity".into(), format!("`{written}`"), result.into()]);
    table("Operations", ["On", "Operation", "Gives"], rows.chain(of_entities))
}

fn table<const N: usize>(title: &str, heading: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("## {title}\n\n| {} |\n|{}\n{rows}", heading.join(" | "), "---|".repeat(N))
}
