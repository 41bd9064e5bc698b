//! How the arguments of a call are written to a recording, and read back.

use std::borrow::Cow;
use std::collections::HashMap;

use npcc_core::model::Point;
use npcc_nav::{Area, AreaId, Blocks, BoxId, DoorId, Edits, Level, Light, LightId, Link, LinkId, Solid};
use serde::Deserialize;

use super::format;
use super::reader::Recording;
use super::recorder::Recorder;
use crate::code::Behavior;
use crate::host::actions::OpenAction;
use crate::saves::{Snapshot, Traveller};
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Error, Message, NpcType, Result, Value};

pub(crate) trait Argument<'a>: Sized {
    fn write(&self, recorder: &mut Recorder, simulation: &Simulation);
    fn read(input: &mut Input<'a>, simulation: &Simulation) -> Result<Self>;
}

/// The calls of one tick that have yet to be read.
pub(crate) struct Input<'a> {
    pub bytes: &'a [u8],
    pub recording: &'a Recording,
    pub rerun: Option<&'a Rerun>,
}

/// What it takes to give the game's calls to other code, under which handles and tokens come out differently.
#[derive(Default)]
pub(crate) struct Rerun {
    /// Each takes the place of the recorded behaviours of its name.
    pub behaviors: Vec<Behavior>,
    /// The host actions that were open in the game.
    pub open: Vec<OpenAction>,
    /// By id, the entities that have been spawned here.
    pub entities: HashMap<u32, Entity>,
}

impl Rerun {
    pub fn replacement(&self, recorded: &Behavior) -> Option<Behavior> {
        self.behaviors.iter().find(|new| new.name() == recorded.name()).cloned()
    }
}

impl<'a> Input<'a> {
    pub fn compact<T: Deserialize<'a>>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).map_err(|_| Self::unreadable())?;
        self.bytes = rest;
        Ok(value)
    }

    pub fn named<T: Deserialize<'a>>(&mut self) -> Result<T> {
        let (value, rest) = format::take_named(self.bytes).ok_or_else(Self::unreadable)?;
        self.bytes = rest;
        Ok(value)
    }

    /// The host's answer to each ray.
    pub fn rays(&mut self) -> Result<Vec<bool>> {
        let count: usize = self.compact()?;
        let bits = self.bytes.split_off(..count.div_ceil(8)).ok_or_else(Self::unreadable)?;
        Ok((0..count).map(|ray| bits[ray / 8] >> (ray % 8) & 1 != 0).collect())
    }

    pub fn unreadable() -> Error {
        Error::Recording("it has a call that this release cannot read".into())
    }

    /// The handle that a recorded entity has here.
    fn own(&self, entity: Entity, simulation: &Simulation) -> Entity {
        let rerun = self.rerun.filter(|_| !simulation.globals.directory.contains(entity));
        rerun.and_then(|rerun| rerun.entities.get(&entity.id).copied()).unwrap_or(entity)
    }
}

macro_rules! written_as {
    ($form:ident: $($type:ty),*) => {$(
        impl<'a> Argument<'a> for $type {
            #[inline]
            fn write(&self, recorder: &mut Recorder, _: &Simulation) {
                recorder.$form(self);
            }

            fn read(input: &mut Input<'a>, _: &Simulation) -> Result<Self> {
                input.$form()
            }
        }
    )*};
}
written_as!(compact: bool, u32, f32, Point, &'a str, BoxId, LinkId, LightId, AreaId, DoorId);
written_as!(named: Solid, Link, Light, Area, Blocks);

impl Argument<'_> for Entity {
    #[inline]
    fn write(&self, recorder: &mut Recorder, _: &Simulation) {
        recorder.compact(self);
    }

    fn read(input: &mut Input<'_>, simulation: &Simulation) -> Result<Self> {
        input.compact().map(|entity| input.own(entity, simulation))
    }
}

impl Argument<'_> for NpcType {
    fn write(&self, recorder: &mut Recorder, _: &Simulation) {
        recorder.compact(&self.0);
    }

    fn read(input: &mut Input<'_>, _: &Simulation) -> Result<Self> {
        input.compact().map(Self)
    }
}

impl Argument<'_> for Value {
    fn write(&self, recorder: &mut Recorder, _: &Simulation) {
        recorder.compact(self);
    }

    fn read(input: &mut Input<'_>, simulation: &Simulation) -> Result<Self> {
        Ok(match input.compact()? {
            Self::Entity(Some(entity)) => input.own(entity, simulation).into(),
            value => value,
        })
    }
}

