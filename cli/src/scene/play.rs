//! A scene being played: the host that a game would be, driven by the timeline.

use std::collections::BTreeMap;
use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::{Json, Range, Reader};
use npcc_core::math::TICKS_PER_SECOND;
use npcc_core::model::Point;
use npcc_nav::{BoxId, LightId, LinkId};
use npcc_runtime::{Entity, NpcType, Snapshot, Value, World};
use serde::{Deserialize, Serialize};

use super::entities::{Given, Setting, Spawn};
use super::timeline::{Cue, Deed, Fixture, FixtureKind};
use super::{Cast, MAX_PRESENT, Scene, messages, scatter};
use crate::exit::Outcome;
use crate::report;

/// Warnings kept about ignored data. The rest are only counted.
const MOST_WARNINGS: usize = 20;

/// An error that stops the scene, placed in its file.
pub type Played<T = ()> = Result<T, Box<Diagnostic>>;

pub struct Play {
    pub scene: Arc<Scene>,
    pub world: World,
    pub stage: Stage,
    pub warnings: Vec<Diagnostic>,
    /// How many of the timeline's entries were ignored, in whole or in part.
    pub ignored: u64,
    /// The entry that each message of the coming tick came from.
    sent: Vec<(&'static str, Range)>,
}

/// All that a scene keeps outside its world. A snapshot carries it as its host data.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stage {
    cast: Arc<Cast>,
    /// By entity number.
    glides: BTreeMap<u32, Glide>,
    /// By kind, the level's number for each id.
    fixtures: [BTreeMap<String, u32>; 3],
}

/// A `move` with a speed, under way.
#[derive(Clone, Serialize, Deserialize)]
struct Glide {
    entity: Entity,
    at: Point,
    to: Point,
    speed: f32,
}

impl Stage {
    pub fn cast(&self) -> &Cast {
        &self.cast
    }
}

impl Play {
    /// The scene before its first tick.
    pub fn start(scene: &Arc<Scene>, threads: usize) -> Played<Self> {
        let ids =
            |kind: FixtureKind| kind.ids_in_level(&scene.file.json).map(|(id, number)| (id.into(), number)).collect();
        let mut play = Self {
            scene: scene.clone(),
            world: World::new(scene.seed),
            stage: Stage { fixtures: FixtureKind::ALL.map(ids), ..Stage::default() },
            warnings: Vec::new(),
            ignored: 0,
            sent: Vec::new(),
        };
        play.world.set_threads(threads);
        if let Some(level) = &scene.level {
            play.world.set_level(level.clone()).map_err(refusal(scene, Range::default()))?;
        }
        for (index, scene_type) in scene.modules.types.iter().enumerate() {
            let first_user = scene.entities.iter().find(|spawn| spawn.npc_type == Some(index));
            let refused = refusal(scene, first_user.map_or_else(Range::default, |spawn| spawn.range));
            let added = play.world.add_type(&scene_type.behavior).map_err(&refused)?;
            if scene_type.think_every != 1 {
                play.world.set_think_every(added, scene_type.think_every).map_err(refused)?;
            }
        }
        // Facts are set afterwards, since one may hold an entity that is listed later.
        let troops = scene.entities.iter().map(|spawn| play.spawn(spawn)).collect::<Played<Vec<_>>>()?;
        for (spawn, entities) in scene.entities.iter().zip(troops) {
            play.set(&entities, &spawn.settings)?;
        }
        Ok(play)
    }

    pub fn cast(&self) -> &Cast {
        self.stage.cast()
    }

    pub fn step(&mut self) -> Played {
        self.prepare(&[])?;
        self.tick(None);
        Ok(())
    }

    /// Runs the ticks before `tick`.
    pub fn run_to(&mut self, tick: u64) -> Played {
        (self.world.next_tick()..tick).try_for_each(|_| self.step())
    }

    /// Takes on the behaviours of `scene`, which differs from the one being played in nothing else.
    /// Returns what could not be kept.
    pub fn reload(&mut self, scene: &Arc<Scene>) -> npcc_runtime::Result<Vec<String>> {
        let mut losses = Vec::new();
        let before = std::mem::replace(&mut self.scene, scene.clone());
        for ((npc_type, new), old) in self.world.types().zip(&scene.modules.types).zip(&before.modules.types) {
            if !new.sources.iter().eq(old.sources.iter()) {
                losses.extend(self.world.reload(npc_type, &new.behavior)?.iter().map(ToString::to_string));
            }
        }
        Ok(losses)
    }

    /// Does all that comes before the next tick: the timeline's entries for it, then `extra`, then moves under way.
    pub fn prepare(&mut self, extra: &[&Cue]) -> Played {
        let (scene, tick) = (self.scene.clone(), self.world.next_tick());
        self.sent.clear();
        for cue in scene.cues(tick..tick + 1).iter().chain(extra.iter().copied()) {
            self.apply(cue)?;
        }
        self.stage.glides.retain(|_, glide| glide.advance(&mut self.world).unwrap_or(false));
        Ok(())
    }

