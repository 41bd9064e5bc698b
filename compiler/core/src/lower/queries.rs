//! Asks queries and drops them. The runtime answers.

use super::Lowering;
use super::arithmetic::{Vector, select_point};
use super::builder::{Lane, SELDOM};
use super::command::Field;
use crate::lane::Ty;
use crate::model::{FAR, Input, QueryField, QueryId, QueryKind, Slot};
use crate::program::Site;

impl<'b> Lowering<'b> {
    pub(super) fn read_query(&mut self, query: QueryId, field: QueryField) -> Vector<'b> {
        let columns = self.program.queries[query];
        let found = self.state(Ty::Mask, columns.found).get();
        [match field {
            QueryField::Answer if self.behavior.queries[query].find().is_some() => {
                self.state(Ty::I32, columns.answer).get()
            }
            QueryField::Answer => return select_point(found, self.state_point(columns.answer), self.position()),
            QueryField::Place => {
                found.select(columns.place.map_or(self.code.lane(-1.0), |it| self.state_number(it)), -1.0)
            }
            QueryField::Available => {
                columns.look.map_or(found, |look| found | self.state(Ty::Mask, look.available).get())
            }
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

    /// Makes the slot's command ask a query and keep the answer that it has.
    pub(super) fn keep_answer(&mut self, slot: Slot, mask: Lane<'b>, query: QueryId) {
        self.ask(slot, mask, [query, self.behavior.queries.len() + query]);
    }

    /// Whether any slot's command has this bit of [`Field::Asks`].
    fn has_ask_bit(&self, bit: usize) -> Lane<'b> {
        let asks = self.commands.iter().fold(self.code.lane(0), |all, it| all | it.get(Field::Asks(bit / 32)));
        asks.has(1 << (bit % 32))
    }

    /// Requests each query that is wanted and has no recent answer, and drops the answers that are no longer wanted.
    pub(super) fn ask_queries(&mut self) {
        let (tick, never) = (self.tick(), self.code.lane(false));
        let mut changes = Vec::new();
        for (id, query) in self.behavior.queries.iter().enumerate() {
            let columns = self.program.queries[id];
            let [served, found, pending] =
                [columns.served, columns.found, columns.pending].map(|column| self.state(Ty::Mask, column).get());
            let wanted = self.has_ask_bit(id) | query.ask.map_or(never, |ask| self.awake & self.value(ask));
            let is_used = self.survey.used.contains(&id);
            let kept = if is_used { found & self.has_ask_bit(self.behavior.queries.len() + id) } else { never };
            let age = tick - self.state(Ty::I32, columns.served_at).get();
            let is_recent = served & age.below_unsigned(found.select(query.max_age, query.retry));
            let asking = wanted & !pending & !is_recent & !kept;
            let looking = columns.look.map_or(never, |look| {
                let is_due = !self.shared_cooldown(look.due, query.retry).is_cooling(tick);
                self.awake & !wanted & is_due & !self.state(Ty::Mask, look.pending).get()
            });
            self.when(asking | looking, SELDOM, |this| this.request(id, asking | looking));
            changes.push([asking, looking, kept & pending, self.awake & !wanted & (pending | served)]);
        }

        // One query's expressions may read another's status, so none changes until all have asked.
        for (id, [asking, looking, withdrawn, dropping]) in changes.into_iter().enumerate() {
            let columns = self.program.queries[id];
            self.when(asking | looking | withdrawn | dropping, SELDOM, |this| {
                this.state(Ty::Mask, columns.pending).assign(asking | withdrawn, asking);
                columns.look.inspect(|look| this.state(Ty::Mask, look.pending).assign(asking | looking, looking));
                this.drop_answer(id, dropping);
            });
        }
    }

    fn request(&mut self, id: QueryId, mask: Lane<'b>) {
        let query = &self.behavior.queries[id];
        let center = query.center.map_or(self.position(), |center| self.point(center));
        let QueryKind::Position(position) = &query.kind else {
            return self.emit(Site::QueryAsk(id), mask, &center.map(Lane::storable));
        };
        let from = match position.from {
            Some(from) => self.point(from),
            None => self.input(&Input::TargetPos),
        };
        let facing = position.facing.map_or(self.code.lane(0.0), |facing| self.value(facing));
        let mut payload: Vec<_> = from.into_iter().chain(center).chain([facing]).map(Lane::storable).collect();
        payload.push(self.input(&Input::Target)[0]);
        self.emit(Site::QueryAsk(id), mask, &payload);
    }

    /// Leaves the query as if it had never been asked, and gives up any place.
    pub(super) fn drop_answer(&mut self, id: QueryId, mask: Lane<'b>) {
        let columns = self.program.queries[id];
        if self.behavior.queries[id].find().is_some() {
            let answer = self.state(Ty::I32, columns.answer);
            if let Some(place) = columns.place {
                self.emit(Site::Release(id), mask & answer.get().ne(0), &[answer.get()]);
                self.state(Ty::F32, place).assign(mask, 0.0);
            }
            answer.assign(mask, 0);
        } else {
            (0..3).for_each(|axis| self.state(Ty::F32, columns.answer + axis).assign(mask, 0.0));
        }
        for column in [columns.served, columns.found, columns.pending] {
            self.state(Ty::Mask, column).assign(mask, false);
        }
        self.state(Ty::I32, columns.served_at).assign(mask, 0);
    }
}
