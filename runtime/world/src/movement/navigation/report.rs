//! How each move went. Motion judged it by the waypoint that it was given; this judges it by the action's own target.

use npcc_core::lane::{Cells, Column};
use npcc_core::math::ground_distance;
use npcc_core::program::body;
use npcc_core::program::intent::{self, ARRIVAL, Mode, status};

use super::columns::{PURPOSE, ROUTED, SHORT, WALLED_OFF};
use super::{Navigation, NavigationContext};
use crate::movement::modes::{has_goal, is_mode};
use crate::movement::motion::offset_to;
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;
use crate::storage::layout::LayoutBuilder;
use crate::storage::simd::*;

#[derive(Clone, Copy)]
pub(super) struct Report {
    pub status: Option<Column>,
    shortfall: Option<Column>,
    /// Scratch columns that keep the intent's mode and target as the kernel wrote them.
    pub mode: Column,
    target: Column,
}

impl Report {
    /// None if the kernel never reads it, or if navigation never changes an intent's target.
    pub fn new(layout: &mut LayoutBuilder<'_>) -> Option<Self> {
        let (status, shortfall) = (layout.program.move_status, layout.program.move_shortfall);
        let is_needed =
            status.or(shortfall).is_some() && (layout.has_level || layout.program.modes.contains(&Mode::Wander));
        is_needed.then(|| Self { status, shortfall, mode: layout.scratch(1), target: layout.scratch(3) })
    }

    /// Call before steering changes the intent.
    pub fn keep_intent(self, batch: &mut Batch<'_>) {
        batch.scratch[self.mode as usize] = *batch.scratch.words(intent::MODE);
        let target = intent::TARGET as usize;
        batch.scratch.copy_within(target..target + 3, self.target as usize);
    }

    pub fn write(self, navigation: &Navigation, batch: &mut Batch<'_>, context: &NavigationContext<'_>) {
        let (state, scratch) = (&mut *batch.state, &*batch.scratch);
        let mut marked = LaneSet::default();
        dispatch!(batch.simd, simd => for v in batch.awake.vectors(simd) {
            marked.mark(v, self.write_usual(navigation, v, state, scratch));
        });
        for lane in marked.lanes() {
            self.write_unusual(navigation, batch, context, lane);
        }
    }

    /// Reports as if every NPC were level with its target and had a way there. Returns the lanes for which that is not
    /// so.
    #[inline(always)]
    fn write_usual<S: Simd>(
        self,
        navigation: &Navigation,
        v: Vector<S>,
        state: &mut [Cells],
        scratch: &[Cells],
    ) -> S::mask32s {
        let mode = v.words(scratch, self.mode) & intent::MODE_BITS;
        let (aiming, awake) = (mode.simd_eq(Mode::Go as u32) | mode.simd_eq(Mode::DriveTo as u32), v.awake(state));
        let mut unusual = aiming & v.numbers(scratch, self.target + 1).simd_ne(v.numbers(state, body::POS + 1));
        if let Some(route) = &navigation.route {
            unusual |= v.any_of(state, route.flags, SHORT);
        }
        if let Some(column) = self.status {
            let [x, z] = offset_to(v, state, scratch, self.target, self.target + 2);
            let has_arrived = aiming & (x * x + z * z).sqrt().simd_le(ARRIVAL);
            let arrived = has_arrived.select(v.splat_word(status::ARRIVED), v.splat_word(0));
            let now = v.words(state, column) & status::CORNERED | status::SAME_FLOOR | arrived;
            v.blend_words(state, column, awake, now);
        }
        if let Some(column) = self.shortfall {
            v.blend_numbers(state, column, awake, v.splat(0.0));
        }
        awake & unusual
    }

    fn write_unusual(
        self,
        navigation: &Navigation,
        batch: &mut Batch<'_>,
        context: &NavigationContext<'_>,
        lane: usize,
    ) {
        let (mode, target) = (batch.scratch.word(self.mode, lane), batch.scratch.point(self.target, lane));
        let pos = batch.state.point(body::POS, lane);
        let flags = navigation.route.as_ref().map_or(0, |route| batch.state.word(route.flags, lane));
        let is_short = flags & (PURPOSE | ROUTED | SHORT) == mode & PURPOSE | ROUTED | SHORT;
        let mut now = status::SAME_FLOOR;
        if has_goal(mode) {
            if let Some(level) = context.level.filter(|_| target[1] != pos[1] && navigation.body.fly == 0.0)
                && (level.floor_at(target).unwrap_or(target[1]) - pos[1]).abs() > navigation.body.height
            {
                now = 0;
            }
            if now != 0 && ground_distance(pos, target) <= ARRIVAL {
                now |= status::ARRIVED;
            } else if is_short {
                now |= status::UNREACHABLE | if flags & WALLED_OFF != 0 { status::WALLED_OFF } else { 0 };
            }
        } else if is_short && is_mode(mode, Mode::FleeRouted) {
            now |= status::CORNERED;
        }
        if let Some(column) = self.status {
            batch.state.set_word(column, lane, batch.state.word(column, lane) & status::CORNERED | now);
        }
        if let Some(column) = self.shortfall
            && let Some(known) = navigation.route.as_ref().and_then(|route| route.shortfall)
        {
            let shortfall = if now & status::UNREACHABLE != 0 { batch.state.number(known, lane) } else { 0.0 };
            batch.state.set_number(column, lane, shortfall);
        }
    }
}
