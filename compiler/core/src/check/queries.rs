//! Position queries, and what finds have in common with them.

use super::checker::{Checker, all};
use super::expressions::Call;
use super::finds::is_find;
use super::values::Value;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Object, Reader};
use crate::model::{
    Anchor, DEFAULT_EYE_HEIGHT, Expr, Filter, Generator, MAX_QUERY_POINTS, NodeId, PositionQuery, Query, QueryField,
    QueryId, QueryKind, Reserve, Score, Type,
};

/// The most filters in a query, and the most scores; each is run on every candidate.
const MAX_PARTS: usize = 64;

/// In ticks.
pub(super) const DEFAULT_MAX_AGE: u32 = 120;
pub(super) const DEFAULT_RETRY: u32 = 30;

/// Stands for the `filter` of a find, which takes other parts than that of a position query.
pub(super) const FIND_FILTER: &str = "a find's filter";

/// Each `q.NAME`, with the key that it belongs under and its params.
const PARTS: &[(&str, &str, &[&str])] = &[
    ("gen", "ring", &["radius", "count"]),
    ("gen", "around", &["r0", "r1", "count"]),
    ("gen", "grid", &["half", "step"]),
    ("gen", "arc", &["{ from, to, r0, r1, count, mirror }"]),
    ("filter", "clear", &[]),
    ("filter", "reachable", &["metres"]),
    ("filter", "hidden", &["of"]),
    ("filter", "visible", &["of"]),
    ("filter", "range", &["min", "max", "of"]),
    ("filter", "unreserved", &[]),
    ("score", "near", &["of"]),
    ("score", "far", &["of"]),
    ("score", "dist", &["of", "metres"]),
    ("score", "path", &[]),
    ("score", "jitter", &[]),
    (FIND_FILTER, "reachable", &["metres"]),
    (FIND_FILTER, "seen", &[]),
];

pub(super) struct Part<'j> {
    pub call: Call<'j>,
    params: &'static [&'static str],
}

impl Part<'_> {
    fn signature(&self) -> String {
        format!("q.{}({})", self.call.name, self.params.join(", "))
    }
}

impl<'j> Checker<'j> {
    /// Notes the names alone, since a query's expressions may ask whether a later one was found.
    pub fn declare_queries(&mut self, json: &'j Json, field: &str) -> Option<()> {
        self.query_names.unreadable = true;
        for member in self.declarations(json, field)? {
            self.query_names.add(member, false);
        }
        self.query_names.unreadable = false;
        Some(())
    }

    pub fn queries(&mut self) -> Option<Vec<Query>> {
        all((0..self.query_names.declared.len()).map(|index| {
            let declared = &self.query_names.declared[index];
            self.query(declared.name, declared.json, &format!("queries.{}", declared.name))
        }))
    }

    /// `query.x` itself, as `.asks` and `fromQuery` take it.
    pub fn query_reference(&mut self, json: &'j Json, field: &str) -> Option<QueryId> {
        let value = self.value(json, field)?;
        if let Value::Node(node) = value
            && let Expr::Query(query, QueryField::Answer) = *self.expr_of(node)
        {
            return Some(query);
        }
        if json.get("$mistake").is_some() {
            return self.reader.expected(json, field, "a query");
        }
        let message = format!("expected a query (declared: {})", list(self.query_names.iter()));
        self.fail(self.at(Code::TypeMismatch, json, message).help("write `query.<name>` and nothing more"), field)
    }

    fn query(&mut self, name: &str, json: &'j Json, field: &str) -> Option<Query> {
        if is_find(json) {
            return self.find(name, json, field);
        }
        let keys = [
            "gen",
            "from",
            "center",
            "facing",
            "filter",
            "score",
            "reserve",
            "maxAge",
            "retry",
            "ask",
            "rays",
            "eyeHeight",
            "height",
        ];
        let query = self.reader.object(json, field, &keys)?;
        let mut input =
            |key, ty| self.optional(&query, key, |checker, json, field| checker.query_input(json, field, ty));
        let (from, facing) = (input("from", Type::Point), input("facing", Type::Number));
        let generator = self.required(&query, "gen", Self::generator);
        let filters = self.optional(&query, "filter", |checker, json, field| checker.parts(json, field, Self::filter));
        let scores = self.optional(&query, "score", |checker, json, field| checker.parts(json, field, Self::score));
        let reserve = self.optional(&query, "reserve", |checker, json, field| {
            let reserve = checker.reader.object(json, field, &["radius", "ttl"])?;
            let (radius, ttl) = (
                checker.required(&reserve, "radius", Self::not_negative),
                checker.required(&reserve, "ttl", Self::count),
            );
            Some(Reserve { radius: radius?, ttl: ttl? })
        });

        let rays = self.optional(&query, "rays", Self::ticks).unwrap_or(16);
        let eye_height = self.optional(&query, "eyeHeight", Self::not_negative).unwrap_or(DEFAULT_EYE_HEIGHT);
        let height = self.optional(&query, "height", Self::not_negative).unwrap_or(1.0);
        let (filters, scores) = (filters.unwrap_or_default(), scores.unwrap_or_default());
        let position =
            PositionQuery { from, facing, generator: generator?, filters, scores, reserve, rays, eye_height, height };
        Some(self.query_with(name, &query, DEFAULT_MAX_AGE, QueryKind::Position(position)))
    }

