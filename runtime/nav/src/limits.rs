//! How large a level may be.

/// Cells in the whole grid.
pub const CELLS: usize = 4096 * 4096;
/// Cells along one side of the grid.
pub const SIDE: usize = 16_384;
/// Floors in one cell. Higher ones still block sight, but are not walked on.
pub const FLOORS: usize = 32;
/// The width of a body, in cells. A wider one is routed as if it were this wide.
pub const BODY_CELLS: usize = 64;
/// Boxes, links, lights, areas and doors, each.
pub const FIXTURES: usize = 1_000_000;
/// Bytes in the name of a kind of area, link or door.
pub const KIND_BYTES: usize = 256;
/// Kinds of area that one level file names. Further ones are plain floor, with a warning.
pub const FILE_KINDS: usize = u16::MAX as usize;
/// Layers and groups in a Tiled map, or layers in an LDtk level.
pub const LAYERS: usize = 10_000;
/// Bytes in the name of a Tiled layer or group, or of an LDtk world.
pub const NAME_BYTES: usize = 256;
/// Triangles in a mesh.
pub const TRIANGLES: usize = 8_000_000;
/// Cells covered by all of a level's triangles, boxes, lights, areas or doors, each.
pub const COVERED_CELLS: usize = 64_000_000;
/// Places to stand: the cells of the grid, counted once for each storey. No level is refused for it.
pub const PLACES: usize = 40_000_000;
/// The distance of any coordinate from zero.
pub const COORDINATE: f32 = 1.0e7;
/// Bytes in a level file.
pub const FILE_BYTES: usize = 256 << 20;
