//! The native half of the Godot add-on: one class, `NpccRuntime`, that puts a world in Godot's types and units.
//!
//! Games use the nodes in `project/addons/npcc`, which are GDScript over this class. Entities and types are plain numbers
//! here. A call that is refused returns null and leaves a message for `take_error`, so that the script can name the
//! node at fault.

mod entities;
mod events;
mod level;
mod values;

use std::time::Duration;

use godot::prelude::*;
use npcc_runtime::{Behavior, FixedStep, Loader, NpcType, Ray, Snapshot, World};

use crate::values::Converter;

struct Extension;

// SAFETY: this is the entry point that `npcc.gdextension` names, and only Godot calls it.
#[gdextension]
unsafe impl ExtensionLibrary for Extension {}

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(GodotClass)]
#[class(no_init, tool)]
struct NpccRuntime {
    world: World,
    convert: Converter,
    step: FixedStep,
    error: String,
}

#[godot_api]
impl NpccRuntime {
    /// `pixels_per_metre` is 0 for a game in 3D.
    #[func]
    fn create(seed: i64, pixels_per_metre: f32) -> Gd<Self> {
        let (world, convert) = (World::new(seed as u64), Converter::new(pixels_per_metre));
        Gd::from_object(Self { world, convert, step: FixedStep::default(), error: String::new() })
    }

    #[func]
    fn take_error(&mut self) -> String {
        std::mem::take(&mut self.error)
    }

    #[func]
    fn add_type(&mut self, ir: String) -> Variant {
        self.attempt(|this| Ok(this.world.add_type(&Behavior::from_ir(&ir, &Loader::default())?)?.index() as i64))
    }

    /// Why a type is interpreted, or "".
    #[func]
    fn why_interpreted(&mut self, ty: i64) -> Variant {
        self.attempt(|this| {
            let origin = this.world.code_origin(this.npc_type(ty)?)?;
            Ok(if origin.is_native() { String::new() } else { origin.to_string() })
        })
    }

    /// Takes new IR by type, and returns what could not be kept.
    #[func]
    fn reload(&mut self, edits: VarDictionary) -> Variant {
        self.attempt(|this| {
            let mut loaded = Vec::new();
            for (ty, ir) in edits.iter_shared() {
                loaded.push((this.npc_type(ty.try_to()?)?, Behavior::from_ir(&ir.to_string(), &Loader::default())?));
            }
            let edits: Vec<_> = loaded.iter().map(|(ty, behavior)| (*ty, behavior)).collect();
            Ok(texts(this.world.reload_all(&edits)?))
        })
    }

    /// How many ticks a step of so many seconds owes.
    #[func]
    fn advance(&mut self, seconds: f64) -> u32 {
        self.step.advance(Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }

    /// `is_clear` is null, or answers each sight ray from its two ends, who looks, and at whom.
    #[func]
    fn tick(&mut self, is_clear: Variant) {
        let Ok(is_clear) = is_clear.try_to::<Callable>() else { return self.world.tick() };
        let convert = &self.convert;
        let answer = |ray: &Ray| {
            let ([from, to], [npc, target]) = ([ray.from, ray.to], [ray.npc, ray.target].map(Some));
            is_clear.call(&[convert.point(from), convert.point(to), convert.entity(npc), convert.entity(target)])
        };
        self.world.tick_with_rays(|rays, clear| {
            clear.iter_mut().zip(rays).for_each(|(clear, ray)| *clear = answer(ray).booleanize());
        });
    }

    #[func]
    fn state_hash(&self) -> String {
        format!("{:016x}", self.world.hash())
    }

    /// Writes a snapshot, with some bytes of the script's own.
    #[func]
    fn save(&mut self, path: String, own: PackedByteArray) -> Variant {
        self.attempt(|this| Ok(this.world.snapshot_with(own.as_slice()).write(path)?))
    }

    /// The script's own bytes in a snapshot.
    #[func]
    fn saved_with(&mut self, snapshot: PackedByteArray) -> Variant {
        self.attempt(|_| Ok(PackedByteArray::from(Snapshot::from_bytes(snapshot.to_vec())?.host_data())))
    }

    /// Returns what could not be kept. No entity has a node afterwards, until it is bound to one.
    #[func]
    fn restore(&mut self, snapshot: PackedByteArray) -> Variant {
        self.attempt(|this| {
            let restored = this.world.restore(&Snapshot::from_bytes(snapshot.to_vec())?)?;
            this.convert.nodes.clear();
            Ok(texts(restored.losses))
        })
    }

    #[func]
    fn record(&mut self, path: String) -> Variant {
        self.attempt(|this| Ok(this.world.record_to_file(path)?))
    }

    #[func]
    fn stop_recording(&mut self) -> Variant {
        self.attempt(|this| Ok(this.world.stop_recording()?))
    }
}

impl NpccRuntime {
    fn attempt<T: ToGodot>(&mut self, call: impl FnOnce(&mut Self) -> Outcome<T>) -> Variant {
        call(self).map(|result| result.to_variant()).unwrap_or_else(|error| {
            self.error = error.to_string();
            Variant::nil()
        })
    }

    fn npc_type(&self, index: i64) -> Outcome<NpcType> {
        Ok(self.world.types().nth(index as usize).ok_or("it has no behaviour")?)
    }
}

fn texts(items: impl IntoIterator<Item = impl ToString>) -> PackedStringArray {
    items.into_iter().map(|item| GString::from(&item.to_string())).collect()
}
