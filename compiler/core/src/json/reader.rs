//! Typed values out of a JSON tree, with a diagnostic for each that is wrong.
//!
//! Every method that returns `None` has reported why, so a caller carries on with a default and finds all the
//! mistakes in one pass. `field` is the value's name in messages, such as `level.cellSize`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Json, Member, Range};
use crate::diagnostic::{Code, Diagnostic, Span, did_you_mean, list, nearest};

/// The most errors kept for one file, and the most warnings. Nobody reads more, and they would fill the memory.
const MAX_KEPT: usize = 10_000;
const MAX_UNKNOWN_KEYS: usize = 64;

pub struct Reader {
    file: Arc<str>,
    pub diagnostics: Vec<Diagnostic>,
    stand_in: StandIn,
    /// How many errors, and how many warnings, have been reported.
    reported: [usize; 2],
}

/// For formats in which some objects stand for other things: given a value, what was expected and the value's place,
/// the error to report if the value is such an object.
pub(crate) type StandIn = fn(&Json, &str, &dyn Fn() -> Span) -> Option<Diagnostic>;

/// An object whose keys have been checked.
#[derive(Clone)]
pub struct Object<'j> {
    pub json: &'j Json,
    field: String,
    /// The known key that each misspelt key was taken for, which is not also reported as missing, and its value.
    misspelt: Vec<(String, &'j Json)>,
}

impl Reader {
    pub fn new(file: impl Into<Arc<str>>) -> Self {
        Self::with_stand_ins(file, |_, _, _| None)
    }

    pub(crate) fn with_stand_ins(file: impl Into<Arc<str>>, stand_in: StandIn) -> Self {
        Self { file: file.into(), diagnostics: Vec::new(), stand_in, reported: [0; 2] }
    }

    pub fn span_of(&self, range: Range) -> Span {
        range.in_file(self.file.clone())
    }

    pub fn span(&self, json: &Json) -> Span {
        self.span_of(json.range)
    }

    pub fn key_span(&self, member: &Member) -> Span {
        self.span_of(member.key_range)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let reported = &mut self.reported[diagnostic.severity() as usize];
        *reported += 1;
        if *reported <= MAX_KEPT {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error at `json`.
    pub fn error(&mut self, code: Code, json: &Json, field: &str, message: impl Into<String>) {
        self.report(Diagnostic::new(code, self.span(json), message).field(field));
    }

    /// Reports that `json` is not `what`, such as "a number".
    pub fn expected<T>(&mut self, json: &Json, field: &str, what: &str) -> Option<T> {
        self.report(self.unexpected(json, what).field(field));
        None
    }

    /// The error that [`Reader::expected`] reports, for adding to.
    pub fn unexpected(&self, json: &Json, what: &str) -> Diagnostic {
        (self.stand_in)(json, what, &|| self.span(json)).unwrap_or_else(|| {
            Diagnostic::new(Code::WrongValue, self.span(json), format!("expected {what}, got {}", json.describe()))
        })
    }

    /// An object with no keys but the `known` ones. Each other key is reported with the nearest known key.
    pub fn object<'j>(&mut self, json: &'j Json, field: &str, known: &[&str]) -> Option<Object<'j>> {
        self.object_ignoring(json, field, known, &[])
    }

