//! What NPCs do to the wider world. A worker may write only its own batch, so these wait for the end of the tick.

use std::ops::Range;
use std::sync::Arc;

use npcc_core::model::{Audience, FactId, Merge, MessageId, Point, QueryId};

use crate::values::{Entity, Event, Value};

pub(crate) enum Effect {
    Event(Event),
    Custom {
        source: usize,
        arg: f32,
        target: Option<Entity>,
    },
    Signal {
        signal: usize,
        pos: Point,
        radius: f32,
    },
    Merge {
        fact: FactId,
        op: Merge,
        value: f32,
    },
    HostStart {
        leaf: usize,
        args: Vec<(Arc<str>, Value)>,
    },
    HostCancel {
        leaf: usize,
    },
    /// A message to an audience, or with none, to the reference `to`. `words` is a range of the batch's payloads.
    Send {
        message: MessageId,
        audience: Option<Audience>,
        to: u32,
        pos: Point,
        radius: f32,
        words: Range<usize>,
    },
    /// A find has given up its place on the entity with this reference.
    Release {
        query: QueryId,
        target: u32,
    },
    /// `door` is a reference, which may be to anything.
    SwitchDoor {
        door: u32,
        open: bool,
    },
    /// What others read of a thing is out of date.
    Changed,
}

/// One batch's effects, each with its lane and its place in the order that they were pushed.
#[derive(Default)]
pub(crate) struct Effects(Vec<(usize, usize, Effect)>);

impl Effects {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, lane: usize, effect: Effect) {
        self.0.push((lane, self.0.len(), effect));
    }

    /// Puts them in order of lane. One lane's effects keep their order.
    pub fn sort(&mut self) {
        self.0.sort_unstable_by_key(|&(lane, order, _)| (lane, order));
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (usize, Effect)> {
        self.0.drain(..).map(|(lane, _, effect)| (lane, effect))
    }
}
