//! `npcc check --watch`.

use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, EventKind, RecursiveMode, Watcher};

use super::{Args, Format};
use crate::exit::{Failure, Outcome};
use crate::{files, project, report};

/// Editors save in several steps, so a check waits for this long a pause.
const SETTLING_TIME: Duration = Duration::from_millis(60);

pub fn run(args: &Args) -> Outcome {
    let (sender, events) = mpsc::channel();
    let unable = |error| Failure::Unable(format!("cannot watch for changes: {error}"));
    let mut watcher = notify::recommended_watcher(sender).map_err(unable)?;
    let mut folders = Vec::new();
    for path in &args.paths {
        let path = fs::canonicalize(path).map_err(|error| Failure::io("watch", path, error))?;
        if path.is_dir() {
            watcher.watch(&path, RecursiveMode::Recursive).map_err(unable)?;
            folders.push(path);
        }
    }
    let mut imports = HashSet::new();
    let mut named: Vec<PathBuf> = args.paths.iter().filter(|path| !path.is_dir()).cloned().collect();
    loop {
        if matches!(args.format, Format::Human) && io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "\x1b[2J\x1b[H");
        }
        let compiled = super::compile(args);
        let read = compiled.iter().flatten().flat_map(|file| file.sources.iter().map(|(name, _)| PathBuf::from(name)));
        for file in read.chain(named.drain(..)).filter_map(|file| fs::canonicalize(file).ok()) {
            // The folder is watched rather than the file, which an editor replaces when it saves.
            let folder = file.parent().filter(|parent| !folders.iter().any(|folder| parent.starts_with(folder)));
            if let Some(folder) = folder.filter(|_| !imports.contains(&file)) {
                watcher.watch(folder, RecursiveMode::NonRecursive).map_err(unable)?;
            }
            imports.insert(file);
        }
        match compiled.and_then(|compiled| super::report(args, &compiled)) {
            Err(Failure::Input(message) | Failure::Unable(message)) => report::say(format!("error: {message}")),
            Err(Failure::Invalid(mistakes)) => report::show_all(&mistakes),
            Err(Failure::Reported | Failure::ClosedPipe) | Ok(()) => {}
        }
        writeln!(io::stderr(), "Watching for changes...")?;

        let matters = |event: &Event| {
            let is_change = !matches!(event.kind, EventKind::Access(_));
            event.need_rescan()
                || (is_change && event.paths.iter().any(|path| imports.contains(path) || may_be_source(path, &folders)))
        };
        if !events.iter().any(|event| event.as_ref().map_or(true, matters)) {
            return Ok(());
        }
        // Bounded, so that something that never stops writing cannot put the check off for ever.
        (0..500).take_while(|_| events.recv_timeout(SETTLING_TIME).is_ok()).for_each(drop);
    }
}

fn may_be_source(path: &Path, folders: &[PathBuf]) -> bool {
    let inside = folders.iter().find_map(|folder| path.strip_prefix(folder).ok());
    let is_searched = inside.is_none_or(|inside| !inside.iter().any(project::is_passed_over));
    let is_folder = inside.is_some() && path.extension().is_none();
    is_searched && (is_folder || [".ts", ".mts", ".js", ".json"].iter().any(|suffix| files::has_suffix(path, suffix)))
}
