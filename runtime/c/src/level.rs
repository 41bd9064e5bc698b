//! Building a level.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ptr::null;

use npcc_nav::{Axes, Blocks, BoxId, Level, LevelError, LevelSpec, Light, Link, LinkId, Mask, Mesh, Solid, Terrain};

use crate::call::{Failure, NpccStatus, Outcome, Text, c_string, give, guard, initialised, required, sized, slice};
use crate::terrain::{NpccArea, NpccDoor, blocks};
use crate::values::NpccVec3;

/// Walls, floors, links and lights. It can be built on a loading thread, and given to any number of worlds.
pub struct NpccLevel {
    pub(crate) level: Level,
    warnings: CString,
}

/// A box that blocks movement and sight, and whose top can be walked on.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NpccBox {
    pub min: NpccVec3,
    pub max: NpccVec3,
}

/// A ladder, jump or drop between two floors.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NpccLink {
    pub from: NpccVec3,
    pub to: NpccVec3,
    pub both_ways: bool,
}

/// A light that fades to nothing at its radius.
#[repr(C)]
pub struct NpccLight {
    /// It may be null.
    pub name: Text,
    pub position: NpccVec3,
    pub radius: f32,
    /// 1 is full light.
    pub intensity: f32,
    /// Red, green and blue from 0 to 1, whose mean scales the intensity.
    pub color: NpccVec3,
    pub lit: bool,
}

/// All that makes a level. Fill it with `npcc_level_options_init` first. It may have one terrain: a mask
/// of tiles, a mesh, or a file.
#[repr(C)]
pub struct NpccLevelOptions {
    /// Set by `npcc_level_options_init`.
    pub size: u32,
    /// The bounds. While all four are 0, the level is as large as its terrain, or with no terrain
    /// reaches 50 m past the origin and all that is in it.
    pub min_x: f32,
    pub min_z: f32,
    pub max_x: f32,
    pub max_z: f32,
    /// The side of a cell in metres. 0 means 1 with tiles, and otherwise 0.5.
    pub cell_size: f32,
    /// Leaves out the floor at y = 0 that a level with no terrain has.
    pub no_ground: bool,
    /// The tallest step that is walked, and the tallest ledge that is dropped from, in metres.
    pub step_height: f32,
    pub drop_height: f32,
    /// The steepest walkable face of a mesh, in degrees from 0 to 89.
    pub max_slope: f32,
    /// The light that is everywhere. Negative means 1 while there are no lights, and otherwise 0.
    pub ambient: f32,
    /// A stealthy metre costs `1 + stealth_cost * light`.
    pub stealth_cost: f32,
    /// These get ids that count from 1.
    pub boxes: *const NpccBox,
    pub box_count: usize,
    pub links: *const NpccLink,
    pub link_count: usize,
    pub lights: *const NpccLight,
    pub light_count: usize,
    /// A byte for each tile, row by row from the origin, which is not 0 for a wall.
    pub tiles: *const u8,
    pub tile_columns: usize,
    pub tile_rows: usize,
    pub vertices: *const NpccVec3,
    pub vertex_count: usize,
    /// Three indexes into `vertices` for each triangle.
    pub indices: *const u32,
    pub index_count: usize,
    /// A Tiled map, an LDtk project, a Moving AI `.map`, or a glTF or OBJ mesh.
    pub file: Text,
    /// What blocks in a Tiled map or an LDtk project. With neither, its collision layers and solid tiles do.
    pub blocked_layers: *const Text,
    pub blocked_layer_count: usize,
    pub blocked_tiles: *const u32,
    pub blocked_tile_count: usize,
}

/// A level's areas and doors, and how to take its mesh or file. Fill it with `npcc_terrain_options_init` first.
// This must grow whenever `NpccArea` or `NpccDoor` does, since only its size tells the length of their items.
#[repr(C)]
pub struct NpccTerrainOptions {
    /// Set by `npcc_terrain_options_init`.
    pub size: u32,
    /// What a mesh's coordinates are multiplied by: 0.01 for centimetres.
    pub scale: f32,
    /// npcc's x, y and z in terms of a mesh's own, such as "y,z,x" or "-x,y,z". It may be null.
    pub axes: Text,
    /// Which level of an LDtk project, or which scene of a glTF file. It may be null.
    pub level_name: Text,
    /// Whether a mesh is already where the centre of a body may go, so that no radius is kept from its edges.
    pub navmesh: bool,
    /// These get ids that count on from those of a file's areas, or from 1.
    pub areas: *const NpccArea,
    pub area_count: usize,
    pub doors: *const NpccDoor,
    pub door_count: usize,
    /// An `NpccBlocks` for each of the level's first boxes. The rest stop everything.
    pub box_blocks: *const u32,
    pub box_blocks_count: usize,
    /// A kind, or null, for each of the level's first links. The rest have none.
    pub link_kinds: *const Text,
    pub link_kind_count: usize,
}

impl From<LevelError> for Failure {
    fn from(error: LevelError) -> Self {
        Self(NpccStatus::Level, error.to_string())
    }
}

