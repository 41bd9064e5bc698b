//! Changes to a level after it is built, and the record of them that a save keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError};

use serde::{Deserialize, Serialize};

use super::Level;
use crate::error::LevelError;
use crate::float_mode::FloatMode;
use crate::geometry::{check_cover, lights};
use crate::limits;
use crate::math::{Point, Rect};
use crate::spec::{Area, AreaId, Blocks, BoxId, DoorId, Light, LightId, Link, LinkId, PlacedBox, PlacedLink, Solid};

/// Added fixtures count from here, so that they keep their ids over a since-changed level.
const FIRST_ADDED: u32 = limits::FIXTURES as u32 + 1;

/// How a level differs from its description. Cloning it does not allocate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    added: u32,
    boxes: Changes<BoxId, PlacedBox>,
    links: Changes<LinkId, PlacedLink>,
    lights: Changes<LightId, Light>,
    #[serde(default)]
    areas: Changes<AreaId, Area>,
    /// Those that are open and were shut, or the other way round.
    #[serde(default)]
    switched_doors: Arc<BTreeSet<DoorId>>,
}

/// What each changed id now is; `None` for one that was removed.
type Changes<Id, T> = Arc<BTreeMap<Id, Option<T>>>;

/// What has changed since the graphs last took changes in.
#[derive(Default)]
struct Stale {
    ground: Vec<Rect>,
    /// Where lights have come, gone or moved, and where they have only been switched or dimmed.
    lit: Vec<Rect>,
    relit: Vec<Rect>,
    areas: Vec<Rect>,
    link_ends: Vec<Point>,
}

impl Edits {
    /// Whether the level is as it was described.
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
            && self.links.is_empty()
            && self.lights.is_empty()
            && self.areas.is_empty()
            && self.switched_doors.is_empty()
    }

    /// Fails if a level would refuse these, as it may when they come from a damaged file.
    pub fn validate(&self) -> Result<(), LevelError> {
        self.boxes.values().flatten().try_for_each(|placed| placed.solid.validate())?;
        self.links.values().flatten().try_for_each(PlacedLink::validate)?;
        self.areas.values().flatten().try_for_each(Area::validate)?;
        self.lights.values().flatten().try_for_each(Light::validate)
    }
}

impl Level {
    pub fn add_box(&mut self, solid: Solid) -> Result<BoxId, LevelError> {
        self.add_box_blocking(solid, Blocks::All)
    }

    /// Adds a box that may stop only sight, or only movement.
    pub fn add_box_blocking(&mut self, solid: Solid, blocks: Blocks) -> Result<BoxId, LevelError> {
        solid.validate()?;
        check_cover("boxes", self.geometry.boxes_near.covered + self.geometry.grid.cells_under(solid.footprint()))?;
        let id = BoxId(self.new_id("boxes", self.geometry.fixtures.boxes.len())?);
        self.edit(|level, stale| level.put_box(id, Some(PlacedBox { solid, blocks }), stale));
        Ok(id)
    }

    /// Returns the box, if there was one with this id.
    pub fn remove_box(&mut self, id: BoxId) -> Option<Solid> {
        self.edit(|level, stale| level.put_box(id, None, stale)).map(|placed| placed.solid)
    }

    pub fn add_link(&mut self, link: Link) -> Result<LinkId, LevelError> {
        self.add_link_of_kind(link, None)
    }

    /// Adds a link that, with a kind, exists only for the types that list that among their crossings.
    pub fn add_link_of_kind(&mut self, link: Link, kind: Option<&str>) -> Result<LinkId, LevelError> {
        let placed = PlacedLink { link, kind: kind.map(Arc::from) };
        placed.validate()?;
        let id = LinkId(self.new_id("links", self.geometry.fixtures.links.len())?);
        self.edit(|level, stale| level.put_link(id, Some(placed), stale));
        Ok(id)
    }

    /// Returns the link, if there was one with this id.
    pub fn remove_link(&mut self, id: LinkId) -> Option<Link> {
        self.edit(|level, stale| level.put_link(id, None, stale)).map(|placed| placed.link)
    }

    /// Adds an area, on top of any others.
    pub fn add_area(&mut self, area: Area) -> Result<AreaId, LevelError> {
        area.validate()?;
        let cells = self.geometry.grid.cells_under(area.bounds.footprint());
        check_cover("areas", self.geometry.areas_near.covered + cells)?;
        let id = AreaId(self.new_id("areas", self.geometry.fixtures.areas.len())?);
        self.edit(|level, stale| level.put_area(id, Some(area), stale));
        Ok(id)
    }

    /// Returns the area, if there was one with this id.
    pub fn remove_area(&mut self, id: AreaId) -> Option<Area> {
        self.edit(|level, stale| level.put_area(id, None, stale))
    }

