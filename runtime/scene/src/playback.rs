//! A scene being played: the host that a game would be, driven by the timeline.

mod commands;
mod moves;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::Range;
use npcc_runtime::{Entity, Loss, Restored, Snapshot, World};
use serde::{Deserialize, Serialize};

use crate::declared::FixtureKind;
use crate::error::{Error, Report, Result};
use crate::memory;
use crate::names::EntityNames;
use crate::scene::Scene;
use crate::timeline::Entry;
use crate::view::WorldView;
use crate::why::Why;
use moves::Moves;

/// Warnings kept about ignored data. The rest are only counted.
const MAX_WARNINGS: usize = 20;

/// A scene being played on a world of its own.
pub struct Playback {
    #[doc(hidden)]
    pub scene: Arc<Scene>,
    /// The world, which may be read and changed between steps. Advance it only through the playback.
    pub world: World,
    #[doc(hidden)]
    pub state: SceneState,
    #[doc(hidden)]
    pub warnings: Vec<Diagnostic>,
    /// How many of the timeline's entries were ignored, in whole or in part.
    #[doc(hidden)]
    pub ignored: u64,
    /// The event and the entry of each message that the timeline has sent for the coming tick, by its place in the inbox.
    sent: BTreeMap<usize, (&'static str, Range)>,
}

/// All that a scene keeps outside its world. A snapshot carries it as its host data.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SceneState {
    #[serde(rename = "cast")]
    names: Arc<EntityNames>,
    #[serde(rename = "glides")]
    moves: Moves,
    /// For boxes, links and lights, the level's number for each id.
    fixtures: [BTreeMap<String, u32>; 3],
    /// The same for areas, which are apart because a snapshot of 0.1 has just the three maps above.
    #[serde(default)]
    areas: BTreeMap<String, u32>,
}

impl SceneState {
    pub fn names(&self) -> &EntityNames {
        &self.names
    }

    fn numbers(&mut self, kind: FixtureKind) -> &mut BTreeMap<String, u32> {
        self.fixtures.get_mut(kind as usize).unwrap_or(&mut self.areas)
    }
}

impl Playback {
    /// The scene before its first tick. `threads` is as for [`World::set_threads`].
    ///
    /// # Errors
    /// If the world refuses the scene's types or entities, or there is no room for them.
    pub fn start(scene: &Arc<Scene>, threads: usize) -> Result<Self> {
        let ids =
            |kind: FixtureKind| kind.ids_in_level(&scene.file.json).map(|(id, number)| (id.into(), number)).collect();
        let [boxes, links, lights, areas] = FixtureKind::ALL.map(ids);
        let mut playback = Self {
            scene: scene.clone(),
            world: World::new(scene.seed),
            state: SceneState { fixtures: [boxes, links, lights], areas, ..SceneState::default() },
            warnings: Vec::new(),
            ignored: 0,
            sent: BTreeMap::new(),
        };
        playback.world.set_threads(threads);
        if let Some(level) = scene.level() {
            playback.world.set_level(level.clone()).map_err(refusal(scene, Range::default()))?;
            Arc::make_mut(&mut playback.state.names).note_doors(&playback.world);
        }
        for (index, scene_type) in scene.modules.types.iter().enumerate() {
            let first_user = scene.entities.iter().find(|spawn| spawn.npc_type == Some(index));
            let refused = refusal(scene, first_user.map_or_else(Range::default, |spawn| spawn.range));
            let added = playback.world.add_type(&scene_type.behavior).map_err(&refused)?;
            if scene_type.think_every != 1 {
                playback.world.set_think_every(added, scene_type.think_every).map_err(refused)?;
            }
        }
        memory::require_room(scene, &playback.world, &scene.entities)?;
        // Facts are set afterwards, since one may hold an entity that is listed later.
        let troops = scene.entities.iter().map(|spawn| playback.spawn(spawn)).collect::<Result<Vec<_>>>()?;
        for (spawn, entities) in scene.entities.iter().zip(troops) {
            playback.set(&entities, &spawn.settings)?;
        }
        Ok(playback)
    }

    #[doc(hidden)]
    pub fn names(&self) -> &EntityNames {
        self.state.names()
    }

    /// The entity with this id in the scene, if it is present.
    pub fn entity(&self, id: &str) -> Option<Entity> {
        self.names().one(id).filter(|&entity| self.world.contains(entity))
    }

    /// Starts recording the world as [`World::record_to_file`] does, with the scene's ids as its entities' names.
    pub fn record_to_file(&mut self, path: impl AsRef<Path>) -> npcc_runtime::Result<()> {
        self.state.names.give_to(&mut self.world, 0);
        self.world.record_to_file(path)
    }

