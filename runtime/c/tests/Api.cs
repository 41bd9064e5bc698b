// The C# wrapper from C#: values cross both ways intact, and misuse throws instead of crashing.
// examples/hosts/check runs this, given builds of its behaviours and of their edited version.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using Npcc;

static class Api
{
    static string build, editedBuild;
    static World world;
    static NpcType sentry, worker, ogre;

    static void Main(string[] args)
    {
        build = args[0];
        editedBuild = args[1];
        foreach (var test in new Action[] { Loading, Values, Bodies, Actions, Rays, Columns, Frames, Levels, Doors, Shoves, Saves, Things, Recordings, Disposal })
        {
            // The objects that are left undisposed give their finalisers a test.
            using (world = new World())
            {
                sentry = world.AddType(Behavior.Load(build, "sentry"));
                worker = world.AddType(Behavior.Load(build, "worker"));
                ogre = world.AddType(Behavior.Load(build, "ogre"));
                GC.Collect();
                GC.WaitForPendingFinalizers();
                test();
            }
        }
        Console.WriteLine("the C# wrapper passes");
    }

    static void Expect(bool holds, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception($"the claim on line {line} is false");
    }

    static T Throws<T>(Action action) where T : Exception
    {
        try { action(); } catch (T exception) { return exception; }
        throw new Exception($"expected {typeof(T)}");
    }

    static Vec3 At(float x, float z) => new Vec3(x, 0, z);

    static void Loading()
    {
        var ir = File.ReadAllText(Path.Combine(build, "ogre.npc.json"));
        Expect(Behavior.FromIr(ir).Info.Origin == Origin.Compiled);
        Expect(Behavior.FromIr(ir, new LoadOptions { Cache = Path.Combine(build, "native") }).Info.Origin == Origin.Cached);
        var info = Behavior.FromIr(ir, new LoadOptions { Interpret = true }).Info;
        Expect(info.Name == "ogre" && info.Origin == Origin.Interpreted && info.Reason != "");
        var error = Throws<NpccException>(() => Behavior.Load(build, "garde-forêt"));
        Expect(error.Status == Status.Io && error.Message.Contains("garde-forêt"));
    }

    static void Values()
    {
        Entity guard = world.Spawn(sentry, At(0, 0)), hand = world.Spawn(worker, At(0, 0)), boss = world.Spawn(ogre, At(0, 0));
        Field beat = world.Prop(sentry, "beat"), blunt = world.Fact(worker, "blunt"), phase = world.Fact(ogre, "bossPhase");
        world.Set(guard, beat, new[] { At(1, 2), At(3, 4) });
        world.Set(hand, blunt, true);
        world.Set(boss, phase, "furious");
        Expect(((Vec3[])world.Get(guard, beat))[1].Z == 4 && (bool)world.Get(hand, blunt));
        Expect((string)world.Get(boss, phase) == "furious" && (float)world.Get(boss, world.Fact(ogre, "hp")) == 100);
        Expect(world.Facts(worker).Select(fact => fact.Key).SequenceEqual(new[] { "logs", "blunt" }));
        Expect(world.Props(sentry).Single().Value == beat);
        Expect(Throws<NpccException>(() => world.Set(hand, blunt, 3)).Status == Status.WrongType);
        Throws<InvalidCastException>(() => Expect((float)world.Get(hand, blunt) == 0));
    }

    static void Bodies()
    {
        Entity npc = world.Spawn(worker, At(0, 0)), player = world.SpawnPlayer(At(0, 0));
        Expect(npc.Id() == 0 && !npc.IsPlayer() && player.IsPlayer() && world.Players().Single() == player);
        world.SetPositions(new[] { npc, player }, new[] { At(1, 2), At(3, 4) });
        world.SetYaw(player, 1);
        world.SetVelocity(player, At(5, 6));
        var poses = new NpcPose[2];
        world.Poses(new[] { npc, player }, poses);
        Expect(poses[0].Position.Z == 2 && poses[1].Velocity.X == 5 && poses[1].Yaw == 1);
        world.SetAnimStates(npc, "walk", "wave");
        world.OverrideAnim(npc, "wave");
        world.SetAsleep(npc, true);
        world.Tick();
        Expect(world.Npc(npc).Anim == "wave" && !world.Npc(npc).Awake && world.Pose(npc).Position.X == 1);
        world.Remove(npc);
        Expect(!world.Contains(npc) && Throws<NpccException>(() => world.Pose(npc)).Status == Status.StaleEntity);
    }

