//! `npcc test`.

mod habits;
mod judging;
mod junit;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use npcc_core::diagnostic::nearest;
use npcc_core::json;
use npcc_scene::{Report, expect};
use serde::Serialize;

use super::options::{Engine, Format};
use crate::exit::{Failure, Outcome};
use crate::files::{self, Staged};
use crate::report::{self, count};
use crate::scenes::{self, Project};
use habits::{Flicker, Habits, Haste, Unwon};
use judging::{Judge, Verdict};

/// How many of a broken scene's errors its result quotes.
const MAX_ERRORS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Scenes, or folders to search for scenes that have "expect"
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    engine: Engine,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    passed: usize,
    failed: usize,
    /// Scenes that could not be run.
    broken: usize,
    scenes: Vec<SceneResult>,
    never_won: Vec<Unwon>,
}

#[derive(Default, Serialize)]
struct SceneResult {
    scene: String,
    ticks: u64,
    seconds: f64,
    /// Why it could not be run.
    error: Option<String>,
    expectations: Vec<Verdict>,
    flicker: Vec<Flicker>,
    hasty: Vec<Haste>,
}

/// By behaviour file, its rules that have won in none of the scenes so far.
type UnwonByFile = BTreeMap<PathBuf, Vec<Unwon>>;

pub fn run(args: Args) -> Outcome {
    let found = crate::project::find(&args.paths, None)?;
    let scenes: Vec<&Path> = found
        .iter()
        .filter(|found| found.is_named || has_expectations(&found.path))
        .map(|found| &*found.path)
        .collect();
    if scenes.is_empty() {
        let paths: Vec<String> = args.paths.iter().map(|path| path.display().to_string()).collect();
        return Err(Failure::Input(format!("found no scene with \"expect\" in {}", paths.join(", "))));
    }
    scenes.iter().try_for_each(|scene| files::refuse_overwriting(scene, &[args.junit.as_deref()]))?;
    let junit_file = args.junit.as_deref().map(Staged::create).transpose()?;
    // The verdict stands whether or not anyone is still reading.
    let mut printed = Ok(());
    let mut print = |text: String| {
        if args.format == Format::Human && printed.is_ok() {
            printed = io::stdout().write_all(report::printable(&text).as_bytes()).map_err(Failure::from);
        }
    };
    let (mut results, mut unwon_by_file) = (Results::default(), UnwonByFile::new());
    for path in scenes {
        let result = test(path, &args.engine, &mut unwon_by_file)?;
        print(result.text());
        results.passed += result.expectations.len() - result.failed();
        results.failed += result.failed();
        results.broken += usize::from(result.error.is_some());
        results.scenes.push(result);
    }
    results.never_won = unwon_by_file.into_values().flatten().collect();
    print(results.closing_text());
    if let Some(mut file) = junit_file {
        file.fill(junit::Document(&results).to_string().as_bytes())?;
        file.commit()?;
    }
    if args.format == Format::Json {
        printed = report::print_json(&results);
    }
    if results.failed + results.broken > 0 { Err(Failure::Reported) } else { printed }
}

/// A scene that is damaged, or that misspells the key, counts too: passing over it would hide its failures.
fn has_expectations(path: &Path) -> bool {
    let text = files::has_suffix(path, ".json").then(|| files::read_text_bytes(path).ok()).flatten();
    let text = text.map(|bytes| npcc_core::text::decode_lossy(&bytes));
    let Some(text) = text.filter(|text| text.contains("expect") || text.contains("components")) else { return false };
    json::parse("", &text).map_or(text.contains("\"expect\""), |json| {
        let mut keys = json.as_object().unwrap_or_default().iter().map(|member| &*member.key);
        let is_scene = json.get("entities").is_some();
        keys.any(|key| key == "expect" || (is_scene && nearest(key, ["expect"]).is_some()))
    })
}

