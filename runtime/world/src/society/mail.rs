//! `act.send`: messages with a payload, sent on one tick and read on the next.
//!
//! A message on its way is a *letter*, to tell it from its declaration and from the host's [`crate::Message`].

use std::sync::Arc;

use npcc_core::lane::Column;
use npcc_core::math::{distance, storable};
use npcc_core::model::{Audience, FactKind, Input, MessageId, MessagePart, Point, Shape};
use npcc_core::program::body;
use serde::{Deserialize, Serialize};

use super::shapes::fingerprint;
use super::signals::{Addressees, Member, Signals};
use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::{Directory, Location, entity_in};
use crate::storage::factions::FactionTable;
use crate::storage::layout::LayoutBuilder;
use crate::storage::reuse::clone_in_place;
use crate::values::{Entity, Value};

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

    /// A word of a payload, made fit for its field in case a snapshot was tampered with.
    fn word(&self, letter: &Letter, offset: usize, kind: &FactKind, directory: &Directory) -> u32 {
        let word = self.words.get(letter.first_word as usize + offset).copied().unwrap_or(0);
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

/// The letters in the orders that readers look for them. Each entry ends with a letter's index.
#[derive(Default)]
pub(crate) struct MailIndex {
    to_one: Vec<(u64, Location, u32)>,
    /// The letters of one message for the same addressees are in a run along x.
    to_many: Vec<(u64, Addressees, f32, u32)>,
}

impl MailIndex {
    pub fn rebuild(&mut self, mail: &Mail, directory: &Directory) {
        self.to_one.clear();
        self.to_many.clear();
        for (letter, index) in mail.letters.iter().zip(0..) {
            match letter.to {
                Address::One(to) if directory.contains(to) => {
                    self.to_one.extend(directory.location(to.reference as u32).map(|at| (letter.form, at, index)));
                }
                Address::One(_) => {}
                Address::Many(to) => self.to_many.push((letter.form, to, letter.pos[0], index)),
            }
        }
        self.to_one.sort_unstable();
        self.to_many.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)).then(a.3.cmp(&b.3)));
    }
}

/// What reading mail takes of the world beyond a batch.
pub(crate) struct MailContext<'a> {
    pub mail: &'a Mail,
    pub index: &'a MailIndex,
    pub directory: &'a Directory,
    /// These two say which audiences the batch's NPCs are in.
    pub signals: &'a Signals,
    pub factions: &'a FactionTable,
}

/// The messages that one type sends and reads.
pub(crate) struct Mailboxes {
    /// By message.
    forms: Vec<u64>,
    read: Vec<Mailbox>,
    is_thing: bool,
}

/// The inputs for one message.
struct Mailbox {
    message: Shape,
    form: u64,
    inputs: Vec<(MessagePart, Column)>,
    /// Whether any letter but the nearest matters.
    sums: bool,
}

/// The letters of one message that may be for one batch.
struct Sack<'a> {
    to_one: &'a [(u64, Location, u32)],
    to_many: &'a [(u64, Addressees, f32, u32)],
    /// The greatest radius among `to_many`.
    reach: f32,
}

impl Mailboxes {
    pub fn new(layout: &LayoutBuilder<'_>) -> Self {
        let mailbox = |(id, message): (MessageId, &Shape)| {
            let inputs = layout.program.inputs.iter().filter_map(|(input, column)| match *input {
                Input::Message(message, part) if message == id => Some((part, *column)),
                _ => None,
            });
            let inputs: Vec<_> = inputs.collect();
            let sums = inputs.iter().any(|(part, _)| matches!(part, MessagePart::Sum(_)));
            (!inputs.is_empty()).then(|| Mailbox { message: message.clone(), form: fingerprint(message), inputs, sums })
        };
        let messages = &layout.model.messages;
        Self {
            forms: messages.iter().map(fingerprint).collect(),
            read: messages.iter().enumerate().filter_map(mailbox).collect(),
            is_thing: layout.model.is_thing,
        }
    }

    pub fn form(&self, message: MessageId) -> u64 {
        self.forms[message]
    }

