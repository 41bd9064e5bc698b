//! One NPC on its way from one world to another.

use std::borrow::Cow;

use super::container::Format;
use super::loss::Loss;
use super::migration::Keep;
use super::npc_table::NpcTable;
use super::schema::Holds;
use crate::storage::population::flags;
use crate::tick::simulation::Simulation;
use crate::values::{Entity, NpcType, Result};

const FORMAT: Format = Format { magic: *b"NPCCTRAV", noun: "saved NPC" };

/// An NPC that is in no world, for streamed levels and servers split by zone. Its bytes are as
/// portable and as lasting as a [`crate::Snapshot`]'s.
#[derive(Clone)]
pub struct Traveller {
    bytes: Vec<u8>,
    type_name: String,
}

impl Traveller {
    /// Takes bytes that [`Traveller::as_bytes`] gave.
    ///
    /// # Errors
    /// If they are damaged, cut short or from a newer release.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        FORMAT.verify(&bytes)?;
        Ok(Self { type_name: read(&bytes)?.schema.name, bytes })
    }

    /// The bytes, to keep or to send.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The name of the type that it was of.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }
}

impl std::fmt::Debug for Traveller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Traveller").field(&self.type_name).finish()
    }
}

fn read(bytes: &[u8]) -> Result<NpcTable> {
    let tables = NpcTable::read_all(bytes).map_err(|cause| FORMAT.damaged(&cause))?;
    let only = <[NpcTable; 1]>::try_from(tables).ok().map(|[table]| table).filter(|table| table.len == 1);
    only.ok_or_else(|| FORMAT.damaged("it does not hold exactly one NPC"))
}

impl Simulation {
    pub fn save_npc(&self, npc: Entity) -> Result<Traveller> {
        let mut table = self.table_of_one(self.globals.directory.locate(npc)?);
        for column in entity_columns(&table) {
            let reference = &mut table.column_mut(column)[0];
            *reference = self.globals.directory.if_present(*reference);
        }

        let mut writer = FORMAT.writer();
        table.write(&mut writer);
        Ok(Traveller { bytes: writer.finish(), type_name: table.schema.name })
    }

    pub fn put_npc(&mut self, ty: NpcType, traveller: Cow<'_, Traveller>) -> Result<(Entity, Vec<Loss>)> {
        let type_name = self.entry(ty)?.archetype.behavior.name().to_owned();
        let mut table = read(&traveller.bytes)?;
        let npc = self.globals.state.roster.allocate(false)?;
        let mut losses = Vec::new();
        for column in entity_columns(&table) {
            let reference = std::mem::take(&mut table.column_mut(column)[0]);
            if reference != 0
                && let Some((what @ ("fact" | "prop"), name)) = table.schema.columns[column].name.split_once('.')
            {
                let message = format!("{what} {name} held an entity that stayed behind, so it holds none");
                losses.push(Loss::of_type(&type_name, message, 1));
            }
        }
        let host_moved = table.column(table.body_column("flags"))[0] & flags::HOST_MOVED;
        for (name, word) in [("id", npc.id), ("reference", npc.reference as u32), ("flags", host_moved | flags::AWAKE)]
        {
            table.column_mut(table.body_column(name))[0] = word;
        }
        losses.extend(self.import(ty.index(), &table, Keep::FactsAndProps));
        Ok((npc, losses))
    }
}

fn entity_columns(table: &NpcTable) -> Vec<usize> {
    (0..table.schema.columns.len()).filter(|&column| table.schema.columns[column].holds == Holds::Entity).collect()
}
