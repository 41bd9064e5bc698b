//! Refusals in place of the runtime's level and snapshot calls, until it has them.
#![allow(dead_code)]

use npcc_nav::{BoxId, Level, Light, LightId, Link, LinkId, Solid};
use npcc_runtime::{Error, Result, World};

fn missing<T>() -> Result<T> {
    Err(Error::Level("the runtime cannot do this yet".into()))
}
pub struct Snapshot;
pub struct Restored {
    pub losses: Vec<String>,
}
impl Snapshot {
    pub fn from_bytes(_: Vec<u8>) -> Result<Self> {
        missing()
    }
    pub fn into_bytes(self) -> Vec<u8> {
        Vec::new()
    }
    pub fn host_data(&self) -> &[u8] {
        &[]
    }
}
pub trait Pending {
    fn set_level(&mut self, _: Level) -> Result<()> {
        missing()
    }
    fn level(&self) -> Option<&Level> {
        None
    }
    fn add_box(&mut self, _: Solid) -> Result<BoxId> {
        missing()
    }
    fn add_link(&mut self, _: Link) -> Result<LinkId> {
        missing()
    }
    fn add_light(&mut self, _: Light) -> Result<LightId> {
        missing()
    }
    fn remove_box(&mut self, _: BoxId) -> Result<()> {
        missing()
    }
    fn remove_link(&mut self, _: LinkId) -> Result<()> {
        missing()
    }
    fn remove_light(&mut self, _: LightId) -> Result<()> {
        missing()
    }
    fn set_lit(&mut self, _: LightId, _: bool) -> Result<()> {
        missing()
    }
    fn snapshot_with(&self, _: &[u8]) -> Snapshot {
        Snapshot
    }
    fn restore(&mut self, _: &Snapshot) -> Result<Restored> {
        missing()
    }
}
impl Pending for World {}
