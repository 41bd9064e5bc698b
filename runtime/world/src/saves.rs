//! Snapshots, checkpoints, recordings, and migration by name.
//!
//! Whenever NPCs move to another layout (a restore, a reload, a change of type, a journey between
//! worlds) they are first copied into an `NpcTable`, which describes its own columns, and `import`
//! then brings them in. Only a checkpoint goes round that, since it must be as fast as a plain copy.

mod checkpoint;
mod container;
mod difference;
mod hash;
mod import;
mod loss;
mod migration;
mod npc_table;
pub(crate) mod recording;
mod reload;
mod restore;
mod schema;
mod snapshot;
mod traveller;
mod validation;

pub use checkpoint::Checkpoint;
pub use difference::Difference;
pub use loss::Loss;
pub use restore::Restored;
pub use snapshot::Snapshot;
pub(crate) use snapshot::write_atomically;
pub use traveller::Traveller;