    /// As [`Reader::object`], with further keys that are allowed but never suggested.
    pub(crate) fn object_ignoring<'j>(
        &mut self,
        json: &'j Json,
        field: &str,
        known: &[&str],
        unlisted: &[&str],
    ) -> Option<Object<'j>> {
        let is_known = |key: &str| known.contains(&key) || unlisted.contains(&key);
        let mut object = Object::new(json, field);
        for member in self.members(json, field)?.iter().filter(|member| !is_known(&member.key)).take(MAX_UNKNOWN_KEYS) {
            let known = known.iter().copied();
            let message = format!("unknown key {} (known: {})", member.key, list(known.clone()));
            object.misspelt.extend(nearest(&member.key, known.clone()).map(|meant| (meant.to_owned(), &member.value)));
            let error = Diagnostic::new(Code::UnknownKey, self.key_span(member), message).label("unknown key");
            self.report(error.field(object.field(&member.key)).maybe_help(did_you_mean(&member.key, known)));
        }
        Some(object)
    }

    /// An object whose keys are the user's own names.
    pub fn members<'j>(&mut self, json: &'j Json, field: &str) -> Option<&'j [Member]> {
        let members = json.as_object().filter(|_| (self.stand_in)(json, "", &|| self.span(json)).is_none());
        members.or_else(|| self.expected(json, field, "an object"))
    }

    pub fn array<'j>(&mut self, json: &'j Json, field: &str) -> Option<&'j [Json]> {
        json.as_array().or_else(|| self.expected(json, field, "a list"))
    }

    pub fn string<'j>(&mut self, json: &'j Json, field: &str) -> Option<&'j str> {
        json.as_str().or_else(|| self.expected(json, field, "a string"))
    }

    pub fn boolean(&mut self, json: &Json, field: &str) -> Option<bool> {
        json.as_bool().or_else(|| self.expected(json, field, "true or false"))
    }

    /// A number that is finite as an `f32`.
    pub fn number(&mut self, json: &Json, field: &str) -> Option<f32> {
        let number = json.as_f64().or_else(|| self.expected(json, field, "a number"))? as f32;
        if !number.is_finite() {
            self.error(Code::NotFinite, json, field, "number literal must be finite");
            return None;
        }
        Some(number)
    }

    /// A number that passes `test`, which `bounds` puts in words, such as "> 0".
    pub fn number_where(&mut self, json: &Json, field: &str, bounds: &str, test: impl Fn(f32) -> bool) -> Option<f32> {
        let number = self.number(json, field)?;
        if !test(number) {
            self.out_of_range(json, field, format!("must be a number {bounds}"));
            return None;
        }
        Some(number)
    }

    pub fn whole(&mut self, json: &Json, field: &str, range: RangeInclusive<i64>) -> Option<i64> {
        json.as_f64().or_else(|| self.expected(json, field, "a whole number"))?;
        let whole = json.as_whole().filter(|whole| range.contains(whole));
        if whole.is_none() {
            // A generous upper limit is only worth a mention to someone who has passed it.
            let message = if *range.end() > 1 << 20 && json.as_f64() <= Some(*range.end() as f64) {
                if *range.start() < -(1 << 20) && json.as_f64() >= Some(*range.start() as f64) {
                    "must be a whole number".into()
                } else {
                    format!("must be a whole number >= {}", range.start())
                }
            } else {
                format!("must be a whole number from {} to {}", range.start(), range.end())
            };
            self.out_of_range(json, field, message);
        }
        whole
    }

    fn out_of_range(&mut self, json: &Json, field: &str, message: String) {
        let error = Diagnostic::new(Code::OutOfRange, self.span(json), message);
        self.report(error.field(field).label(format!("this is {}", json.describe())));
    }

    /// A list of exactly `N` numbers, such as a point.
    pub fn numbers<const N: usize>(&mut self, json: &Json, field: &str) -> Option<[f32; N]> {
        let items = json.as_array().filter(|items| items.len() == N);
        let items = items.or_else(|| self.expected(json, field, &format!("a list of {N} numbers")))?;
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = self.number(item, field)?;
        }
        Some(numbers)
    }

    /// The index of one of `names`, which are each a `what`, such as "slot".
    pub fn choice(&mut self, json: &Json, field: &str, what: &str, names: &[&str]) -> Option<usize> {
        let name = self.string(json, field)?;
        let index = names.iter().position(|&known| known == name);
        if index.is_none() {
            let message = format!("unknown {what} {name} ({})", list(names.iter().copied()));
            let error = Diagnostic::new(Code::UnknownName, self.span(json), message).field(field);
            self.report(error.maybe_help(did_you_mean(name, names.iter().copied())));
        }
        index
    }

    /// Reads `key` with a method such as [`Reader::number`]. A key that is absent or null gives `None` quietly.
    pub fn optional<'j, T>(
        &mut self,
        object: &Object<'j>,
        key: &str,
        read: impl FnOnce(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<T> {
        read(self, object.get(key)?, &object.field(key))
    }

    /// As [`Reader::optional`], but an absent key is reported.
    pub fn required<'j, T>(
        &mut self,
        object: &Object<'j>,
        key: &str,
        read: impl FnOnce(&mut Self, &'j Json, &str) -> Option<T>,
    ) -> Option<T> {
        if !object.has(key) {
            self.error(Code::MissingKey, object.json, &object.field, format!("{key} is required"));
        }
        self.optional(object, key, read)
    }
}

impl<'j> Object<'j> {
    /// For a caller that checks the keys itself.
    pub(crate) fn new(json: &'j Json, field: &str) -> Self {
        Self { json, field: field.to_owned(), misspelt: Vec::new() }
    }

    /// The value of `key`, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<&'j Json> {
        self.json.get(key).filter(|value| !value.is_null())
    }

    /// Whether `key` is given, even if it is misspelt.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).or(self.misspelt(key)).is_some()
    }

    /// The value under a key that was reported as a misspelling of `key`.
    pub fn misspelt(&self, key: &str) -> Option<&'j Json> {
        self.misspelt.iter().find(|(meant, _)| meant == key).map(|&(_, value)| value)
    }

    /// Where `key` itself is written; the whole object if it is not.
    pub fn key_range(&self, key: &str) -> Range {
        self.json.member(key).map_or(self.json.range, |member| member.key_range)
    }

    /// The name of `key` in messages.
    pub fn field(&self, key: &str) -> String {
        if self.field.is_empty() { key.to_owned() } else { format!("{}.{key}", self.field) }
    }
}
