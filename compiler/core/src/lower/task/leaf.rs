//! Leaves: actions that succeed and fail, and their claims on slots.

use super::super::Lowering;
use super::super::arithmetic::ground_distance;
use super::super::builder::{Cell, Lane, RARE};
use super::super::command::{Field, Order};
use super::super::patrol::Pause;
use super::outline::is_instant;
use super::{Outcome, Visit};
use crate::lane::Ty;
use crate::model::{Action, Input, Leaf, NodeId, QueryField, Slot, Strike, TaskId, TaskKind};
use crate::program::{Kind, Site, Uniform, body, intent, sightline};

/// The cosine of two degrees: near enough to count as facing, even a target that keeps moving.
const FACING: f32 = 0.999_390_8;
/// A target nearer than this, in metres on the ground, has no direction to face.
const SAME_SPOT: f32 = 1e-3;

/// The lanes of a leaf, sorted by its queries and its time limit.
#[derive(Clone, Copy)]
struct Lanes<'b> {
    resumed: Lane<'b>,
    /// Every query has an answer.
    ready: Lane<'b>,
    /// Its time is up.
    expired: Lane<'b>,
}

impl<'b> Lowering<'b> {
    /// An action or a `task.set`.
    pub(super) fn leaf(&mut self, visit: &Visit<'b>) -> Outcome<'b> {
        let (mut visit, never) = (visit.clone(), self.code.lane(false));
        let (active, resumed) = (visit.active, self.resumed(&visit));
        let kind = &self.behavior.tasks[visit.task].kind;
        let leaf = if let TaskKind::Leaf(leaf) = kind { Some(leaf) } else { None };

        // Registers, with the values that they get if the leaf goes on.
        let mut kept: Vec<(Cell<'b>, Lane<'b>)> = Vec::new();
        let draws = self.tasks.outlines[visit.task].draws;
        if draws {
            let register = self.register(&mut visit);
            let key = resumed.select(register.get(), self.uniform(Ty::I32, Uniform::RandomKey));
            self.evaluator.draw_with(Some(key));
            kept.push((register, key));
        }
        let mut expired = never;
        if let Some(ticks) = leaf.and_then(|leaf| self.time_limit(leaf)) {
            let register = self.register(&mut visit);
            let deadline = resumed.select(register.get(), visit.now + ticks);
            expired = !(deadline - visit.now).gt(0);
            kept.push((register, deadline));
        }

        // A hook cannot wait, so it reads a query as a condition does.
        let queries = if visit.is_hook { Vec::new() } else { self.tasks.outlines[visit.task].queries.clone() };
        let (mut ready, mut unanswered) = (active, never);
        for &query in &queries {
            ready = ready & self.read_query(query, QueryField::Found)[0];
            unanswered = unanswered | (active & self.has_no_answer(query));
        }
        self.ask(visit.slot, active, queries);

        let lanes = Lanes { resumed, ready, expired };
        let outcome = match kind {
            TaskKind::Leaf(leaf) if is_instant(&leaf.action) => {
                let lacks_door = match leaf.action {
                    Action::SwitchDoor { door, .. } => ready & self.value(door).eq(0),
                    _ => never,
                };
                let lanes = Lanes { ready: ready & !lacks_door, ..lanes };
                Outcome {
                    success: self.instant_action(&mut visit, leaf, lanes, &mut kept),
                    failure: unanswered | lacks_door,
                }
            }
            TaskKind::Leaf(leaf) => self.lasting_action(&mut visit, leaf, lanes, unanswered),
            _ => {
                if let TaskKind::Set(writes) = kind {
                    let writes = self.work_out(writes);
                    self.apply(writes, ready);
                }
                Outcome { success: ready, failure: unanswered }
            }
        };
        if draws {
            self.evaluator.draw_with(None);
        }
        let running = active & !outcome.ended();
        kept.into_iter().for_each(|(register, value)| register.assign(running, value));
        visit.settle(running);
        if !running.is_zero() {
            self.tasks.paths.show(visit.path.as_ref(), running);
        }
        outcome
    }

    /// Goes on asking the queries of a child that is a leaf, in lanes that have passed it and no longer visit it.
    pub(super) fn keep_asking(&mut self, visit: &Visit<'b>, child: TaskId, mask: Lane<'b>) {
        if !visit.is_hook {
            self.ask(visit.slot, mask, self.tasks.outlines[child].queries.clone());
        }
    }

    fn time_limit(&mut self, leaf: &Leaf) -> Option<Lane<'b>> {
        let wait = if let Action::Wait { ticks } = leaf.action { Some(ticks) } else { None };
        wait.into_iter().chain(leaf.duration).map(|ticks| self.value(ticks).ticks()).reduce(Lane::min)
    }

