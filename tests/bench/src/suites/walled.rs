//! The whole tick in a level with walls, beside the same guards on open ground.

use std::time::Duration;

use npcc_nav::{Body, Level};
use npcc_runtime::{Behavior, Entity, Point, World};

use super::routes::maps::{Map, SIDE};
use crate::behaviors;
use crate::guard::Post;
use crate::measure::{in_turns, time};
use crate::report::{Report, Target, grouped};

const GUARDS: usize = 100_000;
/// Every guard asks for a route on the first tick. By this one they have spread out along their beats.
const WARM_UP: usize = 900;

struct Garrison {
    world: World,
    players: [Entity; 4],
}

impl Garrison {
    fn new(behavior: &Behavior, posts: &[Post], level: Option<Level>) -> Self {
        let mut world = World::new(0);
        world.set_threads(1);
        let ty = world.add_type(behavior).unwrap();
        if let Some(level) = level {
            world.set_level(level).unwrap();
        }
        let players = players(0).map(|pos| world.spawn_player(pos, 0.0).unwrap());
        for post in posts {
            post.spawn(&mut world, ty);
        }
        let mut garrison = Self { world, players };
        for _ in 0..WARM_UP {
            garrison.tick();
        }
        garrison
    }

    fn tick(&mut self) -> Duration {
        for (&player, pos) in self.players.iter().zip(players(self.world.next_tick())) {
            self.world.set_position(player, pos).unwrap();
        }
        time(|| self.world.tick())
    }
}

/// One circles in each quarter, through the walls.
fn players(tick: u64) -> [Point; 4] {
    let ((sin, cos), quarter) = ((tick as f32 / 300.0).sin_cos(), SIDE as f32 / 4.0);
    [(1.0, 1.0), (1.0, 3.0), (3.0, 1.0), (3.0, 3.0)]
        .map(|(x, z)| [quarter * x + 15.0 * sin, 0.0, quarter * z + 15.0 * cos])
}

pub fn run(report: &mut Report) {
    let (behavior, level) = (behaviors::load("guard"), Map::rooms().level());
    let (walkable, random) = (level.walkable(Body::default()), &mut fastrand::Rng::with_seed(2));
    // Most beats cross a wall. A waypoint that cannot be reached would leave its guard standing, so it is moved.
    let reachable = |Post { pos, beat }| {
        let pos = walkable.snap(pos).unwrap();
        Post {
            pos,
            beat: beat.into_iter().map(|point| walkable.route(pos, point).waypoints.last().unwrap().position).collect(),
        }
    };
    let posts: Vec<Post> = (0..GUARDS).map(|_| Post::random(random, SIDE as f32)).map(reachable).collect();

    let mut open = Garrison::new(&behavior, &posts, None);
    let mut walled = Garrison::new(&behavior, &posts, Some(level.clone()));
    let [open_ticks, walled_ticks] = in_turns(40, 15, [&mut || open.tick(), &mut || walled.tick()]);
    let work = format!("Whole tick, rooms of 512 by 512, {}", grouped(GUARDS));
    let (open_time, walled_time) = (open_ticks.per(GUARDS), walled_ticks.per(GUARDS));
    let waiting = walled.world.waiting_for_routes();
    let measured = format!("{walled_time:.1} ns over open ground's {open_time:.1} ns; {waiting} waiting for a route");
    report.ratio(&work, &measured, walled_time / open_time, Target::AtMost(3.0));
    let (slow, median) = (walled_ticks.percentile(0.99) / 1e6, walled_ticks.percentile(0.5) / 1e6);
    let measured = format!("99th-percentile tick {slow:.2} ms over the median {median:.2} ms");
    report.ratio(&work, &measured, slow / median, Target::AtMost(2.0));
}
