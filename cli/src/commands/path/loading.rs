//! Reads the level that `npcc path` is given: a scene's, or a level file.

use std::path::Path;

use npcc_core::diagnostic::Sources;
use npcc_core::json::{self, Reader};
use npcc_nav::formats::{LevelFile, ReadOptions, read_level};
use npcc_nav::{Axes, LevelError, LevelSpec};
use npcc_scene::level;

use super::{above_zero, not_negative};
use crate::exit::{Failure, Outcome};
use crate::{files, report};

/// Each key of a scene's level that has a flag, with that flag.
const FLAGS: [(&str, &str); 10] = [
    ("blockedLayers", "--blocked-layer"),
    ("blockedTiles", "--blocked-tile"),
    ("levelName", "--level-name"),
    ("scale", "--scale"),
    ("axes", "--axes"),
    ("navmesh", "--navmesh"),
    ("cellSize", "--cell-size"),
    ("stepHeight", "--step-height"),
    ("dropHeight", "--drop-height"),
    ("maxSlope", "--max-slope"),
];

#[derive(clap::Args)]
#[group(id = "settings")]
pub struct Flags {
    /// A layer of a Tiled map or an LDtk level that is all walls; may be repeated
    #[arg(long = "blocked-layer", value_name = "NAME")]
    blocked_layers: Vec<String>,
    /// A Tiled tile id or an LDtk IntGrid value that is a wall; may be repeated
    #[arg(long = "blocked-tile", value_name = "ID", value_delimiter = ',')]
    blocked_tiles: Vec<u32>,
    /// Which level of an LDtk project, or which scene of a glTF file
    #[arg(long, value_name = "NAME")]
    level_name: Option<String>,
    /// What a mesh's coordinates are multiplied by: 0.01 for centimetres
    #[arg(long, value_parser = above_zero)]
    scale: Option<f32>,
    /// npcc's x, y and z in terms of a mesh's own, such as y,z,x or -x,y,z
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = axes)]
    axes: Option<Axes>,
    /// The mesh is already where the centre of a body may go
    #[arg(long)]
    navmesh: bool,
    /// The side of a tile, in metres
    #[arg(long, value_name = "METRES", value_parser = above_zero)]
    cell_size: Option<f32>,
    /// The tallest step that is walked up or down
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    step_height: Option<f32>,
    /// The tallest ledge that is dropped from
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    drop_height: Option<f32>,
    /// The steepest walkable face of a mesh
    #[arg(long, value_name = "DEGREES", value_parser = not_negative)]
    max_slope: Option<f32>,
}

impl Flags {
    fn adjust_reading(&self, options: &mut ReadOptions) {
        if !self.blocked_layers.is_empty() {
            options.blocking.layers = Some(self.blocked_layers.clone());
        }
        if !self.blocked_tiles.is_empty() {
            options.blocking.tiles = Some(self.blocked_tiles.clone());
        }
        options.level_name = self.level_name.clone().or(options.level_name.take());
        options.scale = self.scale.unwrap_or(options.scale);
        options.axes = self.axes.unwrap_or(options.axes);
        options.navmesh |= self.navmesh;
    }

    fn adjust(&self, spec: &mut LevelSpec) {
        spec.cell_size = self.cell_size.unwrap_or(spec.cell_size);
        spec.step_height = self.step_height.unwrap_or(spec.step_height);
        spec.drop_height = self.drop_height.unwrap_or(spec.drop_height);
        spec.max_slope = self.max_slope.unwrap_or(spec.max_slope);
    }
}

/// The level at `path`, with what `build` makes of it. Its warnings have been shown.
pub fn load<T>(
    path: &Path,
    flags: &Flags,
    build: impl FnOnce(&LevelSpec) -> Result<T, LevelError>,
) -> Outcome<(LevelFile, T)> {
    let finish = |mut file: LevelFile| {
        flags.adjust(&mut file.spec);
        build(&file.spec).map(|built| (file, built))
    };
    if files::has_suffix(existing(path)?, ".json") || files::has_suffix(path, ".jsonc") {
        let (name, text) = (files::display_name(path), files::read_text(path)?);
        let mut sources = Sources::default();
        sources.insert(&*name, &*text);
        let scene = match json::parse(&name, &text) {
            Ok(scene) => scene,
            Err(error) => return report::show(&[*error], &sources).and(Err(Failure::Reported)),
        };
        // A Tiled map may end in .json too.
        if scene.get("layers").is_none() {
            let json = scene.get("level").ok_or_else(|| Failure::Input(format!("{name}: the scene has no level")))?;
            let mut reader = Reader::new(&*name);
            let file = level::read_spec(&mut reader, json, path, &|options| flags.adjust_reading(options));
            let loaded =
                file.and_then(|file| finish(file).map_err(|error| level::report(&mut reader, json, &error)).ok());
            report::show(&reader.diagnostics, &sources)?;
            return loaded.ok_or(Failure::Reported);
        }
    }
    let mut options = ReadOptions::default();
    flags.adjust_reading(&mut options);
    let file = read_level(path, &options).map_err(refused)?;
    file.warnings.iter().for_each(|warning| report::warn(with_flags(warning.clone())));
    finish(file).map_err(|mut error| {
        error.file = Some(path.into());
        refused(error)
    })
}

pub fn existing(path: &Path) -> Outcome<&Path> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(Failure::io("read", path, "it is a folder")),
        Ok(_) => Ok(path),
        Err(error) => Err(Failure::io("read", path, error)),
    }
}

pub fn refused(error: LevelError) -> Failure {
    Failure::Input(with_flags(error))
}

/// An error as text, with flags in place of a scene's keys. What is in quotes is the user's own, and stays.
fn with_flags(mut error: LevelError) -> String {
    let flag = |word: &str| {
        let key = word.trim_end_matches([',', ';']);
        FLAGS.iter().find(|(known, _)| *known == key).map_or(word.into(), |(_, flag)| word.replace(key, flag))
    };
    let reworded = |(index, part): (usize, &str)| match index % 2 {
        0 => part.split(' ').map(flag).collect::<Vec<_>>().join(" "),
        _ => part.into(),
    };
    error.message = error.message.split('"').enumerate().map(reworded).collect::<Vec<_>>().join("\"");
    error.setting = error.setting.as_deref().map(flag);
    error.to_string()
}

fn axes(text: &str) -> Result<Axes, String> {
    text.parse().map_err(|error: LevelError| error.message)
}
