//! Areas, doors, and the boxes and links that only some NPCs mind.

use npcc_core::model::Point;
use npcc_core::program::crossing::progress;
use npcc_nav::{Area, AreaId, Blocks, BoxId, DoorId, Link, LinkId, Solid};

use super::level::missing;
use super::{Npc, World};
use crate::movement::navigation::Change;
use crate::storage::columns::Lanes;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Result};

/// A link with a kind, or a shut door, that an NPC's route has reached.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing<'w> {
    /// Its name in the `crossings` of the NPC's type.
    pub kind: &'w str,
    /// The near end.
    pub from: Point,
    /// The far end.
    pub to: Point,
    /// The door, or none on a link.
    pub door: Option<Entity>,
    /// Whether the body has left the near end.
    pub has_set_out: bool,
}

/// A link or a door that an NPC has failed to cross, and leaves out of its routes.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Barred {
    /// The link, if it is one.
    pub link: Option<LinkId>,
    /// The door, if it is one.
    pub door: Option<DoorId>,
    /// How many more ticks that lasts.
    pub ticks: u32,
}

impl World {
    /// Adds an area, on top of any others. NPCs whose routes it may change find new ones.
    pub fn add_area(&mut self, area: Area) -> Result<AreaId> {
        self.simulation.add_area(area)
    }

    /// Removes an area, whether it was added or came with the level.
    pub fn remove_area(&mut self, id: AreaId) -> Result<()> {
        self.simulation.remove_area(id)
    }

    /// As [`World::add_box`], for one that may stop only sight, as smoke does, or only movement, as glass does.
    pub fn add_box_blocking(&mut self, solid: Solid, blocks: Blocks) -> Result<BoxId> {
        self.simulation.add_box_blocking(solid, blocks)
    }

    /// As [`World::add_link`], for one that exists only for the types that list its kind in `crossings`.
    pub fn add_link_of_kind(&mut self, link: Link, kind: &str) -> Result<LinkId> {
        self.simulation.add_link_of_kind(link, kind)
    }

    /// Opens or shuts one of the level's doors at once, and says whether it now is as asked. The next tick has the
    /// event.
    ///
    /// A door cannot be shut while anyone is in it or crossing it. Nor can one that this call has opened, until the
    /// next tick has run.
    ///
    /// # Errors
    /// If the world has no level, or the level no such door.
    pub fn set_door(&mut self, door: DoorId, open: bool) -> Result<bool> {
        self.simulation.set_door(door, open)
    }

    /// The entity that behaviours know a door as, for a fact or a message to hold. [`Entity::door`] is the reverse.
    pub fn door_entity(&self, door: DoorId) -> Option<Entity> {
        self.simulation.globals.state.roster.door(door)
    }
}

impl Simulation {
    pub(super) fn add_area(&mut self, area: Area) -> Result<AreaId> {
        let change = Change::between(area.bounds.min, area.bounds.max);
        self.level_editor().edit(|level| Ok((level.add_area(area)?, change)))
    }

    pub(super) fn remove_area(&mut self, id: AreaId) -> Result<()> {
        self.level_editor().edit(|level| {
            let area = level.remove_area(id).ok_or_else(|| missing("area", id.0))?;
            Ok(((), Change::between(area.bounds.min, area.bounds.max)))
        })
    }

    pub(super) fn add_box_blocking(&mut self, solid: Solid, blocks: Blocks) -> Result<BoxId> {
        let change = Change::between(solid.min, solid.max);
        self.level_editor().edit(|level| Ok((level.add_box_blocking(solid, blocks)?, change)))
    }

    pub(super) fn add_link_of_kind(&mut self, link: Link, kind: &str) -> Result<LinkId> {
        let change = Change::between(link.from, link.to);
        self.level_editor().edit(|level| Ok((level.add_link_of_kind(link, Some(kind))?, change)))
    }
}

impl<'w> Npc<'w> {
    /// The link or door that it is crossing or waiting to cross, if any.
    pub fn crossing(&self) -> Option<Crossing<'w>> {
        let (archetype, state, lane) = (self.archetype(), self.state, self.lane);
        let columns = archetype.program().crossing.filter(|_| self.globals.level.is_some())?;
        Some(Crossing {
            kind: &archetype.model().crossings.get((state.word(columns.kind, lane) as usize).checked_sub(1)?)?.kind,
            from: state.point(columns.from, lane),
            to: state.point(columns.to, lane),
            door: self.globals.directory.entity(state.word(columns.door, lane)),
            has_set_out: state.word(columns.progress, lane) != progress::NEAR_END,
        })
    }

    /// What it has lately failed to cross, oldest first, for the npcc tools.
    #[doc(hidden)]
    pub fn barred(&self) -> impl Iterator<Item = Barred> + use<'w> {
        let (state, lane, tick) = (self.state, self.lane, self.globals.state.tick as u32);
        let bars = self.archetype().navigation.mobility.columns.into_iter().flat_map(move |it| it.barred(state, lane));
        bars.map(move |(passage, end)| Barred {
            link: passage.link(),
            door: passage.door(),
            ticks: (end.wrapping_sub(tick) as i32).max(0) as u32,
        })
    }
}
