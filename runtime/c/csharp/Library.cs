// Finding the native library under .NET. Mono and Unity find it by themselves.
#if NETCOREAPP3_0_OR_GREATER
using System;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Npcc
{
    static unsafe partial class Native
    {
        // Godot loads a game's assembly from memory, so .NET knows no folder to look in. An event is used because an
        // assembly may have only one DllImportResolver, which the game may need for itself.
        static Native()
        {
            var context = AssemblyLoadContext.GetLoadContext(typeof(Native).Assembly);
            context.ResolvingUnmanagedDll += Find;
            // The editor unloads the assembly after each build, which a handler would prevent.
            context.Unloading += unloading => unloading.ResolvingUnmanagedDll -= Find;
        }

        static IntPtr Find(Assembly assembly, string name)
        {
            if (name != Library) return IntPtr.Zero;
            var file = RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? $"{name}.dll"
                : RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? $"lib{name}.dylib"
                : $"lib{name}.so";
            return NativeLibrary.TryLoad(Path.Combine(AppContext.BaseDirectory, file), out var library) ? library : IntPtr.Zero;
        }
    }
}
#endif
