//! How `moveTo` and `fleeFrom` end, which takes word from routing.

use super::super::Lowering;
use super::super::arithmetic::{Vector, distance, ground_distance};
use super::super::builder::{Lane, RARE};
use super::super::columns::Cooldown;
use super::leaf::needs_owner;
use super::{Outcome, Visit};
use crate::lane::Ty;
use crate::model::{Action, Leaf, NodeId, Slot, TaskKind};
use crate::program::intent::{ARRIVAL, status};
use crate::program::{Kind, Uniform};

/// For how many ticks an unreachable target fails at once, unless it moves by this many metres.
const DEAD_END_TICKS: u32 = 60;
const DEAD_END_RADIUS: f32 = 1.0;
/// How many unreachable targets an NPC remembers. In a type with more `moveTo` leaves, they share.
const DEAD_ENDS: usize = 8;

#[derive(Default)]
pub struct Travel<'b> {
    /// The lanes whose last move found no way, or that remember a target with none.
    troubled: Option<Lane<'b>>,
    leaves: usize,
}

impl<'b> Lowering<'b> {
    pub(super) fn open_travel(&mut self) {
        let walks = |kind: &TaskKind| matches!(kind, TaskKind::Leaf(Leaf { action: Action::MoveTo { .. }, .. }));
        if self.behavior.tasks.iter().any(|task| walks(&task.kind)) {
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
        let target = self.target(target);
        // The slack covers the runtime's rounding, so that a body that has stopped has arrived.
        let within = within.map_or(self.code.lane(0.0), |within| self.value(within)).at_least(ARRIVAL * 1.0001);
        let report = self.report_on(visit);
        let is_near = ground_distance(self.position(), target.point).le(within);
        let is_level = self.is_within_reach(target.point[1]) | report.has(status::SAME_FLOOR | status::ARRIVED);
        let success = acting & target.exists & is_near & is_level;

        let troubled = acting & target.exists & self.tasks.travel.troubled.expect("this leaf was seen");
        let failure = self.code.var(acting & !target.exists);
        self.when(troubled, RARE, |this| {
            let troubled = troubled & !success;
            let column = this.column("move.shortfall".to_owned(), Kind::Number, None);
            this.program.move_shortfall = Some(column);
            // Near, and yet not there: it is on a floor that cannot be reached.
            let shortfall = is_near.select(f32::MAX, this.state_number(column));
            let is_found_out = troubled & report.has(status::UNREACHABLE) & shortfall.gt(within);
            failure.include(troubled & this.dead_end(target.point, within, is_found_out, shortfall));
        });
        Outcome { success, failure: failure.get() }
    }

    /// Remembers the target in the lanes that have just found it unreachable, and gives all that know it to be.
    fn dead_end(
        &mut self,
        target: Vector<'b>,
        within: Lane<'b>,
        is_found_out: Lane<'b>,
        shortfall: Lane<'b>,
    ) -> Lane<'b> {
        let name = format!("deadEnd.{}", self.tasks.travel.leaves % DEAD_ENDS);
        self.tasks.travel.leaves += 1;
        let (tick, version) = (self.tick(), self.uniform(Ty::I32, Uniform::LevelVersion));
        let timer = self.dead_end_timer(&name);
        let level = self.cell(format!("{name}.level"), Kind::Word, None);
        let [x, y, z, gap] =
            ["x", "y", "z", "shortfall"].map(|part| self.cell(format!("{name}.{part}"), Kind::Number, None));

        timer.start(is_found_out, tick);
        self.dead_end_timer("deadEnd").start(is_found_out, tick);
        level.assign(is_found_out, version);
        gap.assign(is_found_out, shortfall);
        [x, y, z].into_iter().zip(target).for_each(|(cell, axis)| cell.assign(is_found_out, axis));
        let is_same_target = distance([x.get(), y.get(), z.get()], target).lt(DEAD_END_RADIUS);
        timer.is_cooling(tick) & level.get().eq(version) & is_same_target & gap.get().gt(within)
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