    /// Fills the inputs, and wakes those who have mail. `found` is room to reuse.
    pub fn fill(&self, batch: &mut Batch<'_>, context: &MailContext<'_>, found: &mut Vec<u32>) {
        for mailbox in &self.read {
            mailbox.fill_blanks(batch);
            let sack = self.sack(mailbox.form, batch, context);
            let mut read = |batch: &mut Batch<'_>, lane: usize| {
                if batch.is_awake(lane) {
                    sack.letters_for(batch, lane, context, mailbox.sums, found);
                    mailbox.read(batch, lane, context, found);
                }
            };
            if sack.to_many.is_empty() {
                for letters in sack.to_one.chunk_by(|a, b| a.1 == b.1) {
                    read(batch, letters[0].1.row - batch.first_row);
                }
            } else {
                (0..batch.lanes).for_each(|lane| read(batch, lane));
            }
        }
    }

    /// All that a lane gets of the messages that its type reads.
    pub fn received(&self, batch: &Batch<'_>, lane: usize, context: &MailContext<'_>) -> Vec<Received> {
        let (mut received, mut found) = (Vec::new(), Vec::new());
        for Mailbox { message, form, .. } in &self.read {
            self.sack(*form, batch, context).letters_for(batch, lane, context, true, &mut found);
            received.extend(found.iter().map(|&index| {
                let letter = &context.mail.letters[index as usize];
                let word = |offset| context.mail.words.get(letter.first_word as usize + offset).copied().unwrap_or(0);
                Received {
                    name: message.name.clone(),
                    from: letter.from.filter(|&from| context.directory.contains(from)),
                    args: decode(message, word, context.directory),
                }
            }));
        }
        received
    }

    fn sack<'a>(&self, form: u64, batch: &Batch<'_>, context: &MailContext<'a>) -> Sack<'a> {
        let [first, last] = [0, batch.lanes - 1].map(|lane| Location { ty: batch.ty, row: batch.first_row + lane });
        let to_one = run_of(&context.index.to_one, |entry| (entry.0, entry.1), (form, first), (form, last));
        let to_many = if self.is_thing { &[] } else { run_of(&context.index.to_many, |entry| entry.0, form, form) };
        let reach = to_many.iter().map(|entry| context.mail.letters[entry.3 as usize].radius).fold(0.0, f32::max);
        Sack { to_one, to_many, reach }
    }
}

impl Sack<'_> {
    /// Lists the letters that reach a lane, in the order they were sent. Unless it `wants_all`, some that are not the
    /// nearest may be left out.
    fn letters_for(
        &self,
        batch: &Batch<'_>,
        lane: usize,
        context: &MailContext<'_>,
        wants_all: bool,
        found: &mut Vec<u32>,
    ) {
        let (me, pos) = (entity_in(batch.state, lane), batch.state.point(body::POS, lane));
        let (letters, here) = (&context.mail.letters, Location { ty: batch.ty, row: batch.first_row + lane });
        let reaches = |&index: &u32| distance(pos, letters[index as usize].pos) <= letters[index as usize].radius;
        found.clear();
        found.extend(run_of(self.to_one, |entry| entry.1, here, here).iter().map(|entry| entry.2).filter(reaches));

        let (reader, mut reach) =
            (Member { ty: batch.ty, factions: context.factions, state: batch.state, lane }, self.reach);
        for audience in [Audience::All, Audience::Faction, Audience::Group] {
            let to = context.signals.addressees(audience, reader);
            let run = run_of(self.to_many, |entry| entry.1, to, to);
            let (west, east) = run.split_at(run.partition_point(|entry| entry.2 < pos[0]));
            let sides: [&mut dyn Iterator<Item = _>; 2] = [&mut west.iter().rev(), &mut east.iter()];
            for side in sides {
                for &(_, _, x, index) in side {
                    if (x - pos[0]).abs() > reach {
                        break;
                    }
                    if letters[index as usize].from != Some(me) && reaches(&index) {
                        found.push(index);
                        reach = if wants_all { reach } else { reach.min(distance(pos, letters[index as usize].pos)) };
                    }
                }
            }
        }
        found.sort_unstable();
    }
}

impl Mailbox {
    fn fill_blanks(&self, batch: &mut Batch<'_>) {
        for &(part, column) in &self.inputs {
            match part {
                MessagePart::Field(field, _) => match &self.message.fields[field].1 {
                    FactKind::Point(_) => batch.scratch.copy_points(column, batch.lanes, batch.state, body::POS),
                    kind => batch.scratch.fill_column(column, batch.lanes, kind.default_word(0)),
                },
                _ => batch.scratch.fill_column(column, batch.lanes, 0),
            }
        }
    }

    fn read(&self, batch: &mut Batch<'_>, lane: usize, context: &MailContext<'_>, found: &[u32]) {
        let (MailContext { mail, directory, .. }, pos) = (context, batch.state.point(body::POS, lane));
        let letters = found.iter().map(|&index| &mail.letters[index as usize]);
        let Some(nearest) = letters.clone().min_by_key(|letter| (distance(pos, letter.pos).to_bits(), letter.from))
        else {
            return;
        };
        batch.wake(lane);
        let word = |letter: &Letter, field: usize, axis: usize| {
            mail.word(letter, self.message.offset(field) + axis, &self.message.fields[field].1, directory)
        };
        for &(part, column) in &self.inputs {
            match part {
                MessagePart::Got => batch.scratch.set_word(column, lane, mask(true)),
                MessagePart::From => batch.scratch.set_word(column, lane, directory.reference(nearest.from)),
                MessagePart::Field(field, _) => {
                    for axis in 0..self.message.fields[field].1.width() {
                        batch.scratch.set_word(column + axis as Column, lane, word(nearest, field, axis));
                    }
                }
                MessagePart::Sum(field) => {
                    let sum =
                        letters.clone().fold(0.0, |sum, letter| storable(sum + f32::from_bits(word(letter, field, 0))));
                    batch.scratch.set_number(column, lane, sum);
                }
            }
        }
    }
}

/// The sorted entries whose keys are from `first` to `last`.
fn run_of<T, K: Ord>(entries: &[T], key: impl Fn(&T) -> K, first: K, last: K) -> &[T] {
    let rest = &entries[entries.partition_point(|entry| key(entry) < first)..];
    &rest[..rest.partition_point(|entry| key(entry) <= last)]
}
