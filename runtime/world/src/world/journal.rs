//! The one way to change a world.
//!
//! A `World` can read its simulation freely, but only this module can write to it. So a public method that changes
//! anything does not compile until it goes through the table of calls below, which records it.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use npcc_core::model::Point;
use npcc_nav::{Area, AreaId, Blocks, BoxId, DoorId, FloatMode, Level, Light, LightId, Link, LinkId, Solid};

use super::fields::Field;
use crate::code::Behavior;
use crate::saves::recording::{Argument, Input, Mark, Output, Recorder};
use crate::saves::{Checkpoint, Loss, Restored, Snapshot, Traveller};
use crate::storage::simd::level_with_at_most;
use crate::storage::threads::Threads;
use crate::tick::CastRays;
use crate::tick::explain::Watch;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, Error, Event, Message, NpcType, Result, Value};

pub(super) struct Journaled {
    simulation: Simulation,
    /// It has a lock only because taking a checkpoint, which is recorded, does not borrow the world mutably.
    recorder: Option<Box<Mutex<Recorder>>>,
    /// What stopped the last recording.
    failure: Option<Error>,
}

/// Makes each row a method that records its arguments and then calls the `Simulation` method of the same name, and an
/// arm of `replay` that reads them back.
macro_rules! calls {
    ($($code:literal $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        impl Journaled {
            $(
                #[inline]
                pub fn $name(&mut self, $($argument: $type),*) $(-> $result)? {
                    if let Some(recorder) = exclusive(&mut self.recorder) {
                        recorder.call($code);
                        $($argument.write(recorder, &self.simulation);)*
                    }
                    let _mode = FloatMode::set();
                    self.simulation.$name($($argument),*)
                }
            )*

            /// Makes a recorded call again. If it is refused, it was refused in the game too.
            pub fn replay(&mut self, code: u8, input: &mut Input<'_>) -> Result<()> {
                match code {
                    $($code => {
                        $(let $argument = <$type>::read(input, &self.simulation)?;)*
                        let _ = self.$name($($argument),*);
                    })*
                    _ => return Err(Input::unreadable()),
                }
                Ok(())
            }
        }
    };
}

// Recordings outlive releases, so a row never changes. A new one takes the next code, and needs a `Simulation` method
// of its name and an `Argument` for each of its types.
calls! {
    3 add_type(behavior: Behavior) -> Result<NpcType>;
    4 set_think_every(ty: NpcType, ticks: u32) -> Result<()>;
    5 reload(edits: Vec<(NpcType, Behavior)>) -> Result<Vec<Loss>>;
    6 restore(snapshot: Cow<'_, Snapshot>) -> Result<Restored>;
    7 spawn(ty: NpcType, pos: Point, yaw: f32) -> Result<Entity>;
    8 spawn_player(pos: Point, yaw: f32) -> Result<Entity>;
    9 spawn_player_as(ty: NpcType, pos: Point, yaw: f32) -> Result<Entity>;
    10 remove(entity: Entity) -> Result<()>;
    11 change_type(npc: Entity, ty: NpcType) -> Result<Vec<Loss>>;
    12 put_npc(ty: NpcType, traveller: Cow<'_, Traveller>) -> Result<(Entity, Vec<Loss>)>;
    13 set_name(first: Entity, name: &str, count: Option<u32>) -> Result<()>;
    14 set_asleep(npc: Entity, asleep: bool) -> Result<()>;
    15 set_awake_limit(limit: Option<u32>);
    16 send(message: Message);
    17 send_message(to: Entity, name: &str, by: Option<Entity>, args: Cow<'_, [(&str, Value)]>) -> Result<()>;
    18 set(npc: Entity, field: Field, value: Value) -> Result<()>;
    19 set_position(entity: Entity, pos: Point) -> Result<()>;
    20 set_yaw(entity: Entity, yaw: f32) -> Result<()>;
    21 set_velocity(entity: Entity, vel: Point) -> Result<()>;
    22 set_host_moved(npc: Entity, host_moved: bool) -> Result<()>;
    23 set_visibility(entity: Entity, scale: f32) -> Result<()>;
    24 override_anim(npc: Entity, state: Option<&str>) -> Result<()>;
    25 set_anim_states(npc: Entity, states: Vec<&str>) -> Result<()>;
    26 set_level(level: Level) -> Result<()>;
    27 take_level() -> Option<Level>;
    28 set_route_budget(steps: Option<u32>);
    29 add_box(solid: Solid) -> Result<BoxId>;
    30 remove_box(id: BoxId) -> Result<()>;
    31 add_link(link: Link) -> Result<LinkId>;
    32 remove_link(id: LinkId) -> Result<()>;
    33 add_light(light: Light) -> Result<LightId>;
    34 set_light(id: LightId, light: Light) -> Result<()>;
    35 set_lit(id: LightId, lit: bool) -> Result<()>;
    36 remove_light(id: LightId) -> Result<()>;
    37 add_area(area: Area) -> Result<AreaId>;
    38 remove_area(id: AreaId) -> Result<()>;
    39 add_box_blocking(solid: Solid, blocks: Blocks) -> Result<BoxId>;
    40 add_link_of_kind(link: Link, kind: &str) -> Result<LinkId>;
    41 set_door(door: DoorId, open: bool) -> Result<bool>;
    42 shove(npc: Entity, vel: Point) -> Result<()>;
}

/// The calls that are recorded by what came of them.
impl Journaled {
    pub fn tick(&mut self, cast: Option<CastRays<'_>>) {
        let has_rays = cast.is_some();
        self.simulation.tick(cast);
        if let Some(recorder) = exclusive(&mut self.recorder)
            && let Err(failure) = recorder.ticked(has_rays.then(|| self.simulation.clear_rays()), &self.simulation)
        {
            (self.recorder, self.failure) = (None, Some(failure));
        }
    }

    pub fn checkpoint(&self, checkpoint: &mut Checkpoint) {
        self.simulation.checkpoint(checkpoint);
        self.with_recorder(|recorder| recorder.checkpoint(checkpoint));
    }

    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let _mode = FloatMode::set();
        self.simulation.roll_back(checkpoint)?;
        self.with_recorder(|recorder| recorder.rolled_back(checkpoint, &self.simulation));
        Ok(())
    }
}

/// What may be changed without a record, since no result depends on it.
impl Journaled {
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.simulation.events)
    }

    pub fn watch_mut(&mut self) -> &mut Option<Watch> {
        &mut self.simulation.globals.watch
    }

    pub fn threads_mut(&mut self) -> &mut Threads {
        &mut self.simulation.workers.threads
    }

    pub fn set_profiling(&mut self, on: bool) {
        self.simulation.set_profiling(on);
    }

    pub fn limit_vector_width(&mut self, lanes: usize) {
        self.simulation.globals.simd = level_with_at_most(lanes);
    }
}

impl Journaled {
    pub fn new(seed: u64) -> Self {
        Self { simulation: Simulation::new(seed), recorder: None, failure: None }
    }

    pub fn start_recording(&mut self, output: impl FnOnce() -> Result<Output>) -> Result<()> {
        if self.recorder.is_some() {
            return Err(Error::Recording("the world is already being recorded".into()));
        }
        let recorder = Recorder::start(output()?, &self.simulation)?;
        (self.recorder, self.failure) = (Some(Box::new(Mutex::new(recorder))), None);
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result<()> {
        match self.recorder.take() {
            Some(recorder) => recorder.into_inner().unwrap_or_else(PoisonError::into_inner).finish(&self.simulation),
            None => self.failure.take().map_or(Ok(()), Err),
        }
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub fn mark(&self, mark: Mark) {
        self.with_recorder(|recorder| recorder.mark(mark));
    }

    pub fn with_recorder<T>(&self, act: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
        self.recorder.as_ref().map(|recorder| act(&mut recorder.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl Deref for Journaled {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        &self.simulation
    }
}

#[inline]
fn exclusive(recorder: &mut Option<Box<Mutex<Recorder>>>) -> Option<&mut Recorder> {
    recorder.as_mut().map(|recorder| recorder.get_mut().unwrap_or_else(PoisonError::into_inner))
}
