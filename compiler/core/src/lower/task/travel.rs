//! How `moveTo` and `fleeFrom` end, which depends on what routing reported about the last tick's move.

use super::super::Lowering;
use super::super::arithmetic::{Vector, distance, ground_distance};
use super::super::builder::{Cell, Lane, RARE};
use super::super::columns::Cooldown;
use super::leaf::needs_owner;
use super::{Outcome, Visit};
use crate::lane::Ty;
use crate::model::{Action, Leaf, NodeId, Slot, TaskKind, Type};
use crate::program::intent::{ARRIVAL, status};
use crate::program::{Kind, Uniform};

/// For how many ticks an unreachable target fails at once, unless it moves by this many metres.
const DEAD_END_TICKS: u32 = 60;
const DEAD_END_RADIUS: f32 = 1.0;
/// How many unreachable targets an NPC remembers, unless its type has fewer `moveTo` leaves.
const DEAD_ENDS: usize = 8;

#[derive(Default)]
pub struct Travel<'b> {
    /// The lanes whose last move found no way, or that remember a target with none.
    troubled: Option<Lane<'b>>,
    dead_ends: Vec<DeadEnd<'b>>,
    /// Only one leaf can have moved the body, so one is enough.
    discovery: Option<Discovery<'b>>,
}

/// A target that a leaf has found unreachable on this think.
#[derive(Clone, Copy)]
struct Discovery<'b> {
    lanes: Cell<'b>,
    target: [Cell<'b>; 3],
    shortfall: Cell<'b>,
}

/// A target that could not be reached.
#[derive(Clone, Copy)]
struct DeadEnd<'b> {
    timer: Cooldown<'b>,
    level: Cell<'b>,
    target: [Cell<'b>; 3],
    shortfall: Cell<'b>,
}

impl<'b> Lowering<'b> {
    pub(super) fn open_travel(&mut self) {
        let walks = |kind: &TaskKind| matches!(kind, TaskKind::Leaf(Leaf { action: Action::MoveTo { .. }, .. }));
        let leaves = self.behavior.tasks.iter().filter(|task| walks(&task.kind)).count();
        if leaves > 0 {
            self.tasks.travel.dead_ends = (0..leaves.min(DEAD_ENDS)).map(|index| self.dead_end(index)).collect();
            let (lanes, target) = (self.code.var(false), [0.0; 3].map(|it| self.code.var(it)));
            self.tasks.travel.discovery = Some(Discovery { lanes, target, shortfall: self.code.var(0.0) });
            let remembers = self.dead_end_timer("deadEnd").is_cooling(self.tick());
            self.tasks.travel.troubled = Some(self.move_status().has(status::UNREACHABLE) | remembers);
        }
    }

