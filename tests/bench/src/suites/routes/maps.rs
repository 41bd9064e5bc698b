//! Seeded maps of 512 by 512 tiles.

use fastrand::Rng;
use npcc_nav::{Level, LevelSpec, Mask, Terrain};

pub const SIDE: usize = 512;

pub struct Map {
    pub name: &'static str,
    pub mask: Mask,
}

impl Map {
    fn new(name: &'static str, is_blocked: impl FnMut(usize, usize) -> bool) -> Self {
        Self { name, mask: Mask::from_fn(SIDE, SIDE, is_blocked).unwrap() }
    }

    /// Rooms of 16 tiles. Four walls in five have a door, one tile wide.
    pub fn rooms() -> Self {
        const ROOM: usize = 16;
        let random = &mut Rng::with_seed(1);
        let doors: Vec<[usize; 2]> = (0..(SIDE / ROOM).pow(2))
            .map(|_| [(); 2].map(|()| if random.u8(..5) > 0 { random.usize(1..ROOM) } else { ROOM }))
            .collect();
        Self::new("rooms", |x, z| {
            let [west, north] = doors[z / ROOM * (SIDE / ROOM) + x / ROOM];
            (x % ROOM == 0 && z % ROOM != west) || (z % ROOM == 0 && x % ROOM != north)
        })
    }

    /// Corridors 8 tiles wide, with one way between any two places.
    pub fn maze() -> Self {
        const PITCH: usize = 9;
        const ACROSS: usize = SIDE / PITCH;
        let random = &mut Rng::with_seed(2);
        let (mut visited, mut open) = ([[false; ACROSS]; ACROSS], [[[false; 2]; ACROSS]; ACROSS]);
        let mut trail = vec![(0usize, 0usize)];
        while let Some(&(x, z)) = trail.last() {
            visited[z][x] = true;
            let beside = [(x + 1, z), (x, z + 1), (x.wrapping_sub(1), z), (x, z.wrapping_sub(1))];
            let fresh: Vec<_> =
                beside.into_iter().filter(|&(x, z)| x < ACROSS && z < ACROSS && !visited[z][x]).collect();
            let Some((next_x, next_z)) = random.choice(fresh) else {
                trail.pop();
                continue;
            };
            open[z.max(next_z)][x.max(next_x)][usize::from(next_z != z)] = true;
            trail.push((next_x, next_z));
        }
        Self::new("maze", |x, z| match open.get(z / PITCH).and_then(|row| row.get(x / PITCH)) {
            Some([west, north]) => (x % PITCH == 0 && (z % PITCH == 0 || !west)) || (z % PITCH == 0 && !north),
            None => true,
        })
    }

    /// Open ground with round rocks and lakes on about a fifth of it.
    pub fn terrain() -> Self {
        let random = &mut Rng::with_seed(3);
        let discs: Vec<_> =
            (0..250).map(|_| (random.usize(..SIDE), random.usize(..SIDE), 2 + random.usize(..5).pow(2))).collect();
        Self::new("open terrain", |x, z| {
            discs.iter().any(|&(a, b, radius)| x.abs_diff(a).pow(2) + z.abs_diff(b).pow(2) <= radius * radius)
        })
    }

    pub fn level(&self) -> Level {
        Level::new(LevelSpec::from_terrain(Terrain::Mask(self.mask.clone()))).unwrap()
    }

    pub fn is_open(&self, [x, z]: [i32; 2]) -> bool {
        self.mask.is_blocked(x, z) == Some(false)
    }

    pub fn open_tile(&self, random: &mut Rng) -> [i32; 2] {
        std::iter::repeat_with(|| [(); 2].map(|()| random.i32(0..SIDE as i32)))
            .find(|&tile| self.is_open(tile))
            .unwrap()
    }
}

pub fn centre([x, z]: [i32; 2]) -> [f32; 3] {
    [x as f32 + 0.5, 0.0, z as f32 + 0.5]
}