    /// Runs the tick that has been prepared. The world can then explain what `watched` decided.
    pub fn tick(&mut self, watched: Option<Entity>) {
        // A player is refused, and has no explanation either way.
        let _ = self.world.watch(watched);
        let tick = self.world.next_tick();
        self.world.tick();
        for index in 0..self.world.ignored().len() {
            let ignored = &self.world.ignored()[index];
            let (event, range) = self.sent.get(ignored.index).copied().unwrap_or(("a message", Range::default()));
            self.warn(range, format!("{event} was ignored on tick {tick}: {}", ignored.reason));
        }
    }

    /// Warns of the timeline's entries that had no effect.
    pub fn show_ignored(&self) -> Outcome {
        report::show(&self.warnings, &self.scene.file.sources)?;
        if self.ignored > self.warnings.len() as u64 {
            report::warn(format!("{} entries of the timeline were ignored in all", self.ignored));
        }
        Ok(())
    }

    pub fn snapshot(&self) -> Snapshot {
        self.world.snapshot_with(&serde_json::to_vec(&self.stage).expect("the stage is plain data"))
    }

    /// Goes on from a snapshot, and returns what could not be kept of it.
    pub fn restore(&mut self, snapshot: &Snapshot) -> npcc_runtime::Result<Vec<String>> {
        let restored = self.world.restore(snapshot)?;
        let mut losses: Vec<String> = restored.losses.iter().map(ToString::to_string).collect();
        self.stage = serde_json::from_slice(snapshot.host_data()).unwrap_or_else(|_| {
            losses.push("the snapshot was not made by a scene, so its entities are known as #0, #1 and so on".into());
            Stage { fixtures: std::mem::take(&mut self.stage.fixtures), ..Stage::default() }
        });
        Arc::make_mut(&mut self.stage.cast).attach(&self.world);
        Ok(losses)
    }

    fn apply(&mut self, cue: &Cue) -> Played {
        let scene = self.scene.clone();
        let refused = refusal(&scene, cue.range);
        match &cue.deed {
            Deed::Move { who, to, speed, yaw } => {
                let entities = self.present(cue, who);
                entities.into_iter().try_for_each(|entity| self.send_to(entity, *to, *speed, *yaw)).map_err(refused)
            }
            Deed::Emit { event, data } => {
                self.emit(cue, event, data);
                Ok(())
            }
            Deed::Set { who, settings, visibility, yaw, asleep } => {
                let entities = self.present(cue, who);
                for &entity in &entities {
                    visibility.map(|scale| self.world.set_visibility(entity, scale)).transpose().map_err(&refused)?;
                    yaw.map(|yaw| self.world.set_yaw(entity, yaw)).transpose().map_err(&refused)?;
                    asleep.map(|asleep| self.world.set_asleep(entity, asleep)).transpose().map_err(&refused)?;
                }
                self.set(&entities, settings)
            }
            Deed::Spawn(spawn) => self.spawn(spawn).and_then(|entities| self.set(&entities, &spawn.settings)),
            Deed::Remove(who) => self.present(cue, who).into_iter().try_for_each(|entity| {
                Arc::make_mut(&mut self.stage.cast).dismiss(entity);
                self.world.remove(entity).map_err(&refused)
            }),
            Deed::Switch { light, lit } => match self.fixture(cue, FixtureKind::Light, light) {
                Some(number) => self.world.set_lit(LightId(number), *lit).map_err(refused),
                None => Ok(()),
            },
            Deed::Add { id, fixture } => self.add(cue, id.as_deref(), fixture).map_err(refused),
            Deed::Take { kind, id } => self.take(cue, *kind, id).map_err(refused),
        }
    }

    fn spawn(&mut self, spawn: &Spawn) -> Played<Vec<Entity>> {
        let scene = &self.scene;
        let error =
            |code, message| Box::new(Diagnostic::new(code, spawn.range.in_file(scene.file.name.clone()), message));
        if let Some(id) = self.stage.cast.clash(&spawn.id, spawn.count) {
            return Err(error(Code::DuplicateName, format!("there is already an entity with the id {id}")));
        }
        if self.stage.cast.present() + spawn.count.unwrap_or(1) as usize > MAX_PRESENT {
            return Err(error(Code::TooLarge, format!("a scene can have at most {MAX_PRESENT} entities at once")));
        }
        let poses = scatter::poses(scene, self.world.level(), spawn).ok_or_else(|| {
            error(Code::InvalidScene, format!("the scatter area of {} has no ground with room to stand on", spawn.id))
        })?;
        let npc_type: Option<NpcType> = spawn.npc_type.and_then(|index| self.world.types().nth(index));
        let entities = poses.into_iter().map(|(pos, yaw)| {
            let Some(npc_type) = npc_type else { return self.world.spawn_player(pos, yaw) };
            let npc = self.world.spawn(npc_type, pos, yaw)?;
            spawn.anim_states.as_ref().map(|states| self.world.set_anim_states(npc, states)).transpose()?;
            Ok(npc)
        });
        let entities = entities.collect::<Result<Vec<_>, _>>().map_err(refusal(scene, spawn.range))?;
        Arc::make_mut(&mut self.stage.cast).enlist(&spawn.id, spawn.count.is_some(), &entities);
        Ok(entities)
    }

