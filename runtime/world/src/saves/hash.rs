//! One number for the whole state of a world.

use npcc_core::lane::BATCH;
use npcc_core::math::mix;
use npcc_core::program::{Kind, body};
use xxhash_rust::xxh3::Xxh3;

use crate::storage::columns::Lanes;
use crate::storage::population::flags;
use crate::tick::simulation::Simulation;

impl Simulation {
    pub fn hash(&self) -> u64 {
        let state = postcard::to_io(&self.globals.state, Xxh3::new());
        let mut hash = state.expect("the state holds nothing that postcard refuses").digest();
        for (ty, population) in self.globals.types.iter().zip(&self.populations) {
            let columns = &ty.archetype.layout.columns[..ty.archetype.log.first_column() as usize];
            for (index, batch) in population.batches.iter().enumerate() {
                // Each NPC is hashed apart and only the living count, so gaps between rows do not show.
                let mut npcs = [0u64; BATCH];
                let npcs = &mut npcs[..population.lanes(index)];
                let live = |lane| batch.state.word(body::FLAGS, lane) & flags::LIVE != 0;
                for (spec, cells) in columns.iter().zip(batch.state.iter()) {
                    if spec.kind == Kind::Route {
                        for lane in (0..npcs.len()).filter(|&lane| live(lane)) {
                            npcs[lane] = absorb(npcs[lane], self.globals.routes.content_hash(cells[lane]));
                        }
                    } else {
                        npcs.iter_mut().zip(cells).for_each(|(npc, &word)| *npc = absorb(*npc, word.into()));
                    }
                }
                hash = (0..npcs.len()).filter(|&lane| live(lane)).fold(hash, |hash, lane| mix(&[hash ^ npcs[lane]]));
            }
            hash = mix(&[hash, population.live as u64]);
        }
        hash
    }
}

/// One to one in each argument, so a change to a single word always shows.
fn absorb(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
