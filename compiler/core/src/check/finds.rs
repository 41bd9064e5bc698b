//! `q.find`: a query whose answer is an entity.

use super::checker::{Checker, Context};
use super::expressions::Call;
use super::queries::{DEFAULT_MAX_AGE, DEFAULT_RETRY, FIND_FILTER};
use super::values::Value;
use crate::diagnostic::Code;
use crate::json::{Json, Object, Reader};
use crate::model::{Claim, Expr, Find, FindFilter, NodeId, Query, QueryKind, Type};

const KEYS: &[&str] =
    &["within", "center", "where", "score", "filter", "tries", "reach", "claim", "maxAge", "retry", "ask"];

/// The most candidates that a find's filters are tried on.
const MAX_TRIES: i64 = 256;

pub(super) fn is_find(query: &Json) -> bool {
    query.get("q").and_then(Json::as_str) == Some("find")
}

impl<'j> Checker<'j> {
    pub fn find(&mut self, name: &str, json: &'j Json, field: &str) -> Option<Query> {
        let written = self.reader.object(json, field, &["q", "args"])?;
        let args = self.reader.optional(&written, "args", Reader::array);
        let call = Call { json, op: "q", name: "find", name_json: json, receiver: None, args };
        let signature = || "q.find(Trait, { where, score, claim, ... }?)".to_owned();
        self.no_extra_arguments(&call, 2, signature, field)?;
        let sought = self.required_argument(&call, 0, "a trait", signature, field)?;
        let sought = self.trait_id(sought, field);
        let mut find = Find {
            sought: sought.unwrap_or(0),
            within: f32::MAX,
            condition: None,
            score: None,
            filters: Vec::new(),
            tries: 16,
            reach: 1.5,
            claim: None,
        };
        let Some(options) = call.arg(1) else {
            let (name, kind) = (name.to_owned(), QueryKind::Find(find));
            return sought.map(|_| Query {
                name,
                center: None,
                ask: None,
                max_age: DEFAULT_MAX_AGE,
                retry: DEFAULT_RETRY,
                kind,
            });
        };
        let options = self.reader.object(options, field, KEYS)?;
        find.within = self.optional(&options, "within", Self::not_negative).unwrap_or(find.within);
        find.condition = self.function_of_candidate(&options, "where", Type::Bool);
        find.score = self.function_of_candidate(&options, "score", Type::Number);
        find.filters = self
            .optional(&options, "filter", |checker, json, field| checker.parts(json, field, Self::find_filter))
            .unwrap_or_default();
        let tries =
            self.reader.optional(&options, "tries", |reader, json, field| reader.whole(json, field, 1..=MAX_TRIES));
        find.tries = tries.map_or(find.tries, |tries| tries as u32);
        find.reach = self.optional(&options, "reach", Self::not_negative).unwrap_or(find.reach);
        find.claim = self.optional(&options, "claim", Self::claim);
        let max_age = if find.claim.is_some() { u32::MAX } else { DEFAULT_MAX_AGE };
        let query = self.query_with(name, &options, max_age, QueryKind::Find(find));
        sought.map(|_| query)
    }

    fn claim(&mut self, json: &'j Json, field: &str) -> Option<Claim> {
        if let Some(name) = json.as_str() {
            let error = self.reader.unexpected(json, "an object");
            return self.fail(error.help(format!("write `claim: {{ name: {name:?} }}`")), field);
        }
        let claim = self.reader.object(json, field, &["name", "capacity", "both"])?;
        let name = self.required(&claim, "name", Self::claim_id);
        if let Some(number) = claim.get("capacity").filter(|json| json.as_f64().is_some()) {
            self.count(number, &claim.field("capacity"));
        }
        let capacity = self.function_of_candidate(&claim, "capacity", Type::Number);
        Some(Claim { name: name?, capacity, both: self.optional(&claim, "both", Self::flag).unwrap_or(false) })
    }

    fn function_of_candidate(&mut self, object: &Object<'j>, key: &str, ty: Type) -> Option<NodeId> {
        self.optional(object, key, |checker, json, field| {
            if json.as_array().is_some_and(|parts| parts.iter().any(|part| part.get("q").is_some())) {
                let error =
                    checker.at(Code::TypeMismatch, json, format!("a find's {key} is a function of the candidate"));
                return checker.fail(error.help("write it as in `score: (e) => e.pos.distXZ(me.pos).neg()`"), field);
            }
            let node = checker.in_context(Context::Find, |checker| checker.query_input(json, field, ty));
            let Some(culprit) = checker.nodes.notes[node?].sensed else { return node };
            let message = format!("a find's {key} cannot read senses, memory, events or the group");
            let error = checker.at_range(Code::FindScope, checker.nodes.notes[culprit].at, message);
            let error = error.label("this is gone by the time that the find is served");
            checker.fail(error.help("copy it to a fact in `update`, and read the fact"), field)
        })
    }

    fn find_filter(&mut self, json: &'j Json, field: &str) -> Option<FindFilter> {
        let part = self.part(json, field, FIND_FILTER)?;
        if part.call.name == "reachable" {
            return self.part_argument(&part, 0, field, Self::not_negative).map(FindFilter::Reachable);
        }
        if self.senses.sight.is_none() && self.settings_are_sound {
            let error = self.at(Code::Undeclared, json, "q.seen needs senses.sight");
            return self.fail(error.label("the type has no sight").help("add `sight: {}` to `senses`"), field);
        }
        Some(FindFilter::Seen)
    }

    /// The argument of a find's function.
    pub fn candidate(&mut self, call: &Call<'j>) -> Value<'j> {
        Value::Node(self.node(Expr::Candidate, Type::Entity, call.json.range))
    }
}
