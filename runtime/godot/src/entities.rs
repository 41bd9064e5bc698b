//! Spawning and moving entities, and their facts and props.

use godot::prelude::*;
use npcc_core::model::{self, FactKind, PropKind};
use npcc_runtime::{Backend, Behavior, Entity, Field, Loader, Value};

use crate::values::{dictionary, from_handle, handle};
use crate::{NpccRuntime, Outcome, texts};

#[godot_api(secondary)]
impl NpccRuntime {
    /// For the inspector: each prop's `name` and `default`, and for an enum its `members`. It adds an entity to this world.
    #[func]
    fn describe_props(&mut self, ir: String) -> Variant {
        self.attempt(|Self { world, convert, .. }| {
            let behavior = Behavior::from_ir(&ir, &Loader::default().backend(Backend::Interpreter))?;
            let ty = world.add_type(&behavior)?;
            let fresh = world.spawn(ty, [0.0; 3], 0.0)?;
            let describe = |(name, field)| {
                let (default, members) =
                    (convert.value(&world.get(fresh, field)?), texts(members(behavior.model(), name)));
                Ok(dictionary([("name", name.to_variant()), ("default", default), ("members", members.to_variant())])
                    .to_variant())
            };
            world.props(ty)?.map(describe).collect::<Outcome<VarArray>>()
        })
    }

    /// A player has the type -1, unless it has facts.
    #[func]
    fn spawn(&mut self, ty: i64, is_player: bool, position: Variant, rotation: f32) -> Variant {
        self.attempt(|this| {
            let (position, yaw) = (this.convert.read_point(&position)?, this.convert.turned(rotation));
            Ok(handle(match (is_player, ty) {
                (true, -1) => this.world.spawn_player(position, yaw)?,
                (true, _) => this.world.spawn_player_as(this.npc_type(ty)?, position, yaw)?,
                (false, _) => this.world.spawn(this.npc_type(ty)?, position, yaw)?,
            }))
        })
    }

    /// Says which node stands for an entity, and what a recording calls it.
    #[func]
    fn bind_node(&mut self, entity: i64, node: Gd<Object>, name: String) -> Variant {
        self.attempt(|this| {
            let entity = from_handle(entity)?;
            this.convert.bind(entity, node.instance_id());
            // With a name that is too long, recordings call it by its number.
            this.world.set_name(entity, &name).ok();
            Ok(())
        })
    }

    /// It may have gone already.
    #[func]
    fn remove(&mut self, entity: i64) {
        if let Ok(entity) = from_handle(entity) {
            self.convert.nodes.remove(&entity);
            self.world.remove(entity).ok();
        }
    }

    /// Every NPC, thing and player.
    #[func]
    fn handles(&self) -> PackedInt64Array {
        self.world.npcs().map(|npc| npc.entity()).chain(self.world.players()).map(handle).collect()
    }

    /// Those of some entities that are still in the world.
    #[func]
    fn present(&self, entities: PackedInt64Array) -> PackedInt64Array {
        let is_present = |&entity: &i64| from_handle(entity).is_ok_and(|entity| self.world.contains(entity));
        entities.as_slice().iter().copied().filter(is_present).collect()
    }

    /// The position, rotation, velocity and animation of an entity.
    #[func]
    fn pose(&mut self, entity: i64) -> Variant {
        self.attempt(|Self { world, convert, .. }| {
            let entity = from_handle(entity)?;
            let (pose, anim) = (world.pose(entity)?, world.npc(entity).ok().and_then(|npc| npc.anim()));
            let (rotation, anim) = (convert.turned(pose.yaw()).to_variant(), anim.unwrap_or("").to_variant());
            Ok(VarArray::from_iter([convert.point(pose.pos), rotation, convert.point(pose.vel), anim]))
        })
    }

    /// The buffer of a `MultiMesh` that draws some entities.
    #[func]
    fn transforms(&mut self, entities: PackedInt64Array) -> Variant {
        self.attempt(|this| {
            let mut buffer = Vec::with_capacity(12 * entities.len());
            for &entity in entities.as_slice() {
                this.convert.add_transform(this.world.pose(from_handle(entity)?)?, &mut buffer);
            }
            Ok(PackedFloat32Array::from(buffer))
        })
    }

    /// What is null is left as it is.
    #[func]
    fn set_pose(&mut self, entity: i64, position: Variant, rotation: Variant, velocity: Variant) -> Variant {
        self.attempt(|Self { world, convert, .. }| {
            let entity = from_handle(entity)?;
            if !position.is_nil() {
                world.set_position(entity, convert.read_point(&position)?)?;
            }
            if !rotation.is_nil() {
                world.set_yaw(entity, convert.turned(rotation.try_to()?))?;
            }
            if !velocity.is_nil() {
                world.set_velocity(entity, convert.read_point(&velocity)?)?;
            }
            Ok(())
        })
    }

    #[func]
    fn push(&mut self, npc: i64, velocity: Variant) -> Variant {
        self.attempt(|this| Ok(this.world.push(from_handle(npc)?, this.convert.read_point(&velocity)?)?))
    }

    #[func]
    fn set_host_moved(&mut self, npc: i64, host_moved: bool) -> Variant {
        self.attempt(|this| Ok(this.world.set_host_moved(from_handle(npc)?, host_moved)?))
    }

    #[func]
    fn set_asleep(&mut self, npc: i64, asleep: bool) -> Variant {
        self.attempt(|this| Ok(this.world.set_asleep(from_handle(npc)?, asleep)?))
    }

    #[func]
    fn set_visibility(&mut self, entity: i64, scale: f32) -> Variant {
        self.attempt(|this| Ok(this.world.set_visibility(from_handle(entity)?, scale)?))
    }

    /// The move slot's rule, and then the labels of its task.
    #[func]
    fn task_path(&mut self, npc: i64) -> Variant {
        self.attempt(|this| Ok(texts(this.world.npc(from_handle(npc)?)?.path())))
    }

    #[func]
    fn get_field(&mut self, entity: i64, is_prop: bool, name: String) -> Variant {
        self.attempt(|this| {
            let (entity, field) = this.field(entity, is_prop, &name)?;
            Ok(this.convert.value(&this.world.get(entity, field)?))
        })
    }

    #[func]
    fn set_field(&mut self, entity: i64, is_prop: bool, name: String, value: Variant) -> Variant {
        self.attempt(|this| {
            let (entity, field) = this.field(entity, is_prop, &name)?;
            let is_entity = matches!(this.world.get(entity, field)?, Value::Entity(_));
            Ok(this.world.set(entity, field, this.convert.read_value(&value, is_entity)?)?)
        })
    }
}

impl NpccRuntime {
    fn field(&self, entity: i64, is_prop: bool, name: &str) -> Outcome<(Entity, Field)> {
        let entity = from_handle(entity)?;
        let ty = self.world.type_of(entity)?.ok_or("a player has facts only if it is given a thing's behaviour")?;
        Ok((entity, if is_prop { self.world.prop(ty, name) } else { self.world.fact(ty, name) }?))
    }
}

/// The names that a prop may hold, if it holds names.
fn members<'a>(model: &'a model::Behavior, prop: &str) -> &'a [String] {
    match (model.props.iter().find(|declared| declared.name == prop).map(|declared| &declared.kind), &model.factions) {
        (Some(PropKind::LikeFact(FactKind::Enum { members, .. })), _) => members,
        (None, Some(factions)) if prop == "faction" => &factions.names,
        _ => &[],
    }
}
