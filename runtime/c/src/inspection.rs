//! What NPCs are doing, and where the time goes.

use std::mem::MaybeUninit;

use npcc_runtime::Slot;
use serde_json::json;

use crate::call::{NpccStatus, Text, give};
use crate::loans::give_list;
use crate::values::{NpccEntity, NpccType, entity, optional_entity};
use crate::world::{WorldPtr, type_handle};

/// The parts of an NPC that decide separately.
#[repr(C)]
pub enum NpccSlot {
    Move = 0,
    Aim = 1,
    Upper = 2,
    Voice = 3,
}

/// One NPC, as the last tick left it.
#[repr(C)]
pub struct NpccNpcInfo {
    pub npc_type: NpccType,
    pub awake: bool,
    /// The animator state that it should be in, or null.
    pub anim: Text,
    /// The current rule, or "otherwise". It is null before the NPC has thought.
    pub move_rule: Text,
    /// The current rule, or null.
    pub aim_rule: Text,
    pub upper_rule: Text,
    pub voice_rule: Text,
}

/// One change in an NPC's decision log.
#[repr(C)]
pub struct NpccLogEntry {
    pub tick: u64,
    pub slot: NpccSlot,
    /// The rule that took over, or whose task moved on. Null is a slot falling idle.
    pub rule: Text,
    /// The labels of the task's new path, below the rule.
    pub labels: *const Text,
    pub label_count: usize,
}

/// The time that one phase of the tick has taken.
#[repr(C)]
pub struct NpccTiming {
    /// Such as "sense" or "decide".
    pub phase: Text,
    /// The type that it was spent on, or 0 for work on the whole world.
    pub npc_type: NpccType,
    /// Summed over all threads.
    pub seconds: f64,
}

/// An NPC's type, rules and animation.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_npc_info(
    world: WorldPtr,
    npc: NpccEntity,
    out: Option<&mut MaybeUninit<NpccNpcInfo>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let npc = world.npc(entity(npc)?)?;
        let mut name = |name: Option<&str>| name.map_or(Text::NULL, |name| loans.name(name));
        let [move_rule, aim_rule, upper_rule, voice_rule] = Slot::ALL.map(|slot| name(npc.rule(slot)));
        let (npc_type, awake, anim) = (type_handle(npc.npc_type()), npc.is_awake(), name(npc.anim()));
        give(out, || Ok(NpccNpcInfo { npc_type, awake, anim, move_rule, aim_rule, upper_rule, voice_rule }))
    })
}

/// Lends the move slot's rule, and then the labels of its task down to the running leaf.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_task_path(
    world: WorldPtr,
    npc: NpccEntity,
    out: Option<&mut MaybeUninit<*const Text>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let path = world.npc(entity(npc)?)?.path();
        give_list(out, count, || Ok(loans.renew().list(path, |loan, label| loan.name(label))))
    })
}

/// Lends an NPC's last 16 changes of rule or task path, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_decision_log(
    world: WorldPtr,
    npc: NpccEntity,
    out: Option<&mut MaybeUninit<*const NpccLogEntry>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let log = world.npc(entity(npc)?)?.log();
        give_list(out, count, || {
            Ok(loans.renew().list(log, |loan, entry| {
                let slot = match entry.slot {
                    Slot::Move => NpccSlot::Move,
                    Slot::Aim => NpccSlot::Aim,
                    Slot::Upper => NpccSlot::Upper,
                    Slot::Voice => NpccSlot::Voice,
                };
                let rule = entry.rule.map_or(Text::NULL, |rule| loan.name(rule));
                let (labels, label_count) = loan.list(entry.labels, |loan, label| loan.name(label));
                NpccLogEntry { tick: entry.tick, slot, rule, labels, label_count }
            }))
        })
    })
}

/// Has every tick explain this NPC's decision, until called with 0. It changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_watch(world: WorldPtr, npc: NpccEntity) -> NpccStatus {
    world.enter(|world, _| Ok(world.watch(optional_entity(npc)?)?))
}

/// Lends what the watched NPC sensed and decided on the last tick, and why, as JSON for a debug view. It is
/// "null" if that NPC was not awake.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_explanation(world: WorldPtr, out: Option<&mut MaybeUninit<Text>>) -> NpccStatus {
    world.enter(|world, loans| give(out, || Ok(loans.renew().text(json!(world.explanation())))))
}

/// Lends the position queries that an NPC is asking, with each candidate's verdict, as JSON for a debug view.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_query_reports(
    world: WorldPtr,
    npc: NpccEntity,
    out: Option<&mut MaybeUninit<Text>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let reports = world.query_reports(entity(npc)?)?;
        give(out, || Ok(loans.renew().text(json!(reports))))
    })
}

/// Starts or stops timing ticks, and sets the counters to zero.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_profiling(world: WorldPtr, on: bool) -> NpccStatus {
    world.enter(|world, _| {
        world.set_profiling(on);
        Ok(())
    })
}

/// Lends the time spent since profiling started, in order of phase and then of type.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_profile(
    world: WorldPtr,
    out: Option<&mut MaybeUninit<*const NpccTiming>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        give_list(out, count, || {
            Ok(loans.renew().list(world.profile(), |loan, timing| NpccTiming {
                phase: loan.name(timing.phase.name()),
                npc_type: timing.npc_type.map_or(0, type_handle),
                seconds: timing.time.as_secs_f64(),
            }))
        })
    })
}
