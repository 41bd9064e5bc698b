//! Where the members of a troop start. Each place depends only on the seed and the troop's id.

use std::f32::consts::{PI, TAU};

use npcc_core::model::Point;
use npcc_nav::{Body, Level};
use rayon::prelude::*;

use crate::entities::{Spawn, Yaw};
use crate::scene::Scene;

/// Draws for one member before the area is taken to have no room.
const MAX_DRAWS: usize = 200_000;
/// Fewer members than this are not worth another thread.
const MEMBERS_PER_THREAD: usize = 4096;

/// The position and yaw of each member, or none if the area has no walkable ground.
pub fn poses(scene: &Scene, level: Option<&Level>, spawn: &Spawn) -> Option<Vec<(Point, f32)>> {
    let key = spawn.id.bytes().fold(scene.seed, |key, byte| Draws(key ^ u64::from(byte)).bits());
    let all = |place: &(dyn Fn(&mut Draws) -> Option<Point> + Sync)| -> Option<Vec<(Point, f32)>> {
        let pose = |index: u32| {
            let draws = &mut Draws(Draws(key ^ u64::from(index)).bits());
            let pos = place(draws)?;
            Some((pos, if let Yaw::Fixed(yaw) = spawn.yaw { yaw } else { draws.unit() * TAU - PI }))
        };
        (0..spawn.count.unwrap_or(1)).into_par_iter().with_min_len(MEMBERS_PER_THREAD).map(pose).collect()
    };
    let Some(area) = spawn.scatter else { return all(&|_| Some(spawn.pos)) };
    let Some(level) = level else { return all(&|draws| Some(draws.point(area, spawn.pos[1]))) };

    let bounds = level.bounds();
    let area = [area[0].max(bounds[0]), area[1].max(bounds[1]), area[2].min(bounds[2]), area[3].min(bounds[3])];
    if area[0] > area[2] || area[1] > area[3] {
        return None;
    }
    let movement = spawn.npc_type.map(|index| &scene.modules.types[index].behavior.model().movement);
    let walkable = level.walkable(movement.map_or_else(Body::default, npcc_runtime::body_of));
    let walls = || movement.iter().flat_map(|movement| &movement.areas).filter(|area| area.cost.is_none());
    let place =
        |point| walkable.place(point).filter(|&feet| !walls().any(|wall| level.area_at(feet) == Some(&wall.kind)));
    let at_given_height = |draws: &mut Draws| (0..MAX_DRAWS).find_map(|_| place(draws.point(area, spawn.pos[1])));
    let on_lowest_floor = |draws: &mut Draws| {
        (0..MAX_DRAWS).find_map(|_| {
            let [x, _, z] = draws.point(area, 0.0);
            let cell = |coordinate: f32, least: f32| ((coordinate - least) / level.cell_size()) as usize;
            level.floors(cell(x, bounds[0]), cell(z, bounds[1])).find_map(|y| place([x, y, z]))
        })
    };
    // On flat ground a wall's top is a floor too, but nobody means that one.
    let prefers_height = spawn.pos[1] != 0.0 || scene.has_flat_ground();
    prefers_height.then(|| all(&at_given_height)).flatten().or_else(|| all(&on_lowest_floor))
}

/// SplitMix64 (Steele, Lea and Flood, 2014). It is spelt out because a scene must scatter alike in every release.
struct Draws(u64);

impl Draws {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    fn point(&mut self, [min_x, min_z, max_x, max_z]: [f32; 4], y: f32) -> Point {
        [min_x + (max_x - min_x) * self.unit(), y, min_z + (max_z - min_z) * self.unit()]
    }
}
