//! Who is walking, and what it may cross.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{DoorId, LinkId};

/// Who is walking. A body keeps `radius` from walls and ledges, and needs `height` above each floor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    pub radius: f32,
    pub height: f32,
    /// Whether routes avoid light.
    pub stealth: bool,
    /// How far above the floor it hovers, which is also the tallest rise or drop that it takes as a step. 0 walks.
    #[serde(default)]
    pub fly: f32,
}

impl Body {
    pub const fn new(radius: f32, height: f32) -> Self {
        Self { radius, height, stealth: false, fly: 0.0 }
    }

    #[must_use]
    pub const fn with_fly(self, fly: f32) -> Self {
        Self { fly, ..self }
    }

    #[must_use]
    pub const fn with_stealth(self, stealth: bool) -> Self {
        Self { stealth, ..self }
    }
}

impl Default for Body {
    /// A person.
    fn default() -> Self {
        Self::new(0.35, 1.8)
    }
}

/// A body, and what it makes of each kind of area. A level is mapped once for each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agent {
    pub body: Body,
    /// What a metre of each kind costs, above 0. With no cost it is a wall.
    pub areas: Arc<[(Arc<str>, Option<f32>)]>,
}

impl From<Body> for Agent {
    fn from(body: Body) -> Self {
        Self { body, areas: Arc::default() }
    }
}

/// A link or a door, in one word. 0 is neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Passage(pub u32);

impl Passage {
    pub const NONE: Self = Self(0);
    const DOOR: u32 = 1 << 31;

    pub(crate) fn of_link(id: LinkId) -> Self {
        Self(id.0 & !Self::DOOR)
    }

    pub fn of_door(id: DoorId) -> Self {
        Self(id.0 | Self::DOOR)
    }

    pub fn link(self) -> Option<LinkId> {
        (1..Self::DOOR).contains(&self.0).then_some(LinkId(self.0))
    }

    pub fn door(self) -> Option<DoorId> {
        (self.0 & Self::DOOR != 0).then_some(DoorId(self.0 & !Self::DOOR))
    }
}

/// Which links and shut doors a route may use. By default, those links that have no kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Permits {
    /// A bit for each of the walker's kinds of crossing that it may use now.
    pub kinds: u16,
    /// Those that it has lately failed to cross.
    pub barred: [Passage; 4],
    /// It takes no link, drop or shut door at all.
    pub walks_only: bool,
}
