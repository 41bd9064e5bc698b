//! Reading a call's arguments, and making its reply.

use npcc_core::diagnostic::has_errors;
use npcc_core::json::{Json, Reader};
use npcc_runtime::{NpcType, World};
use npcc_scene::MAX_WHOLE;
use serde::Serialize;

use crate::objects::type_at;

/// The most that one refusal lists.
const MAX_MISTAKES: usize = 5;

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
    /// Those that came after the JSON, such as a snapshot.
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

    /// A whole number as large as JavaScript can hold exactly.
    pub fn large(&mut self, name: &str) -> Outcome<u64> {
        self.take(name, |reader, json, field| reader.whole(json, field, 0..=MAX_WHOLE)).map(|number| number as u64)
    }

    pub fn npc_type(&mut self, world: &World) -> Outcome<NpcType> {
        type_at(world, self.whole("type")?)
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
    let sentences = reader.diagnostics.iter().take(MAX_MISTAKES).map(|mistake| {
        let field = mistake.field.as_ref().map(|field| format!("{field}: ")).unwrap_or_default();
        let help = mistake.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{field}{}{help}", mistake.message)
    });
    Refusal(sentences.collect::<Vec<_>>().join("; "))
}
