//! `npcc check`.

use std::io::{self, Read};
use std::path::PathBuf;

use npcc_core::diagnostic::Diagnostic;
use npcc_core::json;

use crate::exit::{Failure, Outcome};
use crate::project::{self, Compiled};
use crate::report::{self, count};
use crate::watch::Watch;

#[derive(clap::Args)]
pub struct Args {
    /// Behaviours (.ts), IR (.json) and folders to search for them; `-` reads IR from standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to report
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Check again whenever a file changes
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// With the source, on stderr
    Human,
    /// One JSON document on stdout
    Json,
    /// Annotations for GitHub Actions, on stdout
    Github,
}

pub fn run(args: Args) -> Outcome {
    let check = |compiled: &mut Vec<Compiled>| {
        *compiled = compile(&args)?;
        report(&args, compiled)
    };
    let watch = Watch { paths: &args.paths, output: None, clears_screen: matches!(args.format, Format::Human) };
    if args.watch { watch.run(check) } else { check(&mut Vec::new()) }
}

fn compile(args: &Args) -> Outcome<Vec<Compiled>> {
    let (piped, paths): (Vec<PathBuf>, Vec<PathBuf>) = args.paths.iter().cloned().partition(|path| path == "-");
    let mut compiled = project::compile_found(&project::find(&paths, None)?, &paths, project::Origins::Unneeded)?;
    if !piped.is_empty() {
        let mut bytes = Vec::new();
        // UTF-16 takes two bytes a character, and whatever is still too long the parser refuses by name.
        let read = io::stdin().take(2 * json::MAX_BYTES as u64 + 4).read_to_end(&mut bytes);
        read.map_err(|error| Failure::Unable(format!("cannot read standard input: {error}")))?;
        compiled.push(project::compile_ir("<stdin>", &bytes));
    }
    Ok(compiled)
}

fn report(args: &Args, compiled: &[Compiled]) -> Outcome {
    let (diagnostics, sources) = project::gather(compiled);
    let printed = match args.format {
        Format::Human => report::show(&diagnostics, &sources).or(Ok(())),
        Format::Json => {
            report::print_json(&serde_json::json!({ "diagnostics": report::records(&diagnostics, &sources) }))
        }
        Format::Github => report::print_annotations(&diagnostics, &sources),
    };
    if !matches!(args.format, Format::Json) {
        report::say(summary(compiled, &diagnostics));
    }
    if let Err(Failure::Unable(_)) = printed {
        return printed;
    }
    if args.deny_warnings && !diagnostics.is_empty() { Err(Failure::Reported) } else { report::verdict(&diagnostics) }
}

fn summary(compiled: &[Compiled], diagnostics: &[Diagnostic]) -> String {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = diagnostics.len() - errors;
    let types = count(compiled.iter().filter(|file| file.behavior.is_some()).count(), "type");
    let Some(first) = diagnostics.iter().min_by_key(|diagnostic| diagnostic.severity()) else {
        return format!("Checked {types}: no problems.");
    };
    let found = match (errors, warnings) {
        (0, _) => format!("Checked {types}: {}", count(warnings, "warning")),
        (_, 0) => format!("Found {}", count(errors, "error")),
        _ => format!("Found {} and {}", count(errors, "error"), count(warnings, "warning")),
    };
    format!("{found}. For more, try `npcc explain {}`.", first.code)
}