    static void Actions()
    {
        var npc = world.Spawn(worker, At(0, 0));
        world.SetProfiling(true);
        for (var tick = 0; tick < 5 && world.Events().Length == 0; tick++) world.Tick();
        var start = world.Events().Single();
        Expect(start.Kind == EventKind.ActionStart && start.By == npc && start.Name == "chop" && (float)start["power"] == 2);
        Expect(world.OpenActions().Single().Token == start.Token && world.TaskPath(npc).Last() == "chopping");
        Expect(world.DecisionLog(npc).Last().Labels.Last() == "chopping");
        Expect(world.Profile().Any(timing => timing.Phase == "decide" && timing.Type == worker));
        world.FinishAction(npc, "chop", true);
        world.SendTrigger(npc, "dance");
        world.SendGetShared("alert", "ravens");
        world.Tick();
        Expect((float)world.Get(npc, world.Fact(worker, "logs")) == 1 && world.Ignored()[0].Index == 1);
        var answer = world.Events().Single(happened => happened.Kind == EventKind.SharedValue);
        Expect(answer.Name == "alert" && answer.Faction == "ravens" && float.IsNaN(answer.Number));
    }

    static void Rays()
    {
        Entity npc = world.Spawn(sentry, At(0, 0)), player = world.SpawnPlayer(At(0, 8));
        Expect(Throws<NpccException>(() => world.Tick((rays, clear, count) => world.Tick())).Status == Status.Busy);
        Expect(world.Npc(npc).MoveRule == "otherwise");
        world.Watch(npc);
        world.Tick((rays, clear, count) => clear[0] = count == 1 && rays[0].Target == player && rays[0].To.Z == 8);
        Expect(world.Npc(npc).MoveRule == "chase" && world.Explanation().Contains("chase") && world.QueryReports(npc) == "[]");
    }

    static void Columns()
    {
        for (var i = 0; i < 300; i++) world.Set(world.Spawn(worker, At(i, 0)), world.Prop(worker, "tree"), At(0, i));
        var batch = world.Batches(worker)[1];
        Expect(batch.X[4] == 260 && batch.Points(world.Prop(worker, "tree"))[2][4] == 260);
        Expect(batch.Words(world.Fact(worker, "blunt")).Word(4) == 0);
        Throws<ArgumentOutOfRangeException>(() => Expect(batch.X[44] == 0));
        world.SetPosition(batch.Entities[4], At(7, 0));
        world.Set(batch.Entities[4], world.Fact(worker, "blunt"), true);
        Expect(batch.X[4] == 7 && batch.Words(world.Fact(worker, "blunt")).Word(4) != 0);
        world.Tick();
        Throws<InvalidOperationException>(() => Expect(batch.X[0] == 0));
    }

    static void Frames()
    {
        for (var i = 0; i < 300; i++) world.Spawn(sentry, At(i % 20, i / 20));
        Entity player = world.SpawnPlayer(At(9, 20)), first = world.Npcs()[0];
        var leg = world.Fact(sentry, "leg");
        var batches = new List<Batch>();
        var events = new List<NpcEvent>(1000);
        RayCaster cast = (rays, clear, count) => { for (var i = 0; i < count; i++) clear[i] = true; };
        int seen = 0;
        Action frames = () =>
        {
            for (var frame = 0; frame < 200; frame++)
            {
                world.SetPosition(player, At(frame % 20, 16));
                world.Tick(cast);
                world.Events(events);
                seen += events.Count + world.Ignored().Length;
                world.Batches(sentry, batches);
                world.Set(first, leg, world.Get(first, leg));
                Expect(batches.Count == 2 && batches[0].X[0] == world.Pose(first).Position.X && world.Npc(first).Awake);
                Expect(batches[1].Numbers(leg).Length == 44);
            }
        };
        frames();
        var before = GC.GetAllocatedBytesForCurrentThread();
        seen = 0;
        frames();
        Expect(GC.GetAllocatedBytesForCurrentThread() == before && seen > 0);
    }

