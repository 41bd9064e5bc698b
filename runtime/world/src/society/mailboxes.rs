//! Reading mail: finding the letters that reach each NPC, and filling its kernel's inputs from them.

use npcc_core::lane::Column;
use npcc_core::math::{distance, storable};
use npcc_core::model::{Audience, FactKind, Input, MessageId, MessagePart, Shape};
use npcc_core::program::body;

use super::mail::{Address, Letter, Mail, Received, decode};
use super::shapes::fingerprint;
use super::signals::{Addressees, Member, Signals};
use crate::storage::batch::Batch;
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::{Directory, Location, entity_in};
use crate::storage::factions::FactionTable;
use crate::storage::layout::LayoutBuilder;

/// The letters in the orders that readers look for them.
#[derive(Default)]
pub(crate) struct MailIndex {
    to_one: Vec<ToOne>,
    to_many: Vec<ToMany>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ToOne {
    form: u64,
    reader: Location,
    /// Its index in the mail.
    letter: u32,
}

/// The letters of one message for the same addressees are in a run along x.
struct ToMany {
    form: u64,
    to: Addressees,
    x: f32,
    letter: u32,
}

impl MailIndex {
    pub fn rebuild(&mut self, mail: &Mail, directory: &Directory) {
        self.to_one.clear();
        self.to_many.clear();
        for (&Letter { form, to, pos, .. }, letter) in mail.letters.iter().zip(0..) {
            match to {
                Address::One(to) => {
                    let reader = directory.location(to.reference as u32).filter(|_| directory.contains(to));
                    self.to_one.extend(reader.map(|reader| ToOne { form, reader, letter }));
                }
                Address::Many(to) => self.to_many.push(ToMany { form, to, x: pos[0], letter }),
            }
        }
        self.to_one.sort_unstable();
        self.to_many.sort_unstable_by(|a, b| {
            (a.form, a.to).cmp(&(b.form, b.to)).then(a.x.total_cmp(&b.x)).then(a.letter.cmp(&b.letter))
        });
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
    /// The fingerprint of each of its messages.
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
    to_one: &'a [ToOne],
    to_many: &'a [ToMany],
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
                for letters in sack.to_one.chunk_by(|a, b| a.reader == b.reader) {
                    read(batch, letters[0].reader.row - batch.first_row);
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
                let word = |offset| context.mail.raw_word(letter, offset);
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
        let to_one = run_of(&context.index.to_one, |entry| (entry.form, entry.reader), (form, first), (form, last));
        let to_many = if self.is_thing { &[] } else { run_of(&context.index.to_many, |entry| entry.form, form, form) };
        let reach = to_many.iter().map(|entry| context.mail.letters[entry.letter as usize].radius).fold(0.0, f32::max);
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
        found.extend(
            run_of(self.to_one, |entry| entry.reader, here, here).iter().map(|entry| entry.letter).filter(reaches),
        );

        let (reader, mut reach) =
            (Member { ty: batch.ty, factions: context.factions, state: batch.state, lane }, self.reach);
        for audience in [Audience::All, Audience::Faction, Audience::Group] {
            let to = context.signals.addressees(audience, reader);
            let run = run_of(self.to_many, |entry| entry.to, to, to);
            let (west, east) = run.split_at(run.partition_point(|entry| entry.x < pos[0]));
            let sides: [&mut dyn Iterator<Item = _>; 2] = [&mut west.iter().rev(), &mut east.iter()];
            for side in sides {
                for &ToMany { x, letter: index, .. } in side {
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
