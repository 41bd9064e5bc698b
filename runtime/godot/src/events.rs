//! Events out, as dictionaries, and messages in.

use std::sync::Arc;

use godot::prelude::*;
use npcc_core::model::FactKind;
use npcc_runtime::{Event, Message, NoiseKind, Token, Value};

use crate::values::{dictionary, from_handle};
use crate::{NpccRuntime, Outcome, texts};

#[godot_api(secondary)]
impl NpccRuntime {
    /// The last tick's events. Each has its name in a scene as `event`, who it is `by`, and its own fields.
    #[func]
    fn events(&self) -> VarArray {
        self.world.events().iter().map(|event| self.event(event).to_variant()).collect()
    }

    /// Why the last tick ignored each message that it did. An answer that crossed with a cancel is no mistake.
    #[func]
    fn ignored(&self) -> PackedStringArray {
        let mistakes = self.world.ignored().iter().filter(|ignored| !matches!(ignored.message, Message::Finish { .. }));
        texts(mistakes.map(|ignored| &ignored.reason))
    }

    /// The host actions that wait for an answer.
    #[func]
    fn open_actions(&self) -> VarArray {
        let actions = self.world.open_actions().into_iter().map(|action| {
            let (by, name) = (self.convert.entity(Some(action.npc)), (&*action.name).to_variant());
            dictionary([("by", by), ("name", name), ("token", (action.token.0 as i64).to_variant())]).to_variant()
        });
        actions.collect()
    }

    #[func]
    fn finish_action(&mut self, token: i64, ok: bool) {
        self.world.send(Message::Finish { token: Token(token as u64), ok });
    }

    #[func]
    fn make_noise(&mut self, position: Variant, loudness: f32, kind: String) -> Variant {
        self.tell(|this| {
            let kind = NoiseKind::from_name(&kind).ok_or_else(|| format!("there is no kind of noise {kind:?}"))?;
            Ok(Message::Stimulus { pos: this.convert.read_point(&position)?, loudness, kind })
        })
    }

    #[func]
    fn damage(&mut self, npc: i64, amount: f32, by: Variant) -> Variant {
        self.tell(|this| Ok(Message::Damaged { npc: from_handle(npc)?, by: this.convert.read_entity(&by)?, amount }))
    }

    #[func]
    fn talk(&mut self, npc: i64, by: Variant) -> Variant {
        self.tell(|this| Ok(Message::Talk { npc: from_handle(npc)?, by: this.convert.read_entity(&by)? }))
    }

    #[func]
    fn trigger(&mut self, npc: i64, name: String) -> Variant {
        self.tell(|_| Ok(Message::Trigger { npc: from_handle(npc)?, name: name.into() }))
    }

    #[func]
    fn set_relation(&mut self, a: String, b: String, value: f32) {
        self.world.send(Message::Relation { a: a.into(), b: b.into(), value });
    }

    #[func]
    fn set_hour(&mut self, hour: f32) {
        self.world.send(Message::Clock { hour: Some(hour), day_ticks: None });
    }

    #[func]
    fn send_message(&mut self, to: i64, name: String, fields: VarDictionary, by: Variant) -> Variant {
        self.attempt(|Self { world, convert, .. }| {
            let fields: Vec<_> = fields.iter_shared().map(|(key, value)| (key.to_string(), value)).collect();
            let (declared, mut args) = (&world.message(&name)?.fields, Vec::new());
            for (key, value) in &fields {
                let is_entity = declared.iter().any(|(field, kind)| field == key && *kind == FactKind::Entity);
                args.push((&**key, convert.read_value(value, is_entity)?));
            }
            Ok(world.send_message(from_handle(to)?, &name, convert.read_entity(&by)?, &args)?)
        })
    }
}

impl NpccRuntime {
    fn tell(&mut self, message: impl FnOnce(&Self) -> Outcome<Message>) -> Variant {
        self.attempt(|this| message(this).map(|message| this.world.send(message)))
    }

    fn event(&self, event: &Event) -> VarDictionary {
        let convert = &self.convert;
        let target = |target| ("target", convert.entity(target));
        let position = |point| ("position", convert.point(point));
        let name = |name: &str| ("name", name.to_variant());
        let kind = |kind: NoiseKind| ("kind", kind.name().to_variant());
        let token = |token: Token| ("token", (token.0 as i64).to_variant());
        let args = |args: &[(Arc<str>, Value)]| {
            ("args", dictionary(args.iter().map(|(name, value)| (&**name, convert.value(value)))).to_variant())
        };
        let fields = match event {
            Event::Attack { target: whom, .. } => vec![target(*whom)],
            Event::Noise { pos, loudness, kind: its, .. } => {
                vec![position(*pos), ("loudness", loudness.to_variant()), kind(*its)]
            }
            Event::Custom { name: its, arg, target: whom, .. } => {
                vec![name(its), ("arg", arg.to_variant()), target(*whom)]
            }
            Event::ActionStart { name: its, token: key, args: all, .. } => vec![name(its), token(*key), args(all)],
            Event::ActionCancel { name: its, token: key, .. } => vec![name(its), token(*key)],
            Event::Saw { target: whom, pos, .. } | Event::Lost { target: whom, pos, .. } => {
                vec![target(*whom), position(*pos)]
            }
            Event::Forgot { pos, .. } => vec![position(*pos)],
            Event::Heard { pos, kind: its, .. } => vec![position(*pos), kind(*its)],
            Event::Message { name: its, target: whom, args: all, .. } => {
                vec![name(its), target(Some(*whom)), args(all)]
            }
            Event::Door { door, open, .. } => vec![("door", convert.entity(Some(*door))), ("open", open.to_variant())],
            _ => Vec::new(),
        };
        dictionary([("event", event.name().to_variant()), ("by", convert.entity(event.by()))].into_iter().chain(fields))
    }
}
