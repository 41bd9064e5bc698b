//! A world's level: setting it, editing it and asking it questions.

use std::mem::MaybeUninit;

use npcc_nav::{Body, BoxId, Level, LightId, LinkId, Point, RouteStatus};
use npcc_runtime::{Error, MAX_COORDINATE, World};

use crate::call::{NpccStatus, Outcome, Text, give, offer, required};
use crate::level::{NpccBox, NpccLevel, NpccLight, NpccLink};
use crate::loans::give_list;
use crate::values::{NpccEntity, NpccVec3, entity};
use crate::world::WorldPtr;

/// Names a box of a level. No id is 0, and none is used twice.
pub type NpccBoxId = u32;

/// Names a link likewise.
pub type NpccLinkId = u32;

/// Names a light likewise.
pub type NpccLightId = u32;

/// Who is walking. A person has a radius of 0.35 m and a height of 1.8 m.
#[repr(C)]
pub struct NpccBody {
    pub radius: f32,
    pub height: f32,
    /// Whether its routes avoid light.
    pub stealth: bool,
}

/// One point of a route.
#[repr(C)]
pub struct NpccWaypoint {
    pub position: NpccVec3,
    /// Whether the way here is a link or a drop rather than a walk.
    pub by_link: bool,
}

/// A way from one place to another.
#[repr(C)]
pub struct NpccRoute {
    /// If false, the route ends at the reachable place nearest to the goal.
    pub found: bool,
    pub length: f32,
    pub waypoints: *const NpccWaypoint,
    pub waypoint_count: usize,
}

pub(crate) fn level(world: &World) -> Outcome<&Level> {
    Ok(world.level().ok_or_else(|| Error::Level("the world has no level".into()))?)
}

pub(crate) fn point(point: NpccVec3) -> Outcome<Point> {
    let point = Point::from(point);
    if point.iter().all(|axis| axis.abs() <= MAX_COORDINATE) {
        return Ok(point);
    }
    Err(Error::OutOfRange(format!("{point:?} must be finite and within {MAX_COORDINATE} m of the origin")).into())
}

/// Puts the world in a copy of a level. NPCs keep their state and find new routes.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_level(world: WorldPtr, level: Option<&NpccLevel>) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_level(required(level, "level")?.level.clone())?))
}

/// Goes back to endless flat ground.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_clear_level(world: WorldPtr) -> NpccStatus {
    world.enter(|world, _| {
        world.take_level();
        Ok(())
    })
}

/// Adds a box, such as a fallen tree. NPCs whose routes it may cross find new ones. `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_add_box(
    world: WorldPtr,
    solid: Option<&NpccBox>,
    out: Option<&mut MaybeUninit<NpccBoxId>>,
) -> NpccStatus {
    world.enter(|world, _| offer(out, world.add_box((*required(solid, "solid")?).into())?.0))
}

/// Removes a box, whether it was added or came with the level.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_remove_box(world: WorldPtr, id: NpccBoxId) -> NpccStatus {
    world.enter(|world, _| Ok(world.remove_box(BoxId(id))?))
}

/// Adds a ladder, a jump or a drop. `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_add_link(
    world: WorldPtr,
    link: Option<&NpccLink>,
    out: Option<&mut MaybeUninit<NpccLinkId>>,
) -> NpccStatus {
    world.enter(|world, _| offer(out, world.add_link((*required(link, "link")?).into())?.0))
}

/// Removes a link. An NPC that is on it gets to its end.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_remove_link(world: WorldPtr, id: NpccLinkId) -> NpccStatus {
    world.enter(|world, _| Ok(world.remove_link(LinkId(id))?))
}

/// Adds a light, for sight and for stealthy routes. `out` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_add_light(
    world: WorldPtr,
    light: Option<&NpccLight>,
    out: Option<&mut MaybeUninit<NpccLightId>>,
) -> NpccStatus {
    world.enter(|world, _| offer(out, world.add_light(required(light, "light")?.read()?)?.0))
}

/// Replaces a light, to move or dim it.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_light(world: WorldPtr, id: NpccLightId, light: Option<&NpccLight>) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_light(LightId(id), required(light, "light")?.read()?)?))
}

/// Lights or douses a light.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_lit(world: WorldPtr, id: NpccLightId, lit: bool) -> NpccStatus {
    world.enter(|world, _| Ok(world.set_lit(LightId(id), lit)?))
}

/// Removes a light.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_remove_light(world: WorldPtr, id: NpccLightId) -> NpccStatus {
    world.enter(|world, _| Ok(world.remove_light(LightId(id))?))
}

/// The first light with this name, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_light_named(
    world: WorldPtr,
    name: Text,
    out: Option<&mut MaybeUninit<NpccLightId>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(level(world)?.light_named(name.read("name")?).map_or(0, |id| id.0))))
}

/// Finds a route at once, however long that takes. Its waypoints are lent.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_find_route(
    world: WorldPtr,
    body: Option<&NpccBody>,
    from: NpccVec3,
    to: NpccVec3,
    out: Option<&mut MaybeUninit<NpccRoute>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let &NpccBody { radius, height, stealth } = required(body, "body")?;
        if ![radius, height].iter().all(|size| (0.0..=MAX_COORDINATE).contains(size)) {
            return Err(Error::OutOfRange("a body's radius and height must be finite and not negative".into()).into());
        }
        let walkable = level(world)?.walkable(Body::new(radius, height).with_stealth(stealth));
        let route = walkable.route(point(from)?, point(to)?);
        let (waypoints, waypoint_count) = loans.renew().list(route.waypoints, |_, waypoint| NpccWaypoint {
            position: waypoint.position.into(),
            by_link: waypoint.by_link,
        });
        let found = route.status == RouteStatus::Found;
        give(out, || Ok(NpccRoute { found, length: route.length, waypoints, waypoint_count }))
    })
}

/// The height of the floor that a point is on or above. It is NaN inside a wall or over a void.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_floor_at(world: WorldPtr, position: NpccVec3, out: Option<&mut MaybeUninit<f32>>) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(level(world)?.floor_at(point(position)?).unwrap_or(f32::NAN))))
}

/// The ambient light plus that of every lit light in range.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_light_at(world: WorldPtr, position: NpccVec3, out: Option<&mut MaybeUninit<f32>>) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(level(world)?.light_at(point(position)?))))
}

/// Whether nothing solid lies between two points.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_line_of_sight(
    world: WorldPtr,
    from: NpccVec3,
    to: NpccVec3,
    out: Option<&mut MaybeUninit<bool>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(level(world)?.line_of_sight(point(from)?, point(to)?))))
}

/// Lends the points that an NPC has yet to walk to. There are none on open ground.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_npc_route(
    world: WorldPtr,
    npc: NpccEntity,
    out: Option<&mut MaybeUninit<*const NpccVec3>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let npc = world.npc(entity(npc)?)?.entity();
        give_list(out, count, || Ok(loans.renew().list(world.route(npc), |_, point| point.into())))
    })
}

/// Sets how many steps of route search a tick may take. 0 is the default, which grows with the population.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_route_budget(world: WorldPtr, steps: u32) -> NpccStatus {
    world.enter(|world, _| {
        world.set_route_budget((steps != 0).then_some(steps));
        Ok(())
    })
}

/// How many NPCs are waiting for a route.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_waiting_for_routes(world: WorldPtr, out: Option<&mut MaybeUninit<u32>>) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(world.waiting_for_routes() as u32)))
}
