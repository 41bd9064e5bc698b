//! glTF 2.0, as JSON or as a GLB: the triangles of one scene, and the names of their materials, which are kinds of area.
//!
//! The `gltf` crate gives the container and the types. Its own validation and readers are not used: they panic on a
//! wrong index or count, and refuse faults in images and animations, which do not matter here.

mod accessors;

use std::collections::BTreeSet;
use std::path::Path;

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use gltf::scene::Transform;
use serde::Deserialize;

use self::accessors::Accessors;
use super::LevelFile;
use super::kinds::Kinds;
use super::text::{decode, listed, parse_json, quoted, read_bytes};
use crate::error::LevelError;
use crate::limits;
use crate::spec::{Mesh, Terrain};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const COMPRESSION: [&str; 3] = ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
/// Parts of the names of extensions that are read, or that change only how a scene looks.
const UNDERSTOOD: [&str; 6] =
    [INSTANCING, "KHR_mesh_quantization", "KHR_node_", "_materials_", "_texture_", "_lights_"];

/// By columns, as glTF has it.
type Matrix = [[f64; 4]; 4];

/// What is read first, to refuse other versions and compressed files for what they are.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    asset: Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    scene: Option<Index<Scene>>,
    scenes: Vec<Scene>,
    nodes: Vec<json::Node>,
    meshes: Vec<json::Mesh>,
    materials: Vec<Material>,
    accessors: Vec<json::Accessor>,
    buffer_views: Vec<json::buffer::View>,
    buffers: Vec<json::Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scene {
    name: String,
    nodes: Vec<Index<json::Node>>,
}

#[derive(Deserialize)]
struct Material {
    name: Option<String>,
}

pub(super) fn read(path: &Path, scene: Option<&str>) -> Result<LevelFile, LevelError> {
    let bytes = read_bytes(path)?;
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(&bytes)? } else { (decode(&bytes)?, None) };
    parse_json::<Header>(&text, "a glTF file")?.check()?;
    let document: Document = parse_json(&text, "a glTF file")?;
    let accessors = Accessors::new(&document, path, binary.as_deref());
    let mut builder = Builder {
        document: &document,
        accessors,
        mesh: Mesh::default(),
        kinds: Kinds::default(),
        left_out: BTreeSet::new(),
    };
    let (roots, choice) = document.roots(scene)?;
    builder.add_nodes(roots)?;
    let Builder { mesh, kinds, left_out, .. } = builder;
    if mesh.triangles.is_empty() {
        let causes = left_out.iter().map(|cause| format!("; {cause}"));
        return Err(LevelError::new(causes.fold("the scene has no triangles".to_owned(), |all, cause| all + &cause)));
    }
    let warnings = choice.into_iter().chain(left_out.into_iter().map(LevelError::new));
    Ok(LevelFile::new(Terrain::Mesh(mesh), kinds).with_warnings(warnings))
}

type Binary<'a> = Option<std::borrow::Cow<'a, [u8]>>;

fn split_glb(bytes: &[u8]) -> Result<(String, Binary<'_>), LevelError> {
    const HEADER_BYTES: usize = 12;
    let stated = bytes
        .get(8..)
        .and_then(<[u8]>::first_chunk)
        .map_or(HEADER_BYTES, |&length| u32::from_le_bytes(length) as usize);
    let Some(whole) = bytes.get(..stated).filter(|_| stated >= HEADER_BYTES) else {
        return Err(LevelError::new(format!(
            "the file is cut short or damaged: it has {} bytes, and should have {stated}",
            bytes.len()
        )));
    };
    let glb = gltf::Glb::from_slice(whole).map_err(|error| match error {
        gltf::Error::Binary(gltf::binary::Error::Version(version)) => unknown_version(&version.to_string()),
        error => LevelError::new(format!("the GLB is damaged: {error}")),
    })?;
    Ok((decode(&glb.json)?, glb.bin))
}

fn unknown_version(version: &str) -> LevelError {
    LevelError::new(format!("the file is glTF version {}, and only version 2 is read", quoted(version)))
}

impl Header {
    fn check(&self) -> Result<(), LevelError> {
        if self.asset.version.split('.').next() != Some("2") {
            return Err(unknown_version(&self.asset.version));
        }
        let unread = self.extensions_required.iter().find(|name| !UNDERSTOOD.iter().any(|part| name.contains(part)));
        match unread {
            Some(name) if COMPRESSION.contains(&&**name) => Err(compressed(name)),
            Some(name) => Err(LevelError::new(format!(
                "the file needs the extension {}, which is not read; export it without",
                quoted(name)
            ))),
            None => Ok(()),
        }
    }
}

