//! Sight, light and the probe ahead.

use fastrand::Rng;
use npcc_nav::{LevelSpec, Light, Mask, Mesh, Solid, Terrain};

use crate::support::*;

#[test]
fn a_low_wall_is_seen_over_and_a_floor_is_not_seen_through() {
    let slab = Solid { min: [5.0, 2.9, -5.0], max: [15.0, 3.0, 5.0] };
    let level = built(yard(&[wall(-2.0, 4.0, 2.0, 5.0, 0.8), slab]));
    assert!(level.line_of_sight([0.0, 1.6, 0.0], [0.0, 1.0, 10.0]));
    assert!(!level.line_of_sight([0.0, 0.5, 0.0], [0.0, 0.5, 10.0]));
    assert!(!level.line_of_sight([10.0, 1.6, 0.0], [10.0, 4.0, 0.0]));
    assert!(!level.line_of_sight([7.0, 1.6, 0.0], [13.0, 4.0, 2.0]));
    assert!(level.line_of_sight([7.0, 0.0, 0.0], [13.0, 0.0, 2.0]));
    assert!(level.line_of_sight([7.0, 3.0, 0.0], [13.0, 4.6, 2.0]));
}

#[test]
fn boxes_hide_exactly_what_they_cover() {
    let rng = &mut Rng::with_seed(1);
    let spec = random_yard(rng);
    let (boxes, level) = (spec.boxes.clone(), built(spec));
    let mut hidden = 0;
    for _ in 0..2000 {
        let [from, to] =
            [(); 2].map(|()| [between(rng, -12.0, 12.0), between(rng, 0.1, 5.0), between(rng, -12.0, 12.0)]);
        let is_hit = |solid: &Solid| {
            let spans =
                [0, 1, 2].map(|i| [solid.min[i], solid.max[i]].map(|face| (face - from[i]) / (to[i] - from[i])));
            let enters = spans.iter().fold(0.0f32, |latest, span| latest.max(span[0].min(span[1])));
            spans.iter().all(|span| enters < span[0].max(span[1])) && enters < 1.0
        };
        let is_hidden = boxes.iter().any(is_hit);
        assert_eq!([level.line_of_sight(from, to), level.line_of_sight(to, from)], [!is_hidden; 2], "{from:?} {to:?}");
        hidden += usize::from(is_hidden);
    }
    assert!((200..1800).contains(&hidden), "{hidden}");
}

#[test]
fn blocked_tiles_hide_at_any_height() {
    let level = tiles(Mask::from_fn(9, 9, |x, z| x == 4 && z > 1).unwrap());
    assert!(!level.line_of_sight([1.0, 50.0, 5.0], [8.0, 50.0, 5.0]));
    assert!(level.line_of_sight([1.0, 1.0, 1.0], [800.0, 1.0, 1.0]));
}

#[test]
fn a_mesh_with_no_thickness_still_hides() {
    for rise in [0.0, 2.0] {
        let vertices = vec![[0.0, 3.0, 0.0], [10.0, 3.0 + rise, 0.0], [0.0, 3.0, 10.0], [10.0, 3.0 + rise, 10.0]];
        let level =
            built(LevelSpec::from_terrain(Terrain::Mesh(Mesh { vertices, triangles: vec![[0, 1, 2], [1, 3, 2]] })));
        let rng = &mut Rng::with_seed(2);
        for _ in 0..200 {
            let mut at = |above: f32| {
                let x = between(rng, 0.5, 9.5);
                [x, 3.0 + rise * x / 10.0 + above, between(rng, 0.5, 9.5)]
            };
            assert!(!level.line_of_sight(at(-0.5), at(0.5)));
            assert!(level.line_of_sight(at(1.6), at(0.2)));
        }
    }
}

#[test]
fn light_is_ambient_plus_each_lit_light() {
    let mut level = built(yard(&[]));
    assert_eq!(level.light_at([0.0; 3]), 1.0);
    let mut torch = Light::new([0.0, 0.0, 4.0], 8.0);
    (torch.intensity, torch.color) = (2.0, [1.0, 0.5, 0.0]);
    let id = level.add_light(torch).unwrap();
    level.add_light(Light::new([0.0, 0.0, -30.0], 40.0)).unwrap();
    assert_eq!([level.light_at([0.0; 3]), level.light_at([0.0, 0.0, -50.0])], [0.75, 0.5]);
    level.set_lit(id, false).unwrap();
    assert_eq!(level.light_at([0.0; 3]), 0.25);
}

#[test]
fn the_probe_finds_walls_and_ledges_but_not_steps() {
    let level = built(yard(&[wall(2.0, -1.0, 3.0, 1.0, 3.0), wall(-3.0, -1.0, -2.0, 1.0, 0.3)]));
    let is_blocked = |from, x, reach| level.blocked_ahead(from, [x, 0.0], reach, 1.8);
    assert_eq!([is_blocked([0.0; 3], 1.0, 1.9), is_blocked([0.0; 3], 1.0, 2.1)], [false, true]);
    assert_eq!([is_blocked([0.0; 3], -1.0, 5.0), is_blocked([0.0; 3], -1.0, 25.0)], [false, true]);
    assert!(is_blocked([2.5, 3.0, 0.0], 1.0, 0.6));
}
