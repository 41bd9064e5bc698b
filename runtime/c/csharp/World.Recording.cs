// Recording a game, for npcc run, why and debug to replay.
using System;
using System.IO;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Npcc
{
    public sealed unsafe partial class World
    {
        /// <summary>Starts recording to a file. If a write fails, the recording stops and the game goes on.</summary>
        public void RecordToFile(string path)
        {
            Native.npcc_record_to_file(handle, path.Utf8()).Check();
            ReleaseSink();
        }

        /// <summary>
        /// Starts recording to a stream, which is written to at the end of each tick and is left open. If it
        /// throws, the recording stops, and StopRecording throws the same.
        /// </summary>
        public void RecordTo(Stream stream)
        {
            var started = new Sink { Stream = stream ?? throw new ArgumentNullException(nameof(stream)) };
            var context = GCHandle.Alloc(started);
            var status = Native.npcc_record_to(handle, WriteBytesPointer, GCHandle.ToIntPtr(context));
            if (status != Status.Ok) context.Free();
            started.Thrown?.Throw();
            status.Check();
            ReleaseSink();
            sink = context;
        }

        /// <summary>Starts recording to memory, which keeps at least the last so many seconds.</summary>
        public void RecordRecent(uint seconds)
        {
            Native.npcc_record_recent(handle, seconds).Check();
            ReleaseSink();
        }

        /// <summary>Writes what RecordRecent has kept to a file, whole or not at all.</summary>
        public void SaveRecent(string path) => Native.npcc_save_recent(handle, path.Utf8()).Check();

        /// <summary>The bytes that SaveRecent would write.</summary>
        public byte[] RecentRecording()
        {
            Native.npcc_recent_recording(handle, out byte* bytes, out var count).Check();
            return Interop.Bytes(this, bytes, count);
        }

        /// <summary>Turns false by itself when a write fails, and StopRecording then throws.</summary>
        public bool IsRecording { get { Native.npcc_is_recording(handle, out var isOn).Check(); return isOn; } }

        /// <summary>Ends the recording, if there is one, and throws if any of it could not be written.</summary>
        public void StopRecording()
        {
            var status = Native.npcc_stop_recording(handle);
            if (status == Status.Busy) status.Check();
            var stopped = ReleaseSink();
            stopped?.Thrown?.Throw();
            status.Check();
            stopped?.Stream.Flush();
        }

        /// <summary>Gives an entity the name that the tools call it by in a recording.</summary>
        public void SetName(Entity entity, string name) => Native.npcc_set_name(handle, entity, name.Utf8()).Check();

        sealed class Sink
        {
            public Stream Stream;
            public byte[] Buffer = new byte[0];
            public ExceptionDispatchInfo Thrown;
        }

        GCHandle sink;

        Sink ReleaseSink()
        {
            if (!sink.IsAllocated) return null;
            var released = (Sink)sink.Target;
            sink.Free();
            return released;
        }

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate byte WriteBytesSignature(IntPtr context, IntPtr bytes, UIntPtr count);

        static readonly WriteBytesSignature WriteBytesDelegate = WriteBytes;
        static readonly IntPtr WriteBytesPointer = Marshal.GetFunctionPointerForDelegate(WriteBytesDelegate);

        [MonoPInvokeCallback(typeof(WriteBytesSignature))]
        static byte WriteBytes(IntPtr context, IntPtr bytes, UIntPtr count)
        {
            var sink = (Sink)GCHandle.FromIntPtr(context).Target;
            try
            {
                var length = checked((int)count);
                if (sink.Buffer.Length < length) sink.Buffer = new byte[length];
                Marshal.Copy(bytes, sink.Buffer, 0, length);
                sink.Stream.Write(sink.Buffer, 0, length);
                return 1;
            }
            catch (Exception exception)
            {
                sink.Thrown = ExceptionDispatchInfo.Capture(exception);
                return 0;
            }
        }
    }
}
