//! A slot's command: what its action asks for on this tick, whichever rule or leaf that came from.
//!
//! A command lives in variables, which start at zero: standing idle. Some also last from tick to tick; see [`saved`].

mod saved;

use std::collections::{BTreeMap, BTreeSet};

use super::Lowering;
use super::builder::{Builder, Cell, Lane};
use super::deciding::Decision;
use crate::lane::{Column, Ty};
use crate::model::{Action, Deed, Input, Slot};
use crate::program::decision::FIRST_RULE;
use crate::program::intent::{self, Mode, look};
use crate::program::{Cadence, Kind, Site};

/// One word of a command. Those up to `Asks` are 0 unless the action sets them. The rest are arguments, which mean
/// something only where one of the former says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Mode,
    /// The action's kind.
    Doing,
    /// 1 where a leaf has taken the slot.
    Claimed,
    /// Which leaf that is, counting from 1, in a task whose progress alone would not tell.
    Owner,
    /// These three count from 1. `Query` is the one whose answer is the target.
    Anim,
    Custom,
    Query,
    /// The entity that a rule attacks.
    Victim,
    /// One bit for each of 32 queries. In a type with `task.using`, as many bits again say whose answer is kept.
    Asks(usize),
    /// The entity that is the target.
    Entity,
    X,
    Y,
    Z,
    Speed,
    Range,
    /// The ticks between an attack's strikes.
    Period,
    /// A custom event's.
    Argument,
}

impl Field {
    pub const TARGET: [Field; 3] = [Field::X, Field::Y, Field::Z];
    /// What a leaf's claim sets, and so what taking the claim back must clear.
    pub const CLAIM: [Field; 6] = [Field::Mode, Field::Doing, Field::Claimed, Field::Owner, Field::Anim, Field::Query];
    const ARGUMENTS: [Field; 6] = [Field::X, Field::Y, Field::Z, Field::Speed, Field::Range, Field::Argument];

    fn kind(self) -> Kind {
        match self {
            Field::Victim | Field::Entity => Kind::Entity,
            _ if Field::ARGUMENTS.contains(&self) => Kind::Number,
            _ => Kind::Word,
        }
    }
}

pub type Order<'b> = Vec<(Field, Lane<'b>)>;

pub struct Command<'b> {
    name: String,
    cells: BTreeMap<Field, Cell<'b>>,
    /// Whether it is written by the tasks of other slots' rules.
    is_guest: bool,
    is_written: bool,
    /// Whether what is being written now must be saved, and the fields for which that has been so.
    keeps: bool,
    kept: BTreeSet<Field>,
    /// The lanes that go on with their saved command, and those whose new one is to be saved.
    carried: Cell<'b>,
    saving: Cell<'b>,
}

impl<'b> Command<'b> {
    fn new(code: &'b Builder, name: String, ask_words: usize) -> Self {
        let words = Field::CLAIM.into_iter().chain([Field::Custom, Field::Victim, Field::Entity, Field::Period]);
        let words = words.chain((0..ask_words).map(Field::Asks)).map(|field| (field, code.var(0)));
        let cells = words.chain(Field::ARGUMENTS.map(|field| (field, code.var(0.0)))).collect();
        let (carried, saving) = (code.var(false), code.var(false));
        Command {
            name,
            cells,
            is_guest: false,
            is_written: false,
            keeps: false,
            kept: BTreeSet::new(),
            carried,
            saving,
        }
    }

