//! What a level is made of, whoever walks in it.

pub(crate) mod grid;
pub(crate) mod lights;
pub(crate) mod solids;

use std::collections::BTreeMap;

use crate::spec::{BoxId, Light, LightId, Link, LinkId, Solid};
use lights::Lights;
use solids::Solids;

/// All that a graph is built from.
#[derive(Clone)]
pub(crate) struct Geometry {
    pub solids: Solids,
    pub lights: Lights,
    pub fixtures: Fixtures,
    pub drop_height: f32,
    pub stealth_cost: f32,
}

#[derive(Clone)]
pub(crate) struct Fixtures {
    pub boxes: BTreeMap<BoxId, Solid>,
    pub links: BTreeMap<LinkId, Link>,
    pub lights: BTreeMap<LightId, Light>,
}
