// Reading NPCs in bulk, straight from their columns.
using System;
using System.Collections.Generic;

namespace Npcc
{
    /// <summary>One value for each lane of a batch, in the world's own memory.</summary>
    public unsafe struct Column
    {
        readonly World world;
        readonly long version;
        readonly void* cells;

        /// <summary>The number of lanes.</summary>
        public int Length { get; }

        internal Column(World world, void* cells, int length)
        {
            this.world = world;
            this.cells = cells;
            version = world.Version;
            Length = length;
        }

        /// <summary>A number or a coordinate. It throws once its batch is stale.</summary>
        public float this[int lane] { get { var word = Word(lane); return *(float*)&word; } }

        /// <summary>The index of an enum's value, or for a bool 0 or uint.MaxValue.</summary>
        public uint Word(int lane)
        {
            if ((uint)lane >= (uint)Length) throw new ArgumentOutOfRangeException(nameof(lane));
            world.RequireVersion(version);
            var word = ((uint*)cells)[lane];
            GC.KeepAlive(world);
            return word;
        }
    }

    /// <summary>
    /// Up to 256 NPCs of one type, in spawn order. Setting a pose or a field shows in it at once. A tick, or any
    /// other change to the world, makes it stale.
    /// </summary>
    public sealed unsafe class Batch
    {
        World world;
        WorldHandle handle;
        long version;
        NpcType type;
        UIntPtr index;

        /// <summary>By lane. None is a gap left by a removed NPC, where columns hold leftovers.</summary>
        public Entity[] Entities { get; private set; } = Array.Empty<Entity>();

        /// <summary>Positions, in metres.</summary>
        public Column X { get; private set; }
        public Column Y { get; private set; }
        public Column Z { get; private set; }

        /// <summary>Velocities, in metres a second.</summary>
        public Column VelocityX { get; private set; }
        public Column VelocityZ { get; private set; }

        /// <summary>The unit vectors that NPCs face along.</summary>
        public Column HeadingX { get; private set; }
        public Column HeadingZ { get; private set; }

        internal Batch() { }

        internal void Fill(World world, WorldHandle handle, NpcType type, int index, NpccBatch* lent)
        {
            this.world = world;
            this.handle = handle;
            this.type = type;
            this.index = (UIntPtr)(uint)index;
            version = world.Version;
            if (Entities.Length != (int)lent->Lanes) Entities = new Entity[(int)lent->Lanes];
            for (var lane = 0; lane < Entities.Length; lane++) Entities[lane] = lent->Entities[lane];
            X = Of(lent->X);
            Y = Of(lent->Y);
            Z = Of(lent->Z);
            VelocityX = Of(lent->VelocityX);
            VelocityZ = Of(lent->VelocityZ);
            HeadingX = Of(lent->HeadingX);
            HeadingZ = Of(lent->HeadingZ);
        }

        Column Of(void* cells)
        {
            world.RequireVersion(version);
            return new Column(world, cells, Entities.Length);
        }

        /// <summary>An own number or int fact, or a number prop.</summary>
        public Column Numbers(Field field)
        {
            Native.npcc_batch_numbers(handle, type, index, field, out float* cells).Check();
            return Of(cells);
        }

        /// <summary>An own enum or bool fact, to be read with Column.Word.</summary>
        public Column Words(Field field)
        {
            Native.npcc_batch_words(handle, type, index, field, out uint* cells).Check();
            return Of(cells);
        }

        /// <summary>The x, y and z of a point fact or a place prop.</summary>
        public Column[] Points(Field field)
        {
            Points(field, out var x, out var y, out var z);
            return new[] { x, y, z };
        }

        /// <summary>Likewise, with no array.</summary>
        public void Points(Field field, out Column x, out Column y, out Column z)
        {
            Native.npcc_batch_points(handle, type, index, field, out var cells).Check();
            x = Of(cells.X);
            y = Of(cells.Y);
            z = Of(cells.Z);
        }
    }

    public sealed unsafe partial class World
    {
        /// <summary>A type's NPCs as columns, for reading in bulk.</summary>
        public Batch[] Batches(NpcType type)
        {
            var batches = new List<Batch>();
            Batches(type, batches);
            return batches.ToArray();
        }

        /// <summary>Likewise, reusing a list and the batches in it. It allocates only if the number of NPCs has changed.</summary>
        public void Batches(NpcType type, List<Batch> batches)
        {
            Native.npcc_batches(handle, type, out NpccBatch* lent, out var lentCount).Check();
            var count = (int)lentCount;
            while (batches.Count < count) batches.Add(new Batch());
            batches.RemoveRange(count, batches.Count - count);
            for (var i = 0; i < count; i++) batches[i].Fill(this, handle, type, i, lent + i);
        }

        internal void RequireVersion(long version)
        {
            if (version != Version) throw new InvalidOperationException("the world has changed: ask for its batches again");
        }
    }
}
