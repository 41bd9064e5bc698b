//! Setting a level, editing it and asking about it.

use npcc_core::diagnostic::Code;
use npcc_core::json::{Json, Reader};
use npcc_runtime::World;
use npcc_runtime::nav::{
    AreaId, Body, BoxId, DoorId, Level, LevelSpec, LightId, LinkId, Mask, Mesh, RouteStatus, Terrain,
};
use npcc_scene::level as scene;
use serde_json::json;

use crate::handles::handle;
use crate::objects::Play;
use crate::request::{Arguments, Outcome, Refusal, Reply, list, reply, whole};

pub fn edit(play: &mut Play, name: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    let world = play.source.world_mut()?;
    match name {
        "set" => {
            // A level brings its doors, which are entities.
            play.handles.invalidate();
            match arguments.maybe("level", read_level)? {
                Some(level) => reply(world.set_level(level)?),
                None => reply(drop(world.take_level())),
            }
        }
        "addBox" => {
            let (solid, blocks) = arguments.take("box", scene::solid)?;
            reply(world.add_box_blocking(solid, blocks)?.0)
        }
        "addLink" => match arguments.take("link", scene::link)? {
            (link, Some(kind)) => reply(world.add_link_of_kind(link, &kind)?.0),
            (link, None) => reply(world.add_link(link)?.0),
        },
        "addLight" => reply(world.add_light(arguments.take("light", scene::light)?)?.0),
        "addArea" => reply(world.add_area(arguments.take("area", scene::area)?)?.0),
        "removeBox" => reply(world.remove_box(BoxId(arguments.whole("box")?))?),
        "removeLink" => reply(world.remove_link(LinkId(arguments.whole("link")?))?),
        "removeArea" => reply(world.remove_area(AreaId(arguments.whole("area")?))?),
        "removeLight" => reply(world.remove_light(light(world, arguments)?)?),
        "setLight" => reply(world.set_light(light(world, arguments)?, arguments.take("light", scene::light)?)?),
        "setLit" => reply(world.set_lit(light(world, arguments)?, arguments.flag("lit")?)?),
        "setDoor" => reply(world.set_door(door(world, arguments)?, arguments.flag("open")?)?),
        "setRouteBudget" => reply(world.set_route_budget(arguments.maybe("steps", whole)?)),
        _ => super::unknown(name),
    }
}

pub fn ask(world: &World, name: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    let level = level(world)?;
    match name {
        "floorAt" => reply(level.floor_at(arguments.point("point")?)),
        "lightAt" => reply(level.light_at(arguments.point("point")?)),
        "areaAt" => reply(level.area_at(arguments.point("point")?)),
        "lineOfSight" => reply(level.line_of_sight(arguments.point("from")?, arguments.point("to")?)),
        "door" => {
            let door = door(world, arguments)?;
            reply(
                json!({ "entity": world.door_entity(door).map(handle), "open": level.door(door).map(|door| door.open) }),
            )
        }
        "findRoute" => {
            let (from, to) = (arguments.point("from")?, arguments.point("to")?);
            let route = level.walkable(arguments.take("body", body)?).route(from, to);
            let points = Vec::from_iter(route.waypoints.iter().map(|waypoint| waypoint.position));
            reply(json!({ "found": route.status == RouteStatus::Found, "length": route.length, "points": points }))
        }
        _ => super::unknown(name),
    }
}

fn level(world: &World) -> Outcome<&Level> {
    world.level().ok_or_else(|| Refusal("the world has no level; call setLevel first".into()))
}

fn door(world: &World, arguments: &mut Arguments<'_>) -> Outcome<DoorId> {
    let (ids, names): (Vec<_>, Vec<_>) = level(world)?.doors().map(|(id, door)| (id, &*door.name)).unzip();
    Ok(ids[arguments.take("door", |reader, json, field| reader.choice(json, field, "door", &names))?])
}

