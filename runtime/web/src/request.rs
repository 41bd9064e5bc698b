//! Reading a call's arguments, and making its reply.

use npcc_core::diagnostic::has_errors;
use npcc_core::json::{Json, Reader};
use serde::Serialize;

/// Why a call changed nothing.
pub struct Refusal(pub String);

pub type Outcome<T> = Result<T, Refusal>;

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub fn refuse<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Refusal(reason.into()))
}

pub enum Reply {
    Json(Vec<u8>),
    Bytes(Vec<u8>),
}

pub fn reply(value: impl Serialize) -> Outcome<Reply> {
    Ok(Reply::Json(serde_json::to_vec(&value)?))
}

/// The arguments that are still to be read.
pub struct Arguments<'j> {
    pub rest: &'j [Json],
    pub bytes: &'j [u8],
}

impl<'j> Arguments<'j> {
    /// Reads the next, which messages call `name`.
    pub fn take<T>(&mut self, name: &str, read: impl FnOnce(&mut Reader, &'j Json, &str) -> Option<T>) -> Outcome<T> {
        let Some(json) = self.rest.split_off_first() else { return refuse(format!("{name} is required")) };
        let mut reader = Reader::new("");
        let value = read(&mut reader, json, name);
        value.filter(|_| !has_errors(&reader.diagnostics)).ok_or_else(|| mistakes(&reader))
    }

    /// As [`Self::take`], for one that may be null.
    pub fn maybe<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Reader, &'j Json, &str) -> Option<T>,
    ) -> Outcome<Option<T>> {
        self.take(
            name,
            |reader, json, field| if json.is_null() { Some(None) } else { read(reader, json, field).map(Some) },
        )
    }

    pub fn text(&mut self, name: &str) -> Outcome<&'j str> {
        self.take(name, Reader::string)
    }

    pub fn flag(&mut self, name: &str) -> Outcome<bool> {
        self.take(name, Reader::boolean)
    }

    pub fn whole(&mut self, name: &str) -> Outcome<u32> {
        self.take(name, whole)
    }

    pub fn point(&mut self, name: &str) -> Outcome<[f32; 3]> {
        self.take(name, npcc_scene::position)
    }
}

pub fn whole(reader: &mut Reader, json: &Json, field: &str) -> Option<u32> {
    reader.whole(json, field, 0..=u32::MAX.into()).map(|number| number as u32)
}

/// Reads a list, every item of which must be good.
pub fn list<'j, T>(
    read: impl Fn(&mut Reader, &'j Json, &str) -> Option<T>,
) -> impl FnOnce(&mut Reader, &'j Json, &str) -> Option<Vec<T>> {
    move |reader, json, field| reader.array(json, field)?.iter().map(|item| read(reader, item, field)).collect()
}

fn mistakes(reader: &Reader) -> Refusal {
    let sentences = reader.diagnostics.iter().take(5).map(|mistake| {
        let field = mistake.field.as_ref().map(|field| format!("{field}: ")).unwrap_or_default();
        let help = mistake.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{field}{}{help}", mistake.message)
    });
    Refusal(sentences.collect::<Vec<_>>().join("; "))
}
