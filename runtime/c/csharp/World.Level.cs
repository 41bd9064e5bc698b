// A world's level: setting it, editing it and asking it questions.
namespace Npcc
{
    public partial struct Body
    {
        /// <summary>A body of human size.</summary>
        public static Body Person => new Body { Radius = 0.35f, Height = 1.8f };
    }

    /// <summary>A way from one place to another.</summary>
    public struct Route
    {
        /// <summary>If false, the route ends at the reachable place nearest to the goal.</summary>
        public bool Found;
        /// <summary>In metres.</summary>
        public float Length;
        /// <summary>From the start to the end.</summary>
        public Waypoint[] Waypoints;
    }

    public sealed unsafe partial class World
    {
        /// <summary>Puts the world in a copy of a level, or with null on endless flat ground.</summary>
        public void SetLevel(Level level) =>
            (level == null ? Native.npcc_clear_level(Changing) : Native.npcc_set_level(Changing, level.Handle)).Check();

        /// <summary>Adds a box, such as a fallen tree. NPCs whose routes it may cross find new ones.</summary>
        public BoxId AddBox(Box box) { Native.npcc_add_box(Changing, &box, out var id).Check(); return id; }

        /// <summary>Removes a box, whether it was added or came with the level.</summary>
        public void RemoveBox(BoxId id) => Native.npcc_remove_box(Changing, id).Check();

        /// <summary>Adds a ladder, a jump or a drop.</summary>
        public LinkId AddLink(Link link) { Native.npcc_add_link(Changing, &link, out var id).Check(); return id; }

        /// <summary>Removes a link. An NPC that is on it gets to its end.</summary>
        public void RemoveLink(LinkId id) => Native.npcc_remove_link(Changing, id).Check();

        /// <summary>Adds a light, for sight and for stealthy routes.</summary>
        public LightId AddLight(LevelLight light)
        {
            using (var pins = new Pins())
            {
                var pinned = light.Pin(pins);
                Native.npcc_add_light(Changing, &pinned, out var id).Check();
                return id;
            }
        }

        /// <summary>Replaces a light, to move or dim it.</summary>
        public void SetLight(LightId id, LevelLight light)
        {
            using (var pins = new Pins())
            {
                var pinned = light.Pin(pins);
                Native.npcc_set_light(Changing, id, &pinned).Check();
            }
        }

        /// <summary>Lights or douses a light.</summary>
        public void SetLit(LightId id, bool lit) => Native.npcc_set_lit(Changing, id, lit).Check();

        /// <summary>Removes a light.</summary>
        public void RemoveLight(LightId id) => Native.npcc_remove_light(Changing, id).Check();

        /// <summary>The first light with this name, or None.</summary>
        public LightId LightNamed(string name) { Native.npcc_light_named(handle, name.Utf8(), out var id).Check(); return id; }

        /// <summary>Finds a route at once, however long that takes.</summary>
        public Route FindRoute(Body body, Vec3 from, Vec3 to)
        {
            Native.npcc_find_route(handle, &body, from, to, out var route).Check();
            var waypoints = route.Waypoints;
            var copy = Interop.Copy(this, route.WaypointCount, i => waypoints[i]);
            return new Route { Found = route.Found, Length = route.Length, Waypoints = copy };
        }

        /// <summary>The height of the floor under a point; null inside a wall or over a void.</summary>
        public float? FloorAt(Vec3 position)
        {
            Native.npcc_floor_at(handle, position, out var height).Check();
            return float.IsNaN(height) ? (float?)null : height;
        }

        /// <summary>The ambient light plus that of every lit light in range.</summary>
        public float LightAt(Vec3 position) { Native.npcc_light_at(handle, position, out var light).Check(); return light; }

        /// <summary>Whether nothing solid lies between two points.</summary>
        public bool LineOfSight(Vec3 from, Vec3 to)
        {
            Native.npcc_line_of_sight(handle, from, to, out var clear).Check();
            return clear;
        }

        /// <summary>The points that an NPC has yet to walk to.</summary>
        public Vec3[] NpcRoute(Entity npc)
        {
            Native.npcc_npc_route(handle, npc, out Vec3* points, out var count).Check();
            return Interop.Copy(this, count, i => points[i]);
        }

        /// <summary>How many steps of route search a tick may take; null grows with the population.</summary>
        public void SetRouteBudget(uint? steps) => Native.npcc_set_route_budget(handle, steps ?? 0).Check();

        /// <summary>How many NPCs are waiting for a route.</summary>
        public uint WaitingForRoutes() { Native.npcc_waiting_for_routes(handle, out var count).Check(); return count; }
    }
}