    /// Reads the keys that every query has.
    pub fn query_with(&mut self, name: &str, query: &Object<'j>, max_age: u32, kind: QueryKind) -> Query {
        let mut input =
            |key, ty| self.optional(query, key, |checker, json, field| checker.query_input(json, field, ty));
        let (center, ask) = (input("center", Type::Point), input("ask", Type::Bool));
        Query {
            name: name.to_owned(),
            center,
            ask: ask.filter(|&ask| *self.expr_of(ask) != Expr::Bool(false)),
            max_age: self.optional(query, "maxAge", Self::ticks).unwrap_or(max_age),
            retry: self.optional(query, "retry", Self::ticks).unwrap_or(DEFAULT_RETRY),
            kind,
        }
    }

    pub fn query_input(&mut self, json: &'j Json, field: &str, ty: Type) -> Option<NodeId> {
        let node = self.typed(json, field, ty, "value")?;
        let Some(culprit) = self.nodes.notes[node].query_answer else {
            return Some(node);
        };
        let error =
            self.at_range(Code::QueryCycle, self.nodes.notes[culprit].at, "a query cannot read the answer of a query");
        self.fail(
            error.help(match self.type_of(culprit) {
                Type::Point => "keep the answer in a point fact with `act.findPoint.fromQuery`, and read the fact",
                _ => "write the answer to a fact, and read the fact",
            }),
            field,
        )
    }

