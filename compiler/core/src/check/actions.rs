//! `act.NAME(...)`: the action that it stands for, and the slot that it is put in.

use super::arguments::Args;
use super::checker::{Checker, Context};
use super::expressions::Call;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Range};
use crate::model::{Action, Anim, Controller, Payload, Recipient, Slot, Strike};
use crate::vocabulary::{ACTIONS, ActionWord, Needs};

/// What each param adds to the size of the type's tasks, since one that is left to its default takes no IR.
const BYTES_PER_HOST_PARAM: usize = 16;

impl<'j> Checker<'j> {
    pub fn action_word(&mut self, call: &Call<'j>, field: &str) -> Option<&'static ActionWord> {
        ActionWord::find(call.name).or_else(|| {
            let known = ACTIONS.iter().map(|word| word.name);
            let help = match self.host_names.position(call.name) {
                Some(_) => format!("a host action is written `act.host(\"{}\", {{ ... }})`", call.name),
                None => {
                    self.suggest(call.name, known.clone()).unwrap_or_else(|| format!("the actions are {}", list(known)))
                }
            };
            let error = self.at(Code::UnknownAction, call.name_json, format!("unknown action primitive {}", call.name));
            self.fail(error.label("not an action").help(help), &format!("{field}.a"))
        })
    }

    /// Reports an action that `slot`, chosen at `chosen_at`, does not take.
    pub fn fit_slot(
        &mut self,
        word: &ActionWord,
        call: &Call<'j>,
        slot: Slot,
        chosen_at: Option<Range>,
        field: &str,
    ) -> Option<()> {
        if word.fits(slot) {
            return Some(());
        }
        let takes = ACTIONS.iter().filter(|word| word.fits(slot) && word.name != "host").map(|word| word.name);
        let message = format!("slot {} takes {} (got {})", slot.name(), list(takes), word.name);
        let mut error =
            self.at(Code::WrongSlot, call.json, message).label(format!("not an action of the {} slot", slot.name()));
        if let Some(chosen_at) = chosen_at {
            error = error.related(self.span(chosen_at), "the slot is chosen here");
        }
        let homes: Vec<&str> = std::iter::once(&Slot::Move).chain(word.slots).map(|slot| slot.name()).collect();
        self.fail(
            error.help(format!("{} belongs in the {} slot", word.name, homes.join(" or "))),
            &format!("{field}.a"),
        )
    }

    pub fn action(&mut self, word: &'static ActionWord, call: &Call<'j>, field: &str) -> Option<Action> {
        let args = self.arguments(word, call, field)?;
        let stealth = args.flag("stealth").unwrap_or(self.movement.stealth);
        Some(match word.name {
            "idle" => Action::Idle,
            "moveTo" => Action::MoveTo { target: args.node("target")?, speed: args.node("speed")?, stealth },
            "face" => Action::Face { target: args.node("target")? },
            "wait" => Action::Wait { ticks: args.node("ticks")? },
            "fleeFrom" => Action::FleeFrom {
                target: args.node("target")?,
                distance: args.node("distance")?,
                speed: args.node("speed")?,
                routed: args.flag("route").unwrap_or(false),
                stealth,
            },
            "attack" => Action::Attack {
                entity: args.node("entity")?,
                range: args.node("range")?,
                cooldown: args.node("cooldownTicks")?,
                strike: Strike {
                    keep_cooldown: args.flag("keepCooldown").unwrap_or(false),
                    line_of_sight: args.flag("lineOfSight").unwrap_or(false),
                    send: match args.unchecked("send") {
                        Some(json) => Some(self.sent_with_strike(json, &format!("{field}.send"))?),
                        None => None,
                    },
                },
            },
            "findPoint.randomAround" => Action::RandomAround {
                center: args.node("center")?,
                radius: args.node("radius")?,
                into: args.index("into")?,
            },
            "findPoint.nextWaypoint" => Action::NextWaypoint {
                route: args.index("route")?,
                index: args.index("index")?,
                into: args.index("into")?,
            },
            "findPoint.fromQuery" => Action::FromQuery { query: args.index("query")?, into: args.index("into")? },
            "playAnim" => {
                Action::PlayAnim(args.name("state").map(Anim::Named).or(args.node("state").map(Anim::Numbered))?)
            }
            "patrol" => Action::Patrol {
                route: args.index("route")?,
                index: args.index("index")?,
                speed: args.node("speed")?,
                pause: args.node("pause"),
                stealth,
            },
            "wander" => Action::Wander {
                center: args.node("center")?,
                radius: args.node("radius")?,
                speed: args.node("speed")?,
                stealth,
            },
            "emitNoise" => {
                Action::EmitNoise { loudness: args.node("loudness")?, kind: args.index("kind").unwrap_or(0) as u32 }
            }
            "custom" => Action::Custom { name: args.name("name")?, arg: args.node("arg") },
            "drive" => self.drive(&args, call, field)?,
            "cross" if self.context != Context::Crossing => {
                return self.outside_crossing("act.cross", call.json, field);
            }
            "cross" => Action::Cross { speed: args.node("speed")? },
            "open" | "shut" => Action::SwitchDoor {
                door: args.node("door").unwrap_or_else(|| self.default_door(call, field)),
                open: word.name == "open",
            },
            "signal" => {
                Action::Signal { name: args.name("name")?, to: args.audience("to"), radius: args.node("radius") }
            }
            "send" => Action::Send {
                payload: self.payload(args.index("message")?, args.unchecked("payload"), call.json.range, field)?,
                to: args.node("to").map_or(Recipient::Audience(args.audience("to")), Recipient::Entity),
                radius: args.node("radius"),
            },
            _ => self.host(&args, call, field)?,
        })
    }

    fn sent_with_strike(&mut self, json: &'j Json, field: &str) -> Option<Payload> {
        let Some([message, rest @ ..]) = json.as_array().filter(|items| items.len() <= 2) else {
            let error = self.reader.unexpected(json, "a message and its payload");
            return self.fail(error.help("write `send: [Hit, { damage: 5 }]`"), field);
        };
        let message = self.message_id(message, field)?;
        self.payload(message, rest.first().filter(|payload| !payload.is_null()), json.range, field)
    }

    fn drive(&mut self, args: &Args, call: &Call<'j>, field: &str) -> Option<Action> {
        self.require(Needs::Controller, "drive", call.json, &format!("{field}.a"));
        let controller = self.movement.controller?;
        let follows_path = matches!(controller, Controller::FollowPath(_));
        let strays: &[&str] = if follows_path { &["to"] } else { &["route", "index"] };
        if let Some(stray) =
            strays.iter().find_map(|key| call.arg(1)?.member(key).filter(|member| !member.value.is_null()))
        {
            let users = if follows_path { "flock and crowd" } else { "follow-path" };
            let message = format!("this type's controller does not take {}, which is for {users}", stray.key);
            return self
                .fail(self.at_range(Code::ExtraArgument, stray.key_range, message), &format!("{field}.{}", stray.key));
        }
        let (path, to) = (args.index("route").zip(args.index("index")), args.node("to"));
        if follows_path && path.is_none() {
            let missing = if args.index("route").is_none() { "route" } else { "index" };
            let error = self.at(
                Code::MissingArgument,
                call.json,
                "drive needs route and index with the follow-path controller",
            );
            return self.fail(
                error.help("write `act.drive(speed, { route: prop.track, index: fact.segment })`"),
                &format!("{field}.{missing}"),
            );
        }
        if matches!(controller, Controller::Crowd(_)) && to.is_none() {
            let warning = self.at(Code::DriveWithoutGoal, call.json, "a crowd walker with no goal stands still");
            self.report(
                warning.label("no `to` is given").help("write `act.drive(speed, { to: point })`"),
                &format!("{field}.to"),
            );
        }
        Some(Action::Drive { speed: args.node("speed")?, path, to })
    }

    fn host(&mut self, args: &Args<'j>, call: &Call<'j>, field: &str) -> Option<Action> {
        let name = args.name("name")?;
        let action =
            self.lookup(|checker| &mut checker.host_names, &name, call.arg(0)?.range, &format!("{field}.name"))?;
        let params = self.host_params[action].clone();
        self.spend_on_tasks(params.len() * BYTES_PER_HOST_PARAM, call.json)?;
        let args = self.field_values(&params, args.unchecked("args"), field, |checker, param, field| {
            if param.has_default {
                return Some(checker.default_node(&param.kind, call.json.range));
            }
            let declared = checker.span(checker.host_names.declared[action].at);
            let error = checker.at(Code::MissingArgument, call.json, format!("{name} needs {}", param.name));
            checker.fail(error.label(format!("no {} is given", param.name)).related(declared, "declared here"), field)
        });
        Some(Action::Host { action, args: args? })
    }
}
