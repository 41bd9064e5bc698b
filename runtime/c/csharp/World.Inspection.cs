// What NPCs are doing, and where the time goes.
using System;

namespace Npcc
{
    /// <summary>One NPC, as the last tick left it.</summary>
    public struct NpcInfo
    {
        /// <summary>Its type.</summary>
        public NpcType Type;
        /// <summary>Whether it takes part in ticks.</summary>
        public bool Awake;
        /// <summary>The animator state that it should be in, or null.</summary>
        public string Anim;
        /// <summary>The slot's current rule, or null.</summary>
        public string MoveRule, AimRule, UpperRule, VoiceRule;
    }

    /// <summary>One change in an NPC's decision log.</summary>
    public struct LogEntry
    {
        /// <summary>When it happened.</summary>
        public ulong Tick;
        /// <summary>The slot that changed.</summary>
        public Slot Slot;
        /// <summary>The rule that took over, or whose task moved on. Null is a slot falling idle.</summary>
        public string Rule;
        /// <summary>The labels of the task's new path, below the rule.</summary>
        public string[] Labels;
    }

    /// <summary>The time that one phase of the tick has taken.</summary>
    public struct Timing
    {
        /// <summary>Such as "sense" or "decide".</summary>
        public string Phase;
        /// <summary>The type that it was spent on, or None for work on the whole world.</summary>
        public NpcType Type;
        /// <summary>Summed over all threads.</summary>
        public double Seconds;
    }

    public sealed unsafe partial class World
    {
        /// <summary>An NPC's type, rules and animation.</summary>
        public NpcInfo Npc(Entity npc)
        {
            Native.npcc_npc_info(handle, npc, out var lent).Check();
            var info = new NpcInfo
            {
                Type = lent.NpcType,
                Awake = lent.Awake,
                Anim = Name(lent.Anim),
                MoveRule = Name(lent.MoveRule),
                AimRule = Name(lent.AimRule),
                UpperRule = Name(lent.UpperRule),
                VoiceRule = Name(lent.VoiceRule),
            };
            GC.KeepAlive(this);
            return info;
        }

        /// <summary>The move slot's rule, and then the labels of its task down to the running leaf.</summary>
        public string[] TaskPath(Entity npc)
        {
            Native.npcc_task_path(handle, npc, out IntPtr* labels, out var count).Check();
            return Interop.Texts(this, labels, count);
        }

        /// <summary>An NPC's last 16 changes of rule or task path, oldest first.</summary>
        public LogEntry[] DecisionLog(Entity npc)
        {
            Native.npcc_decision_log(handle, npc, out NpccLogEntry* log, out var count).Check();
            return Interop.Copy(this, count, i => new LogEntry
            {
                Tick = log[i].Tick,
                Slot = log[i].Slot,
                Rule = Name(log[i].Rule),
                Labels = Interop.Texts(this, log[i].Labels, log[i].LabelCount),
            });
        }

        /// <summary>Has every tick explain this NPC's decision, until called with None.</summary>
        public void Watch(Entity npc) => Native.npcc_watch(Changing, npc).Check();

        /// <summary>What the watched NPC sensed and decided on the last tick, and why, as JSON.</summary>
        public string Explanation() { Native.npcc_explanation(handle, out var json).Check(); return Lent(json); }

        /// <summary>The position queries that an NPC is asking, with their candidates, as JSON.</summary>
        public string QueryReports(Entity npc)
        {
            Native.npcc_query_reports(handle, npc, out var json).Check();
            return Lent(json);
        }

        string Lent(IntPtr text)
        {
            var copy = text.Text();
            GC.KeepAlive(this);
            return copy;
        }

        /// <summary>Starts or stops timing ticks, and sets the counters to zero.</summary>
        public void SetProfiling(bool on) => Native.npcc_set_profiling(handle, on).Check();

        /// <summary>The time spent since profiling started.</summary>
        public Timing[] Profile()
        {
            Native.npcc_profile(handle, out NpccTiming* times, out var count).Check();
            return Interop.Copy(this, count,
                i => new Timing { Phase = Name(times[i].Phase), Type = times[i].NpcType, Seconds = times[i].Seconds });
        }
    }
}