    /// Acts once, and succeeds then or when its `.for` is over.
    fn instant_action(
        &mut self,
        visit: &mut Visit<'b>,
        leaf: &Leaf,
        lanes: Lanes<'b>,
        kept: &mut Vec<(Cell<'b>, Lane<'b>)>,
    ) -> Lane<'b> {
        let (mut acting, mut success) = (lanes.ready, lanes.ready);
        if leaf.duration.is_some() {
            let register = self.register(visit);
            let has_acted = lanes.resumed & register.get().ne(0);
            (acting, success) = (lanes.ready & !has_acted, lanes.ready & lanes.expired);
            kept.push((register, (has_acted | acting).select(1, 0)));
        }
        if let Action::Custom { name, arg } = &leaf.action {
            let source = self.custom_source(name, visit.key.clone());
            let argument = arg.map_or(self.code.lane(0.0), |arg| self.value(arg).storable());
            let payload = [self.code.lane(source), argument, self.input(&Input::Target)[0]];
            self.emit(Site::Custom, acting, &payload);
        }
        self.perform(&leaf.action, acting);
        success
    }

    fn lasting_action(
        &mut self,
        visit: &mut Visit<'b>,
        leaf: &Leaf,
        lanes: Lanes<'b>,
        unanswered: Lane<'b>,
    ) -> Outcome<'b> {
        let never = self.code.lane(false);
        let acting = lanes.ready & !lanes.expired;
        let own = match leaf.action {
            Action::MoveTo { target, .. } => self.arrival(visit, acting, target, leaf.within),
            Action::FleeFrom { target, distance, .. } => self.escape(visit, acting, target, distance),
            Action::Face { target } => self.facing(acting, target),
            Action::Attack { entity, range, cooldown, ref strike } => {
                self.attack(visit, acting, entity, range, cooldown, strike)
            }
            Action::Host { action, ref args } => self.host_action(visit, acting, action, args),
            Action::Cross { speed } => self.cross(visit, acting, speed),
            _ => Outcome { success: never, failure: never },
        };
        let success = own.success | (visit.active & lanes.expired);
        let failure = own.failure | (unanswered & !lanes.expired);
        let is_beside_a_move = self.tasks.crossing.is_some() && leaf.slot == Slot::Move;
        if is_beside_a_move || matches!(leaf.action, Action::Wait { .. } | Action::Host { .. }) {
            return Outcome { success, failure };
        }

        let (going, waiting) = (acting & !own.ended(), visit.active & !lanes.ready & !(success | failure));
        let pause = matches!(leaf.action, Action::Patrol { pause: Some(_), .. }).then(|| {
            let ends = self.register(visit);
            ends.assign(waiting, visit.now);
            Pause { ends, now: visit.now, fresh: !lanes.resumed }
        });
        let mut order = self.order(&leaf.action, going, going, pause);
        if leaf.within.is_some() && self.behavior.movement.avoid.is_some() {
            let modes = order.iter_mut().filter(|(field, _)| *field == Field::Mode);
            modes.for_each(|(_, mode)| *mode = *mode & !intent::BY_TOUCH);
        }
        if matches!(leaf.action, Action::MoveTo { .. } | Action::FleeFrom { .. }) && needs_owner(visit) {
            order.push((Field::Owner, self.code.lane(visit.task as u32 + 1)));
        }
        self.claim(visit, leaf.slot, going, order);
        self.claim(visit, leaf.slot, waiting, vec![(Field::Doing, self.code.lane(leaf.action.kind() as u32))]);
        Outcome { success, failure }
    }

    /// Gives the slot a leaf's order. Where several leaves run at once, the first to claim the slot has it.
    fn claim(&mut self, visit: &Visit<'b>, slot: Slot, mut mask: Lane<'b>, mut order: Order<'b>) {
        let is_guest = slot != visit.slot;
        let command = if is_guest { &mut self.guests[slot as usize] } else { &mut self.commands[slot as usize] };
        if is_guest || visit.has_company {
            mask = mask & command.get(Field::Claimed).eq(0);
            order.push((Field::Claimed, self.code.lane(1)));
        }
        command.write(mask, &order);
    }

    fn facing(&mut self, acting: Lane<'b>, target: NodeId) -> Outcome<'b> {
        let (target, position) = (self.target(target), self.position());
        let ahead = (target.point[0] - position[0]) * self.state_number(body::HEADING_X)
            + (target.point[2] - position[2]) * self.state_number(body::HEADING_Z);
        let distance = ground_distance(target.point, position);
        let faces = ahead.ge(distance * FACING) | distance.lt(SAME_SPOT);
        Outcome { success: acting & target.exists & faces, failure: acting & !target.exists }
    }

    fn attack(
        &mut self,
        visit: &Visit<'b>,
        acting: Lane<'b>,
        entity: NodeId,
        range: NodeId,
        ticks: NodeId,
        options: &Strike,
    ) -> Outcome<'b> {
        let (victim, target, range) = (self.value(entity), self.target(entity), self.value(range).magnitude());
        let reach = self.reach(victim, target.point, range);
        let in_range = acting & target.exists & reach.in_range;

        // Only the runtime can cast a ray, so a victim on another floor takes a think to look for.
        let (aloft, sight) = (in_range & reach.is_aloft, self.code.var(sightline::CLEAR));
        self.when(aloft, RARE, |this| {
            let [column, looked_at] = [("sightline", Kind::Word), ("sighted", Kind::Entity)]
                .map(|(name, kind)| this.column(format!("{}.{name}", visit.key), kind, None));
            let (answer, looked_at) = (this.state(Ty::I32, column), this.state(Ty::I32, looked_at));
            sight.assign(aloft, (this.resumed(visit) & looked_at.get().eq(victim)).select(answer.get(), 0));
            looked_at.assign(aloft, victim);
            this.emit(Site::Sightline(column), aloft, &[victim]);
        });

        let (cooldown, tick) = (self.task_cooldown(&visit.key, ticks), self.tick());
        let strikes = in_range & sight.get().eq(sightline::CLEAR) & !cooldown.is_cooling(tick);
        let sent = options.send.as_ref().map(|payload| self.payload(payload)).unwrap_or_default();
        self.emit_strike(options, strikes, victim, reach.is_aloft, &sent);
        cooldown.set_length(strikes, self.value(ticks).ticks());
        cooldown.start(strikes, tick);
        Outcome { success: strikes, failure: acting & (!in_range | sight.get().eq(sightline::BLOCKED)) }
    }
}

/// Whether a resumed leaf may not have been the one that moved the body on the last tick.
pub fn needs_owner(visit: &Visit) -> bool {
    visit.has_company || visit.may_pause || visit.slot != Slot::Move
}
