//! What comes out of a tick.

use std::mem::MaybeUninit;
use std::sync::Arc;

use npcc_runtime::{Event, NoiseKind, OpenAction, Value};

use crate::call::{NpccStatus, Text};
use crate::loans::{Loan, give_list};
use crate::values::{NpccEntity, NpccToken, NpccValue, NpccVec3, entity_bits};
use crate::world::WorldPtr;

/// What a noise sounds like. A hearer can scale each kind.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum NpccNoiseKind {
    Noise = 0,
    Footstep = 1,
    Gunshot = 2,
    Alarm = 3,
    Damage = 4,
}

/// In the order of their constants.
pub(crate) const NOISE_KINDS: [(NpccNoiseKind, NoiseKind); 5] = [
    (NpccNoiseKind::Noise, NoiseKind::Noise),
    (NpccNoiseKind::Footstep, NoiseKind::Footstep),
    (NpccNoiseKind::Gunshot, NoiseKind::Gunshot),
    (NpccNoiseKind::Alarm, NoiseKind::Alarm),
    (NpccNoiseKind::Damage, NoiseKind::Damage),
];

/// What happened, and which fields of `NpccEvent` tell of it. Pass over kinds that you do not know.
#[repr(C)]
pub enum NpccEventKind {
    Other = 0,
    /// `act.attack` struck `target`. Damage is the game's to apply.
    Attack = 1,
    /// `act.emitNoise` sounded `noise` at `position`, and `number` is its loudness.
    Noise = 2,
    /// `act.custom` sent `name` with `number`, while seeing `target`.
    Custom = 3,
    /// The host action `name` began, with `token` and `arguments`. Answer with `npcc_finish_action`.
    ActionStart = 4,
    /// The host action `name` with `token` ended without its answer. `by` may have been removed.
    ActionCancel = 5,
    /// `target` came into view at `position`.
    Saw = 6,
    /// `target` left view, last seen at `position`.
    Lost = 7,
    /// The memory of a sighting at `position` ran out.
    Forgot = 8,
    /// The loudest thing heard was `noise` at `position`.
    Heard = 9,
    /// The answer to `npcc_send_get_shared` for the fact `name` and `faction` is `number`, or NaN if
    /// either is unknown.
    SharedValue = 10,
    /// The type's `gone` held. `by` can be read until the next tick, which removes it.
    Gone = 11,
    /// `act.send` or a strike sent the message `name`, with `arguments`, to the player `target`.
    Message = 12,
    /// The door `target`, called `name`, opened if `number` is 1 and shut if it is 0. `by` is 0 for the game's own switch.
    Door = 13,
}

/// One argument of a host action, or one field of a message.
#[repr(C)]
pub struct NpccArgument {
    pub name: Text,
    pub value: NpccValue,
}

/// Something that happened on a tick. Fields that its kind does not mention are zero.
#[repr(C)]
pub struct NpccEvent {
    pub kind: NpccEventKind,
    pub noise: NpccNoiseKind,
    /// The NPC that did or sensed it.
    pub by: NpccEntity,
    pub target: NpccEntity,
    pub token: NpccToken,
    pub position: NpccVec3,
    pub number: f32,
    pub name: Text,
    pub faction: Text,
    /// A host action's are in the order that `hostActions` declares them, and a message's in order of name.
    pub arguments: *const NpccArgument,
    pub argument_count: usize,
}

/// A host action that has started and not ended.
#[repr(C)]
pub struct NpccOpenAction {
    pub npc: NpccEntity,
    pub token: NpccToken,
    pub name: Text,
}

impl NpccOpenAction {
    pub(crate) fn lend(loan: &mut Loan<'_>, action: OpenAction) -> Self {
        Self { npc: action.npc.to_bits(), token: action.token.0, name: loan.name(&action.name) }
    }
}

