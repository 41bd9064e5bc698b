//! Traits and messages are matched by name, so the types of one world must mean the same by each.

use npcc_core::model::{Behavior, FactKind, Shape};

use crate::values::{Error, Result};

pub(crate) fn check_agreement(new: &Behavior, other: &Behavior) -> Result<()> {
    for (what, ours, theirs) in [("trait", &new.traits, &other.traits), ("message", &new.messages, &other.messages)] {
        for ours in ours {
            if let Some(difference) = theirs.iter().find(|it| it.name == ours.name).and_then(|it| difference(it, ours))
            {
                let (a, b, name) = (&other.name, &new.name, &ours.name);
                return Err(Error::Conflict(format!(
                    "types {a} and {b} both declare the {what} {name}, but {difference}"
                )));
            }
        }
    }
    Ok(())
}

fn difference(a: &Shape, b: &Shape) -> Option<String> {
    let only_in = |one: &Shape, other: &Shape, which: &str| {
        let (name, _) = one.fields.iter().find(|(name, _)| other.position(name).is_none())?;
        Some(format!("only the {which} has {name}"))
    };
    only_in(a, b, "first").or_else(|| only_in(b, a, "second")).or_else(|| {
        let ((name, ours), (_, theirs)) = a.fields.iter().zip(&b.fields).find(|(ours, theirs)| ours != theirs)?;
        let what = if form(ours) == form(theirs) { "defaults, rates or bounds" } else { "types" };
        Some(format!("their {what} for {name} differ"))
    })
}

/// Stands for a message's name and for what its words mean. Saved games depend on it.
pub(crate) fn fingerprint(message: &Shape) -> u64 {
    let fields = message.fields.iter().map(|(name, kind)| (name, form(kind)));
    xxhash_rust::xxh3::xxh3_64(format!("{:?}", (&message.name, Vec::from_iter(fields))).as_bytes())
}

fn form(kind: &FactKind) -> String {
    match kind {
        FactKind::Number { whole, .. } => if *whole { "int" } else { "num" }.into(),
        FactKind::Bool(_) => "bool".into(),
        FactKind::Enum { members, .. } => format!("{members:?}"),
        FactKind::Entity => "entity".into(),
        FactKind::Point(_) => "point".into(),
    }
}
