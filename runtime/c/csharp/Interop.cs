// Statuses, text and lists on their way to and from C.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Npcc
{
    /// <summary>A call was refused, and changed nothing.</summary>
    public sealed class NpccException : Exception
    {
        /// <summary>Why, for programs.</summary>
        public Status Status { get; }

        internal NpccException(Status status, string message) : base(message) { Status = status; }
    }

    static unsafe class Interop
    {
        public static void Check(this Status status)
        {
            if (status != Status.Ok) throw new NpccException(status, Text(Native.npcc_last_error()));
        }

        public static byte[] Utf8(this string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new NpccException(Status.InvalidArgument, "text holds a NUL");
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        public static string Text(this IntPtr text)
        {
            if (text == IntPtr.Zero) return null;
            var length = 0;
            while (((byte*)text)[length] != 0) length++;
            return Encoding.UTF8.GetString((byte*)text, length);
        }

        public static UIntPtr Count(this Array items) => (UIntPtr)(uint)(items?.Length ?? 0);

        /// <summary>Copies what `owner` has lent, and keeps it from being finalised meanwhile.</summary>
        public static T[] Copy<T>(object owner, UIntPtr count, Func<int, T> item)
        {
            var items = count == UIntPtr.Zero ? Array.Empty<T>() : new T[checked((int)count)];
            for (var i = 0; i < items.Length; i++) items[i] = item(i);
            GC.KeepAlive(owner);
            return items;
        }

        public static string[] Texts(object owner, IntPtr* texts, UIntPtr count) =>
            Copy(owner, count, i => texts[i].Text());

        public static byte[] Bytes(object owner, byte* bytes, UIntPtr count)
        {
            var copy = new byte[checked((int)count)];
            fixed (byte* to = copy) Buffer.MemoryCopy(bytes, to, copy.Length, copy.Length);
            GC.KeepAlive(owner);
            return copy;
        }
    }

    /// <summary>Keeps arrays still while C structs point at them.</summary>
    sealed class Pins : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();

        public IntPtr Add(Array items)
        {
            if (items == null) return IntPtr.Zero;
            pins.Add(GCHandle.Alloc(items, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }

        public IntPtr Add(string text) => Add(text.Utf8());

        public IntPtr Add(string[] texts) => texts == null ? IntPtr.Zero : Add(Array.ConvertAll(texts, text => Add(text)));

        public void Dispose()
        {
            foreach (var pin in pins) pin.Free();
            pins.Clear();
        }
    }

    /// <summary>IL2CPP knows this by name, and needs it on any method that C calls.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) { }
    }
}
