//! glTF and GLB files.

use base64::Engine;
use npcc_nav::formats::{LevelFile, ReadOptions, read_level};
use npcc_nav::{Point, Terrain};
use serde_json::{Value, json};

use super::{open, read_with, warnings};
use crate::support::built;

/// The corners of a unit square, in order round it; then indices for a list and for a strip; then whole numbers.
fn buffer() -> Vec<u8> {
    let corners = [0f32, 0., 0., 0., 0., 1., 1., 0., 1., 1., 0., 0.].map(f32::to_le_bytes);
    let shorts = [0i16, 1, 2, 0, 2, 3, 1, 0, 2, 3, 0, 0, 0, 9, 0, 0, 32767, 9, -32767, 0, 0, 9].map(i16::to_le_bytes);
    [corners.as_flattened(), shorts.as_flattened()].concat()
}

/// A file with one square, but for the values at some JSON pointers.
fn square(changes: &[(&str, Value)]) -> Value {
    let uri =
        format!("data:application/gltf-buffer;base64,{}", base64::engine::general_purpose::STANDARD.encode(buffer()));
    let mut file = json!({
        "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4.0, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR" },
            { "bufferView": 1, "byteOffset": 12, "componentType": 5123, "count": 4, "type": "SCALAR" },
            { "bufferView": 2, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 48 },
            { "buffer": 0, "byteOffset": 48, "byteLength": 20 },
            { "buffer": 0, "byteOffset": 68, "byteLength": 24, "byteStride": 8 },
        ],
        "buffers": [{ "byteLength": 92, "uri": uri }, { "byteLength": 1, "uri": "never opened.bin" }],
        "images": [{ "uri": "never opened.png" }], "textures": [{ "source": 99 }],
    });
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        file.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    file
}

fn read(changes: &[(&str, Value)]) -> Result<LevelFile, String> {
    open(&[("a.gltf", &square(changes).to_string())], |_| ())
}

fn triangles(file: Result<LevelFile, String>) -> Vec<[Point; 3]> {
    let Some(Terrain::Mesh(mesh)) = file.unwrap().spec.terrain else { panic!("not a mesh") };
    let corner = |index: u32| mesh.vertices[index as usize].map(|metres| (metres * 1000.0).round() / 1000.0);
    mesh.triangles.iter().map(|triangle| triangle.map(corner)).collect()
}

fn glb(file: &Value) -> Vec<u8> {
    let mut text = file.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + buffer().len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(buffer().len()), b"BIN\0", &buffer()].concat()
}

#[test]
fn the_buffer_may_be_in_the_text_beside_it_or_in_a_glb() {
    let beside = square(&[("/buffers/0/uri", "my%20data/caf%C3%A9.bin".into())]).to_string();
    let packed = glb(&square(&[("/buffers/0/uri", Value::Null)]));
    let read_files = |files: &[(&str, &[u8])]| read_with(files, |path| read_level(path, &ReadOptions::default()));
    assert_eq!(
        triangles(read_files(&[("a.gltf", beside.as_bytes()), ("my data/café.bin", &buffer())])),
        triangles(read(&[]))
    );
    assert_eq!(triangles(read_files(&[("a.GLB", &packed)])), triangles(read(&[])));
    for length in 1..packed.len() {
        assert!(read_files(&[("a.glb", &packed[..length])]).is_err());
    }
    assert!(read_files(&[("a.glb", &packed[..100])]).unwrap_err().starts_with("a.glb: the file is cut short"));
}

#[test]
fn nodes_place_turn_and_mirror_copies_of_a_mesh() {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let nodes = json!([
        { "translation": [10, 2, 0], "scale": [2, 2, 2], "children": [1, 2] },
        { "mesh": 0, "rotation": [0, half, 0, half], "scale": [3, 1, 1] },
        { "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let changes = [("/nodes", nodes)];
    let firsts: Vec<_> = triangles(read(&changes)).into_iter().step_by(2).collect();
    assert_eq!(firsts, [[[10., 2., 0.], [12., 2., 0.], [12., 2., -6.]], [[10., 4., 0.], [10., 4., 2.], [8., 4., 2.]]]);
    assert_eq!(built(read(&changes).unwrap().spec).floor_at([9.0, 5.0, 1.0]), Some(4.0));

    let instanced = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let copies = triangles(read(&[("/nodes/0/extensions", instanced), ("/nodes/0/scale", json!([2, 1, 1]))]));
    assert_eq!(
        Vec::from_iter(copies.iter().step_by(2).map(|copy| copy[0])),
        [[0., 0., 0.], [0., 0., 1.], [2., 0., 1.], [2., 0., 0.]]
    );
}

#[test]
fn strips_fans_quantized_and_sparse_positions_are_read() {
    let with = |primitive: Value| triangles(read(&[("/meshes/0/primitives", json!([primitive]))]));
    let [a, b, c, d] = [[0., 0., 0.], [0., 0., 1.], [1., 0., 1.], [1., 0., 0.]];
    assert_eq!(with(json!({ "attributes": { "POSITION": 0 }, "mode": 6 })), [[a, b, c], [a, c, d]]);
    assert_eq!(with(json!({ "attributes": { "POSITION": 0 }, "mode": 5, "indices": 2 })), [[b, a, c], [a, c, d]]);
    assert_eq!(with(json!({ "attributes": { "POSITION": 3 } })), [[a, b, [-1., 0., 0.]]]);
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "componentType": 5123 }, "values": { "bufferView": 0, "byteOffset": 36 } });
    assert_eq!(triangles(read(&[("/accessors/0/sparse", sparse)]))[0], [d, b, c]);
}

