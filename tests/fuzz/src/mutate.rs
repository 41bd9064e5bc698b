//! Edits that keep JSON well formed, since changes to its bytes seldom get past the parser.

use fastrand::Rng;
use serde_json::Value;

const NUMBERS: [f64; 20] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    2.0,
    3.0,
    0.5,
    7.0,
    32.0,
    60.0,
    257.0,
    360.0,
    65536.0,
    16777217.0,
    1073741824.0,
    1e9,
    3e38,
    -3e38,
    1e-3,
    1e-40,
];

/// The body of a `fuzz_mutator!`. One time in eight it leaves the work to libFuzzer.
pub fn json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let random = &mut Rng::with_seed(seed.into());
    let document = serde_json::from_slice::<Value>(&data[..size]).ok().filter(|_| random.u8(0..8) > 0);
    let edited = document.map(|mut document| {
        edit(&mut document, random);
        document.to_string()
    });
    let Some(text) = edited.filter(|text| text.len() <= max_size) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    data[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

fn edit(document: &mut Value, random: &mut Rng) {
    let mut pointers = Vec::new();
    list(document, String::new(), &mut pointers);
    let target = &pointers[random.usize(..pointers.len())];
    // A value from a place with the same path, indexes aside, is likely to make sense here.
    let role = |pointer: &str| pointer.replace(|letter: char| letter.is_ascii_digit(), "");
    let (wanted, is_picky) = (role(target), random.u8(0..4) > 0);
    let donors: Vec<&String> = pointers.iter().filter(|other| !is_picky || role(other) == wanted).collect();
    let donor = document.pointer(donors[random.usize(..donors.len())]).cloned().unwrap_or_default();
    let Some(value) = document.pointer_mut(target) else { return };
    match (random.u8(0..3), value) {
        (0, value @ Value::Number(_)) => *value = NUMBERS[random.usize(..NUMBERS.len())].into(),
        (1, Value::Number(number)) => *number = number.as_i64().unwrap_or(0).saturating_add(random.i64(-3..=3)).into(),
        (_, Value::Bool(on)) => *on = !*on,
        (0, Value::Array(items)) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        (1, Value::Array(items)) => {
            let item = random.choice(donor.as_array().into_iter().flatten().collect::<Vec<_>>()).cloned();
            items.insert(random.usize(..=items.len()), item.unwrap_or_default());
        }
        (0, Value::Object(members)) => {
            drop(random.choice(members.keys().cloned().collect::<Vec<_>>()).map(|key| members.remove(&key)))
        }
        (1, Value::Object(members)) => {
            members.extend(donor.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone())))
        }
        (_, value) => *value = donor,
    }
}

fn list(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| list(item, format!("{pointer}/{index}"), pointers))
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| list(member, format!("{pointer}/{key}"), pointers))
        }
        _ => {}
    }
    pointers.push(pointer);
}
