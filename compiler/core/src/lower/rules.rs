//! What a slot's current rule does: its action or task, its sets, and its timers.

use super::Lowering;
use super::builder::{Cell, Lane, RARE};
use super::command::Field;
use super::deciding::{Decision, can_hold};
use super::patrol::Pause;
use super::survey::ends_itself;
use crate::model::{Action, Body, Deed, Expr, QueryId, Rule, Slot, arguments};
use crate::program::Kind;
use crate::program::decision::{FALLBACK, FIRST_RULE};

/// A long list is searched in this many ranges at each level.
const FAN_OUT: usize = 8;

/// What all the rules of a slot share while they are lowered.
struct Turn<'a, 'b> {
    decision: &'a Decision<'b>,
    /// The decision in the lanes that think, and no rule's number in the others.
    current: Lane<'b>,
    hold_end: Option<Cell<'b>>,
    /// The lanes whose rule is held until a task that is still running ends.
    still_busy: Cell<'b>,
    awaits_task: Option<Cell<'b>>,
    share_of_rule: f32,
}

/// The lanes of one rule.
#[derive(Clone, Copy)]
struct RuleLanes<'b> {
    /// It is the slot's rule, and the lane thinks. The other three lie within this.
    current: Lane<'b>,
    /// Its command is worked out anew, not carried over.
    issuing: Lane<'b>,
    /// It won on this think, and is not merely held.
    won: Lane<'b>,
    takeover: Lane<'b>,
}

impl<'b> Lowering<'b> {
    pub(super) fn run_rules(&mut self, decision: &Decision<'b>) {
        let (slot, rules) = (decision.slot, &self.survey.rules[decision.slot as usize]);
        self.begin_command(decision);
        self.while_thinking(|this| {
            let has_catch_all =
                rules.iter().any(|&rule| this.behavior.nodes[this.behavior.rules[rule].when].expr == Expr::Bool(true));
            let turn = Turn {
                decision,
                current: this.thinking.select(decision.after, 0),
                hold_end: this.hold_end(slot),
                still_busy: this.code.var(false),
                awaits_task: this.awaits_task(slot),
                share_of_rule: 1.0 / (rules.len() + usize::from(!has_catch_all)) as f32,
            };
            this.begin_tasks_of(decision);
            let (reactions, routine) = rules.split_at(this.reactions(slot));
            this.while_reacting(decision, |this| this.run_range(&turn, reactions));
            this.run_range(&turn, routine);
            if slot == Slot::Move {
                this.run_body(&turn, None);
            }
            turn.awaits_task.inspect(|awaits| awaits.assign(this.thinking, turn.still_busy.get()));
        });
    }

    /// How many of a slot's rules come before its routine: the last rule, which with the fallback is where most
    /// NPCs of a large world spend most ticks. It is 0 where skipping them would not pay.
    pub(super) fn reactions(&self, slot: Slot) -> usize {
        let count = self.survey.rules[slot as usize].len().saturating_sub(1);
        if (3..=2 * FAN_OUT).contains(&count) { count } else { 0 }
    }

    /// Lowers `body` for the lanes whose rule is a reaction, or for all in a slot that has none.
    /// The test for this block is easy to predict both where few NPCs react and where many do.
    pub(super) fn while_reacting(&mut self, decision: &Decision<'b>, body: impl FnOnce(&mut Self)) {
        let count = self.reactions(decision.slot);
        let routine = self.survey.rules[decision.slot as usize].get(count).filter(|_| count > 0);
        let is_reacting = routine.map_or(self.code.lane(true), |&routine| {
            decision.after.gt(FALLBACK) & decision.after.lt(FIRST_RULE + routine as u32)
        });
        self.code.begin_coherent(is_reacting);
        body(self);
        self.code.end();
    }

    fn run_range(&mut self, turn: &Turn<'_, 'b>, rules: &[usize]) {
        if rules.len() <= 2 * FAN_OUT {
            return rules.iter().for_each(|&rule| self.run_body(turn, Some(rule)));
        }
        for range in rules.chunks(rules.len().div_ceil(FAN_OUT).max(FAN_OUT)) {
            let [first, last] = [range[0], range[range.len() - 1]].map(|rule| FIRST_RULE + rule as u32);
            let is_inside = turn.current.gt(first - 1) & !turn.current.gt(last);
            self.code.begin(is_inside, turn.share_of_rule * range.len() as f32);
            self.run_range(turn, range);
            self.code.end();
        }
    }

