//! Where everyone stood before this tick, as the table that kernels look entities up in.

use bytemuck::{Pod, Zeroable};
use npcc_core::model::Point;
use npcc_core::program::body;
use npcc_nav::Level;

use super::columns::Lanes;
use super::entities::Roster;
use super::factions::{FactionTable, PLAYER_ALLEGIANCE};
use super::population::{Population, flags};

/// Two rows of the table.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Pose {
    pos: Point,
    floor: f32,
    vel: Point,
    allegiance: u32,
}

/// Players from the highest reference down, then none, then NPCs if any type can look at them.
#[derive(Default)]
pub(crate) struct Poses {
    poses: Vec<Pose>,
    none: usize,
}

impl Poses {
    pub fn table(&self) -> &[u32] {
        bytemuck::cast_slice(&self.poses)
    }

    pub fn allegiance(&self, reference: u32) -> u32 {
        self.poses.get(self.none.wrapping_add_signed(reference as i32 as isize)).map_or(0, |pose| pose.allegiance)
    }

    /// The row of reference 0.
    pub fn base(&self) -> u32 {
        2 * self.none as u32
    }

    /// Fills the table. `npcs` gives each type's, and is none if no kernel can look an NPC up.
    pub fn publish<'a>(
        &mut self,
        roster: &Roster,
        level: Option<&Level>,
        npcs: Option<impl Iterator<Item = (&'a FactionTable, &'a Population)>>,
    ) {
        let none = roster.player_references.highest as usize;
        self.none = none;
        let poses = &mut self.poses;
        poses.resize(
            none + 1 + if npcs.is_some() { roster.npc_references.highest as usize } else { 0 },
            Pose::default(),
        );
        poses[none] = Pose::default();

        for player in &roster.players {
            let floor = level.and_then(|level| level.floor_at(player.pos)).unwrap_or(player.pos[1]);
            poses[none - player.entity.reference.unsigned_abs() as usize] =
                Pose { pos: player.pos, floor, vel: player.vel, allegiance: PLAYER_ALLEGIANCE };
        }

        for (factions, population) in npcs.into_iter().flatten() {
            for (index, batch) in population.batches.iter().enumerate() {
                let state = &*batch.state;
                for lane in
                    (0..population.lanes(index)).filter(|&lane| state.word(body::FLAGS, lane) & flags::LIVE != 0)
                {
                    let pos = state.point(body::POS, lane);
                    let vel = [state.number(body::VEL_X, lane), 0.0, state.number(body::VEL_Z, lane)];
                    poses[none + state.word(body::REFERENCE, lane) as usize] =
                        Pose { pos, floor: pos[1], vel, allegiance: factions.allegiance(state, lane) };
                }
            }
        }
    }
}
