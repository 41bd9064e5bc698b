//! `act.send`: messages with a payload, sent on one tick and read on the next.
//!
//! A message on its way is a *letter*, to tell it from its declaration and from the host's [`crate::Message`].

use std::sync::Arc;

use npcc_core::math::storable;
use npcc_core::model::{FactKind, Point, Shape};
use serde::{Deserialize, Serialize};

use super::signals::Addressees;
use crate::storage::columns::mask;
use crate::storage::entities::Directory;
use crate::storage::reuse::clone_in_place;
use crate::values::{Entity, Error, Result, Value};

/// The letters of the last tick, and those that the host has sent since, in order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Mail {
    pub letters: Vec<Letter>,
    /// Their payloads. A bare reference is safe here, as none is given out again before the next tick ends.
    words: Vec<u32>,
}

clone_in_place!(Mail { letters, words });

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Letter {
    /// The message's fingerprint, so that nobody reads one whose declaration has been edited since it was sent.
    pub form: u64,
    pub to: Address,
    pub from: Option<Entity>,
    pub pos: Point,
    pub radius: f32,
    /// Where its payload starts.
    pub first_word: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Address {
    One(Entity),
    Many(Addressees),
}

/// A message that an entity could read on a tick. See [`crate::Explanation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Received {
    /// As declared.
    pub name: String,
    /// The sender, unless that was the host or has been removed.
    pub from: Option<Entity>,
    /// Its payload, in order of name.
    pub args: Vec<(Arc<str>, Value)>,
}

impl Mail {
    pub fn clear(&mut self) {
        self.letters.clear();
        self.words.clear();
    }

    pub fn post(&mut self, letter: Letter, payload: &[u32]) {
        self.letters.push(Letter { first_word: self.words.len() as u32, ..letter });
        self.words.extend(payload);
    }

    /// Every word that could be a reference which a reader is handed.
    pub fn references(&self) -> impl Iterator<Item = u32> {
        self.letters.iter().filter_map(|letter| Some(letter.from?.reference as u32)).chain(self.words.iter().copied())
    }

    pub(super) fn raw_word(&self, letter: &Letter, offset: usize) -> u32 {
        self.words.get((letter.first_word as usize).saturating_add(offset)).copied().unwrap_or(0)
    }

    /// A word of a payload, made fit for its field in case a snapshot was tampered with.
    pub(super) fn word(&self, letter: &Letter, offset: usize, kind: &FactKind, directory: &Directory) -> u32 {
        let word = self.raw_word(letter, offset);
        match kind {
            FactKind::Number { .. } | FactKind::Point(_) => storable(f32::from_bits(word)).to_bits(),
            FactKind::Bool(_) => mask(word != 0),
            FactKind::Enum { members, .. } => word.min(members.len() as u32 - 1),
            FactKind::Entity => directory.if_present(word),
        }
    }
}

/// A payload as the host sees it.
pub(crate) fn decode(message: &Shape, word: impl Fn(usize) -> u32, directory: &Directory) -> Vec<(Arc<str>, Value)> {
    let field = |(index, (name, kind)): (usize, &(String, FactKind))| {
        (name.as_str().into(), directory.decode(kind, |axis| word(message.offset(index) + axis)))
    };
    message.fields.iter().enumerate().map(field).collect()
}

/// The payload for a host's arguments, with defaults for the fields that they leave out.
pub(crate) fn encode(message: &Shape, args: &[(&str, Value)], directory: &Directory) -> Result<Vec<u32>> {
    let defaults = message.fields.iter().flat_map(|(_, kind)| (0..kind.width()).map(|axis| kind.default_word(axis)));
    let (mut payload, owner) = (Vec::from_iter(defaults), || format!("message {}", message.name));
    for (field, value) in args {
        let known = message.fields.iter().map(|(name, _)| name.as_str());
        let index = message.position(field).ok_or_else(|| Error::lacking(&owner(), "field", field, known))?;
        let (kind, label) = (&message.fields[index].1, format!("field {field} of {}", owner()));
        if let (FactKind::Enum { members, .. }, Value::Enum(member)) = (kind, value)
            && !members.iter().any(|known| **known == **member)
        {
            return Err(Error::lacking(&label, "value", member, members.iter().map(String::as_str)));
        }
        let wrong_type =
            || Error::WrongType(format!("{label} takes {}, not {}", Value::describe_kind(kind), value.describe()));
        let words = value.encode(kind, &label, |entity| directory.contains(entity))?.ok_or_else(wrong_type)?;
        payload[message.offset(index)..][..kind.width()].copy_from_slice(&words[..kind.width()]);
    }
    Ok(payload)
}
