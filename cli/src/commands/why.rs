//! `npcc why`.

use std::io::{self, Write};
use std::path::PathBuf;

use npcc_core::diagnostic::{did_you_mean, list};
use npcc_scene::{MAX_WHOLE, Playback};

use super::options::{Engine, Format};
use crate::exit::{Failure, Outcome};
use crate::report;
use crate::scenes::{self, Project};

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
    /// The NPC's id in the scene
    #[arg(long, value_name = "ID")]
    npc: String,
    /// The tick to explain, from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_WHOLE as u64))]
    tick: u64,
    #[command(flatten)]
    engine: Engine,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    let scene = Project(args.engine.backend()).open_scene(&args.scene)?;

    let mut playback = args.engine.start(&scene)?;
    let why = playback.why(&args.npc, args.tick)?;
    scenes::show_ignored(&playback);
    let why = why.ok_or_else(|| Failure::Input(nobody(&playback, &args.npc, args.tick)))?;
    match args.format {
        Format::Json => report::print_json(&why),
        Format::Human => Ok(io::stdout().write_all(report::printable(&why.to_string()).as_bytes())?),
    }
}

/// Why there is nothing to explain.
fn nobody(playback: &Playback, id: &str, tick: u64) -> String {
    let names = playback.names();
    match (names.one(id), names.all(id).first()) {
        (Some(entity), _) if entity.is_player() => format!("{id} is a player, and only NPCs decide"),
        (Some(_), _) => format!("{id} is asleep on tick {tick}"),
        (None, Some(&member)) => format!("{id} has a count; name one of them, such as {}", names.name(member)),
        (None, None) => {
            let present = names.ids().filter(|id| !names.all(id).is_empty());
            let hint = did_you_mean(id, present.clone()).map(|hint| format!("; {hint}")).unwrap_or_default();
            format!("there is no NPC {id} on tick {tick} (present: {}){hint}", list(present))
        }
    }
}
