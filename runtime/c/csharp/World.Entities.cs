// Spawning and moving entities, and their facts and props.
using System;
using System.Collections.Generic;

namespace Npcc
{
    public sealed unsafe partial class World
    {
        /// <summary>Adds an NPC or a thing with its type's default facts and props. Yaw 0 faces +Z, and pi/2 +X.</summary>
        public Entity Spawn(NpcType type, Vec3 position, float yaw = 0)
        {
            Native.npcc_spawn(Changing, type, position, yaw, out var npc).Check();
            return npc;
        }

        /// <summary>Adds something for NPCs to see and refer to, which the game moves.</summary>
        public Entity SpawnPlayer(Vec3 position, float yaw = 0)
        {
            Native.npcc_spawn_player(Changing, position, yaw, out var player).Check();
            return player;
        }

        /// <summary>Removes an NPC, a thing or a player. Its open host actions are cancelled on the next tick.</summary>
        public void Remove(Entity entity) => Native.npcc_remove(Changing, entity).Check();

        /// <summary>Whether the entity is in this world.</summary>
        public bool Contains(Entity entity) { Native.npcc_contains(handle, entity, out var found).Check(); return found; }

        /// <summary>Every NPC and thing: by type, and then in spawn order.</summary>
        public Entity[] Npcs()
        {
            Native.npcc_npcs(handle, out Entity* npcs, out var count).Check();
            return Interop.Copy(this, count, i => npcs[i]);
        }

        /// <summary>Every player, in spawn order.</summary>
        public Entity[] Players()
        {
            Native.npcc_players(handle, out Entity* players, out var count).Check();
            return Interop.Copy(this, count, i => players[i]);
        }

        /// <summary>The pose of an NPC, a thing or a player.</summary>
        public NpcPose Pose(Entity entity) { Native.npcc_pose(handle, entity, out var pose).Check(); return pose; }

        /// <summary>Fills poses with those of the entities, in one call.</summary>
        public void Poses(Entity[] entities, NpcPose[] poses)
        {
            if (poses.Length < entities.Length) throw new ArgumentException("too short", nameof(poses));
            fixed (Entity* from = entities)
            fixed (NpcPose* to = poses)
                Native.npcc_poses(handle, from, entities.Count(), to).Check();
        }

        /// <summary>Moves a player or a thing, or teleports an NPC.</summary>
        public void SetPosition(Entity entity, Vec3 position) => Native.npcc_set_position(handle, entity, position).Check();

        /// <summary>Moves all the entities in one call, or none if any is refused.</summary>
        public void SetPositions(Entity[] entities, Vec3[] positions)
        {
            if (positions.Length < entities.Length) throw new ArgumentException("too short", nameof(positions));
            fixed (Entity* who = entities)
            fixed (Vec3* to = positions)
                Native.npcc_set_positions(handle, who, to, entities.Count()).Check();
        }

        /// <summary>Turns a player or an NPC, in radians.</summary>
        public void SetYaw(Entity entity, float yaw) => Native.npcc_set_yaw(handle, entity, yaw).Check();

        /// <summary>Sets a player's vel, or the velocity that an NPC accelerates from.</summary>
        public void SetVelocity(Entity entity, Vec3 velocity) => Native.npcc_set_velocity(handle, entity, velocity).Check();

        /// <summary>Shoves an NPC, in metres a second. The shove adds to its walking, and dies away by its drag.</summary>
        public void Push(Entity npc, Vec3 velocity) => Native.npcc_push(handle, npc, velocity).Check();

        /// <summary>When the game moves an NPC, its velocity and yaw after a tick are the ones it wants.</summary>
        public void SetHostMoved(Entity npc, bool hostMoved) => Native.npcc_set_host_moved(handle, npc, hostMoved).Check();

        /// <summary>Scales the range at which an entity is seen. It starts at 1.</summary>
        public void SetVisibility(Entity entity, float scale) => Native.npcc_set_visibility(handle, entity, scale).Check();

        /// <summary>Asleep, an NPC neither senses, thinks nor moves, and its host actions are cancelled.</summary>
        public void SetAsleep(Entity npc, bool asleep) => Native.npcc_set_asleep(Changing, npc, asleep).Check();

        /// <summary>Makes an NPC report this animation whatever it picks, until called with null.</summary>
        public void OverrideAnim(Entity npc, string state) => Native.npcc_override_anim(handle, npc, state.Utf8()).Check();

        /// <summary>Names the states that an NPC's animator has.</summary>
        public void SetAnimStates(Entity npc, params string[] states)
        {
            using (var pins = new Pins())
                Native.npcc_set_anim_states(handle, npc, (IntPtr*)pins.Add(states), states.Count()).Check();
        }

        /// <summary>The handle of a fact, own or shared. Look it up once and keep it.</summary>
        public Field Fact(NpcType type, string name)
        {
            Native.npcc_fact(handle, type, name.Utf8(), out var field).Check();
            return field;
        }

        /// <summary>The handle of a prop, which may be faction, group or role.</summary>
        public Field Prop(NpcType type, string name)
        {
            Native.npcc_prop(handle, type, name.Utf8(), out var field).Check();
            return field;
        }

        /// <summary>All of a type's facts, by name.</summary>
        public KeyValuePair<string, Field>[] Facts(NpcType type)
        {
            Native.npcc_facts(handle, type, out NpccNamedField* fields, out var count).Check();
            return Named(fields, count);
        }

        /// <summary>All of a type's props, by name.</summary>
        public KeyValuePair<string, Field>[] Props(NpcType type)
        {
            Native.npcc_props(handle, type, out NpccNamedField* fields, out var count).Check();
            return Named(fields, count);
        }

        KeyValuePair<string, Field>[] Named(NpccNamedField* fields, UIntPtr count) =>
            Interop.Copy(this, count, i => new KeyValuePair<string, Field>(Name(fields[i].Name), fields[i].Field));

        /// <summary>An NPC's value of a fact or prop.</summary>
        public Value Get(Entity npc, Field field)
        {
            Native.npcc_get(handle, npc, field, out var value).Check();
            return Value.From(this, value);
        }

        /// <summary>Writes an NPC's fact or prop.</summary>
        public void Set(Entity npc, Field field, Value value) => value.WriteTo(handle, npc, field).Check();

        /// <summary>A faction fact's value, or with no faction a world fact's.</summary>
        public float SharedFact(string fact, string faction = null)
        {
            Native.npcc_shared_fact(handle, fact.Utf8(), faction.Utf8(), out var value).Check();
            return value;
        }
    }
}
