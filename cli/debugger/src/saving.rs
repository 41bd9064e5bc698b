//! Writing a play out as a scene. The scene's own text is kept, comments and all, and the edits are spliced in.

use npcc_scene::{Scene, SceneFile, files};
use serde_json::{Map, Value};

use crate::project::Project;

/// Writes `name.json` beside the scene, where its modules and level are found in the same way, and returns its path.
pub fn save(project: &dyn Project, scene: &Scene, name: &str, entries: &[&str], ticks: u64) -> Result<String, String> {
    let name = name.trim().trim_end_matches(".json");
    let is_plain = |character: char| character.is_alphanumeric() || " -_.".contains(character);
    if name.is_empty() || name.starts_with('.') || !name.chars().all(is_plain) {
        return Err("Not saved: a name may have only letters, digits, spaces, dots, - and _".into());
    }
    let path = scene.file.path.with_file_name(format!("{name}.json"));
    if path.symlink_metadata().is_ok() {
        return Err(format!("Not saved: {} is already there", files::display_name(&path)));
    }
    project.write(&path, &spliced(&scene.file, entries, (ticks > scene.length()).then_some(ticks)))?;
    Ok(files::display_name(&path))
}

/// An entry of the timeline as a person would write it.
pub fn one_line(entry: &Map<String, Value>) -> String {
    let written = |value: &Value| match value {
        Value::Object(inner) => one_line(inner),
        Value::Array(items) => format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    };
    let members: Vec<String> =
        entry.iter().map(|(key, value)| format!("{}: {}", Value::from(&**key), written(value))).collect();
    format!("{{ {} }}", members.join(", "))
}

fn spliced(file: &SceneFile, entries: &[&str], ticks: Option<u64>) -> String {
    // Each is a range of the text and what takes its place.
    let mut splices: Vec<(u32, u32, String)> = Vec::new();
    let mut new_members = Vec::new();
    let mut put = |key: &str, value: String| match file.json.get(key) {
        Some(old) => splices.push((old.range.start, old.range.end, value)),
        None => new_members.push(format!("\n  \"{key}\": {value}")),
    };
    if let Some(ticks) = ticks {
        put("ticks", ticks.to_string());
    }
    let lines = entries.join(",\n    ");
    // After the scene's own entries, as they were applied.
    match file.json.get("timeline").and_then(|timeline| timeline.as_array()?.last()) {
        _ if entries.is_empty() => {}
        Some(last) => splices.push((last.range.end, last.range.end, format!(",\n    {lines}"))),
        None => put("timeline", format!("[\n    {lines}\n  ]")),
    }
    if !new_members.is_empty() {
        let last = file.json.as_object().and_then(<[_]>::last).map(|member| member.value.range.end);
        let at = last.unwrap_or(file.json.range.start + 1);
        splices.push((at, at, format!("{}{}", if last.is_some() { "," } else { "" }, new_members.join(","))));
    }
    splices.sort();
    let mut text = file.text().to_owned();
    for (start, end, replacement) in splices.into_iter().rev() {
        text.replace_range(start as usize..end as usize, &replacement);
    }
    text
}
