//! A scene being played: the host that a game would be, driven by the timeline.

use std::collections::BTreeMap;
use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::{Json, Range, Reader};
use npcc_core::math::TICKS_PER_SECOND;
use npcc_core::model::Point;
use npcc_nav::{AreaId, BoxId, LightId, LinkId};
use npcc_runtime::{Entity, NpcType, Snapshot, Value, World};
use serde::{Deserialize, Serialize};

use crate::declared::FixtureKind;
use crate::entities::{Given, Setting, Spawn};
use crate::error::{Report, Result};
use crate::names::EntityNames;
use crate::reading::MAX_PRESENT;
use crate::scene::Scene;
use crate::timeline::{Command, Entry, Fixture};
use crate::view::WorldView;
use crate::why::Why;
use crate::{memory, messages, scatter};

/// Warnings kept about ignored data. The rest are only counted.
const MAX_WARNINGS: usize = 20;

/// A scene being played on a world of its own.
pub struct Playback {
    #[doc(hidden)]
    pub scene: Arc<Scene>,
    /// The world, which may be read and changed between steps.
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
    /// By entity number.
    #[serde(rename = "glides")]
    moves: BTreeMap<u32, ScriptedMove>,
    /// By kind, the level's number for each id.
    fixtures: [BTreeMap<String, u32>; 3],
    /// Likewise. They are apart because saves from before there were areas have the three lists above.
    #[serde(default)]
    areas: BTreeMap<String, u32>,
}

/// A `move` with a speed, under way.
#[derive(Clone, Serialize, Deserialize)]
struct ScriptedMove {
    entity: Entity,
    at: Point,
    to: Point,
    speed: f32,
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
    pub fn record_to_file(&mut self, path: impl AsRef<std::path::Path>) -> npcc_runtime::Result<()> {
        self.state.names.give_to(&mut self.world, 0);
        self.world.record_to_file(path)
    }

    /// Applies the timeline's entries for the next tick, and runs it.
    pub fn step(&mut self) -> Result<()> {
        self.prepare(&[])?;
        self.tick(None);
        Ok(())
    }

    /// Runs the ticks before `tick`.
    pub fn run_to(&mut self, tick: u64) -> Result<()> {
        (self.world.next_tick()..tick).try_for_each(|_| self.step())
    }

    /// Takes on the behaviours of `scene`, which differs from the one being played in nothing else.
    /// Returns what could not be kept.
    #[doc(hidden)]
    pub fn reload(&mut self, scene: &Arc<Scene>) -> npcc_runtime::Result<Vec<String>> {
        let pairs = self.world.types().zip(&scene.modules.types).zip(&self.scene.modules.types);
        let edited = pairs.filter(|((_, new), old)| !new.sources.iter().eq(old.sources.iter()));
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
        self.state.moves.retain(|_, scripted| scripted.advance(&mut self.world).unwrap_or(false));
        applied
    }

