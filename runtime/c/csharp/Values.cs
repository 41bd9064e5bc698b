// Points, and what facts and props hold.
using System;

namespace Npcc
{
    public partial struct Vec3
    {
        /// <summary>In metres, with Y up.</summary>
        public Vec3(float x, float y, float z) { X = x; Y = y; Z = z; }

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>What can be told from a handle alone.</summary>
    public static class EntityExtensions
    {
        /// <summary>Its number in spawn order, which a behaviour reads as me.id.</summary>
        public static uint Id(this Entity entity) => Native.npcc_entity_id(entity);

        /// <summary>Whether it is a player rather than an NPC.</summary>
        public static bool IsPlayer(this Entity entity) => Native.npcc_entity_is_player(entity);
    }

    /// <summary>What a fact, a prop or a host action's argument holds. Cast to and from it.</summary>
    public unsafe struct Value
    {
        NpccValue plain;
        object nameOrRoute;

        /// <summary>Which cast succeeds. Any other throws InvalidCastException.</summary>
        public ValueKind Kind => (ValueKind)plain.Kind;

        public static implicit operator Value(float number) => Of(ValueKind.Number, new NpccValue { Number = number });
        public static implicit operator Value(bool boolean) => Of(ValueKind.Boolean, new NpccValue { Boolean = boolean });
        public static implicit operator Value(Entity entity) => Of(ValueKind.Entity, new NpccValue { Entity = entity });
        public static implicit operator Value(Vec3 point) => Of(ValueKind.Point, new NpccValue { Point = point });
        public static implicit operator Value(string name) => Of(ValueKind.Name, new NpccValue(), name);
        public static implicit operator Value(Vec3[] route) => Of(ValueKind.Route, new NpccValue(), route);

        public static explicit operator float(Value value) => value.Expect(ValueKind.Number).plain.Number;
        public static explicit operator bool(Value value) => value.Expect(ValueKind.Boolean).plain.Boolean;
        public static explicit operator Entity(Value value) => value.Expect(ValueKind.Entity).plain.Entity;
        public static explicit operator Vec3(Value value) => value.Expect(ValueKind.Point).plain.Point;
        public static explicit operator string(Value value) => (string)value.Expect(ValueKind.Name).nameOrRoute;
        public static explicit operator Vec3[](Value value) => (Vec3[])value.Expect(ValueKind.Route).nameOrRoute;

        static Value Of(ValueKind kind, NpccValue plain, object nameOrRoute = null)
        {
            plain.Kind = (uint)kind;
            return new Value { plain = plain, nameOrRoute = nameOrRoute };
        }

        Value Expect(ValueKind kind)
        {
            if (Kind != kind) throw new InvalidCastException($"the value is of kind {Kind}, not {kind}");
            return this;
        }

        internal static Value From(World world, NpccValue lent)
        {
            var kind = (ValueKind)lent.Kind;
            if (kind == ValueKind.Route) return Route(world, lent.Route, lent.RouteCount);
            return Of(kind, lent, world.Name(lent.Name));
        }

        static Vec3[] Route(World world, Vec3* points, UIntPtr count) => Interop.Copy(world, count, i => points[i]);

        // For a message's field. None can hold a route, so a route's points are left out.
        internal NpccValue Pin(Pins pins)
        {
            var value = plain;
            value.Name = pins.Add(nameOrRoute as string);
            return value;
        }

        internal Status WriteTo(WorldHandle world, Entity npc, Field field)
        {
            var route = nameOrRoute as Vec3[];
            fixed (byte* name = (nameOrRoute as string).Utf8())
            fixed (Vec3* points = route)
            {
                var value = plain;
                value.Name = (IntPtr)name;
                value.Route = points;
                value.RouteCount = route.Count();
                return Native.npcc_set(world, npc, field, &value);
            }
        }
    }
}
