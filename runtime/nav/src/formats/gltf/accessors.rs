//! The numbers in a glTF file's buffers. A buffer is opened only if they are needed, so images never are.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use base64::Engine;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::{Document, item};
use crate::error::LevelError;
use crate::formats::text::{beside, quoted, read_bytes};
use crate::limits;

/// In one accessor.
const MAX_ELEMENTS: u64 = 3 * limits::TRIANGLES as u64;
/// In all, so that a small file cannot ask for endless work.
const MAX_ELEMENTS_READ: u64 = 4 * MAX_ELEMENTS;

pub(super) struct Accessors<'a> {
    document: &'a Document,
    path: &'a Path,
    /// A GLB's own buffer.
    binary: Option<&'a [u8]>,
    buffers: Vec<Option<Cow<'a, [u8]>>>,
    positions: BTreeMap<usize, Rc<[[f32; 3]]>>,
    bytes_opened: usize,
    elements_read: u64,
}

/// Where some elements lie.
struct Run {
    view: Index<View>,
    offset: u64,
    count: u64,
    component: ComponentType,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, path: &'a Path, binary: Option<&'a [u8]>) -> Self {
        Self {
            document,
            path,
            binary,
            buffers: vec![None; document.buffers.len()],
            positions: BTreeMap::new(),
            bytes_opened: 0,
            elements_read: 0,
        }
    }

    pub fn spend(&mut self, elements: u64) -> Result<(), LevelError> {
        self.elements_read += elements;
        match self.elements_read <= MAX_ELEMENTS_READ {
            true => Ok(()),
            false => Err(LevelError::new(format!(
                "the scene has more than the limit of {MAX_ELEMENTS_READ} vertices, indices and instances"
            ))),
        }
    }

    pub fn positions(&mut self, index: usize) -> Result<Rc<[[f32; 3]]>, LevelError> {
        if !self.positions.contains_key(&index) {
            let positions = self.vectors(index)?;
            self.positions.insert(index, positions.into());
        }
        Ok(self.positions[&index].clone())
    }

    pub fn vectors<const N: usize>(&mut self, index: usize) -> Result<Vec<[f32; N]>, LevelError> {
        let accessor = item(&self.document.accessors, index, "accessors")?;
        let number = |value: f64, component| {
            let most = match component {
                ComponentType::I8 => 127.0,
                ComponentType::U8 => 255.0,
                ComponentType::I16 => 32_767.0,
                ComponentType::U16 => 65_535.0,
                ComponentType::U32 | ComponentType::F32 => return value as f32,
            };
            (if accessor.normalized { (value / most).max(-1.0) } else { value }) as f32
        };
        let vectors = self.read(accessor, number).map_err(|error| in_accessor(index, error))?;
        match vectors.as_flattened().iter().find(|number| !number.is_finite()) {
            Some(number) => Err(in_accessor(index, LevelError::new(format!("it holds {number}, which is no place")))),
            None => Ok(vectors),
        }
    }

    /// Each is one of so many vertices.
    pub fn indices(&mut self, index: usize, vertices: usize) -> Result<Vec<u32>, LevelError> {
        let accessor = item(&self.document.accessors, index, "accessors")?;
        let indices =
            self.read::<_, 1>(accessor, |value, _| value as u32).map_err(|error| in_accessor(index, error))?;
        match indices.as_flattened().iter().find(|&&vertex| vertex as usize >= vertices) {
            Some(vertex) => {
                Err(in_accessor(index, LevelError::new(format!("it uses vertex {vertex}, but there are {vertices}"))))
            }
            None => Ok(indices.into_flattened()),
        }
    }

    fn read<T: Copy + Default, const N: usize>(
        &mut self,
        accessor: &Accessor,
        convert: impl Fn(f64, ComponentType) -> T,
    ) -> Result<Vec<[T; N]>, LevelError> {
        let (wanted, name) = match N {
            1 => (Type::Scalar, "SCALAR"),
            3 => (Type::Vec3, "VEC3"),
            _ => (Type::Vec4, "VEC4"),
        };
        if accessor.type_ != Checked::Valid(wanted) {
            return Err(LevelError::new(format!("its type must be {name}")));
        }
        let unknown = || LevelError::new("its componentType is none that glTF has");
        let Checked::Valid(GenericComponentType(component)) = accessor.component_type else { return Err(unknown()) };
        let count = accessor.count.0;
        if count > MAX_ELEMENTS {
            return Err(LevelError::new(format!("it has {count} elements, and the limit is {MAX_ELEMENTS}")));
        }
        self.spend(count)?;
        let offset = accessor.byte_offset.unwrap_or_default().0;
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(Run { view, offset, count, component }, &convert)?,
            None if accessor.sparse.is_some() => vec![[T::default(); N]; count as usize],
            None => return Err(LevelError::new("it has no bufferView")),
        };
        // A sparse accessor replaces some elements with others.
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };
        let (indices, values, count) = (&sparse.indices, &sparse.values, sparse.count.0.min(count));
        let values =
            self.elements(Run { view: values.buffer_view, offset: values.byte_offset.0, count, component }, &convert)?;
        let Checked::Valid(IndexComponentType(component)) = indices.component_type else { return Err(unknown()) };
        let run = Run { view: indices.buffer_view, offset: indices.byte_offset.0, count, component };
        for ([index], value) in self.elements(run, |index, _| index as usize)?.into_iter().zip(values) {
            *elements
                .get_mut(index)
                .ok_or_else(|| LevelError::new(format!("it has no element {index} to replace")))? = value;
        }
        Ok(elements)
    }

    fn elements<T, const N: usize>(
        &mut self,
        run: Run,
        convert: impl Fn(f64, ComponentType) -> T,
    ) -> Result<Vec<[T; N]>, LevelError> {
        let (index, size) = (run.view.value(), run.component.size());
        let view = item(&self.document.buffer_views, index, "bufferViews")?;
        let stride = view.byte_stride.map_or(N * size, |stride| stride.0.max(N * size));
        let buffer = self.buffer(view.buffer.value())?;
        let bytes = part(buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0).ok_or_else(|| {
            let (which, has) = (view.buffer.value(), buffer.len());
            LevelError::new(format!(
                "bufferViews[{index}] runs past the end of buffers[{which}], which has {has} bytes"
            ))
        })?;
        let length = run
            .count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride as u64).saturating_add((N * size) as u64));
        let bytes = part(bytes, run.offset, length)
            .ok_or_else(|| LevelError::new(format!("it runs past the end of bufferViews[{index}]")))?;
        let element =
            |bytes: &[u8]| std::array::from_fn(|n| convert(number(&bytes[n * size..], run.component), run.component));
        Ok(bytes.chunks(stride).map(element).collect())
    }

    fn buffer(&mut self, index: usize) -> Result<&[u8], LevelError> {
        let uri = item(&self.document.buffers, index, "buffers")?.uri.as_deref();
        if self.buffers[index].is_none() {
            let bytes: Cow<[u8]> = match (uri, self.binary.filter(|_| index == 0)) {
                (Some(uri), _) => open(self.path, uri)?.into(),
                (None, Some(binary)) => binary.into(),
                (None, None) => {
                    return Err(LevelError::new(format!("buffers[{index}] has no uri, and is not in a GLB")));
                }
            };
            self.bytes_opened += bytes.len();
            if self.bytes_opened > limits::FILE_BYTES {
                return Err(LevelError::new(format!(
                    "the buffers are larger than the limit of {} MB",
                    limits::FILE_BYTES >> 20
                )));
            }
            self.buffers[index] = Some(bytes);
        }
        Ok(self.buffers[index].as_deref().unwrap_or_default())
    }
}

/// The bytes of a data URI, or of a file that is named relative to `path`.
fn open(path: &Path, uri: &str) -> Result<Vec<u8>, LevelError> {
    let unescaped = |text| percent_encoding::percent_decode_str(text);
    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        let mut data: Vec<u8> = unescaped(data).collect();
        if !kind.ends_with(";base64") {
            return Ok(data);
        }
        data.retain(|&byte| byte != b'=' && !byte.is_ascii_whitespace());
        let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
        return engine.decode(data).map_err(|error| LevelError::new(format!("its buffer has bad base64: {error}")));
    }
    let name = unescaped(uri).decode_utf8_lossy().replace('\\', "/");
    if name.contains("://") || name.starts_with('/') {
        return Err(LevelError::new(format!(
            "its buffer is at {}, and only relative paths and data URIs are read",
            quoted(uri)
        )));
    }
    read_bytes(&beside(path, &name)).map_err(|error| LevelError::new(format!("its buffer {error}")))
}

fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// The number at the start of `bytes`.
fn number(bytes: &[u8], component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => (bytes[0] as i8).into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}

fn in_accessor(index: usize, error: LevelError) -> LevelError {
    LevelError { message: format!("accessors[{index}]: {}", error.message), ..error }
}
