//! Types and reloads, snapshots, checkpoints and recordings.

use npcc_runtime::{Loss, Snapshot, Traveller};
use serde_json::{Value, json};

use super::reading::actions;
use crate::objects::{Objects, Play, Source, Tape, type_at};
use crate::request::{Arguments, Outcome, Refusal, Reply, list, reply, whole};

pub fn answer(objects: &mut Objects, object: u32, name: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    let Objects { plays, behaviors, checkpoints } = objects;
    let play = plays.get(object)?;
    let world = play.source.world_mut()?;
    match name {
        "addType" => reply(world.add_type(behaviors.get(arguments.whole("behavior")?)?)?.index()),
        "reload" => {
            let (types, edited) = (arguments.take("types", list(whole))?, arguments.take("behaviors", list(whole))?);
            let edit = |(ty, behavior)| Ok((type_at(world, ty)?, behaviors.get(behavior)?.clone()));
            let edits = types.into_iter().zip(edited).map(edit).collect::<Outcome<Vec<_>>>()?;
            reply(losses(world.reload_all(&Vec::from_iter(edits.iter().map(|(ty, behavior)| (*ty, behavior))))?))
        }
        "putNpc" => {
            let traveller = Traveller::from_bytes(arguments.bytes.into())?;
            let (npc, lost) = world.put_npc(arguments.npc_type(world)?, &traveller)?;
            reply(json!({ "npc": play.handles.add(world, npc), "losses": losses(lost) }))
        }
        "restore" => {
            let snapshot = Snapshot::from_bytes(arguments.bytes.into())?;
            let restored = world.restore(&snapshot)?;
            play.handles.invalidate();
            let (voided, open) = (actions(&restored.voided), actions(&restored.open));
            reply(json!({ "losses": losses(restored.losses), "voided": voided, "open": open }))
        }
        "checkpoint" => reply(world.checkpoint(checkpoints.get(arguments.whole("checkpoint")?)?)),
        "rollBack" => {
            play.handles.invalidate();
            reply(world.roll_back(checkpoints.get(arguments.whole("checkpoint")?)?)?)
        }
        _ => super::unknown(name),
    }
}

pub fn losses(losses: Vec<Loss>) -> Value {
    losses.iter().map(|loss| json!({ "type": loss.type_name, "message": loss.message, "npcs": loss.npcs })).collect()
}

pub fn record(play: &mut Play, name: &str, arguments: &mut Arguments<'_>) -> Outcome<Reply> {
    match (&mut play.source, name) {
        (Source::Live(world), "start") => match arguments.maybe("seconds", whole)? {
            Some(seconds) => {
                world.record_recent(seconds)?;
                play.tape = None;
                reply(())
            }
            None => {
                let tape = Tape::default();
                world.record_to(tape.clone())?;
                play.tape = Some(tape);
                reply(())
            }
        },
        (Source::Live(world), "take") => Ok(Reply::Bytes(match &play.tape {
            Some(tape) => tape.take(),
            None => world.recent_recording()?,
        })),
        (Source::Live(world), "stop") => {
            let recent = world.recent_recording();
            // After a failed write, the tape stays to be taken.
            world.stop_recording()?;
            let bytes = play.tape.take().map(|tape| tape.take()).or(recent.ok());
            bytes.map(Reply::Bytes).ok_or_else(|| Refusal("the world is not being recorded".into()))
        }
        (Source::Recorded(replay), "seek") => {
            let tick = arguments.large("tick")?;
            play.handles.invalidate();
            reply(replay.seek(tick, || true)?)
        }
        (Source::Recorded(replay), "ticks") => {
            let ticks = replay.recording().ticks();
            reply(json!({ "start": ticks.start, "end": ticks.end }))
        }
        (Source::Recorded(replay), "divergence") => reply(json!(
            replay.divergence().map(|it| json!({ "from": it.ticks.start(), "to": it.ticks.end(), "cause": it.cause }))
        )),
        _ => super::unknown(name),
    }
}
