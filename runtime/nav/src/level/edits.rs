//! Changes to a level after it is built, and the record of them that a save keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError};

use serde::{Deserialize, Serialize};

use super::Level;
use crate::error::LevelError;
use crate::geometry::grid::Area;
use crate::graph::Graph;
use crate::limits;
use crate::spec::{BoxId, Light, LightId, Link, LinkId, Solid};

/// Added boxes, links and lights count from here, so that they keep their ids over a since-changed level.
const FIRST_ADDED: u32 = limits::FIXTURES as u32 + 1;

/// How a level differs from its description. Cloning it does not allocate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    added: u32,
    boxes: Changes<BoxId, Solid>,
    links: Changes<LinkId, Link>,
    lights: Changes<LightId, Light>,
}

/// What each changed id now is; `None` for one that was removed.
type Changes<Id, T> = Arc<BTreeMap<Id, Option<T>>>;

impl Edits {
    /// Whether the level is as it was described.
    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty() && self.links.is_empty() && self.lights.is_empty()
    }

    /// Fails if a level would refuse these, as it may when they come from a damaged file.
    pub fn validate(&self) -> Result<(), LevelError> {
        self.boxes.values().flatten().try_for_each(Solid::validate)?;
        self.links.values().flatten().try_for_each(Link::validate)?;
        self.lights.values().flatten().try_for_each(Light::validate)
    }
}

impl Level {
    pub fn add_box(&mut self, solid: Solid) -> Result<BoxId, LevelError> {
        solid.validate()?;
        let id = BoxId(self.new_id("boxes", self.geometry.fixtures.boxes.len())?);
        self.put_box(id, Some(solid));
        Ok(id)
    }

    /// Returns the box, if there was one with this id.
    pub fn remove_box(&mut self, id: BoxId) -> Option<Solid> {
        self.put_box(id, None)
    }

    pub fn add_link(&mut self, link: Link) -> Result<LinkId, LevelError> {
        link.validate()?;
        let id = LinkId(self.new_id("links", self.geometry.fixtures.links.len())?);
        self.put_link(id, Some(link));
        Ok(id)
    }

    /// Returns the link, if there was one with this id.
    pub fn remove_link(&mut self, id: LinkId) -> Option<Link> {
        self.put_link(id, None)
    }

    pub fn add_light(&mut self, light: Light) -> Result<LightId, LevelError> {
        light.validate()?;
        let id = LightId(self.new_id("lights", self.geometry.fixtures.lights.len())?);
        self.put_light(id, Some(light));
        Ok(id)
    }

    pub fn light(&self, id: LightId) -> Option<&Light> {
        self.geometry.fixtures.lights.get(&id)
    }

    /// Replaces a light, to move or dim it.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<(), LevelError> {
        light.validate()?;
        self.known_light(id)?;
        self.put_light(id, Some(light));
        Ok(())
    }

    /// Lights or douses a light.
    pub fn set_lit(&mut self, id: LightId, lit: bool) -> Result<(), LevelError> {
        self.set_light(id, Light { lit, ..self.known_light(id)?.clone() })
    }

    /// Returns the light, if there was one with this id.
    pub fn remove_light(&mut self, id: LightId) -> Option<Light> {
        self.put_light(id, None)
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
        for (id, solid) in wanted(&present.boxes, &edits.boxes, &original.boxes) {
            self.put_box(id, solid);
        }
        for (id, link) in wanted(&present.links, &edits.links, &original.links) {
            self.put_link(id, link);
        }
        for (id, light) in wanted(&present.lights, &edits.lights, &original.lights) {
            self.put_light(id, light);
        }
        self.edits = edits.clone();
        Ok(())
    }

    fn known_light(&self, id: LightId) -> Result<&Light, LevelError> {
        self.light(id).ok_or_else(|| LevelError::new(format!("the level has no light with id {}", id.0)))
    }

    fn new_id(&mut self, kind: &str, present: usize) -> Result<u32, LevelError> {
        if present >= limits::FIXTURES {
            return Err(LevelError::new(format!("the level has its limit of {} {kind}", limits::FIXTURES)));
        }
        let id = FIRST_ADDED.checked_add(self.edits.added).ok_or_else(|| LevelError::new("the level is out of ids"))?;
        self.edits.added += 1;
        Ok(id)
    }

    fn put_box(&mut self, id: BoxId, new: Option<Solid>) -> Option<Solid> {
        let old = replace(&mut self.geometry.fixtures.boxes, &mut self.edits.boxes, &self.original.boxes, id, new);
        if old != new {
            old.iter().for_each(|solid| self.geometry.solids.remove(id, solid));
            new.iter().for_each(|solid| self.geometry.solids.insert(id, solid));
            for solid in old.iter().chain(&new) {
                let solids = &mut self.geometry.solids;
                let area = solids.footprint(solid);
                solids.grid.clusters_in(area).for_each(|cluster| solids.rebuild(cluster));
                self.update_graphs(area, |_| true);
            }
        }
        old
    }

    fn put_link(&mut self, id: LinkId, new: Option<Link>) -> Option<Link> {
        let old = replace(&mut self.geometry.fixtures.links, &mut self.edits.links, &self.original.links, id, new);
        for link in old.iter().chain(&new).filter(|_| old != new) {
            for graph in self.graphs.get_mut().unwrap_or_else(PoisonError::into_inner) {
                Arc::make_mut(graph).update_link(link, &self.geometry);
            }
        }
        old
    }

    fn put_light(&mut self, id: LightId, new: Option<Light>) -> Option<Light> {
        let present = &mut self.geometry.fixtures.lights;
        let old = replace(present, &mut self.edits.lights, &self.original.lights, id, new.clone());
        if old != new {
            old.iter().for_each(|light| self.geometry.lights.remove(id, light));
            new.iter().for_each(|light| self.geometry.lights.insert(id, light));
            for light in old.iter().chain(&new).filter(|light| light.lit) {
                self.update_graphs(self.geometry.lights.footprint(light), |graph| graph.shape.stealth);
            }
        }
        old
    }

    fn update_graphs(&mut self, area: Area, is_affected: fn(&Graph) -> bool) {
        for graph in self.graphs.get_mut().unwrap_or_else(PoisonError::into_inner) {
            if area.count() > 0 && is_affected(graph) {
                Arc::make_mut(graph).update(area, &self.geometry);
            }
        }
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
) -> Vec<(Id, Option<T>)> {
    let ids: BTreeSet<Id> = present.keys().chain(target.keys()).copied().collect();
    ids.into_iter().map(|id| (id, target.get(&id).cloned().unwrap_or_else(|| original.get(&id).cloned()))).collect()
}