    /// Sets facts and props on NPCs of one type.
    fn set(&mut self, npcs: &[Entity], settings: &[Setting]) -> Played {
        let (scene, Some(&first)) = (self.scene.clone(), npcs.first()) else { return Ok(()) };
        for Setting { name, is_prop, value, range } in settings {
            let refused = refusal(&scene, *range);
            let npc_type = self.world.npc(first).map_err(&refused)?.npc_type();
            let field = if *is_prop { self.world.prop(npc_type, name) } else { self.world.fact(npc_type, name) };
            let field = field.map_err(&refused)?;
            let value = match value {
                Given::Value(value) => value.clone(),
                Given::Entity(id) => Value::Entity(self.cast().one(id).or_else(|| {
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
        if let Some(glide) = self.stage.glides.remove(&entity.id()) {
            glide.stop(&mut self.world)?;
        }
        if let Some(speed) = speed {
            let at = self.world.pose(entity)?.pos;
            if entity.is_player() && (at[0], at[2]) != (to[0], to[2]) {
                self.world.set_yaw(entity, npcc_core::math::atan2(to[0] - at[0], to[2] - at[2]))?;
            } else if !entity.is_player() {
                self.world.set_host_moved(entity, true)?;
            }
            self.stage.glides.insert(entity.id(), Glide { entity, at, to, speed });
        } else {
            self.world.set_position(entity, to)?;
        }
        yaw.map_or(Ok(()), |yaw| self.world.set_yaw(entity, yaw))
    }

    fn emit(&mut self, cue: &Cue, event: &'static str, data: &Json) {
        let mut reader = Reader::new(self.scene.file.name.clone());
        let message = messages::read(&mut reader, event, data, self.cast());
        let what = if message.is_some() { format!("part of {event}") } else { event.to_owned() };
        self.ignored += u64::from(!reader.diagnostics.is_empty());
        for mut problem in reader.diagnostics.into_iter().take(MOST_WARNINGS.saturating_sub(self.warnings.len())) {
            problem.message = format!("{what} was ignored on tick {}: {problem}", cue.tick);
            self.warnings.push(Diagnostic { code: Code::IgnoredData, field: None, ..problem });
        }
        if let Some(message) = message {
            self.sent.push((event, cue.range));
            self.world.send(message);
        }
    }

    fn add(&mut self, cue: &Cue, id: Option<&str>, fixture: &Fixture) -> npcc_runtime::Result<()> {
        let kind = match fixture {
            Fixture::Box(_) => FixtureKind::Box,
            Fixture::Link(_) => FixtureKind::Link,
            Fixture::Light(_) => FixtureKind::Light,
        };
        if let Some(id) = id.filter(|&id| self.stage.fixtures[kind as usize].contains_key(id)) {
            self.warn(
                cue.range,
                format!("this was ignored on tick {}: the {} {id} is already there", cue.tick, kind.noun()),
            );
            return Ok(());
        }
        let number = match fixture {
            Fixture::Box(solid) => self.world.add_box(*solid)?.0,
            Fixture::Link(link) => self.world.add_link(*link)?.0,
            Fixture::Light(light) => self.world.add_light(light.clone())?.0,
        };
        self.stage.fixtures[kind as usize].extend(id.map(|id| (id.to_owned(), number)));
        Ok(())
    }

    fn take(&mut self, cue: &Cue, kind: FixtureKind, id: &str) -> npcc_runtime::Result<()> {
        let Some(number) = self.fixture(cue, kind, id) else { return Ok(()) };
        self.stage.fixtures[kind as usize].remove(id);
        match kind {
            FixtureKind::Box => self.world.remove_box(BoxId(number)).map(drop),
            FixtureKind::Link => self.world.remove_link(LinkId(number)).map(drop),
            FixtureKind::Light => self.world.remove_light(LightId(number)).map(drop),
        }
    }

    fn fixture(&mut self, cue: &Cue, kind: FixtureKind, id: &str) -> Option<u32> {
        let number = self.stage.fixtures[kind as usize].get(id).copied();
        if number.is_none() {
            self.warn(
                cue.range,
                format!("this was ignored on tick {}: the {} {id} is not there", cue.tick, kind.noun()),
            );
        }
        number
    }

    fn present(&mut self, cue: &Cue, who: &str) -> Vec<Entity> {
        let entities = self.cast().all(who);
        if entities.is_empty() {
            self.warn(cue.range, format!("this was ignored on tick {}: {who} is not there", cue.tick));
        }
        entities
    }

    fn warn(&mut self, range: Range, message: String) {
        self.ignored += 1;
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(Diagnostic::new(
                Code::IgnoredData,
                range.in_file(self.scene.file.name.clone()),
                message,
            ));
        }
    }
}

impl Glide {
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
fn refusal(scene: &Scene, range: Range) -> impl Fn(npcc_runtime::Error) -> Box<Diagnostic> {
    move |error| {
        Box::new(Diagnostic::new(Code::InvalidScene, range.in_file(scene.file.name.clone()), error.to_string()))
    }
}
