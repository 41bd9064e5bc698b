//! Writing a play out as a scene. The scene's own text is kept, comments and all, and the edits are spliced in.

use std::time::{Duration, Instant};

use npcc_scene::{Playback, Scene, SceneFile, files};
use serde_json::{Map, Value};

use crate::history::cause;
use crate::project::Project;

/// How long a scene is played to see that it runs, before it is saved.
const TRIAL_TIME: Duration = Duration::from_secs(1);

/// Writes `name.json` beside the scene, where its modules and level are found in the same way. Either result is words
/// for the user.
pub fn save(project: &dyn Project, scene: &Scene, name: &str, entries: &[&str], ticks: u64) -> Result<String, String> {
    let name = name.trim().trim_end_matches(".json");
    let is_plain = |character: char| character.is_alphanumeric() || " -_.".contains(character);
    if name.is_empty() || name.starts_with('.') || !name.chars().all(is_plain) {
        return Err("a name may have only letters, digits, spaces, dots, - and _".into());
    }
    let path = scene.file.path.with_file_name(format!("{name}.json"));
    if path.symlink_metadata().is_ok() {
        return Err(format!("{} is already there", files::display_name(&path)));
    }
    let parse = |text| SceneFile::parse(&path, text).map_err(|error| cause(&error));
    let mut file = parse(spliced(&scene.file, entries, (ticks > scene.length()).then_some(ticks)))?;
    let mut notice = format!("Saved {}", file.name);
    if let Some(text) = without_member(&file, "expect").filter(|_| !entries.is_empty()) {
        file = parse(text)?;
        notice += ", without the old expectations, which were about another play";
    }
    let text = file.text().to_owned();
    try_out(project, file).map_err(|error| format!("it would not run: {}", cause(&error)))?;
    project.write(&path, &text)?;
    Ok(notice)
}

fn try_out(project: &dyn Project, file: SceneFile) -> npcc_scene::Result<()> {
    let scene = project.read(file)?;
    let (mut playback, started) = (Playback::start(&scene, 0)?, Instant::now());
    (0..scene.length()).take_while(|_| started.elapsed() < TRIAL_TIME).try_for_each(|_| playback.step())
}

fn without_member(file: &SceneFile, key: &str) -> Option<String> {
    let members = file.json.as_object()?;
    let index = members.iter().position(|member| &*member.key == key)?;
    // One of the commas around it goes too.
    let (start, end) = match members.get(index + 1) {
        Some(next) => (members[index].key_range.start, next.key_range.start),
        None => (members[..index].last()?.value.range.end, members[index].value.range.end),
    };
    Some([&file.text()[..start as usize], &file.text()[end as usize..]].concat())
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