/// By its number, or by the id that it was given.
fn light(world: &World, arguments: &mut Arguments<'_>) -> Outcome<LightId> {
    let named = level(world)?.lights().filter_map(|(id, light)| Some((id, light.name.as_deref()?)));
    arguments.take("light", |reader, json, field| {
        if json.as_str().is_none() {
            return whole(reader, json, field).map(LightId);
        }
        let (ids, names): (Vec<_>, Vec<_>) = named.unzip();
        Some(ids[reader.choice(json, field, "light", &names)?])
    })
}

fn body(reader: &mut Reader, json: &Json, field: &str) -> Option<Body> {
    let body = reader.object(json, field, &["radius", "height", "stealth"])?;
    let person = Body::default();
    let [radius, height] = [("radius", person.radius), ("height", person.height)].map(|(key, usual)| {
        let size = |reader: &mut Reader, json, field: &str| {
            reader.number_where(json, field, "from 0 to 1000", |size| (0.0..=1000.0).contains(&size))
        };
        reader.optional(&body, key, size).unwrap_or(usual)
    });
    Some(Body::new(radius, height).with_stealth(reader.optional(&body, "stealth", Reader::boolean).unwrap_or(false)))
}

/// A scene's level, whose terrain comes as data since there are no files here.
fn read_level(reader: &mut Reader, json: &Json, field: &str) -> Option<Level> {
    const TERRAINS: [&str; 3] = ["tiles", "mesh", "file"];
    let level = reader.object(json, field, &[scene::KEYS, &TERRAINS, &["navmesh"]].concat())?;
    if TERRAINS.iter().filter(|key| level.get(key).is_some()).count() > 1 {
        reader.error(Code::InvalidLevel, json, field, "give only one of tiles, mesh and file");
    }
    let terrain = reader.optional(&level, "tiles", tiles).or_else(|| reader.optional(&level, "mesh", mesh));
    let mut spec =
        terrain.map(LevelSpec::from_terrain).or_else(|| reader.optional(&level, "file", file)).unwrap_or_default();
    spec.navmesh = reader.optional(&level, "navmesh", Reader::boolean).unwrap_or(spec.navmesh);
    scene::read_settings(reader, &level, &mut spec);
    reader.diagnostics.is_empty().then_some(())?;
    Level::new(spec).map_err(|error| scene::report(reader, json, &error)).ok()
}

/// Rows of text, in which `#` is a wall.
fn tiles(reader: &mut Reader, json: &Json, field: &str) -> Option<Terrain> {
    let rows: Vec<Vec<char>> =
        list(Reader::string)(reader, json, field)?.iter().map(|row| row.chars().collect()).collect();
    let columns = rows.first().map_or(0, Vec::len);
    let mask = match rows.iter().position(|row| row.len() != columns) {
        Some(row) => Err(format!("row {row} has {} tiles, but row 0 has {columns}", rows[row].len())),
        None => Mask::from_fn(columns, rows.len(), |column, row| rows[row][column] == '#')
            .map_err(|error| error.to_string()),
    };
    mask.map(Terrain::Mask).map_err(|message| reader.error(Code::InvalidLevel, json, field, message)).ok()
}

fn mesh(reader: &mut Reader, json: &Json, field: &str) -> Option<Terrain> {
    let mesh = reader.object(json, field, &["vertices", "indices"])?;
    let numbers = reader.required(&mesh, "vertices", list(Reader::number))?;
    let indices =
        reader.optional(&mesh, "indices", list(whole)).unwrap_or_else(|| (0..numbers.len() as u32 / 3).collect());
    let ((vertices, []), (triangles, [])) = (numbers.as_chunks(), indices.as_chunks()) else {
        reader.error(Code::InvalidLevel, json, field, "a vertex takes three numbers, and a triangle three vertices");
        return None;
    };
    Some(Terrain::Mesh(Mesh { vertices: vertices.into(), triangles: triangles.into() }))
}

/// What `npcc bundle` made of a level file.
fn file(reader: &mut Reader, json: &Json, field: &str) -> Option<LevelSpec> {
    let spec = json.get("npccLevel").and_then(Json::as_str).and_then(|text| serde_json::from_str(text).ok());
    spec.or_else(|| reader.expected(json, field, "an import that ends in ?level, or what readLevel gives"))
}
