//! `act.attack` and `act.send`: when a rule or a leaf strikes, and the messages that go out.

use super::Lowering;
use super::arithmetic::{Vector, distance, ground_distance};
use super::builder::{Cell, Lane, RARE};
use super::command::Field;
use super::deciding::Decision;
use super::facts::fit;
use super::rules::owner_name;
use crate::model::{Action, Deed, FactKind, NodeId, Payload, QueryField, Recipient, Rule, Slot, Strike, arguments};
use crate::program::decision::FALLBACK;
use crate::program::{Kind, Site};

/// How a victim stands to an attacker.
#[derive(Clone, Copy)]
pub struct Reach<'b> {
    pub in_range: Lane<'b>,
    /// It is on another floor, where it is struck only in sight.
    pub is_aloft: Lane<'b>,
}

impl<'b> Lowering<'b> {
    /// The strikes of the slot's rules, which go on through holds.
    pub(super) fn strike(&mut self, decision: &Decision<'b>) {
        let slot = decision.slot;
        let [victim, range, period] =
            [Field::Victim, Field::Range, Field::Period].map(|field| self.commands[slot as usize].cell(field));
        let at = Field::TARGET.map(|field| self.commands[slot as usize].cell(field));
        let age = self.tick() - self.takeover_tick(slot).get();
        let fixed = self.survey.fixed_period(slot);
        let in_step = |this: &mut Self, attacking: Lane<'b>, strike: &dyn Fn(&mut Self, Lane<'b>)| {
            let (maybe_due, fraction) =
                fixed.map_or((attacking, 0.1), |ticks| (attacking & age.is_multiple_of(ticks), RARE));
            this.when(maybe_due, fraction, |this| {
                let due =
                    if fixed.is_some() { maybe_due } else { attacking & age.remainder(period.get().max(1)).eq(0) };
                strike(this, due);
            });
        };
        let land = |this: &mut Self, due: Lane<'b>, options: &Strike, sent: &[Cell<'b>]| {
            let reach = this.reach(victim.get(), at.map(Cell::get), range.get());
            let sent = Vec::from_iter(sent.iter().map(|cell| cell.get()));
            this.emit_strike(options, due & reach.in_range, victim.get(), reach.is_aloft, &sent);
            due & reach.in_range
        };

        // Rules with no options share one strike. Each of the others has its own.
        let (mut plain, mut has_plain) = (victim.get().ne(0), false);
        for (number, rule) in self.numbered_rules(slot) {
            let Deed::Action(Action::Attack { cooldown, ref strike, .. }) = rule.body.deed else { continue };
            if *strike == Strike::default() {
                has_plain = true;
                continue;
            }
            let owner = owner_name(Some(rule).filter(|_| number != FALLBACK));
            let attacking = victim.get().ne(0) & decision.after.eq(number);
            let sent = strike.send.as_ref().map(|payload| self.kept_payload(&owner, payload)).unwrap_or_default();
            plain = plain & !attacking;
            if !strike.keep_cooldown {
                in_step(self, attacking, &|this, due| _ = land(this, due, strike, &sent));
                continue;
            }
            let (cooldown, tick) = (self.task_cooldown(&format!("{owner}.strike"), cooldown), self.tick());
            let due = attacking & !cooldown.is_cooling(tick);
            self.when(due, 0.05, |this| {
                let struck = land(this, due, strike, &sent);
                cooldown.set_length(struck, fixed.map_or(period.get(), |ticks| this.code.lane(ticks)));
                cooldown.start(struck, tick);
            });
        }
        if has_plain {
            in_step(self, plain, &|this, due| _ = land(this, due, &Strike::default(), &[]));
        }
    }

    /// On another floor, the range counts in three dimensions.
    pub(super) fn reach(&mut self, victim: Lane<'b>, at: Vector<'b>, range: Lane<'b>) -> Reach<'b> {
        let (position, is_aloft) = (self.position(), !self.is_on_floor_of(victim));
        Reach { in_range: is_aloft.select(distance(position, at), ground_distance(position, at)).le(range), is_aloft }
    }

    pub(super) fn emit_strike(
        &mut self,
        options: &Strike,
        mask: Lane<'b>,
        victim: Lane<'b>,
        needs_sight: Lane<'b>,
        sent: &[Lane<'b>],
    ) {
        let message = options.send.as_ref().map(|payload| payload.message);
        let site = Site::Attack { line_of_sight: options.line_of_sight, message };
        self.emit(site, mask, &[&[victim, needs_sight], sent].concat());
    }

    /// Works out what a rule's strikes will send, before the rule writes any fact.
    pub(super) fn keep_payload(&mut self, owner: &str, payload: &Payload, mask: Lane<'b>) {
        let values = self.payload(payload);
        self.kept_payload(owner, payload).into_iter().zip(values).for_each(|(cell, value)| cell.assign(mask, value));
    }

    fn kept_payload(&mut self, owner: &str, payload: &Payload) -> Vec<Cell<'b>> {
        let (message, mut cells) = (&self.behavior.messages[payload.message], Vec::new());
        for (field, kind) in &message.fields {
            for axis in 0..kind.width() {
                let name = format!("{owner}.sends {:?} {field:?} {axis}", message.name);
                cells.push(self.cell(name, super::columns::column_kind(kind), None));
            }
        }
        cells
    }

    /// The words of a message's fields, fit to store.
    pub(super) fn payload(&mut self, payload: &Payload) -> Vec<Lane<'b>> {
        let fields = payload.values.iter().zip(&self.behavior.messages[payload.message].fields);
        let words = |(&node, (_, kind)): (&NodeId, &(String, FactKind))| {
            Vec::from_iter(self.lanes(node).into_iter().map(|value| fit(kind, value)))
        };
        fields.flat_map(words).collect()
    }

    pub(super) fn send(&mut self, payload: &Payload, to: Recipient, radius: Option<NodeId>, mask: Lane<'b>) {
        self.when(mask, 0.05, |this| {
            let (audience, entity, mask) = match to {
                Recipient::Audience(audience) => (Some(audience), this.code.lane(0), mask),
                Recipient::Entity(entity) => (None, this.value(entity), mask & this.value(entity).ne(0)),
            };
            let radius = radius.map_or(this.code.lane(f32::MAX), |radius| this.value(radius).magnitude());
            let words = [vec![radius, entity], this.payload(payload)].concat();
            this.emit(Site::Send(payload.message, audience), mask, &words);
        });
    }

    /// The lanes in which a rule's `act.send`, `open` or `shut` acts: on its takeover, or once the queries that it reads have answers.
    pub(super) fn ready_to_send(
        &mut self,
        owner: &str,
        action: &Action,
        current: Lane<'b>,
        takeover: Lane<'b>,
    ) -> Lane<'b> {
        let queries = self.survey.queries(self.behavior, &arguments(action), None);
        if queries.is_empty() {
            return takeover;
        }
        let unsent = self.cell(format!("{owner}.unsent"), Kind::Mask, None);
        let waiting = takeover | (current & unsent.get());
        let ready =
            queries.into_iter().fold(waiting, |ready, query| ready & self.read_query(query, QueryField::Found)[0]);
        unsent.assign(current, waiting & !ready);
        ready
    }

    /// Whether any rule from the `first` of a slot on attacks.
    pub(super) fn attacks_from(&self, slot: Slot, first: usize) -> bool {
        self.rules_of(slot).skip(first).any(|rule: &Rule| matches!(rule.body.deed, Deed::Action(Action::Attack { .. })))
    }
}
