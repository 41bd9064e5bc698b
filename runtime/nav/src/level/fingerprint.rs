//! A hash of a level's description, the same on every platform.

use xxhash_rust::xxh3::Xxh3;

use crate::spec::{LevelSpec, Terrain};

pub(super) fn of(spec: &LevelSpec) -> u64 {
    let mut hash = Xxh3::new();
    let mut add = |values: &[f32]| values.iter().for_each(|value| hash.update(&value.to_le_bytes()));
    let flag = |on: bool| f32::from(u8::from(on));
    add(&spec.extent());
    add(&[spec.cell_size, flag(spec.ground), spec.step_height, spec.drop_height, spec.max_slope]);
    add(&[spec.ambient.unwrap_or(-1.0), spec.stealth_cost]);
    add(&[spec.boxes.len(), spec.links.len(), spec.lights.len()].map(|count| count as f32));
    for solid in &spec.boxes {
        add([solid.min, solid.max].as_flattened());
    }
    for link in &spec.links {
        add([link.from, link.to].as_flattened());
        add(&[flag(link.both_ways)]);
    }
    for light in &spec.lights {
        add([light.position, light.color, [light.radius, light.intensity, flag(light.lit)]].as_flattened());
    }
    match &spec.terrain {
        None => {}
        Some(Terrain::Mesh(mesh)) => mesh.triangles.iter().flatten().for_each(|&i| add(&mesh.vertices[i as usize])),
        Some(Terrain::Mask(mask)) => {
            add(&[mask.first[0] as f32, mask.first[1] as f32, mask.size[0] as f32]);
            for tiles in mask.blocked.chunks(16) {
                add(&[tiles.iter().fold(0.0, |bits, &blocked| bits * 2.0 + flag(blocked))]);
            }
        }
    }
    hash.digest()
}
