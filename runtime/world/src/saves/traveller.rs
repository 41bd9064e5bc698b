//! One NPC on its way from one world to another.

use super::cohort::Cohort;
use super::container::Format;
use super::loss::Loss;
use super::migration::Keep;
use super::shape::Holds;
use crate::entities::Entity;
use crate::error::Result;
use crate::population::flags;
use crate::world::{NpcType, World};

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
        Ok(Self { type_name: read(&bytes)?.shape.name, bytes })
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

fn read(bytes: &[u8]) -> Result<Cohort> {
    let cohorts = Cohort::read_all(bytes).map_err(|cause| FORMAT.damaged(&cause))?;
    let only = <[Cohort; 1]>::try_from(cohorts).ok().map(|[cohort]| cohort).filter(|cohort| cohort.len == 1);
    only.ok_or_else(|| FORMAT.damaged("it does not hold exactly one NPC"))
}

impl World {
    /// Removes an NPC as [`World::remove`] does, and returns it for [`World::put_npc`].
    pub fn take_npc(&mut self, npc: Entity) -> Result<Traveller> {
        let mut cohort = self.cohort_of_one(self.common.directory.place(npc)?);
        for column in entity_columns(&cohort) {
            let reference = &mut cohort.column_mut(column)[0];
            *reference = self.common.directory.reference(self.common.directory.entity(*reference));
        }
        self.remove(npc)?;
        let mut writer = FORMAT.writer();
        cohort.write(&mut writer);
        Ok(Traveller { bytes: writer.finish(), type_name: cohort.shape.name })
    }

    /// Spawns a traveller as a new entity of a type, and returns it with what could not be kept.
    ///
    /// It has its pose, its home, and by name its facts and props. It is awake and decides afresh. Facts
    /// that held entities hold none, since those were of the other world.
    pub fn put_npc(&mut self, ty: NpcType, traveller: &Traveller) -> Result<(Entity, Vec<Loss>)> {
        let type_name = self.behavior(ty)?.name().to_owned();
        let mut cohort = read(&traveller.bytes)?;
        let npc = self.common.state.roster.enrol(false)?;
        let mut losses = Vec::new();
        for column in entity_columns(&cohort) {
            let reference = std::mem::take(&mut cohort.column_mut(column)[0]);
            if let Some(fact) = cohort.shape.columns[column].name.strip_prefix("fact.").filter(|_| reference != 0) {
                losses.push(Loss::of_type(
                    &type_name,
                    format!("fact {fact} held an entity that stayed behind, so it holds none"),
                    1,
                ));
            }
        }
        let host_moved = cohort.column(cohort.body_column("flags"))[0] & flags::HOST_MOVED;
        for (name, word) in [("id", npc.id), ("reference", npc.reference as u32), ("flags", host_moved | flags::AWAKE)]
        {
            cohort.column_mut(cohort.body_column(name))[0] = word;
        }
        losses.extend(self.admit(ty.index(), &cohort, Keep::Belongings));
        Ok((npc, losses))
    }
}

fn entity_columns(cohort: &Cohort) -> Vec<usize> {
    (0..cohort.shape.columns.len()).filter(|&column| cohort.shape.columns[column].holds == Holds::Entity).collect()
}
