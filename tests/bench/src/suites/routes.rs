//! Route searches, edits, and the worst tick while a thousand NPCs ask for far routes.

pub mod maps;

use std::hint::black_box;
use std::time::Duration;

use grid_pathfinding::PathingGrid;
use grid_util::grid::ValueGrid;
use npcc_nav::formats::{Problem, optimal_lengths};
use npcc_nav::{Body, Search, Solid};
use npcc_runtime::{Behavior, World};

use crate::behaviors;
use crate::measure::{Samples, in_turns, time};
use crate::report::{Report, Target};
use maps::{Map, SIDE, centre};

const PROBLEMS: usize = 100;
const ASKERS: usize = 1000;

const WALKER: &str = "name: 'walker', facts: { goal: t.point() }, senses: {}, rules: () => [],
    otherwise: ({ act, fact }) => act.moveTo(fact.goal, 3)";

pub fn run(report: &mut Report) {
    let walker = behaviors::from_fields(WALKER);
    for map in [Map::rooms(), Map::maze(), Map::terrain()] {
        searches(report, &map);
        burst(report, &map, &walker);
    }
    edits(report, &Map::rooms());
}

/// Between random open tiles that are connected. Ours is the whole of what an NPC gets: snapped, searched and pulled
/// straight for a body of 0.35 m.
fn searches(report: &mut Report, map: &Map) {
    let random = &mut fastrand::Rng::with_seed(4);
    let candidates: Vec<_> =
        (0..2 * PROBLEMS).map(|_| Problem { start: map.open_tile(random), goal: map.open_tile(random) }).collect();
    let solved = candidates.iter().zip(optimal_lengths(&map.mask, &candidates));
    let (problems, optimal): (Vec<Problem>, Vec<f64>) =
        solved.filter_map(|(&problem, length)| Some((problem, length?))).take(PROBLEMS).unzip();

    let level = map.level();
    let (walkable, mut search) = (level.walkable(Body::default()), Search::default());
    let mut ours =
        |problem: &Problem| walkable.route_with(centre(problem.start), centre(problem.goal), &mut search).length;
    let shares: Vec<f64> =
        problems.iter().zip(&optimal).map(|(problem, best)| f64::from(ours(problem)) / best).collect();

    // The peer gets a flat table with a closed border, so that looking at a tile costs it as little as can be.
    let row = SIDE as i32 + 2;
    let open: Vec<bool> = (0..row * row).map(|place| map.is_open([place % row - 1, place / row - 1])).collect();
    let plain = |problem: &Problem| a_star(problem, |x, z| open[((z + 1) * row + x + 1) as usize]);
    assert!(
        problems
            .iter()
            .zip(&optimal)
            .take(10)
            .all(|(problem, best)| (plain(problem) - best).abs() < 0.001 * best + 0.01)
    );

    let mut grid = PathingGrid::new(SIDE, SIDE, false);
    for (x, z) in (0..SIDE as i32).flat_map(|z| (0..SIDE as i32).map(move |x| (x, z))) {
        grid.set(x, z, !map.is_open([x, z]));
    }
    grid.generate_components();
    let point = |[x, z]: [i32; 2]| grid_util::point::Point::new(x, z);
    let jumping =
        |problem: &Problem| grid.get_waypoints_single_goal(point(problem.start), point(problem.goal), false).unwrap();

    let times = in_turns(
        3,
        1,
        [&mut || all(&problems, &mut ours), &mut || all(&problems, plain), &mut || all(&problems, jumping)],
    );
    let [ours, plain, jumping] = times.map(|times| times.per(problems.len()) / 1000.0);
    let work = format!("Route, {}", map.name);
    report.ratio(&work, &format!("{ours:.0} µs; `pathfinding` A* {plain:.0} µs"), plain / ours, Target::AtLeast(10.0));
    report.ratio(&work, &format!("{ours:.0} µs; `grid_pathfinding` {jumping:.0} µs"), jumping / ours, Target::None);
    let (mean, worst) = (shares.iter().sum::<f64>() / shares.len() as f64, shares.iter().copied().fold(0.0, f64::max));
    report.figure(&work, &format!("length over the 8-connected optimum: mean {mean:.3}, worst {worst:.3}"));
}

