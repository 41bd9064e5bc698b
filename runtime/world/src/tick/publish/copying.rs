//! Writing an entity's pose and planes to the table.

use npcc_core::lane::Cells;
use npcc_core::model::{DOOR_OPEN, DOOR_TRAIT, FactKind};
use npcc_core::program::body;
use npcc_nav::Level;

use super::planes::{PlaneSpec, Source};
use crate::storage::columns::{Lanes, mask};
use crate::storage::entities::Directory;
use crate::storage::population::{Population, flags};
use crate::storage::poses::{Pose, Poses};
use crate::storage::simd::*;
use crate::tick::simulation::TypeEntry;
use crate::values::Entity;

/// What copying one type's entities reads besides their columns.
#[derive(Clone, Copy)]
pub(super) struct Copier<'a> {
    pub entry: &'a TypeEntry,
    pub directory: &'a Directory,
    pub level: Option<&'a Level>,
    pub simd: SimdLevel,
}

impl Copier<'_> {
    pub fn copy_all(self, population: &Population, sources: &[(usize, Source)], poses: &mut Poses) {
        let mut rows = [Row::default(); WIDEST];
        dispatch!(self.simd, simd => for (index, batch) in population.batches.iter().enumerate() {
            let state = &*batch.state;
            for v in vectors(simd, population.lanes(index)) {
                self.poses(v, state, &mut rows);
                for lane in v.lanes(v.any_of(state, body::FLAGS, flags::LIVE)) {
                    poses.set_pose(state.word(body::REFERENCE, lane), bytemuck::cast(rows[lane - v.first_lane]));
                    if !sources.is_empty() {
                        self.copy_planes((state, lane), sources, poses);
                    }
                }
            }
        });
    }

    /// The words of each lane's [`Pose`].
    #[inline(always)]
    fn poses<S: Simd>(self, v: Vector<S>, state: &[Cells], rows: &mut [Row]) {
        let (factions, none) = (&self.entry.factions, v.splat_word(0));
        let (faction, mut allegiance) = (factions.column.map_or(none, |column| v.words(state, column)), none);
        for (index, &its) in (0..).zip(&factions.allegiances) {
            allegiance = faction.simd_eq(index).select(v.splat_word(its), allegiance);
        }
        let (x, y, z) = (v.words(state, body::POS), v.words(state, body::POS + 1), v.words(state, body::POS + 2));
        let floor = if self.flies() { v.splat_word(f32::NAN.to_bits()) } else { y };
        to_rows::<S>(
            [x, y, z, floor, v.words(state, body::VEL_X), none, v.words(state, body::VEL_Z), allegiance],
            rows,
        );
    }

    fn flies(self) -> bool {
        self.entry.archetype.model().movement.fly > 0.0
    }

    pub fn copy(self, (state, lane): (&[Cells], usize), sources: &[(usize, Source)], poses: &mut Poses) {
        let (reference, pos) = (state.word(body::REFERENCE, lane), state.point(body::POS, lane));
        let vel = [state.number(body::VEL_X, lane), 0.0, state.number(body::VEL_Z, lane)];
        let floor = if self.flies() { f32::NAN } else { pos[1] };
        poses.set_pose(reference, Pose { pos, floor, vel, allegiance: self.entry.factions.allegiance(state, lane) });
        self.copy_planes((state, lane), sources, poses);
    }

    #[inline]
    fn copy_planes(self, (state, lane): (&[Cells], usize), sources: &[(usize, Source)], poses: &mut Poses) {
        let (reference, pos) = (state.word(body::REFERENCE, lane), state.point(body::POS, lane));
        for &(plane, source) in sources {
            let word = match source {
                Source::Constant(word) => word,
                Source::Column(column) => state.word(column, lane),
                Source::Entity(column) => self.directory.if_present(state.word(column, lane)),
                Source::Light => self.level.map_or(1.0, |level| level.light_at(pos)).to_bits(),
            };
            poses.set_word(plane, reference, word);
        }
    }
}

pub(super) fn copy_door(entity: Entity, level: &Level, planes: &[PlaneSpec], poses: &mut Poses) {
    let Some(door) = entity.door().and_then(|id| level.door(id)) else { return };
    let (reference, pos) = (entity.reference as u32, door.position());
    poses.set_pose(reference, Pose { pos, floor: pos[1], ..Pose::default() });
    for (index, plane) in planes.iter().enumerate() {
        let word = match plane {
            PlaneSpec::Has(name) => mask(name == DOOR_TRAIT),
            PlaneSpec::Fact { owner, name, kind: FactKind::Bool(_), .. }
                if owner == DOOR_TRAIT && name == DOOR_OPEN =>
            {
                mask(door.open)
            }
            PlaneSpec::Light => level.light_at(pos).to_bits(),
            _ => continue,
        };
        poses.set_word(index, reference, word);
    }
}