    static void Levels()
    {
        var torch = new LevelLight { Name = "torch", Position = At(0.5f, 0.5f), Radius = 2 };
        world.SetLevel(new Level(new LevelOptions { Tiles = new byte[,] { { 0, 1, 0 }, { 0, 0, 0 } }, Lights = new[] { torch } }));
        Vec3 from = At(0.5f, 0.5f), to = At(2.5f, 0.5f);
        Expect(!world.LineOfSight(from, to) && world.FloorAt(to) == 0 && world.FloorAt(At(1.5f, 0.5f)) == null);
        Expect(world.LightAt(from) == 1);
        world.SetLit(world.LightNamed("torch"), false);
        Expect(world.LightAt(from) == 0);
        var door = world.AddBox(new Box { Min = At(1, 1), Max = new Vec3(2, 3, 2) });
        Expect(!world.FindRoute(Body.Person, from, to).Found);
        var link = world.AddLink(new Link { From = to, To = from, BothWays = true });
        Expect(world.FindRoute(Body.Person, from, to).Waypoints.Any(waypoint => waypoint.ByLink));
        world.RemoveLink(link);
        world.RemoveBox(door);
        Expect(world.FindRoute(Body.Person, from, to).Length > 2);

        var corners = new[] { new Vec3(0, 0, 200), new Vec3(900, 0, 200), new Vec3(0, 900, 200) };
        world.SetLevel(new Level(new LevelOptions { Vertices = corners, Indices = new[] { 0, 1, 2 }, Scale = 0.01f, Axes = "y,z,x", Navmesh = true }));
        Expect(world.FloorAt(new Vec3(2, 5, 2)) == 2);

        var file = Path.Combine(build, "floor.obj");
        File.WriteAllText(file, "v 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2 3\nsurf 0 1 0 1");
        Expect(new Level(new LevelOptions { File = file }).Warnings.Contains("curved surfaces are left out"));
        world.SetLevel(new Level(new LevelOptions { File = file, Scale = 2 }));
        Expect(world.FloorAt(At(15, 1)) == 0 && world.FloorAt(At(15, 9)) == null);

        file = Path.Combine(build, "floor.map");
        File.WriteAllText(file, "type octile\nheight 1\nwidth 2\nmap\n..\n");
        Expect(new Level(new LevelOptions { File = file, Scale = 2 }).Warnings.Contains("no effect without a mesh"));
    }

    static void Doors()
    {
        Func<float, float, Box> wall = (from, to) => new Box { Min = At(from, 4), Max = new Vec3(to, 3, 4.5f) };
        world.SetLevel(new Level(new LevelOptions
        {
            MinX = -9, MinZ = -2, MaxX = 9, MaxZ = 9,
            Boxes = new[] { wall(-9, -1), wall(1, 9) },
            BoxBlocks = new[] { Blocks.Movement },
            Links = new[] { new Link { From = At(5, 3), To = At(5, 6) } },
            LinkKinds = new[] { "vault" },
            Doors = new[] { new LevelDoor { Name = "gate", Bounds = wall(-1, 1) } },
            Areas = new[] { new LevelArea { Kind = "mud", Bounds = new Box { Min = At(-2, 6), Max = new Vec3(2, 1, 9) } } },
        }));
        Func<float, bool> seesAcross = x => world.LineOfSight(new Vec3(x, 1, 0), new Vec3(x, 1, 8));
        Expect(seesAcross(-5) && !seesAcross(5));
        Expect(world.AreaAt(At(0, 7)) == "mud" && world.AreaAt(At(0, 0)) == null);
        Expect(!world.FindRoute(Body.Person, At(5, 0), At(5, 8)).Found);

        var type = world.AddType(Behavior.Load(build, "porter"));
        Entity porter = world.Spawn(type, At(0, 0)), gate = world.DoorNamed("gate");
        world.Set(porter, world.Prop(type, "post"), At(0, 8));
        for (var tick = 0; tick < 200 && world.Events().Length == 0; tick++) world.Tick();
        Expect((Entity)world.Events().Single()["door"] == gate && world.NpcCrossing(porter).Value.Door == gate);
        world.FinishAction(porter, "knock", true);
        world.Tick();
        var opened = world.Events().Single();
        Expect(opened.Kind == EventKind.Door && opened.Name == "gate" && opened.By == porter && world.Door(gate).Open);
        for (var tick = 0; tick < 300; tick++) world.Tick();
        Expect(world.NpcCrossing(porter) == null && world.SetDoor(gate, false) && !world.Door(gate).Open);
    }

