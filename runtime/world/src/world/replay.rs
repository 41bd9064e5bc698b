//! A twin of a recorded world, which makes the same calls and can be taken to any tick.

mod bookmarks;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use npcc_nav::{Level, LevelSpec};

use super::World;
use crate::code::Behavior;
use crate::saves::recording::{CHECKPOINTS_KEPT, Chunk, Input, Keyframe, KeyframePlace, Kind, Recording, Rerun, code};
use crate::saves::{Checkpoint, Snapshot};
use crate::senses::Ray;
use crate::storage::names::Names;
use crate::values::{Entity, Error, Result};
use bookmarks::Bookmarks;

/// A recording being played. Ticks are numbered as [`Recording`] says.
pub struct Replay {
    recording: Arc<Recording>,
    world: World,
    cursor: Cursor,
    /// The recording's id for the level of the last keyframe, and its description.
    level: Option<(u64, Arc<LevelSpec>)>,
    /// The host's answers for the tick that has been prepared, if it gave any.
    answers: Option<Vec<bool>>,
    /// None unless it runs other behaviours than the game did.
    rerun: Option<Rerun>,
    /// The game as it was, which runs beside a rerun to say what the host's answers were about.
    game: Option<Box<Replay>>,
    divergence: Option<Divergence>,
    bookmarks: Bookmarks,
    names_seen: Names,
    profiling: bool,
}

/// All of a replay's place that is not in its world.
#[derive(Clone, Default)]
struct Cursor {
    /// Where the next chunk starts.
    offset: u64,
    tick: u64,
    /// The host's latest checkpoints, newest first.
    checkpoints: VecDeque<Arc<Checkpoint>>,
    /// Whether this release hashes as the recording's did. If not, only keyframes can be compared.
    has_same_hashes: bool,
    /// The first tick that has not been found to match the game.
    unchecked_from: u64,
    /// It has differed from the game since the last keyframe.
    is_adrift: bool,
}

/// Where a replay stopped matching its game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first difference is on one of these ticks.
    pub ticks: std::ops::RangeInclusive<u64>,
    /// Why, where more is known than that the state differs.
    pub cause: Option<String>,
    /// The tick from which a keyframe put it right again.
    pub resumed: Option<u64>,
}

impl Replay {
    /// The recording before its first tick.
    pub fn new(recording: &Arc<Recording>) -> Result<Self> {
        Self::start(recording, None)
    }

    /// The same calls, with each of `behaviors` in place of the recorded ones of its name.
    pub fn rerun(recording: &Arc<Recording>, behaviors: Vec<Behavior>) -> Result<Self> {
        let game = Some(Box::new(Self::new(recording)?));
        Ok(Self { game, ..Self::start(recording, Some(Rerun { behaviors, ..Rerun::default() }))? })
    }

    fn start(recording: &Arc<Recording>, rerun: Option<Rerun>) -> Result<Self> {
        let mut replay = Self {
            recording: recording.clone(),
            world: World::new(0),
            cursor: Cursor::default(),
            level: None,
            answers: None,
            rerun,
            game: None,
            divergence: None,
            bookmarks: Bookmarks::default(),
            names_seen: Names::default(),
            profiling: false,
        };
        let empty = || Error::Recording("the recording is cut short before its first tick".into());
        replay.start_at(recording.keyframe_before(recording.ticks().start).ok_or_else(empty)?)?;
        Ok(replay)
    }

    /// What is being played.
    pub fn recording(&self) -> &Arc<Recording> {
        &self.recording
    }

    /// The twin.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The recording's number for the tick that runs next.
    pub fn next_tick(&self) -> u64 {
        self.cursor.tick
    }

    /// The earliest difference from the game in the ticks that have been played.
    pub fn divergence(&self) -> Option<&Divergence> {
        self.divergence.as_ref()
    }

    /// Whether entities' names may have changed since this was last asked.
    pub fn has_new_names(&mut self) -> bool {
        let names = &self.world.simulation.globals.state.names;
        !std::mem::replace(&mut self.names_seen, names.clone()).is_same(names)
    }

    /// As [`World::set_threads`].
    pub fn set_threads(&mut self, threads: usize) {
        self.world.set_threads(threads);
    }

    /// As [`World::set_profiling`].
    pub fn set_profiling(&mut self, on: bool) {
        self.profiling = on;
        self.world.set_profiling(on);
    }