fn compressed(extension: &str) -> LevelError {
    LevelError::new(format!(
        "the meshes are compressed ({extension}), which is not read; export them without compression"
    ))
}

/// The item that an index in the file means. `list` is the list's key in the file.
fn item<'a, T>(items: &'a [T], index: usize, list: &str) -> Result<&'a T, LevelError> {
    items
        .get(index)
        .ok_or_else(|| LevelError::new(format!("there is no {list}[{index}]; the file has {}", items.len())))
}

impl Document {
    /// The nodes at the top of the scene that is wanted, and a warning if that had to be guessed.
    fn roots(&self, wanted: Option<&str>) -> Result<(Vec<usize>, Option<LevelError>), LevelError> {
        let names = || listed(self.scenes.iter().map(|scene| &scene.name));
        let scene = match (wanted, self.scene) {
            (Some(wanted), _) => self.scenes.iter().find(|scene| scene.name == wanted).ok_or_else(|| {
                LevelError::new(format!("the file has no scene {} (scenes: {})", quoted(wanted), names()))
                    .of("levelName")
            })?,
            (None, None) if self.scenes.is_empty() => {
                let children: BTreeSet<_> =
                    self.nodes.iter().flat_map(|node| node.children.iter().flatten()).map(Index::value).collect();
                return Ok(((0..self.nodes.len()).filter(|node| !children.contains(node)).collect(), None));
            }
            (None, index) => item(&self.scenes, index.map_or(0, |index| index.value()), "scenes")?,
        };
        let is_guess = wanted.is_none() && self.scene.is_none() && self.scenes.len() > 1;
        let warning =
            || LevelError::new(format!("the first scene was read; choose one with levelName (scenes: {})", names()));
        Ok((scene.nodes.iter().map(Index::value).collect(), is_guess.then(warning)))
    }
}

struct Builder<'a> {
    document: &'a Document,
    accessors: Accessors<'a>,
    mesh: Mesh,
    kinds: Kinds,
    left_out: BTreeSet<&'static str>,
}

