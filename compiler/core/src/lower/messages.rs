//! Signals and messages, whether `act.send` or a strike sends them.

use super::builder::{Cell, Lane, OCCASIONAL};
use super::columns::column_kind;
use super::facts::fit;
use super::{Lowering, index_in};
use crate::model::{Action, Audience, FactKind, NodeId, Payload, QueryField, Recipient, arguments};
use crate::program::{Kind, Site};

impl<'b> Lowering<'b> {
    pub(super) fn signal(&mut self, name: &str, to: Audience, radius: Option<NodeId>, mask: Lane<'b>) {
        let signal = index_in(&mut self.program.signals, (name.to_owned(), to));
        let radius = self.radius(radius);
        self.emit(Site::Signal, mask, &[self.code.lane(signal), radius]);
    }

    pub(super) fn send(&mut self, payload: &Payload, to: Recipient, radius: Option<NodeId>, mask: Lane<'b>) {
        self.when(mask, OCCASIONAL, |this| {
            let (audience, entity, mask) = match to {
                Recipient::Audience(audience) => (Some(audience), this.code.lane(0), mask),
                Recipient::Entity(entity) => (None, this.value(entity), mask & this.value(entity).ne(0)),
            };
            let radius = this.radius(radius);
            let words = [vec![radius, entity], this.payload(payload)].concat();
            this.emit(Site::Send(payload.message, audience), mask, &words);
        });
    }

    fn radius(&mut self, radius: Option<NodeId>) -> Lane<'b> {
        radius.map_or(self.code.lane(f32::MAX), |radius| self.value(radius).magnitude())
    }

    /// The lanes in which a rule's `act.send`, `open` or `shut` acts: on its takeover, or later, once the queries that
    /// it reads have answers.
    pub(super) fn ready_to_send(
        &mut self,
        owner: &str,
        action: &Action,
        current: Lane<'b>,
        takeover: Lane<'b>,
    ) -> Lane<'b> {
        let queries = self.survey.queries(self.behavior, &arguments(action), None);
        if queries.is_empty() {
            return takeover;
        }
        let unsent = self.cell(format!("{owner}.unsent"), Kind::Mask, None);
        let waiting = takeover | (current & unsent.get());
        let ready =
            queries.into_iter().fold(waiting, |ready, query| ready & self.read_query(query, QueryField::Found)[0]);
        unsent.assign(current, waiting & !ready);
        ready
    }

    /// Works out what a rule's strikes will send, before the rule writes any fact.
    pub(super) fn keep_payload(&mut self, owner: &str, payload: &Payload, mask: Lane<'b>) {
        let values = self.payload(payload);
        self.kept_payload(owner, payload).into_iter().zip(values).for_each(|(cell, value)| cell.assign(mask, value));
    }

    pub(super) fn kept_payload(&mut self, owner: &str, payload: &Payload) -> Vec<Cell<'b>> {
        let (message, mut cells) = (&self.behavior.messages[payload.message], Vec::new());
        for (field, kind) in &message.fields {
            for axis in 0..kind.width() {
                let name = format!("{owner}.sends {:?} {field:?} {axis}", message.name);
                cells.push(self.cell(name, column_kind(kind), None));
            }
        }
        cells
    }

    /// The words of a message's fields, fit to store.
    pub(super) fn payload(&mut self, payload: &Payload) -> Vec<Lane<'b>> {
        let fields = payload.values.iter().zip(&self.behavior.messages[payload.message].fields);
        let words = |(&node, (_, kind)): (&NodeId, &(String, FactKind))| {
            Vec::from_iter(self.lanes(node).into_iter().map(|value| fit(kind, value)))
        };
        fields.flat_map(words).collect()
    }
}