    /// Runs the tick that has been prepared. The world can then explain what `watched` decided.
    #[doc(hidden)]
    pub fn tick(&mut self, watched: Option<Entity>) {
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

    /// Goes on from a snapshot, and returns what could not be kept of it.
    pub fn restore(&mut self, snapshot: &Snapshot) -> npcc_runtime::Result<Vec<String>> {
        let restored = self.world.restore(snapshot)?;
        let mut losses: Vec<String> = restored.losses.iter().map(ToString::to_string).collect();
        self.state = serde_json::from_slice(snapshot.host_data()).unwrap_or_else(|_| {
            losses.push("the snapshot was not made by a scene, so its entities are known as #0, #1 and so on".into());
            let SceneState { fixtures, areas, .. } = std::mem::take(&mut self.state);
            SceneState { fixtures, areas, ..SceneState::default() }
        });
        Arc::make_mut(&mut self.state.names).attach(&self.world);
        Ok(losses)
    }

    fn apply(&mut self, entry: &Entry) -> Result<()> {
        let scene = self.scene.clone();
        let refused = refusal(&scene, entry.range);
        match &entry.command {
            Command::Move { who, to, speed, yaw } => {
                let entities = self.present(entry, who);
                entities.into_iter().try_for_each(|entity| self.send_to(entity, *to, *speed, *yaw)).map_err(refused)
            }
            Command::Push { who, by } => {
                self.present(entry, who).into_iter().try_for_each(|npc| self.world.push(npc, *by)).map_err(refused)
            }
            Command::Emit { event, data } => {
                self.emit(entry, event, data);
                Ok(())
            }
            Command::Set { who, settings, visibility, yaw, asleep } => {
                let entities = self.present(entry, who);
                for &entity in &entities {
                    visibility.map(|scale| self.world.set_visibility(entity, scale)).transpose().map_err(&refused)?;
                    yaw.map(|yaw| self.world.set_yaw(entity, yaw)).transpose().map_err(&refused)?;
                    asleep.map(|asleep| self.world.set_asleep(entity, asleep)).transpose().map_err(&refused)?;
                }
                self.set(&entities, settings)
            }
            Command::Spawn(spawn) => {
                memory::require_room(&scene, &self.world, std::slice::from_ref(spawn))?;
                self.spawn(spawn).and_then(|entities| self.set(&entities, &spawn.settings))
            }
            Command::Remove(who) => self.present(entry, who).into_iter().try_for_each(|entity| {
                Arc::make_mut(&mut self.state.names).remove(entity);
                self.world.remove(entity).map_err(&refused)
            }),
            Command::SwitchLight { light, lit } => match self.fixture(entry, FixtureKind::Light, light) {
                Some(number) => self.world.set_lit(LightId(number), *lit).map_err(refused),
                None => Ok(()),
            },
            Command::SwitchDoor { door, open } => self.switch_door(entry, door, *open).map_err(refused),
            Command::AddFixture { id, fixture } => self.add(entry, id.as_deref(), fixture).map_err(refused),
            Command::RemoveFixture { kind, id } => self.take(entry, *kind, id).map_err(refused),
        }
    }

    fn spawn(&mut self, spawn: &Spawn) -> Result<Vec<Entity>> {
        self.forget_removed(&spawn.id);
        let scene = &self.scene;
        let error = |code, message| {
            scene.file.error(Diagnostic::new(code, spawn.range.in_file(scene.file.name.clone()), message))
        };
        if let Some(id) = self.state.names.clash(&spawn.id, spawn.count) {
            return Err(error(Code::DuplicateName, format!("there is already an entity with the id {id}")));
        }
        if self.state.names.present() + spawn.count.unwrap_or(1) as usize > MAX_PRESENT {
            return Err(error(Code::TooLarge, format!("a scene can have at most {MAX_PRESENT} entities at once")));
        }
        let poses = scatter::poses(scene, self.world.level(), spawn).ok_or_else(|| {
            error(Code::InvalidScene, format!("the scatter area of {} has no ground with room to stand on", spawn.id))
        })?;
        let npc_type: Option<NpcType> = spawn.npc_type.and_then(|index| self.world.types().nth(index));
        let entities = poses.into_iter().map(|(pos, yaw)| {
            let Some(npc_type) = npc_type else { return self.world.spawn_player(pos, yaw) };
            if spawn.is_player {
                return self.world.spawn_player_as(npc_type, pos, yaw);
            }
            let npc = self.world.spawn(npc_type, pos, yaw)?;
            spawn.anim_states.as_ref().map(|states| self.world.set_anim_states(npc, states)).transpose()?;
            Ok(npc)
        });
        let entities = entities.collect::<Result<Vec<_>, _>>().map_err(refusal(scene, spawn.range))?;
        Arc::make_mut(&mut self.state.names).add(&spawn.id, spawn.count.is_some(), &entities);
        if let Some(first) = entities.first().filter(|_| self.world.is_recording()) {
            self.state.names.give_to(&mut self.world, first.id());
        }
        Ok(entities)
    }

    /// Sets facts and props on entities of one type.
    fn set(&mut self, npcs: &[Entity], settings: &[Setting]) -> Result<()> {
        let (scene, Some(&first)) = (self.scene.clone(), npcs.first()) else { return Ok(()) };
        for Setting { name, is_prop, value, range } in settings {
            let refused = refusal(&scene, *range);
            let Some(npc_type) = self.world.type_of(first).map_err(&refused)? else { return Ok(()) };
            let field = if *is_prop { self.world.prop(npc_type, name) } else { self.world.fact(npc_type, name) };
            let field = field.map_err(&refused)?;
            let value = match value {
                Given::Value(value) => value.clone(),
                Given::Entity(id) => Value::Entity(self.entity(id).or_else(|| {
                    self.warn(
                        *range,
                        format!("{id} is not there on tick {}, so {name} is none", self.world.next_tick()),
                    );
                    None
                })),
            };
            npcs.iter().try_for_each(|&npc| self.world.set(npc, field, value.clone())).map_err(refused)?;
        }
        Ok(())
    }

    fn send_to(&mut self, entity: Entity, to: Point, speed: Option<f32>, yaw: Option<f32>) -> npcc_runtime::Result<()> {
        if let Some(scripted) = self.state.moves.remove(&entity.id()) {
            scripted.stop(&mut self.world)?;
        }
        if let Some(speed) = speed {
            let at = self.world.pose(entity)?.pos;
            if entity.is_player() && (at[0], at[2]) != (to[0], to[2]) {
                self.world.set_yaw(entity, npcc_core::math::atan2(to[0] - at[0], to[2] - at[2]))?;
            } else if !entity.is_player() {
                self.world.set_host_moved(entity, true)?;
            }
            self.state.moves.insert(entity.id(), ScriptedMove { entity, at, to, speed });
        } else {
            self.world.set_position(entity, to)?;
        }
        yaw.map_or(Ok(()), |yaw| self.world.set_yaw(entity, yaw))
    }

    fn emit(&mut self, entry: &Entry, event: &'static str, data: &Json) {
        let mut reader = Reader::new(self.scene.file.name.clone());
        let message = match event {
            "npc.message" => messages::send(&mut reader, data, &*self.state.names, &mut self.world).and(None),
            _ => messages::read(&mut reader, event, data, self.names()),
        };
        let what = if message.is_some() { format!("part of {event}") } else { event.to_owned() };
        self.ignored += u64::from(!reader.diagnostics.is_empty());
        for mut problem in reader.diagnostics.into_iter().take(MAX_WARNINGS.saturating_sub(self.warnings.len())) {
            problem.message = format!("{what} was ignored on tick {}: {problem}", entry.tick);
            self.warnings.push(Diagnostic { code: Code::IgnoredData, field: None, ..problem });
        }
        if let Some(message) = message {
            self.sent.insert(self.world.inbox().len(), (event, entry.range));
            self.world.send(message);
        }
    }

    fn switch_door(&mut self, entry: &Entry, name: &str, open: bool) -> npcc_runtime::Result<()> {
        let Some(door) = self.entity(name).and_then(Entity::door) else { return Ok(()) };
        if !self.world.set_door(door, open)? {
            let cause = "someone is in it or crossing it, or it was opened on the same tick";
            self.warn(entry.range, format!("the door {name} stayed open on tick {}: {cause}", entry.tick));
        }
        Ok(())
    }

    fn add(&mut self, entry: &Entry, id: Option<&str>, fixture: &Fixture) -> npcc_runtime::Result<()> {
        let kind = match fixture {
            Fixture::Area(_) => FixtureKind::Area,
            Fixture::Box(..) => FixtureKind::Box,
            Fixture::Link(..) => FixtureKind::Link,
            Fixture::Light(_) => FixtureKind::Light,
        };
        if let Some(id) = id.filter(|&id| self.state.numbers(kind).contains_key(id)) {
            self.warn(
                entry.range,
                format!("this was ignored on tick {}: the {} {id} is already there", entry.tick, kind.noun()),
            );
            return Ok(());
        }
        let number = match fixture {
            Fixture::Box(solid, blocks) => self.world.add_box_blocking(*solid, *blocks)?.0,
            Fixture::Link(link, None) => self.world.add_link(*link)?.0,
            Fixture::Link(link, Some(kind)) => self.world.add_link_of_kind(*link, kind)?.0,
            Fixture::Area(area) => self.world.add_area(area.clone())?.0,
            Fixture::Light(light) => self.world.add_light(light.clone())?.0,
        };
        self.state.numbers(kind).extend(id.map(|id| (id.to_owned(), number)));
        Ok(())
    }

    fn take(&mut self, entry: &Entry, kind: FixtureKind, id: &str) -> npcc_runtime::Result<()> {
        let Some(number) = self.fixture(entry, kind, id) else { return Ok(()) };
        self.state.numbers(kind).remove(id);
        match kind {
            FixtureKind::Box => self.world.remove_box(BoxId(number)).map(drop),
            FixtureKind::Link => self.world.remove_link(LinkId(number)).map(drop),
            FixtureKind::Light => self.world.remove_light(LightId(number)).map(drop),
            FixtureKind::Area => self.world.remove_area(AreaId(number)),
        }
    }

    fn fixture(&mut self, entry: &Entry, kind: FixtureKind, id: &str) -> Option<u32> {
        let number = self.state.numbers(kind).get(id).copied();
        if number.is_none() {
            self.warn(
                entry.range,
                format!("this was ignored on tick {}: the {} {id} is not there", entry.tick, kind.noun()),
            );
        }
        number
    }

    fn present(&mut self, entry: &Entry, who: &str) -> Vec<Entity> {
        self.forget_removed(who);
        let entities = self.names().all(who);
        if entities.is_empty() {
            self.warn(entry.range, format!("this was ignored on tick {}: {who} is not there", entry.tick));
        }
        entities
    }

    /// Catches up on any of those named `id` that the host has removed from the world itself.
    fn forget_removed(&mut self, id: &str) {
        for entity in self.names().all(id).into_iter().filter(|&entity| !self.world.contains(entity)) {
            Arc::make_mut(&mut self.state.names).remove(entity);
        }
    }

    fn warn(&mut self, range: Range, message: String) {
        self.ignored += 1;
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Diagnostic::new(
                Code::IgnoredData,
                range.in_file(self.scene.file.name.clone()),
                message,
            ));
        }
    }
}

