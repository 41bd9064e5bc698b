// Things, players with facts, finds, claims, and messages with a payload.
using System;
using System.Collections.Generic;

namespace Npcc
{
    /// <summary>A place that an NPC holds on an entity.</summary>
    public struct Claim
    {
        /// <summary>The claim's name.</summary>
        public string Name;
        /// <summary>The NPC whose find took it, and that find's answer.</summary>
        public Entity Holder, Entity;
        /// <summary>The place's number, from 0.</summary>
        public int Place;
        /// <summary>Whether the holder is taken under that name too.</summary>
        public bool Both;
    }

    public sealed unsafe partial class World
    {
        /// <summary>Whether a type was made with thing. Things are spawned, read and removed as NPCs are.</summary>
        public bool IsThing(NpcType type)
        {
            Native.npcc_is_thing(handle, type, out var isThing).Check();
            return isThing;
        }

        /// <summary>The type of an NPC, a thing or a player. A player without facts has none.</summary>
        public NpcType? TypeOf(Entity entity)
        {
            Native.npcc_type_of(handle, entity, out var type).Check();
            return type == 0 ? (NpcType?)null : type;
        }

        /// <summary>Adds a player that has the traits, facts and props of a type of thing.</summary>
        public Entity SpawnPlayerAs(NpcType type, Vec3 position, float yaw = 0)
        {
            Native.npcc_spawn_player_as(Changing, type, position, yaw, out var player).Check();
            return player;
        }

        /// <summary>Sends a message that a behaviour declares. Fields that are left out take their defaults.</summary>
        public void SendMessage(Entity to, string name, Entity by = 0, IReadOnlyDictionary<string, Value> fields = null)
        {
            using (var pins = new Pins())
            {
                var arguments = new List<NpccArgument>();
                if (fields != null)
                    foreach (var field in fields)
                        arguments.Add(new NpccArgument { Name = pins.Add(field.Key), Value = field.Value.Pin(pins) });
                var first = (NpccArgument*)pins.Add(arguments.ToArray());
                Native.npcc_send_message(handle, to, name.Utf8(), by, first, (UIntPtr)arguments.Count).Check();
            }
        }

        /// <summary>An NPC's answer to a query: a point, or for a find an entity. With none, it is the entity 0.</summary>
        public Value Answer(Entity npc, string query)
        {
            Native.npcc_answer(handle, npc, query.Utf8(), out var answer).Check();
            return Value.From(this, answer);
        }

        /// <summary>Every place that is held, in the order of its holders.</summary>
        public Claim[] Claims()
        {
            Native.npcc_claims(handle, (UIntPtr)sizeof(NpccClaim), out NpccClaim* claims, out var count).Check();
            return Interop.Copy(this, count, i => new Claim
            {
                Name = Name(claims[i].Name),
                Holder = claims[i].Holder,
                Entity = claims[i].Entity,
                Place = (int)claims[i].Place,
                Both = claims[i].Both,
            });
        }
    }
}
