// Areas, doors, and the boxes and links that only some NPCs mind.
using System;

namespace Npcc
{
    /// <summary>Ground of some kind, such as mud or a road: every floor inside a box.</summary>
    public struct LevelArea
    {
        /// <summary>As types list it in movement.areas.</summary>
        public string Kind;
        /// <summary>Where two overlap, the later one counts.</summary>
        public Box Bounds;

        internal NpccArea Pin(Pins pins) => new NpccArea { Kind = pins.Add(Kind), Bounds = Bounds };
    }

    /// <summary>A wall while it is shut, and nothing while it is open.</summary>
    public struct LevelDoor
    {
        /// <summary>For World.DoorNamed, and in events.</summary>
        public string Name;
        /// <summary>What a type must list in crossings to go through it while it is shut. Null means "door".</summary>
        public string Kind;
        /// <summary>What it fills while it is shut.</summary>
        public Box Bounds;
        /// <summary>Whether it is open.</summary>
        public bool Open;

        internal NpccDoor Pin(Pins pins) =>
            new NpccDoor { Name = pins.Add(Name), Kind = pins.Add(Kind), Bounds = Bounds, Open = Open };
    }

    /// <summary>A link with a kind, or a shut door, that an NPC's route has reached.</summary>
    public struct Crossing
    {
        /// <summary>As the NPC's type lists it.</summary>
        public string Kind;
        /// <summary>None on a link.</summary>
        public Entity Door;
        /// <summary>The near end and the far end.</summary>
        public Vec3 From, To;
        /// <summary>Whether the body has left the near end.</summary>
        public bool HasSetOut;
    }

    public sealed unsafe partial class World
    {
        /// <summary>Adds an area, on top of any others. NPCs whose routes it may change find new ones.</summary>
        public AreaId AddArea(LevelArea area)
        {
            using (var pins = new Pins())
            {
                var pinned = area.Pin(pins);
                Native.npcc_add_area(Changing, (UIntPtr)sizeof(NpccArea), &pinned, out var id).Check();
                return id;
            }
        }

        /// <summary>Removes an area, whether it was added or came with the level.</summary>
        public void RemoveArea(AreaId id) => Native.npcc_remove_area(Changing, id).Check();

        /// <summary>The kind of the topmost area at a point; null on plain floor.</summary>
        public string AreaAt(Vec3 position) { Native.npcc_area_at(handle, position, out var kind).Check(); return Name(kind); }

        /// <summary>Adds a box that may stop only sight, as smoke does, or only movement, as glass does.</summary>
        public BoxId AddBox(Box box, Blocks blocks)
        {
            Native.npcc_add_box_blocking(Changing, &box, (uint)blocks, out var id).Check();
            return id;
        }

        /// <summary>Adds a link that exists only for the types that list its kind in crossings.</summary>
        public LinkId AddLink(Link link, string kind)
        {
            Native.npcc_add_link_of_kind(Changing, &link, kind.Utf8(), out var id).Check();
            return id;
        }

        /// <summary>The door with this name, or None. Look it up again after SetLevel.</summary>
        public Entity DoorNamed(string name) { Native.npcc_door_named(handle, name.Utf8(), out var door).Check(); return door; }

        /// <summary>A door as it is now.</summary>
        public LevelDoor Door(Entity door)
        {
            Native.npcc_door(handle, door, (UIntPtr)sizeof(NpccDoor), out var it).Check();
            return new LevelDoor { Name = Name(it.Name), Kind = Name(it.Kind), Bounds = it.Bounds, Open = it.Open };
        }

        /// <summary>Opens or shuts a door, and says whether it now is as asked. It does not shut on anyone.</summary>
        public bool SetDoor(Entity door, bool open) { Native.npcc_set_door(Changing, door, open, out var done).Check(); return done; }

        /// <summary>The crossing that an NPC's move is waiting for, or null.</summary>
        public Crossing? NpcCrossing(Entity npc)
        {
            Native.npcc_npc_crossing(handle, npc, (UIntPtr)sizeof(NpccCrossing), out var it).Check();
            if (it.Kind == IntPtr.Zero) return null;
            return new Crossing { Kind = Name(it.Kind), Door = it.Door, From = it.From, To = it.To, HasSetOut = it.HasSetOut };
        }
    }
}