impl Argument<'_> for Message {
    fn write(&self, recorder: &mut Recorder, _: &Simulation) {
        recorder.named(self);
    }

    fn read(input: &mut Input<'_>, simulation: &Simulation) -> Result<Self> {
        let mut message = input.named()?;
        let Some(rerun) = input.rerun else { return Ok(message) };
        if let Self::Finish { token, ok } = message
            && let Some(OpenAction { npc, name, .. }) = rerun.open.iter().find(|open| open.token == token)
        {
            message = Self::FinishNamed { npc: *npc, name: name.clone(), ok };
        }
        let (npc, other) = match &mut message {
            Self::Damaged { npc, by, .. } | Self::Talk { npc, by } | Self::Witnessed { npc, who: by, .. } => {
                (Some(npc), by.as_mut())
            }
            Self::Trigger { npc, .. } | Self::FinishNamed { npc, .. } => (Some(npc), None),
            _ => (None, None),
        };
        npc.into_iter().chain(other).for_each(|entity| *entity = input.own(*entity, simulation));
        Ok(message)
    }
}

impl Argument<'_> for Behavior {
    fn write(&self, recorder: &mut Recorder, _: &Simulation) {
        let id = recorder.behavior(self);
        recorder.compact(&id);
    }

    fn read(input: &mut Input<'_>, _: &Simulation) -> Result<Self> {
        let recorded = input.recording.behavior(input.compact()?)?;
        Ok(input.rerun.and_then(|rerun| rerun.replacement(&recorded)).unwrap_or(recorded))
    }
}

impl Argument<'_> for Level {
    fn write(&self, recorder: &mut Recorder, _: &Simulation) {
        let id = recorder.level(self);
        recorder.compact(&id);
        recorder.named(self.edits());
    }

    fn read(input: &mut Input<'_>, _: &Simulation) -> Result<Self> {
        let mut level = input.recording.level(input.compact()?)?;
        level.set_edits(&input.named::<Edits>()?)?;
        Ok(level)
    }
}

macro_rules! written_as_bytes {
    ($($type:ty),*) => {$(
        impl<'a> Argument<'a> for Cow<'a, $type> {
            fn write(&self, recorder: &mut Recorder, _: &Simulation) {
                recorder.bytes(self.as_bytes());
            }

            fn read(input: &mut Input<'a>, _: &Simulation) -> Result<Self> {
                <$type>::from_bytes(input.compact::<&[u8]>()?.to_vec()).map(Cow::Owned)
            }
        }
    )*};
}
written_as_bytes!(Snapshot, Traveller);

impl<'a, A: Argument<'a>, B: Argument<'a>> Argument<'a> for (A, B) {
    fn write(&self, recorder: &mut Recorder, simulation: &Simulation) {
        self.0.write(recorder, simulation);
        self.1.write(recorder, simulation);
    }

    fn read(input: &mut Input<'a>, simulation: &Simulation) -> Result<Self> {
        Ok((A::read(input, simulation)?, B::read(input, simulation)?))
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    fn write(&self, recorder: &mut Recorder, simulation: &Simulation) {
        write_list(self.as_slice(), recorder, simulation);
    }

    fn read(input: &mut Input<'a>, simulation: &Simulation) -> Result<Self> {
        input.compact::<bool>()?.then(|| T::read(input, simulation)).transpose()
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Vec<T> {
    fn write(&self, recorder: &mut Recorder, simulation: &Simulation) {
        write_list(self, recorder, simulation);
    }

    fn read(input: &mut Input<'a>, simulation: &Simulation) -> Result<Self> {
        (0..input.compact::<usize>()?).map(|_| T::read(input, simulation)).collect()
    }
}

impl<'a, T: Argument<'a> + Clone> Argument<'a> for Cow<'_, [T]> {
    fn write(&self, recorder: &mut Recorder, simulation: &Simulation) {
        write_list(self, recorder, simulation);
    }

    fn read(input: &mut Input<'a>, simulation: &Simulation) -> Result<Self> {
        Vec::read(input, simulation).map(Cow::Owned)
    }
}

fn write_list<'a>(items: &[impl Argument<'a>], recorder: &mut Recorder, simulation: &Simulation) {
    recorder.compact(&items.len());
    items.iter().for_each(|item| item.write(recorder, simulation));
}
