//! Runs npcc behaviours in a Bevy app.
//!
//! Add [`NpccPlugin`], then give an entity a `Transform` and an [`Npc`] or [`Player`] component. The
//! plugin ticks sixty times a second, writes each NPC's `Transform` between its last two poses, and
//! in a debug build reloads a behaviour whenever `npcc build` rewrites it. An NPC faces its local +Z, as
//! glTF models do.

#![warn(missing_docs)]

mod loading;
mod ticking;

use std::collections::HashMap;
use std::path::PathBuf;

use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
pub use npcc_runtime as runtime;
use npcc_runtime::{FixedStep, Pose, Value};

/// Adds the [`Npcs`] resource, the messages, and the systems of [`NpccSystems`]. It needs `TimePlugin`.
pub struct NpccPlugin {
    build: PathBuf,
    seed: u64,
    reload: bool,
}

impl NpccPlugin {
    /// Loads behaviours from the output folder of `npcc build`.
    pub fn new(build: impl Into<PathBuf>) -> Self {
        Self { build: build.into(), seed: 0, reload: cfg!(debug_assertions) }
    }

    /// The seed of every `random()`. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether to look for rebuilt behaviours on each frame. The default is to do so in debug builds.
    pub fn reload(self, reload: bool) -> Self {
        Self { reload, ..self }
    }
}

impl Plugin for NpccPlugin {
    fn build(&self, app: &mut App) {
        let reload = self.reload;
        let npcs = Npcs {
            world: npcc_runtime::World::new(self.seed),
            build: self.build.clone(),
            modules: Vec::new(),
            handles: HashMap::new(),
            entities: HashMap::new(),
            step: FixedStep::default(),
        };
        let systems =
            (loading::reload.run_if(move || reload), loading::remove, loading::spawn, ticking::read, ticking::tick);
        app.insert_resource(npcs)
            .add_message::<NpcEvent>()
            .add_message::<NpcMessage>()
            .add_message::<NpcNotice>()
            .add_systems(Update, systems.chain().in_set(NpccSystems));
    }
}

/// The plugin's systems, to order yours against.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct NpccSystems;

/// Makes an entity an NPC, starting from its `Transform`. Changing the `Transform` later teleports it.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Npc {
    module: String,
    props: Vec<(String, Value)>,
}

impl Npc {
    /// An NPC of the type in `module`, such as `"guard"`.
    pub fn new(module: impl Into<String>) -> Self {
        Self { module: module.into(), props: Vec::new() }
    }

    /// Overrides a prop for this NPC.
    pub fn prop(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.props.push((name.into(), value.into()));
        self
    }
}

/// Makes an entity something that NPCs see. They follow its `Transform`.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Player;

/// What the plugin remembers of an entity that it has put into the world.
#[derive(Component)]
struct Body {
    handle: npcc_runtime::Entity,
    /// The pose before the last tick.
    previous: Pose,
    /// The transform as the plugin last saw or wrote it, to tell when something else has moved it.
    known: Transform,
}

/// The npcc world, for facts, the level, snapshots and all else that the runtime offers.
#[derive(Resource)]
pub struct Npcs {
    /// The plugin ticks it, and spawns and removes in it.
    pub world: npcc_runtime::World,
    build: PathBuf,
    modules: Vec<loading::Module>,
    handles: HashMap<Entity, npcc_runtime::Entity>,
    entities: HashMap<npcc_runtime::Entity, Entity>,
    step: FixedStep,
}

impl Npcs {
    /// The runtime's handle for an entity, from the frame after it gained [`Npc`] or [`Player`].
    pub fn handle(&self, entity: Entity) -> Option<npcc_runtime::Entity> {
        self.handles.get(&entity).copied()
    }

    /// The entity that one of the runtime's handles stands for.
    pub fn entity(&self, handle: npcc_runtime::Entity) -> Option<Entity> {
        self.entities.get(&handle).copied()
    }
}

/// Something that an NPC did or sensed.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct NpcEvent {
    /// The NPC, unless it is gone or the event has none.
    pub by: Option<Entity>,
    /// What happened. [`Npcs::entity`] translates the handles in it.
    pub event: npcc_runtime::Event,
}

/// Write one to tell NPCs something on the next tick.
#[derive(Message, Clone, Debug)]
pub struct NpcMessage(pub npcc_runtime::Message);

/// Something for the developer to read: a behaviour that did not load or is interpreted, a refused prop
/// or message, or what a reload could not keep. Each is also printed to stderr.
#[derive(Message, Clone, Debug)]
pub struct NpcNotice(pub String);

fn notify(notices: &mut MessageWriter<NpcNotice>, text: String) {
    eprintln!("npcc: {text}");
    notices.write(NpcNotice(text));
}