#[test]
fn a_material_is_an_area_and_a_scene_is_chosen_by_name() {
    let file = square(&[
        ("/materials", json!([{ "name": "mud", "pbrMetallicRoughness": 3 }])),
        ("/meshes/0/primitives/0/material", 0.into()),
        ("/nodes", json!([{ "mesh": 0 }, { "mesh": 0, "translation": [0, 7, 0] }])),
        ("/scenes", json!([{ "name": "Cellar", "nodes": [0] }, { "name": "Attic", "nodes": [1] }])),
        ("/extensionsRequired", json!(["KHR_texture_basisu", "KHR_materials_unlit"])),
    ]);
    let named = |name: &str| open(&[("a.gltf", &file.to_string())], |options| options.level_name = Some(name.into()));
    let level = built(named("Attic").unwrap().spec);
    assert_eq!((level.floor_at([0.5, 9.0, 0.5]), level.area_at([0.5, 7.0, 0.5])), (Some(7.0), Some("mud")));
    assert_eq!(
        named("Roof").unwrap_err(),
        r#"a.gltf: levelName: the file has no scene "Roof" (scenes: "Cellar", "Attic")"#
    );
}

#[test]
fn what_is_left_out_is_named() {
    let file = read(&[("/nodes", json!([{ "mesh": 0, "weights": [0.5], "children": [1] }, { "mesh": 0, "skin": 0 }]))]);
    assert_eq!(
        warnings(file.as_ref().unwrap()),
        ["meshes with a skeleton are left out", "morph targets (shape keys) are left out"]
    );
    assert_eq!(triangles(file).len(), 2);
}

#[test]
fn what_is_not_read_and_what_is_broken_are_refused_with_the_cause() {
    for (pointer, value, refusal) in [
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "the meshes are compressed (KHR_draco_mesh_compression)",
        ),
        ("/extensionsRequired", json!(["EXT_meshopt_compression"]), "export them without compression"),
        ("/extensionsRequired", json!(["ACME_voxels"]), r#"needs the extension "ACME_voxels""#),
        ("/asset/version", "1.0".into(), r#"glTF version "1.0", and only version 2 is read"#),
        ("/meshes/0/primitives/0/mode", 1.into(), "the scene has no triangles; points and lines are left out"),
        ("/meshes/0/primitives/0/attributes/POSITION", 9.into(), "nodes[0]: there is no accessors[9]; the file has 4"),
        ("/meshes/0/primitives/0/attributes/POSITION", 1.into(), "accessors[1]: its type must be VEC3"),
        ("/nodes/0/children", json!([0]), "nodes[0]: it has two parents, or is its own ancestor"),
        ("/accessors/0/count", 0.into(), "accessors[1]: it uses vertex 0, but there are 0"),
        ("/accessors/0/count", 5.into(), "accessors[0]: it runs past the end of bufferViews[0]"),
        ("/accessors/0/count", u64::MAX.into(), "and the limit is 24000000"),
        ("/accessors/0/bufferView", Value::Null, "accessors[0]: it has no bufferView"),
        (
            "/bufferViews/0/byteOffset",
            u64::MAX.into(),
            "bufferViews[0] runs past the end of buffers[0], which has 92 bytes",
        ),
        ("/buffers/0/uri", "gone.bin".into(), "gone.bin: cannot read it"),
        ("/buffers/0/uri", "scheme://place/a.bin".into(), "only relative paths and data URIs are read"),
        ("/buffers/0/uri", Value::Null, "buffers[0] has no uri"),
    ] {
        let error = read(&[(pointer, value)]).unwrap_err();
        assert!(error.starts_with("a.gltf: ") && error.contains(refusal), "{error}");
    }
}
