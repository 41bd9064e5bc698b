//! The level, from what the script has gathered of a scene. Shapes arrive in metres and in 3D, even from a 2D game.

use godot::prelude::*;
use npcc_runtime::nav::{Area, Door, DoorId, Level, LevelSpec, Link, LinkId, Mesh, Solid, Terrain};

use crate::values::{from_handle, handle};
use crate::{NpccRuntime, Outcome};

#[godot_api(secondary)]
impl NpccRuntime {
    /// `parts` is what `NpccLevel.gather` returns.
    #[func]
    fn set_level(&mut self, parts: VarDictionary) -> Variant {
        self.attempt(|this| {
            let level = Level::new(this.spec(&parts)?)?;
            Ok(this.world.set_level(level)?)
        })
    }

    /// The handles of the doors, in the order that the level was given them.
    #[func]
    fn doors(&self) -> PackedInt64Array {
        let doors = self.world.level().into_iter().flat_map(Level::doors);
        doors.filter_map(|(id, _)| self.world.door_entity(id)).map(handle).collect()
    }

    #[func]
    fn set_door(&mut self, door: i64, open: bool) -> Variant {
        self.attempt(|this| Ok(this.world.set_door(door_id(door)?, open)?))
    }

    #[func]
    fn is_door_open(&self, door: i64) -> bool {
        door_id(door).ok().and_then(|id| self.world.level()?.door(id)).is_some_and(|door| door.open)
    }
}

impl NpccRuntime {
    fn spec(&self, parts: &VarDictionary) -> Outcome<LevelSpec> {
        let mut spec = LevelSpec::default();
        let corners: PackedVector3Array = entry(parts, "faces")?;
        if !corners.is_empty() {
            let vertices = corners.as_slice().iter().map(|corner| corner.to_array()).collect();
            let triangles = (0..corners.len() as u32 / 3).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
            spec.terrain = Some(Terrain::Mesh(Mesh { vertices, triangles: triangles.collect() }));
        }
        if let Ok(Rect2 { position, size }) = entry(parts, "bounds") {
            spec.bounds = Some([position.x, position.y, position.x + size.x, position.y + size.y]);
        }
        spec.ground = entry(parts, "ground")?;
        (spec.step_height, spec.max_slope) = (entry(parts, "step_height")?, entry(parts, "max_slope")?);
        spec.drop_height = entry(parts, "drop_height")?;
        spec.boxes = list(parts, "boxes", |bounds: Aabb| Ok(solid(bounds)))?;
        spec.links = list(parts, "links", |link: VarDictionary| {
            let [from, to] = ["from", "to"].map(|end| self.convert.read_point(&entry(&link, end)?));
            Ok(Link { from: from?, to: to?, both_ways: entry(&link, "both_ways")? })
        })?;
        let kinds = list(parts, "links", |link: VarDictionary| entry::<String>(&link, "kind"))?;
        spec.link_kinds =
            (1..).zip(kinds).filter(|(_, kind)| !kind.is_empty()).map(|(id, kind)| (LinkId(id), kind.into())).collect();
        spec.areas = list(parts, "areas", |area: VarDictionary| {
            Ok(Area::new(&entry::<String>(&area, "kind")?, solid(entry(&area, "bounds")?)))
        })?;
        spec.doors = list(parts, "doors", |parts: VarDictionary| {
            let mut door = Door::new(&entry::<String>(&parts, "name")?, solid(entry(&parts, "bounds")?));
            (door.kind, door.open) = (entry::<String>(&parts, "kind")?.into(), entry(&parts, "open")?);
            Ok(door)
        })?;
        Ok(spec)
    }
}

fn door_id(door: i64) -> Outcome<DoorId> {
    Ok(from_handle(door)?.door().ok_or("it is not a door")?)
}

fn solid(bounds: Aabb) -> Solid {
    Solid { min: bounds.position.to_array(), max: bounds.end().to_array() }
}

fn entry<T: FromGodot>(parts: &VarDictionary, key: &str) -> Outcome<T> {
    Ok(parts.get(&key.to_variant()).unwrap_or_default().try_to().map_err(|error| format!("{key}: {error}"))?)
}

fn list<T: FromGodot, U>(parts: &VarDictionary, key: &str, read: impl Fn(T) -> Outcome<U>) -> Outcome<Vec<U>> {
    entry::<VarArray>(parts, key)?.iter_shared().map(|item| read(item.try_to()?)).collect()
}
