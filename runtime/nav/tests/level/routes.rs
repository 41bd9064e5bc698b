//! Routes, sliding and snapping.

use fastrand::Rng;
use npcc_nav::{Body, LevelSpec, Light, Link, Mask, Mesh, RouteStatus, Search, Solid, Terrain, Way};

use crate::support::*;

const PERSON: Body = Body::new(0.35, 1.8);

#[test]
fn every_leg_of_a_route_can_be_walked() {
    let mut legs = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let level = built(random_yard(rng));
        for body in [Body::new(0.1, 0.5), Body::new(0.25, 1.8), PERSON, Body::new(0.5, 1.8), Body::new(1.1, 2.8)] {
            let walkable = level.walkable(body);
            for _ in 0..20 {
                let route = walkable.route(random_point(rng), random_point(rng));
                for leg in route.waypoints.windows(2).filter(|leg| !leg[1].by_link) {
                    assert!(walkable.is_clear(leg[0].position, leg[1].position), "seed {seed}, {body:?}: {leg:?}");
                    legs += 1;
                }
            }
        }
    }
    assert!(legs > 10_000, "only {legs} legs");
}

#[test]
#[cfg(feature = "formats")]
fn routes_exist_exactly_where_a_plain_search_finds_one_and_are_about_as_short() {
    use npcc_nav::formats::{Problem, optimal_lengths};
    let (mut ours, mut best) = (0.0, 0.0);
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let mask = Mask::from_fn(70, 50, |_, _| rng.f32() < 0.02 * seed as f32).unwrap();
        let level = tiles(mask.clone());
        let mut open_tile = || loop {
            let tile = [rng.i32(0..70), rng.i32(0..50)];
            if mask.is_blocked(tile[0], tile[1]) == Some(false) {
                break tile;
            }
        };
        let problems: Vec<_> = (0..50).map(|_| Problem { start: open_tile(), goal: open_tile() }).collect();
        for (problem, length) in problems.iter().zip(optimal_lengths(&mask, &problems)) {
            let [from, to] = [problem.start, problem.goal].map(|[x, z]| [x as f32 + 0.5, 0.0, z as f32 + 0.5]);
            let route = level.walkable(PERSON).route(from, to);
            assert_eq!(route.status == RouteStatus::Found, length.is_some(), "seed {seed}: {problem:?}");
            if let Some(length) = length {
                assert!(f64::from(route.length) <= 1.25 * length + 1.0, "seed {seed}: {problem:?}");
                (ours, best) = (ours + f64::from(route.length), best + length);
            }
        }
    }
    assert!(ours <= best, "{ours} against {best}");
}

#[test]
fn a_search_in_pieces_and_a_flow_field_reach_the_same_goals() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let level = built(random_yard(rng));
        let (walkable, goal) = (level.walkable(PERSON), random_point(rng));
        let (mut field, mut is_begun) = (Search::default(), false);
        for _ in 0..20 {
            let (from, mut search) = (random_point(rng), Search::default());
            let trip = walkable.trip(from, goal, &mut search).unwrap();

            search.begin_route(&walkable, &trip);
            while !search.advance(&walkable, &trip, 3) {
                let steps = search.steps();
                search.begin_route(&walkable, &trip);
                search.catch_up(&walkable, steps);
            }
            let mut legs = Vec::new();
            search.legs(&walkable, &trip, &mut legs);
            if !walkable.is_direct(&trip) {
                let whole = walkable.route(from, goal).waypoints;
                assert!(legs.iter().map(|leg| leg.end).eq(whole[1..].iter().map(|it| it.position)), "seed {seed}");
            }
            if Some(trip.end()) == walkable.snap(goal) {
                if !std::mem::replace(&mut is_begun, true) {
                    field.begin_field(&walkable, &trip);
                }
                assert!(field.advance(&walkable, &trip, u32::MAX));
                legs.clear();
                field.legs(&walkable, &trip, &mut legs);
                let end = legs.iter().fold(trip.start(), |from, leg| {
                    assert!(leg.way != Way::Walk || walkable.is_clear(from, leg.end), "seed {seed}: {from:?} {leg:?}");
                    leg.end
                });
                assert_eq!(end, trip.end(), "seed {seed}");
            }
        }
    }
}

