// Building a level.
using System;

namespace Npcc
{
    /// <summary>A light that fades to nothing at its radius.</summary>
    public sealed class LevelLight
    {
        /// <summary>For World.LightNamed; it may be null.</summary>
        public string Name;
        /// <summary>Where it is.</summary>
        public Vec3 Position;
        /// <summary>In metres.</summary>
        public float Radius;
        /// <summary>1 is full light.</summary>
        public float Intensity = 1;
        /// <summary>Red, green and blue from 0 to 1, whose mean scales the intensity.</summary>
        public Vec3 Color = new Vec3(1, 1, 1);
        /// <summary>Whether it shines.</summary>
        public bool Lit = true;

        internal NpccLight Pin(Pins pins) => new NpccLight
        {
            Name = pins.Add(Name), Position = Position, Radius = Radius, Intensity = Intensity, Color = Color, Lit = Lit,
        };
    }

    /// <summary>All that makes a level, as in NpccLevelOptions. Null leaves a setting at its default.</summary>
    public sealed class LevelOptions
    {
        /// <summary>The bounds. While all four are 0, they are worked out from the contents.</summary>
        public float MinX, MinZ, MaxX, MaxZ;
        /// <summary>Leaves out the floor at y = 0 that a level with no terrain has.</summary>
        public bool NoGround;
        /// <summary>In metres, and for the slope degrees.</summary>
        public float? CellSize, StepHeight, DropHeight, MaxSlope;
        /// <summary>The light that is everywhere, and the weight of light in a stealthy route.</summary>
        public float? Ambient, StealthCost;
        /// <summary>They get ids that count from 1.</summary>
        public Box[] Boxes;
        /// <summary>They get ids that count from 1.</summary>
        public Link[] Links;
        /// <summary>They get ids that count from 1.</summary>
        public LevelLight[] Lights;
        /// <summary>A terrain of tiles, by [row, column] from the origin. A wall is not 0.</summary>
        public byte[,] Tiles;
        /// <summary>The corners of a mesh terrain.</summary>
        public Vec3[] Vertices;
        /// <summary>Three indexes into Vertices for each triangle.</summary>
        public int[] Indices;
        /// <summary>A terrain from a Tiled map, an LDtk project, a Moving AI map, or a glTF or OBJ mesh.</summary>
        public string File;
        /// <summary>The layers that block in a Tiled map or an LDtk project.</summary>
        public string[] BlockedLayers;
        /// <summary>The tiles that block in a Tiled map, or the IntGrid values in an LDtk project.</summary>
        public uint[] BlockedTiles;
        /// <summary>Which level of an LDtk project, or which scene of a glTF file.</summary>
        public string LevelName;
        /// <summary>What a mesh's coordinates are multiplied by: 0.01 for centimetres.</summary>
        public float? Scale;
        /// <summary>npcc's x, y and z in terms of a mesh's own, such as "y,z,x" or "-x,y,z".</summary>
        public string Axes;
        /// <summary>Whether a mesh is already where the centre of a body may go.</summary>
        public bool Navmesh;
        /// <summary>Mud, roads and the like.</summary>
        public LevelArea[] Areas;
        /// <summary>World.DoorNamed finds each.</summary>
        public LevelDoor[] Doors;
        /// <summary>What each of the first Boxes stops. The rest stop everything.</summary>
        public Blocks[] BoxBlocks;
        /// <summary>A kind, or null, for each of the first Links. The rest have none.</summary>
        public string[] LinkKinds;

        internal unsafe NpccTerrainOptions PinTerrain(Pins pins)
        {
            NpccTerrainOptions terrain;
            Native.npcc_terrain_options_init((UIntPtr)sizeof(NpccTerrainOptions), out terrain).Check();
            terrain.LevelName = pins.Add(LevelName);
            terrain.Scale = Scale ?? terrain.Scale;
            terrain.Axes = pins.Add(Axes);
            terrain.Navmesh = Navmesh;
            terrain.Areas = (NpccArea*)pins.Add(Areas == null ? null : Array.ConvertAll(Areas, area => area.Pin(pins)));
            terrain.AreaCount = Areas.Count();
            terrain.Doors = (NpccDoor*)pins.Add(Doors == null ? null : Array.ConvertAll(Doors, door => door.Pin(pins)));
            terrain.DoorCount = Doors.Count();
            terrain.BoxBlocks = (uint*)pins.Add(BoxBlocks == null ? null : Array.ConvertAll(BoxBlocks, stops => (uint)stops));
            terrain.BoxBlocksCount = BoxBlocks.Count();
            terrain.LinkKinds = (IntPtr*)pins.Add(LinkKinds);
            terrain.LinkKindCount = LinkKinds.Count();
            return terrain;
        }

        internal unsafe NpccLevelOptions Pin(Pins pins)
        {
            NpccLevelOptions options;
            Native.npcc_level_options_init(out options).Check();
            options.MinX = MinX;
            options.MinZ = MinZ;
            options.MaxX = MaxX;
            options.MaxZ = MaxZ;
            options.NoGround = NoGround;
            options.CellSize = CellSize ?? options.CellSize;
            options.StepHeight = StepHeight ?? options.StepHeight;
            options.DropHeight = DropHeight ?? options.DropHeight;
            options.MaxSlope = MaxSlope ?? options.MaxSlope;
            options.Ambient = Ambient ?? options.Ambient;
            options.StealthCost = StealthCost ?? options.StealthCost;
            options.Boxes = (Box*)pins.Add(Boxes);
            options.BoxCount = Boxes.Count();
            options.Links = (Link*)pins.Add(Links);
            options.LinkCount = Links.Count();
            options.Lights = (NpccLight*)pins.Add(Lights == null ? null : Array.ConvertAll(Lights, light => light.Pin(pins)));
            options.LightCount = Lights.Count();
            options.Tiles = (byte*)pins.Add(Tiles);
            options.TileRows = (UIntPtr)(uint)(Tiles?.GetLength(0) ?? 0);
            options.TileColumns = (UIntPtr)(uint)(Tiles?.GetLength(1) ?? 0);
            options.Vertices = (Vec3*)pins.Add(Vertices);
            options.VertexCount = Vertices.Count();
            options.Indices = (uint*)pins.Add(Indices);
            options.IndexCount = Indices.Count();
            options.File = pins.Add(File);
            options.BlockedLayers = (IntPtr*)pins.Add(BlockedLayers);
            options.BlockedLayerCount = BlockedLayers.Count();
            options.BlockedTiles = (uint*)pins.Add(BlockedTiles);
            options.BlockedTileCount = BlockedTiles.Count();
            return options;
        }
    }

    /// <summary>Walls, floors, links and lights. It can be built on a loading thread.</summary>
    public sealed unsafe class Level : IDisposable
    {
        internal readonly LevelHandle Handle;

        /// <summary>What was left out of its file or guessed, a line for each, or "".</summary>
        public string Warnings { get; }

        /// <summary>Builds a level.</summary>
        public Level(LevelOptions options)
        {
            using (var pins = new Pins())
            {
                var pinned = options.Pin(pins);
                var terrain = options.PinTerrain(pins);
                Native.npcc_level_new_with(&pinned, &terrain, out Handle).Check();
            }
            Native.npcc_level_warnings(Handle, out var warnings).Check();
            Warnings = warnings.Text();
            GC.KeepAlive(Handle);
        }

        /// <summary>Worlds that were given it keep their own copies.</summary>
        public void Dispose() => Handle.Dispose();
    }
}
