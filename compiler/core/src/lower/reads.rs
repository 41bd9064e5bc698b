//! What expressions read besides facts: props, senses, the body, other entities and the schedule.

use super::Lowering;
use super::arithmetic::{Vector, select_point};
use super::builder::{Cell, Lane};
use super::columns::lane_type_of;
use crate::lane::{Table, Ty};
use crate::model::{EntityField, Expr, FAR, Input, NodeId, PropId, PropKind, Read, SeenField, Slot, Type};
use crate::program::intent::status;
use crate::program::{Kind, Plane, Uniform, body};

/// An entity's two rows of `Table::Entities`; see [`Uniform::EntityBase`].
#[derive(Clone, Copy)]
pub enum EntityRow {
    PositionAndFloor,
    VelocityAndAllegiance,
}

fn lane_type(ty: Type) -> Ty {
    match ty {
        Type::Number | Type::Point => Ty::F32,
        Type::Bool => Ty::Mask,
        Type::Entity | Type::Enum => Ty::I32,
    }
}

impl<'b> Lowering<'b> {
    pub(super) fn input(&mut self, input: &Input) -> Vector<'b> {
        let is_point = input.ty() == Type::Point;
        let first = self.program.input(input).unwrap_or_else(|| {
            let first = self.add_scratch(if is_point { 3 } else { 1 });
            self.program.inputs.push((input.clone(), first));
            first
        });
        match is_point {
            true => [0, 1, 2].map(|axis| self.scratch(Ty::F32, first + axis).get().known_finite()),
            false => [self.scratch(lane_type(input.ty()), first).get(); 3],
        }
    }

    pub(super) fn position(&self) -> Vector<'b> {
        self.state_point(body::POS)
    }

    pub(super) fn read(&mut self, read: Read, ty: Type) -> Vector<'b> {
        [match read {
            Read::Pos => return self.position(),
            Read::Home => return self.state_point(body::HOME),
            Read::Vel => return [self.state_number(body::VEL_X), self.code.lane(0.0), self.state_number(body::VEL_Z)],
            Read::Yaw => self.state_number(body::HEADING_X).atan2(self.state_number(body::HEADING_Z)),
            Read::Id => self.state(Ty::I32, body::ID).get().float(),
            Read::Entity => self.state(Ty::I32, body::REFERENCE).get(),
            Read::ClaimedBy(name) => {
                self.plane(Ty::I32, Plane::ClaimedBy(name), self.state(Ty::I32, body::REFERENCE).get())
            }
            Read::TicksSince => (self.tick() - self.last_takeover.expect("the survey found this read")).age(),
            Read::Doing(slot, kind) => self.doing(slot).get().eq(kind as u32),
            Read::Arrived => self.move_status().has(status::ARRIVED),
            Read::Unreachable => self.move_status().has(status::UNREACHABLE),
            Read::Faction if ty == Type::Number => self.faction().float(),
            Read::Faction => self.faction(),
            Read::Role => self.program.role.map_or(self.code.lane(0.0), |role| self.state_number(role)),
            Read::Crossing(field) => return self.read_crossing(field),
            Read::ScheduleHour => self.uniform(Ty::F32, Uniform::ScheduleHour),
            Read::ScheduleNow => return self.by_schedule(|this, state, _| [this.code.lane(state); 3]),
            Read::ScheduleAt => {
                return self
                    .by_schedule(|this, _, at| at.map_or(this.state_point(body::HOME), |at| this.read_prop(at)));
            }
        }; 3]
    }

    /// The kind of action that filled the slot on the last tick.
    fn doing(&mut self, slot: Slot) -> Cell<'b> {
        self.slot_cell(slot, "doing", Kind::Word)
    }

    fn by_schedule(&mut self, value: impl Fn(&Self, u32, Option<PropId>) -> Vector<'b>) -> Vector<'b> {
        let current = self.uniform(Ty::I32, Uniform::ScheduleEntry);
        let entries = self.behavior.schedule.iter().flat_map(|schedule| &schedule.entries);
        let values = entries.zip(0..).map(|(entry, index)| (current.eq(index), value(self, entry.state, entry.at)));
        let picked = values.reduce(|(_, so_far), (mask, value)| (mask, select_point(mask, value, so_far)));
        picked.expect("a schedule has an entry").1
    }

    /// In a group's kernel, where there are no NPC columns, it is the group's.
    pub(super) fn faction(&mut self) -> Lane<'b> {
        let is_group = self.is_group;
        if is_group && self.program.faction.is_none() {
            self.program.faction = Some(self.add_scratch(1));
        }
        match self.program.faction {
            Some(column) if is_group => self.scratch(Ty::I32, column).get(),
            Some(column) => self.state(Ty::I32, column).get(),
            None => self.code.lane(0),
        }
    }

    pub(super) fn read_prop(&self, prop: PropId) -> Vector<'b> {
        let column = self.program.props[prop];
        match self.behavior.props[prop].kind {
            PropKind::Place(_) => self.state_point(column),
            PropKind::LikeFact(ref kind) => [self.state(lane_type_of(kind), column).get().known_finite(); 3],
            _ => [self.state_number(column); 3],
        }
    }

    pub(super) fn route_length(&self, route: PropId) -> Lane<'b> {
        self.state_number(self.program.props[route] + 1).known_storable()
    }

    /// The point at an integer index below the route's length.
    pub(super) fn waypoint(&self, route: PropId, index: Lane<'b>) -> Vector<'b> {
        let row = self.state(Ty::I32, self.program.props[route]).get() + index;
        [0, 1, 2].map(|axis| row.look_up_row(Ty::F32, Table::Routes, axis).known_finite())
    }

    pub(super) fn route_at(&mut self, route: PropId, index: NodeId) -> Vector<'b> {
        let length = self.route_length(route);
        let index = self.value(index).floor().int().wrapped(length.int());
        select_point(length.gt(0.0), self.waypoint(route, index), self.position())
    }

    pub(super) fn seen_at(&mut self, index: NodeId, field: SeenField) -> Lane<'b> {
        let index = self.value(index).floor();
        let mut value = match field {
            SeenField::Entity => self.code.lane(0),
            SeenField::Awareness => self.code.lane(0.0),
            SeenField::Dist => self.code.lane(FAR),
        };
        for entry in 0..self.behavior.senses.seen_max.unwrap_or(0) as u8 {
            let is_asked_for = index.eq(f32::from(entry));
            if !is_asked_for.is_zero() {
                value = is_asked_for.select(self.input(&Input::SeenEntry(entry, field))[0], value);
            }
        }
        value
    }

    pub(super) fn entity_position(&mut self, node: NodeId) -> Vector<'b> {
        if self.behavior.nodes[node].expr == Expr::Input(Input::Target) {
            return self.input(&Input::TargetPos);
        }
        if self.behavior.nodes[node].expr == Expr::Candidate
            && let Some(position) = self.finds.candidate.and_then(|candidate| candidate.position)
        {
            return position;
        }
        let entity = self.looked_up_entity(node);
        select_point(entity.eq(0), self.position(), self.entity_row(entity, EntityRow::PositionAndFloor))
    }

    pub(super) fn entity_velocity(&mut self, node: NodeId) -> Vector<'b> {
        let entity = self.looked_up_entity(node);
        select_point(entity.eq(0), [self.code.lane(0.0); 3], self.entity_row(entity, EntityRow::VelocityAndAllegiance))
    }

    pub(super) fn read_entity(&mut self, node: NodeId, field: EntityField) -> Vector<'b> {
        let entity = self.looked_up_entity(node);
        [match field {
            EntityField::Has(id) => self.plane(Ty::Mask, Plane::Has(id), entity),
            EntityField::Fact(id, fact) => {
                let kind = &self.behavior.traits[id].fields[fact].1;
                let plane = |axis: usize| Plane::Fact(id, fact, (axis % kind.width()) as u8);
                return [0, 1, 2].map(|axis| self.plane(lane_type_of(kind), plane(axis), entity).known_storable());
            }
            EntityField::Yaw => {
                let [x, z] = [0, 1].map(|axis| self.plane(Ty::F32, Plane::Heading(axis), entity));
                x.atan2(z)
            }
            EntityField::Light => self.plane(Ty::F32, Plane::Light, entity).known_finite(),
            EntityField::Claims(name) => self.claims_of_others(entity, name),
        }; 3]
    }

    pub(super) fn plane(&mut self, ty: Ty, plane: Plane, entity: Lane<'b>) -> Lane<'b> {
        let index = self.uniform(Ty::I32, Uniform::Plane(plane)) + entity;
        match ty {
            Ty::Mask => index.look_up(Ty::I32, Table::Entities).sign_bit(),
            _ => index.look_up(ty, Table::Entities),
        }
    }

    pub(super) fn relation(&mut self, node: NodeId) -> Lane<'b> {
        let entity = self.looked_up_entity(node);
        let allegiance =
            self.entity_row_index(entity, EntityRow::VelocityAndAllegiance).look_up_row(Ty::I32, Table::Entities, 3);
        let index = self.faction() * self.uniform(Ty::I32, Uniform::Allegiances) + allegiance;
        entity.eq(0).select(0.0, index.look_up(Ty::F32, Table::Relations))
    }

    /// Whether the floor under an entity is near enough to the NPC's for a strike.
    pub(super) fn is_on_floor_of(&mut self, entity: Lane<'b>) -> Lane<'b> {
        let floor = self.entity_row_index(entity, EntityRow::PositionAndFloor).look_up_row(Ty::F32, Table::Entities, 3);
        self.is_within_reach(floor)
    }

    pub(super) fn is_in_level(&mut self) -> Lane<'b> {
        self.uniform(Ty::F32, Uniform::Reach).lt(f32::MAX)
    }

    pub(super) fn is_within_reach(&mut self, height: Lane<'b>) -> Lane<'b> {
        !(height - self.position()[1]).abs().gt(self.uniform(Ty::F32, Uniform::Reach))
    }

    /// The vector in the row's first three words.
    pub(super) fn entity_row(&mut self, entity: Lane<'b>, row: EntityRow) -> Vector<'b> {
        let row = self.entity_row_index(entity, row);
        [0, 1, 2].map(|axis| row.look_up_row(Ty::F32, Table::Entities, axis).known_finite())
    }

    fn entity_row_index(&mut self, entity: Lane<'b>, row: EntityRow) -> Lane<'b> {
        self.uniform(Ty::I32, Uniform::EntityBase) + (entity << 1) + row as u32
    }

    fn looked_up_entity(&mut self, node: NodeId) -> Lane<'b> {
        let is_sensed = matches!(
            self.behavior.nodes[node].expr,
            Expr::NoEntity | Expr::SeenAt(..) | Expr::Input(Input::Target | Input::Nearest | Input::MostAware)
        );
        self.program.reads_any_entity |= !is_sensed;
        self.value(node)
    }
}
