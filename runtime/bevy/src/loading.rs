//! Keeping the world's types in step with the build folder.

use std::path::Path;
use std::time::SystemTime;

use bevy_ecs::prelude::*;
use npcc_runtime::{Behavior, CodeOrigin, NpcType, Result};

use crate::{NpcNotice, Npcs, notify, report};

/// When a module's IR was last written, and its length.
type Stamp = Option<(SystemTime, u64)>;

pub(crate) struct Module {
    name: String,
    ty: NpcType,
    /// Of the file that the world runs.
    running: Stamp,
    /// Of the file when it was last looked at, which may have been refused.
    seen: Stamp,
}

fn stamp(build: &Path, module: &str) -> Stamp {
    let metadata = std::fs::metadata(build.join(format!("{module}.npc.json"))).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn load(build: &Path, module: &str, notices: &mut MessageWriter<NpcNotice>) -> Result<Behavior> {
    let behavior = Behavior::load(build, module)?;
    if let CodeOrigin::Interpreted(reason) = behavior.code_origin() {
        notify(notices, format!("{module} is interpreted: {reason}"));
    }
    Ok(behavior)
}

impl Npcs {
    /// The type of a module, which is loaded when first asked for.
    pub(crate) fn npc_type(&mut self, name: &str, notices: &mut MessageWriter<NpcNotice>) -> Result<NpcType> {
        if let Some(module) = self.modules.iter().find(|module| module.name == name) {
            return Ok(module.ty);
        }
        let stamp = stamp(&self.build, name);
        let ty = self.world.add_type(&load(&self.build, name, notices)?)?;
        self.modules.push(Module { name: name.into(), ty, running: stamp, seen: stamp });
        Ok(ty)
    }
}

/// Edited modules are reloaded together, since they may share a trait. If that is refused, as it may be halfway through a
/// build, the old ones run on until a file changes again.
pub(crate) fn reload(mut npcs: ResMut<Npcs>, mut notices: MessageWriter<NpcNotice>) {
    let Npcs { world, build, modules, .. } = &mut *npcs;
    let mut has_changed = false;
    for module in modules.iter_mut() {
        let now = stamp(build, &module.name).or(module.seen);
        has_changed |= std::mem::replace(&mut module.seen, now) != now;
    }
    if !has_changed {
        return;
    }
    let mut edited = Vec::new();
    for module in modules.iter_mut().filter(|module| module.seen != module.running) {
        let loaded = load(build, &module.name, &mut notices);
        if let Some(behavior) = report(&mut notices, format_args!("cannot reload {}", module.name), loaded) {
            edited.push((module, behavior));
        }
    }
    if edited.is_empty() {
        return;
    }
    let names = edited.iter().map(|(module, _)| &*module.name).collect::<Vec<_>>().join(", ");
    let edits: Vec<_> = edited.iter().map(|(module, behavior)| (module.ty, behavior)).collect();
    if let Some(losses) = report(&mut notices, format_args!("cannot reload {names}"), world.reload_all(&edits)) {
        losses.iter().for_each(|loss| notify(&mut notices, format!("reloaded {names}: {loss}")));
        edited.into_iter().for_each(|(module, _)| module.running = module.seen);
    }
}
