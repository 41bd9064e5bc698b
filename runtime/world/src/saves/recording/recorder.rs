//! Writing down a host's calls, and a hash and a keyframe now and then.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use npcc_nav::{Level, LevelSpec};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::format::{self, CHECKPOINTS_KEPT, KeyframeHead, Kind, Mark, code};
use super::output::Output;
use crate::code::Behavior;
use crate::saves::checkpoint::Checkpoint;
use crate::tick::simulation::Simulation;
use crate::values::Result;

/// A hash costs several ticks, so one in five seconds is what goes unnoticed.
const HASH_TICKS: u64 = 300;

pub(crate) struct Recorder {
    output: Output,
    /// Those since the last tick.
    calls: Vec<u8>,
    ticks_since_keyframe: u64,
    /// The ids of the latest checkpoints since the keyframe, newest first.
    checkpoints: VecDeque<Option<u64>>,
    /// The latest level and its id, which takes a while to work out.
    level: Option<(Arc<LevelSpec>, u64)>,
    /// Once a write has failed, nothing more is sent, so that the file stays valid as far as it goes.
    failure: Option<io::Error>,
    is_closed: bool,
}

impl Recorder {
    pub fn start(output: Output, simulation: &Simulation) -> Result<Self> {
        let (calls, checkpoints) = Default::default();
        let mut recorder =
            Self { output, calls, ticks_since_keyframe: 0, checkpoints, level: None, failure: None, is_closed: false };
        recorder.keyframe(Kind::KEYFRAME, simulation);
        recorder.attempt(Output::send);
        recorder.take_failure().map(|()| recorder)
    }

    #[inline]
    pub fn call(&mut self, code: u8) {
        self.calls.push(code);
    }

    /// Writes an argument whose shape will never change.
    #[inline]
    pub fn compact(&mut self, value: &impl Serialize) {
        postcard::serialize_with_flavor(value, Appending(&mut self.calls)).expect("plain data is written to memory");
    }

    /// Writes an argument that later releases may add to.
    pub fn named(&mut self, value: &impl Serialize) {
        format::append_named(&mut self.calls, value);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.compact(&bytes.len());
        self.calls.extend_from_slice(bytes);
    }

    /// Puts a behaviour in the recording, and gives its id there.
    pub fn behavior(&mut self, behavior: &Behavior) -> u64 {
        let (id, source) = behavior.source();
        self.attempt(|output| output.asset(*id, source));
        *id
    }

    /// Likewise for a level, as it was built. Its fingerprint would not do as an id, since that leaves out names.
    pub fn level(&mut self, level: &Level) -> u64 {
        let spec = level.spec();
        self.level.take_if(|(known, _)| !Arc::ptr_eq(known, spec));
        let &mut (_, id) = self.level.get_or_insert_with(|| {
            let mut encoded = Vec::new();
            format::append_named(&mut encoded, spec);
            (spec.clone(), xxh3_64(&encoded))
        });
        self.attempt(|output| output.asset(id, spec));
        id
    }

    pub fn mark(&mut self, mark: Mark) {
        let mut payload = Vec::new();
        format::append_named(&mut payload, &mark);
        self.attempt(|output| output.chunk(Kind::MARK, &[&payload]));
    }

    pub fn checkpoint(&mut self, checkpoint: &Checkpoint) {
        self.checkpoints.truncate(CHECKPOINTS_KEPT - 1);
        self.checkpoints.push_front(checkpoint.id);
        self.call(code::CHECKPOINT);
    }

    /// Call once the simulation has rolled back.
    pub fn rolled_back(&mut self, checkpoint: &Checkpoint, simulation: &Simulation) {
        if let Some(age) = self.checkpoints.iter().position(|&id| id == checkpoint.id) {
            self.call(code::ROLL_BACK);
            self.compact(&age);
        } else {
            self.keyframe(Kind::JUMP, simulation);
            self.mark(Mark::RollBack);
            // The world is now a copy of the checkpoint, so coming back to it again needs no other keyframe.
            if simulation.is_unedited_since(checkpoint) {
                self.checkpoint(checkpoint);
            }
        }
    }

    /// Call once the simulation has ticked, with the host's answers if it was asked for rays.
    pub fn ticked(&mut self, clear_rays: Option<&[bool]>, simulation: &Simulation) -> Result<()> {
        if let Some(clear) = clear_rays {
            self.call(code::RAYS);
            self.compact(&clear.len());
            let bits = |eight: &[bool]| eight.iter().rfold(0, |bits, &is_clear| bits << 1 | u8::from(is_clear));
            self.calls.extend(clear.chunks(8).map(bits));
        }
        let calls = std::mem::take(&mut self.calls);
        self.attempt(|output| output.chunk(Kind::TICK, &[&calls]));
        self.calls = calls;
        self.calls.clear();
        self.ticks_since_keyframe += 1;
        if self.ticks_since_keyframe >= self.output.keyframe_ticks() {
            self.keyframe(Kind::KEYFRAME, simulation);
        } else if self.ticks_since_keyframe.is_multiple_of(HASH_TICKS) {
            self.hash(simulation);
        }
        self.attempt(Output::send);
        self.take_failure()
    }

    /// Calls made since the last tick are left out, since no tick shows what they did.
    pub fn finish(mut self, simulation: &Simulation) -> Result<()> {
        if self.calls.is_empty() {
            self.hash(simulation);
        }
        self.attempt(Output::close);
        self.is_closed = true;
        self.take_failure()
    }

    /// The recording that is kept in memory, if it is of that kind.
    pub fn recent(&self) -> Option<Vec<u8>> {
        self.output.kept()
    }

    fn hash(&mut self, simulation: &Simulation) {
        self.attempt(|output| output.chunk(Kind::HASH, &[&simulation.hash().to_le_bytes()]));
    }

    fn keyframe(&mut self, kind: Kind, simulation: &Simulation) {
        self.output.begin_segment();
        let globals = &simulation.globals;
        let behaviors = globals.types.iter().map(|entry| self.behavior(&entry.archetype.behavior)).collect();
        let head = KeyframeHead { behaviors, level: globals.level.as_ref().map(|level| self.level(level)) };
        let mut start = simulation.hash().to_le_bytes().to_vec();
        format::append_named(&mut start, &head);
        self.attempt(|output| output.chunk(kind, &[&start, simulation.snapshot(&[]).as_bytes()]));
        self.calls.clear();
        self.checkpoints.clear();
        self.ticks_since_keyframe = 0;
    }

    fn attempt(&mut self, write: impl FnOnce(&mut Output) -> io::Result<()>) {
        if self.failure.is_none() && !self.is_closed {
            self.failure = write(&mut self.output).err();
        }
    }

    fn take_failure(&mut self) -> Result<()> {
        let Some(failure) = self.failure.take() else { return Ok(()) };
        self.is_closed = true;
        Err(self.output.error(failure))
    }
}

/// Lets postcard write to the end of a vector with no call in between. A host may move every NPC on every tick.
struct Appending<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Appending<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        // A copy of unknown length is a call, which costs more than the few bytes of a short number.
        match *bytes {
            [a] => self.0.push(a),
            [a, b] => self.0.extend([a, b]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.attempt(Output::close);
    }
}
