//! Utility and plans: the highest score runs. Options are numbered from 1, and 0 is none.

use super::super::Lowering;
use super::super::builder::{Builder, Cell, Lane};
use super::super::columns::Cooldown;
use super::super::explain::Probe;
use super::watch::{has_bit, set_bit};
use super::{Outcome, Visit, is_within};
use crate::lane::{Table, Ty};
use crate::model::{Choice, Commitment, Conditions, Goal, Plan};

/// A choice or a goal, on this think.
#[derive(Clone, Copy)]
struct Bid<'b> {
    /// With momentum, where it is the current one.
    score: Lane<'b>,
    is_open: Lane<'b>,
}

/// What a plan carries from one pass to the next, and from think to think.
#[derive(Clone, Copy)]
struct Pursuit<'b> {
    goal: Cell<'b>,
    commitment_ends: Cell<'b>,
    /// The thread's position, until the action there ends or is given up.
    was: Cell<'b>,
    /// The lanes whose last action has succeeded.
    is_between: Cell<'b>,
}

/// How the actions fared on one pass of a plan.
struct Endings<'b> {
    succeeded: Lane<'b>,
    /// The action failed and has a `retry` of its own, so the plan goes on without it.
    left_out: Lane<'b>,
    /// Any other action failed, and the plan with it.
    failed: Lane<'b>,
}

/// What a pass of a plan has decided.
struct Step<'b> {
    goal: Lane<'b>,
    action: Lane<'b>,
    /// The lanes in which that action was running already.
    goes_on: Lane<'b>,
}

impl<'b> Lowering<'b> {
    pub(super) fn utility(&mut self, visit: &Visit<'b>, choices: &[Choice], commitment: Commitment) -> Outcome<'b> {
        let (code, tick, mut inner) = (self.code, self.tick(), visit.clone());
        let (mut current, mut first, mut bids, mut retries) = (code.lane(0), visit.first, Vec::new(), Vec::new());
        for (choice, number) in choices.iter().zip(1..) {
            let is_current = is_within(visit.was, first, self.positions(choice.task));
            first += self.positions(choice.task);
            current = is_current.select(number, current);
            let retry = self.retry(visit, &choice.name, commitment, self.tasks.outlines[choice.task].can_fail);
            let is_open = retry.map_or(code.lane(true), |retry| !retry.is_cooling(tick));
            bids.push(Bid::new(self.value(choice.score), is_current, is_open, commitment));
            retries.push(retry);
        }
        let (mut chosen, _) = best(&bids);
        let mut kept = None;
        if commitment.commit > 0 {
            let register = self.register(&mut inner);
            let is_committed = current.ne(0) & (register.get() - visit.now).gt(0);
            chosen = is_committed.select(current, chosen);
            kept = Some((
                register,
                commitment_end(register.get(), is_committed, chosen.ne(current), visit.now, commitment),
            ));
        }
        self.probe_bids(visit, visit.active, &bids, &[chosen]);

        let mut outcome = Outcome { success: code.lane(false), failure: visit.active & chosen.eq(0) };
        for (index, choice) in choices.iter().enumerate() {
            let share = visit.stays / choices.len() as f32;
            let own = self.visit(Visit {
                path: visit.path.as_ref().map(|path| path.with(&choice.name)),
                tried: share,
                stays: share,
                ..inner.child(index, choice.task, visit.active & chosen.eq(index as u32 + 1))
            });
            inner.first += self.positions(choice.task);
            retries[index].inspect(|retry| retry.start(own.failure, tick));
            outcome = Outcome { success: outcome.success | own.success, failure: outcome.failure | own.failure };
        }
        kept.inspect(|&(register, ends)| register.assign(visit.active & !outcome.ended(), ends));
        outcome
    }

    /// Each pass decides and runs one action. A lane goes round again when its action succeeds, or fails and has a
    /// `retry` of its own.
    ///
    /// The plan's own position is for waiting, when the next action has started in this think already.
    pub(super) fn plan(&mut self, visit: &Visit<'b>, plan: &'b Plan) -> Outcome<'b> {
        let (code, tick, mut inner) = (self.code, self.tick(), visit.clone());
        inner.passes = visit.passes.inside(&self.behavior.tasks[visit.task].kind);
        let goal_register = self.register(&mut inner);
        let commitment_register = (plan.commitment.commit > 0).then(|| self.register(&mut inner));
        let pursuit = Pursuit {
            goal: code.var(self.resumed(visit).select(goal_register.get(), 0)),
            commitment_ends: code.var(commitment_register.map_or(visit.now, Cell::get)),
            was: code.var(visit.was),
            is_between: code.var(visit.was.eq(visit.first)),
        };
        let can_fail = plan.actions.iter().any(|action| self.tasks.outlines[action.task].can_fail);
        let retries: Vec<_> =
            plan.goals.iter().map(|goal| self.retry(visit, &goal.name, plan.commitment, can_fail)).collect();
        let started: Vec<_> = (0..plan.actions.len().div_ceil(32)).map(|_| code.var(0)).collect();
        let (pending, success, failure) = (code.var(visit.active), code.var(false), code.var(false));
        let bans: Vec<_> = (plan.actions.iter())
            .map(|action| {
                (action.retry > 0)
                    .then(|| self.fixed_cooldown(format!("{}/{:?}.leftOut", visit.key, action.name), action.retry))
            })
            .collect();
        // The lanes whose last action has failed, so that their goal needs another way.
        let rerouting = bans.iter().any(Option::is_some).then(|| code.var(false));

        code.begin_loop(inner.passes.all);
        self.evaluator.forget();
        let mut state: Vec<_> = plan.state.iter().map(|&(_, node)| self.value(node)).collect();
        state.extend(bans.iter().flatten().map(|ban| !ban.is_cooling(tick)));
        let is_met = |(goal, number): (&Goal, u32)| pursuit.goal.get().eq(number) & all_hold(&goal.wants, &state, code);
        let achieved = pending.get() & pursuit.is_between.get() & code.any(plan.goals.iter().zip(1..).map(is_met));
        success.include(achieved);
        let mut deciding = pending.get() & !achieved;
        if let Some(rerouting) = rerouting {
            for ((goal, retry), number) in plan.goals.iter().zip(&retries).zip(1..) {
                let has_no_way = self.first_action(goal, &state).eq(0);
                let stuck = deciding & rerouting.get() & pursuit.goal.get().eq(number) & has_no_way;
                retry.inspect(|retry| retry.start(stuck, tick));
                failure.include(stuck);
                deciding = deciding & !stuck;
            }
        }
        let step = self.next_step(visit, deciding, plan, pursuit, &state, &retries);
        failure.include(deciding & step.action.eq(0));

        let names: Vec<&str> = plan.goals.iter().map(|goal| goal.name.as_str()).collect();
        inner.path = visit.path.as_ref().map(|path| path.with_one_of(&names, step.goal - 1));
        inner.was = step.goes_on.select(pursuit.was.get(), 0);
        let Endings { succeeded, left_out, failed } = self.run_step(&inner, deciding, plan, &step, &started, &bans);
        failure.include(failed);
        for (retry, number) in retries.iter().zip(1..) {
            retry.inspect(|retry| retry.start(failed & step.goal.eq(number), tick));
        }
        rerouting.inspect(|rerouting| rerouting.set(left_out));
        pending.set(succeeded | left_out);
        pursuit.is_between.set(true);
        pursuit.was.set(0);
        code.again_while(succeeded | left_out);

        let outcome = Outcome { success: success.get(), failure: failure.get() };
        let running = visit.active & !outcome.ended();
        goal_register.assign(running, pursuit.goal.get());
        commitment_register.inspect(|register| register.assign(running, pursuit.commitment_ends.get()));
        outcome
    }