    /// Opens or shuts a door, which maps nothing again, and says whether that changed it.
    pub fn set_door(&mut self, id: DoorId, open: bool) -> Result<bool, LevelError> {
        let door = self.door(id).ok_or_else(|| LevelError::new(format!("the level has no door with id {}", id.0)))?;
        let changes = door.open != open;
        if changes {
            self.geometry.doors[id.0 as usize - 1].open = open;
            let switched = Arc::make_mut(&mut self.edits.switched_doors);
            if !switched.remove(&id) {
                switched.insert(id);
            }
        }
        Ok(changes)
    }

    pub fn add_light(&mut self, light: Light) -> Result<LightId, LevelError> {
        light.validate()?;
        check_cover("lights", self.geometry.lights.covered + self.cells_lit_by(&light))?;
        let id = LightId(self.new_id("lights", self.geometry.fixtures.lights.len())?);
        self.edit(|level, stale| level.put_light(id, Some(light), stale));
        Ok(id)
    }

    pub fn light(&self, id: LightId) -> Option<&Light> {
        self.geometry.fixtures.lights.get(&id)
    }

    /// Replaces a light, to move or dim it.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<(), LevelError> {
        light.validate()?;
        let (before, after) = (self.cells_lit_by(self.known_light(id)?), self.cells_lit_by(&light));
        // Restored edits may have taken the level past the limit, and its lights must still switch.
        if after > before {
            check_cover("lights", self.geometry.lights.covered - before + after)?;
        }
        self.edit(|level, stale| level.put_light(id, Some(light), stale));
        Ok(())
    }

    /// Lights or douses a light.
    pub fn set_lit(&mut self, id: LightId, lit: bool) -> Result<(), LevelError> {
        self.set_light(id, Light { lit, ..self.known_light(id)?.clone() })
    }

    /// Returns the light, if there was one with this id.
    pub fn remove_light(&mut self, id: LightId) -> Option<Light> {
        self.edit(|level, stale| level.put_light(id, None, stale))
    }

    #[doc(hidden)]
    pub fn edits(&self) -> &Edits {
        &self.edits
    }

    /// Makes the level what it would be with exactly these edits, redoing only what differs. On an error nothing
    /// changes.
    #[doc(hidden)]
    pub fn set_edits(&mut self, edits: &Edits) -> Result<(), LevelError> {
        if self.edits == *edits {
            return Ok(());
        }
        edits.validate()?;
        let (present, original) = (self.edits.clone(), Arc::clone(&self.original));
        self.edit(|level, stale| {
            wanted(&present.boxes, &edits.boxes, &original.boxes)
                .for_each(|(id, new)| _ = level.put_box(id, new, stale));
            wanted(&present.links, &edits.links, &original.links)
                .for_each(|(id, new)| _ = level.put_link(id, new, stale));
            wanted(&present.lights, &edits.lights, &original.lights)
                .for_each(|(id, new)| _ = level.put_light(id, new, stale));
            wanted(&present.areas, &edits.areas, &original.areas)
                .for_each(|(id, new)| _ = level.put_area(id, new, stale));
        });
        for id in present.switched_doors.symmetric_difference(&edits.switched_doors) {
            // Edits may come from another level, with doors that this one lacks.
            if let Some(door) = self.geometry.doors.get_mut((id.0 as usize).wrapping_sub(1)) {
                door.open = !door.open;
            }
        }
        self.edits = edits.clone();
        Ok(())
    }

    fn known_light(&self, id: LightId) -> Result<&Light, LevelError> {
        self.light(id).ok_or_else(|| LevelError::new(format!("the level has no light with id {}", id.0)))
    }

    fn cells_lit_by(&self, light: &Light) -> u64 {
        self.geometry.grid.cells_under(lights::footprint(light))
    }

    fn new_id(&mut self, kind: &str, present: usize) -> Result<u32, LevelError> {
        if present >= limits::FIXTURES {
            return Err(LevelError::new(format!("the level has its limit of {} {kind}", limits::FIXTURES)));
        }
        let id = FIRST_ADDED.checked_add(self.edits.added).ok_or_else(|| LevelError::new("the level is out of ids"))?;
        self.edits.added += 1;
        Ok(id)
    }

    fn put_box(&mut self, id: BoxId, new: Option<PlacedBox>, stale: &mut Stale) -> Option<PlacedBox> {
        let old = replace(&mut self.geometry.fixtures.boxes, &mut self.edits.boxes, &self.original.boxes, id, new);
        if old != new {
            old.inspect(|placed| self.geometry.boxes_near.remove(placed.solid.footprint(), id));
            new.inspect(|placed| self.geometry.boxes_near.insert(placed.solid.footprint(), id, placed));
            let in_the_way = old.iter().chain(&new).filter(|placed| placed.blocks != Blocks::Sight);
            stale.ground.extend(in_the_way.map(|placed| placed.solid.footprint()));
        }
        old
    }

    fn put_link(&mut self, id: LinkId, new: Option<PlacedLink>, stale: &mut Stale) -> Option<PlacedLink> {
        let old =
            replace(&mut self.geometry.fixtures.links, &mut self.edits.links, &self.original.links, id, new.clone());
        stale.link_ends.extend(
            old.iter().chain(&new).filter(|_| old != new).flat_map(|placed| [placed.link.from, placed.link.to]),
        );
        old
    }

    fn put_light(&mut self, id: LightId, new: Option<Light>, stale: &mut Stale) -> Option<Light> {
        let old =
            replace(&mut self.geometry.fixtures.lights, &mut self.edits.lights, &self.original.lights, id, new.clone());
        if old != new {
            old.iter().for_each(|light| self.geometry.lights.remove(id, light));
            new.iter().for_each(|light| self.geometry.lights.insert(id, light));
            let place = |light: &Option<Light>| light.as_ref().map(|light| (light.position, light.radius));
            match place(&old) == place(&new) {
                true => stale.relit.extend(new.iter().map(lights::footprint)),
                false => stale.lit.extend(old.iter().chain(&new).map(lights::footprint)),
            }
        }
        old
    }

    fn put_area(&mut self, id: AreaId, new: Option<Area>, stale: &mut Stale) -> Option<Area> {
        let old =
            replace(&mut self.geometry.fixtures.areas, &mut self.edits.areas, &self.original.areas, id, new.clone());
        if old != new {
            old.iter().for_each(|area| self.geometry.areas_near.remove(area.bounds.footprint(), id));
            new.iter().for_each(|area| self.geometry.areas_near.insert(area.bounds.footprint(), id, area));
            stale.areas.extend(old.iter().chain(&new).map(|area| area.bounds.footprint()));
        }
        old
    }

    /// Changes the geometry, and then maps each cluster that the changes touch once.
    fn edit<T>(&mut self, change: impl FnOnce(&mut Self, &mut Stale) -> T) -> T {
        let _mode = FloatMode::set();
        let mut stale = Stale::default();
        let result = change(self, &mut stale);
        for graph in self.graphs.get_mut().unwrap_or_else(PoisonError::into_inner) {
            let lit = if graph.agent.body.stealth { &stale.lit[..] } else { &[] };
            let areas = if graph.agent.areas.is_empty() { &[] } else { &stale.areas[..] };
            let changed = stale.ground.iter().chain(lit).chain(areas).copied();
            if changed.clone().next().is_some() || !stale.link_ends.is_empty() {
                Arc::make_mut(graph).update(changed, &stale.link_ends, &self.geometry);
            }
            if graph.agent.body.stealth && !stale.relit.is_empty() {
                Arc::make_mut(graph).relight(&stale.relit, &self.geometry);
            }
        }
        result
    }
}