    pub fn parts<T>(
        &mut self,
        json: &'j Json,
        field: &str,
        read: fn(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<Vec<T>> {
        if json.get("$invalid").and_then(Json::as_str) == Some("a function") {
            let error =
                self.at(Code::WrongValue, json, "expected a list of parts such as `[q.near()]`, got a function");
            let help = "a function of the candidate is for the `where` and `score` of `q.find(Trait, { ... })`, which picks an entity";
            return self.fail(error.help(help), field);
        }
        self.limit_list(json, field, MAX_PARTS, "filters or scores in a query")?;
        self.each(json, field, read)
    }

    /// A `q.NAME(...)` that belongs under `key`.
    pub fn part(&mut self, json: &'j Json, field: &str, key: &str) -> Option<Part<'j>> {
        let known = PARTS.iter().filter(|part| part.0 == key).map(|part| part.1);
        let Some((name_json, name)) = json.get("q").and_then(|name| Some((name, name.as_str()?))) else {
            return self.reader.expected(json, field, &format!("a call of q ({})", list(known)));
        };
        let part = self.reader.object(json, field, &["q", "args"])?;
        let args = self.reader.optional(&part, "args", Reader::array);
        match PARTS.iter().filter(|part| part.1 == name).min_by_key(|part| part.0 != key) {
            Some(&(owner, _, params)) if owner == key => {
                let part = Part { call: Call { json, op: "q", name, name_json, receiver: None, args }, params };
                self.no_extra_arguments(&part.call, params.len(), || part.signature(), field)?;
                Some(part)
            }
            other => {
                let help = other.map(|&(owner, ..)| match owner {
                    FIND_FILTER => format!("`q.{name}` is a filter of `q.find`"),
                    _ if key == FIND_FILTER => {
                        format!("`q.{name}` is for position queries: test a candidate in `where`")
                    }
                    _ => format!("`q.{name}` belongs under `{owner}`"),
                });
                let help = help.or_else(|| self.suggest(name, known.clone()));
                let message = format!("q.{name} is not one of the parts that {key} takes ({})", list(known));
                self.fail(self.at(Code::UnknownName, json, message).maybe_help(help), field)
            }
        }
    }

    pub fn part_argument<T>(
        &mut self,
        part: &Part<'j>,
        index: usize,
        field: &str,
        read: fn(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<T> {
        let param = part.params[index];
        let json = self.required_argument(&part.call, index, param, || part.signature(), field)?;
        read(self, json, &format!("{field}.{param}"))
    }

    fn anchor(&mut self, part: &Part<'j>, index: usize, field: &str, default: Anchor) -> Option<Anchor> {
        let Some(json) = part.call.arg(index) else {
            return Some(default);
        };
        let index = self.reader.choice(json, field, "origin", &["self", "target", "center"])?;
        Some([Anchor::Me, Anchor::Target, Anchor::Center][index])
    }

    fn generator(&mut self, json: &'j Json, field: &str) -> Option<Generator> {
        let part = self.part(json, field, "gen")?;
        let generator = match part.call.name {
            "ring" => Generator::Ring {
                radius: self.part_argument(&part, 0, field, Self::not_negative)?,
                count: self.part_argument(&part, 1, field, Self::count)?,
            },
            "around" => Generator::Around {
                inner: self.part_argument(&part, 0, field, Self::not_negative)?,
                outer: self.part_argument(&part, 1, field, Self::not_negative)?,
                count: self.part_argument(&part, 2, field, Self::count)?,
            },
            "grid" => Generator::Grid {
                half: self.part_argument(&part, 0, field, Self::not_negative)?,
                step: self.part_argument(&part, 1, field, Self::positive)?,
            },
            _ => {
                let options = self.required_argument(&part.call, 0, "its options", || part.signature(), field)?;
                self.arc(options, field)?
            }
        };
        let candidates = match generator {
            Generator::Ring { count, .. } | Generator::Around { count, .. } | Generator::Arc { count, .. } => {
                count.into()
            }
            Generator::Grid { half, step } => f64::from(Generator::grid_side(half, step)).powi(2),
        };
        if candidates > MAX_QUERY_POINTS as f64 {
            let message =
                format!("this makes {candidates} candidates, and only the first {MAX_QUERY_POINTS} are tried");
            let help = "ask for fewer points, or for points further apart";
            self.report(self.at(Code::TooManyCandidates, json, message).help(help), field);
        }
        Some(generator)
    }

    fn arc(&mut self, json: &'j Json, field: &str) -> Option<Generator> {
        let arc = self.reader.object(json, field, &["from", "to", "r0", "r1", "count", "mirror"])?;
        let (from, to) = (self.required(&arc, "from", Self::number), self.required(&arc, "to", Self::number));
        let (inner, outer) =
            (self.required(&arc, "r0", Self::not_negative), self.optional(&arc, "r1", Self::not_negative));
        let count = self.required(&arc, "count", Self::count);
        let mirror = self.optional(&arc, "mirror", Self::flag).unwrap_or(false);
        Some(Generator::Arc { from: from?, to: to?, inner: inner?, outer: outer.or(inner)?, count: count?, mirror })
    }

    fn filter(&mut self, json: &'j Json, field: &str) -> Option<Filter> {
        let part = self.part(json, field, "filter")?;
        Some(match part.call.name {
            "clear" => Filter::Clear,
            "reachable" => Filter::Reachable(self.part_argument(&part, 0, field, Self::not_negative)?),
            "hidden" => Filter::Hidden(self.anchor(&part, 0, field, Anchor::Target)?),
            "visible" => Filter::Visible(self.anchor(&part, 0, field, Anchor::Target)?),
            "range" => {
                let min = self.part_argument(&part, 0, field, Self::not_negative)?;
                let max = self.part_argument(&part, 1, field, Self::not_negative)?;
                if min > max {
                    let message = format!("no point can be at least {min} and at most {max} metres away");
                    return self.fail(
                        self.at(Code::OutOfRange, json, message).help("the smaller distance comes first"),
                        field,
                    );
                }
                Filter::Range { min, max, of: self.anchor(&part, 2, field, Anchor::Target)? }
            }
            _ => Filter::Unreserved,
        })
    }

    fn score(&mut self, json: &'j Json, field: &str) -> Option<Score> {
        let part = self.part(json, field, "score")?;
        Some(match part.call.name {
            "near" => Score::Near(self.anchor(&part, 0, field, Anchor::Me)?),
            "far" => Score::Far(self.anchor(&part, 0, field, Anchor::Target)?),
            "dist" => Score::Dist(
                self.anchor(&part, 0, field, Anchor::Target)?,
                self.part_argument(&part, 1, field, Self::not_negative)?,
            ),
            "path" => Score::Path,
            _ => Score::Jitter,
        })
    }
}
