//! A slot's command: what its action asks for on this tick, whichever rule or leaf that came from.
//!
//! A command lives in variables, which start at zero: standing idle. Only the fields written by a
//! rule that can hold, or by any rule of a staggered type, also get a column. They are saved there
//! on a win and carried over from there on the ticks between.

use std::collections::{BTreeMap, BTreeSet};

use super::actions::{mode_of, target_of};
use super::builder::{Builder, Cell, Lane};
use super::deciding::Decision;
use super::{Lowering, fingerprint, named_from_one};
use crate::lane::{Column, Ty};
use crate::model::{Action, Body, Deed, Input, QueryField, Slot};
use crate::program::decision::{FIRST_RULE, NONE};
use crate::program::intent::{self, Mode, look};
use crate::program::{Cadence, Kind, Site};

/// Those up to `Asks` are 0 unless the action sets them. The rest mean something only where one of those says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Mode,
    /// The action's kind.
    Doing,
    /// 1 where a leaf has taken the slot.
    Claimed,
    /// The leaf that did, where its own progress would not tell.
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

    /// The lanes of `mask` have no other command.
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

    /// The lanes that must think out of turn, because an edit has left them without a rule or its command.
    pub(super) fn lacks_commands(&mut self) -> Lane<'b> {
        let mut lacks = self.decision(Slot::Move).get().eq(NONE);
        for slot in Slot::ALL.into_iter().filter(|&slot| self.survey.decides(slot)) {
            let saved_for = self.saved_for(slot);
            lacks = lacks | self.state(Ty::I32, saved_for).get().ne(self.decision(slot).get());
        }
        lacks
    }

    /// The column of the decision whose command is saved. An edit to that rule's action clears it.
    fn saved_for(&mut self, slot: Slot) -> Column {
        self.column(format!("{}.command", slot.name()), Kind::Word, self.program.decisions[slot as usize])
    }

    fn keeps_any(&self, slot: Slot) -> bool {
        self.cadence == Cadence::Staggered || self.rules_of(slot).any(|rule| self.keeps_command(rule))
    }

    pub(super) fn begin_command(&mut self, decision: &Decision<'b>) {
        if self.keeps_any(decision.slot) {
            let saved_for = self.saved_for(decision.slot);
            let is_saved = self.state(Ty::I32, saved_for).get().eq(decision.after);
            let carried = (decision.held & is_saved) | (self.awake & !self.thinking);
            self.commands[decision.slot as usize].carried.set(carried);
        }
    }

    /// Starts on the command of one rule, and gives the lanes of `current` that work it out anew.
    pub(super) fn issue_for(&mut self, slot: Slot, current: Lane<'b>, keeps: bool, runs_when_held: bool) -> Lane<'b> {
        let command = &mut self.commands[slot as usize];
        command.keeps = keeps;
        if runs_when_held {
            command.carried.assign(current, false);
        }
        if !keeps {
            return current;
        }
        let issuing = current & !command.carried.get();
        command.saving.include(issuing);
        issuing
    }

    /// Saves the new commands that must last, and brings back the saved ones that go on.
    pub(super) fn carry_command(&mut self, decision: &Decision<'b>) {
        let (slot, index) = (decision.slot, decision.slot as usize);
        if self.keeps_any(slot) {
            let carried = self.commands[index].carried.get();
            let saving = match self.cadence {
                Cadence::EveryTick => self.commands[index].saving.get(),
                Cadence::Staggered => self.thinking & !carried,
            };
            let saved_for = self.saved_for(slot);
            self.state(Ty::I32, saved_for).assign(saving, decision.after);
            self.carry(|this| &this.commands[index], Some(saved_for), saving, carried);
        }
    }

    fn carry(
        &mut self,
        command: impl Fn(&Self) -> &Command<'b>,
        depends_on: Option<Column>,
        saving: Lane<'b>,
        carried: Lane<'b>,
    ) {
        let (name, kept) = (command(self).name.clone(), command(self).kept.clone());
        let mut pairs = Vec::new();
        for &field in &kept {
            let column = self.cell(column_name(&name, field), field.kind(), depends_on);
            pairs.push((field, command(self).cell(field), column));
        }
        let [mode, x, y, z, entity, query] = [Field::Mode, Field::X, Field::Y, Field::Z, Field::Entity, Field::Query]
            .map(|field| command(self).cell(field));
        self.when(saving, 0.2, |_| {
            for &(field, live, column) in &pairs {
                let lasting = if field == Field::Mode { live.get() & !intent::WRITES_INDEX } else { live.get() };
                column.assign(saving, lasting);
            }
        });
        let share = if self.cadence == Cadence::Staggered { 1.0 } else { 0.2 };
        self.when(carried, share, |this| {
            pairs.iter().for_each(|&(_, live, column)| live.assign(carried, column.get()));
            if kept.contains(&Field::Entity) {
                this.program.reads_any_entity = true;
                let tracking = carried & mode.get().has(intent::TRACKS);
                this.when(tracking, 0.1, |this| {
                    let position = this.entity_row(entity.get(), 0);
                    [x, y, z].into_iter().zip(position).for_each(|(cell, axis)| cell.assign(tracking, axis));
                    mode.assign(tracking & entity.get().eq(0), 0);
                });
            }
            let is_position = |id: usize| this.behavior.queries[id].find().is_none();
            for id in Vec::from_iter(
                (0..this.behavior.queries.len()).filter(|&id| kept.contains(&Field::Query) && is_position(id)),
            ) {
                let tracking = carried & query.get().eq(id as u32 + 1);
                let answer = this.read_query(id, QueryField::Answer);
                [x, y, z].into_iter().zip(answer).for_each(|(cell, axis)| cell.assign(tracking, axis));
            }
        });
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
        let [legs, aim, upper, _] = &self.commands[..] else { unreachable!("there are four slots") };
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

    /// Gives migration the names behind the numbers in saved commands, now that all are known.
    pub(super) fn name_commands(&mut self) {
        let queries: Vec<&String> = self.behavior.queries.iter().map(|query| &query.name).collect();
        let (props, facts) = (&self.behavior.props, &self.behavior.facts);
        let drives =
            Vec::from_iter(self.program.drives.iter().map(|&(route, leg)| (&props[route].name, &facts[leg].name)));
        let mut kinds = Vec::new();
        for slot in Slot::ALL {
            let context = format!("{:?}", (&queries, &drives, self.survey.fixed_period(slot).is_some()));
            let name = format!("{}.command", slot.name());
            if self.columns.contains_key(&name) {
                let sign =
                    |name: &str, body: &Body| format!("{name} #{}", fingerprint(&(self.signature(body) + &context)));
                let fallback = sign("(otherwise)", &self.behavior.otherwise);
                kinds.push((name, self.decision_names(slot, |rule| sign(&rule.name, &rule.body), fallback)));
            }
        }
        for command in self.commands.iter().chain(&self.guests) {
            let name = |field| column_name(&command.name, field);
            if command.kept.contains(&Field::Anim) {
                kinds.push((name(Field::Anim), named_from_one(self.program.anims.iter().cloned())));
            }
            if command.kept.contains(&Field::Custom) {
                kinds.push((name(Field::Custom), named_from_one(self.program.customs.iter().map(|it| it.key.clone()))));
            }
        }
        for (name, kind) in kinds {
            self.program.state.columns[self.columns[&name] as usize].kind = kind;
        }
    }

    /// What must stay the same about a body for its saved command to make sense.
    fn signature(&self, body: &Body) -> String {
        match &body.deed {
            Deed::Action(action) => {
                let target = target_of(action).map(|node| self.behavior.nodes[node].ty);
                let sent = match action {
                    Action::Attack { strike, .. } => {
                        strike.send.as_ref().map(|sent| &self.behavior.messages[sent.message])
                    }
                    _ => None,
                };
                let sent = sent.map(|message| {
                    format!("{:?}", (&message.name, Vec::from_iter(message.fields.iter().map(|it| &it.0))))
                });
                format!("{:?}{}", (action.kind(), mode_of(action), target), sent.unwrap_or_default())
            }
            Deed::Task(_) => format!("{:?}", self.program.modes),
        }
    }
}

/// Saved games depend on these names.
fn column_name(command: &str, field: Field) -> String {
    let field = match field {
        Field::Mode => "mode",
        Field::Doing => "doing",
        Field::Claimed => "claimed",
        Field::Owner => "owner",
        Field::Anim => "anim",
        Field::Custom => "custom",
        Field::Query => "query",
        Field::Victim => "victim",
        Field::Entity => "entity",
        Field::X => "x",
        Field::Y => "y",
        Field::Z => "z",
        Field::Speed => "speed",
        Field::Range => "range",
        Field::Period => "period",
        Field::Argument => "argument",
        Field::Asks(word) => &format!("asks({word})"),
    };
    format!("{command}.{field}").to_lowercase()
}
