//! Lays out the state. Facts and props come first; every other column is added on first use, so
//! that a type has only those it needs.

use super::arithmetic::Vector;
use super::builder::{Cell, Lane};
use super::{Lowering, fingerprint};
use crate::lane::{Column, Region, Ty};
use crate::model::{FactKind, NodeId, PropKind, QueryId, Scope, Slot};
use crate::program::{Kind, Layout, LookColumns, QueryColumns, body};

impl<'b> Lowering<'b> {
    pub(super) fn declare_columns(&mut self) {
        let (behavior, mut layout) = (self.behavior, body::layout());
        for fact in &behavior.facts {
            let name = format!("fact.{}", fact.name);
            self.program.facts.push((fact.scope == Scope::Own).then(|| add_value(&mut layout, &name, &fact.kind)));
        }
        for prop in &behavior.props {
            let name = format!("prop.{}", prop.name);
            self.program.props.push(match &prop.kind {
                PropKind::Number(default) => layout.add(name, Kind::Number, default.to_bits()),
                PropKind::Place(default) => layout.add_point(&name, *default),
                PropKind::LikeFact(kind) => add_value(&mut layout, &name, kind),
                PropKind::Route(default) => {
                    let first = layout.add(&name, Kind::Route, 0);
                    let length = layout.add(format!("{name}.len"), Kind::Number, (default.len() as f32).to_bits());
                    layout.columns[length as usize].depends_on = Some(first);
                    first
                }
            });
        }
        if let Some(factions) = &behavior.factions {
            let names = Kind::Named(factions.names[..].into());
            self.program.faction = Some(layout.add("faction", names, factions.default as u32));
        }
        self.program.role = behavior.group.as_ref().map(|_| layout.add("role", Kind::Number, 0));
        self.program.queries = (0..behavior.queries.len()).map(|id| self.query_columns(&mut layout, id)).collect();
        self.program.state = layout;
        self.program.anims = behavior.anims.clone();
        self.declare_crossing();
        for slot in self.survey.deciding_slots() {
            let names = self.decision_names(slot, |rule| rule.name.clone(), "(otherwise)".to_owned());
            self.program.decisions[slot as usize] = Some(self.column(format!("{}.rule", slot.name()), names, None));
        }
    }

    fn query_columns(&self, layout: &mut Layout, id: QueryId) -> QueryColumns {
        let (behavior, query) = (self.behavior, &self.behavior.queries[id]);
        // An answer means nothing once its find seeks another trait or claims in another way.
        let meaning = query.find().map(|find| {
            let claim = find.claim.map(|claim| (&behavior.claims[claim.name], claim.both));
            format!(" #{}", fingerprint(&format!("{:?}", (&behavior.traits[find.sought].name, claim))))
        });
        let name = |field: &str| format!("query.{}{}.{field}", query.name, meaning.as_deref().unwrap_or_default());
        QueryColumns {
            pending: layout.add(name("pending"), Kind::Mask, 0),
            found: layout.add(name("found"), Kind::Mask, 0),
            served: layout.add(name("served"), Kind::Mask, 0),
            answer: match query.find() {
                Some(_) => layout.add(name("entity"), Kind::Entity, 0),
                None => layout.add_point(&name("point"), [0.0; 3]),
            },
            served_at: layout.add(name("servedAt"), Kind::Word, 0),
            place: query.find().and_then(|find| find.claim).map(|_| layout.add(name("place"), Kind::Number, 0)),
            look: self.survey.looked_for.contains(&id).then(|| LookColumns {
                pending: layout.add(name("looking"), Kind::Mask, 0),
                available: layout.add(name("available"), Kind::Mask, 0),
                due: layout.add(name("lookDue"), Kind::Since, 0),
            }),
        }
    }

    /// The state column of this name, which starts as 0.
    pub(super) fn column(&mut self, name: String, kind: Kind, depends_on: Option<Column>) -> Column {
        let known = self.columns.get(&name).map(|&column| &self.program.state[column].kind);
        debug_assert!(known.is_none_or(|known| *known == kind), "two columns are named {name}");
        *self.columns.entry(name).or_insert_with_key(|name| {
            let column = self.program.state.add(name, kind, 0);
            self.program.state.columns[column as usize].depends_on = depends_on;
            column
        })
    }

