//! Runs npcc behaviours in a Bevy app.
//!
//! Add [`NpccPlugin`], then give an entity a `Transform` and an [`Npc`], [`Player`] or [`Thing`] component. The
//! plugin ticks sixty times a second, writes each NPC's `Transform` between its last two poses, and
//! in a debug build reloads a behaviour whenever `npcc build` rewrites it. An NPC faces its local +Z, as
//! glTF models do.

#![warn(missing_docs)]

mod bodies;
mod doors;
mod loading;
mod placing;
mod ticking;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;

use bevy_app::{App, AppExit, Last, Plugin, Startup, Update};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
pub use doors::Door;
pub use npcc_runtime as runtime;
use npcc_runtime::{FixedStep, Value};

/// Adds the [`Npcs`] resource, the messages, and the systems of [`NpccSystems`]. It needs `TimePlugin`.
pub struct NpccPlugin {
    build: PathBuf,
    seed: u64,
    reload: bool,
    recording: Option<PathBuf>,
}

impl NpccPlugin {
    /// Loads behaviours from the output folder of `npcc build`.
    pub fn new(build: impl Into<PathBuf>) -> Self {
        Self { build: build.into(), seed: 0, reload: cfg!(debug_assertions), recording: None }
    }

    /// The seed of every `random()`. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether to look for rebuilt behaviours on each frame. The default is to do so in debug builds.
    pub fn reload(self, reload: bool) -> Self {
        Self { reload, ..self }
    }

    /// Records the game to a `.npcrec` file until the app exits, for `npcc debug` and `npcc why`. They call an entity by
    /// the `Name` that it was spawned with.
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { recording: Some(path.into()), ..self }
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
        let systems = (
            loading::reload.run_if(move || reload),
            bodies::remove,
            bodies::spawn,
            bodies::follow_disabled,
            placing::read,
            doors::read,
            ticking::tick,
            placing::write,
            doors::write,
        );
        if let Some(path) = self.recording.clone() {
            app.add_systems(Startup, move |mut npcs: ResMut<Npcs>, mut notices: MessageWriter<NpcNotice>| {
                report(&mut notices, "cannot record", npcs.world.record_to_file(&path));
            });
        }
        app.insert_resource(npcs)
            .add_message::<NpcEvent>()
            .add_message::<NpcMessage>()
            .add_message::<NpcNotice>()
            .add_systems(Update, systems.chain().in_set(NpccSystems))
            .add_systems(Last, finish_recording.run_if(on_message::<AppExit>));
    }
}

/// Some platforms end the process without dropping the app.
fn finish_recording(mut npcs: ResMut<Npcs>, mut notices: MessageWriter<NpcNotice>) {
    report(&mut notices, "cannot record", npcs.world.stop_recording());
}

/// The plugin's systems, to order yours against.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct NpccSystems;

/// Makes an entity an NPC, starting from its `Transform`. Changing the translation later teleports it, and changing the
/// rotation turns it. It may have a parent, which does not carry it along. It sleeps while it is `Disabled`.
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

/// Makes an entity a thing that NPCs find, claim and send messages to. It goes where its `Transform` and its parents put
/// it, unless its type has an `at`. It is out of the world while it is `Disabled`, and comes back with a new handle.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Thing(Npc);

impl Thing {
    /// A thing of the type in `module`, such as `"tree"`.
    pub fn new(module: impl Into<String>) -> Self {
        Self(Npc::new(module))
    }

    /// Overrides a prop for this thing.
    pub fn prop(self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        Self(self.0.prop(name, value))
    }
}

/// Makes an entity someone whom NPCs see. They follow its `Transform` and its parents'. Spawn it with a [`Thing`] to give
/// it facts. It cannot be seen while it is `Disabled`.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Player;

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
    /// The runtime's handle for an entity, from the frame after it gained one of the plugin's components.
    pub fn handle(&self, entity: Entity) -> Option<npcc_runtime::Entity> {
        self.handles.get(&entity).copied()
    }

    /// The entity that one of the runtime's handles stands for.
    pub fn entity(&self, handle: npcc_runtime::Entity) -> Option<Entity> {
        self.entities.get(&handle).copied()
    }

    fn bind(&mut self, entity: Entity, handle: npcc_runtime::Entity) {
        self.unbind(entity);
        self.handles.insert(entity, handle);
        self.entities.insert(handle, entity);
    }

    fn unbind(&mut self, entity: Entity) -> Option<npcc_runtime::Entity> {
        self.handles.remove(&entity).inspect(|handle| _ = self.entities.remove(handle))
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

/// Makes a notice of a refusal.
fn report<T>(
    notices: &mut MessageWriter<NpcNotice>,
    context: impl Display,
    result: npcc_runtime::Result<T>,
) -> Option<T> {
    result.map_err(|error| notify(notices, format!("{context}: {error}"))).ok()
}
