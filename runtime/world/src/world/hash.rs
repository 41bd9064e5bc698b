//! One number for the whole state of a world.

use npcc_core::lane::BATCH;
use npcc_core::math::mix;
use npcc_core::program::{Kind, body};
use xxhash_rust::xxh3::Xxh3;

use super::World;
use crate::columns::Lanes;
use crate::population::flags;

impl World {
    /// A hash of all that can affect a later tick, for finding desyncs. It is the same at any thread
    /// count, on either back end and on any platform, within one release. It reads every NPC.
    pub fn hash(&self) -> u64 {
        let mut hash = postcard::to_extend(&self.common.state, Digest(Xxh3::new()))
            .expect("the state holds nothing that postcard refuses")
            .0
            .digest();
        for (ty, population) in self.common.types.iter().zip(&self.populations) {
            let columns = &ty.blueprint.layout.columns[..ty.blueprint.log.first_column() as usize];
            for (index, batch) in population.batches.iter().enumerate() {
                // Each NPC is hashed apart and only the living count, so gaps between rows do not show.
                let mut npcs = [0u64; BATCH];
                let npcs = &mut npcs[..population.lanes(index)];
                let live = |lane| batch.state.word(body::FLAGS, lane) & flags::LIVE != 0;
                for (spec, cells) in columns.iter().zip(batch.state.iter()) {
                    if spec.kind == Kind::Route {
                        for lane in (0..npcs.len()).filter(|&lane| live(lane)) {
                            npcs[lane] = absorb(npcs[lane], self.common.routes.content_hash(cells[lane]));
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

struct Digest(Xxh3);

impl Extend<u8> for Digest {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        bytes.into_iter().for_each(|byte| self.0.update(&[byte]));
    }
}
