//! Points, entities and the values of facts, between Godot's types and the runtime's.

use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, PI};

use godot::prelude::*;
use npcc_runtime::{Entity, Error, Point, Pose, Value};

use crate::Outcome;

pub struct Converter {
    /// None in 3D.
    pixels_per_metre: Option<f32>,
    pub nodes: HashMap<Entity, InstanceId>,
}

impl Converter {
    pub fn new(pixels_per_metre: f32) -> Self {
        Self { pixels_per_metre: (pixels_per_metre > 0.0).then_some(pixels_per_metre), nodes: HashMap::new() }
    }

    /// A `Vector3`, or in 2D a `Vector2` in pixels.
    pub fn point(&self, [x, y, z]: Point) -> Variant {
        match self.pixels_per_metre {
            Some(scale) => Vector2::new(x * scale, z * scale).to_variant(),
            None => Vector3::new(x, y, z).to_variant(),
        }
    }

    pub fn read_point(&self, point: &Variant) -> Outcome<Point> {
        let (read, wanted) = match self.pixels_per_metre {
            Some(scale) => (point.try_to().map(|Vector2 { x, y }| [x / scale, 0.0, y / scale]), "Vector2"),
            None => (point.try_to().map(|Vector3 { x, y, z }| [x, y, z]), "Vector3"),
        };
        Ok(read.map_err(|_| format!("expected a {wanted}, got {point}"))?)
    }

    /// From a yaw to a node's rotation, or back. A node faces its -Z, or in 2D its +X.
    pub fn turned(&self, angle: f32) -> f32 {
        if self.pixels_per_metre.is_some() { FRAC_PI_2 - angle } else { angle + PI }
    }

    /// Adds a pose in the layout of a `MultiMesh`'s buffer.
    pub fn add_transform(&self, Pose { pos: [x, y, z], heading: [sin, cos], .. }: Pose, buffer: &mut Vec<f32>) {
        match self.pixels_per_metre {
            Some(scale) => buffer.extend([sin, -cos, 0.0, x * scale, cos, sin, 0.0, z * scale]),
            None => buffer.extend([-cos, 0.0, -sin, x, 0.0, 1.0, 0.0, y, sin, 0.0, -cos, z]),
        }
    }

    /// Says which node stands for an entity.
    pub fn bind(&mut self, entity: Entity, node: InstanceId) {
        // No script removes an entity that left by its own `gone`, so freed nodes are swept out when the map is full.
        if self.nodes.len() == self.nodes.capacity() {
            self.nodes.retain(|_, node| node.lookup_validity());
            self.nodes.reserve(self.nodes.len());
        }
        self.nodes.insert(entity, node);
    }

    /// Its node; or its handle if it has none, as in a crowd; or null.
    pub fn entity(&self, entity: Option<Entity>) -> Variant {
        let Some(entity) = entity else { return Variant::nil() };
        let node = self.nodes.get(&entity).and_then(|&id| Gd::<Object>::try_from_instance_id(id).ok());
        node.map_or_else(|| handle(entity).to_variant(), |node| node.to_variant())
    }

    pub fn read_entity(&self, entity: &Variant) -> Outcome<Option<Entity>> {
        if entity.is_nil() {
            return Ok(None);
        }
        let bits = entity.try_to::<Gd<Object>>().map_or_else(|_| entity.clone(), |node| node.get("handle"));
        let bits = bits.try_to().map_err(|_| format!("expected an npcc node, got {entity}"))?;
        from_handle(bits).map(Some)
    }

    pub fn value(&self, value: &Value) -> Variant {
        match value {
            Value::Number(number) => number.to_variant(),
            Value::Bool(on) => on.to_variant(),
            Value::Enum(name) => (&**name).to_variant(),
            Value::Entity(entity) => self.entity(*entity),
            Value::Point(point) => self.point(*point),
            Value::Route(points) => {
                let points = points.iter().map(|&point| self.point(point));
                match self.pixels_per_metre {
                    Some(_) => points.map(|point| point.to::<Vector2>()).collect::<PackedVector2Array>().to_variant(),
                    None => points.map(|point| point.to::<Vector3>()).collect::<PackedVector3Array>().to_variant(),
                }
            }
            _ => Variant::nil(),
        }
    }

    /// `is_entity` says that the field holds an entity, so that a whole number is a handle.
    pub fn read_value(&self, value: &Variant, is_entity: bool) -> Outcome<Value> {
        Ok(match value.get_type() {
            _ if is_entity => Value::Entity(self.read_entity(value)?),
            VariantType::BOOL => Value::Bool(value.booleanize()),
            VariantType::INT => Value::Number(value.to::<i64>() as f32),
            VariantType::FLOAT => Value::Number(value.to()),
            VariantType::STRING | VariantType::STRING_NAME => Value::Enum(value.to_string().into()),
            VariantType::NIL | VariantType::OBJECT => Value::Entity(self.read_entity(value)?),
            VariantType::ARRAY | VariantType::PACKED_VECTOR2_ARRAY | VariantType::PACKED_VECTOR3_ARRAY => {
                let point = |index: i64| self.read_point(&value.call("get", &[index.to_variant()]));
                Value::Route((0..value.call("size", &[]).to()).map(point).collect::<Outcome<_>>()?)
            }
            _ => Value::Point(self.read_point(value)?),
        })
    }
}

pub fn handle(entity: Entity) -> i64 {
    entity.to_bits() as i64
}

pub fn from_handle(handle: i64) -> Outcome<Entity> {
    Ok(Entity::from_bits(handle as u64).ok_or(Error::StaleEntity)?)
}

pub fn dictionary<'a>(entries: impl IntoIterator<Item = (&'a str, Variant)>) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    entries.into_iter().for_each(|(key, value)| dictionary.set(&key.to_variant(), &value));
    dictionary
}