impl ScriptedMove {
    /// Moves one tick's way, and says whether it is still under way. It fails if the entity has been removed.
    fn advance(&mut self, world: &mut World) -> npcc_runtime::Result<bool> {
        if self.at == self.to {
            return self.stop(world).map(|()| false);
        }
        let gap: Point = std::array::from_fn(|axis| self.to[axis] - self.at[axis]);
        let distance = gap.iter().map(|gap| gap * gap).sum::<f32>().sqrt();
        let share = (self.speed / TICKS_PER_SECOND / distance).min(1.0);
        self.at = if share < 1.0 { std::array::from_fn(|axis| self.at[axis] + gap[axis] * share) } else { self.to };
        world.set_position(self.entity, self.at)?;
        world.set_velocity(self.entity, gap.map(|gap| gap * share * TICKS_PER_SECOND))?;
        Ok(true)
    }

    fn stop(&self, world: &mut World) -> npcc_runtime::Result<()> {
        world.set_velocity(self.entity, [0.0; 3])?;
        if self.entity.is_player() { Ok(()) } else { world.set_host_moved(self.entity, false) }
    }
}

/// Places what the world refused at a part of the scene.
fn refusal(scene: &Scene, range: Range) -> impl Fn(npcc_runtime::Error) -> crate::error::Error {
    move |error| {
        scene.file.error(Diagnostic::new(Code::InvalidScene, range.in_file(scene.file.name.clone()), error.to_string()))
    }
}
