//! Small readers that the parts of a scene share, and their limits.

use npcc_core::diagnostic::{self, Diagnostic};
use npcc_core::json::{Json, Reader};

/// The most NPCs and players present at once. It is below a world's limit, so that a slip in a `count` is refused
/// and does not use up the memory.
pub const MAX_PRESENT: usize = 4_000_000;
/// After this many mistakes the rest of a list goes unread: a generated scene repeats the same few.
const MAX_MISTAKES: usize = 100;
/// Up to here JSON holds every whole number exactly.
pub const MAX_WHOLE: i64 = 1 << 53;

/// The items that could be read, up to [`MAX_MISTAKES`].
pub fn read_each<Item, Read>(
    reader: &mut Reader,
    items: impl IntoIterator<Item = Item>,
    mut read: impl FnMut(&mut Reader, Item) -> Option<Read>,
) -> Vec<Read> {
    let enough = reader.diagnostics.len() + MAX_MISTAKES;
    let items = items.into_iter().map_while(|item| (reader.diagnostics.len() < enough).then(|| read(reader, item)));
    items.flatten().collect()
}

/// Reads a tick's number, or a count of ticks.
pub fn tick(reader: &mut Reader, json: &Json, field: &str) -> Option<u64> {
    reader.whole(json, field, 0..=MAX_WHOLE).map(|tick| tick as u64)
}

/// Reads a position that a world accepts.
pub fn position(reader: &mut Reader, json: &Json, field: &str) -> Option<[f32; 3]> {
    coordinates(reader, json, field)
}

pub fn coordinates<const N: usize>(reader: &mut Reader, json: &Json, field: &str) -> Option<[f32; N]> {
    let numbers = reader.numbers(json, field)?;
    if numbers.iter().any(|number| number.abs() > npcc_runtime::MAX_COORDINATE) {
        let message = format!("coordinates must be within {:e} of 0", npcc_runtime::MAX_COORDINATE);
        reader.error(diagnostic::Code::OutOfRange, json, field, message);
        return None;
    }
    Some(numbers)
}

pub fn at_least_zero(reader: &mut Reader, json: &Json, field: &str) -> Option<f32> {
    reader.number_where(json, field, ">= 0", |number| number >= 0.0)
}

/// Reports that `name` is none of `known`, with the nearest of them.
pub fn unknown_name<'a, T>(
    reader: &mut Reader,
    span: diagnostic::Span,
    field: &str,
    (what, name): (&str, &str),
    known: impl Iterator<Item = &'a str> + Clone,
) -> Option<T> {
    let message = format!("unknown {what} {name} (declared: {})", diagnostic::list(known.clone()));
    let error = Diagnostic::new(diagnostic::Code::UnknownName, span, message).field(field);
    reader.report(error.maybe_help(diagnostic::did_you_mean(name, known)));
    None
}

/// The items of the list under `key`. Any mistake in it is left for its own reader to report.
pub fn items<'j>(json: &'j Json, key: &str) -> std::slice::Iter<'j, Json> {
    json.get(key).and_then(Json::as_array).unwrap_or_default().iter()
}

/// What the timeline's entries have under `key`, well formed or not.
pub fn in_timeline<'j>(scene: &'j Json, key: &'j str) -> impl Iterator<Item = &'j Json> {
    items(scene, "timeline").filter_map(move |entry| entry.get(key))
}

/// One of the lists of the level, well formed or not.
pub fn in_level<'j>(scene: &'j Json, key: &str) -> std::slice::Iter<'j, Json> {
    scene.get("level").map(|level| items(level, key)).unwrap_or_default()
}

/// Every entity that a scene declares, well formed or not: those it starts with, then those it spawns.
pub fn all_entities(scene: &Json) -> impl Iterator<Item = &Json> {
    items(scene, "entities").chain(in_timeline(scene, "spawn"))
}
