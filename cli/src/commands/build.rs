//! `npcc build`.

mod output;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use npcc_core::lower::lower;
use npcc_core::model::Behavior;
use npcc_core::program::{Cadence, Program};
use npcc_runtime::recording::source_map;
use rayon::prelude::*;
use serde::Serialize;

use super::options::Format;
use crate::exit::{Failure, Outcome};
use crate::files::{self, Staged};
use crate::object::{self, Target};
use crate::project::{self, Compiled, Found, Origins};
use crate::report::{self, count};
use crate::watch::Watch;
use output::OutputFolder;

#[derive(clap::Args)]
pub struct Args {
    /// Behaviours (.ts), IR (.json) and folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR", default_value = ".npcc")]
    output: PathBuf,
    /// How to report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Write nothing and exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// What to write besides the IR and the native cache
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// The platform of the object file; may be repeated [default: this machine's]
    #[arg(long, value_name = "TRIPLE", requires = "emit")]
    target: Vec<Target>,
    /// Keep each type's source beside its IR, so that a game's recordings show it
    #[arg(long)]
    sources: bool,
    /// Build again whenever a file changes, for a game that reloads
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// DIR/<triple>/behaviors.o, for hosts that may not generate code at run time
    Object,
}

/// A type to be written.
struct Unit<'a> {
    found: &'a Found,
    ir: &'a str,
    behavior: &'a Behavior,
}

#[derive(Default, Serialize)]
struct Built {
    types: Vec<BuiltType>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    objects: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed: Vec<String>,
}

#[derive(Serialize)]
struct BuiltType {
    name: String,
    module: String,
    ir: String,
    cached: bool,
}

pub fn run(args: Args) -> Outcome {
    let watch = Watch { paths: &args.paths, output: Some(&args.output), clears_screen: args.format == Format::Human };
    if args.watch { watch.run(|compiled| build(&args, compiled)) } else { build(&args, &mut Vec::new()) }
}

fn build(args: &Args, compiled: &mut Vec<Compiled>) -> Outcome {
    let found = without_rebuilt_ir(project::find(&args.paths, Some(&args.output))?);
    let origins = if args.sources { Origins::Wanted } else { Origins::Unneeded };
    *compiled = project::compile_found(&found, &args.paths, origins)?;
    let (diagnostics, sources) = project::gather(compiled);
    let mut verdict = match args.format {
        Format::Human => report::show(&diagnostics, &sources),
        Format::Json => report::verdict(&diagnostics),
    };
    if args.deny_warnings && !diagnostics.is_empty() {
        verdict = Err(Failure::Reported);
    }
    let built = if verdict.is_ok() { write(args, &units(&found, compiled)?)? } else { Built::default() };
    if args.format == Format::Human {
        match verdict {
            Ok(()) => describe(&built, args),
            Err(_) => report::say("Nothing was written."),
        }
        return verdict;
    }
    let mut document = serde_json::json!(built);
    document["diagnostics"] = serde_json::json!(report::records(&diagnostics, &sources));
    verdict.and(report::print_json(&document))
}

/// Drops IR that lies beside the `.ts` of the same name, as a scene's `module` also passes it over.
fn without_rebuilt_ir(mut found: Vec<Found>) -> Vec<Found> {
    let is_ir = |found: &Found| files::has_suffix(&found.path, ".json");
    let key = |found: &Found| (found.root.clone(), found.module.clone());
    let written: HashSet<_> = found.iter().filter(|found| !is_ir(found)).map(key).collect();
    found.retain(|found| !is_ir(found) || !written.contains(&key(found)));
    found
}

fn units<'a>(found: &'a [Found], compiled: &'a [Compiled]) -> Outcome<Vec<Unit<'a>>> {
    let unit = |(found, compiled): (&'a Found, &'a Compiled)| {
        Some(Unit { found, ir: &compiled.ir, behavior: compiled.behavior.as_ref()? })
    };
    let units: Vec<Unit> = found.iter().zip(compiled).filter_map(unit).collect();
    let mut taken = HashMap::new();
    for Unit { found, .. } in &units {
        // Letter case is ignored, since a build may be copied to a disk that ignores it.
        if let Some(first) = taken.insert(found.module.to_lowercase(), &found.path) {
            let (first, second) = (files::display_name(first), files::display_name(&found.path));
            let message = format!(
                "{first} and {second} would both be written as {}.npc.json; rename one, or build a folder that holds both",
                found.module
            );
            return Err(Failure::Unable(message));
        }
    }
    Ok(units)
}

/// Native code goes first and IR last, so that IR which a game can see always has its code.
fn write(args: &Args, units: &[Unit]) -> Outcome<Built> {
    let folder = OutputFolder::lock(&args.output)?;
    let changed = units.iter().map(|unit| (folder.ir_path(&unit.found.module), unit.ir.as_bytes()));
    // An unchanged file keeps its time, so that whatever watches the folder reloads only what was edited.
    let changed = changed.filter(|(path, ir)| !std::fs::read(path).is_ok_and(|old| old == *ir));
    let staged = changed.map(|(path, ir)| Staged::with(&path, ir)).collect::<Outcome<Vec<_>>>()?;

    let cadences = [Cadence::EveryTick, Cadence::Staggered];
    let programs: Vec<[Program; 2]> =
        units.par_iter().map(|unit| cadences.map(|cadence| lower(unit.behavior, cadence))).collect();
    let types: Vec<(&str, &[Program])> =
        units.iter().zip(&programs).map(|(unit, programs)| (unit.ir, &programs[..])).collect();
    let native = args.output.join("native");
    let cached =
        npcc_runtime::store_native_code(&native, &types).map_err(|error| Failure::io("write", &native, error))?;
    let mut objects = Vec::new();
    if let Some(Emit::Object) = args.emit {
        let programs: Vec<&Program> = programs.iter().flatten().collect();
        let targets = if args.target.is_empty() { vec![Target::host()] } else { args.target.clone() };
        for target in &targets {
            objects.push(files::display_name(&object::emit(&args.output, target, &programs)?));
        }
    }

    for unit in units {
        let has_source = args.sources && !unit.behavior.files.is_empty();
        folder.put_source_map(&unit.found.module, has_source.then(|| source_map(unit.behavior, unit.ir)))?;
    }
    staged.into_iter().try_for_each(Staged::commit)?;
    let removed = folder.record(&args.paths, units.iter().map(|unit| unit.found))?;
    let built = units.iter().zip(cached).map(|(unit, cached)| BuiltType {
        name: unit.behavior.name.clone(),
        module: unit.found.module.clone(),
        ir: files::display_name(&folder.ir_path(&unit.found.module)),
        cached,
    });
    Ok(Built {
        types: built.collect(),
        objects,
        removed: removed.iter().map(|path| files::display_name(path)).collect(),
    })
}

fn describe(built: &Built, args: &Args) {
    built
        .types
        .iter()
        .filter(|built| !built.cached)
        .for_each(|built| report::say(format!("Compiled {} to {}", built.name, built.ir)));
    built.objects.iter().for_each(|object| report::say(format!("Wrote {object}")));
    built.removed.iter().for_each(|stale| report::say(format!("Removed {stale}, whose source is gone")));
    let cached = built.types.iter().filter(|built| built.cached).count();
    report::say(format!(
        "Built {} in {} ({cached} cached).",
        count(built.types.len(), "type"),
        files::display_name(&args.output)
    ));
}
