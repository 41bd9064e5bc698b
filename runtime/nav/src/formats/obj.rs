//! The vertices and faces of a Wavefront mesh, and the names of its materials, which are kinds of area.

use super::LevelFile;
use super::kinds::Kinds;
use super::text::{Line, lines};
use crate::error::LevelError;
use crate::limits;
use crate::math::Point;
use crate::spec::{Mesh, Terrain};

/// A face with more corners than this is taken to be convex.
const MAX_CONCAVE_CORNERS: usize = 256;

pub(super) fn parse(text: &str) -> Result<LevelFile, LevelError> {
    let (mut mesh, mut kinds, mut material) = (Mesh::default(), Kinds::default(), 0);
    let mut warnings = Vec::new();
    let mut lines = lines(text);
    let (mut words, mut face) = (Vec::new(), Vec::new());
    while let Some(first) = lines.next() {
        words.clear();
        let mut next = Some(first);
        while let Some(line) = next {
            let content = line.text.split('#').next().unwrap_or_default().trim_end();
            let continued = content.strip_suffix('\\');
            words.extend(continued.unwrap_or(content).split_whitespace().map(|word| (line, word)));
            next = continued.and_then(|_| lines.next());
        }
        match words.split_first() {
            Some(((_, "v"), numbers)) => mesh.vertices.push(vertex(first, numbers)?),
            Some(((_, "f"), corners)) => {
                face.clear();
                for &(line, word) in corners {
                    face.push(corner(line, word, mesh.vertices.len())?);
                }
                if face.len() < 3 {
                    return Err(first.expected("at least three corners", None));
                }
                let before = mesh.triangles.len();
                triangulate(&mut face, &mut mesh);
                kinds.set(before..mesh.triangles.len(), material);
                if mesh.triangles.len() > limits::TRIANGLES {
                    let message = format!("the mesh has more than the limit of {} triangles", limits::TRIANGLES);
                    return Err(first.error("", message));
                }
            }
            Some(((_, "usemtl"), name)) => {
                material = kinds.number(&name.iter().map(|&(_, word)| word).collect::<Vec<_>>().join(" "));
            }
            Some(((_, "surf"), _)) if warnings.is_empty() => {
                warnings.push(first.error("", "curved surfaces are left out; export them as polygons"));
            }
            _ => {}
        }
    }
    if mesh.triangles.is_empty() {
        return Err(LevelError::new("the mesh has no faces (lines that start with f)"));
    }
    Ok(LevelFile::new(Terrain::Mesh(mesh), kinds).with_warnings(warnings))
}

fn vertex(first: Line, words: &[(Line, &str)]) -> Result<Point, LevelError> {
    let mut vertex = [0.0; 3];
    for (axis, part) in vertex.iter_mut().enumerate() {
        let &(line, word) = words.get(axis).ok_or_else(|| first.expected("three coordinates", None))?;
        // Some exporters write numbers with the decimal comma of their locale.
        let number = word.parse().or_else(|_| word.replace(',', ".").parse::<f32>()).ok();
        let what = || format!("a number within the limit of {} either side of 0", limits::COORDINATE);
        *part = number.filter(|n| n.abs() <= limits::COORDINATE).ok_or_else(|| line.expected(&what(), Some(word)))?;
    }
    Ok(vertex)
}

fn corner(line: Line, word: &str, vertices: usize) -> Result<u32, LevelError> {
    let number = word.split('/').next().and_then(|number| number.parse::<i64>().ok());
    let number = number.ok_or_else(|| line.expected("the number of a vertex", Some(word)))?;
    let index = if number < 0 { vertices as i64 + number } else { number - 1 };
    if !(0..vertices as i64).contains(&index) {
        return Err(line.error(word, format!("there is no vertex {number}; {vertices} come before this face")));
    }
    Ok(index as u32)
}

/// Clips ears, so that an L-shaped floor does not gain the part that it lacks.
fn triangulate(face: &mut Vec<u32>, mesh: &mut Mesh) {
    let point = |index: u32| mesh.vertices[index as usize].map(f64::from);
    let twice_area = |a: u32, b: u32, c: u32| {
        let (a, b, c) = (point(a), point(b), point(c));
        [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]))
    };
    let normal = face[1..].windows(2).fold([0.0; 3], |sum, edge| {
        let part = twice_area(face[0], edge[0], edge[1]);
        [0, 1, 2].map(|axis| sum[axis] + part[axis])
    });
    let turn = |a, b, c| twice_area(a, b, c).into_iter().zip(normal).map(|(part, axis)| part * axis).sum::<f64>();
    while (4..=MAX_CONCAVE_CORNERS).contains(&face.len()) {
        let ear = |at: usize| [at + face.len() - 1, at, at + 1].map(|at| face[at % face.len()]);
        let is_ear = |[a, b, c]: [u32; 3]| {
            let is_inside = |p| ![a, b, c].contains(&p) && turn(a, b, p).min(turn(b, c, p)).min(turn(c, a, p)) >= 0.0;
            turn(a, b, c) > 0.0 && !face.iter().copied().any(is_inside)
        };
        let Some(at) = (0..face.len()).find(|&at| is_ear(ear(at))) else { break };
        mesh.triangles.push(ear(at));
        face.remove(at);
    }
    mesh.triangles.extend(face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]));
}