    pub(super) fn cell(&mut self, name: String, kind: Kind, depends_on: Option<Column>) -> Cell<'b> {
        let ty = match kind {
            Kind::Number => Ty::F32,
            Kind::Mask => Ty::Mask,
            _ => Ty::I32,
        };
        let column = self.column(name, kind, depends_on);
        self.state(ty, column)
    }

    /// A column that belongs to the slot's current rule, whichever that is.
    pub(super) fn slot_cell(&mut self, slot: Slot, name: &str, kind: Kind) -> Cell<'b> {
        self.cell(format!("{}.{name}", slot.name()), kind, self.program.decisions[slot as usize])
    }

    pub(super) fn state(&self, ty: Ty, column: Column) -> Cell<'b> {
        self.code.column(ty, Region::State, column)
    }

    pub(super) fn state_number(&self, column: Column) -> Lane<'b> {
        self.state(Ty::F32, column).get().known_finite()
    }

    pub(super) fn state_point(&self, first: Column) -> Vector<'b> {
        [0, 1, 2].map(|axis| self.state_number(first + axis))
    }

    pub(super) fn scratch(&self, ty: Ty, column: Column) -> Cell<'b> {
        self.code.column(ty, Region::Scratch, column)
    }

    pub(super) fn add_scratch(&mut self, count: u32) -> Column {
        self.scratch_columns += count;
        self.scratch_columns - count
    }

    pub(super) fn fixed_cooldown(&mut self, name: String, ticks: u32) -> Cooldown<'b> {
        Cooldown { ends: self.cell(name, Kind::Since, None), length: Length::Fixed(ticks) }
    }

    /// A cooldown in a column that the runtime also writes.
    pub(super) fn shared_cooldown(&self, ends: Column, ticks: u32) -> Cooldown<'b> {
        Cooldown { ends: self.state(Ty::I32, ends), length: Length::Fixed(ticks) }
    }

    pub(super) fn task_cooldown(&mut self, key: &str, ticks: NodeId) -> Cooldown<'b> {
        let length = match self.value(ticks).ticks().known() {
            Some(ticks) => Length::Fixed(ticks),
            None => Length::Kept(self.cell(format!("{key}.cooldown"), Kind::Word, None)),
        };
        Cooldown { ends: self.cell(format!("{key}.cooldownEnd"), Kind::Since, None), length }
    }

    pub(super) fn move_shortfall(&mut self) -> Lane<'b> {
        let column = self.column("move.shortfall".to_owned(), Kind::Number, None);
        self.program.move_shortfall = Some(column);
        self.state_number(column)
    }

    pub(super) fn move_status(&mut self) -> Lane<'b> {
        let column = self.column("move.status".to_owned(), Kind::Word, None);
        self.program.move_status = Some(column);
        self.state(Ty::I32, column).get()
    }
}

fn add_value(layout: &mut Layout, name: &str, kind: &FactKind) -> Column {
    match kind {
        FactKind::Point(default) => layout.add_point(name, default.map(|axis| axis + 0.0)),
        _ => layout.add(name, column_kind(kind), kind.default_word(0)),
    }
}

/// The kind of each column that holds such a value.
pub fn column_kind(kind: &FactKind) -> Kind {
    match kind {
        FactKind::Number { .. } | FactKind::Point(_) => Kind::Number,
        FactKind::Bool(_) => Kind::Mask,
        FactKind::Enum { members, .. } => Kind::Named(members[..].into()),
        FactKind::Entity => Kind::Entity,
    }
}

/// The type of each lane that holds such a value.
pub fn lane_type_of(kind: &FactKind) -> Ty {
    match kind {
        FactKind::Number { .. } | FactKind::Point(_) => Ty::F32,
        FactKind::Bool(_) => Ty::Mask,
        FactKind::Enum { .. } | FactKind::Entity => Ty::I32,
    }
}

/// A span on the world's clock that outlives whatever started it.
///
/// Testing whether the end lies within the span's length of now stays right when the tick wraps,
/// however long the timer has gone unused.
#[derive(Clone, Copy)]
pub struct Cooldown<'b> {
    pub ends: Cell<'b>,
    length: Length<'b>,
}

#[derive(Clone, Copy)]
enum Length<'b> {
    Fixed(u32),
    Kept(Cell<'b>),
}

impl<'b> Cooldown<'b> {
    pub fn is_cooling(self, tick: Lane<'b>) -> Lane<'b> {
        (self.ends.get() - (tick + 1)).below_unsigned(self.length(tick))
    }

    pub fn start(self, mask: Lane<'b>, tick: Lane<'b>) {
        self.ends.assign(mask, tick + self.length(tick));
    }

    /// For the next start. It does nothing where the length is a constant.
    pub fn set_length(self, mask: Lane<'b>, ticks: Lane<'b>) {
        if let Length::Kept(cell) = self.length {
            cell.assign(mask, ticks);
        }
    }

    fn length(self, tick: Lane<'b>) -> Lane<'b> {
        match self.length {
            Length::Fixed(ticks) => tick.builder().lane(ticks),
            Length::Kept(cell) => cell.get(),
        }
    }
}
