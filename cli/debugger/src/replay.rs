//! A run as one page. It is recorded by playing it again, so the run itself is not slowed.

use std::collections::HashSet;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use npcc_scene::{Play, Result};
use rayon::prelude::*;
use serde_json::json;

use crate::flashes::Flashes;
use crate::page::page;
use crate::status::Status;
use crate::view::{self, packet};

/// A run with more ticks than this, or more NPC poses, is recorded at every so many ticks.
const MAX_FRAMES: u64 = 3600;
const MAX_POSES: u64 = 1_000_000;
/// Each NPC that is followed in full costs another run: so many at most, within this many NPC ticks in all.
const MAX_FOLLOWED: u64 = 12;
const FOLLOWING_BUDGET: u64 = 20_000_000;
/// Explanations are large, and the page keeps them all in memory.
const MAX_EXPLANATIONS: u64 = 15_000;

/// Starts the play afresh.
type Start<'a> = &'a (dyn Fn() -> Result<Box<dyn Play>> + Sync);

/// The page for a play's first `ticks` ticks, over which there are `npc_ticks` NPCs in all.
pub fn replay(start: Start<'_>, ticks: u64, npc_ticks: u64) -> Result<String> {
    let stride = ticks.div_ceil(MAX_FRAMES).max(npc_ticks.div_ceil(MAX_POSES)).max(1);
    let recorder = Recorder { start, ticks: ticks.max(1), stride };
    let (frames, npcs) = recorder.frames()?;
    let affordable = (FOLLOWING_BUDGET / npc_ticks.max(1)).min(MAX_EXPLANATIONS / recorder.ticks.div_ceil(stride));
    let most = affordable.clamp(1, MAX_FOLLOWED) as usize;
    let followed = npcs.into_par_iter().take(most).map(|number| recorder.follow(number)).collect::<Result<Vec<_>>>()?;

    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let written = [frames].iter().chain(&followed).try_for_each(|packets| encoder.write_all(packets));
    Ok(page(&written.and_then(|()| encoder.finish()).expect("memory takes any bytes")))
}

struct Recorder<'a> {
    start: Start<'a>,
    ticks: u64,
    /// One tick in so many is kept.
    stride: u64,
}

impl Recorder<'_> {
    /// The status and the frames, and the numbers of the NPCs most worth following: those with ids of their own.
    fn frames(&self) -> Result<(Vec<u8>, Vec<u32>)> {
        let mut play = (self.start)()?;
        let first = play.view().next_tick;
        let status = Status { stride: self.stride, ..Status::of(&*play, first, first + self.ticks - 1) };
        let mut packets = packet(&json!({ "status": status }), &[]);
        let (mut flashes, mut known, mut npcs) = (Flashes::default(), HashSet::new(), Vec::new());
        for index in 0..self.ticks {
            play.prepare_tick()?;
            flashes.run_tick(&mut *play, None)?;
            if self.keeps(index) {
                let view = play.view();
                packets
                    .extend(packet(&json!({ "frame": view::frame(view, &flashes, &mut known) }), &view::crowd(view)));
                npcs.extend(view.world.npcs().map(|npc| (!view.names.name(npc.entity()).is_lone(), npc.entity().id())));
                npcs.sort_unstable();
                npcs.dedup();
                npcs.truncate(MAX_FOLLOWED as usize);
            }
        }
        Ok((packets, npcs.into_iter().map(|(_, number)| number).collect()))
    }

    /// Plays again, and gives the packet with one NPC's detail on every frame.
    fn follow(&self, number: u32) -> Result<Vec<u8>> {
        let (mut play, mut details) = ((self.start)()?, Vec::new());
        for index in 0..self.ticks {
            play.prepare_tick()?;
            let npc = self.keeps(index).then(|| play.roll_call().numbered(number)).flatten();
            play.run_tick(npc)?;
            if self.keeps(index) {
                // A line each, so that the page parses only the one that it shows.
                details.extend(format!("{}\n", json!(npc.and_then(|npc| view::detail(play.view(), npc)))).bytes());
            }
        }
        details.resize(details.len().next_multiple_of(4), b' ');
        Ok(packet(&json!({ "followed": number }), &details))
    }

    fn keeps(&self, index: u64) -> bool {
        index.is_multiple_of(self.stride) || index == self.ticks - 1
    }
}
