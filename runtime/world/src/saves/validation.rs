//! A checksum catches accidents only. These checks cover what a tick takes for granted, so that a
//! snapshot made by hand cannot make it panic, hang or run out of memory.

use std::collections::HashSet;

use npcc_nav::DoorId;

use super::schema::Holds;
use super::snapshot::Contents;
use crate::storage::entities::References;
use crate::tick::state::State;
use crate::values::{Entity, MAX_ENTITIES};

/// Far beyond any game, and far enough from the end of `u64` that adding a span cannot overflow.
pub(super) const LAST_TICK: u64 = 1 << 62;

pub(super) fn check(contents: &Contents) -> Result<(), String> {
    let Contents { state, tables, .. } = contents;
    require(state.tick <= LAST_TICK, "its tick is out of range")?;
    require(state.types.len() == tables.len(), "its lists of types differ in length")?;
    require(state.types.iter().all(|ty| ty.think_every > 0), "a type never thinks")?;
    check_entities(contents)?;
    check_numbers(state)?;
    require(state.types.iter().all(|ty| ty.groups.is_sound()), "the state of its groups is impossible")?;
    require(state.shared.is_sound(), "a shared fact is impossible")?;
    state.navigation.validate()
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn check_entities(Contents { state, tables, .. }: &Contents) -> Result<(), String> {
    let roster = &state.roster;
    let (with_facts, npcs): (Vec<Entity>, Vec<Entity>) =
        tables.iter().flat_map(|table| table.entities()).partition(|it| it.is_player());
    let is_in_order = roster.doors.iter().zip(1..).all(|(door, number)| door.door() == Some(DoorId(number)));
    require(is_in_order, "its doors are out of order")?;
    let npcs = [npcs, roster.doors.clone()].concat();
    let mut bare: HashSet<Entity> = roster.players.iter().map(|player| player.entity).collect();
    require(with_facts.iter().all(|player| bare.remove(player)), "its players do not match their facts")?;
    let players = roster.players.iter().map(|player| player.entity);
    let npc_references = held(&roster.npc_references, npcs.iter().map(|npc| npc.reference.into()));
    let player_references = held(&roster.player_references, players.clone().map(|player| -i64::from(player.reference)));
    let (Some(npc_references), Some(player_references)) = (npc_references, player_references) else {
        return Err("its entities do not match its roster".into());
    };
    let mut ids = HashSet::new();
    require(npcs.iter().copied().chain(players).all(|entity| ids.insert(entity.id)), "two entities have one id")?;
    for table in tables {
        let columns = table.schema.columns.iter().enumerate().filter(|(_, column)| column.holds == Holds::Entity);
        let is_known = |&word: &u32| {
            let references = if (word as i32) < 0 { &player_references } else { &npc_references };
            word == 0 || references.get((word as i32).unsigned_abs() as usize) == Some(&true)
        };
        require(columns.flat_map(|(index, _)| table.column(index)).all(is_known), "an NPC refers to nobody")?;
    }
    Ok(())
}

/// By reference, whether a column may hold it. None unless each is in use, retiring or free, just once.
/// That also bounds every table of entities by the size of the file.
fn held(references: &References, in_use: impl ExactSizeIterator<Item = i64>) -> Option<Vec<bool>> {
    let count = in_use.len() + references.free.len() + references.retiring.len();
    if count != references.highest as usize || count > MAX_ENTITIES {
        return None;
    }
    let mut held = vec![None; count + 1];
    held[0] = Some(false);
    let taken =
        in_use.chain(references.retiring.iter().map(|&reference| reference.into())).map(|reference| (reference, true));
    for (reference, is_held) in taken.chain(references.free.iter().map(|&reference| (reference.into(), false))) {
        if held.get_mut(usize::try_from(reference).ok()?)?.replace(is_held).is_some() {
            return None;
        }
    }
    held.into_iter().collect()
}

fn check_numbers(state: &State) -> Result<(), String> {
    let players = state.roster.players.iter();
    let players = players
        .flat_map(|player| player.pos.into_iter().chain(player.vel).chain(player.heading).chain([player.visibility]));
    let noises = state.noises.iter().flat_map(|noise| noise.pos.into_iter().chain([noise.loudness]));
    let letters = state.mail.letters.iter().flat_map(|letter| letter.pos.into_iter().chain([letter.radius]));
    let mut numbers = players.chain(noises).chain(letters).chain(state.visibility.iter().map(|entry| entry.1));
    require(
        numbers.all(f32::is_finite) && state.shoves.iter().all(|(_, shove)| shove.is_sound()),
        "a number is not finite",
    )
}
