//! Comparing two traces on the ticks that both hold, a line at a time.

use std::cmp::Ordering;
use std::io::{BufRead, Cursor, Lines};

use npcc_core::text;
use serde::Deserialize;
use serde_json::Value;

use super::{Comparison, Difference, Input};
use crate::exit::{Failure, Outcome};
use crate::files;

pub(super) fn compare([first, second]: [Input<'_>; 2]) -> Outcome<Comparison> {
    let (mut first, mut second) = (Trace::new(first)?, Trace::new(second)?);
    let (mut ours, mut theirs, mut ticks) = (first.next()?, second.next()?, 0);
    while let (Some(a), Some(b)) = (&ours, &theirs) {
        match a.tick.cmp(&b.tick) {
            Ordering::Less => ours = first.next()?,
            Ordering::Greater => theirs = second.next()?,
            Ordering::Equal => {
                ticks += 1;
                if a.text != b.text
                    && let Some(difference) = in_lines(a.tick, &first.parse(&a.text)?, &second.parse(&b.text)?)
                {
                    return Ok(Comparison { ticks: Some(ticks), difference: Some(difference) });
                }
                (ours, theirs) = (first.next()?, second.next()?);
            }
        }
    }
    if ticks == 0 {
        return Err(Failure::Input(format!("{} and {} have no tick in common", first.name, second.name)));
    }
    Ok(Comparison { ticks: Some(ticks), difference: None })
}

struct Trace {
    name: String,
    lines: Lines<Box<dyn BufRead>>,
    line_number: usize,
}

struct Line {
    tick: u64,
    text: String,
}

impl Trace {
    fn new(input: Input<'_>) -> Outcome<Self> {
        let name = files::display_name(input.path);
        // A trace as npcc wrote it is streamed. One that a shell or an editor has re-encoded is decoded whole.
        let reader: Box<dyn BufRead> = if input.reader.buffer().starts_with(b"{\"") {
            Box::new(input.reader)
        } else {
            let neither = |cause| Failure::Input(format!("{name} is neither a snapshot nor a trace: {cause}"));
            let start = text::decode_lossy(input.reader.buffer());
            if start.trim_start().starts_with(|first| first != '{') {
                return Err(neither("it does not start with {".to_owned()));
            }
            Box::new(Cursor::new(text::decode(&input.into_bytes()?).map_err(|error| neither(error.to_string()))?))
        };
        Ok(Self { name, lines: reader.lines(), line_number: 0 })
    }

    fn next(&mut self) -> Outcome<Option<Line>> {
        #[derive(Deserialize)]
        struct Head {
            tick: u64,
        }
        while let Some(text) = self.lines.next() {
            self.line_number += 1;
            let text = text.map_err(|error| self.fault(error))?;
            if !text.trim().is_empty() {
                return Ok(Some(Line { tick: self.parse::<Head>(&text)?.tick, text }));
            }
        }
        Ok(None)
    }

    fn parse<'t, T: Deserialize<'t>>(&self, text: &'t str) -> Outcome<T> {
        serde_json::from_str(text).map_err(|error| self.fault(error.to_string().replace("line 1 column", "column")))
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::Input(format!("{}:{}: this is not a line of a trace: {cause}", self.name, self.line_number))
    }
}

/// The hash comes last: when it alone differs, the cause is in state that a trace does not show.
fn in_lines(tick: u64, a: &Value, b: &Value) -> Option<Difference> {
    let difference = |npc: &Value, (field, values): (String, _)| {
        let [npc, type_name] = ["id", "type"].map(|key| npc[key].as_str().map(str::to_owned));
        Difference { tick: Some(tick), npc, type_name, field: field.trim_start_matches('.').into(), values }
    };
    let [ours, theirs] = [a, b].map(|line| line["npcs"].as_array().map_or(&[][..], Vec::as_slice));
    let among_npcs = (0..ours.len().max(theirs.len())).find_map(|index| match (ours.get(index), theirs.get(index)) {
        (Some(a), Some(b)) if a["id"] == b["id"] => Some(difference(a, in_values(Some(a), Some(b))?)),
        (a, b) => {
            let lacks = |npcs: &[Value], npc: &Value| npcs.iter().all(|other| other["id"] != npc["id"]);
            let (npc, field, values) = match (a.filter(|a| lacks(theirs, a)), b.filter(|b| lacks(ours, b))) {
                (Some(a), _) => (a, "presence", ["present", "absent"]),
                (None, Some(b)) => (b, "presence", ["absent", "present"]),
                (None, None) => (a.or(b)?, "order", ["earlier", "later"]),
            };
            Some(difference(npc, (field.into(), values.map(Into::into))))
        }
    });
    among_npcs.or_else(|| {
        let in_key =
            |key: &str| in_values(a.get(key), b.get(key)).map(|(path, values)| (format!("{key}{path}"), values));
        Some(difference(&Value::Null, in_key("events").or_else(|| in_values(Some(a), Some(b)))?))
    })
}

/// The path to the first differing value, and the two values there.
fn in_values(a: Option<&Value>, b: Option<&Value>) -> Option<(String, [String; 2])> {
    let within = |step: String, a, b| in_values(a, b).map(|(path, values)| (step + &path, values));
    match (a, b) {
        _ if a == b => None,
        (Some(Value::Number(a)), Some(Value::Number(b))) if a.as_f64() == b.as_f64() => None,
        (Some(Value::Array(a)), Some(Value::Array(b))) => {
            (0..a.len().max(b.len())).find_map(|index| within(format!("[{index}]"), a.get(index), b.get(index)))
        }
        (Some(Value::Object(a)), Some(Value::Object(b))) => {
            a.keys().chain(b.keys()).find_map(|key| within(format!(".{key}"), a.get(key), b.get(key)))
        }
        _ => Some((String::new(), [a, b].map(|value| value.map_or("absent".into(), Value::to_string)))),
    }
}