    /// Makes `tick` the next to run. It gives up on the way as soon as `may_go_on` says so.
    pub fn seek(&mut self, tick: u64, mut may_go_on: impl FnMut() -> bool) -> Result<()> {
        let ticks = self.recording.ticks();
        let tick = tick.clamp(ticks.start, ticks.end);
        // Keyframes hold the old code's results, so a rerun can start only from the first.
        let keyframe = self.recording.keyframe_before(if self.rerun.is_some() { ticks.start } else { tick });
        let keyframe = keyframe.expect("there is one at the start");
        let bookmark = self.bookmarks.before(tick).filter(|&bookmark| bookmark > keyframe.tick);
        if !(bookmark.unwrap_or(keyframe.tick)..=tick).contains(&self.cursor.tick) {
            match bookmark {
                Some(bookmark) => self.return_to(bookmark)?,
                None => self.start_at(keyframe)?,
            }
        }
        while self.cursor.tick < tick && may_go_on() {
            self.keep_bookmark();
            self.prepare()?;
            self.tick(None)?;
        }
        Ok(())
    }

    /// Makes the calls that came before the next tick. Follow it with [`Replay::tick`].
    pub fn prepare(&mut self) -> Result<()> {
        if let (Some(game), Some(rerun)) = (&mut self.game, &mut self.rerun) {
            game.seek(self.cursor.tick, || true)?;
            rerun.open = game.world.open_actions();
            game.prepare()?;
        }
        loop {
            let ended = || Error::Recording(format!("the recording ends before tick {}", self.cursor.tick));
            let chunk = self.recording.chunk(self.cursor.offset)?.ok_or_else(ended)?;
            self.cursor.offset = chunk.end;
            match chunk.kind {
                Kind::TICK => {
                    if let Err(error) = self.make_calls(&chunk.payload) {
                        self.differ(self.cursor.tick..=self.cursor.tick, Some(error.to_string()));
                    }
                    return Ok(());
                }
                Kind::JUMP => self.load(&self.recording.keyframe(&chunk.payload)?)?,
                Kind::KEYFRAME => self.pass_keyframe(&chunk)?,
                Kind::HASH => self.compare_hash(&chunk),
                _ => {}
            }
        }
    }

    /// Runs the tick that has been prepared. The world can then explain what `watched` decided.
    pub fn tick(&mut self, watched: Option<Entity>) -> Result<()> {
        if self.world.watch(watched).is_err() {
            self.world.watch(None)?;
        }
        let Some(game) = &mut self.game else { return self.run(|_, is_clear| is_clear) };
        let mut answers = HashMap::new();
        game.run(|ray, is_clear| {
            answers.insert((ray.npc.id, ray.target.id), is_clear);
            is_clear
        })?;
        // A ray that the game never cast is taken to be clear.
        self.run(|ray, _| answers.get(&(ray.npc.id, ray.target.id)) != Some(&false))
    }

    /// `answer` is given each ray, and the recorded answer in the same place.
    fn run(&mut self, mut answer: impl FnMut(&Ray, bool) -> bool) -> Result<()> {
        if let Some(answers) = self.answers.take() {
            self.world.tick_with_rays(|rays, clear| {
                for (index, (ray, clear)) in rays.iter().zip(clear).enumerate() {
                    *clear = answer(ray, answers.get(index) == Some(&true));
                }
            });
            if self.world.simulation.clear_rays().len() != answers.len() {
                self.differ(self.cursor.unchecked_from..=self.cursor.tick, Some("it asked for other rays".into()));
            }
        } else {
            self.world.tick();
        }
        self.cursor.tick += 1;
        // Now rather than before the next tick, since the last has no next.
        if self.cursor.tick == self.recording.ticks().end
            && let Some(chunk) = self.recording.chunk(self.cursor.offset)?.filter(|chunk| chunk.kind == Kind::HASH)
        {
            self.compare_hash(&chunk);
        }
        Ok(())
    }

    fn make_calls(&mut self, mut bytes: &[u8]) -> Result<()> {
        self.answers = None;
        while let Some((&code, rest)) = bytes.split_first() {
            let mut input = Input { bytes: rest, recording: &self.recording, rerun: self.rerun.as_ref() };
            let (checkpoints, next_id) =
                (&mut self.cursor.checkpoints, self.world.simulation.globals.state.roster.next_id);
            match code {
                code::RAYS => self.answers = Some(input.rays()?),
                code::CHECKPOINT => {
                    let oldest = (checkpoints.len() == CHECKPOINTS_KEPT).then(|| checkpoints.pop_back()).flatten();
                    let mut checkpoint = oldest.and_then(Arc::into_inner).unwrap_or_default();
                    self.world.checkpoint(&mut checkpoint);
                    checkpoints.push_front(Arc::new(checkpoint));
                }
                code::ROLL_BACK => {
                    self.world.roll_back(checkpoints.get(input.compact()?).ok_or_else(Input::unreadable)?)?;
                }
                _ => self.world.simulation.replay(code, &mut input)?,
            }
            bytes = &bytes[bytes.len() - input.bytes.len()..];
            let has_spawned = self.world.simulation.globals.state.roster.next_id != next_id;
            if has_spawned && let Some(rerun) = &mut self.rerun {
                rerun.entities.extend(newest(&self.world).map(|entity| (entity.id, entity)));
            }
        }
        Ok(())
    }