impl Builder<'_> {
    fn add_nodes(&mut self, roots: Vec<usize>) -> Result<(), LevelError> {
        let identity = matrix(None, None, None);
        let mut waiting: Vec<_> = roots.into_iter().rev().map(|root| (root, identity)).collect();
        let mut seen = vec![false; self.document.nodes.len()];
        while let Some((index, parent)) = waiting.pop() {
            let node = item(&self.document.nodes, index, "nodes")?;
            let in_node = |error: LevelError| {
                let name = node.name.as_deref().map_or(String::new(), |name| format!(" ({})", quoted(name)));
                LevelError { message: format!("nodes[{index}]{name}: {}", error.message), ..error }
            };
            if std::mem::replace(&mut seen[index], true) {
                return Err(in_node(LevelError::new("it has two parents, or is its own ancestor")));
            }
            let own = match node.matrix {
                Some(numbers) => {
                    std::array::from_fn(|column| std::array::from_fn(|row| f64::from(numbers[4 * column + row])))
                }
                None => matrix(node.translation, node.rotation.map(|rotation| rotation.0), node.scale),
            };
            let placed = product(&parent, &own);
            self.add_mesh(node, &placed).map_err(in_node)?;
            waiting.extend(node.children.iter().flatten().rev().map(|child| (child.value(), placed)));
        }
        Ok(())
    }

    fn add_mesh(&mut self, node: &json::Node, placed: &Matrix) -> Result<(), LevelError> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let mesh = item(&self.document.meshes, mesh.value(), "meshes")?;
        if node.skin.is_some() {
            self.left_out.insert("meshes with a skeleton are left out");
            return Ok(());
        }
        let weights = node.weights.as_ref().or(mesh.weights.as_ref());
        if weights.into_iter().flatten().any(|&weight| weight != 0.0) {
            self.left_out.insert("morph targets (shape keys) are left out");
        }
        let places: Vec<_> = self.instances(node)?.iter().map(|instance| product(placed, instance)).collect();
        mesh.primitives.iter().try_for_each(|primitive| self.add_primitive(primitive, &places))
    }

    /// Where each copy of a node's mesh is, within the node.
    fn instances(&mut self, node: &json::Node) -> Result<Vec<Matrix>, LevelError> {
        let extension = node.extensions.as_ref().and_then(|extensions| extensions.others.get(INSTANCING));
        let index = |name: &str| {
            extension.and_then(|extension| extension["attributes"][name].as_u64()).map(|index| index as usize)
        };
        let mut read = |name| index(name).map_or(Ok(Vec::new()), |index| self.accessors.vectors::<3>(index));
        let (translations, scales) = (read("TRANSLATION")?, read("SCALE")?);
        let rotations = index("ROTATION").map_or(Ok(Vec::new()), |index| self.accessors.vectors::<4>(index))?;
        let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
        if count > limits::FIXTURES {
            return Err(LevelError::new(format!("it has {count} instances, and the limit is {}", limits::FIXTURES)));
        }
        Ok((0..count)
            .map(|n| matrix(translations.get(n).copied(), rotations.get(n).copied(), scales.get(n).copied()))
            .collect())
    }

    fn add_primitive(&mut self, primitive: &Primitive, places: &[Matrix]) -> Result<(), LevelError> {
        self.accessors.spend(places.len() as u64)?;
        let mode = match primitive.mode {
            Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
            Checked::Valid(_) => {
                self.left_out.insert("points and lines are left out");
                return Ok(());
            }
            Checked::Invalid => return Err(LevelError::new("a primitive's mode must be from 0 to 6")),
        };
        let Some(positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)).map(Index::value) else {
            return Ok(());
        };
        let is_draco =
            primitive.extensions.as_ref().is_some_and(|extensions| extensions.others.contains_key(COMPRESSION[0]));
        if is_draco && item(&self.document.accessors, positions, "accessors")?.buffer_view.is_none() {
            return Err(compressed(COMPRESSION[0]));
        }
        let positions = self.accessors.positions(positions)?;
        let indices = match primitive.indices {
            Some(index) => self.accessors.indices(index.value(), positions.len())?,
            None => (0..positions.len() as u32).collect(),
        };
        let triangles: Vec<[u32; 3]> = match mode {
            Mode::TriangleStrip => indices.array_windows().copied().collect(),
            Mode::TriangleFan => indices.array_windows().skip(1).map(|&[b, c]| [indices[0], b, c]).collect(),
            _ => indices.as_chunks().0.to_vec(),
        };
        let material =
            primitive.material.map(|index| item(&self.document.materials, index.value(), "materials")).transpose()?;
        let kind = material.and_then(|material| material.name.as_deref()).map_or(0, |name| self.kinds.number(name));
        self.add_copies(&positions, triangles, places, kind)
    }

    fn add_copies(
        &mut self,
        positions: &[[f32; 3]],
        mut triangles: Vec<[u32; 3]>,
        places: &[Matrix],
        kind: u16,
    ) -> Result<(), LevelError> {
        // Strips are joined by triangles with no area.
        triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        let (first, mesh) = (self.mesh.triangles.len(), &mut self.mesh);
        if triangles.len().saturating_mul(places.len()).saturating_add(first) > limits::TRIANGLES {
            return Err(LevelError::new(format!(
                "the scene has more than the limit of {} triangles",
                limits::TRIANGLES
            )));
        }
        // Many primitives may share one list of vertices, so each takes only those that it uses.
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        triangles
            .as_flattened_mut()
            .iter_mut()
            .for_each(|corner| *corner = used.partition_point(|other| other < corner) as u32);
        // A mirrored copy faces the other way, which does not matter to a level.
        for place in places {
            let base = mesh.vertices.len() as u32;
            let moved = |&vertex: &u32| {
                let [x, y, z] = positions[vertex as usize].map(f64::from);
                [0, 1, 2].map(|row| (place[0][row] * x + place[1][row] * y + place[2][row] * z + place[3][row]) as f32)
            };
            mesh.vertices.extend(used.iter().map(moved));
            mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| base + corner)));
        }
        self.kinds.set(first..mesh.triangles.len(), kind);
        Ok(())
    }
}

fn matrix(translation: Option<[f32; 3]>, rotation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Matrix {
    let (translation, rotation) = (translation.unwrap_or([0.0; 3]), rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]));
    Transform::Decomposed { translation, rotation, scale: scale.unwrap_or([1.0; 3]) }
        .matrix()
        .map(|column| column.map(f64::from))
}

fn product(outer: &Matrix, inner: &Matrix) -> Matrix {
    inner.map(|column| std::array::from_fn(|row| (0..4).map(|k| outer[k][row] * column[k]).sum()))
}
