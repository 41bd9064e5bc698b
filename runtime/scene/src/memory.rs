//! Refusing entities for which there is no memory, since running out would end the process.

use npcc_core::diagnostic::Code;
use npcc_runtime::World;

use crate::entities::Spawn;
use crate::error::Result;
use crate::scene::Scene;

/// What an entity takes besides its columns: its handles, its published pose, and an event.
const OTHER_BYTES: u64 = 128;
/// Less than this is not worth asking the system about.
const SMALL_BYTES: u64 = 32 << 20;

/// Call once the world has the scene's types.
pub fn require_room(scene: &Scene, world: &World, spawns: &[Spawn]) -> Result<()> {
    let bytes_of = |spawn: &Spawn| {
        let npc_type = spawn.npc_type.and_then(|index| world.types().nth(index));
        let columns = npc_type.and_then(|ty| world.stored_bytes_per_npc(ty).ok()).unwrap_or(0);
        u64::from(spawn.count.unwrap_or(1)) * (columns as u64 + OTHER_BYTES)
    };
    let needed: u64 = spawns.iter().map(bytes_of).sum();
    if needed < SMALL_BYTES {
        return Ok(());
    }
    let shortage = match free_bytes() {
        Some(free) if free < needed => format!("only {} MB is free", free >> 20),
        _ if !can_reserve(needed) => "the system will not give npcc that much".into(),
        _ => return Ok(()),
    };
    let count: u64 = spawns.iter().map(|spawn| u64::from(spawn.count.unwrap_or(1))).sum();
    let largest = spawns.iter().max_by_key(|spawn| bytes_of(spawn)).expect("something needs the memory");
    let message = format!("these {count} entities need about {} MB of memory, and {shortage}", needed >> 20);
    let error = scene.file.diagnostic(Code::TooLarge, largest.range, message);
    Err(scene.file.error(error.help("lower the `count`, or use fewer facts; `npcc inspect` lists what each NPC keeps")))
}

fn can_reserve(bytes: u64) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // An allocation that is never used may be optimised away.
    std::hint::black_box(trial);
    is_granted
}

/// Linux grants more than it has, and kills the process that uses it, so there a reservation proves too little.
#[cfg(target_os = "linux")]
fn free_bytes() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    (system.total_memory() > 0).then(|| system.available_memory().min(in_container) + system.free_swap())
}

#[cfg(not(target_os = "linux"))]
fn free_bytes() -> Option<u64> {
    None
}