fn noise_kind(kind: NoiseKind) -> NpccNoiseKind {
    NOISE_KINDS.into_iter().find(|&(_, known)| known == kind).map_or(NpccNoiseKind::Noise, |(constant, _)| constant)
}

fn lend_arguments(loan: &mut Loan<'_>, args: &[(Arc<str>, Value)]) -> (*const NpccArgument, usize) {
    loan.list(args, |loan, (name, value)| NpccArgument { name: loan.name(name), value: NpccValue::lend(loan, value) })
}

fn lend_event(loan: &mut Loan<'_>, event: &Event) -> NpccEvent {
    use NpccEventKind as Kind;
    let of = |kind| NpccEvent {
        kind,
        noise: NpccNoiseKind::Noise,
        by: entity_bits(event.by()),
        target: 0,
        token: 0,
        position: NpccVec3::default(),
        number: 0.0,
        name: Text::NULL,
        faction: Text::NULL,
        arguments: std::ptr::null(),
        argument_count: 0,
    };
    match *event {
        Event::Attack { target, .. } => NpccEvent { target: entity_bits(target), ..of(Kind::Attack) },
        Event::Noise { pos, loudness, kind, .. } => {
            NpccEvent { position: pos.into(), number: loudness, noise: noise_kind(kind), ..of(Kind::Noise) }
        }
        Event::Custom { ref name, arg, target, .. } => {
            NpccEvent { name: loan.name(name), number: arg, target: entity_bits(target), ..of(Kind::Custom) }
        }
        Event::ActionStart { ref name, token, ref args, .. } => {
            let (arguments, argument_count) = lend_arguments(loan, args);
            NpccEvent { name: loan.name(name), token: token.0, arguments, argument_count, ..of(Kind::ActionStart) }
        }
        Event::ActionCancel { ref name, token, .. } => {
            NpccEvent { name: loan.name(name), token: token.0, ..of(Kind::ActionCancel) }
        }
        Event::Saw { target, pos, .. } => {
            NpccEvent { target: entity_bits(target), position: pos.into(), ..of(Kind::Saw) }
        }
        Event::Lost { target, pos, .. } => {
            NpccEvent { target: entity_bits(target), position: pos.into(), ..of(Kind::Lost) }
        }
        Event::Forgot { pos, .. } => NpccEvent { position: pos.into(), ..of(Kind::Forgot) },
        Event::Heard { pos, kind, .. } => {
            NpccEvent { position: pos.into(), noise: noise_kind(kind), ..of(Kind::Heard) }
        }
        Event::SharedValue { ref fact, ref faction, value, .. } => NpccEvent {
            name: loan.text(fact),
            faction: faction.as_ref().map_or(Text::NULL, |faction| loan.text(faction)),
            number: value.unwrap_or(f32::NAN),
            ..of(Kind::SharedValue)
        },
        Event::Gone { .. } => of(Kind::Gone),
        Event::Message { ref name, target, ref args, .. } => {
            let (arguments, argument_count) = lend_arguments(loan, args);
            NpccEvent {
                name: loan.name(name),
                target: target.to_bits(),
                arguments,
                argument_count,
                ..of(Kind::Message)
            }
        }
        Event::Door { door, ref name, open, .. } => {
            NpccEvent { target: door.to_bits(), name: loan.name(name), number: open.into(), ..of(Kind::Door) }
        }
        _ => of(Kind::Other),
    }
}

/// Lends the last tick's events: cancelled host actions, then each NPC's in order, then custom events.
/// The world may be changed while they are handled.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_events(
    world: WorldPtr,
    out: Option<&mut MaybeUninit<*const NpccEvent>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| give_list(out, count, || Ok(loans.renew().list(world.events(), lend_event))))
}

/// Lends every host action that waits for an answer, in the order of NPCs.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_open_actions(
    world: WorldPtr,
    out: Option<&mut MaybeUninit<*const NpccOpenAction>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        give_list(out, count, || Ok(loans.renew().list(world.open_actions(), NpccOpenAction::lend)))
    })
}
