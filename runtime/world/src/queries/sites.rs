//! Where the entities that finds seek are: a spatial index for each type, built only when a find is about to need it.
//!
//! Most things never move, so their index is kept from tick to tick. One that goes or moves is struck out, and those
//! that come or move wait in a small second grid until there are enough of them to be worth a new index.

use npcc_core::lane::Cells;
use npcc_core::model::DOOR_TRAIT;

use crate::storage::entities::{Directory, entity_in};
use crate::storage::population::{Population, flags};
use crate::storage::poses::Poses;
use crate::storage::spatial::{Grid, ID, X, Z};
use crate::values::Entity;

/// The further words of an entry.
pub(super) const Y: usize = 3;
pub(super) const REFERENCE: usize = 4;
pub(super) type SiteGrid = Grid<5>;

/// The slot of an entity that is in no grid.
const NOWHERE: u32 = u32::MAX;
/// The slot of one that belongs in its type's small grid.
const RECENT: u32 = u32::MAX - 1;

#[derive(Default)]
pub(crate) struct Sites {
    /// For each trait that is sought, the types that have it.
    bearers: Vec<(String, Vec<usize>)>,
    types: Vec<TypeSites>,
    /// The level's doors, which never move.
    doors: SiteGrid,
    /// By an entity's index in the table of poses, its slot in the settled grid of its type. One that is out of date
    /// is known by the entry there being another's.
    slots: Vec<u32>,
}

#[derive(Default)]
struct TypeSites {
    settled: SiteGrid,
    is_built: bool,
    struck_out: usize,
    recent: SiteGrid,
    /// The references that belong in `recent`, and whether it holds them as they are.
    moved: Vec<u32>,
    is_recent_built: bool,
}

impl Sites {
    /// Call whenever the table of poses is laid out anew.
    pub fn reset(&mut self, bearers: Vec<(String, Vec<usize>)>, types: usize, doors: &[Entity], poses: &Poses) {
        self.doors.clear();
        if bearers.iter().any(|(name, _)| name == DOOR_TRAIT) {
            doors.iter().for_each(|&door| push(&mut self.doors, door, poses));
        }
        self.doors.sort();
        self.slots.clear();
        self.slots.resize(if bearers.is_empty() { 0 } else { poses.capacity() }, NOWHERE);
        self.bearers = bearers;
        self.types.resize_with(types, TypeSites::default);
        (0..types).for_each(|ty| self.forget(ty));
    }

    /// For a type whose entities may all have moved.
    pub fn forget(&mut self, ty: usize) {
        self.types[ty].is_built = false;
    }

    /// Call when a thing may have come, moved or gone, once its pose is published. `id` is none if it has gone.
    pub fn note(&mut self, ty: usize, reference: u32, id: Option<u32>, poses: &Poses) {
        let (sites, Some(slot)) = (&mut self.types[ty], self.slots.get_mut(poses.index(reference))) else { return };
        let (index, grid) = (*slot as usize, &mut sites.settled);
        if sites.is_built && index < grid.len() && grid.word(REFERENCE, index) == reference {
            let listed = [X, Y, Z].map(|axis| grid.number(axis, index));
            if id == Some(grid.word(ID, index)) && listed == poses.pose(reference).pos {
                return;
            }
            grid.strike_out(index);
            sites.struck_out += 1;
        }
        let was_recent = *slot == RECENT;
        if sites.is_built && id.is_some() {
            sites.moved.extend((!was_recent).then_some(reference));
            *slot = RECENT;
        } else if was_recent {
            *slot = NOWHERE;
        }
        sites.is_recent_built &= id.is_none() && !was_recent;
        // Building anew pays once the small grid has a 64th as many as the settled one, or an eighth are struck out.
        sites.is_built &= sites.moved.len() + sites.struck_out / 8 <= 64 + grid.len() / 64;
    }

    /// Brings the index of every type with a trait up to date.
    pub fn prepare(&mut self, sought: &str, populations: &[Population], directory: &Directory, poses: &Poses) {
        for &ty in bearers_of(&self.bearers, sought) {
            let (sites, population) = (&mut self.types[ty], &populations[ty]);
            let push =
                |grid: &mut SiteGrid, (state, lane): (&[Cells], usize)| push(grid, entity_in(state, lane), poses);
            if !std::mem::replace(&mut sites.is_built, true) {
                sites.settled.clear();
                population.rows_with(flags::LIVE).for_each(|row| push(&mut sites.settled, population.row(row)));
                sites.settled.sort();
                for slot in 0..sites.settled.len() {
                    self.slots[poses.index(sites.settled.word(REFERENCE, slot))] = slot as u32;
                }
                sites.moved.clear();
                (sites.struck_out, sites.is_recent_built) = (0, false);
            }
            if !std::mem::replace(&mut sites.is_recent_built, true) {
                let row_of = |reference: u32| directory.location(reference).filter(|at| at.ty == ty).map(|at| at.row);
                sites.moved.sort_unstable();
                sites.moved.dedup();
                sites.recent.clear();
                for row in sites.moved.iter().copied().filter_map(row_of) {
                    push(&mut sites.recent, population.row(row));
                }
                sites.recent.sort();
            }
        }
    }

    /// Those that hold the entities with a trait that has been prepared.
    pub(super) fn grids(&self, sought: &str) -> impl Iterator<Item = &SiteGrid> + Clone + use<'_> {
        let types = bearers_of(&self.bearers, sought).iter().map(|&ty| &self.types[ty]);
        let doors = (sought == DOOR_TRAIT).then_some(&self.doors);
        types.flat_map(|sites| [&sites.settled, &sites.recent]).chain(doors).filter(|grid| grid.len() > 0)
    }
}

fn push(grid: &mut SiteGrid, entity: Entity, poses: &Poses) {
    let reference = entity.reference as u32;
    let [x, y, z] = poses.pose(reference).pos.map(f32::to_bits);
    grid.push([x, z, entity.id, y, reference]);
}

fn bearers_of<'a>(bearers: &'a [(String, Vec<usize>)], sought: &str) -> &'a [usize] {
    bearers.iter().find(|(name, _)| name == sought).map_or(&[], |(_, types)| types)
}
