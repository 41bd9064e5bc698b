// Loads its own assembly again as Godot loads a game's: from memory, into a context that is later unloaded.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Npcc;

static class Engine
{
    static void Main(string[] args)
    {
        var context = PlayFromMemory(args[0]);
        for (var attempt = 0; attempt < 20 && context.IsAlive; attempt++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        if (context.IsAlive) throw new Exception("the wrapper keeps its assembly from being unloaded");

        var options = new LoadOptions();
        options.Link(npcc_linked_behaviors());
        using (var sentry = Behavior.Load(args[0], "sentry", options))
            if (sentry.Info.Origin != Origin.Linked) throw new Exception($"the code is {sentry.Info.Origin}");
        Console.WriteLine("the C# wrapper loads from memory, unloads, and finds linked code");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference PlayFromMemory(string build)
    {
        var context = new AssemblyLoadContext("game", isCollectible: true);
        var game = context.LoadFromStream(new MemoryStream(File.ReadAllBytes(typeof(Engine).Assembly.Location)));
        game.GetType(nameof(Engine)).GetMethod(nameof(Play)).Invoke(null, new object[] { build });
        context.Unload();
        return new WeakReference(context);
    }

    public static void Play(string build)
    {
        using (var world = new World())
        using (var sentry = Behavior.Load(build, "sentry"))
        {
            world.Spawn(world.AddType(sentry), new Vec3());
            world.Tick((rays, clear, count) => { });
        }
    }

    [DllImport("behaviors")]
    static extern IntPtr npcc_linked_behaviors();
}
