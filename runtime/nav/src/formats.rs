//! Reads levels from the files that other tools write.
//!
//! ```no_run
//! use npcc_nav::Level;
//! use npcc_nav::formats::{ReadOptions, read_level};
//!
//! let mut options = ReadOptions::default();
//! (options.axes, options.scale) = ("-x,y,z".parse()?, 0.01);
//! let level = Level::new(read_level("keep.obj".as_ref(), &options)?.spec)?;
//! # Ok::<(), npcc_nav::LevelError>(())
//! ```

mod canvas;
mod gltf;
mod kinds;
mod ldtk;
mod moving_ai;
mod obj;
mod text;
mod tiled;
mod walls;

use std::path::Path;

pub use moving_ai::{Problem, optimal_lengths, read_scenario, read_scenario_for};
pub use walls::Blocking;

use self::kinds::Kinds;
use self::text::read_text;
use crate::error::LevelError;
use crate::float_mode::FloatMode;
use crate::spec::{Axes, LevelSpec, Terrain};

/// How to read a level file. An option that does not apply to the file's format gets a warning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// What blocks in a Tiled map or an LDtk project.
    pub blocking: Blocking,
    /// Which level of an LDtk project, or which scene of a glTF file. Without it, the first or the default one.
    pub level_name: Option<String>,
    /// What a mesh's coordinates are multiplied by: 0.01 for centimetres.
    pub scale: f32,
    /// Our x, y and z in terms of a mesh's own.
    pub axes: Axes,
    /// Whether a mesh is already where the centre of a body may go.
    pub navmesh: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { blocking: Blocking::default(), level_name: None, scale: 1.0, axes: Axes::default(), navmesh: false }
    }
}

/// A level as a file gave it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LevelFile {
    /// The file's terrain and areas, with every other setting at its default.
    pub spec: LevelSpec,
    /// The layers whose every tile and object was taken as a wall.
    pub wall_layers: Vec<String>,
    /// Lines for a person, on what was taken as what.
    pub summary: Vec<String>,
    /// What was left out or guessed.
    pub warnings: Vec<LevelError>,
}

/// Reads a Tiled map (`.tmx`, `.tmj` or `.json`), an LDtk project (`.ldtk`), a Moving AI map (`.map`) or a mesh
/// (`.gltf`, `.glb` or `.obj`).
pub fn read_level(path: &Path, options: &ReadOptions) -> Result<LevelFile, LevelError> {
    let _mode = FloatMode::set();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let file = match &*extension {
        "tmx" | "tmj" | "json" => tiled::read(path, &options.blocking),
        "ldtk" => ldtk::read(path, options),
        "map" => read_text(path)
            .and_then(|text| moving_ai::parse_map(&text))
            .map(|mask| LevelFile::new(Terrain::Mask(mask), Kinds::default())),
        "gltf" | "glb" => gltf::read(path, options.level_name.as_deref()),
        "obj" => read_text(path).and_then(|text| obj::parse(&text)),
        "ldtkl" => {
            Err(LevelError::new("this is one level of an LDtk project; give the .ldtk file and the level's name"))
        }
        _ => Err(LevelError::new("a level file must end in .tmx, .tmj, .json, .ldtk, .map, .gltf, .glb or .obj")),
    };
    let mut file = file.map_err(|error| error.in_file(path))?;
    if let Some(Terrain::Mesh(mesh)) = &mut file.spec.terrain {
        mesh.convert(options.axes, options.scale)?;
        file.spec.navmesh = options.navmesh;
        file.summary.push(format!("mesh: {} triangles", mesh.triangles.len()));
    }
    file.warnings = file.warnings.into_iter().map(|warning| warning.in_file(path)).collect();
    file.warnings.extend(options.ignored(&extension));
    Ok(file)
}

/// As [`read_level`], for the terrain alone: without the file's areas and warnings.
pub fn read_terrain(path: &Path, blocking: &Blocking) -> Result<Terrain, LevelError> {
    let file = read_level(path, &ReadOptions { blocking: blocking.clone(), ..ReadOptions::default() })?;
    Ok(file.spec.terrain.expect("every reader gives a terrain"))
}

impl ReadOptions {
    /// A warning for each option that is set, but means nothing for a file with this extension, in lower case.
    #[doc(hidden)]
    pub fn ignored(&self, extension: &str) -> impl Iterator<Item = LevelError> {
        let layered = (&["tmx", "tmj", "json", "ldtk"][..], "a Tiled or LDtk file");
        let mesh = (&["gltf", "glb", "obj"][..], "a mesh file");
        let options = [
            ("blockedLayers", self.blocking.layers.is_some(), layered),
            ("blockedTiles", self.blocking.tiles.is_some(), layered),
            ("levelName", self.level_name.is_some(), (&["ldtk", "gltf", "glb"], "an LDtk or glTF file")),
            ("scale", self.scale != 1.0, (mesh.0, "a mesh file; the side of a tile is cellSize")),
            ("axes", self.axes != Axes::default(), mesh),
            ("navmesh", self.navmesh, mesh),
        ];
        let ignored =
            options.into_iter().filter(move |(_, is_set, (formats, _))| *is_set && !formats.contains(&extension));
        ignored.map(|(name, _, (_, needed))| LevelError::new(format!("this has no effect without {needed}")).of(name))
    }
}

impl LevelFile {
    fn new(terrain: Terrain, kinds: Kinds) -> Self {
        let (terrain_kinds, warning) = kinds.finish();
        let spec = LevelSpec { terrain_kinds, ..LevelSpec::from_terrain(terrain) };
        Self { spec, ..Self::default() }.with_warnings(warning)
    }

    fn with_warnings(mut self, warnings: impl IntoIterator<Item = LevelError>) -> Self {
        self.warnings.extend(warnings);
        self
    }
}

impl LevelError {
    fn at(self, line: u32, column: u32) -> Self {
        Self { place: self.place.or(Some((line, column))), ..self }
    }

    fn in_file(self, path: &Path) -> Self {
        Self { file: self.file.or_else(|| Some(path.to_owned())), ..self }
    }
}
