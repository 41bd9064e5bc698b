//! A square of ground, with or without walls, and NPCs scattered over it.

use std::f32::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use npcc_nav::{Level, LevelSpec, Light, Mask, Terrain};
use npcc_runtime::{Behavior, Entity, Point, Value, World};

/// The side of a room, in metres.
pub const ROOM: usize = 16;

/// It ticks on one thread, and two that are built alike are the same.
pub struct Stage {
    pub world: World,
    pub side: f32,
    pub random: Rng,
    pub walls: Option<Mask>,
}

impl Stage {
    pub fn open(side: f32) -> Self {
        let mut world = World::new(0);
        world.set_threads(1);
        Self { world, side, random: Rng::with_seed(9), walls: None }
    }

    /// Each wall has a doorway of `door` metres in its middle.
    pub fn rooms(side: usize, door: usize) -> Self {
        let is_wall =
            |across: usize, along: usize| across.is_multiple_of(ROOM) && (along + (ROOM + door) / 2) % ROOM >= door;
        Self::walled(side, |x, z| is_wall(x, z) || is_wall(z, x))
    }

    /// One square metre in twenty is a tree.
    pub fn forest(side: usize) -> Self {
        let mut random = Rng::with_seed(4);
        Self::walled(side, |_, _| random.u8(..20) == 0)
    }

    fn walled(side: usize, is_wall: impl FnMut(usize, usize) -> bool) -> Self {
        let (mut stage, walls) = (Self::open(side as f32), Mask::from_fn(side, side, is_wall).unwrap());
        stage.world.set_level(Level::new(LevelSpec::from_terrain(Terrain::Mask(walls.clone()))).unwrap()).unwrap();
        Self { walls: Some(walls), ..stage }
    }

    /// A place in the middle of an open tile, whose x is within some shares of the side.
    pub fn place_in(&mut self, shares: Range<f32>) -> Point {
        loop {
            let x = (shares.start + self.random.f32() * (shares.end - shares.start)) * self.side;
            let z = self.random.f32() * self.side;
            let Some(walls) = &self.walls else { return [x, 0.0, z] };
            if walls.is_blocked(x as i32, z as i32) == Some(false) {
                let [x, z] = [x, z].map(|along| along.floor() + 0.4 + 0.2 * along.fract());
                return [x, 0.0, z];
            }
        }
    }

    pub fn place(&mut self) -> Point {
        self.place_in(0.0..1.0)
    }

    /// Adds a type, and `count` of it at the places that `place` gives.
    pub fn spawn(
        &mut self,
        behavior: &Behavior,
        count: usize,
        mut place: impl FnMut(&mut Self) -> Point,
    ) -> Vec<Entity> {
        let ty = self.world.add_type(behavior).unwrap();
        let spawn = |_| {
            let place = place(self);
            self.world.spawn(ty, place, self.random.f32() * TAU).unwrap()
        };
        (0..count).map(spawn).collect()
    }

    pub fn with(mut self, behavior: &Behavior, count: usize) -> Self {
        self.spawn(behavior, count, Self::place);
        self
    }

    pub fn with_players(mut self, count: usize) -> Self {
        for _ in 0..count {
            let place = self.place();
            self.world.spawn_player(place, 0.0).unwrap();
        }
        self
    }

    pub fn with_lights(mut self, count: usize) -> Self {
        for _ in 0..count {
            let [x, _, z] = self.place();
            self.world.add_light(Light::new([x, 2.0, z], 6.0)).unwrap();
        }
        self
    }

    /// Sets a prop, or else a fact.
    pub fn set(&mut self, npc: Entity, name: &str, value: impl Into<Value>) {
        let ty = self.world.npc(npc).unwrap().npc_type();
        let field = self.world.prop(ty, name).or_else(|_| self.world.fact(ty, name)).unwrap();
        self.world.set(npc, field, value).unwrap();
    }
}
