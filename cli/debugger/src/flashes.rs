//! Noises and strikes, which last a tick but stay on the map for longer.

use npcc_core::model::Point;
use npcc_runtime::{Entity, Event, Message};
use npcc_scene::Play;
use serde::Serialize;

/// How long a noise or a strike is shown, and how many at once.
pub const FLASH_TICKS: u64 = 30;
const MAX_FLASHES: usize = 64;

/// The recent noises and strikes.
#[derive(Clone, Default, Serialize)]
pub struct Flashes(Vec<Flash>);

#[derive(Clone, Serialize)]
struct Flash {
    tick: u64,
    at: Point,
    loudness: Option<f32>,
    to: Option<Point>,
}

impl Flashes {
    /// Runs the tick that has been prepared, and takes in what happens on it.
    pub fn run_tick(&mut self, play: &mut dyn Play, watched: Option<Entity>) -> npcc_scene::Result<()> {
        let tick = play.view().next_tick;
        self.0.retain(|flash| flash.tick + FLASH_TICKS > tick);
        let stimuli = play.view().world.inbox().iter().filter_map(|message| match *message {
            Message::Stimulus { pos, loudness, .. } => {
                Some(Flash { tick, at: pos, loudness: Some(loudness), to: None })
            }
            _ => None,
        });
        self.0.extend(stimuli.take(MAX_FLASHES));
        play.run_tick(watched)?;
        let world = play.view().world;
        let place = |entity| world.pose(entity).ok().map(|pose| pose.pos);
        let events = world.events().iter().filter_map(|event| match *event {
            Event::Noise { pos, loudness, .. } => Some(Flash { tick, at: pos, loudness: Some(loudness), to: None }),
            Event::Attack { by, target, .. } => {
                Some(Flash { tick, at: place(by)?, loudness: None, to: Some(place(target?)?) })
            }
            _ => None,
        });
        self.0.extend(events.take(MAX_FLASHES));
        self.0.drain(..self.0.len().saturating_sub(MAX_FLASHES));
        Ok(())
    }
}
