//! Changing a level, and refusing a bad one.

use fastrand::Rng;
use npcc_nav::{Agent, Area, Blocks, Body, BoxId, Door, DoorId, Edits, Level, LevelSpec, Light, LinkId, Route};

use crate::support::*;

const BODIES: [Body; 3] = [Body::new(0.2, 0.5), Body::new(0.35, 1.8).with_stealth(true), Body::new(1.1, 2.0)];

fn sample_routes(level: &Level, seed: u64) -> Vec<Route> {
    let rng = &mut Rng::with_seed(seed);
    let mut agents = BODIES.map(Agent::from);
    agents[0].areas = [("road".into(), Some(0.5)), ("pit".into(), None)].into();
    let route = |agent| level.walkable_for(agent).route(random_point(rng), random_point(rng));
    agents.iter().cycle().take(30).map(route).collect()
}

fn edit_at_random(level: &mut Level, rng: &mut Rng) {
    let pick = rng.usize(..8);
    let (solid, link, light) = (level.boxes().nth(pick), level.links().nth(pick / 2), level.lights().nth(pick / 4));
    let area = level.areas().next().map(|(id, _)| id);
    match (rng.usize(..10), solid.map(|b| b.0), link.map(|l| l.0), light.map(|l| l.0)) {
        (0, Some(id), ..) => assert!(level.remove_box(id).is_some()),
        (1, _, Some(id), _) => assert!(level.remove_link(id).is_some()),
        (2, .., Some(id)) => level.set_lit(id, rng.bool()).unwrap(),
        (3, ..) => drop(level.add_light(Light::new(random_point(rng), between(rng, 1.0, 9.0))).unwrap()),
        (4, ..) => drop(level.add_link(random_link(rng)).unwrap()),
        (5, ..) => drop(level.add_area(Area::new(["road", "pit"][pick % 2], random_box(rng))).unwrap()),
        (6, ..) => assert!(area.is_none_or(|id| level.remove_area(id).is_some())),
        (7, ..) => drop(level.set_door(DoorId(rng.u32(1..=3)), rng.bool()).unwrap()),
        (8, ..) => drop(level.add_box_blocking(random_box(rng), [Blocks::Sight, Blocks::Movement][pick % 2]).unwrap()),
        _ => drop(level.add_box(random_box(rng)).unwrap()),
    }
}

#[test]
fn an_edited_level_answers_as_one_built_with_those_edits() {
    for seed in 0..15 {
        let rng = &mut Rng::with_seed(seed);
        let mut spec = random_yard(rng);
        spec.doors = (0..3).map(|_| Door::new("", random_box(rng))).collect();
        let mut level = built(spec.clone());
        let (fingerprint, at_first) = (level.fingerprint(), sample_routes(&level, seed));
        for _ in 0..3 {
            (0..12).for_each(|_| edit_at_random(&mut level, rng));
            let mut fresh = built(spec.clone());
            fresh.set_edits(level.edits()).unwrap();
            assert_eq!(sample_routes(&level, seed), sample_routes(&fresh, seed), "seed {seed}");
        }
        assert_eq!(level.fingerprint(), fingerprint);
        level.set_edits(&Edits::default()).unwrap();
        assert_eq!(sample_routes(&level, seed), at_first, "seed {seed}");
    }
}

#[test]
fn a_door_that_comes_and_goes_leaves_no_record_and_no_id_is_reused() {
    let mut level = built(yard(&[]));
    let door = wall(0.0, 0.0, 1.0, 1.0, 2.0);
    let first = level.add_box(door).unwrap();
    assert_eq!((level.remove_box(first), level.remove_box(first)), (Some(door), None));
    assert!(level.edits().is_empty());
    assert_ne!(level.add_box(door).unwrap(), first);
}

#[test]
fn the_fingerprint_tells_levels_apart() {
    let of = |height| built(yard(&[wall(0.0, 0.0, 1.0, 1.0, height)])).fingerprint();
    assert_eq!(of(2.0), of(2.0));
    assert_ne!(of(2.0), of(2.5));
}

#[test]
fn a_bad_level_is_refused_with_the_setting_and_the_limit() {
    let refusal = |spec| Level::new(spec).unwrap_err().to_string();
    assert_eq!(
        refusal(LevelSpec::flat([0.0, 0.0, 5000.0, 5000.0])),
        "bounds: the level is 10000 by 10000 cells, and the limit is 16777216 cells with at most 16384 on a side"
    );
    assert_eq!(refusal(yard(&[wall(2.0, 0.0, 1.0, 1.0, 1.0)])), "boxes[0]: min is past max in x (2 > 1)");
    assert!(refusal(LevelSpec::flat([5.0, 0.0, -5.0, 5.0])).starts_with("bounds: they enclose nothing"));
    assert!(refusal(yard(&[wall(0.0, 0.0, f32::NAN, 1.0, 1.0)])).ends_with("not NaN"));
    assert!(refusal(yard(&vec![wall(-20.0, -20.0, 20.0, 20.0, 1.0); 11_000])).contains("the limit is 64000000"));
    let [mut boxes, mut links] = [(); 2].map(|()| yard(&[wall(0.0, 0.0, 1.0, 1.0, 1.0)]));
    boxes.box_blocks.insert(BoxId(0), Blocks::Sight);
    links.link_kinds.insert(LinkId(1), "ladder".into());
    assert_eq!(refusal(boxes), "box_blocks: there is no id 0; ids count from 1, and there are 1");
    assert_eq!(refusal(links), "link_kinds: there is no id 1; ids count from 1, and there are 0");
}

#[test]
fn edits_may_cover_no_more_than_a_description_may() {
    let mut level = built(LevelSpec::flat([0.0, 0.0, 2048.0, 2048.0]));
    let (all, sun) = (wall(0.0, 0.0, 2048.0, 2048.0, 1.0), Light::new([0.0; 3], 4000.0));
    let mut add = || {
        let area = level.add_area(Area::new("mud", all)).map(drop);
        [level.add_box(all).map(drop), area, level.add_light(sun.clone()).map(drop)]
    };
    (0..3).for_each(|_| assert_eq!(add(), [Ok(()), Ok(()), Ok(())]));
    assert_eq!(
        add().map(|added| added.unwrap_err().to_string()),
        ["boxes", "areas", "lights"]
            .map(|name| format!("{name}: together they cover 67108864 cells, and the limit is 64000000"))
    );
    let torch = level.add_light(Light::new([0.0; 3], 5.0)).unwrap();
    assert!(level.set_light(torch, sun).is_err());
    let first = level.boxes().next().unwrap().0;
    level.remove_box(first);
    assert!(level.add_box(all).is_ok());
}
