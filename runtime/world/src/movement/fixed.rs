//! Bodies that stay where they are put, and only turn.

use npcc_core::math::ground_distance;
use npcc_core::program::intent::{self, ARRIVAL, Mode, status};
use npcc_core::program::{Program, body};

use super::modes::{has_goal, is_mode};
use crate::storage::batch::Batch;
use crate::storage::columns::Lanes;

/// Before motion: makes a walk into a turn toward its target, and any other move into standing.
pub(crate) fn hold_still(batch: &mut Batch<'_>) {
    for lane in 0..batch.lanes {
        let word = batch.scratch.word(intent::MODE, lane);
        let mode = if has_goal(word) || is_mode(word, Mode::Face) { Mode::Face } else { Mode::Stand };
        // The mode that was asked for is kept for the report, in the bits that only a drive uses.
        let asked = (word & intent::MODE_BITS) << intent::DRIVE_SHIFT;
        let flags = word & (intent::KEEPS_ANIM | intent::TRACKS);
        batch.scratch.set_word(intent::MODE, lane, mode as u32 | flags | asked);
        if batch.is_awake(lane) {
            batch.state.set_number(body::VEL_X, lane, 0.0);
            batch.state.set_number(body::VEL_Z, lane, 0.0);
        }
    }
}

/// After motion: a goal that it is not at cannot be reached, and a flight is cornered.
pub(crate) fn report(batch: &mut Batch<'_>, program: &Program) {
    for lane in 0..batch.lanes {
        if !batch.is_awake(lane) {
            continue;
        }
        let asked = batch.scratch.word(intent::MODE, lane) >> intent::DRIVE_SHIFT;
        let gap = ground_distance(batch.state.point(body::POS, lane), batch.scratch.point(intent::TARGET, lane));
        let (now, shortfall) = match has_goal(asked) {
            true if gap <= ARRIVAL => (status::ARRIVED, 0.0),
            true => (status::UNREACHABLE, gap.min(f32::MAX)),
            false if is_mode(asked, Mode::Flee) || is_mode(asked, Mode::FleeRouted) => (status::CORNERED, 0.0),
            false => (0, 0.0),
        };
        program.move_status.inspect(|&column| batch.state.set_word(column, lane, now | status::SAME_FLOOR));
        program.move_shortfall.inspect(|&column| batch.state.set_number(column, lane, shortfall));
    }
}