impl From<NpccBox> for Solid {
    fn from(solid: NpccBox) -> Self {
        Self { min: solid.min.into(), max: solid.max.into() }
    }
}

impl From<NpccLink> for Link {
    fn from(link: NpccLink) -> Self {
        Self { from: link.from.into(), to: link.to.into(), both_ways: link.both_ways }
    }
}

impl NpccLight {
    pub(crate) fn read(&self) -> Outcome<Light> {
        let mut light = Light::new(self.position.into(), self.radius);
        light.name = self.name.optional("the light's name")?.map(String::from);
        (light.intensity, light.color, light.lit) = (self.intensity, self.color.into(), self.lit);
        Ok(light)
    }
}

impl NpccTerrainOptions {
    const DEFAULT: Self = Self {
        size: size_of::<Self>() as u32,
        scale: 1.0,
        axes: Text::NULL,
        level_name: Text::NULL,
        navmesh: false,
        areas: null(),
        area_count: 0,
        doors: null(),
        door_count: 0,
        box_blocks: null(),
        box_blocks_count: 0,
        link_kinds: null(),
        link_kind_count: 0,
    };

    fn list<T>(&self, items: *const T, count: usize, field: &str) -> Outcome<&[T]> {
        // SAFETY: as for `NpccLevelOptions::list`.
        unsafe { slice(items, count, field) }
    }

    fn add_to(&self, spec: &mut LevelSpec) -> Outcome {
        for area in self.list(self.areas, self.area_count, "areas")? {
            spec.areas.push(area.read()?);
        }
        for door in self.list(self.doors, self.door_count, "doors")? {
            spec.doors.push(door.read()?);
        }
        if self.box_blocks_count > spec.boxes.len() || self.link_kind_count > spec.links.len() {
            return Err(Failure::invalid("there are more box_blocks than boxes, or more link_kinds than links"));
        }
        for (id, &stops) in (1..).zip(self.list(self.box_blocks, self.box_blocks_count, "box_blocks")?) {
            let stops = blocks(stops)?;
            spec.box_blocks.extend((stops != Blocks::All).then_some((BoxId(id), stops)));
        }
        for (id, kind) in (1..).zip(self.list(self.link_kinds, self.link_kind_count, "link_kinds")?) {
            spec.link_kinds.extend(kind.optional("a link's kind")?.map(|kind| (LinkId(id), kind.into())));
        }
        Ok(())
    }

    fn axes(&self) -> Outcome<Axes> {
        Ok(self.axes.optional("axes")?.map(str::parse).transpose()?.unwrap_or_default())
    }
}

impl NpccLevelOptions {
    fn list<T>(&self, items: *const T, count: usize, field: &str) -> Outcome<&[T]> {
        // SAFETY: these are fields of `self`, and the header asks that a pointer with a count has that many items.
        unsafe { slice(items, count, field) }
    }

    fn spec(&self, terrain: &NpccTerrainOptions, warnings: &mut String) -> Outcome<LevelSpec> {
        initialised::<Self>(self.size, "npcc_level_options_init")?;
        initialised::<NpccTerrainOptions>(terrain.size, "npcc_terrain_options_init")?;
        let mut spec = self.terrain_spec(terrain, warnings)?;
        spec.bounds = Some([self.min_x, self.min_z, self.max_x, self.max_z]).filter(|&bounds| bounds != [0.0; 4]);
        if self.cell_size != 0.0 {
            spec.cell_size = self.cell_size;
        }
        spec.ground &= !self.no_ground;
        (spec.step_height, spec.drop_height, spec.max_slope) = (self.step_height, self.drop_height, self.max_slope);
        spec.ambient = if self.ambient < 0.0 { None } else { Some(self.ambient) };
        spec.stealth_cost = self.stealth_cost;
        spec.boxes = self.list(self.boxes, self.box_count, "boxes")?.iter().map(|&solid| solid.into()).collect();
        spec.links = self.list(self.links, self.link_count, "links")?.iter().map(|&link| link.into()).collect();
        let lights = self.list(self.lights, self.light_count, "lights")?;
        spec.lights = lights.iter().map(NpccLight::read).collect::<Outcome<_>>()?;
        terrain.add_to(&mut spec)?;
        Ok(spec)
    }

    /// A description with only the terrain, and the areas that a file gives it.
    fn terrain_spec(&self, terrain: &NpccTerrainOptions, warnings: &mut String) -> Outcome<LevelSpec> {
        let tiles = self.list(self.tiles, self.tile_columns.saturating_mul(self.tile_rows), "tiles")?;
        let indices = self.list(self.indices, self.index_count, "indices")?;
        match (tiles, indices.as_chunks(), self.file.optional("file")?) {
            (_, (_, [_, ..]), _) => Err(Failure::invalid("index_count is not a multiple of 3")),
            ([], ([], _), None) => Ok(LevelSpec::default()),
            ([], ([], _), Some(file)) => self.read_file(file, terrain, warnings),
            (_, ([], _), None) => {
                let is_wall = |column, row| tiles[row * self.tile_columns + column] != 0;
                Ok(LevelSpec::from_terrain(Terrain::Mask(Mask::from_fn(self.tile_columns, self.tile_rows, is_wall)?)))
            }
            ([], (triangles, _), None) => {
                let vertices = self.list(self.vertices, self.vertex_count, "vertices")?;
                let vertices = vertices.iter().map(|&vertex| vertex.into()).collect();
                let mut mesh = Mesh { vertices, triangles: triangles.to_vec() };
                mesh.convert(terrain.axes()?, terrain.scale)?;
                let mut spec = LevelSpec::from_terrain(Terrain::Mesh(mesh));
                spec.navmesh = terrain.navmesh;
                Ok(spec)
            }
            _ => Err(Failure::invalid("a level has only one of tiles, a mesh and a file")),
        }
    }

