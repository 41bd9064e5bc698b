//! A world with names for its entities and the sources of its types: all that it takes to describe it to a person.

use npcc_runtime::World;

use crate::modules::SceneType;
use crate::names::EntityNames;

#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    pub world: &'a World,
    pub names: &'a EntityNames,
    /// In the order of the world's.
    pub types: &'a [SceneType],
}