    pub fn cell(&self, field: Field) -> Cell<'b> {
        self.cells[&field]
    }

    pub fn get(&self, field: Field) -> Lane<'b> {
        self.cell(field).get()
    }

    /// Gives an order to the lanes of `mask`, which must have no other command yet.
    pub fn write(&mut self, mask: Lane<'b>, order: &[(Field, Lane<'b>)]) {
        let tracks_entity = order.iter().any(|&(field, _)| field == Field::Entity);
        for &(field, value) in order.iter().filter(|&&(field, value)| field >= Field::Entity || !value.is_zero()) {
            self.cell(field).assign(mask, value);
            let is_found_again = tracks_entity && Field::TARGET.contains(&field);
            let is_for_this_think = field == Field::Claimed && !self.is_guest;
            if !is_found_again && !is_for_this_think && !matches!(field, Field::Doing | Field::Owner) {
                self.note(field);
            }
        }
        self.is_written = true;
    }

    /// Adds to a field of bits.
    pub fn include(&mut self, field: Field, bits: Lane<'b>) {
        self.cell(field).include(bits);
        self.note(field);
    }

    fn note(&mut self, field: Field) {
        if self.keeps {
            self.kept.insert(field);
        }
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn open_commands(&mut self) {
        for slot in Slot::ALL.map(Slot::name) {
            let command = |role| Command::new(self.code, format!("{slot}.{role}"), self.survey.ask_words);
            self.commands.push(command("command"));
            self.guests.push(Command { is_guest: true, keeps: self.cadence == Cadence::Staggered, ..command("guest") });
        }
    }

    /// The strikes and custom events of the slot's rule, which go on through holds.
    pub(super) fn emit_actions(&mut self, decision: &Decision<'b>) {
        let slot = decision.slot;
        if self.attacks_from(slot, self.reactions(slot)) {
            self.strike(decision);
        } else if self.survey.attacks(slot) {
            self.while_reacting(decision, |this| this.strike(decision));
        }
        if self.direct_actions(slot).any(|action| matches!(action, Action::Custom { .. })) {
            let [custom, argument] =
                [Field::Custom, Field::Argument].map(|field| self.commands[slot as usize].get(field));
            let payload = [custom - 1, argument, self.input(&Input::Target)[0]];
            self.emit(Site::Custom, custom.ne(0), &payload);
        }
    }

    fn direct_actions(&self, slot: Slot) -> impl Iterator<Item = &'b Action> + use<'b> {
        self.survey.bodies(self.behavior, slot).filter_map(|body| match &body.deed {
            Deed::Action(action) => Some(action),
            Deed::Task(_) => None,
        })
    }

    /// A slot's own rule comes before a leaf of another slot's task, which comes before its fallback.
    pub(super) fn admit_guests(&mut self) {
        for (index, slot) in Slot::ALL.into_iter().enumerate() {
            if !self.guests[index].is_written {
                continue;
            }
            let resting = self.awake & !self.thinking;
            self.carry(|this| &this.guests[index], None, self.thinking, resting);
            let is_ruled = self.survey.decides(slot).then(|| self.decision(slot).get().ge(FIRST_RULE));
            let (guest, command) = (&self.guests[index], &mut self.commands[index]);
            let admitted = guest.get(Field::Claimed).ne(0) & !is_ruled.unwrap_or(self.code.lane(false));
            for field in Field::CLAIM.into_iter().chain(Field::ARGUMENTS) {
                command.cell(field).assign(admitted, guest.get(field));
            }
            command.carried.include(resting);
            command.is_written = true;
        }
    }

    pub(super) fn write_intent(&mut self) {
        let [legs, aim, upper] = [Slot::Move, Slot::Aim, Slot::Upper].map(|slot| &self.commands[slot as usize]);
        let output = |column: Column, value: Lane<'b>| self.scratch(value.ty(), column).set(value);
        output(intent::MODE, legs.get(Field::Mode));
        (0..).zip(Field::TARGET).for_each(|(axis, field)| output(intent::TARGET + axis, legs.get(field)));
        output(intent::SPEED, legs.get(Field::Speed));
        if self.program.modes.iter().any(|mode| matches!(mode, Mode::Flee | Mode::FleeRouted | Mode::Wander)) {
            output(intent::RANGE, legs.get(Field::Range));
        }
        let looks = [aim, upper].iter().any(|command| command.is_written && !command.get(Field::X).is_zero());
        if looks {
            let [aims, attacks] = [aim, upper].map(|command| command.get(Field::Mode).has(intent::MODE_BITS));
            output(intent::LOOK, aims.select(look::AIM, attacks.select(look::UPPER, look::NONE)));
            output(intent::LOOK_X, aims.select(aim.get(Field::X), upper.get(Field::X)));
            output(intent::LOOK_Z, aims.select(aim.get(Field::Z), upper.get(Field::Z)));
        }
        if self.program.plays_anims {
            output(intent::ANIM, upper.get(Field::Anim).eq(0).select(legs.get(Field::Anim), upper.get(Field::Anim)));
        }
        self.program.looks = looks;
    }

    /// Keeps what the next tick will ask about this one's commands.
    pub(super) fn remember_commands(&mut self) {
        for (slot, command) in Slot::ALL.into_iter().zip(&self.commands) {
            for (name, field) in [("doing", Field::Doing), ("leaf", Field::Owner)] {
                if let Some(&column) = self.columns.get(&format!("{}.{name}", slot.name())) {
                    self.state(Ty::I32, column).assign(self.awake & !command.carried.get(), command.get(field));
                }
            }
        }
    }
}