    fn compare_hash(&mut self, chunk: &Chunk) {
        if self.cursor.has_same_hashes && self.rerun.is_none() {
            self.compare(chunk.payload == self.world.hash().to_le_bytes());
        }
    }

    /// Loads a keyframe, unless its hash shows that the replay is in that state already.
    fn pass_keyframe(&mut self, chunk: &Chunk) -> Result<()> {
        self.cursor.checkpoints.clear();
        if self.rerun.is_some() {
            return Ok(());
        }
        let own = self.world.hash();
        if self.cursor.has_same_hashes && !self.cursor.is_adrift && chunk.payload.starts_with(&own.to_le_bytes()) {
            self.compare(true);
            return Ok(());
        }
        let cursor = self.cursor.clone();
        self.load(&self.recording.keyframe(&chunk.payload)?)?;
        if own != self.world.hash() && !cursor.is_adrift && cursor.unchecked_from < cursor.tick {
            self.differ(cursor.unchecked_from..=cursor.tick - 1, None);
        }
        self.note_resumed();
        Ok(())
    }

    fn compare(&mut self, is_same: bool) {
        let Cursor { unchecked_from, tick, .. } = self.cursor;
        if is_same {
            self.cursor.unchecked_from = tick;
        } else {
            self.differ(unchecked_from..=tick.saturating_sub(1).max(unchecked_from), None);
        }
    }

    fn differ(&mut self, ticks: std::ops::RangeInclusive<u64>, cause: Option<String>) {
        let is_news = !std::mem::replace(&mut self.cursor.is_adrift, true) && self.rerun.is_none();
        if is_news && self.divergence.as_ref().is_none_or(|known| ticks.end() < known.ticks.end()) {
            self.divergence = Some(Divergence { ticks, cause, resumed: None });
        }
    }

    fn note_resumed(&mut self) {
        let tick = self.cursor.tick;
        self.cursor.is_adrift = false;
        if let Some(known) = self.divergence.as_mut().filter(|known| *known.ticks.end() < tick) {
            known.resumed = Some(known.resumed.map_or(tick, |resumed| resumed.min(tick)));
        }
    }

    fn start_at(&mut self, KeyframePlace { tick, offset }: KeyframePlace) -> Result<()> {
        let chunk = self.recording.chunk(offset)?.expect("a keyframe is listed once it has been checked");
        self.cursor = Cursor { offset: chunk.end, tick, ..Cursor::default() };
        self.load(&self.recording.keyframe(&chunk.payload)?)
    }

    fn load(&mut self, keyframe: &Keyframe) -> Result<()> {
        // Building a level is slow, and most keyframes have the one that is here.
        let present = self.world.level().zip(self.level.as_ref());
        let level = match present {
            Some((level, (id, spec))) if keyframe.level == Some(*id) && Arc::ptr_eq(level.spec(), spec) => {
                Some(level.clone())
            }
            _ => keyframe.level.map(|id| self.recording.level(id)).transpose()?,
        };
        self.level = keyframe.level.zip(level.as_ref().map(|level| level.spec().clone()));
        let replacement = |recorded| self.rerun.as_ref()?.replacement(recorded);
        let behaviors =
            Vec::from_iter(keyframe.behaviors.iter().map(|it| replacement(it).unwrap_or_else(|| it.clone())));
        self.rebuild(&behaviors, level, &keyframe.snapshot)?;
        self.cursor.checkpoints.clear();
        self.cursor.has_same_hashes = self.world.hash() == keyframe.hash;
        self.cursor.unchecked_from = self.cursor.tick;
        self.note_resumed();
        Ok(())
    }

    fn rebuild(&mut self, behaviors: &[Behavior], level: Option<Level>, snapshot: &Snapshot) -> Result<()> {
        let mut world = World::new(0);
        level.map(|level| world.set_level(level)).transpose()?;
        behaviors.iter().try_for_each(|behavior| world.add_type(behavior).map(drop))?;
        world.restore(snapshot)?;
        std::mem::swap(world.simulation.threads_mut(), self.world.simulation.threads_mut());
        world.set_profiling(self.profiling);
        if let Some(rerun) = &mut self.rerun {
            rerun.entities = everyone(&world).map(|entity| (entity.id, entity)).collect();
        }
        self.world = world;
        Ok(())
    }
}

fn everyone(world: &World) -> impl Iterator<Item = Entity> {
    world.npcs().map(|npc| npc.entity()).chain(world.players())
}

/// The last player and the last of each type, among which is whoever has just been spawned.
fn newest(world: &World) -> impl Iterator<Item = Entity> {
    let batches = world.types().filter_map(|ty| world.batches(ty).ok()?.last());
    batches.filter_map(|batch| batch.entity(batch.lanes().checked_sub(1)?)).chain(world.players().last())
}