#[test]
fn sliding_never_ends_without_room_and_free_floor_is_free() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let level = built(random_yard(rng));
        let walkable = level.walkable(Body::new(between(rng, 0.0, 0.8), 1.8));
        let mut at = walkable.snap(random_point(rng)).unwrap();
        for _ in 0..100 {
            let length = [0.02, 0.3, 5.0][rng.usize(..3)];
            let step = [between(rng, -length, length), between(rng, -length, length)];
            for _ in 0..20 {
                let to = [at[0] + step[0], at[2] + step[1]];
                let [left, top, right, bottom] = walkable.slide(at, [0.0; 2]).unwrap().free;
                let is_open = (left..=right).contains(&to[0]) && (top..=bottom).contains(&to[1]);
                let slide = walkable.slide(at, step).unwrap_or_else(|| panic!("seed {seed}: no room at {at:?}"));
                assert!(!is_open || gap(slide.position, [to[0], 0.0, to[1]]) < 0.002, "seed {seed}: {at:?}");
                at = slide.position;
            }
        }
    }
}

#[test]
fn a_route_on_open_ground_is_one_leg_and_round_a_wall_is_taut() {
    let level = built(yard(&[wall(-3.0, 0.0, 3.0, 1.0, 3.0)]));
    let walkable = level.walkable(PERSON);
    assert_eq!(walkable.route([-19.0, 0.0, -19.0], [19.0, 0.0, -3.0]).waypoints.len(), 2);
    let route = walkable.route([1.0, 0.0, -5.0], [1.0, 0.0, 6.0]);
    assert_eq!(route.waypoints.len(), 4);
    assert!(gap(route.waypoints[1].position, [3.4, 0.0, -0.4]) < 0.02, "{route:?}");
}

#[test]
fn a_body_fits_a_gap_of_exactly_its_width() {
    let level = built(yard(&[wall(-20.0, 0.0, 0.0, 1.0, 3.0), wall(1.0, 0.0, 20.0, 1.0, 3.0)]));
    let status = |radius| level.walkable(Body::new(radius, 1.8)).route([-5.0, 0.0, -5.0], [-5.0, 0.0, 5.0]).status;
    assert_eq!([0.5, 0.51].map(status), [RouteStatus::Found, RouteStatus::Unreachable]);
}

#[test]
fn ends_inside_a_wall_snap_to_the_nearest_floor() {
    let level = built(yard(&[wall(0.0, -5.0, 2.0, 5.0, 3.0)]));
    let route = level.walkable(PERSON).route([0.5, 0.0, 0.0], [1.5, 0.0, 0.0]);
    assert_eq!(route.status, RouteStatus::Unreachable);
    assert!(gap(route.waypoints[0].position, [-0.35, 0.0, 0.0]) < 0.01);
    assert!(gap(route.waypoints.last().unwrap().position, [2.35, 0.0, 0.0]) < 0.01);
}

#[test]
fn an_unreachable_goal_is_known_without_a_search() {
    let level = tiles(Mask::from_fn(512, 512, |x, z| x.abs_diff(400).max(z.abs_diff(400)) == 3).unwrap());
    let mut search = Search::default();
    let trip = level.walkable(PERSON).trip([1.0, 0.0, 1.0], [401.5, 0.0, 400.5], &mut search).unwrap();
    assert_eq!((trip.status(), search.steps()), (RouteStatus::Unreachable, 0));
    assert!(trip.work() < 16 && gap(trip.end(), [404.35, 0.0, 400.5]) < 0.01, "{trip:?}");
}

#[test]
fn a_route_never_falls_through_to_the_floor_below() {
    // Two balconies with a gap between them, over open ground.
    let slab = |x: f32| Solid { min: [x, 2.8, -3.0], max: [x + 6.0, 3.0, 3.0] };
    let mut level = built(yard(&[slab(-7.0), slab(1.0)]));
    let (west, east) = ([-4.0, 3.0, 0.0], [6.9, 3.0, 0.0]);
    let route = level.walkable(PERSON).route(west, east);
    assert_eq!(route.status, RouteStatus::Unreachable);
    assert!(route.waypoints.iter().all(|waypoint| waypoint.position[1] == 3.0));
    assert_eq!(level.walkable(PERSON).route([6.9, 0.0, 0.0], east).status, RouteStatus::Unreachable);

    level.add_link(Link { from: [-1.0, 3.0, 0.0], to: [1.0, 3.0, 0.0], both_ways: false }).unwrap();
    let route = level.walkable(PERSON).route(west, east);
    assert_eq!((route.status, route.waypoints.iter().filter(|w| w.by_link).count()), (RouteStatus::Found, 1));
    assert_eq!(level.walkable(PERSON).route(east, west).status, RouteStatus::Unreachable);
}