    /// Runs the step's action. `started` has a bit for each action that has started in this think, and may not again.
    fn run_step(
        &mut self,
        visit: &Visit<'b>,
        deciding: Lane<'b>,
        plan: &Plan,
        step: &Step<'b>,
        started: &[Cell<'b>],
        bans: &[Option<Cooldown<'b>>],
    ) -> Endings<'b> {
        let [mut succeeded, mut failed, mut left_out, mut waiting] = [self.code.lane(false); 4];
        let mut first = visit.first + 1;
        for (index, action) in plan.actions.iter().enumerate() {
            let is_next = deciding & step.action.eq(index as u32 + 1);
            let must_wait = is_next & has_bit(started, index);
            set_bit(started, index, is_next & !step.goes_on);
            let share = visit.stays / plan.actions.len() as f32;
            let own = self.visit(Visit {
                path: visit.path.as_ref().map(|path| path.with(&action.name)),
                first,
                tried: share,
                stays: share,
                ..visit.child(index, action.task, is_next & !must_wait)
            });
            first += self.positions(action.task);
            (succeeded, waiting) = (succeeded | own.success, waiting | must_wait);
            match bans[index] {
                Some(ban) => {
                    ban.start(own.failure, self.tick());
                    left_out = left_out | own.failure;
                }
                None => failed = failed | own.failure,
            }
        }
        visit.settle(waiting);
        self.tasks.paths.show(visit.path.as_ref(), waiting);
        Endings { succeeded, left_out, failed }
    }

    fn next_step(
        &mut self,
        visit: &Visit<'b>,
        deciding: Lane<'b>,
        plan: &'b Plan,
        pursuit: Pursuit<'b>,
        state: &[Lane<'b>],
        retries: &[Option<Cooldown<'b>>],
    ) -> Step<'b> {
        let (code, tick, current) = (self.code, self.tick(), pursuit.goal.get());
        let (mut ongoing, mut first) = (code.lane(0), visit.first + 1);
        for (action, number) in plan.actions.iter().zip(1..) {
            let is_running = is_within(pursuit.was.get(), first, self.positions(action.task));
            ongoing = (is_running & all_hold(&action.needs, state, code)).select(number, ongoing);
            first += self.positions(action.task);
        }

        let (mut bids, mut first_actions) = (Vec::new(), Vec::new());
        for ((goal, retry), number) in plan.goals.iter().zip(retries).zip(1..) {
            let action = self.first_action(goal, state);
            let is_open = action.ne(0) & retry.map_or(code.lane(true), |retry| !retry.is_cooling(tick));
            bids.push(Bid::new(self.value(goal.score), current.eq(number), is_open, plan.commitment));
            first_actions.push(action);
        }
        let by_goal = |goal: Lane<'b>, none: Lane<'b>, value: &dyn Fn(usize) -> Lane<'b>| {
            (0..bids.len()).fold(none, |other, index| goal.eq(index as u32 + 1).select(value(index), other))
        };

        let (rival, rival_score) = best(&bids);
        let own_score = by_goal(current, code.lane(0.0), &|goal| bids[goal].score).at_least(0.0);
        let is_pursuable = ongoing.ne(0) | by_goal(current, code.lane(false), &|goal| bids[goal].is_open);
        let is_committed = is_pursuable & (pursuit.commitment_ends.get() - visit.now).gt(0);
        let goal = (is_committed | (ongoing.ne(0) & !rival_score.gt(own_score))).select(current, rival);
        let goes_on = ongoing.ne(0) & goal.eq(current);
        let action = goes_on.select(ongoing, by_goal(goal, code.lane(0), &|goal| first_actions[goal]));

        let ends =
            commitment_end(pursuit.commitment_ends.get(), is_committed, goal.ne(current), visit.now, plan.commitment);
        if plan.commitment.commit > 0 {
            pursuit.commitment_ends.assign(deciding, ends);
        }
        pursuit.goal.assign(deciding, goal);
        self.probe_bids(visit, deciding, &bids, &[&[goal, action], state].concat());
        Step { goal, action, goes_on }
    }

    /// The number of the action that starts the cheapest plan for a goal, or 0.
    fn first_action(&mut self, Goal { policy, .. }: &'b Goal, state: &[Lane<'b>]) -> Lane<'b> {
        let start = *self.tasks.policies.entry(policy).or_insert_with(|| {
            let start = self.program.constants.len() as u32;
            self.program.constants.extend(policy.next.iter().map(|next| next.map_or(0, |action| action as u32 + 1)));
            start
        });
        let bits = policy.names.iter().zip(0..).map(|(&name, bit)| state[name].select(1 << bit, 0));
        bits.fold(self.code.lane(start), |entry, bit| entry + bit).look_up(Ty::I32, Table::Constants)
    }

    /// The time for which a failed option is set aside, if there is any.
    fn retry(&mut self, visit: &Visit<'b>, name: &str, commitment: Commitment, can_fail: bool) -> Option<Cooldown<'b>> {
        (can_fail && commitment.retry > 0)
            .then(|| self.fixed_cooldown(format!("{}/{name:?}.retry", visit.key), commitment.retry))
    }

    fn probe_bids(&mut self, visit: &Visit<'b>, mask: Lane<'b>, bids: &[Bid<'b>], more: &[Lane<'b>]) {
        let payload: Vec<_> =
            bids.iter().flat_map(|bid| [bid.score, bid.is_open]).chain(more.iter().copied()).collect();
        self.probe(Probe::Bids(visit.task), mask, &payload);
    }
}

