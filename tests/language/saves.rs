//! Snapshots, checkpoints, reloads, and NPCs that change type or world.

pub mod busy;
mod damage;
mod memory;
mod moving;
mod recording;
mod reloading;
mod replay;
mod restoring;

use npcc_runtime::Loss;

fn sentences(losses: &[Loss]) -> Vec<String> {
    losses.iter().map(ToString::to_string).collect()
}
