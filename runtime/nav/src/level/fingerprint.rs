//! A hash of a level's description, the same on every platform.

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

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
    // What the first release lacked adds nothing where it is absent, so that its snapshots still know their levels.
    let mut add_named = |name: &str, numbers: &[f32]| {
        add(&[(xxh3_64(name.as_bytes()) >> 40) as f32]);
        add(numbers);
    };
    spec.areas.iter().for_each(|area| add_named(&area.kind, [area.bounds.min, area.bounds.max].as_flattened()));
    for door in &spec.doors {
        add_named(&door.kind, [door.bounds.min, door.bounds.max, [flag(door.open); 3]].as_flattened());
    }
    spec.link_kinds.iter().for_each(|(id, kind)| add_named(kind, &[id.0 as f32]));
    spec.box_blocks.iter().for_each(|(id, &blocks)| add_named("blocks", &[id.0 as f32, f32::from(blocks as u8)]));
    if spec.navmesh {
        add_named("navmesh", &[]);
    }
    match &spec.terrain {
        None => {}
        Some(Terrain::Mesh(mesh)) => mesh.triangles.iter().flatten().for_each(|&i| add(&mesh.vertices[i as usize])),
        Some(Terrain::Mask(mask)) => {
            mask.thin_walls.iter().for_each(|&([x, z], axis)| add(&[x as f32, z as f32, axis as f32]));
            add(&[mask.first[0] as f32, mask.first[1] as f32, mask.size[0] as f32]);
            for tiles in mask.blocked.chunks(16) {
                add(&[tiles.iter().fold(0.0, |bits, &blocked| bits * 2.0 + flag(blocked))]);
            }
        }
    }
    hash.digest()
}
