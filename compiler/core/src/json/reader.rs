//! Typed values out of a JSON tree, with a diagnostic for each that is wrong.
//!
//! Every method that returns `None` has reported why, so a caller carries on with a default and finds all the
//! mistakes in one pass. `field` is the value's name in messages, such as `level.cellSize`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Json, Member};
use crate::diagnostic::{Code, Diagnostic, Span, did_you_mean, list};

pub struct Reader {
    file: Arc<str>,
    pub diagnostics: Vec<Diagnostic>,
}

/// An object whose keys have been checked.
#[derive(Clone)]
pub struct Object<'j> {
    pub json: &'j Json,
    field: String,
    /// The known keys that a misspelt key was taken for, which are not also reported as missing.
    misspelt: Vec<String>,
}

impl Reader {
    pub fn new(file: impl Into<Arc<str>>) -> Self {
        Self { file: file.into(), diagnostics: Vec::new() }
    }

    pub fn span(&self, json: &Json) -> Span {
        json.range.in_file(self.file.clone())
    }

    pub fn key_span(&self, member: &Member) -> Span {
        member.key_range.in_file(self.file.clone())
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Reports an error at `json`.
    pub fn error(&mut self, code: Code, json: &Json, field: &str, message: impl Into<String>) {
        self.report(Diagnostic::new(code, self.span(json), message).field(field));
    }

    /// Reports that `json` is not `what`, such as "a number".
    pub fn expected<T>(&mut self, json: &Json, field: &str, what: &str) -> Option<T> {
        self.error(Code::WrongValue, json, field, format!("expected {what}, got {}", json.describe()));
        None
    }

    /// An object with no keys but the `known` ones. Each other key is reported with the nearest known key.
    pub fn object<'j>(&mut self, json: &'j Json, field: &str, known: &[&str]) -> Option<Object<'j>> {
        let mut object = Object { json, field: field.to_owned(), misspelt: Vec::new() };
        for member in self.members(json, field)?.iter().filter(|member| !known.contains(&&*member.key)) {
            let known = known.iter().copied();
            let message = format!("unknown key {} (known: {})", member.key, list(known.clone()));
            object.misspelt.extend(crate::diagnostic::nearest(&member.key, known.clone()).map(str::to_owned));
            let error = Diagnostic::new(Code::UnknownKey, self.key_span(member), message).label("unknown key");
            self.report(error.field(object.field(&member.key)).maybe_help(did_you_mean(&member.key, known)));
        }
        Some(object)
    }

    /// An object whose keys are the user's own names.
    pub fn members<'j>(&mut self, json: &'j Json, field: &str) -> Option<&'j [Member]> {
        json.as_object().or_else(|| self.expected(json, field, "an object"))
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
            self.error(Code::OutOfRange, json, field, format!("must be a number {bounds}"));
            return None;
        }
        Some(number)
    }

    pub fn whole(&mut self, json: &Json, field: &str, range: RangeInclusive<i64>) -> Option<i64> {
        json.as_f64().or_else(|| self.expected(json, field, "a whole number"))?;
        let whole = json.as_whole().filter(|whole| range.contains(whole));
        if whole.is_none() {
            let message = format!("must be a whole number from {} to {}", range.start(), range.end());
            self.error(Code::OutOfRange, json, field, message);
        }
        whole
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
        if object.get(key).is_none() && !object.misspelt.iter().any(|meant| meant == key) {
            self.error(Code::MissingKey, object.json, &object.field, format!("{key} is required"));
        }
        self.optional(object, key, read)
    }
}

impl<'j> Object<'j> {
    /// The value of `key`, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<&'j Json> {
        self.json.get(key).filter(|value| !value.is_null())
    }

    /// The name of `key` in messages.
    pub fn field(&self, key: &str) -> String {
        if self.field.is_empty() { key.to_owned() } else { format!("{}.{key}", self.field) }
    }
}
