// Loading behaviours.
using System;

namespace Npcc
{
    /// <summary>Where a behaviour's code may come from.</summary>
    public sealed class LoadOptions
    {
        /// <summary>Runs the interpreter even where there is native code.</summary>
        public bool Interpret;
        /// <summary>A build's native folder. Null means that of the build being loaded, and "" none.</summary>
        public string Cache;

        IntPtr linked;

        /// <summary>Prefers the code of an emitted object, given the result of its npcc_linked_behaviors().</summary>
        public void Link(IntPtr behaviors) => linked = behaviors;

        /// <summary>Likewise, given the address of its npcc_behaviors.</summary>
        public unsafe void Link(void* behaviors) => linked = (IntPtr)behaviors;

        internal NpccLoadOptions Pin(Pins pins)
        {
            NpccLoadOptions options;
            Native.npcc_load_options_init(out options).Check();
            options.Interpret = Interpret;
            options.Cache = pins.Add(Cache);
            options.Linked = linked;
            return options;
        }
    }

    /// <summary>A type's name, and where its code came from.</summary>
    public sealed class BehaviorInfo
    {
        /// <summary>The type's name.</summary>
        public readonly string Name;
        /// <summary>Where its code came from.</summary>
        public readonly Origin Origin;
        /// <summary>Why it is interpreted, or "".</summary>
        public readonly string Reason;

        internal BehaviorInfo(object owner, NpccBehaviorInfo lent)
        {
            Name = lent.Name.Text();
            Origin = lent.Origin;
            Reason = lent.Reason.Text();
            GC.KeepAlive(owner);
        }
    }

    /// <summary>A compiled NPC type. Any number of worlds and threads may share one.</summary>
    public sealed unsafe class Behavior : IDisposable
    {
        internal readonly BehaviorHandle Handle;

        /// <summary>Its name, and where its code came from.</summary>
        public BehaviorInfo Info { get; }

        Behavior(BehaviorHandle handle)
        {
            Handle = handle;
            Native.npcc_behavior_info(handle, out var info).Check();
            Info = new BehaviorInfo(handle, info);
        }

        /// <summary>Loads a name such as "guard" or "town/baker" from the output folder of npcc build.</summary>
        public static Behavior Load(string build, string name, LoadOptions options = null)
        {
            using (var pins = new Pins())
            {
                var pinned = (options ?? new LoadOptions()).Pin(pins);
                Native.npcc_behavior_load(build.Utf8(), name.Utf8(), &pinned, out var handle).Check();
                return new Behavior(handle);
            }
        }

        /// <summary>Loads the text of a .npc.json file, such as a TextAsset's.</summary>
        public static Behavior FromIr(string ir, LoadOptions options = null)
        {
            using (var pins = new Pins())
            {
                var pinned = (options ?? new LoadOptions()).Pin(pins);
                Native.npcc_behavior_from_ir(ir.Utf8(), &pinned, out var handle).Check();
                return new Behavior(handle);
            }
        }

        /// <summary>Worlds that it was added to keep what they need.</summary>
        public void Dispose() => Handle.Dispose();
    }
}
