// Reading NPCs in bulk, straight from their columns.
using System;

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

        /// <summary>A number or a coordinate. It throws once the world has changed.</summary>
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

    /// <summary>Up to 256 NPCs of one type, in spawn order. It is good until the world changes.</summary>
    public sealed unsafe class Batch
    {
        readonly World world;
        readonly WorldHandle handle;
        readonly long version;
        readonly NpcType type;
        readonly UIntPtr index;

        /// <summary>By lane. None is a gap left by a removed NPC, where columns hold leftovers.</summary>
        public readonly Entity[] Entities;
        /// <summary>Positions, velocities, and the unit vectors that NPCs face along.</summary>
        public readonly Column X, Y, Z, VelocityX, VelocityZ, HeadingX, HeadingZ;

        internal Batch(World world, WorldHandle handle, NpcType type, int index, NpccBatch* lent)
        {
            this.world = world;
            this.handle = handle;
            this.type = type;
            this.index = (UIntPtr)(uint)index;
            version = world.Version;
            Entities = Interop.Copy(world, lent->Lanes, lane => lent->Entities[lane]);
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
            Native.npcc_batch_points(handle, type, index, field, out var cells).Check();
            return new[] { Of(cells.X), Of(cells.Y), Of(cells.Z) };
        }
    }

    public sealed unsafe partial class World
    {
        /// <summary>A type's NPCs as columns, for reading in bulk.</summary>
        public Batch[] Batches(NpcType type)
        {
            Native.npcc_batches(handle, type, out NpccBatch* batches, out var count).Check();
            return Interop.Copy(this, count, i => new Batch(this, handle, type, i, batches + i));
        }

        internal void RequireVersion(long version)
        {
            if (version != Version) throw new InvalidOperationException("the world has changed: ask for its batches again");
        }
    }
}