    static void Shoves()
    {
        var npc = world.Spawn(worker, At(0, 0));
        world.Push(npc, new Vec3(6, 0, 0));
        world.Tick();
        Expect(world.Pose(npc).Position.X > 0.05f);
        Throws<NpccException>(() => world.Push(npc, new Vec3(float.NaN, 0, 0)));
    }

    static void Saves()
    {
        var npc = world.Spawn(worker, At(9, 9));
        world.Tick();
        var hash = world.Hash();
        var save = new Snapshot(world.Snapshot(new byte[] { 4, 2 }).ToBytes());
        var checkpoint = new Checkpoint();
        world.Checkpoint(checkpoint);
        world.Tick();
        world.RollBack(checkpoint);
        Expect(Throws<NpccException>(() => new World().RollBack(checkpoint)).Message.Contains("another world"));
        Expect(world.Hash() == hash && save.NextTick == 1 && save.HostData()[1] == 2 && save.TypeNames()[2] == "ogre");

        string[] losses;
        var arrived = world.PutNpc(worker, world.TakeNpc(npc), out losses);
        Expect(losses.Length == 0 && !world.Contains(npc) && world.ChangeType(arrived, sentry).Length > 0);
        Expect(world.Restore(save).Losses.Length == 0 && world.Hash() == hash && world.Npcs().Single() == npc);
        Expect(world.Reload(worker, Behavior.Load(editedBuild, "worker")).Any(loss => loss.Contains("blunt")));
    }

    static void Things()
    {
        var behaviors = new[] { Behavior.Load(build, "woods/tree"), Behavior.Load(build, "woods/woodcutter") };
        var types = behaviors.Select(world.AddType).ToArray();
        Expect(world.ReloadAll(types, behaviors).Length == 0 && world.IsThing(types[0]) && !world.IsThing(types[1]));
        var ent = world.SpawnPlayerAs(types[0], At(0, 0));
        var woodcutter = world.Spawn(types[1], At(0, 0));
        world.Tick();
        Expect(world.TypeOf(ent) == types[0] && world.TypeOf(world.SpawnPlayer(At(9, 9))) == null);
        Expect((Entity)world.Answer(woodcutter, "tree") == ent && world.Claims().Single().Holder == woodcutter);

        Throws<NpccException>(() => world.SendMessage(ent, "chop", 0, new Dictionary<string, Value> { ["tool"] = "fork" }));
        world.SendMessage(ent, "chop", woodcutter, new Dictionary<string, Value> { ["amount"] = 3, ["tool"] = "saw" });
        world.Tick();
        var events = world.Events();
        Expect(events[0].Kind == EventKind.Gone && events[1].Kind == EventKind.Message && (string)events[1]["tool"] == "axe");
    }

    static void Recordings()
    {
        world.SetName(world.Spawn(worker, At(0, 0)), "Zoë");
        string streamed = Path.GetTempFileName(), saved = Path.GetTempFileName();
        var stream = new MemoryStream();
        using (var twin = new World())
        {
            twin.RecordToFile(streamed);
            twin.Tick();
        }
        using (var twin = new World())
        {
            twin.RecordTo(stream);
            GC.Collect();
            twin.Tick();
            twin.StopRecording();
        }
        Expect(stream.Length > 0 && File.ReadAllBytes(streamed).Take(100).SequenceEqual(stream.ToArray().Take(100)));

        world.RecordTo(stream);
        Expect(Throws<NpccException>(() => world.RecordRecent(1)).Status == Status.Recording);
        stream.Dispose();
        world.Tick();
        Expect(!world.IsRecording);
        Throws<ObjectDisposedException>(world.StopRecording);

        world.RecordRecent(1);
        world.Tick();
        world.SaveRecent(saved);
        Expect(world.IsRecording && File.ReadAllBytes(saved).SequenceEqual(world.RecentRecording()));
        File.Delete(streamed);
        File.Delete(saved);
    }

    static void Disposal()
    {
        world.Spawn(worker, At(0, 0));
        var column = world.Batches(worker)[0].X;
        world.Dispose();
        Throws<ObjectDisposedException>(() => world.Tick());
        Throws<InvalidOperationException>(() => Expect(column[0] == 0));
    }
}
