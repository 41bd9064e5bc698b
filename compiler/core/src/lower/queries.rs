//! Asks position queries and drops them. The runtime answers.

use super::Lowering;
use super::arithmetic::{Vector, select_point};
use super::builder::{Lane, RARE};
use super::command::Field;
use crate::lane::Ty;
use crate::model::{FAR, Input, QueryField, QueryId, Slot};
use crate::program::Site;

impl<'b> Lowering<'b> {
    pub(super) fn read_query(&mut self, query: QueryId, field: QueryField) -> Vector<'b> {
        let columns = self.program.queries[query];
        let found = self.state(Ty::Mask, columns.found).get();
        [match field {
            QueryField::Point => return select_point(found, self.state_point(columns.point), self.position()),
            QueryField::Found => found,
            QueryField::Pending => self.state(Ty::Mask, columns.pending).get(),
            QueryField::Age => found.select((self.tick() - self.state(Ty::I32, columns.served_at).get()).age(), FAR),
        }; 3]
    }

    /// The lanes in which the query was served, found nothing, and has not been asked again.
    pub(super) fn has_no_answer(&self, query: QueryId) -> Lane<'b> {
        let columns = self.program.queries[query];
        let [served, found, pending] =
            [columns.served, columns.found, columns.pending].map(|column| self.state(Ty::Mask, column).get());
        served & !found & !pending
    }

    /// Makes the slot's command ask these queries, in the lanes of `mask`.
    pub(super) fn ask(&mut self, slot: Slot, mask: Lane<'b>, queries: impl IntoIterator<Item = QueryId>) {
        for query in queries {
            self.commands[slot as usize].include(Field::Asks(query / 32), mask.select(1 << (query % 32), 0));
        }
    }

    pub(super) fn ask_queries(&mut self) {
        let tick = self.tick();
        let mut changes = Vec::new();
        for (id, query) in self.behavior.queries.iter().enumerate() {
            let columns = self.program.queries[id];
            let [served, found, pending] =
                [columns.served, columns.found, columns.pending].map(|column| self.state(Ty::Mask, column));
            let asks = self.commands.iter().fold(self.code.lane(0), |all, it| all | it.get(Field::Asks(id / 32)));
            let wanted = asks.has(1 << (id % 32));
            let age = tick - self.state(Ty::I32, columns.served_at).get();
            let is_recent = served.get() & age.below_unsigned(found.get().select(query.max_age, query.retry));
            let asking = wanted & !pending.get() & !is_recent;
            self.when(asking, 5.0 * RARE, |this| {
                let from = match query.from {
                    Some(from) => this.point(from),
                    None => this.input(&Input::TargetPos),
                };
                let center = query.center.map_or(this.position(), |center| this.point(center));
                let facing = query.facing.map_or(this.code.lane(0.0), |facing| this.value(facing));
                let mut payload: Vec<_> = from.into_iter().chain(center).chain([facing]).map(Lane::storable).collect();
                payload.push(this.input(&Input::Target)[0]);
                this.emit(Site::QueryAsk(id), asking, &payload);
            });
            changes.push((asking, self.awake & !wanted & (pending.get() | served.get())));
        }
        // One query's expressions may read another's status, so none changes until all have asked.
        for (id, (asking, dropping)) in changes.into_iter().enumerate() {
            let columns = self.program.queries[id];
            self.when(asking | dropping, 5.0 * RARE, |this| {
                this.state(Ty::Mask, columns.pending).include(asking);
                for column in [columns.served, columns.found, columns.pending] {
                    this.state(Ty::Mask, column).assign(dropping, false);
                }
                (0..3).for_each(|axis| this.state(Ty::F32, columns.point + axis).assign(dropping, 0.0));
                this.state(Ty::I32, columns.served_at).assign(dropping, 0);
            });
        }
    }
}
