// From frame times to ticks.
using System;

namespace Npcc
{
    /// <summary>Turns frame times into a number of ticks to run, and a factor for drawing between two.</summary>
    public sealed class FixedStep : IDisposable
    {
        readonly FixedStepHandle handle;

        /// <summary>Runs at most maxTicks in a frame, so that one slow frame does not cause a slower one.</summary>
        public FixedStep(uint maxTicks = 8) { Native.npcc_fixed_step_new(maxTicks, out handle).Check(); }

        /// <summary>Adds a frame's time.</summary>
        public Frame Advance(double seconds)
        {
            // C asks for one call at a time.
            lock (handle)
            {
                Native.npcc_fixed_step_advance(handle, seconds, out var frame).Check();
                return frame;
            }
        }

        /// <inheritdoc/>
        public void Dispose() => handle.Dispose();
    }
}
