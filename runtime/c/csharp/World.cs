// A world, its types, and the tick.
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Npcc
{
    /// <summary>Sets clear[i] for each of the first count rays that nothing blocks.</summary>
    public delegate void RayCaster(SightRay[] rays, bool[] clear, int count);

    /// <summary>
    /// NPCs, players and a level, advanced a sixtieth of a second at a time. Use it from one thread at a
    /// time. Each method is the function of that name in npcc.h, and throws NpccException where that fails.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        readonly WorldHandle handle;
        // Names last as long as the world, so each is made into a string once.
        readonly Dictionary<long, string> names = new Dictionary<long, string>();

        /// <summary>Counts the calls that may have moved columns.</summary>
        internal long Version { get; private set; }

        WorldHandle Changing { get { Version++; return handle; } }

        /// <summary>An empty world on endless flat ground. The seed decides every random().</summary>
        public World(ulong seed = 0) { Native.npcc_world_new(seed, out handle).Check(); }

        /// <inheritdoc/>
        public void Dispose()
        {
            // The recording ends first, since a call on another thread could put off freeing the world.
            if (sink.IsAllocated && Native.npcc_stop_recording(handle) != Status.Busy) ReleaseSink();
            Changing.Dispose();
        }

        internal string Name(IntPtr name)
        {
            string known;
            if (!names.TryGetValue((long)name, out known)) names[(long)name] = known = name.Text();
            return known;
        }

        /// <summary>How much the world holds and has done.</summary>
        public WorldInfo Info { get { Native.npcc_world_info(handle, out var info).Check(); return info; } }

        /// <summary>A hash of all that can affect a later tick. It reads every NPC.</summary>
        public ulong Hash() { Native.npcc_hash(handle, out var hash).Check(); return hash; }

        /// <summary>0, the default, is one thread for each core; with 1, none is started.</summary>
        public void SetThreads(uint threads) => Native.npcc_set_threads(handle, threads).Check();

        /// <summary>NPCs act in the order of their types and then of their spawning.</summary>
        public NpcType AddType(Behavior behavior)
        {
            Native.npcc_add_type(Changing, behavior.Handle, out var type).Check();
            return type;
        }

        /// <summary>A type's name, and where the code that it now runs came from.</summary>
        public BehaviorInfo TypeInfo(NpcType type)
        {
            Native.npcc_type_info(handle, type, out var info).Check();
            return new BehaviorInfo(this, info);
        }

        /// <summary>Makes a type's NPCs think in turns, unless something wakes them.</summary>
        public void SetThinkEvery(NpcType type, uint ticks) => Native.npcc_set_think_every(Changing, type, ticks).Check();

        /// <summary>Keeps only this many NPCs awake, the nearest to any player; null is no limit.</summary>
        public void SetAwakeLimit(int? limit) => Native.npcc_set_awake_limit(Changing, limit ?? -1).Check();

        /// <summary>Advances the world by a sixtieth of a second.</summary>
        public void Tick() => Native.npcc_tick(Changing).Check();

        /// <summary>
        /// Ticks with the game's physics for line of sight. If cast throws, the tick ends with every ray
        /// blocked and the exception is then thrown from here.
        /// </summary>
        public void Tick(RayCaster cast)
        {
            var call = Interlocked.Exchange(ref spareCall, null) ?? new RayCall { World = this };
            call.Cast = cast;
            var context = GCHandle.Alloc(call);
            try { Native.npcc_tick_with_rays(Changing, CastRaysPointer, GCHandle.ToIntPtr(context)).Check(); }
            finally { context.Free(); }
            call.Thrown?.Throw();
            spareCall = call;
        }

        RayCall spareCall;

        sealed class RayCall
        {
            public World World;
            public RayCaster Cast;
            public ExceptionDispatchInfo Thrown;
        }

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void CastRaysSignature(IntPtr context, SightRay* rays, byte* clear, UIntPtr count);

        static readonly CastRaysSignature CastRaysDelegate = CastRays;
        static readonly IntPtr CastRaysPointer = Marshal.GetFunctionPointerForDelegate(CastRaysDelegate);

        SightRay[] rays = new SightRay[0];
        bool[] clearRays = new bool[0];

        [MonoPInvokeCallback(typeof(CastRaysSignature))]
        static void CastRays(IntPtr context, SightRay* rays, byte* clear, UIntPtr count)
        {
            var call = (RayCall)GCHandle.FromIntPtr(context).Target;
            try { call.World.AnswerRays(call.Cast, rays, clear, checked((int)count)); }
            catch (Exception exception) { call.Thrown = ExceptionDispatchInfo.Capture(exception); }
        }

        void AnswerRays(RayCaster cast, SightRay* asked, byte* clear, int count)
        {
            if (rays.Length < count)
            {
                rays = new SightRay[2 * count];
                clearRays = new bool[2 * count];
            }
            for (var i = 0; i < count; i++) rays[i] = asked[i];
            Array.Clear(clearRays, 0, count);
            cast(rays, clearRays, count);
            for (var i = 0; i < count; i++) clear[i] = (byte)(clearRays[i] ? 1 : 0);
        }
    }
}