    /// Applies the timeline's entries for the next tick, and runs it.
    ///
    /// # Errors
    /// If the world refuses an entry. Then the others have had their effect, and the tick has not run.
    pub fn step(&mut self) -> Result<()> {
        self.prepare(&[])?;
        self.tick(None);
        Ok(())
    }

    /// Steps until `tick` is the next to run, or until a step fails.
    pub fn run_to(&mut self, tick: u64) -> Result<()> {
        (self.world.next_tick()..tick).try_for_each(|_| self.step())
    }

    /// Takes on the behaviours of `scene`, which differs from the one being played in nothing else.
    /// Returns what could not be kept.
    #[doc(hidden)]
    pub fn reload(&mut self, scene: &Arc<Scene>) -> npcc_runtime::Result<Vec<String>> {
        let pairs = self.world.types().zip(&scene.modules.types).zip(&self.scene.modules.types);
        let edited = pairs.filter(|((_, new), old)| new.is_edited_since(old));
        let edits: Vec<_> = edited.map(|((npc_type, new), _)| (npc_type, &new.behavior)).collect();
        let losses = self.world.reload_all(&edits)?;
        self.scene = scene.clone();
        Ok(losses.iter().map(ToString::to_string).collect())
    }

    /// Does all that comes before the next tick: the timeline's entries for it, then `extra`, then moves under way.
    #[doc(hidden)]
    pub fn prepare(&mut self, extra: &[&Entry]) -> Result<()> {
        let (scene, tick) = (self.scene.clone(), self.world.next_tick());
        self.sent.clear();
        for &entity in self.world.departing() {
            Arc::make_mut(&mut self.state.names).remove(entity);
        }
        // The debugger plays on after an entry has failed, so the rest must still have their effect.
        let mut applied = Ok(());
        for entry in scene.entries_in(tick..tick + 1).iter().chain(extra.iter().copied()) {
            applied = applied.and(self.apply(entry));
        }
        self.state.moves.advance(&mut self.world);
        applied
    }

    /// Runs the tick that has been prepared. The world can then explain what `watched` decided.
    pub(crate) fn tick(&mut self, watched: Option<Entity>) {
        // A player without facts is refused, and has no explanation either way.
        let _ = self.world.watch(watched);
        let tick = self.world.next_tick();
        self.world.tick();
        for index in 0..self.world.ignored().len() {
            let ignored = &self.world.ignored()[index];
            let (event, range) = self.sent.get(&ignored.index).copied().unwrap_or(("a message", Range::default()));
            self.warn(range, format!("{event} was ignored on tick {tick}: {}", ignored.reason));
        }
    }

    /// Warnings about the first few of the timeline's entries that had no effect.
    pub fn warnings(&self) -> Report {
        Report { diagnostics: self.warnings.clone(), sources: self.scene.file.sources.clone() }
    }

    #[doc(hidden)]
    pub fn view(&self) -> WorldView<'_> {
        WorldView {
            world: &self.world,
            names: self.names(),
            types: &self.scene.modules.types,
            next_tick: self.world.next_tick(),
        }
    }

    /// Plays on through `tick`, which must be yet to come. There is no answer unless `id` has facts and is awake then.
    #[doc(hidden)]
    pub fn why(&mut self, id: &str, tick: u64) -> Result<Option<Why>> {
        self.run_to(tick)?;
        self.prepare(&[])?;
        let npc = self.entity(id);
        self.tick(npc);
        Ok(npc.and_then(|npc| Why::of(self.view(), npc)))
    }

    /// A snapshot of the world, with the state of the scene as its host data.
    pub fn snapshot(&self) -> Snapshot {
        self.world.snapshot_with(&serde_json::to_vec(&self.state).expect("the scene's state is plain data"))
    }

    /// Goes on from a snapshot, as [`World::restore`] does.
    pub fn restore(&mut self, snapshot: &Snapshot) -> npcc_runtime::Result<Restored> {
        let mut restored = self.world.restore(snapshot)?;
        self.state = serde_json::from_slice(snapshot.host_data()).unwrap_or_else(|_| {
            let message = "the snapshot was not made by a scene, so its entities are known as #0, #1 and so on";
            restored.losses.push(Loss::of_world(message.into()));
            let SceneState { fixtures, areas, .. } = std::mem::take(&mut self.state);
            SceneState { fixtures, areas, ..SceneState::default() }
        });
        Arc::make_mut(&mut self.state.names).attach(&self.world);
        Ok(restored)
    }

    fn warn(&mut self, range: Range, message: String) {
        self.ignored += 1;
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(self.scene.file.diagnostic(Code::IgnoredData, range, message));
        }
    }
}

/// Places what the world refused at a part of the scene.
fn refusal(scene: &Scene, range: Range) -> impl Fn(npcc_runtime::Error) -> Error {
    move |error| scene.file.error(scene.file.diagnostic(Code::InvalidScene, range, error.to_string()))
}
