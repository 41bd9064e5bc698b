// A logging camp, with sentries, workers and an intruder. The Rust and C hosts play the same ten seconds.
using System;
using Npcc;

static class Camp
{
    static int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("usage: camp BUILD");
            return 2;
        }
        try
        {
            using (var world = new World(seed: 7)) Play(world, args[0]);
            return 0;
        }
        catch (NpccException error)
        {
            Console.Error.WriteLine($"error: {error.Message}");
            return 1;
        }
    }

    static void Play(World world, string build)
    {
        var wall = new Box { Min = new Vec3(-6, 0, 4), Max = new Vec3(6, 3, 5) };
        using (var level = new Level(new LevelOptions { MinX = -30, MinZ = -30, MaxX = 30, MaxZ = 30, Boxes = new[] { wall } }))
            world.SetLevel(level);
        NpcType sentry = AddType(world, build, "sentry"), worker = AddType(world, build, "worker");
        Console.WriteLine($"code: {world.TypeInfo(sentry).Origin}".ToLowerInvariant());

        Field beat = world.Prop(sentry, "beat"), tree = world.Prop(worker, "tree");
        for (var x = -9; x <= 9; x += 6)
            world.Set(world.Spawn(sentry, new Vec3(x, 0, 0)), beat, new[] { new Vec3(x, 0, 12), new Vec3(x, 0, -4) });
        for (var x = -20; x < 20; x++)
            world.Set(world.Spawn(worker, new Vec3(x, 0, -2)), tree, new Vec3(x, 0, 8));
        var player = world.SpawnPlayer(new Vec3(-20, 0, 14));

        var attacks = 0;
        using (var step = new FixedStep())
        {
            for (var frame = 0; frame < 500; frame++)
            {
                world.SetPosition(player, new Vec3(frame / 16f - 20, 0, 14));
                if (frame == 100)
                {
                    world.AddBox(new Box { Min = new Vec3(6, 0, 4), Max = new Vec3(12, 3, 5) });
                    world.SendStimulus(new Vec3(0, 0, -8), 20, NoiseKind.Alarm);
                }
                for (var ticks = step.Advance(0.02).Ticks; ticks > 0; ticks--) attacks += Tick(world);
            }
        }
        Report(world, worker, attacks);
    }

    static NpcType AddType(World world, string build, string name)
    {
        using (var behavior = Behavior.Load(build, name)) return world.AddType(behavior);
    }

    // Runs one tick, and returns how many attacks struck.
    static int Tick(World world)
    {
        var attacks = 0;
        world.Tick();
        foreach (var happened in world.Events())
        {
            if (happened.Kind == EventKind.Attack) attacks++;
            if (happened.Kind == EventKind.ActionStart) world.FinishAction(happened.Token, ok: true);
        }
        return attacks;
    }

    // A renderer would read positions in the same way, every frame.
    static void Report(World world, NpcType worker, int attacks)
    {
        int felled = 0, beyondWall = 0;
        foreach (var batch in world.Batches(worker))
        {
            var logs = batch.Numbers(world.Fact(worker, "logs"));
            for (var lane = 0; lane < batch.Entities.Length; lane++)
            {
                if (batch.Entities[lane] == Entity.None) continue;
                felled += (int)logs[lane];
                if (batch.Z[lane] > 5) beyondWall++;
            }
        }
        Console.WriteLine($"ticks: {world.Info.NextTick}, attacks: {attacks}, logs: {felled}, beyond the wall: {beyondWall}");
        Console.WriteLine($"hash: {world.Hash():x16}");
    }
}
