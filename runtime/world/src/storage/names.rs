//! What the host calls its entities, for people who read a recording.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::values::Entity;

/// Names of the gone are dropped once there are this many more names than twice the entities present.
const SPARE_NAMES: usize = 1024;

/// The name of one entity, or of a troop that was spawned one after another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "it serves only the npcc tools")]
pub struct Naming {
    pub first: Entity,
    pub name: Arc<str>,
    /// The size of the troop, or none for a lone entity.
    pub count: Option<u32>,
}

/// By the id of the first entity. Checkpoints share it, so taking one copies no names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Names(Arc<BTreeMap<u32, Naming>>);

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Naming> {
        self.0.values()
    }

    /// Those that have gone keep their names for a while, since events may still speak of them.
    pub fn insert(&mut self, naming: Naming, present: usize, is_present: impl Fn(Entity) -> bool) {
        if self.0.get(&naming.first.id) == Some(&naming) {
            return;
        }
        let names = Arc::make_mut(&mut self.0);
        if naming.count.is_none() && names.len() > 2 * present + SPARE_NAMES {
            names.retain(|_, old| old.count.is_some() || is_present(old.first));
        }
        names.insert(naming.first.id, naming);
    }
}