    pub(super) fn arrival(
        &mut self,
        visit: &Visit<'b>,
        acting: Lane<'b>,
        target: NodeId,
        within: Option<NodeId>,
    ) -> Outcome<'b> {
        let (node, is_exact, target) = (target, within.is_some(), self.target(target));
        // The slack covers the runtime's rounding, so that a body that has stopped has arrived.
        let within = within.map_or(self.code.lane(0.0), |within| self.value(within)).at_least(ARRIVAL * 1.0001);
        let report = self.report_on(visit);
        let is_near = acting & target.exists & ground_distance(self.position(), target.point).le(within);
        let is_level =
            self.code.var(self.is_within_reach(target.point[1]) | report.has(status::SAME_FLOOR | status::ARRIVED));
        if self.behavior.nodes[node].ty == Type::Entity {
            let (entity, is_doubtful) = (self.value(node), is_near & !is_level.get());
            self.when(is_doubtful, RARE, |this| is_level.include(is_doubtful & this.is_on_floor_of(entity)));
        }
        let is_level = is_level.get();
        let mut success = is_near & is_level;
        if is_exact {
            success = success & !(success & self.is_in_level()).with_wall_between(self.position(), target.point);
        } else if self.behavior.movement.avoid.is_some() {
            success = success | (acting & target.exists & report.has(status::ARRIVED));
        }
        let troubled = acting & target.exists & self.tasks.travel.troubled.expect("this leaf was seen");
        let failure = self.code.var(acting & !target.exists);
        self.when(troubled, RARE, |this| {
            let troubled = troubled & !success;
            let is_cut_off = (is_near & !is_level) | report.has(status::WALLED_OFF);
            let shortfall = is_cut_off.select(f32::MAX, this.move_shortfall());
            let is_found_out = troubled & report.has(status::UNREACHABLE) & shortfall.gt(within);
            let discovery = this.tasks.travel.discovery.expect("this leaf was seen");
            discovery.lanes.include(is_found_out);
            discovery.target.into_iter().zip(target.point).for_each(|(cell, axis)| cell.assign(is_found_out, axis));
            discovery.shortfall.assign(is_found_out, shortfall);
            failure.include(is_found_out);
            for dead_end in this.tasks.travel.dead_ends.clone() {
                failure.include(troubled & this.is_about(dead_end, target.point) & dead_end.shortfall.get().gt(within));
            }
        });
        Outcome { success, failure: failure.get() }
    }

    fn dead_end(&mut self, index: usize) -> DeadEnd<'b> {
        let name = format!("deadEnd.{index}");
        let (timer, level) = (self.dead_end_timer(&name), self.cell(format!("{name}.level"), Kind::Word, None));
        let [x, y, z, shortfall] =
            ["x", "y", "z", "shortfall"].map(|part| self.cell(format!("{name}.{part}"), Kind::Number, None));
        DeadEnd { timer, level, target: [x, y, z], shortfall }
    }

    /// Whether a dead end is still remembered, and is this target.
    fn is_about(&mut self, dead_end: DeadEnd<'b>, target: Vector<'b>) -> Lane<'b> {
        let is_current = dead_end.level.get().eq(self.uniform(Ty::I32, Uniform::LevelVersion));
        dead_end.timer.is_cooling(self.tick())
            & is_current
            & distance(dead_end.target.map(Cell::get), target).lt(DEAD_END_RADIUS)
    }

    /// Keeps the target that this think has found unreachable, in place of the one that would be forgotten soonest.
    pub(super) fn remember_dead_end(&mut self) {
        let Some(Discovery { lanes, target, shortfall }) = self.tasks.travel.discovery else { return };
        let found = lanes.get();
        self.when(found, RARE, |this| {
            let (tick, version) = (this.tick(), this.uniform(Ty::I32, Uniform::LevelVersion));
            let dead_ends = this.tasks.travel.dead_ends.clone();
            let ticks_left = |it: &DeadEnd<'b>| it.timer.is_cooling(tick).select(it.timer.ends.get() - tick, 0);
            let ticks_left: Vec<_> = dead_ends.iter().map(ticks_left).collect();
            let least = ticks_left.iter().fold(this.code.lane(DEAD_END_TICKS), |least, &left| least.min(left));
            let mut unplaced = found;
            for (dead_end, left) in dead_ends.into_iter().zip(ticks_left) {
                let here = unplaced & left.eq(least);
                dead_end.timer.start(here, tick);
                dead_end.level.assign(here, version);
                dead_end.shortfall.assign(here, shortfall.get());
                dead_end.target.into_iter().zip(target).for_each(|(cell, axis)| cell.assign(here, axis.get()));
                unplaced = unplaced & !here;
            }
            this.dead_end_timer("deadEnd").start(found, tick);
        });
    }

    fn dead_end_timer(&mut self, name: &str) -> Cooldown<'b> {
        self.fixed_cooldown(format!("{name}.end"), DEAD_END_TICKS)
    }

    /// There is nothing to run from when the target is none.
    pub(super) fn escape(
        &mut self,
        visit: &Visit<'b>,
        acting: Lane<'b>,
        target: NodeId,
        distance: NodeId,
    ) -> Outcome<'b> {
        let target = self.target(target);
        let is_safe =
            !target.exists | ground_distance(self.position(), target.point).ge(self.value(distance).magnitude());
        Outcome { success: acting & is_safe, failure: acting & !is_safe & self.report_on(visit).has(status::CORNERED) }
    }

    /// The status of the last tick's move, where that was this leaf's.
    fn report_on(&mut self, visit: &Visit<'b>) -> Lane<'b> {
        let mut was_moving = self.resumed(visit);
        if needs_owner(visit) {
            was_moving = was_moving & self.slot_cell(Slot::Move, "leaf", Kind::Word).get().eq(visit.task as u32 + 1);
        }
        was_moving.select(self.move_status(), 0)
    }
}
