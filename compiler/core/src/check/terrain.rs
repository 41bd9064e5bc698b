//! `movement.areas` and `crossings`, and what may be written only inside a crossing.

use super::checker::{Checker, Context, all, origin};
use super::expressions::Call;
use super::tasks::Setting;
use crate::diagnostic::Code;
use crate::json::{Json, Member};
use crate::model::{
    ActionKind, Area, Crossing, CrossingField, Expr, MAX_AREAS, MAX_CROSSINGS, NodeId, Read, Slot, Type,
};
use crate::vocabulary::ActionWord;

/// Costs beyond these would drown the lengths that they are added to.
const COSTS: std::ops::RangeInclusive<f32> = 0.001..=1e6;

impl<'j> Checker<'j> {
    pub fn areas(&mut self, json: &'j Json, field: &str) -> Option<Vec<Area>> {
        let kinds = self.declarations_up_to(json, field, MAX_AREAS, "kinds of area")?;
        all(kinds.iter().map(|member| self.area(member, &format!("{field}.{}", member.key))))
    }

    fn area(&mut self, member: &'j Member, field: &str) -> Option<Area> {
        let (kind, json) = (member.key.to_string(), &member.value);
        if json.as_bool() == Some(false) {
            return Some(Area { kind, cost: None, speed: 1.0 });
        }
        if json.as_object().is_none() {
            let error = self.reader.unexpected(json, "an object or false");
            return self.fail(error.help("write `{ cost: 3, speed: 0.5 }`, or `false` to keep out of it"), field);
        }
        let area = self.reader.object(json, field, &["cost", "speed"])?;
        let cost = self.optional(&area, "cost", |checker, json, field| {
            checker.positive(json, field)?;
            checker.reader.number_where(json, field, ">= 0.001 and <= 1000000", |cost| COSTS.contains(&cost))
        });
        let speed = self.optional(&area, "speed", |checker, json, field| {
            checker.reader.number_where(json, field, "> 0 and <= 100", |speed| speed > 0.0 && speed <= 100.0)
        });
        Some(Area { kind, cost: Some(cost.unwrap_or(1.0)), speed: speed.unwrap_or(1.0) })
    }

    pub fn crossings(&mut self, json: &'j Json, field: &str) -> Option<Vec<Crossing>> {
        let kinds = self.declarations_up_to(json, field, MAX_CROSSINGS, "kinds of crossing")?;
        all(kinds.iter().map(|member| self.crossing(member, &format!("{field}.{}", member.key))))
    }

    fn crossing(&mut self, member: &'j Member, field: &str) -> Option<Crossing> {
        let json = &member.value;
        if json.as_object().is_none() || json.get("$task").is_some() {
            let error = self.reader.unexpected(json, "an object");
            return self.fail(error.help("write `{}` for the defaults, or `{ when, cost, do }`"), field);
        }
        let crossing = self.reader.object(json, field, &["when", "cost", "do"])?;
        let when = self.optional(&crossing, "when", Self::bool_expr);
        let cost = self.optional(&crossing, "cost", |checker, json, field| {
            checker.reader.number_where(json, field, ">= 0 and <= 1000000", |cost| (0.0..=*COSTS.end()).contains(&cost))
        });
        let task = self.optional(&crossing, "do", |checker, json, field| {
            checker.in_context(Context::Crossing, |checker| checker.root_task(json, field, Setting::MOVE))
        });
        let origin = origin(member.key_range);
        Some(Crossing { kind: member.key.to_string(), when, cost: cost.unwrap_or(0.0), task, origin })
    }

    /// The slot of a leaf in a crossing's task. The move that waits keeps the legs, so what would stand still to turn,
    /// strike or play an animation does so from the slot that is made for it.
    pub fn slot_in_crossing(&mut self, word: &ActionWord, call: &Call<'j>, slot: Slot, field: &str) -> Option<Slot> {
        use ActionKind::*;
        match word.kind {
            MoveTo | FleeFrom | Patrol | Wander | Drive => {
                let message = format!("a crossing can hold no move but act.cross (got {})", word.name);
                let error = self.at(Code::CrossingScope, call.json, message).label("this moves the NPC");
                self.fail(
                    error.help("`act.cross(speed)` goes to the far side, and the route goes on from there"),
                    field,
                )
            }
            Face if slot == Slot::Move => Some(Slot::Aim),
            Attack | PlayAnim if slot == Slot::Move => Some(Slot::Upper),
            _ => Some(slot),
        }
    }

    pub fn outside_crossing<T>(&mut self, written: &str, at: &Json, field: &str) -> Option<T> {
        let error = self.at(Code::CrossingScope, at, format!("{written} belongs in the `do` of a crossing"));
        let help = "write it under `crossings`, as in `ladder: { do: act.cross(1) }`";
        self.fail(error.label("no link or door is being crossed here").help(help), field)
    }

    /// The door of an `act.open` or `act.shut` that names none.
    pub fn default_door(&mut self, call: &Call<'j>, field: &str) -> NodeId {
        if self.context == Context::Crossing {
            return self.node(Expr::Read(Read::Crossing(CrossingField::Door)), Type::Entity, call.json.range);
        }
        let message = format!("outside a crossing, act.{} has no door unless it is given one", call.name);
        let help = format!("find one with `q.find(Door, {{ ... }})`, and write `act.{}(query.door)`", call.name);
        self.report(self.at(Code::NoEffect, call.json, message).label("this always fails").help(help), field);
        self.node(Expr::NoEntity, Type::Entity, call.json.range)
    }
}
