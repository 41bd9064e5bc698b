// Messages in, and events out.
using System;
using System.Collections.Generic;

namespace Npcc
{
    /// <summary>Something that happened on a tick. Its EventKind says which fields tell of it.</summary>
    public struct NpcEvent
    {
        public EventKind Kind;
        public NoiseKind Noise;
        public Entity By, Target;
        public Token Token;
        public Vec3 Position;
        public float Number;
        public string Name, Faction;
        internal KeyValuePair<string, Value>[] arguments;

        /// <summary>A host action's arguments as they are declared, or a message's fields by name.</summary>
        public IReadOnlyList<KeyValuePair<string, Value>> Arguments => arguments;

        /// <summary>A host action's argument, or a message's field.</summary>
        public Value this[string argument]
        {
            get
            {
                foreach (var pair in arguments) if (pair.Key == argument) return pair.Value;
                throw new KeyNotFoundException($"{Name} has no argument {argument}");
            }
        }
    }

    /// <summary>A host action that has started and not ended.</summary>
    public struct OpenAction
    {
        /// <summary>The NPC that waits for it.</summary>
        public Entity Npc;
        /// <summary>What to answer with.</summary>
        public Token Token;
        /// <summary>Its name in hostActions.</summary>
        public string Name;
    }

    /// <summary>A message that had no effect.</summary>
    public struct IgnoredMessage
    {
        /// <summary>Its place among the messages sent before that tick.</summary>
        public int Index;
        /// <summary>What was wrong with it.</summary>
        public string Reason;
    }

    public sealed unsafe partial class World
    {
        /// <summary>The last tick's events. The world may be changed while they are handled.</summary>
        public NpcEvent[] Events()
        {
            Native.npcc_events(handle, out NpccEvent* events, out var count).Check();
            return count == UIntPtr.Zero ? Array.Empty<NpcEvent>() : Events(events, count);
        }

        /// <summary>Likewise, refilling a list. Only arguments and shared facts' names are allocated.</summary>
        public void Events(List<NpcEvent> events)
        {
            Native.npcc_events(handle, out NpccEvent* lent, out var count).Check();
            events.Clear();
            for (var i = 0; i < (int)count; i++) events.Add(Event(lent + i));
            GC.KeepAlive(this);
        }

        NpcEvent[] Events(NpccEvent* events, UIntPtr count) => Interop.Copy(this, count, i => Event(events + i));

        NpcEvent Event(NpccEvent* lent) => new NpcEvent
        {
            Kind = lent->Kind, Noise = lent->Noise, By = lent->By, Target = lent->Target,
            Token = lent->Token, Position = lent->Position, Number = lent->Number,
            // A shared fact's name is the game's own text, and is only lent.
            Name = lent->Kind == EventKind.SharedValue ? lent->Name.Text() : Name(lent->Name),
            Faction = lent->Faction.Text(),
            arguments = lent->ArgumentCount == UIntPtr.Zero
                ? Array.Empty<KeyValuePair<string, Value>>()
                : Arguments(lent->Arguments, lent->ArgumentCount),
        };

        KeyValuePair<string, Value>[] Arguments(NpccArgument* arguments, UIntPtr count) => Interop.Copy(this, count,
            i => new KeyValuePair<string, Value>(Name(arguments[i].Name), Value.From(this, arguments[i].Value)));

        /// <summary>Every host action that waits for an answer.</summary>
        public OpenAction[] OpenActions()
        {
            Native.npcc_open_actions(handle, out NpccOpenAction* actions, out var count).Check();
            return Actions(actions, count);
        }

        OpenAction[] Actions(NpccOpenAction* actions, UIntPtr count) => Interop.Copy(this, count,
            i => new OpenAction { Npc = actions[i].Npc, Token = actions[i].Token, Name = Name(actions[i].Name) });

        /// <summary>The messages that the last tick ignored.</summary>
        public IgnoredMessage[] Ignored()
        {
            Native.npcc_ignored(handle, out NpccIgnored* ignored, out var count).Check();
            return count == UIntPtr.Zero ? Array.Empty<IgnoredMessage>() : Ignored(ignored, count);
        }

        IgnoredMessage[] Ignored(NpccIgnored* ignored, UIntPtr count) => Interop.Copy(this, count,
            i => new IgnoredMessage { Index = (int)ignored[i].Index, Reason = ignored[i].Reason.Text() });

        /// <summary>Answers a host action. A late answer is ignored.</summary>
        public void FinishAction(Token token, bool ok) => Native.npcc_finish_action(handle, token, ok).Check();

        /// <summary>Answers an NPC's open host action by its name.</summary>
        public void FinishAction(Entity npc, string name, bool ok) =>
            Native.npcc_finish_named_action(handle, npc, name.Utf8(), ok).Check();

        /// <summary>Sounds a noise that carries loudness metres.</summary>
        public void SendStimulus(Vec3 position, float loudness, NoiseKind kind = NoiseKind.Noise) =>
            Native.npcc_send_stimulus(handle, position, loudness, (uint)kind).Check();

        /// <summary>Sets event.damaged. The amounts of one tick add up.</summary>
        public void SendDamaged(Entity npc, Entity by, float amount) => Native.npcc_send_damaged(handle, npc, by, amount).Check();

        /// <summary>Sets event.talked.</summary>
        public void SendTalk(Entity npc, Entity by) => Native.npcc_send_talk(handle, npc, by).Check();

        /// <summary>Sets event.witnessed.</summary>
        public void SendWitnessed(Entity npc, Entity who, Vec3 position) =>
            Native.npcc_send_witnessed(handle, npc, who, position).Check();

        /// <summary>Changes a faction fact, or with a null faction a world fact.</summary>
        public void SendMergeShared(string fact, string faction, Merge merge, float number) =>
            Native.npcc_send_merge_shared(handle, fact.Utf8(), faction.Utf8(), (uint)merge, number).Check();

        /// <summary>Asks for a shared fact's value at the end of the next tick, as an event.</summary>
        public void SendGetShared(string fact, string faction = null) =>
            Native.npcc_send_get_shared(handle, fact.Utf8(), faction.Utf8()).Check();

        /// <summary>Sets the relation between two factions, both ways.</summary>
        public void SendRelation(string a, string b, float relation) =>
            Native.npcc_send_relation(handle, a.Utf8(), b.Utf8(), relation).Check();

        /// <summary>Sets the hour, the ticks in a day, or both.</summary>
        public void SendClock(float? hour = null, uint? dayTicks = null) =>
            Native.npcc_send_clock(handle, hour ?? -1, dayTicks ?? 0).Check();

        /// <summary>Fires a state machine's trigger.</summary>
        public void SendTrigger(Entity npc, string name) => Native.npcc_send_trigger(handle, npc, name.Utf8()).Check();
    }
}