fn all<T>(problems: &[Problem], mut solve: impl FnMut(&Problem) -> T) -> Duration {
    time(|| problems.iter().for_each(|problem| drop(black_box(solve(problem)))))
}

fn a_star(problem: &Problem, is_open: impl Fn(i32, i32) -> bool + Copy) -> f64 {
    const STRAIGHT: u32 = 1000;
    const DIAGONAL: u32 = 1414;
    let [goal_x, goal_z] = problem.goal;
    let successors = |&(x, z): &(i32, i32)| {
        [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]
            .into_iter()
            .filter(move |&(dx, dz)| is_open(x + dx, z + dz) && is_open(x + dx, z) && is_open(x, z + dz))
            .map(move |(dx, dz)| ((x + dx, z + dz), if dx != 0 && dz != 0 { DIAGONAL } else { STRAIGHT }))
    };
    let octile = |&(x, z): &(i32, i32)| {
        let (across, down) = (x.abs_diff(goal_x), z.abs_diff(goal_z));
        across.max(down) * STRAIGHT + across.min(down) * (DIAGONAL - STRAIGHT)
    };
    let found =
        pathfinding::prelude::astar(&problem.start.into(), successors, octile, |&tile| tile == (goal_x, goal_z));
    f64::from(found.unwrap().1) / f64::from(STRAIGHT)
}

/// Each NPC's goal is at least half the map away. A run is the same every time, so each tick's best of three is its
/// cost without the machine's interruptions.
fn burst(report: &mut Report, map: &Map, walker: &Behavior) {
    for (goals, described) in [(ASKERS, "their own far goals"), (1, "one far goal")] {
        let [first, second, third] = [(); 3].map(|()| {
            let (mut world, random) = (World::new(0), &mut fastrand::Rng::with_seed(5));
            world.set_threads(1);
            let ty = world.add_type(walker).unwrap();
            world.set_level(map.level()).unwrap();
            let ends: Vec<_> = (0..goals).map(|_| map.open_tile(random)).collect();
            for &[x, z] in ends.iter().cycle().take(ASKERS) {
                let is_far = |[a, b]: &[i32; 2]| ((a - x).pow(2) + (b - z).pow(2)) as usize >= (SIDE / 2).pow(2);
                let start = std::iter::repeat_with(|| map.open_tile(random)).find(is_far).unwrap();
                let npc = world.spawn(ty, centre(start), 0.0).unwrap();
                world.set(npc, world.fact(ty, "goal").unwrap(), centre([x, z])).unwrap();
            }
            let mut ticks = vec![time(|| world.tick())];
            while world.waiting_for_routes() > 0 && ticks.len() < 5000 {
                ticks.push(time(|| world.tick()));
            }
            ticks
        });
        let best = Samples::new(first.iter().zip(second).zip(third).map(|((&a, b), c)| a.min(b).min(c)).collect());
        report.figure(
            &format!("1,000 NPCs ask at once for {described}, {}", map.name),
            &format!("worst tick {:.2} ms; all served in {} ticks", best.percentile(1.0) / 1e6, first.len()),
        );
    }
}

fn edits(report: &mut Report, map: &Map) {
    let mut level = map.level();
    drop(level.walkable(Body::default()));
    let mut build = || time(|| drop(map.level().walkable(Body::default())));
    let mut door = || {
        time(|| {
            let id = level.add_box(Solid { min: [208.0, 0.0, 200.0], max: [209.0, 3.0, 202.0] }).unwrap();
            level.remove_box(id);
        })
    };
    let [build, door] = in_turns(5, 3, [&mut build, &mut door]);
    let (build, door) = (build.per(1000), door.per(2000));
    report.ratio(
        "Shutting a door, rooms",
        &format!("{door:.0} µs; building the level {build:.0} µs"),
        build / door,
        Target::None,
    );
}