/// Stores or removes one fixture, keeps the record in step, and returns what was there.
fn replace<Id: Ord + Copy, T: Clone + PartialEq>(
    present: &mut BTreeMap<Id, T>,
    changes: &mut Changes<Id, T>,
    original: &BTreeMap<Id, T>,
    id: Id,
    new: Option<T>,
) -> Option<T> {
    if original.get(&id) == new.as_ref() {
        Arc::make_mut(changes).remove(&id);
    } else {
        Arc::make_mut(changes).insert(id, new.clone());
    }
    match new {
        Some(new) => present.insert(id, new),
        None => present.remove(&id),
    }
}

/// What every id that either record mentions should become.
fn wanted<Id: Ord + Copy, T: Clone>(
    present: &Changes<Id, T>,
    target: &Changes<Id, T>,
    original: &BTreeMap<Id, T>,
) -> impl Iterator<Item = (Id, Option<T>)> {
    let ids: BTreeSet<Id> = present.keys().chain(target.keys()).copied().collect();
    ids.into_iter().map(|id| (id, target.get(&id).cloned().unwrap_or_else(|| original.get(&id).cloned())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{Agent, Body, LevelSpec, Mesh, Terrain};

    /// The area lies beside the first cluster, where a ramp makes every extra line show in the regions.
    #[test]
    fn an_area_beside_a_cluster_leaves_it_as_a_fresh_build_would() {
        let mut spec = LevelSpec::flat([0.0, 1.0, 20.0, 10.0]);
        let vertices = vec![[10.0, 0.0, 1.0], [3.0, 1.0, 11.0], [14.0, 3.0, 4.0]];
        spec.terrain = Some(Terrain::Mesh(Mesh { vertices, triangles: vec![[0, 1, 2]] }));
        let agent = Agent { body: Body::new(0.23, 1.5), areas: [("road".into(), Some(0.5))].into() };
        let regions = |level: &Level| format!("{:?}", level.map(&agent).clusters[0].regions);
        let [mut edited, mut fresh] = [(); 2].map(|()| Level::new(spec.clone()).unwrap());
        regions(&edited);
        edited.add_area(Area::new("road", Solid { min: [17.1, 0.0, 6.39], max: [19.0, 2.0, 6.54] })).unwrap();
        fresh.set_edits(edited.edits()).unwrap();
        assert!(regions(&edited) == regions(&fresh));
    }
}