#[test]
fn steps_go_both_ways_and_drops_only_down() {
    for (height, up, down) in [(0.45, true, true), (0.5, false, true), (1.2, false, true), (1.3, false, false)] {
        let level = built(yard(&[wall(0.0, 0.0, 5.0, 5.0, height)]));
        let (below, above) = ([-5.0, 0.0, 2.0], [2.5, height, 2.5]);
        let is_found = |from, to| level.walkable(PERSON).route(from, to).status == RouteStatus::Found;
        assert_eq!((is_found(below, above), is_found(above, below)), (up, down), "{height} m");
    }
}

#[test]
fn slopes_are_walked_up_to_the_steepest_allowed() {
    for (degrees, status) in
        [(20.0f32, RouteStatus::Found), (46.0, RouteStatus::Found), (50.0, RouteStatus::Unreachable)]
    {
        let top = 6.0 * degrees.to_radians().tan();
        let profile = [(0.0, 0.0), (4.0, 0.0), (10.0, top), (14.0, top)];
        let vertices = profile.into_iter().flat_map(|(x, y)| [[x, y, 0.0], [x, y, 4.0]]).collect();
        let mesh = Mesh { vertices, triangles: (0..6).map(|i| [i, i + 1, i + 2]).collect() };
        let level = built(LevelSpec::from_terrain(Terrain::Mesh(mesh)));
        let walkable = level.walkable(PERSON);
        assert_eq!(walkable.route([1.0, 0.0, 2.0], [13.0, top, 2.0]).status, status, "{degrees} degrees");
        if status == RouteStatus::Found {
            let halfway = walkable.slide([1.0, 0.0, 2.0], [6.1, 0.0]).unwrap().position;
            assert!((halfway[1] - top * 3.1 / 6.0).abs() < 0.01, "{halfway:?}");
        }
    }
}

#[test]
fn a_stealthy_route_keeps_out_of_the_light() {
    let mut spec = yard(&[]);
    spec.lights.push(Light::new([0.0, 1.0, 0.0], 5.0));
    let mut level = built(spec);
    let length = |level: &npcc_nav::Level, stealth| {
        level.walkable(PERSON.with_stealth(stealth)).route([0.0, 0.0, -10.0], [0.0, 0.0, 10.0]).length
    };
    assert_eq!(length(&level, false), 20.0);
    assert!((21.5..24.0).contains(&length(&level, true)), "{}", length(&level, true));
    let torch = level.lights().next().unwrap().0;
    level.set_lit(torch, false).unwrap();
    assert_eq!(length(&level, true), 20.0);
    let mut dim = Light::new([0.0, 1.0, 0.0], 5.0);
    dim.intensity = 0.001;
    level.set_light(torch, dim).unwrap();
    assert!(length(&level, true) < 20.5, "{}", length(&level, true));
    level.set_light(torch, Light::new([0.0, 1.0, 0.0], 5.0)).unwrap();
    assert!((21.5..24.0).contains(&length(&level, true)), "{}", length(&level, true));
}

#[test]
fn far_goals_that_lie_together_are_measured_as_well_as_one_by_one() {
    let rng = &mut Rng::with_seed(1);
    // The wall parts the goals, so that some are approached from each end of it.
    let level =
        tiles(Mask::from_fn(256, 256, |x, z| rng.u8(..20) == 0 || x == 200 && (150..250).contains(&z)).unwrap());
    let (walkable, from) = (level.walkable(PERSON), [10.5, 0.0, 20.5]);
    let goals: Vec<_> =
        (0..40).filter_map(|_| walkable.place([between(rng, 195.0, 206.0), 0.0, between(rng, 195.0, 205.0)])).collect();
    let mut lengths = Vec::new();
    walkable.path_lengths(from, &goals, 1000.0, &mut Search::default(), &mut lengths);
    assert!(goals.len() > 20);
    for (&goal, length) in goals.iter().zip(lengths) {
        let ratio = length.unwrap() / walkable.route(from, goal).length;
        assert!((0.97..1.03).contains(&ratio), "{ratio} to {goal:?}");
    }
}

#[test]
fn path_lengths_match_routes_within_the_bound() {
    let level = built(yard(&[wall(-6.0, 2.0, 6.0, 3.0, 3.0)]));
    let walkable = level.walkable(PERSON);
    let goals = [[3.0, 0.0, -4.0], [5.0, 0.0, 4.0], [0.0, 0.0, 4.0], [0.0, 0.0, 2.5], [0.0, 3.0, 2.5]];
    let mut lengths = Vec::new();
    walkable.path_lengths([0.0; 3], &goals, 12.0, &mut Search::default(), &mut lengths);
    assert_eq!([lengths[0], lengths[2], lengths[3], lengths[4]], [Some(5.0), None, None, None]);
    assert!((lengths[1].unwrap() - walkable.route([0.0; 3], goals[1]).length).abs() < 0.01);
}

