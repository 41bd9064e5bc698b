//! Areas, doors, and the boxes and links that only some NPCs mind.

use std::mem::MaybeUninit;

use npcc_nav::{Area, AreaId, Blocks, Door, DoorId};
use npcc_runtime::{Error, World};

use crate::call::{NpccStatus, Outcome, Text, choice, give, offer, required, sized};
use crate::level::{NpccBox, NpccLink};
use crate::navigation::{NpccBoxId, NpccLinkId, level, point};
use crate::values::{NpccEntity, NpccVec3, entity, entity_bits};
use crate::world::WorldPtr;

/// Names an area of a level. No id is 0, and none is used twice.
pub type NpccAreaId = u32;

/// What a box stops.
#[repr(C)]
pub enum NpccBlocks {
    All = 0,
    /// Glass.
    Movement = 1,
    /// Smoke.
    Sight = 2,
}

/// Ground of some kind, such as mud or a road: every floor inside a box. Where two overlap, the later one counts.
#[repr(C)]
pub struct NpccArea {
    /// As types list it in `movement.areas`.
    pub kind: Text,
    pub bounds: NpccBox,
}

/// A wall while it is shut, and nothing while it is open.
#[repr(C)]
pub struct NpccDoor {
    /// For `npcc_door_named`, and in events.
    pub name: Text,
    /// What a type must list in `crossings` to go through it while it is shut. Null means "door".
    pub kind: Text,
    pub bounds: NpccBox,
    pub open: bool,
}

/// A link with a kind, or a shut door, that an NPC's route has reached.
#[repr(C)]
pub struct NpccCrossing {
    /// Null while the NPC is at none.
    pub kind: Text,
    /// 0 on a link.
    pub door: NpccEntity,
    /// The near end.
    pub from: NpccVec3,
    /// The far end.
    pub to: NpccVec3,
    /// Whether the body has left the near end.
    pub has_set_out: bool,
}

pub(crate) fn blocks(constant: u32) -> Outcome<Blocks> {
    choice(&[Blocks::All, Blocks::Movement, Blocks::Sight], constant, "NpccBlocks")
}

impl NpccArea {
    pub(crate) fn read(&self) -> Outcome<Area> {
        Ok(Area::new(self.kind.read("the area's kind")?, self.bounds.into()))
    }
}

impl NpccDoor {
    pub(crate) fn read(&self) -> Outcome<Door> {
        let mut door = Door::new(self.name.read("the door's name")?, self.bounds.into());
        if let Some(kind) = self.kind.optional("the door's kind")? {
            door.kind = kind.into();
        }
        door.open = self.open;
        Ok(door)
    }
}

fn door(world: &World, bits: NpccEntity) -> Outcome<(DoorId, &Door)> {
    let (entity, level) = (entity(bits)?, level(world)?);
    let id = entity.door().filter(|&id| world.door_entity(id) == Some(entity));
    let door = id.and_then(|id| Some((id, level.door(id)?)));
    Ok(door.ok_or_else(|| Error::Level("the entity is not one of the level's doors".into()))?)
}

/// Adds an area, on top of any others. NPCs whose routes it may change find new ones. `area_size` is
/// `sizeof(NpccArea)`, and `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_add_area(
    world: WorldPtr,
    area_size: usize,
    area: Option<&NpccArea>,
    out: Option<&mut MaybeUninit<NpccAreaId>>,
) -> NpccStatus {
    world.enter(|world, _| {
        sized::<NpccArea>(area_size, "area_size")?;
        offer(out, world.add_area(required(area, "area")?.read()?)?.0)
    })
}

/// Removes an area, whether it was added or came with the level.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_remove_area(world: WorldPtr, id: NpccAreaId) -> NpccStatus {
    world.enter(|world, _| Ok(world.remove_area(AreaId(id))?))
}

/// The kind of the topmost area at a point, or null on plain floor.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_area_at(world: WorldPtr, position: NpccVec3, out: Option<&mut MaybeUninit<Text>>) -> NpccStatus {
    world.enter(|world, loans| {
        let kind = level(world)?.area_at(point(position)?);
        give(out, || Ok(kind.map_or(Text::NULL, |kind| loans.name(kind))))
    })
}

/// As `npcc_add_box`, for smoke or glass. `stops` is an `NpccBlocks`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_add_box_blocking(
    world: WorldPtr,
    solid: Option<&NpccBox>,
    stops: u32,
    out: Option<&mut MaybeUninit<NpccBoxId>>,
) -> NpccStatus {
    world.enter(|world, _| offer(out, world.add_box_blocking((*required(solid, "solid")?).into(), blocks(stops)?)?.0))
}

/// As `npcc_add_link`, for one that exists only for the types that list its kind in `crossings`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_add_link_of_kind(
    world: WorldPtr,
    link: Option<&NpccLink>,
    kind: Text,
    out: Option<&mut MaybeUninit<NpccLinkId>>,
) -> NpccStatus {
    world.enter(|world, _| offer(out, world.add_link_of_kind((*required(link, "link")?).into(), kind.read("kind")?)?.0))
}

/// The door with this name, or 0. A fact or a message can hold it. Look it up again after `npcc_set_level`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_door_named(
    world: WorldPtr,
    name: Text,
    out: Option<&mut MaybeUninit<NpccEntity>>,
) -> NpccStatus {
    world.enter(|world, _| {
        let id = level(world)?.door_named(name.read("name")?);
        give(out, || Ok(entity_bits(id.and_then(|id| world.door_entity(id)))))
    })
}

/// A door as it is now. `door_size` is `sizeof(NpccDoor)`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_door(
    world: WorldPtr,
    entity: NpccEntity,
    door_size: usize,
    out: Option<&mut MaybeUninit<NpccDoor>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        sized::<NpccDoor>(door_size, "door_size")?;
        let (_, door) = door(world, entity)?;
        let bounds = NpccBox { min: door.bounds.min.into(), max: door.bounds.max.into() };
        give(out, || {
            Ok(NpccDoor { name: loans.name(&door.name), kind: loans.name(&door.kind), bounds, open: door.open })
        })
    })
}

/// Opens or shuts a door at once, and says whether it now is as asked. The next tick has the event. A door does
/// not shut while anyone is in it or crossing it, nor before a tick has run since it opened. `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_door(
    world: WorldPtr,
    entity: NpccEntity,
    open: bool,
    out: Option<&mut MaybeUninit<bool>>,
) -> NpccStatus {
    world.enter(|world, _| {
        let (id, _) = door(world, entity)?;
        offer(out, world.set_door(id, open)?)
    })
}

/// The crossing that an NPC's move is waiting for. `crossing_size` is `sizeof(NpccCrossing)`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_npc_crossing(
    world: WorldPtr,
    npc: NpccEntity,
    crossing_size: usize,
    out: Option<&mut MaybeUninit<NpccCrossing>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        sized::<NpccCrossing>(crossing_size, "crossing_size")?;
        let crossing = world.npc(entity(npc)?)?.crossing();
        give(out, || {
            Ok(NpccCrossing {
                kind: crossing.map_or(Text::NULL, |it| loans.name(it.kind)),
                door: entity_bits(crossing.and_then(|it| it.door)),
                from: crossing.map_or([0.0; 3], |it| it.from).into(),
                to: crossing.map_or([0.0; 3], |it| it.to).into(),
                has_set_out: crossing.is_some_and(|it| it.has_set_out),
            })
        })
    })
}
