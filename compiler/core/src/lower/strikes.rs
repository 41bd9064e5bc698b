//! `act.attack`: when a rule strikes, and what a strike reports. A leaf's timing is in `task/leaf.rs`.

use super::Lowering;
use super::arithmetic::{Vector, distance, ground_distance};
use super::builder::{Cell, Lane, OCCASIONAL, RARE};
use super::command::Field;
use super::deciding::Decision;
use super::rules::owner_name;
use crate::model::{Action, Deed, Slot, Strike};
use crate::program::Site;
use crate::program::decision::FALLBACK;

/// The share of lanes guessed to be attacking.
const ATTACKING: f32 = 0.1;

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
        let [victim, period] = [Field::Victim, Field::Period].map(|field| self.commands[slot as usize].cell(field));
        let age = self.tick() - self.takeover_tick(slot).get();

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
                self.strike_in_step(slot, attacking, age, strike, &sent);
                continue;
            }
            let (cooldown, tick) = (self.task_cooldown(&format!("{owner}.strike"), cooldown), self.tick());
            let due = attacking & !cooldown.is_cooling(tick);
            self.when(due, OCCASIONAL, |this| {
                let struck = this.land(slot, due, strike, &sent);
                let fixed = this.survey.fixed_period(slot);
                cooldown.set_length(struck, fixed.map_or(period.get(), |ticks| this.code.lane(ticks)));
                cooldown.start(struck, tick);
            });
        }
        if has_plain {
            self.strike_in_step(slot, plain, age, &Strike::default(), &[]);
        }
    }

    /// Strikes whenever `age`, the ticks since the slot's takeover, is a multiple of the period.
    fn strike_in_step(&mut self, slot: Slot, attacking: Lane<'b>, age: Lane<'b>, options: &Strike, sent: &[Cell<'b>]) {
        if let Some(period) = self.survey.fixed_period(slot) {
            let due = attacking & age.is_multiple_of(period);
            return self.when(due, RARE, |this| _ = this.land(slot, due, options, sent));
        }
        self.when(attacking, ATTACKING, |this| {
            let period = this.commands[slot as usize].get(Field::Period).max(1);
            this.land(slot, attacking & age.remainder(period).eq(0), options, sent);
        });
    }

    /// Strikes in the lanes of `due` whose victim is in range, and gives those.
    fn land(&mut self, slot: Slot, due: Lane<'b>, options: &Strike, sent: &[Cell<'b>]) -> Lane<'b> {
        let get = |field| self.commands[slot as usize].get(field);
        let (victim, at, range) = (get(Field::Victim), Field::TARGET.map(get), get(Field::Range));
        let reach = self.reach(victim, at, range);
        let sent = Vec::from_iter(sent.iter().map(|cell| cell.get()));
        let struck = due & reach.in_range;
        self.emit_strike(options, struck, victim, reach.is_aloft, &sent);
        struck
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

    /// Whether any rule from the `first` of a slot on attacks.
    pub(super) fn attacks_from(&self, slot: Slot, first: usize) -> bool {
        self.rules_of(slot).skip(first).any(|rule| matches!(rule.body.deed, Deed::Action(Action::Attack { .. })))
    }
}
