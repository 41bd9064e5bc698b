//! Plain data that passes between the host and the runtime.

mod entity;
mod error;
mod event;
mod fixed_step;
mod message;
mod value;

pub(crate) use entity::DOOR_IDS;
pub use entity::{Entity, MAX_ENTITIES, NpcType};
pub use error::{Error, Result};
pub use event::{Event, NoiseKind, Token};
pub use fixed_step::FixedStep;
pub use message::{Ignored, Message};
pub use value::{MAX_COORDINATE, Value};
pub(crate) use value::{at_least_zero, bounded, finite, position};
