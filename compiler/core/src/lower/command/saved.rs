//! Commands that last from tick to tick.
//!
//! Only the fields written by a rule that can hold, or by any rule of a staggered type, get a column. They are saved
//! there on a win and carried over from there on the ticks between.

use std::collections::{BTreeMap, BTreeSet};

use super::super::actions::{has_lasting_arguments, mode_of, target_of};
use super::super::arithmetic::Vector;
use super::super::builder::{Cell, Lane};
use super::super::deciding::{Decision, can_hold};
use super::super::reads::EntityRow;
use super::super::{Lowering, fingerprint, named_from_one};
use super::{Command, Field};
use crate::lane::{Column, Ty};
use crate::model::{Action, Body, Deed, QueryField, Rule, Slot};
use crate::program::decision::NONE;
use crate::program::{Cadence, Kind, intent};

/// The share of lanes guessed to be under a rule that holds, and of those that carry a command, to track an entity.
const HOLDING: f32 = 0.2;
const TRACKING: f32 = 0.1;

impl<'b> Lowering<'b> {
    /// The lanes that must think out of turn, because an edit has left them without a rule or its command.
    pub(in super::super) fn lacks_commands(&mut self) -> Lane<'b> {
        let mut lacks = self.decision(Slot::Move).get().eq(NONE);
        for slot in self.survey.deciding_slots() {
            let saved_for = self.saved_for(slot);
            lacks = lacks | self.state(Ty::I32, saved_for).get().ne(self.decision(slot).get());
        }
        lacks
    }

    /// The column of the decision whose command is saved. An edit to that rule's action clears it.
    fn saved_for(&mut self, slot: Slot) -> Column {
        self.column(format!("{}.command", slot.name()), Kind::Word, self.program.decisions[slot as usize])
    }

    /// Whether the rule's command must be saved, for ticks on which it is not worked out again.
    fn keeps_command(&self, rule: &Rule) -> bool {
        self.cadence == Cadence::Staggered
            || matches!(&rule.body.deed, Deed::Action(action) if rule.hold > 1 && has_lasting_arguments(action))
    }

    fn keeps_any(&self, slot: Slot) -> bool {
        self.cadence == Cadence::Staggered || self.rules_of(slot).any(|rule| self.keeps_command(rule))
    }

    pub(in super::super) fn begin_command(&mut self, decision: &Decision<'b>) {
        if self.keeps_any(decision.slot) {
            let saved_for = self.saved_for(decision.slot);
            let is_saved = self.state(Ty::I32, saved_for).get().eq(decision.after);
            let carried = (decision.held & is_saved) | (self.awake & !self.thinking);
            self.commands[decision.slot as usize].carried.set(carried);
        }
    }

    /// Starts on the command of one rule, and gives the lanes of `current` that work it out anew.
    pub(in super::super) fn issue_for(&mut self, rule: &Rule, current: Lane<'b>) -> Lane<'b> {
        let keeps = self.keeps_command(rule);
        let runs_when_held = can_hold(rule) && (!keeps || matches!(rule.body.deed, Deed::Task(_)));
        let command = &mut self.commands[rule.slot as usize];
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
    pub(in super::super) fn carry_command(&mut self, decision: &Decision<'b>) {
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

    pub(super) fn carry(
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
        self.when(saving, HOLDING, |_| {
            for &(field, live, column) in &pairs {
                let lasting = if field == Field::Mode { live.get() & !intent::WRITES_INDEX } else { live.get() };
                column.assign(saving, lasting);
            }
        });
        let share = if self.cadence == Cadence::Staggered { 1.0 } else { HOLDING };
        self.when(carried, share, |this| {
            pairs.iter().for_each(|&(_, live, column)| live.assign(carried, column.get()));
            this.track_target(&command(this).cells.clone(), &kept, carried);
        });
    }

    /// A carried command follows its target, where that is an entity or the answer of a position query.
    fn track_target(&mut self, cells: &BTreeMap<Field, Cell<'b>>, kept: &BTreeSet<Field>, carried: Lane<'b>) {
        let [mode, entity, query] = [Field::Mode, Field::Entity, Field::Query].map(|field| cells[&field]);
        let retarget = |mask, point: Vector<'b>| {
            Field::TARGET.into_iter().zip(point).for_each(|(field, axis)| cells[&field].assign(mask, axis));
        };
        if kept.contains(&Field::Entity) {
            self.program.reads_any_entity = true;
            let tracking = carried & mode.get().has(intent::TRACKS);
            self.when(tracking, TRACKING, |this| {
                retarget(tracking, this.entity_row(entity.get(), EntityRow::PositionAndFloor));
                mode.assign(tracking & entity.get().eq(0), 0);
            });
        }
        if kept.contains(&Field::Query) {
            for (id, _) in self.behavior.queries.iter().enumerate().filter(|(_, it)| it.find().is_none()) {
                retarget(carried & query.get().eq(id as u32 + 1), self.read_query(id, QueryField::Answer));
            }
        }
    }

    /// Gives migration the names behind the numbers in saved commands, now that all are known.
    pub(in super::super) fn name_commands(&mut self) {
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
    format!("{command}.{field}")
}
