//! A run as one page. It is recorded by playing the scene again, so the run itself is not slowed.

use std::collections::HashSet;
use std::io::Write;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use npcc_runtime::Snapshot;
use npcc_scene::{Playback, Result, Scene};
use rayon::prelude::*;
use serde_json::json;

use crate::page::page;
use crate::view::{self, Flashes, Ground, Status, packet};

/// A run with more ticks than this, or more NPC poses, is recorded at every so many ticks.
const MAX_FRAMES: u64 = 3600;
const MAX_POSES: u64 = 1_000_000;
/// Each NPC that is followed in full costs another run: so many at most, within this many NPC ticks in all.
const MAX_FOLLOWED: u64 = 12;
const FOLLOWING_BUDGET: u64 = 20_000_000;
/// Explanations are large, and the page keeps them all in memory.
const MAX_EXPLANATIONS: u64 = 15_000;

/// The page for `ticks` ticks from the start or from a snapshot, over which there are `npc_ticks` NPCs in all.
pub fn replay(scene: &Arc<Scene>, from: Option<&Snapshot>, ticks: u64, npc_ticks: u64) -> Result<String> {
    let stride = ticks.div_ceil(MAX_FRAMES).max(npc_ticks.div_ceil(MAX_POSES)).max(1);
    let recorder = Recorder { scene, from, ticks: ticks.max(1), stride };
    let (frames, npcs) = recorder.frames()?;
    let affordable = (FOLLOWING_BUDGET / npc_ticks.max(1)).min(MAX_EXPLANATIONS / recorder.ticks.div_ceil(stride));
    let most = affordable.clamp(1, MAX_FOLLOWED) as usize;
    let followed = npcs.into_par_iter().take(most).map(|number| recorder.follow(number)).collect::<Result<Vec<_>>>()?;

    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let written = [frames].iter().chain(&followed).try_for_each(|packets| encoder.write_all(packets));
    Ok(page(&written.and_then(|()| encoder.finish()).expect("memory takes any bytes")))
}

struct Recorder<'a> {
    scene: &'a Arc<Scene>,
    from: Option<&'a Snapshot>,
    ticks: u64,
    stride: u64,
}

impl Recorder<'_> {
    /// The status and the frames, and the numbers of the NPCs most worth following: those with ids of their own.
    fn frames(&self) -> Result<(Vec<u8>, Vec<u32>)> {
        let mut playback = self.start()?;
        let first = playback.world.next_tick();
        let status = Status { stride: self.stride, ..Status::of(self.scene, first, first + self.ticks - 1) };
        let mut packets = packet(&json!({ "status": status }), &[]);
        let (mut flashes, mut known, mut npcs) = (Flashes::default(), HashSet::new(), Vec::new());
        for index in 0..self.ticks {
            playback.step()?;
            flashes.observe(&playback, &[]);
            if self.keeps(index) {
                packets.extend(packet(
                    &json!({ "frame": view::frame(playback.view(), Ground::of(self.scene), &flashes, &mut known) }),
                    &view::crowd(playback.view()),
                ));
                npcs.extend(
                    playback
                        .world
                        .npcs()
                        .map(|npc| (!playback.names().name(npc.entity()).is_lone(), npc.entity().id())),
                );
                npcs.sort_unstable();
                npcs.dedup();
                npcs.truncate(MAX_FOLLOWED as usize);
            }
        }
        Ok((packets, npcs.into_iter().map(|(_, number)| number).collect()))
    }

    fn follow(&self, number: u32) -> Result<Vec<u8>> {
        let (mut playback, mut details) = (self.start()?, Vec::new());
        for index in 0..self.ticks {
            playback.prepare(&[])?;
            let npc = playback.names().numbered(number).filter(|_| self.keeps(index));
            playback.tick(npc);
            if self.keeps(index) {
                // A line each, so that the page parses only the one that it shows.
                details.extend(format!("{}\n", json!(npc.and_then(|npc| view::detail(playback.view(), npc)))).bytes());
            }
        }
        details.resize(details.len().next_multiple_of(4), b' ');
        Ok(packet(&json!({ "followed": number }), &details))
    }

    fn keeps(&self, index: u64) -> bool {
        index.is_multiple_of(self.stride) || index == self.ticks - 1
    }

    fn start(&self) -> Result<Playback> {
        let mut playback = Playback::start(self.scene, 1)?;
        self.from.map(|snapshot| playback.restore(snapshot)).transpose().expect("the run restored this snapshot");
        Ok(playback)
    }
}
