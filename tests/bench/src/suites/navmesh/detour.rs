//! Recast and Detour, through the bridge in `detour.cpp`.

use std::ffi::c_void;

use npcc_nav::{Mesh, Point};

const MAX_CORNERS: usize = 4096;

/// In metres and degrees.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Settings {
    pub radius: f32,
    pub height: f32,
    pub step: f32,
    pub slope: f32,
    /// Its width and its height.
    pub voxel: [f32; 2],
}

unsafe extern "C" {
    fn navmesh_new(
        vertices: *const Point,
        vertex_count: i32,
        triangles: *const [u32; 3],
        count: i32,
        settings: &Settings,
    ) -> *mut c_void;
    fn navmesh_random_point(navmesh: *mut c_void, seed: u32, point: &mut Point);
    fn navmesh_route(navmesh: *mut c_void, ends: &[Point; 2], corners: *mut Point, most: i32) -> i32;
    fn navmesh_mesh(navmesh: *mut c_void) -> *mut c_void;
    fn navmesh_free(navmesh: *mut c_void);
}

/// Owns a live navmesh.
pub struct Detour {
    navmesh: *mut c_void,
    corners: Vec<Point>,
}

impl Detour {
    pub fn new(Mesh { vertices, triangles }: &Mesh, settings: Settings) -> Self {
        assert!(triangles.as_flattened().iter().all(|&corner| (corner as usize) < vertices.len()));
        // SAFETY: The bridge reads that many of each, every index is of a vertex, and it keeps no pointer.
        let navmesh = unsafe {
            navmesh_new(vertices.as_ptr(), vertices.len() as i32, triangles.as_ptr(), triangles.len() as i32, &settings)
        };
        assert!(!navmesh.is_null(), "Recast refused the mesh");
        Self { navmesh, corners: vec![[0.0; 3]; MAX_CORNERS] }
    }

    /// Its `dtNavMesh`, which lives as long as it does.
    pub fn mesh(&self) -> *mut c_void {
        // SAFETY: The navmesh is live.
        unsafe { navmesh_mesh(self.navmesh) }
    }

    pub fn random_point(&mut self, random: &mut fastrand::Rng) -> Point {
        let mut point = [0.0; 3];
        // SAFETY: The navmesh is live.
        unsafe { navmesh_random_point(self.navmesh, random.u32(..), &mut point) };
        point
    }

    /// The corners of a route that goes all the way.
    pub fn route(&mut self, ends: [Point; 2]) -> Option<&[Point]> {
        // SAFETY: The navmesh is live, and writes no more corners than it is told there is room for.
        let count = unsafe { navmesh_route(self.navmesh, &ends, self.corners.as_mut_ptr(), MAX_CORNERS as i32) };
        (count > 0).then(|| &self.corners[..count as usize])
    }
}

impl Drop for Detour {
    fn drop(&mut self) {
        // SAFETY: The navmesh is live, and is not used again.
        unsafe { navmesh_free(self.navmesh) }
    }
}
