//! DetourCrowd, through the bridge in `detour.cpp`.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::{Crowd, DT, Place, RADIUS, SPEED, Trip};
use crate::suites::navmesh;

unsafe extern "C" {
    fn bridge_new(trips: *const Trip, count: i32, radius: f32, speed: f32, navmesh: *mut c_void) -> *mut c_void;
    fn bridge_update(bridge: *mut c_void, seconds: f32);
    fn bridge_places(bridge: *mut c_void, places: *mut Place);
    fn bridge_free(bridge: *mut c_void);
}

/// Owns a live bridge with `count` agents.
pub struct Detour<'a> {
    navmesh: PhantomData<&'a navmesh::Detour>,
    bridge: *mut c_void,
    count: usize,
}

impl<'a> Detour<'a> {
    /// With no navmesh, it walks on open ground.
    pub fn new(trips: &[Trip], navmesh: Option<&'a navmesh::Detour>) -> Self {
        let navmesh = navmesh.map_or(std::ptr::null_mut(), navmesh::Detour::mesh);
        // SAFETY: The bridge reads that many trips, laid out as it declares them, and keeps only the navmesh, which outlives it.
        let bridge = unsafe { bridge_new(trips.as_ptr(), trips.len() as i32, RADIUS, SPEED, navmesh) };
        assert!(!bridge.is_null(), "DetourCrowd refused the scene");
        Self { navmesh: PhantomData, bridge, count: trips.len() }
    }
}

impl Crowd for Detour<'_> {
    fn tick(&mut self) {
        // SAFETY: The bridge is live.
        unsafe { bridge_update(self.bridge, DT) }
    }

    fn places(&self) -> Vec<Place> {
        let mut places = vec![[0.0; 2]; self.count];
        // SAFETY: The bridge is live, and writes one place for each agent.
        unsafe { bridge_places(self.bridge, places.as_mut_ptr()) };
        places
    }
}

impl Drop for Detour<'_> {
    fn drop(&mut self) {
        // SAFETY: The bridge is live, and is not used again.
        unsafe { bridge_free(self.bridge) }
    }
}
