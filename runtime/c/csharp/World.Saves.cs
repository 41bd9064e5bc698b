// Snapshots, rollback, reloading, and NPCs that move between worlds.
using System;

namespace Npcc
{
    /// <summary>A saved world, which later releases and edited behaviours can still restore.</summary>
    public sealed unsafe class Snapshot : IDisposable
    {
        internal readonly SnapshotHandle Handle;

        internal Snapshot(SnapshotHandle handle) { Handle = handle; }

        /// <summary>Checks and copies the bytes of ToBytes.</summary>
        public Snapshot(byte[] bytes)
        {
            fixed (byte* start = bytes) Native.npcc_snapshot_from_bytes(start, bytes.Count(), out Handle).Check();
        }

        /// <summary>For saves from before a game had NPCs in them. Restoring it resets the world's NPCs.</summary>
        public static Snapshot Empty()
        {
            Native.npcc_snapshot_empty(out var handle).Check();
            return new Snapshot(handle);
        }

        /// <summary>Reads a snapshot from a file.</summary>
        public static Snapshot Read(string path)
        {
            Native.npcc_snapshot_read(path.Utf8(), out var handle).Check();
            return new Snapshot(handle);
        }

        /// <summary>Writes it to a file, whole or not at all.</summary>
        public void Write(string path) => Native.npcc_snapshot_write(Handle, path.Utf8()).Check();

        NpccSnapshotInfo Info() { Native.npcc_snapshot_info(Handle, out var info).Check(); return info; }

        /// <summary>The whole snapshot.</summary>
        public byte[] ToBytes() { var info = Info(); return Interop.Bytes(this, info.Bytes, info.ByteCount); }

        /// <summary>What the game asked to have saved with it.</summary>
        public byte[] HostData() { var info = Info(); return Interop.Bytes(this, info.HostData, info.HostDataCount); }

        /// <summary>The types to add before restoring it.</summary>
        public string[] TypeNames() { var info = Info(); return Interop.Texts(this, info.TypeNames, info.TypeCount); }

        /// <summary>The tick that a restored world runs next.</summary>
        public ulong NextTick => Info().NextTick;

        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();
    }

    /// <summary>A world's state in memory, for rolling back. Using one again reuses its memory.</summary>
    public sealed class Checkpoint : IDisposable
    {
        internal readonly CheckpointHandle Handle;

        /// <summary>An empty checkpoint.</summary>
        public Checkpoint() { Native.npcc_checkpoint_new(out Handle).Check(); }

        /// <inheritdoc/>
        public void Dispose() => Handle.Dispose();
    }

    /// <summary>What a restore changed besides the NPCs.</summary>
    public struct Restored
    {
        /// <summary>Sentences for a designer, about what could not be kept after an edit.</summary>
        public string[] Losses;
        /// <summary>The host actions that were open before. Drop them: they get no cancel event.</summary>
        public OpenAction[] Voided;
        /// <summary>The host actions that now wait for an answer.</summary>
        public OpenAction[] Open;
    }

    public sealed unsafe partial class World
    {
        /// <summary>Saves the world, with any bytes of the game's own.</summary>
        public Snapshot Snapshot(byte[] hostData = null)
        {
            SnapshotHandle snapshot;
            fixed (byte* start = hostData) Native.npcc_snapshot(handle, start, hostData.Count(), out snapshot).Check();
            return new Snapshot(snapshot);
        }

        /// <summary>Makes the world what it was. Add the types and set the level first.</summary>
        public Restored Restore(Snapshot snapshot)
        {
            Native.npcc_restore(Changing, snapshot.Handle, out var restored).Check();
            return new Restored
            {
                Losses = Sentences(restored.Losses),
                Voided = Actions(restored.Voided, restored.VoidedCount),
                Open = Actions(restored.Open, restored.OpenCount),
            };
        }

        /// <summary>Gives a type an edited behaviour, and says what could not be kept.</summary>
        public string[] Reload(NpcType type, Behavior behavior)
        {
            Native.npcc_reload(Changing, type, behavior.Handle, out var losses).Check();
            return Sentences(losses);
        }

        /// <summary>Reloads several types at once, as an edit to a trait, a message or a shared fact needs.</summary>
        public string[] ReloadAll(NpcType[] types, Behavior[] behaviors)
        {
            if (types.Length != behaviors.Length) throw new ArgumentException("each type needs one behaviour");
            var pointers = new IntPtr[behaviors.Length];
            var held = new bool[behaviors.Length];
            try
            {
                for (var i = 0; i < behaviors.Length; i++)
                {
                    behaviors[i].Handle.DangerousAddRef(ref held[i]);
                    pointers[i] = behaviors[i].Handle.DangerousGetHandle();
                }
                fixed (NpcType* first = types)
                fixed (IntPtr* firstBehavior = pointers)
                {
                    Native.npcc_reload_all(Changing, first, firstBehavior, types.Count(), out var losses).Check();
                    return Sentences(losses);
                }
            }
            finally
            {
                for (var i = 0; i < behaviors.Length; i++)
                    if (held[i]) behaviors[i].Handle.DangerousRelease();
            }
        }

        /// <summary>Makes an NPC one of another type, and says what could not be kept.</summary>
        public string[] ChangeType(Entity npc, NpcType type)
        {
            Native.npcc_change_type(Changing, npc, type, out var losses).Check();
            return Sentences(losses);
        }

        /// <summary>Removes an NPC, and returns it as bytes for PutNpc in this or another world.</summary>
        public byte[] TakeNpc(Entity npc)
        {
            Native.npcc_take_npc(Changing, npc, out byte* bytes, out var count).Check();
            return Interop.Bytes(this, bytes, count);
        }

        /// <summary>Adds an NPC from the bytes of TakeNpc.</summary>
        public Entity PutNpc(NpcType type, byte[] bytes, out string[] losses)
        {
            fixed (byte* start = bytes)
            {
                Native.npcc_put_npc(Changing, type, start, bytes.Count(), out var npc, out var lost).Check();
                losses = Sentences(lost);
                return npc;
            }
        }

        /// <summary>Copies the world's state into a checkpoint.</summary>
        public void Checkpoint(Checkpoint checkpoint)
        {
            lock (checkpoint.Handle) Native.npcc_checkpoint(handle, checkpoint.Handle).Check();
        }

        /// <summary>Makes the world what it was at a checkpoint.</summary>
        public void RollBack(Checkpoint checkpoint)
        {
            lock (checkpoint.Handle) Native.npcc_roll_back(Changing, checkpoint.Handle).Check();
        }

        string[] Sentences(NpccLosses losses) => Interop.Texts(this, losses.Sentences, losses.Count);
    }
}