    /// Runs a rule, or with no index, `otherwise`.
    fn run_body(&mut self, turn: &Turn<'_, 'b>, index: Option<usize>) {
        let listed = index.map(|index| &self.behavior.rules[index]);
        let rule = listed.unwrap_or(&self.survey.otherwise);
        let (slot, body) = (turn.decision.slot, &rule.body);
        let current = turn.current.eq(index.map_or(FALLBACK, |index| FIRST_RULE + index as u32));
        let is_fleeting = listed.is_some_and(|rule| ends_itself(self.behavior, rule));
        self.code.begin(current, turn.share_of_rule.min(if is_fleeting { RARE } else { 1.0 }));
        let won = if can_hold(rule) { current & !turn.decision.held } else { current };
        let takeover = current & turn.decision.takeover();
        let sets = self.work_out(&body.sets);

        let issuing = self.issue_for(rule, current);
        self.ask(slot, issuing, self.queries_asked(body));
        match &body.deed {
            Deed::Action(action) => {
                self.run_action(slot, action, RuleLanes { current, issuing, won, takeover }, owner_name(listed))
            }
            Deed::Task(task) => {
                let running = self.run_task_of(slot, index, *task, current);
                if let Some(awaits) = turn.awaits_task.filter(|_| rule.until_done) {
                    turn.still_busy.include(running & (won | awaits.get()));
                }
            }
        }
        self.apply(sets, won);

        let tick = self.tick();
        if let Some(hold_end) = turn.hold_end.filter(|_| rule.hold > 1) {
            hold_end.assign(won, tick + rule.hold);
        }
        if let Some(cooldown) = index.and_then(|index| self.rule_cooldown(index)) {
            cooldown.start(takeover, tick);
        }
        self.code.end();
    }

    fn run_action(&mut self, slot: Slot, action: &Action, lanes: RuleLanes<'b>, owner: String) {
        let RuleLanes { current, issuing, won, takeover } = lanes;
        let pause = matches!(action, Action::Patrol { pause: Some(_), .. }).then(|| Pause {
            ends: self.slot_cell(slot, "pauseEnd", Kind::Since),
            now: self.tick(),
            fresh: takeover,
        });
        let mut order = self.order(action, issuing, won, pause);
        match *action {
            Action::EmitNoise { .. } | Action::Signal { .. } => self.perform(action, takeover),
            Action::RandomAround { .. } | Action::NextWaypoint { .. } | Action::FromQuery { .. } => {
                self.perform(action, won);
            }
            Action::Custom { ref name, arg } => {
                order.push((Field::Custom, self.code.lane(self.custom_source(name, owner) + 1)));
                order.extend(arg.map(|arg| (Field::Argument, self.value(arg).storable())));
            }
            Action::Send { .. } | Action::SwitchDoor { .. } => {
                let ready = self.ready_to_send(&owner, action, current, takeover);
                self.perform(action, ready);
            }
            Action::Attack { entity, range, cooldown, ref strike } => {
                if let Some(payload) = &strike.send {
                    self.keep_payload(&owner, payload, issuing);
                }
                order.push((Field::Victim, self.value(entity)));
                order.push((Field::Range, self.value(range).magnitude()));
                if self.survey.fixed_period(slot).is_none() {
                    order.push((Field::Period, self.value(cooldown).ticks()));
                }
            }
            _ => {}
        }
        self.commands[slot as usize].write(issuing, &order);
    }

    fn queries_asked(&self, body: &Body) -> Vec<QueryId> {
        let action = match &body.deed {
            Deed::Action(action) => Some(action),
            Deed::Task(_) => None,
        };
        let mut nodes = action.map(arguments).unwrap_or_default();
        nodes.extend(body.sets.iter().map(|write| write.value));
        self.survey.queries(self.behavior, &nodes, action).into_iter().chain(body.asks.iter().copied()).collect()
    }
}

/// How the names of columns and custom sources refer to a rule, or to `otherwise`.
pub fn owner_name(rule: Option<&Rule>) -> String {
    rule.map_or("otherwise".to_owned(), |rule| format!("rule {}", serde_json::Value::from(rule.name.as_str())))
}
