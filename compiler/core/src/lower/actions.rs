//! Actions, whether a rule or a task's leaf does them.

use std::f32::consts::TAU;

use super::arithmetic::Vector;
use super::builder::Lane;
use super::command::{Field, Order};
use super::patrol::{Pause, next_leg};
use super::{Lowering, index_in};
use crate::model::{Action, Anim, Expr, NodeId, QueryField, Type};
use crate::program::intent::{self, Mode};
use crate::program::{CustomSource, Site};

/// A point or an entity, as it stands on this tick.
#[derive(Clone, Copy)]
pub struct Target<'b> {
    pub point: Vector<'b>,
    /// Clear in the lanes where the target is an entity and that is none.
    pub exists: Lane<'b>,
}

/// Whether the action's command depends on anything but which action it is.
pub fn has_lasting_arguments(action: &Action) -> bool {
    use Action::*;
    !matches!(
        action,
        Idle | Wait { .. }
            | RandomAround { .. }
            | NextWaypoint { .. }
            | FromQuery { .. }
            | EmitNoise { .. }
            | Signal { .. }
            | Send { .. }
            | SwitchDoor { .. }
            | PlayAnim(Anim::Named(_))
            | Custom { arg: None, .. }
    )
}

/// The most that the action asks of the body.
pub fn mode_of(action: &Action) -> Mode {
    match action {
        Action::Face { .. } | Action::Attack { .. } => Mode::Face,
        Action::MoveTo { .. } | Action::Patrol { .. } => Mode::Go,
        Action::FleeFrom { routed: false, .. } => Mode::Flee,
        Action::FleeFrom { routed: true, .. } => Mode::FleeRouted,
        Action::Wander { .. } => Mode::Wander,
        Action::Drive { to: None, .. } => Mode::Drive,
        Action::Drive { to: Some(_), .. } => Mode::DriveTo,
        _ => Mode::Stand,
    }
}

/// What the action walks to, looks at or runs from.
pub fn target_of(action: &Action) -> Option<NodeId> {
    match *action {
        Action::MoveTo { target, .. }
        | Action::Face { target }
        | Action::FleeFrom { target, .. }
        | Action::Attack { entity: target, .. }
        | Action::Wander { center: target, .. } => Some(target),
        Action::Drive { to, .. } => to,
        _ => None,
    }
}

impl<'b> Lowering<'b> {
    /// The command that carries an action out in the lanes of `used`. A patrol moves on in those of `advancing`.
    pub(super) fn order(
        &mut self,
        action: &Action,
        used: Lane<'b>,
        advancing: Lane<'b>,
        pause: Option<Pause<'b>>,
    ) -> Order<'b> {
        let code = self.code;
        let mut order = vec![(Field::Doing, code.lane(action.kind() as u32))];
        let mut mode = mode_of(action) as u32;
        index_in(&mut self.program.modes, mode_of(action));
        let (speed, range, stealth) = match *action {
            Action::MoveTo { speed, stealth, .. } | Action::Patrol { speed, stealth, .. } => {
                (Some(speed), None, stealth)
            }
            Action::FleeFrom { distance: range, speed, stealth, .. }
            | Action::Wander { radius: range, speed, stealth, .. } => (Some(speed), Some(range), stealth),
            Action::Drive { speed, .. } => (Some(speed), None, self.behavior.movement.stealth),
            _ => (None, None, false),
        };
        mode |= if stealth { intent::STEALTH } else { 0 };
        self.program.sneaks |= stealth;
        if mode_of(action) == Mode::Go && self.behavior.movement.avoid.is_some() {
            mode |= intent::BY_TOUCH;
        }
        order.extend(speed.map(|speed| (Field::Speed, self.value(speed).magnitude())));
        order.extend(range.map(|range| (Field::Range, self.value(range).magnitude())));