/// Fails only if the command cannot go on. What is wrong with the scene is in its result.
fn test(path: &Path, engine: &Engine, unwon_by_file: &mut UnwonByFile) -> Outcome<SceneResult> {
    let started = Instant::now();
    let mut result = SceneResult { scene: files::display_name(path), ..SceneResult::default() };
    result.error = match play(path, engine, &mut result, unwon_by_file) {
        Ok(()) => None,
        Err(Failure::Invalid(mistakes)) => {
            report::show_all(&mistakes);
            let errors = mistakes.diagnostics.iter().filter(|one| one.is_error()).take(MAX_ERRORS);
            Some(errors.map(|error| report::plain(error, &mistakes.sources)).collect())
        }
        Err(Failure::Input(message)) => {
            report::say(format!("error: {message}"));
            Some(message)
        }
        Err(failure) => return Err(failure),
    };
    result.seconds = started.elapsed().as_secs_f64();
    Ok(result)
}

fn play(path: &Path, engine: &Engine, result: &mut SceneResult, unwon_by_file: &mut UnwonByFile) -> Outcome {
    let scene = Project(engine.backend()).open_scene(path)?;
    if scene.file.json.get("expect").is_none() {
        return Err(Failure::Input(format!("{} has no \"expect\", so there is nothing to test", result.scene)));
    }
    let reader = &mut scene.file.reader();
    let expectations = expect::read(reader, &scene);
    let (expectations, warnings) = scene.file.report(reader, Report::default()).conclude(Some(expectations))?;
    report::show_all(&warnings);

    let mut playback = engine.start(&scene)?;
    let mut judges: Vec<Judge> = expectations.iter().map(Judge::new).collect();
    let mut habits = Habits::new(&scene);
    result.ticks = expectations.iter().map(|one| one.time.ticks().end() + 1).fold(scene.length(), u64::max);
    for _ in 0..result.ticks {
        playback.step()?;
        judges.iter_mut().for_each(|judge| judge.observe(&playback));
        habits.observe(&playback);
    }
    scenes::show_ignored(&playback);
    result.expectations = judging::verdicts(&judges, &playback, engine.threads())?;
    result.flicker = habits.flickers(&playback);
    result.hasty = habits.hasty();
    for (path, unwon) in habits.unwon(&scene) {
        let so_far = unwon_by_file.entry(path).or_insert_with(|| unwon.clone());
        so_far.retain(|rule| unwon.iter().any(|other| other.rule == rule.rule));
    }
    Ok(())
}

impl SceneResult {
    fn warnings(&self) -> impl Iterator<Item = String> {
        self.flicker.iter().map(ToString::to_string).chain(self.hasty.iter().map(ToString::to_string))
    }

    fn failed(&self) -> usize {
        self.expectations.iter().filter(|verdict| verdict.failure.is_some()).count()
    }

    fn text(&self) -> String {
        let (scene, all) = (&self.scene, count(self.expectations.len(), "expectation"));
        let mut text = match (&self.error, self.failed()) {
            (Some(_), _) => format!("FAIL  {scene} could not be run\n"),
            (None, 0) => format!("ok    {scene}: {all} in {}\n", count(self.ticks as usize, "tick")),
            (None, failed) => format!("FAIL  {scene}: {failed} of {all} failed\n"),
        };
        for verdict in self.expectations.iter().filter(|verdict| verdict.failure.is_some()) {
            text.push('\n');
            text.extend(verdict.text(scene).lines().map(|line| format!("{}\n", format!("  {line}").trim_end())));
        }
        text.extend((self.failed() > 0).then_some('\n'));
        text.extend(self.warnings().map(|warning| format!("      warning: {warning}\n")));
        text
    }
}

impl Results {
    fn closing_text(&self) -> String {
        let mut text = String::from(if self.never_won.is_empty() { "" } else { "\nRules that never won:\n" });
        text.extend(self.never_won.iter().map(|rule| format!("  {rule}\n")));
        let broken =
            if self.broken > 0 { format!(", {} could not be run", count(self.broken, "scene")) } else { String::new() };
        text + &format!("\n{} passed, {} failed{broken}\n", self.passed, self.failed)
    }
}