#[test]
fn flight_passes_by_a_dead_end() {
    let pocket = [wall(-2.0, 1.0, -1.5, 5.0, 3.0), wall(1.5, 1.0, 2.0, 5.0, 3.0), wall(-2.0, 5.0, 2.0, 5.5, 3.0)];
    let level = built(yard(&pocket));
    let danger = [0.0, 0.0, -3.0];
    let route = level.walkable(PERSON).flee([0.0; 3], danger, 12.0);
    assert_eq!(route.status, RouteStatus::Found);
    assert!(gap(route.waypoints.last().unwrap().position, danger) >= 12.0 && route.length < 13.0, "{route:?}");
    assert_eq!(level.walkable(PERSON).flee([0.0; 3], danger, 100.0).status, RouteStatus::Unreachable);
}

#[test]
fn wild_numbers_get_an_answer() {
    let level = built(yard(&[wall(0.0, 0.0, 1.0, 1.0, 3.0)]));
    for wild in [f32::NAN, f32::INFINITY, f32::MIN, 1.0e30, -1.0e9] {
        for body in [PERSON.with_stealth(true), Body::new(wild, wild)] {
            let walkable = level.walkable(body);
            let is_finite = |route: npcc_nav::Route| route.length.is_finite();
            assert!(is_finite(walkable.route([5.0, 0.0, 5.0], [wild; 3])));
            assert!(is_finite(walkable.route([wild, 0.0, 5.0], [0.0; 3])));
            assert!(is_finite(walkable.flee([5.0, 0.0, 5.0], [wild; 3], wild)));
            let slide = walkable.slide([5.0, 0.0, 5.0], [wild, wild]);
            assert!(slide.is_none_or(|slide| slide.position.iter().all(|part| part.abs() <= 20.0)), "{slide:?}");
        }
        level.line_of_sight([wild; 3], [5.0, 1.0, 5.0]);
        assert_eq!(level.floor_at([wild, 0.0, 5.0]), None);
    }
}

#[test]
fn a_link_costs_its_length_in_three_dimensions() {
    // Over the wall by way of its top is 2 * sqrt(9 + height^2), and round it is about 13.5 m.
    for (height, links_taken) in [(4.0, 2), (9.0, 0)] {
        let mut spec = yard(&[wall(-1.0, -5.0, 1.0, 5.0, height)]);
        spec.links = [-3.0, 3.0].map(|x| Link { from: [x, 0.0, 0.0], to: [0.0, height, 0.0], both_ways: true }).into();
        let route = built(spec).walkable(PERSON).route([-3.0, 0.0, 0.0], [3.0, 0.0, 0.0]);
        assert_eq!(route.waypoints.iter().filter(|waypoint| waypoint.by_link).count(), links_taken, "{route:?}");
        assert!(links_taken == 0 || (route.length - 10.0).abs() < 0.01, "{route:?}");
    }
}

#[test]
fn levels_at_the_ends_of_each_range_get_an_answer() {
    for origin in [0.0, 3.0e4, 9.0e6] {
        for (cell_size, cells) in [(0.001, 70.0), (0.001, 400.0), (0.05, 70.0), (10_000.0, 70.0)] {
            let side = cell_size * cells;
            let at = |x: f32, y: f32, z: f32| [origin + x * side, y, origin + z * side];
            let vertices = vec![at(0.0, 0.0, 0.1), at(0.9, 0.3, 0.0), at(0.3, 0.0, 1.0), at(0.3, 3.0, 0.9)];
            let mut spec = LevelSpec::flat([origin, origin, origin + side, origin + side]);
            spec.cell_size = cell_size;
            spec.terrain = Some(Terrain::Mesh(Mesh { vertices, triangles: vec![[0, 1, 2], [1, 2, 3]] }));
            spec.boxes.push(Solid { min: at(0.4, 0.0, 0.4), max: at(0.6, 1.0, 0.6) });
            spec.lights.push(Light::new(at(0.2, 1.0, 0.2), side));
            // Far from the origin, the least of them round to nothing.
            let Ok(level) = npcc_nav::Level::new(spec) else { continue };
            for body in [PERSON.with_stealth(true), Body::new(0.0, 0.0).with_fly(1.0e7)] {
                let route = level.walkable(body).route(at(0.1, 0.0, 0.1), at(0.9, 0.0, 0.9));
                assert!(route.length.is_finite(), "{origin} {cell_size}: {route:?}");
            }
        }
    }
}