        let mut target = target_of(action).map(|node| {
            let target = self.target(node);
            match &self.behavior.nodes[node] {
                entity if entity.ty == Type::Entity => {
                    mode |= intent::TRACKS;
                    self.program.chases |= mode_of(action) == Mode::Go;
                    order.push((Field::Entity, self.value(node)));
                }
                point => {
                    if let Expr::Query(query, QueryField::Answer) = point.expr {
                        order.push((Field::Query, code.lane(query as u32 + 1)));
                    }
                }
            }
            target
        });
        match *action {
            Action::Patrol { route, index, pause: ticks, .. } => {
                let pause = pause.zip(ticks).map(|(pause, ticks)| (pause, self.value(ticks).ticks()));
                target = Some(self.patrol(route, index, used, advancing, pause));
            }
            Action::Drive { path: Some(path), .. } => {
                mode |= intent::WRITES_INDEX | index_in(&mut self.program.drives, path) << intent::DRIVE_SHIFT;
            }
            Action::PlayAnim(ref anim) => {
                mode |= intent::KEEPS_ANIM;
                order.push((Field::Anim, self.anim(anim)));
            }
            Action::Custom { .. } => mode |= intent::KEEPS_ANIM,
            _ => {}
        }
        order.push((Field::Mode, target.map_or(code.lane(mode), |target| target.exists.select(mode, 0))));
        order.extend(target.iter().flat_map(|target| Field::TARGET.into_iter().zip(target.point)));
        order
    }

    pub(super) fn target(&mut self, node: NodeId) -> Target<'b> {
        match self.behavior.nodes[node].ty {
            Type::Entity => Target { point: self.entity_position(node), exists: self.value(node).ne(0) },
            _ => Target { point: self.point(node).map(Lane::finite), exists: self.code.lane(true) },
        }
    }

    /// Does an action that takes no time.
    pub(super) fn perform(&mut self, action: &Action, mask: Lane<'b>) {
        match *action {
            Action::EmitNoise { loudness, kind } => {
                let loudness = self.value(loudness).magnitude();
                self.emit(Site::Noise, mask, &[loudness, self.code.lane(kind)]);
            }
            Action::Signal { ref name, to, radius } => self.signal(name, to, radius, mask),
            Action::Send { ref payload, to, radius } => self.send(payload, to, radius, mask),
            Action::SwitchDoor { door, open } => {
                let door = self.value(door);
                self.emit(Site::SwitchDoor { open }, mask & door.ne(0), &[door]);
            }
            Action::RandomAround { center, radius, into } => {
                let [x, y, z] = self.point(center).map(Lane::finite);
                let distance = self.value(radius).magnitude() * self.hidden_draw().sqrt();
                let [sin, cos] = (self.hidden_draw() * TAU).sin_cos();
                self.write_fact(into, mask, [x + sin * distance, y, z + cos * distance]);
            }
            Action::NextWaypoint { route, index, into } => {
                let length = self.route_length(route).int();
                let leg = self.read_fact(index)[0].int().wrapped(length);
                let mask = mask & length.gt(0);
                self.write_fact(into, mask, self.waypoint(route, leg));
                self.write_fact(index, mask, [next_leg(leg, length).float(); 3]);
            }
            Action::FromQuery { query, into } => {
                let found = self.read_query(query, QueryField::Found)[0];
                self.write_fact(into, mask & found, self.state_point(self.program.queries[query].answer));
            }
            _ => {}
        }
    }

    /// The index of a use of `act.custom`.
    pub(super) fn custom_source(&mut self, name: &str, key: String) -> u32 {
        *self.customs.entry(key).or_insert_with_key(|key| {
            self.program.customs.push(CustomSource { name: name.to_owned(), key: key.clone() });
            self.program.customs.len() as u32 - 1
        })
    }

    fn anim(&mut self, anim: &Anim) -> Lane<'b> {
        self.program.plays_anims = true;
        match anim {
            Anim::Named(name) => self.code.lane(index_in(&mut self.program.anims, name.clone()) + 1),
            Anim::Numbered(number) => {
                let number = self.value(*number).floor();
                (number.ge(1.0) & number.le(self.behavior.anims.len() as f32)).select(number.int(), 0)
            }
        }
    }
}