impl<'b> Bid<'b> {
    fn new(score: Lane<'b>, is_current: Lane<'b>, is_open: Lane<'b>, Commitment { momentum, .. }: Commitment) -> Self {
        let score = if momentum == 0.0 { score } else { (is_current & score.gt(0.0)).select(score + momentum, score) };
        Bid { score, is_open }
    }
}

/// The open bid with the highest score above 0, ties to the earlier, and that score.
fn best<'b>(bids: &[Bid<'b>]) -> (Lane<'b>, Lane<'b>) {
    let code = bids[0].score.builder();
    bids.iter().zip(1..).fold((code.lane(0), code.lane(0.0)), |(leader, score), (bid, number)| {
        let is_better = bid.is_open & bid.score.gt(score);
        (is_better.select(number, leader), is_better.select(bid.score, score))
    })
}

/// The end of a commitment that is over is kept at now, so that it never lies ahead again when the tick wraps.
fn commitment_end<'b>(
    old: Lane<'b>,
    holds: Lane<'b>,
    is_new: Lane<'b>,
    now: Lane<'b>,
    commitment: Commitment,
) -> Lane<'b> {
    is_new.select(now + commitment.commit, holds.select(old, now))
}

fn all_hold<'b>(conditions: &Conditions, state: &[Lane<'b>], code: &'b Builder) -> Lane<'b> {
    conditions.iter().fold(code.lane(true), |all, &(name, value)| all & if value { state[name] } else { !state[name] })
}
