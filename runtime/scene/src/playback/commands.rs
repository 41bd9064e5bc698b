//! What each command of the timeline does to the world.

use std::sync::Arc;

use npcc_core::diagnostic::{Code, Diagnostic};
use npcc_core::json::Json;
use npcc_nav::{AreaId, BoxId, LightId, LinkId};
use npcc_runtime::{Entity, NpcType, Value};

use super::{MAX_WARNINGS, Playback, refusal};
use crate::declared::FixtureKind;
use crate::entities::Spawn;
use crate::error::Result;
use crate::reading::MAX_PRESENT;
use crate::timeline::{Command, Entry, Fixture};
use crate::values::{Given, Setting};
use crate::{memory, messages, scatter};

impl Playback {
    pub(super) fn apply(&mut self, entry: &Entry) -> Result<()> {
        let scene = self.scene.clone();
        let refused = refusal(&scene, entry.range);
        match &entry.command {
            Command::Move { who, to, speed, yaw } => {
                for entity in self.present(entry, who) {
                    self.state.moves.start(&mut self.world, entity, *to, *speed).map_err(&refused)?;
                    yaw.map(|yaw| self.world.set_yaw(entity, yaw)).transpose().map_err(&refused)?;
                }
                Ok(())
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
            Command::SwitchLight { light, lit } => match self.fixture_number(entry, FixtureKind::Light, light) {
                Some(number) => self.world.set_lit(LightId(number), *lit).map_err(refused),
                None => Ok(()),
            },
            Command::SwitchDoor { door, open } => self.switch_door(entry, door, *open).map_err(refused),
            Command::AddFixture { id, fixture } => self.add_fixture(entry, id.as_deref(), fixture).map_err(refused),
            Command::RemoveFixture { kind, id } => self.remove_fixture(entry, *kind, id).map_err(refused),
        }
    }

    pub(super) fn spawn(&mut self, spawn: &Spawn) -> Result<Vec<Entity>> {
        self.forget_removed(&spawn.id);
        let scene = &self.scene;
        let error = |code, message| scene.file.error(scene.file.diagnostic(code, spawn.range, message));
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
    pub(super) fn set(&mut self, npcs: &[Entity], settings: &[Setting]) -> Result<()> {
        let (scene, Some(&first)) = (self.scene.clone(), npcs.first()) else { return Ok(()) };
        for Setting { name, is_prop, value, range } in settings {
            let refused = refusal(&scene, *range);
            let Some(npc_type) = self.world.type_of(first).map_err(&refused)? else { return Ok(()) };
            let field = if *is_prop { self.world.prop(npc_type, name) } else { self.world.fact(npc_type, name) };
            let field = field.map_err(&refused)?;
            let value = match value {
                Given::Value(value) => value.clone(),
                Given::Entity(id) => Value::Entity(self.entity(id).or_else(|| {
                    let tick = self.world.next_tick();
                    self.warn(*range, format!("{id} is not there on tick {tick}, so {name} is none"));
                    None
                })),
            };
            npcs.iter().try_for_each(|&npc| self.world.set(npc, field, value.clone())).map_err(refused)?;
        }
        Ok(())
    }

    fn emit(&mut self, entry: &Entry, event: &'static str, data: &Json) {
        let mut reader = self.scene.file.reader();
        let place = self.world.inbox().len();
        let sent = messages::read(&mut reader, event, data, self.names(), &self.world).and_then(|outgoing| {
            let sent = outgoing.send(&mut self.world);
            sent.map_err(|error| reader.error(Code::WrongValue, data, "data", error.to_string())).ok()
        });
        if self.world.inbox().len() > place {
            self.sent.insert(place, (event, entry.range));
        }
        let what = if sent.is_some() { format!("part of {event}") } else { event.to_owned() };
        self.ignored += u64::from(!reader.diagnostics.is_empty());
        for mut problem in reader.diagnostics.into_iter().take(MAX_WARNINGS.saturating_sub(self.warnings.len())) {
            problem.message = format!("{what} was ignored on tick {}: {problem}", entry.tick);
            self.warnings.push(Diagnostic { code: Code::IgnoredData, field: None, ..problem });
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

    fn add_fixture(&mut self, entry: &Entry, id: Option<&str>, fixture: &Fixture) -> npcc_runtime::Result<()> {
        let kind = fixture.kind();
        if let Some(id) = id.filter(|&id| self.state.numbers(kind).contains_key(id)) {
            self.ignore(entry, format!("the {} {id} is already there", kind.noun()));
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

    fn remove_fixture(&mut self, entry: &Entry, kind: FixtureKind, id: &str) -> npcc_runtime::Result<()> {
        let Some(number) = self.fixture_number(entry, kind, id) else { return Ok(()) };
        self.state.numbers(kind).remove(id);
        match kind {
            FixtureKind::Box => self.world.remove_box(BoxId(number)).map(drop),
            FixtureKind::Link => self.world.remove_link(LinkId(number)).map(drop),
            FixtureKind::Light => self.world.remove_light(LightId(number)).map(drop),
            FixtureKind::Area => self.world.remove_area(AreaId(number)),
        }
    }

    fn fixture_number(&mut self, entry: &Entry, kind: FixtureKind, id: &str) -> Option<u32> {
        let number = self.state.numbers(kind).get(id).copied();
        if number.is_none() {
            self.ignore(entry, format!("the {} {id} is not there", kind.noun()));
        }
        number
    }

    fn present(&mut self, entry: &Entry, who: &str) -> Vec<Entity> {
        self.forget_removed(who);
        let entities = self.names().all(who);
        if entities.is_empty() {
            self.ignore(entry, format!("{who} is not there"));
        }
        entities
    }

    /// Catches up on any of those named `id` that the host has removed from the world itself.
    fn forget_removed(&mut self, id: &str) {
        for entity in self.names().all(id).into_iter().filter(|&entity| !self.world.contains(entity)) {
            Arc::make_mut(&mut self.state.names).remove(entity);
        }
    }

    fn ignore(&mut self, entry: &Entry, reason: String) {
        self.warn(entry.range, format!("this was ignored on tick {}: {reason}", entry.tick));
    }
}
