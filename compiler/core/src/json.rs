//! JSON as people write it, parsed to a tree in which every value knows its place.
//!
//! Comments, trailing commas and a byte-order mark are accepted. Nesting is bounded, so code may recurse over a tree.
//! A [`Reader`] takes typed values out of the tree and collects a diagnostic for each that is wrong.

mod reader;
mod tree;

pub use reader::{Object, Reader};

use crate::diagnostic::{Code, Diagnostic, Span};

/// The longest JSON text, in bytes.
pub const MAX_BYTES: usize = 128 << 20;
/// The most values in one text. Each takes from 32 to 100 bytes of memory.
const MAX_VALUES: usize = 10_000_000;
const MAX_DEPTH: usize = 256;

/// For a Windows path that was pasted into a string.
pub const BACKSLASH_HELP: &str = r"in a path, write / or \\";

/// A range of bytes in the text that was parsed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Json {
    pub value: Value,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    /// Never NaN; infinite if the text is beyond the range of `f64`.
    Number(f64),
    String(Box<str>),
    Array(Box<[Json]>),
    /// In the order written, and with no key twice.
    Object(Box<[Member]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub key: Box<str>,
    pub key_range: Range,
    pub value: Json,
}

/// Parses the text of `file`. A key written twice is an error, since either value might be the one meant.
pub fn parse(file: &str, text: &str) -> Result<Json, Box<Diagnostic>> {
    if text.len() > MAX_BYTES {
        let message = format!("the file is larger than the limit of {} MiB for JSON", MAX_BYTES >> 20);
        return Err(Diagnostic::new(Code::TooLarge, Span::start_of(file), message).into());
    }
    tree::build(file, text)
}

impl Range {
    pub fn in_file(self, file: impl Into<std::sync::Arc<str>>) -> Span {
        Span { file: file.into(), start: self.start, end: self.end }
    }
}

impl Json {
    /// The value of `key`, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.member(key).map(|member| &member.value)
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.as_object()?.iter().find(|member| &*member.key == key)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value { Some(flag) } else { None }
    }

    pub fn as_f64(&self) -> Option<f64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
    }

    /// A whole number, however it is written: `1`, `1.0` or `1e3`.
    pub fn as_whole(&self) -> Option<i64> {
        self.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Json]> {
        if let Value::Array(items) = &self.value { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&[Member]> {
        if let Value::Object(members) = &self.value { Some(members) } else { None }
    }

    /// This value in a few words, for "expected ..., got ...".
    pub fn describe(&self) -> String {
        match &self.value {
            Value::Null => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Number(number) if number.abs() >= 1e15 => format!("{number:e}"),
            Value::Number(number) => number.to_string(),
            Value::String(text) if text.len() <= 40 => format!("the string {text:?}"),
            Value::String(_) => "a string".into(),
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "an object".into(),
        }
    }

    /// The same data without places. Whole numbers become integers, so that serde reads `1.0` as it does `1`.
    pub fn to_serde(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => (*number as i64).into(),
            Value::Number(number) => (*number).into(),
            Value::String(text) => (**text).into(),
            Value::Array(items) => items.iter().map(Json::to_serde).collect(),
            Value::Object(members) => members.iter().map(|member| (&*member.key, member.value.to_serde())).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hand_written_json_is_accepted_and_placed() {
        let text = "\u{feff}{ // note\n \"a\": [1.0, 2,], }";
        let json = parse("f", text).unwrap();
        let first = &json.get("a").unwrap().as_array().unwrap()[0];
        assert_eq!(first.as_whole(), Some(1));
        assert_eq!(&text[first.range.start as usize..first.range.end as usize], "1.0");
    }

    #[test]
    fn ambiguous_or_endless_json_is_refused() {
        let code = |text: &str| parse("f", text).unwrap_err().code;
        assert_eq!(code(r#"{ "a": 1, "a": 2 }"#), Code::DuplicateKey);
        assert_eq!(code(&"[".repeat(100_000)), Code::TooLarge);
        for broken in ["[1 2]", " ", "[1,,]", "{ \"a\" 1 }", "{ \"a\": ", "[1", "[1}", "1 2", "[NaN]", "\"é"] {
            assert_eq!(code(broken), Code::Syntax, "{broken}");
        }
    }
}