    #[cfg(feature = "formats")]
    fn read_file(&self, file: &str, terrain: &NpccTerrainOptions, warnings: &mut String) -> Outcome<LevelSpec> {
        let mut options = npcc_nav::formats::ReadOptions::default();
        options.level_name = terrain.level_name.optional("level_name")?.map(String::from);
        (options.scale, options.axes, options.navmesh) = (terrain.scale, terrain.axes()?, terrain.navmesh);
        for layer in self.list(self.blocked_layers, self.blocked_layer_count, "blocked_layers")? {
            options.blocking.layers.get_or_insert_default().push(layer.read("a blocked layer")?.into());
        }
        let tiles = self.list(self.blocked_tiles, self.blocked_tile_count, "blocked_tiles")?;
        options.blocking.tiles = (!tiles.is_empty()).then(|| tiles.to_vec());
        let file = npcc_nav::formats::read_level(file.as_ref(), &options)?;
        warnings.extend(file.warnings.iter().map(|warning| format!("{warning}\n")));
        Ok(file.spec)
    }

    #[cfg(not(feature = "formats"))]
    fn read_file(&self, file: &str, _: &NpccTerrainOptions, _: &mut String) -> Outcome<LevelSpec> {
        Err(Failure(NpccStatus::Level, format!("cannot read {file}: npcc was built without its `formats` feature")))
    }
}

/// Fills options with their defaults, which make flat ground.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_level_options_init(out: Option<&mut MaybeUninit<NpccLevelOptions>>) -> NpccStatus {
    let LevelSpec { step_height, drop_height, max_slope, stealth_cost, .. } = LevelSpec::default();
    let options = NpccLevelOptions {
        size: size_of::<NpccLevelOptions>() as u32,
        min_x: 0.0,
        min_z: 0.0,
        max_x: 0.0,
        max_z: 0.0,
        cell_size: 0.0,
        no_ground: false,
        step_height,
        drop_height,
        max_slope,
        ambient: -1.0,
        stealth_cost,
        boxes: null(),
        box_count: 0,
        links: null(),
        link_count: 0,
        lights: null(),
        light_count: 0,
        tiles: null(),
        tile_columns: 0,
        tile_rows: 0,
        vertices: null(),
        vertex_count: 0,
        indices: null(),
        index_count: 0,
        file: Text::NULL,
        blocked_layers: null(),
        blocked_layer_count: 0,
        blocked_tiles: null(),
        blocked_tile_count: 0,
    };
    guard(|| give(out, || Ok(options)))
}

/// Builds a level.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_level_new(
    options: Option<&NpccLevelOptions>,
    out: Option<&mut MaybeUninit<Box<NpccLevel>>>,
) -> NpccStatus {
    npcc_level_new_with(options, None, out)
}

/// Fills options with their defaults. `size` is `sizeof(NpccTerrainOptions)`.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_terrain_options_init(
    size: usize,
    out: Option<&mut MaybeUninit<NpccTerrainOptions>>,
) -> NpccStatus {
    guard(|| {
        sized::<NpccTerrainOptions>(size, "size")?;
        give(out, || Ok(NpccTerrainOptions::DEFAULT))
    })
}

/// Builds a level with areas or doors, or whose mesh or file needs more said about it. `terrain` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_level_new_with(
    options: Option<&NpccLevelOptions>,
    terrain: Option<&NpccTerrainOptions>,
    out: Option<&mut MaybeUninit<Box<NpccLevel>>>,
) -> NpccStatus {
    let build = || {
        let mut warnings = String::new();
        let spec =
            required(options, "options")?.spec(terrain.unwrap_or(&NpccTerrainOptions::DEFAULT), &mut warnings)?;
        Ok(Box::new(NpccLevel { level: Level::new(spec)?, warnings: c_string(&warnings) }))
    };
    guard(|| give(out, build))
}

/// What was left out of the level's file or guessed, a line for each, or "". The text lasts as long as the level.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_level_warnings(level: Option<&NpccLevel>, out: Option<&mut MaybeUninit<Text>>) -> NpccStatus {
    guard(|| give(out, || Ok(Text::of(&required(level, "level")?.warnings))))
}

/// Frees a level. Worlds that were given it keep their own copies.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_level_free(level: Option<Box<NpccLevel>>) {
    drop(level);
}
